"""Results over many seeds.

The expected figures are not published ones. They are samples from a separate simulation, so the
bounds allow for both errors. For Rumelhart's XOR its settings were fitted to the published trend:
docs/results.md has the published figures.
"""

import numpy as np
import pytest

import pdpsim

HIDDEN = "layers.hidden.size"


def assert_share(solved, runs, expected, of):
    """The two proportions agree within three standard errors."""
    pooled = (solved + expected) / (runs + of)
    assert abs(solved / runs - expected / of) <= 3 * np.sqrt(
        pooled * (1 - pooled) * (1 / runs + 1 / of)
    )


def solved_epochs(sweep):
    return [combination["epochs"][combination["status"] == 1] for combination in sweep.outcomes]


def assert_mean(epochs, expected, of):
    assert abs(epochs.mean() - expected) <= 3 * epochs.std() * np.sqrt(1 / len(epochs) + 1 / of)


def test_local_minima_of_xor_vanish_with_a_third_hidden_unit():
    sweep = pdpsim.sweep("xor", seeds=2000, epochs=5000, vary={HIDDEN: [2, 3, 4, 8]})
    for row, epochs, unsolved, median in zip(
        sweep.summary, solved_epochs(sweep), (36, 0, 0, 0), (301, 237, 218, 174), strict=True
    ):
        assert_share(row["solved"], 2000, 500 - unsolved, 500)
        assert_share((epochs <= median).sum(), len(epochs), 250, 500)


@pytest.mark.parametrize(("hidden", "percent"), [(2, 94.2), (3, 94.7), (4, 95.1), (8, 95.4)])
def test_solved_xor_nets_withstand_noise(hidden, percent):
    runs = [
        pdpsim.train("xor", seed=seed, epochs=5000, set={HIDDEN: hidden}) for seed in range(1, 61)
    ]
    scores = [
        run.test(noise=0.2, repeats=500).percent_correct for run in runs if run.status == "solved"
    ]
    assert abs(np.mean(scores) - percent) <= 3 * np.std(scores) * np.sqrt(1 / len(scores) + 1 / 50)


@pytest.mark.parametrize(
    ("update", "lrate", "expected", "of"),
    [("pattern", 0.5, 50, 50), ("epoch", 0.5, 1, 100), ("epoch", 0.1, 50, 50)],
)
def test_the_encoder_needs_a_lower_lrate_by_epoch(update, lrate, expected, of):
    (row,) = pdpsim.sweep("encoder-838", seeds=200, epochs=5000, update=update, lrate=lrate).summary
    assert_share(row["solved"], 200, expected, of)


FITTED = {"update": "pattern", "init_range": 1, "epochs": 1500, "seeds": 500}


def test_xor_is_learned_faster_with_more_hidden_units():
    sweep = pdpsim.sweep("xor", lrate=0.25, vary={HIDDEN: [2, 4, 8, 16, 32]}, **FITTED)
    for epochs, expected in zip(solved_epochs(sweep), (336, 237, 178, 146, 121), strict=True):
        assert_mean(epochs, expected, of=100)


def test_xor_is_learned_faster_at_a_higher_lrate():
    sweep = pdpsim.sweep("xor", set={HIDDEN: 8}, vary={"lrate": [0.1, 0.75]}, **FITTED)
    for epochs, expected in zip(solved_epochs(sweep), (437, 64), strict=True):
        assert_mean(epochs, expected, of=100)


def test_symmetry_is_solved_by_mirrored_weights():
    runs = [pdpsim.train("symmetry", seed=seed) for seed in range(1, 51)]
    solved = [run.weights["input->hidden"] for run in runs if run.status == "solved"]
    assert_share(len(solved), 50, 40, 50)
    doubling = 0
    for weights in solved:
        np.testing.assert_allclose(weights, -weights[:, ::-1], rtol=0.15)
        sizes = np.sort(abs(weights[0, :3]))
        doubling += np.allclose(sizes / sizes[0], [1, 2, 4], rtol=0.15)
    assert_share(doubling, len(solved), 28, 40)


def test_a_slope_offset_speeds_up_the_10_5_10_encoder():
    spec = {
        "layers": {"input": 10, "hidden": 5, "output": 10},
        "patterns": pdpsim.generate("encoder", size=10),
    }
    settings = {"update": "epoch", "lrate": 1.7, "momentum": 0, "init_range": 1, "tolerance": 0.4}
    sweep = pdpsim.sweep(spec, seeds=300, vary={"slope_offset": [0, 0.1]}, **settings)
    for epochs, expected in zip(solved_epochs(sweep), (122, 66), strict=True):
        assert_mean(epochs, expected, of=50)


def test_elmans_net_predicts_only_every_third_bit():
    tests = [pdpsim.train("elman-xor", seed=seed).test() for seed in range(1, 8)]
    first, predictable, last = np.median([t.pss.reshape(-1, 3).mean(axis=0) for t in tests], axis=0)
    assert 0.14 <= round(predictable, 2) <= 0.19
    assert 0.26 <= round(first, 2) <= 0.28
    assert 0.26 <= round(last, 2) <= 0.28


def test_the_semantic_net_parts_broad_classes_first():
    def distances(run):
        apart = run.representations(average=True).similarity("distance").matrix
        kingdoms = apart[:4, 4:].mean()
        kinds = (apart[:2, 2:4].mean() + apart[4:6, 6:].mean()) / 2
        return np.array([kingdoms, kinds, np.diagonal(apart, 1)[::2].mean()])

    run = pdpsim.train("semantic", snapshots=50)
    growth = np.array([distances(run.at(epoch)) for epoch in run.snapshots])
    kingdoms, kinds, items = (growth > growth[-1] / 2).argmax(axis=0)
    assert kingdoms < kinds < items


def test_only_error_through_time_bridges_the_gap():
    sweep = pdpsim.sweep("cue", seeds=40, update="sequence", vary={"through_time": [True, False]})
    with_it, without = (row["solved"] for row in sweep.summary)
    assert with_it >= 34 and without <= 2


def test_the_reber_grammar_is_learnt():
    """A net knows it if it gives each lawful next letter over 0.2, and each other one less."""
    arcs = {0: "T1 P2", 1: "S1 X3", 2: "T2 V4", 3: "X2 S5", 4: "P3 V5"}
    following = {
        state: {arc[0]: int(arc[1]) for arc in text.split()} for state, text in arcs.items()
    }
    known = 0
    for seed in range(1, 21):
        run = pdpsim.train("reber", seed=seed)
        tested, letters, right = (
            run.test(held_out=True),
            np.array(run.model.unit_names["output"]),
            [],
        )
        state = 0
        for letter, outputs in zip(tested.names, tested.outputs, strict=True):
            state = 0 if letter == "B" else following[state][letter]
            right.append(set(letters[outputs > 0.2]) == set(following.get(state, ["<end>"])))
        known += all(right)
    assert known >= 16


def test_rare_words_and_irregular_words_are_read_more_slowly():
    (summary,) = pdpsim.sweep("attractor", seeds=20, by="frequency,regularity").summary
    times = {tuple(each["value"]): each["mean_rt"] for each in summary["tests"][0]["groups"]}
    for frequency in ("high", "low"):
        assert times[frequency, "irregular"] > times[frequency, "regular"] + 1
    for regularity in ("regular", "irregular"):
        assert times["low", regularity] > times["high", regularity] + 1
    scores = [test["percent_correct"] for test in summary["tests"]]
    assert scores == sorted(scores, reverse=True) and scores[0] == 100


def test_words_that_are_used_alike_are_coded_alike():
    kinds = ["girl boy baker nurse", "fox goat owl", "plum bread soup jug vase bowl"]
    kind_of = {word: kind for kind in kinds for word in kind.split()}
    for seed in range(1, 11):
        tested = pdpsim.train("elman-sentences", seed=seed).test().averaged()
        codes, words = tested.activations["hidden"], tested.names
        distances = np.linalg.norm(codes[:, None] - codes, axis=2) + 1e9 * np.eye(len(words))
        nearest = [kind_of.get(words[k], "verb") for k in distances.argmin(axis=1)]
        assert nearest == [kind_of.get(word, "verb") for word in words]
