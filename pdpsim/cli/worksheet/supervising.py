"""Running a worksheet's steps in another process, which is stopped if it goes past a limit."""

import multiprocessing
import os
import signal
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pdpsim.base import confinement, limits
from pdpsim.cli.worksheet.steps import NOT_RUN, STOPPED, Outcome, Step

LOOK_SECONDS = 0.2  # between two looks at the limits
GRACE_SECONDS = 10  # past the limit, after which a process that nothing has stopped ends itself
PAGE_COLUMNS = "80"


class StoppedError(Exception):
    """The steps cannot go on. The message says why."""


def outcomes_of(steps: list[Step], beside: Path, seconds: float) -> Iterator[Outcome]:
    """Yield each step's outcome. They run in a new folder, and may read the one `beside`."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    with tempfile.TemporaryDirectory(prefix="pdpsim-", ignore_cleanup_errors=True) as name:
        bounds = confinement.Confinement(Path(name).resolve(), beside.resolve())
        process = context.Process(target=perform_all, args=(steps, bounds, seconds, sender))
        process.start()
        sender.close()
        deadline = time.monotonic() + seconds
        done = 0
        try:
            while done < len(steps):
                yield next_outcome(receiver, bounds.own, deadline, seconds)
                done += 1
        except StoppedError as error:
            yield Outcome(STOPPED, f"Error: {error}")
            yield from [NOT_RUN] * (len(steps) - done - 1)
        finally:
            process.kill()
            process.join()


def next_outcome(receiver: Any, folder: Path, deadline: float, seconds: float) -> Outcome:
    """Wait for the next outcome, for as long as the worksheet keeps within its limits."""
    while True:
        try:
            outcome = receiver.recv() if receiver.poll(LOOK_SECONDS) else None
        except (EOFError, OSError):
            raise StoppedError("this command ended suddenly. It may need less memory.") from None
        if bytes_in(folder) > limits.WORKSHEET_FILES_BYTES:
            megabytes = limits.WORKSHEET_FILES_BYTES // limits.MB
            raise StoppedError(f"a worksheet may write {megabytes} MB in all. Save less.")
        if outcome:
            return outcome
        if time.monotonic() > deadline:
            raise StoppedError(
                f"the worksheet was stopped at its limit of {seconds:g} seconds. Use fewer epochs"
                " or seeds, or give `pdpsim report` a longer --time-limit."
            )


def bytes_in(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(OSError):  # a command may have just renamed it
            total += path.stat().st_size
    return total


def perform_all(
    steps: list[Step], bounds: confinement.Confinement, seconds: float, sender: Any
) -> None:
    """Be the worksheet's process: carry out each step within bounds, and send its outcome."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the process that supervises
    timer = threading.Timer(seconds + GRACE_SECONDS, os._exit, [STOPPED])
    timer.daemon = True
    timer.start()
    os.environ["COLUMNS"] = PAGE_COLUMNS
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE"):
        os.environ.pop(name, None)
    if cache := os.environ.get("PDPSIM_CACHE"):  # kernels are code, so no step may write there
        os.environ["PDPSIM_CACHE"] = str(Path(cache).resolve())
    # matplotlib takes settings from the folder that it is imported in, where a step could put some.
    import matplotlib  # noqa: F401

    from pdpsim.cli.worksheet.performing import Performer

    os.chdir(bounds.own)
    confinement.current = bounds
    performer = Performer()
    for step in steps:
        sender.send(performer.perform(step))
