"""The steps of `Run.train`: the checks before training, and training with its saves."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path

from pdpsim.base.errors import notice
from pdpsim.base.files import PathLike
from pdpsim.training.advancing import AnyRun
from pdpsim.training.carrying import digests
from pdpsim.training.readiness import (
    check_phases,
    check_room_for_snapshots,
    warn_of_likely_failure,
    warn_of_past_widths,
)
from pdpsim.training.run_state import RunState
from pdpsim.training.single_run import train_in_phases


def check_training(start: RunState, snapshots: int) -> None:
    """Refuse a run that cannot be trained, and warn of anything that may surprise the user."""
    check_phases(start.phases_ahead)
    last_model = start.phases_ahead[-1].model
    if last_model.has_experiment:
        from pdpsim.testing.listed_tests import checked_tests

        checked_tests(last_model)
    warn_of_likely_failure(start.model)
    warn_of_past_widths(start.phases_ahead, start.progress.epochs)
    check_room_for_snapshots(start.phases_ahead, start.progress, snapshots)
    if start.progress.status == "diverged":
        notice("This goes on from weights that have diverged. To train afresh, add --restart.")
    best = start.progress.best
    if best and best.sets != digests(start.model):
        notice(f"With other patterns, training goes on from the weights of epoch {best.epoch:,}.")


def train_and_save(
    start: AnyRun,
    snapshots: int,
    gcor: bool,
    save: PathLike | None,
    watch: Callable[[AnyRun], None],
    watch_every: int,
) -> None:
    """Train a run in chunks of epochs, and save it along the way if `save` is a path.

    `watch` is called with the run after each chunk, so its last call has the finished run.
    """
    with saving_to(save, start) as save_if_due:
        for run in train_in_phases(start, snapshots, gcor, watch_every):
            try:
                save_if_due(run)
            finally:  # Ctrl-C during a checkpoint must leave the caller with what the file has
                if save:
                    run = replace(run, provenance=replace(run.provenance, saved_as=str(save)))
                watch(run)


def saving_to(
    path: PathLike | None, start: RunState
) -> AbstractContextManager[Callable[[RunState], None]]:
    """Return a context that gives a function for saving checkpoints; with no path, an idle one."""
    if path is None:
        return nullcontext(lambda run: None)
    from pdpsim.storage.checkpoints import keeping

    return keeping(Path(path), start)
