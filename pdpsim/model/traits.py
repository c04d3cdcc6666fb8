"""What a spec says of each weight: its start, whether it exists and learns, its limits and ties."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.base.errors import PdpsimError, counted, quoted
from pdpsim.spec.document import Document, Keys
from pdpsim.spec.schema import ConnectionSpec, LayerSpec
from pdpsim.spec.values import NO_SELF

Shape = tuple[int, int]  # (receivers, senders)

NO_LABEL = np.array("", dtype=object)
KEYS_OF_TRAITS = ("weights", "links", "frozen", "limits", "limits", "tied")  # in a connection


class Traits(NamedTuple):
    """Arrays of one shape, with a value for each weight of a block, or of a whole net."""

    start: Floats  # NaN: random
    exists: Flags
    free: Flags  # it exists, and is not frozen
    low: Floats
    high: Floats
    label: NDArray[np.object_]  # weights with the same label are tied; "" is no label

    def transposed(self) -> "Traits":
        return Traits._make(matrix.T for matrix in self)

    @staticmethod
    def joined(blocks: Sequence["Traits"]) -> "Traits":
        """Return the traits of several blocks as flat arrays, with one block after another."""
        by_trait = zip(*blocks, strict=True)
        return Traits._make(np.concatenate([m.ravel() for m in matrices]) for matrices in by_trait)


def bias_traits(layer: LayerSpec, document: Document) -> Traits:
    """Return the traits of a layer's biases, as matrices of one column."""
    keys = ("layers", layer.name)
    shape = (layer.size, 1)
    key = "bias" if layer.threshold is None else "threshold"
    given = getattr(layer, key)
    if given is True:  # it has biases, but the spec does not give their values
        given = None
    start = for_each_weight(document, (*keys, key), shape, given, np.nan)
    if key == "threshold":
        start = -1 * start
    frozen = for_each_weight(document, (*keys, "frozen_bias"), shape, layer.frozen_bias, False)
    low, high = limits_of(document, (*keys, "bias_limits"), shape, layer.bias_limits)
    label = for_each_weight(document, (*keys, "bias_tied"), shape, layer.bias_tied, NO_LABEL)
    return Traits(start, np.ones(shape, dtype=bool), ~frozen, low, high, label)


def connection_traits(
    connection: ConnectionSpec, shape: Shape, document: Document, keys: Keys
) -> Traits:
    """Return the traits of a connection's weights. `keys` is the way to it in the document."""
    exists = links_of(document, (*keys, "links"), shape, connection.links)
    start = for_each_weight(document, (*keys, "weights"), shape, connection.weights, np.nan)
    frozen = for_each_weight(document, (*keys, "frozen"), shape, connection.frozen, False)
    low, high = limits_of(document, (*keys, "limits"), shape, connection.limits)
    label = for_each_weight(document, (*keys, "tied"), shape, connection.tied, NO_LABEL)
    traits = Traits(np.where(exists, start, 0.0), exists, exists & ~frozen, low, high, label)
    if connection.symmetric and connection.from_ == connection.to:
        check_symmetric(traits, document, keys)
    return traits


def for_each_weight(
    document: Document, keys: Keys, shape: Shape, given: NDArray[Any] | None, default: Any
) -> NDArray[Any]:
    """Return a matrix of this shape, from what the key at `keys` gives, or else from a default.

    One value stands for all. A flat list will do where there is one row, or one column.
    """
    values = np.asarray(default) if given is None else given
    if values.ndim == 1 and 1 in shape and values.size == max(shape):
        values = values.reshape(shape)
    if values.ndim == 0 or values.shape == shape:
        return np.broadcast_to(values, shape)
    rows, columns = shape
    if keys[0] == "layers":
        needed = f"{counted(rows, 'value')}, one per unit"
    else:
        needed = f"{counted(rows, 'row')} of {columns} (a row per receiver, a column per sender)"
    found = " by ".join(map(str, values.shape))
    if values.shape == (columns, rows):
        remedy = "Swap its rows and columns."
    else:
        remedy = "Write decimals with a point."  # [0,5] is two values
    message = f"{keys[-1]} needs {needed}, but has {found}."
    raise PdpsimError(f"{message} {remedy}", document.where(*keys))


def links_of(
    document: Document, keys: Keys, shape: Shape, links: str | float | Flags | None
) -> Flags:
    """Return which of a connection's weights can exist. If a share is to be drawn, they all can."""
    if isinstance(links, float):
        links = None
    if not isinstance(links, str):
        return for_each_weight(document, keys, shape, links, True)
    receivers, senders = shape
    if receivers != senders:
        message = f"{links} needs layers of one size, not {senders} and {receivers}."
        raise PdpsimError(message, document.where(*keys))
    diagonal = np.eye(receivers, dtype=bool)
    return ~diagonal if links == NO_SELF else diagonal


def limits_of(
    document: Document, keys: Keys, shape: Shape, limits: tuple[Floats, Floats] | None
) -> tuple[Floats, Floats]:
    """Return the least and the greatest value that each weight may take."""
    given_low, given_high = limits or (None, None)
    low = for_each_weight(document, keys, shape, given_low, -np.inf)
    high = for_each_weight(document, keys, shape, given_high, np.inf)
    if (low > high).any():
        message = f"{keys[-1]} has a min above its max. Write [min, max]."
        raise PdpsimError(message, document.where(*keys))
    return low, high


def check_symmetric(traits: Traits, document: Document, keys: Keys) -> None:
    """Check that a layer's symmetric connection to itself says the same of both ways of a link."""
    for matrix, key in zip(traits, KEYS_OF_TRAITS, strict=True):
        differs = matrix != matrix.T
        if key == "weights":  # two random starts agree, though NaN differs from itself
            differs &= ~(np.isnan(matrix) & np.isnan(matrix.T))
        if differs.any():
            row, column = np.argwhere(differs)[0] + 1
            raise PdpsimError(
                f"this connection is symmetric, but its {key} differ between row {row}, column"
                f" {column} and row {column}, column {row}. Make them alike.",
                document.where(*keys, key),
            )


def tie_groups(traits: Traits, where: str) -> Ints:
    """Return, for each weight, the first of those that it is tied to, or else itself.

    The traits are changed, so that the members of a group have one start and the same limits.
    """
    groups: dict[str, list[int]] = {}
    for index in np.flatnonzero(traits.exists & traits.label.astype(bool)):
        groups.setdefault(traits.label[index], []).append(int(index))
    tied_to = np.arange(len(traits.start))
    for label, members in groups.items():
        starts = {value for value in traits.start[members] if not np.isnan(value)}
        low = traits.low[members].max()
        high = traits.high[members].min()
        if len(starts) > 1:
            raise tie_error(label, "start at different values", where)
        if len(set(traits.free[members])) > 1:
            raise tie_error(label, "are only partly frozen", where)
        if low > high:
            raise tie_error(label, "have limits that do not overlap", where)
        tied_to[members] = members[0]
        traits.start[members] = starts.pop() if starts else np.nan
        traits.low[members] = low
        traits.high[members] = high
    return tied_to


def tie_error(label: str, fault: str, where: str) -> PdpsimError:
    return PdpsimError(f"the weights tied as {quoted(label)} {fault}. Make them alike.", where)
