"""A page of results, before it is put on a terminal or into HTML; and how numbers are written."""

import math
from typing import Any, NamedTuple

import numpy as np

GOOD, BAD, QUIET, STRONG = "good", "bad", "quiet", "strong"
LARGEST_PLAIN = 1e6


class Paragraph(NamedTuple):
    text: str
    tone: str = ""
    hanging: str = ""  # a label in the margin


class Verbatim(NamedTuple):
    """Lines that must not be wrapped: a command, or a picture in characters."""

    lines: list[str]


class Column(NamedTuple):
    heading: str
    cells: list[str]
    group: str = ""  # a heading above several columns
    kind: str = "number"  # or "text", or "signed": coloured by its sign
    together: str = ""  # columns that share this go in one block if they can, as a group does

    def sign_of(self, cell: str) -> int:
        if self.kind != "signed" or not cell.strip(" 0."):
            return 0
        return -1 if cell.lstrip().startswith("-") else 1


class Table(NamedTuple):
    title: str
    columns: list[Column]
    fixed: int = 1  # leading columns, which are repeated if the table is cut into blocks


Page = list[Paragraph | Verbatim | Table]


def text_column(heading: str, cells: Any, group: str = "") -> Column:
    return Column(heading, [str(cell) for cell in cells], group, "text")


def needed_digits(values: Any, most: int) -> int:
    """Fewer than `most` where all the values are round, as in a net set by hand."""
    values = np.asarray(values, dtype=float)
    values = values[abs(values) < LARGEST_PLAIN]
    exact = (d for d in range(most) if np.allclose(values, values.round(d), rtol=0, atol=1e-10))
    return next(exact, most)


def fixed_point(values: Any, digits: int, missing: str = "overflow") -> list[str]:
    def text(value: float) -> str:
        if abs(value) < LARGEST_PLAIN:
            return f"{value:z.{digits}f}"
        return f"{value:.2e}" if math.isfinite(value) else missing if value != value else "overflow"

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
    """All to the same digits; but with `measured`, each to those that suit its own units."""
    digits = needed_digits(matrix, most)
    return [
        Column(
            name,
            measurements(v, missing) if measured else fixed_point(v, digits, missing),
            group,
            kind,
        )
        for name, v in zip(names, np.asarray(matrix).T, strict=True)
    ]


def measurements(values: Any, missing: str) -> list[str]:
    """With at least four digits of the greatest."""
    greatest = abs(values[np.isfinite(values)]).max(initial=0.0) or 1.0
    if greatest < 1e-6:
        return [f"{value:.3e}" if math.isfinite(value) else missing for value in values]
    most = max(0, 3 - math.floor(math.log10(greatest)))
    return fixed_point(values, needed_digits(values, most), missing)


def tss_text(value: float | None) -> str:
    if value is None or not math.isfinite(value):
        return "-" if value is None else "overflow"
    return f"{value:.4f}" if value == 0 or 5e-5 <= value < LARGEST_PLAIN else f"{value:.2e}"
