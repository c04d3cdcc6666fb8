"""Running a sweep's tasks on a Dask cluster.

A worker may have another pdpsim, or none, and Dask hangs on what it cannot unpickle. So work
travels as bytes, with a function that checks the worker before it opens them.
"""

import hashlib
import logging
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import pdpsim
from pdpsim.errors import PdpsimError, notice
from pdpsim.sweeps.results import Sweep
from pdpsim.sweeps.tasks import Group, Task
from pdpsim.sweeps.workers import Workers
from pdpsim.sweeps.working import Finished, run_task

PATIENCE_SECONDS = 10


class ClusterError(PdpsimError):
    """`sweep` has the runs that were finished."""

    sweep: Sweep


@cache
def source_digest() -> str:
    """Two checkouts may have one version number."""
    paths = sorted(Path(pdpsim.__file__).parent.rglob("*.py"), key=Path.as_posix)
    return hashlib.sha256("".join(p.read_text("utf-8") for p in paths).encode()).hexdigest()


@lru_cache(maxsize=4)  # so that a worker prepares each group once
def opened(group: bytes) -> Group:
    return pickle.loads(group)


def run_pickled(group: bytes, task: bytes) -> bytes:
    return pickle.dumps(run_task(opened(group), pickle.loads(task)))


def checked_runner() -> Callable[..., bytes | str]:
    """A function that gives a task's result, or else says in words what the worker has.

    It is nested, so that Dask sends its code and not its name.
    """
    version, digest = pdpsim.__version__, source_digest()

    def run(group: bytes = b"", task: bytes = b"") -> bytes | str:
        from importlib import import_module

        try:
            theirs = import_module("pdpsim").__version__
        except (ImportError, AttributeError):
            return "no pdpsim"
        if theirs != version:
            return f"pdpsim {theirs}"
        try:
            module = import_module("pdpsim.sweeps.cluster")
        except ImportError as error:
            return f"a pdpsim that lacks {error.name}"
        if module.source_digest() != digest:
            return f"another build of pdpsim {theirs}"
        return module.run_pickled(group, task) if task else b""

    return run


@dataclass(frozen=True)
class Link:
    """To a scheduler. Whatever goes wrong there becomes one error."""

    address: str
    sweep: Sweep

    def error(self, message: str) -> ClusterError:
        error = ClusterError(message, f"--scheduler {self.address}")
        error.sweep = self.sweep
        return error

    def check(self, answer: bytes | str) -> bytes:
        if isinstance(answer, str):
            remedy = f"Install this same pdpsim ({pdpsim.__version__}) on every worker."
            raise self.error(f"a worker has {answer}. {remedy}")
        return answer

    @contextmanager
    def failure_explained(self) -> Iterator[None]:
        try:
            yield
        except (PdpsimError, TimeoutError):
            raise
        except Exception as error:  # Dask has many ways to say that its scheduler is gone
            reason = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
            remedy = "With --out, the same command goes on from here."
            raise self.error(f"the cluster failed ({reason}). {remedy}") from None


@dataclass(frozen=True)
class Awaited:
    """A task on the cluster, as `Workers` expects a future to be."""

    link: Link
    future: Any

    def done(self) -> bool:
        return self.future.done()

    def result(self, timeout: float | None = None) -> Finished:
        with self.link.failure_explained():
            return pickle.loads(self.link.check(self.future.result(timeout)))


@contextmanager
def cluster(address: str, sweep: Sweep) -> Iterator[Workers]:
    link, run = Link(address, sweep), checked_runner()
    shipped: WeakKeyDictionary[Group, Any] = WeakKeyDictionary()

    def submit(group: Group, task: Task) -> Awaited:
        with link.failure_explained():
            # As a task and not by `scatter`, so that it is made again if its worker dies.
            if group not in shipped:
                shipped[group] = client.submit(bytes, pickle.dumps(group), pure=False)
            return Awaited(link, client.submit(run, shipped[group], pickle.dumps(task), pure=False))

    with connected(link) as client:
        with link.failure_explained():
            if not client.nthreads():
                notice("Waiting for the cluster's first worker...")
                client.wait_for_workers(1)
            for answer in client.run(run).values():
                link.check(answer)
            count = sum(client.nthreads().values())
        yield Workers(max(count, 8), submit)  # more workers may join


@contextmanager
def connected(link: Link) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        remedy = 'In the pdpsim checkout, run: pip install ".[cluster]"'
        raise PdpsimError(f"this needs Dask. {remedy}", "--scheduler") from None
    # Dask logs a traceback for each failure, which the one error makes needless.
    loggers = {
        log: log.level
        for log in map(logging.getLogger, ("distributed", "distributed.client", "tornado"))
    }
    try:
        for log in loggers:
            log.setLevel(logging.CRITICAL + 1)
        try:
            client = Client(link.address, timeout=PATIENCE_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise link.error(f"no Dask scheduler answers ({error}). Check the address.") from None
        with client:
            yield client
    finally:
        for log, level in loggers.items():
            log.setLevel(level)
