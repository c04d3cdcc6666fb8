"""The keys that one connection has for itself."""

import numpy as np
import pandas as pd
import pytest
from helpers import AS_GIVEN, assert_same_bits, net, random_patterns, refusal, write
from numpy.testing import assert_allclose, assert_array_equal

import pdpsim
from pdpsim.engine import OPTIMIZERS


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("update", ["pattern", "epoch"])
@pytest.mark.parametrize(("inputs", "density"), [(3, None), (90, None), (90, 0.05)])
def test_an_lrate_factor_multiplies_the_lrate(optimizer, update, inputs, density):
    patterns = random_patterns(6, inputs, 4, density=density)
    spec = net(inputs, 4, patterns=patterns, output={"bias": False}, epochs=3, **AS_GIVEN)
    run = pdpsim.load(spec, optimizer=optimizer, update=update)
    halved = run.train(lrate=0.2, set={"connections.0.lrate_factor": 0.5})
    assert_array_equal(halved.progress.weights, run.train(lrate=0.1).progress.weights)


def test_an_lrate_factor_leaves_the_other_weights_and_the_biases_alone(cli):
    usual, slowed = (
        pdpsim.load("xor", set={"connections.input->hidden.lrate_factor": factor}).trace().steps[-1]
        for factor in (1, 0.25)
    )
    # The vector has the hidden biases, the four weights into hidden, and then the output's.
    assert_allclose(slowed.change / usual.change, [1, 1, 0.25, 0.25, 0.25, 0.25, 1, 1, 1])
    option = "--set connections.0.lrate_factor=0.25"
    traced = " ".join(cli(f"trace xor {option}").stdout.split())
    assert "For input->hidden, the lrate is 0.125, not 0.5." in traced
    assert "input->hidden: lrate_factor 0.25" in cli(f"describe xor {option}").stdout


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_a_factor_of_0_stops_weights_that_were_moving(optimizer):
    run = pdpsim.train("xor", epochs=5, optimizer=optimizer)
    later = run.train(set={"connections.0.lrate_factor": 0})
    assert_array_equal(later.weights["input->hidden"], run.weights["input->hidden"])
    assert (later.weights["hidden->output"] != run.weights["hidden->output"]).all()


def test_a_new_factor_starts_rprops_steps_again():
    run = pdpsim.train("xor", epochs=5, optimizer="rprop", lrate=0.1)
    later = run.train(epochs=1, set={"connections.0.lrate_factor": 0.01})
    assert_allclose(abs(later.weights["input->hidden"] - run.weights["input->hidden"]), 0.001)


def test_a_connections_init_range_scales_its_own_draws():
    usual = pdpsim.load("xor", init_range=0.5)
    wider = usual.changed({"connections.input->hidden.init_range": 2})
    assert_allclose(wider.weights["input->hidden"], 4 * usual.weights["input->hidden"])
    assert_array_equal(wider.weights["hidden->output"], usual.weights["hidden->output"])
    assert_array_equal(wider.biases["hidden"], usual.biases["hidden"])


@pytest.mark.parametrize("key", ["lrate_factor", "init_range"])
def test_tied_weights_must_agree(key):
    tied = {"connections.0.tied": "w", "connections.1.tied": "w", f"connections.0.{key}": 2}
    assert f"tied as 'w' differ in their {key}" in refusal(pdpsim.load, "xor", set=tied)
    run = pdpsim.train("xor", set=tied | {f"connections.1.{key}": 2}, epochs=3)
    assert np.ptp(np.hstack([each.ravel() for each in run.weights.values()])) == 0


def test_a_winners_weights_have_no_init_range():
    message = refusal(pdpsim.load, "clusters", set={"connections.0.init_range": 1})
    assert "always sum to 1" in message


LAYERS = "layers: {a: 2, b: 3, h: 2, g: 2, out: 1}\nsettling: {cycles: 2}\nconnections:\n"


def wired(*connections, **options):
    write("a.yaml", LAYERS + "".join(f"  - {{{each}}}\n" for each in connections))
    return pdpsim.load("a.yaml", **options)


def test_lists_connect_each_to_each():
    short = wired("from: [a, b], to: [h, G], init_range: 2", "from: [h, g], to: out")
    pairs = [f"from: {a}, to: {b}, init_range: 2" for a in "ab" for b in "hg"]
    long = wired(*pairs, "from: h, to: out", "from: g, to: out")
    assert short.to_spec() == long.to_spec()


def test_symmetric_lists_join_each_pair_once():
    run = wired("from: [a, b], to: h", "from: [h, g, out], to: [h, g, out], symmetric: true")
    names = [connection.name for connection in run.model.spec.connections]
    assert names[2:] == ["h->h", "h->g", "h->out", "g->g", "g->out", "out->out"]


def test_an_option_changes_one_connection_of_a_list():
    lists = ("from: [a, b], to: [h, g]", "from: [h, g], to: out")
    run = wired(*lists, set={"connections.b->h.weights": 3})
    assert [name for name, weights in run.weights.items() if (weights == 3).all()] == ["b->h"]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("from: [h, j], to: out", "a.yaml:5: unknown layer 'j'"),
        ("from: [], to: out", "a.yaml:5: `from` is an empty list"),
        ("from: [h, h], to: out", "a.yaml:5: the connection h->out is given twice"),
        ("from: [h, g]", "a.yaml:5: a connection needs both"),
        ("from: [h, b], to: out, weights: [1, 2]", "a.yaml:5: weights needs 1 row of 3"),
        ("from: [h, g], to: [h, out], links: no-self", "a.yaml:5: no-self is for a layer's"),
    ],
)
def test_a_fault_in_a_list_names_its_own_line(second, message):
    assert message in refusal(wired, "from: [a, b], to: [h, g]", second)


def sparse(share="25%", **keys):
    spec = net(6, 10, 4, patterns=random_patterns(8, 6, 4), epochs=3, ecrit=0)
    connections = [{"from": "input", "to": "hidden", "links": share, **keys}]
    return spec | {"connections": [*connections, {"from": "hidden", "to": "output"}]}


def links_of(run):
    return run.weights["input->hidden"] != 0


@pytest.mark.parametrize(("share", "count"), [("25%", 15), (0.11, 7), ("0%", 0), ("100 %", 60)])
def test_a_share_of_the_links_exists_and_only_those_learn(share, count):
    start = pdpsim.load(sparse(share, limits=[0.01, 1]))
    assert links_of(start).sum() == start.describe().connections[1]["weights"] == count
    assert start.model.network.parameter_count == count + 10 + 44
    assert_array_equal(links_of(start.train()), links_of(start))


def test_each_link_is_as_likely_and_a_smaller_share_is_part_of_a_larger():
    fewer, more = (pdpsim.load(sparse(share)).model.network for share in ("25%", "50%"))
    seeds = np.arange(4000)
    assert not (fewer.links(seeds) & ~more.links(seeds)).any()
    assert_allclose(fewer.links(seeds).mean(axis=0)[10:70], 0.25, atol=0.03)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_drawn_links_learn_as_the_same_links_written_out(optimizer):
    settings = {"optimizer": optimizer, "weight_decay": 0.01, "max_gradient": 0.5}
    drawn = pdpsim.load(sparse(), **settings)
    assert_same_bits(drawn.train(), pdpsim.train(sparse(links_of(drawn)), **settings))


def test_a_symmetric_link_exists_both_ways_or_neither():
    run = wired(
        "from: [a, b], to: h",
        "from: h, to: [h, g], symmetric: true, links: 67%",
        "from: g, to: out",
    )
    assert_array_equal(run.weights["h->h"], run.weights["h->h"].T)
    assert_array_equal(run.weights["h->g"], run.weights["g->h"].T)
    assert np.count_nonzero(np.triu(run.weights["h->h"])) == 2
    assert np.count_nonzero(run.weights["h->g"]) == 3


@pytest.mark.parametrize("links_seed", [None, 9])
def test_each_seed_of_a_sweep_has_the_links_that_it_has_alone(links_seed):
    run = pdpsim.load(sparse(), links_seed=links_seed)
    swept = pdpsim.sweep(run, seeds=5, jobs=1)
    alone = [run.train(seed=seed) for seed in range(1, 6)]
    assert [row["final_tss"] for row in swept.runs] == [each.final_tss for each in alone]
    assert len({links_of(each).tobytes() for each in alone}) == (1 if links_seed else 5)


def test_a_trained_net_keeps_its_links_under_another_seed():
    run = pdpsim.train(sparse(), order="shuffled", save="a.npz")
    for source in ("a.npz", write("a.yaml", run.to_spec())):
        assert_array_equal(links_of(pdpsim.train(source, seed=2)), links_of(run))
    swept = pdpsim.sweep("a.npz", seeds=[2, 3], jobs=1)
    assert swept.runs[0]["final_tss"] == run.train(seed=2).final_tss
    assert_same_bits(
        pdpsim.train("a.npz", seed=2, restart=True),
        pdpsim.train(sparse(), order="shuffled", seed=2),
    )


def test_a_phase_prunes_links_and_another_grows_them():
    shares = ["50%", "25%", "75%"]
    phases = [{"name": share, "set": {"connections.0.links": share}} for share in shares]
    run = pdpsim.train(sparse() | {"phases": phases}, snapshots=3)
    assert [links_of(run.at(epoch)).sum() for epoch in (3, 6, 9)] == [30, 15, 45]


def test_a_lesion_takes_its_share_of_the_links_that_each_seed_has():
    phases = [{"name": "whole"}, {"name": "cut", "lesion": "input->hidden:40%"}]
    swept = pdpsim.sweep(
        sparse() | {"phases": phases}, seeds=5, measure=lambda run: {"left": links_of(run).sum()}
    )
    assert [row["left"] for row in swept.runs] == [9] * 5


def test_a_sweeps_test_cuts_each_seeds_own_links():
    spec = sparse() | {"tests": [{"name": "cut", "lesion": "input->hidden"}]}
    pdpsim.sweep(spec, seeds=3, items="items.csv")
    tss = pd.read_csv("items.csv").groupby("seed").pss.sum()
    alone = [pdpsim.train(spec, seed=seed).tests()["cut"].tss for seed in (1, 2, 3)]
    assert_allclose(tss, alone, rtol=1e-5)


@pytest.mark.parametrize(
    ("spec", "reason"),
    [(sparse("120%"), "from 0% to 100%"), (sparse(25), "such as 25%"), (sparse(tied="w"), "tied")],
)
def test_a_share_that_cannot_be_drawn_is_refused(spec, reason):
    assert reason in refusal(pdpsim.load, spec)


def test_a_connection_is_not_given_by_number_beside_lists():
    spec = {
        "layers": {"a": 1, "b": 1, "hidden": 1, "output": 1},
        "connections": [{"from": ["a", "b"], "to": "hidden"}, {"from": "hidden", "to": "output"}],
    }
    message = refusal(pdpsim.load, spec, set={"connections.1.weights": 7})
    assert "a number could mean more than one connection" in message
