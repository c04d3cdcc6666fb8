"""`weight_decay: auto` follows the noise of a table, and the default rate stays stable."""

import numpy as np
import pytest
from helpers import XOR, assert_same_bits, auto, net, refusal

import pdpsim
from pdpsim.model import dataset, default_decay


def noisy_plane(noise, count=80, seed=0):
    draw = np.random.default_rng(seed)
    inputs = draw.normal(0, 1, (count, 6))
    return inputs, inputs[:, :2].sum(axis=1) + draw.normal(0, noise, count)


def decay(patterns, **settings):
    return pdpsim.load(auto(8, patterns=patterns), **settings).settings["weight_decay"]


def test_the_left_out_error_is_that_of_leaving_each_pattern_out(monkeypatch):
    inputs, targets = noisy_plane(1, 25)
    monkeypatch.setattr(default_decay, "RIDGE_PENALTIES", (3,))
    errors = []
    for row in range(25):
        design = np.c_[np.delete(inputs, row, 0), np.ones(24)]
        penalty = np.diag([3.0] * 6 + [0])  # the bias is free
        weights = np.linalg.solve(design.T @ design + penalty, design.T @ np.delete(targets, row))
        errors.append(targets[row] - np.append(inputs[row], 1) @ weights)
    centred = default_decay.centred
    found = default_decay.left_out_error(centred(inputs), centred(targets[:, None]))
    assert found == pytest.approx(np.mean(np.square(errors)) / targets.var())


def test_more_noise_gets_more_decay_and_none_gets_none():
    assert 0 == decay(noisy_plane(0)) < decay(noisy_plane(0.3)) < decay(noisy_plane(2))


def test_a_noisy_table_generalises_better_for_it():
    spec = auto(8, patterns=noisy_plane(1.5)) | {"test_patterns": noisy_plane(1.5, 500, seed=1)}
    best_possible = 2 / (2 + 1.5**2)
    assert pdpsim.train(spec).test(held_out=True).r2 > best_possible - 0.1
    assert pdpsim.train(spec, weight_decay=0).test(held_out=True).r2 < 0.1


def test_an_epoch_has_the_same_decay_however_many_updates_it_has():
    by_epoch = decay(noisy_plane(1), update="epoch")
    assert decay(noisy_plane(1), update="pattern") == pytest.approx(by_epoch / 80, rel=0.1)
    assert decay(noisy_plane(1), update=20) == pytest.approx(by_epoch / 4, rel=0.1)


def test_it_is_chosen_from_the_training_patterns_alone_whatever_the_seed():
    split = pdpsim.load(auto(8, patterns=noisy_plane(1)), holdout=0.3, seed=5)
    alone = split.model.patterns.inputs, split.model.patterns.targets
    assert split.settings["weight_decay"] == decay(alone) != decay(noisy_plane(1))


def test_a_sweep_estimates_the_noise_once_and_its_rows_are_those_of_train(monkeypatch):
    calls = []
    estimate = dataset.noise_of
    monkeypatch.setattr(dataset, "noise_of", lambda *given: calls.append(1) or estimate(*given))
    spec = auto(3, patterns=noisy_plane(1), epochs=3)
    sweep = pdpsim.sweep(spec, seeds=2, vary={"hidden.size": [2, 3], "weight_decay": [0, "auto"]})
    assert len(calls) == 1
    assert sweep.runs[-1]["final_tss"] == pdpsim.train(spec, seed=2).final_tss


@pytest.mark.parametrize(
    "settings",
    [{"weight_decay": 0}, {"scale": "none"}, {"ecrit": 5}, {"tolerance": 1}, {"rule": "hebb"}],
)
def test_it_is_no_default_where_the_aim_is_to_fit_the_patterns_as_they_are(settings):
    spec = auto(patterns=noisy_plane(1))
    assert pdpsim.load(spec).settings["weight_decay"] > 0
    assert pdpsim.load(spec, **settings).settings["weight_decay"] == 0


def test_it_can_be_asked_for_where_it_is_no_default_but_not_where_it_has_no_meaning():
    inputs, targets = noisy_plane(1)
    votes = (inputs > 0).astype(float), (targets > 0).astype(float)
    assert decay(votes) == 0 < decay(votes, weight_decay="auto")
    assert "hebb rule" in refusal(
        pdpsim.load, net(2, 1, patterns=XOR, rule="hebb"), weight_decay="auto"
    )
    assert "one at a time" in refusal(pdpsim.load, "elman-xor", weight_decay="Auto")


def test_the_number_goes_with_a_saved_run_an_export_and_a_later_phase():
    spec = auto(3, patterns=noisy_plane(1), epochs=4)
    whole = pdpsim.train(spec)
    pdpsim.train(spec, epochs=2, save="a.npz")
    assert_same_bits(pdpsim.train("a.npz"), whole)
    assert f"weight_decay: {whole.settings['weight_decay']}" in whole.to_spec()
    noisier = {"patterns": noisy_plane(3)}
    phased = pdpsim.load(spec | {"phases": [{}, noisier, {"weight_decay": "auto"}]})
    first, second, third = (phase.model.training.weight_decay for phase in phased.phases_ahead)
    assert first == second < third


@pytest.mark.parametrize("odd", ["constant target", "wide", "ignored targets", "huge"])
def test_odd_tables_get_a_finite_decay(odd):
    inputs, targets = noisy_plane(1, 30)
    if odd == "constant target":
        targets[:] = 2.5
    elif odd == "wide":
        inputs = np.random.default_rng(1).normal(size=(30, 500))
    elif odd == "ignored targets":
        targets[::2] = np.nan
    else:
        inputs *= 1e150
    assert 0 <= decay((inputs, targets)) < 30


@pytest.mark.parametrize("curve", [lambda x: np.sin(2 * x), lambda x: np.cos(2 * x)])
def test_a_clean_curve_that_no_line_follows_is_learnt_at_the_defaults(curve):
    x = np.random.default_rng(5).uniform(-3, 3, (120, 1))
    run = pdpsim.train(auto(8, patterns=(x, curve(x))), holdout=0.3)
    assert run.test(held_out=True).r2 > 0.9


@pytest.mark.parametrize("hidden", [3, 8])
def test_training_tss_on_a_sine_never_jumps_up(hidden):
    x = np.linspace(0, 2 * np.pi, 100)[:, None]
    for seed in range(1, 11):
        tss = pdpsim.train(auto(hidden, patterns=(x, np.sin(x))), seed=seed).tss[50:]
        assert (tss < 1.2 * np.minimum.accumulate(tss)).all()
        assert tss[-1] < 5  # of a variance of 100


@pytest.mark.parametrize("update", ["pattern", 20])
def test_a_chosen_decay_follows_another_update_in_a_phase_and_in_a_saved_run(update):
    spec = auto(8, patterns=noisy_plane(1))
    first = pdpsim.train(spec, save="first.npz")
    assert first.settings["update"] == "epoch"
    later = [
        pdpsim.load("first.npz").train(update=update),
        pdpsim.train(spec | {"phases": [{}, {"update": update}]}),
    ]
    best_possible = 2 / (2 + 1**2)
    for run in later:
        assert run.settings["weight_decay"] == decay(noisy_plane(1), update=update)
        assert run.test().r2 > best_possible - 0.1


def test_a_decay_that_was_given_stays_that_of_one_update():
    run = pdpsim.train(auto(8, patterns=noisy_plane(1)), weight_decay=0.01, epochs=2)
    assert run.train(update="pattern").settings["weight_decay"] == 0.01
    chosen = pdpsim.train(auto(8, patterns=noisy_plane(1)), epochs=2)
    assert chosen.train(update="pattern", weight_decay=0.01).settings["weight_decay"] == 0.01
