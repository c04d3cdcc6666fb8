"""A share of a sweep's runs, small enough to finish soon and large enough to fill the lanes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdpsim.engine.job import NO_LOGS, Batch, Job, Kernel
from pdpsim.engine.layout import MOST_NARROW_WEIGHTS
from pdpsim.engine.packs import Flags, Floats, Ints
from pdpsim.engine.records import DIVERGED, EPOCH, FINAL_TSS, LAST_EPOCH, OUTPUT, SEED, STATUS
from pdpsim.engine.tiers import choose_kernel
from pdpsim.simulation.measures import percent_correct
from pdpsim.simulation.model import Model
from pdpsim.simulation.progress import seat
from pdpsim.simulation.scores import Scorer
from pdpsim.simulation.testing import BATCH_VALUES, clean_passes
from pdpsim.simulation.training import may_stop_early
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
# Runs may differ in these and still go side by side, so long as the same features are on.
LANE_KEYS = {
    "lrate",
    "momentum",
    "epochs",
    "ecrit",
    "tolerance",
    "init_range",
    "noise",
    "weight_decay",
}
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
    def prepared(self) -> tuple[Job, Kernel]:
        """Once in each process that runs any of its tasks."""
        job = self.new_job()
        return job, choose_kernel(job, self.usual_epochs, self.runs, self.groups)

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
        t = cell.model.training
        others = [value for key, value in cell.settings.items() if key not in LANE_KEYS]
        others += [id(cell.model.patterns), id(cell.model.test_patterns)]  # arrays may print alike
        features = (t.noise > 0, t.weight_decay > 0, t.tolerance is None, t.update)
        members.setdefault(repr((others, features)), {})[index] = cell
    groups = [Group(m, int(pending[list(m)].sum()), len(members)) for m in members.values()]
    return [group for group in groups if group.runs]


def tasks_of(
    group: Group, grid: Grid, pending: Flags, run_seconds: float, workers: int, curves: bool
) -> Iterator[Task]:
    model, cells = group.model, np.array(list(group.cells))
    rows, places = np.nonzero(pending[cells])
    values = 2 * len(model.network.start) + (
        model.test_patterns.targets.size if model.test_patterns else 0
    )
    values += group.epoch_limit * curves
    # In lanes, the last runs of a task leave the others idle: a task holds many, to dilute that.
    least = (
        1
        if len(model.network.start) > MOST_NARROW_WEIGHTS
        else min(LEAST_TASK_RUNS, -(-group.runs // workers))
    )
    size = int(np.clip(TASK_SECONDS / run_seconds, least, MOST_TASK_RUNS))
    size = min(size, max(1, 2 * BATCH_VALUES // values))
    count = -(-group.runs // size)
    count = min(group.runs, -(-count // workers) * workers)
    for part in np.array_split(np.arange(group.runs), count):
        yield Task(cells[rows[part]], places[part], grid.seeds[places[part]], curves)


def run_task(group: Group, task: Task, stop: Flags | None = None) -> Finished:
    job, kernel = group.prepared
    batch = job.new_batch(len(task.seeds))
    batch.counters[:, SEED] = task.seeds
    rows_of = {int(cell): np.flatnonzero(task.cells == cell) for cell in np.unique(task.cells)}
    for cell, rows in rows_of.items():
        model, start = group.cells[cell].model, group.cells[cell].start
        model.set_dials(batch, rows)
        if start:
            seat(batch, rows, start)
        else:
            draw = group.model.network.start_weights
            batch.weights[rows] = draw(task.seeds[rows], model.training.init_range)
        batch.counters[rows, LAST_EPOCH] = batch.counters[rows, EPOCH] + model.training.epochs
    first_epochs = batch.counters[:, EPOCH].copy()
    keeps_best = job.problem.method.keeps_best
    history = np.zeros((len(batch), group.epoch_limit if task.curves else 0, 1 + keeps_best))
    job.run(kernel, batch, NO_LOGS._replace(history=history), stop=stop)
    if keeps_best:
        job.end_at_best(kernel, batch, stop)
    outcomes = np.zeros(len(batch), dtype=OUTCOME)
    outcomes["status"], outcomes["epochs"] = batch.counters[:, STATUS], batch.counters[:, EPOCH]
    outcomes["final_tss"] = batch.dials[:, FINAL_TSS]
    outcomes["test_tss"] = outcomes["test_percent_correct"] = outcomes["test_rmse"] = np.nan
    if group.model.test_patterns and (stop is None or not stop[0]):
        test_held_out(group, batch, rows_of, outcomes)
    sums = {
        c: curve_sum(history[rows, :, 0], outcomes[rows], first_epochs[rows])
        for c, rows in rows_of.items()
        if task.curves
    }
    return Finished(task, outcomes, sums)


def test_held_out(
    group: Group, batch: Batch, rows_of: dict[int, Any], outcomes: NDArray[Any]
) -> None:
    model, patterns = group.model, group.model.test_patterns
    assert patterns is not None
    layers = [layer.name for layer in model.spec.having(OUTPUT)]
    outcomes["test_tss"], found = clean_passes(
        model, Job(model.problem(patterns, taped=True)), batch.weights, layers
    )
    outputs = model.scaling.targets.to_file(np.concatenate(list(found.values()), axis=2))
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
