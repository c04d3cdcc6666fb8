"""`holdout: fold 2 of 5`: the folds of a file are even, and have each of its patterns once."""

from collections import Counter

import numpy as np
import pytest
from helpers import KIND, assert_same_bits, auto, measurements, net, refusal, table, values, write

import pdpsim

pytestmark = pytest.mark.usefixtures("in_empty_folder")

XY = {"inputs": ["x", "y"], "targets": "kind"}
CONTEXT = {"input": 1, "hidden": 2, "context": {"copy": "hidden"}, "output": 1}


def folds_of(spec, total, **settings):
    """The last phase's model, for each fold."""
    names = [f"fold {number} of {total}" for number in range(1, total + 1)]
    return [pdpsim.load(spec, holdout=name, **settings).phases_ahead[-1].model for name in names]


def ids(patterns):
    return patterns.inputs[:, 0].astype(int).tolist()


def numbered(name, numbers):
    """A file whose first input tells its rows apart. Its classes have 1/7, 2/7 and 4/7 of them."""
    return table(
        " / ".join(["x,y,kind", *(f"{n},{n % 5},{'abbcccc'[n % 7]}" for n in numbers)]), name
    )


@pytest.mark.parametrize("total", [2, 3, 5, 16, 37])
def test_folds_share_out_the_rows_and_each_class_evenly(total):
    models = folds_of(auto(columns=XY, patterns=numbered("a.csv", range(37))), total)
    folds = [ids(model.held_out) for model in models]
    assert sorted(n for fold in folds for n in fold) == list(range(37))
    for model, fold in zip(models, folds, strict=True):
        assert ids(model.patterns) == [n for n in range(37) if n not in fold]
    counts = [Counter("abbcccc"[n % 7] for n in fold) for fold in folds]
    assert np.ptp([len(fold) for fold in folds]) <= 1
    assert all(np.ptp([count[kind] for count in counts]) <= 1 for kind in "abc")


def test_folds_follow_the_holdout_seed_alone():
    spec = auto(columns=XY, patterns=numbered("a.csv", range(37)))
    usual, other_seed, other_deal = (
        ids(folds_of(spec, 3, **settings)[0].held_out)
        for settings in ({}, {"seed": 9}, {"holdout_seed": 9})
    )
    assert usual == other_seed != other_deal


def test_sequences_stay_whole():
    sequences = [[10 * n + step for step in range(1 + n % 3)] for n in range(1, 8)]
    text = "---\n".join("".join(f"{x} {x % 2}\n" for x in each) for each in sequences)
    spec = {"layers": CONTEXT, "patterns": write("a.pat", text)}
    held_out = [model.held_out for model in folds_of(spec, 3)]
    found = [
        part.tolist()
        for patterns in held_out
        for part in np.split(ids(patterns), np.flatnonzero(patterns.resets[1:]) + 1)
    ]
    assert sorted(found) == sequences
    assert [patterns.sequence_count for patterns in held_out] == [3, 2, 2]
    assert "7 sequences cannot fill 8 folds. Give 7 folds or" in refusal(folds_of, spec, 8)
    assert len(folds_of(spec, 7)) == 7


@pytest.mark.parametrize("phases", [None, [{}, {"patterns": "a.pat"}]])
def test_a_stream_is_cut_into_stretches(phases):
    stream = write("a.pat", "".join(f"{n % 4} 1\n" for n in range(10)))
    spec = {"layers": CONTEXT, "patterns": stream, "phases": phases}
    folds = [ids(model.held_out) for model in folds_of(spec, 3)]
    assert folds == [[0, 1, 2, 3], [0, 1, 2], [3, 0, 1]]


@pytest.mark.parametrize("files", ["aa", "ab", "aba", "ac", "acc", "ca"])
@pytest.mark.parametrize("total", [3, 14])
def test_no_phase_holds_out_what_an_earlier_one_trained_on(files, total):
    rows = {"a": range(14), "b": range(14, 35), "c": range(35)}
    if files == "ca":
        rows["a"] = range(1, 35)
    spec = auto(columns=XY) | {
        "phases": [{"patterns": numbered(f"{f}.csv", rows[f])} for f in files]
    }
    tested = []
    for number in range(1, total + 1):
        phases = pdpsim.load(spec, holdout=f"fold {number} of {total}").phases_ahead
        held_out = ids(phases[-1].model.held_out)
        assert not any(set(held_out) & set(ids(phase.model.patterns)) for phase in phases)
        tested += held_out
    assert sorted(tested) == list(rows[files[-1]])


def test_a_fold_is_saved_resumed_and_exported(cli):
    spec = auto(2, columns=KIND, patterns=measurements(), holdout="Fold 2  of 3")
    whole = pdpsim.train(spec, epochs=6)
    pdpsim.train(spec, epochs=3, save="a.npz")
    resumed = pdpsim.train("a.npz", epochs=3)
    assert resumed.settings["holdout"] == "fold 2 of 3"
    assert_same_bits(resumed, whole)
    write("b.yaml", cli("weights a.npz --format yaml").stdout)
    assert values(pdpsim.load("b.yaml").model.held_out) == values(whole.model.held_out)
    assert "holdout cannot change" in refusal(pdpsim.train, "a.npz", holdout="fold 1 of 3")


@pytest.mark.parametrize("text", ["fold 0 of 3", "fold 4 of 3", "fold 1 of 1", "fold 2", "2 of 3"])
def test_a_fold_that_cannot_be_is_refused(text):
    message = refusal(pdpsim.load, net(1, 1, patterns="0 0\n1 1\n"), holdout=text)
    assert "--holdout: holdout must name one of two or more folds, such as 'fold 2 of 5'" in message
