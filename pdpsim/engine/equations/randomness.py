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

Key = Any  # an unsigned 64-bit integer, or an array of them


def branch(key: Key, number: Any) -> Key:
    """Return a new key, made from this key and a number by the SplitMix64 hash."""
    x = word(word(key) + word(word(number + 1) * 0x9E3779B97F4A7C15))
    x = word((x ^ (x >> 30)) * 0xBF58476D1CE4E5B9)
    x = word((x ^ (x >> 27)) * 0x94D049BB133111EB)
    return x ^ (x >> 31)


def epoch_key(seed: Any, epoch: int) -> Key:
    """Return the key from which all the draws of one epoch of a run branch."""
    return branch(branch(seed, 0), epoch)


def repeat_key(seed: Any, repeat: int) -> Key:
    """Return the key for one repeat of a test.

    Epochs count up from 1 and repeats count down from -1, so the two never share a key.
    """
    return epoch_key(seed, -1 - repeat)


def uniform(key: Key, number: Any) -> Any:
    """Return the draw from [0, 1) that this key gives for this number."""
    return (branch(key, number) >> 11) * 2.0**-53


def start_draws(seeds: Ints, weights: Ints) -> Floats:
    """Return the draws from [0, 1) that start these weights, shaped (seed, weight)."""
    return uniform(epoch_key(seeds.astype(np.uint64)[:, None], 0), weights.astype(np.uint64))


def link_draws(seeds: Ints, weights: Ints) -> Floats:
    """Return the draws from [0, 1) that decide which links exist, shaped (seed, weight)."""
    beyond_any_weight = 2**40
    return start_draws(seeds, weights + beyond_any_weight)


def lesion_draws(seed: int, repeat: int, site: int, candidates: Ints) -> Floats:
    """Return a draw from [0, 1) for each candidate that a random lesion may cut."""
    key = branch(branch(epoch_key(seed, -1), repeat), site)
    return uniform(key, candidates.astype(np.uint64))


def bell(x: float) -> float:
    """Return the height of the normal curve, scaled to be 1 at its peak."""
    return math.exp(-0.5 * x * x)


def ziggurat_edges() -> Floats:
    """Return the half-widths of 256 strips of equal area under the bell, from the base up.

    They are rounded, so that no library's last bit reaches a run.
    """
    # These are Marsaglia and Tsang's figures for 256 strips.
    area = 0.00492867323399  # of each strip
    edges = [3.6541528853610088]  # where the tail begins
    for _ in range(254):
        edges.append(math.sqrt(-2 * math.log(bell(edges[-1]) + area / edges[-1])))
    return np.array([area / bell(edges[0]), *edges, 0], dtype=np.float32).astype(float)


EDGES = ziggurat_edges()


def gaussian(key: Key) -> float:
    """Return a standard normal draw, by Marsaglia and Tsang's ziggurat.

    `bell` only accepts or rejects a point, so its last bit is never a part of the result.
    """
    while True:
        # The key's low 8 bits choose a strip, and its high 53 bits choose a point along it.
        strip = int(key & word(255))
        x = ((key >> 11) * 2.0**-52 - 1.0) * EDGES[strip]
        if abs(x) < EDGES[strip + 1]:  # 99 times in 100
            return float(x)
        if strip == 0:
            return math.copysign(tail(key), x)
        bottom, top = bell(EDGES[strip]), bell(EDGES[strip + 1])
        if bottom + uniform(key, 0) * (top - bottom) < bell(x):
            return float(x)
        key = branch(key, 1)


def tail(key: Key) -> float:
    """Return a normal draw from beyond the base strip.

    It reaches as far as where the bell is below any float's precision.
    """
    while True:
        x = EDGES[1] + 5.0 * uniform(key, 0)
        if uniform(key, 1) * bell(EDGES[1]) < bell(x):
            return float(x)
        key = branch(key, 2)
