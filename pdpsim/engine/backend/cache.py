"""Keeping compiled kernels on disk. Each has a file, which ends in its own checksum.

A kernel that has yet to be made may have a *tally*: a file whose length measures the time that the
kernel would have saved. A disk that is full or read-only causes no error here.
"""

import hashlib
import os
import sys
import time
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from pdpsim.engine.backend.snapshot import engine_digest
from pdpsim.engine.backend.variants import Variant

MOST_KERNELS = 300
UNUSED_DAYS = 60
SECONDS_IN_DAY = 86_400
NAME_DIGITS = 24  # hexadecimal digits in the name of a kernel's file
CHECKSUM_BYTES = 32
TALLY_SECONDS = 0.02  # the time that each byte of a tally stands for


@cache
def fingerprint() -> bytes:
    """Return a digest of all that makes a kernel: the engine's source, compiler and machine."""
    return hashlib.sha256(engine_digest().encode() + compiler_and_machine()).digest()


def compiler_and_machine() -> bytes:
    """Return the versions of numba and llvmlite, with the system and the processor."""
    try:
        import llvmlite

        from pdpsim.engine.backend.processors import wanted_processor
    except Exception:  # LLVM does not load. That is reported later, if a kernel is needed.
        return b""
    return numba_version() + f"{llvmlite.__version__} {sys.platform} {wanted_processor()}".encode()


def numba_version() -> bytes:
    """Return the text of numba's version file, as importing numba takes longer than a small job."""
    numba = find_spec("numba")
    if numba is None or not numba.origin:
        return b""
    file = Path(numba.origin).with_name("_version.py")
    return file.read_bytes() if file.is_file() else b""


def path_for(variant: Variant) -> Path:
    """Return the path of a kernel's file, whether or not it exists."""
    from platformdirs import user_cache_dir

    name = hashlib.sha256(fingerprint() + variant.name.encode()).hexdigest()[:NAME_DIGITS]
    return Path(os.environ.get("PDPSIM_CACHE") or user_cache_dir("pdpsim")) / f"kernel_{name}.o"


def has(variant: Variant) -> bool:
    """True if the cache has a file for this kernel. The file is not checked."""
    with suppress(OSError):
        return path_for(variant).is_file()
    return False


def read(variant: Variant) -> bytes | None:
    """Return a kernel's machine code, or None if its file is missing or damaged."""
    with suppress(OSError):
        path = path_for(variant)
        data = path.read_bytes()
        code, checksum = data[:-CHECKSUM_BYTES], data[-CHECKSUM_BYTES:]
        if hashlib.sha256(code).digest() == checksum:
            with suppress(OSError):
                path.touch()  # so that it counts as lately used
            return code
    return None


def write(variant: Variant, code: bytes) -> None:
    """Save a kernel's machine code. If that fails, the next process compiles it again."""
    path = path_for(variant)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".tally").unlink(missing_ok=True)
        path.write_bytes(code + hashlib.sha256(code).digest())
        prune(path.parent)


def add_to_tally(variant: Variant, seconds: float) -> None:
    """Add to the time that has been lost for want of this kernel."""
    path = path_for(variant).with_suffix(".tally")
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(b"|" * round(seconds / TALLY_SECONDS))


def tally(variant: Variant) -> float:
    """Return the seconds lost for want of this kernel, or 0 if it could not be saved anyway."""
    path = path_for(variant).with_suffix(".tally")
    with suppress(OSError):
        size = path.stat().st_size
        if os.access(path.parent, os.W_OK):
            return size * TALLY_SECONDS
    return 0.0


def prune(folder: Path) -> None:
    """Delete the kernels that have long been unused, and the oldest if there are too many.

    Each change of version, or of a net's shape, leaves kernels that may never be used again.
    """
    import shutil

    ages = {
        path: time.time() - path.stat().st_mtime
        for path in folder.glob(f"kernel_{'[0-9a-f]' * NAME_DIGITS}*")
    }
    for rank, path in enumerate(sorted(ages, key=ages.__getitem__)):
        if rank >= MOST_KERNELS or ages[path] > UNUSED_DAYS * SECONDS_IN_DAY:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
