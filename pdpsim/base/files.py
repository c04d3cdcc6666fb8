"""Finding and reading users' files."""

import io
import math
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pdpsim.base import limits
from pdpsim.base.confinement import check_access
from pdpsim.base.errors import PdpsimError

PathLike = str | os.PathLike[str]

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
ODD_SPACES = "\xa0\u2009\u202f\u3000"
INVISIBLE_MARKS = "\ufeff\u200b"
GZIP_SIGN = b"\x1f\x8b"


@contextmanager
def explained(path: PathLike, action: str) -> Iterator[None]:
    """Turn an OSError into a PdpsimError, which says that we cannot "read" or "write" the file.

    In a worksheet, it also refuses a file that is out of bounds.
    """
    try:
        check_access(Path(path), action)
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        remedy = "Check the name, the folder's permissions and the free space."
        if os.name == "nt" and isinstance(error, PermissionError):
            remedy = "If another program has it open, close it there. Else check its permissions."
        raise PdpsimError(f"cannot {action} it: {reason}. {remedy}", path) from None


def is_file(path: Path) -> bool:
    """True for anything that can be read from, a pipe included.

    Unlike Path's own methods, it raises no error for a name that no file could have. In a
    worksheet, it refuses a file that is out of bounds, and first fetches one from beside it.
    """
    with explained(path, "read"):
        return os.path.exists(path) and not os.path.isdir(path)  # noqa: PTH110, PTH112


def find_file(path: Path) -> Path | None:
    """Return the file at this path, or the one beside it whose name differs only in letter case.

    Files that come from Windows or DOS are named in any case.
    """
    if is_file(path):
        return path
    if not os.path.isdir(path.parent):  # noqa: PTH112
        return None
    alike = [each for each in path.parent.glob("*") if each.name.casefold() == path.name.casefold()]
    return alike[0] if len(alike) == 1 and is_file(alike[0]) else None


def read_text(path: Path, most_bytes: int = limits.FILE_BYTES, keeps_fences: bool = False) -> str:
    """Return the text of a file, which may be compressed with gzip. `decode` says how."""
    with explained(path, "read"), path.open("rb") as file:
        limits.check(os.fstat(file.fileno()).st_size, most_bytes, "bytes", path, "Split the file.")
        data = file.read(most_bytes)
    if data.startswith(GZIP_SIGN):
        data = unpacked(data, path, most_bytes)
    return decode(data, path, keeps_fences)


def unpacked(data: bytes, path: Path, most_bytes: int) -> bytes:
    """Return the content of a .gz file, unless it is longer than `most_bytes`."""
    import gzip
    import zlib

    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(most_bytes + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise PdpsimError(f"this is not a whole .gz file ({error}). Copy it again.", path) from None
    if len(data) > most_bytes:
        message = f"too many bytes once unpacked: the limit is {most_bytes:,}. Split the file."
        raise PdpsimError(message, path)
    return data


def decode(data: bytes, where: object, keeps_fences: bool = False) -> str:
    """Return the text that these bytes hold, with plain spaces and line ends.

    Lines of three backticks are dropped, as they are often pasted by accident. `keeps_fences`
    keeps them.
    """
    from charset_normalizer import from_bytes

    # Take the first that works. The library's favourite reads UTF-8's minus sign as cp1252.
    matches = from_bytes(
        data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    text = str(min(matches, key=lambda match: ENCODINGS.index(match.encoding), default="\0"))
    if "\0" in text:
        raise PdpsimError("this is not a text file. Save it as plain text, in UTF-8.", where)
    return plain_spaces(text, keeps_fences)


def plain_spaces(text: str, keeps_fences: bool = False) -> str:
    """Return text with ordinary spaces and line ends, and without marks that copying left in it."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        for space in ODD_SPACES:
            text = text.replace(space, " ")
        for mark in INVISIBLE_MARKS:
            text = text.replace(mark, "")
    if "`" in text and not keeps_fences:
        text = re.sub(r"(?m)^```\w*$", "", text)
    return text.removesuffix("\x1a")  # DOS editors end a file with Ctrl-Z


def is_stream(path: Path) -> bool:
    """True for a device or a pipe, such as /dev/stdout, which is written to and never replaced."""
    return path.exists() and not path.is_file()
