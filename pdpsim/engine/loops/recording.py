"""Copying values out of memory, for a test, a trace or the history of a run."""

from pdpsim.engine.backend.packs import Pack, in_lane, lane_value
from pdpsim.engine.loops.order import pattern_at
from pdpsim.engine.planning.plan import Step
from pdpsim.engine.planning.state import State


def record(state: State, step: Step) -> None:
    """Copy the watched values of this step, if its cycle and any of its patterns are wanted."""
    log = state.work.log
    cycle = step.cycle - log.first_cycle
    if cycle < 0 or cycle >= log.cycles or step.position >= len(log.slots):
        return
    for lane in range(state.lanes):
        run = state.work.queue.in_lane[lane]
        for row in range(step.rows):
            position = step.position + row
            slot = log.slots[position]
            if run < 0 or slot < 0:
                continue
            log.presented[run, slot] = pattern_at(state, step.learns, lane, position)
            for k in range(len(log.watched)):
                place = log.watched[k, 0] + (step.row + row) * log.watched[k, 1]
                log.recording[run, slot * log.cycles + cycle, k] = lane_value(
                    state.memory, place, lane
                )


def ends_recording(state: State, step: Step) -> bool:
    """True at the last wanted cycle of a test's last pattern, after which it need not go on."""
    log = state.work.log
    is_last_pattern = step.position + step.rows == len(log.slots)
    return is_last_pattern and step.cycle + 1 == log.first_cycle + log.cycles


def log_epoch(state: State, elapsed: int, series: int, value: Pack) -> None:
    """Write each lane's value for this epoch into a series of its run's history, if that is kept.

    `elapsed` is the number of epochs so far in this call.
    """
    queue = state.work.queue
    log = state.work.log
    if log.epochs == 0:
        return
    for lane in range(state.lanes):
        run = queue.in_lane[lane]
        if run >= 0:
            run_elapsed = elapsed + queue.lags[lane] - queue.epochs[run]  # since it took the lane
            log.history[run, run_elapsed - 1, series] = in_lane(value, lane)


def take_snapshot(state: State, elapsed: int) -> None:
    """Copy a single run's weights, if a snapshot is due after so many epochs of this call."""
    snapshots = state.work.log.snapshots
    epoch = state.work.queue.epochs[0] + elapsed
    if epoch % snapshots.every == 0:
        number = (elapsed - 1) // snapshots.every
        for k in range(len(snapshots.places)):
            snapshots.taken[number, k] = lane_value(state.memory, snapshots.places[k], 0)
