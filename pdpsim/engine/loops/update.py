"""Using the gradient: ties, decay, frozen weights, the optimizer and limits, in that order."""

import math

from pdpsim.engine.backend.packs import (
    Pack,
    cell,
    each,
    like,
    pick,
    set_cell,
    set_unit,
    unit,
    where,
    with_lane,
)
from pdpsim.engine.build.plan import Connection
from pdpsim.engine.build.state import State
from pdpsim.engine.equations.elementary import clip, flushed
from pdpsim.engine.equations.optimizers import CHANGES


def update_weights(state: State) -> None:
    """Use the gradient that a batch of patterns has gathered, and clear it."""
    if state.plan.tied:
        pool_tied_gradients(state)
    if state.plan.tracks_gcor:
        correlate_gradients(state)
    each(state.plan.connections, update_connection, state)


def update_connection(c: Connection, state: State) -> None:
    if not c.learns:
        return
    for k in range(c.start, c.start + c.sender.size * c.receiver.padded, state.width):
        gradient = state.gradient[k]
        state.gradient[k] = 0.0
        if state.plan.fused:  # the change is made, and the gradient was gathered only for gcor
            continue
        decay = like(gradient, 0.0)
        if state.plan.uses.weight_decay:
            decay = state.weight_decay * state.weights[k]
        if c.masked:
            is_free = state.free[k] > 0.0
            gradient, decay = where(is_free, gradient, 0.0), where(is_free, decay, 0.0)
        make_change(state, k, pick(CHANGES, state.plan.optimizer, state, k, gradient, decay))
        if c.limited:
            state.weights[k] = clip(state.weights[k], state.low[k], state.high[k])


def make_change(state: State, k: int, change: Pack) -> None:
    state.weights[k] += change
    # In a large net, a sender may be silent for thousands of patterns.
    state.change[k] = flushed(change) if state.width > 1 else change


def pool_tied_gradients(state: State) -> None:
    """Give every weight of a tied group the sum of the group's gradients."""
    gradient, ties = state.gradient, state.work.schedule.ties
    for pair in range(len(ties)):
        member, first = ties[pair, 0], ties[pair, 1]
        set_unit(gradient, first, unit(gradient, first) + unit(gradient, member))
    for pair in range(len(ties)):
        set_unit(gradient, ties[pair, 0], unit(gradient, ties[pair, 1]))


def correlate_gradients(state: State) -> None:
    """gcor: the cosine between this update's gradient and the last one's; 0 if either is 0."""
    for lane in range(state.lanes):
        product = new_square = old_square = 0.0
        for k in range(state.plan.weight_count):
            new, old = cell(state.gradient, k, lane), cell(state.previous_gradient, k, lane)
            product += new * old
            new_square += new * new
            old_square += old * old
            set_cell(state.previous_gradient, k, lane, new)
        lengths = math.sqrt(new_square) * math.sqrt(old_square)
        state.gcor = with_lane(state.gcor, lane, product / lengths if lengths > 0.0 else 0.0)
