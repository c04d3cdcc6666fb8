"""An exported spec loads, tests as its run does, and goes on training as the run would."""

import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import (
    EGGS,
    KIND,
    XOR,
    auto,
    featured_nets,
    measurements,
    net,
    random_patterns,
    refusal,
    table,
    write,
)
from numpy.testing import assert_allclose, assert_array_equal

import pdpsim
from pdpsim.base import bundled, limits
from pdpsim.testing.grouping import rows_by

# With these, training has no memory and draws nothing, so that a spec can go on as its run does.
STEADY = {"momentum": 0, "order": "sequential", "epochs": 2, "ecrit": 0}
NAMES = [
    *("great oak", '"q"', "it's", "a,b", "a, b", "#1", "# x", "a|b", "|", "a: b", "a:b", "7"),
    *("007", "1.50", "total", "mean", "none", "null", "no", "~", "*", "-", "---", "<<", "name"),
    *("é", "日本", "a\u2028b", "a\x85b", "a\x01b", "a\x7f", "a\x00b", "a\tb", "a\nb", "a\xa0b"),
    *("a “b”, c", "‘a’", "a\\b", "[a]", "{a}", "&a", "!a", "%", "```", "a\u200bb", "frequency"),
]
WORDS = [name for name in NAMES if len(name.split()) == 1] + ["#", "“", "”", ",", "<end>", "A"]


def models_of(run):
    return [phase.model for phase in run.phases_ahead]


def exported(run):
    return pdpsim.load(write("elsewhere/out.yaml", run.to_spec().encode()))


def assert_tests_alike(run, again):
    assert again.model.unit_names == run.model.unit_names
    assert again.settings == run.settings | {"holdout": again.settings["holdout"]}
    assert_array_equal(again.progress.weights, run.progress.weights)
    held_out = run.model.held_out
    sets = [False, True, *held_out.set_rows] if held_out else [False]
    for which in sets:
        ours, theirs = run.test(held_out=which), again.test(held_out=which)
        assert theirs.patterns.names == ours.patterns.names
        assert theirs.patterns.digest == ours.patterns.digest
        assert_array_equal(theirs.tss, ours.tss)
        assert_array_equal(theirs.outputs, ours.outputs)
        for column in ours.patterns.unused:
            groups = rows_by(run.model, ours.patterns, column)
            np.testing.assert_equal(rows_by(again.model, theirs.patterns, column), groups)


def assert_same_net(run):
    """Returns the spec's net, trained further."""
    again = exported(run)
    assert_tests_alike(run, again)
    ours, theirs = run.train(), again.train()
    rtol = 1e-4 if run.settings["precision"] == "float32" else 1e-10
    assert_allclose(theirs.progress.weights, ours.progress.weights, rtol=rtol)
    assert_allclose(theirs.tss, ours.tss[run.epochs :], rtol=rtol)
    return theirs


def lesioned(spec, *lesions):
    return pdpsim.train(spec | {"phases": [{"name": "whole"}, {"lesion": list(lesions)}]})


def chain(first=None, second=None, hidden=None, **training):
    spec = net(2, {"size": 3, **(hidden or {})}, 1, patterns=XOR, **STEADY | training)
    spec["connections"] = [
        {"from": "input", "to": "hidden", **(first or {})},
        {"from": "hidden", "to": "output", **(second or {})},
    ]
    return spec


def test_a_lesion_within_a_tied_group():
    run = lesioned(chain({"tied": [["a", "."]] * 3}), "i1->h1")
    first, second, third = assert_same_net(run).weights["input->hidden"][:, 0]
    assert first == 0 != second == third != run.weights["input->hidden"][1, 0]


def test_over_200_000_values_from_a_file_in_a_folder(cli):
    rows = np.random.default_rng(0).integers(2, size=(30, 7001))
    headings = ",".join([*(f"gene{k}" for k in range(7000)), "target"])
    write("sub/wide.csv", "\n".join([headings, *(",".join(map(str, row)) for row in rows)]))
    write("sub/a.yaml", "{layers: {input: auto, output: auto}, patterns: wide.csv}")
    run = pdpsim.train("sub/a.yaml", epochs=1, holdout=0.3, save="a.npz")
    Path("sub/wide.csv").unlink()
    write("out.yaml", cli("weights a.npz --format yaml").stdout)
    assert_tests_alike(run, pdpsim.load("out.yaml"))


def test_a_control_character_in_a_word():
    write("a.txt", "the d\x01g ran\nthe cat sat\n")
    run = pdpsim.train(auto(3, patterns={"sentences": "a.txt"}, **STEADY))
    assert assert_same_net(run).model.patterns.names[:3] == ["the", "d\x01g", "ran"]


def test_a_pattern_named_great_oak():
    trees = table("name,tall,old,y / great oak,1,1,1 / elm,1,0,0 / ash,0,1,0")
    run = pdpsim.train(net(2, 1, patterns=trees, **STEADY))
    assert assert_same_net(run).test().names == ["great oak", "elm", "ash"]


def some_arrays(draw, count=8):
    inputs, targets = random_patterns(count, 3, 2, seed=draw.randrange(1000))
    targets[1, 0] = np.nan
    arrays = {"inputs": inputs, "targets": targets, "names": draw.choices(NAMES, k=count)}
    if draw.random() < 0.5:
        arrays["frequencies"] = draw.choices([0.5, 1, 3], k=count)
    if draw.random() < 0.5:
        arrays["resets"] = np.arange(count) % 2 == 0
    return arrays


def net_of_arrays(draw):
    first, middle, last = draw.sample(NAMES, 3)
    labels = [name for name in NAMES if name not in ("7", "007")]
    layers = {
        first: {"size": 3, "units": draw.sample(NAMES, 3)},
        middle: {"size": 2, "bias_tied": [[draw.choice(labels)]] * 2},
        last: {"size": 2, "units": draw.sample(NAMES, 2)},
    }
    tied = [draw.choices(draw.sample(labels, 2), k=3) for _ in range(2)]
    return {
        "layers": layers,
        "connections": [
            {"from": first, "to": middle, "tied": tied, "limits": [0.05, None]},
            {"from": middle, "to": last},
        ],
        "patterns": some_arrays(draw),
        "test_patterns": {name: some_arrays(draw, 3) for name in draw.sample(NAMES, 2)},
        "training": STEADY | {"precision": draw.choice(["float32", "float64"])},
        "phases": [{"name": "whole"}, {"lesion": f"{first}->{middle}:50%"}],
    }


def net_of_a_frame(draw):
    size, colour, note, kind = draw.sample(["a b", "a,b", "#x", "x|y", " é ", "x\x01", "x: y"], 4)
    labels = [name for name in NAMES if name not in ("null", "*", "7", "007", "1.50", "-")]
    columns = {
        size: [np.nan, *(draw.uniform(0, 2000) for _ in range(23))],
        colour: draw.sample(labels, 3) * 8,
        note: draw.choices(NAMES, k=24),
        kind: draw.sample(labels, 2) * 12,
    }
    frame = pd.DataFrame(columns, index=draw.choices(NAMES, k=24))
    said = {"inputs": [size, colour], "targets": kind, "ignore": note, "missing": "mean"}
    scale = draw.choice(["standard", "range"])
    return auto(2, columns=said, patterns=frame, holdout=0.25, scale=scale, **STEADY)


def net_of_sentences(draw):
    count = draw.choice([1, 4])  # a holdout cuts a lone sentence in two
    lines = [" ".join(draw.choices(WORDS, k=5)) + " stop" for _ in range(count)]
    text = "".join(f" {line}\n" for line in lines)
    return auto(2, patterns={"sentences": text}, holdout=0.25, **STEADY)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("make", [net_of_arrays, net_of_a_frame, net_of_sentences])
def test_any_names_and_features_survive(make, seed):
    assert_same_net(pdpsim.train(make(random.Random(seed))))


@pytest.mark.parametrize("name", NAMES)
def test_every_odd_name_survives_in_every_place(name):
    patterns = {"inputs": [[0], [1]], "targets": [[1], [0]], "names": [name, name]}
    spec = {
        "layers": {name: {"size": 1, "units": [name]}, "out": 1},
        "patterns": patterns,
        "test_patterns": {name: patterns},
    }
    run = pdpsim.load(spec)
    assert_tests_alike(run, exported(run))


@pytest.mark.parametrize("name", bundled.networks())
def test_every_example_is_exported(name):
    run = pdpsim.load(name)
    if name == "words":
        assert "too many weights for a spec" in refusal(run.to_spec)
        return
    again = exported(run)
    assert_array_equal(again.progress.weights, run.progress.weights)
    kept_links = {"links_seed": 1} if name == "hub" else {}
    for ours, theirs in zip(models_of(run), models_of(again), strict=True):
        assert theirs.settings == ours.settings | {"holdout": 0} | kept_links
        for key in ("patterns", "test_patterns"):
            if patterns := ours.pattern_sets[key]:
                assert theirs.pattern_sets[key].digest == patterns.digest
                assert theirs.pattern_sets[key].names == patterns.names


@pytest.mark.parametrize(
    ("spec", "lesion"),
    [
        (chain(hidden={"bias_tied": "b"}), "bias->h2"),
        (chain(hidden={"bias_tied": "b", "bias_limits": [0.1, 1]}), "bias->h1"),
        (chain({"limits": [0.2, 1]}), "i1"),
        (chain({"tied": "a"}, {"tied": [["a", ".", "."]], "limits": [0.2, 0.2001]}), "h1->o1"),
        (chain({}, {"tied": "a", "symmetric": True}) | {"settling": {"cycles": 3}}, "h1"),
        (chain({"tied": "a", "frozen": True}), "i2->h3"),
    ],
)
def test_lesions_last_under_any_constraint(spec, lesion):
    run = lesioned(spec, lesion)
    cut = run.progress.state["intact"] == 0
    assert cut.any() and not assert_same_net(run).progress.weights[cut].any()


@pytest.mark.parametrize("name", ["constrained", "competitive", "hebb", "delta", "grossberg"])
def test_lesions_last_under_any_rule(name):
    spec = featured_nets(4)[name]
    spec["training"] |= STEADY | {"noise": 0, "flip": 0}
    spec["layers"].get("more", {}).pop("noise", None)
    connections = pdpsim.load(spec).weights
    assert_same_net(lesioned(spec, f"{next(iter(connections))}:40%"))


def test_a_cut_weight_that_is_set_by_hand_is_cut_again_by_training():
    run = lesioned(chain(), "i1->h1").with_weights({"i1->h1": 2})
    assert assert_same_net(run).weights["input->hidden"][0, 0] == 0


def test_a_sum_of_nets_may_break_ties_symmetry_and_links(caplog):
    settling = {"settling": {"cycles": 3}}
    strict = chain({"tied": "a", "links": [[1, 0]] * 3}, {"symmetric": True}) | settling
    loose = chain() | settling
    loose["connections"].append({"from": "output", "to": "hidden"})
    run = pdpsim.train(strict).plus(pdpsim.train(loose))
    assert_tests_alike(run, exported(run))
    assert "learn separately" in caplog.text


def test_the_phases_that_are_left_are_exported():
    phases = [
        {"name": "a b", "lesion": "h1"},
        {"patterns": (XOR[0], [[0], [0], [0], [1]]), "lrate": 0.1, "tolerance": 0.01},
        {"lesion": "input->hidden:50%", "set": {"hidden.temperature": 2}},
        {"optimizer": "rprop", "set": {"output.bias": 1, "connections.1.frozen": True}},
    ]
    spec = chain({"tied": [["a", "."]] * 3}) | {"phases": phases}
    trained = assert_same_net(pdpsim.load(spec))
    assert [phase["name"] for phase in trained.phases] == ["a b", "2", "3", "4"]


def test_the_same_rows_are_held_out_after_a_change_of_training_file():
    spec = auto(3, columns=EGGS, patterns=measurements(), holdout=0.3, **STEADY)
    run = pdpsim.train(spec).train(patterns=measurements("b.csv", 40, seed=1))
    assert_same_net(run)


def test_a_holdout_that_is_still_to_be_taken_is_warned_of(caplog):
    spec = auto(3, columns=EGGS, patterns=measurements(), holdout=0.3, **STEADY)
    run = pdpsim.train(spec).changed(patterns=measurements("b.csv", 40, seed=1))
    again = exported(run)
    assert_tests_alike(run, again)
    assert "Train it with --holdout 0.3" in caplog.text.replace("holdout=", "--holdout ")
    assert_allclose(again.train(holdout=0.3).progress.weights, run.train().progress.weights)


def test_a_default_rate_that_was_saved_is_written():
    pdpsim.train(net(2, 2, 1, patterns=XOR), epochs=1, save="a.npz")
    with np.load("a.npz") as saved:
        arrays = dict(saved)
    facts = (
        arrays["facts"].tobytes().replace(b'"lrate": 0.5, "is_split"', b'"lrate": 0.3, "is_split"')
    )
    np.savez("a.npz", **arrays | {"facts": np.frombuffer(facts, dtype=np.uint8)})
    assert exported(pdpsim.load("a.npz")).settings["lrate"] == 0.3


def test_matrices_become_text_where_a_spec_could_not_hold_their_values(monkeypatch):
    spec = net(20, 10, 3, patterns=random_patterns(4, 20, 3), **STEADY)
    spec["connections"] = [
        {"from": "input", "to": "hidden", "limits": [np.zeros((10, 20)), None]},
        {"from": "hidden", "to": "output"},
    ]
    run = lesioned(spec, "input->hidden:50%")
    monkeypatch.setattr(limits, "SPEC_VALUES", 500)
    assert_same_net(run)


@pytest.fixture
def small_specs(monkeypatch):
    monkeypatch.setattr(limits, "SPEC_BYTES", 4000)


def large_run(**options):
    measurements("project/patterns/birds.csv", count=300)
    spec = f"{{layers: {{input: auto, output: auto}}, patterns: birds.csv, columns: {KIND}}}"
    return pdpsim.train(write("project/nets/a.yaml", spec), holdout=0.3, **STEADY, **options)


def test_patterns_that_a_spec_cannot_hold_are_found_from_any_folder(small_specs, monkeypatch):
    run = large_run()
    path = write("elsewhere/out.yaml", run.to_spec()).resolve()
    monkeypatch.chdir("elsewhere")
    assert_tests_alike(run, pdpsim.load(path))


def test_sentences_that_a_spec_cannot_hold_are_found(small_specs):
    write("sub/a.txt", "antidisestablishmentarianism notwithstanding\n" * 100)
    run = pdpsim.load(auto(2, patterns={"sentences": "sub/a.txt"}, holdout=0.2))
    assert "sub/a.txt" in run.to_spec()
    assert_tests_alike(run, exported(run))


def test_a_saved_run_names_its_large_file_only_while_that_is_unchanged(small_specs, caplog):
    run = large_run(save="project/nets/a.npz")
    assert_tests_alike(run, exported(pdpsim.load("project/nets/a.npz")))
    measurements("project/patterns/birds.csv", count=300, seed=1)
    assert exported(pdpsim.load("project/nets/a.npz")).model.patterns is None
    assert "no file gives the same ones" in caplog.text
    same = measurements(count=300)
    assert_tests_alike(run, pdpsim.load("elsewhere/out.yaml", patterns=same))


def test_a_spec_names_no_file_for_arrays_that_it_cannot_hold(small_specs):
    run = pdpsim.train(net(2, 1, patterns=random_patterns(300, 2, 1), epochs=1))
    assert exported(run).model.patterns is None


def test_a_default_rate_is_written_only_if_the_patterns_that_decide_it_are_left_out(small_specs):
    few, many = (pdpsim.load(net(2, 1, patterns=random_patterns(n, 2, 1))) for n in (3, 300))
    assert "lrate" not in few.to_spec()
    without_patterns = pdpsim.load(net(2, 1))
    assert exported(many).model.lrate == many.model.lrate != without_patterns.model.lrate


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ("a | 0 1", "expected 3 parts, but found 2"),
        ("a | 0 x | 1", "has been spoilt"),
        ('"a | 0 1 | 1', "has been spoilt"),
        ("a | 0 1 1 | 1", "this net needs (1, 2)"),
        ("a | 0 * | 1", "not finite"),
        ("", "no patterns"),
    ],
)
def test_rows_that_were_spoilt_are_refused(row, complaint):
    rows = f"# exact: name | inputs | targets\n{row}\n"
    assert complaint in refusal(pdpsim.load, net(2, 1, patterns=rows))
    assert complaint in refusal(pdpsim.load, net(2, 1, patterns=write("a.pat", rows)))
