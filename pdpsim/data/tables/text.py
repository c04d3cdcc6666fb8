"""Reading a table from rows of text.

The rules are those of rows.py. Where every line has the same form, NumPy's parser cuts the lines
instead, which is far quicker. It does so at any length of file, and a test holds the two equal.
"""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from pdpsim.base import limits
from pdpsim.data.coding import Expected
from pdpsim.data.tables.cells import PLAIN_NUMBER, folded, is_value
from pdpsim.data.tables.headings import CODED_HEADING, expected_headings
from pdpsim.data.tables.lines import (
    BAR,
    SAMPLE_ROWS,
    SEQUENCE_MARK,
    SPACE,
    find_separator,
    join_quoted_breaks,
    split,
    table_width,
    uncommented,
)
from pdpsim.data.tables.margins import find_margins
from pdpsim.data.tables.rows import finish_table, make_table
from pdpsim.data.tables.table import Column, Row, Table, text_column
from pdpsim.data.tables.wrapping import targets_after_bar, unwrapped, with_empty_names

EMPTY_ROW = re.compile(r'\n[ \t\f\v\x1c-\x1f,;"]+(?=\n|\Z)')  # a line of nothing but separators
EXPONENT = re.compile(r"[eE][-+]?\d{1,2}$")


class Lines(Sequence[Row]):
    """The lines of a text that are neither blank nor comments, as rows.

    A line is cut into cells only when it is asked for. `lines` is `text` split at its line breaks,
    and is changed in place.
    """

    def __init__(self, text: str, lines: list[str], separator: str, first_line: int) -> None:
        self.separator = separator
        self.has_bars = BAR in text
        sequence_marks: list[int] = []
        # One character is quicker to look for than two, so "-" is tried before "--".
        if "#" in text or ("-" in text and "--" in text) or not text.isascii():
            sequence_marks = blank_comments_and_marks(lines, separator)
        if all(lines):
            self.texts = lines
            kept = np.arange(len(lines))
        else:
            self.texts = list(filter(None, lines))
            kept = np.flatnonzero(list(map(bool, lines)))
        self.line_numbers = kept + first_line
        # The extra flag is for a sequence mark below the last row.
        self.resets = np.zeros(len(kept) + 1, dtype=bool)
        self.resets[np.searchsorted(kept, sequence_marks)] = True

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, k: Any) -> Any:
        cells = split(self.texts[k], self.separator) or [""]
        return Row(int(self.line_numbers[k]), cells, bool(self.resets[k]))


def blank_comments_and_marks(lines: list[str], separator: str) -> list[int]:
    """Remove comments and sequence marks (---) in place. Return the indexes of the marks' lines."""
    sequence_marks = []
    width = table_width(lines, separator)
    for k, line in enumerate(lines):
        if "#" not in line and "--" not in line and line.isascii():
            continue
        if SEQUENCE_MARK.fullmatch(line):
            sequence_marks.append(k)
            lines[k] = ""
        else:
            rest = uncommented(line, separator, width)
            lines[k] = rest if rest.strip(' \t,;"') else ""
    return sequence_marks


def read_table(
    text: str, expected: Expected, source: str, first_line: int = 1, tabular: bool = False
) -> Table:
    """Return the table that a text holds. `tabular` is True for a .csv or .tsv file."""
    lines = text.rstrip("\n").split("\n")
    check_line_lengths(text, lines, source)
    separator = find_separator(lines, tabular)
    if expected.inputs.codes and CODED_HEADING in map(folded, lines[:SAMPLE_ROWS]):
        separator = ","  # It has this one column, in which spaces separate the codes of a cell.
    # Every value takes two characters or more.
    value_count = min(table_width(lines, separator) * len(lines), len(text) // 2)
    limits.check(value_count, limits.PATTERN_VALUES, "values", source, "Split the file.")
    if '"' in text:
        join_quoted_breaks(lines, separator)
    if EMPTY_ROW.search(f"\n{text}"):
        lines = EMPTY_ROW.sub("\n", "\n".join(["", *lines])).split("\n")[1:]
    uncomment_header(lines, separator, expected)
    rows = Lines(text, lines, separator, first_line)
    # NumPy understands a quote only where it begins a cell of a spreadsheet's file.
    has_odd_quotes = "“" in text or ('"' in text and (separator == SPACE or ' "' in text))
    if not has_odd_quotes:
        table = even_table(rows, expected, source)
        if table is not None:
            return table
    return make_table(list(rows), separator, expected, source)


def check_line_lengths(text: str, lines: list[str], source: str) -> None:
    """Refuse a text with too long a line, without reading every line."""
    step = limits.LINE_LENGTH // 2  # A line that is too long spans one whole step.
    if any(text.find("\n", end - step, end) < 0 for end in range(step, len(text), step)):
        limits.check(max(map(len, lines)), limits.LINE_LENGTH, "characters in one line", source)


def uncomment_header(lines: list[str], separator: str, expected: Expected) -> None:
    """Remove, in place, the # before a header that is written as a comment, as NumPy writes it.

    A comment at the top is taken for the header only if it has the headings that are expected.
    """
    wanted = {folded(name) for name in expected.inputs.names} or expected_headings(expected)
    if not wanted:
        return
    for index, line in enumerate(lines[:SAMPLE_ROWS]):
        if line.strip() and not line.startswith("#"):
            return
        cells = [folded(cell) for cell in split(line.lstrip("# "), separator)]
        row_below = next((each for each in lines[index:] if each and each[0] != "#"), "")
        is_as_wide = len(cells) == len(split(uncommented(row_below, separator), separator))
        if wanted <= set(cells) and is_as_wide and not any(map(is_value, cells)):
            lines[index] = line.lstrip("# ")


def even_table(rows: Lines, expected: Expected, source: str) -> Table | None:
    """Return the table that `make_table` would, but cut by NumPy; None if lines differ in form."""
    spaced = rows.separator == SPACE
    top = [rows[k] for k in range(min(len(rows), SAMPLE_ROWS))]
    if spaced and unwrapped(top, expected) != top:
        return None
    margins = find_margins(rows, spaced, expected, source)
    body = slice(margins.first, margins.end)
    sample = [rows[k] for k in range(margins.first, margins.end)[:SAMPLE_ROWS]]
    if spaced and with_empty_names(sample, expected) != sample:
        return None
    try:
        columns = cut_columns(rows.texts[body], rows, sample)
    except ValueError:
        return None
    width = margins.width
    if len(columns) < width or not all(column.is_empty for column in columns[width:]):
        return None
    resets = rows.resets[body]
    resets[0] |= rows.resets[0]  # A sequence mark above the header is for the first pattern.
    lines = rows.line_numbers[body]
    table = Table(source, columns[:width], lines, resets, separator=rows.separator)
    target_count = targets_after_bar(rows[margins.first], expected, source) or 0
    return finish_table(table, margins, target_count, lambda k: rows[margins.first + k].unbarred)


def cut_columns(lines: list[str], rows: Lines, sample: list[Row]) -> list[Column]:
    """Cut lines into columns with NumPy's parser, and leave out the columns of bars.

    Raise ValueError unless all lines have as many cells, and their bars in the same places.
    """
    delimiter = None if rows.separator == SPACE else rows.separator
    parse = partial(np.loadtxt, comments=None, delimiter=delimiter, quotechar='"', ndmin=1)
    count = len(parse(lines[:1], object))
    all_text = [(str(k), object) for k in range(count)]
    likely_types = [
        (str(k), float if holds_plain_numbers(sample, k) else object) for k in range(count)
    ]
    try:
        records: Any = parse(lines, likely_types, max_rows=len(lines))
    except ValueError:  # Below the sample, a column of numbers holds something else.
        records = parse(lines, all_text)
    if len(records) != len(lines):
        raise ValueError("a quote is not closed")
    columns: list[Column] = []
    for k in range(count):
        values = records[str(k)]
        place = len(columns) + 1
        if values.dtype != object:
            numbers = values if np.isfinite(values).all() else None
            columns.append(Column(place, "", partial(parse, lines, object, usecols=k), numbers))
        elif not rows.has_bars or BAR not in "".join(values):
            columns.append(text_column(place, "", values))
        elif (values != BAR).any():
            raise ValueError("only some lines have this bar")
    return columns


def holds_plain_numbers(sample: list[Row], k: int) -> bool:
    """True if cell `k` of every row is a number such as -1.5 or 1e-3, which NumPy reads alike."""
    return all(
        k < len(row.cells) and PLAIN_NUMBER.fullmatch(EXPONENT.sub("", row.cells[k]))
        for row in sample
    )
