"""Keeping a run safe in its file while it trains, however the training ends."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf
from pathlib import Path

from pdpsim.errors import PdpsimError, counted, notice, warn
from pdpsim.outputs import RUN, InUseError, check_output, is_same_file
from pdpsim.signals import HeldSignals
from pdpsim.simulation.model import Model
from pdpsim.simulation.progress import Progress
from pdpsim.simulation.provenance import Provenance
from pdpsim.simulation.saving import holds_sound_run, save_run

CHECKPOINT_SECONDS = 30.0

Parts = tuple[Model, Progress, Provenance]


def check_saving(path: Path, model: Model) -> None:
    """The run that it was loaded from is the one input that may be replaced."""
    if path.suffix.lower() != ".npz":
        raise PdpsimError("the name of a saved run must end in .npz.", path)
    check_output(path, RUN, [each for each in model.paths if each != model.document.path])


def would_spoil(path: Path, start: Parts, end: Progress) -> bool:
    """A run that has diverged does not replace the one that it came from."""
    model, _, provenance = start
    origins = [Path(each) for each in (model.document.path, provenance.saved_as) if each]
    is_origin = any(is_same_file(path, origin) for origin in origins)
    return end.status == "diverged" and is_origin and holds_sound_run(path)


@contextmanager
def keeping(path: Path, start: Parts) -> Iterator[Callable[[Parts], None]]:
    """Gives a function to call with the run as it grows. The last is saved on leaving."""
    check_saving(path, start[0])
    latest, saved_at, has_saved = start, time.monotonic(), False

    def keep(run: Parts) -> None:
        nonlocal latest, saved_at, has_saved
        latest = run
        if signals.received:  # a library has swallowed the exception
            raise KeyboardInterrupt
        if time.monotonic() > saved_at + CHECKPOINT_SECONDS and run[1].status != "diverged":
            has_saved = True
            try:
                save_run(path, *run)
                saved_at = time.monotonic()
            except InUseError:  # it may well be free again by the end
                warn(f"{path} is open in another program, so there will be no more checkpoints.")
                saved_at = inf

    with HeldSignals() as signals:
        try:
            with signals.interrupting():
                yield keep
        finally:
            if would_spoil(path, start, latest[1]):
                # A checkpoint may have been well on its way to diverging.
                if has_saved and start[1].epochs:
                    save_run(path, *start)
                warn(f"The run diverged, so it is not saved: {path} has the run that it came from.")
            elif latest is not start or start[1].epochs or (signals.received and not path.exists()):
                save_run(path, *latest)
                if set(signals.received) - {signal.SIGINT}:  # the program is about to end
                    notice(
                        f"Stopped after {counted(latest[1].epochs, 'epoch')}, and saved to {path}."
                    )
