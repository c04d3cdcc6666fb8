"""Calling a user's own measure on each finished run of a sweep."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import repeat
from numbers import Real
from typing import Any

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base.array_types import Ints
from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.model.changing import with_settings
from pdpsim.sweeps.design import FIELD_PREFIX
from pdpsim.sweeps.sweep import Sweep
from pdpsim.sweeps.working import Finished
from pdpsim.training.advancing import advanced
from pdpsim.training.jobs import rows_by_combination
from pdpsim.training.progress import Progress, start_at

Measure = Callable[[Run], Mapping[str, Any]]

RESERVED_NAMES = ("seed", "settings", "epoch_limit", "experiment", "tests")


class MeasureError(PdpsimError):
    """A measure failed. `sweep` has the runs that were finished, and `run` is the one at fault."""

    sweep: Sweep
    run: Run


def measure_each(
    sweep: Sweep, finished: Finished, measure: Measure, names_are_fixed: bool
) -> Iterator[int]:
    """Measure each of a task's runs, enter its figures in the sweep, and yield its row in the task.

    If `names_are_fixed`, as they are by a file's header, only the first run may add columns.
    """
    task = finished.task
    for row, run in enumerate(whole_runs(sweep, finished)):
        index = task.combinations[row]
        try:
            figures = checked_figures(measure(run), sweep, names_are_fixed)
        except Exception as fault:
            combination = sweep.grid.combinations[index]
            settings = combination.fold_cell | combination.settings
            error = MeasureError(failure_message(fault, run.seed, settings, sweep.done + row))
            error.sweep = sweep
            error.run = run
            raise error from fault
        for name, value in figures.items():
            if name not in sweep.measures:
                sweep.measures[name] = np.full(sweep.outcomes.shape, np.nan)
            sweep.measures[name][index, task.places[row]] = value
        yield row


def failure_message(fault: Exception, seed: int, settings: dict[str, Any], runs_done: int) -> str:
    """Return a message that says which run a measure failed on, and why."""
    details = [f"seed {seed}"] + [f"{key}={value}" for key, value in settings.items()]
    reason = fault.complaint if isinstance(fault, PdpsimError) else repr(fault)
    return (
        f"the measure failed on the run with {', '.join(details)}: {reason}. The"
        f" {runs_done:,} finished runs are in this error's `sweep`."
    )


def checked_figures(returned: Any, sweep: Sweep, names_are_fixed: bool) -> dict[str, float]:
    """Return what a measure returned as floats by name, or refuse it. None becomes NaN."""
    if not isinstance(returned, Mapping):
        raise PdpsimError(f"it must return a dict of numbers, not a {type(returned).__name__}")
    figures = {}
    for key, value in returned.items():
        if isinstance(value, np.ndarray | np.generic) and value.size == 1:
            value = value.item()
        if not (value is None or isinstance(value, Real)):
            raise PdpsimError(f"its {quoted(key)} must be one number, not a {type(value).__name__}")
        name = str(key)
        if name not in sweep.measures:
            check_new_column(name, sweep, names_are_fixed)
        figures[name] = np.nan if value is None else float(value)
    return figures


def check_new_column(name: str, sweep: Sweep, names_are_fixed: bool) -> None:
    """Refuse a name that is taken or cannot be printed, or that comes too late for the file."""
    taken = [*RESERVED_NAMES, *sweep.grid.keys, *sweep.fields]
    if sweep.grid.folds:
        taken.append("fold")
    if name in taken or name.startswith(FIELD_PREFIX) or not name.isprintable():
        raise PdpsimError(f"{quoted(name)} cannot be the name of its column. Rename it")
    if names_are_fixed and (sweep.measures or sweep.done):
        raise PdpsimError(f"the file has no column {quoted(name)}. Give every run the same names")


def whole_runs(sweep: Sweep, finished: Finished) -> Iterator[Run]:
    """Yield a task's runs in order, as `pdpsim.train` would have given them."""
    task = finished.task
    # Runs that diverge leave the cohort, so each phase maps a run's row in the task to its own row.
    rows_by_phase = [
        {task_row: row for row, task_row in enumerate(outcome.cohort.first_rows.tolist())}
        for outcome in finished.by_phase
    ]
    for index, task_rows in rows_by_combination(task.combinations).items():
        # This is a copy, so that the networks that it builds are freed with its runs.
        ready = sweep.grid.combinations[index].run.lightened()
        seeds = task.seeds[task_rows]
        provenances = ready.provenance.trained_with_seeds(ready.phases_ahead, seeds.tolist())
        starts = starting_runs(ready, seeds)
        for task_row, run, provenance in zip(task_rows, starts, provenances, strict=True):
            for outcome, rows in zip(finished.by_phase, rows_by_phase, strict=True):
                if task_row in rows:
                    run = advanced(run, outcome, rows[task_row], provenance, may_stop=False)
            yield run


def starting_runs(ready: Run, seeds: Ints) -> Iterator[Run]:
    """Yield a combination's run with each seed, as it was before the sweep trained it."""
    model = ready.model
    progresses: Iterable[Progress] = repeat(ready.progress)
    if ready.progress.is_as_drawn:
        drawn = model.network.start_weights(seeds, model.training.init_range)
        progresses = (start_at(weights.copy()) for weights in drawn)
    for seed, progress in zip(seeds.tolist(), progresses, strict=False):
        curriculum = ready.curriculum.with_seed(seed)
        yield Run(with_settings(model, seed=seed), progress, curriculum=curriculum)
