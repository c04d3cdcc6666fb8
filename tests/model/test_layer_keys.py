"""The keys that one layer has for itself."""

import numpy as np
import pytest
from helpers import XOR, net, refusal, strict_json, write
from numpy.testing import assert_allclose

import pdpsim


def two_speeds(**settling):
    """Two linear units that hear the same input, which is 8."""
    unit = {"size": 1, "activation": "linear", "bias": False}
    return {
        "layers": {"input": 1, "usual": unit, "slow": unit | {"dt": 0.25}},
        "connections": [
            {"from": "input", "to": "usual", "weights": 1},
            {"from": "input", "to": "slow", "weights": 1},
        ],
        "patterns": "8 8 8\n",
        "settling": {"cycles": 2, "dt": 0.5} | settling,
    }


def test_a_layers_dt_takes_the_place_of_the_blocks():
    (course,) = pdpsim.load(two_speeds()).settle().patterns
    assert course.activations["usual"].ravel().tolist() == [4, 6]
    assert course.activations["slow"].ravel().tolist() == [2, 3.5]


def test_a_layer_may_integrate_its_activation_while_the_others_integrate_net():
    run = pdpsim.load(two_speeds(), set={"*.activation": "ramp", "slow.integrate": "act"})
    (course,) = run.settle().patterns
    assert course.activations["usual"].ravel().tolist() == [1, 1]
    assert course.activations["slow"].ravel().tolist() == [0.25, 0.4375]


def test_a_slow_layer_is_still_by_its_own_dt():
    """It moves 2, 1.5, 1.125 and 0.84, and a move of 4 * 0.25 or less is stillness."""
    assert pdpsim.load(two_speeds(cycles=9, settled_within=4)).test().settled_at[0] == 3


def pool(rest, **settling):
    return {
        "layers": {"pool": {"size": 3, "activation": "iac", "external": "start", "rest": rest}},
        "connections": [{"from": "pool", "to": "pool", "weights": 0}],
        "settling": {"cycles": 1} | settling,
    }


def test_each_unit_decays_towards_its_own_rest():
    (course,) = pdpsim.load(pool([-0.2, 0, 0.5])).settle(inputs="1 1 1").patterns
    assert_allclose(course.activations["pool"], [[0.88, 0.9, 0.95]])


def test_in_random_order_each_unit_ends_at_its_own_rest():
    run = pdpsim.load(pool([-0.2, 0, 0.5], order="random", cycles=300))
    (course,) = run.settle(inputs="1 1 1").patterns
    assert_allclose(course.activations["pool"][-1], [-0.2, 0, 0.5], atol=1e-9)


def test_a_running_mean_starts_at_each_units_own_rest():
    response = {"pool.external": "add", "pool.response": {"rate": 0.5, "scale": 1}}
    (course,) = pdpsim.load(pool([-0.2, 0, 0.5]), set=response).settle().patterns
    strengths = np.exp([-0.2, 0, 0.5])
    assert_allclose(course.probabilities["pool"][0], strengths / strengths.sum())


def test_trace_and_describe_give_each_layers_own_keys(cli):
    write("a.yaml", pdpsim.load(two_speeds()).to_spec())
    traced = " ".join(cli("trace a.yaml").stdout.split())
    assert (
        "In slow: internal = sum(weight * sender). net = 1 * internal. net goes only 0.25" in traced
    )
    assert "In usual: A cycle keeps 0.5 of a delta" in traced
    assert "\nslow: dt 0.25\n" in cli("describe a.yaml").stdout
    assert strict_json(cli("describe a.yaml --format json"))["layers"][2]["keys"] == {"dt": 0.25}


@pytest.mark.parametrize(
    ("spec", "changes", "reason"),
    [
        (net(2, 2, 1), {"hidden.dt": 0.5}, "`dt`, which is for a net that settles"),
        (net(2, 2, 1), {"hidden.integrate": "act"}, "`integrate`, which is for a net that settles"),
        (two_speeds(), {"input.dt": 0.5}, "receives no connection, so `dt` would do nothing"),
        (two_speeds(dt=1), {"unit_order": "random"}, "layers.slow.dt: in random order"),
        (pool(0), {"pool.integrate": "act"}, "their own way of building up"),
        (pool([0, 0]), {}, "rest needs 3 values, one per unit, but has 2"),
        (pool([0, -0.5, 0]), {}, "rests at -0.5, outside its range"),
    ],
)
def test_a_key_that_cannot_act_is_refused(spec, changes, reason):
    assert reason in refusal(pdpsim.load, spec, set=changes)


def noisy_unit(activation="linear", **sections):
    """One unit whose net input is 3, with noise of 0.5."""
    output = {"activation": activation, "bias": False, "noise": 0.5}
    spec = net(1, 1, patterns="3 3\n", output=output, rule="delta", lrate=0, ecrit=0)
    return spec | {"connections": [{"from": "input", "to": "output", "weights": 1}]} | sections


def test_noise_acts_in_training_and_in_repeats_but_not_in_a_clean_pass():
    run = pdpsim.train(noisy_unit(), epochs=4000)
    assert run.tss.mean() == pytest.approx(0.5**2, rel=0.1)
    assert run.final_tss == run.test().tss == 0
    assert run.test(repeats=4000).tss == pytest.approx(0.5**2, rel=0.1)


@pytest.mark.parametrize(
    ("settling", "variance"),
    [
        ({"cycles": 3}, 0.25),
        ({"cycles": 3, "order": "random"}, 0.25),
        # A running mean of fresh draws has dt / (2 - dt) of their variance.
        ({"cycles": 60, "dt": 0.2}, 0.25 / 9),
        ({"cycles": 60, "dt": 0.2, "integrate": "act", "order": "random"}, 0.25 / 9),
    ],
)
def test_noise_is_drawn_afresh_in_each_cycle(settling, variance):
    run = pdpsim.load(noisy_unit(settling=settling))
    assert run.test(repeats=4000).tss == pytest.approx(variance, rel=0.1)
    assert run.test().tss < 1e-9


def test_an_iac_unit_takes_noise_as_part_of_its_net_input():
    spec = noisy_unit("iac", settling={"cycles": 1}, patterns="3 1\n")
    (step,) = pdpsim.load(spec).trace(1).steps
    net_input = 0.1 * 3 + step.noise["output"]
    assert step.noise["output"] != 0
    assert_allclose(step.net["output"], net_input)
    assert_allclose(step.activations["output"], -0.1 + net_input * (1.1 if net_input > 0 else 0.1))


def test_backprop_takes_the_slope_at_the_noisy_net_input(cli):
    run = pdpsim.load("xor", set={"hidden.noise": 1})
    step = run.trace(1).steps[0]  # both inputs are 0
    act = 1 / (1 + np.exp(-run.biases["hidden"] - step.noise["hidden"]))
    assert_allclose(step.slopes["hidden"], act * (1 - act))
    traced = cli("trace xor --steps 1 --set hidden.noise=1").stdout
    assert "includes noise" in " ".join(traced.split())
    assert f"{step.noise['hidden'][0]:.6f}" in traced


@pytest.mark.parametrize(
    ("noise", "skewed"), [(0.5, ["conflict"]), (2, ["congruent", "control", "conflict"])]
)
def test_noise_gives_the_stroop_net_skewed_reaction_times(noise, skewed):
    repeats = 2000
    run = pdpsim.load("stroop", set={"*.noise": noise})
    times = run.test(repeats=repeats, cycles=200).items().groupby("pattern", observed=True).rt
    standard_error = (6 / repeats) ** 0.5
    assert (times.skew()[skewed] > 4 * standard_error).all()
    assert times.mean()["congruent"] < times.mean()["control"] < times.mean()["conflict"]


def test_noise_on_an_input_layer_is_shown_its_place():
    assert "put `noise` under `training`" in refusal(pdpsim.load, "xor", set={"input.noise": 0.1})


def two_winners():
    weights = [[0.2, 0.8], [0.6, 0.4], [0.9, 0.1], [0.6, 0.4]]
    spec = net(2, 4, patterns="1 0\n", output={"winners": 2}, rule="competitive", lrate=0.5)
    return spec | {"connections": [{"from": "input", "to": "output", "weights": weights}]}


def test_the_units_with_the_greatest_net_input_win_and_the_first_takes_a_tie():
    tested = pdpsim.load(two_winners()).test(inputs=[[1, 0], [0, 1], [1, 1]])
    assert tested.outputs.tolist() == [[0, 1, 1, 0], [1, 1, 0, 0], [1, 1, 0, 0]]


def test_every_winner_learns_and_counts_in_tss():
    run = pdpsim.train(two_winners(), epochs=1)
    assert_allclose(
        run.weights["input->output"], [[0.2, 0.8], [0.8, 0.2], [0.95, 0.05], [0.6, 0.4]]
    )
    assert_allclose(run.tss, [2 * 0.4**2 + 2 * 0.1**2])


def test_every_winner_is_named(cli):
    write("a.yaml", pdpsim.load(two_winners()).to_spec())
    assert "o2 o3" in cli("test a.yaml").stdout
    assert "The 2 units with the greatest net input win." in " ".join(
        cli("trace a.yaml").stdout.split()
    )
    assert pdpsim.load("a.yaml").test().responses == ["o2 o3"]


def test_winners_make_a_sparse_code_for_another_rule_to_learn_from():
    spec = net(2, {"size": 40, "winners": 5}, 1, patterns=XOR, rule="delta")
    run = pdpsim.train(spec, set={"connections.0.frozen": True})
    assert run.test().activations["hidden"].sum(axis=1).tolist() == [5] * 4
    assert run.status == "solved"


@pytest.mark.parametrize(
    ("changes", "reason"),
    [({"output.winners": 5}, "has only 4 units"), ({"output.activation": "tanh"}, "do not win")],
)
def test_winners_that_cannot_be_chosen_are_refused(changes, reason):
    assert reason in refusal(pdpsim.load, two_winners(), set=changes)


@pytest.mark.parametrize("damage", [{"lesion": "hidden->output:50%"}, {"noise": 0.1}])
def test_random_damage_does_not_switch_on_a_layers_noise(damage):
    quiet = pdpsim.load("xor")
    noisy = pdpsim.load("xor", set={"hidden.noise": 1})
    assert noisy.test(**damage).tss == quiet.test(**damage).tss
    assert noisy.test(repeats=100, **damage).tss != quiet.test(repeats=100, **damage).tss


@pytest.mark.parametrize("rest", ["[[0.1], [0.2]]", "[[0.1, 0.2]]"])
def test_rests_may_be_written_as_a_grid(cli, rest):
    text = "layers:\n  pool: {size: 2, activation: iac, external: add, rest: REST}\n"
    text += "connections: [{from: pool, to: pool, weights: 0}]\nsettling: {cycles: 2}\n"
    write("flat.yaml", text.replace("REST", "[0.1, 0.2]"))
    write("grid.yaml", text.replace("REST", rest))
    assert cli("settle grid.yaml").stdout.replace("grid", "flat") == cli("settle flat.yaml").stdout
