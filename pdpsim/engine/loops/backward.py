"""One step back: each unit's delta, from its target and from the units that it sends to.

No weight changes here.
"""

from pdpsim.engine.backend.packs import (
    Pack,
    Packs,
    each,
    each_backwards,
    like,
    pick,
    unit,
    view,
    where,
)
from pdpsim.engine.equations.activation_functions import SLOPES
from pdpsim.engine.equations.rules import OUTPUT_DELTAS, hidden_delta, within_radii
from pdpsim.engine.loops.forward import sent_row
from pdpsim.engine.loops.holding import stop_at_held
from pdpsim.engine.loops.products import pass_error_back
from pdpsim.engine.loops.scoring import answer_of, unless_ignored
from pdpsim.engine.loops.settling import dt_of
from pdpsim.engine.loops.softmax import couple_errors, subtract_shares
from pdpsim.engine.loops.units import clear, is_scored_cycle, tempered, units_of
from pdpsim.engine.planning.plan import CONTEXT, Connection, Layer, Step
from pdpsim.engine.planning.state import State

LEAST_DIVISOR = 1e-8  # as in LENS: so an output at the very wrong end has a finite error


def backward(state: State, step: Step) -> None:
    """Find the deltas of one step, from the last layer back to the first."""
    each_backwards(state.plan.connections, feed_back, state, step)
    if state.plan.unrolled and not state.plan.settles and step.row > 0:
        each(state.plan.layers, pass_through_context, state, step)


def feed_back(c: Connection, state: State, step: Step) -> None:
    """Pass error back along a connection, first finding its receiver's deltas if that is due."""
    if not c.receiver.needs_delta:
        return
    if c.last:  # going backwards, this is the first connection into its receiver
        for pattern in range(step.rows):
            find_deltas(c.receiver, state, step, pattern)
    row = sent_row(c, state, step)
    # Row 0 holds the state that settling starts from, whose error is of no use.
    is_start = state.plan.settles and state.plan.unrolled and row == 0
    if c.sender.receives_error and not is_start:
        pass_error_back(c, state, step, row)


def pass_through_context(layer: Layer, state: State, step: Step) -> None:
    """Pass a context layer's error back to the step before.

    The context is decay * context + source of that step, so its error goes back to those two.
    """
    if layer.role == CONTEXT and layer.receives_error:
        errors = units_of(state.error, layer, step.row)
        earlier_errors = units_of(state.error, layer, step.before)
        source_errors = view(state.error, layer.source + step.before * layer.padded)
        for j in range(0, layer.padded, state.width):
            earlier_errors[j] += layer.decay * errors[j]
            source_errors[j] += errors[j]


def back_through_start_frame(layer: Layer, state: State, step: Step) -> None:
    """Pass the errors of the frame that a pattern started from to the frame that it copied."""
    if not layer.receives_error:
        return
    for pattern in range(step.rows):
        errors = units_of(state.error, layer, step.before + pattern)
        earlier_errors = units_of(state.error, layer, step.before - step.rows + pattern)
        if layer.holds:
            stop_at_held(layer, state, step, pattern, errors)
        for j in range(0, layer.padded, state.width):
            earlier_errors[j] += errors[j]


def find_deltas(layer: Layer, state: State, step: Step, pattern: int) -> None:
    """Set a layer's deltas for one pattern: from its targets, from error passed back, or both."""
    row = step.row + pattern
    deltas = units_of(state.delta, layer, row)
    act = units_of(state.act, layer, row)
    is_scored = layer.is_scored
    if state.plan.settles and state.plan.unrolled:
        is_scored = is_scored and is_scored_cycle(state, step)
        if state.plan.settling.integrates_act and layer.integrates_act:
            deltas_of_integrated_act(layer, state, step, pattern, is_scored)
            return
    if is_scored:
        if state.plan.unrolled and layer.receives_error:
            deltas_from_error(layer, state, row, act, units_of(state.relayed_delta, layer, row))
        deltas_from_targets(layer, state, row)
    else:
        deltas_from_error(layer, state, row, act, deltas)
    if state.plan.settles and state.plan.unrolled:
        if state.plan.holds and layer.holds:  # a held unit's net input still bears on later cycles
            stop_at_held(layer, state, step, pattern, deltas)
        back_through_integration(layer, state, step, pattern, deltas)


def deltas_from_error(layer: Layer, state: State, row: int, act: Packs, deltas: Packs) -> None:
    """Set delta = error * slope, where the error has come back from the units that it sends to."""
    net = units_of(state.net, layer, row)
    errors = units_of(state.error, layer, row)
    for j in range(0, layer.padded, state.width):
        slope = unit_slope(state, layer, net[j], act[j])
        if state.plan.traces:
            units_of(state.slope, layer, row)[j] = slope
        deltas[j] = hidden_delta(errors[j], slope)
    if layer.is_normalised:
        couple_errors(layer, state, act, deltas)


def deltas_from_targets(layer: Layer, state: State, row: int) -> None:
    """Set the deltas of a layer that has targets, as the learning rule has them."""
    plan = state.plan
    net = units_of(state.net, layer, row)
    act = units_of(state.act, layer, row)
    deltas = units_of(state.delta, layer, row)
    # In a softmax layer, each unit's delta depends on the errors of them all.
    is_coupled = layer.is_normalised and plan.backpropagates
    for j in range(0, layer.padded, state.width):
        target = learning_target(layer, state, row, j)
        answer = answer_of(layer, state, row, j)
        if plan.cross_entropy:  # it cancels the unit's own slope, and leaves 1 / temperature
            slope = tempered(layer, like(target, 1.0))
        else:
            slope = unit_slope(state, layer, net[j], act[j])
        if plan.traces:
            units_of(state.slope, layer, row)[j] = slope
            units_of(state.error, layer, row)[j] += unless_ignored(state, target, target - answer)
        if is_coupled and plan.cross_entropy:  # subtract_shares, below, turns these into deltas
            deltas[j] = unless_ignored(state, target, target) / layer.temperature
        else:
            delta = pick(OUTPUT_DELTAS, plan.rule, target, answer, slope)
            deltas[j] = unless_ignored(state, target, delta)
    if is_coupled and plan.cross_entropy:
        subtract_shares(layer, state, act, deltas)
    elif is_coupled:
        couple_errors(layer, state, act, deltas)
    if plan.weighted:  # the hidden deltas follow from these, so they are weighted too
        for j in range(0, layer.padded, state.width):
            deltas[j] = deltas[j] * unit(state.frequency, row)
    if plan.unrolled and layer.receives_error:
        for j in range(0, layer.padded, state.width):
            deltas[j] += units_of(state.relayed_delta, layer, row)[j]


def deltas_of_integrated_act(
    layer: Layer, state: State, step: Step, pattern: int, is_scored: bool
) -> None:
    """Set the deltas of a settling layer whose activation moves by dt towards f(net).

    The integration comes after f, so on the way back error meets it before it meets the slope.
    """
    row = step.row + pattern
    errors = units_of(state.error, layer, row)
    act = units_of(state.act, layer, row)
    if is_scored:
        for j in range(0, layer.padded, state.width):
            target = learning_target(layer, state, row, j)
            error = target - act[j]
            if state.plan.cross_entropy:  # no slope comes next to cancel its divisor
                dividend = target if layer.is_normalised else error
                divisor = act[j] if layer.is_normalised else act[j] * (1.0 - act[j])
                error = dividend / where(divisor > LEAST_DIVISOR, divisor, LEAST_DIVISOR)
            if state.plan.weighted:
                error = error * unit(state.frequency, row)
            errors[j] += unless_ignored(state, target, error)
    if state.plan.holds and layer.holds:
        stop_at_held(layer, state, step, pattern, errors)
        stop_at_held(layer, state, step, pattern, units_of(state.later_error, layer, pattern))
    back_through_integration(layer, state, step, pattern, errors)
    asymptote = units_of(state.asymptote, layer, row)
    deltas_from_error(layer, state, row, asymptote, units_of(state.delta, layer, row))


def back_through_integration(
    layer: Layer, state: State, step: Step, pattern: int, values: Packs
) -> None:
    """Share out errors or deltas between this cycle and the earlier ones, in place.

    What later cycles have handed back is added first. A share dt of the sum belongs to this cycle,
    and the rest is handed back to the cycle before.
    """
    handed_back = units_of(state.later_error, layer, pattern)
    dt = dt_of(layer, step)
    for j in range(0, layer.padded, state.width):
        summed = values[j] + handed_back[j]
        handed_back[j] = (1.0 - dt) * summed
        values[j] = dt * layer.istr * summed


def clear_errors(layer: Layer, state: State, rows: int, patterns: int) -> None:
    """Clear a layer's errors before going back through a trial.

    The trial's steps take so many rows in all, and have so many patterns side by side.
    """
    if layer.receives_error or (layer.needs_delta and (state.plan.traces or state.plan.settles)):
        clear(state.error, layer, state, 0, rows)
    if state.plan.settles and layer.needs_delta:
        clear(state.later_error, layer, state, 0, patterns)


def learning_target(layer: Layer, state: State, row: int, j: int) -> Pack:
    """Return the target that unit j learns from: the pattern's, as the two radii have moved it.

    tss is always measured from the pattern's own target.
    """
    target = units_of(state.target, layer, row)[j]
    if state.plan.uses.zero_error_radius or state.plan.uses.target_radius:
        answer = answer_of(layer, state, row, j)
        return within_radii(target, answer, state.zero_error_radius, state.target_radius)
    return target


def unit_slope(state: State, layer: Layer, net: Pack, act: Pack) -> Pack:
    """Return the factor by which backprop multiplies a unit's error.

    It is f'(net / temperature) / temperature, plus any slope offset.
    """
    slope = tempered(layer, pick(SLOPES, layer.activation, tempered(layer, net), act))
    if state.plan.uses.slope_offset and not layer.is_normalised:
        return slope + state.slope_offset
    return slope
