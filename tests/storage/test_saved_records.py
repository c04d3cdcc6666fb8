"""A saved run keeps each record of its training, and is refused if they contradict one another."""

import json
from functools import reduce
from operator import getitem

import numpy as np
import pytest
from helpers import XOR, net, refusal, write

import pdpsim

THREE = ([[0, 1], [1, 0], [1, 1]], [[0], [0], [1]])
TWO = ([[0, 0.5], [0.5, 1]], [[1], [0]])
ONE = ([[0.5, 0.5]], [[1]])


@pytest.fixture
def run():
    """A run of 3 epochs on four patterns and then 2 on three, which is saved as a.npz."""
    spec = net(2, 2, 1, patterns=XOR, epochs=3, keep="best", ecrit=0)
    spec["test_patterns"] = {"A": TWO, "B": ONE}
    spec["phases"] = [
        {"name": "old"},
        {"name": "new", "epochs": 2, "lesion": "h1", "patterns": THREE},
    ]
    return pdpsim.train(write("a.yaml", json.dumps(spec)), lrate=0.3, snapshots=1, save="a.npz")


def test_every_record_of_training_comes_back(run):
    loaded = pdpsim.load("a.npz")
    progress = loaded.progress
    assert (progress.since, progress.earlier_sets) == (3, ((3, 4, 3),))
    assert (progress.set_names, progress.phases) == (("A", "B"), run.progress.phases)
    assert [(until, len(model.patterns)) for until, model in progress.stretches] == [(3, 4), (5, 3)]
    np.testing.assert_equal(progress.best._asdict(), run.progress.best._asdict())
    np.testing.assert_equal(progress.snapshots, run.progress.snapshots)
    np.testing.assert_equal(progress.state, run.progress.state)
    np.testing.assert_equal(progress.trained_rows.sets, run.progress.trained_rows.sets)
    assert vars(loaded.provenance) == vars(run.provenance) | {"saved_as": "a.npz"}
    for ours, theirs in zip(loaded.curriculum.phases, run.curriculum.phases, strict=True):
        assert ours._replace(model=None, where="") == theirs._replace(model=None, where="")
    assert [(each.name, each.size) for each in loaded.model.held_out.sets] == [
        ("A", 2),
        ("B", 1),
    ]


def test_patterns_that_phases_share_are_saved_once(run):
    with np.load("a.npz") as arrays:
        sizes = {name: len(arrays[name]) for name in arrays if name.endswith("inputs")}
    assert sizes == {"inputs": 3, "test_inputs": 3, "model1_inputs": 4}


def complaint_about(arrays):
    np.savez("b.npz", **arrays)
    return refusal(pdpsim.load, "b.npz")


def test_facts_that_contradict_the_rest_are_each_refused_for_their_own_reason(run):
    arrays = dict(np.load("a.npz"))
    for path, value, reason in [
        (["since"], 6, "a count is out of range"),
        (["since"], -1, "a count is out of range"),
        (["best", "epoch"], 6, "a count is out of range"),
        (["phases", 0, 1], 4, "a count is out of range"),
        (["phases", 1, 3], 6, "a count is out of range"),
        (["curriculum", "finished"], 3, "a count is out of range"),
        (["curriculum", "epochs_done"], 3, "a count is out of range"),
        (["curriculum", "is_under_way"], True, "its phases are not whole"),
        (["curriculum", "phases", 0, 0], "", "its phases are not whole"),
        (["status"], "asleep", "a status is unknown"),
        (["earlier_sets"], [[3, 4, 3], [2, 4, 3]], "its epochs are out of order"),
        (["stretches", 1, 0], 4, "some of its epochs have no settings"),
        (["set_names"], ["A"], "its arrays do not fit its spec"),
        (["trained_set_sizes"], [1], "its record of trained rows is not whole"),
        (["trained_set_sizes"], [0, len(arrays["trained_rows"])], "trained rows is not whole"),
        (["spec", "plan"], None, "its spec is not whole"),
        (["spec", "phases"], [], "its spec is not whole"),
        (["test_patterns", "sets", 0, 1], 1, "its test sets do not fit its patterns"),
        (["test_patterns", "sets"], [["A", 3, ""], ["B", 0, ""]], "its test sets do not fit"),
        (["patterns", "given_names"], ["a"], "its names do not fit its patterns"),
    ]:
        facts = json.loads(arrays["facts"].tobytes())
        reduce(getitem, path[:-1], facts)[path[-1]] = value
        text = np.frombuffer(json.dumps(facts).encode(), np.uint8)
        assert reason in complaint_about(arrays | {"facts": text}), path


def test_arrays_of_the_wrong_shape_are_refused(run):
    arrays = dict(np.load("a.npz"))
    for name, values in [
        ("history", arrays["history"][:, 0]),
        ("snapshots", arrays["snapshots"][:, 1:]),
        ("snapshot_epochs", [1, 1, 2, 3, 4, 5]),
        ("snapshot_epochs", [0, 1, 2, 3, 4, 6]),
    ]:
        assert "its arrays do not fit its spec" in complaint_about(arrays | {name: values}), name


def test_words_outside_the_vocabulary_are_refused():
    spec = net("auto", 2, "auto", patterns={"sentences": "a b\nb a c\n"})
    run = pdpsim.load(spec)
    run.save("a.npz")
    arrays = dict(np.load("a.npz"))
    vocabulary_size = run.model.spec.layers["output"].size
    for name, word, reason in [
        ("inputs", -1, "its words do not fit"),
        ("targets", -1, "its targets do not fit"),
        ("targets", vocabulary_size, "its targets do not fit"),
    ]:
        assert reason in complaint_about(arrays | {name: np.full(len(arrays[name]), word)})
