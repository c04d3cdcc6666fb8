"""Cutting a text file into rows of cells, and reading a cell's value."""

import csv
import math
import re
from functools import lru_cache
from typing import NamedTuple

from pdpsim.notation import MINUS_SIGNS, read_number

SPACE, BAR = " ", "|"
SHORTHANDS = {"+": 1.0, "-": -1.0, ".": 0.0, "*": math.nan, "true": 1.0, "false": 0.0}
SEQUENCE_MARK = re.compile(r"[\s\"']*(-{3,}|—-*|–-+)[\s\"',;]*(#.*)?")
QUOTED_OR_WORD = re.compile(r"[\"“]([^\"“”]*)[\"”]|(\||[^\s|]+)")
TRAILING_COMMENT = re.compile(r"\s#\s[^\"]*$")
OPEN_QUOTE, CLOSE_QUOTE = re.compile(r'(^|[,;\t])"[^"]*$'), re.compile(r'^[^"]*"([,;\t]|$)')
SAMPLE_ROWS, MOST_CELL_LINES = 60, 20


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
    """`# a note` is one, but not a pattern named #1, nor a spreadsheet's #N/A or #DIV/0!."""
    cell = rf'\s*"?#(\d*|N/A|NV|[A-ZÜ/0]+[!?])"?{separator}'
    return bool(re.match(r'\s*"?#', line)) and not re.match(cell, line)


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
    best = max([*present, SPACE], key=merit)
    # In a .csv or .tsv whose rows all have tabs, spaces are part of the cells.
    rows = [line for line in sample if re.search(r"\d", line)][1:]
    tabbed = tabular and bool(rows) and all("\t" in row for row in rows)
    return "\t" if best == SPACE and tabbed else best


def with_quoted_breaks_joined(lines: list[str]) -> list[str]:
    """A spreadsheet's cell may hold line breaks. Empty lines keep the count of lines right."""
    for first, line in enumerate(lines):
        if line.count('"') % 2 and OPEN_QUOTE.search(line) and not line.lstrip().startswith("#"):
            ahead = lines[first + 1 : first + MOST_CELL_LINES]
            count = next((k for k, rest in enumerate(ahead, 1) if rest.count('"') % 2), 0)
            if count and CLOSE_QUOTE.search(ahead[count - 1]):
                lines[first : first + count + 1] = [" ".join([line, *ahead[:count]]), *[""] * count]
    return lines


def cut_rows(lines: list[str], separator: str, first_line: int) -> list[Row]:
    rows, reset = [], False
    for number, line in enumerate(lines, first_line):
        if SEQUENCE_MARK.fullmatch(line):
            reset = True
        elif cells := split(line, separator):
            rows.append(Row(number, cells, reset))
            reset = False
    return rows
