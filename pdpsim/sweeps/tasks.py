"""A share of a sweep's runs, small enough to finish soon and large enough to fill the lanes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pdpsim.base.array_types import Flags, Ints
from pdpsim.data.trained_rows import NO_ROWS
from pdpsim.engine import FIRST_NAMED_SERIES, Job, shared_settings
from pdpsim.model.criterion import may_stop_early
from pdpsim.model.curriculum import Phase
from pdpsim.spec.schema import TRAINING_KEYS
from pdpsim.sweeps.grid import Cell, Grid
from pdpsim.testing.passes import BATCH_VALUES
from pdpsim.training.jobs import Setup, new_job, setups
from pdpsim.training.progress import Progress

OWN_KEYS = ("epochs", "init_range")  # runs may differ in these too, and still go side by side
TASK_SECONDS = 0.4
LEAST_TASK_RUNS, MOST_TASK_RUNS = 256, 20_000


@dataclass(frozen=True)
class Wanted:
    """What a sweep must keep of each run, besides its row."""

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


class Member(NamedTuple):
    """All that a worker needs of a cell."""

    phases: list[Phase]
    start: Progress  # without its past, which would otherwise travel to every worker
    draws_weights: bool  # each seed draws its own, in place of those of `start`


def member_for(cell: Cell) -> Member:
    progress = cell.run.progress
    empty_history = np.empty((progress.epochs, 0))
    start = replace(
        progress, history=empty_history, snapshots={}, stretches=(), trained_rows=NO_ROWS
    )
    return Member(cell.phases, start, progress.is_as_drawn)


@dataclass(frozen=True, eq=False)
class Group:
    """Cells whose runs can share lanes."""

    members: dict[int, Member]  # by their cells' places in the grid
    runs: int
    groups: int  # in the whole sweep
    wanted: Wanted

    @property
    def first(self) -> Member:
        return next(iter(self.members.values()))

    @cached_property
    def phases(self) -> list[Phase]:
        """One cell's, to stand for all. They are copies, so their networks go with the group."""
        return [phase.lightened() for phase in self.first.phases]

    @cached_property
    def setups(self) -> list[Setup]:
        tests_held_out = self.wanted.held_out_curves or self.wanted.whole_runs
        return list(setups(self.phases, self.first.start, tests_held_out=tests_held_out))

    def new_jobs(self) -> list[Job]:
        pairs = zip(self.phases, self.setups, strict=True)
        return [new_job(phase.model, setup) for phase, setup in pairs]

    @cached_property
    def jobs(self) -> list[Job]:
        """Ready to run: once in each process that runs any of its tasks."""
        jobs, epochs = self.new_jobs(), self.usual_epochs
        for job in jobs:
            alike = (n for other, n in zip(jobs, epochs, strict=True) if other.plan == job.plan)
            job.choose_tier(sum(alike), self.runs, self.groups)
        return jobs

    @cached_property
    def epoch_limits(self) -> list[int]:
        each = [[p.epoch_limit for p in member.phases] for member in self.members.values()]
        return np.max(each, axis=0).tolist()

    @property
    def usual_epochs(self) -> list[float]:
        """A guess: most runs that can stop early do, and a few go on to the limit."""
        return [
            1 + (min(limit, 300 + limit / 10) if may_stop_early(phase.model) else limit)
            for phase, limit in zip(self.phases, self.epoch_limits, strict=True)
        ]

    def run_seconds(self, jobs: list[Job]) -> float:
        return sum(job.epoch_seconds * n for job, n in zip(jobs, self.usual_epochs, strict=True))


@dataclass(frozen=True, eq=False)
class Task:
    cells: Ints
    places: Ints  # of each run's seed, among the sweep's seeds
    seeds: Ints


def groups_of(grid: Grid, pending: Flags, wanted: Wanted) -> list[Group]:
    members: dict[str, dict[int, Member]] = {}
    for index, cell in enumerate(grid.cells):
        others = [value for key, value in cell.settings.items() if not is_of_training(key)]
        kind = repr((others, list(map(likeness, cell.phases))))
        members.setdefault(kind, {})[index] = member_for(cell)
    groups = [Group(m, int(pending[list(m)].sum()), len(members), wanted) for m in members.values()]
    return [group for group in groups if group.runs]


def is_of_training(key: str) -> bool:
    return (key.split(".", 2)[-1] if key.startswith("phases.") else key) in TRAINING_KEYS


def likeness(phase: Phase) -> object:
    """Equal for phases whose runs can share lanes.

    Patterns are compared by identity; but in phases by digest, as each cell reads its own copy.
    """
    model = phase.model
    shared = {k: v for k, v in shared_settings(model.settings).items() if k not in OWN_KEYS}
    sets = (model.patterns, model.held_out)
    if not phase.name:
        return shared, [id(each) for each in sets]
    return shared, [each and each.digest for each in sets], phase.lesions


def tasks_of(
    group: Group, jobs: list[Job], grid: Grid, pending: Flags, workers: int
) -> Iterator[Task]:
    model, cells, wanted = group.phases[-1].model, np.array(list(group.members)), group.wanted
    rows, places = np.nonzero(pending[cells])
    values = 2 * len(model.network.start)
    values += model.targets_of(model.held_out).size if model.held_out else 0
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
