"""Finding which row of a table, if any, is its header."""

from collections.abc import Sequence

import numpy as np

from pdpsim.base.errors import PdpsimError
from pdpsim.data.coding import INPUTS, Expected
from pdpsim.data.tables.cells import folded, is_word, value_of
from pdpsim.data.tables.headings import expected_headings, is_role_heading
from pdpsim.data.tables.shape import Shape
from pdpsim.data.tables.table import Row

MOST_TITLE_ROWS = 1000
NO_HEADER = -1  # as an index, it is that of the row before the first
LEAST_YEAR = 100  # Evenly spaced numbers from here up may be headings, such as years.


def find_header(
    rows: Sequence[Row], shape: Shape, expected: Expected, source: str
) -> tuple[int, list[str]]:
    """Return the index of the header's row, and its headings; or NO_HEADER and an empty list."""
    # What the spec's `columns` says is about the training file. A later one may have a header.
    if expected.columns.header is False and not expected.coding:
        return NO_HEADER, []
    candidates = header_candidates(rows, shape, expected, source)
    if not candidates:
        return NO_HEADER, []
    wanted = expected_headings(expected)
    best = max(
        candidates, key=lambda index: header_merit(rows[index].unbarred, index, shape, wanted)
    )
    return best, shape.as_header(rows[best].unbarred)


def header_candidates(
    rows: Sequence[Row], shape: Shape, expected: Expected, source: str
) -> list[int]:
    """Return the indexes of the rows above the first pattern that are wide enough for a header.

    If there is none, the first row that looks like a pattern may be the header after all.
    """
    candidates = []
    for index in range(min(len(rows), MOST_TITLE_ROWS)):
        row = rows[index]
        if not shape.could_be_pattern(row.unbarred):
            if shape.as_header(row.unbarred):
                candidates.append(index)
        elif shape.has_most_values(row.unbarred) or len(row.unbarred) >= shape.width:
            may_be_header = not candidates and shape.as_header(row.unbarred)
            if may_be_header and is_header(row, shape, expected, source):
                candidates.append(index)
            break
    return candidates


def header_merit(cells: list[str], index: int, shape: Shape, wanted: set[str]) -> tuple[int, ...]:
    """Return how likely a row is to be the header, as a key to sort by.

    What counts most is that it heads all the columns, which `Inputs,,,Target` above the true header
    does not. Next come the headings that are known, where a `wanted` one counts double.
    """
    keys = [folded(cell) for cell in cells if cell]
    heads_all = len(keys) >= len(shape.used_columns) - 1
    known = 2 * sum(key in wanted for key in keys) + sum(map(is_role_heading, keys))
    if shape.spaced:
        return heads_all, known, index  # Of two like rows of text, the first is a title.
    # Of two like rows in a spreadsheet, the second gives units of measurement, which often repeat.
    return heads_all, known, len(set(keys)), -index


def is_header(row: Row, shape: Shape, expected: Expected, source: str) -> bool:
    """True if a first row that could be a pattern is the header."""
    stated = expected.columns.header
    if expected.coding:
        headings = {field.heading for field in expected.coding.having(INPUTS)}
        if headings and "" not in headings and headings <= set(row.unbarred):
            return True
        if stated is not None:  # That is about the training file, and this one may lack the header.
            return False
    return stated or is_odd_header(row, shape, expected_headings(expected), source)


def is_odd_header(row: Row, shape: Shape, wanted: set[str], source: str) -> bool:
    """True if a row that could be a pattern is a header of numbers, or one above a table of words.

    Refuse a row that may as well be either. `wanted` are the headings that are looked for.
    """
    cells = row.unbarred
    below = shape.rows_other_than(cells)
    keys = [folded(cell) if is_word(cell) else "" for cell in cells]
    known = {k for k, key in enumerate(keys) if key in wanted or is_role_heading(key)}
    if not shape.value_count:
        return not shape.shared_words(cells) if below else bool(known)
    if shape.spaced:
        return False
    if known - shape.word_columns:
        return True  # A heading stands above numbers, as in `400,500,target`.
    if is_pandas_header(cells, below):
        return True
    has_heading = any(len(cells[k]) > 1 for k in known - shape.shared_words(cells))
    if may_be_header_of_numbers(cells, below, has_heading):
        raise PdpsimError(
            "this row may be a header of numbers, or a pattern. Say which in the spec:"
            " `columns: {header: true}`, or `columns: {header: false}`.",
            f"{source}:{row.line}",
        )
    return False


def is_pandas_header(cells: list[str], below: list[list[str]]) -> bool:
    """True if a row is the `,0,1,2` that pandas writes, above rows that all have names."""
    numbers = values_in(cells)
    is_only_unnamed_row = not cells[0] and bool(below) and all(other[0] for other in below)
    return len(numbers) > 1 and counts_from_zero(numbers) and is_only_unnamed_row


def may_be_header_of_numbers(cells: list[str], below: list[list[str]], has_heading: bool) -> bool:
    """True if a row is like `name,400,500` or `0,1,2`, or alone is like `1990,2000,2010`."""
    numbers = values_in(cells)
    if has_heading and len(numbers) > 1 and numbers == sorted(set(numbers)):
        return True
    if len(numbers) < 3 or not below:
        return False
    if counts_from_zero(numbers) and not any(map(is_word, cells)):
        return True
    are_like_years = min(numbers) >= LEAST_YEAR and rises_evenly(numbers)
    return are_like_years and not any(rises_evenly(values_in(other)) for other in below)


def values_in(cells: list[str]) -> list[float]:
    """Return the values of those cells that have one."""
    return [value for value in map(value_of, cells) if value is not None]


def counts_from_zero(numbers: list[float]) -> bool:
    return numbers == list(range(len(numbers)))


def rises_evenly(numbers: list[float]) -> bool:
    steps = set(np.diff(numbers))
    return len(steps) == 1 and bool(min(steps) > 0)
