"""A page of results, before it is put on a terminal or into HTML; and how numbers are written."""

import math
from typing import Any, NamedTuple

import numpy as np

# The tones of a paragraph. The terminal gives each a style, and HTML has each as a class.
GOOD = "good"
BAD = "bad"
QUIET = "quiet"
STRONG = "strong"

# Numbers beyond these limits are written with an exponent.
LARGEST_PLAIN = 1e6
SMALLEST_PLAIN_MEASUREMENT = 1e-6
SMALLEST_PLAIN_TSS = 5e-5  # anything less would round to 0.0000


class Paragraph(NamedTuple):
    """Text that is wrapped to the width of the page."""

    text: str
    tone: str = ""  # GOOD, BAD, QUIET or STRONG; empty for ordinary text
    hanging: str = ""  # a label in the margin


class Verbatim(NamedTuple):
    """Lines that must not be wrapped: a command, or a picture in characters."""

    lines: list[str]


class Column(NamedTuple):
    """One column of a table, with its cells already written as text."""

    heading: str
    cells: list[str]
    group: str = ""  # a heading above several columns
    kind: str = "number"  # or "text", or "signed": coloured by its sign
    together: str = ""  # columns that share this go in one block if they can, as a group does

    def sign_of(self, cell: str) -> int:
        """Return the sign to colour a cell by: 0 for a zero, or if the column is not "signed"."""
        if self.kind != "signed" or not cell.strip(" 0."):
            return 0
        return -1 if cell.lstrip().startswith("-") else 1


class Table(NamedTuple):
    """Columns of equal length, below a title that may be empty."""

    title: str
    columns: list[Column]
    fixed: int = 1  # leading columns, which are repeated if the table is cut into blocks


Page = list[Paragraph | Verbatim | Table]


def text_column(heading: str, cells: Any, group: str = "") -> Column:
    """Return a left-aligned column, with a cell for the `str` of each item."""
    return Column(heading, [str(cell) for cell in cells], group, "text")


def needed_digits(values: Any, most: int) -> int:
    """Return the fewest decimal places that show all the values exactly, up to `most`.

    A net that was set by hand has round values, which read better without trailing zeros.
    """
    values = np.asarray(values, dtype=float)
    values = values[abs(values) < LARGEST_PLAIN]
    for digits in range(most):
        if np.allclose(values, values.round(digits), rtol=0, atol=1e-10):
            return digits
    return most


def fixed_point(values: Any, digits: int, missing: str = "overflow") -> list[str]:
    """Write each value to `digits` decimal places, or with an exponent if it is huge.

    NaN is written as `missing`, and infinity as "overflow".
    """

    def text(value: float) -> str:
        if abs(value) < LARGEST_PLAIN:
            return f"{value:z.{digits}f}"
        if math.isfinite(value):
            return f"{value:.2e}"
        return missing if math.isnan(value) else "overflow"

    return [text(value) for value in np.asarray(values, dtype=float).tolist()]


def matrix_columns(
    names: list[str],
    matrix: Any,
    group: str,
    most: int = 3,
    kind: str = "number",
    missing: str = "overflow",
    measured: bool = False,
) -> list[Column]:
    """Return a table column for each column of a matrix, under the headings in `names`.

    All have the same number of decimal places, which is at most `most`. If `measured` is true,
    each column is in units of its own, and gets the decimal places that suit those.
    """
    digits = needed_digits(matrix, most)
    columns = []
    for name, values in zip(names, np.asarray(matrix).T, strict=True):
        if measured:
            cells = measurement_cells(values, missing)
        else:
            cells = fixed_point(values, digits, missing)
        columns.append(Column(name, cells, group, kind))
    return columns


def measurement_cells(values: Any, missing: str) -> list[str]:
    """Write values of any size so that the greatest has at least four significant digits.

    Decimal places that would be 0 in every cell are left off.
    """
    greatest = abs(values[np.isfinite(values)]).max(initial=0.0) or 1.0
    if greatest < SMALLEST_PLAIN_MEASUREMENT:
        return [f"{value:.3e}" if math.isfinite(value) else missing for value in values]
    most = max(0, 3 - math.floor(math.log10(greatest)))
    return fixed_point(values, needed_digits(values, most), missing)


def tss_text(value: float | None) -> str:
    """Write a tss to four decimal places, or with an exponent if it is tiny or huge."""
    if value is None:
        return "-"
    if not math.isfinite(value):
        return "overflow"
    if value == 0 or SMALLEST_PLAIN_TSS <= value < LARGEST_PLAIN:
        return f"{value:.4f}"
    return f"{value:.2e}"
