"""Changing the weights: ties, decay, frozen weights, momentum and limits, in that order."""

import math

from pdpsim.engine.elementary import clip, flushed
from pdpsim.engine.packs import (
    Ints,
    Pack,
    cell,
    each,
    lanes_of,
    set_cell,
    set_unit,
    unit,
    where,
)
from pdpsim.engine.records import GCOR, LRATE, MOMENTUM, WEIGHT_DECAY, Connection, State
from pdpsim.engine.rules import weight_change


def update_weights(state: State, ties: Ints) -> None:
    """Apply the gradient that a batch of patterns has gathered, and clear it."""
    if state.plan.tied:
        pool_tied_gradients(state, ties)
    if state.plan.tracks_gcor:
        correlate_gradients(state)
    each(state.connections, update_connection, state)


def update_connection(c: Connection, state: State) -> None:
    if not c.learns:
        return
    lrate, momentum = unit(state.dials, LRATE), unit(state.dials, MOMENTUM)
    immediate, decays, masked, limited = (
        state.plan.immediate,
        state.plan.decays,
        c.masked,
        c.limited,
    )
    for k in range(c.start, c.start + c.sender.size * c.receiver.padded, state.width):
        gradient = state.gradient[k]
        state.gradient[k] = 0.0
        if immediate:  # the change is made, and the gradient was gathered only for gcor
            continue
        if decays:
            gradient = gradient - unit(state.dials, WEIGHT_DECAY) * state.weights[k]
        if masked:
            gradient = where(state.free[k] > 0.0, gradient, 0.0)
        change_weight(state, k, gradient, 1.0, lrate, momentum)
        if limited:
            state.weights[k] = clip(state.weights[k], state.low[k], state.high[k])


def change_weight(
    state: State, k: int, delta: Pack, sender: Pack, lrate: Pack, momentum: Pack
) -> None:
    change = weight_change(delta, sender, state.change[k], lrate, momentum)
    state.weights[k] += change
    # In a large net, a sender may be silent for thousands of patterns.
    state.change[k] = flushed(change) if state.width > 1 else change


def pool_tied_gradients(state: State, ties: Ints) -> None:
    """Give every weight of a tied group the sum of the group's gradients."""
    gradient = state.gradient
    for pair in range(len(ties)):
        member, first = ties[pair, 0], ties[pair, 1]
        set_unit(gradient, first, unit(gradient, first) + unit(gradient, member))
    for pair in range(len(ties)):
        set_unit(gradient, ties[pair, 0], unit(gradient, ties[pair, 1]))


def correlate_gradients(state: State) -> None:
    """gcor: the cosine between this update's gradient and the last one's; 0 if either is 0."""
    for lane in range(lanes_of(state.gradient)):
        product = new_square = old_square = 0.0
        for k in range(state.plan.weight_count):
            new, old = cell(state.gradient, k, lane), cell(state.previous_gradient, k, lane)
            product += new * old
            new_square += new * new
            old_square += old * old
            set_cell(state.previous_gradient, k, lane, new)
        lengths = math.sqrt(new_square) * math.sqrt(old_square)
        set_cell(state.dials, GCOR, lane, product / lengths if lengths > 0.0 else 0.0)
