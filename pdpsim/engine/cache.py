"""Compiled kernels on disk, each in a folder of its own, with a checksum."""

import hashlib
import os
import platform
import shutil
import sys
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

SEAL = "checksum"


@cache
def fingerprint() -> bytes:
    """Changes with the engine's source and with the compiler. numba's own test misses helpers."""
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    numba = find_spec("numba")  # found, not imported: importing it takes longer than a small job
    version = Path(numba.origin).with_name("_version.py") if numba and numba.origin else None
    sources.append(version.read_bytes() if version and version.is_file() else b"")
    sources.append(f"{__file__} {sys.version} {platform.machine()}".encode())
    return hashlib.sha256(b"".join(sources)).digest()


def folder_for(description: object) -> Path:
    from platformdirs import user_cache_dir

    name = hashlib.sha256(fingerprint() + repr(description).encode()).hexdigest()[:24]
    return Path(os.environ.get("PDPSIM_CACHE") or user_cache_dir("pdpsim")) / f"kernel_{name}"


def checksum(folder: Path) -> bytes:
    files = sorted(folder.glob("*/*.nb[ic]"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest().encode()


def is_whole(folder: Path) -> bool:
    with suppress(OSError):
        return (folder / SEAL).read_bytes() == checksum(folder)
    return False


def make_ready(folder: Path) -> bool:
    """Clear away a damaged kernel. False if the folder can be neither trusted nor written."""
    if is_whole(folder):
        return os.access(folder, os.W_OK)
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        folder.mkdir(parents=True)
        return True
    return False


def seal(folder: Path) -> None:
    with suppress(OSError):
        if not is_whole(folder) and any(folder.glob("*/*.nbc")):
            (folder / SEAL).write_bytes(checksum(folder))
