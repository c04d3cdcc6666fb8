"""A share of a sweep's runs, small enough to finish soon and large enough to fill the lanes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdpsim.array_types import Flags, Floats, Ints
from pdpsim.engine import DIVERGED, OUTPUT, Job, Runs, shared_settings
from pdpsim.simulation.measures import percent_correct
from pdpsim.simulation.model import Model
from pdpsim.simulation.passes import BATCH_VALUES, Conditions, test_nets
from pdpsim.simulation.progress import go_on_from
from pdpsim.simulation.scores import Scorer
from pdpsim.simulation.training import may_stop_early
from pdpsim.simulation.words import test_words
from pdpsim.spec.schema import TRAINING_KEYS
from pdpsim.sweeps.grid import Cell, Grid

OUTCOME = np.dtype(
    [
        ("status", "i1"),
        ("epochs", "i8"),
        ("final_tss", "f8"),
        ("test_tss", "f8"),
        ("test_percent_correct", "f8"),
        ("test_rmse", "f8"),
    ]
)
OWN_KEYS = ("epochs", "init_range")  # runs may differ in these too, and still go side by side
TASK_SECONDS = 0.4
LEAST_TASK_RUNS, MOST_TASK_RUNS = 256, 20_000


@dataclass(frozen=True, eq=False)
class Group:
    """Cells whose runs can share lanes."""

    cells: dict[int, Cell]  # by their places in the grid
    runs: int
    groups: int  # in the whole sweep

    @cached_property
    def model(self) -> Model:
        """A copy, so that its network goes when the group does. The others have the same."""
        return next(iter(self.cells.values())).model.lightened()

    def new_job(self) -> Job:
        model = self.model
        held_out = model.test_patterns if model.training.keep == "best" else None
        return Job(model.problem(model.need_patterns(), held_out))

    @cached_property
    def job(self) -> Job:
        """Ready to run: once in each process that runs any of its tasks."""
        job = self.new_job()
        job.expect(self.usual_epochs, self.runs, self.groups)
        return job

    @property
    def epoch_limit(self) -> int:
        return max(cell.model.training.epochs for cell in self.cells.values())

    @property
    def usual_epochs(self) -> float:
        """A guess: most runs that can stop early do, and a few go on to the limit."""
        limit = self.epoch_limit
        return 1 + (min(limit, 300 + limit / 10) if may_stop_early(self.model) else limit)


@dataclass(frozen=True, eq=False)
class Task:
    cells: Ints
    places: Ints  # of each run's seed, among the sweep's seeds
    seeds: Ints
    curves: bool


@dataclass(frozen=True, eq=False)
class Finished:
    task: Task
    outcomes: NDArray[Any]
    curve_sums: dict[int, Floats]  # by cell: over the runs that did not diverge


def groups_of(grid: Grid, pending: Flags) -> list[Group]:
    members: dict[str, dict[int, Cell]] = {}
    for index, cell in enumerate(grid.cells):
        model = cell.model
        shared = {k: v for k, v in shared_settings(model.settings).items() if k not in OWN_KEYS}
        others = [value for key, value in cell.settings.items() if key not in TRAINING_KEYS]
        sets = id(model.patterns), id(model.test_patterns)  # different arrays may print alike
        members.setdefault(repr((shared, others, sets)), {})[index] = cell
    groups = [Group(m, int(pending[list(m)].sum()), len(members)) for m in members.values()]
    return [group for group in groups if group.runs]


def tasks_of(
    group: Group, job: Job, grid: Grid, pending: Flags, workers: int, curves: bool
) -> Iterator[Task]:
    model, cells = group.model, np.array(list(group.cells))
    rows, places = np.nonzero(pending[cells])
    values = 2 * len(model.network.start) + (
        model.targets_of(model.test_patterns).size if model.test_patterns else 0
    )
    values += group.epoch_limit * curves
    # In lanes, the last runs of a task leave the others idle: a task holds many, to dilute that.
    least = min(LEAST_TASK_RUNS, -(-group.runs // workers)) if job.has_lanes else 1
    run_seconds = job.epoch_seconds * group.usual_epochs
    size = int(np.clip(TASK_SECONDS / run_seconds, least, MOST_TASK_RUNS))
    size = min(size, max(1, 2 * BATCH_VALUES // values))
    count = -(-group.runs // size)
    count = min(group.runs, -(-count // workers) * workers)
    for part in np.array_split(np.arange(group.runs), count):
        yield Task(cells[rows[part]], places[part], grid.seeds[places[part]], curves)


def run_task(group: Group, task: Task, stop: Flags | None = None) -> Finished:
    job = group.job
    runs = job.new_runs(len(task.seeds))
    runs.seeds[:] = task.seeds
    rows_of = {int(cell): np.flatnonzero(task.cells == cell) for cell in np.unique(task.cells)}
    for cell, rows in rows_of.items():
        model, start = group.cells[cell].model, group.cells[cell].start
        runs.set(rows, model.settings)
        if start:
            go_on_from(start, runs, rows)
        else:
            draw = group.model.network.start_weights
            runs["weights"][rows] = draw(task.seeds[rows], model.training.init_range)
        runs.last_epochs[rows] = runs.epochs[rows] + model.training.epochs
    first_epochs, keeps_best = runs.epochs.copy(), "best_weights" in runs
    history = np.zeros((len(runs), group.epoch_limit if task.curves else 0, 1 + keeps_best))
    job.train(runs, history, stop=stop)
    if keeps_best:
        job.end_at_best(runs, stop)
    outcomes = np.zeros(len(runs), dtype=OUTCOME)
    outcomes["status"], outcomes["epochs"] = runs.statuses, runs.epochs
    outcomes["final_tss"] = runs["final_tss"]
    outcomes["test_tss"] = outcomes["test_percent_correct"] = outcomes["test_rmse"] = np.nan
    if group.model.test_patterns and (stop is None or not stop[0]):
        test_held_out(group, runs, rows_of, outcomes)
    sums = {
        c: curve_sum(history[rows, :, 0], outcomes[rows], first_epochs[rows])
        for c, rows in rows_of.items()
        if task.curves
    }
    return Finished(task, outcomes, sums)


def test_held_out(
    group: Group, runs: Runs, rows_of: dict[int, Any], outcomes: NDArray[Any]
) -> None:
    model, patterns = group.model, group.model.test_patterns
    assert patterns is not None
    if patterns.is_text:  # too many outputs to hold for all the runs at once
        for row, weights in enumerate(runs["weights"]):
            tested = test_words(Conditions(model), weights, patterns)
            outcomes[["test_tss", "test_percent_correct"]][row] = tested.tss, tested.percent_correct
        return
    layers = [layer.name for layer in model.spec.side(OUTPUT)]
    job = Job(model.problem(patterns, records=True))
    found = test_nets(model, job, runs["weights"], layers, seeds=runs.seeds)
    outcomes["test_tss"] = found.tss
    outputs = model.scaling.targets.to_file(
        np.concatenate(list(found.activations.values()), axis=2)
    )
    for cell, rows in rows_of.items():
        scorer = Scorer(group.cells[cell].model, patterns)
        outcomes["test_percent_correct"][rows] = percent_correct(scorer.correct(outputs[rows]))
        outcomes["test_rmse"][rows] = scorer.rmse(outputs[rows])


def curve_sum(history: Floats, outcomes: NDArray[Any], first_epochs: Ints) -> Floats:
    """A run that has stopped keeps the tss of its last epoch."""
    lengths = outcomes["epochs"] - first_epochs
    kept = (outcomes["status"] != DIVERGED) & (lengths > 0)
    epochs = np.minimum(np.arange(history.shape[1]), lengths[kept, None] - 1)
    return np.take_along_axis(history[kept], epochs, axis=1).sum(axis=0)
