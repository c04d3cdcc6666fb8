"""A table from a file in Weka's ARFF format, dense or sparse.

SciPy's reader is not used: it refuses strings, sparse rows and all but ASCII, lets a row that is
too long pass, and gives no line numbers.
"""

import csv
import re
from collections.abc import Iterator

import numpy as np

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, counted
from pdpsim.data.tables.table import Table, text_column

# The groups are a name in single quotes, one in double quotes, a bare one, and the type.
ATTRIBUTE = re.compile(r"""@attribute\s+(?:'(.*?)'|"(.*?)"|([^\s{]+))\s*(.*)""", re.IGNORECASE)
QUOTE = re.compile("['\"]")
# The groups are a column, from 0, and its value.
SPARSE_CELL = re.compile(r"""\s*(\d{1,9})\s+('[^']*'|"[^"]*"|[^,]*?)\s*(?:,|$)""")

NumberedLines = Iterator[tuple[int, str]]


def read_arff(text: str, source: str) -> Table:
    """Return the table that an ARFF file holds, with a column for each @attribute."""
    lines = filled_lines(text)
    attributes = read_attributes(lines)
    defaults = [default_cell(kind) for _, kind in attributes]
    line_numbers, cells = read_data(lines, defaults, source)
    if not cells:
        raise PdpsimError("there are no patterns here. Add rows below @data.", f"{source}:1")
    columns = [
        text_column(k + 1, name, cells[k :: len(attributes)], nominal=is_nominal(kind))
        for k, (name, kind) in enumerate(attributes)
    ]
    resets = np.zeros(len(line_numbers), dtype=bool)
    return Table(source, columns, line_numbers, resets, notes=("ARFF",), separator=",")


def filled_lines(text: str) -> NumberedLines:
    """Yield the number and the text of each line that is neither blank nor a comment."""
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line.strip(",") and line[0] != "%":
            yield number, line


def read_attributes(lines: NumberedLines) -> list[tuple[str, str]]:
    """Take the lines up to @data, and return the name and the type of each @attribute."""
    attributes = []
    for _, line in lines:
        if line.lower().startswith("@data"):
            break
        if match := ATTRIBUTE.match(line):
            attributes.append((match[1] or match[2] or match[3] or "", match[4]))
    return attributes


def is_nominal(kind: str) -> bool:
    """True if an attribute's type is a list of classes, such as {red,green}."""
    return kind.startswith("{")


def default_cell(kind: str) -> str:
    """Return what a cell of this type is if a sparse row leaves it out: the first class, or 0."""
    if not is_nominal(kind):
        return "0"
    classes = kind[1:].partition("}")[0]
    return cells_of(classes)[0]


def read_data(
    lines: NumberedLines, defaults: list[str], source: str
) -> tuple[list[int], list[str]]:
    """Read the lines below @data. Return each row's line number, and all the cells, row by row."""
    width = len(defaults)
    line_numbers = []
    cells: list[str] = []
    for number, line in lines:
        # The limits are compared here first, to save two calls for every line.
        if len(line) > limits.LINE_LENGTH or len(cells) + width > limits.PATTERN_VALUES:
            limits.check(len(line), limits.LINE_LENGTH, "characters in one line", source)
            limits.check(len(cells) + width, limits.PATTERN_VALUES, "values", source)
        row = (
            sparse_cells(line, defaults, f"{source}:{number}") if line[0] == "{" else cells_of(line)
        )
        if len(row) != width:
            wanted = f"expected {counted(width, 'value')}, one for each @attribute"
            remedy = "Mend the row; a missing value is ?."
            raise PdpsimError(f"{wanted}, but found {len(row)}. {remedy}", f"{source}:{number}")
        line_numbers.append(number)
        cells += row
    return line_numbers, cells


def cells_of(line: str) -> list[str]:
    """Return the cells of a dense row, which commas or else white space separate."""
    quote = QUOTE.search(line)
    if not quote:
        line = line.partition("%")[0].strip().rstrip(",")
        if "," in line:
            return line.split(",")
        return line.split() or [""]
    if "," in line:
        separator = ","
    elif "\t" in line:
        separator = "\t"
    else:
        separator = " "
    lines = [line.rstrip("\\")]
    reader = csv.reader(
        lines, delimiter=separator, quotechar=quote[0], escapechar="\\", skipinitialspace=True
    )
    return next(reader)


def sparse_cells(line: str, defaults: list[str], where: str) -> list[str]:
    """Return all the cells of a sparse row, such as {0 1, 2 a}."""
    cells = list(defaults)
    pairs = line[1:].partition("}")[0].strip()
    position = 0
    while position < len(pairs):
        match = SPARSE_CELL.match(pairs, position)
        if not match or int(match[1]) >= len(cells):
            remedy = (
                f"Each pair is a column from 0 to {len(cells) - 1} and its value: {{0 1, 2 a}}."
            )
            raise PdpsimError(f"this sparse row is faulty. {remedy}", where)
        cells[int(match[1])] = match[2].strip("'\"")
        position = match.end()
    return cells
