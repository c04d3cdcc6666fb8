"""Patterns from a workbook: .xlsx, .xls or .ods."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

from pdpsim import limits
from pdpsim.archives import damage_explained, opened
from pdpsim.data.formats.sheet_xml import ods_extent, uncalculated_cells, xlsx_extent
from pdpsim.data.patterns import Patterns
from pdpsim.data.plan import Expected
from pdpsim.data.tables.cells import UNCALCULATED, is_value
from pdpsim.data.tables.lines import SEQUENCE_MARK, is_comment, trimmed
from pdpsim.data.tables.rows import make_table
from pdpsim.data.tables.table import Row
from pdpsim.data.tables.values import read_patterns
from pdpsim.errors import PdpsimError
from pdpsim.files import explained, plain_spaces
from pdpsim.notation import exact_text

Grid = list[list[Any]]


def read_workbook(path: Path, expected: Expected, source: str) -> Patterns:
    """The first visible sheet whose rows fit the net."""
    sheets = {name: rows for name, grid in grids(path, source).items() if (rows := rows_of(grid))}
    faults = []
    # A sheet of notes is tried last, as under `auto` sizes even that might fit.
    for name in sorted(sheets, key=lambda name: not is_data(sheets[name])):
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


def is_data(rows: list[Row]) -> bool:
    return sum(any(map(is_value, row.cells)) for row in rows) > len(rows) / 2 > 1


def grids(path: Path, source: str) -> dict[str, Grid]:
    kind, stale = path.suffix.lower(), dict[str, list[tuple[int, int]]]()
    with explained(path, "read"):
        limits.check(path.stat().st_size, limits.WORKBOOK_BYTES, "bytes", source, "Split it.")
    if kind != ".xls" or is_zipfile(path):
        with opened(path, kind, limits.WORKBOOK_BYTES) as archive:
            check_extent(archive, source)
            with suppress(KeyError):  # only an .xlsx has these parts
                stale = uncalculated_cells(archive)
    with damage_explained(path, kind), path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        found: dict[str, Grid] = {}
        for name in names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            rows, columns = sheet.end or (0, 0)
            limits.check((rows + 1) * (columns + 1), limits.WORKBOOK_CELLS, "cells", source)
            found[name] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        for name in stale.keys() & found.keys():
            for row, column in stale[name]:
                found[name] += [[] for _ in range(row + 1 - len(found[name]))]
                found[name][row] += [""] * (column + 1 - len(found[name][row]))
                found[name][row][column] = UNCALCULATED
    return found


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
