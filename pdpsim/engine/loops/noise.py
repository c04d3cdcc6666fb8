"""Gaussian noise on a layer's net input, drawn afresh in each step."""

from pdpsim.engine.backend.packs import Pack, like, set_lane_value
from pdpsim.engine.equations.randomness import branch, gaussian
from pdpsim.engine.loops.order import NET_NOISE, layer_key, phase_key
from pdpsim.engine.loops.units import clear, units_of
from pdpsim.engine.planning.plan import PRIMING, Layer, Step
from pdpsim.engine.planning.state import State


def draw_noise(layer: Layer, state: State, step: Step, pattern: int) -> None:
    """Fill in a layer's `net_noise`, for one of the patterns that go side by side in this step.

    Priming has none: it goes all the way at once, so nothing would smooth its noise.
    """
    row = step.row + pattern
    if not step.noisy or step.cycle == PRIMING:
        clear(state.net_noise, layer, state, row, 1)
        return
    noise = units_of(state.net_noise, layer, row)
    for lane in range(state.lanes):
        key = branch(layer_key(layer, state, lane, step.position + pattern), NET_NOISE)
        key = branch(phase_key(state, step, key), step.cycle)
        for j in range(layer.size):
            set_lane_value(noise, j, lane, layer.noise * gaussian(branch(key, j)))


def noise_of(layer: Layer, state: State, row: int, j: int) -> Pack:
    """Return the noise that was drawn for unit j, which is 0 if its layer has none."""
    if state.plan.has_net_noise and layer.is_noisy:
        return units_of(state.net_noise, layer, row)[j]
    return like(state.net[0], 0.0)


def add_noise(layer: Layer, state: State, row: int) -> None:
    """Add the noise that was drawn to a layer's net input, in a net that does not settle."""
    net = units_of(state.net, layer, row)
    for j in range(0, layer.padded, state.width):
        net[j] += noise_of(layer, state, row, j)
