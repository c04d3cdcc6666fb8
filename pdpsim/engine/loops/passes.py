"""One step: activation goes forward through the net, or error comes back through it."""

from pdpsim.engine.backend.packs import (
    Pack,
    Packs,
    cell,
    each,
    each_backwards,
    like,
    pick,
    set_cell,
    unit,
    view,
    where,
)
from pdpsim.engine.build.plan import HIDDEN, OUTPUT, Connection, Layer, Step
from pdpsim.engine.build.state import State
from pdpsim.engine.equations.activations import FUNCTIONS, SLOPES
from pdpsim.engine.equations.randomness import Key, branch, uniform
from pdpsim.engine.equations.rules import OUTPUT_DELTAS, hidden_delta
from pdpsim.engine.loops.products import add_net_input, pass_error_back, units_of
from pdpsim.engine.loops.softmax import couple_deltas, normalise
from pdpsim.engine.loops.targets import learning_target, unless_ignored


def forward(state: State, step: Step) -> None:
    each(state.plan.connections, feed_forward, state, step)


def backward(state: State, step: Step) -> None:
    """Find every delta. No weight changes here."""
    each_backwards(state.plan.connections, feed_back, state, step)


def feed_forward(c: Connection, state: State, step: Step) -> None:
    if c.first:
        clear(state.net, c.receiver, state, step.row, step.rows)
    add_net_input(c, state, step.row, step.rows)
    if c.last:
        for row in range(step.rows):
            activate(c.receiver, state, step, row)


def feed_back(c: Connection, state: State, step: Step) -> None:
    if not c.receiver.needs_delta:
        return
    if c.last:
        for row in range(step.row, step.row + step.rows):
            find_deltas(c.receiver, state, row)
    if c.sender.needs_delta and c.sender.role == HIDDEN:
        pass_error_back(c, state, step.row, step.rows)


def activate(layer: Layer, state: State, step: Step, pattern: int) -> None:
    """For one of the step's patterns."""
    row = step.row + pattern
    net, act = units_of(state.net, layer, row), units_of(state.act, layer, row)
    for j in range(0, layer.padded, state.width):
        act[j] = pick(FUNCTIONS, layer.activation, tempered(layer, net[j]))
    if layer.off != 0.0 or layer.on != 1.0:
        for j in range(0, layer.padded, state.width):
            act[j] = where(act[j] > 0.0, like(act[j], layer.on), layer.off)
    if layer.is_normalised:
        normalise(layer, state, row)
    if layer.fires and step.learns:
        fire_at_random(layer, state, act, step.position + pattern)
    if layer.role == OUTPUT:
        score(layer, state, row)


def score(layer: Layer, state: State, row: int) -> None:
    """Add this layer's squared errors to tss."""
    targets, act = units_of(state.target, layer, row), units_of(state.act, layer, row)
    for j in range(0, layer.padded, state.width):
        error = unless_ignored(state, targets[j], targets[j] - act[j])
        state.squares[0] += error * error
        if state.plan.uses.tolerance:
            tolerance = view(state.tolerance_scale, layer.place)[j] * state.tolerance
            state.misses[0] += where(abs(error) <= tolerance, like(error, 0.0), 1.0)


def find_deltas(layer: Layer, state: State, row: int) -> None:
    first = layer.start + row * layer.padded
    for j in range(first, first + layer.padded, state.width):
        act = state.act[j]
        slope = unit_slope(state, layer, state.net[j], act)
        if state.plan.traces:
            state.slope[j] = slope
        if layer.role == HIDDEN:
            state.delta[j] = hidden_delta(state.error[j], slope)
        else:
            target = learning_target(state, j)
            if state.plan.traces:
                state.error[j] = unless_ignored(state, target, target - act)
            delta = pick(OUTPUT_DELTAS, state.plan.rule, target, act, slope)
            state.delta[j] = unless_ignored(state, target, delta)
    if layer.is_normalised and state.plan.backpropagates:
        couple_deltas(layer, state, row)
    if state.plan.weighted and layer.role == OUTPUT:  # the hidden deltas follow from these
        for j in range(first, first + layer.padded, state.width):
            state.delta[j] = state.delta[j] * unit(state.frequency, row)


def unit_slope(state: State, layer: Layer, net: Pack, act: Pack) -> Pack:
    """The factor by which backprop multiplies a unit's error."""
    if state.plan.cross_entropy and layer.role == OUTPUT:
        return tempered(layer, like(act, 1.0))  # this loss cancels the unit's own slope
    slope = tempered(layer, pick(SLOPES, layer.activation, tempered(layer, net), act))
    if state.plan.uses.slope_offset and not layer.is_normalised:
        return slope + state.slope_offset
    return slope


def tempered(layer: Layer, x: Pack) -> Pack:
    return x if layer.temperature == 1.0 else x / layer.temperature


def fire_at_random(layer: Layer, state: State, act: Packs, position: int) -> None:
    """Turn each probability into 1 or 0."""
    for lane in range(state.lanes):
        key = layer_key(layer, state, lane, position)
        for j in range(layer.size):
            set_cell(act, j, lane, 1.0 if uniform(key, j) < cell(act, j, lane) else 0.0)


def layer_key(layer: Layer, state: State, lane: int, position: int) -> Key:
    # Branch 0 of an epoch's key orders its patterns.
    return branch(branch(state.work.keys[lane], 1 + position), layer.number)


def clear(values: Packs, layer: Layer, state: State, row: int, rows: int) -> None:
    """To -0.0, as adding to that changes nothing at all: the compiler may drop the addition."""
    fill(units_of(values, layer, row), rows * layer.padded, state, -0.0)


def fill(values: Packs, count: int, state: State, value: float) -> None:
    for j in range(0, count, state.width):
        values[j] = value
