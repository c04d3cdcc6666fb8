"""`pdpsim.sweep`: every seed at every combination of settings."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from pdpsim import limits
from pdpsim.array_types import Flags
from pdpsim.engine import RUNNING
from pdpsim.errors import warn_unused
from pdpsim.files import PathLike
from pdpsim.loading import Source, load
from pdpsim.simulation.training import check_ready
from pdpsim.spec import values
from pdpsim.sweeps import runs_file, workers
from pdpsim.sweeps.cluster import cluster
from pdpsim.sweeps.grid import make_grid
from pdpsim.sweeps.results import Sweep
from pdpsim.sweeps.tasks import OUTCOME, Finished, Group, Task, groups_of, tasks_of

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
    restart: bool = False,
    set: Mapping[str, Any] | None = None,
    **settings: Any,
) -> Sweep:
    """Train with each seed, at each combination of the values in `vary`.

    `seeds` is a count (1 to N), a range or a list. `out` is a CSV file that gets each run as it
    ends; if it has some of these runs already, only the rest are made. `jobs` is the number of
    cores to use, and `scheduler` the address of a Dask cluster to use instead. A run that has been
    trained goes on from its weights, unless `restart` is given.
    """
    grid = make_grid(load(source, restart=restart, set=set, **settings), vary, seeds)
    check_ready(grid.cells[0].model.lightened())
    if curves:
        lengths = [cell.model.training.epochs for cell in grid.cells]
        limits.check(max(lengths), limits.CURVE_EPOCHS, "epochs for a curve", "--curves")
        limits.check(
            len(lengths) * max(lengths), limits.KEPT_VALUES, "epochs in all the curves", "--curves"
        )
    if scheduler and jobs is not None:
        warn_unused("--jobs", "the cluster has its own workers")
    jobs = values.checked("jobs", values.whole(1), workers.usable_cores() if jobs is None else jobs)
    outcomes = np.zeros((len(grid.cells), len(grid.seeds)), dtype=OUTCOME)
    result = Sweep(grid, outcomes)
    with ExitStack() as stack:
        file = stack.enter_context(runs_file.continuing(Path(out), result)) if out else None
        # Curves are not kept in the file, so they need every run again.
        pending = (outcomes["status"] == RUNNING) | curves
        if watch:
            watch(result)
        pool = stack.enter_context(
            cluster(scheduler, result) if scheduler else workers.threads(min(jobs, 256))
        )
        for finished in pool.results(shares(result, pending, pool.count, curves, not scheduler)):
            news = take(result, finished)
            if file:
                runs_file.append(file, "".join(runs_file.lines(result, *piece) for piece in news))
            if watch:
                watch(result)
    return result


def shares(
    result: Sweep, pending: Flags, worker_count: int, curves: bool, local: bool
) -> Iterator[tuple[Group, Task]]:
    groups = deque(groups_of(result.grid, pending))
    while groups:
        group = groups.popleft()  # so that its copy of the patterns goes when its tasks end
        job = group.job if local else group.new_job()  # it is compiled here, where Ctrl-C is heard
        job.note_epochs(group.usual_epochs * group.runs * local)
        is_long = job.epoch_seconds * group.usual_epochs * group.runs > LEAST_SHARED_SECONDS
        count = worker_count if is_long and (job.is_compiled or not local) else 1
        for task in tasks_of(group, job, result.grid, pending, count, curves):
            yield group, task


def take(result: Sweep, finished: Finished) -> list[tuple[int, Any]]:
    """Enter a task's outcomes. Returns those that are new, as cells and places."""
    task = finished.task
    new = result.outcomes["status"][task.cells, task.places] == RUNNING
    result.outcomes[task.cells, task.places] = finished.outcomes
    for cell, sums in finished.curve_sums.items():
        result.curve_sums[cell] = result.curve_sums.get(cell, 0.0) + sums
    return [(int(cell), task.places[new & (task.cells == cell)]) for cell in np.unique(task.cells)]
