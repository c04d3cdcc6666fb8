"""What cannot be trained, named, added or lesioned is refused with its cause."""

import numpy as np
import pytest
from helpers import XOR, auto, net, table

import pdpsim
from pdpsim import PdpsimError

WINNERS = {"input": 2, "output": {"size": 2, "activation": "winner"}}


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (
            net(2, 2, 1, patterns=XOR) | {"settling": {"cycles": 3, "anneal": {0: 2, 3: 1}}},
            "backprop needs a fixed temperature",
        ),
        (
            {
                "layers": WINNERS,
                "connections": [{"from": "input", "to": "output", "links": "one-to-one"}],
                "patterns": "0 1\n1 0\n",
                "training": {"rule": "competitive"},
            },
            "all its links must exist",
        ),
        (
            {"layers": WINNERS, "patterns": "-1 1\n1 0\n", "training": {"rule": "competitive"}},
            "no value may be below 0",
        ),
        (auto(2, patterns={"sentences": ["a b"]}, tmax=0.9), "tmax is not for sentences"),
        (auto(2, patterns={"sentences": ["a b"]}, scale="range"), "scale is not for sentences"),
        (
            net(2, 2, 1, patterns=XOR) | {"phases": [{"name": "cut", "lesion": "o1"}]},
            "in the phase 'cut', an output cannot be silenced for good",
        ),
        (
            net(2, 2, 1, patterns=XOR) | {"test_patterns": {"new": "0 1\n1 1\n"}},
            "the test set 'new' has no targets",
        ),
    ],
)
def test_a_net_that_cannot_be_trained_is_refused(spec, message):
    with pytest.raises(PdpsimError, match=message):
        pdpsim.train(spec, epochs=1)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ({"lesion": "hidden:150%"}, "a share must be from 0 to 1"),
        ({"lesion": "25%"}, "Write it like input:25%"),
        ({"blank": "h1"}, "only inputs can be left blank"),
    ],
)
def test_damage_that_makes_no_sense_is_refused(damage, message):
    with pytest.raises(PdpsimError, match=message):
        pdpsim.load("xor").test(**damage)


def test_a_unit_whose_name_two_layers_share_needs_its_layer():
    run = pdpsim.load({"layers": {"input": ["a", "b"], "output": ["a"]}})
    with pytest.raises(PdpsimError, match="several layers have a unit a. Write input.a"):
        run.with_weights({"b->a": 1})
    assert run.with_weights({"b->output.a": 7}).weights["input->output"][0, 1] == 7


def test_nets_are_added_only_if_their_layers_and_their_scaling_agree():
    with pytest.raises(PdpsimError, match="its layers differ"):
        pdpsim.load(net(2, 1)).plus(pdpsim.load(net(3, 1)))
    inputs = np.arange(4.0)[:, None]
    first = pdpsim.load(net(1, 1, patterns=(inputs, [0, 0, 1, 1]), scale="range"))
    second = pdpsim.load(net(1, 1, patterns=(2 * inputs, [0, 0, 1, 1]), scale="range"))
    with pytest.raises(PdpsimError, match="it is scaled otherwise"):
        first.plus(second)


@pytest.mark.parametrize(("ecrit", "by_fit"), [(0, True), (0.04, True), (1, False)])
def test_a_table_is_judged_by_its_fit_unless_it_has_a_criterion_of_its_own(ecrit, by_fit):
    path = table("x,target / " + " / ".join(f"{k / 3},{k % 7 / 2}" for k in range(30)))
    assert pdpsim.load(auto(2, patterns=path, ecrit=ecrit)).model.is_judged_by_fit == by_fit


@pytest.mark.parametrize(
    "edit", [{"input_spreads": [0.0]}, {"input_centres": [0.0, 1.0]}, {"fills": [0.0, 1.0]}]
)
def test_an_edited_plan_that_does_not_suit_the_net_is_refused(edit):
    content = pdpsim.load(net(1, 1, patterns=([[0], [2]], [0, 1]), scale="range")).model.content()
    assert pdpsim.load(content).model.scaling.inputs.spreads.tolist() == [2]
    with pytest.raises(PdpsimError, match="the `plan` does not fit the net"):
        pdpsim.load(content | {"plan": content["plan"] | edit})
