"""Which column is what: as the spec says, as the headings show, or refused with the line to add."""

import numpy as np
import pytest
from helpers import auto, net, refusal, table, values
from numpy import nan
from numpy.testing import assert_array_equal

import pdpsim


def read(text, spec, **columns):
    spec = spec | {"columns": columns} if columns else spec
    return pdpsim.load(spec, patterns=table(text)).model


NAMED = {"layers": {"input": ["girth", "height"], "output": 1}}


@pytest.mark.parametrize(
    ("text", "spec", "expected"),
    [
        ("height,girth,sick / m,cm,yes/no / 12,80,1", NAMED, [[80, 12, 1]]),
        ("Trees,Oxford,spring / height,girth,sick / 12,80,1", NAMED, [[80, 12, 1]]),
        ("Year,2024 / height,girth,sick / 12,80,1 / 9,7,0", NAMED, [[80, 12, 1], [7, 9, 0]]),
        ("y,x1,x2 / 1,2,3", net(2, 1), [[2, 3, 1]]),
        ("a,Label,b / 2,p,3.5 / 4,q,5.5", net(2, 2), [[2, 3.5, 1, 0], [4, 5.5, 0, 1]]),
        ("y,x / 1,2", net(1, 1), [[2, 1]]),
        ("y,x,on / 2,3,1", net(2, 1), [[2, 3, 1]]),
        ("a,ID,b,t / 2,7,3,1", net(2, 1), [[2, 3, 1]]),
        ("word,frequency,length,y / cat,9,3,1 / ox,2,2,0", net(2, 1), [[9, 3, 1], [2, 2, 0]]),
        ("sequence,b,t / 4,3,1 / 5,2,0", net(2, 1), [[4, 3, 1], [5, 2, 0]]),
        ("a,b,t / 2,3,0 / 4,5,1", net(2, 2), [[2, 3, 1, 0], [4, 5, 0, 1]]),
        ('"1,234.5",1,0 / "2,000",1,1', net(2, 1), [[1234.5, 1, 0], [2000, 1, 1]]),
        ("1.234,5;1;0 / 2.000;1;1", net(2, 1), [[1234.5, 1, 0], [2000, 1, 1]]),
        ('a,price / 2,"$269,665" / 3,-$5', auto(), [[2, 269665], [3, -5]]),
        ("a;price / 2;1.234,50 € / 3;5 €", auto(), [[2, 1234.5], [3, 5]]),
        (
            "a,t" + "".join(f' / 0.5,"{k},250"' for k in range(1, 6)),
            net(1, 1),
            [[0.5, 1000 * k + 250] for k in range(1, 6)],
        ),
        ("a;t / 1.234;0.5", net(1, 1), [[1.234, 0.5]]),
        ("X (m),Y,t / 2,3,1", auto(), [[2, 3, 1]]),
        (
            "Inputs,,,Target / a,b,c,d / 1,2,3,4",
            {"layers": {"input": ["c", "b", "a"], "output": 1}},
            [[3, 2, 1, 4]],
        ),
        ("0,1,1 / 1,0,1 / 1,1,2", net(2, 1), [[0, 1, 1], [1, 0, 1], [1, 1, 2]]),
        ("1,.,1 / -,0,0", net(2, 1), [[1, 0, 1], [-1, 0, 0]]),
        ("+,-,2.5 / .,+,3", net(2, 1), [[1, -1, 2.5], [0, 1, 3]]),
        ("RI,Na,Mg / 2,3,1", net(2, 1), [[2, 3, 1]]),
        ("400,500,target / 2,3,1", net(2, 1), [[2, 3, 1]]),
        ("1,2,3 / 2,0,1", net(2, 1), [[1, 2, 3], [2, 0, 1]]),
        ("a,b,t / 2,3,1", auto(), [[2, 3, 1]]),
        ("2 3 | 1 0", auto(), [[2, 3, 1, 0]]),
        ("p / 2 3 / 4 1 / q / 5 6 / 7 0", auto(), [[2, 3, 4, 1], [5, 6, 7, 0]]),
        ("target1,a,target2 / 1,2,3", auto(), [[2, 1, 3]]),
        (
            "red,0.1,0 / blue,0.9,1 / red,0.2,0",
            auto(),
            [[0, 1, 0.1, 0], [1, 0, 0.9, 1], [0, 1, 0.2, 0]],
        ),
        ("ann,0.1,0 / bo,0.9,1", auto(), [[0.1, 0], [0.9, 1]]),
        (
            "size,eat / big,no / small,yes / big,no",
            auto(),
            [[1, 0, 1, 0], [0, 1, 0, 1], [1, 0, 1, 0]],
        ),
        ("big,no / small,yes / big,no", auto(), [[1, 0, 1, 0], [0, 1, 0, 1], [1, 0, 1, 0]]),
        ("a,t / 5,1 / 6,2 / 7,1 / 8,2", auto(), [[5, 1, 0], [6, 0, 1], [7, 1, 0], [8, 0, 1]]),
        ("a,t / 5,1 / 6,2 / 7,4", auto(), [[5, 1], [6, 2], [7, 4]]),
        ("a,class / 5,1 / 6,2 / 7,4", auto(), [[5, 1, 0, 0], [6, 0, 1, 0], [7, 0, 0, 1]]),
        ("a,t / 5,0 / 6,1", auto(output={"activation": "softmax"}), [[5, 1, 0], [6, 0, 1]]),
        ("a,t / 5,ash / 6,* / 7,oak", auto(), [[5, 1, 0], [6, nan, nan], [7, 0, 1]]),
        ("a,t / 5,benign / 6,malign", {"layers": {"in": 1, "out": ["benign"]}}, [[5, 1], [6, 0]]),
    ],
)
def test_what_has_one_reading_is_read(text, spec, expected):
    assert_array_equal(values(read(text, spec).patterns), expected)


GOOD = "a,0,0,0 / b,0,1,1 / c,1,0,1"


@pytest.mark.parametrize(
    ("text", "spec", "message"),
    [
        (f"zero,0,, / {GOOD}", net(2, 1), "a.csv:1: column 3 is empty"),
        ("zero,0,, / 0,1,1 / 1,0,1", net(2, 1), "a.csv:1: column 1 is 'zero'"),
        (f"{GOOD} / d,NA,NA", net(2, 1), "a.csv:4: column 2 is 'NA', a missing value"),
        (f"d,?,?,? / {GOOD}", net(2, 1), "a.csv:1: column 2 is '?'"),
        (f"name,p,q,t / lone / {GOOD}", net(2, 1), "a.csv:2: column 2 is empty"),
        (f"{GOOD} / d", net(2, 1), "a.csv:4: column 2 is empty"),
        (f"{GOOD} / d,1,1,0,1", net(2, 1), "a.csv:4: expected 3 values"),
        ("5.1,.,1 / 4.9,-,0", net(2, 1), "a.csv:1: column 2 is '.', a missing value"),
        ("0.5,1,1 / 0.4,-,0", net(2, 1), "a.csv:2: column 2 is '-', a missing value"),
        ("5.1 . 1 / 4.9 2 0", net(2, 1), "a.csv:1: column 2 is '.', a missing value"),
        (
            "0,1,2 / 1,0,1 / 0,0,0",
            net(2, 1),
            "`columns: {header: true}`, or `columns: {header: false}`",
        ),
        ("0,1,2,3 / 5.1,3.0,1.4,0 / 4.9,3.2,1.3,1", net(3, 1), "may be a header of numbers"),
        ("name,400,500,600 / a,0,1,1", net(2, 1), "may be a header of numbers"),
        ("land,2019,2020,2021 / a,3,1,2 / b,1,1,0", net(2, 1), "may be a header of numbers"),
        ("red,0.1,0 / blue,0.9,1 / red,0.2,0", net(2, 1), "column 1 holds words. To give each"),
        ("0.1,red,0 / 0.9,blue,1 / 0.3,green,1", net(2, 1), "column 2 holds words"),
        ("1,0.1,0.9 / 2,0.9,0.1 / 3,0.8,0.8 / 1,0.2,0.8", net(2, 3), "`columns: {targets: 1}`"),
        ("height (m),girth (cm),sick / 12,80,1", NAMED, "'height (m)' out of place"),
        ("height,girth,age,sick / 12,80,3,1", NAMED, "the target may be age or sick"),
        (
            "class,a,label / 1,2,3 / 2,2,4",
            auto(),
            "`columns: {targets: class}`, `columns: {targets: label}` or",
        ),
        (
            "a,frequency,t / 1,9,1",
            auto(),
            "`columns: {frequency: frequency}`, or `columns: {inputs: [a, frequency]}`",
        ),
        ("1,5,0 / 2,7,1 / 3,6,1", auto(), "`columns: {name: 1}`, or `columns: {inputs: 1-2}`"),
        ("a,t" + " / 1,3 / 2,5 / 3,8" * 2, auto(), "`columns: {classes: t}`"),
        (
            "a,note,t" + "".join(f" / 1,w{k},0" for k in range(30)),
            auto(),
            "`columns: {ignore: note}`",
        ),
        ("a,t / 1,oak / 2,oak", auto(), "only one class"),
        ("|", auto(), "there are no patterns here"),
        ("a;t / 2.626;4 / 1.485;3", net(1, 1), "2.626 in column 1 is ambiguous"),
        ("area,a,t / 26 m2,4,1 / 31 m2,3,0", auto(), "column area holds amounts with a unit"),
        ("a,t" + "".join(f" / 1,w{k}" for k in range(30)), auto(), "`columns: {ignore: t}`"),
        (
            "CustomerID,a,t / 1029,4,1 / 1007,3,0 / 1100,2,1",
            auto(),
            "`columns: {name: CustomerID}`",
        ),
        ("n,a,t" + "".join(f" / {k},3,1" for k in range(1, 31)), auto(), "n may number the rows"),
        ("a,t,note / 1,2, / 3,4,odd / 5,6, / 7,8,low / 9,1,", auto(), "`columns: {ignore: note}`"),
        (
            "town,a,t / Ayr,1,1 / ,2,0 / ,3,1 / ,4,0 / Bath,5,1",
            auto(),
            "a.csv:3: column 1 is empty",
        ),
        (
            "a,b,t / 1,2,3 / 2,2,2 / a,b,t / 4,5,6",
            net(2, 1),
            "a.csv:4: column 1 is its heading again",
        ),
        ("a / 1 / 2", auto(), "a column of inputs and a column of targets"),
    ],
)
def test_what_has_none_or_two_is_refused_with_its_remedy(text, spec, message):
    assert message in refusal(read, text, spec)


@pytest.mark.parametrize(
    ("text", "spec", "columns", "expected"),
    [
        ("name,400,500,600 / a,0,1,1", net(2, 1), {"header": True}, [[0, 1, 1]]),
        ("name,4,5,6 / a,0,1,1", net(2, 1), {"header": False}, [[4, 5, 6], [0, 1, 1]]),
        ("0,1,2 / 1,0,1", net(2, 1), {"header": True}, [[1, 0, 1]]),
        ("0,1,2 / 1,0,1", net(2, 1), {"header": False}, [[0, 1, 2], [1, 0, 1]]),
        (
            "1,0.1 / 2,0.9 / 3,0.8",
            net(1, 3),
            {"targets": 1},
            [[0.1, 1, 0, 0], [0.9, 0, 1, 0], [0.8, 0, 0, 1]],
        ),
        ("a,b,c,d / 1,2,3,4", auto(), {"inputs": ["c", "A"], "targets": "b"}, [[3, 1, 2]]),
        ("a,b,c,d / 1,2,3,4", auto(), {"inputs": "1-3", "ignore": 2}, [[1, 3, 4]]),
        ("a,b,c,d / 1,2,3,4", auto(), {"targets": "a,b"}, [[3, 4, 1, 2]]),
        ("a,b / 1,2", auto(), {"inputs": "1-2", "targets": "1-2"}, [[1, 2, 1, 2]]),
        ("id,y,class,t / 1,2,3,4", auto(), {"inputs": "1-3"}, [[1, 2, 3, 4]]),
        ("a,b,t / 7,2,1", auto(), {"name": "a"}, [[2, 1]]),
        ("a,frequency,t / 1,9,1", auto(), {"frequency": 2}, [[1, 1]]),
        ("a,t / 3,1 / 5,0", auto(), {"classes": "a"}, [[1, 0, 1], [0, 1, 0]]),
        ("sex,age,t / m,3,1 / f,4,0", net(2, 1), {"inputs": "1-2"}, [[1, 3, 1], [0, 4, 0]]),
        (
            "a,b,t / 1,,1 / 2,4,0 / 3,8,NA / 4,6,1",
            auto(),
            {"missing": "drop"},
            [[2, 4, 0], [4, 6, 1]],
        ),
        (
            "a,b,t / 1,,1 / 2,4,0 / 3,8,NA / 4,6,1",
            auto(),
            {"missing": "mean"},
            [[1, 5, 1], [2, 4, 0], [4, 6, 1]],
        ),
        (
            "a,t / p,1 / ?,0 / q,1 / q,0 / q,1",
            auto(),
            {"missing": "mean"},
            [[1, 0, 1], [0.25, 0.75, 0], [0, 1, 1], [0, 1, 0], [0, 1, 1]],
        ),
    ],
)
def test_what_the_spec_says_is_never_guessed(text, spec, columns, expected):
    assert_array_equal(values(read(text, spec, **columns).patterns), expected)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"targets": "speceis"}, "unknown column 'speceis'. Did you mean 'species'?"),
        ({"inputs": "1-9"}, "a.csv has 3 columns"),
        ({"ignore": "a"}, "two columns 'a'. Write 1 or 2"),
        ({"name": [1, 2]}, "name takes one column"),
        ({"missing": "zero"}, "unknown value 'zero'"),
    ],
)
def test_a_column_that_is_not_there_is_named(columns, message):
    assert message in refusal(read, "a,a,species / 1,2,3", auto(), **columns)


def test_an_error_in_columns_has_the_specs_line(cli):
    table("a,b / 1,2")
    table("layers: {input: auto, output: auto} / patterns: a.csv / columns: {targets: c}", "a.yaml")
    assert "a.yaml:3: targets:" in cli("train a.yaml", 2).output
    assert "target in column a" in cli("train a.yaml --set columns.targets=a").output


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("0,1,1", "target in column 3"),
        (
            f"Survey / name,p,q,t / ,cm,kg,0/1 / {GOOD} / Source: us",
            "lines 1 ('Survey'), 3 ('cm kg 0/1') and 7 ('Source: us')",
        ),
        (
            f"{GOOD} / Total,1,1,2 / Mean,0.33,0.33,0.67",
            "3 patterns from a.csv (2 inputs and 1 target; skipped lines 4 ('Total 1 1 2') and 5",
        ),
        (
            "p,q,t / 0,1,1 / 1,1,0 / Total,2,1",
            "2 patterns from a.csv (2 inputs and 1 target; header; skipped line 4",
        ),
        ("y,x1,x2 / 1,2,3", "target in column y"),
    ],
)
def test_the_patterns_line_says_what_was_done(cli, text, said):
    table(text)
    assert said in " ".join(cli("describe xor --patterns a.csv").output.split())


def test_dropped_rows_keep_the_others_names_and_sequences():
    text = "sequence,a,t / s,1,1 / s,2,0 / u,,1 / u,3,0"
    patterns = read(text, auto(), missing="drop").patterns
    assert (patterns.names, patterns.resets.tolist()) == (["p1", "p2", "p4"], [True, False, True])
    assert "dropped 1 row with missing values, at line 4" in patterns.notes


def test_units_are_named_for_their_columns_and_words():
    model = read(
        "site,wing,kind / Marsh,3,coot / shore,4,teal / marsh,5,teal / marsh,6,Teal", auto()
    )
    assert model.unit_names == {
        "input": ["site=marsh", "site=shore", "wing"],
        "output": ["coot", "teal"],
    }
    genes = read("g,t / Aa,0 / aa,1 / Aa,0 / aa,1", auto())
    assert sorted(genes.unit_names["input"]) == ["g=Aa", "g=aa"]


def test_numbered_patterns_can_be_tested_by_name(cli):
    table("id,a,b,class" + "".join(f" / {k},{k % 2},1,{'pq'[k % 2]}" for k in range(1, 301)))
    table("layers: {input: 2, output: 2} / patterns: a.csv", "a.yaml")
    row = cli("test a.yaml --only 7 --format csv").stdout.splitlines()[1]
    assert row.startswith("7,1.0,1.0,")


def test_a_quoted_line_of_any_length_is_read():
    wide = ",".join(['"0.25"'] * 30_000)
    assert read(f'{wide},1 / {wide}, "0"', auto()).patterns.inputs.shape == (2, 30_000)
    note = "x" * 200_000
    assert len(read(f'a,note,t / 1, "{note}",0', auto(), ignore="note").patterns) == 1


def test_a_long_file_of_words_is_refused():
    assert "holds words" in refusal(read, " / ".join(["ab,cd,ef,gh"] * 20_000), net(2, 1))


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        ({"input": 2, "hidden": {"units": 8}, "output": 1}, "write `hidden: 8`"),
        ({"input": [2], "output": 1}, "write `input: 2`"),
        ({"input": 2, "hidden": [8, 4], "output": 1}, "`hidden1: 8` and `hidden2: 4`"),
        ({"input": 2, "hidden": "auto", "output": 1}, "Only inputs and outputs can be `auto`"),
        ({"input": "auto", "output": 1}, "comes from the patterns"),
    ],
)
def test_a_size_is_not_taken_for_a_name(layers, message):
    assert message in refusal(pdpsim.load, {"layers": layers})


def test_an_auto_layer_takes_what_the_others_leave_and_a_copy_follows():
    spec = {
        "layers": {"cue": 1, "rest": "auto", "last": {"copy": "out"}, "out": "auto"},
        "connections": [{"from": name, "to": "out"} for name in ("cue", "rest", "last")],
    }
    model = read("a,b,c,t / 1,2,3,p / 4,5,6,q", spec)
    assert [layer.size for layer in model.spec.layers.values()] == [1, 2, 2, 2]


def test_inline_names_are_kept_as_typed():
    table(
        "layers:{input: 2, output: 1} / patterns: | /   item:1 0 1 1 /   item:2 1 1 0"
        " / training: /   lrate:1",
        "a.yaml",
    )
    run = pdpsim.load("a.yaml")
    assert (run.model.patterns.names, run.settings["lrate"]) == (["item:1", "item:2"], 1)


def test_class_labels_in_arrays():
    inputs = np.arange(12.0).reshape(6, 2)
    for labels in ([2, 0, 1] * 2, np.array(["c", "a", "b"] * 2)):
        for spec in (auto(), net(2, 3)):
            patterns = pdpsim.load(spec, patterns=(inputs, labels)).model.patterns
            assert patterns.targets.argmax(axis=1).tolist() == [2, 0, 1] * 2
