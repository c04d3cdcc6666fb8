"""A table from rows of text.

The rules are those of rows.py. Where every line has the same cells, NumPy's parser does the cutting
in its place, at any length of file; a test holds the two equal.
"""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from pdpsim.base import limits
from pdpsim.data.plan import Expected
from pdpsim.data.tables.cells import PLAIN_NUMBER, folded, is_value
from pdpsim.data.tables.headings import given_headings
from pdpsim.data.tables.lines import (
    BAR,
    SAMPLE_ROWS,
    SEQUENCE_MARK,
    SPACE,
    find_separator,
    split,
    uncommented,
    with_quoted_breaks_joined,
)
from pdpsim.data.tables.margins import find_margins
from pdpsim.data.tables.rows import finished, make_table
from pdpsim.data.tables.table import Column, Row, Table, text_column
from pdpsim.data.tables.wrapping import named_alike, targets_after_bar, unwrapped, without_bars

EMPTY_ROW = re.compile(r'\n[ \t\f\v\x1c-\x1f,;"]+(?=\n|\Z)')
EXPONENT = re.compile(r"[eE][-+]?\d{1,2}$")


class Lines(Sequence[Row]):
    """The lines that are neither blank nor comments. Each is cut when it is asked for."""

    def __init__(self, text: str, lines: list[str], separator: str, first_line: int) -> None:
        self.separator, self.has_bars, marks = separator, BAR in text, []
        if "#" in text or ("-" in text and "--" in text) or not text.isascii():
            for k in [k for k, s in enumerate(lines) if "#" in s or "--" in s or not s.isascii()]:
                is_mark = SEQUENCE_MARK.fullmatch(lines[k])
                marks += [k] if is_mark else []
                lines[k] = "" if is_mark else uncommented(lines[k], separator)
                lines[k] = lines[k] if lines[k].strip(' \t,;"') else ""
        is_solid = all(lines)
        self.texts = lines if is_solid else list(filter(None, lines))
        kept = np.arange(len(lines)) if is_solid else np.flatnonzero(list(map(bool, lines)))
        self.numbers = kept + first_line
        self.resets = np.zeros(len(kept) + 1, dtype=bool)
        self.resets[np.searchsorted(kept, marks)] = True

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, k: Any) -> Any:
        cells = split(self.texts[k], self.separator) or [""]
        return Row(int(self.numbers[k]), cells, bool(self.resets[k]))


class WithoutBars(Sequence[Row]):
    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, k: Any) -> Any:
        return without_bars(self.rows[k])


def read_table(
    text: str, expected: Expected, source: str, first_line: int = 1, tabular: bool = False
) -> Table:
    lines = EMPTY_ROW.sub("\n", text).split("\n")
    lines[0] = EMPTY_ROW.sub("\n", f"\n{lines[0]}")[1:]
    while lines and not lines[-1]:
        lines.pop()
    step = limits.LINE_LENGTH // 2  # a line that is too long spans one whole step
    if any(text.find("\n", k - step, k) < 0 for k in range(step, len(text), step)):
        limits.check(max(map(len, lines)), limits.LINE_LENGTH, "characters in one line", source)
    # Every value takes two characters or more, and a wrapped pattern several lines.
    most_cells = min(len(lines) * (expected.size or len(text)), len(text) // 2)
    if most_cells > limits.PATTERN_CELLS:
        marks = max(sum(map(line.count, ",;\t")) or len(line.split()) for line in lines[:100])
        limits.check(marks * len(lines), limits.PATTERN_CELLS, "values", source, "Split the file.")
    lines = with_quoted_breaks_joined(lines) if '"' in text else lines
    separator = find_separator(lines, tabular)
    uncover_header(lines, separator, expected)
    rows = Lines(text, lines, separator, first_line)
    # NumPy takes a quote for one only where it begins a cell of a spreadsheet's file.
    odd_quotes = "“" in text or ('"' in text and (separator == SPACE or ' "' in text))
    table = None if odd_quotes else even_table(rows, expected, source)
    return make_table(list(rows), separator, expected, source) if table is None else table


def uncover_header(lines: list[str], separator: str, expected: Expected) -> None:
    """NumPy writes a header as a comment. One with the headings looked for is taken as meant."""
    given = given_headings(expected)
    inputs = {folded(name) for name in expected.inputs.names} or given
    for index, line in enumerate(lines[:SAMPLE_ROWS] if inputs else ()):
        if line.strip() and not line.startswith("#"):
            return
        cells = [folded(cell) for cell in split(line.lstrip("# "), separator)]
        below = next((each for each in lines[index:] if each and each[0] != "#"), "")
        fits = len(cells) == len(split(uncommented(below, separator), separator))
        if inputs <= set(cells) and fits and not any(map(is_value, cells)):
            lines[index] = line.lstrip("# ")


def even_table(rows: Lines, expected: Expected, source: str) -> Table | None:
    """The table that `make_table` would give; or None, unless its lines all have one form."""
    spaced = rows.separator == SPACE
    top = [rows[k] for k in range(min(len(rows), SAMPLE_ROWS))]
    if spaced and unwrapped(top, expected) != top:
        return None
    margins = find_margins(WithoutBars(rows), spaced, expected, source)
    body, first = rows.texts[margins.first : margins.end], rows[margins.first]
    sample = [rows[k] for k in range(margins.first, margins.end)[:SAMPLE_ROWS]]
    if spaced and named_alike(sample, expected) != sample:
        return None
    try:
        columns = cut_columns(body, rows, sample)
    except ValueError:
        return None
    if len(columns) < margins.width:
        return None
    if not all(column.is_empty for column in columns[margins.width :]):
        return None
    limits.check(len(body) * margins.width, limits.PATTERN_CELLS, "values", source, "Split it.")
    resets = rows.resets[margins.first : margins.end]
    resets[0] |= rows.resets[0]
    lines = rows.numbers[margins.first : margins.end]
    table = Table(source, columns[: margins.width], lines, resets, separator=rows.separator)
    targets = targets_after_bar(first, expected, source) or 0
    return finished(table, margins, targets, lambda k: without_bars(rows[margins.first + k]).cells)


def cut_columns(lines: list[str], rows: Lines, sample: list[Row]) -> list[Column]:
    """Raises ValueError unless every line has as many cells, and its bars in the same places."""
    delimiter = None if rows.separator == SPACE else rows.separator
    parse = partial(np.loadtxt, comments=None, delimiter=delimiter, quotechar='"', ndmin=1)
    count = len(parse(lines[:1], object))
    as_text = [(str(k), object) for k in range(count)]
    kinds = [(str(k), float if looks_plain(sample, k) else object) for k in range(count)]
    try:
        records: Any = parse(lines, kinds, max_rows=len(lines))
    except ValueError:  # further down, a column of numbers has something else
        records = parse(lines, as_text)
    if len(records) != len(lines):
        raise ValueError("a quote is not closed")
    columns: list[Column] = []
    for k, values in enumerate(records[name] for name, _ in kinds):
        place = len(columns) + 1
        if values.dtype != object:
            numbers = values if np.isfinite(values).all() else None
            columns.append(Column(place, "", partial(parse, lines, object, usecols=k), numbers))
        elif not rows.has_bars or BAR not in "".join(values):
            columns.append(text_column(place, "", values))
        elif (values != BAR).any():
            raise ValueError("only some lines have this bar")
    return columns


def looks_plain(sample: list[Row], k: int) -> bool:
    cells = ("".join(row.cells[k : k + 1]) for row in sample)
    return all(PLAIN_NUMBER.fullmatch(EXPONENT.sub("", cell)) for cell in cells)
