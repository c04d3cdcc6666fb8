"""Units that are held at a value, whatever their net input.

What holds a unit is a value, or NaN if the unit is free. Its net input is worked out all the same.
"""

from math import nan

from pdpsim.engine.backend.packs import Pack, Packs, like, where
from pdpsim.engine.equations.elementary import clip
from pdpsim.engine.loops.units import external_of, units_of
from pdpsim.engine.planning.plan import CLAMPED, HELD, OUTPUT, Layer, Step
from pdpsim.engine.planning.state import State


def within_bounds(layer: Layer, value: Pack) -> Pack:
    return clip(value, layer.floor, layer.ceiling)


def held_by(layer: Layer, external: Pack, target: Pack, is_plus: bool) -> Pack:
    """Return the value at which a unit is held, or NaN if it is free.

    That is its external input; or in a plus phase, its target.
    """
    held = like(external, nan)
    if layer.external == HELD:
        held = external
    elif layer.external == CLAMPED:
        held = where(external != 0.0, external, nan)
    if is_plus and layer.role == OUTPUT:
        held = where(target == target, target, held)
    return held


def held_at(layer: Layer, state: State, step: Step, pattern: int, j: int) -> Pack:
    """Return the value at which unit j is held in this step, or NaN if it is free."""
    row = step.row + pattern
    target = units_of(state.target, layer, row)[j]
    return held_by(layer, external_of(layer, state, row, j), target, step.is_plus)


def unless_held(layer: Layer, held: Pack, act: Pack) -> Pack:
    """Return `act` for a free unit, and for any other the value that holds it, within bounds."""
    return where(held == held, within_bounds(layer, held), act)  # only NaN differs from itself


def hold_units(layer: Layer, state: State, step: Step, pattern: int, row: int) -> None:
    """Give the units that this step holds their values, in this row of activations."""
    act = units_of(state.act, layer, row)
    for j in range(0, layer.padded, state.width):
        act[j] = unless_held(layer, held_at(layer, state, step, pattern, j), act[j])


def stop_at_held(layer: Layer, state: State, step: Step, pattern: int, errors: Packs) -> None:
    """Set to 0 the errors of the units that this step holds, since nothing could change those."""
    for j in range(0, layer.padded, state.width):
        held = held_at(layer, state, step, pattern, j)
        errors[j] = where(held == held, 0.0, errors[j])


def zero_free_inputs(layer: Layer, state: State, step: Step) -> None:
    """Replace the NaN of each free unit's external input by 0, so that it can be a sender."""
    if layer.external == HELD:
        external = units_of(state.external, layer, step.row)
        for j in range(0, step.rows * layer.padded, state.width):
            external[j] = where(external[j] == external[j], external[j], 0.0)
