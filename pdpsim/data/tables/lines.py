"""Cutting lines of text into cells."""

import csv
import re
from collections import defaultdict
from contextlib import suppress
from itertools import islice, pairwise

from pdpsim.base import limits
from pdpsim.data.tables.cells import is_value

SPACE = " "  # as a separator, it stands for any run of white space
SEPARATORS = ("\t", ";", ",")  # in the order in which they are tried
BAR = "|"  # may stand between a row's inputs and its targets
SEQUENCE_MARK = re.compile(r"[\s\"']*(-{3,}|—-*|–-+)[\s\"',;]*(#.*)?")  # a line such as ---
QUOTED_OR_WORD = re.compile(r"[\"“]([^\"“”]*)[\"”]|(\||[^\s|]+)")
QUOTED_CELL = re.compile(r'(?<![^\s,;])("[^"]*(""[^"]*)*"|“[^“”\n]*”)(?![^\s,;])')
COMMENT_START = re.compile(r'\s#\s(?=[^"]*$)')  # within a line, and outside any quotes
SAMPLE_ROWS = 50  # So many rows at each end of a file show how it is laid out.
SAMPLE_LINES = 400  # in which to look for the separator; enough to get past long titles
MOST_CELL_LINES = 200  # that one quoted cell may run over

csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_LENGTH))


def split(line: str, separator: str) -> list[str]:
    """Return the cells of a line that has no comment, without the empty ones at its end."""
    if separator == SPACE:
        if '"' in line or BAR in line or "“" in line:
            return [in_quotes or word for in_quotes, word in QUOTED_OR_WORD.findall(line)]
        return line.split()
    if "“" in line and '"' not in line:
        line = re.sub("[“”]", '"', line)
    if '"' in line:
        return trimmed(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
    return trimmed(line.split(separator))


def trimmed(cells: list[str]) -> list[str]:
    """Return the cells stripped of white space, and without the empty ones at the end."""
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def width_of(line: str, separator: str) -> int:
    """Return how many cells a line has, with the empty ones at its end."""
    unquoted = QUOTED_CELL.sub("x", line) if '"' in line or "“" in line else line
    return len(unquoted.split()) if separator == SPACE else unquoted.count(separator) + 1


def uncommented(line: str, separator: str, width: int = 0) -> str:
    """Return the line without its comment. `width` is the table's number of cells, if known."""
    if separator == SPACE:
        return line.partition("#")[0]
    if is_comment(line, separator, width):
        return ""
    for start in COMMENT_START.finditer(line):
        rest = line[: start.start()]
        # A full row's cells are never cut off, as they would be after `Flat # 4`.
        if not width_of(rest, separator) < width == width_of(line, separator):
            return rest
    return line


def is_comment(line: str, separator: str, width: int = 0) -> bool:
    """True if the whole line is a comment, such as `# a note`, and not a row such as `#f00,1,0`."""
    start = re.match(rf'\s*"?#([^\s{separator}]*{separator}?)( ?)', line)
    if not start:
        return False
    first_word, space = start.groups()
    if (space and not first_word) or len(split(line, separator)) == 1:
        return True
    # A row may lack its last cells. It is then told from prose by having no space after its name.
    is_prose = bool(space) or not first_word.endswith(separator)
    return is_prose and width not in (0, width_of(line, separator))


def find_separator(lines: list[str], tabular: bool) -> str:
    """Return the first of tab, `;` and `,` that gives the lines equal numbers of cells; or SPACE.

    A title or a faulty row is unequal whatever cuts it. So the table is taken to be the most lines
    that any separator cuts equally, and its separator is the first that cuts those alike.
    `tabular` is True for a file that is named as a spreadsheet's export is, .csv or .tsv.
    """
    sample = sample_of(lines, tabular)
    table = max((equal_lines(sample, separator) for separator in SEPARATORS), key=len)
    if not table:
        return SPACE
    separator = next(each for each in SEPARATORS if cuts_alike(table, each))
    if not is_in_most(sample, separator) and len(equal_lines(sample, SPACE)) > len(table):
        return SPACE
    if not tabular and is_typed_with_spaces(sample[-SAMPLE_ROWS:], separator):
        return SPACE
    return separator


def sample_of(lines: list[str], tabular: bool) -> list[str]:
    """Return the first lines that are filled, without comments, and with x for each quoted cell."""
    filled = (line for line in lines if line.strip(" \t,;") and not line.startswith("# "))
    top = "\n".join(islice(filled, SAMPLE_LINES))
    unquoted = QUOTED_CELL.sub("x", top).split("\n")
    sample = [COMMENT_START.split(line)[0] for line in unquoted]
    if tabular:
        return sample
    return [line for line in sample if not line.startswith("#")] or sample


def equal_lines(lines: list[str], separator: str) -> list[str]:
    """Return the most lines that a separator cuts into the same number of cells, two or more."""
    groups = defaultdict(list)
    for line in lines:
        width = width_of(line, separator)
        # The comma of a title such as `Trees, Oxford` is not that of the rows such as `0,5;1`.
        is_like_prose = line.count(", ") == width - 1 and separator == ","
        if width > 1:
            groups[width, is_like_prose].append(line)
    widest_first = [groups[key] for key in sorted(groups, reverse=True)]
    return max(widest_first, key=len, default=[])


def cuts_alike(lines: list[str], separator: str) -> bool:
    """True if a separator is in the first line and in most, and cuts half of them equally."""
    is_common = separator in lines[0] and is_in_most(lines, separator)
    return is_common and 2 * len(equal_lines(lines, separator)) >= len(lines)


def is_in_most(lines: list[str], separator: str) -> bool:
    return 2 * sum(separator in line for line in lines) > len(lines)


def table_width(lines: list[str], separator: str) -> int:
    """Return the number of cells that most lines have, or 0 if none has the separator."""
    table = equal_lines(sample_of(lines, tabular=True), separator)
    return width_of(table[0], separator) if table else 0


def is_typed_with_spaces(lines: list[str], separator: str) -> bool:
    """True if spaces separate the values, as in `a 0,5 1`, or tabs only line the columns up."""
    rows = {line: split(line, separator) for line in lines}
    spaced = [line for line in lines if any(map(has_several_values, rows[line]))]
    if 2 * len(spaced) > len(equal_lines(lines, separator)):
        return True
    patterns = spaced + [line for line in lines if any(map(is_value, rows[line]))]
    widths = {width_of(line, separator) for line in patterns}
    filled_widths = {len(rows[line]) for line in patterns}
    return separator == "\t" and len(widths) > 1 and len(filled_widths) > 1


def has_several_values(cell: str) -> bool:
    """True if a cell has two values side by side, and is not one number such as `1 234,5`."""
    are_values = map(is_value, cell.replace(BAR, " ").split())
    return " " in cell and any(map(all, pairwise(are_values))) and not is_value(cell)


def join_quoted_breaks(lines: list[str], separator: str) -> None:
    """Join, in place and with spaces, the lines that the csv module reads as one row.

    Empty lines are left in place of the joined ones, so that later lines keep their numbers.
    """
    for first, line in enumerate(lines):
        if line.count('"') % 2 and not line.lstrip().startswith("# "):
            rest = lines[first : first + MOST_CELL_LINES]
            reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
            with suppress(csv.Error):  # A quote that is never closed spoils only its own line.
                next(reader)
                count = reader.line_num
                lines[first : first + count] = [" ".join(rest[:count])] + [""] * (count - 1)
