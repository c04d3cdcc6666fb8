"""A problem made ready for the loops, and the runs that are trained, tested or traced on it."""

import threading
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.engine.backend.kernels import Kernel
from pdpsim.engine.backend.tiers import choose_kernel, has_lanes, note_work, presentation_seconds
from pdpsim.engine.equations.optimizers import OPTIMIZERS
from pdpsim.engine.planning import state
from pdpsim.engine.planning.layout import make_plan
from pdpsim.engine.planning.memory import (
    Places,
    new_memory,
    new_schedule,
    pattern_table,
    with_own_order,
)
from pdpsim.engine.planning.parts import presented_patterns, with_only
from pdpsim.engine.planning.plan import (
    CONTEXT,
    DIVERGED,
    ENDS_BATCH,
    ENDS_TRIAL,
    RUNNING,
    Log,
    Queue,
    Snapshots,
    Work,
)
from pdpsim.engine.planning.problem import Problem, Wiring
from pdpsim.engine.planning.state import OFF_VALUES, pieces_of

TEST_EPOCHS = 0.5  # the cost of a test, beside an epoch of training
UNHEARD_SECONDS = 0.05  # Ctrl-C may wait for a call that is this short

NOTHING_WATCHED = np.empty((0, 2), dtype=np.int64)
NO_POSITIONS = np.empty(0, dtype=np.int64)
NO_SNAPSHOTS = Snapshots(0, np.arange(0), np.empty((0, 0)))

Rows = int | slice | Ints


class Tested(NamedTuple):
    """What a test recorded, of the wanted patterns and cycles."""

    pieces: dict[str, list[Floats]]  # by name, and then by layer: (run, pattern, cycle, unit)
    settled_at: Floats | None  # (run, pattern): the last cycle with a move; NaN if still moving
    pss: Floats | None  # (run, pattern), where there are no outputs to work it out from


class Turns(NamedTuple):
    """The last update of each wanted cycle, in random order. Each is (run, pattern, cycle)."""

    drawn: Ints  # the unit, among those that are computed
    before: Floats
    external: Floats
    net: Floats
    act: Floats


class Traced(NamedTuple):
    """By presentation. Within a trial, the weights and the like are those at its end."""

    patterns: Ints
    ends_trial: Flags
    ends_batch: Flags
    pieces: dict[str, Floats]  # of the state, each as (presentation, cycle, ...)


def shared_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """What the runs of one job must have in common. They may differ in the rest."""
    pieces = pieces_of(OPTIMIZERS[settings["optimizer"]].state)
    common = {key: value for key, value in settings.items() if key not in pieces}
    return common | {key: settings[key] != off for key, off in OFF_VALUES.items()}


def lasting_shapes(wiring: Wiring, optimizer: str) -> dict[str, tuple[int, ...]]:
    """Of each piece of state that a run of this net may hold."""
    context = sum(units.size for units in wiring.layers if units.role == CONTEXT)
    shapes = {state.RUN: (), state.WEIGHT: wiring.free.shape, state.CONTEXT_UNIT: (context,)}
    pieces = pieces_of(OPTIMIZERS[optimizer].state).values()
    return {piece.name: shapes[piece.per] for piece in pieces if piece.kind == state.LASTING}


class Runs:
    """Runs of one job, a row each. `runs["weights"]` is a piece of their state, by its name."""

    def __init__(self, job: "Job", count: int) -> None:
        self.pieces, self.values = job.places.pieces, np.zeros((count, len(job.run_places)))
        self.parts = {name: self.values[:, span] for name, span in job.spans.items()}
        self.seeds, self.epochs, self.last_epochs, self.statuses, self.repeats = np.zeros(
            (5, count), dtype=np.int64
        )
        for name, part in self.parts.items():
            part[:] = self.pieces[name].start
        contexts = job.places.having(CONTEXT)
        self["context"][:] = [layer.start_act for layer in contexts for _ in range(layer.size)]

    def __len__(self) -> int:
        return len(self.values)

    def __contains__(self, name: str) -> bool:
        return name in self.parts

    def __getitem__(self, name: str) -> Floats:
        return self.parts[name][:, 0] if self.pieces[name].per == state.RUN else self.parts[name]

    def set(self, rows: Rows, values: Mapping[str, Any]) -> None:
        """Settings or state, by name. What this job has no use for is passed over."""
        for name in values.keys() & self.parts.keys():
            if values[name] is not None:
                self[name][rows] = values[name]

    def lasting(self, row: Rows) -> dict[str, Floats]:
        """All that this run needs in order to go on, besides its settings, seed and epoch."""
        names = [name for name in self.parts if self.pieces[name].kind == state.LASTING]
        return {name: np.array(self[name][row]) for name in names}


class Job:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.plan = problem, make_plan(problem)
        part, origins = problem, NO_POSITIONS
        if problem.wanted is not None:
            origins = presented_patterns(problem, self.plan)
            part = with_only(problem, origins)
        self.count = len(part.examples.inputs)
        self.places, self.patterns = Places(self.plan), pattern_table(part, self.plan)
        self.schedule = new_schedule(part, self.places, self.patterns, origins)
        self.kernel: Kernel | None = None
        self.epoch_seconds = self.count * presentation_seconds(self.plan, "compiled")  # a guess
        of_runs = (state.LASTING, state.SETTING, state.RESULT)
        pieces = self.places.pieces.values()
        found = {
            p.name: self.places.of(p.name)
            for p in pieces
            if p.kind in of_runs and p.needed(self.plan)
            if p.per != state.WEIGHT or problem.shared_weights is None
        }
        ends = np.cumsum([len(places) for places in found.values()]).tolist()
        self.spans = {
            name: slice(end - len(found[name]), end) for name, end in zip(found, ends, strict=True)
        }
        self.run_places = np.concatenate(list(found.values()))

    @property
    def has_lanes(self) -> bool:
        """Can its runs go side by side?"""
        return has_lanes(self.plan)

    @property
    def is_compiled(self) -> bool:
        """Only then do other threads run while it does."""
        return bool(self.kernel and self.kernel.is_compiled)

    def has_deltas(self, layer: int) -> bool:
        return self.plan.layers[layer].needs_delta

    def new_runs(self, count: int) -> Runs:
        """With the problem's settings. The caller gives their seeds and weights."""
        runs = Runs(self, count)
        runs.set(slice(None), self.problem.settings)
        return runs

    def expect(self, epochs: float, runs: int = 1, like_jobs: int = 1) -> None:
        """Choose the quickest tier for about this much work, and compile if that is worth it."""
        self.kernel, seconds = choose_kernel(self.plan, epochs * self.count, runs, like_jobs)
        self.epoch_seconds = seconds * self.count

    def expect_tests(self, runs: int) -> None:
        """They may come a few at a time, but it is all of them that make compiling worth while."""
        self.expect(TEST_EPOCHS, runs)

    def note_epochs(self, epochs: float) -> None:
        """Work that has been done counts towards compiling for the next job like this."""
        note_work(self.plan, epochs * self.count)

    def train(
        self,
        runs: Runs,
        history: Floats | None = None,
        pausing: bool = False,
        stop: Flags | None = None,
        snapshots: int = 0,
    ) -> dict[int, Floats]:
        """Each run up to its last epoch, in place. `expect` must have been called.

        `history` is filled as (run, epoch, series). With `pausing`, the runs will go on afterwards.
        Another thread may set `stop`; without that, Ctrl-C is listened for.
        Returns, for a single run, its weights at each epoch that `snapshots` divides.
        """
        log = self.new_log(runs, NOTHING_WATCHED, NO_POSITIONS)
        log = log if history is None else log._replace(history=history, epochs=history.shape[1])
        if not snapshots:
            self.call(runs, log, pausing, stop)
            return {}
        first, last = (int(each[0]) // snapshots + 1 for each in (runs.epochs, runs.last_epochs))
        taken, places = (
            np.empty((last - first, len(self.places.weights))),
            self.places.of("weights"),
        )
        self.call(runs, log._replace(snapshots=Snapshots(snapshots, places, taken)), pausing, stop)
        return dict(
            zip(range(first * snapshots, runs.epochs[0] + 1, snapshots), taken, strict=False)
        )

    def end_at_best(self, runs: Runs, stop: Flags | None = None) -> None:
        """Give finished runs their best weights, with the tss and the status that those earn."""
        has_best, diverged = np.isfinite(runs["best_tss"]), runs.statuses == DIVERGED
        runs["weights"][has_best] = runs["best_weights"][has_best]
        runs.last_epochs[:] = runs.epochs
        self.train(runs, stop=stop)
        runs.statuses[diverged] = DIVERGED

    def test(
        self, runs: Runs, layers: Sequence[int] = (), names: Sequence[str] = ("act",)
    ) -> Tested:
        """Gives those of these pieces that this net has, for these layers.

        It sets `final_tss` to the sum over all that was presented, wanted or not. That and
        `settled_at` have a meaning only if the last cycle is among the wanted ones.
        """
        runs.last_epochs[:] = runs.epochs
        pieces = self.places.pieces
        names, rows = (
            [name for name in each if layers and pieces[name].needed(self.plan)]
            for each in (names, ("last_move", "pss"))
        )
        watched = [self.watching(name, [number]) for name in names for number in layers]
        watched += [self.watching(name, []) for name in rows]
        slots = self.slots_of_wanted() if layers else NO_POSITIONS
        found = iter(self.record(runs, watched, slots, TEST_EPOCHS)[1])
        by_layer = {name: [next(found) for _ in layers] for name in names}
        last = {name: next(found)[..., -1, 0] for name in rows}
        if (moved := last.get("last_move")) is not None:
            moved = np.where(moved < self.plan.settling.cycles, moved, np.nan)
        return Tested(by_layer, moved, last.get("pss"))

    def test_turns(self, runs: Runs) -> Turns:
        """Test a net that settles in random order, and record single updates in place of layers."""
        runs.last_epochs[:] = runs.epochs
        watched = [self.watching("held", [])]
        _, (held,) = self.record(runs, watched, self.slots_of_wanted(), TEST_EPOCHS)
        places = (state.ACT, state.EXTERNAL, state.NEW_NET, state.NEW_ACT)
        return Turns(held[..., state.DRAWN].astype(np.int64), *(held[..., k] for k in places))

    def slots_of_wanted(self) -> Ints:
        """For each pattern that a test presents, its place among the wanted ones, or -1."""
        wanted = self.problem.wanted
        if wanted is None:
            return np.arange(self.count)
        slots = np.full(self.count, -1)
        slots[np.searchsorted(self.schedule.origins, wanted)] = np.arange(len(wanted))
        return slots

    @property
    def recorded_cycles(self) -> range:
        every = range(self.plan.settling.cycles)
        return every if self.plan.traces else self.problem.wanted_cycles or every[-1:]

    def trace(self, runs: Runs, presentations: int) -> Traced:
        """The next epoch of one run, or its first presentations."""
        runs.last_epochs[:], runs.statuses[:] = runs.epochs + 1, RUNNING
        layers = range(1, len(self.plan.layers))
        watched = {name: self.watching(name, layers) for name in self.traced}
        log, found = self.record(
            runs, list(watched.values()), np.arange(presentations), presentations / self.count
        )
        pieces = {
            name: values[0, ..., 0] if self.places.pieces[name].per == state.RUN else values[0]
            for name, values in zip(watched, found, strict=True)
        }
        return Traced(
            log.presented[0], log.endings[0] >= ENDS_TRIAL, log.endings[0] == ENDS_BATCH, pieces
        )

    @property
    def traced(self) -> list[str]:
        return [name for name, p in self.places.pieces.items() if p.traced and p.needed(self.plan)]

    def watching(self, name: str, numbers: Sequence[int]) -> Ints:
        """(value, 2): where it is in memory, and how far on it is for the next row."""
        layers, per = [self.plan.layers[number] for number in numbers], self.places.pieces[name].per
        places = self.places.of(name, layers)
        if per == state.ROW_UNIT:
            return np.column_stack(
                [places, np.repeat([u.padded for u in layers], [u.size for u in layers])]
            )
        return np.column_stack([places, np.full_like(places, per == state.ROW)])

    def record(
        self, runs: Runs, watched: list[Ints], slots: Ints, epochs: float
    ) -> tuple[Log, list[Floats]]:
        """Each of the watched comes back as (run, slot, cycle, value)."""
        log = self.new_log(runs, np.concatenate([NOTHING_WATCHED, *watched]), slots)
        self.expect(epochs, len(runs))
        self.call(runs, log, self.plan.traces, None)
        self.note_epochs(epochs * len(runs))
        shape = *log.presented.shape, log.cycles, len(log.watched)
        ends = np.cumsum([len(each) for each in watched], dtype=int)
        return log, np.split(log.recording.reshape(shape), ends, axis=3)[:-1]

    def new_log(self, runs: Runs, watched: Ints, slots: Ints) -> Log:
        count, cycles = np.count_nonzero(slots >= 0), self.recorded_cycles
        recording = np.zeros((len(runs), count * len(cycles), len(watched)))
        presented, endings = np.zeros((2, len(runs), count), dtype=np.int64)
        records = recording, slots, cycles.start, len(cycles), presented, endings, watched
        return Log(np.empty((0, 0, 0)), 0, *records, NO_SNAPSHOTS)

    def call(self, runs: Runs, log: Log, pausing: bool, stop: Flags | None) -> None:
        kernel = self.kernel
        assert kernel
        in_lane, lags = np.full((2, kernel.lanes), -1, dtype=np.int64)
        counters = (runs.seeds, runs.epochs, runs.last_epochs, runs.statuses, runs.repeats)
        work = Work(
            with_own_order(self.schedule, kernel.lanes),
            Queue(runs.values, self.run_places, *counters, pausing, in_lane, lags),
            log,
            np.zeros(kernel.lanes, dtype=np.uint64),
            np.zeros(kernel.lanes, dtype=np.uint64),
            np.zeros(1, dtype=bool) if stop is None else stop,
        )
        arguments = work, new_memory(self.problem, self.places, kernel.lanes), self.patterns
        seconds = self.epoch_seconds * float((runs.last_epochs - runs.epochs + TEST_EPOCHS).sum())
        if stop is not None or not kernel.is_compiled or seconds < UNHEARD_SECONDS:
            kernel.run(*arguments)
            return
        # Python hears Ctrl-C only between its own instructions, so the kernel gets another thread.
        thread = threading.Thread(target=kernel.run, args=arguments)
        thread.start()
        try:
            while thread.is_alive():
                thread.join(0.1)  # Windows interrupts only a timed wait
        finally:
            work.stop[0] = True
            thread.join()
