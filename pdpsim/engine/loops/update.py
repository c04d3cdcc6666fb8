"""Using the gradient. In order: ties, its bound, decay, frozen weights, the optimizer, limits."""

import math

from pdpsim.engine.backend.packs import (
    Pack,
    Packs,
    any_lane,
    cell,
    each,
    like,
    pick,
    set_cell,
    set_unit,
    sqrt,
    total,
    unit,
    where,
    with_lane,
)
from pdpsim.engine.equations.elementary import clip, flushed
from pdpsim.engine.equations.optimizers import CHANGES, PREPARATIONS
from pdpsim.engine.loops.units import units_of
from pdpsim.engine.planning.plan import Connection
from pdpsim.engine.planning.state import State


def update_weights(state: State) -> None:
    """Use the gradient that a batch of patterns has gathered, and clear it."""
    if state.plan.lesioned:
        keep_cut(state, state.gradient)
    if state.plan.tied:
        pool_tied_gradients(state)
    if state.plan.tracks_gcor:
        correlate_gradients(state)
    if state.plan.uses.max_gradient:
        bound_gradient(state)
    pick(PREPARATIONS, state.plan.optimizer, state)
    each(state.plan.connections, update_connection, state)
    if state.plan.lesioned:  # an optimizer's memory, a tie or a limit may have moved them
        keep_cut(state, state.weights)
        keep_cut(state, state.change)


def keep_cut(state: State, values: Packs) -> None:
    for k in range(0, state.plan.weight_count, state.width):
        values[k] = where(state.intact[k] > 0.0, values[k], 0.0)


def update_connection(c: Connection, state: State) -> None:
    if not c.learns:
        return
    sent, deltas = units_of(state.act, c.sender, 0), units_of(state.delta, c.receiver, 0)
    for i in range(c.sender.size):
        for j in range(0, c.receiver.padded, state.width):
            k = c.start + i * c.receiver.padded + j
            if state.plan.direct:
                gradient = 0.0 + deltas[j] * unit(sent, i)  # as a sum would be: never -0
            else:
                gradient, state.gradient[k] = state.gradient[k], 0.0
            if state.plan.traces:
                state.used_gradient[k] = gradient
            if not state.plan.fused:  # or the change is made, and the gradient is only to be shown
                update_weight(c, state, k, gradient)


def update_weight(c: Connection, state: State, k: int, gradient: Pack) -> None:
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
    if state.plan.associates and state.plan.halves:
        for k in range(0, state.plan.weight_count, state.width):
            gradient[k] = gradient[k] * state.share[k]
    for pair in range(len(ties)):
        member, first = ties[pair, 0], ties[pair, 1]
        set_unit(gradient, first, unit(gradient, first) + unit(gradient, member))
    for pair in range(len(ties)):
        set_unit(gradient, ties[pair, 0], unit(gradient, ties[pair, 1]))


def bound_gradient(state: State) -> None:
    """Shorten the whole gradient to `max_gradient`, if it is longer."""
    state.gradient_length = like(state.max_gradient, 0.0)
    each(state.plan.connections, add_squares, state)
    state.gradient_length = sqrt(state.gradient_length)
    excess = state.gradient_length / state.max_gradient
    if any_lane(excess > 1.0):
        divisor = where(excess > 1.0, excess, 1.0)
        for k in range(0, state.plan.weight_count, state.width):
            state.gradient[k] = state.gradient[k] / divisor


def add_squares(c: Connection, state: State) -> None:
    """To `gradient_length`, for the weights that learn."""
    if not c.learns:
        return
    squares = like(state.gradient[0], 0.0)
    for k in range(c.start, c.start + c.sender.size * c.receiver.padded, state.width):
        square = state.gradient[k] * state.gradient[k]
        squares += where(state.free[k] > 0.0, square, 0.0) if c.masked else square
    state.gradient_length += total(squares)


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
