"""`pdpsim plot`: a figure of a net or of its training, in the terminal or in a file."""

from math import gcd
from pathlib import Path
from typing import Any

import click

from pdpsim.analysis.representations import LINKAGES
from pdpsim.api.run import Run
from pdpsim.base.errors import notice, quiet
from pdpsim.cli.base import Command
from pdpsim.cli.options import (
    AMOUNT,
    COUNT,
    IN_MEMORY,
    MORE_OPTIONS,
    SHELLS_COURSE,
    SPEC_OPTIONS,
    Value,
    layer_options,
    open_trained,
    overrides_from,
    set_aside_for_cascade,
    spec_options,
    train_option,
    warn_of_unused,
)
from pdpsim.cli.testing_options import input_option, only_option
from pdpsim.display.heading import weights_heading
from pdpsim.display.page import Page, Paragraph
from pdpsim.display.plots.drawing import (
    KINDS,
    check_figure_path,
    content_of,
    options_of,
    plot,
    plot_in_text,
    snapshots_of,
)
from pdpsim.display.terminal import console, show
from pdpsim.spec.values import epochs
from pdpsim.testing.settle import Course

OUTPUT_POINTS = 60  # about how many snapshots `plot outputs --train` draws its curves through
LISTING = "\b\nKINDs:\n" + "\n".join(f"  {name:12}{kind.about}" for name, kind in KINDS.items())


@click.command("plot", cls=Command, epilog=f"{LISTING}\n\n{MORE_OPTIONS}")
@click.argument("kind", type=click.Choice(list(KINDS), case_sensitive=False), metavar="KIND")
@click.argument("models", nargs=-1, metavar="MODEL...")
@click.option("--out", type=Path, metavar="FILE", help="Write a .png, .svg or .pdf.")
@layer_options
@click.option("--linkage", type=click.Choice(LINKAGES), help="cluster: how clusters are joined.")
@click.option(
    "--unit",
    metavar="NAME",
    help="boundary, fit: the unit to show. outputs, cycles: one or more, as o1,o2.",
)
@click.option(
    "--weight",
    "weights",
    multiple=True,
    metavar="FROM->TO",
    help="surface: once or twice; by default the two that moved most.",
)
@click.option("--points", type=COUNT, help="surface: points along each side.")
@click.option("--span", type=AMOUNT, help="surface: how far to go each way from the final weights.")
@click.option("--temperature", type=AMOUNT, help="activation: the units' temperature.")
@click.option("--measure", metavar="NAME", help="items: correct, rt, pss or cross_entropy.")
@click.option("--log", is_flag=True, help="error, curves: a logarithmic scale.")
@only_option
@input_option
@click.option("--held-out", is_flag=True, help="activations: take the held-out patterns.")
@train_option
@click.option(
    "--at", type=Value("epochs", epochs), help="Look at a snapshot, or at several: 500,1000."
)
@spec_options()
def command(kind: str, models: tuple[str, ...], out: Path | None, **options: Any) -> None:
    """Draw a net or its training, in the terminal or, with --out, to a file.

    \b
    Examples:
      pdpsim plot error xor --train
      pdpsim plot hidden xor-hand-folded --out fold.png
      pdpsim plot pca attractor --train --by regularity
    """
    if out:
        check_figure_path(out, [Path(model) for model in models])
    options["course"] = shells_course(options) if "course" in options_of(kind) else None
    options["cascade"] = None
    if kind == "cycles" and models:
        options["cascade"] = set_aside_for_cascade(models[0], options) or None
    plot_options = plot_options_given(options)

    sources: list[Any]
    panel_epochs = None
    if KINDS[kind].is_of_runs:
        at = options["at"] or []
        if len(at) > 1:  # each of the epochs gets a panel
            panel_epochs = at
        form = "figure" if out else "table"
        sources = open_runs(kind, models, at, options, form)
    else:
        warn_of_unused((*SPEC_OPTIONS, "train", "at"), f"`plot {kind}` is not of a net")
        sources = [model for model in models if model != IN_MEMORY]

    if out:
        plot(kind, *sources, out=out, at=panel_epochs, **plot_options)
        notice(f"Wrote {out}.")
    else:
        show(page_of_plots(kind, sources, panel_epochs, plot_options))


def shells_course(options: dict[str, Any]) -> Course | None:
    """Return the cycles that the shell has run so far, unless the options ask to settle afresh."""
    course_so_far = click.get_current_context().meta.get(SHELLS_COURSE)
    if course_so_far is None or options["only"] or options["inputs"]:
        return None
    with quiet():  # they are read again when the net is opened, with any warnings
        overrides = overrides_from(options)
    return None if overrides else course_so_far()


def plot_options_given(options: dict[str, Any]) -> dict[str, Any]:
    """Return the options that were given and that some kind of plot takes, if not this kind."""
    given = {}
    for kind in KINDS:
        for key in options_of(kind):
            value = options[key]
            if value not in (None, ()) and value is not False:  # 0 equals False, but is a value
                given[key] = value
    return given


def open_runs(
    kind: str, models: tuple[str, ...], at: list[int], options: dict[str, Any], form: str
) -> list[Run]:
    """Load the runs to be plotted. Under --train, train them and record what the plot needs.

    If `at` has one epoch, each run is returned as it was then. If it has several, the runs are
    returned whole, and training keeps a snapshot at each of those epochs.
    """
    plot_options = plot_options_given(options)
    only_epoch = at[0] if len(at) == 1 else None
    snapshot_interval = gcd(*at) if len(at) > 1 else 0
    needs_curves = kind == "outputs" and len(at) < 2
    if needs_curves and only_epoch:  # the curves end there, so that epoch must have a snapshot
        intervals = range(1 + only_epoch // OUTPUT_POINTS, 0, -1)
        snapshot_interval = next(each for each in intervals if only_epoch % each == 0)

    def rehearse(run: Run) -> None:
        if kind != "outputs":
            content_of(kind, [run], plot_options)

    return [
        open_trained(
            model,
            options | {"at": only_epoch},
            form,
            refuse_untrained=True,
            rehearse=rehearse,
            snapshots=snapshot_interval,
            points=OUTPUT_POINTS if needs_curves and not only_epoch else 0,
            gcor=kind == "gcor",
        )
        for model in models
    ]


def page_of_plots(
    kind: str, sources: list[Any], panel_epochs: list[int] | None, plot_options: dict[str, Any]
) -> Page:
    """Return the plot as text for the terminal, or one plot for each of `panel_epochs`."""
    panels = [sources]
    if panel_epochs:
        panels = [[run] for run in snapshots_of(kind, sources, panel_epochs)]
    page: Page = []
    for panel_sources in panels:
        if KINDS[kind].is_of_runs and len(panel_sources) == 1:
            title, *status = weights_heading(panel_sources[0])
            if not page:  # the net is named only above the first panel
                page.append(title)
            page += [*status, Paragraph("")]
        page += plot_in_text(kind, panel_sources, console().width, **plot_options)
    return page
