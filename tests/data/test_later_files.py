"""The training file fixes a coding, and every later file, probe and DataFrame is read by it."""

import numpy as np
import pandas as pd
import pytest
from helpers import auto, net, refusal, table, values, write
from numpy import nan
from numpy.testing import assert_array_equal

import pdpsim

TREES = "height,girth,y / 12,80,1 / 9,70,0"
CLASSES = "0.1,1 / 0.5,2 / 0.9,3"
HEALTH = "a,state / 1,healthy / 2,sick"
SITES = "year,site,wing,kind / 2020,marsh,3,coot / 2021,shore,4,teal / 2021,marsh,5,teal"
KINDS = "a,b,kind / 1,2,p / 3,5,q"
BY_SITE = auto(columns={"ignore": "year"})


def as_held_out(spec, first, later):
    options = {"patterns": table(first), "test_patterns": table(later, "b.csv")}
    return pdpsim.load(spec, **options).model.held_out


def after_saving(spec, first, later):
    pdpsim.train(spec, patterns=table(first), epochs=1, save="a.npz")
    return pdpsim.load("a.npz").test(table(later, "b.csv")).patterns


def after_export(spec, first, later):
    table(pdpsim.train(spec, patterns=table(first), epochs=1).to_spec(), "a.yaml")
    return pdpsim.load("a.yaml", patterns=table(later, "b.csv")).model.patterns


every_way = pytest.mark.parametrize("way", [as_held_out, after_saving, after_export])


@every_way
@pytest.mark.parametrize(
    ("spec", "first", "later", "expected"),
    [
        (net(2, 1), TREES, "Y,note,GIRTH,height / 1,x,60,7", [[7, 60, 1]]),
        (net(2, 1), TREES, "girth,height / 60,7", [[7, 60, nan]]),
        (net(2, 1), TREES, "girth,height,visit / 60,7,1", [[7, 60, nan]]),
        (net(2, 1), TREES, "girth,height,target / 60,7,1", [[7, 60, 1]]),
        (
            auto(),
            KINDS,
            "case,a,b,notes / 101,1,2, / 102,3,4,",
            [[1, 2, nan, nan], [3, 4, nan, nan]],
        ),
        (auto(), KINDS, "case,a,b,visit / 101,1,2,1", [[1, 2, nan, nan]]),
        (auto(), KINDS, "a,b,p,q / 1,2,0,1", [[1, 2, 0, 1]]),
        (auto(), "1,2,p / 3,5,q", "a,b,kind,notes / 1,2,q,", [[1, 2, 0, 1]]),
        (net(2, 1), TREES, "7,60,1", [[7, 60, 1]]),
        (net(2, 1), TREES, "name,i1,i2,o1 / p,7,60,1", [[7, 60, 1]]),
        (net(2, 1), "y,a,b / 1,2,3", "0,4,5", [[4, 5, 0]]),
        (net(2, 1), "y,a,b / 1,2,3", "p,4,5", [[4, 5, nan]]),
        (net(1, 3), CLASSES, "0.2,3 / 0.3,1.0", [[0.2, 0, 0, 1], [0.3, 1, 0, 0]]),
        (auto(), "a,class / 1,1 / 2,2 / 3,3", "class,a / 3,5", [[5, 0, 0, 1]]),
        (net(1, 3), CLASSES, "0.2 0 0 1", [[0.2, 0, 0, 1]]),
        (net(1, 1), HEALTH, "a,state / 3,Healthy", [[3, 0]]),
        (net(1, 1), HEALTH, "3,sick.", [[3, 1]]),
        (net(1, 1), HEALTH, "3 1", [[3, 1]]),
        (BY_SITE, SITES, "wing,kind,site / 6,teal,shore", [[0, 1, 6, 0, 1]]),
        (BY_SITE, SITES, "2022,shore,6,teal", [[0, 1, 6, 0, 1]]),
        (BY_SITE, SITES, "shore,6", [[0, 1, 6, nan, nan]]),
        (auto(columns={"header": True}), "0,1,2 / 5,6,0", "7,8,1", [[7, 8, 1]]),
        (auto(columns={"missing": "mean"}), "a,b,t / 1,4,0 / 2,8,1", "a,b,t / 3,,1", [[3, 6, 1]]),
    ],
)
def test_a_later_file_follows_the_plan(way, spec, first, later, expected):
    assert_array_equal(values(way(spec, first, later)), expected)


@every_way
@pytest.mark.parametrize(
    ("spec", "first", "later", "message"),
    [
        (
            net(1, 1),
            HEALTH,
            "a,state / 1,healthy / 2,diseased",
            "b.csv:3: column 2 is 'diseased', a new class",
        ),
        (net(1, 3), CLASSES, "0.2,4", "b.csv:1: column 2 is '4', a new class"),
        (BY_SITE, SITES, "site,wing,kind / wood,6,teal", "column 1 is 'wood', a new class"),
        (
            net(2, 1),
            TREES,
            "girth (cm),height (m),y / 60,7,1",
            "the training file has 'height' and 'girth'",
        ),
        (net(2, 1), TREES, "girth,age,y / 60,7,1", "the training file has 'height'"),
        (net(2, 1), TREES, "height,girth,y / 1,.,0", "'.', a missing value"),
        (auto(), KINDS, "101,1,2 / 102,3,4", "a (numbers), b (numbers) and kind (words)"),
        (auto(), "1,2,p / 3,5,q", "case,a,b,notes / 101,1,2, / 102,3,4,", "it has 4 columns"),
        (auto(), KINDS, "7,7,1,2,p / 7,7,3,4,q", "it has 5 columns, and these are not"),
        (auto(columns={"ignore": 1}), "9,1,2,0", "1,2,3", "(1, 2, 3) or (2, 3, 4)"),
    ],
)
def test_one_that_cannot_is_refused(way, spec, first, later, message):
    assert message in refusal(way, spec, first, later)


def test_probes_are_in_the_files_terms():
    run = pdpsim.load(BY_SITE, patterns=table(SITES), scale="standard")
    expected = run.test().outputs[1].tolist()
    frame = pd.DataFrame({"wing": [4], "site": ["shore"]})
    for probe in ("shore 4", "Shore, 4", "0 1 4", [[0, 1, 4]], frame, frame.iloc[0]):
        assert run.test(inputs=probe).outputs.tolist() == [expected]
    assert "Give site and wing, in order" in refusal(run.test, inputs="4")
    assert "'wood', a new class" in refusal(run.test, inputs="wood 4")


FRAME = pd.DataFrame({"b": [1, 2, 3], "kind": ["q", "p", "q"], "a": [0.5, 1.234, 6]}, [*"uvw"])
AB = {"layers": {"input": ["a", "b"], "output": 2}}


@pytest.mark.parametrize(
    "given",
    [
        FRAME,
        (FRAME[["b", "a"]], FRAME["kind"]),
        (FRAME[["b", "a"]], FRAME[["kind"]].astype("category")),
        {"inputs": FRAME[["b", "a"]], "targets": FRAME["kind"].tolist()},
    ],
)
def test_a_dataframe_goes_by_its_headings_index_and_labels(given):
    model = pdpsim.load(AB, patterns=given).model
    assert values(model.patterns) == [[0.5, 1, 0, 1], [1.234, 2, 1, 0], [6, 3, 0, 1]]
    assert (model.patterns.names, model.unit_names["output"]) == ([*"uvw"], ["p", "q"])


def test_every_input_of_a_pair_is_an_input():
    inputs = pd.DataFrame({"y": [1, 2], "frequency": [3, 4], "class": [5, 6]})
    patterns = pdpsim.load(auto(), patterns=(inputs, pd.Series([0, 1]))).model.patterns
    assert values(patterns) == [[1, 3, 5, 0], [2, 4, 6, 1]]


def test_a_dataframes_faults_have_their_row():
    gappy = FRAME.assign(b=pd.array([1, None, 3], dtype="Int64"))
    assert "patterns, row v: column 1 is empty (under b)" in refusal(
        pdpsim.load, AB, patterns=gappy
    )
    kept = pdpsim.load(AB | {"columns": {"missing": "drop"}}, patterns=gappy).model.patterns
    assert kept.names == ["u", "w"]
    shuffled = (FRAME[["a", "b"]], FRAME["kind"].iloc[::-1])
    assert "differ in their index" in refusal(pdpsim.load, AB, patterns=shuffled)
    assert_array_equal(
        values(pdpsim.load(net(1, 1), patterns=pd.DataFrame(np.eye(2))).model.patterns), np.eye(2)
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--target girth", "targets cannot change, as the net was trained with column girth as an"),
        ("--target y,Girth --restart", "column Girth as an input"),
        ("--target girth --patterns a.csv", "column girth as an input"),
        ("--set columns.ignore=height", "ignore cannot change"),
        ("--set columns.inputs=height,y", "column y as a target"),
        ("--set columns.stream=true --restart", "stream cannot change"),
    ],
)
def test_a_trained_nets_columns_cannot_be_put_to_other_uses(cli, options, message):
    pdpsim.train(auto(patterns=table(TREES)), epochs=1, save="r.npz")
    assert message in " ".join(cli(f"train r.npz {options}", 2).stderr.split())


def test_an_exported_nets_target_cannot_change():
    exported = write("r.yaml", pdpsim.train(auto(patterns=table(TREES)), epochs=1).to_spec())
    assert "cannot change" in refusal(pdpsim.load, exported, set={"columns.targets": "girth"})


def test_columns_that_no_file_is_read_by_are_warned_of(cli):
    pdpsim.train(auto(patterns=table(TREES)), epochs=1, save="r.npz")
    assert "columns.targets has no effect" in cli("train r.npz --target 1").stderr
    table("height,girth,sick / 12,80,1", "b.csv")
    assert "no effect" not in cli("train r.npz --target sick --patterns b.csv").stderr


WORDS = "big,red,no / small,blue,yes / tiny,red,yes / big,blue,no / small,red,no / tiny,blue,no"


@pytest.mark.parametrize("header", ["", "size,hue,eat / "])
@pytest.mark.parametrize(
    "later",
    [
        "big,red / small,blue",
        "Big,green / small,blue",
        "big,red,no / small,blue,yes",
        "ann,big,red,no / bo,small,blue,yes",
        "big red / small blue",
    ],
)
def test_a_later_file_of_words_keeps_its_first_row(header, later):
    run = pdpsim.load(auto(), patterns=table(header + WORDS))
    outputs = run.predict(table(later, "b.csv")).outputs
    assert len(outputs) == 2
    assert_array_equal(outputs[1], run.test().outputs[1])


def test_a_later_file_of_words_has_a_header_only_if_it_has_the_training_files_headings():
    run = pdpsim.load(auto(), patterns=table(f"size,hue,eat / {WORDS}"))
    assert len(run.predict(table("huge,green / small,blue", "b.csv")).outputs) == 2
    assert len(run.predict(table("Hue,Size / blue,small", "b.csv")).outputs) == 1
    assert "has 'hue'" in refusal(run.predict, table("size,tint / small,blue", "b.csv"))


def test_a_later_first_row_may_have_a_trained_word_where_the_others_have_numbers():
    spec = auto(columns={"classes": "doors"})
    run = pdpsim.load(spec, patterns=table("doors,price,t / 2,low,0 / more,high,1 / 4,low,1"))
    assert len(run.predict(table("more,high / 2,low / 4,low", "b.csv")).outputs) == 3


@pytest.mark.parametrize("place", [0, 1, 3])
@pytest.mark.parametrize("row", ["v,,,not measured", "pond 7,,,", ",,,not measured"])
def test_a_row_to_answer_with_no_inputs_is_not_taken_for_a_note(row, place):
    run = pdpsim.load(auto(), patterns=table(KINDS))
    rows = ["s,1,2,", "t,3,5,", "u,2,2,"]
    rows.insert(place, row)
    responses = run.predict(table(" / ".join(["name,a,b,notes", *rows]), "b.csv")).responses
    assert [response is None for response in responses] == [k == place for k in range(4)]


@pytest.mark.parametrize(
    "text",
    [
        "name,a,b / ,cm,kg / s,1,2 / t,3,5 / Source: our survey",
        "a,b / 1,2 / 3,5 / From our own survey",
    ],
)
def test_a_file_to_answer_may_still_have_units_and_a_footnote(text):
    run = pdpsim.load(auto(), patterns=table(KINDS))
    assert len(run.predict(table(text, "b.csv")).responses) == 2
