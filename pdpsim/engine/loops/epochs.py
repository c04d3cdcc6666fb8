"""A pass through the patterns: an epoch of training, or a test."""

from pdpsim.engine.backend.packs import Pack, cell, each, is_set, total
from pdpsim.engine.build.plan import Trial
from pdpsim.engine.build.state import State
from pdpsim.engine.loops.order import pattern_at
from pdpsim.engine.loops.presenting import copy_context, restart_context
from pdpsim.engine.loops.sparse import catch_up_all
from pdpsim.engine.loops.trials import go_back, go_forward, step_of
from pdpsim.engine.loops.update import update_weights


def train_epoch(state: State) -> Pack:
    """Present every pattern and learn from it. Returns tss."""
    plan, schedule = state.plan, state.work.schedule
    state.squares[0] = state.misses[0] = 0.0
    if plan.has_context:
        each(plan.layers, copy_context, state, state.context, state.next_context)
    position, batch_end = 0, schedule.batch
    end = state.work.log.presentations if plan.traces else schedule.size  # a trace may stop sooner
    while position < end and not is_set(state.work.stop):
        rows = 1 if plan.fused or plan.block == 1 else min(plan.block, batch_end - position)
        trial = Trial(position, rows, 1, True, True)
        go_forward(state, trial)
        go_back(state, trial)
        position += rows
        if plan.gathers and position == batch_end:
            update_weights(state)
            batch_end = min(position + schedule.batch, schedule.size)
        if plan.traces:
            record(state, trial)
    if plan.fused and state.width > 1:
        each(plan.connections, catch_up_all, state)
    if plan.has_context:
        each(plan.layers, copy_context, state, state.next_context, state.context)
    return total(state.squares[0])


def test_patterns(state: State, first: int, count: int) -> Pack:
    """Present these patterns with no learning, from a fresh context. Returns tss."""
    plan = state.plan
    state.squares[0] = state.misses[0] = 0.0
    if plan.has_context:
        each(plan.layers, restart_context, state)
    position, end = first, first + count
    while position < end and not is_set(state.work.stop):
        rows = 1 if plan.block == 1 else min(plan.block, end - position)
        trial = Trial(position, rows, 1, False, plan.noisy_tests)
        go_forward(state, trial)
        position += rows
        if plan.records and not plan.traces and state.work.log.presentations > 0:
            record(state, trial)
    return total(state.squares[0])


def record(state: State, trial: Trial) -> None:
    """Copy the watched values out of memory."""
    log, step = state.work.log, step_of(trial, 0)
    for lane in range(state.lanes):
        run = state.work.queue.in_lane[lane]
        for row in range(step.rows if run >= 0 else 0):
            log.presented[run, step.position + row] = pattern_at(state, step, lane, row)
            for k in range(len(log.watched)):
                place = log.watched[k, 0] + (step.row + row) * log.watched[k, 1]
                log.recording[run, step.position + row, k] = cell(state.memory, place, lane)
