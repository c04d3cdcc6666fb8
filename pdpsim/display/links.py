"""Which links a picture of a net shows, and what it says of those that it does not."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.model.model import Model
from pdpsim.model.network import WeightBlock

MOST_DRAWN_LINKS = 1500
LEAST_POOL_UNITS = 3  # the one link between two units is as plain as any mark


class Link(NamedTuple):
    """One weight, as a picture shows it."""

    sender: tuple[str, int]  # a layer, and a unit of it
    receiver: tuple[str, int]
    weight: float
    is_mutual: bool  # it stands for the equal weight that goes back too


class Bundle(NamedTuple):
    """The links of one connection, or of two that have the same weights in both directions."""

    sender: str
    receiver: str
    weights: Floats  # (receiver, sender). It has 0 for a link that another one stands for
    is_mutual: bool

    @property
    def link_count(self) -> int:
        """The number of its links whose weights are not 0."""
        return int(np.count_nonzero(self.weights))

    @property
    def shared_weight(self) -> float | None:
        """The weight that joins each unit of a pool to every other, if there is just one such."""
        size = len(self.weights)
        if self.sender != self.receiver or not self.is_mutual or size < LEAST_POOL_UNITS:
            return None
        weight = float(self.weights[1, 0])
        is_shared = np.array_equal(self.weights, weight * np.tri(size, k=-1))
        return weight if is_shared and weight else None

    def links(self, most: int) -> list[Link]:
        """Return up to so many of its links, the strongest.

        Of links that are equally strong, all are returned or none, as a part would be arbitrary.
        """
        strengths = abs(self.weights)
        too_weak = np.sort(strengths, axis=None)[-most - 1] if self.link_count > most else 0.0
        return [
            Link((self.sender, i), (self.receiver, j), float(self.weights[j, i]), self.is_mutual)
            for j, i in np.argwhere(strengths > too_weak).tolist()
        ]


def bundles_of(model: Model, weights: Floats) -> list[Bundle]:
    """Return a bundle for each connection that has a weight other than 0, biases apart."""
    order = list(model.spec.layers)
    blocks: dict[tuple[str, str], WeightBlock] = {
        (block.sender, block.receiver): block for block in model.network.blocks if block.sender
    }
    bundles = []
    for (sender, receiver), block in blocks.items():
        matrix = block.of(weights)
        back = blocks.get((receiver, sender))
        is_mutual = back is not None and np.array_equal(back.of(weights).T, matrix)
        if is_mutual and order.index(sender) > order.index(receiver):
            continue  # the connection that goes the other way stands for it
        if is_mutual and sender == receiver:
            matrix = np.tril(matrix)
        bundles.append(Bundle(sender, receiver, matrix, is_mutual))
    return [bundle for bundle in bundles if bundle.link_count]


def strongest_links(bundles: Sequence[Bundle]) -> tuple[list[Link], list[Bundle]]:
    """Return the links to draw, and the bundles of which some links are left out.

    MOST_DRAWN_LINKS is divided among the bundles. What a small one does not need goes to the rest.
    """
    links: list[Link] = []
    incomplete = []
    for number, bundle in enumerate(sorted(bundles, key=lambda each: each.link_count)):
        chosen = bundle.links((MOST_DRAWN_LINKS - len(links)) // (len(bundles) - number))
        links += chosen
        if len(chosen) < bundle.link_count:
            incomplete.append(bundle)
    return links, incomplete


def shared_weight_text(weight: float) -> str:
    """Say what a pool's units do to one another, if they all do it by this one weight."""
    return f"each {'excites' if weight > 0 else 'inhibits'} the others ({weight:.3g})"
