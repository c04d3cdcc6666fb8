"""A cycle of settling: how units start, how they move, and whether they are still moving."""

from pdpsim.engine.backend.packs import Pack, each, like, pick, set_unit, total, unit, view, where
from pdpsim.engine.equations.activation_functions import DRIVES
from pdpsim.engine.equations.dynamics import driven
from pdpsim.engine.loops.activating import activate
from pdpsim.engine.loops.holding import hold_units, within_bounds
from pdpsim.engine.loops.noise import noise_of
from pdpsim.engine.loops.scoring import score
from pdpsim.engine.loops.units import copy, copy_rows, external_of, fill, is_scored_cycle, units_of
from pdpsim.engine.planning.plan import (
    ADDED,
    HIDDEN,
    OUTPUT,
    PRIMING,
    STARTING,
    Layer,
    Step,
    Trial,
)
from pdpsim.engine.planning.state import State


def is_computed(layer: Layer) -> bool:
    """True if the layer takes its activations from a net input."""
    return layer.role == HIDDEN or layer.role == OUTPUT


def dt_of(layer: Layer, step: Step) -> float:
    """Return the share of the way that a layer moves in this step. Priming goes all the way."""
    return 1.0 if step.cycle == PRIMING else layer.dt


def start_units(layer: Layer, state: State, trial: Trial, last_row: int) -> None:
    """Put the state that a trial starts from in frame 0: rest, or where the last trial ended."""
    if not trial.afresh:
        carry_units(layer, state, last_row, 0, trial.rows)
    elif is_computed(layer):
        rests = view(state.rest, layer.place)
        for row in range(trial.rows):
            copy(rests, units_of(state.act, layer, row), layer.padded, state)
        fill(units_of(state.net, layer, 0), trial.rows * layer.padded, state, 0.0)


def carry_units(layer: Layer, state: State, source: int, row: int, rows: int) -> None:
    """Copy the state of a layer's units, from the frame at row `source` to that at `row`."""
    if is_computed(layer):
        copy_rows(state.act, layer, state, source, row, rows)
        copy_rows(state.net, layer, state, source, row, rows)


def impose_values(layer: Layer, state: State, step: Step, afresh: bool) -> None:
    """Set the units that are held, and those that external input starts if settling begins afresh.

    This comes before a pattern's first cycle, so that the other units receive them in that cycle.
    """
    for pattern in range(step.rows):
        before = step.before + pattern
        if layer.external == STARTING and afresh:
            act = units_of(state.act, layer, before)
            for j in range(0, layer.padded, state.width):
                act[j] = within_bounds(layer, external_of(layer, state, step.row + pattern, j))
        if state.plan.holds and layer.holds:
            hold_units(layer, state, step, pattern, before)


def net_input(layer: Layer, internal: Pack, external: Pack, noise: Pack) -> Pack:
    """Return istr * internal input, plus estr * external input and noise if the layer has those."""
    net = layer.istr * internal
    if layer.external == ADDED:
        net += layer.estr * external
    if layer.is_noisy:
        net += noise
    return net


def net_parts(
    layer: Layer, internal: Pack, inhibition: Pack, external: Pack, noise: Pack
) -> tuple[Pack, Pack]:
    """Return the (excitation, inhibition) of a dynamic unit, with external input and noise.

    Unless the unit splits its input, the whole net input counts as excitation.
    """
    if not layer.splits:
        return net_input(layer, internal, external, noise), like(internal, 0.0)
    added = net_input(layer, like(internal, 0.0), external, noise)
    positive = where(added > 0.0, added, 0.0)
    negative = added - positive
    return layer.istr * internal + positive, layer.gamma * inhibition + negative


def next_act(layer: Layer, act: Pack, rest: Pack, excitation: Pack, inhibition: Pack) -> Pack:
    """Return a dynamic unit's activation after one update."""
    low, high = layer.floor, layer.ceiling
    drive = pick(DRIVES, layer.activation, act, excitation, inhibition, low, high)
    return driven(act, drive, layer.leak, rest, layer.dt, low, high)


def move_units(layer: Layer, state: State, step: Step, pattern: int) -> None:
    """Give a layer this cycle's net input and activation.

    When it is called, `net` holds only bias + sum(weight * sender).
    """
    row = step.row + pattern
    if state.plan.keeps_sums:
        sums = units_of(state.net, layer, row)
        copy(sums, units_of(state.internal, layer, row), layer.padded, state)
    if state.plan.has_dynamics and layer.is_dynamic:
        drive_units(layer, state, row, step.before + pattern)
    else:
        integrate(layer, state, step, pattern)
    if state.plan.holds and layer.holds:
        hold_units(layer, state, step, pattern, row)


def drive_units(layer: Layer, state: State, row: int, before: int) -> None:
    """Update a layer of dynamic units, from their activations in the row `before`."""
    net = units_of(state.net, layer, row)
    inhibitions = units_of(state.inhibition, layer, row)
    rests = view(state.rest, layer.place)
    act, old_act = units_of(state.act, layer, row), units_of(state.act, layer, before)
    for j in range(0, layer.padded, state.width):
        external = external_of(layer, state, row, j)
        noise = noise_of(layer, state, row, j)
        excitation, inhibition = net_parts(layer, net[j], inhibitions[j], external, noise)
        net[j] = excitation + inhibition
        act[j] = next_act(layer, old_act[j], rests[j], excitation, inhibition)


def integrate(layer: Layer, state: State, step: Step, pattern: int) -> None:
    """Move each unit's net input, or its activation, a share dt of the way to its new value."""
    row, before = step.row + pattern, step.before + pattern
    dt = dt_of(layer, step)
    net, old_net = units_of(state.net, layer, row), units_of(state.net, layer, before)
    act, old_act = units_of(state.act, layer, row), units_of(state.act, layer, before)
    for j in range(0, layer.padded, state.width):
        external = external_of(layer, state, row, j)
        new_net = net_input(layer, net[j], external, noise_of(layer, state, row, j))
        if (state.plan.settling.integrates_act and layer.integrates_act) or dt == 1.0:
            net[j] = new_net
        else:
            net[j] = old_net[j] + dt * (new_net - old_net[j])
    if not (state.plan.settling.integrates_act and layer.integrates_act):
        activate(layer, state, step, pattern, act)
        return
    asymptote = units_of(state.asymptote, layer, row)
    activate(layer, state, step, pattern, asymptote)
    for j in range(0, layer.padded, state.width):
        act[j] = old_act[j] + dt * (asymptote[j] - old_act[j])


def end_cycle(state: State, step: Step) -> None:
    """Count the cycle, score it if it is the last, and note whether any unit is still moving."""
    if step.cycle != PRIMING:
        state.clock = state.clock + 1.0
    if state.plan.records:
        # The last cycle with a move is carried over from the cycle before, within a pattern.
        for pattern in range(step.rows):
            so_far = unit(state.last_move, step.before + pattern)
            carried = so_far if step.cycle > 0 else like(so_far, 0.0)
            set_unit(state.last_move, step.row + pattern, carried)
    each(state.plan.layers, end_layer_cycle, state, step)


def end_layer_cycle(layer: Layer, state: State, step: Step) -> None:
    """Score a layer at the last cycle, and keep what a test or a trace records of its movement."""
    if not is_computed(layer):
        return
    for pattern in range(step.rows):
        row, before = step.row + pattern, step.before + pattern
        if layer.is_scored and not (state.plan.contrasts and step.is_plus):
            if state.plan.contrasts:
                sum_scored_act(layer, state, step, pattern)
            if step.cycle == state.plan.settling.cycles - 1:
                score(layer, state, row)
        if state.plan.keeps_turns:
            old_act = units_of(state.act, layer, before)
            copy(old_act, units_of(state.before, layer, row), layer.padded, state)
        if state.plan.records:
            has_moved = count_moving(layer, state, row, before) > 0.0
            so_far = unit(state.last_move, row)
            set_unit(state.last_move, row, where(has_moved, like(so_far, step.cycle + 1), so_far))


def sum_scored_act(layer: Layer, state: State, step: Step, pattern: int) -> None:
    """Keep the sum of a layer's activations over the scored cycles so far."""
    act = units_of(state.act, layer, step.row + pattern)
    sums = units_of(state.summed_act, layer, step.row + pattern)
    earlier_sums = units_of(state.summed_act, layer, step.before + pattern)
    for j in range(0, layer.padded, state.width):
        if not is_scored_cycle(state, step):
            sums[j] = 0.0
        elif step.cycle == 0:
            sums[j] = act[j]
        else:
            sums[j] = earlier_sums[j] + act[j]


def count_moving(layer: Layer, state: State, row: int, before: int) -> Pack:
    """Return how many of a layer's units have moved too far since row `before` to be still."""
    act, old_act = units_of(state.act, layer, row), units_of(state.act, layer, before)
    is_unit = view(state.is_unit, layer.place)  # 1 for a unit, and 0 for padding
    still_move = state.plan.settling.settled_within * layer.dt  # as every move shrinks with dt
    moving = like(act[0], 0.0)
    for j in range(0, layer.padded, state.width):
        is_still = abs(act[j] - old_act[j]) <= still_move
        moving = moving + where(is_still, 0.0, is_unit[j])
    return total(moving)
