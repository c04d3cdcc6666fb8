"""From rows of cells to a table: margins dropped, the header found, and each row checked."""

from collections.abc import Callable
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, counted, quoted
from pdpsim.data.coding import TARGETS, Expected
from pdpsim.data.tables.cells import is_value, is_word
from pdpsim.data.tables.lines import SPACE
from pdpsim.data.tables.margins import Margins, find_margins, no_patterns_error
from pdpsim.data.tables.notes import skipped_note
from pdpsim.data.tables.shape import usual_width
from pdpsim.data.tables.summaries import TOTALS, count_above_summaries, name_of
from pdpsim.data.tables.table import Column, Row, Table, text_column
from pdpsim.data.tables.wrapping import targets_after_bar, unwrapped, with_empty_names


def make_table(rows: list[Row], separator: str, expected: Expected, source: str) -> Table:
    """Return the table that the rows hold, without its titles, footnotes or totals."""
    spaced = separator == SPACE
    if spaced:
        rows = unwrapped(rows, expected)
    margins = find_margins(rows, spaced, expected, source)
    body = rows[margins.first : margins.end]
    if spaced:
        body = with_empty_names(body, expected)
    # Bars mark the targets only if all the rows that have one agree.
    counts_after_bar = {targets_after_bar(row, expected, source) for row in body} - {None}
    target_count = counts_after_bar.pop() if len(counts_after_bar) == 1 else None
    body = [Row(row.line, row.unbarred, row.reset) for row in body]
    width = usual_width((row.cells for row in body), expected.size) if spaced else margins.width
    check_widths(body, width, spaced, expected, source)
    limits.check(len(body) * width, limits.PATTERN_VALUES, "values", source, "Split the file.")
    resets = np.array([row.reset for row in body])
    resets[0] |= rows[0].reset  # A sequence mark above the header is for the first pattern.
    lines = [row.line for row in body]
    table = Table(source, columns_of(body, width), lines, resets, separator=separator)
    return finish_table(table, margins, target_count or 0, lambda row: body[row].cells)


def columns_of(rows: list[Row], width: int) -> list[Column]:
    """Turn rows into `width` columns with no headings. Short rows are filled with empty cells."""
    by_column = list(zip_longest(*(row.cells for row in rows), fillvalue=""))
    empty_column = ("",) * len(rows)
    by_column += [empty_column] * (width - len(by_column))
    return [text_column(place, "", cells) for place, cells in enumerate(by_column, 1)]


def check_widths(
    body: list[Row], width: int, spaced: bool, expected: Expected, source: str
) -> None:
    """Refuse a row with too many cells; or with too few, if spaces separate them.

    With other separators a row may be short, since a spreadsheet leaves out its last empty cells.
    """
    for row in body:
        if len(row.cells) > width or (spaced and len(row.cells) < width):
            good_row = next((other for other in body if len(other.cells) == width), row)
            needed = width if is_value(good_row.cells[0]) else width - 1  # A name is no value.
            raise PdpsimError(wrong_width_message(row, needed, expected), f"{source}:{row.line}")


def wrong_width_message(row: Row, needed: int, expected: Expected) -> str:
    """Return the complaint about a row that does not have `needed` values after any name."""
    values = row.cells if is_value(row.cells[0]) else row.cells[1:]
    reason = f" ({expected})" if needed == expected.size else ", as in the other rows"
    if word := next(filter(is_word, values), None):
        remedy = f"{quoted(word)} is not a number. Begin a note with #; quote a name with spaces."
    else:
        remedy = "Mend the row, and write * for a target to ignore."
    return f"expected {counted(needed, 'value')}{reason}, but found {len(values)}. {remedy}"


def finish_table(
    table: Table, margins: Margins, target_count: int, cells_of: Callable[[int], list[str]]
) -> Table:
    """Return the table with its headings and notes, and without empty columns or rows of totals.

    The last `target_count` columns stood after a bar, and are marked as targets. `cells_of` gives
    the cells of a row, by its index.
    """
    table = replace(table, columns=headed_columns(table, margins.header, target_count))
    if not table.columns:
        raise no_patterns_error(table.source)
    count = count_above_summaries(table, cells_of)
    summaries = [Row(table.lines[row], cells_of(row)) for row in range(count, len(table))]
    notes = []
    if margins.header:
        notes.append("header")
    if skipped := sorted(margins.skipped + summaries):
        notes.append(skipped_note(skipped))
    if name_of(cells_of(count - 1)) in TOTALS:
        notes.append(f"line {table.lines[count - 1]} is read as a pattern, not as a total")
    columns = table.columns
    if summaries:
        columns = [cut_short(column, count) for column in columns]
    return replace(table, columns=columns, resets=table.resets[:count], notes=tuple(notes))


def headed_columns(table: Table, header: list[str], target_count: int) -> list[Column]:
    """Return the columns with their headings and roles, less those with no heading and no cells."""
    width = len(table.columns)
    # The header is lined up at the right, since a first column of names may have no heading.
    headings = ([""] * width + header)[-width:]
    columns = []
    for k, (column, heading) in enumerate(zip(table.columns, headings, strict=True)):
        if heading or not column.is_empty:
            role = TARGETS if k >= width - target_count else ""
            columns.append(replace(column, heading=heading, role=role))
    return columns


def cut_short(column: Column, count: int) -> Column:
    """Return the column with only its first `count` rows."""
    numbers = None if column.numbers is None else column.numbers[:count]
    return replace(column, make_cells=lambda: column.cells[:count], numbers=numbers)
