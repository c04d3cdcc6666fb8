"""The engine's source, read once, so that an edit cannot give one process two versions of it.

The engine's modules are imported from this snapshot, however late that is. The compiler reads it,
and the cache's key is made from it. So a kernel is always made of the code that its key names.
"""

import hashlib
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import decode_source, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from pdpsim.base.errors import warn

# Paths are kept as strings, as making hundreds of Paths would slow every start.
ENGINE = str(Path(__file__).parents[1])
PACKAGE = str(Path(__file__).parents[2])
ARITHMETIC = ("pdpsim.engine.equations", "pdpsim.engine.loops")  # the packages that are compiled
NANOSECONDS_IN_SECOND = 10**9


class Stamp(NamedTuple):
    """A file's time of last change and its size, which show whether it has been edited."""

    nanoseconds: int
    size: int


texts: dict[str, bytes] = {}  # the source of the engine's files, by path
stamps: dict[str, Stamp] = {}  # the stamps of all pdpsim's files, by path
namespaces: dict[str, dict[str, Any]] = {}  # the names in each module of ARITHMETIC, as imported


def take() -> None:
    """Read the source, and have the engine's modules imported from it from now on.

    If the engine fails to import, this is called again at the next try. It then reads only the
    files that were not imported, one of which the user may have mended.
    """
    modules = [each for name, each in list(sys.modules.items()) if name.startswith("pdpsim.")]
    imported = {getattr(module, "__file__", None) for module in modules}
    for path in stamps.keys() - imported:
        del stamps[path]
        texts.pop(path, None)
    for path in source_files(PACKAGE):
        if path not in stamps:
            stamps[path] = stamp_of(path)
            if path.startswith(ENGINE + os.sep):
                with open(path, "rb") as file:  # noqa: PTH123
                    texts[path] = file.read()
    if Finder not in sys.meta_path:
        sys.meta_path.insert(0, Finder)


def source_files(folder: str) -> Iterator[str]:
    """Yield the paths of the modules under a folder, but not editors' copies and locks."""
    for entry in list(os.scandir(folder)):
        if entry.name == "__pycache__" or not entry.name.removesuffix(".py").isidentifier():
            continue
        if entry.is_dir():
            yield from source_files(entry.path)
        elif entry.name.endswith(".py"):
            yield entry.path


def stamp_of(path: str) -> Stamp:
    """Return a file's stamp, which is all zeros if the file cannot be reached."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return Stamp(0, 0)
    return Stamp(status.st_mtime_ns, status.st_size)


class Finder:
    """An import hook, which Python asks first about each module that it imports."""

    @staticmethod
    def find_spec(
        name: str, folders: Sequence[str] | None, reloaded: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Return how to import an engine's module from the snapshot, or None for any other."""
        if not name.startswith("pdpsim.engine.") or not folders:
            return None
        stem = folders[0] + os.sep + name.rpartition(".")[2]
        for path in (f"{stem}{os.sep}__init__.py", f"{stem}.py"):
            if path in texts:
                if reloaded:
                    warn(f"Reloading does not change {name}. To use an edit, start Python again.")
                return spec_from_file_location(name, path, loader=Loader(name, path))
        return None


class Loader(SourceFileLoader):
    """The importer of one module from the snapshot. It uses a .pyc file of the same source."""

    def get_code(self, name: str) -> CodeType | None:
        """Return the module's bytecode. If its file has been edited, no .pyc file is used."""
        if stamp_of(self.path) == stamps[self.path]:
            return super().get_code(name)
        return compile(texts[self.path], self.path, "exec", dont_inherit=True)

    def get_data(self, path: str) -> bytes:
        """Return the bytes of the source, from the snapshot, or of its .pyc file, from disk."""
        if path == self.path:
            return texts[path]
        # Python compares whole seconds, so it would miss an edit made just after the .pyc file.
        source_is_newer_by = stamps[self.path].nanoseconds - stamp_of(path).nanoseconds
        if 0 < source_is_newer_by < NANOSECONDS_IN_SECOND:
            raise OSError(f"{path} is older than its source")
        return super().get_data(path)

    def exec_module(self, module: ModuleType) -> None:
        """Run the module, and note what its names hold, so that `is_patched` can compare them."""
        super().exec_module(module)
        if self.name.startswith(ARITHMETIC):
            namespaces[self.name] = {
                name: value for name, value in vars(module).items() if not name.startswith("__")
            }


def is_patched() -> bool:
    """True if a script has replaced a constant or a function of the arithmetic, in memory."""
    return any(
        getattr(sys.modules.get(module), name, None) is not value
        for module, namespace in namespaces.items()
        for name, value in namespace.items()
    )


def text_of(path: str) -> str:
    """Return a file's source: from the snapshot, unless the file is no part of the engine."""
    return decode_source(texts[path] if path in texts else Path(path).read_bytes())


def engine_digest() -> str:
    """Return a digest of the engine's source, as it was when the snapshot was taken."""
    return digest_of(texts)


@cache
def package_digest() -> str | None:
    """Return a digest of all the pdpsim that this process has imported, or None if it is unknown.

    Outside the engine only stamps were taken, as reading every file would slow every start. So if
    such a file has been edited since, there is no telling which version of it was imported.
    """
    others = [path for path in source_files(PACKAGE) if not path.startswith(ENGINE + os.sep)]
    stamps_then = {path: stamp for path, stamp in stamps.items() if path not in texts}
    stamps_now = {path: stamp_of(path) for path in others}
    if stamps_now != stamps_then:
        return None
    return digest_of(texts | {path: Path(path).read_bytes() for path in others})


def digest_of(files: Mapping[str, bytes]) -> str:
    """Return a digest of these files' names and contents.

    It is the same wherever pdpsim is installed, and with either kind of line ending.
    """
    paths = {path.removeprefix(PACKAGE).replace(os.sep, "/"): path for path in files}
    digest = hashlib.sha256()
    for name in sorted(paths):
        text = files[paths[name]].replace(b"\r\n", b"\n")
        digest.update(name.encode() + b"\0" + text + b"\0")
    return digest.hexdigest()
