"""A share of a sweep's runs, small enough to finish soon and large enough to fill the lanes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pdpsim.array_types import Flags, Ints
from pdpsim.engine import FIRST_NAMED_SERIES, Job, shared_settings
from pdpsim.simulation.model import Model
from pdpsim.simulation.passes import BATCH_VALUES
from pdpsim.simulation.progress import training_problem
from pdpsim.simulation.training import may_stop_early
from pdpsim.spec.schema import TRAINING_KEYS
from pdpsim.sweeps.grid import Cell, Grid

OWN_KEYS = ("epochs", "init_range")  # runs may differ in these too, and still go side by side
TASK_SECONDS = 0.4
LEAST_TASK_RUNS, MOST_TASK_RUNS = 256, 20_000


@dataclass(frozen=True)
class Wanted:
    """Of every run, besides how it ends."""

    outcome: np.dtype
    set_names: tuple[str, ...]
    curves: bool = False
    held_out_curves: bool = False
    whole_runs: bool = False

    @property
    def keeps_history(self) -> bool:
        return self.curves or self.whole_runs

    @property
    def series(self) -> int:
        return FIRST_NAMED_SERIES + len(self.set_names)


@dataclass(frozen=True, eq=False)
class Group:
    """Cells whose runs can share lanes."""

    cells: dict[int, Cell]  # by their places in the grid
    runs: int
    groups: int  # in the whole sweep
    wanted: Wanted

    @cached_property
    def models(self) -> list[Model]:
        """By phase. They are copies, so that their networks go when the group does."""
        return [model.lightened() for model in next(iter(self.cells.values())).model.phases]

    def new_jobs(self) -> list[Job]:
        start, wanted, jobs = next(iter(self.cells.values())).start, self.wanted, []
        lesioned = bool(start and "intact" in start.state)
        for model in self.models:
            lesioned |= bool(model.phase and model.phase.lesions)
            if model.training.keep == "best" or wanted.held_out_curves or wanted.whole_runs:
                jobs.append(Job(training_problem(model, wanted.set_names, lesioned)))
            else:
                jobs.append(Job(model.problem(model.need_patterns(), lesioned=lesioned)))
        return jobs

    @cached_property
    def jobs(self) -> list[Job]:
        """Ready to run: once in each process that runs any of its tasks."""
        jobs, epochs = self.new_jobs(), self.usual_epochs
        for job in jobs:
            alike = (n for other, n in zip(jobs, epochs, strict=True) if other.plan == job.plan)
            job.expect(sum(alike), self.runs, self.groups)
        return jobs

    @cached_property
    def epoch_limits(self) -> list[int]:
        each = [[m.training.epochs for m in cell.model.phases] for cell in self.cells.values()]
        return np.max(each, axis=0).tolist()

    @property
    def usual_epochs(self) -> list[float]:
        """A guess: most runs that can stop early do, and a few go on to the limit."""
        return [
            1 + (min(limit, 300 + limit / 10) if may_stop_early(model) else limit)
            for model, limit in zip(self.models, self.epoch_limits, strict=True)
        ]

    def run_seconds(self, jobs: list[Job]) -> float:
        return sum(job.epoch_seconds * n for job, n in zip(jobs, self.usual_epochs, strict=True))


@dataclass(frozen=True, eq=False)
class Task:
    cells: Ints
    places: Ints  # of each run's seed, among the sweep's seeds
    seeds: Ints


def groups_of(grid: Grid, pending: Flags, wanted: Wanted) -> list[Group]:
    members: dict[str, dict[int, Cell]] = {}
    for index, cell in enumerate(grid.cells):
        others = [value for key, value in cell.settings.items() if not is_of_training(key)]
        members.setdefault(repr((others, list(map(likeness, cell.model.phases)))), {})[index] = cell
    groups = [Group(m, int(pending[list(m)].sum()), len(members), wanted) for m in members.values()]
    return [group for group in groups if group.runs]


def is_of_training(key: str) -> bool:
    return (key.split(".", 2)[-1] if key.startswith("phases.") else key) in TRAINING_KEYS


def likeness(model: Model) -> object:
    """Equal for models whose runs can share lanes.

    Patterns are compared by identity; but in phases by digest, as each cell reads its own copy.
    """
    shared = {k: v for k, v in shared_settings(model.settings).items() if k not in OWN_KEYS}
    sets = (model.patterns, model.test_patterns)
    if not model.phase:
        return shared, [id(each) for each in sets]
    return shared, [each and each.digest for each in sets], model.phase.lesions


def tasks_of(
    group: Group, jobs: list[Job], grid: Grid, pending: Flags, workers: int
) -> Iterator[Task]:
    model, cells, wanted = group.models[-1], np.array(list(group.cells)), group.wanted
    rows, places = np.nonzero(pending[cells])
    values = 2 * len(model.network.start)
    values += model.targets_of(model.test_patterns).size if model.test_patterns else 0
    values += sum(group.epoch_limits) * wanted.keeps_history * wanted.series
    # In lanes, the last runs of a task leave the others idle: a task holds many, to dilute that.
    has_lanes = any(job.has_lanes for job in jobs)
    least = min(LEAST_TASK_RUNS, -(-group.runs // workers)) if has_lanes else 1
    size = int(np.clip(TASK_SECONDS / group.run_seconds(jobs), least, MOST_TASK_RUNS))
    size = min(size, max(1, 2 * BATCH_VALUES // values))
    count = -(-group.runs // size)
    count = min(group.runs, -(-count // workers) * workers)
    for part in np.array_split(np.arange(group.runs), count):
        yield Task(cells[rows[part]], places[part], grid.seeds[places[part]])
