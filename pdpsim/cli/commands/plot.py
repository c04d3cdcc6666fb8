from math import gcd
from pathlib import Path
from typing import Any

import click

from pdpsim.analysis.representations import LINKAGES
from pdpsim.api.run import Run
from pdpsim.base.errors import notice
from pdpsim.cli.base import Command
from pdpsim.cli.options import (
    AMOUNT,
    COUNT,
    IN_MEMORY,
    MORE_OPTIONS,
    SPEC_OPTIONS,
    Value,
    layer_options,
    open_trained,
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

OUTPUT_POINTS = 60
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
    help="boundary, fit: the unit to show. outputs: one or more, as o1,o2.",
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
    """
    if out:
        check_figure_path(out, [Path(model) for model in models])
    options["cascade"] = (
        set_aside_for_cascade(models[0], options) or None if kind == "cycles" and models else None
    )
    own = {
        key: options[key]
        for key in dict.fromkeys(key for each in KINDS for key in options_of(each))
        if options[key] not in (None, ()) and options[key] is not False
    }
    sources: list[Any] = [model for model in models if model != IN_MEMORY]
    several = options["at"] if options["at"] and options["at"][1:] else None
    if not KINDS[kind].is_of_runs:
        warn_of_unused((*SPEC_OPTIONS, "train", "at"), f"`plot {kind}` is not of a net")
        several = None
    else:
        options["at"] = None if several or not options["at"] else options["at"][0]
        keeping = {"snapshots": gcd(*several or [0]), "gcor": kind == "gcor"}
        keeping["points"] = OUTPUT_POINTS * (kind == "outputs" and not (several or options["at"]))

        def rehearse(run: Run) -> object:
            return kind == "outputs" or content_of(kind, [run], own)

        form = "figure" if out else "table"
        sources = [
            open_trained(model, options, form, True, rehearse, **keeping) for model in models
        ]
    if out:
        plot(kind, *sources, out=out, at=several, **own)
        notice(f"Wrote {out}.")
        return
    page: Page = []
    for each in [[run] for run in snapshots_of(kind, sources, several)] if several else [sources]:
        is_one_run = KINDS[kind].is_of_runs and len(each) == 1
        page += [*weights_heading(each[0])[bool(page) :], Paragraph("")] if is_one_run else []
        page += plot_in_text(kind, each, console().width, **own)
    show(page)
