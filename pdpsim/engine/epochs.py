"""A pass through the patterns: a training epoch, or a clean pass that only tests."""

from pdpsim.engine.chance import branch, epoch_key
from pdpsim.engine.packs import Pack, Packs, cell, each, is_set, lanes_of, set_cell, total
from pdpsim.engine.passes import backward, forward
from pdpsim.engine.presenting import (
    advance_context,
    arrange,
    copy_context,
    pattern_at,
    present,
    restart_context,
)
from pdpsim.engine.records import (
    LAG,
    PATTERN,
    RUN,
    SEED,
    SEQUENTIAL,
    Logs,
    Runs,
    Schedule,
    State,
    Turn,
)
from pdpsim.engine.sparse import catch_up_all
from pdpsim.engine.update import update_weights


def draw_epoch(state: State, schedule: Schedule, runs: Runs, clock: int) -> None:
    """Give each lane the random key and the order of its next epoch."""
    for lane in range(lanes_of(state.act)):
        run = runs.seats[lane, RUN]
        if run >= 0:
            key = epoch_key(runs.counters[run, SEED], clock + runs.seats[lane, LAG] + 1)
            state.keys[lane] = key
            if state.plan.order != SEQUENTIAL:
                arrange(schedule, state.plan.order, lane, branch(key, 0))


def train_epoch(state: State, patterns: Packs, schedule: Schedule, runs: Runs, logs: Logs) -> Pack:
    """Present every pattern and learn from it. Returns tss."""
    plan = state.plan
    state.squares[0] = state.misses[0] = 0.0
    if plan.recurrent:
        each(state.layers, copy_context, state.width, state.context, state.act)
    taping = plan.taped and logs.tapes_learning and logs.tape.shape[1] > 0
    position, batch_end = 0, min(schedule.batch, schedule.size)
    while position < schedule.size and not is_set(schedule.stop):
        alone = plan.immediate or plan.block == 1
        turn = Turn(position, 1 if alone else min(plan.block, batch_end - position), True)
        present(state, patterns, schedule, turn)
        forward(state, turn)
        backward(state, turn)
        position += turn.rows
        if plan.gathers and position == batch_end:
            update_weights(state, schedule.ties)
            batch_end = min(position + schedule.batch, schedule.size)
        if taping:
            record(state, schedule, runs, logs, turn)
            schedule.stop[0] = position == logs.tape.shape[1] < schedule.size
        if plan.recurrent:
            each(state.layers, advance_context, state)
    each(state.connections, catch_up_all, state)
    if plan.recurrent:
        each(state.layers, copy_context, state.width, state.act, state.context)
    return total(state.squares[0])


def clean_pass(
    state: State, patterns: Packs, schedule: Schedule, runs: Runs, logs: Logs, held_out: bool
) -> Pack:
    """Test the training or the held-out patterns, with no learning and no noise. Returns tss."""
    plan = state.plan
    state.squares[0] = state.misses[0] = 0.0
    if plan.recurrent:
        each(state.layers, restart_context, state)
    taping = plan.taped and not logs.tapes_learning and logs.tape.shape[1] > 0
    position = schedule.size if held_out else 0
    end = position + (schedule.held_out if held_out else schedule.size)
    while position < end and not is_set(schedule.stop):
        turn = Turn(position, 1 if plan.block == 1 else min(plan.block, end - position), False)
        present(state, patterns, schedule, turn)
        forward(state, turn)
        position += turn.rows
        if taping:
            record(state, schedule, runs, logs, turn)
        if plan.recurrent:
            each(state.layers, advance_context, state)
    return total(state.squares[0])


def record(state: State, schedule: Schedule, runs: Runs, logs: Logs, turn: Turn) -> None:
    memory = state.dials  # the first region
    for lane in range(lanes_of(memory)):
        run = runs.seats[lane, RUN]
        for row in range(turn.rows if run >= 0 else 0):
            set_cell(memory, PATTERN, lane, pattern_at(state, schedule, turn, lane, row))
            for k in range(len(logs.watched)):
                index = logs.watched[k, 0] + row * logs.watched[k, 1]
                logs.tape[run, turn.position + row, k] = cell(memory, index, lane)
