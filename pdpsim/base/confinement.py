"""Keeping a worksheet's commands to their own folder, as the worksheet may be anyone's.

All users' files are reached through files.py, which asks here first.
"""

import os
from dataclasses import dataclass
from pathlib import Path

from pdpsim.base import bundled, limits
from pdpsim.base.errors import PdpsimError


@dataclass(frozen=True)
class Confinement:
    """The two folders that a worksheet's commands may use. Both paths are resolved."""

    own: Path  # the commands run in this one, and write nowhere else
    beside: Path  # this one holds the worksheet, and may be read

    def check_write(self, path: Path) -> None:
        if not is_plainly_in(path, self.own):
            message = "a worksheet writes only in its own folder, and no hidden files."
            raise PdpsimError(f"{message} Give a plain name, such as run.npz.", path)

    def check_read(self, path: Path) -> None:
        """Refuse a file that may not be read. Fetch one that is only beside the worksheet."""
        if not may_read(path):
            message = "a worksheet reads only the files beside it, and no hidden ones."
            raise PdpsimError(f"{message} Put this one there, and give just its name.", path)
        if is_plainly_in(path, self.own) and not os.path.lexists(path):
            self.fetch(path)

    def fetch(self, path: Path) -> None:
        """Copy any file of this name from beside the worksheet, whatever its letter case.

        Only a file that is to be read is fetched. So what a student has left there from earlier
        commands does not get in the way of writing it again.
        """
        import shutil

        source = self.beside / real(path).relative_to(self.own)
        if not os.path.isdir(source.parent) or not is_plainly_in(source.parent, self.beside):  # noqa: PTH112
            return
        name = source.name.casefold()
        alike = [each for each in source.parent.iterdir() if each.name.casefold() == name]
        if source not in alike and len(alike) == 1:
            source = alike[0]
        if source in alike and source.is_file() and is_plainly_in(source, self.beside):
            limits.check(source.stat().st_size, limits.WORKSHEET_FILES_BYTES, "bytes", path)
            real(path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, path)


current: Confinement | None = None  # it is set only in the process that runs a worksheet


def real(path: Path) -> Path:
    """Return where a path really leads, through any links."""
    return Path(os.path.realpath(path))


def is_plainly_in(path: Path, folder: Path) -> bool:
    """True if a path leads to this folder or into it, and to nothing hidden there."""
    if os.name == "nt" and (path.drive.startswith("\\\\") and path.drive != folder.drive):
        return False  # even to look at such a path would connect to another machine
    if "\0" in str(path) or not real(path).is_relative_to(folder):
        return False
    return not any(part.startswith(".") for part in real(path).relative_to(folder).parts)


def may_read(path: Path) -> bool:
    """True unless a worksheet is running, and this path is out of its bounds."""
    if not current:
        return True
    examples = (bundled.NETWORKS.resolve(), bundled.PATTERNS.resolve())
    return any(is_plainly_in(path, folder) for folder in (current.own, current.beside, *examples))


def check_access(path: Path, action: str) -> None:
    """In a worksheet, refuse to "read" a file, or to do anything else to it, where it may not."""
    if current and action == "read":
        current.check_read(path)
    elif current:
        current.check_write(path)


def refuse_in_worksheet(what: str, remedy: str) -> None:
    if current:
        raise PdpsimError(f"a worksheet may not {what}. {remedy}")
