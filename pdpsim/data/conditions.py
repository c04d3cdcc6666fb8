"""A table of conditions: for each pattern's name, such facts as its frequency and regularity."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pdpsim.base.array_types import Ints
from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.base.notation import exact_text, read_number
from pdpsim.data.coding import Expected, Side
from pdpsim.data.tables.cells import class_key, is_word, label_of
from pdpsim.data.tables.table import Table, text_column
from pdpsim.spec.schema import Columns
from pdpsim.spec.values import is_list

# This expects a table of any width, with a header.
ANY_TABLE = Expected(Side({"": 0}), Side({"": 0}), Columns(header=True))
SHAPE = "a header, and then a row for each pattern: its name, and a column for each condition"


@dataclass(frozen=True, eq=False, repr=False)
class Conditions:
    """The conditions of some patterns, each of which is known by its name."""

    names: list[str]
    columns: dict[str, list[str]]  # by heading, a label for each name; "" if it has none
    source: str  # what messages call the table
    path: Path | None = None

    @cached_property
    def row_by_name(self) -> dict[str, int]:
        """Each name's row, under its own spelling and under that in lower case."""
        rows = {name.casefold(): row for row, name in enumerate(self.names)}
        return rows | {name: row for row, name in enumerate(self.names)}

    def rows_of(self, names: Sequence[str]) -> Ints:
        """Return the row of each of these names, or -1 for one that the table lacks."""
        rows = self.row_by_name
        return np.array([rows.get(name, rows.get(name.casefold(), -1)) for name in names], int)

    def content(self) -> dict[str, list[str]]:
        """Return the table as a spec may hold it: a list of cells under each heading."""
        heading = "name"
        while heading in self.columns:
            heading += "_"
        return {heading: self.names, **self.columns}


def table_of_lists(given: Mapping[str, Any], source: str) -> Table:
    """Return the table that a mapping gives, with a list of cells under each heading."""
    lengths = {len(cells) if is_list(cells) else 0 for cells in given.values()}
    if len(lengths) != 1 or 0 in lengths:
        remedy = "Name a file, or write {name: [a, b], frequency: [high, low]}."
        raise PdpsimError(f"conditions need lists of one length. {remedy}", source)
    columns = []
    for place, (heading, cells) in enumerate(given.items(), 1):
        texts = ["" if cell is None else exact_text(cell) for cell in cells]
        columns.append(text_column(place, str(heading), texts))
    return Table(source, columns, None, np.zeros(lengths.pop(), dtype=bool))


def conditions_in(table: Table, path: Path | None = None) -> Conditions:
    """Return the conditions in a table whose first column names the patterns."""
    columns = [column for column in table.columns if column.heading or not column.is_empty]
    # R and pandas write the rows' numbers first, under no heading.
    if len(columns) > 2 and not columns[0].heading and not columns[0].holds_words:
        columns = columns[1:]
    if len(columns) < 2 or not all(column.heading for column in columns[1:]):
        raise PdpsimError(f"conditions need {SHAPE}.", table.where())
    name_column, *others = columns
    labels: dict[str, list[str]] = {}
    for column in others:
        if column.heading in labels:
            message = f"two columns are headed {quoted(column.heading)}. Rename one."
            raise PdpsimError(message, table.source)
        labels[column.heading] = tidy_labels(column.cells)
    texts, codes = name_column.levels
    names = [texts[code] for code in codes]
    check_each_name_has_one_row(table, names, list(zip(*labels.values(), strict=True)))
    return Conditions(names, labels, table.source, path)


def check_each_name_has_one_row(table: Table, names: list[str], rows: list[Any]) -> None:
    """Refuse a row with no name, and a name that has two rows that disagree."""
    seen: dict[str, Any] = {}
    for number, (name, row) in enumerate(zip(names, rows, strict=True)):
        if not name:
            raise PdpsimError("this row names no pattern. Mend it.", table.where(number))
        if seen.setdefault(name, row) != row:
            message = f"{quoted(name)} has other conditions in an earlier row."
            remedy = "The first column must name the patterns, each of them once."
            raise PdpsimError(f"{message} {remedy}", table.where(number))


def tidy_labels(cells: Sequence[str]) -> list[str]:
    """Return the label of each cell, or "" for a gap.

    Cells that mean the same, as `High` and `high` or 2 and 2.0 do, get the first one's spelling.
    """
    distinct_texts, text_of_cell = text_column(0, "", cells).levels
    has_numbers = any(read_number(text) is not None for text in distinct_texts)
    among_words = any(map(is_word, distinct_texts)) or not has_numbers
    spellings: dict[str, str] = {}
    labels = []
    for text in distinct_texts:
        meaning = label_of(text, among_words) or ""
        has_comma = "," in text and not among_words  # R and pandas need a decimal point
        spelling = meaning if has_comma or not meaning else text
        labels.append(spellings.setdefault(class_key(meaning), spelling))
    return np.array(labels, dtype=object)[text_of_cell].tolist()
