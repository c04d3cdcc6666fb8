"""One step forward: each layer sums its net input, and its units take their activations."""

from pdpsim.engine.backend.packs import each
from pdpsim.engine.loops.activating import activate
from pdpsim.engine.loops.competition import compete
from pdpsim.engine.loops.maps import learn_map, subtract_distances
from pdpsim.engine.loops.noise import add_noise, draw_noise
from pdpsim.engine.loops.products import add_net_input, add_split_input
from pdpsim.engine.loops.scoring import score
from pdpsim.engine.loops.settling import is_computed, move_units
from pdpsim.engine.loops.turns import sums_afresh, take_turns
from pdpsim.engine.loops.units import clear, copy, copy_rows, units_of
from pdpsim.engine.planning.plan import OUTPUT, PRIMING, Connection, Layer, Step
from pdpsim.engine.planning.state import State


def forward(state: State, step: Step) -> None:
    """Update every hidden and output unit for one step."""
    if state.plan.settles and step.cycle <= 0:  # a pattern's first cycle, or priming
        each(state.plan.layers, clear_steady_net, state, step)
        each(state.plan.connections, add_steady_input, state, step)
    if not state.plan.in_random_order or sums_afresh(step):
        if state.plan.has_external:
            each(state.plan.layers, update_if_unfed, state, step)
        each(state.plan.connections, feed_forward, state, step)
    if state.plan.in_random_order:
        take_turns(state, step)
    if state.plan.maps:
        learn_map(state, step)
    elif state.plan.competes:
        compete(state, step)


def sent_row(c: Connection, state: State, step: Step) -> int:
    """Return the row that holds the activations which a connection carries in this step."""
    if not state.plan.settles:
        return step.row
    # Priming is an ordinary pass, in which only a connection that loops back is delayed.
    is_delayed = c.loops if step.cycle == PRIMING else c.delayed
    return step.before if is_delayed else step.row


def clear_steady_net(layer: Layer, state: State, step: Step) -> None:
    if is_computed(layer):
        clear(state.steady_net, layer, state, 0, step.rows)


def add_steady_input(c: Connection, state: State, step: Step) -> None:
    """Add a steady connection's input to `steady_net`, where it is kept for the whole pattern."""
    if is_steady_in_phase(c, state, step):
        # Held outputs are set in the frame before the first cycle.
        row = step.row if c.steady else step.before
        add_net_input(c, state, step, row, units_of(state.steady_net, c.receiver, 0))


def is_steady_in_phase(c: Connection, state: State, step: Step) -> bool:
    """True if a connection carries the same in every cycle: a bias, an input or a held output."""
    if state.plan.contrasts and is_wholly_held(c.sender, state, step):
        return not c.receiver.splits  # such units need two sums, and `steady_net` is one
    return c.steady


def feed_forward(c: Connection, state: State, step: Step) -> None:
    """Add a connection's input to its receiver's sums. After the last, update the receiver."""
    if state.plan.contrasts and is_wholly_held(c.receiver, state, step):
        if c.last:
            copy_rows(state.act, c.receiver, state, step.before, step.row, step.rows)
        return
    if c.first:
        begin_sums(c.receiver, state, step)
    if state.plan.has_dynamics and c.receiver.splits:
        add_split_input(c, state, sent_row(c, state, step), step.row)
    elif state.plan.maps and c.receiver.wins:
        subtract_distances(c, state, step, units_of(state.net, c.receiver, step.row))
    elif not (state.plan.settles and is_steady_in_phase(c, state, step)):
        net = units_of(state.net, c.receiver, step.row)
        add_net_input(c, state, step, sent_row(c, state, step), net)
    if c.last:
        update_units(c.receiver, state, step)


def is_wholly_held(layer: Layer, state: State, step: Step) -> bool:
    """True if this plus phase holds all of a layer's units, so that its net input is of no use."""
    return step.is_plus and layer.role == OUTPUT and state.plan.holds_every_output


def update_if_unfed(layer: Layer, state: State, step: Step) -> None:
    """Update a layer that no connection goes into, and that so has only external input."""
    if is_computed(layer) and not layer.is_fed:
        begin_sums(layer, state, step)
        update_units(layer, state, step)


def begin_sums(layer: Layer, state: State, step: Step) -> None:
    """Start a layer's net input at 0 or, in settling, at the sum of its steady input."""
    if state.plan.settles:
        steady = units_of(state.steady_net, layer, 0)
        copy(steady, units_of(state.net, layer, step.row), step.rows * layer.padded, state)
    else:
        clear(state.net, layer, state, step.row, step.rows)
    if state.plan.has_dynamics:
        clear(state.inhibition, layer, state, step.row, step.rows)


def update_units(layer: Layer, state: State, step: Step) -> None:
    """Give a layer its activations, now that its net input has been summed."""
    if state.plan.in_random_order:  # turns.py updates the units, one at a time
        return
    for pattern in range(step.rows):
        if state.plan.has_net_noise and layer.is_noisy:
            draw_noise(layer, state, step, pattern)
        if state.plan.settles:
            move_units(layer, state, step, pattern)
        else:
            row = step.row + pattern
            if state.plan.has_net_noise and layer.is_noisy:
                add_noise(layer, state, row)
            activate(layer, state, step, pattern, units_of(state.act, layer, row))
            if layer.is_scored and not state.plan.competes:
                score(layer, state, row)
