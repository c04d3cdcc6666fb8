"""A trial: forward through its steps, and then back through them for the gradient.

A pattern in a feedforward net is a trial of one step. Through time, a trial is a span of a
sequence, with a step for each pattern. In settling, each pattern has a step for each cycle.

Each step has a *frame* of rows in memory. A trial that error will go back through keeps them all,
one after another. A settling net begins in frame 1, as frame 0 holds the state that it starts from.
"""

from pdpsim.engine.backend.packs import each, each_backwards, set_unit, unit
from pdpsim.engine.build.plan import PRIMING, Connection, Step, Trial
from pdpsim.engine.build.state import State
from pdpsim.engine.loops.backward import backward, clear_errors
from pdpsim.engine.loops.forward import forward, sent_row
from pdpsim.engine.loops.presenting import advance_context, present
from pdpsim.engine.loops.products import add_gradient, change_by_pattern
from pdpsim.engine.loops.recording import record
from pdpsim.engine.loops.settling import end_cycle, impose_external, start_units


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
        if plan.records and not plan.traces:
            record(state, step)
        last_row = step.row
    return last_row


def go_back(state: State, trial: Trial) -> None:
    if state.plan.competes:  # the gradient was found on the way forward
        return
    plan, steps = state.plan, steps_in(state, trial)
    last = step_of(state, trial, steps - 1)
    each(plan.layers, clear_errors, state, last.row + trial.rows, trial.rows)
    for number in range(steps if plan.unrolled else 1):
        backward(state, step_of(state, trial, steps - 1 - number))
    if plan.unrolled:
        each_backwards(plan.connections, add_gradient_of_steps, state, trial)
    elif plan.gathers:
        each_backwards(plan.connections, add_gradient, state, last.row, last.row, trial.rows)
    if plan.fused:
        each_backwards(plan.connections, change_by_pattern, state)


def add_gradient_of_steps(c: Connection, state: State, trial: Trial) -> None:
    """The frames follow one another, so all the steps make one product over many rows."""
    priming = int(is_primed(state, trial))  # that step has senders of its own
    for first in range(1 + priming):
        step = step_of(state, trial, first)
        steps = 1 if first < priming else steps_in(state, trial) - priming
        add_gradient(c, state, sent_row(c, state, step), step.row, steps * trial.rows)
