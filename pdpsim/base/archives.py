"""Opening zip files (npz and workbooks) without trusting what they say of their size."""

import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError
from pdpsim.base.files import explained


@contextmanager
def damage_explained(path: Path, kind: str) -> Iterator[None]:
    """Damaged files fail in a dozen ways. A library in Rust may panic, which is no Exception."""
    try:
        yield
    except (PdpsimError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:
        remedy = "Save or copy it again."
        raise PdpsimError(f"this is not a whole {kind} file ({error}). {remedy}", path) from None


@contextmanager
def opened(path: Path, kind: str, most_bytes: int) -> Iterator[zipfile.ZipFile]:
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
    """With `is_run`, the limit rises to the file's own size, as a saved run is not compressed."""
    arrays = {}
    with explained(path, "read"):
        most_bytes = max(limits.UNPACKED_BYTES, path.stat().st_size * is_run)
    with opened(path, ".npz", most_bytes) as archive:
        for member in archive.infolist():
            with archive.open(member) as file:
                first_version = npy.read_magic(file) == (1, 0)
                header = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
                shape, _, dtype = header(file)
                if dtype.hasobject:
                    message = "it holds Python objects, which are not safe to load."
                    raise PdpsimError(f"{message} Save arrays of numbers or text.", path)
                if math.prod(shape) * max(1, dtype.itemsize) > member.file_size:
                    raise ValueError(f"{member.filename} is cut short")
                file.seek(0)
                arrays[member.filename.removesuffix(".npy")] = np.asarray(npy.read_array(file))
    return arrays
