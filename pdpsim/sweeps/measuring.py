"""A user's own measure, on each finished run of a sweep."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from pdpsim.array_types import Floats
from pdpsim.engine import HELD_OUT_SERIES, STATUSES
from pdpsim.errors import PdpsimError, quoted
from pdpsim.run import Run
from pdpsim.simulation.model import Model
from pdpsim.simulation.progress import HELD_ELSEWHERE, Best, PhaseRun, Progress, digests
from pdpsim.sweeps.results import Sweep
from pdpsim.sweeps.working import Finished, Stretch

Measure = Callable[[Run], Mapping[str, Any]]
NOT_STATE = ("latest", *HELD_ELSEWHERE)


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
    """As `pdpsim.train` would have given them, but with no snapshots after the start."""
    task, grid = finished.task, sweep.grid
    models = {
        cell: [m.lightened() for m in grid.cells[cell].model.phases]
        for cell in set(task.cells.tolist())
    }
    places = [
        dict(zip(each.rows.tolist(), range(len(each.rows)), strict=True))
        for each in finished.stretches
    ]
    firsts = {
        cell: dict(
            zip(
                seeds.tolist(),
                each[0].network.start_weights(seeds, each[0].training.init_range),
                strict=True,
            )
        )
        for cell, each in models.items()
        for seeds in [task.seeds[task.cells == cell]]
    }
    for row, (cell, seed) in enumerate(zip(task.cells.tolist(), task.seeds.tolist(), strict=True)):
        progress = grid.run.progress
        progress = (
            progress
            if grid.cells[cell].start
            else replace(progress, snapshots={0: firsts[cell][seed]})
        )
        for model, stretch, at in zip(models[cell], finished.stretches, places, strict=False):
            if row in at:
                last, progress = model, continued(progress, model, stretch, at[row], grid.set_names)
        yield Run(last.with_settings(None, seed=seed), progress)


def continued(
    progress: Progress, model: Model, stretch: Stretch, k: int, names: tuple[str, ...]
) -> Progress:
    epochs, status, tss = (
        int(stretch.epochs[k]),
        STATUSES[stretch.statuses[k]],
        float(stretch.final_tss[k]),
    )
    own, state = (
        stretch.history[k, :epochs],
        {name: np.array(v[k]) for name, v in stretch.state.items()},
    )
    history, best, phases = stacked(progress.history, own), None, progress.phases
    if np.isfinite(least := float(state.get("best_tss", np.inf))):
        epoch = 1 + int(np.argmax(history[:, HELD_OUT_SERIES] == least))
        best = Best(epoch, least, state["latest"], 0, digests(model))
    if phase := model.phase:
        source = model.need_patterns().source
        phases += (PhaseRun(phase.name, epochs, status, len(history), tss, source, phase.lesions),)
    return replace(
        progress,
        weights=state["weights"],
        state={name: values for name, values in state.items() if name not in NOT_STATE},
        history=history,
        status=status,
        final_tss=tss,
        best=best,
        since=progress.epochs if model.phase else progress.since,
        set_names=names if history.shape[1] > 1 else (),
        phases=phases,
    )


def stacked(earlier: Floats, later: Floats) -> Floats:
    whole = np.full((len(earlier) + len(later), max(earlier.shape[1], later.shape[1])), np.nan)
    whole[: len(earlier), : earlier.shape[1]], whole[len(earlier) :, : later.shape[1]] = (
        earlier,
        later,
    )
    return whole
