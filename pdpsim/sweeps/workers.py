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


@dataclass(frozen=True)
class Workers:
    count: int
    submit: Callable[[Group, Task], Any]  # gives a future

    def results(self, work: Iterable[tuple[Group, Task]]) -> Iterator[Finished]:
        """Only a few tasks are under way at once, so a long sweep takes little memory."""
        futures: deque[Any] = deque()
        for group, task in work:
            futures.append(self.submit(group, task))
            while futures and (len(futures) > 3 * self.count or futures[0].done()):
                yield awaited(futures.popleft())
        while futures:
            yield awaited(futures.popleft())


def awaited(future: Any) -> Any:
    while True:
        try:
            return future.result(timeout=0.2)  # Windows interrupts only a timed wait
        except TimeoutError:
            if future.done():
                return future.result()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def threads(count: int) -> Iterator[Workers]:
    """A compiled kernel releases the GIL, so threads use every core with nothing to start up."""
    stop = np.zeros(1, dtype=bool)
    pool = ThreadPoolExecutor(count)
    try:
        yield Workers(count, lambda group, task: pool.submit(run_task, group, task, stop))
    finally:
        stop[0] = True
        pool.shutdown(cancel_futures=True)
