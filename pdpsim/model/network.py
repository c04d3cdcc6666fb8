"""A spec's layers and connections as one vector of weights, and back again."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.base.errors import PdpsimError, counted, quoted
from pdpsim.engine import BIAS, THRESHOLD_AT_TIE, Units, Wiring, start_draws
from pdpsim.spec.document import Document, Keys
from pdpsim.spec.schema import ConnectionSpec, LayerSpec, Settling, Spec
from pdpsim.spec.values import NO_SELF


class WeightBlock(NamedTuple):
    """A connection's weights, or a layer's biases."""

    sender: str | None  # None: the bias unit
    receiver: str
    span: slice
    shape: tuple[int, int]  # (receivers, senders)

    @property
    def name(self) -> str:
        return f"{self.sender or 'bias'}->{self.receiver}"

    def of(self, vector: NDArray[Any]) -> NDArray[Any]:
        return vector[self.span].reshape(self.shape)


class Traits(NamedTuple):
    """What a spec says of each weight."""

    start: Floats  # NaN: random
    exists: Flags
    free: Flags
    low: Floats
    high: Floats
    label: NDArray[np.object_]


@dataclass(frozen=True, eq=False)
class Network:
    blocks: tuple[WeightBlock, ...]  # by receiver, its biases first
    wiring: Wiring
    start: Floats
    exists: Flags
    labels: NDArray[np.object_]  # by which weights are tied; "" for one that is not
    competitors: tuple[str, ...]  # layers whose random weights are positive, in rows that sum to 1

    @property
    def parameter_count(self) -> int:
        """A symmetric weight is one, though it acts both ways."""
        return int((self.exists & (self.wiring.mirror >= np.arange(len(self.exists)))).sum())

    def into(self, layer: str) -> list[WeightBlock]:
        return [block for block in self.blocks if block.receiver == layer]

    def out_of(self, layer: str) -> list[WeightBlock]:
        return [block for block in self.blocks if block.sender == layer]

    def weights(self, vector: Floats) -> dict[str, Floats]:
        return {block.name: block.of(vector) + 0.0 for block in self.blocks if block.sender}

    def biases(self, vector: Floats) -> dict[str, Floats]:
        return {b.receiver: vector[b.span] + 0.0 for b in self.blocks if b.sender is None}

    def start_weights(self, seeds: Ints, init_range: float) -> Floats:
        """(seed, weight). A random weight is drawn from the part of the range that it may take."""
        draws = start_draws(seeds, self.wiring.tied_to)
        low, high = (
            np.clip(r, self.wiring.low, self.wiring.high) for r in (-init_range, init_range)
        )
        weights = np.where(np.isnan(self.start), low + (high - low) * draws, self.start)
        for layer in self.competitors:
            places = np.hstack(
                [b.of(np.arange(len(self.start))) for b in self.into(layer) if b.sender]
            )
            random = draws[:, places] * np.isnan(self.start[places])
            given = np.nan_to_num(self.start[places])
            left = np.maximum(0, 1 - given.sum(axis=1, keepdims=True))
            weights[:, places] = given + left * random / random.sum(axis=2, keepdims=True).clip(
                1e-300
            )
        return weights


def build_network(spec: Spec, document: Document) -> Network:
    blocks: list[WeightBlock] = []
    traits: list[Traits] = []

    def add(sender: str | None, receiver: str, found: Traits) -> None:
        first = blocks[-1].span.stop if blocks else 0
        span = slice(first, first + found.start.size)
        blocks.append(WeightBlock(sender, receiver, span, found.start.shape))
        traits.append(found)

    for name, layer in spec.layers.items():
        if layer.has_bias:
            add(None, name, bias_traits(layer, document))
        for index, c in enumerate(spec.connections):
            for sender in (sender for sender, receiver in c.pathways if receiver == name):
                shape = (spec.layers[c.to].size, spec.layers[c.from_].size)
                found = connection_traits(c, shape, document, ("connections", index))
                add(sender, name, found if name == c.to else Traits._make(each.T for each in found))
    whole = Traits(
        *(np.concatenate([t.ravel() for t in kind]) for kind in zip(*traits, strict=True))
    )
    numbers = {None: 0} | {name: number for number, name in enumerate(spec.layers, 1)}
    layers = (
        Units(BIAS, 1),
        *(units_of(layer, numbers, spec.settling) for layer in spec.layers.values()),
    )
    connections = tuple((numbers[block.sender], numbers[block.receiver]) for block in blocks)
    tied_to = tie_groups(whole, document.where("connections"))
    mirror = mirror_images(spec, blocks, whole.exists)
    tied_to = np.minimum(tied_to, tied_to[mirror])
    wiring = Wiring(layers, connections, whole.free, whole.low, whole.high, tied_to, mirror)
    competitors = tuple(name for name, u in spec.layers.items() if u.kind.wins and spec.competes)
    return Network(tuple(blocks), wiring, whole.start, whole.exists, whole.label, competitors)


def mirror_images(spec: Spec, blocks: list[WeightBlock], exists: Flags) -> Ints:
    places, by_ends = np.arange(len(exists)), {(b.sender, b.receiver): b for b in blocks}
    mirror = places.copy()
    for sender, receiver in (way for c in spec.connections if c.symmetric for way in c.pathways):
        by_ends[sender, receiver].of(mirror)[:] = by_ends[receiver, sender].of(places).T
    return np.where(exists, mirror, places)


def units_of(layer: LayerSpec, numbers: dict[Any, int], settling: Settling | None) -> Units:
    kind = THRESHOLD_AT_TIE if layer.fires_at_tie else layer.activation
    source = numbers[layer.copy]
    units = Units(layer.role, layer.size, kind, layer.temperature, source, layer.decay, layer.start)
    dynamics, (floor, ceiling) = layer.kind.dynamics, layer.bounds
    if layer.range and not dynamics:
        units = units._replace(low=floor, high=ceiling)
    if not settling:
        return units
    istr, gamma, estr = settling.strengths(layer)
    units = units._replace(
        floor=floor, ceiling=ceiling, rest=layer.resting_act, leak=layer.leak_in_use
    )
    return units._replace(external=layer.external, istr=istr, gamma=gamma, estr=estr)


def fitted(
    document: Document, keys: Keys, shape: tuple[int, int], key: str, value: Any, default: Any
) -> NDArray[Any]:
    """A value for each weight. A flat list will do where there is one row, or one column."""
    value = np.array(default, dtype=object if default == "" else None) if value is None else value
    if value.ndim == 1 and 1 in shape and value.size == max(shape):
        value = value.reshape(shape)
    if value.ndim == 0 or value.shape == shape:
        return np.broadcast_to(value, shape)
    needed = f"{counted(shape[0], 'row')} of {shape[1]} (a row per receiver, a column per sender)"
    needed = f"{counted(shape[0], 'value')}, one per unit" if keys[0] == "layers" else needed
    found = " by ".join(map(str, value.shape))
    remedy = (
        "Swap its rows and columns."
        if value.shape == shape[::-1]
        else "Write decimals with a point."
    )
    raise PdpsimError(
        f"{key} needs {needed}, but has {found}. {remedy}", document.where(*keys, key)
    )


def limits_of(
    fit: Any, key: str, bounds: Iterable[Any] | None, where: str
) -> tuple[Floats, Floats]:
    low, high = bounds or (None, None)
    low, high = fit(key, low, -np.inf), fit(key, high, np.inf)
    if (low > high).any():
        raise PdpsimError(f"{key} has a min above its max. Write [min, max].", where)
    return low, high


def bias_traits(layer: LayerSpec, document: Document) -> Traits:
    keys = ("layers", layer.name)
    fit = partial(fitted, document, keys, (layer.size, 1))
    key, sign = ("bias", 1) if layer.threshold is None else ("threshold", -1)
    given = getattr(layer, key)
    return Traits(
        sign * fit(key, None if given is True else given, np.nan),
        np.ones((layer.size, 1), dtype=bool),
        ~fit("frozen_bias", layer.frozen_bias, False),
        *limits_of(fit, "bias_limits", layer.bias_limits, document.where(*keys, "bias_limits")),
        fit("bias_tied", layer.bias_tied, ""),
    )


def connection_traits(
    c: ConnectionSpec, shape: tuple[int, int], document: Document, keys: Keys
) -> Traits:
    fit = partial(fitted, document, keys, shape)
    if isinstance(c.links, str) and shape[0] != shape[1]:
        message = f"{c.links} needs layers of one size, not {shape[1]} and {shape[0]}."
        raise PdpsimError(message, document.where(*keys, "links"))
    if isinstance(c.links, str):
        exists = np.eye(shape[0], dtype=bool) ^ (c.links == NO_SELF)
    else:
        exists = fit("links", c.links, True)
    traits = Traits(
        np.where(exists, fit("weights", c.weights, np.nan), 0.0),
        exists,
        exists & ~fit("frozen", c.frozen, False),
        *limits_of(fit, "limits", c.limits, document.where(*keys, "limits")),
        fit("tied", c.tied, ""),
    )
    if c.symmetric and c.from_ == c.to:
        for values, key in zip(
            traits, ("weights", "links", "frozen", "limits", "limits", "tied"), strict=True
        ):
            if (
                differs := np.argwhere(
                    (values != values.T) & ((values == values) | (values.T == values.T))
                )
            ).size:
                row, column = differs[0] + 1
                raise PdpsimError(
                    f"this connection is symmetric, but its {key} differ between row {row}, column"
                    f" {column} and row {column}, column {row}. Make them alike.",
                    document.where(*keys, key),
                )
    return traits


def tie_groups(traits: Traits, where: str) -> Ints:
    """For each weight, the first of those that it is tied to. They share one start and limits."""
    tied_to = np.arange(len(traits.start))
    groups: dict[str, list[int]] = {}
    for index in np.flatnonzero(traits.exists & traits.label.astype(bool)):
        groups.setdefault(traits.label[index], []).append(int(index))
    for label, members in groups.items():
        starts = {value for value in traits.start[members] if not np.isnan(value)}
        low, high = traits.low[members].max(), traits.high[members].min()
        for fault, found in (
            ("start at different values", len(starts) > 1),
            ("are only partly frozen", len(set(traits.free[members])) > 1),
            ("have limits that do not overlap", low > high),
        ):
            if found:
                message = f"the weights tied as {quoted(label)} {fault}. Make them alike."
                raise PdpsimError(message, where)
        tied_to[members] = members[0]
        traits.start[members] = starts.pop() if starts else np.nan
        traits.low[members], traits.high[members] = low, high
    return tied_to
