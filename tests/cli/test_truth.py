"""Whatever is printed about a run is true of it, and an option is used or the user is told."""

import html
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    COMMAND,
    FORMAT_1,
    KIND,
    auto,
    measurements,
    posix_only,
    strict_json,
    table,
    write,
)

import pdpsim
from pdpsim.display.plots.error import error_chart

SPEC = """
layers: {input: 2, hidden: 2, output: 1}
patterns: xor.pat
training: {lrate: 0.5, epochs: 30}
"""


@pytest.fixture(autouse=True)
def files():
    write("a.yaml", SPEC)
    table("0 0 0 / 0 1 1 / 1 0 1 / 1 1 0", "xor.pat")
    table("0 0 1 / 0 1 0 / 1 0 0 / 1 1 1", "other.pat")
    table("0 0 / 0 1", "probes.pat")


@pytest.fixture
def report(cli, monkeypatch):
    """The page's text, less its figures, which take long to draw."""
    monkeypatch.setattr("pdpsim.display.report.figure_html", lambda kind, run: "")

    def text(words):
        cli(f"report {words} --out r.html")
        return html.unescape(Path("r.html").read_text(encoding="utf-8"))

    return text


def printed_commands(text):
    return re.findall(r"pdpsim (train [^<\n]*)", text)


@pytest.mark.parametrize(
    ("options", "status", "verdict"),
    [
        ("", "solved", "Solved in epoch 289: final tss 0.0378"),
        ("--patterns other.pat", "limit", "Not solved after 289 epochs: final tss 3.2"),
        ("--ecrit 0.001", "limit", "final tss 0.0378, not below ecrit 0.001"),
        ("--tolerance 0.01", "limit", "with some outputs outside tolerance 0.01"),
        ("--set layers.output.bias=9", "limit", "Not solved"),
        ("--at 100", "limit", "Not solved after 100 epochs"),
        ("--at 100 --ecrit 2", "solved", "Solved in epoch 100"),
    ],
)
def test_a_verdict_is_of_the_weights_patterns_and_criterion_shown(
    cli, report, options, status, verdict
):
    pdpsim.train("xor-handbook", snapshots=100, save="run.npz")
    page = report(f"run.npz {options}")
    assert verdict in page
    assert ("not solved" in cli(f"test run.npz {options}").stdout) == (status == "limit")
    assert ("was on other patterns" in page) == ("patterns" in options)
    assert "patterns" not in options or "falling" not in page


def test_a_changed_run_is_judged_in_python_and_when_saved(report):
    pdpsim.train("xor").changed(patterns="other.pat").save("run.npz")
    assert pdpsim.load("run.npz").status == "limit"
    assert pdpsim.load("run.npz", patterns="xor.pat").status == "solved"
    assert "nothing to judge" in report("run.npz --patterns probes.pat")


def edit_rate():
    write("a.yaml", SPEC.replace("0.5", "0.1"))


def edit_layers():
    write("a.yaml", SPEC.replace("hidden: 2", "hidden: 3"))


def edit_patterns():
    table("0 0 0 / 1 1 1", "xor.pat")


def remove_spec():
    Path("a.yaml").unlink()


@pytest.mark.parametrize("edit", [list, edit_rate, edit_layers, edit_patterns, remove_spec])
@pytest.mark.parametrize(
    "stages",
    [
        ["--seed 4"],
        ["--tolerance 0.4", "--ecrit 0.001 --lrate 0.2 --epochs 7", "--order shuffled"],
    ],
)
def test_a_reports_commands_make_its_run(cli, report, stages, edit):
    for number, options in enumerate(stages):
        cli(f"train {'run.npz' if number else 'a.yaml'} {options} --save run.npz")
    run, saved = pdpsim.load("run.npz"), Path("run.npz").read_bytes()
    edit()
    commands = printed_commands(report("run.npz"))
    assert len(commands) == len(stages) and ("--restart" in commands[0]) == (edit is not list)
    again = [strict_json(cli(f"{command} --format json")) for command in commands][-1]
    assert again == run.to_dict()
    assert Path("run.npz").read_bytes() == saved


def test_a_report_on_other_patterns_ends_with_the_command_that_judges_them(cli, report):
    cli("train a.yaml --save run.npz")
    commands = printed_commands(report("run.npz --patterns other.pat"))
    again = [strict_json(cli(f"{command} --format json")) for command in commands][-1]
    assert again["final_tss"] == pdpsim.load("run.npz", patterns="other.pat").final_tss


def test_a_report_at_a_snapshot_gives_the_command_that_ends_there(cli, report):
    cli("train a.yaml --snapshots 10 --save run.npz")
    (command,) = printed_commands(report("run.npz --at 20"))
    weights = strict_json(cli("weights run.npz --at 20 --format json"))["weights"]
    assert strict_json(cli(f"{command} --format json"))["weights"] == weights


def test_no_command_is_given_where_none_would_make_the_run(cli, report):
    cli("train a.yaml --save run.npz")
    cli("train run.npz --patterns other.pat --save run.npz")
    edit_patterns()
    assert "No command makes this run" in (page := report("run.npz"))
    assert not printed_commands(page)


@pytest.mark.parametrize("name", ["staged.npz", "trees.npz", "frequent.npz"])
def test_the_commands_for_a_run_of_format_1_make_it(cli, report, name):
    write(name, (FORMAT_1 / name).read_bytes())
    again = [strict_json(cli(f"{c} --format json")) for c in printed_commands(report(name))][-1]
    assert again["tss"] == pdpsim.load(name).tss.tolist()


@pytest.mark.parametrize(
    "words",
    [
        "a.yaml --tolerance 0.4 --vary ecrit=0.00001",
        "a.yaml --ecrit 3 --vary tolerance=0.0001",
        "a.yaml --lrate 2 --vary lrate=0.01 --vary patterns=other.pat,xor.pat",
        "a.yaml --set hidden.bias=false --vary hidden.threshold=1",
        "run.npz --patterns other.pat --vary order=shuffled",
        "run.npz --restart --vary hidden.size=3",
    ],
)
def test_a_sweeps_command_makes_its_first_unsolved_run(cli, words):
    cli("train a.yaml --save run.npz")
    (command,) = printed_commands(cli(f"sweep {words} --seeds 2-3").stdout)
    rows = strict_json(cli(f"sweep {words} --seeds 2-3 --format json"))["runs"]
    row, run = rows[0], strict_json(cli(f"{command} --format json"))
    assert all(row[key] == run[key] for key in ("seed", "status", "epochs", "final_tss"))


@pytest.mark.parametrize("hidden", [3, 60])
@pytest.mark.parametrize("keep", ["last", "best"])
def test_a_sweep_goes_on_from_a_trained_runs_weights(hidden, keep):
    spec = auto(hidden, columns=KIND, patterns=measurements(), holdout=0.3, keep=keep, epochs=9)
    pdpsim.train(spec, save="run.npz")
    vary = {"lrate": [0.01, 0.1], "patterns": ["birds.csv", str(measurements("b.csv", seed=3))]}
    found = pdpsim.sweep("run.npz", seeds=4, vary=vary, curves=True, out="runs.csv")
    runs = [pdpsim.train("run.npz", seed=row["seed"], **row["settings"]) for row in found.runs]
    assert [(r["epochs"], r["final_tss"]) for r in found.runs] == [(18, r.final_tss) for r in runs]
    assert found.curves[0] == pytest.approx(np.mean([run.tss[9:] for run in runs[:4]], axis=0))
    pdpsim.train(spec, seed=2, save="run.npz")
    with pytest.raises(pdpsim.PdpsimError, match="different experiment"):
        pdpsim.sweep("run.npz", seeds=4, vary=vary, out="runs.csv")
    afresh = pdpsim.sweep("run.npz", seeds=2, restart=True)
    assert afresh.runs == pdpsim.sweep(spec, seeds=2).runs


@pytest.mark.parametrize(
    ("key", "values"),
    [("links", ["one-to-one", 1]), ("frozen", [True, False]), ("tied", ["a", "."])],
)
def test_each_cell_goes_on_from_the_run_itself(key, values):
    run, key = pdpsim.train("a.yaml"), f"connections.0.{key}"
    rows = pdpsim.sweep(run, seeds=1, vary={key: values}).runs
    assert [row["final_tss"] for row in rows] == [run.train(set={key: v}).final_tss for v in values]


def test_patterns_that_a_spec_varies_are_looked_for_beside_it():
    write("lab/a.yaml", SPEC + "sweep: {seeds: 1, vary: {patterns: [other.pat]}}")
    write("lab/other.pat", Path("xor.pat").read_text())
    assert pdpsim.sweep("lab/a.yaml").runs[0]["final_tss"] == pdpsim.train("a.yaml").final_tss


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (
            "train a.yaml --patterns other.pat --patterns xor.pat",
            "--patterns is given more than once",
        ),
        ("test run.npz --at 0 --at 30", "--at is given more than once"),
        ("train a.yaml --set lrate=1 --lrate 0.2", "lrate is given more than once. Only 0.2"),
        ("train a.yaml --set hidden.size=3 --set hidden.size=4", "hidden.size is given more than"),
        (
            "train xor-handbook --init-range 2",
            "--init-range has no effect, as the spec gives every",
        ),
        ("sweep xor-handbook --vary init_range=1,2", "--init-range has no effect"),
        ("train xor-handbook --seed 2", "--seed has no effect, as nothing in it is random"),
        ("train run.npz --seed 2", "--restart draws them afresh"),
        ("train a.yaml --ecrit 1 --tolerance 0.1", "--ecrit has no effect"),
        ("train or --slope-offset 0.1", "--slope-offset has no effect"),
        ("train a.yaml --holdout-seed 3", "--holdout-seed has no effect"),
        ("train a.yaml --use-frequencies false", "--use-frequencies has no effect"),
        ("train a.yaml --every 5 --format csv", "--every has no effect"),
        ("train a.yaml --snapshots 5", "--snapshots has no effect"),
        ("test run.npz --lrate 0.1", "--lrate has no effect, as there is no --train"),
        ("test run.npz --repeats 5", "--repeats has no effect"),
        ("test run.npz --held-out --input '0 1'", "--held-out has no effect"),
        ("analyze pca run.npz --linkage ward", "--linkage has no effect"),
        ("sweep a.yaml --lrate 0.1 --vary lrate=0.2,0.3", "--lrate has no effect, as --vary"),
        ("sweep a.yaml --tolerance 0.3 --vary ecrit=0.1,2", "--tolerance has no effect"),
        ("plot activation --train", "--train has no effect"),
        ("generate xor --format json --out b.pat", "--format has no effect"),
        ("shell --lrate 1", "--lrate has no effect"),
    ],
)
def test_an_option_that_is_not_used_is_named(cli, words, said):
    cli("train a.yaml --save run.npz")
    assert said in cli(words).stderr


@pytest.mark.parametrize(
    "words",
    [
        "train a.yaml --seed 2 --init-range 1 --ecrit 0.1 --every 5 --slope-offset 0.1",
        "test a.yaml --train --lrate 0.1 --noise 0.1 --repeats 3",
        "sweep a.yaml --holdout-seed 3 --vary holdout=0,0.25",
        "weights a.yaml --lrate 0.1 --format yaml",
    ],
)
def test_options_that_are_used_get_no_warning(cli, words):
    assert "Warning" not in cli(words).stderr


def test_a_report_gives_the_settings_that_the_run_was_trained_with(cli, report):
    cli("train a.yaml --save run.npz")
    assert "lrate 0.5," in report("run.npz --lrate 0.1")


def test_epochs_with_no_held_out_patterns_are_blank(cli, report):
    cli("train a.yaml --epochs 3 --save run.npz")
    cli("train run.npz --test-patterns other.pat --gcor --save run.npz")
    page = report("run.npz")
    assert "overflow<" not in page and page.count('<td class="number"></td>') == 6


def test_identical_vectors_are_joined_at_0(cli):
    table("a 0 0 0 / b 0 0 0 / c 0 0 0 / d 0 0 0 / e 0 1 0", "alike.pat")
    lines = cli("analyze cluster xor-hand-folded --patterns alike.pat").stdout.splitlines()
    tree = {line[0]: line[2:] for line in lines if re.match("[a-e] ", line)}
    assert {tree[name][0] for name in "abcd"} <= set("┐┬┤┼┘")
    assert sum(len(tree[name]) > 1 and tree[name][1] == "─" for name in "abcd") == 1


def test_error_curves_are_per_pattern_where_sets_differ_in_size():
    first = pdpsim.train(auto(3, columns=KIND, patterns=measurements(), holdout=0.3, epochs=3))
    run = first.train(test_patterns=measurements("b.csv", count=12, seed=1))
    chart = error_chart([run])
    assert chart.y_label == "tss per pattern"
    assert chart.curves[0].y == pytest.approx(run.tss / 63)
    assert chart.curves[1].y == pytest.approx(run.test_tss / ([27] * 3 + [12] * 3))
    assert len({line.get_color() for line in pdpsim.plot("error", run).axes[0].lines}) == 2


@posix_only
@pytest.mark.parametrize("options", ["", "--format json", "--every 1 --epochs 3000", "2>&1"])
def test_the_exit_status_outlives_a_closed_pipe(options):
    words = subprocess.list2cmdline([*COMMAND, "train", "xor-perceptron", "--check"])
    line = f"{words} --save run.npz --seed 1 --seed 2 {options} | true; exit ${{PIPESTATUS[0]}}"
    done = subprocess.run(["bash", "-c", line], capture_output=True)
    assert done.returncode == 1 and b"Traceback" not in done.stderr
    assert pdpsim.load("run.npz").status == "limit"
