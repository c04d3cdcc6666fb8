"""Putting a page on the terminal. Users' text is never read as markup."""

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
GAP, GROUP_GAP = 2, 3
LONGEST_NAME = 32
SHORT_CODE, GLUE = re.compile(r"`\w+: [^`]{1,24}`|(?<=\w) 1?\.\d\d(?=[,; ])"), "\ue000"
MOST_STYLED_CELLS = 20_000  # rich takes about a second for these; beyond, the text is plain


Sized = tuple[Column, int]  # with its width


class Screen(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # rich would exit, with a status of its own


def console(stderr: bool = False) -> Console:
    # On Windows, rich would take a file or a pipe for an old console, and wrap a column sooner.
    legacy = None if (sys.stderr if stderr else sys.stdout).isatty() else False
    return Screen(stderr=stderr, markup=False, emoji=False, highlight=False, legacy_windows=legacy)


def show(page: Page) -> None:
    screen = console()
    for line in page_lines(page, screen.width, screen.color_system is not None):
        if isinstance(line, str):
            sys.stdout.write(f"{line}\n")
        else:
            screen.print(line, soft_wrap=True)


def page_lines(page: Page, width: int, styled: bool) -> Iterator[Text | str]:
    for index, part in enumerate(page):
        if index and not (isinstance(page[index - 1], Paragraph) and not isinstance(part, Table)):
            yield ""
        if isinstance(part, Verbatim):
            yield from (drawable(visible(line)).rstrip() for line in part.lines)
        elif isinstance(part, Table):
            yield from table_lines(part, width, styled)
        else:
            yield from wrapped(part, width, styled)


def wrapped(paragraph: Paragraph, width: int, styled: bool) -> Iterator[Text | str]:
    margin = visible(paragraph.hanging)
    # What is to be typed stays on one line, if it is short; and so do a unit and its activation.
    text = SHORT_CODE.sub(lambda code: code[0].replace(" ", GLUE), visible(paragraph.text))
    for line in Text(text).wrap(console(), max(10, width - len(margin))):
        plain, margin = (margin + line.plain.replace(GLUE, " ")).rstrip(), " " * len(margin)
        yield Text(plain, STYLES[paragraph.tone]) if styled else plain


def table_lines(table: Table, width: int, styled: bool) -> Iterator[Text | str]:
    """A table that is too wide goes in several blocks; no number is ever cut short."""
    if table.title:
        yield from wrapped(Paragraph(table.title, STRONG), width, styled)
    columns = [fitted(column, max(8, min(LONGEST_NAME, width // 2))) for column in table.columns]
    styled &= len(columns) * len(columns[0][0].cells) <= MOST_STYLED_CELLS
    fixed, rest = columns[: table.fixed], columns[table.fixed :]
    while True:
        count = columns_that_fit(fixed, rest, width)
        yield from block_lines(fixed + rest[:count], styled)
        if not (rest := rest[count:]):
            return
        yield ""


def columns_that_fit(fixed: list[Sized], rest: list[Sized], width: int) -> int:
    """At least one. Columns that belong together wait for the next block, if they fit there."""
    count = min(1, len(rest))
    while count < len(rest) and sum(spacing(fixed + rest[: count + 1])) <= width:
        count += 1
    bonds = [column.together or column.group for column, _ in rest]
    if count < len(rest) and bonds[count] and (first := bonds.index(bonds[count])):
        bound = rest[first : first + bonds.count(bonds[count])]
        return first if sum(spacing(fixed + bound)) <= width else count
    return count


def fitted(column: Column, longest: int) -> Sized:
    """The column with its names made safe and short, and its width."""

    def short(text: str) -> str:
        text = visible(text)
        return text if cell_len(text) <= longest else set_cell_size(text, longest - 3) + "..."

    cells = [short(cell) for cell in column.cells] if column.kind == "text" else column.cells
    column = column._replace(heading=short(column.heading), cells=cells, group=short(column.group))
    widths = map(cell_len if column.kind == "text" else len, cells)
    return column, max(cell_len(column.heading), max(widths, default=0))


def spacing(columns: list[Sized]) -> list[int]:
    """Each column's width, with the gap before it, and room for its group's heading."""
    widths: list[int] = []
    first = 0
    for index, (column, width) in enumerate(columns):
        begins = index > 0 and column.group != columns[index - 1][0].group
        first = index if begins else first
        widths.append(width + (GROUP_GAP if begins else GAP if index else 0))
        if index + 1 == len(columns) or columns[index + 1][0].group != column.group:
            room = sum(widths[first:]) - (GROUP_GAP if first else 0)
            widths[first] += max(0, cell_len(column.group) - room)
    return widths


def block_lines(sized: list[Sized], styled: bool) -> Iterator[Text | str]:
    widths, columns = spacing(sized), [column for column, _ in sized]

    def placed(index: int, cells: list[str]) -> list[str]:
        width, own = widths[index], sized[index][1]
        if columns[index].kind == "text":
            return [" " * (width - own) + cell + " " * (own - cell_len(cell)) for cell in cells]
        return [
            cell.rjust(width - (0 if cell.isascii() else cell_len(cell) - len(cell)))
            for cell in cells
        ]

    groups = ""
    for index, column in enumerate(columns):
        if column.group and (index == 0 or column.group != columns[index - 1].group):
            start = sum(widths[:index]) + (GROUP_GAP if index else 0)
            groups += " " * (start - cell_len(groups)) + column.group
    headings = "".join(placed(index, [column.heading])[0] for index, column in enumerate(columns))
    for line, style in (
        (groups, "dim"),
        (headings.rstrip(), "bold"),
        (drawable("─") * sum(widths), "dim"),
    ):
        if line:
            yield Text(line, style) if styled else line
    for row in zip(
        *(placed(index, column.cells) for index, column in enumerate(columns)), strict=True
    ):
        if styled:
            yield Text.assemble(
                *(
                    (cell, SIGN_STYLES[c.sign_of(cell)])
                    for c, cell in zip(columns, row, strict=True)
                )
            )
        else:
            yield "".join(row).rstrip()


@cache
def ascii_stand_ins() -> Mapping[int, int | str]:
    dots = {0x2800 + bits: "*" if bits else " " for bits in range(256)}
    return dots | str.maketrans("─│┌└├┤┬┴┼┐┘█░·●○…", "-|+++++++++#:.#o~")


def drawable(line: str) -> str:
    """Line-drawing characters, or their stand-ins where the terminal is not Unicode."""
    is_unicode = (sys.stdout.encoding or "utf").lower().startswith("utf")
    return line if is_unicode else line.translate(ascii_stand_ins())
