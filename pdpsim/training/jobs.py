"""The engine's job for each phase of training, and its runs."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pdpsim.base.array_types import Ints
from pdpsim.engine import FIRST_NAMED_SERIES, Job, Runs, shared_settings
from pdpsim.model.curriculum import Phase
from pdpsim.model.model import Model
from pdpsim.training.cohort import Cohort
from pdpsim.training.progress import Progress

MOST_KEPT_JOB_VALUES = 5_000_000

last_job: dict[object, Job] = {}


class Setup(NamedTuple):
    """What a job of training needs to be told, besides its model."""

    set_names: tuple[str, ...]  # of the history's named series
    is_lesioned: bool
    tests_held_out: bool = True
    tracks_gcor: bool = False


def setups(phases: Sequence[Phase], start: Progress, **wanted: bool) -> Iterator[Setup]:
    """Yield each phase's setup. A test set's series and a lesion last through later phases."""
    names = start.set_names
    is_lesioned = "intact" in start.state
    for phase in phases:
        if held_out := phase.model.held_out:
            names = tuple(dict.fromkeys([*names, *held_out.set_rows]))
        is_lesioned = is_lesioned or bool(phase.lesions)
        yield Setup(names, is_lesioned, **wanted)


def new_job(model: Model, setup: Setup) -> Job:
    """Return the engine's job for training a model."""
    held_out = None
    if setup.tests_held_out or model.training.keep == "best":
        held_out = model.held_out
    sets = held_out.sets if held_out else ()
    series = [(each.size, FIRST_NAMED_SERIES + setup.set_names.index(each.name)) for each in sets]
    problem = model.problem(
        model.need_patterns(),
        held_out,
        held_out_sets=tuple(series),
        lesioned=setup.is_lesioned,
        tracks_gcor=setup.tracks_gcor,
    )
    return Job(problem)


def reused_job(model: Model, setup: Setup) -> Job:
    """Return the job for training a model, and keep it for next time unless it is large.

    A script may train an epoch at a time, and should not pay for a new job each time.
    """
    shared = shared_settings(model.settings) | {"epochs": None}
    key = model.data, model.network, repr(shared), setup
    job = last_job.get(key)
    if job is None:
        last_job.clear()
        job = new_job(model, setup)
        if job.patterns.size + job.plan.weight_count <= MOST_KEPT_JOB_VALUES:
            last_job[key] = job
    return job


def rows_by_combination(combinations: Ints) -> dict[int, Ints]:
    """Return the rows that each combination of settings has, given each row's combination."""
    if (
        len(combinations) == 1
    ):  # a script may train an epoch at a time, so a single run must be quick
        return {int(combinations[0]): np.arange(1)}
    order = np.argsort(combinations, kind="stable")
    firsts = np.flatnonzero(np.diff(combinations[order], prepend=-1))
    return dict(zip(combinations[order[firsts]].tolist(), np.split(order, firsts[1:]), strict=True))


def engine_runs(job: Job, model: Model, cohort: Cohort, models: Mapping[int, Model]) -> Runs:
    """Copy a cohort, which is some runs that train together, into the engine's arrays.

    Each run has one of a sweep's combinations of settings, and `models` has the model of each.
    `model` is the one that the job was made from.
    """
    runs = job.new_runs(len(cohort))
    runs.seeds[:] = cohort.seeds
    runs.epochs[:] = cohort.epochs
    # A cohort's `latest` are the weights to go on from, and its `weights` are the best so far.
    runs.set(slice(None), cohort.state | {"weights": cohort.latest})
    runs.set(slice(None), {"best_weights": cohort.weights, "best_tss": cohort.best_tss})
    for combination, rows in rows_by_combination(cohort.combinations).items():
        runs.set(rows, models[combination].settings)
    if "free" in runs:  # each seed has links of its own
        runs["free"][:] = job.problem.wiring.free & model.network.links(cohort.seeds)
    return runs
