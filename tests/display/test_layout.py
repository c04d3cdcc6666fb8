"""How numbers are written, and how a page is laid out on a terminal and in HTML."""

import io
import sys

import numpy as np
import pytest

from pdpsim.display.formats import NamedRows, csv_pieces, json_pieces
from pdpsim.display.glances import image_lines
from pdpsim.display.markup import page_html
from pdpsim.display.page import (
    Column,
    Paragraph,
    Table,
    Verbatim,
    fixed_point,
    matrix_columns,
    text_column,
    tss_text,
)
from pdpsim.display.scores import amount_text
from pdpsim.display.terminal import drawable, page_lines


def lines(*parts, width=80):
    return list(page_lines(list(parts), width, styled=False))


def test_huge_missing_and_infinite_values_each_have_their_own_text():
    values = [-0.001, 999_999.0, 1e6, np.nan, -np.inf]
    assert fixed_point(values, 1, "*") == ["0.0", "999999.0", "1.00e+06", "*", "overflow"]


def test_a_tss_that_is_not_zero_is_never_written_as_zero():
    texts = [tss_text(value) for value in (0, 4.9e-5, 5e-5, 1e6, np.nan, None)]
    assert texts == ["0.0000", "4.90e-05", "0.0001", "1.00e+06", "overflow", "-"]


def test_an_amount_has_four_digits_unless_it_is_long_and_whole():
    texts = [
        amount_text(value) for value in (0.0123456, 9999.0, 1e4, -12345.6, 1e12, np.inf, np.nan)
    ]
    assert texts == ["0.01235", "9999", "10,000", "-12,346", "1e+12", "overflow", "-"]


def test_a_matrix_has_only_the_decimal_places_that_it_needs():
    def first_row(matrix, **options):
        return [column.cells[0] for column in matrix_columns(["a", "b"], matrix, "", **options)]

    assert first_row([[1, 2]]) == ["1", "2"]
    assert first_row([[1, 0.25]]) == ["1.00", "0.25"]
    assert first_row([[1, 1 / 3]]) == ["1.000", "0.333"]
    assert first_row([[123.456, 0.0123456]], measured=True) == ["123.5", "0.01235"]
    assert first_row([[98765.4, 2e-7]], measured=True) == ["98765", "2.000e-07"]


def test_text_is_aligned_left_and_numbers_right_below_their_groups():
    columns = [
        text_column("name", ["a", "日本語"]),
        Column("x", ["1", "-20"], "in"),
        Column("重", ["3", "4"], "in"),
        Column("z", ["5", "6"], "output"),
    ]
    assert lines(Table("", columns)) == [
        "         in        output",
        "name       x  重        z",
        "─" * 25,
        "a          1   3        5",
        "日本語   -20   4        6",
    ]


@pytest.mark.parametrize(("width", "longest"), [(80, 32), (40, 20), (10, 8)])
def test_a_name_is_cut_only_if_it_is_too_long(width, longest):
    table = Table("", [text_column("", ["a" * longest, "b" * (longest + 1)])])
    assert lines(table, width=width)[-2:] == ["a" * longest, "b" * (longest - 3) + "..."]


def test_a_wide_table_goes_in_blocks_that_repeat_its_first_column():
    table = Table("", [text_column("p", ["a"]), *(Column(name, ["100"]) for name in "xyz")])
    headings = [line.split() for line in lines(table, width=11) if line.startswith("p")]
    assert headings == [["p", "x", "y"], ["p", "z"]]


def test_a_group_waits_for_the_next_block_if_it_has_room_there():
    def headings(width):
        group = [Column(name, ["100"], "g") for name in "yz"]
        table = Table("", [text_column("p", ["a"]), Column("x", ["1"]), *group])
        return ["".join(line.split()) for line in lines(table, width=width) if line.startswith("p")]

    assert headings(15) == ["pxyz"]
    assert headings(12) == ["px", "pyz"]
    assert headings(11) == ["pxy", "pz"]


def test_blank_lines_set_off_tables_but_not_paragraphs():
    table = Table("", [Column("x", ["1"])])
    page = [Paragraph("a"), Paragraph("b"), Verbatim(["c"]), Paragraph("d"), table, Paragraph("e")]
    assert lines(*page) == ["a", "b", "c", "", "d", "", "x", "─", "1", "", "e"]


def test_a_paragraph_hangs_from_its_label_and_keeps_a_unit_with_its_activation():
    paragraph = Paragraph("one .90, two .80, three", hanging="p1: ")
    assert lines(paragraph, width=18) == ["p1: one .90,", "    two .80, three"]


def test_signed_cells_are_coloured_by_their_signs():
    table = Table("", [Column("w", ["0.5", "-0.5", "0.0"], kind="signed")])
    rows = list(page_lines([table], 80, styled=True))[-3:]
    assert [[span.style for span in row.spans] for row in rows] == [["cyan"], ["bright_red"], []]
    assert page_html([table]).partition("<tbody>")[2].splitlines() == [
        '<tr><td class="positive">0.5</td></tr>',
        '<tr><td class="negative">-0.5</td></tr>',
        '<tr><td class="signed">0.0</td></tr></tbody></table></div>',
    ]


def test_html_has_a_row_of_groups_only_if_there_are_groups():
    columns = [text_column("p", []), Column("x", [], "<in>"), Column("y", [], "<in>")]
    groups = '<thead><tr><th colspan="1"></th><th colspan="2">&lt;in&gt;</th></tr>'
    assert groups in page_html([Table("", columns)])
    assert "colspan" not in page_html([Table("", columns[:1])])


def test_a_terminal_without_unicode_gets_drawings_in_ascii(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding="ascii"))
    assert drawable("─█░·\u2800\u2801") == "-#:. *"


def test_images_go_side_by_side_and_then_below():
    assert image_lines(["first image", "b", "c"], ["1234", "5678", "abcd"], 2, width=12) == [
        "first b     ",
        "1122  5566",
        "3344  7788",
        "",
        "c     ",
        "aabb",
        "ccdd",
    ]


def test_csv_quotes_names_and_leaves_missing_numbers_empty():
    block = NamedRows(["a,b", 7], np.array([[0.5, np.nan], [np.inf, -2.0]]))
    assert "".join(csv_pieces([["name", "x", "y"], block])) == 'name,x,y\n"a,b",0.5,\n7,,-2.0\n'


def test_json_joins_the_lists_of_an_iterator():
    assert "".join(json_pieces({"a": 1, "b": iter([[1, 2], [3]])})) == '{"a":1,"b":[1,2,3]}\n'
