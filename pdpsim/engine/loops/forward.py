"""One step forward: each layer sums its net input, and its units take their activations."""

from pdpsim.engine.backend.packs import (
    Pack,
    Packs,
    cell,
    each,
    like,
    pick,
    set_cell,
    set_unit,
    unit,
    view,
    where,
)
from pdpsim.engine.build.plan import HIDDEN, OUTPUT, PRIMING, Connection, Layer, Step
from pdpsim.engine.build.state import State
from pdpsim.engine.equations.activations import FUNCTIONS
from pdpsim.engine.equations.randomness import branch, uniform
from pdpsim.engine.loops.order import layer_key
from pdpsim.engine.loops.products import add_net_input
from pdpsim.engine.loops.softmax import normalise
from pdpsim.engine.loops.units import clear, tempered, units_of


def forward(state: State, step: Step) -> None:
    each(state.plan.connections, feed_forward, state, step)


def sent_row(c: Connection, state: State, step: Step) -> int:
    """Where the activation is that a connection carries. Priming is an ordinary pass."""
    is_late = state.plan.settles and (c.loops if step.cycle == PRIMING else c.delayed)
    return step.before if is_late else step.row


def dt_of(state: State, step: Step) -> float:
    return 1.0 if step.cycle == PRIMING else state.plan.settling.dt


def feed_forward(c: Connection, state: State, step: Step) -> None:
    if c.first:
        clear(state.net, c.receiver, state, step.row, step.rows)
    add_net_input(c, state, sent_row(c, state, step), step.row, step.rows)
    if c.last:
        for pattern in range(step.rows):
            update_units(c.receiver, state, step, pattern)


def update_units(layer: Layer, state: State, step: Step, pattern: int) -> None:
    """For one of the step's patterns."""
    if state.plan.settles:
        integrate(layer, state, step, pattern)
    else:
        activate(layer, state, step, pattern, units_of(state.act, layer, step.row + pattern))
        if layer.role == OUTPUT:
            score(layer, state, step.row + pattern)


def activate(layer: Layer, state: State, step: Step, pattern: int, act: Packs) -> None:
    """act = f(net)"""
    net = units_of(state.net, layer, step.row + pattern)
    for j in range(0, layer.padded, state.width):
        act[j] = pick(FUNCTIONS, layer.activation, tempered(layer, net[j]))
    if layer.is_normalised:
        normalise(layer, state, act)
    if layer.fires and (step.learns or state.plan.settles):
        fire_at_random(layer, state, step, pattern, act)
    if layer.off != 0.0 or layer.on != 1.0:
        for j in range(0, layer.padded, state.width):
            act[j] = where(act[j] > 0.0, like(act[j], layer.on), layer.off)


def integrate(layer: Layer, state: State, step: Step, pattern: int) -> None:
    """In settling, each unit's net input or its activation goes only part of the way, by dt."""
    row, before, dt = step.row + pattern, step.before + pattern, dt_of(state, step)
    net, old_net = units_of(state.net, layer, row), units_of(state.net, layer, before)
    act, old_act = units_of(state.act, layer, row), units_of(state.act, layer, before)
    for j in range(0, layer.padded, state.width):
        summed = state.plan.settling.istr * net[j]
        is_whole = state.plan.settling.integrates_act or dt == 1.0
        net[j] = summed if is_whole else old_net[j] + dt * (summed - old_net[j])
    if not state.plan.settling.integrates_act:
        activate(layer, state, step, pattern, act)
        return
    asymptote = units_of(state.asymptote, layer, row)
    activate(layer, state, step, pattern, asymptote)
    for j in range(0, layer.padded, state.width):
        act[j] = old_act[j] + dt * (asymptote[j] - old_act[j])


def end_cycle(layer: Layer, state: State, step: Step) -> None:
    """Score the last cycle, and note whether any unit is still moving."""
    for pattern in range(step.rows if layer.role == HIDDEN or layer.role == OUTPUT else 0):
        row = step.row + pattern
        if layer.role == OUTPUT and step.cycle == state.plan.settling.cycles - 1:
            score(layer, state, row)
        if state.plan.records:
            act, old = (
                units_of(state.act, layer, row),
                units_of(state.act, layer, step.before + pattern),
            )
            last_move = unit(state.last_move, row)
            for j in range(layer.size):
                is_still = abs(unit(act, j) - unit(old, j)) <= state.plan.settling.settled_within
                last_move = where(is_still, last_move, like(last_move, step.cycle + 1))
            set_unit(state.last_move, row, last_move)


def score(layer: Layer, state: State, row: int) -> None:
    """Add this layer's squared errors to tss."""
    targets, act = units_of(state.target, layer, row), units_of(state.act, layer, row)
    for j in range(0, layer.padded, state.width):
        error = unless_ignored(state, targets[j], targets[j] - act[j])
        state.squares[0] += error * error
        if state.plan.uses.tolerance:
            tolerance = view(state.tolerance_scale, layer.place)[j] * state.tolerance
            state.misses[0] += where(abs(error) <= tolerance, like(error, 0.0), 1.0)


def unless_ignored(state: State, target: Pack, value: Pack) -> Pack:
    """0 where the target is NaN, which alone is not equal to itself."""
    return where(target == target, value, 0.0) if state.plan.ignores else value


def fire_at_random(layer: Layer, state: State, step: Step, pattern: int, act: Packs) -> None:
    """Turn each probability into 1 or 0."""
    for lane in range(state.lanes):
        key = layer_key(layer, state, lane, step.position + pattern)
        if state.plan.settles:
            key = branch(key, step.cycle + 1)
        for j in range(layer.size):
            set_cell(act, j, lane, 1.0 if uniform(key, j) < cell(act, j, lane) else 0.0)
