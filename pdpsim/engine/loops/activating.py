"""Turning net input into activation, for units that do not build on their last activation."""

from math import inf

from pdpsim.engine.backend.packs import (
    Pack,
    Packs,
    any_lane,
    any_unit,
    in_lane,
    lane_value,
    like,
    pick,
    set_lane_value,
    unit,
    where,
)
from pdpsim.engine.equations.activation_functions import FUNCTIONS, tie_margin
from pdpsim.engine.equations.randomness import branch, uniform
from pdpsim.engine.loops.order import layer_key, phase_key
from pdpsim.engine.loops.softmax import normalise
from pdpsim.engine.loops.units import fill, tempered, units_of
from pdpsim.engine.planning.plan import Layer, Step
from pdpsim.engine.planning.state import State


def activate(layer: Layer, state: State, step: Step, pattern: int, act: Packs) -> None:
    """Set act = f(net) for a layer, in one of the patterns that go side by side in this step."""
    net = units_of(state.net, layer, step.row + pattern)
    for j in range(0, layer.padded, state.width):
        act[j] = activation_of(layer, state, net[j])
    if layer.is_normalised:
        normalise(layer, state, act)
    if layer.wins:
        choose_winners(layer, state, net, act)
    if layer.fires and (step.learns or state.plan.settles):
        fire_at_random(layer, state, step, pattern, act)
    if has_own_levels(layer):
        for j in range(0, layer.padded, state.width):
            act[j] = as_low_or_high(layer, act[j])


def activation_of(layer: Layer, state: State, net: Pack) -> Pack:
    """Return f(net / temperature). For a stochastic unit, that is the chance that it fires."""
    if state.plan.settles and layer.fires:
        net = net * (layer.high - layer.low)  # what the goodness gains if the unit is high
    if state.plan.settles and state.plan.settling.anneals:
        temperatures = state.work.schedule.temperatures
        cycle = min(int(in_lane(state.clock, 0)), len(temperatures) - 1)  # the last one holds
        net = net / float(temperatures[cycle])
    else:
        net = tempered(layer, net)
    return pick(FUNCTIONS, layer.activation, net)


def has_own_levels(layer: Layer) -> bool:
    """True if the layer's units are binary, with other values than 0 and 1."""
    return layer.low != 0.0 or layer.high != 1.0


def as_low_or_high(layer: Layer, fired: Pack) -> Pack:
    """Return the layer's `high` value for a unit that is 1, and its `low` for one that is 0."""
    return where(fired > 0.0, like(fired, layer.high), layer.low)


def fire_at_random(layer: Layer, state: State, step: Step, pattern: int, act: Packs) -> None:
    """Turn each probability in `act` into 1 or 0, by a random draw."""
    for lane in range(state.lanes):
        key = layer_key(layer, state, lane, step.position + pattern)
        if state.plan.settles:
            key = branch(phase_key(state, step, key), step.cycle + 1)
        for j in range(layer.size):
            set_lane_value(act, j, lane, 1.0 if uniform(key, j) < lane_value(act, j, lane) else 0.0)


def choose_winners(layer: Layer, state: State, net: Packs, act: Packs) -> None:
    """Set `act` to 1 for the units with the greatest net input, and to 0 for the rest.

    In a tie, the first unit wins.
    """
    fill(act, layer.padded, state, 0.0)
    for _ in range(layer.winners):
        to_beat = like(unit(net, 0), -inf)
        winner = like(to_beat, 0.0)  # the winner's number, in each lane
        for first in range(0, layer.padded, state.width):
            if state.width > 1 and not any_unit(tempered(layer, net[first]) > to_beat):
                continue
            for j in range(first, min(first + state.width, layer.size)):
                value = tempered(layer, unit(net, j))
                is_greater = (value > to_beat) & (unit(act, j) == 0.0)
                if state.width > 1 and not any_lane(is_greater):  # most are not
                    continue
                margin = like(value, tie_margin(value))
                if state.plan.maps:  # distances may be of any size, so a tie is a share of them
                    margin = margin * abs(value)
                to_beat = where(is_greater, value + margin, to_beat)
                winner = where(is_greater, like(winner, j), winner)
        for lane in range(state.lanes):
            set_lane_value(act, int(in_lane(winner, lane)), lane, 1.0)
