"""`pdpsim.sweep`: every seed at every combination of settings."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from pdpsim.api.loading import Source, load
from pdpsim.base import limits
from pdpsim.base.array_types import Flags
from pdpsim.base.errors import PdpsimError, warn_unused
from pdpsim.base.files import PathLike
from pdpsim.base.notebook import progress_in_notebook
from pdpsim.engine import RUNNING, one_blas_thread
from pdpsim.spec import values
from pdpsim.sweeps import runs_file, workers
from pdpsim.sweeps.dask_cluster import cluster
from pdpsim.sweeps.grid import Grid, make_grid
from pdpsim.sweeps.measuring import Measure, measure_each
from pdpsim.sweeps.sweep import Piece, Sweep
from pdpsim.sweeps.tasks import Group, Task, Wanted, groups_of, tasks_of
from pdpsim.sweeps.working import Finished
from pdpsim.training.readiness import warn_of_likely_failure

LEAST_SHARED_SECONDS = 0.02  # a job shorter than this is not worth a second core
MOST_THREADS = 256


def sweep(
    source: Source,
    *,
    vary: Mapping[str, Any] | None = None,
    seeds: Any = None,
    folds: int | None = None,
    jobs: int | None = None,
    out: PathLike | None = None,
    curves: bool = False,
    scheduler: str | None = None,
    watch: Callable[[Sweep], object] | None = None,
    measure: Measure | None = None,
    restart: bool = False,
    set: Mapping[str, Any] | None = None,
    **settings: Any,
) -> Sweep:
    """Train with each seed, at each combination of the values in `vary`.

    `seeds` is a count (1 to N), a range or a list. `out` is a CSV file that gets each run as it
    ends; if it has some of these runs already, only the rest are made. `jobs` is the number of
    cores to use, and `scheduler` the address of a Dask cluster to use instead. A run that has been
    trained goes on from its weights, unless `restart` is given. `measure` is called here with each
    finished Run, and the numbers in the dict that it returns become columns. With `folds=5`, each
    seed is trained five times, so that every pattern is held out once.
    """
    if isinstance(curves, str | Path):
        raise PdpsimError("curves is True or False. They are then in the result's `curves`.")
    grid = make_grid(load(source, restart=restart, set=set, **settings), vary, seeds, folds)
    warn_of_likely_failure(grid.combinations[0].model.lightened())
    check_histories_fit(grid, curves, is_measured=bool(measure))
    if scheduler and jobs is not None:
        warn_unused("--jobs", "the cluster has its own workers")
    jobs = values.checked("jobs", values.whole(1), workers.usable_cores() if jobs is None else jobs)
    outcomes = np.zeros((len(grid.combinations), len(grid.seeds)), dtype=grid.outcome_dtype)
    result = Sweep(grid, outcomes)
    wanted = Wanted(
        grid.outcome_dtype,
        grid.set_names,
        curves=curves,
        held_out_curves=curves and bool(grid.set_names or grid.phase_fields or grid.folds),
        whole_runs=measure is not None,
    )
    with ExitStack() as stack:
        file = None
        if out:
            file = stack.enter_context(runs_file.continuing(Path(out), result, bool(measure)))
        pending = outcomes["status"] == RUNNING
        if curves:  # the file does not keep curves, so they need every run again
            pending[:] = True
        if not watch:
            watch = stack.enter_context(
                progress_in_notebook(lambda so_far: (so_far.done, outcomes.size, "runs"))
            )
        watch(result)
        if measure:
            # Otherwise a measure's own products would have more threads when no task is running.
            stack.enter_context(one_blas_thread())
        if scheduler:
            pool = stack.enter_context(cluster(scheduler, result))
        else:
            pool = stack.enter_context(workers.threads(min(jobs, MOST_THREADS)))
        tasks = pending_tasks(grid, pending, pool.count, wanted, is_local=not scheduler)
        for finished in pool.results(tasks):
            record_task(result, finished, measure, file)
            watch(result)
    return result


def check_histories_fit(grid: Grid, curves: bool, is_measured: bool) -> None:
    """Refuse epoch limits so high that the histories for curves or a measure could not be kept."""
    longest = max(combination.epoch_limit for combination in grid.combinations)
    if curves or is_measured:
        where = "--curves" if curves else "measure="
        limits.check(longest, limits.CURVE_EPOCHS, "epochs for a curve", where)
    if curves:
        total = len(grid.summary_rows) * longest
        limits.check(total, limits.KEPT_VALUES, "epochs in all the curves", "--curves")


def pending_tasks(
    grid: Grid, pending: Flags, worker_count: int, wanted: Wanted, is_local: bool
) -> Iterator[tuple[Group, Task]]:
    """Yield the tasks that make the runs that are `pending`, each after its group.

    `is_local` is true if the workers are threads of this process, and not a cluster's.
    """
    groups = deque(groups_of(grid, pending, wanted))
    while groups:
        group = groups.popleft()  # so that its copy of the patterns is freed when its tasks end
        # Local jobs are compiled here in the main thread, where Ctrl-C is heard.
        jobs = group.jobs if is_local else group.new_jobs()
        for job, epochs in zip(jobs, group.usual_epochs, strict=True):
            job.note_epochs(epochs * group.run_count if is_local else 0.0)
        is_long = group.run_seconds(jobs) * group.run_count > LEAST_SHARED_SECONDS
        # Interpreted jobs hold the GIL, so threads cannot run them at the same time.
        can_be_shared = not is_local or any(job.is_compiled for job in jobs)
        workers_used = worker_count if is_long and can_be_shared else 1
        for task in tasks_of(group, jobs, grid, pending, workers_used):
            yield group, task


def record_task(
    result: Sweep, finished: Finished, measure: Measure | None, file: runs_file.RunsFile | None
) -> None:
    """Measure a task's runs, enter them in the result, and write the new ones to the file.

    If the measure fails or is interrupted, the runs before that one are still recorded.
    """
    ready_count = 0
    try:
        if measure:
            for _ in measure_each(result, finished, measure, names_are_fixed=bool(file)):
                ready_count += 1
        else:
            ready_count = len(finished.outcomes)
    finally:
        new_runs = enter_runs(result, finished, ready_count)
        if file:
            file.append(new_runs)


def enter_runs(result: Sweep, finished: Finished, count: int) -> list[Piece]:
    """Enter a task's first `count` runs in the result, and return those that it did not have."""
    indexes = finished.task.combinations[:count]
    places = finished.task.places[:count]
    is_new = result.outcomes["status"][indexes, places] == RUNNING
    result.outcomes[indexes, places] = finished.outcomes[:count]
    if count == len(finished.outcomes):  # the sums are over all of the task's runs
        for index, sums in finished.curve_sums.items():
            result.add_curves(index, sums)
    return [(int(index), places[is_new & (indexes == index)]) for index in np.unique(indexes)]
