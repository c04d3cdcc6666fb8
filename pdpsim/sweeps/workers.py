"""Handing out a sweep's tasks, and running them in threads here. Results come back in order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from pdpsim.sweeps.tasks import Group, Task
from pdpsim.sweeps.working import Finished, run_task

TASKS_AHEAD_PER_WORKER = 3
WAIT_SECONDS = 0.2


@dataclass(frozen=True)
class Workers:
    """The threads, or the cluster, that run a sweep's tasks."""

    count: int
    submit: Callable[[Group, Task], Any]  # starts a task, and returns a future of its result

    def results(self, work: Iterable[tuple[Group, Task]]) -> Iterator[Finished]:
        """Run the tasks, and yield their results in the same order.

        Only a few tasks are under way at once, so a long sweep takes little memory.
        """
        most_under_way = TASKS_AHEAD_PER_WORKER * self.count
        futures: deque[Any] = deque()
        for group, task in work:
            futures.append(self.submit(group, task))
            while futures and (len(futures) > most_under_way or futures[0].done()):
                yield wait_for_result(futures.popleft())
        while futures:
            yield wait_for_result(futures.popleft())


def wait_for_result(future: Any) -> Any:
    """Return a future's result, in short waits, because Windows interrupts only a timed wait."""
    while True:
        try:
            return future.result(timeout=WAIT_SECONDS)
        except TimeoutError:
            if future.done():
                return future.result()


def usable_cores() -> int:
    """Return the number of cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def threads(count: int) -> Iterator[Workers]:
    """Provide workers that are threads of this process, and stop their tasks on leaving.

    A compiled kernel releases the GIL, so threads use every core with nothing to start up.
    """
    stop = np.zeros(1, dtype=bool)
    pool = ThreadPoolExecutor(count)
    try:
        yield Workers(count, lambda group, task: pool.submit(run_task, group, task, stop))
    finally:
        stop[0] = True
        pool.shutdown(cancel_futures=True)
