"""A row that could be a pattern is one."""

import numpy as np
import openpyxl
import pytest
from helpers import auto, net, refusal, table, values

import pdpsim

PETS = "name,barks,big,pet / Bella,1,0,1 / Rex,1,1,0 / Luna,0,0,1"


def read(text, spec=None):
    return pdpsim.load(spec or net(2, 1), patterns=table(text)).model.patterns


@pytest.mark.parametrize(
    "row",
    [
        *("Max,0,1,0", "Max,1,1,1", "Min,0,0,0", "mean,1,0,1", "count,5,0,1", "Max,2,1,2"),
        *("Total,7,1,2", "#ff0000,1,0,0", "#a name,1,0,0", "Sam,2,1,2"),
    ],
)
def test_a_last_row_is_a_pattern_whatever_its_name(row):
    name, *figures = row.split(",")
    patterns = read(f"{PETS} / {row}")
    assert patterns.names == ["Bella", "Rex", "Luna", name]
    assert values(patterns)[-1] == list(map(float, figures))


def test_a_dog_above_the_totals_is_kept():
    assert read(f"{PETS} / Max,1,1,1 / Total,3,2,3").names == ["Bella", "Rex", "Luna", "Max"]


def test_a_total_that_does_not_add_up_is_said_to_be_a_pattern():
    assert "line 5 is read as a pattern, not as a total" in read(f"{PETS} / Total,7,1,2").notes


@pytest.mark.parametrize(
    ("foot", "is_skipped"),
    [
        ({"Total": np.sum}, True),
        ({"Overall": np.mean, "SD": lambda column: np.std(column, ddof=1)}, True),
        ({"mean": np.mean, "Std. Dev.": np.std, "count": np.size}, True),
        ({"Mean": np.mean, "Min": np.min, "Max": np.max}, True),
        ({"Max": np.max}, False),
        ({"last": np.sum}, False),
    ],
)
def test_rows_that_sum_up_the_table_are_skipped_if_they_say_so(foot, is_skipped):
    rows = np.random.default_rng(1).uniform(10, 900, (30, 3)).round(1)
    figures = [*rows, *(np.apply_along_axis(f, 0, rows).round(3) for f in foot.values())]
    names = [*(f"case{k}" for k in range(30)), *foot]
    lines = [",".join([name, *map(str, row)]) for name, row in zip(names, figures, strict=True)]
    patterns = read(" / ".join(lines))
    assert values(patterns) == np.array(rows if is_skipped else figures).tolist()
    assert any("skipped line" in note for note in patterns.notes) == is_skipped


def test_names_that_begin_with_a_hash_are_told_from_comments():
    text = "#f00,1,0,1 / #a note / # b,1,1,1 / #one, two / #note,,, / #0f0,0,1,0 / #00f,0,0,0"
    assert read(text).names == ["#f00", "#0f0", "#00f"]
    assert refusal(read, f"{text} / #fff,1").startswith("a.csv:8: column 3 is empty")


def test_a_sheet_may_have_names_that_begin_with_a_hash():
    book = openpyxl.Workbook()
    for row in (["#f00", 1, 0, 1], ["#a note"], ["#dark green", 0, 1, 0]):
        book.active.append(row)
    book.save("a.xlsx")
    assert pdpsim.load(net(2, 1), patterns="a.xlsx").model.patterns.names == ["#f00", "#dark green"]


@pytest.mark.parametrize("header", ["", "price,doors,buys / "])
def test_a_first_row_with_a_word_among_numbers_is_a_pattern(header):
    text = f"{header}low,more,yes / low,2,no / high,3,yes / high,2,no"
    spec = auto(columns={"inputs": "1-2", "classes": 2})
    assert len(read(text, spec)) == 4


def test_a_faulty_first_row_is_not_taken_for_units():
    text = "name,age,pet / Rex,unknown,yes / Bo,2,no / Cy,3,yes"
    assert refusal(read, text, net(1, 1)).startswith("a.csv:2: column 2 is 'unknown'")


@pytest.mark.parametrize("place", [0, 4])
def test_a_row_with_a_long_remark_is_a_pattern_at_either_end(place):
    rows = ["1,0,", "2,1,", "3,0,", "4,1,"]
    rows.insert(place, "5,1,seen late in the day by the old mill")
    spec = net(1, 1) | {"columns": {"ignore": "remark"}}
    assert read(" / ".join(["a,t,remark", *rows]), spec).inputs[place] == 5


def test_a_header_may_be_wider_than_the_one_column_that_is_filled():
    patterns = read("a,t / 1, / 2,", net(1, 1))
    assert (patterns.inputs.tolist(), patterns.notes[0]) == ([[1], [2]], "header")


SMOKERS = "smoker,dry,yes / non-smoker,wet,no / smoker,wet,yes / non-smoker,dry,no"


@pytest.mark.parametrize("header", ["smoker,cough,ill", "smoker,dry,ill"])
def test_a_first_row_with_words_of_its_own_and_of_the_patterns_brings_a_question(header):
    text = f"{header} / {SMOKERS}"
    message = refusal(read, text, auto())
    assert "`columns: {header: true}`, or `columns: {header: false}`" in message
    assert len(read(text, auto(columns={"header": True}))) == 4
    assert len(read(text, auto(columns={"header": False}))) == 5


@pytest.mark.parametrize(("target", "columns"), [("class", {}), ("ill", {"targets": "ill"})])
def test_a_known_heading_shows_a_header_whose_word_recurs(target, columns):
    patterns = read(f"smoker,cough,{target} / {SMOKERS}", auto(columns=columns))
    assert (len(patterns), patterns.notes[0]) == (4, "header")


def test_a_first_row_of_words_may_have_a_name_or_a_word_that_recurs_only_far_below():
    named = [f"{name},{row}" for name, row in zip("abcd", SMOKERS.split(" / "), strict=True)]
    assert len(read(" / ".join(named), auto())) == 4
    rare = "smoker,none,no"
    assert len(read(" / ".join([rare, *[SMOKERS] * 20, rare, *[SMOKERS] * 20]), auto())) == 162
