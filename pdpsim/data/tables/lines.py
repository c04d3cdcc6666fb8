"""Cutting lines of text into cells."""

import csv
import re
from collections.abc import Iterable
from itertools import islice

from pdpsim.base import limits
from pdpsim.data.tables.cells import is_value

SPACE, BAR = " ", "|"
SEQUENCE_MARK = re.compile(r"[\s\"']*(-{3,}|—-*|–-+)[\s\"',;]*(#.*)?")
QUOTED_OR_WORD = re.compile(r"[\"“]([^\"“”]*)[\"”]|(\||[^\s|]+)")
TRAILING_COMMENT = re.compile(r"\s#\s[^\"]*$")
OPEN_QUOTE, CLOSE_QUOTE = re.compile(r'(^|[,;\t])"[^"]*$'), re.compile(r'^[^"]*"([,;\t]|$)')
SAMPLE_ROWS = 50  # at each end of a file
MOST_CELL_LINES = 20

csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_LENGTH))


def split(line: str, separator: str) -> list[str]:
    """The cells of a line that has no comment, without the empty ones at its end."""
    if separator == SPACE:
        if '"' in line or BAR in line or "“" in line:
            return [in_quotes or word for in_quotes, word in QUOTED_OR_WORD.findall(line)]
        return line.split()
    if '"' in line or "“" in line:
        line = re.sub("[“”]", '"', line)
        return trimmed(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
    return trimmed(line.split(separator))


def trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def uncommented(line: str, separator: str) -> str:
    if separator == SPACE:
        return line.partition("#")[0]
    return "" if is_comment(line, separator) else TRAILING_COMMENT.sub("", line)


def is_comment(line: str, separator: str) -> bool:
    """`# a note` is one, but not a pattern named #1, nor a spreadsheet's #N/A or #DIV/0!."""
    cell = rf'\s*"?#(\d*|N/A|NV|[A-ZÄÖÜ/0_]+[!?])"?({separator}|$)'
    return bool(re.match(r'\s*"?#', line)) and (not re.match(cell, line) or line.strip() == "#")


def find_separator(lines: list[str], tabular: bool) -> str:
    """The one that cuts the lines into the most values, and the fewest scraps of them.

    `tabular` is for a file that is named as a spreadsheet's export is.
    """

    def first_of(each: Iterable[str]) -> list[str]:
        filled = (line[:1000] for line in each if line.strip(" \t,;") and line[:2] != "# ")
        return list(islice(filled, SAMPLE_ROWS))

    def merit(separator: str) -> tuple[int, bool]:
        rows = [split(uncommented(line, separator), separator) for line in sample]
        cells = [cell for row in rows for cell in row]
        values = sum(map(is_value, cells))
        scraps = sum(
            not is_value(cell) and bool(re.search(r"\d[,;\s]|[,;\s]\d", cell)) for cell in cells
        )
        # Tabs that only line columns up are white space; between cells, each one counts.
        even = len({len(row) for row in rows if any(map(is_value, row))}) <= 1
        return values - scraps, separator == SPACE or tabular or even

    sample = first_of(lines) + first_of(reversed(lines))
    marks = sorted("\t;,", key=lambda mark: -sum(mark in line for line in sample))
    best = max([*(m for m in marks if any(m in line for line in sample)), SPACE], key=merit)
    # In a .csv or .tsv whose rows all have one separator, spaces are part of the cells.
    rows = [line for line in sample if re.search(r"\d", line)]
    most_have_it = 2 * sum(marks[0] in row for row in rows) > len(rows)
    return marks[0] if best == SPACE and tabular and most_have_it and marks[0] != "," else best


def with_quoted_breaks_joined(lines: list[str]) -> list[str]:
    """A spreadsheet's cell may hold line breaks. Empty lines keep the count of lines right."""
    for first, line in enumerate(lines):
        if line.count('"') % 2 and OPEN_QUOTE.search(line) and not line.lstrip().startswith("#"):
            ahead = lines[first + 1 : first + MOST_CELL_LINES]
            count = next((k for k, rest in enumerate(ahead, 1) if rest.count('"') % 2), 0)
            if count and CLOSE_QUOTE.search(ahead[count - 1]):
                lines[first : first + count + 1] = [" ".join([line, *ahead[:count]]), *[""] * count]
    return lines
