"""Random numbers that depend only on the seed and on what they are for.

A key is split by number (seed, then epoch, then presentation, then unit) with the SplitMix64
hash. No generator state passes from one draw to the next, so a run draws the same numbers alone
or in a sweep, whole or resumed, under any version of NumPy. Keys may be arrays.
"""

import math
from typing import Any

import numpy as np

from pdpsim.base.array_types import Floats, Ints
from pdpsim.engine.backend.packs import word

Key = Any


def branch(key: Key, number: Any) -> Key:
    x = word(word(key) + word(word(number + 1) * 0x9E3779B97F4A7C15))
    x = word((x ^ (x >> 30)) * 0xBF58476D1CE4E5B9)
    x = word((x ^ (x >> 27)) * 0x94D049BB133111EB)
    return x ^ (x >> 31)


def epoch_key(seed: Any, epoch: int) -> Key:
    return branch(branch(seed, 0), epoch)


def repeat_key(seed: Any, repeat: int) -> Key:
    """For a test. Training counts up from 1, and these count down, so that the two never meet."""
    return epoch_key(seed, -1 - repeat)


def uniform(key: Key, number: Any) -> Any:
    """A draw from [0, 1)."""
    return (branch(key, number) >> 11) * 2.0**-53


def start_draws(seeds: Ints, weights: Ints) -> Floats:
    """(seed, weight): a draw from [0, 1) for each of these weights, before the first epoch."""
    return uniform(epoch_key(seeds.astype(np.uint64)[:, None], 0), weights.astype(np.uint64))


def lesion_draws(seed: int, repeat: int, site: int, candidates: Ints) -> Floats:
    key = branch(branch(epoch_key(seed, -1), repeat), site)
    return uniform(key, candidates.astype(np.uint64))


def bell(x: float) -> float:
    return math.exp(-0.5 * x * x)


def ziggurat_edges() -> Floats:
    """Half-widths of 256 strips of equal area under the bell, from the base up.

    They are rounded, so that no library's last bit reaches a run.
    """
    area, edges = 0.00492867323399, [3.6541528853610088]
    for _ in range(254):
        edges.append(math.sqrt(-2 * math.log(bell(edges[-1]) + area / edges[-1])))
    return np.array([area / bell(edges[0]), *edges, 0], dtype=np.float32).astype(float)


EDGES = ziggurat_edges()


def gaussian(key: Key) -> float:
    """A standard normal draw, by Marsaglia and Tsang's ziggurat. `bell` only accepts or rejects."""
    while True:
        strip = int(key & word(255))
        x = ((key >> 11) * 2.0**-52 - 1.0) * EDGES[strip]
        if abs(x) < EDGES[strip + 1]:  # 99 times in 100
            return float(x)
        if strip == 0:
            return math.copysign(tail(key), x)
        floor, ceiling = bell(EDGES[strip]), bell(EDGES[strip + 1])
        if floor + uniform(key, 0) * (ceiling - floor) < bell(x):
            return float(x)
        key = branch(key, 1)


def tail(key: Key) -> float:
    """A draw from beyond the base strip, up to where the bell is below any float's precision."""
    while True:
        x = EDGES[1] + 5.0 * uniform(key, 0)
        if uniform(key, 1) * bell(EDGES[1]) < bell(x):
            return float(x)
        key = branch(key, 2)
