"""Frequencies have their effect under every order."""

import numpy as np
import pytest
from helpers import AS_GIVEN, FORMAT_1, assert_same_bits, net, random_patterns, refusal, table
from numpy.testing import assert_allclose

import pdpsim


@pytest.mark.parametrize("order", ["sequential", "shuffled", "sampled"])
@pytest.mark.parametrize(("used", "expected"), [(True, 0.9), (False, 0.5)])
def test_an_output_comes_to_the_mean_of_its_targets_by_frequency(order, used, expected):
    spec = net(1, 1, patterns=table("x,y,frequency / 1,1,9 / 1,0,1"), rule="delta", order=order)
    run = pdpsim.train(spec, lrate=0.001, epochs=4000, use_frequencies=used)
    assert run.test().outputs[0, 0] == pytest.approx(expected, abs=0.02)
    assert run.final_tss == pytest.approx(sum((run.test().outputs[:, 0] - [1, 0]) ** 2))
    assert [finding.code for finding in run.diagnosis] == ["contradictory-patterns"]


@pytest.mark.parametrize("tier", ["interpreted", "compiled"])
@pytest.mark.parametrize("hidden", [3, 40, 300])
@pytest.mark.parametrize("output", ["logistic", "softmax"])
def test_by_epoch_a_frequency_is_as_so_many_copies(engine, tier, hidden, output):
    engine(tier)
    (inputs, targets), counts = random_patterns(6, 5, 3), np.array([3, 1, 0, 2, 5, 1])
    spec = net(5, hidden, 3, output={"activation": output}, update="epoch", epochs=3, **AS_GIVEN)
    given = {"inputs": inputs, "targets": targets, "frequencies": counts}
    weighted = pdpsim.train(spec, patterns=given, lrate=0.02, order="shuffled")
    copies = (inputs.repeat(counts, axis=0), targets.repeat(counts, axis=0))
    copied = pdpsim.train(spec, patterns=copies, lrate=0.02 / counts.mean())
    assert_allclose(weighted.progress.weights, copied.progress.weights, rtol=0, atol=1e-13)


def test_with_sequences_the_mean_is_over_the_sequences():
    given = {"inputs": [[1]] * 4, "targets": [[1]] * 4, "resets": [1, 0, 0, 1]}
    spec = net(1, 1, patterns=given | {"frequencies": [1, 1, 1, 3]}, rule="hebb", lrate=1)
    assert [step.change[0] for step in pdpsim.load(spec).trace().steps] == [0.5, 0.5, 0.5, 1.5]


def test_lanes_weight_each_run_by_its_own_order(engine):
    engine("compiled")
    inputs, targets = random_patterns(6, 3, 2)
    given = {"inputs": inputs, "targets": targets, "frequencies": range(6)}
    spec = net(3, 2, 2, patterns=given, order="shuffled", epochs=5)
    for row in pdpsim.sweep(spec, seeds=6).runs:
        assert row["final_tss"] == pdpsim.train(spec, seed=row["seed"]).final_tss


@pytest.mark.parametrize("measured", [False, True])
@pytest.mark.parametrize("update", ["pattern", "epoch"])
def test_one_very_frequent_pattern_does_not_upset_the_default_rate(update, measured):
    inputs = np.random.default_rng(0).integers(0, 9 if measured else 2, (200, 6))
    given = {"inputs": inputs, "targets": inputs[:, :1], "frequencies": 1 / np.arange(1, 201) ** 3}
    run = pdpsim.train(net(6, 1, patterns=given, rule="delta", update=update, epochs=50))
    assert run.test().pss[0] < 1e-3


def test_the_settings_line_and_the_trace_say_what_frequencies_do(cli):
    table("a,b,y,frequency / 1,0,1,9 / 1,1,0,1")
    for options, said in [
        ("", "weighted by frequency"),
        ("", "multiplied by its pattern's frequency"),
        ("--order sampled", "drawn by frequency"),
        ("--use-frequencies false", "frequencies unused"),
    ]:
        assert said in " ".join(cli(f"trace xor --patterns a.csv {options}").output.split())


def test_what_was_saved_in_format_1_goes_on_unweighted(tmp_path):
    spec = net(1, 1, patterns=FORMAT_1 / "frequent.csv", rule="delta")
    resumed = pdpsim.train(FORMAT_1 / "frequent.npz", epochs=5)
    assert_same_bits(resumed, pdpsim.train(spec, epochs=10, use_frequencies=False))
    drawn = pdpsim.train(FORMAT_1 / "frequent.npz", order="sampled")
    assert_same_bits(
        drawn, pdpsim.train(FORMAT_1 / "frequent.npz", order="sampled", use_frequencies=True)
    )
    out = tmp_path / "runs.csv"
    out.write_bytes((FORMAT_1 / "frequent-runs.csv").read_bytes())
    assert "different experiment" in refusal(pdpsim.sweep, spec, seeds=3, out=out)
    assert pdpsim.sweep(spec, seeds=3, out=out, use_frequencies=False).done == 3
