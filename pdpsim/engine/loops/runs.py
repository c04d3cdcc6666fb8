"""The outermost loop. Runs go side by side in lanes, and a finished lane takes the next run."""

from math import inf

from pdpsim.engine.backend.packs import (
    Pack,
    any_lane,
    in_lane,
    is_set,
    lane_value,
    like,
    set_lane_value,
    total,
    where,
    with_lane,
)
from pdpsim.engine.equations.randomness import branch, epoch_key, repeat_key
from pdpsim.engine.loops.epochs import test_patterns, train_epoch
from pdpsim.engine.loops.maps import set_neighbourhood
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

DIVERGENCE_FACTOR = 1e6  # times the first epoch's tss, or times 1 if that is less
NEVER = 2**62  # a count of epochs that no call reaches


def train_runs(state: State) -> None:
    """Train each run to its end, test it, and write it back. A stop leaves the rest untouched."""
    schedule = state.work.schedule
    stop = state.work.stop
    elapsed = 0  # epochs so far in this call
    next_run = 0  # the first in the queue that has not had a lane
    while True:
        next_run, due = fill_lanes(state, next_run, elapsed)
        if due == NEVER:  # every lane is empty
            return
        # Each lane has a status by its last epoch, and another by the test that follows.
        epoch_status = test_status = like(state.ecrit, RUNNING)
        while elapsed < due and not any_lane(epoch_status != RUNNING):
            elapsed += 1
            epoch_status = next_epoch(state, elapsed)
            if is_set(stop):
                return
        if state.plan.noisy_tests or state.plan.settles:
            set_test_keys(state)
        may_end = not state.work.queue.pausing or any_lane(epoch_status != RUNNING)
        # A trace covers only a part of an epoch, so its tss is no reason for a test.
        if may_end and not state.plan.traces:
            state.final_tss = test_patterns(state, 0, schedule.size)
            test_status = status_after_pass(state, state.final_tss)
        if is_set(stop):
            return
        release_lanes(state, elapsed, epoch_status, test_status)


def next_epoch(state: State, elapsed: int) -> Pack:
    """Train for an epoch, log it, and test the held-out patterns.

    Return each lane's status: RUNNING, DIVERGED, or SOLVED, which a test has yet to confirm.
    """
    plan = state.plan
    if plan.random:
        set_epoch_keys_and_order(state, elapsed)
    if plan.maps:
        set_neighbourhood(state, elapsed)
    tss = train_epoch(state)
    if (plan.corrects_errors or plan.competes) and any_lane(state.ceiling == inf):
        # A run's first epoch sets the tss that will count as divergence.
        new_ceiling = DIVERGENCE_FACTOR * where(tss > 1.0, tss, 1.0)
        state.ceiling = where(state.ceiling == inf, new_ceiling, state.ceiling)
    # RUNNING is 0, so a lane that has no run never stops the others.
    status = status_after_pass(state, tss) * state.is_running
    log_epoch(state, elapsed, TSS_SERIES, tss)
    if state.lanes == 1 and state.work.log.snapshots.every > 0:
        take_snapshot(state, elapsed)
    if plan.tracks_gcor:
        log_epoch(state, elapsed, GCOR_SERIES, state.gcor)
    if plan.holds_out:
        if plan.settles:
            set_test_keys(state)
        held_out_tss = test_held_out(state, elapsed)
        log_epoch(state, elapsed, HELD_OUT_SERIES, held_out_tss)
        if plan.keeps_best:
            remember_best(state, held_out_tss)
    if plan.corrects_errors:
        return status
    return where(status == DIVERGED, status, RUNNING)  # other rules do not stop when solved


def test_held_out(state: State, elapsed: int) -> Pack:
    """Test each held-out set by itself, and log those that have a series. Return the total tss."""
    sets = state.work.schedule.held_out_sets
    first = state.work.schedule.size
    total_tss = like(state.ecrit, 0.0)
    for k in range(len(sets)):
        size, series = int(sets[k, 0]), int(sets[k, 1])
        tss = test_patterns(state, first, size)
        if series >= 0:
            log_epoch(state, elapsed, series, tss)
        total_tss = total_tss + tss
        first += size
    return total_tss


def status_after_pass(state: State, tss: Pack) -> Pack:
    """Return SOLVED, DIVERGED or RUNNING for each lane, by the pass that has just ended."""
    solved = total(state.misses[0]) == 0.0 if state.plan.uses.tolerance else tss < state.ecrit
    bounded = tss < state.ceiling  # NaN is not bounded
    return where(bounded, where(solved, SOLVED, like(tss, RUNNING)), DIVERGED)


def remember_best(state: State, held_out_tss: Pack) -> None:
    """Keep a copy of the weights, in each lane whose held-out tss is its least so far."""
    better = held_out_tss < state.best_tss
    if any_lane(better):
        state.best_tss = where(better, held_out_tss, state.best_tss)
        for k in range(0, state.plan.weight_count, state.width):
            state.best_weights[k] = where(better, state.weights[k], state.best_weights[k])


def set_epoch_keys_and_order(state: State, elapsed: int) -> None:
    """Give each lane the random key of its next epoch, and the order of that epoch's patterns."""
    queue = state.work.queue
    for lane in range(state.lanes):
        run = queue.in_lane[lane]
        if run >= 0:
            key = epoch_key(queue.seeds[run], elapsed + queue.lags[lane])
            state.work.keys[lane] = key
            if state.plan.order != SEQUENTIAL:
                draw_order(state, lane, branch(key, 0))


def set_test_keys(state: State) -> None:
    """Give each lane the random key of a test, for its noise or for units that settle at random."""
    queue = state.work.queue
    for lane in range(state.lanes):
        run = queue.in_lane[lane]
        if run >= 0:
            state.work.keys[lane] = repeat_key(queue.seeds[run], queue.repeats[run])


def fill_lanes(state: State, next_run: int, elapsed: int) -> tuple[int, int]:
    """Load runs from the queue into the empty lanes, beginning with `next_run`.

    Return the next run that is still waiting, and the value of `elapsed` at which a lane will next
    reach its last epoch. That is NEVER if all the lanes are empty.
    """
    queue = state.work.queue
    due = NEVER
    for lane in range(state.lanes):
        if queue.in_lane[lane] < 0 and next_run < len(queue.values):
            if state.width > 1 and next_run > 0 and not state.plan.records:
                # A run that overflowed has left NaN in the padding, which no value below replaces.
                fill(state.memory, state.plan.lasting_size, state, 0.0)
            for k in range(len(queue.places)):
                set_lane_value(state.memory, queue.places[k], lane, queue.values[next_run, k])
            queue.in_lane[lane] = next_run
            queue.lags[lane] = queue.epochs[next_run] - elapsed
            next_run += 1
        run = queue.in_lane[lane]
        state.is_running = with_lane(state.is_running, lane, 1.0 if run >= 0 else 0.0)
        if run >= 0:
            due = min(due, int(queue.last_epochs[run] - queue.lags[lane]))
    return next_run, due


def release_lanes(state: State, elapsed: int, epoch_status: Pack, test_status: Pack) -> None:
    """Write the runs that have ended or paused back to the queue, and empty their lanes."""
    queue = state.work.queue
    for lane in range(state.lanes):
        run = queue.in_lane[lane]
        if run < 0:
            continue
        epoch = elapsed + queue.lags[lane]
        by_epoch = in_lane(epoch_status, lane)
        by_test = in_lane(test_status, lane)
        if by_epoch == DIVERGED or (by_epoch == SOLVED and by_test == SOLVED):
            status = int(by_epoch)
        elif epoch < queue.last_epochs[run]:
            continue  # the run goes on
        elif queue.pausing:
            status = RUNNING
        else:
            status = LIMIT if by_test == RUNNING else int(by_test)
        for k in range(len(queue.places)):
            queue.values[run, k] = lane_value(state.memory, queue.places[k], lane)
        queue.epochs[run] = epoch
        queue.statuses[run] = status
        queue.in_lane[lane] = -1
