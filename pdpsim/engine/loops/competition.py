"""Competitive learning: the winner's weights move towards the input, as shares of its sum."""

from pdpsim.engine.backend.packs import each, like, set_unit, unit, view, where
from pdpsim.engine.equations.rules import competitive_gap
from pdpsim.engine.loops.scoring import add_squares
from pdpsim.engine.loops.units import clear, units_of
from pdpsim.engine.planning.plan import BIAS, Connection, Step
from pdpsim.engine.planning.state import State


def compete(state: State, step: Step) -> None:
    """Find the error and the gradient of competitive learning, once the winners are chosen."""
    each(state.plan.connections, sum_input, state, step)
    each(state.plan.connections, add_winner_gaps, state, step)


def sum_input(c: Connection, state: State, step: Step) -> None:
    """Add a connection's senders to the sum of all the input to its receiver, biases apart.

    The sum is kept in `input_sum`, in the place of the receiver's first unit.
    """
    if c.first:
        clear(state.input_sum, c.receiver, state, step.row, step.rows)
    if c.sender.role == BIAS:
        return
    for row in range(step.row, step.row + step.rows):
        sent = units_of(state.act, c.sender, row)
        sums = units_of(state.input_sum, c.receiver, row)
        for i in range(c.sender.size):
            set_unit(sums, 0, unit(sums, 0) + unit(sent, i))


def add_winner_gaps(c: Connection, state: State, step: Step) -> None:
    """Find the gap between each of the winner's weights and its sender's share of the input.

    The gaps are added to the gradient, and their squares to tss.
    """
    if c.sender.role == BIAS or not c.receiver.wins:
        return
    weights = view(state.weights, c.start)
    gradient = view(state.gradient, c.start)
    for row in range(step.row, step.row + step.rows):
        sent = units_of(state.act, c.sender, row)
        won = units_of(state.act, c.receiver, row)  # 1 for the winner, and 0 for the others
        input_sum = unit(units_of(state.input_sum, c.receiver, row), 0)
        divisor = where(input_sum > 0.0, input_sum, 1.0)
        has_input = input_sum / divisor  # 1, or 0 for a blank pattern, which teaches nothing
        squares = like(won[0], 0.0)
        for i in range(c.sender.size):
            share = unit(sent, i) / divisor
            for j in range(0, c.receiver.padded, state.width):
                k = i * c.receiver.padded + j
                gap = has_input * won[j] * competitive_gap(share, weights[k])
                squares += gap * gap
                if step.learns and c.learns:
                    if state.plan.weighted:
                        gap = gap * unit(state.frequency, row)
                    gradient[k] += gap
        if c.receiver.is_scored:
            add_squares(state, row, squares)
