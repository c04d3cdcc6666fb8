"""Weka's ARFF, dense or sparse.

SciPy's reader is not used: it refuses strings, sparse rows and all but ASCII, lets a row that is
too long pass, and gives no line numbers.
"""

import csv
import re

import numpy as np

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, counted
from pdpsim.data.tables.table import Table, text_column

SIGN = re.compile(r"(?:\s|%[^\n]*\n)*+@relation\b", re.IGNORECASE)
ATTRIBUTE = re.compile(r"""@attribute\s+(?:'(.*?)'|"(.*?)"|([^\s{]+))\s*(.*)""", re.IGNORECASE)
QUOTE = re.compile("['\"]")
SPARSE_CELL = re.compile(r"""\s*(\d{1,9})\s+('[^']*'|"[^"]*"|[^,]*?)\s*(?:,|$)""")


def read_arff(text: str, source: str) -> Table:
    lines = ((n, line.strip()) for n, line in enumerate(text.split("\n"), 1))
    lines = ((n, line) for n, line in lines if line.strip(",") and line[0] != "%")
    headings, firsts, nominal = [], [], []  # a sparse row leaves out each 0, or each first class
    for _, line in lines:
        if line.lower().startswith("@data"):
            break
        if match := ATTRIBUTE.match(line):
            headings.append(match[1] or match[2] or match[3] or "")
            nominal.append(match[4].startswith("{"))
            firsts.append(cells_of(match[4][1:].partition("}")[0])[0] if nominal[-1] else "0")
    numbers, values, width = [], list[str](), len(headings)
    for number, line in lines:
        if len(line) > limits.LINE_LENGTH or len(values) + width > limits.PATTERN_CELLS:
            limits.check(len(line), limits.LINE_LENGTH, "characters in one line", source)
            limits.check(len(values) + width, limits.PATTERN_CELLS, "values", source)
        cells = (
            sparse_cells(line, firsts, f"{source}:{number}") if line[0] == "{" else cells_of(line)
        )
        if len(cells) != width:
            wanted = f"expected {counted(width, 'value')}, one for each @attribute"
            remedy = "Mend the row; a missing value is ?."
            raise PdpsimError(f"{wanted}, but found {len(cells)}. {remedy}", f"{source}:{number}")
        numbers.append(number)
        values += cells
    if not values:
        raise PdpsimError("there are no patterns here. Add rows below @data.", f"{source}:1")
    columns = [
        text_column(k + 1, heading, values[k::width], nominal=nominal[k])
        for k, heading in enumerate(headings)
    ]
    return Table(source, columns, numbers, np.zeros(len(numbers), dtype=bool), ("ARFF",), ",")


def cells_of(line: str) -> list[str]:
    if not (quote := QUOTE.search(line)):
        line = line.partition("%")[0].strip().rstrip(",")
        return line.split(",") if "," in line else line.split() or [""]
    separator = "," if "," in line else "\t" if "\t" in line else " "
    lines = [line.rstrip("\\")]
    reader = csv.reader(
        lines, delimiter=separator, quotechar=quote[0], escapechar="\\", skipinitialspace=True
    )
    return next(reader)


def sparse_cells(line: str, firsts: list[str], where: str) -> list[str]:
    cells, position, inside = list(firsts), 0, line[1:].partition("}")[0].strip()
    while position < len(inside):
        match = SPARSE_CELL.match(inside, position)
        if not match or int(match[1]) >= len(cells):
            remedy = (
                f"Each pair is a column from 0 to {len(cells) - 1} and its value: {{0 1, 2 a}}."
            )
            raise PdpsimError(f"this sparse row is faulty. {remedy}", where)
        cells[int(match[1])], position = match[2].strip("'\""), match.end()
    return cells
