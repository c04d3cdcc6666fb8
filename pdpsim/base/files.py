"""Finding and reading users' files."""

import io
import math
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError

PathLike = str | os.PathLike[str]

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
GZIP_SIGN = b"\x1f\x8b"


@contextmanager
def explained(path: PathLike, action: str) -> Iterator[None]:
    try:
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
    """Anything that can be read from, a pipe included. A name that no file could have is none."""
    return os.path.exists(path) and not os.path.isdir(path)  # noqa: PTH110, PTH112


def find_file(path: Path) -> Path | None:
    """Files that come from Windows or DOS are named in any letter case."""
    if is_file(path):
        return path
    near = path.parent.glob("*") if os.path.isdir(path.parent) else []  # noqa: PTH112
    alike = [each for each in near if each.name.casefold() == path.name.casefold()]
    return alike[0] if len(alike) == 1 and is_file(alike[0]) else None


def read_text(path: Path, most_bytes: int = limits.FILE_BYTES) -> str:
    with explained(path, "read"), path.open("rb") as file:
        limits.check(os.fstat(file.fileno()).st_size, most_bytes, "bytes", path, "Split the file.")
        data = file.read(most_bytes)
    return decode(unpacked(data, path, most_bytes) if data[:2] == GZIP_SIGN else data, path)


def unpacked(data: bytes, path: Path, most_bytes: int) -> bytes:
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


def decode(data: bytes, where: object) -> str:
    """Text with plain spaces and line ends."""
    from charset_normalizer import from_bytes

    # The first that fits, not the library's favourite: that takes UTF-8's minus sign for cp1252.
    fitting = from_bytes(
        data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    text = str(min(fitting, key=lambda match: ENCODINGS.index(match.encoding), default="\0"))
    if "\0" in text:
        raise PdpsimError("this is not a text file. Save it as plain text, in UTF-8.", where)
    return plain_spaces(text)


def plain_spaces(text: str) -> str:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        for spaces, plain in (("\xa0\u2009\u202f\u3000", " "), ("\ufeff\u200b", "")):
            for space in spaces:
                text = text.replace(space, plain)
    if "`" in text:  # the fences came too, when it was copied from a page
        text = re.sub(r"(?m)^```\w*$", "", text)
    return text.removesuffix("\x1a")  # DOS editors end a file with Ctrl-Z


def is_stream(path: Path) -> bool:
    """A device or a pipe, such as /dev/stdout: it is written to, never replaced."""
    return path.exists() and not path.is_file()
