"""What the net is shown at each step: a pattern's values, noise, and context."""

from pdpsim.engine.backend.packs import Packs, cell, each, in_lane, set_cell, view
from pdpsim.engine.build.plan import BIAS, CONTEXT, INPUT, OUTPUT, SEQUENTIAL, Layer, Step
from pdpsim.engine.build.state import State
from pdpsim.engine.equations.randomness import branch, gaussian
from pdpsim.engine.loops.order import pattern_at
from pdpsim.engine.loops.passes import fill, layer_key
from pdpsim.engine.loops.products import units_of


def present(state: State, step: Step) -> None:
    each(state.plan.layers, load_layer, state, step)
    if state.plan.weighted and step.learns:
        for lane in range(state.lanes):
            for row in range(step.rows):
                frequency = state.work.schedule.frequencies[pattern_at(state, step, lane, row)]
                set_cell(state.frequency, step.row + row, lane, frequency)


def load_layer(layer: Layer, state: State, step: Step) -> None:
    if layer.role == BIAS:
        fill(units_of(state.act, layer, step.row), step.rows * layer.padded, state, 1.0)
    elif state.plan.has_context and layer.role == CONTEXT:
        load_context(layer, state, step)
    elif layer.role == INPUT or layer.role == OUTPUT:
        values = state.act if layer.role == INPUT else state.target
        for row in range(step.rows):
            load_pattern(layer, state, step, row, units_of(values, layer, step.row + row))
        if state.plan.uses.noise and step.noisy and layer.role == INPUT:
            add_noise(layer, state, step)


def load_pattern(layer: Layer, state: State, step: Step, row: int, units: Packs) -> None:
    lanes_differ = state.lanes > 1 and state.plan.order != SEQUENTIAL and step.learns
    for lane in range(state.lanes if lanes_differ else 1):
        first = pattern_at(state, step, lane, row) * state.plan.columns + layer.column
        given = view(state.patterns, first)
        for j in range(0, layer.padded, state.width):
            if lanes_differ:
                set_cell(units, j, lane, cell(given, j, 0))
            else:
                units[j] = given[j]


def add_noise(layer: Layer, state: State, step: Step) -> None:
    for lane in range(state.lanes):
        deviation = in_lane(state.noise, lane)
        for row in range(step.rows):
            key = layer_key(layer, state, lane, step.position + row)
            units = units_of(state.act, layer, step.row + row)
            for j in range(layer.size):
                noise = deviation * gaussian(branch(key, j))
                set_cell(units, j, lane, cell(units, j, lane) + noise)


def load_context(layer: Layer, state: State, step: Step) -> None:
    """What the step before left for it; or its start value, where a sequence begins."""
    units = units_of(state.act, layer, step.row)
    copy(view(state.next_context, layer.place), units, layer.padded, state)
    for lane in range(state.lanes):
        if state.work.schedule.resets[pattern_at(state, step, lane, 0)]:
            for j in range(layer.size):
                set_cell(units, j, lane, layer.start_act)


def advance_context(layer: Layer, state: State, row: int) -> None:
    """A context layer is a delay: its next values come from this step's."""
    if layer.role == CONTEXT:
        held, upcoming = units_of(state.act, layer, row), view(state.next_context, layer.place)
        source = view(state.act, layer.source + row * layer.padded)
        for j in range(0, layer.padded, state.width):
            upcoming[j] = layer.decay * held[j] + source[j]


def restart_context(layer: Layer, state: State) -> None:
    if layer.role == CONTEXT:
        fill(view(state.next_context, layer.place), layer.padded, state, layer.start_act)


def copy_context(layer: Layer, state: State, source: Packs, destination: Packs) -> None:
    if layer.role == CONTEXT:
        copy(view(source, layer.place), view(destination, layer.place), layer.padded, state)


def copy(source: Packs, destination: Packs, count: int, state: State) -> None:
    for j in range(0, count, state.width):
        destination[j] = source[j]
