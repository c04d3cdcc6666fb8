"""The classroom cases, whose values come from hand arithmetic, the handbook or other simulators."""

import numpy as np
import pytest
from helpers import AND, OR, XOR, XOR_INPUTS, net
from numpy.testing import assert_allclose, assert_array_equal

import pdpsim


def test_hebb_multiplies_the_two_activations():
    run = pdpsim.train(net(1, 1, patterns=([[0.75]], [[0.5]]), rule="hebb", lrate=0.5))
    assert run.weights["input->output"][0, 0] == 0.1875


def test_hebb_matrices_superpose_and_recall_exactly():
    both = pdpsim.train("hebb-superposition")
    rows = [[0, 0, 0.5, -0.5], [-0.5, 0.5, 0, 0], [0, 0, -0.5, 0.5], [0.5, -0.5, 0, 0]]
    assert_array_equal(both.weights["input->output"], rows)
    added = pdpsim.train("hebb-first").plus(pdpsim.train("hebb-second"))
    assert_array_equal(added.weights["input->output"], rows)
    assert_array_equal(both.test().outputs, both.test().targets)
    assert_array_equal(both.train().test().outputs, 2 * both.test().targets)


def test_an_overlapping_input_spoils_hebbian_recall():
    assert_array_equal(pdpsim.train("hebb-interference").test().outputs[0], [-0.5, -0.5, 0.5, 0.5])


def test_hebb_recalls_eight_orthogonal_patterns_at_its_default_lrate():
    tested = pdpsim.train(net(8, 8, patterns=pdpsim.generate("orthogonal"), rule="hebb")).test()
    assert_array_equal(tested.outputs, tested.targets)


def test_the_perceptron_learns_or_as_on_paper():
    steps = pdpsim.load("or").trace().to_dict()["steps"]
    states = [(*s["weights"]["input->output"][0], -s["biases"]["output"][0]) for s in steps]
    assert_allclose(
        states, [(0.2, 0.1, 1), (0.7, 0.1, 0.5), (0.7, 0.6, 0), (0.7, 0.6, 0)], atol=1e-15
    )
    assert pdpsim.train("or").tss.tolist() == [2, 0]


@pytest.mark.parametrize("lrate", [1, 0.1])
@pytest.mark.parametrize(("kind", "weights", "bias"), [("and", [2, 1], -2), ("nand", [-2, -1], 3)])
def test_the_perceptron_from_zero_weights(kind, weights, bias, lrate):
    run = pdpsim.train("and", patterns=pdpsim.generate(kind), lrate=lrate)
    assert (run.status, run.epochs) == ("solved", 6)
    assert_allclose(run.weights["input->output"][0], lrate * np.array(weights))
    assert_allclose(run.biases["output"], lrate * bias)


def test_the_perceptron_repeats_itself_on_xor():
    run = pdpsim.train("xor-perceptron", snapshots=1)
    assert run.status == "limit"
    assert_array_equal(run.at(19).progress.weights, run.progress.weights)


@pytest.mark.parametrize("precision", ["float64", "float32"])
@pytest.mark.parametrize("fires", [False, True])
def test_a_tie_on_paper_is_a_tie(precision, fires):
    output = {"activation": "threshold", "threshold": 0.3, "fires_at_tie": fires}
    spec = net(2, 1, output=output, precision=precision)
    spec["connections"] = [{"from": "input", "to": "output", "weights": [0.1, 0.2]}]
    assert pdpsim.load(spec).test(inputs=[1, 1]).outputs[0, 0] == fires


@pytest.mark.parametrize(("patterns", "least"), [(AND, 0.25), (OR, 0.25), (XOR, 1.0)])
def test_lms_falls_to_the_least_squares_error(patterns, least):
    assert pdpsim.train("lms", patterns=patterns, epochs=300).final_tss == pytest.approx(least)


def test_lms_is_stable_only_below_its_limit():
    assert pdpsim.train("lms", lrate=0.31, epochs=1000).final_tss == pytest.approx(0.25)
    beyond = pdpsim.train("lms", lrate=0.35, epochs=1000)
    assert beyond.status == "diverged"
    assert beyond.tss[-1] < 1e8


def test_lms_on_bipolar_or_needs_its_bias():
    patterns = pdpsim.generate("or", bipolar=True)
    run = pdpsim.train("lms", patterns=patterns)
    assert_allclose([*run.weights["input->output"][0], *run.biases["output"]], [0.5, 0.5, 0.5])
    without = pdpsim.train("lms", patterns=patterns, set={"output.bias": False})
    assert_allclose([run.final_tss, without.final_tss], [1, 2])


def test_linear_error_is_a_parabola_over_one_weight_and_a_bowl_over_two():
    run = pdpsim.train("lms-bowl")
    bowl = run.surface(["i1->o1", "i2->o1"], points=5)
    a, b = np.meshgrid(*bowl.axes, indexing="ij")
    assert_allclose(bowl.tss, (1 - a) ** 2 + (1 + b) ** 2 + (a + b) ** 2)
    bends = np.diff(run.surface(["i1->o1"], points=9).tss, 2)
    assert_allclose(bends, bends[0])


@pytest.mark.parametrize("name", ["xor-hand-folded", "xor-hand-skip"])
def test_the_nets_set_by_hand_compute_xor(name):
    assert pdpsim.load(name).test().outputs.tolist() == XOR[1]


def test_the_hidden_layer_folds_the_space():
    hidden = pdpsim.load("xor-hand-folded").test().activations["hidden"]
    assert hidden.tolist() == [[0, 0], [0, 1], [1, 0], [0, 0]]


def test_one_step_of_backprop():
    (step,) = pdpsim.load("backprop-step").trace().steps
    found = [
        *step.activations["hidden"],
        *step.activations["output"],
        *step.deltas["output"],
        *step.deltas["hidden"],
        *step.after,
    ]
    assert np.round(found, 6).tolist() == [
        0.622459,
        0.422815,
        0.140858,
        -0.016551,
        0.491724,
        -0.456161,
    ]


def test_the_hidden_delta_uses_the_weight_from_before_the_update():
    ones = {"connections.0.weights": 1, "connections.1.weights": 1}
    run = pdpsim.train("backprop-step", patterns=([[1]], [[0]]), lrate=1, epochs=1, set=ones)
    assert run.progress.weights.round(6).tolist() == [0.970886, 0.891747]


def test_tss_has_no_half_and_no_mean():
    assert pdpsim.load(net(1, 1, patterns=([[1]], [[1]]), init_range=0)).test().tss == 0.25


@pytest.mark.parametrize(("update", "epochs"), [("epoch", 289), ("pattern", 298)])
def test_the_handbook_xor(update, epochs):
    run = pdpsim.train("xor-handbook", update=update)
    assert (run.status, run.epochs) == ("solved", epochs)
    assert round(pdpsim.load("xor-handbook").test().tss, 4) == 1.0507


def test_hidden_units_that_start_alike_stay_alike():
    keys = [
        "layers.hidden.bias",
        "layers.output.bias",
        "connections.0.weights",
        "connections.1.weights",
    ]
    run = pdpsim.train("xor", set=dict.fromkeys(keys, 0.5), epochs=3000)
    assert_array_equal(*run.weights["input->hidden"])
    assert run.final_tss == pytest.approx(0.667, abs=0.005)


def test_one_logistic_weight_can_have_two_minima():
    spec = net(
        1,
        1,
        patterns=([[1], [10]], [[0.9], [0.3]]),
        output={"bias": False},
        update="epoch",
        ecrit=0,
    )
    ends = [
        pdpsim.train(
            spec, lrate=0.05, epochs=4000, set={"connections.0.weights": start}
        ).progress.weights[0]
        for start in (-0.1, 2.0)
    ]
    assert np.round(ends, 3).tolist() == [-0.064, 2.197]


@pytest.mark.parametrize("seed", range(1, 30))
def test_a_perceptron_is_solved_only_if_its_final_weights_are_right(seed):
    assert pdpsim.train("xor-perceptron", order="sampled", seed=seed, epochs=40).status == "limit"
    run = pdpsim.train(
        net(2, 1, patterns=AND, rule="perceptron", momentum=0.9, seed=seed, epochs=40)
    )
    right = (
        np.dot(XOR_INPUTS, run.weights["input->output"].T) + run.biases["output"] > 1e-9
    ) == AND[1]
    assert (run.status == "solved") == right.all()
