"""Opening zip files (npz and workbooks) without trusting what they say of their size."""

import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError
from pdpsim.base.files import explained


@contextmanager
def damage_explained(path: Path, kind: str) -> Iterator[None]:
    """Turn any failure in reading a file of this kind into one error, that it is damaged.

    Damaged files fail in a dozen ways. A library in Rust may panic, which is no Exception.
    """
    try:
        yield
    except (PdpsimError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:
        remedy = "Save or copy it again."
        raise PdpsimError(f"this is not a whole {kind} file ({error}). {remedy}", path) from None


@contextmanager
def opened(path: Path, kind: str, most_bytes: int) -> Iterator[zipfile.ZipFile]:
    """Open a zip file of some kind, unless it would unpack to more than `most_bytes`."""
    with (
        explained(path, "read"),
        path.open("rb") as file,
        damage_explained(path, kind),
        zipfile.ZipFile(file) as archive,
    ):
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check(unpacked, most_bytes, "bytes once unpacked", path, "Split the file.")
        yield archive


def read_arrays(path: Path, is_run: bool = False) -> dict[str, NDArray[Any]]:
    """Return the arrays of an .npz file, by name.

    With `is_run`, the limit on its size rises to the file's own, as a saved run is not compressed.
    """
    most_bytes = limits.UNPACKED_BYTES
    if is_run:
        with explained(path, "read"):
            most_bytes = max(most_bytes, path.stat().st_size)
    arrays = {}
    with opened(path, ".npz", most_bytes) as archive:
        for member in archive.infolist():
            with archive.open(member) as file:
                check_header(file, member, path)
                file.seek(0)
                arrays[member.filename.removesuffix(".npy")] = np.asarray(npy.read_array(file))
    return arrays


def check_header(file: IO[bytes], member: zipfile.ZipInfo, path: Path) -> None:
    """Refuse an array that holds Python objects, or that claims more memory than its file has."""
    if npy.read_magic(file) == (1, 0):
        shape, _, dtype = npy.read_array_header_1_0(file)
    else:
        shape, _, dtype = npy.read_array_header_2_0(file)
    if dtype.hasobject:
        message = "it holds Python objects, which are not safe to load."
        raise PdpsimError(f"{message} Save arrays of numbers or text.", path)
    if math.prod(shape) * max(1, dtype.itemsize) > member.file_size:
        raise ValueError(f"{member.filename} is cut short")
