"""The keys that one connection has for itself."""

import numpy as np
import pytest
from helpers import AS_GIVEN, net, random_patterns, refusal
from numpy.testing import assert_allclose, assert_array_equal

import pdpsim
from pdpsim.engine import OPTIMIZERS


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("update", ["pattern", "epoch"])
@pytest.mark.parametrize(("inputs", "density"), [(3, None), (90, None), (90, 0.05)])
def test_an_lrate_factor_multiplies_the_lrate(optimizer, update, inputs, density):
    patterns = random_patterns(6, inputs, 4, density=density)
    spec = net(inputs, 4, patterns=patterns, output={"bias": False}, epochs=3, **AS_GIVEN)
    run = pdpsim.load(spec, optimizer=optimizer, update=update)
    halved = run.train(lrate=0.2, set={"connections.0.lrate_factor": 0.5})
    assert_array_equal(halved.progress.weights, run.train(lrate=0.1).progress.weights)


def test_an_lrate_factor_leaves_the_other_weights_and_the_biases_alone(cli):
    usual, slowed = (
        pdpsim.load("xor", set={"connections.input->hidden.lrate_factor": factor}).trace().steps[-1]
        for factor in (1, 0.25)
    )
    # The vector has the hidden biases, the four weights into hidden, and then the output's.
    assert_allclose(slowed.change / usual.change, [1, 1, 0.25, 0.25, 0.25, 0.25, 1, 1, 1])
    option = "--set connections.0.lrate_factor=0.25"
    traced = " ".join(cli(f"trace xor {option}").stdout.split())
    assert "For input->hidden, the lrate is 0.125, not 0.5." in traced
    assert "input->hidden: lrate_factor 0.25" in cli(f"describe xor {option}").stdout


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_a_factor_of_0_stops_weights_that_were_moving(optimizer):
    run = pdpsim.train("xor", epochs=5, optimizer=optimizer)
    later = run.train(set={"connections.0.lrate_factor": 0})
    assert_array_equal(later.weights["input->hidden"], run.weights["input->hidden"])
    assert (later.weights["hidden->output"] != run.weights["hidden->output"]).all()


def test_a_new_factor_starts_rprops_steps_again():
    run = pdpsim.train("xor", epochs=5, optimizer="rprop", lrate=0.1)
    later = run.train(epochs=1, set={"connections.0.lrate_factor": 0.01})
    assert_allclose(abs(later.weights["input->hidden"] - run.weights["input->hidden"]), 0.001)


def test_a_connections_init_range_scales_its_own_draws():
    usual = pdpsim.load("xor", init_range=0.5)
    wider = usual.changed({"connections.input->hidden.init_range": 2})
    assert_allclose(wider.weights["input->hidden"], 4 * usual.weights["input->hidden"])
    assert_array_equal(wider.weights["hidden->output"], usual.weights["hidden->output"])
    assert_array_equal(wider.biases["hidden"], usual.biases["hidden"])


@pytest.mark.parametrize("key", ["lrate_factor", "init_range"])
def test_tied_weights_must_agree(key):
    tied = {"connections.0.tied": "w", "connections.1.tied": "w", f"connections.0.{key}": 2}
    assert f"tied as 'w' differ in their {key}" in refusal(pdpsim.load, "xor", set=tied)
    run = pdpsim.train("xor", set=tied | {f"connections.1.{key}": 2}, epochs=3)
    assert np.ptp(np.hstack([each.ravel() for each in run.weights.values()])) == 0


def test_a_winners_weights_have_no_init_range():
    message = refusal(pdpsim.load, "clusters", set={"connections.0.init_range": 1})
    assert "always sum to 1" in message
