"""Patterns that are drawn in rows, for a layer that has a `shape`. Blank lines divide them.

T           a name, which is optional
###         marks, or else numbers
.#.
.#.
1 0         the targets; they may also follow the name, or stand beside the rows
"""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, counted, quoted
from pdpsim.base.notation import shortest
from pdpsim.data.coding import INPUTS, NAME, TARGETS, Expected, Side
from pdpsim.data.formats.signs import SIGN_LENGTH
from pdpsim.data.tables.cells import IGNORED, is_value
from pdpsim.data.tables.lines import SEQUENCE_MARK, SPACE
from pdpsim.data.tables.table import Table, text_column

OFF = "."
MARKS = re.compile(r"[#*.]+")
DIVIDER = re.compile(r"\||->|=>|→|=|:")  # may stand before the targets
# Unlike a mark, the # of a comment has a word after it.
COMMENT = re.compile(r"(?<!\S)#++(?=(?:\s[^#.*]*?|[^\W\d_])[^\W\d_])")
TARGET_LABEL = re.compile(r"^(?:targets?|outputs?|out|class|label)\s*[:=]", re.IGNORECASE)
NAME_LABEL = re.compile(r"^name\s*[:=]", re.IGNORECASE)
SAMPLE_LINES = 200


class Line(NamedTuple):
    """A line that is neither blank nor a comment."""

    number: int
    text: str
    reset: bool = False  # it follows a sequence mark


class Drawing(NamedTuple):
    """One pattern, with its cells as they are written."""

    line: Line  # its first
    name: str
    inputs: list[str]
    targets: list[str]


def marked_shape(text: str, least_rows: int) -> tuple[int, int] | None:
    """Return the rows and columns of the first drawing in marks near the start of a text."""

    def width(marks: str) -> int:
        return len(marks) if MARKS.fullmatch(marks) else 0

    lines = text[:SIGN_LENGTH].split("\n")[:SAMPLE_LINES]
    rows = (re.sub(r"[\s,;]", "", re.split(r"[^#*.\s,;]", line)[0]) for line in lines)
    for columns, alike in groupby(rows, width):
        run = list(alike)
        marks = set("".join(run))
        if columns > 1 and len(run) >= least_rows and OFF in marks and len(marks) > 1:
            return len(run), columns
    return None


def check_needs_no_shape(text: str, source: str) -> None:
    """Refuse a text that is drawn in marks, as its net has no layer with a `shape`."""
    if shape := marked_shape(text, least_rows=3):
        remedy = f"Give the net one input layer, with `shape: {list(shape)}`."
        raise PdpsimError(f"these patterns seem to be drawn. {remedy}", source) from None


class DrawingReader:
    """Reads a text of drawings, which are all in marks or all in numbers."""

    def __init__(self, text: str, expected: Expected, source: str, first_line: int) -> None:
        assert expected.inputs.shape
        self.text = text
        self.expected = expected
        self.source = source
        self.first_line = first_line
        self.rows, self.columns = expected.inputs.shape
        self.is_marked = marked_shape(text, least_rows=min(self.rows, 2)) is not None

    def looks_drawn(self) -> bool:
        """True if the text has marks, or begins with rows of numbers that are set apart."""
        if self.is_marked:
            return True
        blocks = list(self.blocks(self.text[:SIGN_LENGTH].split("\n")[:SAMPLE_LINES]))
        if self.rows == 1 or not blocks or (len(blocks) == 1 and len(blocks[0]) > self.rows + 2):
            return False
        rows = [line for block in blocks for line in block if self.row_in(line.text)]
        return 2 * len(rows) >= sum(map(len, blocks))

    def blocks(self, lines: list[str]) -> Iterator[list[Line]]:
        """Yield the lines of each pattern, without their comments."""
        block: list[Line] = []
        reset = False
        for number, whole in enumerate(lines, self.first_line):
            is_sequence_mark = bool(SEQUENCE_MARK.fullmatch(whole))
            if is_sequence_mark or not whole.strip(" \t,;"):
                if block:
                    yield block
                    block = []
                reset |= is_sequence_mark
            elif text := self.uncommented(whole).strip(" \t,;"):
                block.append(Line(number, text, reset))
                reset = False
        if block:
            yield block

    def uncommented(self, line: str) -> str:
        """Return a line without its comment. Where # is a mark, a comment must have a letter."""
        if not self.is_marked:
            return line.partition("#")[0]
        row = re.match(rf"(?:[\s,;]*[#*.]){{{self.columns}}}", line)
        comment = COMMENT.search(line, row.end() if row else 0)
        return line[: comment.start()] if comment else line

    def cells_in(self, text: str) -> list[str]:
        """Return the words of a text, with a cell for each mark if the drawings are in marks."""
        words = re.findall(r'"[^"]*"|[^\s;]+', text)
        if len(words) == 1 or text.count(", ") or self.is_marked:  # Commas are not decimal.
            words = re.findall(r'"[^"]*"|[^\s,;]+', text)
        cells = []
        for word in words:
            is_marks = self.is_marked and MARKS.fullmatch(word)
            cells += list(word) if is_marks else [word.strip('"')]
        return cells

    def row_in(self, text: str, is_last: bool = False) -> tuple[list[str], list[str]] | None:
        """Return the cells of a drawn row and of any targets beside it; None if it is no such row.

        Among numbers, targets need a bar before them, except beside the last row.
        """
        left, *right = map(self.cells_in, DIVIDER.split(text, maxsplit=1))
        if 0 < len(left) < self.columns and re.fullmatch(f"[01]{{{self.columns}}}", left[0]):
            left = [*left[0], *left[1:]]
        row = left[: self.columns]
        beside = left[self.columns :]
        if self.is_marked:
            is_too_long = any(map(MARKS.fullmatch, beside[:1])) and not self.expected.outputs.shape
            is_row = all(map(MARKS.fullmatch, row)) and not is_too_long
        else:
            is_row = all(map(is_value, row)) and (is_last or not beside)
        if not is_row or len(row) < self.columns:
            return None
        return row, beside + (right[0] if right else [])

    def drawing_in(self, block: list[Line]) -> Drawing:
        """Return the pattern that some lines hold: any name, the rows, and then any targets."""
        name, targets, lines = self.take_name(block)
        inputs = []
        for count, line in enumerate(lines[: self.rows], 1):
            found = self.row_in(line.text, is_last=count == self.rows)
            if found is None:
                kind = "marks" if self.is_marked else "numbers"
                wanted = f"expected row {count} of {self.rows}, with {self.columns} {kind}"
                raise self.error(f"{wanted}, but found {quoted(line.text)}.", line)
            inputs += found[0]
            targets += found[1]
        if len(lines) < self.rows:
            found_rows = counted(len(lines), "row")
            raise self.error(f"this drawing has {found_rows}, not {self.rows}.", block[0])
        for line in lines[self.rows :]:
            cells = self.cells_in(DIVIDER.sub(" ", TARGET_LABEL.sub("", line.text)))
            is_drawn = self.is_marked and self.row_in(line.text) and set(cells) != {IGNORED}
            if is_drawn and not self.expected.outputs.shape:
                message = f"this drawing has more than {self.rows} rows, or lacks a blank line."
                raise self.error(message, line)
            targets += cells
        return Drawing(block[0], name, inputs, targets)

    def take_name(self, block: list[Line]) -> tuple[str, list[str], list[Line]]:
        """Return a pattern's name, any targets that follow it, and the lines that are left."""
        first, *rest = block
        is_only_marks = self.is_marked and all(map(MARKS.fullmatch, self.cells_in(first.text)))
        if self.row_in(first.text) or is_only_marks:
            return "", [], block
        text = NAME_LABEL.sub("", first.text).strip()
        name, *beside = text.split(maxsplit=1) or [""]
        if beside and self.row_in(beside[0]):
            return name.rstrip(":"), [], [first._replace(text=beside[0]), *rest]
        left, *right = DIVIDER.split(text, maxsplit=1)
        words = self.cells_in(left)
        if right:
            return " ".join(words), self.cells_in(right[0]), rest
        # The line ends in a value for each output, if it has the targets at all.
        count = self.expected.outputs.size or len(words) - 1
        values = words[-count:]
        has_name = len(words) > count
        if count and len(words) > 1 and len(values) == count and all(map(is_value, values)):
            return " ".join(words[:-count]) if has_name else "", values, rest
        return " ".join(words), [], rest

    def error(self, problem: str, line: Line) -> PdpsimError:
        remedy = "Mend the drawing, or the layer's `shape`."
        return PdpsimError(f"{problem} {remedy}", f"{self.source}:{line.number}")

    def table(self) -> Table:
        """Return the table of the drawings, with a column for each unit."""
        limits.check(len(self.text) // 2, limits.PATTERN_VALUES, "values", self.source)
        drawings = [self.drawing_in(block) for block in self.blocks(self.text.split("\n"))]
        self.check_targets(drawings)
        inputs = [drawing.inputs for drawing in drawings]
        targets = [drawing.targets for drawing in drawings]
        if self.is_marked:
            inputs = with_values(inputs, self.expected.inputs)
            if self.expected.outputs.shape or any("#" in row for row in targets):
                targets = with_values(targets, self.expected.outputs)
        names = [drawing.name for drawing in drawings]
        parts = [(INPUTS, cells) for cells in zip(*inputs, strict=True)]
        parts += [(TARGETS, cells) for cells in zip(*targets, strict=True)]
        notes = ["drawn"]
        if not targets[0] and are_classes(names, self.expected):
            parts.append((TARGETS, tuple(names)))
            notes.append("each name is the class")
        if any(names):
            parts.append((NAME, tuple(names)))
        columns = [
            text_column(place, "", cells, role=role, is_numeric=role == INPUTS)
            for place, (role, cells) in enumerate(parts, 1)
        ]
        lines = [drawing.line.number for drawing in drawings]
        resets = np.array([drawing.line.reset for drawing in drawings])
        return Table(self.source, columns, lines, resets, tuple(notes), separator=SPACE)

    def check_targets(self, drawings: list[Drawing]) -> None:
        """Refuse a drawing whose targets are not as many as the first has and the net takes."""
        outputs = self.expected.outputs
        first = len(drawings[0].targets)
        takes_first = first == 0 or (first == 1 and bool(outputs.layers)) or outputs.takes(first)
        wanted = first if takes_first else outputs.size
        for drawing in drawings:
            if len(drawing.targets) != wanted:
                found = counted(len(drawing.targets), "target")
                message = f"this drawing has {found}, and needs {wanted}."
                remedy = "Mend its targets, or add a blank line before the next drawing."
                raise PdpsimError(f"{message} {remedy}", f"{self.source}:{drawing.line.number}")


def with_values(rows: list[list[str]], side: Side) -> list[list[str]]:
    """Return rows of cells in which each mark has become one end of the units' range."""
    low, high = map(shortest, side.ends)
    value_of = {OFF: low, "#": high, "*": high}
    return [[value_of.get(cell, cell) for cell in row] for row in rows]


def are_classes(names: list[str], expected: Expected) -> bool:
    """True if the names of drawings that have no targets match the outputs, one for each."""
    outputs = expected.outputs
    if not all(names) or not outputs.layers:
        return False
    if outputs.names and set(names) <= set(outputs.names):
        return True
    return not expected.coding and len(set(names)) > 1 and outputs.takes(len(set(names)))
