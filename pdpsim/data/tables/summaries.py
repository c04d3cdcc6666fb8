"""Rows of totals or means at the foot of a table, which are no patterns."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.data.tables.cells import folded, is_gap, is_value, value_of
from pdpsim.data.tables.lines import SPACE
from pdpsim.data.tables.table import Column, Table

TOTALS = ("total", "totals", "grand total", "summe", "gesamt")
STATISTICS = (
    *(*TOTALS, "sum", "mean", "average", "avg", "median", "min", "minimum", "max", "maximum"),
    *("sd", "std", "stdev", "std dev", "standard deviation", "var", "variance", "count"),
)
MOST_UNNAMED_ROWS = 4
LEAST_ROWS_ABOVE = 10  # with fewer, a sum may well be a pattern: 1 1 2 comes after 0 1 1 and 1 0 1
COINCIDENCE = 1e-6


def patterns_above_summaries(table: Table, cells_of: Callable[[int], list[str]]) -> int:
    """A summary has a name such as Total, or else is the sum or the mean beyond all chance."""
    values = cache(column_values)
    count, first = len(table), table.columns[0]
    names = TOTALS if table.separator == SPACE else STATISTICS

    def cells(row: int) -> list[tuple[Column, str]]:
        """Those of a row that hold numbers."""
        texts = dict(enumerate(cells_of(row), 1))
        return [(c, text) for c in table.columns if is_value(text := texts.get(c.place, ""))]

    while count > 1 and first.numbers is None and label(first.cells[count - 1]) in names:
        count -= 1
    if count < len(table) and set(first.cells[count:]) & set(first.cells[:count]):
        count = len(table)  # a word that recurs is a class
    for row in range(max(LEAST_ROWS_ABOVE, count - MOST_UNNAMED_ROWS), count):
        if is_sum_or_mean(cells(row), lambda column: values(column)[:row]):  # noqa: B023
            count = row
            break
    for row in range(count, len(table)):
        if not all(is_statistic(values(column)[:count], text) for column, text in cells(row)):
            raise PdpsimError(
                f"{quoted(cells_of(row)[first.place - 1])} may be a summary of the rows above, or a"
                " pattern. Delete the row, or give it another name.",
                table.at(row),
            )
    return count


def label(cell: str) -> str:
    return folded(cell).replace(".", "").rstrip(":")


def column_values(column: Column) -> Floats:
    """NaN where a cell is no number."""
    if column.numbers is not None:
        return column.numbers
    texts, codes = column.levels
    return np.array([None if is_gap(t) else value_of(t) for t in texts], dtype=float)[codes]


def rounding(text: str) -> float:
    """How far a figure that is written so may be from its true value."""
    digits = len(text.replace(",", ".").partition(".")[2])
    return max(0.51 * 10.0**-digits, 1e-9 * abs(value_of(text) or 0))


@np.errstate(all="ignore")
def is_sum_or_mean(cells: list[tuple[Column, str]], above: Callable[[Column], Floats]) -> bool:
    chance = 1.0  # that a pattern would come so near, in every column
    for column, text in sorted(cells, key=lambda cell: cell[0].numbers is None):
        given, values = value_of(text) or 0, above(column)
        values = values[~np.isnan(values)]
        mean = values.sum() / len(values)
        if not min(abs(given - mean), abs(given - mean * len(values))) <= rounding(text):
            return False
        chance *= min(1, 2 * rounding(text) / (values.std() + abs(given - mean)))
    return len(cells) > 1 and chance < COINCIDENCE


@np.errstate(all="ignore")
def is_statistic(values: Floats, text: str) -> bool:
    if not (count := len(values := values[~np.isnan(values)])):
        return True
    variances = [values.var(), values.var() * count / max(1, count - 1)]
    figures: list[Any] = [f(values) for f in (np.sum, np.mean, np.median, np.min, np.max)]
    figures += [*variances, *np.sqrt(variances), count]
    return bool(np.isclose(figures, value_of(text) or 0, atol=rounding(text)).any())
