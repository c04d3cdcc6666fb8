"""Kohonen's maps, against hand arithmetic and a plain NumPy loop."""

import numpy as np
import pytest
from helpers import AS_GIVEN, assert_same_bits, measurements, net, refusal, write
from numpy.testing import assert_allclose

import pdpsim


def chain(weights=(0, 1, 2), patterns="0.9\n", **training):
    spec = net(1, len(weights), patterns=patterns, rule="kohonen", **training)
    return spec | {"connections": [{"from": "input", "to": "output", "weights": list(weights)}]}


def test_one_step_by_hand():
    run = pdpsim.train(chain(), lrate=0.5, neighbourhood=1, epochs=1)
    pull = np.exp(-1 / 2)
    assert_allclose(run.weights["input->output"].ravel(), [0.45 * pull, 0.95, 2 - 0.55 * pull])
    assert_allclose([run.tss[0], run.final_tss], [0.1**2, 0.05**2])


def test_at_width_0_only_the_winner_moves_and_the_first_wins_a_tie():
    run = pdpsim.train(chain([0.1, 0.3, 0.3], "0.2\n"), lrate=0.5, neighbourhood=0, epochs=1)
    assert_allclose(run.weights["input->output"].ravel(), [0.15, 0.3, 0.3])


@pytest.mark.parametrize("precision", ["float64", "float32"])
def test_the_nearest_wins_however_small_the_distances(precision):
    run = pdpsim.load(chain([0, 1e-7, 2e-7], "1.9e-7\n"), precision=precision)
    assert run.test().outputs.tolist() == [[0, 0, 1]]


def in_numpy(run, widths, batch):
    weights = np.hstack(list(run.weights.values()))
    grid = np.array(list(np.ndindex(run.model.spec.layers["map"].shape)))
    inputs = run.model.patterns.inputs
    tss = np.zeros(len(widths))
    for epoch, width in enumerate(widths):
        for first in range(0, len(inputs), batch):
            gaps = inputs[first : first + batch, None] - weights
            squares = (gaps**2).sum(axis=2)
            tss[epoch] += squares.min(axis=1).sum()
            apart = ((grid - grid[squares.argmin(axis=1), None]) ** 2).sum(axis=2)
            pulls = np.exp(-apart / (2 * width**2))
            weights = weights + 0.1 * (pulls[..., None] * gaps).sum(axis=0)
    return weights, tss


@pytest.mark.parametrize("shape", [(2, 3), (1, 7), (13, 9), (40, 21)])
@pytest.mark.parametrize("batch", [1, 4])
def test_a_map_of_two_input_layers_learns_as_a_plain_loop_does(shape, batch):
    spec = {
        "layers": {"a": 2, "b": 1, "map": {"shape": shape}},
        "connections": [{"from": ["a", "b"], "to": "map"}],
        "patterns": {"inputs": np.random.default_rng(0).normal(size=(10, 3))},
        "training": {"rule": "kohonen", "lrate": 0.1, "update": batch, "epochs": 5, **AS_GIVEN},
    }
    run = pdpsim.load(spec, neighbourhood={2: 3, 4: 0.4})
    weights, tss = in_numpy(run, [3, 3, 1.7, 0.4, 0.4], batch)
    trained = run.train()
    assert_allclose(np.hstack(list(trained.weights.values())), weights, atol=1e-12)
    assert_allclose(trained.tss, tss)


def is_unfolded(run):
    """Every cell of the mesh faces the same way, and the mesh covers most of the square."""
    mesh = run.weights["input->map"].reshape(8, 8, 2)
    one, other = mesh[1:, 1:] - mesh[:-1, :-1], mesh[1:, :-1] - mesh[:-1, 1:]
    areas = (one[..., 0] * other[..., 1] - one[..., 1] * other[..., 0]) / 2
    return {"unfolded": abs(np.sign(areas).sum()) == 49 and abs(areas.sum()) > 0.5}


def test_a_map_unfolds_from_a_wide_neighbourhood_and_tangles_from_a_narrow_one():
    for widths, count in (("1:4,20:0.5", 20), (0.5, 0)):
        runs = pdpsim.sweep("map-square", seeds=20, neighbourhood=widths, measure=is_unfolded).runs
        assert sum(run["unfolded"] for run in runs) == count


def test_the_widths_go_on_in_a_resumed_run_a_sweep_and_an_export():
    whole = pdpsim.train("map-animals", order="sequential")
    begun = pdpsim.train("map-animals", order="sequential", epochs=7, save="a.npz")
    assert_same_bits(pdpsim.train("a.npz", epochs=13), whole)
    swept = pdpsim.sweep("a.npz", seeds=5, vary={"epochs": [3, 13]})
    assert swept.runs[-1]["final_tss"] == whole.final_tss
    exported = pdpsim.train(write("a.yaml", begun.to_spec()), epochs=13)
    assert_allclose(exported.progress.weights, whole.progress.weights, atol=1e-12)


def test_widths_for_epochs_that_are_over_are_warned_of(cli):
    cli("train map-animals --save a.npz")
    assert "from epoch 21 on" in cli("train a.npz --neighbourhood 1:1,10:0").stderr
    assert "Warning" not in cli("train a.npz --neighbourhood 21:1,30:0").stderr
    assert "Warning" not in cli("train a.npz").stderr


def test_measurements_are_scaled_and_shuffled_and_fall_into_their_kinds(cli):
    measurements(spread=0.5)
    write(
        "a.yaml",
        "layers: {input: auto, output: 3}\npatterns: birds.csv\ncolumns: {ignore: [site, kind]}\n"
        "training: {rule: kohonen}",
    )
    run = pdpsim.train("a.yaml", neighbourhood={1: 1, 10: 0})
    assert (run.settings["scale"], run.settings["order"]) == ("standard", "shuffled")
    winners = run.test().outputs.argmax(axis=1).reshape(3, 30)
    assert (winners == winners[:, :1]).all() and len(set(winners[:, 0])) == 3


def test_a_unit_that_never_wins_is_a_fault_only_with_no_neighbours(cli):
    write("a.yaml", pdpsim.load(chain([0, 9], "1\n2\n")).to_spec())
    assert "Never the winner: o2." in cli("train a.yaml --neighbourhood 0").stdout
    assert "Never" not in cli("train map-animals").stdout


def test_a_silenced_unit_leaves_the_win_to_the_next_nearest():
    run = pdpsim.load(chain([5, 1, 2], "0.1\n"))
    tested = run.test(lesion="o2")
    assert (tested.outputs.tolist(), tested.tss) == ([[0, 0, 1]], pytest.approx(1.9**2))
    assert run.test(lesion="output:67%", repeats=30).outputs.sum() == pytest.approx(1)


def test_noise_moves_the_winner_but_pss_is_its_true_distance():
    run = pdpsim.load(chain([0, 2], "0\n"), set={"output.noise": 10})
    tested = run.test(repeats=100)
    assert 0 < tested.outputs[0, 1] < 0.5
    assert tested.tss == pytest.approx(4 * tested.outputs[0, 1])


def test_a_trace_gives_the_width_the_pulls_and_the_changes(cli):
    write("a.yaml", pdpsim.load(chain(), lrate=0.5, neighbourhood={1: 1, 2: 3}).to_spec())
    rows = [" ".join(line.split()) for line in cli("trace a.yaml --steps 2").stdout.splitlines()]
    assert "Step 1: epoch 1, pattern p1, width 1" in rows
    assert "Step 2: epoch 2, pattern p1, width 3" in rows
    assert "o1 -0.81 0.0 0.606531" in rows
    assert "i1->o1 0 0.545878 0.272939 0.272939" in rows


def test_another_rule_leaves_the_neighbourhood_behind():
    run = pdpsim.train("map-square", epochs=1).train(rule="competitive")
    assert run.settings["neighbourhood"] is None


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"rule": "competitive", "neighbourhood": 1}, "has no neighbourhood"),
        ({"neighbourhood": [4, 1]}, "such as {1: 4, 20: 0.5}"),
        ({"neighbourhood": -1}, "at least 0"),
        ({"neighbourhood": {1: 4, 10**9: 0}}, "too many epochs"),
        ({"momentum": 0.5}, "no momentum"),
        ({"output.winners": 2}, "one winner"),
        ({"output.bias": True}, "none has a bias"),
        ({"cycles": 5}, "do not settle"),
        ({"connections.0.links": "50%"}, "all its links must exist"),
    ],
)
def test_keys_that_do_not_suit_a_map(changes, reason):
    assert reason in refusal(pdpsim.train, chain(), set=changes)


@pytest.mark.parametrize("lesion", ["i1", "input->output:50%", "i1->o2"])
def test_a_cut_weight_is_refused_as_it_would_move_its_unit(lesion):
    assert "would only move it" in refusal(pdpsim.load(chain()).test, lesion=lesion)


def test_a_lesion_must_leave_a_unit_to_win():
    assert "at least one unit left" in refusal(pdpsim.load(chain()).test, lesion="output")


def test_a_phase_cannot_silence_a_maps_unit():
    spec = net(1, 3, patterns="0.9\n", rule="kohonen") | {"phases": [{"name": "a", "lesion": "o1"}]}
    assert "cannot be silenced for good" in refusal(pdpsim.train, spec)


@pytest.mark.parametrize(("rule", "links"), [("kohonen", [1, 0, 1]), ("competitive", "50%")])
def test_missing_links_are_refused_before_any_training(rule, links):
    spec = net(1, 3, patterns="0.9\n", rule=rule)
    spec["connections"] = [{"from": "input", "to": "output", "links": links}]
    assert "all its links must exist" in refusal(pdpsim.load, spec)


def test_the_verdict_says_if_the_neighbourhood_has_yet_to_shrink(cli):
    early = " ".join(cli("train map-square --epochs 5").stdout.split())
    assert "It reaches its last width in epoch 20, so train on." in early
    assert "last width" not in cli("train map-square").stdout
