"""The three products of a connection: forward, backward, and outer.

weights[i * stride + j] is the weight from sender i to receiver j. Each product is over several rows
of units: the senders' from `sent_row` on. Many rows go to BLAS; a few go through these loops, a
pack of receivers at a time.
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
from pdpsim.engine.loops.sparse import catch_up, fall_behind, sender_at, senders_on
from pdpsim.engine.loops.units import units_of
from pdpsim.engine.loops.update import make_change
from pdpsim.engine.planning.plan import Connection, Layer, Step
from pdpsim.engine.planning.state import State

LEAST_BLAS_ROWS = 4


def unit_block(values: Packs, layer: Layer, rows: int) -> Block:
    return Block(values, rows, layer.size, layer.padded)


def weight_block(values: Packs, c: Connection) -> Block:
    return Block(view(values, c.start), c.sender.size, c.receiver.size, c.receiver.padded)


def suits_blas(c: Connection, rows: int) -> bool:
    return rows >= LEAST_BLAS_ROWS and c.sender.size > 1 and not c.sparse


def add_net_input(c: Connection, state: State, step: Step, sent_row: int, sums: Packs) -> None:
    """sums += sum(weight * sender)"""
    if state.plan.blas and suits_blas(c, step.rows):
        act = unit_block(units_of(state.act, c.sender, sent_row), c.sender, step.rows)
        net = unit_block(sums, c.receiver, step.rows)
        add_product(net, act, False, weight_block(state.weights, c), False)
        return
    weights, stride = view(state.weights, c.start), c.receiver.padded
    for r in range(step.rows):
        sent, nets = units_of(state.act, c.sender, sent_row + r), view(sums, r * stride)
        if state.width > 1 and c.sparse:
            first, end = senders_on(c, state, step, r)
            for place in range(first, end):
                i = sender_at(state, place)
                if step.learns:  # an epoch leaves no sender behind
                    catch_up(c, state, i)
                for j in range(0, stride, state.width):
                    nets[j] += weights[i * stride + j] * unit(sent, i)
            continue
        for j in range(0, stride, state.width):
            summed = nets[j]
            for i in range(c.sender.size):
                summed = summed + weights[i * stride + j] * unit(sent, i)
            nets[j] = summed


def add_split_input(c: Connection, state: State, sent_row: int, row: int) -> None:
    """The same, of senders above 0 alone; and what negative weights carry goes to `inhibition`."""
    weights, stride = view(state.weights, c.start), c.receiver.padded
    sent, nets = units_of(state.act, c.sender, sent_row), units_of(state.net, c.receiver, row)
    inhibitions = units_of(state.inhibition, c.receiver, row)
    for i in range(c.sender.size):
        sender = unit(sent, i)
        if any_lane(sender > 0.0):
            for j in range(0, stride, state.width):
                carried = weights[i * stride + j] * where(sender > 0.0, sender, 0.0)
                above = where(carried > 0.0, carried, 0.0)
                nets[j] += above
                inhibitions[j] += carried - above


def pass_error_back(c: Connection, state: State, step: Step, sent_row: int) -> None:
    """sender's error += sum(delta * weight)"""
    if state.plan.blas and suits_blas(c, step.rows):
        error = unit_block(units_of(state.error, c.sender, sent_row), c.sender, step.rows)
        delta = unit_block(units_of(state.delta, c.receiver, step.row), c.receiver, step.rows)
        add_product(error, delta, False, weight_block(state.weights, c), True)
        return
    weights, stride = view(state.weights, c.start), c.receiver.padded
    for r in range(step.rows):
        deltas = units_of(state.delta, c.receiver, step.row + r)
        errors = units_of(state.error, c.sender, sent_row + r)
        for first in range(0, c.sender.padded, state.width):
            for i in range(first, first + state.width):
                summed = like(deltas[0], -0.0)
                for j in range(0, stride if i < c.sender.size else 0, state.width):
                    summed = summed + deltas[j] * weights[i * stride + j]
                state.subtotals[(i - first) * state.width] = summed
            errors[first] += totals(state.subtotals)


def add_gradient(
    c: Connection, state: State, step: Step, sent_row: int, deltas: Packs, rows: int
) -> None:
    """gradient += delta * sender, from this step on"""
    if not c.learns:
        return
    # The Hebb rule joins one input to another, whatever the units have made of them.
    joins_inputs = (
        state.plan.associates and not state.plan.corrects_errors and c.sender.external > 0
    )
    sent = units_of(state.external if joins_inputs else state.act, c.sender, sent_row)
    if state.plan.blas and suits_blas(c, rows):
        act, delta = unit_block(sent, c.sender, rows), unit_block(deltas, c.receiver, rows)
        add_product(weight_block(state.gradient, c), act, True, delta, False)
        return
    gradient, stride = view(state.gradient, c.start), c.receiver.padded
    if state.width > 1 and c.sparse:
        for r in range(rows):
            first, end = senders_on(c, state, step, r)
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
    """The short cut for plain momentum: one pattern's outer product, straight into the weights."""
    if not c.learns:
        return
    sent, deltas = units_of(state.act, c.sender, 0), units_of(state.delta, c.receiver, 0)
    lrate, momentum, previous = state.lrate, state.momentum, state.change
    stride, first, end = c.receiver.padded, 0, c.sender.size
    if state.width > 1 and c.sparse:
        first, end = senders_on(c, state, step, 0)
        fall_behind(c, state, sent)
    for place in range(first, end):
        i = sender_at(state, place) if state.width > 1 and c.sparse else place
        sender = unit(sent, i)
        for j in range(0, stride, state.width):
            k = c.start + i * stride + j
            make_change(state, k, weight_change(deltas[j], sender, previous[k], lrate, momentum))
