"""The standard streams, which may be closed, or be pipes that no one reads any more."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any


def prepare_streams() -> None:
    """A closed one, as after `>&-`, becomes the null device. Output escapes what it cannot show."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115, PTH123
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def is_closed_pipe(error: OSError) -> bool:
    """Windows reports one as EINVAL."""
    on_windows = os.name == "nt" and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or on_windows


@contextmanager
def while_read(stream: IO[str]) -> Iterator[None]:
    """Once `| head` has seen all that it wants, the command goes on to its end and its status."""
    try:
        yield
    except OSError as error:
        if not is_closed_pipe(error):
            raise
        discard(stream)


def discard(stream: IO[str]) -> None:
    """Point it at the null device, or Python tries the failed write again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def can_prompt() -> bool:
    """On Windows even NUL passes `isatty`, and a prompt needs the console at both ends."""

    def is_console(stream: Any) -> bool:
        return stream.isatty() and not isinstance(getattr(stream.buffer, "raw", None), io.FileIO)

    return (
        is_console(sys.stdin) and is_console(sys.stdout) if os.name == "nt" else sys.stdin.isatty()
    )
