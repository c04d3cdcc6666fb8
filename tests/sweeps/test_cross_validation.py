"""`sweep --folds`: each row is a plain run, and the summary is over all seeds and folds."""

import csv
import shlex
from pathlib import Path

import numpy as np
import pytest
from helpers import EGGS, KIND, auto, measurements, refusal, strict_json, table, write

import pdpsim
from pdpsim.base import limits
from pdpsim.model import assembly
from pdpsim.sweeps import combinations
from pdpsim.sweeps.runs_file import read_summary

SPEC = """\
layers: {input: auto, hidden: 2, output: auto}
patterns: birds.csv
columns: {inputs: [wing, mass], targets: kind}
"""
QUICK = {"seeds": 2, "epochs": 3}


@pytest.fixture(autouse=True)
def birds(in_empty_folder):
    measurements(count=40, spread=3)
    write("a.yaml", SPEC)


def sizes(spec, **options):
    """The fold of each run, and how many patterns it held out."""
    measure = lambda run: {"size": len(run.model.held_out)}  # noqa: E731
    sweep = pdpsim.sweep(spec, seeds=1, epochs=1, measure=measure, **options)
    return [(row.get("fold"), row["size"]) for row in sweep.runs]


def test_a_row_equals_training_on_files_that_were_split_by_hand():
    header, *lines = Path("birds.csv").read_text().splitlines()
    for number in (3, 17, 30):  # gaps, which each fold must fill from its own training patterns
        site, _, *others = lines[number].split(",")
        lines[number] = ",".join([site, "?", *others])
    columns = EGGS | {"missing": "mean"}
    spec = auto(2, columns=columns, patterns=table(" / ".join([header, *lines])), epochs=4)
    held_out = {}

    def note_rows(run):
        held_out[run.settings["holdout"]] = run.model.held_out.numbers.tolist()
        return {"lrate": run.settings["lrate"]}

    sweep = pdpsim.sweep(spec, folds=3, seeds=2, vary={"momentum": [0, 0.5]}, measure=note_rows)
    assert sorted(n for rows in held_out.values() for n in rows) == list(range(40))
    assert len(sweep.runs) == 12
    for row in sweep.runs:
        rows = held_out[f"fold {row['fold']} of 3"]
        others = [line for n, line in enumerate(lines) if n not in rows]
        run = pdpsim.train(
            spec,
            patterns=table(" / ".join([header, *others]), "train.csv"),
            test_patterns=table(" / ".join([header, *(lines[n] for n in rows)]), "test.csv"),
            seed=row["seed"],
            **row["settings"],
        )
        assert (row["final_tss"], row["lrate"]) == (run.final_tss, run.settings["lrate"])
        assert row["test_tss"] == run.test(held_out=True).tss
        assert row["patterns_tested"] == len(rows)


@pytest.mark.parametrize("folds", [3, 40])
@pytest.mark.parametrize("columns", [KIND, EGGS])
def test_the_summary_scores_all_the_answers_as_one_test(columns, folds):
    outputs, targets, tss = [], [], []

    def note_answers(run):
        result = run.test(held_out=True)
        outputs.extend(row["output"] for row in result.to_dict()["patterns"])
        targets.extend(run.model.held_out.targets)
        tss.append(result.tss)
        return {}

    spec = auto(2, columns=columns, patterns="birds.csv")
    (summary,) = pdpsim.sweep(spec, folds=folds, measure=note_answers, **QUICK).summary
    assert (summary["runs"], len(outputs)) == (2 * folds, 80)
    assert summary["pooled_test_tss_per_pattern"] == pytest.approx(sum(tss) / 80)
    if columns is KIND:
        right = np.argmax(outputs, axis=1) == np.argmax(targets, axis=1)
        assert summary["pooled_test_percent_correct"] == pytest.approx(100 * right.mean())
    else:
        rmse = np.sqrt(np.mean(np.square(np.subtract(outputs, targets))))
        assert summary["pooled_test_rmse"] == pytest.approx(rmse)
        assert summary["pooled_test_percent_correct"] is None


def test_curves_are_means_over_seeds_and_folds():
    sweep = pdpsim.sweep("a.yaml", folds=3, vary={"lrate": [0.1, 0.3]}, curves=True, **QUICK)
    for curves, lrate in zip(sweep.all_curves, [0.1, 0.3], strict=True):
        rows = [row for row in sweep.runs if row["settings"] == {"lrate": lrate}]
        runs = [
            pdpsim.train("a.yaml", holdout=f"fold {fold} of 3", seed=seed, lrate=lrate, epochs=3)
            for fold in (1, 2, 3)
            for seed in (1, 2)
        ]
        assert curves.settings == {"lrate": lrate}
        assert curves.series["tss"] == pytest.approx(np.mean([run.tss for run in runs], axis=0))
        test_tss = np.mean([row["test_tss"] for row in rows])
        assert curves.series["test_tss"][-1] == pytest.approx(test_tss)
        assert curves.sizes["test_tss"] == pytest.approx([40 / 3] * 3)


def test_every_format_and_the_plot_have_the_same_scores(cli):
    command = "sweep a.yaml --folds 3 --seeds 2 --epochs 9 --vary lrate=0.1,0.3"
    shown = cli(f"{command} --out runs.csv").stdout
    found = strict_json(cli(f"{command} --format json"))
    lines = cli(f"{command} --format csv --jobs 1").stdout.splitlines()
    assert sorted(lines) == sorted(Path("runs.csv").read_text().splitlines())
    rows = list(csv.DictReader(lines))
    assert list(rows[0])[:4] == ["seed", "fold", "lrate", "status"]
    assert [int(row["fold"]) for row in rows] == [1, 1, 2, 2, 3, 3] * 2
    assert [row["fold"] for row in found["runs"]] == [1, 1, 2, 2, 3, 3] * 2
    assert read_summary(Path("runs.csv")) == found["summary"]
    assert "40 patterns from birds.csv" in shown
    plotted = cli("plot sweep runs.csv").stdout
    for row in found["summary"]:
        assert f"{row['pooled_test_percent_correct']:.1f}%" in shown
        assert f"{row['pooled_test_percent_correct']:.4g}" in plotted
    panel = pdpsim.plot("sweep", "runs.csv").axes[3]
    scores = [row["pooled_test_percent_correct"] for row in found["summary"]]
    assert panel.lines[0].get_ydata().tolist() == scores
    write("cut.csv", Path("runs.csv").read_text().replace("patterns_tested", "n"))
    assert "need the column patterns_tested" in refusal(read_summary, Path("cut.csv"))


def test_a_stopped_sweep_goes_on_but_not_with_other_folds():
    measured = []

    def measure(run):
        measured.append(run)
        return {"one": 1}

    options = {"out": "runs.csv", "measure": measure, **QUICK}
    whole = pdpsim.sweep("a.yaml", folds=3, **options)
    text = Path("runs.csv").read_text()
    write("runs.csv", "".join(text.splitlines(keepends=True)[:4]) + "2,2,lim")
    assert pdpsim.sweep("a.yaml", folds=3, **options).to_dict() == whole.to_dict()
    assert len(measured) == 6 + 3
    assert whole.to_frame().columns.tolist()[:2] == ["seed", "fold"]
    for other in ({"folds": 4}, {"folds": 3, "holdout_seed": 2}, {"holdout": 0.3}):
        assert "left as it is" in refusal(pdpsim.sweep, "a.yaml", **options, **other)
    assert Path("runs.csv").read_text() == text


@pytest.mark.parametrize("more", ["", "phases: [{name: one}, {name: two, momentum: 0}]\n"])
def test_replay_makes_the_folds_run_again(cli, more):
    write("a.yaml", SPEC + "test_patterns: birds.csv\n" + more)
    sweep = pdpsim.sweep("a.yaml", folds=3, vary={"lrate": [0.2]}, **QUICK)
    sweep.outcomes["status"][0] = pdpsim.engine.SOLVED
    words = shlex.split(sweep.replay())
    assert "fold 2 of 3" in words
    cli(shlex.join([*words[1:], "--save", "r.npz"]))
    run = pdpsim.load("r.npz")
    row = sweep.runs[2]
    assert (run.final_tss, run.test(held_out=True).tss) == (row["final_tss"], row["test_tss"])


def test_no_file_is_read_again_for_each_fold(monkeypatch):
    write("a.yaml", SPEC + f"test_patterns: {measurements('more.csv', 9)}\n")
    read = []
    open_patterns = assembly.open_patterns

    def noted(document, key, *others):
        read.append(key)
        return open_patterns(document, key, *others)

    monkeypatch.setattr(assembly, "open_patterns", noted)
    sweep = pdpsim.sweep("a.yaml", folds=4, vary={"lrate": [0.1, 0.2]}, **QUICK)
    assert read == ["patterns", "test_patterns"]
    assert len({id(each.model.patterns) for each in sweep.grid.combinations}) == 4


@pytest.mark.parametrize(
    "more",
    [
        "training: {holdout: 0.1}",
        "test_patterns: birds.csv",
        "sweep: {folds: 5}",
        "sweep: {vary: {holdout: [0.1, 0.2]}}",
        "phases: [{holdout: 0.1}, {lrate: 0.2}]",
    ],
)
def test_the_option_takes_the_place_of_what_the_spec_holds_out(more):
    assert sizes(write("a.yaml", SPEC + more), folds=3) == [(1, 14), (2, 13), (3, 13)]


def test_the_spec_may_give_the_folds_and_an_option_wins():
    spec = write("a.yaml", SPEC + "training: {holdout: 0.1}\nsweep: {folds: 2}")
    assert sizes(spec) == [(1, 20), (2, 20)]
    assert sizes(spec, holdout=0.25) == [(None, 10)]
    assert sizes(spec, test_patterns="birds.csv") == [(None, 40)]
    assert sizes(spec, vary={"holdout_seed": [1, 2]}) == [(1, 20), (2, 20)] * 2
    write("a.yaml", SPEC + "sweep:\n  folds: 41")
    assert "a.yaml:5: 40 patterns cannot fill 41 folds" in refusal(pdpsim.sweep, spec)
    write("a.yaml", SPEC + "sweep:\n  folds: 2\n  vary: {holdout: [0.1]}")
    assert "a.yaml:6: `folds` and `holdout` each give" in refusal(pdpsim.sweep, spec)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("a.yaml --folds 1", "--folds: folds must be a whole number of 2 or more"),
        ("a.yaml --folds half", "--folds: folds must be a"),
        ("a.yaml --folds 41", "--folds: 40 patterns cannot fill 41 folds. Give 40 folds or fewer"),
        (f"a.yaml --folds {limits.SWEEP_COMBINATIONS + 1}", "--folds: too many folds"),
        ("a.yaml --folds 3 --holdout 0.3", "--folds and --holdout each give"),
        ("a.yaml --folds 3 --test-patterns birds.csv", "--folds and --test-patterns each give"),
        ("a.yaml --folds 3 --vary holdout=0.1,0.2", "--folds and --vary holdout each give"),
        ("r.npz --folds 3", "--folds: each fold needs a new net"),
        ("r.npz --folds 3 --restart", "--folds: each fold needs a new net"),
    ],
)
def test_folds_that_cannot_be_get_one_error(cli, words, expected):
    pdpsim.train("a.yaml", epochs=1, save="r.npz")
    result = cli(f"sweep {words}", status=2)
    assert expected in " ".join(result.stderr.split())


def test_a_phase_may_not_put_a_file_in_the_folds_place():
    write("a.yaml", SPEC + "phases:\n- {name: one}\n- {name: two, test_patterns: birds.csv}")
    assert "a.yaml:6: the phase 'two' has its own test_patterns" in refusal(
        sizes, "a.yaml", folds=2
    )
    write("a.yaml", SPEC + "phases:\n- {name: one}\n- {name: two}")
    assert sizes("a.yaml", folds=2) == [(1, 20), (2, 20)]


def test_folds_that_would_not_fit_in_memory_are_refused(monkeypatch):
    monkeypatch.setattr(combinations, "MOST_PATTERN_VALUES", 1000)
    assert "1,200, and the limit is 1,000. Use fewer folds" in refusal(sizes, "a.yaml", folds=6)
    assert len(sizes("a.yaml", folds=5)) == 5


def test_a_warning_says_if_phases_keep_some_rows_from_being_held_out(cli):
    header, *lines = Path("birds.csv").read_text().splitlines()
    table(" / ".join([header, *lines[::2]]), "even.csv")
    table(" / ".join([header, *lines[1::2]]), "odd.csv")
    command = "sweep a.yaml --folds 4 --seeds 1 --epochs 1"
    write("a.yaml", SPEC + "phases: [{patterns: even.csv}, {patterns: birds.csv}]")
    assert "The folds hold out" not in cli(command).stderr
    phases = "phases: [{patterns: even.csv}, {patterns: odd.csv}, {patterns: birds.csv}]"
    write("a.yaml", SPEC + phases)
    assert "though the last phase has 40" in " ".join(cli(command).stderr.split())


def test_the_settings_line_has_the_range_of_the_decays_that_the_folds_chose(cli):
    runs = [pdpsim.load("a.yaml", holdout=f"fold {number} of 3") for number in (1, 2, 3)]
    decays = [run.settings["weight_decay"] for run in runs]
    shown = " ".join(cli("sweep a.yaml --folds 3 --seeds 1 --epochs 1").stdout.split())
    assert f"weight_decay {min(decays):g} to {max(decays):g}" in shown


def test_the_note_beside_json_counts_the_whole_file(cli):
    printed = cli("sweep a.yaml --folds 4 --seeds 1 --epochs 1 --format json")
    assert printed.stderr.startswith("30 patterns from birds.csv")
    assert printed.stderr.endswith("The first fold holds out 10 more.\n")
