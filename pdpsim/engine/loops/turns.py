"""A cycle in random order: single units are drawn, and each is updated from the newest activations.

One such update is a *turn*. Every unit's sum of weight * sender is found as a pattern begins. After
that, a unit that changes adds its change to the sums of the units that it sends to. This is quick,
because most turns change nothing.

Each lane draws a unit of its own. The values of those units are gathered into packs, in the slots
of `state.turn`, so that one pass through the equations serves all the lanes.
"""

from pdpsim.engine.backend.packs import (
    Pack,
    any_lane,
    each,
    lane_value,
    like,
    set_lane_value,
    set_unit,
    unit,
    view,
    where,
)
from pdpsim.engine.equations.randomness import branch, gaussian, uniform
from pdpsim.engine.loops.activating import activation_of, as_low_or_high, has_own_levels
from pdpsim.engine.loops.holding import held_by, unless_held
from pdpsim.engine.loops.order import NET_NOISE, phase_key, presentation_key
from pdpsim.engine.loops.settling import is_computed, net_input, net_parts, next_act
from pdpsim.engine.loops.units import copy, copy_rows, units_of
from pdpsim.engine.planning.plan import Connection, Layer, Step
from pdpsim.engine.planning.state import (
    ACT,
    CHANCE,
    DRAWN,
    EXTERNAL,
    INHIBITION,
    INTERNAL,
    NEW_ACT,
    NEW_NET,
    NOISE,
    REST,
    TARGET,
    State,
)

CYCLES_BETWEEN_SUMS = 32  # the sums are then found anew, so that rounding cannot build up in them


def sums_afresh(step: Step) -> bool:
    """True if this cycle begins by summing every unit's input anew."""
    return step.cycle % CYCLES_BETWEEN_SUMS == 0


def take_turns(state: State, step: Step) -> None:
    """Run one cycle: draw a unit, update it and pass on its change, again and again."""
    settling = state.plan.settling
    keys = state.work.turn_keys
    each(state.plan.layers, begin_turns, state, step)
    for lane in range(state.lanes):
        key = branch(presentation_key(state, lane, step.position), 0)
        keys[lane] = phase_key(state, step, key)
    for turn in range(step.cycle * settling.updates, (step.cycle + 1) * settling.updates):
        for lane in range(state.lanes):
            # One draw serves twice: its whole part picks the unit, and the rest may fire it.
            draw = uniform(keys[lane], turn) * settling.units
            set_lane_value(state.turn, DRAWN, lane, float(int(draw)))
            set_lane_value(state.turn, CHANCE, lane, draw - int(draw))
            if state.plan.has_net_noise:
                noise = gaussian(branch(branch(keys[lane], NET_NOISE), turn)) if step.noisy else 0.0
                set_lane_value(state.turn, NOISE, lane, noise)
        gather_drawn(state, step.row)
        each(state.plan.layers, update_drawn, state, step)
        put_back_drawn(state, step.row)


def begin_turns(layer: Layer, state: State, step: Step) -> None:
    """Start a layer's cycle with the values that the cycle before left, or with new sums."""
    if not is_computed(layer):
        return
    if sums_afresh(step):  # forward.py has just put the sums in `net`
        sums = units_of(state.net, layer, step.row)
        copy(sums, units_of(state.internal, layer, step.row), layer.padded, state)
    else:
        copy_rows(state.internal, layer, state, step.before, step.row, 1)
        if state.plan.has_dynamics:
            copy_rows(state.inhibition, layer, state, step.before, step.row, 1)
    copy_rows(state.act, layer, state, step.before, step.row, 1)
    copy_rows(state.net, layer, state, step.before, step.row, 1)


def place_of_drawn(state: State, row: int, lane: int) -> int:
    """Return the index, in a piece such as `act`, of the unit that this lane has drawn."""
    places = state.work.schedule.unit_places
    drawn = int(lane_value(state.turn, DRAWN, lane))
    return int(places[drawn, 0] + row * places[drawn, 1])


def gather_drawn(state: State, row: int) -> None:
    """Copy the values of each lane's drawn unit into their slots."""
    for lane in range(state.lanes):
        k = place_of_drawn(state, row, lane)
        state.work.drawn_places[lane] = k
        set_lane_value(state.turn, ACT, lane, lane_value(state.act, k, lane))
        set_lane_value(state.turn, INTERNAL, lane, lane_value(state.internal, k, lane))
        if state.plan.has_dynamics:
            set_lane_value(state.turn, INHIBITION, lane, lane_value(state.inhibition, k, lane))
            place = state.work.schedule.unit_places[int(lane_value(state.turn, DRAWN, lane)), 2]
            set_lane_value(state.turn, REST, lane, lane_value(state.rest, place, lane))
        if state.plan.has_external:
            set_lane_value(state.turn, EXTERNAL, lane, lane_value(state.external, k, lane))
        if state.plan.contrasts:
            set_lane_value(state.turn, TARGET, lane, lane_value(state.target, k, lane))


def update_drawn(layer: Layer, state: State, step: Step) -> None:
    """Work out the new net input and activation of the drawn unit, if it is in this layer.

    Several runs go side by side, each in a lane with its own drawn unit. The results are left in
    the slots NEW_NET and NEW_ACT of `state.turn`.
    """
    drawn = unit(state.turn, DRAWN)
    in_layer = (drawn >= layer.first_unit) & (drawn < layer.first_unit + layer.size)
    if is_computed(layer) and any_lane(in_layer):
        net, act = new_net_and_act(layer, state, step)
        set_unit(state.turn, NEW_NET, where(in_layer, net, unit(state.turn, NEW_NET)))
        set_unit(state.turn, NEW_ACT, where(in_layer, act, unit(state.turn, NEW_ACT)))


def new_net_and_act(layer: Layer, state: State, step: Step) -> tuple[Pack, Pack]:
    """Return the drawn units' new (net input, activation), as if all were of this layer."""
    act = unit(state.turn, ACT)
    internal = unit(state.turn, INTERNAL)
    external = unit(state.turn, EXTERNAL)
    noise = layer.noise * unit(state.turn, NOISE)
    if state.plan.has_dynamics and layer.is_dynamic:
        inhibition = unit(state.turn, INHIBITION)
        excitation, inhibition = net_parts(layer, internal, inhibition, external, noise)
        net = excitation + inhibition
        new_act = next_act(layer, act, unit(state.turn, REST), excitation, inhibition)
    else:
        net = net_input(layer, internal, external, noise)
        new_act = activation_of(layer, state, net)
        if layer.fires:
            new_act = where(unit(state.turn, CHANCE) < new_act, like(new_act, 1.0), 0.0)
        if has_own_levels(layer):
            new_act = as_low_or_high(layer, new_act)
        if layer.integrates_act:
            new_act = act + layer.dt * (new_act - act)
    if state.plan.holds and layer.holds:
        held = held_by(layer, external, unit(state.turn, TARGET), step.is_plus)
        new_act = unless_held(layer, held, new_act)
    return net, new_act


def put_back_drawn(state: State, row: int) -> None:
    """Give each lane's drawn unit its new activation, and pass any change on to its receivers."""
    if state.plan.keeps_turns:
        for lane in range(state.lanes):
            net = lane_value(state.turn, NEW_NET, lane)
            set_lane_value(state.net, state.work.drawn_places[lane], lane, net)
    if not any_lane(unit(state.turn, NEW_ACT) != unit(state.turn, ACT)):
        return
    for place in range(list_changed_lanes(state)):
        lane = int(state.work.changed_lanes[place]) if state.lanes > 1 else 0
        old, new = lane_value(state.turn, ACT, lane), lane_value(state.turn, NEW_ACT, lane)
        set_lane_value(state.act, state.work.drawn_places[lane], lane, new)
        each(state.plan.connections, send_change, state, row, lane, old, new)


def list_changed_lanes(state: State) -> int:
    """List the lanes whose drawn unit has changed, and return how many they are.

    There is no `if` here, because the processor could not foresee it, and would often stall.
    """
    count = 0
    for lane in range(state.lanes):
        state.work.changed_lanes[count] = lane
        count += lane_value(state.turn, NEW_ACT, lane) != lane_value(state.turn, ACT, lane)
    return count


def send_change(c: Connection, state: State, row: int, lane: int, old: float, new: float) -> None:
    """Add weight * (new - old) to the receivers' sums, if the drawn unit is one of the senders."""
    i = int(lane_value(state.turn, DRAWN, lane)) - c.sender.first_unit
    if not (is_computed(c.sender) and 0 <= i < c.sender.size):
        return
    weights = view(state.weights, c.start + i * c.receiver.padded)
    internal = units_of(state.internal, c.receiver, row)
    change = new - old
    if state.plan.has_dynamics and c.receiver.splits:
        # These receivers take only activation above 0, and sum negative weights apart.
        change = max(new, 0.0) - max(old, 0.0)
        inhibition = units_of(state.inhibition, c.receiver, row)
        for j in range(c.receiver.size):
            sums = inhibition if lane_value(weights, j, lane) < 0.0 else internal
            set_lane_value(
                sums, j, lane, lane_value(sums, j, lane) + lane_value(weights, j, lane) * change
            )
    elif state.width > 1:  # a wide net has one lane, and goes a pack of receivers at a time
        for j in range(0, c.receiver.padded, state.width):
            internal[j] += weights[j] * change
    else:
        for j in range(c.receiver.size):
            set_lane_value(
                internal,
                j,
                lane,
                lane_value(internal, j, lane) + lane_value(weights, j, lane) * change,
            )
