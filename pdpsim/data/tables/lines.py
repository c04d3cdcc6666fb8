"""Cutting lines of text into cells."""

import csv
import re
from collections.abc import Iterable
from itertools import islice

from pdpsim.base import limits
from pdpsim.data.tables.cells import is_value

SPACE = " "  # as a separator, it stands for any run of white space
BAR = "|"  # may stand between a row's inputs and its targets
SEQUENCE_MARK = re.compile(r"[\s\"']*(-{3,}|—-*|–-+)[\s\"',;]*(#.*)?")  # a line such as ---
QUOTED_OR_WORD = re.compile(r"[\"“]([^\"“”]*)[\"”]|(\||[^\s|]+)")
TRAILING_COMMENT = re.compile(r"\s#\s[^\"]*$")
OPEN_QUOTE = re.compile(r'(^|[,;\t])"[^"]*$')
CLOSE_QUOTE = re.compile(r'^[^"]*"([,;\t]|$)')
DIGIT_BESIDE_SEPARATOR = re.compile(r"\d[,;\s]|[,;\s]\d")
SAMPLE_ROWS = 50  # So many rows at each end of a file show how it is laid out.
SAMPLE_CHARACTERS = 1000  # of each line, in looking for the separator
MOST_CELL_LINES = 20  # that one quoted cell may run over

csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_LENGTH))


def split(line: str, separator: str) -> list[str]:
    """Return the cells of a line that has no comment, without the empty ones at its end."""
    if separator == SPACE:
        if '"' in line or BAR in line or "“" in line:
            return [in_quotes or word for in_quotes, word in QUOTED_OR_WORD.findall(line)]
        return line.split()
    if '"' in line or "“" in line:
        line = re.sub("[“”]", '"', line)
        return trimmed(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
    return trimmed(line.split(separator))


def trimmed(cells: list[str]) -> list[str]:
    """Return the cells stripped of white space, and without the empty ones at the end."""
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def uncommented(line: str, separator: str) -> str:
    """Return the line without its comment, which begins with #."""
    if separator == SPACE:
        return line.partition("#")[0]
    return "" if is_comment(line, separator) else TRAILING_COMMENT.sub("", line)


def is_comment(line: str, separator: str) -> bool:
    """True if the whole line is a comment, such as `# a note`.

    A line is not one if its first cell is a name such as #1, or a spreadsheet's #N/A or #DIV/0!.
    """
    if not re.match(r'\s*"?#', line):
        return False
    first_cell = rf'\s*"?#(\d*|N/A|NV|[A-ZÄÖÜ/0_]+[!?])"?({separator}|$)'
    return not re.match(first_cell, line) or line.strip() == "#"


def find_separator(lines: list[str], tabular: bool) -> str:
    """Return the separator that best cuts the lines into values: a tab, `;`, `,` or SPACE.

    `tabular` is True for a file that is named as a spreadsheet's export is, .csv or .tsv.
    """
    sample = first_filled(lines) + first_filled(reversed(lines))
    by_frequency = sorted("\t;,", key=lambda mark: -sum(mark in line for line in sample))
    present = [mark for mark in by_frequency if any(mark in line for line in sample)]
    best = max([*present, SPACE], key=lambda mark: separator_merit(mark, sample, tabular))
    commonest = by_frequency[0]
    if best == SPACE and tabular and commonest != ",":
        # In a .csv or .tsv whose rows mostly have one separator, spaces are part of the cells.
        with_digits = [line for line in sample if re.search(r"\d", line)]
        if 2 * sum(commonest in line for line in with_digits) > len(with_digits):
            return commonest
    return best


def first_filled(lines: Iterable[str]) -> list[str]:
    """Return the beginnings of the first few lines that are neither blank nor comments."""
    filled = (line for line in lines if line.strip(" \t,;") and not line.startswith("# "))
    return [line[:SAMPLE_CHARACTERS] for line in islice(filled, SAMPLE_ROWS)]


def separator_merit(separator: str, lines: list[str], tabular: bool) -> tuple[int, bool]:
    """Return how well a separator cuts the lines, as a key to sort by.

    The first member is the number of values, less the number of cells that look badly cut, as
    `1;0` does. The second breaks a tie, and is False if the rows come out suspiciously uneven.
    """
    rows = [split(uncommented(line, separator), separator) for line in lines]
    cells = [cell for row in rows for cell in row]
    values = [cell for cell in cells if is_value(cell)]
    badly_cut = [c for c in cells if not is_value(c) and DIGIT_BESIDE_SEPARATOR.search(c)]
    # Tabs that only line columns up give uneven rows, and are better taken as white space.
    widths = {len(row) for row in rows if any(map(is_value, row))}
    return len(values) - len(badly_cut), separator == SPACE or tabular or len(widths) <= 1


def join_quoted_breaks(lines: list[str]) -> None:
    """Join, in place, the lines of each quoted cell that holds line breaks.

    Empty lines are left in place of the joined ones, so that later lines keep their numbers.
    """
    for first, line in enumerate(lines):
        if line.count('"') % 2 and OPEN_QUOTE.search(line) and not line.lstrip().startswith("#"):
            rest = rest_of_quote(lines[first + 1 : first + MOST_CELL_LINES])
            lines[first] = " ".join([line, *rest])
            lines[first + 1 : first + 1 + len(rest)] = [""] * len(rest)


def rest_of_quote(following: list[str]) -> list[str]:
    """Return the lines up to the one that closes an open quote; or none, if no line closes it."""
    for count, line in enumerate(following, 1):
        if line.count('"') % 2:
            return following[:count] if CLOSE_QUOTE.search(line) else []
    return []
