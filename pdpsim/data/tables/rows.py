"""From rows of cells to a table: margins dropped, the header found, and each row checked."""

from collections.abc import Callable
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, counted, quoted
from pdpsim.data.plan import TARGETS, Expected
from pdpsim.data.tables.cells import is_value, is_word
from pdpsim.data.tables.lines import SPACE
from pdpsim.data.tables.margins import Margins, find_margins, no_patterns, skipped_note, usual_width
from pdpsim.data.tables.summaries import patterns_above_summaries
from pdpsim.data.tables.table import Column, Row, Table, text_column
from pdpsim.data.tables.wrapping import named_alike, targets_after_bar, unwrapped, without_bars


def make_table(rows: list[Row], separator: str, expected: Expected, source: str) -> Table:
    spaced = separator == SPACE
    rows = unwrapped(rows, expected) if spaced else rows
    margins = find_margins(list(map(without_bars, rows)), spaced, expected, source)
    body = rows[margins.first : margins.end]
    body = named_alike(body, expected) if spaced else body
    bars = {targets_after_bar(row, expected, source) for row in body} - {None}
    body = list(map(without_bars, body))
    width = usual_width((row.cells for row in body), expected.size) if spaced else margins.width
    check_widths(body, width, spaced, expected, source)
    limits.check(len(body) * width, limits.PATTERN_CELLS, "values", source, "Split the file.")
    cells = list(zip_longest(*(row.cells for row in body), fillvalue=""))
    cells += [("",) * len(body)] * (width - len(cells))
    resets = np.array([row.reset for row in body])
    resets[0] |= rows[0].reset
    table = Table(
        source,
        [text_column(k + 1, "", column) for k, column in enumerate(cells)],
        [row.line for row in body],
        resets,
        separator=separator,
    )
    targets = bars.pop() if len(bars) == 1 else None
    return finished(table, margins, targets or 0, lambda k: body[k].cells)


def check_widths(
    body: list[Row], width: int, spaced: bool, expected: Expected, source: str
) -> None:
    """A spreadsheet leaves out the empty cells at the end of a row, but a text file has none."""
    uneven = (r for r in body if len(r.cells) > width or (spaced and len(r.cells) < width))
    if (row := next(uneven, None)) is None:
        return
    good = next((other for other in body if len(other.cells) == width), row)
    needed = width - (not is_value(good.cells[0]))
    values = row.cells[not is_value(row.cells[0]) :]
    fits = f" ({expected})" if needed == expected.size else ", as in the other rows"
    remedy = "Mend the row, and write * for a target to ignore."
    if word := next(filter(is_word, values), None):
        remedy = f"{quoted(word)} is not a number. Begin a note with #; quote a name with spaces."
    message = f"expected {counted(needed, 'value')}{fits}, but found {len(values)}. {remedy}"
    raise PdpsimError(message, f"{source}:{row.line}")


def finished(
    table: Table, margins: Margins, targets: int, cells_of: Callable[[int], list[str]]
) -> Table:
    """With its headings, and without its empty columns or any rows of totals.

    The last `targets` columns stood after a bar.
    """
    header = ([""] * len(table.columns) + margins.header)[-len(table.columns) :]
    first_target = len(table.columns) - targets
    columns = [
        replace(column, heading=heading, role=TARGETS * (k >= first_target))
        for k, (column, heading) in enumerate(zip(table.columns, header, strict=True))
        if heading or not column.is_empty
    ]
    if not columns:
        raise no_patterns(table.source)
    table = replace(table, columns=columns)
    count = patterns_above_summaries(table, cells_of)
    totals = [Row(table.lines[k], cells_of(k)) for k in range(count, len(table))]
    notes = ("header",) * bool(margins.header) + skipped_note(sorted(margins.skipped + totals))
    if totals:
        columns = [cut_short(column, count) for column in columns]
    return replace(table, columns=columns, resets=table.resets[:count], notes=notes)


def cut_short(column: Column, count: int) -> Column:
    numbers = None if column.numbers is None else column.numbers[:count]
    return replace(column, cut=lambda: column.cells[:count], numbers=numbers)
