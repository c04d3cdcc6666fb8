"""A table: columns of cells as the file has them, before any column has a meaning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.base.notation import exact_text, shortest
from pdpsim.data.tables.cells import IGNORED, folded, is_gap, is_value, label_of, value_of
from pdpsim.data.tables.lines import BAR

SAMPLE_CELLS = 200  # The first so many cells show what a column holds, however many follow.
DISTINCT_SHARE = 0.9  # If more than this share of a column's words differ, they are names.
LEAST_ROWS_TO_JUDGE = 5  # A shorter column is never called mostly empty.


class Row(NamedTuple):
    """One line of a file, cut into cells."""

    line: int  # its number in the file
    cells: list[str]
    reset: bool = False  # a sequence begins here

    @property
    def unbarred(self) -> list[str]:
        """The cells, less any bars (|) between them."""
        if BAR not in self.cells:
            return self.cells
        return [cell for cell in self.cells if cell != BAR] or [""]


@dataclass(frozen=True, eq=False, repr=False)
class Column:
    """One column of a table.

    Its cells are made only when they are asked for, since a column of plain numbers seldom needs
    them.
    """

    place: int  # in the file, from 1
    heading: str
    make_cells: Callable[[], Any]  # returns the cells, as text
    numbers: Floats | None = None  # a short cut: the cells' values, if every one is a plain number
    role: str = ""  # what the column is for, if the file itself says so
    nominal: bool = False  # the file itself says that the column's numbers stand for classes
    is_numeric: bool = False  # the file itself says that the column holds only a unit's values
    declared: tuple[str, ...] = ()  # the labels that the file itself allows, exactly spelled
    has_codes: bool = False  # it names codes, whose values have been added as other columns

    @cached_property
    def cells(self) -> Sequence[str]:
        return self.make_cells()

    @cached_property
    def key(self) -> str:
        """The heading, in a spelling that does not depend on its letter case or its spacing."""
        return folded(self.heading)

    @cached_property
    def levels(self) -> tuple[list[str], Ints]:
        """The column's different texts, from the top down, and for each row an index into them."""
        distinct = {cell: k for k, cell in enumerate(dict.fromkeys(self.cells))}
        codes = np.fromiter(map(distinct.__getitem__, self.cells), np.int64, len(self.cells))
        return [normalize("NFC", cell.strip()) for cell in distinct], codes

    @property
    def distinct_texts(self) -> list[str]:
        return self.levels[0]

    @cached_property
    def labels(self) -> tuple[list[str | None], Ints]:
        """The classes that the cells name, and for each row an index into them.

        None stands for a missing class.
        """
        if self.numbers is None:
            texts, codes = self.levels
            if declared := set(self.declared):
                return [text if text in declared else None for text in texts], codes
            return [label_of(text, self.holds_words) for text in texts], codes
        distinct, codes = np.unique(self.numbers, return_inverse=True)
        return [shortest(value) for value in distinct.tolist()], codes

    @property
    def amounts(self) -> Floats:
        """The value of each cell, with NaN where a cell holds no number."""
        if self.numbers is not None:
            return self.numbers
        texts, codes = self.levels
        return np.array([None if is_gap(text) else value_of(text) for text in texts], float)[codes]

    @property
    def values(self) -> Any:
        """An array of the column's numbers if all are plain, or else of its cells."""
        return np.asarray(self.cells, dtype=object) if self.numbers is None else self.numbers

    @cached_property
    def sample(self) -> list[str]:
        """The first cells that are neither gaps nor `*`, by which the column is judged."""
        cells = (cell.strip() for cell in self.cells)
        filled = (cell for cell in cells if cell != IGNORED and not is_gap(cell))
        return list(islice(filled, SAMPLE_CELLS))

    @cached_property
    def holds_words(self) -> bool:
        """True if most cells are words. One mistyped number does not make a column of words."""
        if self.numbers is not None or self.is_numeric:
            return False
        if self.declared:  # They are words, unless each stands for a number of its own.
            numbers = {value_of(label) for label in self.declared if label != IGNORED} - {None}
            return not self.nominal or len(numbers) < len(self.declared)
        return 2 * sum(map(is_value, self.sample)) < len(self.sample)

    @property
    def is_mostly_empty(self) -> bool:
        if self.numbers is not None:
            return False
        judged = min(len(self.cells), SAMPLE_CELLS)
        return judged >= LEAST_ROWS_TO_JUDGE and 2 * len(self.sample) < judged

    @property
    def is_empty(self) -> bool:
        return self.numbers is None and not any(map(str.strip, self.cells))


Roles = dict[str, list[Column]]  # columns, by what they are for: "inputs", "targets", "name", ...


def text_column(place: int, heading: str, cells: Any, **details: Any) -> Column:
    """Make a column from cells of text. `details` are further fields of `Column`."""
    return Column(place, heading, lambda: cells, **details)


def number_column(place: int, heading: str, numbers: Any, **details: Any) -> Column:
    """Make a column from numbers that never were text, such as those of an array."""

    def make_cells() -> list[str]:
        return list(map(exact_text, numbers))

    return Column(place, heading, make_cells, numbers.astype(float), **details)


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """The columns of a file, a sheet or a DataFrame, with a row for each pattern."""

    source: str  # its name, for messages
    columns: list[Column]
    lines: Any  # by row: its line in the file; None for a typed probe
    resets: Flags  # by row: a sequence begins here
    notes: tuple[str, ...] = ()  # choices made in reading, such as lines that were skipped
    separator: str = ""  # between the cells of a text file
    is_sheet: bool = False  # its cells have names such as B2
    is_in_memory: bool = False  # it came from Python, and `lines` is its index

    def __len__(self) -> int:
        return len(self.resets)

    @property
    def has_header(self) -> bool:
        return any(column.heading for column in self.columns)

    @cached_property
    def column_at(self) -> dict[int, Column]:
        """The columns, by their places in the file."""
        return {column.place: column for column in self.columns}

    def where(self, row: int = 0) -> str:
        """Return the location of a row, such as `iris.csv:7`, for a message."""
        if self.lines is None:
            return self.source
        if self.is_in_memory:
            return f"{self.source}, row {self.lines[row]}"
        return f"{self.source}:{self.lines[row]}"

    def cell_hint(self, row: int, column: Column) -> str:
        """Return words that help to find a cell, such as ` (under age, cell B2)`; or ""."""
        hints = []
        if column.heading:
            hints.append(f"under {column.heading}")
        if self.is_sheet:
            hints.append(f"cell {column_letters(column.place)}{self.lines[row]}")
        return f" ({', '.join(hints)})" if hints else ""


def column_letters(place: int) -> str:
    """Return a spreadsheet's name for a column: A for 1, Z for 26, and AA for 27."""
    if not place:
        return ""
    leading, last = divmod(place - 1, 26)
    return column_letters(leading) + chr(ord("A") + last)
