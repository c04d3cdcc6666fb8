"""Writing files so that nothing is lost.

An output may replace an older file of its own kind. It never replaces an input, or a file of
another kind.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import IO, NamedTuple

from pdpsim.base.errors import PdpsimError
from pdpsim.base.files import explained, is_stream
from pdpsim.base.signals import HeldSignals

END_BYTES = 1 << 16  # how much of each end of a file is searched for the sign of its kind


class InUseError(PdpsimError):
    """An output was written, but beside the file that it was to replace."""


class FileKind(NamedTuple):
    """A kind of file that pdpsim writes, and how to recognise one."""

    name: str
    sign: bytes  # a pattern that is found near the beginning or the end of such a file


RUN = FileKind("a saved run", rb"\APK.{28}format_version\.npy")
REPORT = FileKind("a report", rb"<footer>Made by pdpsim ")
FIGURE = FileKind("a figure", rb"\A(\x89PNG|%PDF|<\?xml).*Matplotlib v")
FIGURE_KINDS = ("png", "svg", "pdf")
CURVES = FileKind("a file of curves", rb"\A[^\n]*\bepoch[,;\t]mean_tss")
# Its first row and its last have one seed. A sweep's items cost too much to be replaced unasked.
ITEMS = FileKind(
    "the items of one run",
    rb"\Aseed,test,repeat,pattern,[^\n]*\n(\d+),[^\n]*\n((.*\n)?\1,[^\n]*\n)?\Z",
)
SPEC = FileKind("a spec", rb"(\A|\n)layers:")
ANY = FileKind(
    "any file", rb""
)  # where the user has said --force, or the writer makes its own check


def check_output(path: Path, kind: FileKind, inputs: Iterable[Path] = ()) -> None:
    """Fail now, not after the work, if `path` cannot be written or must not be replaced."""
    with explained(path, "write"):
        if path.is_dir():
            raise PdpsimError("this is a folder. Give the name of a file.", path)
        if any(is_same_file(path, each) for each in set(inputs)):
            raise PdpsimError("this is one of the command's inputs. Choose another name.", path)
        if path.exists() and not os.access(path, os.W_OK):
            raise PdpsimError("this file is read-only. Choose another name.", path)
        if path.is_file() and not is_of_kind(path, kind):
            message = f"this file exists, and is not {kind.name}, so it is left as it is."
            raise PdpsimError(f"{message} Choose another name, or delete it.", path)
        if not is_stream(path):
            with HeldSignals():
                probe = beside(path.resolve())
                probe.touch()
                probe.unlink()


def is_of_kind(path: Path, kind: FileKind) -> bool:
    """True if a file is empty, or has the sign of this kind."""
    with path.open("rb") as file:
        beginning = file.read(END_BYTES)
        file.seek(max(len(beginning), path.stat().st_size - END_BYTES))
        return not beginning or bool(re.search(kind.sign, beginning + file.read(), re.DOTALL))


def is_same_file(a: Path, b: Path) -> bool:
    return a.samefile(b) if all(map(os.path.exists, (a, b))) else a.resolve() == b.resolve()


def beside(path: Path) -> Path:
    """Return the hidden name under which a file is written, until it is whole."""
    return path.with_name(f".{path.name[:100]}.{os.getpid()}.part")


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that takes the place of `path` only once it is whole and on the disk."""
    with explained(path, "write"):
        if is_stream(path):
            with path.open("wb") as stream:
                yield stream
            return
        target = path.resolve()
        part = beside(target)
        with HeldSignals():
            try:
                with part.open("wb") as file:
                    yield file
                    file.flush()
                    os.fsync(file.fileno())
                if target.exists():
                    part.chmod(target.stat().st_mode)
                put_in_place(part, target)
            finally:
                part.unlink(missing_ok=True)


def put_in_place(part: Path, target: Path) -> None:
    """Rename a finished file over its target, or else keep it under another name and say so.

    Windows will not replace a file that another program has open.
    """
    try:
        part.replace(target)
    except PermissionError:
        other = part.replace(unused_beside(target))
        message = "this file cannot be replaced: another program may have it open."
        remedy = f"The new one is {other.name}. Close the old one, and rename the new."
        raise InUseError(f"{message} {remedy}", target.name) from None


def unused_beside(path: Path) -> Path:
    """Return the first of run-2.npz, run-3.npz and so on that does not exist."""
    others = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(each for each in others if not each.exists())


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))


def write_new_files(texts: dict[Path, str], force: bool, inputs: Iterable[Path] = ()) -> None:
    """Write all these files; or none, if one exists already and `force` is not given."""
    sources = list(inputs)
    for path in texts:
        with explained(path.parent, "create"):
            path.parent.mkdir(parents=True, exist_ok=True)
        check_output(path, ANY, sources)
        if path.is_file() and not force:
            raise PdpsimError("this file exists. Choose another place, or add --force.", path)
    for path, text in texts.items():
        write_text(path, text)
