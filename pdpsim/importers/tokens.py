"""Reading a file word by word. In the old formats, line ends mean little."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.base.files import read_text
from pdpsim.base.notation import read_number


class Words:
    """The words of a file, which are taken one at a time. It is true while any are left.

    The methods' `what` describes the word that is wanted, for the error if it is not there.
    If `text` is given, it is read in place of the file, which then only names it in errors.
    """

    def __init__(self, path: Path, text: str | None = None) -> None:
        self.path = path
        self.text = read_text(path, limits.IMPORT_BYTES) if text is None else text
        self.matches = re.finditer(r"\S+", self.text)
        self.last: re.Match[str] | None = None
        self.next = next(self.matches, None)

    def __bool__(self) -> bool:
        return self.next is not None

    def __iter__(self) -> Iterator[str]:
        while self:
            yield self.take("a word")

    def peek(self) -> str:
        """Return the next word in lower case, without taking it. At the end, return ""."""
        return self.next[0].lower() if self.next else ""

    def at_line_end(self) -> bool:
        """True if no word follows the last one taken on its line."""
        if self.next is None or self.last is None:
            return self.next is None
        return "\n" in self.text[self.last.end() : self.next.start()]

    def rest_of_line(self) -> list[str]:
        """Take the words that are left on this line, and return them."""
        words = []
        while not self.at_line_end():
            words.append(self.take("a word"))
        return words

    def take(self, what: str) -> str:
        """Take the next word, and return it as it is written."""
        if self.next is None:
            raise self.fault(f"the file ends where {what} should be. It may be cut short.")
        self.last = self.next
        self.next = next(self.matches, None)
        return self.last[0]

    def skip(self, *words: str) -> bool:
        """Take the next word if it is one of these, and return whether it was."""
        if self.peek() not in words:
            return False
        self.take("a word")
        return True

    def expect(self, *words: str) -> None:
        """Take the next word, and check that it is one of these."""
        found = self.take(quoted(words[0]))
        if found.lower() not in words:
            raise self.fault(
                f"expected {quoted(words[0])}, but found {quoted(found)}. Mend the line."
            )

    def number(self, what: str, shorthands: dict[str, float] | None = None) -> float:
        """Take a number. `shorthands` gives the values of words that may stand for one."""
        word = self.take(what)
        if shorthands and word in shorthands:
            return shorthands[word]
        value = read_number(word)
        if value is None:
            raise self.fault(
                f"expected {what}, but found {quoted(word)}. Is a value missing or mistyped?"
            )
        return value

    def whole(self, what: str, least: int = 0, most: int = limits.UNITS) -> int:
        """Take a whole number, and check that it is from `least` to `most`."""
        value = self.number(what)
        if value != int(value) or not least <= value <= most:
            raise self.fault(
                f"{what} must be a whole number from {least} to {most:,}, not {value:g}."
            )
        return int(value)

    def where(self) -> str:
        """Return the place of the last word taken, as `file:line`."""
        position = self.last.start() if self.last else 0
        line = self.text.count("\n", 0, position) + 1
        return f"{self.path}:{line}"

    def fault(self, message: str) -> PdpsimError:
        """Return an error that points to the line of the last word taken."""
        return PdpsimError(message, self.where())

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Make any error that is raised with no place point to the current line."""
        try:
            yield
        except PdpsimError as error:
            if error.where:
                raise
            raise self.fault(error.message) from None
