"""Doing one task of a sweep: its runs are trained as a cohort, and each gets its row."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdpsim.base.array_types import Flags, Floats
from pdpsim.engine import DIVERGED, FIRST_NAMED_SERIES, LIMIT, one_blas_thread
from pdpsim.sweeps.folds import TESTED, tested_count
from pdpsim.sweeps.tasks import Group, Task, Wanted
from pdpsim.testing.held_out import held_out_figures
from pdpsim.testing.passes import Nets
from pdpsim.training.cohort import Cohort, cohort_of
from pdpsim.training.jobs import rows_by_combination
from pdpsim.training.side_by_side import Outcome, PhaseJob, by_run, train_cohort


@dataclass(frozen=True, eq=False)
class Finished:
    """A task and its results."""

    task: Task
    outcomes: NDArray[Any]  # a row for each of the task's runs
    curve_sums: dict[int, list[Floats]]  # by combination and phase, over runs that did not diverge
    by_phase: list[Outcome]  # empty unless whole runs are wanted
    weights: Floats | None = None  # each run's last, if it is yet to be given its tests
    test_figures: Floats | None = None  # (run, group, figure), if it has been given them


def run_task(group: Group, task: Task, stop: Flags | None = None) -> Finished:
    """Train a task's runs. Another thread can end the work early by setting `stop[0]`."""
    uses_blas = any(job.plan.blas for job in group.jobs) or not group.wanted.trains
    with one_blas_thread() if uses_blas else nullcontext():
        return run_phases(group, task, stop)


def run_phases(group: Group, task: Task, stop: Flags | None) -> Finished:
    """Train a task's runs through each phase in turn, and gather what the sweep wants of them."""
    wanted = group.wanted
    rows = blank_rows(len(task.seeds), wanted.outcome_dtype)
    start = starting_cohort(group, task)
    weights = start.weights.copy() if wanted.design else None
    phase_jobs = phase_jobs_of(group, task) if wanted.trains else []
    by_phase = []
    for phase_job, outcome in train_cohort(start, phase_jobs, wanted.keeps_history, stop=stop):
        if stop is not None and stop[0]:
            return Finished(task, rows, {}, [])  # the sweep has been given up
        enter_phase(rows, phase_job, outcome, is_last=phase_job is phase_jobs[-1])
        by_phase.append(outcome)
        if weights is not None:
            weights[outcome.cohort.first_rows] = outcome.cohort.weights
    sums = curve_sums(by_phase, rows["status"] != DIVERGED, wanted) if wanted.curves else {}
    finished = Finished(task, rows, sums, by_phase if wanted.whole_runs else [], weights)
    if weights is None or wanted.weights_for_items:
        return finished
    figures = [
        group.examiners[index].figures_of(Nets(weights[own], task.seeds[own]))
        for index, own in rows_by_combination(task.combinations).items()
    ]
    # A task's runs are in the order of their combinations.
    return replace(finished, weights=None, test_figures=np.concatenate(figures))


def blank_rows(count: int, dtype: np.dtype) -> NDArray[Any]:
    """Return the rows of runs that have had no epochs, with NaN for each score."""
    rows = np.zeros(count, dtype=dtype)
    rows["status"] = LIMIT
    for name in dtype.names or ():
        if name.startswith("test_") or name == "final_tss":
            rows[name] = np.nan
    return rows


def phase_jobs_of(group: Group, task: Task) -> list[PhaseJob]:
    """Return each phase's job, with that phase as each of the task's combinations has it."""
    indexes = sorted(set(task.combinations.tolist()))
    phase_jobs = []
    for number, phase in enumerate(group.phases):
        by_combination = {index: group.members[index].phases[number] for index in indexes}
        phase_jobs.append(PhaseJob(phase, by_combination, group.setups[number], group.jobs[number]))
    return phase_jobs


def starting_cohort(group: Group, task: Task) -> Cohort:
    """Return a task's runs before training, each with its own start weights and state."""
    model = group.phases[0].model
    cohort = cohort_of(group.first.start, model, task.seeds)
    cohort = replace(cohort, combinations=task.combinations)
    for index, rows in rows_by_combination(task.combinations).items():
        member = group.members[index]
        if member.draws_weights:
            init_range = member.phases[0].model.training.init_range
            drawn = model.network.start_weights(task.seeds[rows], init_range)
            cohort.weights[rows] = cohort.latest[rows] = drawn
        for name, values in member.start.state.items():
            cohort.state[name][rows] = values
    return cohort


def enter_phase(rows: NDArray[Any], phase_job: PhaseJob, outcome: Outcome, is_last: bool) -> None:
    """Write a phase's outcome in the rows, with the held-out scores of the runs that end in it."""
    cohort = outcome.cohort
    phase = phase_job.phase
    by_combination = phase_job.by_combination
    rows["status"][cohort.first_rows] = outcome.statuses
    rows["epochs"][cohort.first_rows] = cohort.epochs
    rows["final_tss"][cohort.first_rows] = outcome.final_tss
    if phase.name:
        epochs_before = {index: each.epochs_done for index, each in by_combination.items()}
        epochs_in_phase = by_run(cohort, epochs_before) + outcome.epochs
        rows[f"epochs.{phase.name}"][cohort.first_rows] = epochs_in_phase
    ending = cohort if is_last else cohort.part(outcome.statuses == DIVERGED)
    if len(ending) and phase.model.held_out:
        models = {index: each.model for index, each in by_combination.items()}
        for name, figures in held_out_figures(ending, phase.model, models).items():
            rows[name][ending.first_rows] = figures
        if TESTED in (rows.dtype.names or ()):
            rows[TESTED][ending.first_rows] = tested_count(phase.model)


def curve_sums(by_phase: list[Outcome], is_kept: Flags, wanted: Wanted) -> dict[int, list[Floats]]:
    """Sum the histories of the kept runs, as an (epoch, series) array by combination and phase.

    Each phase is as long as its longest run. A run that has stopped keeps its last values.
    """
    sums: dict[int, list[Floats]] = {}
    for outcome in by_phase:
        columns = series_columns(outcome, wanted)
        is_summed = is_kept[outcome.cohort.first_rows] & (outcome.epochs > 0)
        for index, all_rows in rows_by_combination(outcome.cohort.combinations).items():
            rows = all_rows[is_summed[all_rows]]
            lengths = outcome.epochs[rows]
            longest = lengths.max(initial=0)
            epochs = np.minimum(np.arange(longest), lengths[:, None] - 1)  # (run, epoch)
            summed = np.full((longest, 1 + max(columns)), np.nan)
            summed[:, columns] = outcome.history[rows[:, None], epochs].sum(axis=0)
            sums.setdefault(index, []).append(summed)
    return sums


def series_columns(outcome: Outcome, wanted: Wanted) -> list[int]:
    """Return the column in the sweep's curves of each series in a phase's history.

    A phase may have only some of the sweep's test sets, or have them in another order.
    """
    columns = list(range(FIRST_NAMED_SERIES))
    columns += [FIRST_NAMED_SERIES + wanted.set_names.index(name) for name in outcome.set_names]
    return columns[: outcome.history.shape[2]]
