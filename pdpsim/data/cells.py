"""Cutting a text file into rows of cells, and reading a cell's value."""

import csv
import math
import re
from functools import lru_cache
from typing import NamedTuple

from pdpsim.notation import MINUS_SIGNS, read_number

SPACE = " "
SHORTHANDS = {"+": 1.0, "-": -1.0, ".": 0.0, "*": math.nan, "true": 1.0, "false": 0.0}
SEQUENCE_MARK = re.compile(r"[\s\"']*(-{3,}|—-*|–-+)[\s\"',;]*(#.*)?")
QUOTED_OR_WORD = re.compile(r"[\"“]([^\"“”]*)[\"”]|(\||[^\s|]+)")
TRAILING_COMMENT = re.compile(r"\s#\s[^\"]*$")
SAMPLE_ROWS = 60


class Row(NamedTuple):
    line: int
    cells: list[str]
    reset: bool  # a line --- stands before it


@lru_cache(maxsize=1 << 16)
def value_of(cell: str) -> float | None:
    """NaN for `*`; None if the cell is no value."""
    text = cell.translate(MINUS_SIGNS).lower()
    if text in SHORTHANDS:
        return SHORTHANDS[text]
    if text.endswith("%"):
        percent = read_number(text[:-1])
        return None if percent is None else percent / 100
    return read_number(text.removeprefix("'"))  # a spreadsheet's mark for "keep this as text"


def is_value(cell: str) -> bool:
    return value_of(cell) is not None


def split(line: str, separator: str) -> list[str]:
    if separator == SPACE:
        line = line.partition("#")[0]
        if '"' in line or "|" in line or "“" in line:
            return [in_quotes or word for in_quotes, word in QUOTED_OR_WORD.findall(line)]
        return line.split()
    if "#" in line:
        line = "" if is_comment(line, separator) else TRAILING_COMMENT.sub("", line)
    cells = line.split(separator)
    if '"' in line or "“" in line:
        line = re.sub("[“”]", '"', line[: csv.field_size_limit()])
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return trimmed(cells)


def is_comment(line: str, separator: str) -> bool:
    """`#1,0,1,1` is a pattern named #1, and `# a note` a comment."""
    return bool(re.match(r'\s*"?#', line)) and not re.match(rf'\s*"?#\d+"?{separator}', line)


def trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def find_separator(lines: list[str], tabular: bool) -> str:
    """The one that cuts the lines into the most values, and the fewest scraps of them."""
    sample = [line[:5000] for line in lines[:SAMPLE_ROWS] + lines[SAMPLE_ROWS:][-SAMPLE_ROWS:]]

    def merit(separator: str) -> tuple[int, bool]:
        rows = [split(line, separator) for line in sample]
        cells = [cell for row in rows for cell in row]
        values = sum(map(is_value, cells))
        scraps = sum(
            not is_value(cell) and bool(re.search(r"\d[,;\s]|[,;\s]\d", cell)) for cell in cells
        )
        # Tabs that only line columns up are white space; between cells, each one counts.
        even = len({len(row) for row in rows if any(map(is_value, row))}) == 1
        return values - scraps, separator == SPACE or tabular or even

    present = [mark for mark in "\t;," if any(mark in line for line in sample)]
    return max([*present, SPACE], key=merit)


def cut_rows(lines: list[str], separator: str, first_line: int) -> list[Row]:
    rows, reset = [], False
    for number, line in enumerate(lines, first_line):
        if SEQUENCE_MARK.fullmatch(line):
            reset = True
        elif cells := split(line, separator):
            rows.append(Row(number, cells, reset))
            reset = False
    return rows
