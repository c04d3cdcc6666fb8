"""The freedoms of a text file: a pattern may wrap over lines, lack a name, or have a bar in it."""

from collections.abc import Sequence
from itertools import pairwise

from pdpsim.base.errors import PdpsimError
from pdpsim.data.coding import Expected
from pdpsim.data.tables.cells import is_value, is_word
from pdpsim.data.tables.lines import BAR
from pdpsim.data.tables.table import Row


def is_named(row: Row) -> bool:
    return not is_value(row.cells[0]) and row.cells[0] != BAR


def cell_count(row: Row) -> int:
    """Return how many cells a row has, apart from bars."""
    return len(row.cells) - row.cells.count(BAR)


def pattern_size(rows: Sequence[Row], expected: Expected) -> int:
    """Return how many values a whole pattern has, or 0 if that cannot be told.

    If the net does not say, it is the number of values after the last name, provided that an
    earlier pattern has as many.
    """
    if expected.size:
        return expected.size
    starts = [k for k, row in enumerate(rows) if is_named(row)]
    if not starts:
        return 0
    bounds = pairwise([*starts, len(rows)])
    *earlier, last = (sum(map(cell_count, rows[start:end])) - 1 for start, end in bounds)
    return last if last in earlier else 0


def unwrapped(rows: Sequence[Row], expected: Expected) -> list[Row]:
    """Return a row for each pattern, by joining a short named row to the unnamed rows below it."""
    if expected.columns.ahead and all(len(row.cells) == 1 for row in rows):
        return list(rows)  # A series may have just one column.
    size = pattern_size(rows, expected)
    # A lone cell above a short row suggests that a number on a line of its own is a name.
    numbers_are_names = len(rows) > 1 and len(rows[0].cells) == 1 and 1 < len(rows[1].cells) < size
    lone_names = sum(len(row.cells) == 1 and is_named(row) for row in rows)
    joined: list[Row] = []
    missing = 0  # how many values the last pattern still needs
    for row in rows:
        count = cell_count(row)
        named = is_named(row) or (numbers_are_names and not missing and count == 1)
        # The only lone word in a file is its title, if whole patterns follow it.
        is_below_title = missing == size and lone_names == 1 and count >= expected.inputs.size
        if missing >= max(count, 1) and not (named or row.reset or is_below_title):
            joined[-1].cells.extend(row.cells)
            missing -= count
        else:
            joined.append(row._replace(cells=list(row.cells)))
            # A row that ends in a class is whole, as the one word stands for all the targets.
            ends_in_class = count > 1 and is_word(row.cells[-1]) and row.cells[-1] != BAR
            missing = size + 1 - count if named and not ends_in_class else 0
    return joined


def with_empty_names(body: list[Row], expected: Expected) -> list[Row]:
    """Return the rows with an empty name before each unnamed one, if only some have names."""
    named_widths = {len(row.cells) for row in body if is_named(row)}
    if not named_widths or len({len(row.cells) for row in body}) == 1:
        return body
    named_widths -= {expected.size}  # A row of that width is a whole pattern with no name.
    rows = []
    for row in body:
        # A row as wide as the named ones has a name too, such as 010.
        has_name = is_named(row) or len(row.cells) in named_widths
        rows.append(row if has_name else row._replace(cells=["", *row.cells]))
    return rows


def targets_after_bar(row: Row, expected: Expected, source: str) -> int | None:
    """Return how many cells follow the bar that ends a row's inputs; None if it has no such bar.

    Refuse a row whose bar is not where the net's sizes put it.
    """
    if row.cells.count(BAR) != 1:  # Several bars are only rules between the columns.
        return None
    place = row.cells.index(BAR)
    named = is_named(row)
    if named and place == 1:  # This bar only sets the name apart.
        return None
    before = place - 1 if named else place
    after = row.cells[place + 1 :]
    # In a row that seems to have no name, one extra number may be the name.
    inputs_match = before == expected.inputs.size or place == expected.inputs.size + 1
    is_class = len(after) == 1 and not is_value(after[0])
    targets_match = is_class or len(after) in (0, expected.outputs.size)
    if expected.size and not (inputs_match and targets_match):
        found = f"{before} before the | and {len(after)} after it"
        message = f"expected {expected}, but found {found}. Mend the row, or the layer sizes."
        raise PdpsimError(message, f"{source}:{row.line}")
    return len(after)
