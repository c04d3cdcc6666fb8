"""Each optimizer against a plain NumPy version, and the same in every way of running it."""

import numpy as np
import pytest
from helpers import (
    AS_GIVEN,
    KIND,
    XOR,
    assert_same_bits,
    auto,
    measurements,
    net,
    random_patterns,
    refusal,
    strict_json,
)
from numpy.testing import assert_allclose

import pdpsim
from pdpsim.engine import OPTIMIZERS

every_optimizer = pytest.mark.parametrize("name", OPTIMIZERS)
LRATE, MOMENTUM, DECAY = 0.03, 0.6, 0.01


# Each takes the gradient of the loss, as the papers do, and gives the change.
def momentum(g, w, kept):
    kept["last"] = -LRATE * (g + DECAY * w) + MOMENTUM * kept.get("last", 0)
    return kept["last"]


def delta_bar_delta(g, w, kept):
    last, rate = kept.get("last", np.zeros_like(w)), kept.get("rate", 1)
    kept["rate"] = np.where((g < 0) != (last < 0), rate + 0.1, rate * 0.9)
    kept["last"] = -LRATE * (kept["rate"] * g + DECAY * w) + MOMENTUM * last
    return kept["last"]


def rprop(g, w, kept):
    g = g + DECAY * w
    product = g * kept.get("g", 0)
    factor = np.select([product > 0, product < 0], [1.2, 0.5], 1)
    kept["step"] = (kept.get("step", LRATE) * factor).clip(1e-6, 50)
    kept["g"] = np.where(product < 0, 0, g)
    return -np.sign(kept["g"]) * kept["step"]


def quickprop(g, w, kept):
    slopes, steps = g + DECAY * w, []
    befores, lasts = kept.get("slopes", 0 * w), kept.get("steps", 0 * w)
    for slope, before, last in zip(slopes, befores, lasts, strict=True):
        step = -LRATE * slope if slope * last <= 0 else 0.0
        if last:
            is_steep = slope * last <= 1.75 / 2.75 * before * last
            step += 1.75 * last if is_steep else last * slope / (before - slope)
        steps.append(step)
    kept.update(slopes=slopes, steps=np.array(steps))
    return kept["steps"]


def adam(g, w, kept):
    g, t = g + DECAY * w, kept.get("t", 0) + 1
    m = MOMENTUM * kept.get("m", 0) + (1 - MOMENTUM) * g
    v = 0.999 * kept.get("v", 0) + 0.001 * g * g
    kept.update(m=m, v=v, t=t)
    return -LRATE * m / (1 - MOMENTUM**t) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)


def loss_gradient(run, vector, inputs, targets):
    network = run.model.network
    weights, biases = network.weights(vector), network.biases(vector)
    hidden = 1 / (1 + np.exp(-inputs @ weights["input->hidden"].T - biases["hidden"]))
    output = 1 / (1 + np.exp(-hidden @ weights["hidden->output"].T - biases["output"]))
    upper = (output - targets) * output * (1 - output)
    lower = upper @ weights["hidden->output"] * hidden * (1 - hidden)
    parts = (lower.sum(0), lower.T @ inputs, upper.sum(0), upper.T @ hidden)
    return np.concatenate([part.ravel() for part in parts])


def settings_for(name, **others):
    takes_momentum = "momentum" in OPTIMIZERS[name].defaults
    given = {"optimizer": name, "lrate": LRATE, "weight_decay": DECAY, "ecrit": 0, **AS_GIVEN}
    return given | ({"momentum": MOMENTUM} if takes_momentum else {}) | others


@every_optimizer
@pytest.mark.parametrize("bound", [None, 0.2])
@pytest.mark.parametrize(("hidden", "batch"), [(3, 1), (3, 9), (40, 5), (250, 9)])
def test_it_matches_a_plain_version(engine, name, hidden, batch, bound):
    engine("interpreted")
    inputs, targets = random_patterns(9, 5, 3)
    settings = settings_for(name, update=batch, max_gradient=bound, epochs=4)
    run = pdpsim.load(net(5, hidden, 3, patterns=(inputs, targets), **settings))
    vector, kept = run.progress.weights.copy(), {}
    for rows in [slice(first, first + batch) for first in range(0, 9, batch)] * 4:
        g = loss_gradient(run, vector, inputs[rows], targets[rows])
        g /= max(1, np.linalg.norm(g) / (bound or np.inf))
        vector += globals()[name.replace("-", "_")](g, vector, kept)
    assert_allclose(run.train().progress.weights, vector, rtol=0, atol=1e-9)


def constrained(name, hidden, **others):
    spec = net(5, hidden, 3, patterns=random_patterns(7, 5, 3), **settings_for(name, **others))
    spec["connections"] = [
        {"from": "input", "to": "hidden", "frozen": np.eye(hidden, 5), "limits": [-0.6, 0.6]},
        {"from": "hidden", "to": "output", "tied": [["a", "a"] + ["."] * (hidden - 2)] * 3},
    ]
    return spec


@every_optimizer
@pytest.mark.parametrize(("hidden", "precision"), [(3, "float64"), (35, "float32")])
def test_every_way_of_running_it_gives_the_same_bits(engine, name, hidden, precision):
    others = {"max_gradient": 0.3, "target_radius": 0.05, "order": "shuffled", "update": 3}
    spec = constrained(name, hidden, epochs=6, precision=precision, **others)
    engine("interpreted")
    whole = pdpsim.train(spec)
    assert_same_bits(pdpsim.train(spec, snapshots=1), whole)
    pdpsim.train(spec, epochs=3, save="a.npz")
    assert_same_bits(pdpsim.train("a.npz"), whole)
    traced = pdpsim.load("a.npz").trace(21).steps[-1].after
    assert (traced == whole.progress.weights).all()
    frozen = ~whole.model.network.wiring.free
    assert (whole.progress.weights == whole.at(0).progress.weights.astype(precision))[frozen].all()
    singles = [pdpsim.train(spec, seed=s, lrate=r).final_tss for r in (0.01, LRATE) for s in (1, 2)]
    engine("compiled" if precision == "float64" else "tailored")  # each is a kernel to compile
    rows = pdpsim.sweep(spec, seeds=2, vary={"lrate": [0.01, LRATE]}).runs
    assert [row["final_tss"] for row in rows] == singles


@every_optimizer
@pytest.mark.parametrize(
    ("kind", "sizes"), [("xor", (2, 2, 1)), ("encoder", (4, 2, 4)), ("encoder", (8, 3, 8))]
)
def test_its_defaults_solve_most_seeds(engine, name, kind, sizes):
    engine("compiled")
    spec = net(*sizes, patterns=pdpsim.generate(kind, size=sizes[0]), optimizer=name)
    assert pdpsim.sweep(spec, seeds=100).summary[0]["solved"] > 50


@every_optimizer
def test_its_defaults_learn_a_table(engine, name):
    engine("compiled")
    spec = auto(4, columns=KIND, patterns=measurements(count=600), holdout=0.3, optimizer=name)
    rows = pdpsim.sweep(spec, seeds=4, epochs=200).runs
    assert min(row["test_percent_correct"] for row in rows) > 90


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"optimizer": "rprop", "momentum": 0.9}, "rprop has no momentum"),
        (
            {"rate_increment": 0.2},
            "momentum has no rate_increment. Remove it, or use `optimizer: d",
        ),
        ({"optimizer": "quickprop", "rate_decrement": 0.2}, "quickprop has no rate_decrement"),
        ({"optimizer": "rprop", "rule": "hebb"}, "the hebb rule has no error for optimizer"),
        ({"target_radius": 0.1, "rule": "hebb"}, "the hebb rule has no error for target_radius"),
        ({"optimizer": "rporp"}, "Did you mean 'rprop'"),
        ({"max_gradient": 0}, "max_gradient must be above 0"),
    ],
)
def test_a_setting_that_does_not_apply_is_refused(settings, message):
    assert message in refusal(pdpsim.load, net(2, 1, **settings))
    assert message in refusal(pdpsim.load, net(2, 1), **settings)


def test_a_trained_net_takes_up_another_optimizer_with_that_ones_defaults():
    run = pdpsim.train(net(2, 3, 1, patterns=XOR, epochs=5), save="a.npz")
    anew = pdpsim.load(net(2, 3, 1, patterns=XOR, epochs=5, optimizer="rprop"))
    for source in ("a.npz", run):
        changed = pdpsim.load(source, optimizer="rprop")
        assert changed.settings == anew.settings
        expected = anew.with_vector(run.progress.weights).train()
        assert (changed.train().progress.weights == expected.progress.weights).all()
    assert changed.changed(optimizer="momentum").settings == run.settings


def test_the_trace_shows_an_optimizers_arithmetic(cli):
    words = "trace xor --optimizer dbd --lrate 0.5 --max-gradient 0.001 --zero-error-radius 0.1"
    shown = " ".join(cli(words).stdout.split())
    assert "change = 0.5 * rate * G + 0.9 * previous change" in shown
    assert "old rate momentum change new" in shown and "length of the gradient" in shown
    step = strict_json(cli(f"{words} --format json"))["steps"][-1]
    parts = (step["memory"]["rate"], step["gradient"], step["change"])
    rate, gradient, change = (np.array(part["weights"]["hidden->output"]) for part in parts)
    assert_allclose(change, 0.5 * rate * gradient)
    assert 0 < np.linalg.norm(gradient) < 0.001


def test_rprop_cannot_be_held_still_by_its_rate():
    assert "would learn even so" in refusal(pdpsim.load, "xor", optimizer="rprop", lrate=0)


def test_settings_that_change_with_the_optimizer_are_named(cli):
    pdpsim.train("xor", optimizer="rprop", epochs=2, save="a.npz")
    shown = cli("train a.npz --optimizer adam --epochs 1").output
    assert "lrate is now 0.05, and update is pattern" in shown
