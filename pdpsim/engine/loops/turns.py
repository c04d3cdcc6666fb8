"""A cycle in random order: single units are drawn, and each hears the newest activations.

Every unit's sum is found as a pattern begins. After that, a unit that changes adds its change to
the sums of those that it sends to; and most updates change nothing.

Each lane draws a unit of its own. Their values are gathered into packs, in `held`, so that one pass
through the equations serves all the lanes.
"""

from pdpsim.engine.backend.packs import (
    Pack,
    any_lane,
    cell,
    each,
    like,
    set_cell,
    set_unit,
    unit,
    view,
    where,
)
from pdpsim.engine.equations.randomness import branch, uniform
from pdpsim.engine.loops.activating import function_of, has_range, in_range
from pdpsim.engine.loops.order import presentation_key
from pdpsim.engine.loops.settling import is_computed, net_input, net_parts, next_act, unless_clamped
from pdpsim.engine.loops.units import copy, copy_rows, units_of
from pdpsim.engine.planning.plan import CLAMPED, Connection, Layer, Step
from pdpsim.engine.planning.state import (
    ACT,
    CHANCE,
    DRAWN,
    EXTERNAL,
    INHIBITION,
    INTERNAL,
    NEW_ACT,
    NEW_NET,
    State,
)

CYCLES_BETWEEN_SUMS = 32  # so that rounding cannot build up in them


def sums_afresh(step: Step) -> bool:
    return step.cycle % CYCLES_BETWEEN_SUMS == 0


def take_turns(state: State, step: Step) -> None:
    settling, keys = state.plan.settling, state.work.turn_keys
    each(state.plan.layers, begin_turns, state, step)
    for lane in range(state.lanes):
        keys[lane] = branch(presentation_key(state, lane, step.position), 0)
    for turn in range(step.cycle * settling.updates, (step.cycle + 1) * settling.updates):
        for lane in range(state.lanes):
            # One draw serves twice: its whole part picks the unit, and the rest may fire it.
            draw = uniform(keys[lane], turn) * settling.units
            set_cell(state.held, DRAWN, lane, float(int(draw)))
            set_cell(state.held, CHANCE, lane, draw - int(draw))
        gather(state, step.row)
        each(state.plan.layers, update_held, state)
        put_back(state, step.row)


def begin_turns(layer: Layer, state: State, step: Step) -> None:
    if not is_computed(layer):
        return
    if sums_afresh(step):
        sums = units_of(state.net, layer, step.row)
        copy(sums, units_of(state.internal, layer, step.row), layer.padded, state)
    else:
        copy_rows(state.internal, layer, state, step.before, step.row, 1)
        if state.plan.has_dynamics:
            copy_rows(state.inhibition, layer, state, step.before, step.row, 1)
    copy_rows(state.act, layer, state, step.before, step.row, 1)
    copy_rows(state.net, layer, state, step.before, step.row, 1)


def place_of_drawn(state: State, row: int, lane: int) -> int:
    places, drawn = state.work.schedule.unit_places, int(cell(state.held, DRAWN, lane))
    return int(places[drawn, 0] + row * places[drawn, 1])


def gather(state: State, row: int) -> None:
    for lane in range(state.lanes):
        k = place_of_drawn(state, row, lane)
        set_cell(state.held, ACT, lane, cell(state.act, k, lane))
        set_cell(state.held, INTERNAL, lane, cell(state.internal, k, lane))
        if state.plan.has_dynamics:
            set_cell(state.held, INHIBITION, lane, cell(state.inhibition, k, lane))
        if state.plan.has_external:
            set_cell(state.held, EXTERNAL, lane, cell(state.external, k, lane))


def update_held(layer: Layer, state: State) -> None:
    """In those lanes that have drawn a unit of this layer."""
    drawn = unit(state.held, DRAWN)
    is_own = (drawn >= layer.ordinal) & (drawn < layer.ordinal + layer.size)
    if is_computed(layer) and any_lane(is_own):
        net, act = new_net_and_act(layer, state)
        set_unit(state.held, NEW_NET, where(is_own, net, unit(state.held, NEW_NET)))
        set_unit(state.held, NEW_ACT, where(is_own, act, unit(state.held, NEW_ACT)))


def new_net_and_act(layer: Layer, state: State) -> tuple[Pack, Pack]:
    act, internal, given = (
        unit(state.held, ACT),
        unit(state.held, INTERNAL),
        unit(state.held, EXTERNAL),
    )
    if state.plan.has_dynamics and layer.is_dynamic:
        excitation, inhibition = net_parts(layer, internal, unit(state.held, INHIBITION), given)
        net, new = excitation + inhibition, next_act(layer, state, act, excitation, inhibition)
    else:
        net = net_input(layer, internal, given)
        new = function_of(layer, state, net)
        if layer.fires:
            new = where(unit(state.held, CHANCE) < new, like(new, 1.0), 0.0)
        new = in_range(layer, new) if has_range(layer) else new
        if state.plan.settling.integrates_act:
            new = act + state.plan.settling.dt * (new - act)
    return net, unless_clamped(layer, given, new) if layer.external == CLAMPED else new


def put_back(state: State, row: int) -> None:
    for lane in range(state.lanes if state.plan.keeps_turns else 0):
        set_cell(state.net, place_of_drawn(state, row, lane), lane, cell(state.held, NEW_NET, lane))
    if not any_lane(unit(state.held, NEW_ACT) != unit(state.held, ACT)):
        return
    for lane in range(state.lanes):
        old, new = cell(state.held, ACT, lane), cell(state.held, NEW_ACT, lane)
        if new != old:
            set_cell(state.act, place_of_drawn(state, row, lane), lane, new)
            each(state.plan.connections, send_change, state, row, lane, old, new)


def send_change(c: Connection, state: State, row: int, lane: int, old: float, new: float) -> None:
    i = int(cell(state.held, DRAWN, lane)) - c.sender.ordinal
    if not (is_computed(c.sender) and 0 <= i < c.sender.size):
        return
    weights = view(state.weights, c.start + i * c.receiver.padded)
    internal, change = units_of(state.internal, c.receiver, row), new - old
    if state.plan.has_dynamics and c.receiver.splits:
        inhibition, change = (
            units_of(state.inhibition, c.receiver, row),
            max(new, 0.0) - max(old, 0.0),
        )
        for j in range(c.receiver.size):
            sums = inhibition if cell(weights, j, lane) < 0.0 else internal
            set_cell(sums, j, lane, cell(sums, j, lane) + cell(weights, j, lane) * change)
    elif state.width > 1:
        for j in range(0, c.receiver.padded, state.width):
            internal[j] += weights[j] * change
    else:
        for j in range(c.receiver.size):
            set_cell(internal, j, lane, cell(internal, j, lane) + cell(weights, j, lane) * change)
