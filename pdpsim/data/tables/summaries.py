"""Finding rows of totals or means at the foot of a table, which are not patterns."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.data.tables.cells import folded, is_gap, value_of
from pdpsim.data.tables.lines import SPACE
from pdpsim.data.tables.table import Table

TOTALS = ("total", "totals", "grand total", "summe", "gesamt")
DEVIATIONS = ("sd", "std", "stdev", "std dev", "standard deviation")
STATISTICS: dict[str, list[Callable[[Floats], Any]]] = {  # by a row's name: what its cells may be
    **{name: [np.sum, np.mean, len] for name in (*TOTALS, "sum", "all", "overall")},
    **{name: [np.mean] for name in ("mean", "average", "avg", "mittelwert")},
    **{name: [np.std, partial(np.std, ddof=1)] for name in DEVIATIONS},
    **{name: [np.var, partial(np.var, ddof=1)] for name in ("var", "variance")},
    **{name: [np.min] for name in ("min", "minimum")},
    **{name: [np.max] for name in ("max", "maximum")},
    "median": [np.median],
    "count": [len],
}
MOST_SUMMARIES = 12  # rows at the foot of one table
HALF_A_DIGIT = 0.51  # the most that rounding changes a figure's last digit, with a little to spare


def count_above_summaries(table: Table, cells_of: Callable[[int], list[str]]) -> int:
    """Return how many rows of the table are patterns. `cells_of` gives a row's cells, by its index.

    The rest, at its foot, have names such as Total or Mean, figures that are what the names say,
    and a figure that no pattern has.
    """
    # Among typed patterns, `mean` is more likely a prototype.
    names = TOTALS if table.separator == SPACE else STATISTICS
    first = len(table)
    while first > max(1, len(table) - MOST_SUMMARIES) and name_of(cells_of(first - 1)) in names:
        first -= 1
    for count in range(first, len(table)):
        if are_summaries([cells_of(row) for row in range(count, len(table))], table, count):
            return count
    return len(table)


def name_of(cells: list[str]) -> str:
    """Return a row's first filled cell as STATISTICS spells it: `Std. Dev.:` gives `std dev`."""
    return folded(next(filter(None, cells), "")).replace(".", "").rstrip(":")


def are_summaries(rows: list[list[str]], table: Table, count: int) -> bool:
    """True if these named rows sum up the first `count` rows, and are not like any of them."""
    has_new_value = False
    for column in table.columns:
        above = column.amounts[:count]
        above = above[~np.isnan(above)]
        for cells in rows:
            text = cells[column.place - 1] if column.place <= len(cells) else ""
            if is_gap(text) or value_of(text) is None or not len(above):
                continue
            if not is_statistic(text, name_of(cells), above):
                return False
            has_new_value |= value_of(text) not in above
    return has_new_value


@np.errstate(all="ignore")
def is_statistic(text: str, name: str, values: Floats) -> bool:
    """True if a figure is the named statistic of the values, to as many decimals as it has."""
    # One value has no sample deviation, and NumPy would warn of that.
    statistics = STATISTICS[name] if len(values) > 1 else STATISTICS[name][:1]
    decimals = len(text.replace(",", ".").partition(".")[2])
    rounding = HALF_A_DIGIT * 10.0**-decimals
    results = [statistic(values) for statistic in statistics]
    return bool(np.isclose(results, value_of(text) or 0, atol=rounding).any())
