"""A cycle of settling: how units start, how they move, and whether they are still moving."""

from pdpsim.engine.backend.packs import Pack, like, pick, set_unit, total, unit, view, where
from pdpsim.engine.equations.activations import DRIVES
from pdpsim.engine.equations.dynamics import driven
from pdpsim.engine.equations.elementary import clip
from pdpsim.engine.loops.activating import activate
from pdpsim.engine.loops.scoring import score
from pdpsim.engine.loops.units import copy, copy_rows, fill, units_of
from pdpsim.engine.planning.plan import (
    ADDED,
    CLAMPED,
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
    return layer.role == HIDDEN or layer.role == OUTPUT


def dt_of(state: State, step: Step) -> float:
    return 1.0 if step.cycle == PRIMING else state.plan.settling.dt


def start_units(layer: Layer, state: State, trial: Trial, last_row: int) -> None:
    if is_computed(layer) and trial.afresh:
        fill(units_of(state.act, layer, 0), trial.rows * layer.padded, state, layer.rest)
        fill(units_of(state.net, layer, 0), trial.rows * layer.padded, state, 0.0)
    elif is_computed(layer):
        copy_rows(state.act, layer, state, last_row, 0, trial.rows)
        copy_rows(state.net, layer, state, last_row, 0, trial.rows)


def impose_external(layer: Layer, state: State, step: Step, afresh: bool) -> None:
    """Before a pattern's first cycle, so that the other units hear these in that cycle."""
    if layer.external != CLAMPED and not (layer.external == STARTING and afresh):
        return
    act, given = units_of(state.act, layer, step.before), units_of(state.external, layer, step.row)
    for j in range(0, step.rows * layer.padded, state.width):
        if layer.external == STARTING:
            act[j] = within_bounds(layer, given[j])
        else:
            act[j] = unless_clamped(layer, given[j], act[j])


def within_bounds(layer: Layer, value: Pack) -> Pack:
    return clip(value, layer.floor, layer.ceiling)


def unless_clamped(layer: Layer, given: Pack, act: Pack) -> Pack:
    return where(given != 0.0, within_bounds(layer, given), act)


def net_input(layer: Layer, internal: Pack, given: Pack) -> Pack:
    net = layer.istr * internal
    return net + layer.estr * given if layer.external == ADDED else net


def net_parts(layer: Layer, internal: Pack, inhibition: Pack, given: Pack) -> tuple[Pack, Pack]:
    """The excitation and the inhibition of a dynamic unit."""
    if not layer.splits:
        return net_input(layer, internal, given), like(internal, 0.0)
    added = layer.estr * given if layer.external == ADDED else like(given, 0.0)
    above = where(added > 0.0, added, 0.0)
    return layer.istr * internal + above, layer.gamma * inhibition + (added - above)


def next_act(layer: Layer, state: State, act: Pack, excitation: Pack, inhibition: Pack) -> Pack:
    """Of a dynamic unit."""
    low, high = layer.floor, layer.ceiling
    drive = pick(DRIVES, layer.activation, act, excitation, inhibition, low, high)
    return driven(act, drive, layer.leak, layer.rest, state.plan.settling.dt, low, high)


def external_of(layer: Layer, state: State, row: int, j: int) -> Pack:
    if state.plan.has_external and layer.external:
        return units_of(state.external, layer, row)[j]
    return like(state.net[0], 0.0)


def move_units(layer: Layer, state: State, step: Step, pattern: int) -> None:
    """`net` holds bias + sum(weight * sender) so far."""
    row = step.row + pattern
    if state.plan.keeps_sums:
        copy(
            units_of(state.net, layer, row),
            units_of(state.internal, layer, row),
            layer.padded,
            state,
        )
    if state.plan.has_dynamics and layer.is_dynamic:
        drive_units(layer, state, row, step.before + pattern)
    else:
        integrate(layer, state, step, pattern)
    if state.plan.has_external and layer.external == CLAMPED:
        act = units_of(state.act, layer, row)
        for j in range(0, layer.padded, state.width):
            act[j] = unless_clamped(layer, external_of(layer, state, row, j), act[j])


def drive_units(layer: Layer, state: State, row: int, before: int) -> None:
    net, inhibitions = units_of(state.net, layer, row), units_of(state.inhibition, layer, row)
    act, old_act = units_of(state.act, layer, row), units_of(state.act, layer, before)
    for j in range(0, layer.padded, state.width):
        given = external_of(layer, state, row, j)
        excitation, inhibition = net_parts(layer, net[j], inhibitions[j], given)
        net[j] = excitation + inhibition
        act[j] = next_act(layer, state, old_act[j], excitation, inhibition)


def integrate(layer: Layer, state: State, step: Step, pattern: int) -> None:
    """Each unit's net input, or its activation, goes only part of the way, by dt."""
    row, before, dt = step.row + pattern, step.before + pattern, dt_of(state, step)
    net, old_net = units_of(state.net, layer, row), units_of(state.net, layer, before)
    act, old_act = units_of(state.act, layer, row), units_of(state.act, layer, before)
    for j in range(0, layer.padded, state.width):
        summed = net_input(layer, net[j], external_of(layer, state, row, j))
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
    for pattern in range(step.rows if is_computed(layer) else 0):
        row = step.row + pattern
        if layer.is_scored and step.cycle == state.plan.settling.cycles - 1:
            score(layer, state, row)
        if state.plan.keeps_turns:
            old = units_of(state.act, layer, step.before + pattern)
            copy(old, units_of(state.before, layer, row), layer.padded, state)
        if state.plan.records:
            moving = count_moving(layer, state, row, step.before + pattern)
            so_far = unit(state.last_move, row)
            set_unit(
                state.last_move, row, where(moving > 0.0, like(so_far, step.cycle + 1), so_far)
            )


def count_moving(layer: Layer, state: State, row: int, before: int) -> Pack:
    act, old = units_of(state.act, layer, row), units_of(state.act, layer, before)
    moving, is_unit = like(act[0], 0.0), view(state.is_unit, layer.place)
    for j in range(0, layer.padded, state.width):
        is_still = abs(act[j] - old[j]) <= state.plan.settling.still_move
        moving = moving + where(is_still, 0.0, is_unit[j])
    return total(moving)
