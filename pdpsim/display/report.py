"""The report: one HTML page about a run, which needs no network, no script and no other file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from pdpsim.api import replay
from pdpsim.api.loading import Source, load_trained
from pdpsim.api.run import Run
from pdpsim.base.errors import PdpsimError
from pdpsim.base.files import PathLike
from pdpsim.base.notation import typed_word
from pdpsim.base.safe_writing import REPORT, check_output, write_text
from pdpsim.display.groups import tests_page
from pdpsim.display.heading import heading, title
from pdpsim.display.markup import document_html, escaped, image_html, page_html
from pdpsim.display.page import Page, Paragraph, Verbatim
from pdpsim.display.plots.boundary import has_boundary
from pdpsim.display.plots.drawing import plot
from pdpsim.display.plots.style import rendered
from pdpsim.display.scores import details_page, held_out_lines
from pdpsim.display.settling import settled_page
from pdpsim.display.spec_listing import listed_content, phases_content
from pdpsim.display.testing import MOST_SHOWN_UNITS, test_page
from pdpsim.display.training import phases_page, tss_table
from pdpsim.display.verdict import verdict
from pdpsim.display.weights import weights_page
from pdpsim.engine import HIDDEN, INPUT, OUTPUT
from pdpsim.model.curriculum import Curriculum
from pdpsim.spec.to_yaml import as_yaml
from pdpsim.testing.procedure import one_or_more

MOST_SPEC_LINES = 200
LAST_SPEC_LINES = 30  # kept from the end of a longer spec
LONGEST_SPEC_LINE = 200
MOST_CLUSTERED_PATTERNS = 120
PIXELS_PER_INCH = 96  # as CSS defines a pixel
CAPTIONS = {
    "activations": "Each layer's activations, by pattern.",
    "cycles": "The activations, cycle by cycle.",
    "error": "tss by epoch.",
    "fit": "The outputs against their targets.",
    "network": "The units and their weights.",
    "weights": "Hinton diagram of the weights.",
    "boundary": "The output over the plane of inputs, and where each unit's net input is 0.",
    "hidden": "The patterns as inputs, and as the hidden layer has them.",
    "map": "The patterns on the map, and the map among the patterns.",
    "cluster": "Which patterns the hidden layer treats alike.",
}


class Selection(NamedTuple):
    """Some patterns, by their names or as probes. With neither, it stands for all of them."""

    only: Sequence[str] = ()
    inputs: Any = None

    @property
    def typed(self) -> list[str]:
        """The probes, if they were typed as text."""
        texts = one_or_more(self.inputs)
        if not isinstance(texts, list | tuple):
            return []
        return [text for text in texts if isinstance(text, str)]


def report(source: Source, out: PathLike, *, only: Sequence[str] = (), inputs: Any = None) -> None:
    """Write a run's spec, command, verdict, tables and figures as one HTML page.

    `only` and `inputs` choose the patterns that are shown, as they do in a test.
    """
    run = load_trained(source)
    check_output(Path(out), REPORT, run.paths)
    model = run.model
    if run.status == "untrained" and model.can_learn and model.has_error(model.need_patterns()):
        # Training for no epochs gives a net that was set by hand its verdict too. Its later
        # phases have no part in that.
        run = replace(run, curriculum=Curriculum()).train(epochs=0)
    write_text(Path(out), report_html(run, Selection(one_or_more(only), inputs)))


def report_html(run: Run, selection: Selection) -> str:
    """Return the whole report. A section that has nothing in it is left out."""
    model = run.model
    example = example_in(run, selection)
    sections = {
        "Verdict": page_html(verdict(run)) if model.can_learn else "",
        "To reproduce it": page_html(reproduction_page(run, example)),
        "Training": training_html(run),
        "Outputs": page_html(tested_page(run, selection, example))
        + output_figures_html(run, example),
        "Weights": weights_html(run, example),
        "Inside": inside_html(run),
        "Spec, with every default filled in": page_html(spec_page(run)),
    }
    body = "\n".join(
        f"<h2>{topic}</h2>\n{content}" for topic, content in sections.items() if content
    )
    name = title(model).text
    _title, *below_title = heading(model)
    return document_html(name, f"<h1>{escaped(name)}</h1>\n{page_html(below_title)}\n{body}")


def example_in(run: Run, selection: Selection) -> Selection:
    """Return the one pattern to show settling on: the first that was chosen, or else the net's own.

    A memory has no patterns, and does nothing with no input. So its first unit is given as a cue.
    """
    model = run.model
    if selection.inputs is not None:
        return Selection(inputs=selection.typed[:1] or selection.inputs)
    if model.patterns:
        names = run.test(only=selection.only).names if selection.only else [model.patterns.name(0)]
        return Selection(only=names[:1])
    cues = model.units_having(INPUT)
    if model.spec.settling and cues and not model.spec.settles_at_random:
        return Selection(inputs=[cues[0]])
    return Selection()


def figure_html(kind: str, run: Run, **options: Any) -> str:
    """Return a figure as an embedded PNG with its caption; empty if it does not suit this run."""
    try:
        figure = plot(kind, run, **options)
    except PdpsimError:
        return ""
    width = round(PIXELS_PER_INCH * figure.get_figwidth())
    image = image_html(rendered(figure, "png"), ".png", CAPTIONS[kind], width)
    return f"<figure>{image}<figcaption>{escaped(CAPTIONS[kind])}</figcaption></figure>"


def reproduction_page(run: Run, example: Selection) -> Page:
    """Return the commands that make this run again, or a notice that there are none.

    A net that was set by hand to settle needs no training, and has the command that settles it.
    """
    if commands := replay.commands(run):
        return [Verbatim(commands)]
    if run.model.spec.settling and (command := replay.opening_command(run, "settle")):
        for name in example.only:
            command += f" --only {typed_word(name)}"
        for text in example.typed:
            command += f" --input {typed_word(text)}"
        return [Verbatim([command])]
    return [
        Paragraph("No command makes this run: it was made step by step, or its files have changed.")
    ]


def training_html(run: Run) -> str:
    """Return the learning curve, with tables of the phases and of tss by epoch."""
    html = figure_html("error", run)
    if run.epochs:
        html += page_html([*phases_page(run), tss_table(run, after=0, every=None)])
    return html


def tested_page(run: Run, selection: Selection, example: Selection) -> Page:
    """Return a test of the chosen patterns, any settling on the example, and held-out scores."""
    model = run.model
    page: Page = []
    if model.patterns or (selection.inputs is not None and not model.spec.settling):
        page += test_page(run.test(**selection._asdict()))
    if model.spec.settling and not (model.can_learn and model.need_patterns().is_sentences):
        page += settled_page(run.settle(**example._asdict()))
    if model.held_out:
        held_out = run.test(held_out=True)
        page += details_page(held_out, ", on the held-out patterns")
        page += held_out_lines(held_out)
    if model.experiment.tests:
        page += tests_page(run.tests())
    return page


def output_figures_html(run: Run, example: Selection) -> str:
    """Return figures of what tables show badly: a wide output, a fit to measurements, settling."""
    model = run.model
    html = ""
    if len(model.units_having(OUTPUT)) > MOST_SHOWN_UNITS and not model.coding.is_sentences:
        html += figure_html("activations", run)
    if model.is_of_measurements:
        html += figure_html("fit", run)
    if model.spec.settling:
        html += figure_html("cycles", run, **example._asdict())
    if model.spec.map_layers:
        html += figure_html("map", run)
    return html


def weights_html(run: Run, example: Selection) -> str:
    """Return the weights as a diagram, in tables and as squares."""
    shading = example._asdict() if run.model.spec.settling else {}
    tables = page_html(weights_page(run.model, run.progress.weights))
    return figure_html("network", run, **shading) + tables + figure_html("weights", run)


def inside_html(run: Run) -> str:
    """Return the figures of how the net represents its patterns."""
    model = run.model
    if model.patterns and model.patterns.is_sentences:
        return figure_html("cluster", run, average=True)
    html = ""
    if has_boundary(run):
        html += figure_html("boundary", run)
    if model.spec.having(HIDDEN):
        html += figure_html("hidden", run)
        if not model.patterns or len(model.patterns) <= MOST_CLUSTERED_PATTERNS:
            html += figure_html("cluster", run)
    return html


def spec_page(run: Run) -> Page:
    """Return the run's spec as YAML, with the phases that have begun, abridged if it is long."""
    content = listed_content(run.model)
    begun = {phase.name for phase in run.progress.phases}
    if phases := [phase for phase in run.curriculum.phases if phase.name in begun]:
        content["phases"] = phases_content(phases)
    return [Verbatim(abridged(as_yaml(content).splitlines()))]


def abridged(lines: list[str]) -> list[str]:
    """Leave out the middle of a long spec, and the end of each long line."""
    if len(lines) > MOST_SPEC_LINES:
        start = lines[: MOST_SPEC_LINES - LAST_SPEC_LINES]
        lines = [*start, "# ... rows of weights left out ...", *lines[-LAST_SPEC_LINES:]]
    return [
        line if len(line) < LONGEST_SPEC_LINE else line[:LONGEST_SPEC_LINE] + " ..."
        for line in lines
    ]
