"""Keeping a run safe in its file while it trains, however the training ends."""

import shutil
import signal
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from math import inf
from pathlib import Path
from typing import IO

from pdpsim.base.errors import PdpsimError, SaveError, counted, notice, warn
from pdpsim.base.files import explained
from pdpsim.base.safe_writing import (
    RUN,
    InUseError,
    check_output,
    is_same_file,
    replacing,
    unused_beside,
)
from pdpsim.base.signals import HeldSignals
from pdpsim.spec.to_yaml import spec_content
from pdpsim.storage.npz import holds_undiverged_run, load_run, save_run
from pdpsim.training.progress import are_same_patterns
from pdpsim.training.run_state import RunState

CHECKPOINT_SECONDS = 30.0


def check_saving(path: Path, run: RunState) -> None:
    """Check that a run may be saved to `path`. It may replace the run that it came from."""
    if path.suffix.lower() != ".npz":
        raise PdpsimError("the name of a saved run must end in .npz.", path)
    protected = [each for each in run.paths if each != run.model.document.path]
    check_output(path, RUN, protected)


def path_to_save_to(run: RunState, path: Path, start: RunState) -> Path | None:
    """Return where to save a run that was trained from `start`, or None if it is not to be saved.

    That is `path`, except that a run which has diverged replaces neither the run that it came
    from, nor one of another net.
    """
    if run.progress.status != "diverged" or not holds_undiverged_run(path):
        return path
    origins = (start.model.document.path, start.provenance.saved_as)
    if any(origin and is_same_file(path, Path(origin)) for origin in origins):
        return None
    if holds_same_net(path, run):
        return path
    other = unused_beside(path)
    warn(f"The run diverged, so it is saved to {other}: {path} has a run of another net.")
    return other


def holds_same_net(path: Path, run: RunState) -> bool:
    """True if the run saved at `path` has the same layers, connections and patterns as `run`."""
    try:
        saved = load_run(path, str(path), RunState).model
    except PdpsimError:
        return False
    ours, theirs = spec_content(run.model.spec), spec_content(saved.spec)
    is_same_net = all(ours.get(key) == theirs.get(key) for key in ("layers", "connections"))
    return is_same_net and are_same_patterns(run.model.patterns, saved.patterns)


class Keeper:
    """An object that saves a run from time to time as it trains, and once more at the end."""

    def __init__(self, path: Path, start: RunState, stack: ExitStack) -> None:
        self.path = path
        self.start = start  # the run as it was before this training
        self.stack = stack  # closes the backup when training is over
        self.latest = start
        self.due = time.monotonic() + CHECKPOINT_SECONDS  # the time of the next checkpoint
        self.has_saved = False
        self.backup: IO[bytes] | None = None  # a copy of the run that the first checkpoint replaced

    def checkpoint(self) -> None:
        """Save the run if that is due. A failure only warns, since the last save may succeed."""
        if time.monotonic() < self.due or self.latest.progress.status == "diverged":
            return
        try:
            if not self.has_saved and holds_undiverged_run(self.path):
                self.make_backup()
            self.has_saved = True
            save_run(self.path, self.latest)
            self.due = time.monotonic() + CHECKPOINT_SECONDS
        except InUseError:
            warn(f"{self.path} is open in another program, so there will be no more checkpoints.")
            self.due = inf
        except PdpsimError as error:
            warn(f"A checkpoint failed, and training goes on without them. {error.message}")
            self.due = inf

    def make_backup(self) -> None:
        """Copy the file at `path` to a temporary one, to be put back if the run diverges."""
        with explained(self.path, "write"), self.path.open("rb") as old:
            copy = tempfile.TemporaryFile(dir=self.path.parent)  # noqa: SIM115
            shutil.copyfileobj(old, self.stack.enter_context(copy))
        self.backup = copy

    def save_last(self) -> bool:
        """Save the run at the end of training. Return True if it went to the path asked for."""
        if self.latest.progress.status == "diverged" and self.backup:
            self.backup.seek(0)
            with replacing(self.path) as file:
                shutil.copyfileobj(self.backup, file)
        has_replaced_no_run = self.has_saved and not self.backup
        if has_replaced_no_run:  # the file is only this run's own checkpoint
            place: Path | None = self.path
        else:
            place = path_to_save_to(self.latest, self.path, self.start)
        if place is None:
            warn(
                f"The run diverged, so it is not saved: {self.path} has the run that it came from."
            )
        else:
            save_run(place, self.latest)
        return place == self.path


@contextmanager
def keeping(path: Path, start: RunState) -> Iterator[Callable[[RunState], None]]:
    """Keep a run saved at `path` while it is trained from `start`, within a `with` block.

    The block is given a function, to call with the run each time that it has trained further.
    The last such run is saved on leaving the block, even by an exception or a signal.
    """
    check_saving(path, start)

    def keep(run: RunState) -> None:
        keeper.latest = run
        if signals.received:  # a library has swallowed the exception that the signal raised
            raise KeyboardInterrupt
        keeper.checkpoint()

    with HeldSignals() as signals, ExitStack() as stack:
        keeper = Keeper(path, start, stack)
        try:
            with signals.interrupting():
                yield keep
        finally:
            has_trained = keeper.latest is not start or start.progress.epochs
            if has_trained or (signals.received and not path.exists()):
                save_on_leaving(keeper, signals)


def save_on_leaving(keeper: Keeper, signals: HeldSignals) -> None:
    """Save the last run. If that fails, raise a SaveError that carries it, so it is not lost."""
    try:
        is_saved = keeper.save_last()
    except PdpsimError as fault:
        error = SaveError(fault.complaint, fault.where)
        error.run = keeper.latest
        raise error from None
    # Any signal but Ctrl-C will end the program, so this is the last chance to tell the user.
    will_end = any(number != signal.SIGINT for number in signals.received)
    if is_saved and will_end:
        epochs = counted(keeper.latest.progress.epochs, "epoch")
        notice(f"Stopped after {epochs}, and saved to {keeper.path}.")
