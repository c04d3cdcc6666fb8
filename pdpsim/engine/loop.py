"""The training loop. Runs go side by side in lanes, and a finished lane takes the next run."""

from math import inf
from typing import Any

from pdpsim.engine.epochs import clean_pass, draw_epoch, train_epoch
from pdpsim.engine.packs import (
    Pack,
    Packs,
    any_lane,
    cell,
    is_set,
    lanes_of,
    like,
    set_cell,
    set_unit,
    total,
    unit,
    view,
    where,
    width_of,
)
from pdpsim.engine.records import (
    BEST_TSS,
    CEILING,
    DIVERGED,
    ECRIT,
    EPOCH,
    FINAL_TSS,
    GCOR,
    GCOR_SERIES,
    HELD_OUT_SERIES,
    LAG,
    LAST_EPOCH,
    LIMIT,
    RUN,
    RUNNING,
    SEATED,
    SIGNAL,
    SOLVED,
    STATUS,
    TSS_SERIES,
    VERDICT,
    Logs,
    Plan,
    Runs,
    Schedule,
    State,
    Work,
)

DIVERGENCE_FACTOR = 1e6
NEVER = 2**62


def train_runs(state: State, patterns: Packs, schedule: Schedule, runs: Runs, logs: Logs) -> None:
    """Train each run to its end, and write it back. After a stop, unfinished runs are untouched."""
    clock = 0
    waiting, due = seat_runs(state, runs, 0, clock)
    while due < NEVER:
        signal = like(unit(state.dials, SIGNAL), RUNNING)
        while clock < due and not any_lane(signal != RUNNING):
            if state.plan.random:
                draw_epoch(state, schedule, runs, clock)
            tss = train_epoch(state, patterns, schedule, runs, logs)
            if is_set(schedule.stop):
                return
            clock += 1
            signal = early_signal(state, tss)
            log_epoch(state, runs, logs, clock, TSS_SERIES, tss)
            if state.plan.tracks_gcor:
                log_epoch(state, runs, logs, clock, GCOR_SERIES, unit(state.dials, GCOR))
            if schedule.held_out > 0:
                tss = clean_pass(state, patterns, schedule, runs, logs, True)
                log_epoch(state, runs, logs, clock, HELD_OUT_SERIES, tss)
                if state.plan.keeps_best:
                    remember_best(state, tss)
        set_unit(state.dials, SIGNAL, signal)
        if not runs.pausing or any_lane(signal != RUNNING):
            tss = clean_pass(state, patterns, schedule, runs, logs, False)
            set_unit(state.dials, FINAL_TSS, tss)
            set_unit(state.dials, VERDICT, judge(state, tss))
        if is_set(schedule.stop):
            return
        release_runs(state, runs, clock)
        waiting, due = seat_runs(state, runs, waiting, clock)


def remember_best(state: State, held_out_tss: Pack) -> None:
    least = unit(state.dials, BEST_TSS)
    better = held_out_tss < least
    if any_lane(better):
        set_unit(state.dials, BEST_TSS, where(better, held_out_tss, least))
        for k in range(state.plan.weight_count):
            set_unit(state.best, k, where(better, unit(state.weights, k), unit(state.best, k)))


def judge(state: State, tss: Pack) -> Pack:
    """SOLVED, DIVERGED or RUNNING, by the pass that has just ended."""
    if state.plan.has_tolerance:
        solved = total(state.misses[0]) == 0.0
    else:
        solved = tss < unit(state.dials, ECRIT)
    bounded = tss < unit(state.dials, CEILING)  # which NaN is not
    return where(bounded, where(solved, SOLVED, like(tss, RUNNING)), DIVERGED)


def early_signal(state: State, tss: Pack) -> Pack:
    """What an epoch says about each lane. A clean pass has yet to confirm SOLVED."""
    ceiling = unit(state.dials, CEILING)
    if state.plan.corrects_errors and any_lane(ceiling == inf):
        from_first = DIVERGENCE_FACTOR * where(tss > 1.0, tss, 1.0)
        set_unit(state.dials, CEILING, where(ceiling == inf, from_first, ceiling))
    signal = judge(state, tss) * unit(state.dials, SEATED)
    return signal if state.plan.corrects_errors else where(signal == DIVERGED, signal, RUNNING)


def seat_runs(state: State, runs: Runs, waiting: int, clock: int) -> tuple[int, int]:
    """Fill the free lanes. Returns the next waiting run, and when a lane next reaches its limit."""
    due = NEVER
    for lane in range(lanes_of(state.dials)):
        if runs.seats[lane, RUN] < 0 and waiting < len(runs.values):
            if state.width > 1 and waiting > 0:
                clear_padding(state)
            for k in range(len(runs.slots)):
                set_cell(state.dials, runs.slots[k], lane, runs.values[waiting, k])
            runs.seats[lane, RUN] = waiting
            runs.seats[lane, LAG] = runs.counters[waiting, EPOCH] - clock
            waiting += 1
        run = runs.seats[lane, RUN]
        set_cell(state.dials, SEATED, lane, 1.0 if run >= 0 else 0.0)
        if run >= 0:
            due = min(due, int(runs.counters[run, LAST_EPOCH] - runs.seats[lane, LAG]))
    return waiting, due


def clear_padding(state: State) -> None:
    """A run that overflows leaves NaN in the padding too, which the next run's values miss."""
    plan = state.plan
    for k in range(0, plan.at.free - plan.at.weights, state.width):
        state.weights[k] = 0.0
    for k in range(0, plan.at.leeway - plan.at.context, state.width):
        state.context[k] = 0.0


def release_runs(state: State, runs: Runs, clock: int) -> None:
    """Write back the runs that have ended or paused, and free their lanes."""
    for lane in range(lanes_of(state.dials)):
        run, epoch = runs.seats[lane, RUN], clock + runs.seats[lane, LAG]
        if run < 0:
            continue
        signal, verdict = cell(state.dials, SIGNAL, lane), cell(state.dials, VERDICT, lane)
        if signal == DIVERGED or (signal == SOLVED and verdict == SOLVED):
            status = int(signal)
        elif epoch < runs.counters[run, LAST_EPOCH]:
            continue
        elif runs.pausing:
            status = RUNNING
        else:
            status = LIMIT if verdict == RUNNING else int(verdict)
        for k in range(len(runs.slots)):
            runs.values[run, k] = cell(state.dials, runs.slots[k], lane)
        runs.counters[run, EPOCH] = epoch
        runs.counters[run, STATUS] = status
        runs.seats[lane, RUN] = -1


def log_epoch(state: State, runs: Runs, logs: Logs, clock: int, series: int, value: Pack) -> None:
    if logs.history.shape[1] > 0:
        set_unit(state.dials, SIGNAL, value)  # free at this moment, and lets lanes be read singly
        for lane in range(lanes_of(state.dials)):
            run = runs.seats[lane, RUN]
            if run >= 0:
                done = clock + runs.seats[lane, LAG] - runs.counters[run, EPOCH]
                logs.history[run, done - 1, series] = cell(state.dials, SIGNAL, lane)


def begin(
    plan: Plan,
    layers: Any,
    connections: Any,
    memory: Packs,
    scratch: Packs,
    patterns: Packs,
    work: Work,
) -> None:
    """Name the regions of memory, and train.

    `scratch` is the same memory, or a copy of it for values that no one looks at afterwards.
    """
    at = plan.at
    state = State(
        plan,
        layers,
        connections,
        width_of(memory),
        work.keys,
        view(memory, at.dials),
        view(memory, at.weights),
        view(memory, at.change),
        view(scratch, at.gradient),
        view(memory, at.previous_gradient),
        view(memory, at.best),
        view(memory, at.free),
        view(memory, at.low),
        view(memory, at.high),
        view(memory, at.fade),
        view(memory, at.drift),
        view(scratch, at.net),
        view(scratch, at.act),
        view(scratch, at.error),
        view(scratch, at.delta),
        view(scratch, at.target),
        view(memory, at.context),
        view(memory, at.leeway),
        view(scratch, at.frequency),
        view(scratch, at.squares),
        view(scratch, at.misses),
    )
    train_runs(state, patterns, work.schedule, work.runs, work.logs)
