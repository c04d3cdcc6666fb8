"""Competitive learning: the winner's weights move towards the input, as shares of its sum."""

from pdpsim.engine.backend.packs import each, like, set_unit, unit, view, where
from pdpsim.engine.equations.rules import competitive_gap
from pdpsim.engine.loops.scoring import add_squares
from pdpsim.engine.loops.units import clear, units_of
from pdpsim.engine.planning.plan import BIAS, Connection, Step
from pdpsim.engine.planning.state import State


def compete(state: State, step: Step) -> None:
    each(state.plan.connections, sum_input, state, step)
    each(state.plan.connections, draw_winner, state, step)


def sum_input(c: Connection, state: State, step: Step) -> None:
    """Over all the connections into a layer. It is kept in the place of the first unit."""
    if c.first:
        clear(state.input_sum, c.receiver, state, step.row, step.rows)
    for row in range(step.row, step.row + (0 if c.sender.role == BIAS else step.rows)):
        sent, sums = units_of(state.act, c.sender, row), units_of(state.input_sum, c.receiver, row)
        for i in range(c.sender.size):
            set_unit(sums, 0, unit(sums, 0) + unit(sent, i))


def draw_winner(c: Connection, state: State, step: Step) -> None:
    """The gaps between the shares and the winner's weights are both its error and its gradient."""
    if c.sender.role == BIAS or not c.receiver.wins:
        return
    weights, gradient = view(state.weights, c.start), view(state.gradient, c.start)
    for row in range(step.row, step.row + step.rows):
        sent, won = units_of(state.act, c.sender, row), units_of(state.act, c.receiver, row)
        whole = unit(units_of(state.input_sum, c.receiver, row), 0)
        divisor = where(whole > 0.0, whole, 1.0)
        has_input, squares = whole / divisor, like(won[0], 0.0)
        for i in range(c.sender.size):
            share = unit(sent, i) / divisor
            for j in range(0, c.receiver.padded, state.width):
                k = i * c.receiver.padded + j
                gap = has_input * won[j] * competitive_gap(share, weights[k])
                squares += gap * gap
                if step.learns and c.learns:
                    gradient[k] += gap * unit(state.frequency, row) if state.plan.weighted else gap
        if c.receiver.is_scored:
            add_squares(state, row, squares)
