"""Scores, times and warnings at the very edge of their criteria."""

import logging

import numpy as np
import pytest
from helpers import XOR_INPUTS, auto, net, table

import pdpsim
from pdpsim.sweeps import items_file
from pdpsim.testing import tester


def copying(inputs, targets, response=None, **keys):
    """One linear unit whose activation is its input."""
    output = {"activation": "linear", "bias": False} | ({"response": response} if response else {})
    spec = net(1, 1, patterns=(inputs, targets), output=output, scale="none")
    spec["connections"] = [{"from": "input", "to": "output", "weights": [[1]]}]
    return pdpsim.load(spec, **keys)


def test_an_output_that_is_just_the_tolerance_away_is_correct():
    run = copying([[0.75], [0.5]], [[1], [1]], tolerance=0.25)
    assert run.test().correct.tolist() == [1, 0]


def test_a_change_that_equals_still_is_not_yet_still():
    # From 0, with a dt of 0.5, the unit moves by 0.5, 0.25, 0.125 and so on.
    run = copying([[1]], [[1]], {"still": 0.25})
    assert run.settle(dt=0.5, cycles=6).tested.rt.tolist() == [3]


def test_the_share_of_patterns_with_no_response_is_said_only_if_there_are_some(cli):
    table("1 1 / 1 1 / 1 1 / 0 1", "a.pat")
    copying([[1]], [[1]], {"reaches": 0.5}).save("a.npz")
    assert "(25% had no response)" in " ".join(cli("test a.npz --patterns a.pat").stdout.split())
    assert "no response" not in cli("test a.npz").stdout


@pytest.mark.parametrize(("repeats", "warns"), [(None, False), (5, True)])
def test_repeats_are_called_needless_only_if_they_were_asked_for(caplog, repeats, warns):
    with caplog.at_level(logging.WARNING, "pdpsim"):
        pdpsim.load("xor").tests(repeats=repeats)
    assert ("makes tests differ" in caplog.text) == warns


def test_a_test_in_one_batch_is_not_made_again_for_its_responses(monkeypatch):
    result = pdpsim.load("xor").test(noise=0.1, repeats=3)
    monkeypatch.delattr(tester.Tester, "scored")
    assert len(result.responses) == len(XOR_INPUTS)


def test_held_out_rows_count_towards_the_size_of_a_table():
    rows = [f"{k % 2},{k // 2 % 2},{'no' if k % 3 else 'yes'}" for k in range(22)]
    spec = auto(2, patterns=table(" / ".join(["a,b,ill", *rows])), holdout=0.5)
    assert pdpsim.load(spec).test().predicts == ["ill"]


@pytest.mark.parametrize("option", ["--average", "--all", "--measures"])
def test_a_row_for_each_group_cannot_be_a_row_for_each_pattern_too(cli, option):
    assert "it gives a row per group" in cli(f"test xor --by i1 {option}", status=2).stderr


def test_a_run_s_items_are_read_back_alike_in_several_pieces(monkeypatch):
    spec = {"tests": [{"name": "noisy", "noise": 0.2, "repeats": 5}, {"name": "clean"}]}
    first = pdpsim.sweep("xor", seeds=3, set=spec, items="items.csv", out="runs.csv")
    monkeypatch.setattr(items_file, "LINES_AT_ONCE", 8)  # two repeats, so the last piece is short
    again = pdpsim.sweep("xor", seeds=3, set=spec, items="items.csv", out="runs.csv")
    np.testing.assert_array_equal(again.test_figures, first.test_figures)


def test_a_column_of_words_is_no_measure_of_items(cli):
    cli("test xor --items items.csv")
    refused = cli("plot items items.csv --measure pattern --out a.png", status=2)
    assert "unknown measure 'pattern'" in refused.stderr


def test_a_sweep_s_summary_has_no_median_of_a_test_s_columns():
    (summary,) = pdpsim.sweep("xor", seeds=2, reaches=0.6).to_dict()["summary"]
    assert [name for name in summary if name.startswith("median_tests")] == []
    assert summary["tests"][0]["name"] == "training"
