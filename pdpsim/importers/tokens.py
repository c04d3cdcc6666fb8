"""The old formats are streams of words, in which line ends mean little."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.base.files import read_text
from pdpsim.base.notation import read_number


class Words:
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
        """The next word, in lower case; empty at the end."""
        return self.next[0].lower() if self.next else ""

    def at_line_end(self) -> bool:
        if self.next is None or self.last is None:
            return self.next is None
        return "\n" in self.text[self.last.end() : self.next.start()]

    def rest_of_line(self) -> list[str]:
        words = []
        while not self.at_line_end():
            words.append(self.take("a word"))
        return words

    def take(self, what: str) -> str:
        if self.next is None:
            raise self.fault(f"the file ends where {what} should be. It may be cut short.")
        self.last, self.next = self.next, next(self.matches, None)
        return self.last[0]

    def skip(self, *words: str) -> bool:
        """Take the next word if it is one of these."""
        return self.peek() in words and bool(self.take("a word"))

    def expect(self, *words: str) -> None:
        if (found := self.take(quoted(words[0]))).lower() not in words:
            raise self.fault(
                f"expected {quoted(words[0])}, but found {quoted(found)}. Mend the line."
            )

    def number(self, what: str, shorthands: dict[str, float] | None = None) -> float:
        word = self.take(what)
        value = shorthands[word] if shorthands and word in shorthands else read_number(word)
        if value is None:
            raise self.fault(
                f"expected {what}, but found {quoted(word)}. Is a value missing or mistyped?"
            )
        return value

    def whole(self, what: str, least: int = 0, most: int = limits.UNITS) -> int:
        value = self.number(what)
        if value != int(value) or not least <= value <= most:
            raise self.fault(
                f"{what} must be a whole number from {least} to {most:,}, not {value:g}."
            )
        return int(value)

    def where(self) -> str:
        line = self.text.count("\n", 0, self.last.start() if self.last else 0) + 1
        return f"{self.path}:{line}"

    def fault(self, message: str) -> PdpsimError:
        return PdpsimError(message, self.where())

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Give this line to an error that has none."""
        try:
            yield
        except PdpsimError as error:
            raise error if error.where else self.fault(error.message) from None
