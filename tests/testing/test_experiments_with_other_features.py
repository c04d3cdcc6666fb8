"""Responses, tests and items, where they meet blanks, phases, saved runs and limits."""

import numpy as np
import pytest
from helpers import refusal, strict_json, write

import pdpsim
from pdpsim.base import limits
from pdpsim.cli import options

LATE_SET = """
    layers: {input: 2, hidden: 3, output: 1}
    patterns: old.pat
    training: {epochs: 10}
    phases:
      - {name: first}
      - {name: second, test_patterns: {New: new.pat}}
    tests:
      - {name: old}
      - {name: new, patterns: New}
"""


@pytest.mark.parametrize("blank", ["p1", "p13", "p1-p5"])
def test_the_nearest_picture_is_found_from_all_its_units_whichever_are_blank(blank):
    run = pdpsim.train("hopfield", set={"pool.response": "nearest"})
    result = run.test(blank=blank)
    pictures = run.model.patterns.inputs
    distances = ((result.outputs[:, None] - pictures) ** 2).sum(axis=-1)
    names = ["X", "L", "J"]
    assert result.expected == names
    assert result.responses == [names[row] for row in distances.argmin(axis=1)]


def test_a_picture_with_blanks_is_expected_whole():
    run = pdpsim.train("hopfield")
    result = run.test(blank="p1-p5")
    assert result.percent_correct == 100
    assert result.expected == result.responses == run.test().expected


def test_a_right_nearest_response_is_the_expected_one_where_a_target_has_gaps():
    write("gaps.pat", "a 1 0  1 0\nb 0 1  1 1\nc 1 1  1 *\n")
    write("a.yaml", "layers: {input: 2, output: {size: 2, response: nearest}}\npatterns: gaps.pat")
    result = pdpsim.train("a.yaml").test()
    assert result.percent_correct == 100
    assert result.expected == result.responses == ["a", "b", "a"]


def test_an_earlier_net_is_tested_on_a_set_that_only_a_later_phase_has():
    write("old.pat", "a 0 1 1\nb 1 0 0\n")
    write("new.pat", "c 1 1 1\n")
    write("a.yaml", LATE_SET)
    trained = pdpsim.train("a.yaml", snapshots=5)
    for run in (pdpsim.load("a.yaml"), trained.at(5), trained):
        tests = run.tests()
        output = run.test(inputs=np.array([[1.0, 1.0]])).outputs[0, 0]
        assert tests["new"].tss == pytest.approx((1 - output) ** 2)
        assert tests.items().pattern.tolist() == ["a", "b", "c"]
        assert "set" not in tests.items()


def test_an_unknown_column_is_told_of_the_conditions_before_the_units():
    result = pdpsim.load("attractor").test()
    assert "Choose from frequency, regularity, name" in refusal(result.by, "zz")


def test_a_saved_run_says_how_to_give_conditions_for_other_patterns(cli):
    cli("train attractor --epochs 1 --save a.npz")
    write("new.pat", "zog" + " 1 0" * 10)
    write("new.csv", "word,frequency\nzog,low\n")
    more = "train a.npz --patterns new.pat --epochs 1"
    assert "--set conditions=FILE" in cli(more, status=2).stderr
    cli(f"{more} --set conditions=new.csv")


@pytest.mark.parametrize("trains", ["", "--train"])
@pytest.mark.parametrize(
    ("command", "count"),
    [
        ("test attractor", "1,116"),
        ("test attractor --repeats 2", "252"),
        ("test attractor --test mild", "360"),
        ("test attractor --test mild --only irr*", "40"),
        ("test attractor --noise 0.1", "3,600"),
        ("settle attractor --noise 0.1 --repeats 3", "108"),
    ],
)
def test_too_many_items_are_refused_before_any_work(cli, monkeypatch, command, count, trains):
    monkeypatch.setattr(limits, "ITEM_ROWS", 39)
    monkeypatch.delattr(options, "train_first")
    result = cli(f"{command} {trains} --items items.csv", status=2)
    assert f"too many rows of items: {count}," in result.stderr
    assert not result.stdout


@pytest.mark.parametrize("command", ["test", "settle"])
def test_a_held_out_pattern_with_no_conditions_is_found_before_training(cli, monkeypatch, command):
    write("new.pat", "zog" + " 1 0" * 10)
    monkeypatch.delattr(options, "train_first")
    held_out = "--set test_patterns=new.pat --held-out"
    result = cli(f"{command} attractor --train {held_out} --items items.csv", status=2)
    assert "no row for 1 pattern of new.pat: 'zog'" in result.stderr


def test_a_net_that_is_set_by_hand_is_swept_for_its_reaction_times(cli):
    summary = strict_json(cli("sweep stroop --seeds 1 --vary reaches=0.55,0.6 --format json"))
    for row, reaches in zip(summary["summary"], (0.55, 0.6), strict=True):
        times = pdpsim.load("stroop", reaches=reaches).test().rt
        assert row["tests"][0]["mean_rt"] == pytest.approx(times.mean())


@pytest.mark.parametrize("timing", ["--reaches 0.6", "--vary reaches=0.6"])
def test_a_net_that_learns_has_its_reaction_times_in_a_sweep(cli, timing):
    swept = strict_json(cli(f"sweep xor --seeds 1 {timing} --format json"))
    times = pdpsim.train("xor", seed=1, reaches=0.6).test().rt
    assert swept["runs"][0]["tests.training.mean_rt"] == pytest.approx(np.nanmean(times))


@pytest.mark.parametrize("section", ["3", "[a]", "'{vary: [a]}'"])
def test_a_sweep_section_that_is_not_keys_and_values_is_refused(cli, section):
    assert "`key: value`" in cli(f"sweep xor --set sweep={section}", status=2).stderr


def test_names_that_differ_only_in_case_are_all_offered(cli):
    write("colours.pat", "RED 0 0 0\nred 0 1 1\nGREEN 1 0 1\ngreen 1 1 0")
    refused = cli("test xor --patterns colours.pat --only xyz", status=2)
    assert "Choose from RED, red, GREEN or green." in refused.stderr


@pytest.mark.parametrize("command", ["test", "settle"])
def test_too_many_items_of_a_snapshot_are_refused_before_any_is_shown(cli, monkeypatch, command):
    pdpsim.train("xor", snapshots=50, save="a.npz")
    monkeypatch.setattr(limits, "ITEM_ROWS", 39)
    result = cli(f"{command} a.npz --at 50 --noise 0.1 --repeats 10 --items a.csv", status=2)
    assert "too many rows of items: 40," in result.stderr
    assert not result.stdout
