"""Holding back the signals that end a program, until its work is safe."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# Ctrl-C; a cluster's time limit; a closed terminal, which Windows has no signal for.
ENDING = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


class HeldSignals:
    """Within `with`, signals that end a program are only noted. On leaving, they take effect."""

    def __init__(self) -> None:
        self.received: list[int] = []
        self.may_interrupt = False
        self.handlers: dict[int, Any] = {}

    def __enter__(self) -> "HeldSignals":
        if threading.current_thread() is threading.main_thread():  # no other is sent signals
            for number in ENDING:
                if signal.getsignal(number) not in (signal.SIG_IGN, None):  # as under nohup
                    self.handlers[number] = signal.signal(number, self.note)
        return self

    def __exit__(self, *error: object) -> None:
        for number, handler in self.handlers.items():
            signal.signal(number, handler)
        # Ctrl-C comes last, as the exception that it raises would hide the others.
        for number in sorted(set(self.received), key=lambda number: number == signal.SIGINT):
            signal.raise_signal(number)

    def note(self, number: int, frame: object) -> None:
        """Handle a signal by noting it, and by interrupting if that is allowed now."""
        self.received.append(number)
        if self.may_interrupt:
            self.may_interrupt = False
            raise KeyboardInterrupt

    @contextmanager
    def interrupting(self) -> Iterator[None]:
        """Let the first signal within this `with`, of whichever kind, raise KeyboardInterrupt."""
        self.may_interrupt = True
        try:
            yield
        finally:
            self.may_interrupt = False
