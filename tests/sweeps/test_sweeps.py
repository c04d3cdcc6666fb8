import csv
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import COMMAND, XOR, featured_nets, net, refusal, strict_json, wait_for_rows, write
from scipy.stats import binomtest

import pdpsim
from pdpsim.base.jsonable import jsonable
from pdpsim.sweeps import tasks

NETS = featured_nets(4) | {"wide": featured_nets(35)["noisy"]}
FIELDS = ("status", "epochs", "final_tss")


def assert_rows_equal_single_runs(source, rows, **settings):
    for row in rows:
        run = pdpsim.train(source, seed=row["seed"], set=row["settings"], **settings)
        assert [row[key] for key in FIELDS] == jsonable([getattr(run, key) for key in FIELDS])


@pytest.mark.parametrize("name", NETS)
@pytest.mark.parametrize(
    ("tier", "precision"),
    [("compiled", "float64"), ("tailored", "float64"), ("tailored", "float32")],
)
def test_every_feature_gives_a_row_the_bits_of_a_single_run(engine, name, tier, precision):
    engine(tier)
    vary = {"lrate": [0.01, 0.05], "epochs": [0, 2, 5]}
    rows = pdpsim.sweep(NETS[name], seeds=15, vary=vary, jobs=1, precision=precision).runs
    # test_tiers.py holds the single runs of each tier to the interpreter's bits.
    assert_rows_equal_single_runs(NETS[name], rows[::11], precision=precision)


def test_runs_that_end_at_different_times_do_not_disturb_each_other(engine):
    engine("compiled")
    vary = {"lrate": [0.1, 0.4], "ecrit": [0.26, 0.04], "update": ["pattern", "epoch"]}
    sweep = pdpsim.sweep("lms", seeds=30, vary=vary, order="shuffled", noise=0.05)
    assert {row["status"] for row in sweep.runs} == {"solved", "limit", "diverged"}
    assert_rows_equal_single_runs("lms", sweep.runs, order="shuffled", noise=0.05)


def test_the_number_of_jobs_changes_nothing(monkeypatch):
    monkeypatch.setattr(tasks, "MOST_TASK_RUNS", 300)
    one, three = (pdpsim.sweep("xor", seeds=1000, order="sampled", jobs=jobs) for jobs in (1, 3))
    assert one.runs == three.runs


def test_the_summary():
    sweep = pdpsim.sweep("xor", seeds=100, epochs=400)
    (row,), solved = (
        sweep.summary,
        [run["epochs"] for run in sweep.runs if run["status"] == "solved"],
    )
    assert (row["runs"], row["solved"], row["median_epochs"]) == (
        100,
        len(solved),
        np.median(solved),
    )
    assert row["solved_interval"] == pytest.approx(
        binomtest(len(solved), 100).proportion_ci(method="wilson")
    )


def test_held_out_figures_are_those_of_a_test():
    row = pdpsim.sweep("letters", seeds=[4], epochs=5).runs[0]
    tested = pdpsim.train("letters", seed=4, epochs=5).test(held_out=True)
    assert (row["test_tss"], row["test_percent_correct"]) == (tested.tss, tested.percent_correct)


def test_a_mean_curve_holds_each_runs_last_value():
    (curve,) = pdpsim.sweep("xor", seeds=5, curves=True).curves
    runs = [pdpsim.train("xor", seed=seed).tss for seed in range(1, 6)]
    np.testing.assert_allclose(
        curve, np.mean([np.pad(t, (0, len(curve) - len(t)), "edge") for t in runs], axis=0)
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.1,0.5,1", [0.1, 0.5, 1]),
        ("0.1:0.3:0.1", [0.1, 0.2, 0.3]),
        ("2-4,8", [2, 3, 4, 8]),
        ("0,1;0,5", [0.1, 0.5]),
        ("1e-3", [0.001]),
    ],
)
def test_lists_and_ranges(cli, text, expected):
    found = strict_json(cli(f"sweep or --seeds 5-6 --vary 'lrate={text}' --format json"))
    assert [row["settings"]["lrate"] for row in found["summary"]] == expected
    assert [row["seed"] for row in found["runs"][:2]] == [5, 6]


def test_the_experiment_can_live_in_the_spec():
    write(
        "a.yaml",
        "layers: {input: 1, output: 1}\npatterns: |\n  1 1\nsweep:\n  seeds: 3\n  vary:\n   "
        " lrate: [0.5, 1]\n",
    )
    assert [row["runs"] for row in pdpsim.sweep("a.yaml").summary] == [3, 3]
    assert [row["settings"] for row in pdpsim.sweep("a.yaml", lrate=2).summary] == [{}]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vary": {"momentum": [0.5, 1]}}, "with momentum=1: momentum must be"),
        ({"vary": {"rule": ["backprop", "delta"]}}, "cannot train the hidden layer"),
        ({"vary": {"lrate": "0,1,0,5"}}, "a value is repeated"),
        ({"vary": {"lrate": "0:1:1e-9"}}, "too many values"),
        ({"seeds": 10**12}, "too many seeds"),
    ],
)
def test_every_combination_is_checked_before_any_runs(options, message):
    assert message in refusal(pdpsim.sweep, "xor", out="runs.csv", **options)
    assert not Path("runs.csv").exists()


def test_the_table_gives_the_limit_and_a_command_that_replays_a_failure(cli):
    text = cli(
        "sweep xor --seeds 4 --epochs 300 --vary layers.hidden.size=2,3 --momentum 0.8"
    ).stdout
    assert "limit of 300 epochs" in text
    words = shlex.split(text.splitlines()[-1])
    assert strict_json(cli(f"{shlex.join(words[1:])} --format json"))["status"] == "limit"


def test_it_says_when_seeds_cannot_differ(cli):
    assert "seeds cannot differ" in cli("sweep or --seeds 2").stdout
    assert "cannot differ" not in cli("sweep or --seeds 2 --order shuffled").stdout


SMALL = {"seeds": 6, "vary": {"lrate": [0.1, 0.35], "update": ["epoch", 2]}}


def test_a_file_cut_anywhere_is_completed():
    sweep = pdpsim.sweep("lms", out="whole.csv", **SMALL)
    whole = Path("whole.csv").read_bytes()
    rows = list(csv.DictReader(whole.decode().splitlines()))
    assert sorted(float(row["final_tss"]) for row in rows) == sorted(
        run["final_tss"] for run in sweep.runs
    )
    for length in (0, 9, 70, 200, 701, len(whole) - 1, len(whole)):
        again = pdpsim.sweep("lms", out=write("cut.csv", whole[:length]), **SMALL)
        assert (Path("cut.csv").read_bytes(), again.runs) == (whole, sweep.runs)


@pytest.mark.parametrize(
    "other", [{"momentum": 0.1}, {"patterns": "or.pat"}, {"seeds": 3}, {"vary": {"lrate": [0.1]}}]
)
def test_another_experiments_file_is_refused_and_kept(other):
    pdpsim.sweep("lms", out="runs.csv", **SMALL)
    before = Path("runs.csv").read_bytes()
    assert "left as it is" in refusal(pdpsim.sweep, "lms", out="runs.csv", **SMALL | other)
    assert Path("runs.csv").read_bytes() == before


def test_a_killed_sweep_goes_on_to_the_same_file(cli):
    words = "sweep xor --seeds 100000 --epochs 2000 --jobs 1 --out"
    child = subprocess.Popen([*COMMAND, *words.split(), "killed.csv"])
    wait_for_rows(Path("killed.csv"), child)
    child.kill()
    child.wait()
    assert "runs already" in cli(f"{words} killed.csv").stderr
    cli(f"{words} whole.csv")
    assert Path("killed.csv").read_bytes() == Path("whole.csv").read_bytes()


@pytest.mark.parametrize("order", [["rprop", "momentum"], ["momentum", "rprop"]])
def test_one_combinations_optimizer_takes_no_key_from_another(order):
    spec = net(2, 2, 1, patterns=XOR, momentum=0.5, update="epoch", epochs=5)
    for row in pdpsim.sweep(spec, seeds=1, vary={"optimizer": order}).runs:
        assert row["final_tss"] == pdpsim.train(spec, **row["settings"]).final_tss


def test_a_frame_has_both_a_varied_limit_and_the_epochs_that_were_run():
    frame = pdpsim.sweep("or", seeds=1, vary={"epochs": [50, 100]}).to_frame()
    assert (frame["epoch_limit"].tolist(), frame["epochs"].tolist()) == ([50, 100], [2, 2])
