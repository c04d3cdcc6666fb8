"""Projects of the 1988 iac, cs, aa and cl, and of bp in cascade mode."""

import numpy as np
import pytest
from helpers import REFERENCE, assert_near, assert_trains_as_in_1988, expected_of, refusal, write

import pdpsim

CASES = REFERENCE / "settling"


def imported(name):
    return pdpsim.load(pdpsim.import_project(CASES / name / "pdp/case.str", "new"))


def own(script, **files):
    for suffix, text in files.items():
        write(f"a.{suffix}", text)
    return pdpsim.import_project(write("a.str", script), "new", force=True)


@pytest.mark.parametrize("name", ["aa-bsb", "aa-dma", "aa-linear-hebb", "cl-clusters"])
def test_a_script_trains_as_it_did(name):
    assert_trains_as_in_1988(imported(name).train(), expected_of(CASES / name))


@pytest.mark.parametrize(("name", "cycles"), [("iac-pools", 60), ("iac-grossberg", 40)])
def test_iac_settles_on_the_scripts_input(name, cycles):
    run, parts = imported(name), expected_of(CASES / name)["settle"]
    assert run.model.unit_names["pool"][:2] == ["wren", "trout"]
    expected = np.vstack([part["pool"] for part in parts])[:cycles]
    assert_near(run.settle().patterns[0].activations, {"pool": expected})


def test_cascade_mode():
    courses = imported("cascade").settle().patterns
    for course, expected in zip(courses, expected_of(CASES / "cascade")["settle"], strict=True):
        assert_near(course.activations, expected)


@pytest.mark.parametrize("name", ["cs-schema", "cs-boltzmann", "cs-harmony"])
def test_cs_has_the_weights_and_strengths_of_the_spec_that_matches_it(name):
    run, given = imported(name), pdpsim.load(CASES / name / "case.yaml")
    assert_near(run.weights | run.biases, given.weights | given.biases)
    assert run.model.unit_names == given.model.unit_names
    assert run.model.patterns.inputs.tolist() == given.model.patterns.inputs.tolist()
    for key in ("istr", "estr"):
        assert getattr(run.model.spec.settling, key) == getattr(given.model.spec.settling, key)
    if name == "cs-boltzmann":
        assert run.model.spec.settling.anneal == {0: 2, 8: 1, 20: 0.25}


def test_the_pools_of_a_large_iac_net_become_layers():
    rows = [
        "".join("." if i == j else "a" if i // 9 == j // 9 else "b" for j in range(18))
        for i in range(18)
    ]
    text = (
        "definitions: nunits 18 end constraints:\na -1\nb 1\nend network: "
        + " ".join(rows)
        + " end"
    )
    run = pdpsim.load(own("get network a.net", net=text))
    assert {name: len(units) for name, units in run.model.unit_names.items()} == {
        "pool1": 9,
        "pool2": 9,
    }
    assert (run.weights["pool1->pool2"] == 1).all()


def test_cs_with_no_annealing_is_cold_and_clamps_by_sign():
    text = "definitions: nunits 2 end constraints:\nb 1\nend network: .b b. end biases: .. end"
    run = pdpsim.load(
        own("get net a.net set mode boltz 1 set mode clamp 1 input y 0 0.3 end cycle", net=text)
    )
    assert run.settle().patterns[0].activations["pool"][-1].tolist() == [1, 1]


def test_what_has_no_equivalent_is_warned_of(caplog):
    spec = own("set nunits 4 set mode linear 1 get rpatterns 3 .5 ptrain")
    assert "random patterns are pdpsim's own" in caplog.text and "passed 10" in spec.read_text()
    assert len(pdpsim.load(spec).model.patterns) == 3


def test_a_fault_is_named_in_the_words_of_the_program_that_got_furthest():
    message = refusal(own, "set config nunits 4\nset param pflip .1\nset mode selfconect 1\n")
    assert "a.str:3" in message and "selfconnect" in message


def test_a_weight_that_is_set_by_hand_is_the_only_one_that_harmony_does_not_scale():
    text = "definitions: nunits 4 ninputs 2 end constraints:\nb 1\nend"
    text += " network: % 2 2 0 2 bb bb end sigmas: ..bb end"
    run = pdpsim.load(
        own("set mode harmony 1 get net a.net set weight 3 1 -1 cycle cycle", net=text)
    )
    assert run.weights["features->atoms"].tolist() == [[0.5, 0.5], [0.5, -1]]
