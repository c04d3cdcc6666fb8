"""The standard streams, which may be closed, or be pipes that no one reads any more."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any


def prepare_streams() -> None:
    """Make the standard streams safe to use.

    A closed stream, as after `>&-`, becomes the null device. Output escapes any character that its
    encoding lacks.
    """
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115, PTH123
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def is_closed_pipe(error: OSError) -> bool:
    """True if an error comes of writing to a pipe with no reader. Windows reports it as EINVAL."""
    on_windows = os.name == "nt" and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or on_windows


@contextmanager
def ignoring_closed_pipe(stream: IO[str]) -> Iterator[None]:
    """Drop the rest of a block's output if the stream's reader goes away.

    Once `| head` has seen all that it wants, the command still goes on to its end and its status.
    """
    try:
        yield
    except OSError as error:
        if not is_closed_pipe(error):
            raise
        discard(stream)


def discard(stream: IO[str]) -> None:
    """Point a stream at the null device, or Python would retry a failed write as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def can_prompt() -> bool:
    """True if the user is at a terminal. On Windows a prompt needs the console at both ends."""
    if os.name == "nt":
        return is_windows_console(sys.stdin) and is_windows_console(sys.stdout)
    return sys.stdin.isatty()


def is_windows_console(stream: Any) -> bool:
    """True if a stream is Windows's console. NUL passes `isatty` too, but it is a plain file."""
    return stream.isatty() and not isinstance(getattr(stream.buffer, "raw", None), io.FileIO)
