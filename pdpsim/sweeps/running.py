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
from pdpsim.sweeps.grid import make_grid
from pdpsim.sweeps.measuring import Measure, measure_each
from pdpsim.sweeps.sweep import Sweep
from pdpsim.sweeps.tasks import Group, Task, Wanted, groups_of, tasks_of
from pdpsim.sweeps.working import Finished
from pdpsim.training.readiness import warn_of_likely_failure

LEAST_SHARED_SECONDS = 0.02  # a job shorter than this is not worth a second core


def sweep(
    source: Source,
    *,
    vary: Mapping[str, Any] | None = None,
    seeds: Any = None,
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
    finished Run, and the numbers in the dict that it returns become columns.
    """
    if isinstance(curves, str | Path):
        raise PdpsimError("curves is True or False. They are then in the result's `curves`.")
    grid = make_grid(load(source, restart=restart, set=set, **settings), vary, seeds)
    warn_of_likely_failure(grid.cells[0].model.lightened())
    lengths = [cell.epoch_limit for cell in grid.cells]
    if curves or measure:
        limits.check(
            max(lengths),
            limits.CURVE_EPOCHS,
            "epochs for a curve",
            "--curves" if curves else "measure=",
        )
    if curves:
        limits.check(
            len(lengths) * max(lengths), limits.KEPT_VALUES, "epochs in all the curves", "--curves"
        )
    if scheduler and jobs is not None:
        warn_unused("--jobs", "the cluster has its own workers")
    jobs = values.checked("jobs", values.whole(1), workers.usable_cores() if jobs is None else jobs)
    outcomes = np.zeros((len(grid.cells), len(grid.seeds)), dtype=grid.outcome)
    result, has_sets = Sweep(grid, outcomes), bool(grid.set_names or grid.phase_fields)
    wanted = Wanted(grid.outcome, grid.set_names, curves, curves and has_sets, measure is not None)
    with ExitStack() as stack:
        file = (
            stack.enter_context(runs_file.continuing(Path(out), result, bool(measure)))
            if out
            else None
        )
        # Curves are not kept in the file, so they need every run again.
        pending = (outcomes["status"] == RUNNING) | curves
        watch = watch or stack.enter_context(
            progress_in_notebook(lambda s: (s.done, outcomes.size, "runs"))
        )
        watch(result)
        if measure:  # else its own products would have more threads whenever no task is running
            stack.enter_context(one_blas_thread())
        pool = stack.enter_context(
            cluster(scheduler, result) if scheduler else workers.threads(min(jobs, 256))
        )
        for finished in pool.results(shares(result, pending, pool.count, wanted, not scheduler)):
            count = 0 if measure else len(finished.outcomes)
            try:
                for _ in measure_each(result, finished, measure, bool(file)) if measure else ():
                    count += 1
            finally:
                news = take(result, finished, count)
                if file:
                    file.append(news)
            watch(result)
    return result


def shares(
    result: Sweep, pending: Flags, worker_count: int, wanted: Wanted, local: bool
) -> Iterator[tuple[Group, Task]]:
    groups = deque(groups_of(result.grid, pending, wanted))
    while groups:
        group = groups.popleft()  # so that its copy of the patterns goes when its tasks end
        jobs = group.jobs if local else group.new_jobs()  # compiled here, where Ctrl-C is heard
        for job, epochs in zip(jobs, group.usual_epochs, strict=True):
            job.note_epochs(epochs * group.runs * local)
        is_long = group.run_seconds(jobs) * group.runs > LEAST_SHARED_SECONDS
        is_compiled = any(job.is_compiled for job in jobs)
        count = worker_count if is_long and (is_compiled or not local) else 1
        for task in tasks_of(group, jobs, result.grid, pending, count):
            yield group, task


def take(result: Sweep, finished: Finished, count: int) -> list[tuple[int, Any]]:
    """Enter a task's first so many outcomes. Returns those that are new, as cells and places."""
    cells, places = finished.task.cells[:count], finished.task.places[:count]
    new = result.outcomes["status"][cells, places] == RUNNING
    result.outcomes[cells, places] = finished.outcomes[:count]
    for cell, sums in finished.curve_sums.items() if count == len(finished.outcomes) else ():
        result.add_curves(cell, sums)
    return [(int(cell), places[new & (cells == cell)]) for cell in np.unique(cells)]
