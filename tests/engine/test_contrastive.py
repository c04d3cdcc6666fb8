"""Contrastive learning, against a plain NumPy net, and a Boltzmann machine's exact gradient."""

from itertools import product

import numpy as np
import pytest
from helpers import FUNCTIONS, ONE_STEP, XOR, net, random_patterns, refusal, strict_json, write
from numpy.testing import assert_allclose

import pdpsim


def phase(run, given, held):
    """Return each layer's activations in the scored cycles, as (cycle, unit)."""
    settling = run.model.spec.settling
    acts = {"input": given} | {name: np.full(len(b), 0.5) for name, b in run.biases.items()}
    course = []
    for _ in range(settling.cycles):
        acts["output"] = np.where(np.isnan(held), acts["output"], held)
        before = dict(acts)
        for name, bias in run.biases.items():
            into = [(way.split("->")[0], w) for way, w in run.weights.items() if way.endswith(name)]
            net_input = bias + sum(weights @ before[sender] for sender, weights in into)
            acts[name] = before[name] + 0.5 * (FUNCTIONS["logistic"](net_input) - before[name])
        acts["output"] = np.where(np.isnan(held), acts["output"], held)
        course.append(dict(acts))
    scored = course[-settling.scored_cycles :]
    return {name: np.array([each[name] for each in scored]) for name in acts}


@pytest.mark.parametrize("sizes", [(2, 3, 2), (19, 17, 18), (70, 21, 30)])
@pytest.mark.parametrize("scored_cycles", [1, 3, 5])
@pytest.mark.parametrize("leaves_one_free", [True, False])
def test_a_change_is_the_plus_phase_less_the_minus_phase(sizes, scored_cycles, leaves_one_free):
    inputs, targets = random_patterns(6, sizes[0], sizes[-1])
    if leaves_one_free:
        targets[1, 0] = np.nan
    frequencies = np.array([1, 2, 3, 1, 2, 3]) / 2
    patterns = {"inputs": inputs, "targets": targets, "frequencies": frequencies}
    spec = net(*sizes, patterns=patterns, rule="contrastive", **ONE_STEP)
    run = pdpsim.load(spec, cycles=5, scored_cycles=scored_cycles)
    weights, biases, answers = run.weights, run.biases, []
    for given, target, frequency in zip(inputs, targets, frequencies, strict=True):
        plus, minus = phase(run, given, target), phase(run, given, np.nan * target)
        answers.append(minus["output"].mean(axis=0))
        for sign, acts in ((frequency, plus), (-frequency, minus)):
            for way in weights:
                sender, receiver = way.split("->")
                weights[way] += sign * acts[receiver].T @ acts[sender] / scored_cycles
            for name in biases:
                biases[name] += sign * acts[name].mean(axis=0)
    trained = run.train()
    for name, expected in (weights | biases).items():
        assert_allclose((trained.weights | trained.biases)[name], expected, atol=1e-12)
    assert_allclose(run.test().outputs, answers, atol=1e-12)
    assert_allclose(run.predict(inputs).outputs, answers, atol=1e-12)
    tss = np.nansum((targets - answers) ** 2)
    assert_allclose([trained.tss[0], run.test().tss, run.test().pss.sum()], tss)


@pytest.mark.parametrize("distortion", [{"noise": 0.3}, {"flip": 0.4}])
def test_both_phases_have_the_same_distorted_input(distortion):
    spec = net(4, 3, 2, patterns="1 -1 1 1 0 1\n", rule="contrastive", **ONE_STEP)
    run = pdpsim.load(spec, cycles=5, scored_cycles=2, seed=2, **distortion)
    given = run.trace(1).steps[0].activations["input"]
    assert given.tolist() != [1, -1, 1, 1]
    plus, minus = (phase(run, given, held) for held in (np.array([0, 1]), np.full(2, np.nan)))
    change = run.train().weights["input->hidden"] - run.weights["input->hidden"]
    expected = np.outer((plus["hidden"] - minus["hidden"]).mean(axis=0), given)
    assert_allclose(change, expected, atol=1e-12)


def test_an_output_that_never_has_a_target_learns_nothing_even_by_rprop():
    spec = net(2, 2, patterns="a .3 .7 1 *\nb .9 .2 0 *\n", rule="contrastive", update="epoch")
    run = pdpsim.load(spec, cycles=5, scored_cycles=3, optimizer="rprop", epochs=20, ecrit=0)
    trained = run.train()
    moved = trained.weights["input->output"] != run.weights["input->output"]
    assert moved.tolist() == [[True, True], [False, False]]
    assert trained.biases["output"][1] == run.biases["output"][1]


def test_a_boltzmann_machine_follows_the_gradient_of_the_log_likelihood():
    """A state is of two hidden units and the output. The input is 1, and the target 0."""
    stochastic = {"activation": "stochastic"}
    spec = net(1, {"size": 2, **stochastic}, 1, patterns="1 0\n", output=stochastic, init_range=1.5)
    settling = {"cycles": 40_000, "scored_cycles": 39_900, "unit_order": "random"}
    run = pdpsim.load(spec, rule="contrastive", **ONE_STEP, **settling)
    states = np.array(list(product([0, 1], repeat=3)))

    def log_likelihood(vector):
        network = run.model.network
        weights, biases = network.weights(vector), network.biases(vector)
        hidden, output = states[:, :2], states[:, 2]
        goodness = hidden @ (weights["input->hidden"][:, 0] + biases["hidden"])
        goodness += output * (hidden @ weights["hidden->output"][0] + biases["output"])
        return np.log(np.exp(goodness) @ (1 - output) / np.exp(goodness).sum())

    start, tied_to = run.progress.weights, run.model.network.wiring.tied_to
    nudges = [1e-6 * (tied_to == group) for group in tied_to]
    expected = [(log_likelihood(start + h) - log_likelihood(start - h)) / 2e-6 for h in nudges]
    assert np.abs(expected).max() > 0.2
    assert_allclose(run.train().progress.weights - start, expected, atol=0.02)


def test_the_defaults_suit_the_units_and_outlast_saving():
    def pace(run):
        return run.model.spec.settling.dt, run.model.spec.settling.integrate

    assert pace(pdpsim.load("xor-contrastive")) == (0.5, "act")
    assert pace(pdpsim.load("boltzmann")) == (1, "net")
    run = pdpsim.train("xor-contrastive", dt=1, integrate="net", epochs=1, save="a.npz")
    for source in ("a.npz", write("a.yaml", run.to_spec())):
        assert pace(pdpsim.load(source)) == (1, "net")


def test_the_layers_above_the_input_are_joined_both_ways():
    options = {"connections.0.frozen": True, "rule": "contrastive", "cycles": 9}
    spec = pdpsim.load(net(2, 3, 3, 1, patterns=XOR), set=options).model.spec
    assert [connection.symmetric for connection in spec.connections] == [False, True, True]


@pytest.mark.parametrize("example", ["xor-contrastive", "boltzmann"])
def test_nine_seeds_in_ten_are_solved(example):
    statuses = [run["status"] for run in pdpsim.sweep(example, seeds=40).runs]
    assert statuses.count("solved") >= 36


def test_a_trace_adds_up(cli):
    rows = cli("trace boltzmann --steps 1 --format csv").stdout.splitlines()
    last = {tuple(row.split(",")[4:6]): float(row.split(",")[6]) for row in rows[1:]}
    assert last["plus_act", "o1"] == last["target", "o1"] == 1
    assert 0 < last["error", "o1"] == pytest.approx(1 - last["minus", "bias->o1"])
    for weight in ("i1->h1", "h2->o1", "o1->h2", "bias->o3"):
        assert last["G", weight] == pytest.approx(last["plus", weight] - last["minus", weight])
        assert last["change", weight] == pytest.approx(0.3 * last["G", weight])
    assert "Plus phase" in cli("trace boltzmann --steps 1").stdout
    (step,) = strict_json(cli("trace boltzmann --steps 1 --format json"))["steps"]
    assert step["plus"]["output"] == [1, 0, 0, 0]
    assert step["answers"]["output"][0] == pytest.approx(1 - last["error", "o1"])


@pytest.mark.parametrize(
    ("source", "changes", "reason"),
    [
        ("xor", {}, "Give --cycles"),
        ("elman-xor", {"cycles": 5}, "has no context"),
        ("hub", {}, "cannot learn sequences"),
        ("hopfield", {}, "this net has none"),
        ("xor-contrastive", {"target_radius": 0.1}, "Use the perceptron, delta or backprop rule"),
    ],
)
def test_what_it_cannot_learn_is_refused(source, changes, reason):
    assert reason in refusal(pdpsim.train, source, rule="contrastive", set=changes)


@pytest.mark.parametrize(
    ("name", "settings"),
    [("boltzmann", {"epochs": 25}), ("xor-contrastive", {"cycles": 7, "epochs": 100})],
)
def test_a_net_that_is_still_learning_is_told_to_train_on(name, settings):
    assert [finding.code for finding in pdpsim.train(name, **settings).diagnosis] == [
        "still-improving"
    ]
