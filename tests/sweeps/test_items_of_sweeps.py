"""The tests of a sweep's nets: their items, their means over seeds, and going on after a stop."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import KIND, auto, measurements, refusal, strict_json, write
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import stats

import pdpsim
from pdpsim.sweeps import examining, tasks, workers
from pdpsim.testing import passes

SPEC = """
    layers: {input: 3, hidden: 4, output: {size: 2, response: {reaches: 0.52}}}
    patterns: |
      cat 1 0 0 1 0
      dog 0 1 0 0 1
      yak 0 0 1 1 0
    conditions: {name: [cat, dog, yak], kind: [pet, pet, wild]}
    training: {epochs: 30}
    tests:
      - {name: intact, cycles: 12, dt: 0.3}
      - {name: "a, b", lesion: "hidden:50%", repeats: 3, cycles: 12, dt: 0.3}
"""
STUDY = {"seeds": 4, "vary": {"hidden.size": [4, 6]}, "by": "kind"}
COMMAND = "sweep a.yaml --seeds 4 --vary hidden.size=4,6 --by kind"


@pytest.fixture(autouse=True)
def spec(engine):
    engine("interpreted")
    write("a.yaml", SPEC)


def test_a_sweeps_items_are_those_of_test_on_each_seed(cli):
    cli(f"{COMMAND} --items all.csv")
    header, *lines = Path("all.csv").read_text().splitlines()
    assert header.startswith("seed,hidden.size,test,repeat,pattern,kind,expected,")
    assert len(lines) == 8 * 12
    cli("test a.yaml --train --seed 3 --set hidden.size=6 --items one.csv")
    own = [line.replace("3,6,", "3,", 1) for line in lines if line.startswith("3,6,")]
    assert own == Path("one.csv").read_text().splitlines()[1:]
    assert sorted(path.name for path in Path().iterdir()) == ["a.yaml", "all.csv", "one.csv"]


def test_the_size_of_a_batch_changes_nothing(monkeypatch):
    usual = pdpsim.sweep("a.yaml", items=True, **STUDY)
    monkeypatch.setattr(examining, "ITEMS_AT_ONCE", 1)
    monkeypatch.setattr(passes, "BATCH_VALUES", 1)
    small = pdpsim.sweep("a.yaml", items="items.csv", **STUDY)
    assert_frame_equal(small.items(), usual.items())
    assert small.to_dict() == usual.to_dict() == pdpsim.sweep("a.yaml", **STUDY).to_dict()


def test_the_summary_has_means_of_seeds_with_students_interval():
    sweep = pdpsim.sweep("a.yaml", items=True, **STUDY)
    items = sweep.items()
    pets = items[(items["hidden.size"] == 6) & (items.test == "a, b") & (items.kind == "pet")]
    by_seed = pets.groupby("seed")
    found = sweep.summary[1]["tests"][1]["groups"][0]
    assert (found["value"], found["count"]) == ("pet", 2)
    for figure, values in {
        "percent_correct": 100 * by_seed.correct.mean(),
        "tss": by_seed.pss.sum() / 3,
        "mean_rt": by_seed.rt.mean().dropna(),
    }.items():
        assert found[figure] == pytest.approx(values.mean())
        interval = stats.t.interval(0.95, len(values) - 1, values.mean(), stats.sem(values))
        assert_allclose(found[f"{figure}_interval"], interval)


def test_csv_has_a_row_for_each_run_and_group_or_a_column_for_each_test(cli):
    runs = strict_json(cli(f"{COMMAND} --format json"))["runs"]
    groups = pd.read_csv(io.StringIO(cli(f"{COMMAND} --format csv --out runs.csv").stdout))
    expected = [group["tss"] for run in runs for test in run["tests"] for group in test["groups"]]
    assert_allclose(groups.tss, expected)
    assert list(groups)[:5] == ["seed", "hidden.size", "test", "kind", "count"]
    rows = pd.read_csv("runs.csv")
    assert_allclose(rows["tests.a, b.tss"], [run["tests"][1]["tss"] for run in runs])
    assert "hidden.size" in cli("plot sweep runs.csv").stdout


@pytest.fixture
def trained(monkeypatch):
    """Gathers the seeds that are trained, with a task for each run."""
    seeds = []
    run_task = workers.run_task

    def noted(group, task, stop):
        seeds.extend(task.seeds.tolist())
        return run_task(group, task, stop)

    monkeypatch.setattr(tasks, "MOST_TASK_VALUES", 1)
    monkeypatch.setattr(workers, "run_task", noted)
    return seeds


def stop_after(count):
    def watch(sweep):
        if sweep.done >= count:
            raise KeyboardInterrupt

    return watch


@pytest.mark.parametrize("out", [None, "runs.csv"])
def test_a_stopped_sweep_goes_on_without_training_again(trained, out):
    whole = pdpsim.sweep("a.yaml", items="whole.csv", **STUDY)
    with pytest.raises(KeyboardInterrupt):
        pdpsim.sweep("a.yaml", items="items.csv", out=out, watch=stop_after(5), **STUDY)
    assert len(pd.read_csv("items.csv")) == 5 * 12
    trained.clear()
    resumed = pdpsim.sweep("a.yaml", items="items.csv", out=out, **STUDY)
    assert sorted(trained) == [1, 2, 3, 4]  # the first is made again, as a check
    assert Path("items.csv").read_bytes() == Path("whole.csv").read_bytes()
    assert resumed.to_dict() == whole.to_dict()
    assert not list(Path().glob(".*"))


@pytest.mark.parametrize("share", [0.002, 0.05, 0.3, 0.71, 1])
@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_a_file_that_was_cut_anywhere_is_finished(share, ending):
    whole = pdpsim.sweep("a.yaml", items="whole.csv", out="runs.csv", **STUDY)
    text = Path("whole.csv").read_bytes()
    write("items.csv", text[: int(share * len(text))].replace(b"\n", ending))
    resumed = pdpsim.sweep("a.yaml", items="items.csv", out="runs.csv", **STUDY)
    assert Path("items.csv").read_bytes().replace(b"\r", b"") == text
    assert resumed.to_dict() == whole.to_dict()


def test_more_seeds_are_added_to_the_file():
    pdpsim.sweep("a.yaml", items="items.csv", **STUDY | {"seeds": 2})
    frames = [pdpsim.sweep("a.yaml", items=each, **STUDY).items() for each in ("items.csv", True)]
    found, expected = (each.sort_values(list(each)[:5], ignore_index=True) for each in frames)
    assert_frame_equal(found, expected)


@pytest.mark.parametrize(
    "change",
    [
        {"lrate": 0.1},
        {"seeds": 2},
        {"set": {"tests.a, b.repeats": 2}},
        {"set": {"tests.a, b.repeats": 400}},
        {"set": {"tests.a, b.lesion": "hidden:25%"}},
        {"set": {"conditions": {"name": ["cat", "dog", "yak"], "kind": list("abc")}}},
        {"vary": {"lrate": [0.5]}},
    ],
    ids=str,
)
def test_the_items_of_another_experiment_are_left_as_they_are(change):
    pdpsim.sweep("a.yaml", items="items.csv", **STUDY)
    before = Path("items.csv").read_bytes()
    message = refusal(pdpsim.sweep, "a.yaml", items="items.csv", **STUDY | {"seeds": 5} | change)
    assert "left as it is. Give another --items." in message
    assert Path("items.csv").read_bytes() == before and not list(Path().glob(".*"))


def test_runs_csv_gives_back_the_tests_scores_but_not_those_of_groups(trained):
    first = pdpsim.sweep("a.yaml", seeds=2, out="runs.csv")
    trained.clear()
    assert pdpsim.sweep("a.yaml", seeds=2, out="runs.csv").to_dict() == first.to_dict()
    assert not trained
    by_kind = pdpsim.sweep("a.yaml", seeds=2, out="runs.csv", by="kind")
    assert by_kind.to_dict() == pdpsim.sweep("a.yaml", seeds=2, by="kind").to_dict()
    other = {"tests.a, b.lesion": "h1"}
    assert "different experiment" in refusal(pdpsim.sweep, "a.yaml", out="runs.csv", set=other)


def test_each_row_is_held_out_once_in_the_items_of_folds():
    spec = auto(2, columns=KIND, patterns=measurements(count=31), epochs=2)
    sweep = pdpsim.sweep(spec, seeds=2, folds=3, by="site", items=True)
    items = sweep.items()
    held_out = items[items.test == "held-out"]
    assert (held_out.groupby(["seed", "pattern"]).size() == 1).all() and len(held_out) == 62
    (summary,) = sweep.summary
    marsh = summary["tests"][1]["groups"][0]
    assert marsh["percent_correct"] == pytest.approx(
        100 * held_out[held_out.site == "marsh"].correct.mean()
    )
    assert summary["tests"][1]["percent_correct"] == pytest.approx(
        summary["pooled_test_percent_correct"]
    )


def test_a_net_that_does_not_learn_is_swept_for_its_tests_alone(cli):
    changes = {"left.response": "units-on", "tests": [{"name": "free", "repeats": 2}]}
    items = pdpsim.sweep("necker", seeds=3, set=changes, items=True).items()
    alone = pdpsim.load("necker", seed=3, set=changes).tests().items()
    assert_frame_equal(items[4:].reset_index(drop=True), alone)
    assert items.response.nunique(dropna=False) > 1
    summary = strict_json(cli("sweep stroop --vary reaches=0.55,0.6 --by name --format json"))
    assert summary["summary"][1]["settings"] == {"reaches": 0.6}
    times = {each["value"]: each["mean_rt"] for each in summary["summary"][1]["tests"][0]["groups"]}
    assert (times["congruent"], times["control"], times["conflict"]) == (25, 30, 44)


def test_runs_that_diverged_have_items_but_count_in_no_mean(caplog):
    spec = {"layers": {"input": 1, "output": {"size": 1, "activation": "linear"}}}
    spec |= {"patterns": "1 1\n2 0\n", "training": {"epochs": 200}}
    sweep = pdpsim.sweep(spec, seeds=2, vary={"lrate": [0.01, 50]}, items=True)
    assert [row["tests"][0]["tss"] is None for row in sweep.summary] == [False, True]
    assert len(sweep.items()) == 8 and "2 runs that diverged" in caplog.text


def test_one_command_gives_the_items_and_their_figure(cli):
    cli(f"{COMMAND} --items items.csv --plot study.png")
    assert Path("study.png").read_bytes().startswith(b"\x89PNG")
    assert "Add --items" in cli(f"{COMMAND} --plot study.png", 2).stderr
    assert np.isfinite(pd.read_csv("items.csv").pss).all()
