"""Running a sweep's tasks on a Dask cluster.

A worker may have another Python, another pdpsim, or none. Dask hangs on what it cannot unpickle,
and the bytecode of another Python crashes a worker. So work travels as bytes, with the source text
of a function that checks the worker before it opens them.
"""

import logging
import pickle
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from uuid import uuid4
from weakref import WeakKeyDictionary

import pdpsim
from pdpsim.base.errors import PdpsimError, listed, notice, warn
from pdpsim.engine import is_patched, package_digest
from pdpsim.sweeps.sweep import Sweep
from pdpsim.sweeps.tasks import Group, Task
from pdpsim.sweeps.workers import Workers
from pdpsim.sweeps.working import Finished, run_task

PATIENCE_SECONDS = 10
ROLL_CALL_SECONDS = 2  # between counts of the workers, while a result is awaited
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
NO_WORKERS = (
    "The cluster has no workers, so the sweep is waiting for one to join. If none will, press"
    " Ctrl-C, and look at the workers' logs."
)

# Gives a task's result, or else says in words what the worker has.
CHECKED_RUN = """
def checked_run(python, version, digest, group, task):
    import sys
    from importlib import import_module

    theirs = "%d.%d" % sys.version_info[:2]
    if theirs != python:
        return "Python " + theirs
    try:
        theirs = import_module("pdpsim").__version__
    except (ImportError, AttributeError):
        return "no pdpsim"
    if theirs != version:
        return "pdpsim " + theirs
    try:
        module = import_module("pdpsim.sweeps.dask_cluster")
    except ImportError as error:
        return "a pdpsim that lacks %s" % error.name
    if module.source_digest() is None:
        return "a pdpsim that was changed after the worker imported it"
    if module.source_digest() != digest:
        return "another build of pdpsim " + theirs
    return module.run_pickled(group, task) if task else b""
"""


class ClusterError(PdpsimError):
    """`sweep` has the runs that were finished."""

    sweep: Sweep


def source_digest() -> str | None:
    """Tells apart two checkouts with one version number. It is None if no digest would be true."""
    return None if is_patched() else package_digest()


@lru_cache(maxsize=4)  # so that a worker prepares each group once
def opened(group: bytes) -> Group:
    return pickle.loads(group)


def run_pickled(group: bytes, task: bytes) -> bytes:
    return pickle.dumps(run_task(opened(group), pickle.loads(task)))


def checked_call(group: Any = b"", task: bytes = b"") -> tuple[Any, ...]:
    """A function and its arguments, by which a worker with any Python calls `checked_run`."""
    arguments = [PYTHON, pdpsim.__version__, source_digest(), group, task]
    names = {"source": CHECKED_RUN, "arguments": arguments}
    return eval, "exec(source) or checked_run(*arguments)", names


@dataclass(frozen=True)
class WorkerLink:
    """To a scheduler. Whatever goes wrong there becomes one error."""

    address: str
    sweep: Sweep

    def error(self, message: str) -> ClusterError:
        error = ClusterError(message, f"--scheduler {self.address}")
        error.sweep = self.sweep
        return error

    def mismatch(self, complaint: str) -> ClusterError:
        return self.error(
            f"{complaint}. Start the cluster with Python {PYTHON} and this same pdpsim"
            f" ({pdpsim.__version__}) on every worker."
        )

    def check(self, answer: bytes | str) -> bytes:
        if isinstance(answer, str):
            raise self.mismatch(f"a worker has {answer}")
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


@dataclass
class RollCall:
    """Warns each time that a cluster is left with no workers.

    The sweep goes on waiting, because a batch system's next workers may still be in its queue.
    """

    client: Any
    last_time: float = 0.0
    had_workers: bool = True

    def take_if_due(self) -> None:
        if time.monotonic() - self.last_time < ROLL_CALL_SECONDS:
            return
        has_workers = bool(self.client.nthreads())
        if self.had_workers and not has_workers:
            warn(NO_WORKERS)
        if has_workers and not self.had_workers:
            notice("A worker has joined, so the sweep goes on.")
        self.had_workers = has_workers
        self.last_time = time.monotonic()


@dataclass(frozen=True)
class Awaited:
    """A task on the cluster, as `Workers` expects a future to be."""

    link: WorkerLink
    roll_call: RollCall
    future: Any

    def done(self) -> bool:
        return self.future.done()

    def result(self, timeout: float | None = None) -> Finished:
        with self.link.failure_explained():
            try:
                answer = self.future.result(timeout)
            except TimeoutError:
                self.roll_call.take_if_due()
                raise
            return pickle.loads(self.link.check(answer))


@contextmanager
def cluster(address: str, sweep: Sweep) -> Iterator[Workers]:
    link = WorkerLink(address, sweep)
    if source_digest() is None:
        raise link.error(
            "pdpsim was changed after this Python imported it, so no worker can have the same"
            " code. Start Python again, with the change in pdpsim's files."
        )
    shipped: WeakKeyDictionary[Group, Any] = WeakKeyDictionary()

    def submit(group: Group, task: Task) -> Awaited:
        with link.failure_explained():
            # As a task and not by `scatter`, so that it is made again if its worker dies.
            if group not in shipped:
                shipped[group] = client.submit(bytes, pickle.dumps(group), pure=False)
            call = checked_call(shipped[group], pickle.dumps(task))
            return Awaited(link, roll_call, client.submit(*call, key=f"pdpsim-{uuid4().hex}"))

    with connected(link) as client:
        roll_call = RollCall(client)
        with link.failure_explained():
            wait_for_a_worker(client)
            compare_versions(link, client.get_versions())
            for answer in client.run(*checked_call()).values():
                link.check(answer)
            count = sum(client.nthreads().values())
        yield Workers(max(count, 8), submit)  # more workers may join


def wait_for_a_worker(client: Any) -> None:
    if client.nthreads():
        return
    notice("Waiting for the cluster's first worker...")
    try:
        client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
    except TimeoutError:
        warn(NO_WORKERS)  # a script shows warnings, but not notices
        client.wait_for_workers(1)


def compare_versions(link: WorkerLink, versions: dict[str, Any]) -> None:
    """Refuse a worker with another Python. Another Dask or NumPy often works, so only warn."""
    workers = [each["packages"] for each in versions["workers"].values()]
    for packages in workers:
        python = ".".join(packages["python"].split(".")[:2])
        if python != PYTHON:
            raise link.mismatch(f"a worker has Python {python}")
    scheduler = versions["scheduler"]["packages"]
    for name, members in (("distributed", [scheduler, *workers]), ("numpy", workers)):
        ours = versions["client"]["packages"][name]
        if others := {each[name] for each in members if each.get(name)} - {ours}:
            warn(
                f"The cluster has {name} {listed(sorted(others))}, but this Python has {ours}. If"
                " the sweep fails or stalls, install the same version on both."
            )


@contextmanager
def connected(link: WorkerLink) -> Iterator[Any]:
    try:
        from distributed import Client
        from distributed.versions import VersionMismatchWarning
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
            # `compare_versions` says what matters of Dask's table of differences.
            with warnings.catch_warnings(action="ignore", category=VersionMismatchWarning):
                client = Client(link.address, timeout=PATIENCE_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise link.error(f"no Dask scheduler answers ({error}). Check the address.") from None
        with client:
            yield client
    finally:
        for log, level in loggers.items():
            log.setLevel(level)
