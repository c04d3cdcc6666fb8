"""What the scripts of all the 1988 programs share: they name files, and call one another."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.base.files import find_file
from pdpsim.importers.tokens import Words

MOST_SCRIPTS = 50


@dataclass
class Scripts:
    """A script that is being followed, with those that it calls."""

    folder: Path  # where their files are
    notes: list[str] = field(default_factory=list, kw_only=True)  # what is not carried over exactly
    files: list[Path] = field(default_factory=list, kw_only=True)  # all that have been read
    scripts_begun: int = field(default=0, kw_only=True)

    @contextmanager
    def reading(self, path: Path) -> Iterator[Words]:
        """Give a script's words. An error that is raised meanwhile is given their place."""
        self.files.append(path)
        self.scripts_begun += 1
        words = Words(path)
        with words.locating():
            if self.scripts_begun > MOST_SCRIPTS:
                raise PdpsimError("the scripts call one another without end. Remove a `do`.")
            yield words

    def named_file(self, words: Words) -> Path:
        """Take a file's name, and find the file: where the name says, or else beside the script."""
        name = words.take("a file's name").replace("\\", "/")
        bare_name = name.rpartition("/")[2]
        path = find_file(self.folder / name) or find_file(self.folder / bare_name)
        if path is None:
            raise PdpsimError(f"there is no file {quoted(name)}. Put it beside the script.")
        return path

    def called_script(self, words: Words) -> Path | None:
        """Take what follows `do`, and return the script; or None if it is to be done 0 times."""
        path = self.named_file(words)
        return path if words.number("how many times") > 0 else None
