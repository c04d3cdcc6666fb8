"""Softmax, whose units depend on one another: act = e**net / sum(e**net) over the layer."""

from pdpsim.engine.elementary import exp
from pdpsim.engine.packs import like, set_unit, unit, where
from pdpsim.engine.records import OUTPUT, Layer, State


def normalise(layer: Layer, state: State, rows: int) -> None:
    """Turn the net inputs, which `act` holds so far, into shares of 1."""
    act = state.act
    for first in range(layer.start, layer.start + rows * layer.padded, layer.padded):
        greatest = unit(act, first)
        for j in range(first + 1, first + layer.size):
            greatest = where(unit(act, j) > greatest, unit(act, j), greatest)
        for j in range(first, first + layer.padded, state.width):
            act[j] = exp(act[j] - greatest)  # less the greatest, so that no unit overflows
        summed = like(greatest, 0.0)
        for j in range(first, first + layer.size):
            summed = summed + unit(act, j)
        for j in range(first, first + layer.size):
            set_unit(act, j, unit(act, j) / summed)
        for j in range(first + layer.size, first + layer.padded):
            set_unit(act, j, 0.0)


def couple_deltas(layer: Layer, state: State, rows: int) -> None:
    """Finish deltas that hold error / temperature so far.

    Squared error, or a hidden layer:   delta = act * (error - sum(error * act))
    Cross-entropy:                      delta = target - act * sum(target)
    """
    cross_entropy = state.plan.cross_entropy and layer.role == OUTPUT
    for first in range(layer.start, layer.start + rows * layer.padded, layer.padded):
        summed = like(unit(state.act, first), 0.0)
        for j in range(first, first + layer.size):
            act, delta, target = unit(state.act, j), unit(state.delta, j), unit(state.target, j)
            if cross_entropy:
                weighted = where(target == target, target, 0.0) / layer.temperature
            else:
                weighted = delta * act
            set_unit(state.delta, j, weighted)
            summed = summed + weighted
        for j in range(first, first + layer.size):
            set_unit(state.delta, j, unit(state.delta, j) - unit(state.act, j) * summed)
