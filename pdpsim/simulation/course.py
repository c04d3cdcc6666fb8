"""One call to train a single run, from its checks to its last save."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path

from pdpsim import limits
from pdpsim.engine import RUNNING
from pdpsim.errors import notice
from pdpsim.files import PathLike
from pdpsim.simulation.advancing import AnyRun, advanced
from pdpsim.simulation.carrying import digests
from pdpsim.simulation.chunks import Chunks
from pdpsim.simulation.cohort import cohort_of
from pdpsim.simulation.jobs import reused_job, setups
from pdpsim.simulation.model import Model
from pdpsim.simulation.progress import INTERRUPTED, LIMIT, Progress, start_at
from pdpsim.simulation.provenance import Provenance
from pdpsim.simulation.readiness import (
    check_phases,
    check_room_for_snapshots,
    warn_of_likely_failure,
)
from pdpsim.simulation.run_state import RunState
from pdpsim.simulation.training import PhaseJob, train_cohort


def check_course(start: RunState, snapshots: int) -> None:
    check_phases(start.phases_ahead)
    warn_of_likely_failure(start.model)
    check_room_for_snapshots(start.phases_ahead, start.progress, snapshots)
    if start.progress.status == "diverged":
        notice("This goes on from weights that have diverged. To train afresh, add --restart.")
    if (best := start.progress.best) and best.sets != digests(start.model):
        notice(f"With other patterns, training goes on from the weights of epoch {best.epoch:,}.")


def run_course(
    start: AnyRun,
    snapshots: int,
    gcor: bool,
    save: PathLike | None,
    watch: Callable[[AnyRun], None],
    watch_every: int,
) -> None:
    """Train a run and save it. `watch` is given it after each chunk, the last one included."""
    with kept_in(save, start) as keep:
        for run in train_in_phases(start, snapshots, gcor, watch_every):
            try:
                keep(run)
            finally:  # Ctrl-C during a checkpoint must leave the caller with what the file has
                if save:
                    run = replace(run, provenance=replace(run.provenance, saved_as=str(save)))
                watch(run)


def kept_in(
    path: PathLike | None, start: RunState
) -> AbstractContextManager[Callable[[RunState], None]]:
    if path is None:
        return nullcontext(lambda run: None)
    from pdpsim.simulation.checkpoints import keeping

    return keeping(Path(path), start)


def train_in_phases(
    start: AnyRun, snapshots: int = 0, gcor: bool = False, most_at_once: int = 0
) -> Iterator[AnyRun]:
    """Yield the run after each chunk. Until the last, its status is `interrupted`."""
    phases, progress = start.phases_ahead, start.progress
    phase_jobs = (
        PhaseJob(phase, {0: phase}, setup, reused_job(phase.model, setup))
        for phase, setup in zip(phases, setups(phases, progress, tracks_gcor=gcor), strict=True)
    )
    room = limits.KEPT_VALUES // len(progress.weights) - len(progress.snapshots)
    chunks = Chunks(most_at_once, snapshots, room)
    whole = start.provenance.trained(phases)
    phase_start = start
    for phase_job, outcome in train_cohort(
        cohort_of(progress, start.model), phase_jobs, chunks=chunks
    ):
        run = advanced(phase_start, outcome, 0, whole)
        if run.progress.status == INTERRUPTED and phases[0].name:
            run = replace(run, provenance=Provenance())  # no one command stops within its phases
        elif run.progress.status == INTERRUPTED:
            run = replace(run, provenance=whole.cut_short(int(outcome.epochs[0])))
        if outcome.statuses[0] != RUNNING:
            phase_job.job.note_epochs(int(outcome.epochs[0]))
            phase_start = run
        yield run


def trained_further(model: Model, progress: Progress, epochs: int, snapshots: int = 0) -> Progress:
    """The progress that so many more epochs would make, under this model alone."""
    *_, run = train_in_phases(RunState(model.with_settings(epochs=epochs), progress), snapshots)
    return run.progress


def judged(model: Model, progress: Progress) -> Progress:
    """The progress with the status that its weights earn, on these patterns by this criterion."""
    if progress.final_tss is not None or progress.status not in ("solved", LIMIT):
        return progress
    if not model.has_error(model.patterns):
        return replace(progress, status=LIMIT)
    tested = trained_further(model, start_at(progress.weights), 0)
    status = "solved" if tested.status == "solved" else LIMIT
    return replace(progress, status=status, final_tss=tested.final_tss)
