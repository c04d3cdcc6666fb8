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

PATIENCE_SECONDS = 10  # for a scheduler to answer, or for its first worker to join
LEAST_WORKER_COUNT = 8  # work is divided for at least so many, because more workers may join
ROLL_CALL_SECONDS = 2  # between counts of the workers, while a result is awaited
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
NO_WORKERS = (
    "The cluster has no workers, so the sweep is waiting for one to join. If none will, press"
    " Ctrl-C, and look at the workers' logs."
)

# This function returns a task's result as bytes, or else a str that says what the worker has in
# place of our Python or our pdpsim. Given no task, it only checks the worker.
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
    """A cluster failed, or cannot be used. `sweep` has the runs that were finished."""

    sweep: Sweep


def source_digest() -> str | None:
    """Return a digest of pdpsim's source, to tell apart two checkouts with one version number.

    It is None if pdpsim was changed after it was imported, so that no digest would be true.
    """
    return None if is_patched() else package_digest()


@lru_cache(maxsize=4)  # so that a worker prepares each group once
def unpickled_group(group: bytes) -> Group:
    return pickle.loads(group)


def run_pickled(group: bytes, task: bytes) -> bytes:
    """Run a pickled task on a worker, and return its pickled result."""
    return pickle.dumps(run_task(unpickled_group(group), pickle.loads(task)))


def checked_call(group: Any = b"", task: bytes = b"") -> tuple[Any, ...]:
    """Return a function and its arguments, by which a worker with any Python calls `checked_run`.

    The function is `eval`, which every Python has. Its expression defines `checked_run` with
    `exec`, which returns None, and then calls it.
    """
    arguments = [PYTHON, pdpsim.__version__, source_digest(), group, task]
    names = {"source": CHECKED_RUN, "arguments": arguments}
    return eval, "exec(source) or checked_run(*arguments)", names


@dataclass(frozen=True)
class WorkerLink:
    """A sweep's link to a scheduler, which turns whatever goes wrong there into a ClusterError."""

    address: str
    sweep: Sweep

    def error(self, message: str) -> ClusterError:
        error = ClusterError(message, f"--scheduler {self.address}")
        error.sweep = self.sweep
        return error

    def mismatch(self, complaint: str) -> ClusterError:
        """Return the error for a worker that has another Python or another pdpsim."""
        return self.error(
            f"{complaint}. Start the cluster with Python {PYTHON} and this same pdpsim"
            f" ({pdpsim.__version__}) on every worker."
        )

    def check(self, answer: bytes | str) -> bytes:
        """Return a worker's answer from `checked_run`, unless it reports a mismatch."""
        if isinstance(answer, str):
            raise self.mismatch(f"a worker has {answer}")
        return answer

    @contextmanager
    def failure_explained(self) -> Iterator[None]:
        """Turn any failure of Dask's, other than a timeout, into a ClusterError."""
        try:
            yield
        except (PdpsimError, TimeoutError):
            raise
        except Exception as error:  # Dask has many ways to say that its scheduler is gone
            first_line = str(error).strip().partition("\n")[0]
            reason = first_line.rstrip(".") or type(error).__name__
            remedy = "With --out, the same command goes on from here."
            raise self.error(f"the cluster failed ({reason}). {remedy}") from None


@dataclass
class RollCall:
    """A regular count of a cluster's workers, which warns each time that there are none left.

    The sweep goes on waiting, because a batch system's next workers may still be in its queue.
    """

    client: Any
    last_time: float = 0.0
    had_workers: bool = True

    def take_if_due(self) -> None:
        """Count the workers, unless that was just done, and say if all have gone or one is back."""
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
class ClusterFuture:
    """A task on the cluster, with the methods that `Workers` expects of a future."""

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
    """Provide the workers of the Dask cluster at this address, once each has been checked."""
    link = WorkerLink(address, sweep)
    if source_digest() is None:
        raise link.error(
            "pdpsim was changed after this Python imported it, so no worker can have the same"
            " code. Start Python again, with the change in pdpsim's files."
        )
    shipped: WeakKeyDictionary[Group, Any] = WeakKeyDictionary()  # futures of pickled groups

    def submit(group: Group, task: Task) -> ClusterFuture:
        with link.failure_explained():
            # A group is sent as a task and not by `scatter`, so it is remade if its worker dies.
            if group not in shipped:
                shipped[group] = client.submit(bytes, pickle.dumps(group), pure=False)
            call = checked_call(shipped[group], pickle.dumps(task))
            return ClusterFuture(link, roll_call, client.submit(*call, key=f"pdpsim-{uuid4().hex}"))

    with connected(link) as client:
        roll_call = RollCall(client)
        with link.failure_explained():
            wait_for_a_worker(client)
            compare_versions(link, client.get_versions())
            for answer in client.run(*checked_call()).values():
                link.check(answer)
            thread_count = sum(client.nthreads().values())
        yield Workers(max(thread_count, LEAST_WORKER_COUNT), submit)


def wait_for_a_worker(client: Any) -> None:
    """Wait for as long as the cluster has no worker, and warn if none joins soon."""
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
        theirs = {packages[name] for packages in members if packages.get(name)}
        if others := theirs - {ours}:
            warn(
                f"The cluster has {name} {listed(sorted(others))}, but this Python has {ours}. If"
                " the sweep fails or stalls, install the same version on both."
            )


@contextmanager
def connected(link: WorkerLink) -> Iterator[Any]:
    """Provide a Dask client that is connected to the scheduler, with Dask's own logs silenced."""
    try:
        from distributed import Client
        from distributed.versions import VersionMismatchWarning
    except ImportError:
        remedy = 'In the pdpsim checkout, run: pip install ".[cluster]"'
        raise PdpsimError(f"this needs Dask. {remedy}", "--scheduler") from None
    # Dask logs a traceback for each failure, which the one error makes needless.
    loggers = [logging.getLogger(name) for name in ("distributed", "distributed.client", "tornado")]
    old_levels = {log: log.level for log in loggers}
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
        for log, level in old_levels.items():
            log.setLevel(level)
