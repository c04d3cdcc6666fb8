"""One HTML page about a run, which needs nothing else: no network, no script, no other file."""

import base64
from dataclasses import replace
from pathlib import Path
from typing import Any

from pdpsim import __version__
from pdpsim.api import replay
from pdpsim.api.loading import Source, load_trained
from pdpsim.api.run import Run
from pdpsim.base.errors import PdpsimError
from pdpsim.base.files import PathLike
from pdpsim.base.safe_writing import REPORT, check_output, write_text
from pdpsim.display.heading import heading, title
from pdpsim.display.markup import escaped, page_html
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
from pdpsim.engine import HIDDEN, OUTPUT
from pdpsim.model.curriculum import Curriculum
from pdpsim.spec.to_yaml import as_yaml

MOST_SPEC_LINES, LONGEST_SPEC_LINE = 200, 200
MOST_CLUSTERED = 120
CAPTIONS = {
    "activations": "Each layer's activations, by pattern.",
    "cycles": "The first pattern, cycle by cycle.",
    "error": "tss by epoch.",
    "fit": "The outputs against their targets.",
    "network": "The units and their weights.",
    "weights": "Hinton diagram of the weights.",
    "boundary": "The output over the plane of inputs, and where each unit's net input is 0.",
    "hidden": "The patterns as inputs, and as the hidden layer has them.",
    "cluster": "Which patterns the hidden layer treats alike.",
}


def figure_html(kind: str, run: Run, **options: Any) -> str:
    try:
        figure = plot(kind, run, **options)
    except PdpsimError:  # this figure does not apply to this run
        return ""
    data = base64.b64encode(rendered(figure, "png")).decode()
    width, caption = round(96 * figure.get_figwidth()), escaped(CAPTIONS[kind])
    image = f'<img alt="{caption}" width="{width}" src="data:image/png;base64,{data}">'
    return f"<figure>{image}<figcaption>{caption}</figcaption></figure>"


def reproduction(run: Run) -> Page:
    if commands := replay.commands(run):
        return [Verbatim(commands)]
    return [
        Paragraph("No command makes this run: it was made step by step, or its files have changed.")
    ]


def spec_listing(run: Run) -> Page:
    content = listed_content(run.model)
    begun = {phase.name for phase in run.progress.phases}
    if phases := [phase for phase in run.curriculum.phases if phase.name in begun]:
        content["phases"] = phases_content(phases)
    lines = as_yaml(content).splitlines()
    if len(lines) > MOST_SPEC_LINES:
        lines = [*lines[: MOST_SPEC_LINES - 30], "# ... rows of weights left out ...", *lines[-30:]]
    return [
        Verbatim(
            [
                line if len(line) < LONGEST_SPEC_LINE else line[:LONGEST_SPEC_LINE] + " ..."
                for line in lines
            ]
        )
    ]


def report_html(run: Run) -> str:
    model = run.model
    tested = test_page(run.test()) if model.patterns else []
    if model.spec.settling and not (model.can_learn and model.need_patterns().is_sentences):
        first = model.patterns.names[:1] if model.patterns else []
        tested += settled_page(run.settle(only=first))
    if model.held_out:
        held_out = run.test(held_out=True)
        tested += details_page(held_out, ", on the held-out patterns")
        tested += held_out_lines(held_out)
    inside = ["boundary"] * has_boundary(run)
    if model.spec.having(HIDDEN):
        inside += ["hidden"] + ["cluster"] * (len(model.patterns or ()) <= MOST_CLUSTERED)
    is_wide = len(model.units_having(OUTPUT)) > MOST_SHOWN_UNITS and not model.coding.is_sentences
    sections = {
        "Verdict": page_html(verdict(run)) if model.can_learn else "",
        "To reproduce it": page_html(reproduction(run)),
        "Training": figure_html("error", run)
        + page_html([*phases_page(run), tss_table(run, 0, None)] if run.epochs else []),
        "Outputs": page_html(tested)
        + (figure_html("activations", run) if is_wide else "")
        + (figure_html("fit", run) if model.is_of_measurements else "")
        + (figure_html("cycles", run) if model.spec.settling else ""),
        "Weights": page_html(weights_page(model, run.progress.weights))
        + figure_html("network", run)
        + figure_html("weights", run),
        "Inside": figure_html("cluster", run, average=True)
        if model.patterns and model.patterns.is_sentences
        else "".join(figure_html(kind, run) for kind in inside),
        "Spec, with every default filled in": page_html(spec_listing(run)),
    }
    name = escaped(title(model).text)
    style = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    body = "\n".join(
        f"<h2>{topic}</h2>\n{content}" for topic, content in sections.items() if content
    )
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{name}</title><style>{style}</style></head>
<body><h1>{name}</h1>
{page_html(heading(model)[1:])}
{body}
<footer>Made by pdpsim {__version__}</footer></body></html>
"""


def report(source: Source, out: PathLike) -> None:
    """Write a run's spec, command, verdict, tables and figures as one HTML page."""
    run = load_trained(source)
    check_output(Path(out), REPORT, run.paths)
    if (
        run.status == "untrained"
        and run.model.can_learn
        and run.model.has_error(run.model.need_patterns())
    ):
        # A net set by hand gets its verdict too. Its later phases have no part in that.
        run = replace(run, curriculum=Curriculum()).train(epochs=0)
    write_text(Path(out), report_html(run))
