"""Where a sweep's tasks run: in threads here, or on a Dask cluster. Results come back in order."""

import logging
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from pdpsim.errors import PdpsimError
from pdpsim.sweeps.tasks import Finished, Group, Task, run_task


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


def awaited(future: Any) -> Finished:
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


@contextmanager
def cluster(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        remedy = 'In the pdpsim checkout, run: pip install ".[cluster]"'
        raise PdpsimError(f"this needs Dask. {remedy}", "--scheduler") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        message = f"no Dask scheduler answers ({error}). Check the address."
        raise PdpsimError(message, f"--scheduler {address}") from None
    shipped: dict[Group, Any] = {}

    def submit(group: Group, task: Task) -> Any:
        # As a task and not by `scatter`, so that it is made again if the worker that holds it dies.
        if group not in shipped:
            shipped[group] = client.submit(unchanged, group, pure=False)
        return client.submit(run_task, shipped[group], task, pure=False)

    with client:
        count = sum(client.nthreads().values())
        if not count:
            logging.getLogger("pdpsim").info("Waiting for the cluster's first worker...")
            client.wait_for_workers(1)
        try:
            yield Workers(max(count, 8), submit)  # more workers may join
        except (KilledWorker, OSError) as error:
            message = (
                f"the cluster failed ({error}). With --out, the same command goes on from here."
            )
            raise PdpsimError(message, f"--scheduler {address}") from None


def unchanged(group: Group) -> Group:
    return group
