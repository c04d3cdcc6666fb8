"""Patterns from an Excel workbook."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from pdpsim import limits
from pdpsim.archives import opened
from pdpsim.data.cells import SEQUENCE_MARK, Row, is_comment, is_value, trimmed
from pdpsim.data.columns import read_columns
from pdpsim.data.patterns import Expected, Patterns
from pdpsim.data.table import make_table
from pdpsim.errors import PdpsimError
from pdpsim.files import plain_spaces
from pdpsim.notation import doubtful_mark, shortest

FILLED_CELL = re.compile(rb"<(?:\w+:)?c\s[^>]*?\br=[\"']([A-Za-z]+)(\d+)[\"'][^>/]*>")


def read_workbook(path: Path, expected: Expected, source: str) -> Patterns:
    """The first visible sheet whose rows fit the net."""
    with opened(path, ".xlsx", limits.WORKBOOK_BYTES) as archive:
        for name in archive.namelist():
            if "worksheets/" in name:
                limits.check(extent(archive.read(name)), limits.WORKBOOK_CELLS, "cells", source)
        with CalamineWorkbook.from_path(path) as book:
            names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            sheets = {
                n: book.get_sheet_by_name(n, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
                for n in names
            }
    tables = {name: rows for name, grid in sheets.items() if (rows := sheet_rows(grid))}
    faults = []
    for name, rows in tables.items():
        try:
            patterns = read_columns(make_table(rows, "\t", expected, source), expected)
        except PdpsimError as fault:
            faults.append(fault)
            if sum(any(map(is_value, row.cells)) for row in rows) > len(rows) / 2 > 1:
                break  # this sheet is the data, and is faulty: another must not stand in for it
        else:
            notes = (f"sheet {name}",) if len(tables) > 1 else ()
            return replace(patterns, notes=notes + patterns.notes)
    raise faults[-1] if faults else PdpsimError("the workbook is empty. Add patterns.", source)


def extent(sheet: bytes) -> int:
    """Cells in the rectangle from A1, all of which are held in memory, however few are filled."""
    places = FILLED_CELL.findall(sheet)
    widest = max({letters for letters, _ in places}, key=lambda s: (len(s), s), default=b"")
    columns = sum(26**k * (letter & 31) for k, letter in enumerate(reversed(widest[:9])))
    return columns * max((int(row[:18]) for _, row in places), default=0)


def sheet_rows(grid: list[list[Any]]) -> list[Row]:
    rows, reset = [], False
    for line, values in enumerate(grid, 1):
        cells = trimmed([cell_text(value) for value in values])
        text = "\t".join(cells)
        if SEQUENCE_MARK.fullmatch(text):
            reset = True
        elif cells and not is_comment(text, "\t"):
            rows.append(Row(line, cells, reset))
            reset = False
    return rows


def cell_text(value: Any) -> str:
    if not isinstance(value, float):
        return plain_spaces(str(value))
    text = shortest(value)
    return f"{text}0" if doubtful_mark(text) else text  # a number cell is never ambiguous
