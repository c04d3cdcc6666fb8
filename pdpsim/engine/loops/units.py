"""Small helpers over a layer's units."""

from pdpsim.engine.backend.packs import Pack, Packs, like, view
from pdpsim.engine.planning.plan import Layer, Step
from pdpsim.engine.planning.state import State


def units_of(values: Packs, layer: Layer, row: int) -> Packs:
    """Return a view of a piece of state that begins at a layer's first unit in this row."""
    return view(values, layer.start + row * layer.padded)


def external_of(layer: Layer, state: State, row: int, j: int) -> Pack:
    """Return the external input of unit j, which is 0 if its layer takes none."""
    if state.plan.has_external and layer.external:
        return units_of(state.external, layer, row)[j]
    return like(state.net[0], 0.0)


def fill(values: Packs, count: int, state: State, value: float) -> None:
    """Set the first `count` values to one value."""
    for j in range(0, count, state.width):
        values[j] = value


def clear(values: Packs, layer: Layer, state: State, row: int, rows: int) -> None:
    """Set a layer's values to zero, in so many rows from this one on.

    The zero is -0.0. Adding to that changes no number at all, so the compiler may drop the sum.
    """
    fill(units_of(values, layer, row), rows * layer.padded, state, -0.0)


def copy(source: Packs, destination: Packs, count: int, state: State) -> None:
    """Copy the first `count` values."""
    for j in range(0, count, state.width):
        destination[j] = source[j]


def copy_rows(values: Packs, layer: Layer, state: State, source: int, row: int, rows: int) -> None:
    """Copy so many rows of a layer's values, from row `source` on, to `row` and those after it."""
    copy(units_of(values, layer, source), units_of(values, layer, row), rows * layer.padded, state)


def tempered(layer: Layer, x: Pack) -> Pack:
    """Return x divided by the layer's temperature."""
    return x if layer.temperature == 1.0 else x / layer.temperature


def is_scored_cycle(state: State, step: Step) -> bool:
    """True if this is one of the last `scored_cycles` of a pattern."""
    return step.cycle >= state.plan.settling.cycles - state.plan.settling.scored_cycles
