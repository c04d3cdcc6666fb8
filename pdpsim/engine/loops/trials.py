"""A trial: forward through its steps, and then back through them for the gradient.

A pattern in a feedforward net is a trial of one step.
"""

from pdpsim.engine.backend.packs import each, each_backwards
from pdpsim.engine.build.plan import HIDDEN, Layer, Step, Trial
from pdpsim.engine.build.state import State
from pdpsim.engine.loops.passes import backward, clear, forward
from pdpsim.engine.loops.presenting import advance_context, present
from pdpsim.engine.loops.products import add_gradient, change_by_pattern


def step_of(trial: Trial, number: int) -> Step:
    return Step(trial.position + number, trial.rows, number * trial.rows, trial.learns, trial.noisy)


def go_forward(state: State, trial: Trial) -> None:
    for number in range(trial.steps):
        step = step_of(trial, number)
        present(state, step)
        forward(state, step)
        if state.plan.has_context:
            each(state.plan.layers, advance_context, state, step.row)


def go_back(state: State, trial: Trial) -> None:
    rows = trial.steps * trial.rows
    each(state.plan.layers, clear_error, state, rows)
    for number in range(trial.steps):
        backward(state, step_of(trial, trial.steps - 1 - number))
    if state.plan.gathers:
        each_backwards(state.plan.connections, add_gradient, state, 0, rows)
    if state.plan.fused:
        each_backwards(state.plan.connections, change_by_pattern, state)


def clear_error(layer: Layer, state: State, rows: int) -> None:
    if layer.needs_delta and layer.role == HIDDEN:
        clear(state.error, layer, state, 0, rows)
