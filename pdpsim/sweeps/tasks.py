"""Dividing a sweep's runs into groups that can train side by side, and each group into tasks.

A task is small enough to finish soon, and large enough to fill the engine's lanes.
"""

import math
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
from pdpsim.sweeps.combinations import Combination
from pdpsim.sweeps.design import Design
from pdpsim.sweeps.examining import Examiners
from pdpsim.sweeps.grid import Grid
from pdpsim.testing.passes import BATCH_VALUES
from pdpsim.training.jobs import Setup, new_job, setups
from pdpsim.training.progress import Progress

OWN_KEYS = ("epochs", "init_range")  # runs may differ in these too, and still go side by side
TASK_SECONDS = 0.4
LEAST_TASK_RUNS = 256  # if the runs go side by side in lanes
MOST_TASK_RUNS = 20_000
MOST_TASK_VALUES = 2 * BATCH_VALUES

# A guess at runs that can stop early: most stop after so many epochs, and one in so many never do.
USUAL_EPOCHS_TO_STOP = 300
RUNS_PER_FAILURE = 10


@dataclass(frozen=True)
class Wanted:
    """What a sweep must keep of each run."""

    outcome_dtype: np.dtype  # of the run's row
    set_names: tuple[str, ...]  # of the named test sets
    curves: bool = False
    held_out_curves: bool = False
    whole_runs: bool = False  # for a measure, which is given each one as a Run
    trains: bool = True  # False if the nets are only given tests
    design: Design | None = None  # of the tests that the trained nets are given
    # Items are too many to send back, so their tests are made where they are written.
    weights_for_items: bool = False

    @property
    def keeps_history(self) -> bool:
        return self.curves or self.whole_runs

    @property
    def series_count(self) -> int:
        """The most values that a run's history has for one epoch."""
        return FIRST_NAMED_SERIES + len(self.set_names)


class Member(NamedTuple):
    """All that a worker needs to know of one combination of settings."""

    phases: list[Phase]
    start: Progress  # without its past, which would otherwise travel to every worker
    draws_weights: bool  # each seed draws its own, in place of those of `start`


def member_for(combination: Combination) -> Member:
    progress = combination.run.progress
    empty_history = np.empty((progress.epochs, 0))
    start = replace(
        progress, history=empty_history, snapshots={}, stretches=(), trained_rows=NO_ROWS
    )
    return Member(combination.phases, start, progress.is_as_drawn)


@dataclass(frozen=True, eq=False)
class Group:
    """Combinations of settings whose runs can train side by side, in the lanes of one job."""

    members: dict[int, Member]  # by each combination's index in the grid
    run_count: int  # of the runs that are still to be made
    group_count: int  # in the whole sweep
    wanted: Wanted

    @property
    def first(self) -> Member:
        return next(iter(self.members.values()))

    @cached_property
    def phases(self) -> list[Phase]:
        """The first member's phases, which stand for those of all.

        They are copies, so the networks that they build are freed with the group.
        """
        return [phase.lightened() for phase in self.first.phases]

    @cached_property
    def setups(self) -> list[Setup]:
        tests_held_out = self.wanted.held_out_curves or self.wanted.whole_runs
        return list(setups(self.phases, self.first.start, tests_held_out=tests_held_out))

    def new_jobs(self) -> list[Job]:
        """Return a job for each phase, without compiling anything."""
        if not self.wanted.trains:
            return []
        pairs = zip(self.phases, self.setups, strict=True)
        return [new_job(phase.model, setup) for phase, setup in pairs]

    @cached_property
    def jobs(self) -> list[Job]:
        """A job for each phase, compiled if that pays. Each process that runs tasks makes them."""
        jobs = self.new_jobs()
        epochs_by_job = list(zip(jobs, self.usual_epochs, strict=True))
        for job in jobs:
            # Phases with the same plan share a kernel, so all their epochs help to pay for it.
            epochs_with_plan = sum(
                epochs for other, epochs in epochs_by_job if other.plan == job.plan
            )
            job.choose_tier(epochs_with_plan, self.run_count, self.group_count)
        return jobs

    @cached_property
    def epoch_limits(self) -> list[int]:
        """The highest epoch limit that any member has, in each phase."""
        by_member = [[phase.epoch_limit for phase in each.phases] for each in self.members.values()]
        return np.max(by_member, axis=0).tolist()

    @property
    def usual_epochs(self) -> list[float]:
        """A guess at the mean number of epochs that a run takes in each phase. It is at least 1."""
        guesses: list[float] = []
        if not self.wanted.trains:
            return guesses
        for phase, limit in zip(self.phases, self.epoch_limits, strict=True):
            epochs: float = limit
            if may_stop_early(phase.model):
                epochs = min(limit, USUAL_EPOCHS_TO_STOP + limit / RUNS_PER_FAILURE)
            guesses.append(1 + epochs)
        return guesses

    def run_seconds(self, jobs: list[Job]) -> float:
        """Return a guess at how long one run takes, with these jobs for its phases."""
        pairs = zip(jobs, self.usual_epochs, strict=True)
        of_tests = self.wanted.design.seconds if self.wanted.design else 0.0
        return of_tests + sum(job.epoch_seconds * epochs for job, epochs in pairs)

    @cached_property
    def examiners(self) -> Examiners:
        assert self.wanted.design
        models = {index: member.phases[-1].model for index, member in self.members.items()}
        return Examiners(models, self.wanted.design)


@dataclass(frozen=True, eq=False)
class Task:
    """Some runs of one group, for a worker to train together. Each array has a value per run."""

    combinations: Ints  # the index of the run's combination in the grid
    places: Ints  # the place of the run's seed among the grid's seeds
    seeds: Ints


def groups_of(grid: Grid, pending: Flags, wanted: Wanted) -> list[Group]:
    """Return the groups that have runs still to make, as `pending` marks by (combination, seed)."""
    members_by_kind: dict[str, dict[int, Member]] = {}
    for index, combination in enumerate(grid.combinations):
        settings = combination.settings
        not_of_training = [value for key, value in settings.items() if not is_training_key(key)]
        kind = repr((not_of_training, [lane_signature(phase) for phase in combination.phases]))
        members_by_kind.setdefault(kind, {})[index] = member_for(combination)
    groups = []
    for members in members_by_kind.values():
        run_count = int(pending[list(members)].sum())
        if run_count:
            groups.append(Group(members, run_count, len(members_by_kind), wanted))
    return groups


def is_training_key(key: str) -> bool:
    """True for a key of the training section, such as `lrate` or `phases.second.lrate`."""
    if key.startswith("phases."):
        key = key.split(".", 2)[-1]
    return key in TRAINING_KEYS


def lane_signature(phase: Phase) -> object:
    """Return a value that is equal for phases whose runs can train side by side.

    Patterns are compared by identity. In a named phase they are compared by digest, because each
    combination reads its own copy.
    """
    model = phase.model
    shared = {
        key: value for key, value in shared_settings(model.settings).items() if key not in OWN_KEYS
    }
    sets = (model.patterns, model.held_out)
    if not phase.name:
        return shared, [id(patterns) for patterns in sets]
    return shared, [patterns and patterns.digest for patterns in sets], phase.lesions


def tasks_of(
    group: Group, jobs: list[Job], grid: Grid, pending: Flags, worker_count: int
) -> Iterator[Task]:
    """Divide a group's pending runs into tasks of about equal size, as many for each worker."""
    indexes = np.array(list(group.members))
    members, places = np.nonzero(pending[indexes])
    task_count = math.ceil(group.run_count / runs_per_task(group, jobs, worker_count))
    tasks_per_worker = math.ceil(task_count / worker_count)
    task_count = min(group.run_count, tasks_per_worker * worker_count)
    for runs in np.array_split(np.arange(group.run_count), task_count):
        yield Task(indexes[members[runs]], places[runs], grid.seeds[places[runs]])


def runs_per_task(group: Group, jobs: list[Job], worker_count: int) -> int:
    """Return how many runs take about TASK_SECONDS, within the limits on a task's size."""
    least = 1
    if any(job.has_lanes for job in jobs):
        # A task's last runs leave the other lanes idle, which matters less if it has many runs.
        least = min(LEAST_TASK_RUNS, math.ceil(group.run_count / worker_count))
    by_time = int(np.clip(TASK_SECONDS / group.run_seconds(jobs), least, MOST_TASK_RUNS))
    by_memory = max(1, MOST_TASK_VALUES // values_per_run(group))
    return min(by_time, by_memory)


def values_per_run(group: Group) -> int:
    """Return about how many numbers a task keeps in memory for each of its runs."""
    model = group.phases[-1].model
    count = 2 * len(model.network.start)  # a run has its latest weights, and those that it keeps
    if model.held_out:
        count += model.targets_of(model.held_out).size
    if group.wanted.keeps_history:
        count += sum(group.epoch_limits) * group.wanted.series_count
    return count
