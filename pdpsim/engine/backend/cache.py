"""Compiled kernels on disk: a file for each, which ends in its own checksum.

For a kernel that has yet to be made, there may be a tally of the time that it would have saved.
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
CHECKSUM_BYTES = 32
TALLY_SECONDS = 0.02  # for each byte of its file


@cache
def fingerprint() -> bytes:
    """A digest of what a kernel is made from: the engine's source, the compiler and the machine."""
    return hashlib.sha256(engine_digest().encode() + compiler_and_machine()).digest()


def compiler_and_machine() -> bytes:
    try:
        import llvmlite

        from pdpsim.engine.backend.processors import wanted_processor
    except Exception:  # LLVM does not load. If a kernel is really needed, that will be said
        return b""
    numba = find_spec("numba")  # found, not imported: importing it takes longer than a small job
    file = Path(numba.origin).with_name("_version.py") if numba and numba.origin else None
    version = file.read_bytes() if file and file.is_file() else b""
    return version + f"{llvmlite.__version__} {sys.platform} {wanted_processor()}".encode()


def path_for(variant: Variant) -> Path:
    from platformdirs import user_cache_dir

    name = hashlib.sha256(fingerprint() + variant.name.encode()).hexdigest()[:24]
    return Path(os.environ.get("PDPSIM_CACHE") or user_cache_dir("pdpsim")) / f"kernel_{name}.o"


def has(variant: Variant) -> bool:
    with suppress(OSError):
        return path_for(variant).is_file()
    return False


def read(variant: Variant) -> bytes | None:
    """None if it is not there, or not whole."""
    with suppress(OSError):
        data = (path := path_for(variant)).read_bytes()
        code, checksum = data[:-CHECKSUM_BYTES], data[-CHECKSUM_BYTES:]
        if hashlib.sha256(code).digest() == checksum:
            with suppress(OSError):
                path.touch()  # so that it counts as lately used
            return code
    return None


def write(variant: Variant, code: bytes) -> None:
    """With no room or no permission, the next process just compiles it again."""
    path = path_for(variant)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".tally").unlink(missing_ok=True)
        path.write_bytes(code + hashlib.sha256(code).digest())
        prune(path.parent)


def add_to_tally(variant: Variant, seconds: float) -> None:
    path = path_for(variant).with_suffix(".tally")
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(b"|" * round(seconds / TALLY_SECONDS))


def tally(variant: Variant) -> float:
    """It counts for nothing where the kernel could not be kept."""
    path = path_for(variant).with_suffix(".tally")
    with suppress(OSError):
        return path.stat().st_size * TALLY_SECONDS * os.access(path.parent, os.W_OK)
    return 0.0


def prune(folder: Path) -> None:
    """Each change of version or of a net's shape leaves kernels that may never be used again."""
    import shutil

    ages = {
        path: time.time() - path.stat().st_mtime
        for path in folder.glob(f"kernel_{'[0-9a-f]' * 24}*")
    }
    for rank, path in enumerate(sorted(ages, key=ages.__getitem__)):
        if rank >= MOST_KERNELS or ages[path] > UNUSED_DAYS * 86_400:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
