"""What the net is shown at each step: a pattern's values, noise, and context."""

from math import nan

from pdpsim.engine.backend.packs import (
    Packs,
    each,
    in_lane,
    lane_value,
    set_lane_value,
    set_unit,
    view,
)
from pdpsim.engine.equations.randomness import branch, gaussian, uniform
from pdpsim.engine.loops.order import DISTORTING, layer_key, pattern_at
from pdpsim.engine.loops.units import copy, copy_rows, fill, units_of
from pdpsim.engine.planning.plan import (
    BIAS,
    CONTEXT,
    HELD,
    HIDDEN,
    INPUT,
    OUTPUT,
    PRIMING,
    SEQUENTIAL,
    Layer,
    Step,
)
from pdpsim.engine.planning.state import State


def present(state: State, step: Step) -> None:
    """Load what this step is given: inputs, targets, context, external input and frequencies."""
    # If two frames are used in turn, both have the pattern after its first two cycles.
    has_two_frames = step.row <= step.rows  # where all are kept, its row is beyond the second
    is_loaded = state.plan.settles and step.cycle > 1 and has_two_frames
    if not is_loaded:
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
                frequency = state.work.schedule.frequencies[pattern]
                set_lane_value(state.frequency, step.row + row, lane, frequency)


def load_layer(layer: Layer, state: State, step: Step) -> None:
    """Set the activations of a bias, input or context layer, or the targets of an output layer."""
    values = state.target if layer.role == OUTPUT else state.act
    if layer.role == BIAS:
        fill(units_of(values, layer, step.row), step.rows * layer.padded, state, 1.0)
    elif state.plan.settles and step.cycle > 0 and layer.role != HIDDEN:
        # The pattern stays the same through its cycles.
        copy_rows(values, layer, state, step.before, step.row, step.rows)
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
    """Set a layer's external input, if it takes any. In an auto-associator it is the target too."""
    if not layer.external:
        return
    external = units_of(state.external, layer, step.row)
    count = step.rows * layer.padded
    if step.cycle > 0:
        copy(units_of(state.external, layer, step.before), external, count, state)
    elif step.cycle == PRIMING:  # priming has no input, and NaN leaves a held unit free
        fill(external, count, state, nan if layer.external == HELD else 0.0)
    else:
        for row in range(step.rows):
            load_pattern(layer, state, step, row, state.external, layer.external_column)
        distort(layer, state, step, state.external)
    if state.plan.associates:
        copy(external, units_of(state.target, layer, step.row), count, state)


def load_pattern(
    layer: Layer, state: State, step: Step, row: int, values: Packs, column: int
) -> None:
    """Copy a pattern's values, from this column on, into the layer's units in one row of a step."""
    units = units_of(values, layer, step.row + row)
    lanes_differ = state.lanes > 1 and state.plan.order != SEQUENTIAL and step.learns
    if layer.is_one_hot:
        fill(units, layer.padded, state, 0.0)
        if layer.role == OUTPUT:
            for j in range(layer.size, layer.padded):
                set_unit(units, j, nan)  # padding has no target
    # Where all the lanes have the same pattern, whole packs are copied, for all lanes at once.
    lanes_to_visit = state.lanes if lanes_differ or layer.is_one_hot else 1
    for lane in range(lanes_to_visit):
        pattern = pattern_at(state, step.learns, lane, step.position + row)
        given = view(state.patterns, pattern * state.plan.columns + column)
        if layer.is_one_hot:  # the pattern holds only the number of the unit that is on
            set_lane_value(units, int(lane_value(given, 0, 0)), lane, 1.0)
            continue
        for j in range(0, layer.padded, state.width):
            if lanes_differ:
                set_lane_value(units, j, lane, lane_value(given, j, 0))
            else:
                units[j] = given[j]


def distort(layer: Layer, state: State, step: Step, values: Packs) -> None:
    """Flip the signs of some of a layer's inputs and add Gaussian noise, if the step is noisy."""
    if not (step.noisy and (state.plan.uses.noise or state.plan.uses.flip)):
        return
    for lane in range(state.lanes):
        deviation = in_lane(state.noise, lane)
        flip_chance = in_lane(state.flip, lane)
        for row in range(step.rows):
            key = layer_key(layer, state, lane, step.position + row)
            if layer.external:  # such a layer may also fire at random, which uses its own key
                key = branch(key, DISTORTING)
            units = units_of(values, layer, step.row + row)
            for j in range(layer.size):
                value = lane_value(units, j, lane)
                if state.plan.uses.flip and uniform(branch(key, DISTORTING), j) < flip_chance:
                    value = -value
                if state.plan.uses.noise:
                    value += deviation * gaussian(branch(key, j))
                set_lane_value(units, j, lane, value)


def load_context(layer: Layer, state: State, step: Step) -> None:
    """Give a context layer what the step before left, or its start value if a sequence begins."""
    units = units_of(state.act, layer, step.row)
    copy(view(state.next_context, layer.place), units, layer.padded, state)
    for lane in range(state.lanes):
        if state.work.schedule.resets[pattern_at(state, step.learns, lane, step.position)]:
            for j in range(layer.size):
                set_lane_value(units, j, lane, layer.start_act)


def advance_context(layer: Layer, state: State, row: int) -> None:
    """Work out a context layer's values for the next step: decay * context + source."""
    if layer.role == CONTEXT:
        context = units_of(state.act, layer, row)
        source = view(state.act, layer.source + row * layer.padded)
        next_context = view(state.next_context, layer.place)
        for j in range(0, layer.padded, state.width):
            next_context[j] = layer.decay * context[j] + source[j]


def restart_context(layer: Layer, state: State) -> None:
    """Make a context layer take its start value at the next step."""
    if layer.role == CONTEXT:
        fill(view(state.next_context, layer.place), layer.padded, state, layer.start_act)


def copy_context(layer: Layer, state: State, source: Packs, destination: Packs) -> None:
    """Copy a context layer's values from one piece of state to another."""
    if layer.role == CONTEXT:
        copy(view(source, layer.place), view(destination, layer.place), layer.padded, state)
