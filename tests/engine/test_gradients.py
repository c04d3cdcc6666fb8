"""One update at lrate 1 is the gradient, which finite differences of a plain NumPy net confirm."""

import numpy as np
import pytest
from helpers import AS_GIVEN, FUNCTIONS, ONE_STEP, net, random_patterns
from numpy.testing import assert_allclose

import pdpsim


def loss(run, vector, context):
    model, acts = run.model, dict(context)
    acts["input"], targets = model.patterns.inputs, model.patterns.targets
    weights, biases = model.network.weights(vector), model.network.biases(vector)
    for name, layer in model.spec.layers.items():
        if name not in acts:
            into = [
                acts[c.from_] @ weights[c.name].T for c in model.spec.connections if c.to == name
            ]
            acts[name] = FUNCTIONS[layer.activation](
                (sum(into) + biases.get(name, 0)) / layer.temperature
            )
    out = acts["output"]
    if model.training.loss == "squared":
        return np.nansum((targets - out) ** 2) / 2
    others = 0 if layer.activation == "softmax" else (1 - targets) * np.log(1 - out)
    return -np.nansum(targets * np.log(out) + others)


def downhill(run, sample=None):
    start, wiring = run.progress.weights, run.model.network.wiring
    context = {name: acts for name, acts in run.test().activations.items() if name == "context"}
    chosen = np.arange(len(start))[:: sample or 1]
    nudges = (1e-6 * (wiring.tied_to == wiring.tied_to[k]) for k in chosen)
    slopes = [
        (loss(run, start - h, context) - loss(run, start + h, context)) / 2e-6 for h in nudges
    ]
    return chosen, np.where((wiring.free & run.model.exists)[chosen], slopes, 0)


def assert_follows_gradient(spec, sample=None):
    run = pdpsim.load(spec, **ONE_STEP)
    chosen, expected = downhill(run, sample)
    assert abs(expected).max() > 1e-4
    decay = run.model.training.weight_decay * run.progress.weights * run.model.network.wiring.free
    change = run.train().progress.weights - run.progress.weights + decay
    assert_allclose(change[chosen], expected, atol=2e-6)


def random_spec(seed):
    draw = np.random.default_rng(seed)
    names = ["input", *(f"h{k}" for k in range(draw.integers(0, 4))), "output"]
    layers = {"input": {"size": int(draw.integers(1, 5))}}
    for name in names[1:]:
        kind = str(draw.choice(list(FUNCTIONS)))
        layers[name] = {
            "size": int(draw.integers(2, 5)),
            "activation": kind,
            "temperature": draw.choice([1, 0.7, 3]),
        }
        layers[name]["bias"] = 0.4 if kind in ("relu", "ramp") else bool(draw.random() < 0.8)
    connections = []
    for k, receiver in enumerate(names):
        for j, sender in enumerate(names[:k]):
            shape = (layers[receiver]["size"], layers[sender]["size"])
            extra = [
                {},
                {"frozen": draw.random(shape) < 0.3},
                {"links": draw.random(shape) < 0.8},
                {"tied": draw.choice(list("ab..."), shape)},
            ]
            if j == k - 1 or draw.random() < 0.4:
                connections.append({"from": sender, "to": receiver} | extra[draw.integers(4)])
    inputs, targets = random_patterns(5, layers["input"]["size"], layers["output"]["size"], seed)
    targets[0, 0] = np.nan
    entropic = layers["output"]["activation"] in ("logistic", "softmax") and draw.random() < 0.6
    training = {
        "seed": seed,
        "loss": "cross-entropy" if entropic else "squared",
        "weight_decay": draw.choice([0, 0.1]),
    }
    return {
        "layers": layers,
        "connections": connections,
        "patterns": (inputs, targets),
        "training": training,
    }


@pytest.mark.parametrize("seed", range(60))
def test_random_architectures(seed):
    assert_follows_gradient(random_spec(seed))


@pytest.mark.parametrize("loss", ["squared", "cross-entropy"])
@pytest.mark.parametrize(
    ("sizes", "density"), [((21, 17, 5), None), ((70, 37, 9), None), ((70, 37, 9), 0.05)]
)
def test_wide_nets_blocks_and_sparse_inputs(sizes, density, loss):
    patterns = random_patterns(101, sizes[0], sizes[-1], density=density)
    assert_follows_gradient(
        net(*sizes, patterns=patterns, output={"activation": "softmax"}, loss=loss), sample=23
    )


@pytest.mark.parametrize("sizes", [(5, 4, 3), (70, 37, 9)])
def test_links_that_are_drawn_at_random(sizes):
    spec = net(*sizes, patterns=random_patterns(9, sizes[0], sizes[-1]))
    spec["connections"] = [
        {"from": "input", "to": ["hidden", "output"], "links": "40%"},
        {"from": "hidden", "to": "output", "links": "70%"},
    ]
    assert_follows_gradient(spec, sample=1 + sizes[0] // 3)


def test_a_context_layer_is_an_input_to_the_gradient():
    spec = net(2, 3, 2, patterns=random_patterns(6, 2, 2))
    spec["layers"] = {"context": {"copy": "hidden", "decay": 0.5}, **spec["layers"]}
    assert_follows_gradient(spec)


def test_stochastic_units_follow_the_gradient_of_their_probability_on_average():
    inputs, targets = random_patterns(3, 2, 2)
    _, expected = downhill(pdpsim.load(net(2, 2, patterns=(inputs, targets))))
    many = (np.tile(inputs, (4000, 1)), np.tile(targets, (4000, 1)))
    run = pdpsim.load(net(2, 2, patterns=many, output={"activation": "stochastic"}), **ONE_STEP)
    change = (run.train().progress.weights - run.progress.weights) / 4000
    assert_allclose(
        change, expected, atol=4 * 0.25 * 0.5 * np.sqrt(3 / 4000)
    )  # four standard errors


def test_limits_clip_the_step():
    free = pdpsim.load(net(2, 3, 2, patterns=random_patterns(6, 2, 2), init_range=0.01), **ONE_STEP)
    limited = free.changed({"connections.1.limits": [-0.02, 0.03]})
    expected = free.train().weights["hidden->output"]
    assert abs(expected).max() > 0.03
    assert_allclose(limited.train().weights["hidden->output"], expected.clip(-0.02, 0.03))


@pytest.mark.parametrize("density", [None, 0.05])
@pytest.mark.parametrize("batch", [1, 7])
def test_momentum_and_batches_match_a_plain_loop(batch, density):
    inputs, targets = random_patterns(30, 60, 6, density=density)
    run = pdpsim.load(
        net(60, 6, patterns=(inputs, targets), update=batch, lrate=0.2, slope_offset=0.1, epochs=3),
        **AS_GIVEN,
    )
    weights = np.column_stack([run.weights["input->output"], run.biases["output"]])
    sent, change = np.column_stack([inputs, np.ones(30)]), 0
    for rows in [slice(first, first + batch) for first in range(0, 30, batch)] * 3:
        act = FUNCTIONS["logistic"](sent[rows] @ weights.T)
        change = (
            0.2 * ((targets[rows] - act) * (act * (1 - act) + 0.1)).T @ sent[rows] + 0.9 * change
        )
        weights += change
    assert_allclose(run.train().weights["input->output"], weights[:, :-1], atol=1e-12)
