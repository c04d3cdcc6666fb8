"""A user's own measure, on each finished run of a sweep."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import repeat
from numbers import Real
from typing import Any

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base.array_types import Ints
from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.model.changing import with_settings
from pdpsim.sweeps.sweep import Sweep
from pdpsim.sweeps.working import Finished
from pdpsim.training.advancing import advanced
from pdpsim.training.jobs import rows_by_combination
from pdpsim.training.progress import Progress, start_at

Measure = Callable[[Run], Mapping[str, Any]]


class MeasureError(PdpsimError):
    """`sweep` has the runs that were finished, and `run` is the one that it failed on."""

    sweep: Sweep
    run: Run


def measure_each(
    sweep: Sweep, finished: Finished, measure: Measure, names_are_fixed: bool
) -> Iterator[int]:
    """Enters each run's figures, and then yields its row in the task."""
    task = finished.task
    for row, run in enumerate(whole_runs(sweep, finished)):
        cell, place = task.cells[row], task.places[row]
        try:
            figures = checked(measure(run), sweep, names_are_fixed)
        except Exception as fault:
            said = [
                f"seed {run.seed}",
                *(f"{k}={v}" for k, v in sweep.grid.cells[cell].settings.items()),
            ]
            reason = fault.complaint if isinstance(fault, PdpsimError) else repr(fault)
            error = MeasureError(
                f"the measure failed on the run with {', '.join(said)}: {reason}. The"
                f" {sweep.done + row:,} finished runs are in this error's `sweep`."
            )
            error.sweep, error.run = sweep, run
            raise error from fault
        for name, value in figures.items():
            if name not in sweep.measures:
                sweep.measures[name] = np.full(sweep.outcomes.shape, np.nan)
            sweep.measures[name][cell, place] = value
        yield row


def checked(given: Any, sweep: Sweep, names_are_fixed: bool) -> dict[str, float]:
    if not isinstance(given, Mapping):
        raise PdpsimError(f"it must return a dict of numbers, not a {type(given).__name__}")
    figures = {}
    for name, value in given.items():
        value = (
            value.item()
            if isinstance(value, np.ndarray | np.generic) and value.size == 1
            else value
        )
        if not (value is None or isinstance(value, Real)):
            raise PdpsimError(
                f"its {quoted(name)} must be one number, not a {type(value).__name__}"
            )
        if (name := str(name)) not in sweep.measures:
            taken = (
                "seed",
                "settings",
                "epoch_limit",
                "experiment",
                *sweep.grid.keys,
                *sweep.fields,
            )
            if name in taken or not name.isprintable():
                raise PdpsimError(f"{quoted(name)} cannot be the name of its column. Rename it")
            if names_are_fixed and (sweep.measures or sweep.done):
                raise PdpsimError(
                    f"the file has no column {quoted(name)}. Give every run the same names"
                )
        figures[name] = np.nan if value is None else float(value)
    return figures


def whole_runs(sweep: Sweep, finished: Finished) -> Iterator[Run]:
    """A task's runs in order, as `pdpsim.train` would have given them."""
    task = finished.task
    rows_by_phase = [
        {place: row for row, place in enumerate(outcome.cohort.first_rows.tolist())}
        for outcome in finished.by_phase
    ]
    for cell, places in rows_by_combination(task.cells).items():
        # A copy, so that the networks that it builds go when its runs do.
        ready, seeds = sweep.grid.cells[cell].run.lightened(), task.seeds[places]
        provenances = ready.provenance.trained_with_seeds(ready.phases_ahead, seeds.tolist())
        for place, run, provenance in zip(places, starts(ready, seeds), provenances, strict=True):
            for outcome, rows in zip(finished.by_phase, rows_by_phase, strict=True):
                if place in rows:
                    run = advanced(run, outcome, rows[place], provenance, may_stop=False)
            yield run


def starts(ready: Run, seeds: Ints) -> Iterator[Run]:
    """A cell's run with each seed, before the sweep has trained it."""
    model = ready.model
    progresses: Iterable[Progress] = repeat(ready.progress)
    if ready.progress.is_as_drawn:
        drawn = model.network.start_weights(seeds, model.training.init_range)
        progresses = (start_at(weights.copy()) for weights in drawn)
    for seed, progress in zip(seeds.tolist(), progresses, strict=False):
        curriculum = ready.curriculum.with_seed(seed)
        yield Run(with_settings(model, seed=seed), progress, curriculum=curriculum)
