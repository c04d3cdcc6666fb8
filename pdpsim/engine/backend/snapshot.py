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
ENGINE, PACKAGE = (str(folder) for folder in Path(__file__).parents[1:3])
ARITHMETIC = ("pdpsim.engine.equations", "pdpsim.engine.loops")


class Stamp(NamedTuple):
    """What changes when a file is edited."""

    nanoseconds: int
    size: int


texts: dict[str, bytes] = {}  # of the engine's files, by path
stamps: dict[str, Stamp] = {}  # of all pdpsim's files, by path
namespaces: dict[str, dict[str, Any]] = {}  # of the arithmetic's modules, as they were imported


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
                texts[path] = Path(path).read_bytes()
    if Finder not in sys.meta_path:
        sys.meta_path.insert(0, Finder)


def source_files(folder: str) -> Iterator[str]:
    """The paths of the modules under a folder, without the copies and locks that editors leave."""
    for entry in list(os.scandir(folder)):
        if entry.name == "__pycache__" or not entry.name.removesuffix(".py").isidentifier():
            continue
        if entry.is_dir():
            yield from source_files(entry.path)
        elif entry.name.endswith(".py"):
            yield entry.path


def stamp_of(path: str) -> Stamp:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return Stamp(0, 0)
    return Stamp(status.st_mtime_ns, status.st_size)


class Finder:
    """Python asks this first for each module that it imports."""

    @staticmethod
    def find_spec(
        name: str, folders: Sequence[str] | None, reloaded: ModuleType | None = None
    ) -> ModuleSpec | None:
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
    """Imports a module from the snapshot, by way of its .pyc file if that is of the same source."""

    def get_code(self, name: str) -> CodeType | None:
        if stamp_of(self.path) == stamps[self.path]:
            return super().get_code(name)
        return compile(texts[self.path], self.path, "exec", dont_inherit=True)

    def get_data(self, path: str) -> bytes:
        if path == self.path:
            return texts[path]
        # Python compares whole seconds, so it would miss an edit made just after the .pyc file.
        if 0 < stamps[self.path].nanoseconds - stamp_of(path).nanoseconds < 10**9:
            raise OSError(f"{path} is older than its source")
        return super().get_data(path)

    def exec_module(self, module: ModuleType) -> None:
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
    """A file's source: from the snapshot, unless the file is no part of the engine."""
    return decode_source(texts[path] if path in texts else Path(path).read_bytes())


def engine_digest() -> str:
    return digest_of(texts)


@cache
def package_digest() -> str | None:
    """A digest of all the pdpsim that this process has imported, or None if that cannot be known.

    Outside the engine only stamps were taken, as reading every file would slow every start. So if
    such a file has been edited since, there is no telling which version of it was imported.
    """
    others = [path for path in source_files(PACKAGE) if not path.startswith(ENGINE + os.sep)]
    if {path: stamp_of(path) for path in others} != {
        path: stamp for path, stamp in stamps.items() if path not in texts
    }:
        return None
    return digest_of(texts | {path: Path(path).read_bytes() for path in others})


def digest_of(files: Mapping[str, bytes]) -> str:
    """The digest is the same wherever pdpsim is installed, and with either kind of line ending."""
    names = {path.removeprefix(PACKAGE).replace(os.sep, "/"): path for path in files}
    digest = hashlib.sha256()
    for name in sorted(names):
        digest.update(name.encode() + b"\0" + files[names[name]].replace(b"\r\n", b"\n") + b"\0")
    return digest.hexdigest()
