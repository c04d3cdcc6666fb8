"""The arrays that a plan calls for: its block of memory, its patterns and its schedule."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdpsim.base.array_types import Ints
from pdpsim.base.one_hot import stored
from pdpsim.engine.backend.packs import ALIGNMENT
from pdpsim.engine.planning import state
from pdpsim.engine.planning.layout import pieces_in
from pdpsim.engine.planning.plan import (
    CONTEXT,
    HIDDEN,
    INPUT,
    OUTPUT,
    SEQUENTIAL,
    Layer,
    Plan,
    Schedule,
)
from pdpsim.engine.planning.problem import Problem
from pdpsim.engine.planning.wiring import split_columns


class Places:
    """Where the values of each piece of state lie in memory, with the padding left out.

    They are given in the problem's order: weights have a row per receiver there, and a row per
    sender in memory.
    """

    def __init__(self, plan: Plan) -> None:
        self.plan, self.pieces = plan, pieces_in(plan)
        self.starts = dict(zip(self.pieces, plan.starts, strict=True))
        self.weights = np.concatenate(
            [
                np.add.outer(
                    np.arange(c.receiver.size),
                    c.start + c.receiver.padded * np.arange(c.sender.size),
                ).ravel()
                for c in plan.connections
            ]
        )

    def having(self, role: int) -> list[Layer]:
        return [layer for layer in self.plan.layers if layer.role == role]

    def of(self, name: str, layers: list[Layer] | None = None) -> Ints:
        """For a piece that is by unit: those of `layers`, in its first row."""
        per, start = self.pieces[name].per, self.starts[name]
        if per in (state.RUN, state.ROW, state.WEIGHT):
            return start + (self.weights if per == state.WEIGHT else np.arange(1))
        if per == state.HELD:
            return start + np.arange(state.HELD_UNITS)
        layers = self.having(CONTEXT) if per == state.CONTEXT_UNIT else layers or []
        firsts = [layer.start if per == state.ROW_UNIT else layer.place for layer in layers]
        units = [first + np.arange(layer.size) for first, layer in zip(firsts, layers, strict=True)]
        return start + np.concatenate([np.arange(0), *units])


def aligned_zeros(count: int, bits: int) -> NDArray[Any]:
    spare = np.zeros(count + ALIGNMENT, dtype=f"float{bits}")
    skip = -spare.ctypes.data % ALIGNMENT // spare.itemsize
    return spare[skip : skip + count]


@np.errstate(over="ignore")  # a number too large for float32 becomes inf
def new_memory(problem: Problem, places: Places, lanes: int) -> NDArray[Any]:
    """With what all runs share. Each value is followed by its like in the other lanes."""
    plan, wiring = places.plan, problem.wiring
    flat = aligned_zeros(plan.size * lanes, plan.bits)
    memory = flat.reshape(-1, lanes)
    for piece, start, end in zip(
        places.pieces.values(), plan.starts, (*plan.starts[1:], plan.size), strict=True
    ):
        if piece.kind == state.SCRATCH and piece.start:
            memory[start:end] = piece.start
    if problem.shared_weights is not None:
        memory[places.of("weights")] = problem.shared_weights[:, None]
    if plan.constrained:
        memory[places.of("free")] = wiring.free[:, None]
        # A frozen weight keeps its value, even one outside the limits.
        memory[places.of("low")] = np.where(wiring.free, wiring.low, -np.inf)[:, None]
        memory[places.of("high")] = np.where(wiring.free, wiring.high, np.inf)[:, None]
    if plan.halves:
        is_alone = wiring.mirror == np.arange(len(wiring.mirror))
        memory[places.of("share")] = np.where(is_alone, 1.0, 0.5)[:, None]
    if plan.settles:
        memory[places.of("is_unit", list(plan.layers))] = 1.0
    if plan.uses.tolerance:
        scale = 1.0 if problem.tolerance_scale is None else problem.tolerance_scale[:, None]
        memory[places.of("tolerance_scale", places.having(OUTPUT))] = scale
    return flat


@np.errstate(over="ignore")
def pattern_table(problem: Problem, plan: Plan) -> NDArray[Any]:
    """A row per pattern, laid out as the layers are. Padding is 0, or an ignored target."""
    rows = sum(len(each.inputs) for each in problem.sets)
    flat = aligned_zeros(rows * plan.columns, plan.bits)
    parts = np.split(flat.reshape(rows, plan.columns), [len(problem.examples.inputs)])
    for table, examples in zip(parts, problem.sets, strict=False):
        for role, given in ((INPUT, examples.inputs), (OUTPUT, examples.targets)):
            for layer, values in split_columns(plan.layers, role, given):
                if layer.is_one_hot:
                    table[:, layer.column] = stored(values)
                    continue
                first = layer.external_column if role == INPUT else layer.column
                place = table[:, first : first + layer.padded]
                place[:, : layer.size] = values
                place[:, layer.size :] = np.nan if role == OUTPUT else 0
    return flat


def units_on(plan: Plan, patterns: NDArray[Any]) -> tuple[Ints, Ints]:
    """The schedule's `on` and `first_on`, from a pattern table."""
    table, sparse = (
        patterns.reshape(-1, plan.columns),
        {c.sender for c in plan.connections if c.sparse},
    )
    on = np.arange(0)
    firsts = np.zeros((max((u.listed + 1 for u in sparse), default=0), len(table) + 1), np.int64)
    for layer in sparse:
        if layer.is_one_hot:
            rows, units = np.arange(len(table)), table[:, layer.column].astype(np.int64)
        else:
            rows, units = np.nonzero(table[:, layer.column : layer.column + layer.size] != 0)
        firsts[layer.listed] = len(on) + np.searchsorted(rows, np.arange(len(table) + 1))
        on = np.concatenate([on, units])
    return on, firsts


def new_schedule(
    problem: Problem, places: Places, patterns: NDArray[Any], origins: Ints
) -> Schedule:
    """Each call of a kernel needs `with_own_order` as well."""
    examples, plan, count = problem.examples, places.plan, len(problem.examples.inputs)
    resets = np.concatenate([problem.resets_of(each) for each in problem.sets])
    afresh = np.concatenate([each.resets | (not each.resets.any()) for each in problem.sets])
    afresh[0] = afresh[count % len(afresh)] = True  # each pass begins afresh
    moves = plan.order != SEQUENTIAL
    starts = np.arange(count if moves else 0)  # with no sequences, each pattern moves alone
    if moves and examples.resets.any():
        resets[0] = True  # wherever the first sequence is moved to, it begins afresh
        starts = np.flatnonzero(resets[:count])
    frequencies = np.ones(count) if examples.frequencies is None else examples.frequencies
    tied_to = problem.wiring.tied_to
    members = np.flatnonzero(tied_to != np.arange(len(tied_to))) if plan.tied else starts[:0]
    drawn = [u for u in plan.layers if u.role in (HIDDEN, OUTPUT) and plan.at_random]
    on, first_on = units_on(plan, patterns)
    return Schedule(
        size=count,
        held_out_sets=np.array(
            problem.held_out_sets or [(len(resets) - count, -1)], dtype=np.int64
        ),
        batch=problem.batch,
        resets=resets,
        afresh=afresh,
        frequencies=np.ascontiguousarray(frequencies, dtype=float),
        sequences=np.append(starts, count),
        cumulative_frequency=np.cumsum(frequencies[starts], dtype=float),
        unshuffled=np.zeros_like(starts),
        order=np.zeros((1, count if moves else 0), dtype=np.int64),
        origins=origins,
        temperatures=np.array((problem.settling or {}).get("temperatures") or [1], dtype=float),
        unit_places=np.array(
            [(u.start + j, u.padded) for u in drawn for j in range(u.size)], dtype=np.int64
        ).reshape(-1, 2),
        on=on,
        first_on=first_on,
        ties=np.column_stack([places.weights[members], places.weights[tied_to[members]]]),
    )


def with_own_order(schedule: Schedule, lanes: int) -> Schedule:
    """Calls may run at the same time, and these are all that they write in it."""
    order = np.zeros((lanes, schedule.order.shape[1]), dtype=np.int64)
    return schedule._replace(order=order, unshuffled=np.zeros_like(schedule.unshuffled))
