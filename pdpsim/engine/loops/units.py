"""Small helpers over a layer's units."""

from pdpsim.engine.backend.packs import Pack, Packs, view
from pdpsim.engine.planning.plan import Layer
from pdpsim.engine.planning.state import State


def units_of(values: Packs, layer: Layer, row: int) -> Packs:
    return view(values, layer.start + row * layer.padded)


def fill(values: Packs, count: int, state: State, value: float) -> None:
    for j in range(0, count, state.width):
        values[j] = value


def clear(values: Packs, layer: Layer, state: State, row: int, rows: int) -> None:
    """To -0.0, as adding to that changes nothing at all: the compiler may drop the addition."""
    fill(units_of(values, layer, row), rows * layer.padded, state, -0.0)


def copy(source: Packs, destination: Packs, count: int, state: State) -> None:
    for j in range(0, count, state.width):
        destination[j] = source[j]


def copy_rows(values: Packs, layer: Layer, state: State, source: int, row: int, rows: int) -> None:
    copy(units_of(values, layer, source), units_of(values, layer, row), rows * layer.padded, state)


def tempered(layer: Layer, x: Pack) -> Pack:
    return x if layer.temperature == 1.0 else x / layer.temperature
