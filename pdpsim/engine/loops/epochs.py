"""A pass through the patterns: an epoch of training, or a test."""

from pdpsim.engine.backend.packs import Pack, each, is_set, total
from pdpsim.engine.loops.order import pattern_at, sequence_end
from pdpsim.engine.loops.presenting import copy_context, restart_context
from pdpsim.engine.loops.recording import record
from pdpsim.engine.loops.sparse import catch_up_all
from pdpsim.engine.loops.trials import go_back, go_forward, settle_twice, step_of, steps_in
from pdpsim.engine.loops.update import update_weights
from pdpsim.engine.planning.plan import ENDS_BATCH, ENDS_TRIAL, Trial
from pdpsim.engine.planning.state import State


def train_epoch(state: State) -> Pack:
    """Present every pattern and learn from it. Return tss."""
    plan = state.plan
    state.squares[0] = state.misses[0] = 0.0
    if plan.has_context:  # the context goes on from where the last epoch left it
        each(plan.layers, copy_context, state, state.context, state.next_context)
    position = 0
    last_row = 0
    batch_end = end_of_batch(state, 0)
    # A trace stops after the presentations that it records.
    end = len(state.work.log.slots) if plan.traces else state.work.schedule.size
    while position < end and not is_set(state.work.stop):
        trial = next_trial(state, position, batch_end, True)
        if plan.contrasts:
            settle_twice(state, trial)
        else:
            last_row = go_forward(state, trial, last_row)
            go_back(state, trial)
        position += trial.rows * trial.length
        ends_batch = position == batch_end
        if (plan.gathers or plan.direct) and ends_batch:
            update_weights(state)
            batch_end = end_of_batch(state, position)
        if plan.traces:
            record_trial(state, trial, ends_batch)
    if plan.fused and state.width > 1:
        each(plan.connections, catch_up_all, state)
    if plan.has_context:
        each(plan.layers, copy_context, state, state.next_context, state.context)
    return total(state.squares[0])


def test_patterns(state: State, first: int, count: int) -> Pack:
    """Present so many patterns from `first` on, from a fresh context, with no learning.

    Return tss.
    """
    state.squares[0] = state.misses[0] = 0.0
    if state.plan.has_context:
        each(state.plan.layers, restart_context, state)
    position = first
    last_row = 0
    while position < first + count and not is_set(state.work.stop):
        trial = next_trial(state, position, first + count, False)
        last_row = go_forward(state, trial, last_row)
        position += trial.rows
    return total(state.squares[0])


def end_of_batch(state: State, position: int) -> int:
    """Return the position just after the batch that begins at this one."""
    end = min(position + state.work.schedule.batch, state.work.schedule.size)
    if state.plan.by_sequence and position < end:
        return sequence_end(state, position, end)
    return end


def next_trial(state: State, position: int, end: int, learns: bool) -> Trial:
    """Return the trial that begins at this position. It takes no pattern at or beyond `end`."""
    plan = state.plan
    rows = 1
    length = 1
    if plan.pairs:
        rows = 2 if learns else 1
    elif plan.block > 1 and not (learns and plan.fused):
        rows = min(plan.block, end - position)
    elif plan.unrolled and learns:
        length = sequence_end(state, position, min(end, position + plan.span)) - position
    afresh = True
    if plan.settles:
        afresh = bool(state.work.schedule.afresh[pattern_at(state, learns, 0, position)])
    noisy = learns or plan.noisy_tests
    return Trial(position, rows, length, learns, noisy, afresh, False)


def record_trial(state: State, trial: Trial, ends_batch: bool) -> None:
    """Record every step of a trial for a trace, and mark where the trial ends."""
    for number in range(steps_in(state, trial)):
        record(state, step_of(state, trial, number))
    log = state.work.log
    last = trial.position + trial.length - 1
    if last < len(log.slots):
        log.endings[0, log.slots[last]] = ENDS_BATCH if ends_batch else ENDS_TRIAL
