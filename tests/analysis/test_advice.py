"""Advice that works: the first remedy of each finding is applied, and the net does better."""

import re
from pathlib import Path

import numpy as np
import pytest
import yaml
from helpers import AND, KIND, ROOT, XOR, XOR_INPUTS, auto, measurements, net, refusal, table, write

import pdpsim
from pdpsim.analysis.diagnosis.decay import stronger_decay
from pdpsim.analysis.diagnosis.evidence import Evidence

HUNDREDS = " / ".join(f"{100 * k + j} {name}" for k, name in enumerate("abc", 1) for j in range(10))
ALIKE = dict.fromkeys(
    ("hidden.bias", "output.bias", "connections.0.weights", "connections.1.weights"), 0.5
)
WITH_HIDDEN = {"layers": {"input": 2, "hidden": 3, "output": 1}, "rule": "backprop", "epochs": 1000}


def birds(hidden=4, count=90, spread=1, **training):
    return auto(hidden, columns=KIND, patterns=measurements(count=count, spread=spread), **training)


def overfitted(weight_decay=0):
    return birds(20, spread=3, holdout=0.5, lrate=0.045, weight_decay=weight_decay)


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


def sine(**training):
    """With no noise, there is nothing to overfit. At this rate tss falls, and then jumps up."""
    rows = [f"{x:.4f},{np.sin(x):.4f}" for x in np.linspace(0, 2 * np.pi, 100)]
    settings = {"lrate": 0.017, "update": "epoch", "weight_decay": 0, "holdout": 0.3} | training
    return auto(3, patterns=table(" / ".join(["x,y", *rows]), "sine.csv"), **settings)


def rare(name="rare.csv", with_clue=False):
    """One row in 25 is faulty. The inputs are noise, unless they have a clue."""
    draw = np.random.default_rng(0)
    is_faulty = np.arange(400) % 25 == 0
    inputs = draw.normal(size=(400, 2)).round(3) + np.outer(is_faulty, [6 * with_clue, 0])
    status = np.where(is_faulty, "faulty", "sound")
    rows = [f"{a:.3f},{b:.3f},{word}" for (a, b), word in zip(inputs, status, strict=True)]
    return table(" / ".join(["a,b,status", *rows]), name)


def noise_only():
    rare("clue.csv", with_clue=True)
    return auto(3, patterns=rare(), holdout=0.3, lrate=0.01, weight_decay=0, epochs=200)


def one_step(mark):
    """The target is the input before, but each row is a sequence of its own."""
    bits = np.random.default_rng(0).integers(0, 2, 40)
    rows = [f"{bit},{before}" for bit, before in zip(bits, [0, *bits], strict=False)]
    if mark == "column":
        lines = ["sequence,x,y", *(f"{k},{row}" for k, row in enumerate(rows))]
    else:
        lines = [f"--- / {row}" for row in rows]
    layers = {"input": 1, "context": {"copy": "hidden"}, "hidden": 3, "output": 1}
    return {"layers": layers, "patterns": table(" / ".join(lines)), "training": {"epochs": 200}}


LETTERS = {
    "E": "11111 10000 11110 10000 11111",
    "F": "11111 10000 11110 10000 10000",
    "P": "11110 10001 11110 10000 10000",
    "T": "11111 00100 00100 00100 00100",
}


def letters(names, off="-1"):
    units = {name: " ".join(LETTERS[name].replace(" ", "")).replace("0", off) for name in names}
    return "".join(f"{name} {row}\n" for name, row in units.items())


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
    "overfitted": ("overfitting", overfitted, None),
    "rising": ("rising-tss", sine, None),
    "decayed": ("strong-decay", lambda: sine(lrate=0.005, weight_decay=3), None),
    "decayed, with none held out": (
        "strong-decay",
        lambda: birds(lrate=0.02, weight_decay=0.1),
        None,
    ),
    "decayed in a lab": ("strong-decay", lambda: pdpsim.load("xor", weight_decay=0.01), None),
    "noise": ("like-guessing", noise_only, {"patterns": "clue.csv"}),
    "deep": ("vanishing-gradient", lambda: net(2, *[4] * 10, 1, patterns=XOR), WITH_HIDDEN),
    "deep, and just begun": (
        "vanishing-gradient",
        lambda: net(2, *[4] * 10, 1, patterns=XOR, epochs=10),
        WITH_HIDDEN,
    ),
    "one step, by a column": ("one-step-sequences", lambda: one_step("column"), None),
    "one step, by marks": ("one-step-sequences", lambda: one_step("---"), None),
    "zeros": (
        "zeros-for-off",
        lambda: pdpsim.load("hopfield", patterns=letters("PT", off="0")),
        {"patterns": letters("PT")},
    ),
    "letters": (
        "crosstalk",
        lambda: pdpsim.load("hopfield", patterns=letters("EFPT")),
        {"patterns": letters("PT")},
    ),
    "one way": (
        "no-way-back",
        lambda: pdpsim.load("xor-contrastive", set={"connections.1.symmetric": False}),
        None,
    ),
    "unsettled phases": ("too-few-cycles", lambda: pdpsim.load("xor-contrastive", cycles=3), None),
    "slow phases": ("too-few-cycles", lambda: pdpsim.load("xor-contrastive", dt=0.1), None),
    "scored from rest": ("too-few-cycles", lambda: pdpsim.load("boltzmann", cycles=5), None),
    "whole steps": ("does-not-settle", lambda: pdpsim.load("xor-contrastive", dt=1), None),
    "alike phases": ("saturated", lambda: pdpsim.load("xor-contrastive", lrate=40), None),
    "loose": ("loose-criterion", lambda: net(1, 3, 1, patterns="0 0.6\n0.5 0.5\n1 0.4\n"), None),
}
LAYER_KEYS = {"activation": "output.activation", "bias": "output.bias"}


def first_remedy(message):
    key, value = re.search(r"`([\w.>-]+): ([^`]+)`", message).groups()
    if value.startswith("{"):
        return {key: yaml.safe_load(value)}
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
    """A cycle has no remedy of its own: it follows the finding that has one.

    A competitive net has no error to compare, so its remedies have a test of their own. So has
    the caution about few samples, in which tss cannot be trusted.
    """
    sources = "".join(
        path.read_text(encoding="utf-8") for path in Path(ROOT, "pdpsim/analysis").rglob("*.py")
    )
    codes = set(re.findall(r'(?:Finding|Cause)\(\s*"([a-z-]+)"', sources))
    assert codes - {"cycle", "alike-inputs", "few-samples"} == {
        code for code, _, _ in CASES.values()
    }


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
    last_two = f"was {later.tss[-1]:.4g} in the last epoch, and {later.tss[-2]:.4g} in the one"
    assert last_two in later.diagnosis[-1].message


def test_a_slope_is_taken_at_the_net_input():
    """These units give 0. Taken for their net input, that would make their slope its steepest."""
    spec = net(
        2, {"size": 2, "activation": "stochastic", "bias": [-30, -31]}, 1, patterns=XOR, epochs=50
    )
    run = pdpsim.train(spec)
    assert "The units of 'hidden' have a slope near 0" in dict(run.diagnosis)["saturated"]
    nets = Evidence(run.model, run.progress, run.test()).net_inputs(run.model.spec.layers["hidden"])
    np.testing.assert_allclose(nets[0], run.trace(1).steps[0].net["hidden"])


def codes_of(source, **settings):
    return [finding.code for finding in pdpsim.train(source, **settings).diagnosis]


@pytest.mark.parametrize("seed", [1, 3, 4, 5, 7, 9])
def test_a_rise_in_training_tss_is_laid_to_the_rate(seed):
    run = pdpsim.train(sine(seed=seed))
    ((code, message),) = run.diagnosis
    assert code == "rising-tss" and f"about {run.tss[-100:].mean():.4g}:" in message
    assert "rising-tss" not in codes_of(sine(seed=seed), set=first_remedy(message))


def test_a_rise_that_new_settings_made_is_not_laid_to_the_rate():
    run = pdpsim.train(sine(lrate=0.005, ecrit=0)).train(weight_decay=1)
    assert run.tss[-1] > 5 * run.tss[999] and "rising-tss" not in dict(run.diagnosis)


def test_the_decay_advised_against_overfitting_is_more_than_that_in_use():
    run = pdpsim.train(overfitted())
    assert "`weight_decay: auto`" in dict(run.diagnosis)["overfitting"]
    for mended in (overfitted("auto"), pdpsim.load(run, restart=True, weight_decay="auto")):
        assert error(pdpsim.train(mended)) < 0.8 * error(run)
    run = pdpsim.train(overfitted(1e-5))
    advised = re.search(r"`weight_decay: (\S+)`", dict(run.diagnosis)["overfitting"])[1]
    assert error(pdpsim.train(overfitted(advised))) < 0.8 * error(run)
    assert stronger_decay(pdpsim.load(overfitted(0.01)).model) == "`weight_decay: 0.03`"


@pytest.mark.parametrize("seed", [1, 3, 4, 5])
def test_a_rise_is_laid_to_the_rate_under_decay_too(seed):
    assert codes_of(sine(weight_decay=0.001, seed=seed)) == ["rising-tss"]


def test_units_that_decay_has_drawn_together_are_not_blamed_on_the_start():
    run = pdpsim.train("xor", weight_decay=0.01)
    first, second = run.weights["input->hidden"]
    assert first == pytest.approx(second) and list(dict(run.diagnosis)) == ["strong-decay"]
    assert codes_of("xor", weight_decay=0.01, set=ALIKE)[0] == "identical-hidden-units"


def test_a_decay_that_helps_is_not_blamed():
    assert "strong-decay" not in codes_of(overfitted(0.002))


def test_a_chosen_decay_that_hides_a_sharp_curve_is_blamed_before_and_after_saving():
    inputs = np.random.default_rng(7).normal(size=(80, 5))
    spec = auto(6, patterns=(inputs, np.sin(3 * inputs[:, 0])), holdout=0.3)
    run = pdpsim.train(spec, save="a.npz")
    assert run.diagnosis == pdpsim.load("a.npz").diagnosis
    mended = pdpsim.train(spec, set=first_remedy(dict(run.diagnosis)["strong-decay"]))
    assert error(mended) < 0.8 * error(run)


def test_the_decay_chosen_for_noise_is_not_blamed_after_saving():
    draw = np.random.default_rng(0)
    spec = auto(6, patterns=(draw.normal(size=(80, 5)), draw.normal(size=80)))
    run = pdpsim.train(spec, save="a.npz")
    assert run.settings["weight_decay"] > 1 and "strong-decay" not in dict(run.diagnosis)
    assert run.diagnosis == pdpsim.load("a.npz").diagnosis


def test_inputs_that_predict_the_target_by_a_curve_are_not_blamed():
    inputs = np.linspace(-3, 3, 120)
    spec = auto(8, patterns=(inputs, np.cos(2 * inputs)), holdout=0.3, lrate=0.003, update="epoch")
    message = dict(pdpsim.train(spec).diagnosis)["like-guessing"]
    assert "The inputs do predict the target" in message
    assert pdpsim.train(spec, set=first_remedy(message)).test(held_out=True).r2 > 0.95


def test_a_forecast_far_better_than_the_training_mean_is_no_guess():
    levels = np.arange(100) / 2 + np.random.default_rng(0).normal(size=100)
    series = table(" / ".join(["level", *map(str, levels)]))
    run = pdpsim.train(auto(3, columns={"ahead": 1}, patterns=series, holdout=0.2, epochs=200))
    held_out = run.test(held_out=True)
    assert held_out.r2 < 0 and held_out.rmse < (levels[80:].mean() - levels[:80].mean()) / 3
    assert "like-guessing" not in dict(run.diagnosis)


def test_a_rare_class_that_is_learnt_is_no_guess():
    assert codes_of(noise_only(), patterns="clue.csv") == []


def test_amounts_that_the_inputs_say_nothing_of_are_guessed():
    draw = np.random.default_rng(0)
    patterns = (draw.normal(size=(300, 2)), draw.normal(size=300))
    run = pdpsim.train(net(2, 1, patterns=patterns, holdout=0.3, lrate=0.001, weight_decay=0))
    assert f"R squared is {run.test(held_out=True).r2:.3f}" in dict(run.diagnosis)["like-guessing"]


def test_a_small_net_that_guesses_is_helped_by_the_hidden_units_advised():
    inputs = np.random.default_rng(0).normal(size=(200, 4))
    patterns = (inputs, 1.0 * (inputs[:, 0] * inputs[:, 1] > 0))
    spec = net(4, 1, 1, patterns=patterns, holdout=0.3, lrate=0.02, weight_decay=0.001)
    code, message = pdpsim.train(spec).diagnosis[0]
    assert code == "like-guessing"
    assert pdpsim.train(spec, set=first_remedy(message)).test(held_out=True).percent_correct > 80


def test_tss_is_not_called_near_the_least_when_it_is_twice_that(cli):
    """Two rows at 2 contradict each other, which leaves 0.5. The row at 9 cannot be fitted."""
    rows = [f"{x},{int(x > 20)}" for x in range(41) if x != 9]
    table(" / ".join(["x,ill", *rows, "2,1", "9,1"]))
    write("a.yaml", "layers: {input: 1, output: 1}\npatterns: a.csv")
    shown = verdict(cli, "train a.yaml --lrate 0.05 --weight-decay 0")
    assert "cannot go below 0.5." in shown and "near the least" not in shown


@pytest.mark.parametrize("key", ["target_radius", "zero_error_radius"])
@pytest.mark.parametrize("radius", [0.1, 0.3])
def test_with_no_criterion_a_radius_gets_no_advice(key, radius):
    assert codes_of("xor", ecrit=0, set={key: radius}) == []


def test_with_no_criterion_none_is_spoken_of():
    ((_, message),) = pdpsim.train(CASES["contradictory"][1](), ecrit=0).diagnosis
    assert "cannot go below 0.5." in message and "criterion" not in message


@pytest.mark.parametrize("name", ["zeros", "letters"])
def test_a_hopfield_net_recalls_every_pattern_after_its_remedy(name):
    _, source, remedy = CASES[name]
    run = pdpsim.train(source(), set=remedy)
    assert (run.test().percent_correct, run.diagnosis) == (100, [])


def test_the_letters_that_overlap_most_are_named():
    """F and P differ in 2 of their 25 units."""
    (finding,) = pdpsim.train(CASES["letters"][1]()).diagnosis
    assert f"others: F and P (cosine {21 / 25:.2g})" in finding.message


def test_a_competitive_net_on_measurements_is_told_why_one_unit_wins(cli):
    measurements()
    write(
        "a.yaml",
        "layers: {input: auto, output: 3}\npatterns: birds.csv\ncolumns: {ignore: [site, kind]}\n"
        "training: {rule: competitive, order: shuffled}",
    )
    for command in ("train a.yaml", "test a.yaml --train"):
        shown = verdict(cli, command)
        assert shown.count("Train afresh with `scale: range`") == 1 and "starts far" not in shown
    assert "To try `scale: range`, add --scale range to the command" in verdict(cli, "train a.yaml")
    run = pdpsim.train("a.yaml")
    assert max(run.test().wins.values()) == 90
    mended = pdpsim.train("a.yaml", set=first_remedy(dict(run.diagnosis)["alike-inputs"]))
    assert min(mended.test().wins.values()) > 10 and mended.diagnosis == []


def test_patterns_that_differ_only_in_size_are_told_apart_by_a_second_column():
    sizes = np.tile([[10.0], [11], [50], [51]], (5, 1))
    run = pdpsim.train(net(1, 2, patterns={"inputs": sizes}, rule="competitive"))
    assert "greatest value minus" in dict(run.diagnosis)["alike-inputs"]
    both = {"inputs": np.hstack([sizes, 51 - sizes])}
    mended = pdpsim.train(net(2, 2, patterns=both, rule="competitive", scale="range"))
    assert mended.test().wins == {"o1": 10, "o2": 10}


def test_a_stream_outlasts_saving_and_export():
    run = pdpsim.train(one_step("---"), set={"columns.stream": True}, save="a.npz")
    for again in (pdpsim.load("a.npz"), pdpsim.load(write("b.yaml", run.to_spec()))):
        assert again.test().tss == pytest.approx(run.final_tss)
    assert pdpsim.load("a.npz").test("a.csv").tss == pytest.approx(run.final_tss)
    sentences = refusal(pdpsim.load, "reber", set={"columns.stream": True})
    assert "`stream` cannot be used" in sentences


def test_a_boltzmann_machine_that_is_solved_by_luck_is_better_with_more_samples():
    def true_tss(run):
        return {"true": run.test(repeats=50, scored_cycles=50).tss}

    lucky = pdpsim.train("boltzmann", scored_cycles=1)
    assert lucky.status == "solved"
    remedy = first_remedy(dict(lucky.diagnosis)["few-samples"])
    before, after = (
        np.median([row["true"] for row in pdpsim.sweep(run, seeds=20, measure=true_tss).runs])
        for run in (lucky.restarted(), lucky.restarted(remedy))
    )
    assert after < before / 2


def test_saturation_is_laid_to_the_connection_that_starts_wide():
    spec = net(2, 4, 1, patterns=(np.array(XOR[0]) + 1, XOR[1]), loss="cross-entropy")
    run = pdpsim.train(spec, set={"connections.0.init_range": 500})
    remedy = first_remedy(dict(run.diagnosis)["saturated"])
    assert remedy == {"connections.input->hidden.init_range": "0.5"}


def test_a_net_that_cannot_choose_its_decay_is_advised_a_number():
    model = pdpsim.load(birds(), cycles=5).model
    assert pdpsim.load(birds(), cycles=5, set=first_remedy(stronger_decay(model))).settings[
        "weight_decay"
    ]
