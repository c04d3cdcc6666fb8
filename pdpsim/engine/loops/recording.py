"""Copying values out of memory, for a test or a trace."""

from pdpsim.engine.backend.packs import cell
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
