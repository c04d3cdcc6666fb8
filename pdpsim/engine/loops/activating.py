"""From net input to activation, for units that do not build on their last one."""

from pdpsim.engine.backend.packs import (
    Pack,
    Packs,
    cell,
    in_lane,
    like,
    pick,
    set_cell,
    set_unit,
    unit,
    where,
)
from pdpsim.engine.equations.activations import FUNCTIONS, tie_margin
from pdpsim.engine.equations.randomness import branch, uniform
from pdpsim.engine.loops.order import layer_key
from pdpsim.engine.loops.softmax import normalise
from pdpsim.engine.loops.units import tempered, units_of
from pdpsim.engine.planning.plan import Layer, Step
from pdpsim.engine.planning.state import State


def activate(layer: Layer, state: State, step: Step, pattern: int, act: Packs) -> None:
    """act = f(net)"""
    net = units_of(state.net, layer, step.row + pattern)
    for j in range(0, layer.padded, state.width):
        act[j] = function_of(layer, state, net[j])
    if layer.is_normalised:
        normalise(layer, state, act)
    if layer.wins:
        choose_winner(layer, act)
    if layer.fires and (step.learns or state.plan.settles):
        fire_at_random(layer, state, step, pattern, act)
    for j in range(0, layer.padded if has_range(layer) else 0, state.width):
        act[j] = in_range(layer, act[j])


def function_of(layer: Layer, state: State, net: Pack) -> Pack:
    """For a stochastic unit, the chance that it fires."""
    if state.plan.settles and layer.fires:
        net = net * (layer.high - layer.low)
    if state.plan.settles and state.plan.settling.anneals:
        temperatures = state.work.schedule.temperatures
        net = net / float(temperatures[min(int(in_lane(state.clock, 0)), len(temperatures) - 1)])
    else:
        net = tempered(layer, net)
    return pick(FUNCTIONS, layer.activation, net)


def has_range(layer: Layer) -> bool:
    return layer.low != 0.0 or layer.high != 1.0


def in_range(layer: Layer, fired: Pack) -> Pack:
    return where(fired > 0.0, like(fired, layer.high), layer.low)


def fire_at_random(layer: Layer, state: State, step: Step, pattern: int, act: Packs) -> None:
    """Turn each probability into 1 or 0."""
    for lane in range(state.lanes):
        key = layer_key(layer, state, lane, step.position + pattern)
        if state.plan.settles:
            key = branch(key, step.cycle + 1)
        for j in range(layer.size):
            set_cell(act, j, lane, 1.0 if uniform(key, j) < cell(act, j, lane) else 0.0)


def choose_winner(layer: Layer, act: Packs) -> None:
    """Turn the net inputs, which `act` holds so far, into one 1. In a tie the first wins."""
    greatest = unit(act, 0)
    winner = like(greatest, 0.0)
    for j in range(1, layer.size):
        is_greater = unit(act, j) > greatest + tie_margin(greatest)
        greatest = where(is_greater, unit(act, j), greatest)
        winner = where(is_greater, like(winner, j), winner)
    for j in range(layer.padded):
        set_unit(act, j, where(winner == j, like(winner, 1.0), 0.0))
