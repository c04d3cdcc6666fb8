"""Doing one task of a sweep: its runs are trained as a cohort, and each gets its row."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdpsim.base.array_types import Flags, Floats
from pdpsim.engine import DIVERGED, FIRST_NAMED_SERIES, one_blas_thread
from pdpsim.sweeps.tasks import Group, Task, Wanted
from pdpsim.testing.held_out import held_out_figures
from pdpsim.training.cohort import Cohort, cohort_of
from pdpsim.training.jobs import rows_by_combination
from pdpsim.training.side_by_side import Outcome, PhaseJob, by_run, train_cohort


@dataclass(frozen=True, eq=False)
class Finished:
    task: Task
    outcomes: NDArray[Any]
    curve_sums: dict[int, list[Floats]]  # by cell and phase: over the runs that did not diverge
    by_phase: list[Outcome]  # only if whole runs are wanted


def run_task(group: Group, task: Task, stop: Flags | None = None) -> Finished:
    with one_blas_thread() if any(job.plan.blas for job in group.jobs) else nullcontext():
        return run_phases(group, task, stop)


def run_phases(group: Group, task: Task, stop: Flags | None) -> Finished:
    wanted, phase_jobs = group.wanted, phase_jobs_of(group, task)
    rows = np.zeros(len(task.seeds), dtype=wanted.outcome)
    for name in rows.dtype.names or ():
        if name.startswith("test_"):
            rows[name] = np.nan
    by_phase = []
    start = starting_cohort(group, task)
    for phase_job, outcome in train_cohort(start, phase_jobs, wanted.keeps_history, stop=stop):
        if stop is not None and stop[0]:
            return Finished(task, rows, {}, [])  # the sweep has been given up
        enter(rows, phase_job, outcome, is_last=phase_job is phase_jobs[-1])
        by_phase.append(outcome)
    sums = curve_sums(by_phase, rows["status"] != DIVERGED, wanted) if wanted.curves else {}
    return Finished(task, rows, sums, by_phase if wanted.whole_runs else [])


def phase_jobs_of(group: Group, task: Task) -> list[PhaseJob]:
    members = {cell: group.members[cell] for cell in np.unique(task.cells).tolist()}
    return [
        PhaseJob(phase, {cell: each.phases[number] for cell, each in members.items()}, setup, job)
        for number, (phase, setup, job) in enumerate(
            zip(group.phases, group.setups, group.jobs, strict=True)
        )
    ]


def starting_cohort(group: Group, task: Task) -> Cohort:
    model = group.phases[0].model
    cohort = replace(cohort_of(group.first.start, model, task.seeds), combinations=task.cells)
    for cell, rows in rows_by_combination(task.cells).items():
        member = group.members[cell]
        if member.draws_weights:
            init_range = member.phases[0].model.training.init_range
            drawn = model.network.start_weights(task.seeds[rows], init_range)
            cohort.weights[rows] = cohort.latest[rows] = drawn
        for name, values in member.start.state.items():
            cohort.state[name][rows] = values
    return cohort


def enter(rows: NDArray[Any], phase_job: PhaseJob, outcome: Outcome, is_last: bool) -> None:
    """Write a phase's outcome in the rows, with the held-out scores of the runs that end in it."""
    cohort, phase = outcome.cohort, phase_job.phase
    rows["status"][cohort.first_rows] = outcome.statuses
    rows["epochs"][cohort.first_rows] = cohort.epochs
    rows["final_tss"][cohort.first_rows] = outcome.final_tss
    if phase.name:
        done = by_run(
            cohort, {cell: each.epochs_done for cell, each in phase_job.by_combination.items()}
        )
        rows[f"epochs.{phase.name}"][cohort.first_rows] = done + outcome.epochs
    ending = cohort if is_last else cohort.part(outcome.statuses == DIVERGED)
    if len(ending) and phase.model.held_out:
        models = {cell: each.model for cell, each in phase_job.by_combination.items()}
        for name, figures in held_out_figures(ending, phase.model, models).items():
            rows[name][ending.first_rows] = figures


def curve_sums(by_phase: list[Outcome], is_kept: Flags, wanted: Wanted) -> dict[int, list[Floats]]:
    """Each phase is as long as its longest run. A run that has stopped keeps its last values."""
    sums: dict[int, list[Floats]] = {}
    for outcome in by_phase:
        named = [FIRST_NAMED_SERIES + wanted.set_names.index(name) for name in outcome.set_names]
        columns = [*range(FIRST_NAMED_SERIES), *named][: outcome.history.shape[2]]
        for cell, rows in rows_by_combination(outcome.cohort.combinations).items():
            rows = rows[is_kept[outcome.cohort.first_rows[rows]] & (outcome.epochs[rows] > 0)]
            lengths = outcome.epochs[rows]
            epochs = np.minimum(np.arange(lengths.max(initial=0)), lengths[:, None] - 1)
            summed = np.full((epochs.shape[1], 1 + max(columns)), np.nan)
            summed[:, columns] = outcome.history[rows[:, None], epochs].sum(axis=0)
            sums.setdefault(cell, []).append(summed)
    return sums
