"""Updating the weights from their gradient.

In order: tied weights pool their gradients, the gradient's length is bounded, decay is worked out,
frozen weights are masked, the optimizer gives the change, and limits clip the weights.
"""

import math

from pdpsim.engine.backend.packs import (
    Pack,
    Packs,
    any_lane,
    each,
    lane_value,
    like,
    pick,
    set_lane_value,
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
    """Change the weights by the gradient that a batch of patterns has gathered, and clear it."""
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
    if state.plan.lesioned:  # an optimizer's memory, a tie or a limit may have moved a cut weight
        keep_cut(state, state.weights)
        keep_cut(state, state.change)


def keep_cut(state: State, values: Packs) -> None:
    """Set these values to 0 for each weight that a lesion has cut."""
    for k in range(0, state.plan.weight_count, state.width):
        values[k] = where(state.intact[k] > 0.0, values[k], 0.0)


def lrate_of(c: Connection, state: State) -> Pack:
    """Return the learning rate of a connection's weights."""
    return state.lrate * c.lrate_factor


def update_connection(c: Connection, state: State) -> None:
    """Update each weight of a connection, if it learns."""
    if not c.learns:
        return
    sent = units_of(state.act, c.sender, 0)
    deltas = units_of(state.delta, c.receiver, 0)
    for i in range(c.sender.size):
        for j in range(0, c.receiver.padded, state.width):
            k = c.start + i * c.receiver.padded + j
            if state.plan.direct:
                # Adding to 0.0 turns -0.0 into 0.0, as a sum of gradients would.
                gradient = 0.0 + deltas[j] * unit(sent, i)
            else:
                gradient = state.gradient[k]
                state.gradient[k] = 0.0
            if state.plan.traces:
                state.used_gradient[k] = gradient
            # A fused plan has made the change already, and gathers the gradient only to show it.
            if not state.plan.fused:
                update_weight(c, state, k, gradient)


def update_weight(c: Connection, state: State, k: int, gradient: Pack) -> None:
    """Change weight k as the optimizer says, unless it is frozen, and keep it within limits."""
    decay = like(gradient, 0.0)
    if state.plan.uses.weight_decay:
        decay = state.weight_decay * state.weights[k]
    if c.masked:
        is_free = state.free[k] > 0.0
        gradient = where(is_free, gradient, 0.0)
        decay = where(is_free, decay, 0.0)
    change = pick(CHANGES, state.plan.optimizer, state, k, gradient, decay, lrate_of(c, state))
    make_change(state, k, change)
    if c.limited:
        clipped = clip(state.weights[k], state.low[k], state.high[k])
        if c.masked:  # a frozen weight keeps its value, even one outside the limits
            clipped = where(state.free[k] > 0.0, clipped, state.weights[k])
        state.weights[k] = clipped


def make_change(state: State, k: int, change: Pack) -> None:
    """Add the change to weight k, and remember it for the next update."""
    state.weights[k] += change
    # In a large net a sender may be silent for thousands of patterns, while its change dwindles.
    state.change[k] = flushed(change) if state.width > 1 else change


def pool_tied_gradients(state: State) -> None:
    """Give every weight of a tied group the sum of the group's gradients."""
    gradient = state.gradient
    ties = state.work.schedule.ties
    if (state.plan.associates or state.plan.contrasts) and state.plan.halves:
        for k in range(0, state.plan.weight_count, state.width):
            gradient[k] = gradient[k] * state.share[k]
    # The sum is made in the first weight of each group, and then copied to the other members.
    for pair in range(len(ties)):
        member, first = ties[pair, 0], ties[pair, 1]
        set_unit(gradient, first, unit(gradient, first) + unit(gradient, member))
    for pair in range(len(ties)):
        member, first = ties[pair, 0], ties[pair, 1]
        set_unit(gradient, member, unit(gradient, first))


def bound_gradient(state: State) -> None:
    """Shorten the whole gradient to `max_gradient`, if it is longer."""
    state.gradient_length = like(state.max_gradient, 0.0)
    each(state.plan.connections, add_squared_gradient, state)
    state.gradient_length = sqrt(state.gradient_length)
    excess = state.gradient_length / state.max_gradient
    if any_lane(excess > 1.0):
        divisor = where(excess > 1.0, excess, 1.0)
        for k in range(0, state.plan.weight_count, state.width):
            state.gradient[k] = state.gradient[k] / divisor


def add_squared_gradient(c: Connection, state: State) -> None:
    """Add the squared gradients of a connection's weights that learn to `gradient_length`."""
    if not c.learns:
        return
    squares = like(state.gradient[0], 0.0)
    for k in range(c.start, c.start + c.sender.size * c.receiver.padded, state.width):
        square = state.gradient[k] * state.gradient[k]
        if c.masked:
            square = where(state.free[k] > 0.0, square, 0.0)
        squares += square
    state.gradient_length += total(squares)


def correlate_gradients(state: State) -> None:
    """Set gcor to the cosine between this update's gradient and the last; 0 if either is 0."""
    for lane in range(state.lanes):
        product = new_square = old_square = 0.0
        for k in range(state.plan.weight_count):
            new = lane_value(state.gradient, k, lane)
            old = lane_value(state.previous_gradient, k, lane)
            product += new * old
            new_square += new * new
            old_square += old * old
            set_lane_value(state.previous_gradient, k, lane, new)
        lengths = math.sqrt(new_square) * math.sqrt(old_square)
        cosine = product / lengths if lengths > 0.0 else 0.0
        state.gcor = with_lane(state.gcor, lane, cosine)
