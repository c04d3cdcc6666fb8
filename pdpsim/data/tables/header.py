"""Finding which row of a table, if any, is its header."""

from collections.abc import Sequence

import numpy as np

from pdpsim.base.errors import PdpsimError
from pdpsim.data.coding import INPUTS, Expected
from pdpsim.data.tables.cells import class_key, folded, is_word, value_of
from pdpsim.data.tables.headings import expected_headings, is_role_heading
from pdpsim.data.tables.shape import Shape
from pdpsim.data.tables.table import DISTINCT_SHARE, Row

MOST_TITLE_ROWS = 1000
NO_HEADER = -1  # as an index, it is that of the row before the first
LEAST_YEAR = 100  # Evenly spaced numbers from here up may be headings, such as years.


def find_header(
    rows: Sequence[Row], shape: Shape, expected: Expected, source: str
) -> tuple[int, list[str]]:
    """Return the index of the header's row, and its headings; or NO_HEADER and an empty list.

    The header is the best of the wide enough rows above the first pattern. If there is none, the
    first row that looks like a pattern may be the header after all.
    """
    # What the spec's `columns` says is about the training file. A later one may have a header.
    if expected.columns.header is False and not expected.coding:
        return NO_HEADER, []
    merits = {}
    wanted = expected_headings(expected)
    for index in range(min(len(rows), MOST_TITLE_ROWS)):
        cells = rows[index].unbarred
        header = shape.as_header(cells)
        if not shape.could_be_pattern(cells):
            if header:
                merits[index] = header_merit(cells, index, shape, wanted)
        elif shape.has_most_values(cells) or len(cells) >= shape.width:
            if merits or not header:
                break
            verdict = is_header(rows, index, shape, expected)
            if verdict is None:
                raise PdpsimError(
                    f"this row may be a header of {'numbers' if shape.value_count else 'words'}, or"
                    " a pattern. Say which in the spec: `columns: {header: true}`, or"
                    " `columns: {header: false}`.",
                    f"{source}:{rows[index].line}",
                )
            return (index, header) if verdict else (NO_HEADER, [])
    if not merits:
        return NO_HEADER, []
    best = max(merits, key=merits.__getitem__)
    return best, shape.as_header(rows[best].unbarred)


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


def is_header(rows: Sequence[Row], index: int, shape: Shape, expected: Expected) -> bool | None:
    """True if a first row that could be a pattern is the header; None if it may be either."""
    cells = rows[index].unbarred
    wanted = expected_headings(expected)
    keys = [folded(cell) if is_word(cell) else "" for cell in cells]
    known = {k for k, key in enumerate(keys) if key in wanted or is_role_heading(key)}
    if expected.coding:
        headings = {folded(field.heading) for field in expected.coding.having(INPUTS)}
        if headings and "" not in headings and headings <= set(map(folded, cells)):
            return True
        # `columns.header` is about the training file, and this one may lack the header.
        if expected.columns.header is not None or any(map(shape.is_trained_word, cells)):
            return False
        if all(headings) and not shape.value_count:
            return bool(known)
    elif expected.columns.header:
        return True
    if shape.value_count:
        return is_header_of_numbers(cells, known, shape)
    if not shape.rows_other_than(cells):
        return bool(known)
    if not shape.shared_words(cells):
        return True
    # It has a pattern's word, but so has a heading `smoker` above smoker and non-smoker.
    lone = lone_words(rows, index, shape)
    if not lone:
        return False
    return True if lone & known else None


def lone_words(rows: Sequence[Row], index: int, shape: Shape) -> set[int]:
    """Return the indexes of a row's words that no row below has, in columns whose words recur."""
    cells = rows[index].unbarred
    lone = set()
    for k, cell in enumerate(cells):
        others = [word for word in shape.column(k) if word != cell]
        if is_word(cell) and len(set(others)) < DISTINCT_SHARE * len(others):
            lone.add(k)
    while lone and (index := index + 1) < len(rows):
        below = rows[index].unbarred
        lone = {k for k in lone if k >= len(below) or class_key(below[k]) != class_key(cells[k])}
    return lone


def is_header_of_numbers(cells: list[str], known: set[int], shape: Shape) -> bool | None:
    """Do what `is_header` does, for a row with numbers. `known` are the indexes of known headings.

    A row is in doubt if it is like `name,400,500` or `0,1,2`, or alone is like `1990,2000,2010`.
    """
    if shape.spaced:
        return False
    if known - shape.word_columns:
        return True  # A heading stands above numbers, as in `400,500,target`.
    below = shape.rows_other_than(cells)
    numbers = values_in(cells)
    counts_from_zero = len(numbers) > 1 and numbers == list(range(len(numbers)))
    if counts_from_zero and not cells[0] and below and all(other[0] for other in below):
        return True  # It is the `,0,1,2` that pandas writes, above rows that all have names.
    has_heading = any(len(cells[k]) > 1 for k in known - shape.shared_words(cells))
    if has_heading and len(numbers) > 1 and numbers == sorted(set(numbers)):
        return None
    if len(numbers) < 3 or not below:
        return False
    if counts_from_zero and not any(map(is_word, cells)):
        return None
    are_like_years = min(numbers) >= LEAST_YEAR and rises_evenly(numbers)
    if are_like_years and not any(rises_evenly(values_in(other)) for other in below):
        return None
    return False


def values_in(cells: list[str]) -> list[float]:
    """Return the values of those cells that have one."""
    return [value for value in map(value_of, cells) if value is not None]


def rises_evenly(numbers: list[float]) -> bool:
    steps = set(np.diff(numbers))
    return len(steps) == 1 and bool(min(steps) > 0)
