"""The outermost loop. Runs go side by side in lanes, and a finished lane takes the next run."""

from math import inf

from pdpsim.engine.backend.packs import (
    Pack,
    any_lane,
    cell,
    in_lane,
    is_set,
    like,
    set_cell,
    total,
    where,
    with_lane,
)
from pdpsim.engine.equations.randomness import branch, epoch_key, repeat_key
from pdpsim.engine.loops.epochs import test_patterns, train_epoch
from pdpsim.engine.loops.order import draw_order
from pdpsim.engine.loops.recording import log_epoch, take_snapshot
from pdpsim.engine.loops.units import fill
from pdpsim.engine.planning.plan import (
    DIVERGED,
    GCOR_SERIES,
    HELD_OUT_SERIES,
    LIMIT,
    RUNNING,
    SEQUENTIAL,
    SOLVED,
    TSS_SERIES,
)
from pdpsim.engine.planning.state import State

DIVERGENCE_FACTOR = 1e6
NEVER = 2**62


def train_runs(state: State) -> None:
    """Train each run to its end, test it, and write it back. A stop leaves the rest untouched."""
    schedule, stop = state.work.schedule, state.work.stop
    clock = waiting = 0  # epochs so far in this call; the next run in the queue
    while True:
        waiting, due = fill_lanes(state, waiting, clock)
        if due == NEVER:
            return
        # What the last epoch says of each lane, and what a test then says.
        outlook = verdict = like(state.ecrit, RUNNING)
        while clock < due and not any_lane(outlook != RUNNING):
            clock += 1
            outlook = next_epoch(state, clock)
            if is_set(stop):
                return
        if state.plan.noisy_tests or state.plan.settles:
            key_tests(state)
        may_end = not state.work.queue.pausing or any_lane(outlook != RUNNING)
        if may_end and not state.plan.traces:  # whose tss is of only a part of an epoch
            state.final_tss = test_patterns(state, 0, schedule.size)
            verdict = judge(state, state.final_tss)
        if is_set(stop):
            return
        release_lanes(state, clock, outlook, verdict)


def next_epoch(state: State, clock: int) -> Pack:
    """Returns RUNNING, DIVERGED, or SOLVED, which a test has yet to confirm."""
    plan = state.plan
    if plan.random:
        key_epoch(state, clock)
    tss = train_epoch(state)
    if (plan.corrects_errors or plan.competes) and any_lane(state.ceiling == inf):
        from_first = DIVERGENCE_FACTOR * where(tss > 1.0, tss, 1.0)
        state.ceiling = where(state.ceiling == inf, from_first, state.ceiling)
    outlook = judge(state, tss) * state.is_running
    log_epoch(state, clock, TSS_SERIES, tss)
    if state.lanes == 1 and state.work.log.snapshots.every > 0:
        take_snapshot(state, clock)
    if plan.tracks_gcor:
        log_epoch(state, clock, GCOR_SERIES, state.gcor)
    if plan.holds_out:
        if plan.settles:
            key_tests(state)
        held_out_tss = test_held_out(state, clock)
        log_epoch(state, clock, HELD_OUT_SERIES, held_out_tss)
        if plan.keeps_best:
            remember_best(state, held_out_tss)
    return outlook if plan.corrects_errors else where(outlook == DIVERGED, outlook, RUNNING)


def test_held_out(state: State, clock: int) -> Pack:
    """Each set by itself. Returns the tss of them all."""
    sets, first = state.work.schedule.held_out_sets, state.work.schedule.size
    whole = like(state.ecrit, 0.0)
    for k in range(len(sets)):
        tss = test_patterns(state, first, int(sets[k, 0]))
        if sets[k, 1] >= 0:
            log_epoch(state, clock, int(sets[k, 1]), tss)
        whole, first = whole + tss, first + int(sets[k, 0])
    return whole


def judge(state: State, tss: Pack) -> Pack:
    """SOLVED, DIVERGED or RUNNING, by the pass that has just ended."""
    solved = total(state.misses[0]) == 0.0 if state.plan.uses.tolerance else tss < state.ecrit
    bounded = tss < state.ceiling  # which NaN is not
    return where(bounded, where(solved, SOLVED, like(tss, RUNNING)), DIVERGED)


def remember_best(state: State, held_out_tss: Pack) -> None:
    better = held_out_tss < state.best_tss
    if any_lane(better):
        state.best_tss = where(better, held_out_tss, state.best_tss)
        for k in range(0, state.plan.weight_count, state.width):
            state.best_weights[k] = where(better, state.weights[k], state.best_weights[k])


def key_epoch(state: State, clock: int) -> None:
    """Give each lane the random key and the order of its next epoch."""
    queue = state.work.queue
    for lane in range(state.lanes):
        run = queue.in_lane[lane]
        if run >= 0:
            key = epoch_key(queue.seeds[run], clock + queue.lags[lane])
            state.work.keys[lane] = key
            if state.plan.order != SEQUENTIAL:
                draw_order(state, lane, branch(key, 0))


def key_tests(state: State) -> None:
    """For a test that is noisy, or whose units settle at random."""
    queue = state.work.queue
    for lane in range(state.lanes):
        run = queue.in_lane[lane]
        if run >= 0:
            state.work.keys[lane] = repeat_key(queue.seeds[run], queue.repeats[run])


def fill_lanes(state: State, waiting: int, clock: int) -> tuple[int, int]:
    """Returns the next run that is waiting, and when a lane will next reach its last epoch."""
    queue, due = state.work.queue, NEVER
    for lane in range(state.lanes):
        if queue.in_lane[lane] < 0 and waiting < len(queue.values):
            if state.width > 1 and waiting > 0 and not state.plan.records:
                # A run that overflowed has left NaN in the padding, which no value below replaces.
                fill(state.memory, state.plan.own_size, state, 0.0)
            for k in range(len(queue.places)):
                set_cell(state.memory, queue.places[k], lane, queue.values[waiting, k])
            queue.in_lane[lane], queue.lags[lane] = waiting, queue.epochs[waiting] - clock
            waiting += 1
        run = queue.in_lane[lane]
        state.is_running = with_lane(state.is_running, lane, 1.0 if run >= 0 else 0.0)
        if run >= 0:
            due = min(due, int(queue.last_epochs[run] - queue.lags[lane]))
    return waiting, due


def release_lanes(state: State, clock: int, outlooks: Pack, verdicts: Pack) -> None:
    """Write back the runs that have ended or paused."""
    queue = state.work.queue
    for lane in range(state.lanes):
        run, epoch = queue.in_lane[lane], clock + queue.lags[lane]
        if run < 0:
            continue
        outlook, verdict = in_lane(outlooks, lane), in_lane(verdicts, lane)
        if outlook == DIVERGED or (outlook == SOLVED and verdict == SOLVED):
            status = int(outlook)
        elif epoch < queue.last_epochs[run]:
            continue
        elif queue.pausing:
            status = RUNNING
        else:
            status = LIMIT if verdict == RUNNING else int(verdict)
        for k in range(len(queue.places)):
            queue.values[run, k] = cell(state.memory, queue.places[k], lane)
        queue.epochs[run], queue.statuses[run], queue.in_lane[lane] = epoch, status, -1
