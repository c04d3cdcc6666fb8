"""Contrastive learning, in which each pattern settles twice.

In the *plus* phase the outputs are held at their targets, and in the *minus* phase they are free.
A weight's gradient is how much more its two units are on together in the one than in the other.

A steady sender is the same throughout. So its weights need only one product, at the end, with the
receivers' deltas summed over both phases.
"""

from pdpsim.engine.backend.packs import each, unit
from pdpsim.engine.equations.rules import contrastive_delta
from pdpsim.engine.loops.products import add_gradient
from pdpsim.engine.loops.units import clear, copy, is_scored_cycle, units_of
from pdpsim.engine.planning.plan import Connection, Layer, Step
from pdpsim.engine.planning.state import State


def contrast(state: State, step: Step) -> None:
    """Take this cycle's part in the gradient: receiver * sender, if the cycle is scored."""
    if step.cycle == 0:
        each(state.plan.layers, clear_summed_deltas, state, step)
    if state.plan.traces and step.is_plus:
        each(state.plan.layers, keep_plus_act, state, step)
    if is_scored_cycle(state, step):
        each(state.plan.layers, set_deltas, state, step)
        each(state.plan.connections, add_products, state, step)
    if not step.is_plus and step.cycle == state.plan.settling.cycles - 1:
        each(state.plan.layers, join_phases, state, step)
        each(state.plan.connections, add_steady_products, state, step)


def row_of_sums(step: Step) -> int:
    """Return the first row of `summed_delta` for this phase.

    Each phase is summed by itself, so that the two cancel exactly for a unit that does the same in
    both. An optimizer such as rprop would take a whole step for any rounding that was left.
    """
    return 0 if step.is_plus else step.rows


def clear_summed_deltas(layer: Layer, state: State, step: Step) -> None:
    if layer.needs_delta:
        clear(state.summed_delta, layer, state, row_of_sums(step), step.rows)


def keep_plus_act(layer: Layer, state: State, step: Step) -> None:
    """Copy a layer's activations for a trace, as the minus phase will overwrite them."""
    act = units_of(state.act, layer, step.row)
    copy(act, units_of(state.plus_act, layer, step.row), layer.padded, state)


def set_deltas(layer: Layer, state: State, step: Step) -> None:
    """Set a layer's deltas for this cycle, and add them to their sums over this phase."""
    if not layer.needs_delta:
        return
    for pattern in range(step.rows):
        row = step.row + pattern
        act = units_of(state.act, layer, row)
        deltas = units_of(state.delta, layer, row)
        sums = units_of(state.summed_delta, layer, row_of_sums(step) + pattern)
        for j in range(0, layer.padded, state.width):
            delta = contrastive_delta(act[j], step.is_plus, state.plan.settling.scored_cycles)
            if state.plan.weighted:
                delta = delta * unit(state.frequency, row)
            deltas[j] = delta
            sums[j] += delta


def add_products(c: Connection, state: State, step: Step) -> None:
    """Add this cycle's delta * sender to a connection's gradient, unless it is steady."""
    if not c.steady:
        deltas = units_of(state.delta, c.receiver, step.row)
        add_gradient(c, state, step, step.row, deltas, step.rows)


def join_phases(layer: Layer, state: State, step: Step) -> None:
    """Add the minus phase's summed deltas to those of the plus phase."""
    if layer.needs_delta:
        sums = units_of(state.summed_delta, layer, 0)
        of_minus = units_of(state.summed_delta, layer, row_of_sums(step))
        for j in range(0, step.rows * layer.padded, state.width):
            sums[j] += of_minus[j]


def add_steady_products(c: Connection, state: State, step: Step) -> None:
    """Add the summed delta * sender to a steady connection's gradient."""
    if c.steady:
        sums = units_of(state.summed_delta, c.receiver, 0)
        add_gradient(c, state, step, step.row, sums, step.rows)
