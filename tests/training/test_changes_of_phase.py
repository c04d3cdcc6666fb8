"""What a net takes with it to a new phase, or to a resumed run: its best, holdout and snapshots."""

from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, XOR, assert_same_bits, net, refusal, strict_json, write
from numpy.testing import assert_allclose, assert_array_equal

import pdpsim
from pdpsim.api import replay
from pdpsim.display.plots.error import error_chart

FORMAT_2 = ROOT / "tests/storage/saved/format-2/phases.npz"
WARM = {"layers.hidden.temperature": 4}


def xor_in_phases(*later, first=None, **training):
    spec = net(2, 3, 1, patterns=XOR, **training) | {"test_patterns": XOR}
    return spec | {"phases": [{"name": "a", "epochs": 500} | (first or {}), *later]}


def stop_at(epoch):
    def watch(run):
        if run.epochs == epoch:
            raise KeyboardInterrupt

    return watch


def measured(source, **options):
    runs = []
    pdpsim.sweep(source, measure=lambda run: runs.append(run) or {}, **options)
    return runs


# keep: best


def test_a_best_is_forgotten_when_its_score_would_change():
    spec = xor_in_phases({"name": "b", "epochs": 300, "set": WARM}, keep="best", ecrit=0)
    pdpsim.train(spec, set={"phases": spec["phases"][:1]}, save="a.npz")
    for run in (pdpsim.train(spec), pdpsim.train("a.npz", epochs=300, set=WARM)):
        assert run.best_epoch == 800 and run.final_tss == pytest.approx(0.016, abs=5e-4)
        assert run.test(held_out=True).tss == run.test_tss[500:].min()
    assert pdpsim.sweep(spec, seeds=1).runs[0]["final_tss"] == run.final_tss


@pytest.mark.parametrize(
    "change",
    [WARM, {"tmax": 0.7}, {"layers.hidden.activation": "tanh"}, {"cycles": 2, "dt": 0.3}],
    ids=str,
)
def test_no_change_of_the_net_leaves_a_stale_best(change):
    first = pdpsim.train(net(2, 3, 1, patterns=XOR, keep="best", ecrit=0), test_patterns=XOR)
    first.changed(change).save("a.npz")
    run = pdpsim.train("a.npz", epochs=3)
    assert run.best_epoch > first.epochs
    assert run.test(held_out=True).tss == run.test_tss[run.best_epoch - 1]


@pytest.mark.parametrize("change", [{"lrate": 9}, {"seed": 7}, {"connections.0.frozen": True}])
def test_a_change_that_leaves_the_score_alone_leaves_the_best(change):
    opposite = (XOR[0], [[1], [0], [0], [1]])
    spec = net(2, 3, 1, patterns=XOR, keep="best", ecrit=0) | {"test_patterns": opposite}
    first = pdpsim.train(spec)
    assert first.train(epochs=2, set=change).best_epoch == first.best_epoch < first.epochs
    assert_array_equal(first.train(epochs=0, set=WARM).progress.weights, first.progress.weights)


def test_a_run_stopped_before_a_lesion_is_swept_and_traced_as_it_is_trained():
    spec = xor_in_phases({"name": "b", "epochs": 5, "lesion": "h1,h2"}, keep="best", ecrit=0)
    with pytest.raises(pdpsim.Interrupted):
        pdpsim.train(spec, save="stopped.npz", watch=stop_at(500))
    whole = pdpsim.train(spec)
    assert pdpsim.sweep("stopped.npz", seeds=1).runs[0]["final_tss"] == whole.final_tss > 0.5
    steps = pdpsim.load("stopped.npz").trace().steps
    assert_array_equal(steps[-1].after, pdpsim.train(spec, snapshots=1).at(501).progress.weights)


# A holdout


def rows(count, seed):
    values = np.random.default_rng(seed).normal(size=(count, 2)).round(4)
    return [f"{a},{b},{'yes' if a > b else 'no'}" for a, b in values]


def table_of(name, lines, header="a,b,class"):
    return str(write(name, "\n".join([header, *lines]) + "\n"))


def held_out_spec(patterns, **more):
    layers = {"input": "auto", "hidden": 2, "output": "auto"}
    return {
        "layers": layers,
        "patterns": patterns,
        "training": {"holdout": 0.3, "epochs": 1},
    } | more


def inputs_of(patterns):
    return set(map(tuple, patterns.inputs.tolist()))


OLD = rows(120, seed=1)
LATER_FILES = {
    "ten at the top": (rows(10, seed=2) + OLD, 10),
    "reversed": (OLD[::-1], 0),
    "half": (OLD[30:90], 0),
    "many more": (rows(200, seed=2) + OLD, 200),
}


@pytest.mark.parametrize("name", LATER_FILES)
def test_a_row_that_was_trained_on_is_never_held_out(name):
    lines, new_count = LATER_FILES[name]
    spec, later = held_out_spec(table_of("a.csv", OLD)), table_of("b.csv", lines)
    first = pdpsim.train(spec, save="a.npz")
    resumed = pdpsim.train("a.npz", patterns=later)
    phased = spec | {"phases": [{}, {"patterns": later}]}
    for run in (resumed, pdpsim.train(phased), *measured("a.npz", seeds=1, patterns=later)):
        held_out = inputs_of(run.model.held_out)
        assert not held_out & inputs_of(first.model.patterns)
        assert_same_bits(run, resumed)
    still_there = inputs_of(first.model.held_out) & (held_out | inputs_of(run.model.patterns))
    assert len(held_out) == min(round(0.3 * len(lines)), len(still_there) + new_count)
    assert held_out >= still_there or held_out <= still_there


def test_rows_are_remembered_through_other_patterns_and_through_saving():
    first = pdpsim.train(held_out_spec(table_of("a.csv", OLD)), save="a.npz")
    pdpsim.train("a.npz", patterns=table_of("other.csv", rows(50, seed=3)), save="a.npz")
    last = pdpsim.train("a.npz", patterns=table_of("b.csv", OLD[::-1]))
    assert inputs_of(last.model.held_out) == inputs_of(first.model.held_out)


def test_a_snapshot_holds_out_no_row_that_was_trained_on():
    first = pdpsim.train(held_out_spec(table_of("a.csv", OLD)), holdout=0, epochs=2, snapshots=1)
    later = first.changed(patterns=table_of("b.csv", rows(120, seed=2) + OLD), holdout=0.3)
    assert not inputs_of(later.at(1).model.held_out) & inputs_of(first.model.patterns)


def test_a_sum_of_nets_has_been_trained_on_the_rows_of_both():
    first = pdpsim.train(held_out_spec(table_of("a.csv", OLD)), scale="none")
    other = pdpsim.train(held_out_spec(table_of("b.csv", rows(40, seed=2))), scale="none")
    later = other.plus(first).train(patterns=table_of("c.csv", OLD[::-1]))
    assert inputs_of(later.model.held_out) == inputs_of(first.model.held_out)


def test_the_same_file_is_split_as_before_though_its_rows_recur():
    spec = held_out_spec(table_of("a.csv", OLD[:10] * 6))
    first = pdpsim.train(spec)
    again = first.train(patterns="a.csv")
    assert again.model.held_out.names == first.model.held_out.names


def test_rows_with_gaps_are_known_again():
    lines = ["," + line.partition(",")[2] for line in OLD]
    lines[::2] = OLD[::2]
    first = pdpsim.train(held_out_spec(table_of("a.csv", lines), columns={"missing": "mean"}))
    later = first.train(patterns=table_of("b.csv", lines[::-1]))
    assert inputs_of(later.model.held_out) == inputs_of(first.model.held_out)


def test_a_late_holdout_takes_only_new_rows_and_says_if_they_are_few(cli):
    first = pdpsim.train(held_out_spec(table_of("a.csv", OLD)), holdout=0, save="a.npz")
    table_of("b.csv", rows(10, seed=2) + OLD)
    said = cli("train a.npz --patterns b.csv --holdout 0.3 --save b.npz").stderr
    assert "The holdout is 10 patterns, and not 39" in said
    assert not inputs_of(pdpsim.load("b.npz").model.held_out) & inputs_of(first.model.patterns)
    table_of("c.csv", OLD[::-1])
    assert "none can now be held out" in cli("train a.npz --patterns c.csv --holdout 0.3", 2).stderr


def test_the_commands_for_a_resumed_holdout_are_found(cli):
    write("a.yaml", "layers: {input: auto, output: auto}\npatterns: a.csv\n")
    table_of("a.csv", OLD), table_of("b.csv", rows(10, seed=2) + OLD)
    run = pdpsim.train("a.yaml", holdout=0.3, epochs=1).train(patterns="b.csv")
    first, second = replay.commands(run)
    cli(first.removeprefix("pdpsim"))
    found = strict_json(cli(f"{second.removeprefix('pdpsim')} --format json"))
    assert found["test_tss"] == run.test_tss.tolist()


def sentences_of(patterns):
    parts = np.split(np.array(patterns.names), np.flatnonzero(patterns.resets)[1:])
    return {" ".join(words) for words in parts}


def sentence_spec(*files):
    layers = {"context": {"copy": "hidden"}, "input": "auto", "hidden": 2, "output": "auto"}
    phases = [{"patterns": {"sentences": lines}} for lines in files]
    return {"layers": layers, "phases": phases, "training": {"epochs": 1}}


def test_a_sentence_that_was_trained_on_is_never_held_out():
    lines = [f"{a} {b} {c}" for a in "abcd" for b in "abcd" for c in "ab"]
    run = pdpsim.train(sentence_spec(lines[4:], lines), holdout=0.3)
    first, second = (phase.model for phase in run.curriculum.phases)
    assert second.held_out.sequence_count == 10
    assert not sentences_of(second.held_out) & sentences_of(first.patterns)


@pytest.mark.parametrize("values", [2, 10**6])
def test_the_trained_part_of_a_stream_is_never_held_out(values):
    stream = np.random.default_rng(0).integers(values, size=(400, 1)) / values
    spec = net(1, 2, 1, patterns=(stream[100:], stream[100:]), holdout=0.3, epochs=1)
    spec["layers"] = {"context": {"copy": "hidden"}} | spec["layers"]
    later = pdpsim.train(spec).train(patterns=(stream, stream))
    assert len(later.model.held_out) == 90  # and not 120, of which 30 were trained on


# Sentences


def test_the_vocabulary_is_that_of_all_the_phases():
    spec = sentence_spec(["the cat sat"], ["The dog sat"], ["a bird sat"])
    run = pdpsim.train(spec, save="a.npz")
    assert run.model.unit_names["input"] == ["a", "bird", "cat", "dog", "sat", "the"]
    assert run.at(0).test().names == ["the", "cat", "sat"]
    assert_same_bits(pdpsim.train("a.npz", restart=True), run)
    assert_same_bits(measured(spec, seeds=1, vary={"lrate": [run.settings["lrate"]]})[0], run)


def test_a_sentence_that_a_holdout_has_cut_is_saved_as_it_was():
    run = pdpsim.train(sentence_spec(["a b c d e f g h i j"]), holdout=0.3, save="a.npz")
    assert pdpsim.load("a.npz").test().next_words == run.test().next_words == list("bcdefgh")


def test_a_sweep_of_stochastic_sentences_tests_each_run_with_its_own_seed():
    spec = {
        "layers": {
            "input": "auto",
            "hidden": {"size": 3, "activation": "stochastic"},
            "out": "auto",
        },
        "settling": {"cycles": 2},
        "patterns": {"sentences": ["a b c", "b c", "c a"]},
        "test_patterns": {"sentences": ["a c b", "b a"]},
        "training": {"epochs": 2},
    }
    expected = [pdpsim.train(spec, seed=seed).test(held_out=True).tss for seed in (1, 2, 3)]
    assert [row["test_tss"] for row in pdpsim.sweep(spec, seeds=3).runs] == expected


# rprop


def test_rprop_begins_its_steps_again_from_a_new_lrate(cli):
    spec = net(2, 3, 1, patterns=XOR, optimizer="rprop", ecrit=0, epochs=20)
    first = pdpsim.train(spec, save="a.npz")
    phased = spec | {"phases": [{}, {"name": "b", "epochs": 1}]}
    cli("shell a.npz", input="set lrate 0.003\ntrain 1\nsave shell.npz\n")
    later = [
        pdpsim.train("a.npz", lrate=0.003, epochs=1),
        pdpsim.train(phased, set={"phases.b.lrate": 0.003}),
        measured("a.npz", seeds=1, epochs=1, vary={"lrate": [0.1, 0.003]})[1],
        measured(phased, seeds=1, vary={"phases.b.lrate": [0.1, 0.003]})[1],
        pdpsim.load("shell.npz"),
    ]
    for run in later:
        assert_allclose(abs(run.progress.weights - first.progress.weights), 0.003)
    unchanged = measured(phased, seeds=1, vary={"phases.b.lrate": [0.1, 0.003]})[0]
    assert_same_bits(unchanged, pdpsim.train(spec, epochs=21))
    assert "no effect" not in cli("train a.npz --lrate 0.003 --epochs 1").stderr


def test_an_option_wins_over_the_defaults_of_a_later_phases_optimizer():
    spec = xor_in_phases({"optimizer": "rprop"}, {"optimizer": "adam"})
    run = pdpsim.load(spec, lrate=0.3, momentum=0.5)
    settings = [phase.model.settings for phase in run.phases_ahead]
    assert [(s["lrate"], s["momentum"]) for s in settings] == [(0.3, 0.5), (0.3, 0), (0.3, 0.5)]


# Restarts


def test_a_restart_trains_every_phase(cli):
    first = cli("train catastrophe --save r.npz --format json").stdout
    assert cli("train r.npz --restart --format json").stdout == first
    sweep = "--seeds 2 --vary phases.second.lrate=0.1,0.2 --set phases.first.epochs=9 --format json"
    assert cli(f"sweep r.npz --restart {sweep}").stdout == cli(f"sweep catastrophe {sweep}").stdout
    cli("train r.npz --epochs 5 --save r.npz")
    assert cli("train r.npz --restart --format json").stdout == first


@pytest.mark.parametrize(
    "changes",
    [
        {"lrate": 0.3},
        {"layers.hidden.size": 5},
        {"phases.a.momentum": 0.2},
        {"phases.a.lrate": 0.7},
        {"phases.a.epochs": 7, "epochs": 3},
        {"phases.b.lesion": "h1"},
    ],
    ids=str,
)
def test_options_reach_the_phases_of_a_saved_run_as_they_do_a_specs(changes):
    spec = xor_in_phases({"name": "b", "lrate": 0.1}, {"name": "c"}, first={"epochs": 4})
    run = pdpsim.train(spec, save="a.npz")
    expected = pdpsim.train(spec, set=changes)
    assert_same_bits(pdpsim.train("a.npz", restart=True, set=changes), expected)
    assert_same_bits(run.restarted(changes).train(), expected)


def test_a_restart_keeps_no_best_where_a_phase_has_no_held_out_patterns():
    spec = net(2, 3, 1, patterns=XOR, epochs=3) | {"phases": [{}, {"lrate": 0.1}]}
    first = pdpsim.train(spec)
    assert_same_bits(first.train(test_patterns=XOR, keep="best").restarted().train(), first)


def test_an_option_for_a_phase_that_is_over_is_refused():
    pdpsim.train("catastrophe", save="a.npz")
    assert "Add --restart" in refusal(pdpsim.train, "a.npz", set={"phases.first.lrate": 1})


@pytest.mark.parametrize("before", ["train", "train 3", "train 3 --lrate 2\ntrain 2", "step 8"])
def test_the_shells_reset_brings_back_every_phase(cli, before):
    cli("shell past-tense", input=f"{before}\nset momentum 0.5\nreset\ntrain\nsave a.npz\n")
    assert_same_bits(pdpsim.load("a.npz"), pdpsim.train("past-tense", momentum=0.5))


def test_the_shell_saves_a_run_that_was_stopped_past_its_phases_own_limit(cli, monkeypatch):
    def train_and_stop(start, **options):
        with pytest.raises(pdpsim.Interrupted) as caught:
            start.train(watch=stop_at(40), watch_every=10, snapshots=10)
        return caught.value.run, None

    monkeypatch.setattr("pdpsim.cli.shell.actions.train_in_view", train_and_stop)
    typed = "train 1000 --lrate 0.3\nsave a.npz\nweights --at 10 --format yaml\n"
    assert "lrate: 0.3" in cli("shell catastrophe", input=typed).stdout
    assert [phase["epochs"] for phase in pdpsim.train("a.npz").phases] == [40, 30]


def test_the_shell_steps_through_the_first_phase(cli):
    count = len(pdpsim.load("catastrophe").model.patterns)
    cli("shell catastrophe", input=f"step {2 * count}\ntrain\nsave a.npz\n")
    assert_same_bits(pdpsim.load("a.npz"), pdpsim.train("catastrophe"))


def test_a_run_of_format_2_says_what_it_lacks(cli):
    Path("old.npz").write_bytes(FORMAT_2.read_bytes())
    for _ in range(2):
        assert "did not keep the phases" in cli("train old.npz --restart", 2).stderr
        assert "did not keep the patterns and settings" in cli("test old.npz --at 2").stderr
        cli("train old.npz --epochs 3 --snapshots 1 --save old.npz")
    assert not cli("test old.npz --at 6").stderr
    assert "phases" not in strict_json(
        cli("train old.npz --restart --set phases=none --format json")
    )


# Snapshots


def test_a_snapshot_has_its_own_phases_settings(cli):
    hot = {"layers.hidden.temperature": 20}
    spec = net(2, 3, 1, patterns=XOR) | {"phases": [{"name": "a"}, {"epochs": 10, "set": hot}]}
    first = pdpsim.train(spec, set={"phases": None}, snapshots=100, save="first.npz")
    pdpsim.train(spec, snapshots=100, save="phased.npz")
    pdpsim.train("first.npz", epochs=10, set=hot, save="resumed.npz")
    for name in ("phased.npz", "resumed.npz"):
        found = strict_json(cli(f"test {name} --at {first.epochs} --format json"))
        assert found["tss"] == first.final_tss == pytest.approx(0.038, abs=1e-3)
        cli(f"report {name} --at {first.epochs} --out a.html")
        assert "temperature" not in Path("a.html").read_text()
    options = f"--at {first.epochs} --set layers.hidden.temperature=20 --format json"
    assert strict_json(cli(f"test phased.npz {options}"))["tss"] == first.changed(hot).final_tss


def test_a_snapshot_has_its_own_phases_patterns_unless_others_are_given(cli):
    cli("train catastrophe --snapshots 10 --save a.npz")
    run = pdpsim.load("a.npz")
    for epoch, name in ((0, "ab"), (30, "ab"), (40, "ac")):
        assert run.at(epoch).test().patterns.source == f"list-{name}.pat"
    assert run.at(30).test().tss == run.test_tss["AB"][29]
    other = run.changed(patterns=ROOT / "patterns/list-ac.pat")
    assert other.at(30).test().tss == run.test_tss["AC"][29]
    assert run.at(40).phases[-1] == {"name": "second", "epochs": 10, "status": "limit"}
    assert_same_bits(run.at(0).train(), run)


def test_outputs_are_plotted_for_the_same_patterns_through_every_phase():
    run = pdpsim.train("past-tense", epochs=3, snapshots=1)
    name = run.test().names[-1]
    (line,) = pdpsim.plot("outputs", run, only=[name], unit="-ed").axes[0].lines[:1]
    expected = [run.at(e).test(run.model.patterns, only=name).outputs[0, -1] for e in range(7)]
    assert_allclose(line.get_ydata(), expected)


def test_a_report_lists_every_phase(cli):
    cli("train past-tense --set phases.later.lesion=h1 --set phases.later.lrate=0.03 --save a.npz")
    cli("report a.npz --out a.html")
    listing = " ".join(Path("a.html").read_text().rpartition("phases:")[2].split())
    assert listing.startswith("- name: early patterns: verbs-early.pat lrate: 0.02 epochs: 80")
    assert "later patterns: verbs-all.pat lrate: 0.03 epochs: 120 lesion: [h1]" in listing


def test_a_script_that_changes_the_rate_each_epoch_keeps_only_the_models_of_snapshots():
    run = pdpsim.load("xor")
    for epoch in range(20):
        run = run.train(epochs=1, lrate=1 / (1 + epoch), snapshots=int(epoch == 9))
    assert [stretch.until for stretch in run.progress.stretches] == [1, 10, 20]
    assert run.at(10).settings["lrate"] == 0.1


# Sweeps


def test_a_measure_is_given_the_run_that_train_gives():
    (run,), alone = (
        measured("past-tense", seeds=[1], epochs=3),
        pdpsim.train("past-tense", epochs=3),
    )
    assert error_chart([run]).curves[0].y[0] == pytest.approx(4.366, abs=1e-3)
    assert run.to_dict() == alone.to_dict()
    assert replay.commands(run) == ["pdpsim train past-tense --epochs 3 --seed 1"]


def test_a_run_that_diverges_early_is_scored_in_the_phase_where_it_ended():
    later = {"name": "b", "test_patterns": ([[0, 0]], [[1]])}
    spec = xor_in_phases(later, first={"lrate": 30}, keep="best")
    spec["layers"]["output"] = {"size": 1, "activation": "linear"}
    run = pdpsim.train(spec)
    (row,) = pdpsim.sweep(spec, seeds=1).runs
    assert (row["status"], row["epochs.b"]) == ("diverged", 0)
    assert row["test_tss"] == run.test(held_out=True).tss


def test_a_lesion_of_named_units_is_not_taken_for_random(cli):
    write("a.yaml", pdpsim.load("xor-handbook").to_spec() + "phases: [{epochs: 2, lesion: h1}]\n")
    assert "Nothing is random" in cli("sweep a.yaml --seeds 2").stdout
    assert "Nothing is random" not in cli("sweep a.yaml --set phases.1.lesion=hidden:50%").stdout
