"""When a net responds, and how likely each response is, from its activations cycle by cycle.

Activations are shaped (..., cycle, unit), and the first cycle is cycle 1.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.array_types import Flags, Floats
from pdpsim.spec.schema import LayerSpec, by_layer


class Moment(NamedTuple):
    """The moment at which each pattern's response is read. Arrays begin with (pass, pattern)."""

    values: dict[str, Floats]  # by layer, what is read of each unit then
    rt: Floats | None  # the cycle; NaN if some layer never responded; None if no layer is timed
    never_responded: dict[str, Flags]  # for each timed layer
    silenced: dict[str, Flags] = {}  # by layer, the units that a lesion has silenced


def starts_of(layer: LayerSpec, silenced: Mapping[str, Flags]) -> Floats:
    """Return the activations that a layer starts from: its rest, but 0 for a silenced unit."""
    return np.where(silenced.get(layer.name, False), 0.0, layer.resting_act)


@np.errstate(all="ignore")
def running_means(
    layers: Sequence[LayerSpec], cycles: Mapping[str, Floats], silenced: Mapping[str, Flags]
) -> dict[str, Floats]:
    """Return each layer's activations as its response reads them: through a running mean.

    The layers go through the cycles side by side, which takes far fewer of NumPy's calls.
    """
    as_they_are = {layer.name: cycles[layer.name] for layer in layers}
    slow = [layer for layer in layers if layer.response.rate != 1]
    if not slow:
        return as_they_are
    rates = np.repeat([layer.response.rate for layer in slow], [layer.size for layer in slow])
    starts = [
        np.full_like(cycles[each.name][..., 0, :], starts_of(each, silenced)) for each in slow
    ]
    means = np.concatenate([cycles[layer.name] for layer in slow], axis=-1)
    before = np.concatenate(starts, axis=-1)
    # Each cycle's activations become its mean, in place: before + rate * (act - before).
    for mean in np.moveaxis(means, -2, 0):
        mean -= before
        mean *= rates
        mean += before
        before = mean
    return as_they_are | by_layer(slow, means)


def is_ready(layer: LayerSpec, means: Floats, starts: Floats) -> Any:
    """Flag each cycle in which a timed layer meets its criterion, as (..., cycle)."""
    response = layer.response
    if response.reaches is not None:
        return (means >= response.reaches).any(axis=-1)
    assert response.still is not None
    at_rest = np.full_like(means[..., 0, :], starts)[..., None, :]
    changes = np.diff(means, axis=-2, prepend=at_rest)
    return abs(changes).mean(axis=-1) < response.still


def moment_of_response(
    layers: Sequence[LayerSpec], means: Mapping[str, Floats], silenced: Mapping[str, Flags]
) -> Moment:
    """Find the cycle in which the last timed layer responds, and read every layer in it.

    If no layer is timed, or one never responds, they are read in the last cycle.
    """
    timed = [layer for layer in layers if layer.response.is_timed]
    if not timed:
        return Moment({name: values[..., -1, :] for name, values in means.items()}, None, {})
    ready = {
        each.name: is_ready(each, means[each.name], starts_of(each, silenced)) for each in timed
    }
    never_responded = {name: ~flags.any(axis=-1) for name, flags in ready.items()}
    is_late = np.any(list(never_responded.values()), axis=0)
    cycle = np.max([flags.argmax(axis=-1) for flags in ready.values()], axis=0)
    index = np.where(is_late, -1, cycle)[..., None, None]
    values = {
        name: np.take_along_axis(each, index, axis=-2)[..., 0, :] for name, each in means.items()
    }
    return Moment(values, np.where(is_late, np.nan, cycle + 1), never_responded)


@np.errstate(all="ignore")
def luce_probabilities(layer: LayerSpec, means: Floats, silenced: Mapping[str, Flags]) -> Floats:
    """Return each unit's probability in each cycle: its share of exp(scale * running mean).

    A silenced unit has no share.
    """
    assert layer.response.scale is not None
    values = layer.response.scale * means
    if layer.name in silenced:
        if silenced[layer.name].all():
            return np.zeros_like(values)
        np.copyto(values, -np.inf, where=silenced[layer.name][..., None, :])
    values -= values.max(axis=-1, keepdims=True)  # so that none overflows
    np.exp(values, out=values)
    values /= values.sum(axis=-1, keepdims=True)
    return values
