"""A trial: forward through its steps, and then back through them for the gradient.

A pattern in a feedforward net is a trial of one step. Through time, a trial is a span of a
sequence, with a step for each pattern. In settling, each pattern has a step for each cycle.

Each step has a *frame* of rows in memory. A trial that error will go back through keeps them all,
one after another. A settling net begins in frame 1, as frame 0 holds the state that it starts from.
"""

from pdpsim.engine.backend.packs import each, each_backwards, set_unit, unit
from pdpsim.engine.loops.backward import backward, clear_errors
from pdpsim.engine.loops.forward import forward, sent_row
from pdpsim.engine.loops.presenting import advance_context, present
from pdpsim.engine.loops.products import add_gradient, change_by_pattern
from pdpsim.engine.loops.recording import ends_recording, record
from pdpsim.engine.loops.settling import end_cycle, impose_external, start_units
from pdpsim.engine.loops.units import units_of
from pdpsim.engine.planning.plan import PRIMING, Connection, Layer, Step, Trial
from pdpsim.engine.planning.state import State


def is_primed(state: State, trial: Trial) -> bool:
    return state.plan.settles and state.plan.settling.primed and trial.afresh


def steps_in(state: State, trial: Trial) -> int:
    if not state.plan.settles:
        return trial.length
    return trial.length * state.plan.settling.cycles + is_primed(state, trial)


def step_of(state: State, trial: Trial, number: int) -> Step:
    pattern, cycle, frame, before = number, 0, number, number - 1
    if state.plan.settles:
        pattern, cycle = divmod(number - is_primed(state, trial), state.plan.settling.cycles)
        if pattern < 0:
            pattern, cycle = 0, PRIMING
        frame, before = number + 1, number
        if not (trial.learns and (state.plan.unrolled or state.plan.traces)):
            frame, before = frame % 2, before % 2  # two frames will do, in turn
    position, rows = trial.position + pattern, trial.rows
    return Step(position, rows, cycle, frame * rows, before * rows, trial.learns, trial.noisy)


def go_forward(state: State, trial: Trial, last_row: int) -> int:
    """`last_row` is where the trial before ended. Returns the same for this one."""
    plan = state.plan
    if plan.settles:
        each(plan.layers, start_units, state, trial, last_row)
        state.clock = state.clock * (0.0 if trial.afresh else 1.0)
    for number in range(steps_in(state, trial)):
        step = step_of(state, trial, number)
        present(state, step)
        if plan.has_external and step.cycle == 0:
            each(plan.layers, impose_external, state, step, trial.afresh and number == 0)
        forward(state, step)
        if plan.settles:
            state.clock = state.clock + (0.0 if step.cycle == PRIMING else 1.0)
            for row in range(step.rows if plan.records else 0):
                so_far = unit(state.last_move, step.before + row)
                set_unit(state.last_move, step.row + row, so_far * (1.0 if step.cycle > 0 else 0.0))
            each(plan.layers, end_cycle, state, step)
        if plan.has_context and (not plan.settles or step.cycle == plan.settling.cycles - 1):
            each(plan.layers, advance_context, state, step.row)
        last_row = step.row
        if plan.records and not plan.traces:
            record(state, step)
            if ends_recording(state, step):
                break
    return last_row


def go_back(state: State, trial: Trial) -> None:
    if state.plan.competes:  # the gradient was found on the way forward
        return
    plan, steps = state.plan, steps_in(state, trial)
    last = step_of(state, trial, steps - 1)
    each(plan.layers, clear_errors, state, last.row + trial.rows, trial.rows)
    for number in range(steps if plan.unrolled else 1):
        backward(state, step_of(state, trial, steps - 1 - number))
    if plan.unrolled and plan.settles:
        each(plan.layers, sum_deltas, state, trial)
    if plan.unrolled:
        each_backwards(plan.connections, add_gradient_of_steps, state, trial)
    elif plan.gathers:
        each_backwards(plan.connections, add_gradient_of_step, state, last)
    if plan.fused:
        each_backwards(plan.connections, change_by_pattern, state, last)


def add_gradient_of_step(c: Connection, state: State, step: Step) -> None:
    add_gradient(c, state, step, step.row, units_of(state.delta, c.receiver, step.row), step.rows)


def add_gradient_of_steps(c: Connection, state: State, trial: Trial) -> None:
    """The frames follow one another, so a stretch of steps makes one product over many rows."""
    number, deltas = 0, state.delta
    while number < steps_in(state, trial):
        step = step_of(state, trial, number)
        stretch = taken = steps_in(state, trial) - number
        if state.plan.settles and c.steady and step.cycle != PRIMING:
            deltas, stretch, taken = state.summed_delta, state.plan.settling.cycles, 1
        elif state.plan.settles and (step.cycle == PRIMING or state.plan.block > 1):
            stretch = taken = 1  # priming has senders of its own, and a block is rows enough
        own = units_of(deltas, c.receiver, step.row)
        add_gradient(c, state, step, sent_row(c, state, step), own, taken * step.rows)
        number += stretch


def sum_deltas(layer: Layer, state: State, trial: Trial) -> None:
    """Over each pattern's cycles, into the frame of its first."""
    cycles, frame = state.plan.settling.cycles, trial.rows * layer.padded
    for pattern in range(trial.length if layer.needs_delta else 0):
        row = step_of(state, trial, is_primed(state, trial) + pattern * cycles).row
        deltas, sums = units_of(state.delta, layer, row), units_of(state.summed_delta, layer, row)
        for j in range(0, frame, state.width):
            summed = deltas[j]
            for cycle in range(1, cycles):
                summed = summed + deltas[cycle * frame + j]
            sums[j] = summed
