"""Patterns from a workbook: .xlsx, .xls or .ods."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

from pdpsim.base import limits
from pdpsim.base.archives import damage_explained, opened
from pdpsim.base.errors import PdpsimError
from pdpsim.base.files import explained, plain_spaces
from pdpsim.base.notation import exact_text
from pdpsim.data.formats.sheet_xml import ods_extent, uncalculated_cells, xlsx_extent
from pdpsim.data.patterns import Patterns
from pdpsim.data.plan import Expected
from pdpsim.data.tables.cells import UNCALCULATED, is_value
from pdpsim.data.tables.lines import SEQUENCE_MARK, is_comment, trimmed
from pdpsim.data.tables.rows import make_table
from pdpsim.data.tables.table import Row, Table
from pdpsim.data.tables.values import read_patterns

Grid = list[list[Any]]
LEAST_SHARE = 0.1  # of the longest sheet's rows


def read_workbook(path: Path, expected: Expected, source: str) -> Patterns:
    """The first visible sheet whose rows fit the net."""
    sheets = {name: rows for name, grid in grids(path, source).items() if (rows := rows_of(grid))}
    faults = []
    # Under `auto` sizes even a sheet of notes or a short summary might fit, so they are tried last.
    least = max(map(len, sheets.values()), default=0) * LEAST_SHARE * expected.is_auto
    for name in sorted(sheets, key=lambda n: not is_data(sheets[n]) or len(sheets[n]) < least):
        try:
            table = replace(make_table(sheets[name], "\t", expected, source), is_sheet=True)
            patterns = read_patterns(table, expected)
        except PdpsimError as fault:
            faults.append(fault)
            if is_data(sheets[name]):
                break  # this sheet is the data, and is faulty: another must not stand in for it
        else:
            notes = (f"sheet {name}",) if len(sheets) > 1 else ()
            return replace(patterns, notes=notes + patterns.notes)
    raise faults[-1] if faults else PdpsimError("the workbook is empty. Add patterns.", source)


def longest_sheet(path: Path, expected: Expected, source: str) -> Table:
    rows = max(map(rows_of, grids(path, source).values()), key=len, default=[])
    return replace(make_table(rows, "\t", expected, source), is_sheet=True)


def is_data(rows: list[Row]) -> bool:
    return sum(any(map(is_value, row.cells)) for row in rows) > len(rows) / 2 > 1


def grids(path: Path, source: str) -> dict[str, Grid]:
    kind, stale = path.suffix.lower(), dict[str, list[tuple[int, int]]]()
    with explained(path, "read"):
        limits.check(path.stat().st_size, limits.WORKBOOK_BYTES, "bytes", source, "Split it.")
    is_ods = False  # the library does not read its merged cells
    if kind != ".xls" or is_zipfile(path):
        with opened(path, kind, limits.WORKBOOK_BYTES) as archive:
            check_extent(archive, source)
            is_ods = "content.xml" in archive.namelist()
            with suppress(KeyError):  # only an .xlsx has these parts
                stale = uncalculated_cells(archive)
    with damage_explained(path, kind), path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        found: dict[str, Grid] = {}
        for name in names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
            rows, columns = sheet.end or (0, 0)
            limits.check((rows + 1) * (columns + 1), limits.WORKBOOK_CELLS, "cells", source)
            found[name] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            fill_down(found[name], [] if is_ods else sheet.merged_cell_ranges or [], source)
        for name in stale.keys() & found.keys():
            for row, column in stale[name]:
                found[name] += [[] for _ in range(row + 1 - len(found[name]))]
                found[name][row] += [""] * (column + 1 - len(found[name][row]))
                found[name][row][column] = UNCALCULATED
    return found


def fill_down(grid: Grid, merged: list[Any], source: str) -> None:
    """A cell that is merged over several rows of one column holds for each of them."""
    spans = [(top, min(end + 1, len(grid)), k) for (top, k), (end, last) in merged if k == last]
    limits.check(sum(end - top for top, end, _ in spans), limits.WORKBOOK_CELLS, "cells", source)
    for top, end, column in spans:
        for row in grid[top + 1 : end]:
            row[column : column + 1] = grid[top][column : column + 1]


def check_extent(archive: ZipFile, source: str) -> None:
    """All the cells in the rectangle from A1 are held in memory, however few are filled."""
    for name in archive.namelist():
        if re.search(r"worksheets/|^content\.xml$", name):
            extent = ods_extent if name == "content.xml" else xlsx_extent
            limits.check(extent(archive.read(name)), limits.WORKBOOK_CELLS, "cells", source)


def rows_of(grid: Grid) -> list[Row]:
    rows, reset = [], False
    for line, values in enumerate(grid, 1):
        texts = (v.value if isinstance(v, CellError) else exact_text(v) for v in values)
        cells = trimmed([text if text.isascii() else plain_spaces(text) for text in texts])
        text = "\t".join(cells)
        if SEQUENCE_MARK.fullmatch(text):
            reset = True
        elif cells and not is_comment(text, "\t"):
            rows.append(Row(line, cells, reset))
            reset = False
    return rows
