"""Softmax, whose units depend on one another: act = e**net / sum(e**net) over the layer."""

from pdpsim.engine.backend.packs import Packs, like, set_unit, unit, where
from pdpsim.engine.equations.elementary import exp
from pdpsim.engine.planning.plan import Layer
from pdpsim.engine.planning.state import State


def normalise(layer: Layer, state: State, act: Packs) -> None:
    """Turn the net inputs, which `act` holds so far, into shares of 1."""
    greatest = unit(act, 0)
    for j in range(1, layer.size):
        greatest = where(unit(act, j) > greatest, unit(act, j), greatest)
    for j in range(0, layer.padded, state.width):
        act[j] = exp(act[j] - greatest)  # less the greatest, so that no unit overflows
    summed = like(greatest, 0.0)
    for j in range(layer.size):
        summed = summed + unit(act, j)
    for j in range(0, layer.padded, state.width):
        act[j] = act[j] / summed
    for j in range(layer.size, layer.padded):
        set_unit(act, j, 0.0)


def couple_errors(layer: Layer, state: State, act: Packs, deltas: Packs) -> None:
    """From errors, which `deltas` holds so far: delta = act * (error - sum(error * act))"""
    for j in range(0, layer.padded, state.width):
        deltas[j] = deltas[j] * act[j]
    subtract_shares(layer, state, act, deltas)


def subtract_shares(layer: Layer, state: State, act: Packs, values: Packs) -> None:
    """value -= act * sum(values). For cross-entropy, that turns the targets into the deltas."""
    summed = like(unit(act, 0), 0.0)
    for j in range(layer.size):
        summed = summed + unit(values, j)
    for j in range(0, layer.padded, state.width):
        values[j] = values[j] - act[j] * summed
