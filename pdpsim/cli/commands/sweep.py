import sys
from pathlib import Path
from typing import Any

import click

from pdpsim.base.errors import PdpsimError, notice
from pdpsim.base.safe_writing import CURVES, FIGURE, FIGURE_KINDS, check_output, write_text
from pdpsim.cli.base import INTERRUPTED, Command
from pdpsim.cli.options import (
    COUNT,
    MORE_OPTIONS,
    assignment,
    format_option,
    open_model,
    print_data,
    restart_option,
    spec_options,
)
from pdpsim.cli.streams import while_read
from pdpsim.display.formats import csv_pieces, json_pieces
from pdpsim.display.live import progress_bar
from pdpsim.display.sweep import curve_rows, sameness_notice, sweep_page
from pdpsim.display.terminal import show
from pdpsim.sweeps import runs_file
from pdpsim.sweeps.running import sweep
from pdpsim.sweeps.sweep import Sweep


@click.command("sweep", cls=Command, epilog=MORE_OPTIONS)
@click.argument("model")
@click.option("--seeds", metavar="N", help="Seeds 1 to N, or a range such as 5-20; by default 10.")
@click.option(
    "--vary",
    multiple=True,
    metavar="KEY=VALUES",
    help="Such as lrate=0.1,0.5 or lrate=0.1:1:0.1 or layers.hidden.size=2-8.",
)
@click.option(
    "--out",
    type=Path,
    metavar="RUNS.csv",
    help="Write a row per run. Given again, the sweep goes on from what is there.",
)
@click.option(
    "--curves",
    type=Path,
    metavar="FILE",
    help="Write mean tss by epoch: a .csv, or a figure such as a .png.",
)
@click.option("--jobs", type=COUNT, help="Cores to use; by default, all.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@restart_option
@format_option()
@spec_options()
def command(
    model: str, vary: tuple[str, ...], curves: Path | None, form: str, **options: Any
) -> None:
    """Train every seed at every combination of settings, and summarise each.

    \b
    Example:
      pdpsim sweep xor --seeds 20 --vary lrate=0.25,0.5 --out runs.csv
    """
    run, out = open_model(model, options, form), options["out"]
    varied = dict(assignment(text, "--vary", "lrate=0.1,0.5") for text in vary)
    if len(varied) < len(vary):
        raise PdpsimError("a key is given twice. List all its values at once.", "--vary")
    if options["seed"] is not None:
        raise PdpsimError("a sweep has many seeds. Give them to --seeds.", "--seed")
    seen: list[Sweep] = []
    kind = FIGURE if curves and curves.suffix.lower()[1:] in FIGURE_KINDS else CURVES

    def watch(result: Sweep) -> None:
        if not seen and curves:  # no run has begun, and the inputs are all known
            check_output(curves, kind, result.grid.paths + [out] * bool(out))
        if not seen and result.done:
            notice(f"{out} has {result.done:,} of the {result.outcomes.size:,} runs already.")
        seen[:] = [result]
        update(result.done, result.outcomes.size, f"{result.done:,} runs")

    if curves:
        check_output(curves, kind, run.paths + [out] * bool(out))
    try:
        with progress_bar() as update:
            passed = {key: options[key] for key in ("seeds", "jobs", "out", "scheduler")}
            result = sweep(run, vary=varied, curves=bool(curves), watch=watch, **passed)
    except (KeyboardInterrupt, PdpsimError) as error:
        if seen and seen[0].done:
            with while_read(sys.stdout):
                print_sweep(seen[0], form)
        if isinstance(error, PdpsimError):
            raise
        notice("Interrupted." + f" The same command goes on from what is in {out}." * bool(out))
        raise click.exceptions.Exit(INTERRUPTED) from None
    try:
        if curves:
            write_curves(result, curves, as_figure=kind is FIGURE)
    finally:  # the results are not lost with the file
        print_sweep(result, form)


def write_curves(result: Sweep, path: Path, as_figure: bool) -> None:
    if as_figure:
        from pdpsim.display.plots.drawing import plot

        plot("curves", result, out=path)
    else:
        write_text(path, "".join(csv_pieces(curve_rows(result))))


def print_sweep(result: Sweep, form: str) -> None:
    if form == "table":
        show(sweep_page(result))
        return
    if sameness := sameness_notice(result):
        notice(sameness)
    if form == "json":
        runs = (result.rows(*piece) for piece in result.pieces())
        print_data(json_pieces({"runs": runs, "summary": result.summary}))
    else:
        print_data([runs_file.header(result)])
        print_data(runs_file.lines(result, *piece) for piece in result.pieces())
