"""Links that are drawn at random, for a connection whose `links` is a share such as 25%."""

from typing import NamedTuple

import numpy as np

from pdpsim.base.array_types import Flags, Ints
from pdpsim.engine import link_draws


class DrawnLinks(NamedTuple):
    """So many of one connection's links exist. Each seed chooses which."""

    candidates: Ints  # their weights. A symmetric pair has only one among them
    number: int

    def absent(self, seeds: Ints) -> Flags:
        """Return which candidates each seed leaves out, shaped (seed, candidate).

        The links with the least draws exist, so a smaller share is a part of a larger one.
        """
        draws = link_draws(seeds, self.candidates)
        if self.number == 0:
            return np.ones(draws.shape, dtype=bool)
        last = self.number - 1
        return draws > np.partition(draws, last, axis=1)[:, last, None]


def so_many_of(share: float, count: int) -> int:
    """Return a share of a count, as the nearest whole number. A half is rounded up."""
    return int(share * count + 0.5)
