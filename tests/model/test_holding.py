"""A layer with `external: hold`, whose units are held by their inputs, or left free by `*`."""

import numpy as np
import pandas as pd
import pytest
from helpers import assert_same_bits, refusal, write
from numpy.testing import assert_allclose, assert_array_equal

import pdpsim

FREE = np.nan


def pair(patterns=None, **settling):
    """Two linear units. Each has a bias of 1, and hears half of the other."""
    pool = {"units": ["a", "b"], "activation": "linear", "bias": 1}
    return {
        "layers": {"pool": pool | {"external": "hold", "output": True}},
        "connections": [{"from": "pool", "to": "pool", "weights": [[0, 0.5], [0.5, 0]]}],
        "patterns": patterns,
        "settling": {"cycles": 2} | settling,
    }


def course(spec, **options):
    return [
        each.activations["pool"].tolist() for each in pdpsim.load(spec).settle(**options).patterns
    ]


@pytest.mark.parametrize("order", ["together", "layers"])
def test_every_value_holds_its_unit_from_the_start_and_a_star_leaves_it_free(order):
    found = course(pair(order=order), inputs=["4 *", "0 *", "* *"])
    assert found == [[[4, 3], [4, 3]], [[0, 1], [0, 1]], [[1, 1], [1.5, 1.5]]]


def test_units_are_held_in_random_order():
    assert course(pair(order="random", cycles=20), inputs="0 *")[0][-1] == [0, 1]


def test_a_unit_that_is_given_no_input_is_free():
    free = course(pair(), inputs="* *")
    assert course(pair()) == course(pair(), inputs="*") == free
    assert course(pair(), inputs="4 4", blank="a,b") == free
    assert course(pair(), inputs="a=4") == course(pair(), inputs="4 *")


@pytest.mark.parametrize(("integrate", "released"), [("act", (4 + 1.25) / 2), ("net", 0.75 * 1.25)])
def test_a_released_unit_goes_on_from_what_it_integrates(integrate, released):
    """Unit a is held at 4 for a cycle, and b at 0.5 throughout, so a's net input is 1.25."""
    spec = pair(dt=0.5, integrate=integrate)
    (found,) = course(spec, inputs="4 0.5", then={2: "* 0.5"})
    assert found == [[4, 0.5], [released, 0.5]]


SAME_PATTERNS = {
    "text": lambda: "4 * 1 1\n* 0 1 1\n",
    "csv": lambda: write("a.csv", "a,b,ta,tb\n4,*,1,1\n*,0,1,1\n"),
    "headed twice": lambda: write("a.csv", "a,b,a,b\n4,*,1,1\n*,0,1,1\n"),
    "empty cells": lambda: write("a.csv", "a;b;ta;tb\n4;;1;1\n;0;1;1\n"),
    "LENS": lambda: write("a.ex", "I: 4 - T: 1 1;\nI: - 0 T: 1 1;\n"),
    "arrays": lambda: ([[4, FREE], [FREE, 0]], [[1, 1], [1, 1]]),
    "frame": lambda: pd.DataFrame({"a": [4, FREE], "b": [FREE, 0], "ta": [1, 1], "tb": [1, 1]}),
}


@pytest.mark.parametrize("missing", ["error", "drop"])
@pytest.mark.parametrize("kind", SAME_PATTERNS)
def test_every_format_can_leave_a_unit_free(kind, missing):
    run = pdpsim.train(pair(SAME_PATTERNS[kind]()), epochs=2, set={"columns.missing": missing})
    run.save("a.npz")
    for each in (run, pdpsim.load("a.npz"), pdpsim.load(write("a.yaml", run.to_spec()))):
        assert_array_equal(each.model.patterns.inputs, [[4, FREE], [FREE, 0]])
        assert_array_equal(each.model.patterns.targets, np.ones((2, 2)))
        assert each.test().tss == each.test(SAME_PATTERNS[kind]()).tss == run.final_tss


def test_a_row_with_a_free_unit_is_answered():
    assert pdpsim.load(pair("4 * 1 1\n")).predict([[4, FREE]]).outputs.tolist() == [[4, 3]]


@pytest.mark.parametrize("patterns", ["* 1 1 1 1\n", ([[FREE, 1, 1]], [[1, 1]])])
def test_a_plain_input_beside_them_cannot_be_free(patterns):
    spec = pair(patterns)
    spec["layers"] = {"input": 1} | spec["layers"]
    spec["connections"].append({"from": "input", "to": "pool"})
    assert "Give it" in refusal(pdpsim.load, spec)


def test_a_free_unit_teaches_an_associator_nothing():
    spec = pair("2 3\n4 *\n")
    spec["layers"]["pool"] |= {"output": False, "bias": False}
    run = pdpsim.train(spec, rule="hebb", lrate=1)
    assert_allclose(run.weights["pool->pool"], [[4 + 16, 6.5], [6.5, 9]])


def test_a_free_unit_and_one_held_at_0_are_not_the_same_input():
    run = pdpsim.train(pair("0 * * 0\n* * * 5\n"), epochs=1, lrate=0.001)
    assert "contradictory-patterns" not in [finding.code for finding in run.diagnosis]


def test_the_hub_recalls_what_it_is_no_longer_shown():
    run = pdpsim.train("hub")
    assert (run.status, run.test().percent_correct) == ("solved", 100)
    pdpsim.train("hub", epochs=5, save="a.npz")
    assert_same_bits(pdpsim.train("a.npz", epochs=1000), run)


def test_backprop_cannot_hold_softmax_units():
    spec = pair("1 * 1 0\n")
    assert "cannot hold" in refusal(pdpsim.train, spec, set={"pool.activation": "softmax"})


def test_a_free_unit_is_not_given_the_mean():
    assert "leaves its unit free" in refusal(pdpsim.load, pair() | {"columns": {"missing": "mean"}})


def test_a_layer_on_both_sides_needs_a_size():
    changes = {"pool.units": None, "pool.size": "auto"}
    assert "cannot be `auto`" in refusal(pdpsim.load, pair("1 * 1 0\n"), set=changes)


def test_patterns_that_leave_units_free_are_not_called_orthogonal(cli):
    assert pdpsim.load("hub").describe().facts is None
    assert "rthogonal" not in cli("describe hub").stdout
