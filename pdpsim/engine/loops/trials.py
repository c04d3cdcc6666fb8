"""A trial: forward through its steps, and then back through them for the gradient.

A pattern in a feedforward net is a trial of one step. Through time, a trial is a span of a
sequence, with a step for each pattern. In settling, each pattern has a step for each cycle.

Each step has a *frame* of rows in memory. A trial that error will go back through keeps them all,
one after another. A settling net begins in frame 1, as frame 0 holds the state that it starts from.
Held units are set in the frame before a pattern's first cycle. So if error is to go back through
them, each pattern has a *start frame* of its own, which begins as a copy of the frame before.
"""

from pdpsim.engine.backend.packs import each, each_backwards, like
from pdpsim.engine.loops.backward import back_through_start_frame, backward, clear_errors
from pdpsim.engine.loops.contrast import contrast
from pdpsim.engine.loops.forward import forward, sent_row
from pdpsim.engine.loops.holding import zero_free_inputs
from pdpsim.engine.loops.presenting import advance_context, present
from pdpsim.engine.loops.products import add_gradient, change_by_pattern
from pdpsim.engine.loops.recording import ends_recording, record
from pdpsim.engine.loops.settling import carry_units, end_cycle, impose_values, start_units
from pdpsim.engine.loops.units import units_of
from pdpsim.engine.planning.plan import PRIMING, Connection, Layer, Step, Trial
from pdpsim.engine.planning.state import State


def priming_steps(state: State, trial: Trial) -> int:
    """Return 1 if the trial begins with a step that primes the net, and otherwise 0."""
    return 1 if state.plan.settles and state.plan.settling.primed and trial.afresh else 0


def steps_in(state: State, trial: Trial) -> int:
    """Return the number of steps in a trial."""
    if not state.plan.settles:
        return trial.length
    return priming_steps(state, trial) + trial.length * state.plan.settling.cycles


def step_of(state: State, trial: Trial, number: int) -> Step:
    """Return the step with this number, from 0: its pattern, its cycle and its rows in memory."""
    if state.plan.settles:
        pattern, cycle = divmod(number - priming_steps(state, trial), state.plan.settling.cycles)
        if pattern < 0:
            pattern = 0
            cycle = PRIMING
        frame_before = number
        if state.plan.has_start_frames and trial.learns and cycle != PRIMING:
            frame_before += priming_steps(state, trial) + pattern
        frame = frame_before + 1
        keeps_all = trial.learns and (state.plan.unrolled or state.plan.traces)
        if not keeps_all:  # two frames will do, used in turn
            frame, frame_before = frame % 2, frame_before % 2
    else:
        pattern = number
        cycle = 0
        frame, frame_before = number, number - 1
    position = trial.position + pattern
    rows = trial.rows
    row, before = frame * rows, frame_before * rows
    return Step(position, rows, cycle, row, before, trial.learns, trial.noisy, trial.is_plus)


def follows_start_frame(state: State, step: Step) -> bool:
    """True if the frame before this step is a start frame, other than frame 0."""
    return state.plan.has_start_frames and step.learns and step.cycle == 0 and step.before > 0


def go_forward(state: State, trial: Trial, last_row: int) -> int:
    """Present the trial's patterns and take each step forward.

    `last_row` is the row in which the trial before ended. Return the row in which this one ends.
    """
    plan = state.plan
    if plan.settles:
        each(plan.layers, start_units, state, trial, last_row)
        if trial.afresh:
            state.clock = like(state.clock, 0.0)
    for number in range(steps_in(state, trial)):
        step = step_of(state, trial, number)
        present(state, step)
        if follows_start_frame(state, step):
            each(plan.layers, carry_units, state, last_row, step.before, step.rows)
        if (plan.has_external or plan.holds) and step.cycle == 0:
            each(plan.layers, impose_values, state, step, trial.afresh and number == 0)
        forward(state, step)
        if plan.settles:
            end_cycle(state, step)
        if plan.contrasts and trial.learns:
            contrast(state, step)
        if plan.has_context and (not plan.settles or step.cycle == plan.settling.cycles - 1):
            each(plan.layers, advance_context, state, step.row)
        last_row = step.row
        if plan.records and not plan.traces:  # a trace records the trial once it has gone back
            record(state, step)
            if ends_recording(state, step):
                break
    return last_row


def settle_twice(state: State, trial: Trial) -> None:
    """Take a trial of contrastive learning through its plus phase, and then its minus phase."""
    for phase in range(2):
        is_plus = phase == 0
        go_forward(state, Trial(trial.position, trial.rows, 1, True, True, True, is_plus), 0)


def go_back(state: State, trial: Trial) -> None:
    """Find the deltas of a trial, from its last step back, and then its gradient."""
    if state.plan.competes:  # the gradient was found on the way forward
        return
    plan = state.plan
    steps = steps_in(state, trial)
    last = step_of(state, trial, steps - 1)
    each(plan.layers, clear_errors, state, last.row + trial.rows, trial.rows)
    if plan.unrolled:
        for steps_back in range(steps):
            step = step_of(state, trial, steps - 1 - steps_back)
            backward(state, step)
            if follows_start_frame(state, step):
                each(plan.layers, back_through_start_frame, state, step)
        if plan.settles:
            each(plan.layers, sum_deltas, state, trial)
        each_backwards(plan.connections, add_gradient_of_steps, state, trial)
    else:
        backward(state, last)
        if plan.associates and plan.holds:
            each(plan.layers, zero_free_inputs, state, last)
        if plan.gathers:
            each_backwards(plan.connections, add_gradient_of_step, state, last)
    if plan.fused:
        each_backwards(plan.connections, change_by_pattern, state, last)


def add_gradient_of_step(c: Connection, state: State, step: Step) -> None:
    """Add one step's delta * sender to a connection's gradient."""
    deltas = units_of(state.delta, c.receiver, step.row)
    add_gradient(c, state, step, step.row, deltas, step.rows)


def add_gradient_of_steps(c: Connection, state: State, trial: Trial) -> None:
    """Add delta * sender for every step of a trial to a connection's gradient.

    The frames follow one another in memory, so many steps can make one product over many rows.
    """
    deltas = state.delta
    number = 0
    while number < steps_in(state, trial):
        step = step_of(state, trial, number)
        # The next product is over so many frames, and accounts for so many steps.
        frames = steps = steps_in(state, trial) - number
        if state.plan.settles and c.steady and step.cycle != PRIMING:
            # The sender is the same in all of a pattern's cycles, so their deltas are summed first.
            deltas = state.summed_delta
            frames = 1
            steps = state.plan.settling.cycles
        elif state.plan.settles and (step.cycle == PRIMING or state.plan.block > 1):
            # Priming has senders of its own, and a block has rows enough in one frame.
            frames = steps = 1
        elif state.plan.has_start_frames:  # one lies between each pattern's frames and the next's
            frames = steps = state.plan.settling.cycles
        receiver_deltas = units_of(deltas, c.receiver, step.row)
        add_gradient(c, state, step, sent_row(c, state, step), receiver_deltas, frames * step.rows)
        number += steps


def sum_deltas(layer: Layer, state: State, trial: Trial) -> None:
    """Sum a layer's deltas over each pattern's cycles, into `summed_delta` at its first cycle."""
    if not layer.needs_delta:
        return
    cycles = state.plan.settling.cycles
    frame_size = trial.rows * layer.padded
    for pattern in range(trial.length):
        row = step_of(state, trial, priming_steps(state, trial) + pattern * cycles).row
        deltas = units_of(state.delta, layer, row)
        sums = units_of(state.summed_delta, layer, row)
        for j in range(0, frame_size, state.width):
            summed = deltas[j]
            for cycle in range(1, cycles):
                summed = summed + deltas[cycle * frame_size + j]
            sums[j] = summed
