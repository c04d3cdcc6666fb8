"""Scoring: summing the squared errors of a pass into tss, and counting outputs that miss."""

from pdpsim.engine.backend.packs import Pack, like, set_unit, total, unit, view, where
from pdpsim.engine.loops.units import units_of
from pdpsim.engine.planning.plan import Layer
from pdpsim.engine.planning.state import State


def answer_of(layer: Layer, state: State, row: int, j: int) -> Pack:
    """Return the value of unit j that is compared with its target.

    That is its activation. In contrastive learning it is the mean of that over the scored cycles,
    and in an auto-associator it is the unit's input from the other units.
    """
    if state.plan.contrasts:
        return units_of(state.summed_act, layer, row)[j] / float(state.plan.settling.scored_cycles)
    if not state.plan.associates:
        return units_of(state.act, layer, row)[j]
    internal = units_of(state.internal, layer, row)[j]
    if state.plan.has_dynamics and layer.splits:
        return internal + units_of(state.inhibition, layer, row)[j]
    return internal


def score(layer: Layer, state: State, row: int) -> None:
    """Add this layer's squared errors to tss, and count the outputs outside the tolerance."""
    targets = units_of(state.target, layer, row)
    for j in range(0, layer.padded, state.width):
        error = unless_ignored(state, targets[j], targets[j] - answer_of(layer, state, row, j))
        add_squares(state, row, error * error)
        if state.plan.uses.tolerance:
            tolerance = view(state.tolerance_scale, layer.place)[j] * state.tolerance
            state.misses[0] += where(abs(error) <= tolerance, like(error, 0.0), 1.0)


def add_squares(state: State, row: int, squares: Pack) -> None:
    """Add squared errors to tss; and to the pattern's pss, if a test must record that."""
    state.squares[0] += squares
    if (state.plan.associates or state.plan.competes) and state.plan.records:
        set_unit(state.pss, row, unit(state.pss, row) + total(squares))


def unless_ignored(state: State, target: Pack, value: Pack) -> Pack:
    """Return the value, or 0 where the target is NaN. Only NaN is not equal to itself."""
    return where(target == target, value, 0.0) if state.plan.ignores else value
