"""A run's result depends neither on what ran before it, nor on the tier."""

import numpy as np
import pytest
from helpers import AS_GIVEN, assert_same_bits, net, random_patterns

import pdpsim

# Weights: up to 256 go in lanes, more go 16 units at a time, and from 2,000 through BLAS.
SIZES = {"narrow": (5, 3, 2), "just narrow": (13, 15, 2), "just wide": (13, 15, 3)}
SIZES |= {"below BLAS": (45, 37, 7), "BLAS": (45, 37, 9)}
RATES = [1e150, 0.002, 50.0, 0.01]  # those that blow up go before those that do not


def random_spec(sizes, seed):
    draw = np.random.default_rng(seed)

    def one_of(*choices):
        return choices[draw.integers(len(choices))]

    inputs, targets = random_patterns(9, sizes[0], sizes[2], seed, one_of(None, 0.1))
    spec = net(
        sizes[0],
        {"size": sizes[1], "activation": one_of("linear", "linear", "relu", "tanh", "logistic")},
        sizes[2],
        output={"activation": one_of("linear", "linear", "linear", "softmax")},
        patterns=(inputs, targets),
        epochs=4,
        scale="none",
        update=one_of("pattern", "epoch", 4),
        order=one_of("sequential", "shuffled", "sampled"),
        precision=one_of("float64", "float32"),
        weight_decay=one_of(0, 0, 0.1),
        noise=one_of(0, 0, 0.1),
        keep=one_of("last", "best"),
    )
    if one_of(False, False, True):
        spec["layers"] = {"context": {"copy": "hidden", "decay": 0.2}, **spec["layers"]}
    return spec | {"test_patterns": (inputs[:5] / 2, targets[:5])}


def as_row(run):
    figures = [run.final_tss, run.test(held_out=True).tss]
    return [run.status, run.epochs, *(x if np.isfinite(x) else None for x in figures)]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("size", SIZES)
def test_sweep_rows_equal_single_runs_in_another_tier(engine, size, seed):
    spec = random_spec(SIZES[size], 10 * seed + len(size))
    engine("compiled")
    rows = pdpsim.sweep(spec, seeds=2, vary={"lrate": RATES}, jobs=1).runs
    singles = [pdpsim.train(spec, seed=row["seed"], **row["settings"]) for row in rows]
    fields = ("status", "epochs", "final_tss", "test_tss")
    assert [[row[name] for name in fields] for row in rows] == list(map(as_row, singles))
    engine("interpreted")
    for single in singles[:4:2]:
        assert_same_bits(pdpsim.train(spec, lrate=single.settings["lrate"]), single)


@pytest.mark.parametrize("jobs", [1, 2])
def test_runs_that_diverge_leave_later_ones_alone(jobs):
    linear = {"activation": "linear"}
    patterns = random_patterns(20, 16, 10)
    spec = net(16, {"size": 10, **linear}, 10, output=linear, patterns=patterns, **AS_GIVEN)
    vary = {"lrate": [0.5, 0.002]}
    found = pdpsim.sweep(spec, seeds=100, epochs=200, ecrit=20, vary=vary, jobs=jobs).summary
    assert [(row["diverged"], row["solved"]) for row in found] == [(100, 0), (0, 100)]


@pytest.mark.parametrize("precision", ["float64", "float32"])
def test_overflow_in_a_logistic_unit_is_divergence_in_every_tier(engine, precision):
    runs = []
    for tier in ("interpreted", "compiled", "tailored"):
        engine(tier)
        runs.append(pdpsim.train("xor", weight_decay=10, precision=precision))
        assert_same_bits(runs[0], runs[-1])
    assert runs[0].status == "diverged"
