import copy
import json

import pytest
from helpers import refusal, table, write

import pdpsim

CODES = {"A": [1, 0], "b": [0, 1], "Both": [1, 1], "7": [0.5, 0]}
SPEC = {
    "layers": {
        "left": {"units": ["p", "q"], "codes": CODES},
        "right": {"units": ["r", "s"], "codes": CODES},
        "output": 1,
    },
    "connections": [{"from": ["left", "right"], "to": "output"}],
    "training": {"epochs": 3},
}


def inputs_of(run, **options):
    return run.test(**options).patterns.inputs.tolist()


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("A b", [1, 0, 0, 1]),
        ("aB", [1, 0, 0, 1]),
        ("both, 7", [1, 1, 0.5, 0]),
        ("[A b]", [1, 0, 0, 1]),
        ("7 7", [0.5, 0, 0.5, 0]),
        ("0 1 1 0", [0, 1, 1, 0]),
        ("q right.r=0.5", [0, 1, 0.5, 0]),
    ],
)
def test_a_typed_input_names_codes_or_units_or_gives_values(typed, expected):
    assert inputs_of(pdpsim.load(SPEC), inputs=typed) == [expected]


def test_a_mistyped_code_is_refused():
    run = pdpsim.load(SPEC)
    assert "Did you mean 'Both'?" in refusal(run.test, inputs="A Bith")
    assert "one for each of left and right" in refusal(run.test, inputs="A b A")
    assert "has 4 inputs, not 3" in refusal(run.test, inputs="0 1 1")


def test_codes_run_together_come_before_a_unit_of_that_name():
    spec = copy.deepcopy(SPEC)
    spec["layers"]["left"]["units"] = ["p", "ab"]
    assert inputs_of(pdpsim.load(spec), inputs=["ab", "left.ab"]) == [[1, 0, 0, 1], [0, 1, 0, 0]]


@pytest.mark.parametrize(
    "text",
    [
        "input,target / Ab,1 / both A,0",
        "Title / Target;Input;kind / 1;a b;x / 0;Both A;y",
        "name,input,target / first,Ab,1 / second,both A,0",
    ],
)
def test_a_table_names_codes_in_its_input_column(text):
    run = pdpsim.train(SPEC, patterns=table(text))
    plain = pdpsim.train(SPEC, patterns=table("1 0 0 1 1 / 1 1 1 0 0", "plain.pat"))
    assert run.final_tss == plain.final_tss
    run.save("run.npz")
    for source in ("run.npz", write("exported.yaml", run.to_spec())):
        again = pdpsim.load(source)
        assert again.test().tss == run.test().tss
        assert inputs_of(again, inputs="b Both") == [[0, 1, 1, 1]]
        new_rows = inputs_of(again, patterns=table("input / bA / 77 / Both 7", "new.csv"))
        assert new_rows == [[0, 1, 1, 0], [0.5, 0, 0.5, 0], [1, 1, 0.5, 0]]


def test_a_mistyped_code_in_a_table_is_refused_at_its_line():
    with pytest.raises(pdpsim.PdpsimError, match="a.csv:4: unknown code 'x'"):
        pdpsim.load(SPEC, patterns=table("input,target / Ab,1 / Ab,1 / Ax,0"))


@pytest.mark.parametrize(
    ("layer", "keys", "message"),
    [
        ("right", {"size": 2}, "has no `codes`, as other input layers have"),
        ("right", {"size": 3, "codes": CODES}, "the code 'A' needs 3 values"),
        ("right", {"size": "auto", "codes": CODES}, "cannot be `auto`"),
        ("right", {"size": 2, "codes": {"a b": [1, 0]}}, "one word"),
        ("output", {"size": 2, "codes": CODES}, "takes no input"),
    ],
)
def test_codes_that_cannot_be_used_are_refused(layer, keys, message):
    spec = copy.deepcopy(SPEC)
    spec["layers"][layer] = keys
    assert message in refusal(pdpsim.load, spec)


def test_a_column_of_codes_is_not_said_to_be_left_out(cli):
    write("coded.yaml", json.dumps(SPEC))
    table("name,input,output / first,A b,1 / second,b A,0")
    assert "left out" not in cli("test coded.yaml --patterns a.csv").output
