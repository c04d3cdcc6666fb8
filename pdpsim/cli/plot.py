from pathlib import Path
from typing import Any

import click

from pdpsim.analysis.representations import LINKAGES
from pdpsim.cli.main import Command
from pdpsim.cli.options import (
    AMOUNT,
    COUNT,
    IN_MEMORY,
    MORE_OPTIONS,
    SPEC_OPTIONS,
    layer_options,
    open_trained,
    set_aside_for_cascade,
    spec_options,
    trained_options,
    warn_of_unused,
)
from pdpsim.cli.testing_options import input_option, only_option
from pdpsim.display.heading import state
from pdpsim.display.page import Page, Paragraph
from pdpsim.display.plots.drawing import (
    KINDS,
    check_figure_path,
    content_of,
    options_of,
    plot,
    plot_in_text,
)
from pdpsim.display.terminal import console, show
from pdpsim.errors import notice

LISTING = "\b\nKINDs:\n" + "\n".join(f"  {name:12}{kind.about}" for name, kind in KINDS.items())


@click.command("plot", cls=Command, epilog=f"{LISTING}\n\n{MORE_OPTIONS}")
@click.argument("kind", type=click.Choice(list(KINDS), case_sensitive=False), metavar="KIND")
@click.argument("models", nargs=-1, metavar="MODEL...")
@click.option("--out", type=Path, metavar="FILE", help="Write a .png, .svg or .pdf.")
@layer_options
@click.option("--linkage", type=click.Choice(LINKAGES), help="cluster: how clusters are joined.")
@click.option(
    "--unit", metavar="NAME", help="boundary, fit: the unit to show; by default the first output."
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
@click.option("--log", is_flag=True, help="error: a logarithmic scale.")
@only_option
@input_option
@trained_options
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
    top: Page = []
    if not KINDS[kind].is_of_runs:
        warn_of_unused((*SPEC_OPTIONS, "train", "at"), f"`plot {kind}` is not of a net")
    else:
        form = "figure" if out else "table"
        sources = [
            open_trained(model, options, form, True, lambda run: content_of(kind, [run], own))
            for model in models
        ]
        top = [*state(sources[0]), Paragraph("")] if len(sources) == 1 else []
    if out:
        plot(kind, *sources, out=out, **own)
        notice(f"Wrote {out}.")
    else:
        show(top + plot_in_text(kind, sources, console().width, **own))
