"""Advice that works: the first remedy of each finding is applied, and the net does better."""

import re
from pathlib import Path

import numpy as np
import pytest
from helpers import AND, KIND, ROOT, XOR, XOR_INPUTS, auto, measurements, net, table, write

import pdpsim
from pdpsim.analysis.diagnosis.evidence import Evidence

HUNDREDS = " / ".join(f"{100 * k + j} {name}" for k, name in enumerate("abc", 1) for j in range(10))
ALIKE = dict.fromkeys(
    ("hidden.bias", "output.bias", "connections.0.weights", "connections.1.weights"), 0.5
)
WITH_HIDDEN = {"layers": {"input": 2, "hidden": 3, "output": 1}, "rule": "backprop", "epochs": 1000}


def birds(hidden=4, count=90, spread=1, **training):
    return auto(hidden, columns=KIND, patterns=measurements(count=count, spread=spread), **training)


def curve():
    inputs = np.linspace(-2, 2, 9)
    return inputs, inputs**2 / 4


def unruly():
    steep = {"hidden.activation": "tanh", "hidden.size": 30}
    return pdpsim.load("cue", optimizer="momentum", lrate=0.1, init_range=2, epochs=200, set=steep)


def explosive():
    spec = restless()
    spec["layers"]["output"]["activation"], spec["connections"][1]["weights"] = "linear", 2
    return spec


def restless():
    """The unit inhibits itself, so that with whole steps it is on and off in turn."""
    spec = net(1, 1, patterns="1 0.5\n", output={"bias": False, "rest": 0.9}, lrate=0, epochs=1)
    spec["connections"] = [
        {"from": "input", "to": "output", "weights": 4},
        {"from": "output", "to": "output", "weights": -8},
    ]
    return spec | {"settling": {"cycles": 20}}


# By name: the code, a run that has it first, and the remedy where it is not a line of a spec.
CASES = {
    "unreachable": (
        "unreachable-target",
        lambda: net(2, 3, 1, patterns=(XOR_INPUTS, [0, 4, 1, 0])),
        None,
    ),
    "contradictory": (
        "contradictory-patterns",
        lambda: net(2, 1, patterns="a 0 1 1\nb 1 1 0\nc 0 1 0\n"),
        {"patterns": "a 0 1 1\nb 1 1 0\nc 0 1 1\n"},
    ),
    "xor": (
        "not-separable",
        lambda: net(2, 1, patterns=XOR, rule="perceptron", epochs=20),
        WITH_HIDDEN,
    ),
    "no bias": (
        "not-separable",
        lambda: net(2, 1, patterns=AND, output={"bias": False}, rule="perceptron", epochs=50),
        None,
    ),
    "and": ("not-linear", lambda: net(2, 1, patterns=AND, rule="delta", update="epoch"), None),
    "curve": (
        "not-linear",
        lambda: net(1, 1, patterns=curve(), rule="delta", update="epoch"),
        WITH_HIDDEN | {"layers": {"input": 1, "hidden": 3, "output": 1}},
    ),
    "interference": ("interference", lambda: "hebb-interference", None),
    "wrong scale": ("wrong-scale", lambda: pdpsim.load("hebb-superposition", epochs=2), None),
    "twins": (
        "identical-hidden-units",
        lambda: pdpsim.load("xor", set=ALIKE),
        dict.fromkeys(ALIKE, "random"),
    ),
    "radius": ("wide-radius", lambda: pdpsim.load("xor", target_radius=0.3), None),
    "stuck outputs": ("saturated", lambda: pdpsim.load("encoder-838", update="epoch"), None),
    "flat hidden": (
        "saturated",
        lambda: net(2, 4, 1, patterns=XOR, init_range=200, loss="cross-entropy"),
        None,
    ),
    "hundreds": (
        "unscaled-inputs",
        lambda: net(1, 3, 3, patterns=table(HUNDREDS, "a.pat"), scale="none"),
        None,
    ),
    "hundreds, as released": (
        "unscaled-inputs",
        lambda: net(
            1, 3, 3, patterns=table(HUNDREDS, "a.pat"), scale="none", order="sequential", lrate=0.5
        ),
        None,
    ),
    "thousands": (
        "unscaled-inputs",
        lambda: net(1, 1, patterns="1000 10\n1000 11\n2000 30\n3000 50\n", rule="delta"),
        None,
    ),
    "thousandths": (
        "unscaled-inputs",
        lambda: net(2, 3, 1, patterns=(np.array(XOR[0]) / 1000, XOR[1])),
        None,
    ),
    "sorted": (
        "sorted-patterns",
        lambda: birds(count=900, spread=3, order="sequential", lrate=0.02, epochs=50),
        None,
    ),
    "hasty": ("unsuited-lrate", lambda: birds(spread=3, lrate=5), None),
    "timid": ("unsuited-lrate", lambda: birds(lrate=1e-5), None),
    "unfinished": ("still-improving", lambda: pdpsim.load("encoder-838", epochs=50), None),
    "begun": ("at-chance", lambda: pdpsim.load("encoder-838", epochs=3), None),
    "local minimum": ("plateau", lambda: pdpsim.load("parity", set={"hidden.size": 2}), None),
    "narrow": ("plateau", lambda: birds(hidden=1, spread=2), None),
    "diverged": ("diverged", lambda: pdpsim.load("lms", lrate=0.35), None),
    "diverged on a table": (
        "diverged",
        lambda: birds(lrate=1, output={"activation": "linear"}),
        None,
    ),
    "elman": ("short-memory", lambda: pdpsim.load("cue", through_time=False), None),
    "fading": (
        "vanishing-gradient",
        lambda: pdpsim.load("cue", optimizer="momentum", lrate=0.02),
        None,
    ),
    "truncated": ("short-memory", lambda: pdpsim.load("cue", update=2, epochs=300), None),
    "hurried": ("too-few-cycles", lambda: pdpsim.load("xor", cycles=1), None),
    "bound": ("tight-bound", lambda: pdpsim.load("xor", max_gradient=1e-5), None),
    "explosive": ("blows-up", explosive, None),
    "growing": ("exploding-gradient", unruly, None),
    "restless": ("does-not-settle", restless, None),
    "overfitted": ("overfitting", lambda: birds(20, spread=3, holdout=0.5), None),
    "loose": ("loose-criterion", lambda: net(1, 3, 1, patterns="0 0.6\n0.5 0.5\n1 0.4\n"), None),
}
LAYER_KEYS = {"activation": "output.activation", "bias": "output.bias"}


def first_remedy(message):
    key, value = re.search(r"`([\w.]+): ([^`]+)`", message).groups()
    return {LAYER_KEYS.get(key, "hidden.size" if key == "hidden" else key): value}


def error(run):
    """In the file's units, so that it can be compared across a change of scale."""
    tested = run.test(held_out=run.model.held_out is not None)
    return np.inf if run.status == "diverged" else np.nansum((tested.targets - tested.outputs) ** 2)


@pytest.mark.parametrize("name", CASES)
def test_the_first_remedy_helps(name):
    code, source, by_hand = CASES[name]
    run = pdpsim.train(source())
    assert run.diagnosis[0].code == code
    remedy = by_hand or first_remedy(run.diagnosis[0].message)
    assert error(pdpsim.train(source(), set=remedy)) < 0.8 * error(run)


def test_every_finding_has_such_a_test():
    """A cycle has no remedy of its own: it follows the finding that has one."""
    sources = "".join(
        path.read_text(encoding="utf-8") for path in Path(ROOT, "pdpsim/analysis").rglob("*.py")
    )
    codes = set(re.findall(r'(?:Finding|Cause)\(\s*"([a-z-]+)"', sources))
    assert codes - {"cycle"} == {code for code, _, _ in CASES.values()}


def test_a_minor_cause_comes_later_and_hides_nothing():
    codes = [finding.code for finding in pdpsim.train(CASES["thousands"][1]()).diagnosis]
    assert codes[:2] == ["unscaled-inputs", "contradictory-patterns"]


def test_a_net_at_chance_is_not_still_improving():
    for name in ("hundreds", "hundreds, as released", "begun"):
        assert "still-improving" not in dict(pdpsim.train(CASES[name][1]()).diagnosis)


def verdict(cli, command):
    return " ".join(cli(command).output.split())


@pytest.mark.parametrize("context", ["", "context: {copy: hidden}, "])
def test_a_net_near_the_least_tss_possible_is_told_so(cli, context):
    steps = ["--- / 1 0 0 0 1 0 / 0 1 0 1 0 0", "--- / 1 0 0 0 0 1 / 0 0 1 1 0 0"]
    table(" / ".join(steps * 6), "a.pat")
    write("a.yaml", f"layers: {{input: 3, {context}hidden: 4, output: 3}}\npatterns: a.pat")
    shown = verdict(cli, "train a.yaml --update epoch --lrate 0.1")
    assert "After 1,000 epochs: 75.0% correct" in shown and "ecrit 0.04 cannot be met" in shown
    assert "cannot go below 6," in shown and "local minimum" not in shown


def test_being_solved_by_the_mean_is_said_in_the_verdict(cli):
    write("a.yaml", "layers: {input: 1, hidden: 3, output: 1}\npatterns: a.pat")
    table("0 0.6 / 0.5 0.5 / 1 0.4", "a.pat")
    assert "the mean of the targets does as well (tss 0.02)" in verdict(cli, "train a.yaml")
    assert pdpsim.train("a.yaml", ecrit=0.001).diagnosis == []


def test_a_perceptron_on_separable_patterns_will_converge():
    spec = net(1, 1, patterns="160 0\n174 0\n176 1\n190 1\n", rule="perceptron")
    code, message = pdpsim.train(spec).diagnosis[0]
    assert (code, pdpsim.train(spec, epochs=10_000).epochs) == ("still-improving", 5591)
    assert "linearly separable" in message and "solved in epoch 5,591" in message


def test_only_the_present_patterns_are_judged():
    pdpsim.train("forgetting", save="a.npz")
    second = ROOT / "patterns/list-ac.pat"
    run = pdpsim.train("a.npz", patterns=second, epochs=1, save="b.npz")
    assert run.diagnosis == pdpsim.load("b.npz").diagnosis
    assert [finding.code for finding in run.diagnosis] in (["at-chance"], ["still-improving"])
    later = run.train(epochs=5)
    assert f"was {later.tss[-2]:.4g}, and then {later.tss[-1]:.4g}" in later.diagnosis[-1].message


def test_a_slope_is_taken_at_the_net_input():
    """These units give 0. Taken for their net input, that would make their slope its steepest."""
    spec = net(
        2, {"size": 2, "activation": "stochastic", "bias": [-30, -31]}, 1, patterns=XOR, epochs=50
    )
    run = pdpsim.train(spec)
    assert "The units of 'hidden' have a slope near 0" in dict(run.diagnosis)["saturated"]
    nets = Evidence(run.model, run.progress, run.test()).net_inputs(run.model.spec.layers["hidden"])
    np.testing.assert_allclose(nets[0], run.trace(1).steps[0].net["hidden"])
