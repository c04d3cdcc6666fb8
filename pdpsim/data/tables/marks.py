"""Whether a file's commas and points mark decimals or thousands, as all its cells show."""

import re

import numpy as np

from pdpsim.base.errors import PdpsimError
from pdpsim.base.notation import GROUPED, doubtful_mark
from pdpsim.data.tables.cells import value_of, without_currency
from pdpsim.data.tables.table import Column, Table

DECIMAL_MARK = re.compile(r"([.,])\d+(e.*|%)?$", re.IGNORECASE)
LEAST_GROUPED_CELLS = 5  # so many like 1,234, in a file of decimal points, are no slip


def number_marks(table: Table, columns: list[Column]) -> tuple[str, bool]:
    """The mark that sets off thousands in cells such as 1,234; and whether commas are decimal.

    Such a cell is refused, unless other cells show what its mark means.
    """
    has_commas = any("," in text for c in columns if c.numbers is None for text in c.levels[0])
    if not has_commas and (table.separator != ";" or any(map(has_decimal_points, columns))):
        return "", False
    cells = [(c, text) for c in columns for text in c.levels[0] if value_of(text)]
    texts = [without_currency(text) for _, text in cells]
    marks = list(map(doubtful_mark, texts))
    sure = [text for text, mark in zip(texts, marks, strict=True) if not mark]
    grouping = {match[1] for text in sure if (match := GROUPED.fullmatch(text))}
    decimal = {match[1] for text in sure if (match := DECIMAL_MARK.search(text))}
    grouping |= {"," for _, text in cells if re.match(r"-?[$£]\d+,\d{3}$", text)}
    decimal = (decimal or ({","} if table.separator == ";" and has_commas else set())) - grouping
    if decimal:
        grouping |= {mark for mark in {",", "."} - decimal if is_usual(mark, marks)}
    for (column, cell), text, mark in zip(cells, texts, marks, strict=True):
        if mark and mark not in decimal | grouping:
            row = int(np.argmax(column.levels[1] == column.levels[0].index(cell)))
            forms = f"{text.replace(mark, '')} or {text.replace(',', '.')}0"
            message = f"{cell} in column {column.place} is ambiguous. Write {forms}."
            raise PdpsimError(message, table.at(row))
    return next((mark for mark in ",." if mark in grouping), ""), "," in decimal


def is_usual(mark: str, marks: list[str | None]) -> bool:
    return marks.count(mark) >= LEAST_GROUPED_CELLS


def has_decimal_points(column: Column) -> bool:
    """From its values alone: no point in 0.5 or 1234.5 could mark thousands."""
    sizes = np.empty(0) if column.numbers is None else abs(column.numbers)
    return bool(((sizes % 1 > 0) & ((sizes < 1) | (sizes > 1000))).any())
