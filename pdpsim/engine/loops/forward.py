"""One step forward: each layer sums its net input, and its units take their activations."""

from pdpsim.engine.backend.packs import each
from pdpsim.engine.loops.activating import activate
from pdpsim.engine.loops.competition import compete
from pdpsim.engine.loops.products import add_net_input, add_split_input
from pdpsim.engine.loops.scoring import score
from pdpsim.engine.loops.settling import is_computed, move_units
from pdpsim.engine.loops.turns import sums_afresh, take_turns
from pdpsim.engine.loops.units import clear, copy, units_of
from pdpsim.engine.planning.plan import PRIMING, Connection, Layer, Step
from pdpsim.engine.planning.state import State


def forward(state: State, step: Step) -> None:
    if state.plan.settles and step.cycle <= 0:
        each(state.plan.layers, clear_steady_net, state, step)
        each(state.plan.connections, add_steady_input, state, step)
    if not state.plan.at_random or sums_afresh(step):
        if state.plan.has_external:
            each(state.plan.layers, update_if_unfed, state, step)
        each(state.plan.connections, feed_forward, state, step)
    if state.plan.at_random:
        take_turns(state, step)
    if state.plan.competes:
        compete(state, step)


def sent_row(c: Connection, state: State, step: Step) -> int:
    """Where the activation is that a connection carries. Priming is an ordinary pass."""
    is_late = state.plan.settles and (c.loops if step.cycle == PRIMING else c.delayed)
    return step.before if is_late else step.row


def clear_steady_net(layer: Layer, state: State, step: Step) -> None:
    if is_computed(layer):
        clear(state.steady_net, layer, state, 0, step.rows)


def add_steady_input(c: Connection, state: State, step: Step) -> None:
    """Biases and inputs give the same in every cycle, so they are summed once for a pattern."""
    if c.steady:
        add_net_input(c, state, step, step.row, units_of(state.steady_net, c.receiver, 0))


def feed_forward(c: Connection, state: State, step: Step) -> None:
    if c.first:
        begin_sums(c.receiver, state, step)
    if state.plan.has_dynamics and c.receiver.splits:
        add_split_input(c, state, sent_row(c, state, step), step.row)
    elif not (state.plan.settles and c.steady):
        net = units_of(state.net, c.receiver, step.row)
        add_net_input(c, state, step, sent_row(c, state, step), net)
    if c.last:
        update_units(c.receiver, state, step)


def update_if_unfed(layer: Layer, state: State, step: Step) -> None:
    """It has only external input."""
    if is_computed(layer) and not layer.is_fed:
        begin_sums(layer, state, step)
        update_units(layer, state, step)


def begin_sums(layer: Layer, state: State, step: Step) -> None:
    if state.plan.settles:
        steady, net = units_of(state.steady_net, layer, 0), units_of(state.net, layer, step.row)
        copy(steady, net, step.rows * layer.padded, state)
    else:
        clear(state.net, layer, state, step.row, step.rows)
    if state.plan.has_dynamics:
        clear(state.inhibition, layer, state, step.row, step.rows)


def update_units(layer: Layer, state: State, step: Step) -> None:
    if state.plan.at_random:
        return
    for pattern in range(step.rows):
        if state.plan.settles:
            move_units(layer, state, step, pattern)
        else:
            activate(layer, state, step, pattern, units_of(state.act, layer, step.row + pattern))
            if layer.is_scored and not state.plan.competes:
                score(layer, state, step.row + pattern)
