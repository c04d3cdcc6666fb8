"""Copying values out of memory, for a test, a trace or the history of a run."""

from pdpsim.engine.backend.packs import Pack, cell, in_lane
from pdpsim.engine.build.plan import Step
from pdpsim.engine.build.state import State
from pdpsim.engine.loops.order import pattern_at


def record(state: State, step: Step) -> None:
    plan, log = state.plan, state.work.log
    cycle = step.cycle - (plan.settling.cycles - plan.recorded_cycles)
    if cycle < 0 or step.position >= log.presentations:
        return
    for lane in range(state.lanes):
        run = state.work.queue.in_lane[lane]
        for row in range(step.rows if run >= 0 else 0):
            position = step.position + row
            log.presented[run, position] = pattern_at(state, step.learns, lane, position)
            for k in range(len(log.watched)):
                place = log.watched[k, 0] + (step.row + row) * log.watched[k, 1]
                log.recording[run, position * plan.recorded_cycles + cycle, k] = cell(
                    state.memory, place, lane
                )


def log_epoch(state: State, clock: int, series: int, value: Pack) -> None:
    queue, log = state.work.queue, state.work.log
    for lane in range(state.lanes if log.epochs > 0 else 0):
        run = queue.in_lane[lane]
        if run >= 0:
            done = clock + queue.lags[lane] - queue.epochs[run]
            log.history[run, done - 1, series] = in_lane(value, lane)


def take_snapshot(state: State, clock: int) -> None:
    snapshots, first = state.work.log.snapshots, state.work.queue.epochs[0]
    if (first + clock) % snapshots.every == 0:
        number = (clock - 1) // snapshots.every
        for k in range(len(snapshots.places)):
            snapshots.taken[number, k] = cell(state.memory, snapshots.places[k], 0)
