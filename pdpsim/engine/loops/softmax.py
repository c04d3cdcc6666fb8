"""Softmax, whose units depend on one another: act = e**net / sum(e**net) over the layer."""

from pdpsim.engine.backend.packs import Packs, like, set_unit, unit, where
from pdpsim.engine.equations.elementary import exp
from pdpsim.engine.planning.plan import Layer
from pdpsim.engine.planning.state import State


def normalise(layer: Layer, state: State, act: Packs) -> None:
    """Replace the net inputs in `act` by their softmax, which sums to 1."""
    greatest = unit(act, 0)
    for j in range(1, layer.size):
        greatest = where(unit(act, j) > greatest, unit(act, j), greatest)
    for j in range(0, layer.padded, state.width):
        act[j] = exp(act[j] - greatest)  # the subtraction keeps any unit from overflowing
    summed = like(greatest, 0.0)
    for j in range(layer.size):
        summed = summed + unit(act, j)
    for j in range(0, layer.padded, state.width):
        act[j] = act[j] / summed
    for j in range(layer.size, layer.padded):
        set_unit(act, j, 0.0)  # padding has no share


def couple_errors(layer: Layer, state: State, act: Packs, deltas: Packs) -> None:
    """Replace the errors in `deltas` by delta = act * (error - sum(error * act))."""
    for j in range(0, layer.padded, state.width):
        deltas[j] = deltas[j] * act[j]
    subtract_shares(layer, state, act, deltas)


def subtract_shares(layer: Layer, state: State, act: Packs, values: Packs) -> None:
    """Subtract act * sum(values) from each value.

    For cross-entropy, that turns the targets into the deltas.
    """
    summed = like(unit(act, 0), 0.0)
    for j in range(layer.size):
        summed = summed + unit(values, j)
    for j in range(0, layer.padded, state.width):
        values[j] = values[j] - act[j] * summed
