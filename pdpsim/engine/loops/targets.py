"""The targets that learning goes by."""

from pdpsim.engine.backend.packs import Pack, where
from pdpsim.engine.build.state import State
from pdpsim.engine.equations.rules import within_radii


def learning_target(state: State, j: int) -> Pack:
    """Of the units at place j. tss is always of the pattern's own target."""
    if state.plan.uses.zero_error_radius or state.plan.uses.target_radius:
        target, act = state.target[j], state.act[j]
        return within_radii(target, act, state.zero_error_radius, state.target_radius)
    return state.target[j]


def unless_ignored(state: State, target: Pack, value: Pack) -> Pack:
    """0 where the target is NaN, which alone is not equal to itself."""
    return where(target == target, value, 0.0) if state.plan.ignores else value
