"""`pdpsim train`: train a net, print how that went, and save the run if asked to."""

from pathlib import Path
from typing import Any

import click

from pdpsim.api.run import Interrupted, Run
from pdpsim.base.errors import PdpsimError, SaveError, notice
from pdpsim.cli.base import INTERRUPTED, NOT_SOLVED, Command
from pdpsim.cli.options import (
    COUNT,
    Value,
    format_option,
    open_model,
    print_result,
    restart_option,
    spec_options,
    warn_of_unused,
)
from pdpsim.display.live import FRAMES_PER_SECOND, live_screen, training_bar, usual_pace
from pdpsim.display.training import history_rows, training_page
from pdpsim.spec.values import between


@click.command("train", cls=Command)
@click.argument("model")
@click.option("--every", type=COUNT, help="Show tss every N epochs; by default, in about 20 rows.")
@click.option("--save", type=Path, metavar="RUN.npz", help="Save the run, to look at or to resume.")
@click.option("--check", is_flag=True, help="Exit with status 1 unless the run is solved.")
@click.option("--snapshots", type=COUNT, help="Keep the weights every N epochs, for --at.")
@click.option("--gcor", is_flag=True, help="Report the correlation of successive gradients.")
@click.option("--watch", is_flag=True, help="Show the net live, as it learns.")
@click.option("--pace", type=Value("x", between(0.01)), help="Epochs a second, for --watch.")
@restart_option
@format_option()
@spec_options(listed_in_help=True)
def command(model: str, form: str, every: int | None, check: bool, **options: Any) -> None:
    """Train a net, and print tss by epoch, a verdict and the weights.

    MODEL is a spec, or a saved run, which goes on for --epochs more.

    \b
    Examples:
      pdpsim train xor.yaml
      pdpsim train xor.yaml --lrate 0.25 --set layers.hidden.size=4 --save xor.npz
    """
    save = options["save"]
    if form != "table":
        warn_of_unused(["every"], f"--format {form} gives every epoch")
    if not save:
        warn_of_unused(["snapshots"], "there is no --save to keep them")
    start = open_model(model, options, form, has_heading=True)
    run, error = train_in_view(start, **options)
    print_result(
        form,
        page=lambda: training_page(run, start.epochs, every),
        rows=lambda: history_rows(run),
        content=run.to_dict,
    )
    if form == "csv" and run.status == "diverged":
        notice(f"Diverged: {run.diagnosis[0].message}")

    if isinstance(error, PdpsimError):  # the save failed
        raise error
    was_interrupted = error is not None
    has_nothing_to_save = was_interrupted and not run.epochs
    if save and not has_nothing_to_save and not is_unsaved(run, save):
        notice(f"Saved the run to {save}.")
    if was_interrupted:
        raise click.exceptions.Exit(INTERRUPTED)
    if run.status == "diverged" or (check and run.status != "solved"):
        raise click.exceptions.Exit(NOT_SOLVED)


def is_unsaved(run: Run, path: Path) -> bool:
    """True if a run was not saved at `path`, because it diverged and the run there has not."""
    from pdpsim.storage.npz import holds_undiverged_run

    return run.status == "diverged" and holds_undiverged_run(path)


def train_in_view(
    start: Run,
    save: Path | None = None,
    snapshots: int | None = None,
    gcor: bool = False,
    watch: bool = False,
    pace: float | None = None,
    **others: Any,
) -> tuple[Run, Interrupted | SaveError | None]:
    """Train a run with a progress bar or, under --watch or --pace, with a live view of the net.

    Return the run, and the exception of a Ctrl-C or a failed save, or None. The caller reports that
    after the results. `others` takes the command's other options, which are not needed here.
    """
    if watch or pace is not None:
        pace = pace or usual_pace(start)
        epochs_per_frame = max(1, round(pace / FRAMES_PER_SECOND))
        view = live_screen(pace)
    else:
        epochs_per_frame = 0  # training chooses when to report
        view = training_bar(start)
    try:
        with view as show:
            run = start.train(
                snapshots=snapshots or 0,
                gcor=gcor,
                save=save,
                watch=show,
                watch_every=epochs_per_frame,
            )
    except (Interrupted, SaveError) as error:
        return error.run, error
    return run, None
