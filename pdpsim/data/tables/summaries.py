"""Finding rows of totals or means at the foot of a table, which are not patterns."""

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
MOST_UNNAMED_ROWS = 4  # Only so many rows at the foot may be summaries with no name.
LEAST_ROWS_ABOVE = 10  # With fewer, a sum may well be a pattern: 1 1 2 follows 0 1 1 and 1 0 1.
COINCIDENCE = 1e-6  # A row is a summary if a pattern has less than this chance of looking so.
HALF_A_DIGIT = 0.51  # the most that rounding changes a figure's last digit, with a little to spare
RELATIVE_ERROR = 1e-9  # allowed for a spreadsheet's own arithmetic


def count_above_summaries(table: Table, cells_of: Callable[[int], list[str]]) -> int:
    """Return how many rows of the table are patterns. The rest, at its foot, are summaries.

    A summary has a name such as Total, or else is the sum or the mean of the rows above, beyond all
    chance. A row that has such a name, but not such figures, is refused. `cells_of` gives the cells
    of a row, by its index.
    """
    values_of = cache(column_values)
    count = count_above_named_summaries(table)
    for row in range(max(LEAST_ROWS_ABOVE, count - MOST_UNNAMED_ROWS), count):
        if is_sum_or_mean(figures_in(table, cells_of(row)), values_of, row):
            count = row
            break
    for row in range(count, len(table)):
        cells = cells_of(row)
        for column, text in figures_in(table, cells):
            if not is_statistic(values_of(column)[:count], text):
                name = cells[table.columns[0].place - 1]
                raise PdpsimError(
                    f"{quoted(name)} may be a summary of the rows above, or a pattern. Delete the"
                    " row, or give it another name.",
                    table.where(row),
                )
    return count


def count_above_named_summaries(table: Table) -> int:
    """Return how many rows come before the last ones that have a name such as Total or Mean."""
    first = table.columns[0]
    count = len(table)
    if first.numbers is not None:
        return count
    names = TOTALS if table.separator == SPACE else STATISTICS
    while count > 1 and bare_name(first.cells[count - 1]) in names:
        count -= 1
    if count < len(table) and set(first.cells[count:]) & set(first.cells[:count]):
        return len(table)  # A word that recurs is a class.
    return count


def bare_name(cell: str) -> str:
    """Return a row's name as STATISTICS spells it: `Std. Dev.:` gives `std dev`."""
    return folded(cell).replace(".", "").rstrip(":")


def figures_in(table: Table, cells: list[str]) -> list[tuple[Column, str]]:
    """Return the column and the text of each of a row's cells that holds a value."""
    text_at = dict(enumerate(cells, 1))
    pairs = [(column, text_at.get(column.place, "")) for column in table.columns]
    return [(column, text) for column, text in pairs if is_value(text)]


def column_values(column: Column) -> Floats:
    """Return the value of each cell of a column, with NaN where a cell holds no number."""
    if column.numbers is not None:
        return column.numbers
    texts, codes = column.levels
    values = [None if is_gap(text) else value_of(text) for text in texts]
    return np.array(values, dtype=float)[codes]


def rounding(text: str) -> float:
    """Return how far a figure may be from its true value, given how many decimals it has."""
    decimals = len(text.replace(",", ".").partition(".")[2])
    return max(HALF_A_DIGIT * 10.0**-decimals, RELATIVE_ERROR * abs(value_of(text) or 0))


@np.errstate(all="ignore")
def is_sum_or_mean(
    figures: list[tuple[Column, str]], values_of: Callable[[Column], Floats], row: int
) -> bool:
    """True if each of a row's figures is the sum or the mean of those above, beyond all chance."""
    chance = 1.0  # that a pattern would come so near, in every column
    # Columns of plain numbers go first, as their values cost nothing to get.
    for column, text in sorted(figures, key=lambda figure: figure[0].numbers is None):
        figure = value_of(text) or 0
        above = values_of(column)[:row]
        above = above[~np.isnan(above)]
        mean = above.sum() / len(above)
        distance = min(abs(figure - mean), abs(figure - mean * len(above)))
        if not distance <= rounding(text):  # A distance of NaN fails too.
            return False
        chance *= min(1, 2 * rounding(text) / (above.std() + abs(figure - mean)))
    return len(figures) > 1 and chance < COINCIDENCE


@np.errstate(all="ignore")
def is_statistic(values: Floats, text: str) -> bool:
    """True if a figure is a common statistic of the values, or if there are no values."""
    values = values[~np.isnan(values)]
    count = len(values)
    if not count:
        return True
    variances = [values.var(), values.var() * count / max(1, count - 1)]
    statistics: list[Any] = [values.sum(), values.mean(), np.median(values)]
    statistics += [values.min(), values.max(), *variances, *np.sqrt(variances), count]
    return bool(np.isclose(statistics, value_of(text) or 0, atol=rounding(text)).any())
