"""A table: columns of cells as the file has them, before any has a meaning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.base.notation import exact_text, shortest
from pdpsim.data.tables.cells import IGNORED, folded, is_gap, is_value, label_of

JUDGED_CELLS = 200  # the first so many show what a column holds, however many follow


class Row(NamedTuple):
    line: int
    cells: list[str]
    reset: bool = False  # a sequence begins here


@dataclass(frozen=True, eq=False)
class Column:
    place: int  # in the file, from 1
    heading: str
    cut: Callable[[], Any]  # gives the cells, as text
    numbers: Floats | None = None  # a short cut: their values, if every one is a plain number
    role: str = ""  # if the file itself says what the column is for
    nominal: bool = False  # the file itself says that its numbers stand for classes
    is_numeric: bool = False  # or that it holds nothing but a unit's values

    @cached_property
    def cells(self) -> Sequence[str]:
        return self.cut()

    @cached_property
    def key(self) -> str:
        return folded(self.heading)

    @cached_property
    def levels(self) -> tuple[list[str], Ints]:
        """The different texts, from the top down, and which of them each row has."""
        distinct = {cell: k for k, cell in enumerate(dict.fromkeys(self.cells))}
        codes = np.fromiter(map(distinct.__getitem__, self.cells), np.int64, len(self.cells))
        return [normalize("NFC", cell.strip()) for cell in distinct], codes

    @cached_property
    def labels(self) -> tuple[list[str | None], Ints]:
        """As `levels`, but each is a class, or None for a missing one."""
        if self.numbers is None:
            return [label_of(text, self.holds_words) for text in self.levels[0]], self.levels[1]
        distinct, codes = np.unique(self.numbers, return_inverse=True)
        return [shortest(value) for value in distinct.tolist()], codes

    @property
    def values(self) -> Any:
        """Its numbers, or else its cells, as an array."""
        return np.asarray(self.cells, dtype=object) if self.numbers is None else self.numbers

    @cached_property
    def top(self) -> list[str]:
        """The first cells that hold something."""
        cells = (cell.strip() for cell in self.cells)
        return list(islice((c for c in cells if c != IGNORED and not is_gap(c)), JUDGED_CELLS))

    @cached_property
    def holds_words(self) -> bool:
        """Mostly: one mistyped number does not make a column of words."""
        if self.numbers is not None or self.is_numeric:
            return False
        return 2 * sum(map(is_value, self.top)) < len(self.top)

    @property
    def is_mostly_empty(self) -> bool:
        judged = min(len(self.cells), JUDGED_CELLS) if self.numbers is None else 0
        return judged > 4 and 2 * len(self.top) < judged

    @property
    def is_empty(self) -> bool:
        return self.numbers is None and not any(map(str.strip, self.cells))


def text_column(place: int, heading: str, cells: Any, **details: Any) -> Column:
    return Column(place, heading, lambda: cells, **details)


def number_column(place: int, heading: str, numbers: Any, **details: Any) -> Column:
    """Of values that never were text."""
    cells = partial(map, exact_text, numbers)
    return Column(place, heading, lambda: list(cells()), numbers.astype(float), **details)


@dataclass(frozen=True, eq=False)
class Table:
    source: str
    columns: list[Column]
    lines: Any  # by row: its line in the file; None for a typed probe
    resets: Flags
    notes: tuple[str, ...] = ()
    separator: str = ""  # of a text file
    is_sheet: bool = False  # its cells have names such as B2
    is_in_memory: bool = False  # it came from Python, and `lines` is its index

    def __len__(self) -> int:
        return len(self.resets)

    @property
    def has_header(self) -> bool:
        return any(column.heading for column in self.columns)

    def at(self, row: int = 0) -> str:
        if self.lines is None:
            return self.source
        return f"{self.source}{', row ' if self.is_in_memory else ':'}{self.lines[row]}"

    def aside(self, row: int, column: Column) -> str:
        """What else a user knows a cell by, besides its line and its column's number."""
        cell = f"cell {column_letters(column.place)}{self.lines[row]}" if self.is_sheet else ""
        names = ", ".join(filter(None, [column.heading and f"under {column.heading}", cell]))
        return f" ({names})" if names else ""


def column_letters(place: int) -> str:
    return column_letters((place - 1) // 26) + chr(65 + (place - 1) % 26) if place else ""
