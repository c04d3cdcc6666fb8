"""Defaults and refusals that turn on one unit, one weight or one key among several."""

import logging

import numpy as np
import pytest
from helpers import XOR, auto, measurements, net, refusal

import pdpsim
from pdpsim.model import default_lrate, overflow
from pdpsim.spec.schema import Training


def test_one_weight_whose_min_is_above_its_max_is_refused():
    spec = net(2, 1, patterns=XOR)
    spec["connections"] = [{"from": "input", "to": "output", "limits": [[[0, 2]], 1]}]
    assert "a min above its max" in refusal(pdpsim.load, spec)


def test_one_layer_that_has_overflowed_is_enough_to_refuse():
    model = pdpsim.load("xor").model
    assert "overflowed" in refusal(
        overflow.check_activations, model, [np.ones(2), np.full(2, np.inf)]
    )


@pytest.mark.parametrize("criterion", [{"ecrit": 0.5}, {"tolerance": 0.2}])
def test_either_criterion_of_a_user_s_own_turns_the_default_decay_off(criterion):
    spec = auto(4, patterns=measurements(spread=4))
    assert pdpsim.load(spec).settings["weight_decay"] > 0
    assert pdpsim.load(spec, **criterion).settings["weight_decay"] == 0


def test_noise_on_the_inputs_adds_its_variance_to_their_curvature():
    model = pdpsim.load(net(2, 1, patterns=XOR)).model
    examples = model.examples(model.patterns)
    # The longest input has a squared length of 2, and the bias adds 1.
    assert default_lrate.input_curvature(examples, 1, Training()) == 3
    assert default_lrate.input_curvature(examples, 1, Training(noise=0.5)) == 3 + 2 * 0.25


def test_one_unbounded_output_layer_is_enough_to_lower_the_default_rate():
    def lrate(first, second):
        outputs = {"a": first, "b": second}
        layers = {
            name: {"size": 1, "output": True, "activation": kind} for name, kind in outputs.items()
        }
        connections = [{"from": "input", "to": name} for name in outputs]
        patterns = (XOR[0], [[0, 1], [1, 0], [1, 0], [0, 1]])
        spec = {"layers": {"input": 2} | layers, "connections": connections, "patterns": patterns}
        model = pdpsim.load(spec).model
        return default_lrate.stable_lrate(model.spec, model.examples(model.patterns))

    assert lrate("linear", "logistic") == lrate("linear", "linear") < lrate("logistic", "logistic")


def test_a_competitive_net_takes_inputs_of_0_but_none_below():
    spec = {"layers": {"input": 2, "output": 2}, "training": {"rule": "competitive", "epochs": 1}}
    assert pdpsim.train(spec | {"patterns": np.array([[0, 1], [1, 0]])}).epochs == 1
    assert "below 0" in refusal(pdpsim.train, spec | {"patterns": np.array([[-1, 2], [1, 0]])})


def unused_keys(caplog, spec, **settings):
    with caplog.at_level(logging.WARNING, "pdpsim"):
        pdpsim.train(spec, epochs=1, **settings)
    return caplog.text


@pytest.mark.parametrize(
    ("sizes", "loss", "is_unused"),
    [
        ((2, 1), "cross-entropy", True),
        ((2, 1), "squared", False),
        ((2, 2, 1), "cross-entropy", False),
    ],
)
def test_a_slope_offset_is_unused_only_where_no_slope_is_left(caplog, sizes, loss, is_unused):
    spec = net(*sizes, patterns=XOR, rule="backprop", loss=loss)
    assert ("slope_offset" in unused_keys(caplog, spec, slope_offset=0.1)) == is_unused


def test_init_range_is_unused_by_competitive_units_alone(caplog):
    assert "init_range" not in unused_keys(caplog, net(2, 1, patterns=XOR), init_range=0.1)
    spec = {"layers": {"input": 2, "output": 2}, "patterns": np.eye(2)}
    assert "always sum to 1" in unused_keys(caplog, spec, rule="competitive", init_range=0.1)


def test_a_scaled_run_s_json_has_its_scaling():
    content = pdpsim.train(auto(patterns=measurements()), epochs=1).to_dict()
    assert set(content["scaling"]) == {"inputs"}
