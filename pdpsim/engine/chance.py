"""Random numbers that depend only on the seed and on what they are for.

A key is split by number (seed, then epoch, then presentation, then unit) with the SplitMix64
hash. No generator state passes from one draw to the next, so a run draws the same numbers alone
or in a sweep, whole or resumed, under any version of NumPy. Keys may be arrays.
"""

import math
from typing import Any

from pdpsim.engine.packs import word

Key = Any

START = 0  # "epoch 0" draws the start weights


def branch(key: Key, number: Any) -> Key:
    x = word(word(key) + word(word(number + 1) * 0x9E3779B97F4A7C15))
    x = word((x ^ (x >> 30)) * 0xBF58476D1CE4E5B9)
    x = word((x ^ (x >> 27)) * 0x94D049BB133111EB)
    return x ^ (x >> 31)


def epoch_key(seed: Any, epoch: int) -> Key:
    return branch(branch(seed, 0), epoch)


def uniform(key: Key, number: Any) -> Any:
    """A draw from [0, 1)."""
    return (branch(key, number) >> 11) * 2.0**-53


def gaussian(key: Key) -> float:
    """A standard normal draw, by Kinderman and Monahan's ratio of uniforms.

    The logarithm only accepts or rejects, so its last bit never reaches the result.
    """
    attempt = 0
    while True:
        u = 1.0 - uniform(key, attempt)
        x = 1.7156 * (uniform(key, attempt + 1) - 0.5) / u
        if x * x <= 4.0 * (1.0 - u) or x * x <= -4.0 * math.log(u):
            return float(x)
        attempt += 2
