"""Softmax, whose units depend on one another: act = e**net / sum(e**net) over the layer."""

from pdpsim.engine.backend.packs import like, set_unit, unit, where
from pdpsim.engine.build.plan import OUTPUT, Layer
from pdpsim.engine.build.state import State
from pdpsim.engine.equations.elementary import exp
from pdpsim.engine.loops.products import units_of
from pdpsim.engine.loops.targets import learning_target, unless_ignored


def normalise(layer: Layer, state: State, row: int) -> None:
    """Turn the net inputs, which `act` holds so far, into shares of 1."""
    act = units_of(state.act, layer, row)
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


def couple_deltas(layer: Layer, state: State, row: int) -> None:
    """Finish deltas that hold error / temperature so far.

    Squared error, or a hidden layer:   delta = act * (error - sum(error * act))
    Cross-entropy:                      delta = target - act * sum(target)
    """
    acts, deltas = units_of(state.act, layer, row), units_of(state.delta, layer, row)
    summed = like(unit(acts, 0), 0.0)
    for j in range(0, layer.padded, state.width):
        if state.plan.cross_entropy and layer.role == OUTPUT:
            target = learning_target(state, layer.start + row * layer.padded + j)
            deltas[j] = unless_ignored(state, target, target) / layer.temperature
        else:
            deltas[j] = deltas[j] * acts[j]
    for j in range(layer.size):
        summed = summed + unit(deltas, j)
    for j in range(0, layer.padded, state.width):
        deltas[j] = deltas[j] - acts[j] * summed
