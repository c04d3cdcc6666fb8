"""`pdpsim.sweep`: every seed at every combination of settings."""

import io
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from pdpsim.api.loading import Source, load
from pdpsim.base import limits
from pdpsim.base.array_types import Flags
from pdpsim.base.confinement import refuse_in_worksheet
from pdpsim.base.errors import PdpsimError, counted, warn, warn_unused
from pdpsim.base.files import PathLike
from pdpsim.base.notebook import progress_in_notebook
from pdpsim.engine import DIVERGED, RUNNING, one_blas_thread
from pdpsim.spec import values
from pdpsim.sweeps import workers
from pdpsim.sweeps.dask_cluster import cluster
from pdpsim.sweeps.grid import Grid, make_grid
from pdpsim.sweeps.measuring import Measure, measure_each
from pdpsim.sweeps.opening import Files, items_reader, sweep_files
from pdpsim.sweeps.sweep import Piece, Sweep
from pdpsim.sweeps.tasks import Group, Task, Wanted, groups_of, tasks_of
from pdpsim.sweeps.working import Finished
from pdpsim.testing.procedure import one_or_more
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
    by: str | Sequence[str] = (),
    items: PathLike | bool | None = None,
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

    Each trained net is given the spec's `tests`, whose scores `by` splits by some conditions.
    `items` is a CSV file that gets a row for each run, test, repeat and pattern; or True, to keep
    those in memory. Either way, the result's `items()` has them.
    """
    if isinstance(curves, str | Path):
        raise PdpsimError("curves is True or False. They are then in the result's `curves`.")
    run = load(source, restart=restart, set=set, **settings)
    grid = make_grid(run, vary, seeds, folds, one_or_more(by), has_items=bool(items))
    if grid.trains:
        warn_of_likely_failure(grid.combinations[0].model.lightened())
    elif curves or measure:
        raise PdpsimError("this net does not learn, so it has only the scores of its tests.")
    check_histories_fit(grid, curves, is_measured=bool(measure))
    if scheduler:
        refuse_in_worksheet("use a cluster", "Remove --scheduler.")
    if scheduler and jobs is not None:
        warn_unused("--jobs", "the cluster has its own workers")
    jobs = values.checked("jobs", values.whole(1), workers.usable_cores() if jobs is None else jobs)
    outcomes = np.zeros((len(grid.combinations), len(grid.seeds)), dtype=grid.outcome_dtype)
    buffer = io.BytesIO()
    result = Sweep(grid, outcomes, read_items=items_reader(items, buffer))
    wanted = Wanted(
        grid.outcome_dtype,
        grid.set_names,
        curves=curves,
        held_out_curves=curves and bool(grid.set_names or grid.phase_fields or grid.folds),
        whole_runs=measure is not None,
        trains=grid.trains,
        design=grid.design,
        weights_for_items=bool(items),
    )
    with ExitStack() as stack:
        files = stack.enter_context(sweep_files(result, out, items, buffer, bool(measure)))
        if not watch:
            watch = stack.enter_context(
                progress_in_notebook(lambda so_far: (so_far.done, outcomes.size, "runs"))
            )
        watch(result)
        if measure or items:
            # Otherwise this thread's own products would have more threads when no task is running.
            stack.enter_context(one_blas_thread())
        if scheduler:
            pool = stack.enter_context(cluster(scheduler, result))
        else:
            pool = stack.enter_context(workers.threads(min(jobs, MOST_THREADS)))
        for pending in pending_runs(result, files, curves):
            tasks = pending_tasks(grid, pending, pool.count, wanted, is_local=not scheduler)
            for finished in pool.results(tasks):
                record_task(result, finished, measure, files)
                watch(result)
    if items and (diverged := int((outcomes["status"] == DIVERGED).sum())):
        warn(f"The items include those of {counted(diverged, 'run')} that diverged.")
    return result


def pending_runs(result: Sweep, files: Files, curves: bool) -> list[Flags]:
    """Mark the runs that are to be made, as (combination, seed), in one round or in two."""
    design = result.grid.design
    pending = result.outcomes["status"] == RUNNING
    needs_more_than_rows = design is not None and not design.is_all_in_fields and not files.items
    if curves or needs_more_than_rows:  # runs.csv does not have these, so every run is made again
        pending[:] = True
    if not files.items:
        return [pending]
    is_begun = files.items.is_begun
    pending |= ~files.items.is_whole
    # One run is always made again, to see that the items are of this experiment. All that is to be
    # compared with the file comes before anything new.
    if is_begun.any():
        pending.flat[is_begun.argmax()] = True
    return [pending & is_begun, pending & ~is_begun]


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


def record_task(result: Sweep, finished: Finished, measure: Measure | None, files: Files) -> None:
    """Test and measure a task's runs, enter them in the result, and write the new ones.

    If the measure fails or is interrupted, the runs before that one are still recorded.
    """
    figures = files.items.add_task(finished) if files.items else finished.test_figures
    if figures is not None:
        result.test_figures[finished.task.combinations, finished.task.places] = figures
    file = files.runs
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
    return [(index, places[is_new & (indexes == index)]) for index in sorted(set(indexes.tolist()))]
