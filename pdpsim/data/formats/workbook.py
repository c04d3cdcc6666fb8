"""Patterns from a workbook: .xlsx, .xls or .ods."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

from pdpsim.base import limits
from pdpsim.base.archives import damage_explained, opened
from pdpsim.base.errors import PdpsimError, listed, quoted, unknown
from pdpsim.base.files import explained, plain_spaces
from pdpsim.base.notation import exact_text
from pdpsim.data.coding import Expected
from pdpsim.data.formats.sheet_xml import ods_extent, uncalculated_cells, xlsx_extent
from pdpsim.data.patterns import Patterns
from pdpsim.data.tables.cells import UNCALCULATED, is_value
from pdpsim.data.tables.lines import SEQUENCE_MARK, is_comment, trimmed
from pdpsim.data.tables.rows import make_table
from pdpsim.data.tables.table import Row, Table
from pdpsim.data.tables.to_patterns import read_patterns

Grid = list[list[Any]]  # a sheet's values, by row and then column, from A1
Sheets = dict[str, list[Row]]  # the rows of each sheet, by its name, in the workbook's order


def read_workbook(path: Path, expected: Expected, source: str) -> Patterns:
    """Return the patterns of the sheet that is named, or else of the only one that fits the net."""
    sheets = {name: rows_of(grid) for name, grid in read_grids(path, source).items()}
    filled = {name: rows for name, rows in sheets.items() if rows}
    if not filled:
        raise PdpsimError("the workbook is empty. Add patterns.", source)
    candidates = candidate_sheets(sheets, expected, source)
    if len(filled) == 1 and candidates == filled:
        (rows,) = filled.values()
        return read_patterns(sheet_table(rows, expected, source), expected)
    name, patterns = only_fitting_sheet(candidates, expected, source)
    return replace(patterns, notes=(sheet_note(name), *patterns.notes))


def sheet_note(name: str) -> str:
    return f"sheet {name}"


def candidate_sheets(sheets: Sheets, expected: Expected, source: str) -> Sheets:
    """Return the sheets that may be meant: the one that the spec names, or else all that have rows.

    Only the training file must have the sheet that `columns` names.
    """
    names = list(sheets)
    filled = {name: rows for name, rows in sheets.items() if rows}
    held_out = expected.held_out
    if held_out and (name := sheet_called(held_out.name, names)):
        return {name: sheets[name]}
    stated = expected.columns.sheet
    if not stated:
        return filled
    name = sheet_called(stated, names)
    if name is None and expected.coding:
        return filled
    if name is None:
        message = f"in {source}, {unknown('sheet', stated, names)}"
        raise PdpsimError(message, expected.columns.where)
    if held_out and sheet_note(name) in held_out.training_notes:  # It was trained on.
        return {other: rows for other, rows in filled.items() if other != name} or filled
    return {name: sheets[name]}


def sheet_called(wanted: str, names: list[str]) -> str | None:
    """Return the sheet with this name, in any letter case, or else with this number from 1."""
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    by_name = {name.strip().casefold(): name for name in names}
    return (by_number | by_name).get(wanted.casefold())


def only_fitting_sheet(sheets: Sheets, expected: Expected, source: str) -> tuple[str, Patterns]:
    """Return the name and the patterns of the one sheet that fits the net. If several may, ask."""
    fitting = {}
    errors = {}
    for name, rows in sheets.items():
        try:
            fitting[name] = read_patterns(sheet_table(rows, expected, source), expected)
        except PdpsimError as error:
            errors[name] = error
    # A sheet may be the data, and have a faulty cell. Another must not then stand in for it.
    faulty = [name for name in errors if is_data(sheets[name])]
    if fitting and not expected.is_auto:
        widths = {width_of(sheets[name]) for name in fitting}
        faulty = [name for name in faulty if width_of(sheets[name]) in widths]
    rivals = [name for name in sheets if name in fitting or name in faulty]
    if len(rivals) > 1:
        raise PdpsimError(sheet_question(rivals, expected), source)
    name = rivals[0] if rivals else max(sheets, key=lambda each: len(sheets[each]))
    if name in errors:
        raise PdpsimError(f"in sheet {quoted(name)}, {errors[name].complaint}", errors[name].where)
    return name, fitting[name]


def sheet_question(names: list[str], expected: Expected) -> str:
    """Return the message that asks which of these sheets is meant, with the line that says so."""
    message = f"the patterns may be in sheet {listed(map(quoted, names), 'or')}."
    example = names[0] if names[0].isidentifier() else json.dumps(names[0], ensure_ascii=False)
    if expected.held_out:
        line = f"`test_patterns: {{{example}: FILE}}`"
        return f"{message} Name the held-out set for its sheet, as in {line}."
    if expected.coding:
        return f"{message} Say which, as in `--set columns.sheet={example}`."
    return f"{message} Say which, as in `columns: {{sheet: {example}}}`."


def width_of(rows: list[Row]) -> int:
    return max(len(row.cells) for row in rows)


def longest_sheet(path: Path, expected: Expected, source: str) -> Table:
    """Return the visible sheet with the most rows, as a table."""
    rows = max(map(rows_of, read_grids(path, source).values()), key=len, default=[])
    return sheet_table(rows, expected, source)


def sheet_table(rows: list[Row], expected: Expected, source: str) -> Table:
    return replace(make_table(rows, "\t", expected, source), is_sheet=True)


def is_data(rows: list[Row]) -> bool:
    """True if a sheet has three rows or more, and most of them hold a value."""
    rows_with_values = sum(any(map(is_value, row.cells)) for row in rows)
    return len(rows) > 2 and rows_with_values > len(rows) / 2


def read_grids(path: Path, source: str) -> dict[str, Grid]:
    """Return the values of each visible sheet, by its name."""
    suffix = path.suffix.lower()
    with explained(path, "read"):
        limits.check(path.stat().st_size, limits.WORKBOOK_BYTES, "bytes", source, "Split it.")
    is_ods = False
    uncalculated: dict[str, list[tuple[int, int]]] = {}
    if suffix != ".xls" or is_zipfile(path):
        with opened(path, suffix, limits.WORKBOOK_BYTES) as archive:
            check_extent(archive, source)
            is_ods = "content.xml" in archive.namelist()
            with suppress(KeyError):  # Only an .xlsx has the parts that this reads.
                uncalculated = uncalculated_cells(archive)
    with damage_explained(path, suffix), path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        grids = {name: read_grid(book, name, is_ods, source) for name in names}
        for name, grid in grids.items():
            mark_uncalculated(grid, uncalculated.get(name, []))
    return grids


def read_grid(book: CalamineWorkbook, name: str, is_ods: bool, source: str) -> Grid:
    """Return the values of one sheet. The library cannot read the merged cells of an .ods file."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
    last_row, last_column = sheet.end or (0, 0)
    limits.check((last_row + 1) * (last_column + 1), limits.WORKBOOK_CELLS, "cells", source)
    grid: Grid = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    if not is_ods:
        fill_down(grid, sheet.merged_cell_ranges or [], source)
    return grid


def fill_down(grid: Grid, merged: list[Any], source: str) -> None:
    """Copy the value of each cell that is merged over several rows of one column into them all."""
    spans = [
        (top, min(bottom + 1, len(grid)), left)
        for (top, left), (bottom, right) in merged
        if left == right
    ]
    limits.check(sum(end - top for top, end, _ in spans), limits.WORKBOOK_CELLS, "cells", source)
    for top, end, column in spans:
        for row in grid[top + 1 : end]:
            # Slices are used because a merged range may lie beyond the last filled column.
            row[column : column + 1] = grid[top][column : column + 1]


def mark_uncalculated(grid: Grid, cells: list[tuple[int, int]]) -> None:
    """Write UNCALCULATED at each (row, column), and enlarge the grid where it is too small."""
    for row, column in cells:
        grid += [[] for _ in range(row + 1 - len(grid))]
        grid[row] += [""] * (column + 1 - len(grid[row]))
        grid[row][column] = UNCALCULATED


def check_extent(archive: ZipFile, source: str) -> None:
    """Refuse a sheet that reaches too far from A1.

    The library holds the whole rectangle in memory, however few of its cells are filled.
    """
    for name in archive.namelist():
        if re.search(r"worksheets/|^content\.xml$", name):
            extent = ods_extent if name == "content.xml" else xlsx_extent
            limits.check(extent(archive.read(name)), limits.WORKBOOK_CELLS, "cells", source)


def rows_of(grid: Grid) -> list[Row]:
    """Return a sheet's rows as text, less those that are empty, comments or sequence marks."""
    rows = []
    reset = False
    for line, values in enumerate(grid, 1):
        texts = (v.value if isinstance(v, CellError) else exact_text(v) for v in values)
        cells = trimmed([text if text.isascii() else plain_spaces(text) for text in texts])
        as_line = "\t".join(cells)
        if SEQUENCE_MARK.fullmatch(as_line):
            reset = True
        elif cells and not is_comment(as_line, "\t"):
            rows.append(Row(line, cells, reset))
            reset = False
    return rows
