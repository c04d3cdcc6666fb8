"""Whether a file's commas and points mark decimals or thousands, as all its cells show.

The mark in 1,234 or 1.234 is doubtful, since it could be either.
"""

import re

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.base.notation import GROUPED, doubtful_mark
from pdpsim.data.tables.cells import is_value, without_currency
from pdpsim.data.tables.table import Column, Table, text_column

DECIMAL_MARK = re.compile(r"([.,])\d+(e.*|%)?$", re.IGNORECASE)
DOLLARS_OR_POUNDS = re.compile(r"-?[$£]\d+,\d{3}$")  # Their comma always marks thousands.
LEAST_GROUPED_CELLS = 5  # So many cells like 1,234, in a file of decimal points, are no slip.


def number_marks(table: Table, columns: list[Column]) -> tuple[str, bool]:
    """Return the mark that sets off thousands (or ""), and whether commas mark decimals.

    A cell such as 1,234 is refused, unless other cells of these columns show what its mark means.
    """
    has_commas = any(map(has_comma, columns))
    # A file with semicolons is often from a country where 1.234 is over a thousand.
    has_semicolons = table.separator == ";"
    if not has_commas and (not has_semicolons or any(map(has_decimal_points, columns))):
        return "", False
    cells = [
        (column, text) for column in columns for text in column.distinct_texts if is_value(text)
    ]
    texts = [text for _, text in cells]
    doubtful = [doubtful_mark(without_currency(text)) for text in texts]
    thousands, decimal = likely_marks(texts, doubtful, table.separator)
    for (column, text), mark in zip(cells, doubtful, strict=True):
        if mark and mark not in decimal | thousands:
            raise ambiguous_error(table, column, text, mark)
    thousands_mark = next((mark for mark in ",." if mark in thousands), "")
    return thousands_mark, "," in decimal


def without_thousands(text: str, thousands_mark: str) -> str:
    """Return a cell's text without its doubtful mark, if that is known to set off thousands."""
    if thousands_mark and doubtful_mark(without_currency(text)) == thousands_mark:
        return text.replace(thousands_mark, "")
    return text


def amounts_in(table: Table, column: Column) -> Floats:
    """Return the value of each cell of a column that is read by itself, or NaN if it has none."""
    thousands_mark, _ = number_marks(table, [column])
    if not thousands_mark:
        return column.amounts
    texts = [without_thousands(cell.strip(), thousands_mark) for cell in column.cells]
    return text_column(column.place, column.heading, texts).amounts


def likely_marks(
    texts: list[str], doubtful: list[str | None], separator: str
) -> tuple[set[str], set[str]]:
    """Return the marks that are taken to set off thousands, and those taken to mark decimals.

    Once one mark is known to be decimal, the other sets off thousands if many numbers have it.
    """
    thousands, decimal = certain_marks(texts, doubtful)
    if not decimal and separator == ";" and "," in "".join(texts):
        decimal = {","}
    if not decimal and separator == "," and "." in doubtful:
        decimal = {"."}
    decimal -= thousands
    if decimal == {"."} and separator == ",":
        thousands.add(",")  # The comma of "1,290" is no slip, or the cell would not be quoted.
    if decimal:
        others = {",", "."} - decimal
        thousands |= {mark for mark in others if doubtful.count(mark) >= LEAST_GROUPED_CELLS}
    return thousands, decimal


def certain_marks(texts: list[str], doubtful: list[str | None]) -> tuple[set[str], set[str]]:
    """Return the marks that these numbers show to set off thousands, and those that mark decimals.

    `doubtful` has, for each number, its doubtful mark or None.
    """
    thousands = set()
    decimal = set()
    for text, mark in zip(texts, doubtful, strict=True):
        if DOLLARS_OR_POUNDS.match(text):
            thousands.add(",")
        if mark:
            continue
        number = without_currency(text)
        if match := GROUPED.fullmatch(number):
            thousands.add(match[1])
        if match := DECIMAL_MARK.search(number):
            decimal.add(match[1])
    return thousands, decimal


def ambiguous_error(table: Table, column: Column, text: str, mark: str) -> PdpsimError:
    """Return the error for a number such as 1,234, at the first row that has it."""
    texts, codes = column.levels
    row = int(np.argmax(codes == texts.index(text)))
    number = without_currency(text)
    forms = f"{number.replace(mark, '')} or {number.replace(',', '.')}0"
    message = f"{text} in column {column.place} is ambiguous. Write {forms}."
    return PdpsimError(message, table.where(row))


def has_comma(column: Column) -> bool:
    return column.numbers is None and any("," in text for text in column.distinct_texts)


def has_decimal_points(column: Column) -> bool:
    """True if a column's values alone show that its points mark decimals, as 0.5 and 1234.5 do."""
    if column.numbers is None:
        return False
    sizes = abs(column.numbers)
    return bool(((sizes % 1 > 0) & ((sizes < 1) | (sizes > 1000))).any())
