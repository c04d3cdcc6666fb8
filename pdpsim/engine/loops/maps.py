"""Kohonen's maps: the unit whose weights are nearest wins, and pulls its neighbours with it.

A unit's net input is minus the square of its distance from the input, so the greatest wins. Its
delta is its *pull*: 1 for the winner, and less for the units that are further from it on the grid.
"""

from pdpsim.engine.backend.packs import (
    Pack,
    Packs,
    any_unit,
    each,
    in_lane,
    lane_value,
    like,
    set_unit,
    unit,
    view,
    where,
    with_lane,
)
from pdpsim.engine.equations.rules import competitive_gap, neighbourhood
from pdpsim.engine.loops.noise import noise_of
from pdpsim.engine.loops.scoring import add_squares
from pdpsim.engine.loops.units import units_of
from pdpsim.engine.loops.update import lrate_of
from pdpsim.engine.planning.plan import Connection, Layer, Step
from pdpsim.engine.planning.state import State


def set_neighbourhood(state: State, elapsed: int) -> None:
    """Work out the pull at each distance along a row or a column, for each lane's next epoch."""
    widths = state.work.schedule.widths
    queue = state.work.queue
    width = like(state.lrate, 1.0)
    for lane in range(state.lanes):
        if queue.in_lane[lane] >= 0:
            epoch = min(elapsed + queue.lags[lane], len(widths))
            width = with_lane(width, lane, widths[epoch - 1])
    each(state.plan.layers, tabulate_pulls, state, width)


def tabulate_pulls(layer: Layer, state: State, width: Pack) -> None:
    """Fill `pull_by_distance` as far as the longer side of a map."""
    if layer.wins:
        for distance in range(max(layer.grid_columns, layer.size // layer.grid_columns)):
            set_unit(state.pull_by_distance, distance, neighbourhood(like(width, distance), width))


def pull_at(state: State, distance: Pack) -> Pack:
    """Look up the pull at each lane's distance from its winner, along a row or a column."""
    pull = distance
    for lane in range(state.lanes):
        steps = int(abs(in_lane(distance, lane)))
        pull = with_lane(pull, lane, lane_value(state.pull_by_distance, steps, lane))
    return pull


def subtract_distances(c: Connection, state: State, step: Step, nets: Packs) -> None:
    """Subtract sum((sender - weight) ** 2) from each receiver's net input."""
    weights = view(state.weights, c.start)
    stride = c.receiver.padded
    sent = units_of(state.act, c.sender, step.row)
    for j in range(0, stride, state.width):
        summed = nets[j]
        for i in range(c.sender.size):
            gap = competitive_gap(unit(sent, i), weights[i * stride + j])
            summed = summed - gap * gap
        nets[j] = summed


def learn_map(state: State, step: Step) -> None:
    """Score the winners, once they are chosen; and in training, pull the units to the input."""
    each(state.plan.layers, score_winner, state, step)
    if step.learns:
        each(state.plan.layers, set_pulls, state, step)
        each(state.plan.connections, pull_weights, state, step)


def score_winner(layer: Layer, state: State, step: Step) -> None:
    """Add the square of the winner's distance from the input to tss."""
    if not (layer.wins and layer.is_scored):
        return
    net = units_of(state.net, layer, step.row)
    won = units_of(state.act, layer, step.row)
    squares = like(net[0], 0.0)
    for j in range(0, layer.padded, state.width):
        squares += where(won[j] > 0.0, noise_of(layer, state, step.row, j) - net[j], 0.0)
    add_squares(state, step.row, squares)


def set_pulls(layer: Layer, state: State, step: Step) -> None:
    """Set each unit's delta to its pull, by its row and its column on the grid."""
    if not layer.wins:
        return
    columns = layer.grid_columns
    rows = layer.size // columns
    winners_row, winners_column = place_of_winner(layer, state, step)
    for column in range(columns):
        set_unit(state.column_pull, column, pull_at(state, winners_column - float(column)))
    pulls = units_of(state.delta, layer, step.row)
    for row in range(rows):
        row_pull = pull_at(state, winners_row - float(row))
        if state.plan.weighted:
            row_pull = row_pull * unit(state.frequency, step.row)
        for column in range(columns):
            set_unit(pulls, row * columns + column, row_pull * unit(state.column_pull, column))


def place_of_winner(layer: Layer, state: State, step: Step) -> tuple[Pack, Pack]:
    """Return the (row, column) on the grid of the unit that has won, in each lane."""
    won = units_of(state.act, layer, step.row)
    winner = like(unit(won, 0), 0.0)
    for first in range(0, layer.padded, state.width):
        if state.width > 1 and not any_unit(won[first] > 0.0):
            continue
        for j in range(first, first + state.width):
            winner = where(unit(won, j) > 0.0, like(winner, j), winner)
    rows = columns = winner
    for lane in range(state.lanes):
        row, column = divmod(int(in_lane(winner, lane)), layer.grid_columns)
        rows = with_lane(rows, lane, float(row))
        columns = with_lane(columns, lane, float(column))
    return rows, columns


def pull_weights(c: Connection, state: State, step: Step) -> None:
    """Add pull * (sender - weight) to each weight's gradient; or if fused, change the weight."""
    if not (c.learns and c.receiver.wins):
        return
    stride = c.receiver.padded
    weights = view(state.weights, c.start)
    gradient = view(state.gradient, c.start)
    sent = units_of(state.act, c.sender, step.row)
    pulls = units_of(state.delta, c.receiver, step.row)
    lrate = lrate_of(c, state)
    # With a narrow neighbourhood, most rows of a large map are not pulled at all.
    first, end = 0, stride
    if state.width > 1:
        while first < end and not any_unit(pulls[first] > 0.0):
            first += state.width
        while end > first and not any_unit(pulls[end - state.width] > 0.0):
            end -= state.width
    for i in range(c.sender.size):
        sender = unit(sent, i)
        for j in range(first, end, state.width):
            k = i * stride + j
            step_to_input = pulls[j] * competitive_gap(sender, weights[k])
            if state.plan.fused:
                weights[k] += lrate * step_to_input
            else:
                gradient[k] += step_to_input
