"""`predict` gives a response for every row, and those agree with what a test counts as correct."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from helpers import (
    EGGS,
    KIND,
    XOR_INPUTS,
    auto,
    measurements,
    net,
    refusal,
    strict_json,
    table,
    write,
)
from numpy.testing import assert_allclose, assert_array_equal
from readers import xlsx

import pdpsim
from pdpsim.base import bundled

SITE = {"inputs": ["site", "wing"], "targets": "kind"}


def trained(columns, epochs=5, **training):
    spec = auto(3, columns=columns, patterns=measurements(spread=3), epochs=epochs, **training)
    return pdpsim.train(spec)


def test_each_row_of_new_ponds_gets_a_class_in_every_format(cli):
    ponds = pd.read_csv(bundled.PATTERNS / "ponds.csv", comment="#")
    run = pdpsim.train(auto(3, patterns=ponds, holdout=0.3, epochs=20), save="r.npz")
    ponds.drop(columns="newts").assign(notes="")[::-1].to_csv("new.csv", index=False)
    outputs = run.test(ponds).outputs[::-1]
    expected = [["absent", "present"][unit] for unit in outputs.argmax(axis=1)]
    assert len(set(expected)) == 2

    content = strict_json(cli("predict r.npz new.csv --format json"))
    assert content == run.predict("new.csv").to_dict()
    assert content["patterns"][1] == {
        "name": "p2",
        "response": expected[1],
        "output": outputs[1].tolist(),
    }
    printed = cli("predict r.npz new.csv --format csv")
    assert "left out column notes" in printed.stderr
    frame = pd.read_csv(io.StringIO(printed.stdout))
    pd.testing.assert_frame_equal(frame, run.predict("new.csv").to_frame())
    assert list(frame) == ["name", "response", "output.absent", "output.present"]
    assert frame["response"].tolist() == expected
    lines = cli("predict r.npz new.csv").stdout.splitlines()[-len(ponds) :]
    assert [line.split()[1] for line in lines] == expected
    assert expected[0] in run.predict("new.csv")._repr_html_()


@pytest.mark.parametrize(
    ("targets", "outputs", "training"),
    [
        (["p", "q", "r"], 3, {}),
        (["no", "yes"], 1, {}),
        (["no", "yes"], 1, {"tmax": 0.8}),
        ([0, 1], 1, {}),
        ([-1, 1], 1, {"tmax": 0.6}),
        ([4, 5, 6], 3, {}),
    ],
)
def test_responses_are_those_of_the_confusion_matrix(targets, outputs, training):
    draw = np.random.default_rng(0)
    frame = pd.DataFrame({"a": draw.normal(size=60), "t": draw.choice(targets, 60)})
    spec = net(1, outputs, patterns=frame, epochs=0, init_range=4, seed=3, **training)
    run = pdpsim.load(spec)
    tested = run.test()
    responses = np.array(run.predict(frame).responses)
    assert len(set(responses)) > 1
    assert_array_equal(responses == frame["t"].astype(str), tested.correct)
    assert tested.confusion.counts.sum(axis=0).tolist() == [
        (responses == str(each)).sum() for each in targets
    ]


def test_amounts_are_in_the_files_units():
    run = trained(EGGS, 100)
    eggs = pd.read_csv("birds.csv")["eggs"]
    responses = run.predict("birds.csv").responses
    assert responses == run.test().outputs[:, 0].tolist()
    assert abs(responses - eggs).mean() < eggs.std() / 3


def test_several_target_columns_each_have_a_response():
    run = trained({"inputs": ["wing", "mass"], "targets": ["site", "eggs"]})
    result = run.predict("birds.csv")
    marsh, shore, eggs = run.test().outputs.T
    sites = np.where(shore > marsh, "shore", "marsh").tolist()
    assert result.responses == [list(pair) for pair in zip(sites, eggs, strict=True)]
    assert list(result.to_frame())[:3] == ["name", "response.site", "response.eggs"]


def test_units_of_0_and_1_give_one_class_or_else_a_value_each():
    adder = pdpsim.train(net(2, 4, 2, patterns=(XOR_INPUTS, [[0, 0], [0, 1], [0, 1], [1, 1]])))
    assert adder.predict([[0, 0], [1, 0]]).responses == [["0", "0"], ["0", "1"]]
    one_of_four = pdpsim.train(net(2, 4, patterns=(XOR_INPUTS, np.eye(4))))
    assert one_of_four.predict(XOR_INPUTS).responses == ["o1", "o2", "o3", "o4"]


@pytest.mark.parametrize(
    "text",
    [
        "wing,site / 170,marsh / 240,shore",
        "site,wing,kind / marsh,170, / shore,240,?",
        "kind,site,wing / swan,marsh,170 / ,shore,240",
        "case,site,wing,notes,frequency / 7,marsh,170,,0 / 8,Shore,240,ringed,",
        "marsh,170 / shore,240",
        "marsh,170,0.4,900,? / shore,240,0.5,800,swan",
    ],
)
def test_the_target_and_other_columns_are_passed_over(text):
    run = trained(SITE)
    expected = run.test(inputs=["marsh 170", "shore 240"]).outputs
    assert_array_equal(run.predict(table(text)).outputs, expected)


def test_rows_may_come_in_any_form():
    run = trained(KIND)
    rows = [[170, 0.4], [240, 0.5]]
    frame = pd.DataFrame(rows, columns=["wing", "mass"], index=["u", "v"])
    np.savez("a.npz", inputs=rows)
    arff = "@relation r\n@attribute mass real\n@attribute wing real\n@attribute kind {swan}\n"
    expected = run.test(inputs=rows).outputs
    for given in (
        rows,
        np.array(rows),
        frame[["mass", "wing"]],
        [np.array(rows), ["swan", "coot"]],
        (frame, pd.Series(["swan", None], frame.index)),
        "170 0.4\n240 0.5",
        ["170 0.4", "240 0.5"],
        "a.npz",
        write("a.xlsx", xlsx([["wing", "mass"], *rows])),
        write("a.arff", f"{arff}@data\n0.4,170,?\n0.5,240,swan\n"),
    ):
        assert_array_equal(run.predict(given).outputs, expected)
    for one in (rows[0], frame.iloc[0]):
        assert_array_equal(run.predict(one).outputs, expected[:1])
    assert run.predict(frame).names == ["u", "v"]
    assert run.predict(np.array([[170, np.nan], rows[1]])).responses[0] is None


def test_an_unknown_word_turns_on_no_unit(caplog):
    run = trained(SITE)
    result = run.predict(table("site,wing / marsh,170 / wood,170 / moor,200 / wood,200"))
    assert_array_equal(result.outputs[1], run.test(inputs=[[0, 0, 170]]).outputs[0])
    assert "a.csv:3: in 3 rows, column site has a word" in caplog.text
    assert "'wood' and 'moor'" in caplog.text


@pytest.mark.parametrize("missing", ["error", "drop"])
def test_a_row_with_a_gap_has_no_response(cli, missing):
    trained(KIND | {"missing": missing}).save("r.npz")
    table("wing,mass / ,0.4 / 240,0.5 / NA,0.4")
    printed = cli("predict r.npz a.csv --format csv")
    _, *rows = csv.reader(io.StringIO(printed.stdout))
    assert [row[:2] for row in rows] == [["p1", ""], ["p2", "teal"], ["p3", ""]]
    assert "no response for 2 rows of a.csv (p1 and p3)" in printed.stderr
    assert pdpsim.load("r.npz").predict(table("wing,mass / 170,?")).responses == [None]


def test_under_missing_mean_a_gap_is_filled():
    run = trained(KIND | {"missing": "mean"})
    mass = pd.read_csv("birds.csv")["mass"].mean()
    result = run.predict(table("wing,mass,kind / 170,?,"))
    assert_allclose(result.outputs, run.test(inputs=[[170, mass]]).outputs)


def test_a_net_with_context_answers_by_sequence():
    spec = net(1, 2, 1, patterns=table("sequence,x,t / 1,1,0 / 1,0,1 / 2,0,0 / 2,0,0"), epochs=9)
    spec["layers"] = {"context": {"copy": "hidden"}, **spec["layers"]}
    run = pdpsim.train(spec)
    result = run.predict(table("sequence,x / 1,1 / 1,? / 1,0 / 2,? / 2,0 / 2,0", "b.csv"))
    assert_array_equal(result.outputs[[0, 2, 4, 5]], run.test().outputs)


@pytest.mark.parametrize("example", list(bundled.networks()))
def test_every_example_gives_the_outputs_of_its_test_or_one_error(example):
    run = pdpsim.load(example)
    model = run.model
    if model.coding.is_sentences or not model.units_having(pdpsim.engine.OUTPUT):
        assert "with --patterns FILE" in refusal(run.predict, "a.csv")
    elif model.patterns:
        few = model.patterns.part(range(min(3, len(model.patterns))))
        result = run.predict(few)
        assert_array_equal(result.outputs, run.test(few).outputs)
        assert None not in result.responses


def test_names_and_classes_stay_text_in_csv(cli):
    rows = 'name,x,kind / "a,b",0,=1+1 / =2,1,"q ""r"""'
    pdpsim.train(net(1, 2, patterns=table(rows)), save="r.npz")
    _, *rows = csv.reader(io.StringIO(cli("predict r.npz a.csv --format csv").stdout))
    assert [row[:2] for row in rows] == [["a,b", "'=1+1"], ["'=2", 'q "r"']]


def test_a_faulty_cell_or_a_lacking_column_is_an_error():
    run = trained(KIND)
    typed = table("wing,mass / 170,0.4 / 17o,0.4 / 180,0.4")
    assert "this array is empty" in refusal(run.predict, np.empty((3, 0)))
    assert "a.csv:3: column 1 is '17o'" in refusal(run.predict, typed)
    assert "the training file has 'mass'" in refusal(run.predict, table("wing,site / 170,marsh"))


def test_a_net_of_one_stream_carries_its_context_across_a_files_sequences():
    layers = {"input": 1, "hidden": 3, "context": {"copy": "hidden"}, "output": 1}
    rows = table("sequence,x,t / a,1,0 / a,0,1 / b,0,0 / b,1,0")
    spec = {"layers": layers, "patterns": str(rows), "columns": {"stream": True}}
    run = pdpsim.train(spec, epochs=5)
    assert_array_equal(run.predict(rows).outputs, run.test().outputs)


def test_rows_that_are_dicts_by_heading_are_told_what_to_be():
    assert "use a DataFrame" in refusal(trained(KIND).predict, [{"wing": 190, "mass": 0.4}])
