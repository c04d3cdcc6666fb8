"""From rows of cells to a table: titles dropped, the header found, wrapped patterns joined."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

import numpy as np

from pdpsim import limits
from pdpsim.data.cells import (
    BAR,
    SAMPLE_ROWS,
    SEQUENCE_MARK,
    SPACE,
    Row,
    cut_rows,
    is_value,
)
from pdpsim.data.headings import find_header, split_heading
from pdpsim.data.patterns import Expected
from pdpsim.engine.packs import Flags
from pdpsim.errors import PdpsimError, counted, quoted
from pdpsim.notation import shortest


@dataclass(frozen=True)
class Table:
    source: str
    separator: str
    header: list[str]  # empty, or one name for each column
    columns: list[Any]  # each is a sequence of cells, or an array of values already read
    resets: Flags
    lines: Sequence[int]
    places: Sequence[int]  # each column's number in the file, from 1

    def at(self, row: int) -> str:
        return f"{self.source}:{self.lines[row]}"

    def is_read(self, index: int) -> bool:
        column = self.columns[index]
        return isinstance(column, np.ndarray) and column.dtype == float

    def texts(self, index: int) -> list[str]:
        if self.is_read(index):
            return [shortest(value) for value in self.columns[index]]
        return [normalize("NFC", cell.strip()) for cell in self.columns[index]]

    def holds_values(self, index: int) -> bool:
        """Mostly: one mistyped number does not make a column of names."""
        if self.is_read(index):
            return True
        sample = self.columns[index][:: len(self.resets) // 200 + 1]
        return 2 * sum(is_value(cell.strip()) for cell in sample) > len(sample)


def make_table(rows: list[Row], separator: str, expected: Expected, source: str) -> Table:
    rows, places = without_empty_columns(rows, separator)
    heading, body = split_heading(rows, separator, expected)
    if not body:
        example = "Each row should be a name, the inputs and the targets, like `p01 0 1 1`."
        raise PdpsimError(f"there are no patterns here. {example}", f"{source}:1")
    if separator == SPACE:
        body = named_alike(unwrapped(body, expected), expected)
    body = [without_bars(row, expected, source) for row in body]
    header = find_header(heading, body, separator, expected)
    spreadsheet = bool(header and header[0]) and separator != SPACE
    width = len(header) if spreadsheet else check_widths(body, separator, expected, source)
    header = header if len(header) == width else []
    if heading and heading[0].reset:
        body[0] = body[0]._replace(reset=True)
    limits.check(len(body) * expected.size, limits.PATTERN_CELLS, "values", source)
    columns = list(zip(*(row.cells + [""] * (width - len(row.cells)) for row in body), strict=True))
    resets = np.array([row.reset for row in body])
    places += range(len(places) + 1, width + 1)
    return Table(source, separator, header, columns, resets, [row.line for row in body], places)


def without_empty_columns(rows: list[Row], separator: str) -> tuple[list[Row], list[int]]:
    """A margin or a gap between inputs and targets: empty in every row but a title."""
    if separator == SPACE:
        return rows, []
    full = [row for row in rows if sum(map(bool, row.cells)) > 1] or rows
    first_data = next((k for k, row in enumerate(full) if any(map(is_value, row.cells))), 0)
    used = sorted(
        {k for row in full[max(first_data - 1, 0) :] for k, c in enumerate(row.cells) if c}
    )
    if len(used) <= (used[-1] if used else -1):
        rows = [
            row._replace(cells=[row.cells[k] for k in used if k < len(row.cells)] or row.cells)
            for row in rows
        ]
    return rows, [k + 1 for k in used]


def unwrapped(body: list[Row], expected: Expected) -> list[Row]:
    """A named pattern that is short goes on in the unnamed lines below it."""
    joined: list[Row] = []
    missing = 0
    numbered = len(body) > 1 and len(body[0].cells) == 1 < len(body[1].cells) < expected.size
    for row in body:
        count = len(row.cells) - row.cells.count(BAR)
        named = not is_value(row.cells[0]) and row.cells[0] != BAR
        named |= numbered and not missing and count == 1
        if missing >= count and not named and not row.reset:
            joined[-1].cells.extend(row.cells)
            missing -= count
        else:
            joined.append(row._replace(cells=list(row.cells)))
            labelled = count > 1 and not is_value(row.cells[-1]) and row.cells[-1] != BAR
            missing = expected.size + 1 - count if named and not labelled else 0
    return joined


def named_alike(body: list[Row], expected: Expected) -> list[Row]:
    """Where only some patterns have names, the others get an empty one."""
    named = [not is_value(row.cells[0]) and row.cells[0] != BAR for row in body]
    lengths = {len(row.cells) for row, has_name in zip(body, named, strict=True) if has_name}
    if not lengths or all(named):
        return body
    lengths -= {expected.size}  # that is a whole pattern with no name
    return [
        # A row as long as the named ones has a name too, such as 010.
        row if has_name or len(row.cells) in lengths else row._replace(cells=["", *row.cells])
        for row, has_name in zip(body, named, strict=True)
    ]


def without_bars(row: Row, expected: Expected, source: str) -> Row:
    if BAR not in row.cells:
        return row
    if row.cells.count(BAR) == 1:
        place = row.cells.index(BAR)
        after, named = row.cells[place + 1 :], not is_value(row.cells[0])
        labelled = len(after) == 1 and not is_value(after[0])
        fits = place - expected.inputs.size in ((1,) if named else (0, 1))
        if not (named and place == 1) and not (
            fits and (labelled or len(after) in (0, expected.outputs.size))
        ):
            found = f"{place - named} before the | and {len(after)} after it"
            message = f"expected {expected}, but found {found}. Mend the row, or the layer sizes."
            raise PdpsimError(message, f"{source}:{row.line}")
    return row._replace(cells=[cell for cell in row.cells if cell != BAR])


def check_widths(body: list[Row], separator: str, expected: Expected, source: str) -> int:
    widths = Counter(len(row.cells) for row in body)
    named = not is_value(body[0].cells[0])
    width = expected.size + named
    if width not in widths or (len(widths) > 1 and widths[max(widths)] > widths[width]):
        width = max(widths, key=lambda each: (widths[each], each))
    for row in body:
        if len(row.cells) != width:
            has_name = not is_value(row.cells[0])
            values = row.cells[has_name:]
            good = next(other for other in body if len(other.cells) == width)
            needed = width - (not is_value(good.cells[0]))
            fits = f" ({expected})" if needed == expected.size else ", as in the other rows"
            message = f"expected {counted(needed, 'value')}{fits}, but found {len(values)}"
            if separator != SPACE and len(row.cells) < width:
                message += f": column {len(row.cells) + 1} is empty"
            word = next((cell for cell in values if cell and not is_value(cell)), None)
            remedy = "Mend the row, and write * for a target to ignore."
            if word:
                remedy = (
                    f"{quoted(word)} is not a number. Begin a note with #; quote a name with"
                    " spaces."
                )
            raise PdpsimError(f"{message}. {remedy}", f"{source}:{row.line}")
    return width


def quick_table(
    lines: list[str], separator: str, expected: Expected, source: str, has_marks: bool
) -> Table | None:
    """A long, regular file, cut by NumPy's parser. None if anything needs a closer look."""
    head = cut_rows(lines[: 2 * SAMPLE_ROWS], separator, 1)
    sample = make_table(head, separator, expected, source)
    first = next(row for row in head if row.line == sample.lines[0])
    if len(first.cells) - first.cells.count(BAR) != len(sample.columns):
        return None
    body, marks = lines[first.line - 1 :], []
    if has_marks:
        body = [line for line in body if line.strip() and not line.lstrip().startswith("#")]
        marks = [k for k, line in enumerate(body) if "--" in line and SEQUENCE_MARK.fullmatch(line)]
        for k in marks:
            body[k] = ""
    texts = iter(needs_text(sample, index, expected) for index in range(len(sample.columns)))
    kinds = ["O" if cell == BAR or next(texts) else "f8" for cell in first.cells]
    for attempt in (kinds, ["O"] * len(kinds)):
        try:
            records = np.loadtxt(
                body,
                dtype=[(str(k), kind) for k, kind in enumerate(attempt)],
                delimiter=None if separator == SPACE else separator,
                comments="#" if separator == SPACE else None,
                quotechar='"',
                ndmin=1,
            )
            break
        except ValueError:
            continue
    else:
        return None
    columns = [records[str(k)] for k, cell in enumerate(first.cells) if cell != BAR]
    resets = np.zeros(len(records) + 1, dtype=bool)
    resets[np.array(marks, dtype=int) - np.arange(len(marks))] = True
    resets[0] = sample.resets[0]
    if not all(column.dtype == object or np.isfinite(column).all() for column in columns):
        return None
    return Table(
        source, separator, sample.header, columns, resets[:-1], range(len(records)), sample.places
    )


def needs_text(sample: Table, index: int, expected: Expected) -> bool:
    """Names such as 010 must be kept as typed, and NumPy reads only plain numbers."""
    if index == 0 and len(sample.columns) > expected.size:
        return True
    try:
        np.array(sample.columns[index], dtype=float)
    except ValueError:
        return True
    return False
