"""A problem made ready for the training loop, and the runs that are trained on it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdpsim.engine.layout import aligned_zeros, lay_out, split_columns
from pdpsim.engine.packs import Flags, Floats, Ints
from pdpsim.engine.problem import Problem
from pdpsim.engine.records import (
    BEST_TSS,
    CEILING,
    CONTEXT,
    DIALS,
    DIVERGED,
    EPOCH,
    INPUT,
    LAST_EPOCH,
    OUTPUT,
    SEQUENTIAL,
    STATUS,
    Logs,
    Runs,
    Schedule,
    Work,
)

NO_LOG = np.empty((0, 0, 0))
NO_LOGS = Logs(NO_LOG, NO_LOG, np.empty((0, 2), dtype=np.int64), False)


@dataclass(frozen=True)
class Kernel:
    """The training loop, interpreted or compiled."""

    begin: Callable[[NDArray[Any], NDArray[Any], Work], None]  # (memory, patterns, work)
    lanes: int
    epoch_seconds: float = 0.0  # a rough guess, for one run
    frees_other_threads: bool = True


@dataclass(frozen=True)
class Batch:
    """Runs of one job, a row each. The named parts are views of `values`."""

    values: Floats
    counters: Ints
    dials: Floats
    weights: Floats
    change: Floats
    context: Floats
    previous_gradient: Floats
    best: Floats

    def __len__(self) -> int:
        return len(self.values)


class Job:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.layout = lay_out(problem)
        self.shape = self.layout.shape
        self.count = len(problem.examples.inputs)

        self.patterns = self.pattern_table()
        at, weights = self.shape.plan.at, self.layout.weight_slots
        self.parts = [
            at.dials + np.arange(DIALS),
            at.weights + weights,
            at.change + weights,
            at.context + self.layout.unit_slots(self.layout.numbers(CONTEXT))[:, 0],
            at.previous_gradient + weights[: None if self.shape.plan.tracks_gcor else 0],
            at.best + weights[: None if self.shape.plan.keeps_best else 0],
        ]
        self.slots = np.concatenate(self.parts)

    def new_batch(self, runs: int) -> Batch:
        """Runs that have not begun. The caller gives their seeds, settings and weights."""
        values = np.zeros((runs, len(self.slots)))
        parts = np.split(values, np.cumsum([len(part) for part in self.parts[:-1]]), axis=1)
        batch = Batch(values, np.zeros((runs, 4), dtype=np.int64), *parts)
        batch.dials[:, [CEILING, BEST_TSS]] = np.inf
        contexts = [layer for layer in self.layout.layers if layer.role == CONTEXT]
        batch.context[:] = [layer.start_act for layer in contexts for _ in range(layer.size)]
        return batch

    def run(
        self,
        kernel: Kernel,
        batch: Batch,
        logs: Logs = NO_LOGS,
        pausing: bool = False,
        stop: Flags | None = None,
    ) -> None:
        """Train each run of the batch up to its LAST_EPOCH, in place."""
        seats = np.full((kernel.lanes, 2), -1, dtype=np.int64)
        work = Work(
            np.zeros(kernel.lanes, dtype=np.uint64),
            self.schedule(kernel.lanes, np.zeros(1, dtype=bool) if stop is None else stop),
            Runs(batch.values, self.slots, batch.counters, seats, pausing),
            logs,
        )
        kernel.begin(self.memory(kernel.lanes), self.patterns, work)

    def end_at_best(self, kernel: Kernel, batch: Batch, stop: Flags | None = None) -> None:
        """Give finished runs their best weights, with the tss and the status that those earn."""
        has_best = np.isfinite(batch.dials[:, BEST_TSS])
        diverged = batch.counters[:, STATUS] == DIVERGED
        batch.weights[has_best] = batch.best[has_best]
        batch.counters[:, LAST_EPOCH] = batch.counters[:, EPOCH]
        self.run(kernel, batch, stop=stop)
        batch.counters[diverged, STATUS] = DIVERGED

    def pattern_table(self) -> NDArray[Any]:
        """A row per pattern, laid out as the layers are. Padding is 0, or an ignored target."""
        rows, columns = sum(len(each.inputs) for each in self.problem.sets), self.shape.plan.columns
        flat = aligned_zeros(rows * columns, self.shape.precision)
        parts = np.split(flat.reshape(rows, columns), [self.count])
        for table, examples in zip(parts, self.problem.sets, strict=False):
            for role, given in ((INPUT, examples.inputs), (OUTPUT, examples.targets)):
                for layer, values in split_columns(self.layout.layers, role, given):
                    place = table[:, layer.column : layer.column + layer.padded]
                    with np.errstate(over="ignore"):
                        place[:, : layer.size] = values
                    place[:, layer.size :] = np.nan if role == OUTPUT else 0
        return flat

    def memory(self, lanes: int) -> NDArray[Any]:
        at, wiring, slots = self.shape.plan.at, self.problem.wiring, self.layout.weight_slots
        flat = aligned_zeros((at.misses + self.shape.width) * lanes, self.shape.precision)
        memory = flat.reshape(-1, lanes)
        if any(c.masked or c.limited for c in self.shape.connections):
            memory[at.free + slots] = wiring.free[:, None]
            # A frozen weight keeps its value, even one outside the limits.
            with np.errstate(over="ignore"):
                memory[at.low + slots] = np.where(wiring.free, wiring.low, -np.inf)[:, None]
                memory[at.high + slots] = np.where(wiring.free, wiring.high, np.inf)[:, None]
        if self.shape.plan.has_tolerance:
            places, strides = self.layout.unit_slots(self.layout.numbers(OUTPUT)).T
            rows = np.arange(self.shape.plan.block)[:, None]
            leeway = np.ones(len(places)) if self.problem.leeway is None else self.problem.leeway
            with np.errstate(over="ignore"):
                memory[at.leeway + places + rows * strides] = leeway[:, None]
        for c in self.shape.connections:
            if c.sparse:
                memory[at.fade + c.start :][: c.sender.size] = 1
        return flat

    def schedule(self, lanes: int, stop: Flags) -> Schedule:
        examples, plan = self.problem.examples, self.shape.plan
        resets = np.concatenate([each.resets for each in self.problem.sets])
        moves = plan.order != SEQUENTIAL
        starts = np.arange(self.count if moves else 0)
        if moves and examples.resets.any():
            resets[0] = True  # wherever the first sequence is moved to, it begins afresh
            starts = np.flatnonzero(resets[: self.count])
        tied_to, slots = self.problem.wiring.tied_to, self.layout.weight_slots
        members = np.flatnonzero(tied_to != np.arange(len(tied_to))) if plan.tied else starts[:0]
        frequencies = np.ones(self.count) if examples.frequencies is None else examples.frequencies
        return Schedule(
            size=self.count,
            held_out=len(resets) - self.count,
            batch=self.problem.method.batch,
            resets=resets,
            sequences=np.append(starts, self.count),
            frequencies=frequencies,
            cumulative_frequency=np.cumsum(frequencies[starts]),
            deck=np.zeros_like(starts),
            order=np.zeros((lanes, self.count if moves else 0), dtype=np.int64),
            ties=np.column_stack([slots[members], slots[tied_to[members]]]),
            stop=stop,
        )
