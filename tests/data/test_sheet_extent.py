"""A sheet's extent is the rectangle from A1 to its furthest filled cells."""

import pytest

from pdpsim.data.formats.sheet_xml import ods_extent, xlsx_extent

NUMBER = '<table:table-cell office:value-type="float" office:value="1"/>'
TEXT = "<table:table-cell><text:p>a</text:p></table:table-cell>"
EMPTY_CELLS = '<table:table-cell table:number-columns-repeated="1000"/>'


def row(*cells, repeats=1):
    start = f'<table:table-row table:number-rows-repeated="{repeats}">'
    return f"{start}{''.join(cells)}</table:table-row>"


def sheet(*rows):
    return f"<table:table>{''.join(rows)}</table:table>"


@pytest.mark.parametrize(
    ("content", "cells"),
    [
        (sheet(row(NUMBER, NUMBER, repeats=3), row(TEXT)), 4 * 2),
        (sheet(row(NUMBER, EMPTY_CELLS), row(EMPTY_CELLS, repeats=1_000_000)), 1),
        (sheet(row(EMPTY_CELLS, repeats=4), row(EMPTY_CELLS, NUMBER)), 5 * 1001),
        (sheet(row(TEXT, TEXT, repeats=3)) + sheet(row(NUMBER, repeats=5)), 3 * 2 + 5),
    ],
    ids=["filled", "empty at the end", "empty at the start", "two sheets"],
)
def test_empty_cells_of_an_ods_count_only_before_a_filled_one(content, cells):
    assert ods_extent(content.encode()) == cells


def test_an_xlsx_reaches_its_last_row_and_its_last_column():
    cells = "".join(f'<c r="{name}"><v>1</v></c>' for name in ("Z2", "AB3", "A10"))
    assert xlsx_extent(cells.encode()) == 28 * 10
