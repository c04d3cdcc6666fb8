"""Contrastive learning, in which each pattern settles twice.

In the *plus* phase the outputs are held at their targets, and in the *minus* phase they are free.
A weight's gradient is how much more its two units are on together in the one than in the other.
"""

from pdpsim.engine.backend.packs import each, unit
from pdpsim.engine.equations.rules import contrastive_delta
from pdpsim.engine.loops.products import add_gradient
from pdpsim.engine.loops.units import clear, copy, is_scored_cycle, units_of
from pdpsim.engine.planning.plan import Connection, Layer, Step
from pdpsim.engine.planning.state import State


def contrast(state: State, step: Step) -> None:
    """Add this cycle's receiver * sender to the gradient, or subtract it, if it is scored."""
    if step.is_plus and step.cycle == 0:
        each(state.plan.layers, clear_summed_deltas, state, step)
    if state.plan.traces and step.is_plus:
        each(state.plan.layers, keep_plus_act, state, step)
    if is_scored_cycle(state, step):
        each(state.plan.layers, set_deltas, state, step)
        each(state.plan.connections, add_products, state, step)


def clear_summed_deltas(layer: Layer, state: State, step: Step) -> None:
    if layer.needs_delta:
        clear(state.summed_delta, layer, state, 0, step.rows)


def keep_plus_act(layer: Layer, state: State, step: Step) -> None:
    """Copy a layer's activations for a trace, as the minus phase will overwrite them."""
    act = units_of(state.act, layer, step.row)
    copy(act, units_of(state.plus_act, layer, step.row), layer.padded, state)


def set_deltas(layer: Layer, state: State, step: Step) -> None:
    """Set a layer's deltas for this cycle, and add them to their sums over both phases."""
    if not layer.needs_delta:
        return
    for row in range(step.row, step.row + step.rows):
        sums = units_of(state.summed_delta, layer, row - step.row)
        act = units_of(state.act, layer, row)
        deltas = units_of(state.delta, layer, row)
        for j in range(0, layer.padded, state.width):
            delta = contrastive_delta(act[j], step.is_plus, state.plan.settling.scored_cycles)
            if state.plan.weighted:
                delta = delta * unit(state.frequency, row)
            deltas[j] = delta
            sums[j] += delta


def add_products(c: Connection, state: State, step: Step) -> None:
    """Add delta * sender to a connection's gradient, with both of them from this cycle.

    A steady sender is the same throughout, so it needs only one product, with the summed deltas.
    """
    if not c.steady:
        deltas = units_of(state.delta, c.receiver, step.row)
    elif not step.is_plus and step.cycle == state.plan.settling.cycles - 1:
        deltas = units_of(state.summed_delta, c.receiver, 0)
    else:
        return
    add_gradient(c, state, step, step.row, deltas, step.rows)
