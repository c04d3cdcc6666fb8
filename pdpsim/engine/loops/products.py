"""The three products of a connection: for the net input, the senders' error, and the gradient.

weights[i * stride + j] is the weight from sender i to receiver j. Each product is over one or more
rows of units, and the senders' rows begin at `sent_row`. A product over many rows goes to BLAS. One
over a few goes through these loops, a pack of receivers at a time.
"""

from pdpsim.engine.backend.packs import (
    Block,
    Packs,
    add_product,
    any_lane,
    like,
    totals,
    unit,
    view,
    where,
)
from pdpsim.engine.equations.optimizers.momentum import weight_change
from pdpsim.engine.loops.sparse import catch_up, fall_behind, listed_senders, sender_at
from pdpsim.engine.loops.units import units_of
from pdpsim.engine.loops.update import lrate_of, make_change
from pdpsim.engine.planning.plan import NO_EXTERNAL, Connection, Layer, Step
from pdpsim.engine.planning.state import State

LEAST_BLAS_ROWS = 4


def unit_block(values: Packs, layer: Layer, rows: int) -> Block:
    """Return so many rows of a layer's values as a matrix for BLAS: (row, unit)."""
    return Block(values, rows, layer.size, layer.padded)


def weight_block(values: Packs, c: Connection) -> Block:
    """Return a connection's weights, or its gradient, as a matrix for BLAS: (sender, receiver)."""
    return Block(view(values, c.start), c.sender.size, c.receiver.size, c.receiver.padded)


def suits_blas(c: Connection, rows: int) -> bool:
    """True if BLAS is quicker than the loops here, for a product over so many rows."""
    return rows >= LEAST_BLAS_ROWS and c.sender.size > 1 and not c.sparse


def add_net_input(c: Connection, state: State, step: Step, sent_row: int, sums: Packs) -> None:
    """Add sum(weight * sender) to each receiver's value in `sums`."""
    if state.plan.blas and suits_blas(c, step.rows):
        act = unit_block(units_of(state.act, c.sender, sent_row), c.sender, step.rows)
        net = unit_block(sums, c.receiver, step.rows)
        add_product(net, act, False, weight_block(state.weights, c), False)
        return
    weights = view(state.weights, c.start)
    stride = c.receiver.padded
    for r in range(step.rows):
        sent = units_of(state.act, c.sender, sent_row + r)
        nets = view(sums, r * stride)
        if state.width > 1 and c.sparse:
            first, end = listed_senders(c, state, step, r)
            for place in range(first, end):
                i = sender_at(state, place)
                if step.learns:  # in a test, every sender caught up at the end of the last epoch
                    catch_up(c, state, i)
                for j in range(0, stride, state.width):
                    nets[j] += weights[i * stride + j] * unit(sent, i)
        else:
            for j in range(0, stride, state.width):
                summed = nets[j]
                for i in range(c.sender.size):
                    summed = summed + weights[i * stride + j] * unit(sent, i)
                nets[j] = summed


def add_split_input(c: Connection, state: State, sent_row: int, row: int) -> None:
    """Add weight * sender, for the senders above 0, to receivers that split their input.

    What positive weights carry goes to `net`, and what negative ones carry goes to `inhibition`.
    """
    weights = view(state.weights, c.start)
    stride = c.receiver.padded
    sent = units_of(state.act, c.sender, sent_row)
    nets = units_of(state.net, c.receiver, row)
    inhibitions = units_of(state.inhibition, c.receiver, row)
    for i in range(c.sender.size):
        sender = unit(sent, i)
        if any_lane(sender > 0.0):
            for j in range(0, stride, state.width):
                carried = weights[i * stride + j] * where(sender > 0.0, sender, 0.0)
                excitation = where(carried > 0.0, carried, 0.0)
                nets[j] += excitation
                inhibitions[j] += carried - excitation


def pass_error_back(c: Connection, state: State, step: Step, sent_row: int) -> None:
    """Add sum(delta * weight), over the receivers, to each sender's error."""
    if state.plan.blas and suits_blas(c, step.rows):
        error = unit_block(units_of(state.error, c.sender, sent_row), c.sender, step.rows)
        delta = unit_block(units_of(state.delta, c.receiver, step.row), c.receiver, step.rows)
        add_product(error, delta, False, weight_block(state.weights, c), True)
        return
    weights = view(state.weights, c.start)
    stride = c.receiver.padded
    for r in range(step.rows):
        deltas = units_of(state.delta, c.receiver, step.row + r)
        errors = units_of(state.error, c.sender, sent_row + r)
        # Each sender's sum comes out as a pack of subtotals. `totals` adds up those of a whole
        # pack of senders at once. In a narrow net a pack is one unit, and this is a plain sum.
        for first in range(0, c.sender.padded, state.width):
            for i in range(first, first + state.width):
                summed = like(deltas[0], -0.0)
                if i < c.sender.size:  # padding has no weights
                    for j in range(0, stride, state.width):
                        summed = summed + deltas[j] * weights[i * stride + j]
                state.subtotals[(i - first) * state.width] = summed
            errors[first] += totals(state.subtotals)


def add_gradient(
    c: Connection, state: State, step: Step, sent_row: int, deltas: Packs, rows: int
) -> None:
    """Add delta * sender to each weight's gradient, over so many rows from this step's on."""
    if not c.learns:
        return
    # In an auto-associator, the Hebb rule joins one external input to another, whatever the units
    # have made of them.
    joins_inputs = state.plan.associates and not state.plan.corrects_errors
    senders = state.external if joins_inputs and c.sender.external != NO_EXTERNAL else state.act
    sent = units_of(senders, c.sender, sent_row)
    if state.plan.blas and suits_blas(c, rows):
        act = unit_block(sent, c.sender, rows)
        delta = unit_block(deltas, c.receiver, rows)
        add_product(weight_block(state.gradient, c), act, True, delta, False)
        return
    gradient = view(state.gradient, c.start)
    stride = c.receiver.padded
    if state.width > 1 and c.sparse:
        for r in range(rows):
            first, end = listed_senders(c, state, step, r)
            for place in range(first, end):
                i = sender_at(state, place)
                sender = unit(sent, r * c.sender.padded + i)
                for j in range(0, stride, state.width):
                    gradient[i * stride + j] += deltas[r * stride + j] * sender
        return
    for i in range(c.sender.size):
        for j in range(0, stride, state.width):
            summed = gradient[i * stride + j]
            for r in range(rows):
                summed = summed + deltas[r * stride + j] * unit(sent, r * c.sender.padded + i)
            gradient[i * stride + j] = summed


def change_by_pattern(c: Connection, state: State, step: Step) -> None:
    """Change each weight by one pattern's delta * sender, with no gradient stored in between.

    This is the *fused* short cut, for plain momentum with an update after every pattern.
    """
    if not c.learns:
        return
    sent = units_of(state.act, c.sender, 0)
    deltas = units_of(state.delta, c.receiver, 0)
    lrate = lrate_of(c, state)
    momentum = state.momentum
    previous = state.change
    stride = c.receiver.padded
    first, end = 0, c.sender.size
    if state.width > 1 and c.sparse:
        first, end = listed_senders(c, state, step, 0)
        fall_behind(c, state, sent)
    for place in range(first, end):
        i = sender_at(state, place) if state.width > 1 and c.sparse else place
        sender = unit(sent, i)
        for j in range(0, stride, state.width):
            k = c.start + i * stride + j
            make_change(state, k, weight_change(deltas[j], sender, previous[k], lrate, momentum))
