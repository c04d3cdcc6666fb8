"""How a text is cut into cells depends on its separators and quotes, not on what the cells say."""

import csv
import io

import pytest
from helpers import auto, net, refusal, table, values
from hypothesis import given, settings
from hypothesis import strategies as st

import pdpsim
from pdpsim.data.coding import Expected, Side
from pdpsim.data.tables import text

PIECES = ["oak", "18 to 25", "é", "1", "0.5", "2,5", "-3", " ", '"', "'", ",", ";", "\t", "\n"]
WORDS = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
NUMBERS = st.sampled_from(["0", "1", "-2.5", "1e-3"])


def read(lines, spec, name="a.csv"):
    return pdpsim.load(spec, patterns=table(lines, name)).model.patterns


@st.composite
def tables(draw):
    """Rows with a column of numbers among columns of any text, below a header."""
    kinds = draw(st.lists(st.sampled_from([WORDS, NUMBERS]), min_size=1, max_size=4))
    kinds.insert(draw(st.integers(0, len(kinds))), NUMBERS)
    rows = draw(st.lists(st.tuples(*kinds), min_size=1, max_size=6))
    return [f"part {letter}" for letter in "abcde"[: len(kinds)]], rows


@settings(max_examples=400, derandomize=True)
@given(
    content=tables(),
    separator=st.sampled_from("\t;,"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    repeats=st.sampled_from([1, 30]),
)
def test_what_the_csv_module_writes_is_read_back(content, separator, quoting, repeats):
    header, rows = content
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, quoting=quoting, lineterminator="\n")
    writer.writerows([header, *rows * repeats])
    wanted = [[cell.replace("\n", " ").strip() for cell in row] for row in rows * repeats]
    expected = Expected(Side({"input": 0}), Side({"output": 0}))
    for with_numpy in (True, False):
        with pytest.MonkeyPatch.context() as patch:
            if not with_numpy:
                patch.setattr(text, "even_table", lambda *arguments: None)
            found = text.read_table(file.getvalue(), expected, "a.csv", tabular=True)
        assert [column.heading for column in found.columns] == header
        columns = [[cell.strip() for cell in column.cells] for column in found.columns]
        assert list(map(list, zip(*columns, strict=True))) == wanted


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize("separator", ",;\t")
def test_answers_with_numbers_and_spaces_stay_whole(name, separator):
    lines = "age,income,buys / 18 to 25,0 to 20 k,yes / 26 to 40,0 to 20 k,no"
    lines += " / 18 to 25,20 to 50 k,no / 26 to 40,20 to 50 k,yes"
    spec = auto(columns={"targets": "buys"})
    assert values(read(lines.replace(",", separator), spec, name)) == [
        [1, 0, 1, 0, 0, 1],
        [0, 1, 1, 0, 1, 0],
        [1, 0, 0, 1, 1, 0],
        [0, 1, 0, 1, 0, 1],
    ]


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize(
    "lines",
    [
        "Trees, Oxford / 0,5;1;1 / 1,5;0;0 / Source: Smith, Jones",
        "a\tb\tt / 0,5\t1,0\t1,0 / 1,5\t0,0\t0,0",
        "name,a,b,t / u;v,0.5,1,1 / w;x,1.5,0,0",
        '"u;v",0.5,1,1 / "w;x",1.5,0,0',
        "pond 1\t0.5\t1\t1 / pond 2\t1.5\t0\t0",
        'the 5" nail,0.5,1,1 / the 6" nail,1.5,0,0',
        "name,a,b,t / Flat # 4,0.5,1,1 / Flat # 5,1.5,0,0 # the last",
        "Trees, Oxford / 0.5 1 1 / 1.5 0 0",
    ],
)
def test_marks_in_titles_and_cells_do_not_separate(lines, name):
    assert values(read(lines, net(2, 1), name)) == [[0.5, 1, 1], [1.5, 0, 0]]


@pytest.mark.parametrize("fault", ["0,5;1", "0,5;1;1;1", "0,5,1,1", '"0,5;1;1', "0,5 1 1"])
@pytest.mark.parametrize("separator", ";\t")
@pytest.mark.parametrize("rows_after", [1, 200])
def test_a_faulty_row_does_not_change_the_separator(fault, separator, rows_after):
    lines = " / ".join(["0,5;1;1", "1,5;0;0", fault, *["2,5;1;0"] * rows_after])
    assert refusal(read, lines.replace(";", separator), net(2, 1)).startswith("a.csv:3:")


def test_rows_below_a_cell_with_line_breaks_keep_their_numbers():
    lines = 'name,a,b,t / "one /  / more / ",0,1,1 / b,1,1,0 / c,1,x,0'
    assert refusal(read, lines, net(2, 1)).startswith("a.csv:7: column 3")


@pytest.mark.parametrize("other", ["0.5", "2.125"])
def test_a_quoted_comma_beside_decimal_points_marks_thousands(other):
    patterns = read(f'a,b,t / {other},"1,290",1 / 3,980,0', net(2, 1))
    assert values(patterns) == [[float(other), 1290, 1], [3, 980, 0]]
    assert "ambiguous" in refusal(read, 'a,b,t / 2,"1,290",1 / 3,980,0', net(2, 1))
