"""Nets that settle by the handbook's dynamics, against hand arithmetic and exact distributions."""

import json
from itertools import product

import numpy as np
import pytest
from helpers import assert_same_bits, net, refusal, strict_json, write
from numpy.testing import assert_allclose, assert_array_equal

import pdpsim


def pool(size, weights, layer=None, training=None, patterns=None, link=None, **settling):
    return {
        "layers": {"pool": {"size": size, "external": "add", **(layer or {})}},
        "connections": [{"from": "pool", "to": "pool", "weights": weights, **(link or {})}],
        "settling": {"cycles": 3} | settling,
        "training": training or {},
        "patterns": patterns,
    }


def course(spec, inputs, **options):
    return pdpsim.load(spec).settle(inputs=[inputs], **options).patterns[0]


def symmetric(size, seed):
    weights = np.triu(np.random.default_rng(seed).uniform(-1, 1, (size, size)), 1)
    return weights + weights.T


def test_an_iac_unit_by_hand():
    """b is at rest, below 0, so a does not hear it; and b hears a only from the second cycle."""
    spec = pool(2, [[0, 5], [-2, 0]], {"activation": "iac"}, cycles=2)
    first = -0.1 + 0.1 * 1.1
    second = [first + 0.1 * (1 - first) - 0.1 * (first + 0.1), -0.1 - 0.1 * 2 * first * 0.1]
    assert_allclose(course(spec, [1, 0]).activations["pool"], [[first, -0.1], second])


@pytest.mark.parametrize("dt", [1, 0.1, 0.005])
def test_the_time_that_a_net_takes_to_settle_does_not_depend_on_dt(dt):
    """Two units excite each other. Their equation is stepped through here, for one of them."""
    act, speeds = -0.1, []
    for _ in range(round(60 / dt)):
        speeds.append((0.1 * max(act, 0) + 0.05) * (1 - act) - 0.1 * (act + 0.1))
        act += dt * speeds[-1]
    last_move = 1 + np.flatnonzero(np.array(speeds) > 0.001)[-1]
    spec = pool(2, [[0, 1], [1, 0]], {"activation": "iac"}, cycles=len(speeds), dt=dt)
    assert course(spec, [0.5, 0.5]).settled_at == last_move
    assert last_move * dt == pytest.approx(34, abs=1)


def test_small_steps_are_not_taken_for_stillness_in_the_shell(cli):
    write("a.yaml", json.dumps(pool(2, 1, {"activation": "iac"}, dt=0.005)))
    assert "still moving in cycle 9" in cli("shell a.yaml", input="input p1 p2\ncycle 9\n").output


def test_a_swing_is_diagnosed_however_small_its_steps():
    """Two linear units go round a circle of radius 0.01, at most 0.0005 in a cycle."""
    layer = {"activation": "bsb", "leak": 0, "external": "start"}
    spec = pool(2, [[0, -1], [1, 0]], layer, cycles=600, dt=0.05, istr=1)
    settled = pdpsim.load(spec).settle(inputs=[[0.01, 0]])
    assert [finding.code for finding in settled.diagnosis] == ["does-not-settle"]


def test_the_three_kinds_of_external_input():
    def settled(external):
        layer = {"activation": "bsb", "external": external, "leak": 0.5}
        spec = pool(2, [[0, 0], [1, 0]], layer, cycles=2, istr=1)
        return course(spec, [4 if external != "start" else 0.8, 0]).activations["pool"]

    assert_allclose(settled("add"), [[0.6, 0], [0.9, 0.6]])
    assert_allclose(settled("clamp"), [[1, 1], [1, 1]])
    assert_allclose(settled("start"), [[0.4, 0.8], [0.2, 0.8]])


def test_a_layer_may_have_external_input_alone():
    spec = pool(1, 0, cycles=2)
    layer = {"size": 1, "activation": "schema"}
    spec["layers"] = {"cue": layer | {"external": "add"}, "pool": layer}
    spec["connections"] = [{"from": "cue", "to": "pool", "weights": 1}]
    assert_allclose(course(spec, [0.5]).activations["pool"], [[0], [0.5]])


@pytest.mark.parametrize("size", [6, 50])
@pytest.mark.parametrize("activation", ["schema", "threshold"])
@pytest.mark.parametrize("seed", range(4))
def test_goodness_never_falls(activation, size, seed):
    draw = np.random.default_rng(seed)
    layer = {"activation": activation, "bias": draw.uniform(-1, 1, size)}
    settling = {"cycles": 150, "order": "random", "updates": 1, "istr": 0.7, "estr": 0.4}
    spec = pool(size, symmetric(size, seed), layer, {"seed": seed}, **settling)
    goodness = course(spec, draw.uniform(-1, 1, size)).goodness
    assert np.diff(goodness).min() > -1e-12 and goodness[-1] > goodness[0]


@pytest.mark.parametrize("values", [(0, 1), (-1, 1)])
def test_boltzmann_shares_follow_the_exact_distribution(values):
    weights, bias, given = symmetric(4, 1), np.array([0.3, -0.2, 0, 0.1]), np.array([1, 0, 0, -1])
    layer = {"activation": "stochastic", "bias": bias, "temperature": 1.5, "range": values}
    spec = pool(4, weights, layer, cycles=30, order="random", estr=0.5)
    states = np.array(list(product(values, repeat=4)))
    goodness = np.einsum("si,ij,sj->s", states, weights, states) / 2 + states @ (bias + 0.5 * given)
    exact = dict(
        zip(map(tuple, states), np.exp(goodness / 1.5) / np.exp(goodness / 1.5).sum(), strict=True)
    )
    found = course(spec, given, repeats=40_000).states
    assert len(found) == 16 and [s.share for s in found] == sorted(s.share for s in found)[::-1]
    for state in found:
        share = exact[tuple(state.activations["pool"])]
        assert abs(state.share - share) < 4 * np.sqrt(share * (1 - share) / 40_000)


def test_annealing_joins_its_temperatures_by_straight_lines():
    layer = {"activation": "logistic", "bias": False, "temperature": 9}
    found = course(pool(1, 0, layer, cycles=5, anneal={0: 5, 4: 1}), [2]).activations["pool"][:, 0]
    assert_allclose(found, 1 / (1 + np.exp(-2 / np.array([4, 3, 2, 1, 1]))))
    assert pdpsim.load("necker-annealed", anneal="0:5, 4:0,5").model.spec.settling.anneal == {
        0: 5,
        4: 0.5,
    }


def test_annealing_finds_the_two_cubes_more_often():
    def share_of_best(name):
        states = pdpsim.load(name).settle(repeats=1000).patterns[0].states
        return sum(state.share for state in states if state.goodness > 11)

    assert 0.5 < share_of_best("necker") < 0.75 and share_of_best("necker-annealed") > 0.97


@pytest.mark.parametrize("size", [5, 45])
@pytest.mark.parametrize("activation", ["iac", "grossberg", "dma", "logistic"])
def test_each_update_in_random_order_hears_the_newest_activations(activation, size):
    weights, given = symmetric(size, 2) + np.eye(size) / 3, np.linspace(-1, 2, size)
    layer = {"activation": activation, "bias": False}
    run = pdpsim.load(pool(size, weights, layer, order="random", estr=1, cycles=3))
    strength = {"iac": 0.1, "grossberg": 0.1, "dma": 0.15, "logistic": 1}[activation]
    settled = run.settle(inputs=[given]).patterns[0].activations["pool"]
    acts = settled[1].copy()
    for update in run.trace_cycle(3, inputs=[given]).updates:
        k, heard = int(update.unit[1:]) - 1, acts.clip(0) if strength == 0.1 else acts
        assert update.net == pytest.approx(strength * weights[k] @ heard + given[k])
        acts[k] = update.after
    assert_allclose(acts, settled[2], atol=1e-12)


def test_a_symmetric_connection_has_one_weight_for_both_ways():
    spec = net(2, 3, 2, patterns="1 0 0 1\n0 1 1 0\n", epochs=3) | {"settling": {"cycles": 3}}
    spec["connections"] = [
        {"from": "input", "to": "hidden"},
        {"from": "hidden", "to": "output", "symmetric": True},
    ]
    run = pdpsim.train(spec)
    assert_array_equal(run.weights["hidden->output"], run.weights["output->hidden"].T)
    assert run.describe().to_dict()["parameters"] == 6 + 6 + 5
    cut = run.settle(lesion="hidden->output").patterns[0].activations["hidden"]
    assert_allclose(cut, run.settle(lesion="output->hidden").patterns[0].activations["hidden"])


def test_the_hebb_rule_stores_outer_products_symmetric_or_not():
    run = pdpsim.train("hopfield")
    stored = run.model.patterns.inputs
    expected = (stored.T @ stored - 3 * np.eye(25)) / 25
    assert_allclose(run.weights["pool->pool"], expected, atol=1e-15)
    plain = pdpsim.train("hopfield", set={"connections.0.symmetric": False})
    assert_allclose(plain.weights["pool->pool"], expected, atol=1e-15)
    assert run.test(flip=0.1).percent_correct > 90
    assert run.test(blank="pool:40%").percent_correct == 100


def test_completion_is_scored_on_the_blank_units_alone():
    tested = pdpsim.train("prototypes").test(held_out=True, blank="p1,p2")
    assert not tested.inputs[:, :2].any() and np.isnan(tested.targets[:, 2:]).all()
    assert_allclose(tested.measures["ndp"], (tested.outputs * tested.targets)[:, :2].mean(axis=1))
    assert tested.percent_correct == 100


def test_flips_come_at_their_chance():
    run = pdpsim.load(pool(2000, 0, {"activation": "dma"}, cycles=1))
    given = run.settle(inputs=[np.ones(2000)], flip=0.3).patterns[0].external["pool"]
    assert set(given) == {-1, 1} and abs((given < 0).mean() - 0.3) < 0.04


def test_prototypes_draw_a_stronger_response_than_the_instances_that_were_learnt():
    for seed in range(1, 11):
        run = pdpsim.train("prototypes", seed=seed)
        assert run.test(held_out=True).measures["ndp"].min() > run.test().measures["ndp"].mean()


def test_competitive_learning_by_hand():
    spec = net(3, 2, patterns="1 1 0\n0 0 0\n", rule="competitive", lrate=0.5, epochs=1)
    spec["connections"] = [
        {"from": "input", "to": "output", "weights": [[0.1, 0.2, 0.7], [0.3, 0, 0.7]]}
    ]
    run = pdpsim.train(spec)  # the first pattern is a tie on paper, so the first unit wins
    assert_allclose(run.weights["input->output"], [[0.3, 0.35, 0.35], [0.3, 0, 0.7]])
    assert run.tss[0] == pytest.approx(0.4**2 + 0.3**2 + 0.7**2)
    assert_allclose(run.test().pss, [0.2**2 + 0.15**2 + 0.35**2, 0])


def test_competitors_start_with_rows_that_sum_to_1_and_mostly_find_the_families():
    found = 0
    for seed in range(1, 41):
        start = pdpsim.load("clusters", seed=seed)
        weights = start.weights["input->output"]
        assert weights.min() > 0 and np.allclose(weights.sum(axis=1), 1)
        winners = start.train().test().outputs.argmax(axis=1).reshape(3, 6)
        found += not np.ptp(winners, axis=1).any() and len(set(winners[:, 0])) == 3
    assert found > 20


@pytest.mark.parametrize("name", ["hopfield", "prototypes", "clusters"])
def test_they_resume_and_sweep_like_the_others(name):
    run = pdpsim.load(name, seed=2, order="shuffled", flip=0 if name == "clusters" else 0.1)
    whole = run.train(epochs=3)
    run.train(epochs=1, save="a.npz")
    assert_same_bits(pdpsim.train("a.npz", epochs=2), whole)
    assert pdpsim.sweep(run, seeds=4, epochs=3).runs[1]["final_tss"] == whole.final_tss
    write("b.yaml", whole.to_spec())
    assert pdpsim.load("b.yaml").test().tss == whole.final_tss


def test_cascade_ends_where_one_pass_does(cli):
    run = pdpsim.train("xor", save="a.npz")
    ends = [each.activations["output"][-1] for each in run.settle(cycles=600).patterns]
    assert_allclose(ends, run.test().outputs, atol=1e-9)
    found = strict_json(cli("settle a.npz --cycles 7 --format json"))["patterns"][1]
    assert (
        found["activations"]["output"]
        == run.settle().patterns[1].activations["output"][:7].tolist()
    )
    assert found["goodness"] is None and found["settled_at"] is None


def test_a_cue_can_change_part_way_in_the_shell(cli):
    shown = cli("shell animals", input="input wren\ncycle 30\ninput trout\ncycle 10\n").output
    inputs = pdpsim.load("animals").model.units_having(1)
    rows = np.array([np.isin(inputs, [cue]) for cue in ["wren"] * 3 + ["trout"]], dtype=float)
    sequence = {"inputs": rows, "resets": [1, 0, 0, 0]}
    end = pdpsim.load("animals").settle(sequence, cycles=10).patterns[-1].activations["name"][-1]
    row = next(line for line in shown.partition("trout: ")[2].splitlines() if " wren " in line)
    assert f"{end[0]:.2f}" == row.replace("█", "").split()[-1] and "in cycle 40" in shown


def test_seventy_units_read_at_a_glance(cli):
    lines = cli("settle animals --input wren").output.splitlines()
    assert len(lines) < 24 and max(map(len, lines)) <= 80
    assert all(any(f" {unit} " in line for line in lines) for unit in ("bird", "flies", "insects"))


def test_a_cue_may_have_strengths():
    given = course("animals", "wren=0.5 class.fish").external
    assert (given["name"][0], given["class"].tolist()) == (0.5, [0, 1, 0, 0])


@pytest.mark.parametrize(
    ("layer", "weights", "code"),
    [
        ({"activation": "bsb", "range": "none"}, 3, "blows-up"),
        (
            {"activation": "threshold", "range": [-1, 1], "bias": False},
            [[0, -2], [-2, 0]],
            "does-not-settle",
        ),
        ({"activation": "schema"}, [[0, -3], [3, -1]], "does-not-settle"),
        ({"activation": "bsb", "leak": 0.01}, 0, None),
    ],
)
def test_unrest_is_diagnosed_and_slowness_is_not(layer, weights, code):
    settled = pdpsim.load(pool(2, weights, layer, cycles=40)).settle(inputs=[[1, 0.05]])
    assert [finding.code for finding in settled.diagnosis] == [code] * bool(code)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({}, "does not work with iac units"),
        ({"settling": "none"}, "settling needs `cycles`"),
        ({"pool.temperature": 2}, "have no temperature"),
        ({"pool.range": "none"}, "need two bounds"),
        ({"pool.rest": 3}, "outside its range"),
        ({"anneal": "0:1"}, "no temperature to anneal"),
        ({"primed": True}, "Remove `primed`"),
        ({"rule": "perceptron"}, "hebb or the delta rule"),
        ({"rule": "delta", "tolerance": 0.1}, "tolerance is for targets"),
        ({"rule": "competitive"}, "does not settle"),
        ({"pool.activation": "logistic", "pool.leak": 0.1}, "keep nothing to lose"),
        ({"pool.activation": "logistic"}, "no output layer"),
        ({"pool.activation": "softmax", "unit_order": "random"}, "cannot take turns"),
        ({"connections.0.symmetric": True}, "differ between row 1, column 2"),
    ],
)
def test_keys_that_make_no_sense_together(changes, reason):
    spec = pool(2, [[0, 1], [2, 0]], {"activation": "iac"}, patterns="1 0\n")
    assert reason in refusal(pdpsim.train, spec, set=changes)


def test_an_associators_mean_measures_are_the_means_of_its_measures():
    tested = pdpsim.train("prototypes").test()
    assert_allclose(
        tested.averaged().measures["ndp"], tested.measures["ndp"].reshape(3, 10).mean(axis=1)
    )


def test_a_silenced_unit_leaves_the_win_to_another():
    tested = pdpsim.train("clusters").test(lesion="o1")
    assert not tested.outputs[:, 0].any() and (tested.outputs.sum(axis=1) == 1).all()


def test_competition_by_epoch_is_steady_by_default_and_can_diverge():
    assert pdpsim.train("clusters", update="epoch", lrate="none").final_tss < 2
    assert pdpsim.train("clusters", update="epoch", lrate=0.9).status == "diverged"


def test_classes_in_a_table_are_only_for_grouping_its_winners(cli):
    write("a.csv", "name,u,v,class\na,1,0,p\nb,0.9,0.1,p\nc,0,1,q\n")
    write(
        "a.yaml", "layers: {input: auto, output: 2}\npatterns: a.csv\ntraining: {rule: competitive}"
    )
    assert pdpsim.load("a.yaml").model.unit_names["input"] == ["u", "v"]
    for column, groups in (("class", 2), ("name", 3)):
        assert (
            len(strict_json(cli(f"test a.yaml --train --by {column} --format json"))["groups"])
            == groups
        )


def test_a_cut_in_one_direction_leaves_no_goodness():
    run = pdpsim.load("necker")
    assert run.settle(lesion="Lful->Lfur").patterns[0].goodness is None
    assert run.settle(lesion="Lful->Rbul").patterns[0].goodness is not None


def test_an_associator_from_a_table_with_headings_is_saved_and_opened():
    spec = pool(
        "auto", 0, {"activation": "dma"}, {"rule": "delta"}, write("a.csv", "u,v\n1,-1\n-1,1\n")
    )
    run = pdpsim.train(spec, epochs=2, save="a.npz")
    assert pdpsim.load("a.npz").model.unit_names == run.model.unit_names == {"pool": ["u", "v"]}


def test_a_pool_of_linear_units_has_settings_though_it_has_no_targets():
    spec = pool(2, 0, {"activation": "linear", "bias": False}) | {"patterns": {"inputs": [[1, 0]]}}
    run = pdpsim.load(spec)
    assert run.settings["lrate"] > 0
    assert run.settle().patterns[0].activations["pool"][-1].tolist() == [1, 0]
