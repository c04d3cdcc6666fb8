"""Training a single run, as a cohort of one."""

from collections.abc import Iterator
from dataclasses import replace

from pdpsim.base import limits
from pdpsim.engine import RUNNING
from pdpsim.model.changing import with_settings
from pdpsim.model.model import Model
from pdpsim.training.advancing import AnyRun, advanced
from pdpsim.training.chunks import Chunks
from pdpsim.training.cohort import cohort_of
from pdpsim.training.jobs import reused_job, setups
from pdpsim.training.progress import INTERRUPTED, LIMIT, SOLVED, Progress, start_at
from pdpsim.training.provenance import Provenance
from pdpsim.training.run_state import RunState
from pdpsim.training.side_by_side import PhaseJob, train_cohort


def train_in_phases(
    start: AnyRun, snapshots: int = 0, gcor: bool = False, most_at_once: int = 0
) -> Iterator[AnyRun]:
    """Train a run, and yield it after each chunk. Until the last, its status is `interrupted`."""
    phases = start.phases_ahead
    progress = start.progress
    phase_jobs = (
        PhaseJob(phase, {0: phase}, setup, reused_job(phase.model, setup))
        for phase, setup in zip(phases, setups(phases, progress, tracks_gcor=gcor), strict=True)
    )
    room = limits.KEPT_VALUES // len(progress.weights) - len(progress.snapshots)
    chunks = Chunks(most_at_once, snapshots, room)
    provenance = start.provenance.trained(phases)
    phase_start = start
    cohort = cohort_of(progress, start.model)
    for phase_job, outcome in train_cohort(cohort, phase_jobs, chunks=chunks):
        run = advanced(phase_start, outcome, 0, provenance)
        if run.progress.status == INTERRUPTED and phases[0].name:
            run = replace(run, provenance=Provenance())  # no one command stops within its phases
        elif run.progress.status == INTERRUPTED:
            run = replace(run, provenance=provenance.cut_short(int(outcome.epochs[0])))
        if outcome.statuses[0] != RUNNING:
            phase_job.job.note_epochs(int(outcome.epochs[0]))
            phase_start = run
        yield run


def trained_further(model: Model, progress: Progress, epochs: int, snapshots: int = 0) -> Progress:
    """Return the progress that so many more epochs would make, under this model alone."""
    start = RunState(with_settings(model, epochs=epochs), progress)
    *_, run = train_in_phases(start, snapshots)
    return run.progress


def judged(model: Model, progress: Progress) -> Progress:
    """Return the progress with the status that its weights earn, by this model's criterion."""
    if progress.final_tss is not None or progress.status not in (SOLVED, LIMIT):
        return progress
    if not model.has_error(model.patterns):
        return replace(progress, status=LIMIT)
    tested = trained_further(model, start_at(progress.weights), 0)
    status = SOLVED if tested.status == SOLVED else LIMIT
    return replace(progress, status=status, final_tss=tested.final_tss)
