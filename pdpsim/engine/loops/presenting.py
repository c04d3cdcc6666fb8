"""What the net is shown at each step: a pattern's values, noise, and context."""

from math import nan

from pdpsim.engine.backend.packs import Packs, cell, each, in_lane, set_cell, set_unit, view
from pdpsim.engine.equations.randomness import branch, gaussian, uniform
from pdpsim.engine.loops.order import layer_key, pattern_at
from pdpsim.engine.loops.units import copy, copy_rows, fill, units_of
from pdpsim.engine.planning.plan import (
    BIAS,
    CONTEXT,
    HIDDEN,
    INPUT,
    OUTPUT,
    PRIMING,
    SEQUENTIAL,
    Layer,
    Step,
)
from pdpsim.engine.planning.state import State

DISTORTING = 2**40  # a branch of a random key, beyond those of any unit or cycle


def present(state: State, step: Step) -> None:
    each(state.plan.layers, load_layer, state, step)
    if state.plan.has_external:
        each(state.plan.layers, load_external, state, step)
    if (state.plan.associates or state.plan.competes) and state.plan.records:
        for row in range(step.rows):
            set_unit(state.pss, step.row + row, 0.0)
    if state.plan.weighted and step.learns:
        for lane in range(state.lanes):
            for row in range(step.rows):
                pattern = pattern_at(state, True, lane, step.position + row)
                set_cell(
                    state.frequency, step.row + row, lane, state.work.schedule.frequencies[pattern]
                )


def load_layer(layer: Layer, state: State, step: Step) -> None:
    values = state.target if layer.role == OUTPUT else state.act
    if layer.role == BIAS:
        fill(units_of(values, layer, step.row), step.rows * layer.padded, state, 1.0)
    elif state.plan.settles and step.cycle > 0 and layer.role != HIDDEN:
        copy_rows(values, layer, state, step.before, step.row, step.rows)  # the pattern stays
    elif state.plan.has_context and layer.role == CONTEXT:
        load_context(layer, state, step)
    elif state.plan.settles and step.cycle == PRIMING and layer.role == INPUT:
        fill(units_of(values, layer, step.row), step.rows * layer.padded, state, 0.0)
    elif layer.role == INPUT or layer.role == OUTPUT:
        for row in range(step.rows):
            load_pattern(layer, state, step, row, values, layer.column)
        if layer.role == INPUT:
            distort(layer, state, step, values)


def load_external(layer: Layer, state: State, step: Step) -> None:
    if not layer.external:
        return
    given, count = units_of(state.external, layer, step.row), step.rows * layer.padded
    if step.cycle > 0:
        copy(units_of(state.external, layer, step.before), given, count, state)
    elif step.cycle == PRIMING:
        fill(given, count, state, 0.0)
    else:
        for row in range(step.rows):
            load_pattern(layer, state, step, row, state.external, layer.external_column)
        distort(layer, state, step, state.external)
    if state.plan.associates:
        copy(given, units_of(state.target, layer, step.row), count, state)


def load_pattern(
    layer: Layer, state: State, step: Step, row: int, values: Packs, column: int
) -> None:
    units = units_of(values, layer, step.row + row)
    lanes_differ = state.lanes > 1 and state.plan.order != SEQUENTIAL and step.learns
    if layer.is_one_hot:
        fill(units, layer.padded, state, 0.0)
        for j in range(layer.size, layer.padded if layer.role == OUTPUT else 0):
            set_unit(units, j, nan)  # padding has no target
    for lane in range(state.lanes if lanes_differ or layer.is_one_hot else 1):
        pattern = pattern_at(state, step.learns, lane, step.position + row)
        given = view(state.patterns, pattern * state.plan.columns + column)
        if layer.is_one_hot:
            set_cell(units, int(cell(given, 0, 0)), lane, 1.0)
            continue
        for j in range(0, layer.padded, state.width):
            if lanes_differ:
                set_cell(units, j, lane, cell(given, j, 0))
            else:
                units[j] = given[j]


def distort(layer: Layer, state: State, step: Step, values: Packs) -> None:
    if not (step.noisy and (state.plan.uses.noise or state.plan.uses.flip)):
        return
    for lane in range(state.lanes):
        deviation, chance = in_lane(state.noise, lane), in_lane(state.flip, lane)
        for row in range(step.rows):
            key = layer_key(layer, state, lane, step.position + row)
            key = branch(key, DISTORTING) if layer.external else key  # it may fire at random too
            units = units_of(values, layer, step.row + row)
            for j in range(layer.size):
                value = cell(units, j, lane)
                if state.plan.uses.flip and uniform(branch(key, DISTORTING), j) < chance:
                    value = -value
                if state.plan.uses.noise:
                    value += deviation * gaussian(branch(key, j))
                set_cell(units, j, lane, value)


def load_context(layer: Layer, state: State, step: Step) -> None:
    """What the step before left for it; or its start value, where a sequence begins."""
    units = units_of(state.act, layer, step.row)
    copy(view(state.next_context, layer.place), units, layer.padded, state)
    for lane in range(state.lanes):
        if state.work.schedule.resets[pattern_at(state, step.learns, lane, step.position)]:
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
