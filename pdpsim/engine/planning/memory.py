"""The arrays that a plan calls for: its block of memory, its patterns and its schedule."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdpsim.base.array_types import Flags, Ints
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
    Connection,
    Layer,
    Plan,
    Schedule,
)
from pdpsim.engine.planning.problem import Problem
from pdpsim.engine.planning.wiring import split_columns

NARROWEST = 1e-6  # stands in for a neighbourhood of width 0


class Places:
    """The places in memory of the values of each piece of state, with the padding left out.

    They are given in the problem's order: weights have a row per receiver there, and a row per
    sender in memory.
    """

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.pieces = pieces_in(plan)
        self.starts = dict(zip(self.pieces, plan.starts, strict=True))

    @cached_property
    def weights(self) -> Ints:
        """The place of each weight, from the start of any piece that has a value for each."""
        return np.concatenate([weight_places(c) for c in self.plan.connections])

    def extents(self) -> list[tuple[state.Piece, slice]]:
        """Return each piece that takes any memory, with the slice of memory that it takes."""
        starts = self.plan.starts
        bounds = zip(self.pieces.values(), starts, (*starts[1:], self.plan.size), strict=True)
        return [(piece, slice(start, end)) for piece, start, end in bounds if end > start]

    def layers_with_role(self, role: int) -> list[Layer]:
        return [layer for layer in self.plan.layers if layer.role == role]

    def of(self, name: str, layers: list[Layer] | None = None) -> Ints:
        """Return the places of a piece's values. If it has rows, these are of the first row.

        For a piece that has a value for each unit, `layers` says which units are wanted.
        """
        per = self.pieces[name].per
        start = self.starts[name]
        if per in (state.RUN, state.ROW):
            return start + np.arange(1)
        if per == state.WEIGHT:
            return start + self.weights
        if per == state.TURN_SLOT:
            return start + np.arange(state.TURN_SLOTS)
        if per == state.CONTEXT_UNIT:
            layers = self.layers_with_role(CONTEXT)
        units = [np.arange(0)]  # as there may be no layers
        for layer in layers or []:
            first = layer.start if per == state.ROW_UNIT else layer.place
            units.append(first + np.arange(layer.size))
        return start + np.concatenate(units)


def weight_places(c: Connection) -> Ints:
    """Return where each of a connection's weights is stored, receiver after receiver."""
    sender_rows = c.start + c.receiver.padded * np.arange(c.sender.size)
    return np.add.outer(np.arange(c.receiver.size), sender_rows).ravel()


def aligned_zeros(count: int, bits: int) -> NDArray[Any]:
    """Return an array of zeros whose address is a multiple of ALIGNMENT."""
    spare = np.zeros(count + ALIGNMENT, dtype=f"float{bits}")
    bytes_to_skip = -spare.ctypes.data % ALIGNMENT
    first = bytes_to_skip // spare.itemsize
    return spare[first : first + count]


@np.errstate(over="ignore")  # a number too large for float32 becomes inf
def new_memory(problem: Problem, places: Places, lanes: int) -> NDArray[Any]:
    """Allocate the memory, shaped (value, lane), and fill in the values that all runs share."""
    plan = places.plan
    wiring = problem.wiring
    memory = aligned_zeros(plan.size * lanes, plan.bits).reshape(-1, lanes)
    for piece, span in places.extents():
        if piece.kind == state.SCRATCH and piece.start != 0:
            memory[span] = piece.start
    if problem.shared_weights is not None:
        write_by_weight(memory, places, "weights", problem.shared_weights)
    if plan.constrained:
        write_by_weight(memory, places, "free", wiring.free)
        write_by_weight(memory, places, "low", wiring.low)
        write_by_weight(memory, places, "high", wiring.high)
    if plan.halves:
        has_no_mirror = wiring.mirror == np.arange(len(wiring.mirror))
        write_by_weight(memory, places, "share", np.where(has_no_mirror, 1.0, 0.5))
    if plan.settles:
        memory[places.of("is_unit", list(plan.layers))] = 1.0
        rests = np.concatenate([units.rests for units in wiring.layers[1:]])
        memory[places.of("rest", list(plan.layers[1:]))] = rests[:, None]
    if plan.uses.tolerance:
        scale = 1.0 if problem.tolerance_scale is None else problem.tolerance_scale[:, None]
        memory[places.of("tolerance_scale", places.layers_with_role(OUTPUT))] = scale
    return memory


def renew_after_test(memory: NDArray[Any], places: Places) -> None:
    """Make the memory of a test of shared weights as it was when new.

    Such a test changes no shared piece, and none that has a value for each weight.
    """
    for piece, span in places.extents():
        if piece.kind != state.SHARED and piece.per != state.WEIGHT:
            memory[span] = piece.start if piece.kind == state.SCRATCH else 0.0


def write_by_weight(memory: NDArray[Any], places: Places, name: str, values: NDArray[Any]) -> None:
    """Give every lane the same values, in the problem's order, of a piece that is by weight."""
    first = 0
    for c in places.plan.connections:
        senders, receivers = c.sender.size, c.receiver.size
        start = places.starts[name] + c.start
        rows = memory[start : start + senders * c.receiver.padded]
        matrix = values[first : first + senders * receivers].reshape(receivers, senders)
        rows.reshape(senders, c.receiver.padded, -1)[:, :receivers] = matrix.T[:, :, None]
        first += matrix.size


@np.errstate(over="ignore")  # a number too large for float32 becomes inf
def pattern_table(problem: Problem, plan: Plan) -> NDArray[Any]:
    """Return all the patterns as one flat array: a row for each, laid out as the layers are."""
    rows = sum(len(each.inputs) for each in problem.sets)
    flat = aligned_zeros(rows * plan.columns, plan.bits)
    tables = np.split(flat.reshape(rows, plan.columns), [len(problem.examples.inputs)])
    for table, examples in zip(tables, problem.sets, strict=False):
        for layer, inputs in split_columns(plan.layers, INPUT, examples.inputs):
            write_columns(table, layer, layer.external_column, inputs, padding=0.0)
        for layer, targets in split_columns(plan.layers, OUTPUT, examples.targets):
            write_columns(table, layer, layer.column, targets, padding=np.nan)  # NaN is ignored
    return flat


def write_columns(
    table: NDArray[Any], layer: Layer, first: int, values: NDArray[Any], padding: float
) -> None:
    """Write one layer's inputs or targets into a table of patterns, from column `first` on."""
    if layer.is_one_hot:
        table[:, layer.column] = stored(values)
    else:
        table[:, first : first + layer.size] = values
        table[:, first + layer.size : first + layer.padded] = padding


def units_on(plan: Plan, patterns: NDArray[Any]) -> tuple[Ints, Ints]:
    """List the units of sparse layers that are not 0. Return the schedule's (on, first_on)."""
    table = patterns.reshape(-1, plan.columns)
    sparse_layers = {c.sender for c in plan.connections if c.sparse}
    layer_count = max((layer.input_number + 1 for layer in sparse_layers), default=0)
    on = np.arange(0)
    first_on = np.zeros((layer_count, len(table) + 1), np.int64)
    for layer in sparse_layers:
        if layer.is_one_hot:
            rows = np.arange(len(table))
            units = table[:, layer.column].astype(np.int64)
        else:
            rows, units = np.nonzero(table[:, layer.column : layer.column + layer.size] != 0)
        first_on[layer.input_number] = len(on) + np.searchsorted(rows, np.arange(len(table) + 1))
        on = np.concatenate([on, units])
    return on, first_on


def new_schedule(
    problem: Problem, places: Places, patterns: NDArray[Any], origins: Ints
) -> Schedule:
    """Return the schedule of a job. Each call of a kernel takes a copy, by `with_own_order`."""
    plan = places.plan
    examples = problem.examples
    count = len(examples.inputs)
    resets = np.concatenate([problem.resets_of(each) for each in problem.sets])
    # `starts` has the first pattern of each sequence that a shuffled or sampled order moves.
    if plan.order == SEQUENTIAL:
        starts = np.arange(0)
    elif examples.resets.any():
        resets[0] = True  # wherever the first sequence is moved to, it begins afresh
        starts = np.flatnonzero(resets[:count])
    else:
        starts = np.arange(count)  # with no sequences, each pattern moves alone
    frequencies = np.ones(count) if examples.frequencies is None else examples.frequencies
    held_out_sets = problem.held_out_sets or [(len(resets) - count, -1)]
    temperatures = problem.settling["temperatures"] if problem.settling else None
    on, first_on = units_on(plan, patterns)
    return Schedule(
        size=count,
        held_out_sets=np.array(held_out_sets, dtype=np.int64),
        batch=problem.batch,
        resets=resets,
        afresh=fresh_starts(problem),
        frequencies=np.ascontiguousarray(frequencies, dtype=float),
        sequences=np.append(starts, count),
        cumulative_frequency=np.cumsum(frequencies[starts], dtype=float),
        unshuffled=np.zeros_like(starts),
        order=np.zeros((1, 0 if plan.order == SEQUENTIAL else count), dtype=np.int64),
        origins=origins,
        temperatures=np.array(temperatures or [1], dtype=float),
        widths=np.ones(1) if problem.widths is None else problem.widths.clip(NARROWEST),
        unit_places=places_of_drawable_units(plan),
        on=on,
        first_on=first_on,
        ties=tied_pairs(problem, places),
    )


def fresh_starts(problem: Problem) -> Flags:
    """Return a flag for each pattern, held out or not, at which settling units start from rest."""
    flags = []
    for examples in problem.sets:
        if examples.resets.any():
            afresh = examples.resets.copy()
            afresh[0] = True  # each pass begins afresh
        else:
            afresh = np.ones_like(examples.resets)
        flags.append(afresh)
    return np.concatenate(flags)


def places_of_drawable_units(plan: Plan) -> Ints:
    """Return the schedule's `unit_places`, which is empty unless units settle in random order."""
    places = []
    if plan.in_random_order:
        for layer in plan.layers:
            if layer.role in (HIDDEN, OUTPUT):
                places += [
                    (layer.start + j, layer.padded, layer.place + j) for j in range(layer.size)
                ]
    return np.array(places, dtype=np.int64).reshape(-1, 3)


def tied_pairs(problem: Problem, places: Places) -> Ints:
    """Return (pair, 2): the place of each tied weight, and of the first weight of its group."""
    if not places.plan.tied:
        return np.empty((0, 2), dtype=np.int64)
    tied_to = problem.wiring.tied_to
    members = np.flatnonzero(tied_to != np.arange(len(tied_to)))
    return np.column_stack([places.weights[members], places.weights[tied_to[members]]])


def with_own_order(schedule: Schedule, lanes: int) -> Schedule:
    """Return the schedule with new arrays for the order, which is all that a call writes in it.

    Each call needs its own, since calls may run at the same time.
    """
    order = np.zeros((lanes, schedule.order.shape[1]), dtype=np.int64)
    return schedule._replace(order=order, unshuffled=np.zeros_like(schedule.unshuffled))
