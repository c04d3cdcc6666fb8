"""Scaling, the holdout, keeping the best weights, and the defaults that follow a table."""

from pathlib import Path

import numpy as np
import pytest
from helpers import (
    AND,
    EGGS,
    FORMAT_1,
    KIND,
    assert_same_bits,
    auto,
    copy_folder,
    measurements,
    net,
    random_patterns,
    refusal,
    strict_json,
    table,
    write,
)
from numpy.testing import assert_allclose, assert_array_equal

import pdpsim
from pdpsim.display.plots.boundary import boundary


def birds(columns=KIND, spread=1.0, **training):
    return auto(4, columns=columns, patterns=measurements(spread=spread), **training)


def by_hand(run, inputs):
    """A net of one logistic hidden layer, from nothing but what is public."""
    scaling, weights, biases = run.scaling, run.weights, run.biases
    scaled = (inputs - scaling["inputs"]["centres"]) / scaling["inputs"]["spreads"]
    hidden = 1 / (1 + np.exp(-scaled @ weights["input->hidden"].T - biases["hidden"]))
    outputs = hidden @ weights["hidden->output"].T + biases["output"]
    return outputs * scaling["targets"]["spreads"] + scaling["targets"]["centres"]


@pytest.mark.parametrize("scale", ["standard", "range"])
def test_scaling_is_fitted_to_the_training_patterns_alone(scale):
    run = pdpsim.train(birds(EGGS, scale=scale, holdout=0.3, lrate=0.01, epochs=20), weight_decay=0)
    own, held = run.test(), run.test(held_out=True)

    def scaled(values, known):
        if scale == "range":
            return (values - known.min(axis=0)) / np.ptp(known, axis=0)
        return (values - known.mean(axis=0)) / known.std(axis=0)

    sets = [(scaled(t.inputs, own.inputs), scaled(t.targets, own.targets)) for t in (own, held)]
    spec = net(2, 4, 1, patterns=sets[0], output={"activation": "linear"}, scale="none")
    plain = pdpsim.train(spec, test_patterns=sets[1], lrate=0.01, epochs=20)
    assert_allclose(run.tss, plain.tss, rtol=1e-9)
    assert_allclose(run.test_tss, plain.test_tss, rtol=1e-9)
    assert_allclose(held.outputs, by_hand(run, held.inputs), rtol=1e-12)
    assert held.inputs[:, 0].min() > 150 and held.targets.min() > 500


def test_words_constants_and_vast_values_survive_scaling():
    text = "site,flat,vast,t / a,7,1e200,0 / b,7,3e200,1 / a,7,1e200,0 / b,7,3e200,1"
    acts = pdpsim.load(auto(), patterns=table(text), scale="standard").test().activations["input"]
    assert_allclose(acts, [[1, 0, 0, -1], [0, 1, 0, 1]] * 2)


def test_gaps_take_the_mean_of_the_training_patterns_alone():
    rows = "".join(f" / {k * k},{k % 2}" for k in range(9))
    run = pdpsim.load(
        auto(columns={"missing": "mean"}), patterns=table(f"a,t{rows} / ,1"), holdout=0.4
    )
    both = [run.test(), run.test(held_out=True)]
    known = [
        value
        for name, value in zip(both[0].names, both[0].inputs[:, 0], strict=True)
        if name != "p10"
    ]
    filled = [t.inputs[t.names.index("p10"), 0] for t in both if "p10" in t.names]
    assert_allclose(filled, [np.mean(known)])


def test_a_saved_run_and_an_exported_spec_keep_the_scaling(cli):
    run = pdpsim.train(birds(EGGS, holdout=0.3, epochs=30), save="a.npz")
    write("a.yaml", run.to_spec().encode())
    other = measurements("b.csv", count=30, seed=5)
    expected = by_hand(run, run.test(other).inputs)
    for source in (run, "a.npz", "a.yaml"):
        again = pdpsim.load(source)
        assert_allclose(again.test(other).outputs, expected, rtol=1e-12)
        assert_array_equal(again.test(held_out=True).outputs, run.test(held_out=True).outputs)
        assert "scale cannot change" in refusal(again.changed, scale="range")
    assert_same_bits(pdpsim.train("a.npz"), pdpsim.train(birds(EGGS, holdout=0.3, epochs=60)))
    assert "centre" in cli("weights a.npz").output and "centre" in cli("trace a.npz").output
    assert strict_json(cli("weights a.npz --format json"))["scaling"]["inputs"]["centres"][0] > 150
    assert "does not fit the net" in refusal(pdpsim.load, "a.yaml", set={"plan": {"scale": "none"}})


def test_a_trace_shows_what_the_net_is_given():
    run = pdpsim.load(birds(EGGS, order="sequential"))
    step, tested = run.trace(1).steps[0], run.test()
    assert_allclose(
        step.activations["input"],
        ((tested.inputs - tested.inputs.mean(0)) / tested.inputs.std(0))[0],
    )
    assert_allclose(step.errors["output"] ** 2, tested.pss[0])


def test_a_boundary_is_drawn_in_the_files_units():
    run = pdpsim.train(auto(columns=KIND, patterns=measurements(), epochs=50))
    space = boundary(run)
    assert_allclose(space.points, run.test().inputs)
    for unit, line in enumerate(space.lines):
        on_it = [200, -(line.c + line.a * 200) / line.b]
        assert run.test(inputs=[on_it]).outputs[0, unit] == pytest.approx(0.5)


@pytest.mark.parametrize("tier", ["interpreted", "compiled"])
def test_tolerance_is_in_the_files_units(tier, engine):
    engine(tier)
    inputs = np.linspace(0, 1, 20)[:, None]
    spec = net(1, 2, patterns=(inputs, inputs * [1000, 1]), rule="delta", lrate=0.002, tolerance=5)
    run = pdpsim.train(spec)
    tested, sooner = run.test(), pdpsim.train(spec, epochs=run.epochs - 2).test()
    assert (run.status, tested.percent_correct) == ("solved", 100)
    assert (
        abs(tested.outputs - tested.targets).max() <= 5 < abs(sooner.outputs - sooner.targets).max()
    )


def test_the_holdout_goes_by_class_and_by_its_own_seed():
    def held(**settings):
        return pdpsim.load(birds(holdout=0.3), **settings).test(held_out=True)

    assert held().targets.sum(axis=0).tolist() == [9, 9, 9]
    assert held().names == held(seed=7).names != held(holdout_seed=2).names
    assert held(holdout="30%").names == held().names
    trained = pdpsim.load(birds(holdout=0.3)).test().names
    assert sorted(trained + held().names) == sorted(f"p{k}" for k in range(1, 91))


def test_a_rare_class_stays_to_be_trained_on():
    text = "a,t / 9,rare" + "".join(f" / {k},common" for k in range(9))
    for seed in range(8):
        run = pdpsim.load(auto(), patterns=table(text), holdout=0.6, holdout_seed=seed)
        assert run.test().targets.sum(axis=0).tolist() == [3, 1]


def test_sequences_are_held_out_whole_and_a_stream_loses_its_end():
    text = "".join(f"--- / s{k}.1 0 1 / s{k}.2 1 0 / " for k in range(10))
    held = pdpsim.load(net(1, 1), patterns=table(text, "a.pat"), holdout=0.3).test(held_out=True)
    assert [name[:-1] for name in held.names[::2]] == [name[:-1] for name in held.names[1::2]]
    assert held.patterns.resets.tolist() == [True, False] * 3
    stream = pdpsim.load("elman-xor", holdout=0.1).model
    assert_array_equal(stream.held_out.inputs, pdpsim.load("elman-xor").test().inputs[-300:])


def test_a_holdout_that_would_mislead_is_refused():
    assert "leaves none held out" in refusal(pdpsim.load, "xor", holdout=0.1)
    assert "Keep one" in refusal(
        pdpsim.load, birds(holdout=0.3) | {"test_patterns": measurements()}
    )
    whole = pdpsim.train(birds(epochs=2), save="a.npz")
    for again in ({}, {"patterns": "birds.csv"}):
        assert "none can now be held out" in refusal(pdpsim.train, "a.npz", holdout=0.3, **again)
    assert "holdout_seed cannot change" in refusal(
        pdpsim.train(birds(epochs=2, holdout=0.3)).train, holdout_seed=2
    )
    assert "goes by the held-out" in refusal(whole.train, keep="best")


def test_an_option_takes_the_place_of_the_specs_held_out_set():
    assert len(pdpsim.load("letters", holdout=0.25).model.held_out) == 5
    run = pdpsim.load(birds(holdout=0.3), test_patterns=measurements("b.csv", count=30))
    assert (len(run.model.patterns), len(run.model.held_out)) == (90, 30)


def test_a_new_file_is_tested_whole_but_trained_on_in_part():
    pdpsim.train(birds(epochs=2, holdout=0.3), save="a.npz")
    assert len(pdpsim.load("a.npz", patterns="birds.csv").test().names) == 90
    assert len(pdpsim.train("a.npz", patterns="birds.csv").test().names) == 63


def overfitting(**settings):
    return birds(spread=3, holdout=0.5, lrate=0.1, epochs=120, **settings)


@pytest.mark.parametrize("hidden", [4, 60])
def test_keep_best_ends_with_the_weights_of_least_held_out_tss(hidden):
    spec = overfitting() | {"layers": {"input": "auto", "hidden": hidden, "output": "auto"}}
    last, best = pdpsim.train(spec), pdpsim.train(spec, keep="best")
    assert best.best_epoch == last.test_tss.argmin() + 1 < last.epochs == best.epochs
    then = pdpsim.train(spec, epochs=best.best_epoch)
    assert_array_equal(best.progress.weights, then.progress.weights)
    assert (best.final_tss, best.test(held_out=True).tss) == (then.final_tss, last.test_tss.min())


def test_kept_weights_are_named_and_resumed_rightly_after_a_change(cli):
    spec = overfitting(keep="best")
    best, file = pdpsim.train(spec, save="a.npz"), spec["patterns"]
    unbroken = best.train(epochs=2)
    for change in ({"keep": "last"}, {"patterns": file}):
        assert_array_equal(pdpsim.train("a.npz", epochs=2, **change).tss, unbroken.tss)
    assert best.train(epochs=2, patterns=file).best_epoch == best.best_epoch
    assert f"Weights of epoch {best.best_epoch}," in cli(f"test a.npz --patterns {file}").output
    other = measurements("other.csv", seed=5)
    moved = cli(f"train a.npz --test-patterns {other} --epochs 2").output
    assert f"goes on from the weights of epoch {best.best_epoch}." in moved
    assert f"was least since epoch {best.epochs:,}." in " ".join(moved.split())


def test_a_sweep_gives_rmse_where_tss_is_in_units_of_each_cells_own():
    spec = auto(3, columns=EGGS, patterns=measurements(), holdout=0.3, epochs=20)
    found = pdpsim.sweep(spec, seeds=1, vary={"scale": ["standard", "range"]}, out="runs.csv")
    for row in found.runs:
        assert row["test_rmse"] == pytest.approx(
            pdpsim.train(spec, **row["settings"]).test(held_out=True).rmse
        )
    assert (
        pdpsim.sweep(spec, seeds=1, vary={"scale": ["standard", "range"]}, out="runs.csv").runs
        == found.runs
    )


def test_a_probe_in_other_units_is_warned_of(cli):
    pdpsim.train(auto(3, columns=EGGS, patterns=measurements(), epochs=1), save="a.npz")
    assert "mass is 450, far from the 0.4" in cli("test a.npz --input '200 450'").stderr
    assert "far from" not in cli("test a.npz --input '200 0.9'").stderr


def test_keep_best_is_the_same_in_a_sweep_in_each_tier_and_after_resuming(engine):
    spec = overfitting(keep="best")
    runs = [pdpsim.train(spec, seed=seed) for seed in range(1, 6)]
    rows = pdpsim.sweep(spec, seeds=5, curves=True).runs
    assert [(r["final_tss"], r["test_tss"]) for r in rows] == [
        (r.final_tss, r.test_tss.min()) for r in runs
    ]
    for first in (3, 100):
        pdpsim.train(spec, epochs=first, save="a.npz")
        assert_same_bits(pdpsim.train("a.npz", epochs=120 - first), runs[0])
    engine("interpreted")
    assert_same_bits(pdpsim.train(spec), runs[0])


def test_a_sweep_row_is_the_single_run_with_its_own_defaults():
    spec = birds(EGGS, holdout=0.3, epochs=20)
    vary = {"hidden.size": [2, 9], "scale": ["standard", "range"], "holdout_seed": [1, 2]}
    for row in pdpsim.sweep(spec, seeds=2, vary=vary).runs:
        run = pdpsim.train(spec, seed=row["seed"], set=row["settings"])
        assert (row["final_tss"], row["test_tss"]) == (run.final_tss, run.test_tss[-1])


def test_a_table_learns_at_the_defaults_and_the_settings_line_says_how(cli):
    measurements()
    table("layers: {input: auto, hidden: 4, output: auto} / patterns: birds.csv", "a.yaml")
    shown = " ".join(cli("train a.yaml --holdout 0.3").output.split())
    assert "order shuffled, weight_decay 2.2e-05, holdout 0.3, scale standard" in shown
    assert (
        "100.0% correct on the training patterns, and 100.0% correct on the held-out ones" in shown
    )
    assert "local minimum" not in shown and "Not solved" not in shown
    shown = " ".join(cli("train a.yaml --set columns.targets=eggs").output.split())
    assert "backprop by epoch" in shown and "scale standard, linear outputs" in shown


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"hidden.size": 60},
        {"hidden.activation": "tanh"},
        {"hidden.activation": "relu"},
        {"update": "pattern"},
        {"update": 10, "momentum": 0},
        {"layers": {"input": "auto", "output": "auto"}},
        {"layers": {"input": "auto", "output": "auto"}, "rule": "delta"},
        {"layers": {"input": "auto", "a": 6, "b": 6, "output": "auto"}},
    ],
    ids=str,
)
def test_a_regression_fits_about_as_well_as_least_squares(changes):
    tested = pdpsim.train(birds(EGGS), set=changes).test()
    design = np.column_stack([tested.inputs, np.ones(90)])
    least = np.linalg.lstsq(design, tested.targets)[1][0] / tested.targets.var() / 90
    assert tested.r2 >= 1 - least - (0.01 if changes else 0)


@pytest.mark.parametrize(
    "changes",
    [
        {"update": "epoch"},
        {"hidden.activation": "relu", "output.activation": "softmax", "loss": "cross-entropy"},
        {"hidden.activation": "tanh", "momentum": 0},
        {"layers": {"input": "auto", "output": "auto"}, "rule": "delta"},
    ],
    ids=str,
)
def test_other_nets_learn_classes_at_the_defaults(changes):
    assert pdpsim.train(birds(), set=changes).test().percent_correct > 95


def test_targets_close_together_are_not_lost_below_ecrit():
    inputs = np.linspace(0, 9, 40)
    assert pdpsim.train(net(1, 3, 1, patterns=(inputs, 0.5 + inputs / 1000))).test().r2 > 0.99


GRADED = random_patterns(30, 3, 2)


@pytest.mark.parametrize(
    "spec",
    [
        net(3, 2, patterns=random_patterns(19, 3, 2)),
        net(3, 2, patterns=(np.sign(GRADED[0]), GRADED[1])),
        net(3, 2, patterns=GRADED, output={"bias": 0}),
        net(3, 2, patterns=GRADED)
        | {"connections": [{"from": "input", "to": "output", "weights": 0}]},
    ],
)
def test_a_lab_problem_keeps_the_textbooks_defaults(spec):
    settings = pdpsim.load(spec).settings
    assert [settings[key] for key in ("scale", "order", "lrate")] == ["none", "sequential", 0.5]


def test_a_stream_of_measurements_keeps_its_order():
    spec = net(3, 2, 2, patterns=GRADED)
    spec["layers"] = {"context": {"copy": "hidden"}, **spec["layers"]}
    assert [pdpsim.load(spec).settings[key] for key in ("scale", "order")] == [
        "standard",
        "sequential",
    ]


@pytest.mark.parametrize("tier", ["interpreted", "compiled"])
def test_threshold_units_take_the_range_of_bipolar_targets(tier, engine):
    engine(tier)
    bipolar = tuple(2 * np.array(side) - 1 for side in AND)
    run = pdpsim.train(net(2, 1, patterns=bipolar, rule="perceptron"), save="a.npz")
    assert (run.status, pdpsim.load("a.npz").test().outputs.tolist()) == (
        "solved",
        bipolar[1].tolist(),
    )
    said = pdpsim.load(net(2, 1, patterns=bipolar, output={"range": [0, 1]}, rule="perceptron"))
    write("a.yaml", said.to_spec().encode())
    assert pdpsim.load("a.yaml").test().outputs.min() == 0


def test_a_softmax_layer_of_one_unit_is_refused():
    assert "always gives 1" in refusal(
        pdpsim.train, net(2, 1, patterns=AND, output={"activation": "softmax"})
    )


RELEASED = {"scale": "none", "order": "sequential", "lrate": 0.5}
FINAL_TSS = 4.371639664539798  # of trees.yaml after ten epochs, in version 0.1.0


def test_a_run_of_format_1_goes_on_unscaled_and_keeps_its_columns():
    run = pdpsim.load(FORMAT_1 / "trees.npz")
    assert run.train().final_tss == FINAL_TSS
    assert pdpsim.train(FORMAT_1 / "trees.yaml", epochs=10, **RELEASED).final_tss == FINAL_TSS
    tested = run.test(table("height,girth,state / 3,1,sick"))
    assert (tested.inputs.tolist(), tested.targets.tolist()) == ([[1, 3]], [[1]])
    assert "a new class" in refusal(run.test, table("girth,height,state / 3,1,ill"))


def test_sweeps_of_format_1_go_on():
    copy_folder(FORMAT_1, ".")
    assert "different experiment" in refusal(pdpsim.sweep, "trees.yaml", seeds=3, out="runs.csv")
    pdpsim.sweep("trees.yaml", seeds=3, out="runs.csv", **RELEASED)
    pdpsim.sweep("xor", seeds=3, vary={"lrate": "0.25,0.5"}, out="xor-runs.csv")
    assert [len(Path(name).read_text().splitlines()) for name in ("runs.csv", "xor-runs.csv")] == [
        4,
        7,
    ]
