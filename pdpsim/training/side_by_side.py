"""The one way to train: a cohort of runs goes through its phases side by side.

A sweep takes each phase at one go. A single run takes it in chunks, so that it can be watched.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.engine import DIVERGED, FIRST_NAMED_SERIES, HELD_OUT_SERIES, RUNNING, Job, Runs
from pdpsim.model.curriculum import Phase
from pdpsim.training.carrying import carried, digests, ready_for
from pdpsim.training.chunks import Chunks
from pdpsim.training.cohort import Cohort
from pdpsim.training.jobs import Setup, engine_runs

HELD_APART = ("weights", "best_weights", "best_tss")  # a cohort has these outside its `state`


class PhaseJob(NamedTuple):
    """One phase, for a cohort whose runs may differ in such settings as lrate and epochs."""

    phase: Phase  # any one combination's, for all that they have in common
    by_combination: Mapping[int, Phase]
    setup: Setup
    job: Job


class Outcome(NamedTuple):
    """What a cohort has done in a phase so far. Every array has a row for each of its runs."""

    cohort: Cohort
    epochs: Ints  # in this phase
    statuses: Ints  # RUNNING until the phase is over
    final_tss: Floats
    history: Floats  # (run, epoch of this phase, series); it has no epochs if it is not kept
    set_names: tuple[str, ...]
    snapshots: dict[int, Floats]  # of a single run


def train_cohort(
    cohort: Cohort,
    phase_jobs: Iterable[PhaseJob],
    keeps_history: bool = True,
    chunks: Chunks | None = None,
    stop: Flags | None = None,
) -> Iterator[tuple[PhaseJob, Outcome]]:
    """Yield the present phase and its outcome, after each chunk. Runs that diverge drop out.

    Without `chunks`, each job's tier must have been chosen. Another thread may set `stop`.
    """
    before = None
    for phase_job in phase_jobs:
        if before:
            has_new_lrate = lrates(cohort, phase_job) != lrates(cohort, before)
            cohort = carried(cohort, before.phase.model, phase_job.phase.model, has_new_lrate)
        for outcome in train_phase(cohort, phase_job, keeps_history, chunks, stop):
            yield phase_job, outcome
        before = phase_job
        cohort = outcome.cohort
        has_diverged = outcome.statuses == DIVERGED
        if has_diverged.all():
            return
        if has_diverged.any():
            cohort = cohort.part(~has_diverged)


def lrates(cohort: Cohort, phase_job: PhaseJob) -> Floats:
    """Return each run's learning rate in a phase."""
    return by_run(
        cohort,
        {combination: phase.model.lrate for combination, phase in phase_job.by_combination.items()},
    )


def by_run(cohort: Cohort, by_combination: Mapping[int, float]) -> Any:
    """Return each run's value, from a value for each combination of settings."""
    combinations = sorted(by_combination)
    return np.array([by_combination[combination] for combination in combinations])[
        np.searchsorted(combinations, cohort.combinations)
    ]


def train_phase(
    cohort: Cohort,
    phase_job: PhaseJob,
    keeps_history: bool,
    chunks: Chunks | None,
    stop: Flags | None,
) -> Iterator[Outcome]:
    """Train a cohort through one phase, and yield the outcome so far after each chunk of epochs."""
    job = phase_job.job
    first_epochs = cohort.epochs
    limits = by_run(
        cohort, {key: phase.epoch_limit for key, phase in phase_job.by_combination.items()}
    )
    longest = int(limits.max())
    cohort = ready_for(phase_job.phase, cohort, will_train=limits > 0)
    models = {key: phase.model for key, phase in phase_job.by_combination.items()}
    runs = engine_runs(job, phase_job.phase.model, cohort, models)
    history = np.empty((len(cohort), 0, series_count(phase_job)))
    snapshots: dict[int, Floats] = {}
    done = 0  # this and `end` count the epochs of this phase alone
    is_over = False
    while not is_over:
        end = longest
        if chunks:
            end = done + chunks.next_length(job, phase_job.phase, done, int(runs.epochs[0]))
        if keeps_history:
            history = with_room(history, done, end, longest)
        chunk = history[:, done:end]
        runs.last_epochs[:] = first_epochs + np.minimum(limits, end)
        every = chunks.snapshots_every if chunks else 0
        taken = job.train(runs, chunk, pausing=end < longest, stop=stop, snapshots=every)
        cohort = cohort_after(cohort, runs, chunk, first_epochs, phase_job)
        epochs = cohort.epochs - first_epochs
        is_over = end == longest or not (runs.statuses == RUNNING).any()
        if chunks and every:
            if is_over and epochs[0]:  # the end of each phase has a snapshot too
                taken[int(cohort.epochs[0])] = cohort.latest[0]
            snapshots = snapshots | taken  # a new dict, as earlier outcomes still hold the old one
            chunks.note_snapshots(list(taken), goes_on=not is_over)
        if is_over and cohort.has_best.any():
            job.end_at_best(runs, stop)
        yield Outcome(
            cohort=cohort,
            epochs=epochs,
            statuses=runs.statuses.copy(),
            final_tss=runs["final_tss"].copy(),
            history=history,
            set_names=phase_job.setup.set_names,
            snapshots=snapshots,
        )
        done = end


def series_count(phase_job: PhaseJob) -> int:
    """Return how many columns the history of a phase needs."""
    if phase_job.job.problem.held_out or phase_job.setup.tracks_gcor:
        return FIRST_NAMED_SERIES + len(phase_job.setup.set_names)
    return 1


def with_room(history: Floats, filled: int, needed: int, most: int) -> Floats:
    """Grow a history by doubling, so that a high epoch limit takes no memory until it is used."""
    runs, room, series = history.shape
    if needed <= room:
        return history
    grown = np.empty((runs, min(most, max(needed, 2 * room)), series))
    grown[:, filled:, 1:] = np.nan
    grown[:, :filled] = history[:, :filled]
    return grown


def cohort_after(
    before: Cohort, runs: Runs, chunk: Floats, first_epochs: Ints, phase_job: PhaseJob
) -> Cohort:
    """Return a cohort as the engine has left it.

    `chunk` is the history of the epochs since `before`, and `first_epochs` is each run's count of
    epochs when the phase began.
    """
    pieces = runs.lasting(slice(None))
    cohort = replace(
        before,
        epochs=runs.epochs.copy(),
        weights=pieces["weights"],
        latest=pieces["weights"],
        state={name: values for name, values in pieces.items() if name not in HELD_APART},
    )
    if "best_tss" not in pieces:
        return cohort
    best_tss = pieces["best_tss"]
    best_epochs = before.best_epochs
    if chunk.size:  # the engine keeps the best tss but not its epoch, which the history shows
        epochs_in = np.argmax(chunk[:, :, HELD_OUT_SERIES] == best_tss[:, None], axis=1) + 1
        best_epochs = np.where(best_tss < before.best_tss, before.epochs + epochs_in, best_epochs)
    return replace(
        cohort,
        weights=np.where(np.isfinite(best_tss)[:, None], pieces["best_weights"], cohort.latest),
        best_tss=best_tss,
        best_epochs=best_epochs,
        best_since=np.where(before.has_best, before.best_since, first_epochs),
        best_sets=digests(phase_job.phase.model),
    )
