"""Putting a page on the terminal. Users' text is never read as markup.

Functions that take `styled` yield lines of rich's `Text` if it is true, and of `str` if not.
"""

import re
import sys
from collections.abc import Iterator, Mapping
from functools import cache

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from pdpsim.base.notation import visible
from pdpsim.display.page import BAD, GOOD, QUIET, STRONG, Column, Page, Paragraph, Table, Verbatim

STYLES = {GOOD: "bold green", BAD: "bold yellow", QUIET: "dim", STRONG: "bold", "": ""}
SIGN_STYLES = {1: "cyan", -1: "bright_red", 0: ""}
MOST_STYLED_CELLS = 20_000  # rich takes about a second for these; beyond, the text is plain

GAP = 2  # spaces between two columns
GROUP_GAP = 3  # spaces between two groups of columns
# A name in a table is cut to half the terminal's width, but within these bounds.
LEAST_NAME_WIDTH = 8
MOST_NAME_WIDTH = 32
LEAST_PARAGRAPH_WIDTH = 10

# A line is not broken within a short `key: value` that is to be typed, nor between a unit and
# its activation, as in "o3 .80". While a paragraph is wrapped, GLUE stands in for those spaces.
UNBREAKABLE = re.compile(r"`\w+: [^`]{1,24}`|(?<=\w) 1?\.\d\d(?=[,; ])")
GLUE = "\ue000"

BLANK_BRAILLE = 0x2800  # the first of the 256 characters of dots, in which charts are drawn

SizedColumn = tuple[Column, int]  # a column, and the width of its widest cell or its heading


class Screen(Console):
    """A rich console that leaves a broken pipe for the command to deal with."""

    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # rich would exit, with a status of its own


def console(stderr: bool = False) -> Console:
    """Return a console on stdout, or on stderr, that prints text as it is given."""
    stream = sys.stderr if stderr else sys.stdout
    # On Windows, rich would take a file or a pipe for an old console, and wrap a column sooner.
    legacy = None if stream.isatty() else False
    return Screen(stderr=stderr, markup=False, emoji=False, highlight=False, legacy_windows=legacy)


def show(page: Page) -> None:
    """Print a page on stdout, in colour if the terminal has colour."""
    screen = console()
    for line in page_lines(page, screen.width, styled=screen.color_system is not None):
        if isinstance(line, str):
            sys.stdout.write(f"{line}\n")
        else:
            screen.print(line, soft_wrap=True)


def page_lines(page: Page, width: int, styled: bool) -> Iterator[Text | str]:
    """Yield the lines of a page, for a terminal of this width.

    A blank line comes before a table, and after a table or verbatim lines.
    """
    for index, part in enumerate(page):
        if index > 0 and (isinstance(part, Table) or not isinstance(page[index - 1], Paragraph)):
            yield ""
        if isinstance(part, Verbatim):
            yield from (drawable(visible(line)).rstrip() for line in part.lines)
        elif isinstance(part, Table):
            yield from table_lines(part, width, styled)
        else:
            yield from paragraph_lines(part, width, styled)


def paragraph_lines(paragraph: Paragraph, width: int, styled: bool) -> Iterator[Text | str]:
    """Yield the lines of a wrapped paragraph, with its label in the margin of the first."""
    margin = visible(paragraph.hanging)
    glued = UNBREAKABLE.sub(lambda match: match[0].replace(" ", GLUE), visible(paragraph.text))
    for line in Text(glued).wrap(console(), max(LEAST_PARAGRAPH_WIDTH, width - len(margin))):
        text = (margin + line.plain.replace(GLUE, " ")).rstrip()
        yield Text(text, STYLES[paragraph.tone]) if styled else text
        margin = " " * len(margin)


def table_lines(table: Table, width: int, styled: bool) -> Iterator[Text | str]:
    """Yield the lines of a table.

    A table that is too wide goes in several blocks, one below another. No number is cut short.
    """
    if table.title:
        yield from paragraph_lines(Paragraph(table.title, STRONG), width, styled)
    name_width = max(LEAST_NAME_WIDTH, min(MOST_NAME_WIDTH, width // 2))
    columns = [sized_column(column, name_width) for column in table.columns]
    if len(table.columns) * len(table.columns[0].cells) > MOST_STYLED_CELLS:
        styled = False
    fixed = columns[: table.fixed]
    rest = columns[table.fixed :]
    while True:
        count = columns_in_next_block(fixed, rest, width)
        yield from block_lines(fixed + rest[:count], styled)
        rest = rest[count:]
        if not rest:
            return
        yield ""


def sized_column(column: Column, name_width: int) -> SizedColumn:
    """Return the column with its names made safe and cut to `name_width`, and its width."""

    def shortened(name: str) -> str:
        name = visible(name)
        if cell_len(name) <= name_width:
            return name
        return set_cell_size(name, name_width - len("...")) + "..."

    column = column._replace(heading=shortened(column.heading), group=shortened(column.group))
    if column.kind == "text":
        column = column._replace(cells=[shortened(cell) for cell in column.cells])
        # cell_len is the width on screen, where a character may take two places.
        widest = max(map(cell_len, column.cells), default=0)
    else:
        widest = max(map(len, column.cells), default=0)
    return column, max(cell_len(column.heading), widest)


def columns_in_next_block(fixed: list[SizedColumn], rest: list[SizedColumn], width: int) -> int:
    """Return how many of `rest` go beside the fixed columns: as many as have room, or else one.

    Columns that belong together are not parted, if the block after has room for them all.
    """

    def has_room_for(columns: list[SizedColumn]) -> bool:
        return sum(spaced_widths(fixed + columns)) <= width

    count = min(1, len(rest))
    while count < len(rest) and has_room_for(rest[: count + 1]):
        count += 1
    if count == len(rest):
        return count

    # The first column that has no room may have companions, which can wait for it.
    labels = [column.together or column.group for column, _ in rest]
    label = labels[count]
    first = labels.index(label)
    if label and first > 0 and has_room_for(rest[first : first + labels.count(label)]):
        return first
    return count


def spaced_widths(columns: list[SizedColumn]) -> list[int]:
    """Return each column's width, counting the gap before it.

    If a group's heading is wider than its columns, the first of them is widened to make room.
    """
    widths: list[int] = []
    group_start = 0
    for index, (column, width) in enumerate(columns):
        if index == 0:
            gap = 0
        elif column.group != columns[index - 1][0].group:
            gap = GROUP_GAP
            group_start = index
        else:
            gap = GAP
        widths.append(gap + width)

        ends_group = index + 1 == len(columns) or columns[index + 1][0].group != column.group
        if ends_group:
            room = sum(widths[group_start:])
            if group_start > 0:
                room -= GROUP_GAP
            widths[group_start] += max(0, cell_len(column.group) - room)
    return widths


def block_lines(block: list[SizedColumn], styled: bool) -> Iterator[Text | str]:
    """Yield the lines of one block of a table: its groups, its headings, a rule, and its rows."""
    widths = spaced_widths(block)
    columns = [column for column, _ in block]
    headings = ""
    padded_columns = []
    for (column, own_width), width in zip(block, widths, strict=True):
        heading, *cells = padded([column.heading, *column.cells], column.kind, own_width, width)
        headings += heading
        padded_columns.append(cells)

    head = [
        (groups_line(columns, widths), "dim"),
        (headings.rstrip(), "bold"),
        (drawable("─") * sum(widths), "dim"),
    ]
    for line, style in head:
        if line:
            yield Text(line, style) if styled else line
    for row in zip(*padded_columns, strict=True):
        if styled:
            yield coloured_by_sign(columns, row)
        else:
            yield "".join(row).rstrip()


def padded(cells: list[str], kind: str, own_width: int, width: int) -> list[str]:
    """Pad a column's cells to `width`, which is its own width and the gap before it.

    Text is aligned on the left, after the gap, and numbers are aligned on the right.
    """
    if kind == "text":
        gap = " " * (width - own_width)
        return [gap + cell + " " * (own_width - cell_len(cell)) for cell in cells]
    # cell_len is slow, and only a cell that is not ASCII needs it.
    return [
        cell.rjust(width) if cell.isascii() else " " * (width - cell_len(cell)) + cell
        for cell in cells
    ]


def groups_line(columns: list[Column], widths: list[int]) -> str:
    """Return the line that has each group's heading above the first of its columns."""
    line = ""
    for index, column in enumerate(columns):
        if column.group and (index == 0 or column.group != columns[index - 1].group):
            start = 0 if index == 0 else sum(widths[:index]) + GROUP_GAP
            line += " " * (start - cell_len(line)) + column.group
    return line


def coloured_by_sign(columns: list[Column], row: tuple[str, ...]) -> Text:
    """Join the cells of a row, with those of signed columns in the colours of their signs."""
    styles = [SIGN_STYLES[column.sign_of(cell)] for column, cell in zip(columns, row, strict=True)]
    return Text.assemble(*zip(row, styles, strict=True))


@cache
def ascii_stand_ins() -> Mapping[int, int | str]:
    """Return a table for `str.translate`, from each drawing character to one in ASCII."""
    dots = {BLANK_BRAILLE + bits: "*" if bits else " " for bits in range(256)}
    return dots | str.maketrans("─│┌└├┤┬┴┼┐┘█░·●○…", "-|+++++++++#:.#o~")


def drawable(line: str) -> str:
    """Return the line, with ASCII for its drawing characters if the terminal is not Unicode."""
    is_unicode = (sys.stdout.encoding or "utf").lower().startswith("utf")
    return line if is_unicode else line.translate(ascii_stand_ins())
