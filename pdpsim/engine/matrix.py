"""The three products of a connection: forward, backward, and outer.

weights[i * stride + j] is the weight from sender i to receiver j. A block of patterns goes to
BLAS; a single pattern goes through these loops, a pack of receivers at a time.
"""

from pdpsim.engine.packs import Block, Packs, add_product, like, set_unit, total, unit, view
from pdpsim.engine.records import LRATE, MOMENTUM, Connection, Layer, State
from pdpsim.engine.sparse import catch_up, fall_behind, is_silent
from pdpsim.engine.update import change_weight


def unit_block(values: Packs, layer: Layer, rows: int) -> Block:
    return Block(view(values, layer.start), rows, layer.size, layer.padded)


def weight_block(values: Packs, c: Connection) -> Block:
    return Block(view(values, c.start), c.sender.size, c.receiver.size, c.receiver.padded)


def add_net_input(c: Connection, state: State, rows: int) -> None:
    """net += sum(weight * sender)"""
    if rows > 1:
        net, act = unit_block(state.net, c.receiver, rows), unit_block(state.act, c.sender, rows)
        add_product(net, act, False, weight_block(state.weights, c), False)
        return
    weights, stride, senders = view(state.weights, c.start), c.receiver.padded, c.sender.size
    sent, nets = view(state.act, c.sender.start), view(state.net, c.receiver.start)
    if state.width > 1 and c.sparse:
        for i in range(senders):
            if not is_silent(unit(sent, i)):
                catch_up(c, state, i)
                for j in range(0, stride, state.width):
                    nets[j] += weights[i * stride + j] * unit(sent, i)
        return
    for j in range(0, stride, state.width):
        summed = nets[j]
        for i in range(senders):
            summed = summed + weights[i * stride + j] * unit(sent, i)
        nets[j] = summed


def pass_error_back(c: Connection, state: State, rows: int) -> None:
    """sender's error += sum(delta * weight)"""
    if rows > 1:
        error = unit_block(state.error, c.sender, rows)
        delta = unit_block(state.delta, c.receiver, rows)
        add_product(error, delta, False, weight_block(state.weights, c), True)
        return
    weights, stride = view(state.weights, c.start), c.receiver.padded
    deltas, errors = view(state.delta, c.receiver.start), view(state.error, c.sender.start)
    for i in range(c.sender.size):
        summed = like(deltas[0], -0.0)
        for j in range(0, stride, state.width):
            summed = summed + deltas[j] * weights[i * stride + j]
        set_unit(errors, i, unit(errors, i) + total(summed))


def add_gradient(c: Connection, state: State, rows: int) -> None:
    """gradient += delta * sender; or, in an immediate plan, the weight changes by it at once."""
    if rows > 1:
        act = unit_block(state.act, c.sender, rows)
        delta = unit_block(state.delta, c.receiver, rows)
        add_product(weight_block(state.gradient, c), act, True, delta, False)
        return
    sent, deltas = view(state.act, c.sender.start), view(state.delta, c.receiver.start)
    lrate, momentum = unit(state.dials, LRATE), unit(state.dials, MOMENTUM)
    start, stride, immediate = c.start, c.receiver.padded, state.plan.immediate
    sparse = state.width > 1 and c.sparse
    for i in range(c.sender.size):
        sender, row = unit(sent, i), start + i * stride
        if sparse and is_silent(sender):
            fall_behind(c, state, i, momentum)
        elif immediate:
            for j in range(0, stride, state.width):
                change_weight(state, row + j, deltas[j] * sender, lrate, momentum)
        else:
            for j in range(0, stride, state.width):
                state.gradient[row + j] += deltas[j] * sender
