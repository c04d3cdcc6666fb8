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
from pdpsim.engine.equations.activations import SLOPES
from pdpsim.engine.equations.rules import OUTPUT_DELTAS, hidden_delta, within_radii
from pdpsim.engine.loops.forward import sent_row
from pdpsim.engine.loops.products import pass_error_back
from pdpsim.engine.loops.scoring import answer_of, unless_ignored
from pdpsim.engine.loops.settling import dt_of
from pdpsim.engine.loops.softmax import couple_errors, subtract_shares
from pdpsim.engine.loops.units import clear, tempered, units_of
from pdpsim.engine.planning.plan import CONTEXT, Connection, Layer, Step
from pdpsim.engine.planning.state import State

LEAST_DIVISOR = 1e-8  # as in LENS: so an output at the very wrong end has a finite error


def backward(state: State, step: Step) -> None:
    each_backwards(state.plan.connections, feed_back, state, step)
    if state.plan.unrolled and not state.plan.settles and step.row > 0:
        each(state.plan.layers, pass_through_context, state, step)


def feed_back(c: Connection, state: State, step: Step) -> None:
    if not c.receiver.needs_delta:
        return
    if c.last:
        for pattern in range(step.rows):
            find_deltas(c.receiver, state, step, pattern)
    row = sent_row(c, state, step)
    is_start = state.plan.settles and row == 0  # the error of the starting state is of no use
    if c.sender.hears_error and not (is_start and state.plan.unrolled):
        pass_error_back(c, state, step, row)


def pass_through_context(layer: Layer, state: State, step: Step) -> None:
    """context = decay * context + source, a step before: so its error goes back to those two."""
    if layer.role == CONTEXT and layer.hears_error:
        errors, own = (
            units_of(state.error, layer, step.row),
            units_of(state.error, layer, step.before),
        )
        sources = view(state.error, layer.source + step.before * layer.padded)
        for j in range(0, layer.padded, state.width):
            own[j] += layer.decay * errors[j]
            sources[j] += errors[j]


def find_deltas(layer: Layer, state: State, step: Step, pattern: int) -> None:
    row, settling = step.row + pattern, state.plan.settling
    deltas, act = units_of(state.delta, layer, row), units_of(state.act, layer, row)
    is_scored = layer.is_scored
    if state.plan.settles and state.plan.unrolled:
        is_scored = is_scored and step.cycle >= settling.cycles - settling.scored_cycles
        if settling.integrates_act:
            deltas_of_integrated_act(layer, state, step, pattern, is_scored)
            return
    if not is_scored:
        deltas_from_error(layer, state, row, act, deltas)
    else:
        if state.plan.unrolled and layer.hears_error:
            deltas_from_error(layer, state, row, act, units_of(state.relayed_delta, layer, row))
        deltas_from_targets(layer, state, row)
    if state.plan.settles and state.plan.unrolled:
        hand_back(layer, state, step, pattern, deltas)


def deltas_from_error(layer: Layer, state: State, row: int, act: Packs, deltas: Packs) -> None:
    net, errors = units_of(state.net, layer, row), units_of(state.error, layer, row)
    for j in range(0, layer.padded, state.width):
        slope = unit_slope(state, layer, net[j], act[j])
        if state.plan.traces:
            units_of(state.slope, layer, row)[j] = slope
        deltas[j] = hidden_delta(errors[j], slope)
    if layer.is_normalised:
        couple_errors(layer, state, act, deltas)


def deltas_from_targets(layer: Layer, state: State, row: int) -> None:
    net, act = units_of(state.net, layer, row), units_of(state.act, layer, row)
    deltas, plan = units_of(state.delta, layer, row), state.plan
    is_coupled = layer.is_normalised and plan.backpropagates
    for j in range(0, layer.padded, state.width):
        target, answer = learning_target(layer, state, row, j), answer_of(layer, state, row, j)
        # Cross-entropy cancels the unit's own slope.
        slope = (
            tempered(layer, like(target, 1.0))
            if plan.cross_entropy
            else unit_slope(state, layer, net[j], act[j])
        )
        if plan.traces:
            units_of(state.slope, layer, row)[j] = slope
            units_of(state.error, layer, row)[j] += unless_ignored(state, target, target - answer)
        if is_coupled and plan.cross_entropy:
            deltas[j] = unless_ignored(state, target, target) / layer.temperature
        else:
            deltas[j] = unless_ignored(
                state, target, pick(OUTPUT_DELTAS, plan.rule, target, answer, slope)
            )
    if is_coupled and plan.cross_entropy:
        subtract_shares(layer, state, act, deltas)
    elif is_coupled:
        couple_errors(layer, state, act, deltas)
    for j in range(0, layer.padded if plan.weighted else 0, state.width):
        deltas[j] = deltas[j] * unit(state.frequency, row)  # the hidden deltas follow from these
    if plan.unrolled and layer.hears_error:
        for j in range(0, layer.padded, state.width):
            deltas[j] += units_of(state.relayed_delta, layer, row)[j]


def deltas_of_integrated_act(
    layer: Layer, state: State, step: Step, pattern: int, is_scored: bool
) -> None:
    """Here the integration comes after f, so error meets it before it meets the slope."""
    row = step.row + pattern
    errors, act = units_of(state.error, layer, row), units_of(state.act, layer, row)
    for j in range(0, layer.padded if is_scored else 0, state.width):
        target = learning_target(layer, state, row, j)
        error = target - act[j]
        if state.plan.cross_entropy:
            divisor = act[j] if layer.is_normalised else act[j] * (1.0 - act[j])
            error = (target if layer.is_normalised else error) / where(
                divisor > LEAST_DIVISOR, divisor, LEAST_DIVISOR
            )
        if state.plan.weighted:
            error = error * unit(state.frequency, row)
        errors[j] += unless_ignored(state, target, error)
    hand_back(layer, state, step, pattern, errors)
    asymptote, deltas = units_of(state.asymptote, layer, row), units_of(state.delta, layer, row)
    deltas_from_error(layer, state, row, asymptote, deltas)


def hand_back(layer: Layer, state: State, step: Step, pattern: int, values: Packs) -> None:
    """Back through an integration. A share dt of the error is this cycle's; the rest is older."""
    later, dt = units_of(state.later_error, layer, pattern), dt_of(state, step)
    for j in range(0, layer.padded, state.width):
        whole = values[j] + later[j]
        later[j], values[j] = (1.0 - dt) * whole, dt * layer.istr * whole


def clear_errors(layer: Layer, state: State, rows: int, patterns: int) -> None:
    """Before going back through a trial, whose steps are in so many rows."""
    if layer.hears_error or (layer.needs_delta and (state.plan.traces or state.plan.settles)):
        clear(state.error, layer, state, 0, rows)
    if state.plan.settles and layer.needs_delta:
        clear(state.later_error, layer, state, 0, patterns)


def learning_target(layer: Layer, state: State, row: int, j: int) -> Pack:
    """tss is always of the pattern's own target, but learning heeds the two radii."""
    target = units_of(state.target, layer, row)[j]
    if state.plan.uses.zero_error_radius or state.plan.uses.target_radius:
        answer = answer_of(layer, state, row, j)
        return within_radii(target, answer, state.zero_error_radius, state.target_radius)
    return target


def unit_slope(state: State, layer: Layer, net: Pack, act: Pack) -> Pack:
    """The factor by which backprop multiplies a unit's error."""
    slope = tempered(layer, pick(SLOPES, layer.activation, tempered(layer, net), act))
    if state.plan.uses.slope_offset and not layer.is_normalised:
        return slope + state.slope_offset
    return slope
