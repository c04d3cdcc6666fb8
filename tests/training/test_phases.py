"""Phases and named test sets, in single runs and in sweeps."""

import numpy as np
import pytest
from helpers import ROOT, assert_same_bits, refusal, strict_json, write
from numpy.testing import assert_allclose, assert_array_equal

import pdpsim

AB, AC = (ROOT / f"patterns/list-{name}.pat" for name in ("ab", "ac"))
SETS = {"AB": AB, "AC": AC}
LATER = {
    "plain": {"patterns": AC, "epochs": 4},
    "adam": {"optimizer": "adam", "epochs": 3, "order": "shuffled"},
    "frozen": {"set": {"connections.0.frozen": True}, "epochs": 3, "lrate": 0.3},
    "best": {"keep": "best", "patterns": AC, "epochs": 3},
    "early": {"ecrit": 6, "epochs": 50},
}


def spec(*phases, **training):
    return {
        "layers": {"input": 16, "hidden": 4, "output": 8},
        "test_patterns": SETS,
        "training": {"ecrit": 0, "lrate": 0.1} | training,
        "phases": [{"name": "first", "patterns": AB, "epochs": 3}, *phases],
    }


@pytest.mark.parametrize(
    "names", [[name] for name in LATER] + [["best", "frozen"], ["best", "plain"], ["adam", "early"]]
)
def test_phases_give_the_bits_of_saving_and_resuming_and_so_do_sweeps(names):
    given, measured = spec(*(LATER[name] for name in names)), []
    whole = pdpsim.train(given, seed=2)
    pdpsim.train(spec() | {"phases": None}, patterns=AB, epochs=3, seed=2, save="a.npz")
    for name in names:
        resumed = pdpsim.train("a.npz", save="a.npz", **LATER[name])
    assert_same_bits(whole, resumed)
    sweep = pdpsim.sweep(given, seeds=5, measure=lambda run: measured.append(run) or {})
    assert_same_bits(measured[1], whole)
    assert measured[1].phases == whole.phases and measured[1].seed == 2
    row = sweep.runs[1]
    assert (
        row["test_tss.AC"] == row["test_tss"]["AC"] == pytest.approx(whole.test(held_out="AC").tss)
    )


def test_each_named_set_has_its_own_series(cli):
    found = strict_json(cli("train catastrophe --format json --save a.npz"))
    assert found["phases"] == [
        {"name": n, "epochs": 30, "status": "limit"} for n in ("first", "second")
    ]
    run = pdpsim.load("a.npz")
    for name, path in SETS.items():
        assert found["test_tss"][name][-1] == pytest.approx(run.test(path).tss)
        assert run.test_tss[name].tolist() == found["test_tss"][name]
    assert cli("train a.npz --epochs 1 --format csv").stdout.startswith(
        "epoch,tss,test_tss.AB,test_tss.AC"
    )
    assert pdpsim.load(write("b.yaml", run.to_spec())).test(held_out="ab").tss == run.test(AB).tss


def test_a_named_set_begins_with_a_fresh_context():
    stream = pdpsim.generate("xor-stream", count=9)
    run = pdpsim.train("elman-xor", test_patterns={"a": stream, "b": stream}, epochs=2)
    assert_array_equal(run.test_tss["a"], run.test_tss["b"])
    assert run.test(held_out=True).by_set()["b"].tss == pytest.approx(run.test_tss["b"][-1])


@pytest.mark.parametrize("optimizer", ["momentum", "adam"])
def test_a_lesion_lasts_and_differs_by_seed(optimizer):
    given = spec({"lesion": "hidden:50%", "epochs": 2}, {"epochs": 2}, optimizer=optimizer)
    pdpsim.train(given, save="a.npz")
    weights = pdpsim.train("a.npz").weights["hidden->output"]
    assert sorted(weights.any(axis=0)) == [False, False, True, True]
    runs = []
    pdpsim.sweep(given, seeds=6, measure=lambda run: runs.append(run) or {})
    assert len({run.weights["hidden->output"].any(axis=0).tobytes() for run in runs}) > 1
    assert_same_bits(runs[3], pdpsim.train(given, seed=4))


@pytest.mark.parametrize("stop", [2, 3, 5])
def test_a_run_that_is_stopped_within_its_phases_goes_on_through_them(stop):
    start = pdpsim.load(spec(LATER["plain"], {"lesion": "h1", "epochs": 2}))

    def watch(run):
        if run.epochs == stop and run.status == "interrupted":
            raise KeyboardInterrupt

    with pytest.raises(pdpsim.Interrupted):
        start.train(save="a.npz", watch=watch, watch_every=1)
    resumed, whole = pdpsim.train("a.npz"), start.train()
    assert_same_bits(resumed, whole)
    assert resumed.phases == whole.phases


def test_options_win_over_phases_and_can_reach_one():
    run = pdpsim.train("catastrophe", epochs=2, set={"phases.second.epochs": 5})
    assert [phase["epochs"] for phase in run.phases] == [2, 5]
    sweep = pdpsim.sweep("catastrophe", seeds=2, vary={"phases.second.lrate": [0, 0.1]})
    still, moved = (row["median_test_tss.AB"] for row in sweep.summary)
    assert still < 1 and moved > 10


@pytest.mark.parametrize(
    ("phase", "reason"),
    [
        ("{set: {layers.hidden.size: 5}}", "cannot change"),
        ("{patterns: missing.pat}", "there is no pattern file"),
        ("{lesion: h9}", "unknown unit"),
        ("{lrate: fast}", "must be a number"),
        ("{rule: delta}", "cannot train the hidden layer"),
        ("{lrat: 1}", "Did you mean"),
        ("{name: one}", "a name of its own"),
    ],
)
def test_a_faulty_phase_is_found_before_any_training(phase, reason):
    first = f"{{name: one, patterns: '{AB}', epochs: 100000000, ecrit: 0}}"
    write("a.yaml", f"layers: {{input: 16, hidden: 4, output: 8}}\nphases:\n- {first}\n- {phase}\n")
    for action in (pdpsim.train, pdpsim.sweep):
        message = refusal(action, "a.yaml")
        assert "a.yaml:4" in message and reason in message


def test_curves_are_the_means_of_runs_that_are_lined_up_at_each_phase():
    given = spec(LATER["early"], LATER["plain"] | {"ecrit": 0})
    (curves,) = pdpsim.sweep(given, seeds=3, curves=True).all_curves
    runs = [pdpsim.train(given, seed=seed) for seed in (1, 2, 3)]
    assert curves.phases.count("2") == max(run.phases[1]["epochs"] for run in runs)
    for part in (slice(3), slice(-4, None)):
        expected = np.mean([run.test_tss["AC"][part] for run in runs], axis=0)
        assert_allclose(curves.series["test_tss.AC"][part], expected)


def test_the_first_list_is_forgotten_before_the_second_is_learnt(cli):
    cli("sweep catastrophe --seeds 100 --curves a.csv")
    table = np.genfromtxt("a.csv", delimiter=",", skip_header=1)
    ab, ac = table[29:, 3], table[29:, 4]
    assert ab[0] < 0.2 and ab[-1] > 20 and ab[np.argmax(ac < 1)] > 15
    assert "first to epoch 30" in cli("plot curves a.csv").output
    cli("sweep catastrophe --seeds 2 --curves a.svg")


def test_irregular_verbs_are_right_and_then_wrong_and_then_right():
    def errors(run):
        return {
            "worst": run.test_tss["irregular"][80:].max(),
            "early": run.test_tss["irregular"][79],
        }

    for row in pdpsim.sweep("past-tense", seeds=10, measure=errors).runs:
        assert (
            row["early"] < 1 and row["worst"] > 8 and row["test_percent_correct.irregular"] == 100
        )


def test_a_star_reaches_every_layer_that_has_the_key():
    layers = pdpsim.load("animals", set={"layers.*.leak": 0.2}).model.spec.layers
    assert {layer.leak for layer in layers.values()} == {0.2}
    assert "no layer" in refusal(pdpsim.load, "xor", set={"layers.*.leak": 0.2})


def test_an_option_holds_again_after_a_phase_with_its_own_value():
    given = spec({"name": "second", "epochs": 9}, {"name": "third"})
    run = pdpsim.train(given, epochs=2, set={"phases.first.epochs": 5})
    assert [phase["epochs"] for phase in run.phases] == [5, 2, 2]
    sweep = pdpsim.sweep(
        given, seeds=1, vary={"lrate": [0.2, 0.4]}, set={"phases.first.lrate": 0.05}
    )
    for row, lrate in zip(sweep.runs, (0.2, 0.4), strict=True):
        written = spec({"epochs": 9, "lrate": lrate}, {}, lrate=0.05)
        assert row["final_tss"] == pdpsim.train(written).final_tss


@pytest.mark.parametrize("change", [{"test_patterns": SETS}, {"set": {"test_patterns": SETS}}])
def test_sets_that_a_phase_names_keep_their_case(change):
    run = pdpsim.train(spec(change) | {"test_patterns": {"AB": AB}})
    assert list(run.test_tss) == ["AB", "AC"] and not np.isnan(run.test_tss["AB"]).any()


def test_a_snapshot_has_the_lesions_that_were_made_by_then(cli):
    given = spec({"lesion": "h1"}, {"lesion": "h2"})
    run = pdpsim.train(given, snapshots=1, save="a.npz")
    for epoch, silent in ((3, []), (4, [0]), (6, [0]), (7, [0, 1])):
        weights = run.at(epoch).train().weights["hidden->output"]
        assert np.flatnonzero(~weights.any(axis=0)).tolist() == silent
    assert_same_bits(run.at(7).at(4).train(), run.at(4).train())
    assert "after 3 epochs (phase first)" in cli("test a.npz --at 3").stdout


def test_an_exported_spec_keeps_its_lesions():
    run = pdpsim.train(spec({"lesion": ["hidden:50%", "bias->o2", "i1->h1"]}, momentum=0))
    write("out.yaml", run.to_spec())
    exported, resumed = pdpsim.train("out.yaml"), run.train()
    assert (resumed.progress.weights == 0).sum() == 2 * 8 + 2
    assert_allclose(exported.progress.weights, resumed.progress.weights, rtol=1e-12)


def test_a_holdout_of_patterns_already_trained_on_is_refused_before_training():
    with pytest.raises(pdpsim.PdpsimError, match="from the first phase"):
        pdpsim.train(spec({"holdout": 0.3}) | {"test_patterns": None}, watch=pytest.fail)


def test_varying_one_phases_epochs_plots_as_one_setting(cli):
    pdpsim.sweep(spec({"name": "b"}), seeds=1, vary={"phases.b.epochs": [1, 2]}, out="runs.csv")
    assert cli("plot sweep runs.csv").stdout.count("median epochs") == 1


def test_a_file_name_for_curves_is_refused():
    with pytest.raises(pdpsim.PdpsimError, match="True or False"):
        pdpsim.sweep("xor", curves="curves.csv")


def test_going_on_from_a_diverged_run_offers_a_restart(cli):
    linear = {"layers.output.activation": "linear"}
    run = pdpsim.train(spec({"lrate": 50, "epochs": 100}, {}), set=linear, save="a.npz")
    assert [phase["status"] for phase in run.phases] == ["limit", "diverged"]
    assert "add --restart" in cli("train a.npz --lrate 0.01 --epochs 1", status=1).stderr
