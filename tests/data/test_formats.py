"""The files that people have: each gives the patterns that a plain CSV would."""

import gzip
import io
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import auto, net, refusal, table, values, write
from numpy import nan
from numpy.testing import assert_array_equal
from readers import ods, xls, xlsx

import pdpsim
from pdpsim.base import limits

ROWS = [["x", "y", "t"], [0, 1.234, 1], [1, 0, 0]]
SNNS = (
    "SNNS pattern definition file V3.2 / generated at Mon Apr 25 15:58:23 1994 /  / "
    "No. of patterns : 2 / No. of input units : 2 / No. of output units : 1 /  / "
)
ARFF = (
    "% about / @RELATION r / @attribute 'x y' real / @ATTRIBUTE b numeric"
    " / @attribute t {0,1} / @data / "
)


def read(path, spec=None):
    return pdpsim.load(spec or net(2, 1), patterns=path).model.patterns


@pytest.mark.parametrize("spec", [net(2, 1), auto()], ids=["sized", "auto"])
@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "x;y;t / 0;1,234;1 / 1;0;0"),
        ("a.data", "2 2 1 / 0 1.234 / 1 / 1 0 / 0"),
        ("a.train", "2 2 1  /  / 0 1.234  / 1  / 1 0  / 0 "),
        ("a.pat", SNNS + "# Input pattern 1: / 0 1.234 / # Output pattern 1: / 1 / 1 / 0 0"),
        (
            "a.set",
            'BeginItem / Name "a" / Meta "x" / Input 0 1.234 Target 1 / EndItem'
            " / BeginItem / Input 1 0 Target 0 / EndItem",
        ),
        (
            "a.set",
            'Name "s" / Dimensions 2 1 / Item "a" 2 "x"'
            " / Input 0 1.234 Target 1 / Input 1 0 Target 0",
        ),
        ("a.arff", ARFF + "0,1.234,1 / % c / 1, 0, '0' / % / %"),
        ("a.txt", ARFF + "{1 1.234, 2 1} / {0 1}"),
        ("a.ex", "I: 0 1.234 T: 1; i: 0 T: 0;"),
    ],
)
def test_each_text_format(name, text, packed, spec):
    path = table(text, name)
    path = write(f"{name}.GZ", gzip.compress(path.read_bytes())) if packed else path
    assert values(read(path, spec)) == [[0, 1.234, 1], [1, 0, 0]]


@pytest.mark.parametrize("book", [xlsx, xls, ods])
def test_each_kind_of_workbook(book):
    path = write(f"a.{book.__name__}", book([["My data"], [], *ROWS]))
    assert values(read(path)) == values(read(path, auto())) == [[0, 1.234, 1], [1, 0, 0]]
    gappy = write(path, book([*ROWS, [1, None, 1]]))
    assert f"{path}:4: column 2 is empty (under y, cell B4)" in refusal(read, gappy)
    assert "not a whole" in refusal(read, write(path, book(ROWS)[:700]))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.data", "3 2 1 / 0 1 / 1 / 1 0 / 0", "a.data:5: this FANN set promises 3 patterns"),
        ("a.data", "1 2 1 / 0 1 / 1 / 1 0 / 0", "a.data:4: this FANN set promises 1 pattern"),
        ("a.data", "2 2 1 / 0 1 / 1 / 1 x / 0", "a.data:4: column 2 is 'x'"),
        ("a.data", "1 1 2 / 0 / 1 1", "make 1 unit, but the net has 2"),
        ("a.pat", SNNS + "0 1 1 / 1 0", "a.pat:9: this SNNS set promises"),
        (
            "a.pat",
            SNNS + "No. of variable input dimensions : 2",
            "variable input dimensions are not read",
        ),
        (
            "a.set",
            "BeginItem / Input 0 1 Target 1 / Input 1 Target 0",
            "a.set:3: expected 2 inputs",
        ),
        ("a.set", "BeginItem / Input 0 1 Target 1 / Imput 1 0", "a.set:3: expected a line such as"),
        ("a.arff", ARFF + "0,1,1 / 0,1,1,1", "a.arff:8: expected 3 values"),
        ("a.arff", ARFF + "0,?,1", "a.arff:7: column 2 is '?', a missing value"),
        ("a.arff", ARFF + "{7 1}", "a.arff:7: this sparse row is faulty"),
        ("a.bex", "\xaa\xaa", "LENS's binary .bex files are not read"),
        ("a.xlsx.gz", "x", "Unpack this one"),
    ],
)
def test_a_fault_has_its_line(name, text, message):
    assert message in refusal(read, table(text, name))


def test_rows_of_three_numbers_are_fann_only_if_the_net_agrees():
    path = table("1 3 3 / 0 1 1 / 1 0 1", "a.pat")
    assert (len(read(path)), len(read(path, net(3, 3)))) == (3, 1)


def test_a_mesh_item_is_a_sequence_with_a_name_and_a_group():
    text = 'Item "a b" 2 "odd" / Input 1 / Input 0 Target 1 / Item "c" 1 "even" / Input 1 Target 0'
    run = pdpsim.load(net(1, 1), patterns=table(text, "a.set"))
    patterns = run.model.patterns
    assert (patterns.names, patterns.resets.tolist()) == (
        ["a b.1", "a b.2", "c"],
        [True, False, True],
    )
    assert_array_equal(patterns.targets[:, 0], [nan, 1, 0])
    assert {key: part.names for key, part in run.test().by("meta").items()} == {
        "even": ["c"],
        "odd": ["a b.1", "a b.2"],
    }


def test_arff_classes_strings_and_accents():
    text = (
        "@relation r / @attribute id string / @attribute doors {2,4} / @attribute kind {'é x',y}"
        " / @data / 'it\\'s',2,'é x' / b,4,y"
    )
    model = pdpsim.load(auto(), patterns=table(text, "a.arff")).model
    assert model.unit_names == {"input": ["doors=2", "doors=4"], "output": ["y", "é x"]}
    assert model.patterns.names == ["it's", "b"]


def test_a_gz_that_is_cut_short_or_vast_is_refused(monkeypatch):
    data = gzip.compress(b"0 1 1\n" * 5000)
    assert "not a whole .gz" in refusal(read, write("a.pat.gz", data[:-9]))
    monkeypatch.setattr(pdpsim.base.files.read_text, "__defaults__", (1000, False))
    assert "once unpacked" in refusal(read, write("a.pat.gz", data))


def edited(data, member, change):
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if member in name else old.read(name))
    return changed.getvalue()


def test_an_ods_of_repeated_rows_is_refused_before_it_is_unfolded():
    repeats = b'<table:table-row table:number-rows-repeated="%d">' % limits.WORKBOOK_CELLS
    vast = edited(ods(ROWS), "content", lambda xml: xml.replace(b"<table:table-row>", repeats))
    assert "too many cells" in refusal(read, write("a.ods", vast))


def test_a_spreadsheets_errors_are_never_dropped():
    for rows in ([*ROWS, ["#REF!"] * 3], [ROWS[0], ["#REF!"] * 3, *ROWS[1:]]):
        message = refusal(read, write("a.xlsx", xlsx(rows)), auto(columns={"missing": "drop"}))
        assert re.search(r"'#REF!', a spreadsheet's error \(under x, cell A[24]\)", message)


def test_formulas_count_only_with_a_result():
    book = xlsx([ROWS[0], [0, 1, "=A2+B2"], [0, 0, "=A3+B3"]])
    assert openpyxl.load_workbook(io.BytesIO(book), data_only=True).active["C2"].value is None

    def stored(*results):
        each = iter(results)
        change = lambda xml: re.sub(rb"<v ?/>|<v></v>", lambda _: b"<v>%d</v>" % next(each), xml)  # noqa: E731
        return write("a.xlsx", edited(book, "sheet1", change))

    for path in (write("b.xlsx", book), stored(0, 0)):
        assert "a formula with no result (under t, cell C2)" in refusal(read, path)
    assert values(read(stored(1, 0))) == [[0, 1, 1], [0, 0, 0]]


def test_lens_restarts_context_for_each_example():
    spec = net(1, 2, 1)
    spec["layers"] = {"context": {"copy": "hidden"}, **spec["layers"]}
    outputs = pdpsim.load(spec, patterns=table("I: 1 T: 1; / I: 1 T: 1;", "a.ex")).test().outputs
    assert outputs[0] == outputs[1]


def test_lens_examples_with_no_targets_are_not_trained_towards_zero():
    assert "no row has targets" in refusal(
        pdpsim.train, net(1, 1), patterns=table("I: 1; I: 0;", "a.ex")
    )


def test_merged_cells_hold_for_each_row():
    rows = {"town": ["Ayr", "Bath"] * 30, "rooms": range(60), "price": np.arange(60) * 1.5}
    frame = pd.DataFrame(rows).sort_values("town")
    with pd.ExcelWriter("a.xlsx") as book:
        frame.set_index(["town", "rooms"]).to_excel(book, sheet_name="Houses")
    expected = [[town == "Ayr", town == "Bath", *rest] for town, *rest in frame.values.tolist()]
    assert values(pdpsim.load(auto(), patterns="a.xlsx", target="price").model.patterns) == expected
