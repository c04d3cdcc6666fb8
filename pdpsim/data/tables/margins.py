"""Telling titles, the header and footnotes from the patterns.

A row that could be a mistyped pattern is left among the patterns, where it gets an error.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from pdpsim.base.errors import PdpsimError, listed, quoted
from pdpsim.data.plan import INPUTS, Expected
from pdpsim.data.tables.cells import folded, is_gap, is_value, is_word, value_of
from pdpsim.data.tables.headings import given_headings, is_marker
from pdpsim.data.tables.lines import SAMPLE_ROWS
from pdpsim.data.tables.table import Row

MOST_TITLE_ROWS = 1000
MOST_QUOTED = 3


class Margins(NamedTuple):
    first: int  # the patterns are rows[first:end]
    end: int
    width: int
    header: list[str]  # empty, or a heading for each column
    skipped: list[Row]


class Shape:
    """What most patterns look like, as the two ends of the file show them."""

    def __init__(self, sample: list[list[str]], spaced: bool, size: int) -> None:
        self.spaced = spaced
        counts = [sum(map(is_value, cells)) for cells in sample]
        with_values = sorted(filter(None, counts)) or [0]
        self.values = with_values[len(with_values) // 2]
        if 2 * counts.count(0) > len(counts) + 8:  # a table of words, perhaps under a dated title
            self.values = 0
        self.typical = [
            cells
            for cells, count in zip(sample, counts, strict=True)
            if 2 * count > self.values or not self.values
        ]
        self.width = usual_width(self.typical, size)
        columns = [self.column(k) for k in range(self.width)]
        self.used = [k for k, cells in enumerate(columns) if any(cells)]
        self.worded = {
            k
            for k, cells in enumerate(columns)
            if sum(map(is_word, cells)) > sum(map(is_value, cells))
        }

    def column(self, k: int) -> list[str]:
        return [cells[k] for cells in self.typical if k < len(cells)]

    def could_be_pattern(self, cells: list[str]) -> bool:
        """By what it has in the places where patterns have values."""
        if not self.values:
            return len(cells) >= self.width or len(cells) > 1 < self.width / 2 <= len(cells)
        placed = [cell for k, cell in enumerate(cells) if cell and k not in self.worded]
        values = sum(map(is_value, placed))
        if not values:
            return bool(placed) and all(map(is_gap, placed))
        # A single letter may be a slip, such as O for 0.
        words = sum(len(word) > 1 for cell in placed if is_word(cell) for word in cell.split())
        if self.spaced:
            return words < values or (words == values and len(cells) >= self.width)
        return words <= values or (len(cells) == self.width and words < 3 * values)

    def is_whole(self, cells: list[str]) -> bool:
        return 2 * sum(map(is_value, cells)) > self.values and self.could_be_pattern(cells)

    def as_header(self, cells: list[str]) -> list[str]:
        """The row as a heading for each column; empty if it is too short, as a title is."""
        if len(cells) == self.width - 1 > 1 and self.has_row_names:
            return ["", *cells]  # R writes no heading above the names
        headed = sum(bool(cells[k]) for k in self.used if k < len(cells))
        if self.spaced or headed < 2:
            fits = len(cells) == self.width and headed >= len(self.used) - 1
        else:
            fits = headed >= len(self.used) - 1 or len(cells) >= self.width
        return cells + [""] * (self.width - len(cells)) if fits else []

    @property
    def has_row_names(self) -> bool:
        first = self.column(0)
        return 0 in self.worded or (all(map(str.isdecimal, first)) and first[:2] == ["1", "2"])


def usual_width(rows: Iterable[list[str]], size: int) -> int:
    """Of two that are as common, the one that suits the net."""
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width], width - size in (0, 1), width))


def find_margins(rows: Sequence[Row], spaced: bool, expected: Expected, source: str) -> Margins:
    count = len(rows)
    ends = sorted({*range(min(count, SAMPLE_ROWS)), *range(count)[-SAMPLE_ROWS:]})
    if not ends:
        raise no_patterns(source)
    shape = Shape([rows[k].cells for k in ends], spaced, expected.size)
    at, header = find_header(rows, shape, expected, source)
    first, end = at + 1, count
    while first < min(count, MOST_TITLE_ROWS) and is_title(rows[first].cells, shape, bool(header)):
        first += 1
    if first == count:
        raise no_patterns(source)
    while end > first + 1 and is_footnote(rows[end - 1].cells, shape):
        end -= 1
    skipped = [rows[k] for k in (*range(first), *range(end, count)) if k != at]
    return Margins(first, end, max(shape.width, len(header)), header, skipped)


def no_patterns(source: str) -> PdpsimError:
    example = "Each row should be a name, the inputs and the targets, like `p01 0 1 1`."
    return PdpsimError(f"there are no patterns here. {example}", f"{source}:1")


def is_title(cells: list[str], shape: Shape, below_header: bool) -> bool:
    """Below the header only a row of units, such as `cm, kg`, is one: a name alone is cut short."""
    if shape.could_be_pattern(cells):
        return False
    return not below_header or any(c and k not in shape.worded for k, c in enumerate(cells))


def is_footnote(cells: list[str], shape: Shape) -> bool:
    """Such as `Source: our survey`. A row with only its first words is a pattern cut short."""
    if len(cells) > 1 and ":" not in cells[0] and shape.worded >= set(range(len(cells))):
        return False
    is_prose = " " in " ".join(cells).strip() and (len(cells) != shape.width or ":" in cells[0])
    return is_prose and not shape.could_be_pattern(cells)


def find_header(
    rows: Sequence[Row], shape: Shape, expected: Expected, source: str
) -> tuple[int, list[str]]:
    """Which row it is, and its headings; or -1 and none."""
    said, given = expected.columns.header, given_headings(expected)
    if said is False and not expected.plan:
        return -1, []

    def merit(at: int) -> tuple[int, ...]:
        keys = [folded(cell) for cell in rows[at].cells if cell]
        known = sum(2 * (key in given) + is_marker(key) for key in keys)
        is_full = len(keys) >= len(shape.used) - 1  # and not `Inputs,,,Target` over the headings
        # Of two like rows, a spreadsheet's second gives units; in text, the first is a title.
        return is_full, known, 0 if shape.spaced else len(set(keys)), at if shape.spaced else -at

    above: list[int] = []
    for at in range(min(len(rows), MOST_TITLE_ROWS)):
        cells = rows[at].cells
        if not shape.could_be_pattern(cells):
            above += [at] if shape.as_header(cells) else []
        elif shape.is_whole(cells) or len(cells) >= shape.width:
            if (
                not above
                and shape.as_header(cells)
                and is_header(rows[at], shape, expected, source)
            ):
                above.append(at)
            break
    at = max(above, key=merit, default=-1)
    return at, shape.as_header(rows[at].cells) if above else []


def is_header(row: Row, shape: Shape, expected: Expected, source: str) -> bool:
    """Of a first row that could be a pattern."""
    said = expected.columns.header
    if expected.plan:  # what `columns` says is of the training file: this one may lack the header
        headings = {field.heading for field in expected.plan.having(INPUTS)}
        if headings and "" not in headings and headings <= set(row.cells):
            return True
        if said is not None:
            return False
    return said or is_odd_header(row, shape, given_headings(expected), source)


def is_odd_header(row: Row, shape: Shape, given: set[str], source: str) -> bool:
    """A header of numbers, or one above words. If the row may as well be a pattern, refuse."""
    cells = row.cells
    below = shape.typical[shape.typical[0] == cells :]

    def recurs(k: int) -> bool:
        return any(other[k : k + 1] == [cells[k]] for other in below)

    words = [k for k, cell in enumerate(cells) if is_word(cell)]
    if not shape.values:
        return not any(map(recurs, words)) if below else any(is_marker(folded(c)) for c in cells)
    if shape.spaced:
        return False
    numbers = {k: value for k, cell in enumerate(cells) if (value := value_of(cell)) is not None}
    steps = np.diff(list(numbers.values()))
    known = [k for k in words if folded(cells[k]) in given or is_marker(folded(cells[k]))]
    if any(k not in shape.worded for k in known):
        return True  # such as `400,500,target`, above numbers
    if len(numbers) < 2 or not (steps > 0).all():
        return False
    if any(len(cells[k]) > 1 and not recurs(k) for k in known):
        return True  # `name,400,500`
    counts_up = list(numbers.values()) == list(range(len(numbers)))
    if counts_up and below and not cells[0] and all(other[0] for other in below):
        return True  # pandas writes `,0,1,2` above an index and columns that have no names
    if counts_up and len(numbers) > 3 and below and all("." in other[0] for other in below):
        return True  # or `0,1,2,3`, and then a decimal point in every value
    years = min(numbers.values()) >= 100 and (steps == steps[0]).all()
    years &= not any(is_evenly_spaced(other) for other in below)
    if len(numbers) > 2 and below and (years or (counts_up and not words)):
        raise PdpsimError(
            "this row may be a header of numbers, or a pattern. Say which in the spec:"
            " `columns: {header: true}`, or `columns: {header: false}`.",
            f"{source}:{row.line}",
        )
    return False


def is_evenly_spaced(cells: list[str]) -> bool:
    return len(set(np.diff([v for cell in cells if (v := value_of(cell)) is not None]))) == 1


def skipped_note(rows: list[Row]) -> tuple[str, ...]:
    def text(row: Row) -> str:
        words = " ".join(filter(None, row.cells))
        return f"{row.line} ({quoted(words if len(words) <= 30 else words[:27] + '...')})"

    if len(rows) > MOST_QUOTED:
        return (f"skipped lines {listed(spans([row.line for row in rows]))}",)
    return (f"skipped line{'s' * (len(rows) > 1)} {listed(map(text, rows))}",) if rows else ()


def spans(numbers: Sequence[int]) -> list[str]:
    """1, 2, 3, 7 as `1-3` and `7`."""
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) != 1) + 1)
    return [f"{run[0]}-{run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs]
