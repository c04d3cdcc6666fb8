"""The keys that one connection has for itself."""

import numpy as np
import pytest
from helpers import AS_GIVEN, net, random_patterns, refusal, write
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


LAYERS = "layers: {a: 2, b: 3, h: 2, g: 2, out: 1}\nsettling: {cycles: 2}\nconnections:\n"


def wired(*connections, **options):
    write("a.yaml", LAYERS + "".join(f"  - {{{each}}}\n" for each in connections))
    return pdpsim.load("a.yaml", **options)


def test_lists_connect_each_to_each():
    short = wired("from: [a, b], to: [h, G], init_range: 2", "from: [h, g], to: out")
    pairs = [f"from: {a}, to: {b}, init_range: 2" for a in "ab" for b in "hg"]
    long = wired(*pairs, "from: h, to: out", "from: g, to: out")
    assert short.to_spec() == long.to_spec()


def test_symmetric_lists_join_each_pair_once():
    run = wired("from: [a, b], to: h", "from: [h, g, out], to: [h, g, out], symmetric: true")
    names = [connection.name for connection in run.model.spec.connections]
    assert names[2:] == ["h->h", "h->g", "h->out", "g->g", "g->out", "out->out"]


def test_an_option_changes_one_connection_of_a_list():
    lists = ("from: [a, b], to: [h, g]", "from: [h, g], to: out")
    run = wired(*lists, set={"connections.b->h.weights": 3})
    assert [name for name, weights in run.weights.items() if (weights == 3).all()] == ["b->h"]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("from: [h, j], to: out", "a.yaml:5: unknown layer 'j'"),
        ("from: [], to: out", "a.yaml:5: `from` is an empty list"),
        ("from: [h, h], to: out", "a.yaml:5: the connection h->out is given twice"),
        ("from: [h, g]", "a.yaml:5: a connection needs both"),
        ("from: [h, b], to: out, weights: [1, 2]", "a.yaml:5: weights needs 1 row of 3"),
        ("from: [h, g], to: [h, out], links: no-self", "a.yaml:5: no-self is for a layer's"),
    ],
)
def test_a_fault_in_a_list_names_its_own_line(second, message):
    assert message in refusal(wired, "from: [a, b], to: [h, g]", second)
