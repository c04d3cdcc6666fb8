"""`pdpsim sweep`: train many seeds at each combination of settings, and summarise the runs."""

import sys
from pathlib import Path
from typing import Any

import click
import numpy as np

from pdpsim.api.run import Run
from pdpsim.base.errors import PdpsimError, listed, notice, quoted
from pdpsim.base.safe_writing import CURVES, FIGURE, FIGURE_KINDS, check_output, write_text
from pdpsim.cli.base import INTERRUPTED, Command
from pdpsim.cli.options import (
    COUNT,
    MORE_OPTIONS,
    by_option,
    format_option,
    items_option,
    load_model,
    print_data,
    restart_option,
    spec_options,
    split_assignment,
)
from pdpsim.cli.reading_notes import files_of, reading_of, say_how_read
from pdpsim.cli.streams import ignoring_closed_pipe
from pdpsim.display.formats import csv_pieces, json_pieces
from pdpsim.display.live import progress_bar
from pdpsim.display.sweep import curve_rows, sameness_notice, sweep_page
from pdpsim.display.sweep_tests import rows_by_run_and_group
from pdpsim.display.terminal import show
from pdpsim.sweeps import runs_file
from pdpsim.sweeps.design import RUN_SCORES
from pdpsim.sweeps.running import sweep
from pdpsim.sweeps.sweep import Sweep


@click.command("sweep", cls=Command, epilog=MORE_OPTIONS)
@click.argument("model")
@click.option("--seeds", metavar="N", help="Seeds 1 to N, or a range such as 5-20; by default 10.")
@click.option("--folds", metavar="K", help="Cross-validate: hold out each of K parts in turn.")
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
@by_option
@items_option
@click.option(
    "--plot", type=Path, metavar="FILE.png", help="Draw the items' means, as `plot items` does."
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
    Examples:
      pdpsim sweep xor --seeds 20 --vary lrate=0.25,0.5 --out runs.csv
      pdpsim sweep attractor --seeds 2 --by frequency,regularity --items items.csv
    """
    run = load_model(model, options, form)
    outputs = files_written(options)
    varied = dict(split_assignment(text, "--vary", "lrate=0.1,0.5") for text in vary)
    if len(varied) < len(vary):
        raise PdpsimError("a key is given twice. List all its values at once.", "--vary")
    if options["seed"] is not None:
        raise PdpsimError("a sweep has many seeds. Give them to --seeds.", "--seed")
    if curves:
        check_curves_path(curves, run.paths + outputs)
    if figure := options["plot"]:
        check_can_plot(figure, options["items"], [*run.paths, *outputs, *filter(None, [curves])])

    result = sweep_in_view(run, varied, curves, form, options)
    try:
        if curves:
            write_curves(result, curves)
        if figure:
            write_items_plot(result, options["items"], figure)
    finally:  # the results are printed even if a file cannot be written
        print_sweep(result, form)


def files_written(options: dict[str, Any]) -> list[Path]:
    """Return the files that a sweep writes as it goes: any of --out and --items."""
    return [path for path in (options["out"], options["items"]) if path]


def sweep_in_view(
    run: Run, varied: dict[str, str], curves: Path | None, form: str, options: dict[str, Any]
) -> Sweep:
    """Run a sweep with a progress bar. If it is stopped or fails, print the runs that are done."""
    outputs = files_written(options)
    so_far: Sweep | None = None

    def watch(result: Sweep) -> None:
        nonlocal so_far
        if so_far is None:  # no run has begun, and the input files are all known
            say_how_all_were_read(result, form)
            if curves:
                check_curves_path(curves, result.grid.paths + outputs)
            if options["plot"]:
                check_groups_are_conditions(result)
            if result.done:
                count = f"{result.done:,} of the {result.outcomes.size:,} runs"
                notice(f"{outputs[0]} has {count} already.")
        so_far = result
        update_bar(result.done, result.outcomes.size, f"{result.done:,} runs")

    keys = ("seeds", "folds", "jobs", "out", "by", "items", "scheduler")
    arguments = {key: options[key] for key in keys}
    try:
        with progress_bar() as update_bar:
            return sweep(run, vary=varied, curves=bool(curves), watch=watch, **arguments)
    except (KeyboardInterrupt, PdpsimError) as error:
        if so_far is not None and so_far.done:
            with ignoring_closed_pipe(sys.stdout):
                print_sweep(so_far, form)
        if isinstance(error, PdpsimError):
            raise
        message = "Interrupted."
        if outputs:
            message += f" The same command goes on from what is in {listed(outputs)}."
        notice(message)
        raise click.exceptions.Exit(INTERRUPTED) from None


def say_how_all_were_read(result: Sweep, form: str) -> None:
    """Say how each file of a sweep was read, unless the heading of its table will."""
    combinations = result.grid.combinations
    firsts = [each.model for each in combinations]
    readings = {tuple(map(reading_of, files_of(model))) for model in firsts}
    in_heading = firsts if form == "table" and len(readings) == 1 else []
    models = [phase.model for each in combinations for phase in each.phases]
    say_how_read(models, in_heading, has_folds=bool(result.grid.folds))


def is_figure(path: Path) -> bool:
    """True if a file's name ends in the suffix of a figure, such as .png."""
    return path.suffix.lower().removeprefix(".") in FIGURE_KINDS


def check_curves_path(curves: Path, protected: list[Path]) -> None:
    """Check that the --curves file can be written, and is none of the sweep's other files."""
    check_output(curves, FIGURE if is_figure(curves) else CURVES, protected)


def write_curves(result: Sweep, path: Path) -> None:
    """Write a sweep's mean tss by epoch, as a figure or as CSV according to the file's name."""
    if is_figure(path):
        from pdpsim.display.plots.drawing import plot

        plot("curves", result, out=path)
    else:
        write_text(path, "".join(csv_pieces(curve_rows(result))))


def check_can_plot(figure: Path, items: Path | None, protected: list[Path]) -> None:
    from pdpsim.display.plots.drawing import check_figure_path

    if not items:
        raise PdpsimError("it is drawn from the items. Add --items FILE.csv.", "--plot")
    check_figure_path(figure, protected)


def check_groups_are_conditions(result: Sweep) -> None:
    design = result.grid.design
    assert design
    for heading in design.by:
        if heading not in design.conditions:
            message = f"the items have no column {quoted(heading)}, as it is not a condition."
            raise PdpsimError(f"{message} List it in `conditions`, or leave out --plot.", "--by")


def write_items_plot(result: Sweep, items: Path, figure: Path) -> None:
    """Draw percent correct in the groups of `--by`; or if nothing is judged so, pss."""
    from pdpsim.display.plots.drawing import plot

    assert result.grid.design
    is_judged = not np.isnan(result.test_figures[..., RUN_SCORES.index("percent_correct")]).all()
    measure = "correct" if is_judged else "pss"
    plot("items", items, by=result.grid.design.by, measure=measure, out=figure)
    notice(f"Wrote {figure}.")


def print_sweep(result: Sweep, form: str) -> None:
    """Print a sweep: its summary as a table, a row for each run as CSV, or both as JSON."""
    if form == "table":
        show(sweep_page(result))
        return
    if sameness := sameness_notice(result):
        notice(sameness)
    if form == "json":
        runs = (result.rows(*piece) for piece in result.pieces())
        print_data(json_pieces({"runs": runs, "summary": result.summary}))
    elif result.grid.design and result.grid.design.by:
        print_data(csv_pieces(rows_by_run_and_group(result)))
    else:
        print_data([runs_file.header(result)])
        print_data(runs_file.lines(result, *piece) for piece in result.pieces())
