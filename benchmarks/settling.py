"""Many repeats of settling, beside a vectorised NumPy version."""

import json
import sys
from typing import Any

import numpy as np

import pdpsim
from benchmarks import timing

ROUNDS = 5
# By row: the example, or the size of a random Boltzmann machine; and the repeats.
WORKLOADS = {
    "Necker cube, schema units": ("necker", 20_000),
    "Necker cube, annealed": ("necker-annealed", 10_000),
    "Boltzmann machine, 8 units": (8, 50_000),
    "Boltzmann machine, 100 units": (100, 2000),
}


def machine(size: int) -> dict[str, Any]:
    weights = np.triu(np.random.default_rng(1).normal(0, 2 / size**0.5, (size, size)), 1)
    return {
        "layers": {"pool": {"size": size, "activation": "stochastic", "external": "add"}},
        "connections": [{"from": "pool", "to": "pool", "weights": weights + weights.T}],
        "settling": {"cycles": 20, "order": "random", "anneal": {0: 2, 20: 0.2}},
    }


def in_numpy(run: pdpsim.Run, repeats: int) -> float:
    """All the repeats at once, with their end states counted. Returns the mean goodness."""
    names, settling = list(run.model.spec.layers), run.model.spec.settling
    assert settling
    strength, temperatures = settling.istr or 1, settling.temperatures
    weights = strength * np.block([[run.weights[f"{a}->{b}"] for a in names] for b in names])
    biases, draw = strength * np.hstack(list(run.biases.values())), np.random.default_rng(1)
    size, goodness, codes = len(biases), 0.0, []
    for count in np.diff([*range(0, repeats, 2000), repeats]):  # a share that stays in the cache
        acts, firsts = np.zeros((count, size)), np.arange(count) * size
        for cycle in range(settling.cycles):
            for units in draw.integers(size, size=(size, count)):
                net = np.einsum("ru,ru->r", weights.take(units, axis=0), acts) + biases.take(units)
                if temperatures:
                    new = draw.random(count) * (1 + np.exp(-net / temperatures[cycle])) < 1
                else:
                    old = acts.take(firsts + units)
                    new = (old + net * np.where(net > 0, 1 - old, old)).clip(0, 1)
                acts.put(firsts + units, new)
        goodness += ((acts @ weights / 2 + biases) * acts).sum()
        codes.append(np.packbits(acts > 0.5, axis=1))
    np.unique(np.vstack(codes), axis=0, return_counts=True)
    return goodness / repeats


def measure(name: str) -> list[float]:
    source, repeats = WORKLOADS[name]
    run = pdpsim.load(source if isinstance(source, str) else machine(source))
    states = run.settle(repeats=repeats).patterns[0].states
    ours, theirs = sum(s.share * s.goodness for s in states), in_numpy(run, repeats)
    if abs(ours - theirs) > 0.02 * abs(theirs):
        sys.exit(f"{name}: mean goodness is {ours:.4g} here, and {theirs:.4g} in NumPy")
    tools = (lambda: run.settle(repeats=repeats), lambda: in_numpy(run, repeats))
    return np.min(
        [[timing.seconds(tool) for tool in tools] for _ in range(ROUNDS)], axis=0
    ).tolist()


def main(rows: list[str]) -> None:
    timing.heading("`settle --repeats`, on one core", "repeats", "seconds", "NumPy", "ratio")
    for name, (_, repeats) in WORKLOADS.items():
        ours, theirs = timing.on_one_core(__name__, name)
        timing.row(name, f"{repeats:,}", f"{ours:.3f}", f"{theirs:.3f}", f"{theirs / ours:.1f}")


if __name__ == "__main__":
    print(json.dumps(measure(*sys.argv[1:])))
