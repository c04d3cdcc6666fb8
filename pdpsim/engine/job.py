"""A problem made ready for the loops, and the runs that are trained, tested or traced on it."""

import threading
from collections.abc import Sequence
from contextlib import nullcontext
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.engine.backend.blas import usual_threads
from pdpsim.engine.backend.kernels import Kernel
from pdpsim.engine.backend.tiers import choose_kernel, has_lanes, note_work, presentation_seconds
from pdpsim.engine.planning import state
from pdpsim.engine.planning.layout import make_plan
from pdpsim.engine.planning.lending import lent_memory
from pdpsim.engine.planning.memory import (
    Places,
    new_schedule,
    pattern_table,
    with_own_order,
)
from pdpsim.engine.planning.parts import presented_patterns, with_only
from pdpsim.engine.planning.plan import (
    DIVERGED,
    ENDS_BATCH,
    ENDS_TRIAL,
    RUNNING,
    Log,
    Queue,
    Snapshots,
    Work,
)
from pdpsim.engine.planning.problem import Problem
from pdpsim.engine.run_table import Runs, lay_out_run

TEST_EPOCHS = 0.5  # a test costs about this many epochs of training
MOST_UNINTERRUPTED_SECONDS = 0.05  # Ctrl-C may wait for a call that is this short

NOTHING_WATCHED = np.empty((0, 2), dtype=np.int64)
NO_POSITIONS = np.empty(0, dtype=np.int64)
NO_SNAPSHOTS = Snapshots(0, np.arange(0), np.empty((0, 0)))


class Tested(NamedTuple):
    """The values that a test recorded, for the wanted patterns and cycles."""

    pieces: dict[str, list[Floats]]  # by name, and then by layer: (run, pattern, cycle, unit)
    settled_at: Floats | None  # (run, pattern): the last cycle with a move; NaN if still moving
    pss: Floats | None  # (run, pattern), where there are no outputs to work it out from


class Turns(NamedTuple):
    """The last update of each wanted cycle, in random order. Each is (run, pattern, cycle)."""

    drawn: Ints  # the unit that was updated, numbered among the hidden and output units
    before: Floats  # its activation before the update
    external: Floats
    net: Floats
    act: Floats


class Traced(NamedTuple):
    """The values that a trace recorded, with a row for each presentation.

    Within a trial, the weights and the like are those at the trial's end.
    """

    patterns: Ints
    ends_trial: Flags
    ends_batch: Flags
    pieces: dict[str, Floats]  # pieces of state by name, each as (presentation, cycle, ...)


class Job:
    """A problem with its plan, patterns and schedule, ready to train, test or trace its runs."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.plan = make_plan(problem)
        if problem.wanted is None:
            origins = NO_POSITIONS
            presented = problem
        else:
            origins = presented_patterns(problem, self.plan)
            presented = with_only(problem, origins)
        self.count = len(presented.examples.inputs)  # patterns in a pass
        self.places = Places(self.plan)
        self.patterns = pattern_table(presented, self.plan)
        self.schedule = new_schedule(presented, self.places, self.patterns, origins)
        self.kernel: Kernel | None = None  # until `choose_tier` chooses one
        self.epoch_seconds = self.count * presentation_seconds(self.plan, "compiled")  # a guess
        self.spans, self.run_places = lay_out_run(problem, self.places)

    @property
    def has_lanes(self) -> bool:
        """True if several runs can go side by side."""
        return has_lanes(self.plan)

    @property
    def is_compiled(self) -> bool:
        """True if the kernel is machine code. Only such a kernel lets other threads run."""
        return self.kernel is not None and self.kernel.is_compiled

    def has_deltas(self, layer: int) -> bool:
        """True if learning works out deltas for the layer with this number."""
        return self.plan.layers[layer].needs_delta

    def new_runs(self, count: int) -> Runs:
        """Return runs that have the problem's settings. The caller gives them seeds and weights."""
        runs = Runs(self.places, self.spans, count)
        runs.set(slice(None), {**self.problem.settings, "free": self.problem.wiring.free})
        return runs

    def choose_tier(self, epochs: float, runs: int = 1, similar_jobs: int = 1) -> None:
        """Choose the quickest tier for about this much work, and compile if that is worth it."""
        self.kernel, seconds = choose_kernel(self.plan, epochs * self.count, runs, similar_jobs)
        self.epoch_seconds = seconds * self.count

    def choose_tier_for_tests(self, runs: int) -> None:
        """Choose the quickest tier for testing so many runs in all, even if a few at a time."""
        if runs > 1:  # for a single run, `test` makes the same choice
            self.choose_tier(TEST_EPOCHS, runs)

    def note_epochs(self, epochs: float) -> None:
        """Count work that has been done towards compiling for the next job like this one."""
        note_work(self.plan, epochs * self.count)

    def train(
        self,
        runs: Runs,
        history: Floats | None = None,
        pausing: bool = False,
        stop: Flags | None = None,
        snapshots: int = 0,
    ) -> dict[int, Floats]:
        """Train each run up to its last epoch, in place. `choose_tier` must have been called.

        `history` is filled as (run, epoch, series). With `pausing`, the runs will go on afterwards.
        Another thread may set `stop`; without that, Ctrl-C is listened for.
        For a single run, return its weights at each epoch that `snapshots` divides, by epoch.
        """
        log = self.new_log(runs, NOTHING_WATCHED, NO_POSITIONS)
        if history is not None:
            log = log._replace(history=history, epochs=history.shape[1])
        if not snapshots:
            self.run_kernel(runs, log, pausing, stop)
            return {}
        first_epoch = (int(runs.epochs[0]) // snapshots + 1) * snapshots
        epochs = range(first_epoch, int(runs.last_epochs[0]) + 1, snapshots)
        taken = np.empty((len(epochs), len(self.places.weights)))
        log = log._replace(snapshots=Snapshots(snapshots, self.places.of("weights"), taken))
        self.run_kernel(runs, log, pausing, stop)
        reached = range(first_epoch, runs.epochs[0] + 1, snapshots)  # the run may have ended early
        return dict(zip(reached, taken, strict=False))

    def end_at_best(self, runs: Runs, stop: Flags | None = None) -> None:
        """Give finished runs their best weights, with the tss and the status that those earn."""
        has_best = np.isfinite(runs["best_tss"])
        diverged = runs.statuses == DIVERGED
        runs["weights"][has_best] = runs["best_weights"][has_best]
        runs.last_epochs[:] = runs.epochs  # so training only tests them
        self.train(runs, stop=stop)
        runs.statuses[diverged] = DIVERGED

    def test(
        self, runs: Runs, layers: Sequence[int] = (), names: Sequence[str] = ("act",)
    ) -> Tested:
        """Test the runs, and record the named pieces of these layers, if the net has those pieces.

        It sets `final_tss` to the sum over all that was presented, wanted or not. That and
        `settled_at` have a meaning only if the last cycle is among the wanted ones.
        """
        runs.last_epochs[:] = runs.epochs
        if not layers:
            self.record(runs, [], [], NO_POSITIONS, TEST_EPOCHS)
            return Tested({}, None, None)
        unit_pieces = self.needed_among(names)
        row_pieces = self.needed_among(("last_move", "pss"))
        pieces = unit_pieces + row_pieces
        _, recorded = self.record(runs, pieces, layers, self.slots_of_wanted(), TEST_EPOCHS)
        bounds = [0, *accumulate(self.plan.layers[number].size for number in layers)]
        by_layer = {
            name: [recorded[name][..., first:end] for first, end in pairwise(bounds)]
            for name in unit_pieces
        }
        at_last_cycle = {name: recorded[name][..., -1, 0] for name in row_pieces}
        settled_at = None
        if "last_move" in at_last_cycle:
            last_move = at_last_cycle["last_move"]
            settled_at = np.where(last_move < self.plan.settling.cycles, last_move, np.nan)
        return Tested(by_layer, settled_at, at_last_cycle.get("pss"))

    def test_turns(self, runs: Runs) -> Turns:
        """Test a net that settles in random order, and record single updates in place of layers."""
        runs.last_epochs[:] = runs.epochs
        _, recorded = self.record(runs, ["turn"], [], self.slots_of_wanted(), TEST_EPOCHS)
        turns = recorded["turn"]
        return Turns(
            drawn=turns[..., state.DRAWN].astype(np.int64),
            before=turns[..., state.ACT],
            external=turns[..., state.EXTERNAL],
            net=turns[..., state.NEW_NET],
            act=turns[..., state.NEW_ACT],
        )

    def trace(self, runs: Runs, presentations: int) -> Traced:
        """Train one run on the first presentations of its next epoch, and record the arithmetic."""
        runs.last_epochs[:] = runs.epochs + 1
        runs.statuses[:] = RUNNING
        pieces = self.places.pieces
        names = self.needed_among([name for name in pieces if pieces[name].traced])
        layers = range(1, len(self.plan.layers))  # all but the bias unit
        epochs = presentations / self.count
        log, recorded = self.record(runs, names, layers, np.arange(presentations), epochs)
        traced = {}
        for name, values in recorded.items():
            traced[name] = values[0, ..., 0] if pieces[name].per == state.RUN else values[0]
        endings = log.endings[0]
        return Traced(log.presented[0], endings >= ENDS_TRIAL, endings == ENDS_BATCH, traced)

    def needed_among(self, names: Sequence[str]) -> list[str]:
        """Return the names of those of these pieces that the plan keeps in memory."""
        return [name for name in names if self.places.pieces[name].needed(self.plan)]

    def slots_of_wanted(self) -> Ints:
        """Return, for each pattern that a test presents, its index among the wanted ones, or -1."""
        wanted = self.problem.wanted
        if wanted is None:
            return np.arange(self.count)
        slots = np.full(self.count, -1)
        slots[np.searchsorted(self.schedule.origins, wanted)] = np.arange(len(wanted))
        return slots

    @property
    def recorded_cycles(self) -> range:
        """The cycles that are recorded: all in a trace; otherwise the wanted ones, or the last."""
        all_cycles = range(self.plan.settling.cycles)
        if self.plan.traces:
            return all_cycles
        return self.problem.wanted_cycles or all_cycles[-1:]

    def watching(self, name: str, layer_numbers: Sequence[int]) -> Ints:
        """Return the rows of Log.watched that record a piece, for these layers if it is by unit.

        Each has a value's place in memory, and the distance to the same value in the next row.
        """
        layers = [self.plan.layers[number] for number in layer_numbers]
        places = self.places.of(name, layers)
        per = self.places.pieces[name].per
        if per == state.ROW_UNIT:
            sizes = [layer.size for layer in layers]
            distances = np.repeat([layer.padded for layer in layers], sizes)
        elif per == state.ROW:
            distances = np.ones_like(places)
        else:
            distances = np.zeros_like(places)  # the piece has no rows
        return np.column_stack([places, distances])

    def record(
        self, runs: Runs, names: list[str], layers: Sequence[int], slots: Ints, epochs: float
    ) -> tuple[Log, dict[str, Floats]]:
        """Run the loops, which will do about so many epochs' work, and record the named pieces.

        Return the log, and each piece as (run, slot, cycle, value). A piece that has a value for
        each unit is recorded only for `layers`.
        """
        watched = [self.watching(name, layers) for name in names]
        log = self.new_log(runs, np.concatenate([NOTHING_WATCHED, *watched]), slots)
        self.choose_tier(epochs, len(runs))
        pausing = self.plan.traces  # a traced run has not ended, so it must not be given a status
        self.run_kernel(runs, log, pausing, None)
        self.note_epochs(epochs * len(runs))
        recording = log.recording.reshape(*log.presented.shape, log.cycles, len(log.watched))
        ends = np.cumsum([len(each) for each in watched], dtype=int)
        return log, dict(zip(names, np.split(recording, ends, axis=3), strict=False))

    def new_log(self, runs: Runs, watched: Ints, slots: Ints) -> Log:
        """Return an empty log with room for these values and slots, and with no history."""
        slot_count = np.count_nonzero(slots >= 0)
        cycles = self.recorded_cycles
        return Log(
            history=np.empty((0, 0, 0)),
            epochs=0,
            recording=np.zeros((len(runs), slot_count * len(cycles), len(watched))),
            slots=slots,
            first_cycle=cycles.start,
            cycles=len(cycles),
            presented=np.zeros((len(runs), slot_count), dtype=np.int64),
            endings=np.zeros((len(runs), slot_count), dtype=np.int64),
            watched=watched,
            snapshots=NO_SNAPSHOTS,
        )

    def run_kernel(self, runs: Runs, log: Log, pausing: bool, stop: Flags | None) -> None:
        """Call the kernel on these runs. `train` explains `pausing` and `stop`."""
        kernel = self.kernel
        assert kernel
        queue = Queue(
            values=runs.values,
            places=self.run_places,
            seeds=runs.seeds,
            epochs=runs.epochs,
            last_epochs=runs.last_epochs,
            statuses=runs.statuses,
            repeats=runs.repeats,
            pausing=pausing,
            in_lane=np.full(kernel.lanes, -1, dtype=np.int64),
            lags=np.full(kernel.lanes, -1, dtype=np.int64),
        )
        work = Work(
            schedule=with_own_order(self.schedule, kernel.lanes),
            queue=queue,
            log=log,
            keys=np.zeros(kernel.lanes, dtype=np.uint64),
            turn_keys=np.zeros(kernel.lanes, dtype=np.uint64),
            drawn_places=np.zeros(kernel.lanes, dtype=np.int64),
            changed_lanes=np.zeros(kernel.lanes, dtype=np.int64),
            stop=np.zeros(1, dtype=bool) if stop is None else stop,
        )
        seconds = self.epoch_seconds * float((runs.last_epochs - runs.epochs + TEST_EPOCHS).sum())
        threads = usual_threads() if self.plan.blas else nullcontext()
        with threads, lent_memory(self.problem, self.places, kernel.lanes) as by_lane:
            memory = by_lane.ravel()
            if stop is not None or not kernel.is_compiled or seconds < MOST_UNINTERRUPTED_SECONDS:
                kernel.run(work, memory, self.patterns)
            else:
                run_until_ctrl_c(kernel, work, memory, self.patterns)


def run_until_ctrl_c(kernel: Kernel, work: Work, memory: Floats, patterns: Floats) -> None:
    """Run a compiled kernel to its end, or stop it if the user presses Ctrl-C.

    Python notices Ctrl-C only between its own instructions, so the kernel gets another thread.
    """
    thread = threading.Thread(target=kernel.run, args=(work, memory, patterns))
    thread.start()
    try:
        while thread.is_alive():
            thread.join(0.1)  # Windows interrupts only a timed wait
    finally:
        work.stop[0] = True
        thread.join()
