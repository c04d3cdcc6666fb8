"""Telling a table's margins (its titles, header and footnotes) from its patterns.

A row that could be a mistyped pattern is left among the patterns, where it gets an error.
"""

from collections.abc import Sequence
from typing import NamedTuple

from pdpsim.base.errors import PdpsimError
from pdpsim.data.coding import TO_ANSWER, Expected
from pdpsim.data.tables.cells import folded, is_gap, is_value, is_word
from pdpsim.data.tables.header import MOST_TITLE_ROWS, find_header
from pdpsim.data.tables.headings import CODED_HEADING
from pdpsim.data.tables.lines import SAMPLE_ROWS
from pdpsim.data.tables.shape import Shape
from pdpsim.data.tables.table import Row


class Margins(NamedTuple):
    """The place of the patterns among a file's rows, and the rows that lie around them."""

    first: int  # the patterns are rows[first:end]
    end: int
    width: int  # the number of columns
    header: list[str]  # empty, or a heading for each column
    skipped: list[Row]  # the titles and the footnotes


def find_margins(rows: Sequence[Row], spaced: bool, expected: Expected, source: str) -> Margins:
    """Find where the patterns begin and end. `spaced` is True if white space separates cells."""
    count = len(rows)
    if not count:
        raise no_patterns_error(source)
    if expected.inputs.codes and (margins := margins_of_codes(rows)):
        return margins
    sampled = sorted({*range(count)[:SAMPLE_ROWS], *range(count)[-SAMPLE_ROWS:]})
    shape = Shape([rows[k].unbarred for k in sampled], spaced, expected)
    header_index, header = find_header(rows, shape, expected, source)
    first = header_index + 1
    while first < min(count, MOST_TITLE_ROWS) and is_title(
        rows[first].unbarred, shape, bool(header)
    ):
        first += 1
    if first == count:
        raise no_patterns_error(source)
    end = count
    while end > first + 1 and is_footnote(rows[end - 1].unbarred, shape, expected):
        end -= 1
    skipped = [rows[k] for k in (*range(first), *range(end, count)) if k != header_index]
    return Margins(first, end, max(shape.width, len(header)), header, skipped)


def margins_of_codes(rows: Sequence[Row]) -> Margins | None:
    """Return the margins of a table that has a column of codes, or None if it has none.

    A code may look like anything, so every row below that column's heading is a pattern.
    """
    for index in range(min(len(rows) - 1, MOST_TITLE_ROWS)):
        header = rows[index].unbarred
        if CODED_HEADING in map(folded, header):
            return Margins(
                index + 1, len(rows), len(header), header, [rows[k] for k in range(index)]
            )
    return None


def no_patterns_error(source: str) -> PdpsimError:
    example = "Each row should be a name, the inputs and the targets, like `p01 0 1 1`."
    return PdpsimError(f"there are no patterns here. {example}", f"{source}:1")


def is_title(cells: list[str], shape: Shape, below_header: bool) -> bool:
    """True if a row above the patterns is to be skipped.

    Below the header, only a row of units of measurement is, such as `cm, kg`. A name alone there is
    a pattern that is cut short, and a row with a number or another pattern's word is a faulty one.
    """
    if shape.could_be_pattern(cells):
        return False
    if not below_header:
        return True
    if any(is_value(cell) and not is_gap(cell) for cell in cells):
        return False
    number_columns = set(shape.used_columns) - shape.word_columns
    has_units = any(cell and k in number_columns for k, cell in enumerate(cells))
    return has_units and not shape.shared_words(cells)


def is_footnote(cells: list[str], shape: Shape, expected: Expected) -> bool:
    """True if a row below the patterns is prose, such as `Source: our survey`."""
    if not shape.spaced and len(cells) > 1 and shape.shared_words(cells):
        return False  # It has another pattern's word.
    has_colon = ":" in cells[0]
    is_in_word_columns = all(k in shape.word_columns for k in range(len(cells)))
    if len(cells) > 1 and is_in_word_columns and not has_colon:
        return False  # A row with only its first words is a pattern that is cut short.
    if expected.purpose == TO_ANSWER and not shape.spaced:
        # A row to answer may lack every input, so it need only begin as the patterns do.
        start = min(shape.used_columns, default=0)
        opening = "".join(cells[: start + 1])
        if ":" not in opening and (start in shape.word_columns or not is_word(opening)):
            return False
    has_several_words = " " in " ".join(cells).strip()
    is_prose = has_several_words and (len(cells) != shape.width or has_colon)
    return is_prose and not shape.could_be_pattern(cells)
