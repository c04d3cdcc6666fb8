"""A spec's layers and connections as one vector of weights, and back again."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.base.errors import PdpsimError, counted
from pdpsim.engine import BIAS, THRESHOLD_AT_TIE, Units, Wiring, start_draws
from pdpsim.model.drawn_links import DrawnLinks, so_many_of
from pdpsim.model.traits import (
    Traits,
    bias_traits,
    connection_traits,
    for_each_weight,
    tie_error,
    tie_groups,
)
from pdpsim.spec.document import Document
from pdpsim.spec.schema import ConnectionSpec, LayerSpec, Settling, Spec


class WeightBlock(NamedTuple):
    """A connection's weights, or a layer's biases, as a part of the vector of all weights."""

    sender: str | None  # None: the bias unit
    receiver: str
    span: slice
    shape: tuple[int, int]  # (receivers, senders)

    @property
    def name(self) -> str:
        return f"{self.sender or 'bias'}->{self.receiver}"

    def of(self, vector: NDArray[Any]) -> NDArray[Any]:
        """Return a view of its part of a vector that has a value for each weight, as a matrix."""
        return vector[self.span].reshape(self.shape)


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """The layout of a net's weights, and what its spec says of each. It holds no learnt weights."""

    blocks: tuple[WeightBlock, ...]  # by receiver, its biases first
    wiring: Wiring
    start: Floats  # by weight: its start value, or NaN if that is random
    can_exist: Flags  # by weight: False where `links` leaves it out, whatever the seed
    drawn: dict[str, DrawnLinks]  # by the name of a block, if only a share of its links exist
    links_seed: int | None  # it draws them in place of each run's own seed
    labels: NDArray[np.object_]  # by which weights are tied; "" for one that is not
    init_ranges: tuple[float | None, ...]  # by block: its own, or None if it takes training's
    competitors: tuple[str, ...]  # layers whose random weights are positive, in rows that sum to 1

    @property
    def parameter_count(self) -> int:
        """The number of weights and biases. A symmetric weight is one, though it acts both ways."""
        is_first_of_pair = self.wiring.mirror >= np.arange(len(self.start))
        any_seeds_links = self.links(np.array([0]))[0]  # every seed has as many
        return int((any_seeds_links & is_first_of_pair).sum())

    def links(self, seeds: Ints) -> Flags:
        """Return which weights exist under each seed, shaped (seed, weight)."""
        if self.links_seed is not None:
            seeds = np.full_like(seeds, self.links_seed)
        exists = np.tile(self.can_exist, (len(seeds), 1))
        for drawn in self.drawn.values():
            is_absent = drawn.absent(seeds)
            exists[:, drawn.candidates] = ~is_absent
            exists[:, self.wiring.mirror[drawn.candidates]] = ~is_absent
        return exists

    def without_absent(self, weights: Floats, seeds: Ints) -> Floats:
        """Return weights (seed, weight) with 0 for each link that the seed's draw leaves out."""
        if not self.drawn:
            return weights
        return np.where(self.can_exist & ~self.links(seeds), 0.0, weights)

    def into(self, layer: str) -> list[WeightBlock]:
        return [block for block in self.blocks if block.receiver == layer]

    def out_of(self, layer: str) -> list[WeightBlock]:
        return [block for block in self.blocks if block.sender == layer]

    def weights(self, vector: Floats) -> dict[str, Floats]:
        """Return a copy of each connection's matrix, by its name. Adding 0 turns -0 into 0."""
        return {block.name: block.of(vector) + 0.0 for block in self.blocks if block.sender}

    def biases(self, vector: Floats) -> dict[str, Floats]:
        """Return a copy of each layer's biases, by its name."""
        blocks = [block for block in self.blocks if block.sender is None]
        return {block.receiver: vector[block.span] + 0.0 for block in blocks}

    def by_weight(self, by_block: Sequence[float]) -> Floats:
        """Return a value for each weight, from one for each block."""
        return np.repeat(by_block, [math.prod(block.shape) for block in self.blocks])

    @property
    def lrate_factors(self) -> Floats:
        """What each weight's lrate is multiplied by."""
        return self.by_weight(self.wiring.lrate_factors)

    def start_ranges(self, init_range: float) -> Floats:
        """Return each weight's init_range: its connection's own, or else this one."""
        return self.by_weight([init_range if own is None else own for own in self.init_ranges])

    def start_weights(self, seeds: Ints, init_range: float) -> Floats:
        """Return the weights that each seed starts with, shaped (seed, weight).

        A random weight is drawn from the part of +-init_range that its limits allow.
        """
        draws = start_draws(seeds, self.wiring.tied_to)
        ranges = self.start_ranges(init_range)
        low = np.clip(-ranges, self.wiring.low, self.wiring.high)
        high = np.clip(ranges, self.wiring.low, self.wiring.high)
        weights = np.where(np.isnan(self.start), low + (high - low) * draws, self.start)
        for layer in self.competitors:
            indices = np.arange(len(self.start))
            incoming = np.hstack([block.of(indices) for block in self.into(layer) if block.sender])
            weights[:, incoming] = summing_to_one(self.start[incoming], draws[:, incoming])
        return self.without_absent(weights, seeds)


def summing_to_one(start: Floats, draws: Floats) -> Floats:
    """Share out what each unit's given weights leave of 1 among its random ones, by their draws.

    `start` is shaped (receiver, sender), and `draws` and the result (seed, receiver, sender).
    """
    random = draws * np.isnan(start)
    given = np.nan_to_num(start)
    left = np.maximum(0, 1 - given.sum(axis=1, keepdims=True))
    totals = random.sum(axis=2, keepdims=True).clip(1e-300)  # a unit may have no random weights
    return given + left * random / totals


def build_network(spec: Spec, document: Document) -> Network:
    """Lay out a spec's weights, or raise the first fault in what it says of them."""
    blocks = []
    traits_by_block = []
    first = 0
    for name in spec.layers:
        for sender, traits in traits_into(name, spec, document):
            span = slice(first, first + traits.start.size)
            blocks.append(WeightBlock(sender, name, span, traits.start.shape))
            traits_by_block.append(traits)
            first = span.stop
    whole = Traits.joined(traits_by_block)

    numbers = {None: 0} | {name: number for number, name in enumerate(spec.layers, 1)}
    layers = [Units(BIAS, 1)]
    layers += [units_of(layer, numbers, spec.settling, document) for layer in spec.layers.values()]
    connections = tuple((numbers[block.sender], numbers[block.receiver]) for block in blocks)
    tied_to = np.arange(len(whole.start))
    if has_labels(spec):  # to look through a large net's labels is slow
        tied_to = tie_groups(whole, document.where("connections"))
    mirror = mirror_images(spec, blocks, whole.exists)
    tied_to = np.minimum(tied_to, tied_to[mirror])  # a symmetric pair is tied too
    by_pathway = {way: each for each in spec.connections for way in each.pathways}
    # Biases have the defaults of a connection.
    given = [by_pathway[b.sender, b.receiver] if b.sender else ConnectionSpec() for b in blocks]
    wiring = Wiring(
        layers=tuple(layers),
        connections=connections,
        lrate_factors=tuple(each.lrate_factor for each in given),
        has_drawn_links=tuple(each.share is not None for each in given),
        free=whole.free,
        low=whole.low,
        high=whole.high,
        tied_to=tied_to,
        mirror=mirror,
    )
    competitors = []
    if spec.shares_out_inputs:
        competitors = [layer.name for layer in spec.layers.values() if layer.kind.wins]
    network = Network(
        blocks=tuple(blocks),
        wiring=wiring,
        start=whole.start,
        can_exist=whole.exists,
        drawn={
            block.name: links_to_draw(block, connection.share, mirror)
            for block, connection in zip(blocks, given, strict=True)
            if connection.share is not None and block.receiver == connection.to
        },
        links_seed=spec.training.links_seed,
        labels=whole.label,
        init_ranges=tuple(each.init_range for each in given),
        competitors=tuple(competitors),
    )
    if wiring.has_ties:
        check_ties_agree(network, spec, document.where("connections"))
    return network


def has_labels(spec: Spec) -> bool:
    """True if the spec gives labels, by which weights or biases may be tied."""
    labels = [layer.bias_tied for layer in spec.layers.values()]
    labels += [connection.tied for connection in spec.connections]
    return any(each is not None for each in labels)


def links_to_draw(block: WeightBlock, share: float, mirror: Ints) -> DrawnLinks:
    """Return the links of which a share exists, in a block that could have them all."""
    candidates = one_of_each_pair(np.arange(block.span.start, block.span.stop), block, mirror)
    return DrawnLinks(candidates, so_many_of(share, len(candidates)))


def one_of_each_pair(weights: Ints, block: WeightBlock, mirror: Ints) -> Ints:
    """Return some of a block's weights, without the second of any symmetric pair within it."""
    return weights[(mirror[weights] >= weights) | (mirror[weights] < block.span.start)]


def check_ties_agree(network: Network, spec: Spec, where: str) -> None:
    """Refuse tied weights whose connections would start them, or change them, differently."""
    ranges = network.start_ranges(spec.training.init_range)
    by_key = {
        "lrate_factor": network.lrate_factors,
        "init_range": np.where(np.isnan(network.start), ranges, 0.0),
    }
    for key, values in by_key.items():
        differs = np.flatnonzero(values != values[network.wiring.tied_to])
        if differs.size:
            raise tie_error(network.labels[differs[0]], f"differ in their {key}", where)


def traits_into(name: str, spec: Spec, document: Document) -> list[tuple[str | None, Traits]]:
    """Return the sender and the traits of each block of weights into a layer, its biases first."""
    found: list[tuple[str | None, Traits]] = []
    if spec.layers[name].has_bias:
        found.append((None, bias_traits(spec.layers[name], document)))
    for index, connection in enumerate(spec.connections):
        for sender, receiver in connection.pathways:
            if receiver != name:
                continue
            shape = (spec.layers[connection.to].size, spec.layers[connection.from_].size)
            traits = connection_traits(connection, shape, document, ("connections", index))
            if name != connection.to:  # this is the way back along a symmetric connection
                traits = traits.transposed()
            found.append((sender, traits))
    return found


def mirror_images(spec: Spec, blocks: list[WeightBlock], exists: Flags) -> Ints:
    """Return, for each weight, the same link the other way if it is symmetric, or else itself."""
    by_ends = {(block.sender, block.receiver): block for block in blocks}
    indices = np.arange(len(exists))
    mirror = indices.copy()
    for connection in spec.connections:
        if connection.symmetric:
            for sender, receiver in connection.pathways:
                by_ends[sender, receiver].of(mirror)[:] = by_ends[receiver, sender].of(indices).T
    return np.where(exists, mirror, indices)


def units_of(
    layer: LayerSpec, numbers: dict[Any, int], settling: Settling | None, document: Document
) -> Units:
    """Return a layer as the engine takes it. `numbers` has the engine's number for each layer."""
    units = Units(
        role=layer.role,
        size=layer.size,
        activation=THRESHOLD_AT_TIE if layer.fires_at_tie else layer.activation,
        temperature=layer.temperature,
        noise=layer.noise,
        winners=layer.winners,
        grid_columns=layer.grid[1] if layer.kind.wins else 1,
        source=numbers[layer.copy],
        decay=layer.decay,
        start_act=layer.start,
    )
    if layer.positions is not None and len(layer.positions) != layer.size:
        message = f"positions needs an [x, y] for each of {counted(layer.size, 'unit')}"
        where = document.where("layers", layer.name, "positions")
        raise PdpsimError(f"{message}, but has {len(layer.positions)}.", where)
    low, high = layer.bounds
    if layer.range and not layer.kind.dynamics:
        units = units._replace(low=low, high=high)
    if not settling:
        return units
    istr, gamma, estr = settling.strengths(layer)
    rest_key = ("layers", layer.name, "rest")
    rests = for_each_weight(document, rest_key, (layer.size, 1), np.array(layer.resting_act), None)
    return units._replace(
        floor=low,
        ceiling=high,
        rests=tuple(rests.ravel().tolist()),
        dt=settling.of(layer).dt,
        integrate=settling.of(layer).integrate,
        leak=layer.leak_in_use,
        external=layer.external,
        istr=istr,
        gamma=gamma,
        estr=estr,
    )
