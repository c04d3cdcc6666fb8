"""One presentation: activation goes forward through the net, and error comes back."""

from pdpsim.engine.activations import FUNCTIONS, SLOPES, SOFTMAX, STOCHASTIC
from pdpsim.engine.chance import Key, branch, uniform
from pdpsim.engine.matrix import (
    add_gradient,
    add_net_input,
    change_weights,
    pass_error_back,
    units_of,
)
from pdpsim.engine.packs import (
    Pack,
    Packs,
    cell,
    each,
    each_backwards,
    lanes_of,
    like,
    pick,
    set_cell,
    unit,
    where,
)
from pdpsim.engine.records import HIDDEN, OUTPUT, TOLERANCE, Connection, Layer, Plan, State, Turn
from pdpsim.engine.rules import OUTPUT_DELTAS, hidden_delta
from pdpsim.engine.softmax import couple_deltas, normalise


def forward(state: State, turn: Turn) -> None:
    each(state.connections, feed_forward, state, turn)


def backward(state: State, turn: Turn) -> None:
    each_backwards(state.connections, feed_back, state, turn)


def feed_forward(c: Connection, state: State, turn: Turn) -> None:
    if c.first:
        # -0.0, as adding it changes nothing at all: the compiler may drop the addition.
        fill(state.net, c.receiver, state.width, turn.rows, -0.0)
    add_net_input(c, state, turn.rows)
    if c.last:
        activate(c.receiver, state, turn)


def feed_back(c: Connection, state: State, turn: Turn) -> None:
    if not c.receiver.needs_delta:
        return
    if c.last:
        find_deltas(c.receiver, state, turn.rows)
    if c.sender.needs_delta and c.sender.role == HIDDEN:
        pass_error_back(c, state, turn.rows)  # first, while the weights are as yet unchanged
    if c.learns and state.plan.gathers:
        add_gradient(c, state, turn.rows)
    if c.learns and state.plan.immediate:
        change_weights(c, state)


def activate(layer: Layer, state: State, turn: Turn) -> None:
    for j in range(layer.start, layer.start + turn.rows * layer.padded, state.width):
        state.act[j] = pick(FUNCTIONS, layer.activation, tempered(layer, state.net[j]))
    if layer.off != 0.0 or layer.on != 1.0:
        for j in range(layer.start, layer.start + turn.rows * layer.padded, state.width):
            state.act[j] = where(state.act[j] > 0.0, like(state.act[j], layer.on), layer.off)
    if layer.activation == SOFTMAX:
        normalise(layer, state, turn.rows)
    if layer.activation == STOCHASTIC and turn.learning:
        fire_at_random(layer, state, turn)
    if layer.role == OUTPUT:
        score(layer, state, turn.rows)
    elif layer.needs_delta:
        fill(state.error, layer, state.width, turn.rows, -0.0)


def score(layer: Layer, state: State, rows: int) -> None:
    """Add this layer's squared errors to tss."""
    for j in range(layer.start, layer.start + rows * layer.padded, state.width):
        target = state.target[j]
        error = unless_ignored(state.plan, target, target - state.act[j])
        state.squares[0] += error * error
        if state.plan.has_tolerance:
            tolerance = state.leeway[j] * unit(state.dials, TOLERANCE)
            near = (error <= tolerance) & (error >= -tolerance)
            state.misses[0] += where(near, like(error, 0.0), 1.0)


def find_deltas(layer: Layer, state: State, rows: int) -> None:
    for j in range(layer.start, layer.start + rows * layer.padded, state.width):
        act = state.act[j]
        slope = unit_slope(state.plan, layer, state.net[j], act)
        if layer.role == HIDDEN:
            state.delta[j] = hidden_delta(state.error[j], slope)
        else:
            target = state.target[j]
            delta = pick(OUTPUT_DELTAS, state.plan.rule, target, act, slope)
            state.delta[j] = unless_ignored(state.plan, target, delta)
    if layer.activation == SOFTMAX and state.plan.backpropagates:
        couple_deltas(layer, state, rows)
    if state.plan.weighted and layer.role == OUTPUT:  # the hidden deltas follow from these
        for row in range(rows):
            deltas = units_of(state.delta, layer, row)
            for j in range(0, layer.padded, state.width):
                deltas[j] = deltas[j] * unit(state.frequency, row)


def unless_ignored(plan: Plan, target: Pack, value: Pack) -> Pack:
    """0 where the target is NaN."""
    return where(target == target, value, 0.0) if plan.ignores else value


def unit_slope(plan: Plan, layer: Layer, net: Pack, act: Pack) -> Pack:
    """The factor by which backprop multiplies a unit's error."""
    if plan.cross_entropy and layer.role == OUTPUT:
        return tempered(layer, like(act, 1.0))  # this loss cancels the unit's own slope
    slope = tempered(layer, pick(SLOPES, layer.activation, tempered(layer, net), act))
    if plan.slope_offset != 0.0 and layer.activation != SOFTMAX:
        return slope + plan.slope_offset
    return slope


def tempered(layer: Layer, x: Pack) -> Pack:
    return x if layer.temperature == 1.0 else x / layer.temperature


def fire_at_random(layer: Layer, state: State, turn: Turn) -> None:
    """Turn each probability into 1 or 0."""
    for lane in range(lanes_of(state.act)):
        for row in range(turn.rows):
            key = layer_key(layer, state, lane, turn.position + row)
            for j in range(layer.size):
                index = layer.start + row * layer.padded + j
                fires = uniform(key, j) < cell(state.act, index, lane)
                set_cell(state.act, index, lane, 1.0 if fires else 0.0)


def layer_key(layer: Layer, state: State, lane: int, position: int) -> Key:
    # Branch 0 of an epoch's key orders its patterns.
    return branch(branch(state.keys[lane], 1 + position), layer.number)


def fill(values: Packs, layer: Layer, width: int, rows: int, value: float) -> None:
    for j in range(layer.start, layer.start + rows * layer.padded, width):
        values[j] = value
