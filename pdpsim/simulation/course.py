"""One call to train, from its checks to its last save."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pdpsim.errors import notice
from pdpsim.files import PathLike
from pdpsim.simulation.model import Model
from pdpsim.simulation.phases import check_phases, train_in_phases
from pdpsim.simulation.progress import INTERRUPTED, Progress, digests
from pdpsim.simulation.provenance import Provenance
from pdpsim.simulation.training import check_ready, check_room_for_snapshots

if TYPE_CHECKING:
    from pdpsim.simulation.checkpoints import Parts


def check_course(model: Model, progress: Progress, snapshots: int) -> None:
    check_phases(model)
    check_ready(model)
    check_room_for_snapshots(model, progress, snapshots)
    if progress.status == "diverged":
        notice("This goes on from weights that have diverged. To train afresh, add --restart.")
    if (best := progress.best) and best.sets != digests(model):
        notice(f"With other patterns, training goes on from the weights of epoch {best.epoch:,}.")


def run_course(
    start: "Parts",
    snapshots: int,
    gcor: bool,
    save: PathLike | None,
    watch: "Callable[[Parts], None]",
    watch_every: int,
) -> None:
    """`watch` is given the run after each stretch of epochs, the last one included."""
    first_model, first, provenance = start
    whole = provenance.trained(first_model)
    with kept_in(save, start) as keep:
        for model, progress in train_in_phases(first_model, first, snapshots, gcor, watch_every):
            made = whole
            if progress.status == INTERRUPTED and first_model.phase:
                made = Provenance()  # no one command stops within a phase
            elif progress.status == INTERRUPTED:
                made = whole.cut_short(progress.epochs - first.epochs)
            try:
                keep((model, progress, made))
            finally:  # Ctrl-C during a checkpoint must leave the caller with what the file has
                watch((model, progress, replace(made, saved_as=str(save or ""))))


def kept_in(
    path: PathLike | None, start: "Parts"
) -> "AbstractContextManager[Callable[[Parts], None]]":
    if path is None:
        return nullcontext(lambda run: None)
    from pdpsim.simulation.checkpoints import keeping

    return keeping(Path(path), start)
