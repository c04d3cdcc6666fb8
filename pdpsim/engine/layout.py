"""Laying a problem out in memory, for the training loop."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdpsim.engine.activations import STOCHASTIC
from pdpsim.engine.packs import WIDTH, Ints
from pdpsim.engine.problem import Method, Problem, Wiring
from pdpsim.engine.records import (
    CONTEXT,
    DIALS,
    HIDDEN,
    INPUT,
    ORDERS,
    OUTPUT,
    Connection,
    Layer,
    Plan,
    Regions,
)
from pdpsim.engine.rules import RULES

# These fix the order of sums, and so the last bits of a run. They depend on the problem
# alone, never on the machine or the tier.
MOST_NARROW_WEIGHTS = 256  # larger nets go WIDTH units at a time, and smaller ones in lanes
LEAST_BLAS_WEIGHTS = 2000
MOST_BLOCK_UNITS = 2**20
MOST_SPARSE_SHARE = 0.15

ALIGNMENT = 64  # bytes: a cache line, and the widest vector register


class Shape(NamedTuple):
    """All that a kernel may be compiled for."""

    plan: Plan
    layers: tuple[Layer, ...]  # in the order in which context must be copied
    connections: tuple[Connection, ...]
    width: int
    precision: str


@dataclass(frozen=True)
class Layout:
    shape: Shape
    layers: tuple[Layer, ...]  # by number
    weight_slots: Ints  # by weight: its place within a region

    def unit_slots(self, numbers: list[int]) -> Ints:
        """For each unit of these layers: its place within a region, and the next row's distance."""
        layers = [self.layers[number] for number in numbers]
        slots = [(layer.start + j, layer.padded) for layer in layers for j in range(layer.size)]
        return np.array(slots, dtype=np.int64).reshape(-1, 2)

    def numbers(self, role: int) -> list[int]:
        return [layer.number for layer in self.layers if layer.role == role]


def lay_out(problem: Problem) -> Layout:
    wiring, method = problem.wiring, problem.method
    rule, weight_count = RULES[method.rule], len(wiring.free)
    width = WIDTH if weight_count > MOST_NARROW_WEIGHTS else 1
    recurrent = any(units.role == CONTEXT for units in wiring.layers)
    by_blas = weight_count >= LEAST_BLAS_WEIGHTS and not (recurrent or method.stepwise)
    unit_count = sum(units.size for units in wiring.layers)
    block = block_size(weight_count, unit_count) if by_blas else 1
    tied = bool((wiring.tied_to != np.arange(weight_count)).any())

    layers = place_layers(wiring, width, block, rule.backpropagates)
    connections = place_connections(wiring, layers)
    constrained = tied or any(c.masked or c.limited for c in connections)
    immediate = method.batch == 1 and not (constrained or method.decays)
    if width > 1 and not (method.noisy or method.stepwise):
        connections = mark_sparse(connections, layers, problem)

    stochastic = any(layer.activation == STOCHASTIC for layer in layers)
    padded_weights = sum(c.sender.size * c.receiver.padded for c in connections)
    plan = Plan(
        rule=list(RULES).index(method.rule),
        backpropagates=rule.backpropagates,
        corrects_errors=rule.corrects_errors,
        cross_entropy=method.cross_entropy,
        slope_offset=method.slope_offset,
        order=ORDERS.index(method.order),
        immediate=immediate,
        gathers=method.tracks_gcor or not immediate,
        block=block,
        random=method.noisy or stochastic or method.order != "sequential",
        noisy=method.noisy,
        weighted=problem.examples.frequencies is not None and method.order != "sampled",
        decays=method.decays,
        tied=tied,
        has_tolerance=method.has_tolerance,
        tracks_gcor=method.tracks_gcor,
        keeps_best=method.keeps_best,
        recurrent=recurrent,
        ignores=width > 1 or any(np.isnan(each.targets).any() for each in problem.sets),
        taped=method.taped or method.stepwise,
        columns=sum(layer.padded for layer in layers if layer.role in (INPUT, OUTPUT)),
        weight_count=padded_weights,
        at=place_regions(
            padded_weights, block * sum(u.padded for u in layers), block, width, method
        ),
    )
    shape = Shape(plan, in_copying_order(layers, wiring), connections, width, method.precision)
    return Layout(shape, layers, np.concatenate([weight_slots(c) for c in connections]))


def block_size(weights: int, units: int) -> int:
    """Small enough to stay in the cache, or large enough to repay reading many weights."""
    return min(96 if weights < 50_000 else 384, MOST_BLOCK_UNITS // units)


def weight_spans(wiring: Wiring) -> list[slice]:
    sizes = (wiring.layers[s].size * wiring.layers[r].size for s, r in wiring.connections)
    ends = [0, *accumulate(sizes)]
    return [slice(start, end) for start, end in zip(ends, ends[1:], strict=False)]


def place_layers(wiring: Wiring, width: int, block: int, backpropagates: bool) -> tuple[Layer, ...]:
    needs_delta: set[int] = set()
    for (sender, receiver), span in zip(wiring.connections, weight_spans(wiring), strict=True):
        if wiring.free[span].any() or (backpropagates and sender in needs_delta):
            needs_delta.add(receiver)
    padded = [-(-units.size // width) * width for units in wiring.layers]
    starts = [0, *accumulate(block * size for size in padded)]
    layers, column = [], 0
    for number, units in enumerate(wiring.layers):
        layers.append(
            Layer(
                number=number,
                role=units.role,
                size=units.size,
                padded=padded[number],
                start=starts[number],
                column=column,
                activation=units.activation,
                temperature=float(units.temperature),
                needs_delta=number in needs_delta and (backpropagates or units.role != HIDDEN),
                source=starts[units.source],
                decay=float(units.decay),
                start_act=float(units.start_act),
                off=float(units.off),
                on=float(units.on),
            )
        )
        column += padded[number] if units.role in (INPUT, OUTPUT) else 0
    return tuple(layers)


def place_connections(wiring: Wiring, layers: tuple[Layer, ...]) -> tuple[Connection, ...]:
    receivers = [None, *(receiver for _, receiver in wiring.connections), None]
    connections, start = [], 0
    for index, span in enumerate(weight_spans(wiring)):
        sender, receiver = wiring.connections[index]
        learns = bool(wiring.free[span].any())
        limited = np.isfinite(wiring.low[span]).any() or np.isfinite(wiring.high[span]).any()
        connections.append(
            Connection(
                sender=layers[sender],
                receiver=layers[receiver],
                start=start,
                first=receivers[index] != receiver,
                last=receivers[index + 2] != receiver,
                learns=learns,
                masked=learns and not wiring.free[span].all(),
                limited=learns and bool(limited),
                sparse=False,
            )
        )
        start += layers[sender].size * layers[receiver].padded
    return tuple(connections)


def mark_sparse(
    connections: tuple[Connection, ...], layers: tuple[Layer, ...], problem: Problem
) -> tuple[Connection, ...]:
    sparse = {
        layer.number
        for layer, values in split_columns(layers, INPUT, problem.examples.inputs)
        if np.count_nonzero(values) <= MOST_SPARSE_SHARE * values.size
    }
    return tuple(c._replace(sparse=c.sender.number in sparse) for c in connections)


def split_columns(
    layers: tuple[Layer, ...], role: int, table: NDArray[Any]
) -> list[tuple[Layer, NDArray[Any]]]:
    """Share a table's columns out among the layers of one role."""
    chosen = [layer for layer in layers if layer.role == role]
    ends = list(accumulate(layer.size for layer in chosen))
    return list(zip(chosen, np.split(table, ends[:-1], axis=1), strict=True))


def place_regions(weights: int, units: int, block: int, width: int, method: Method) -> Regions:
    sizes = dict.fromkeys(Regions._fields, weights)
    sizes |= dict.fromkeys(("net", "act", "error", "delta", "target", "context"), units)
    sizes |= {"best": weights * method.keeps_best, "leeway": units * method.has_tolerance}
    sizes |= {
        "dials": max(DIALS, width),
        "frequency": -(-block // width) * width,
        "squares": width,
        "misses": width,
    }
    return Regions(0, *list(accumulate(sizes.values()))[:-1])


def in_copying_order(layers: tuple[Layer, ...], wiring: Wiring) -> tuple[Layer, ...]:
    """In a delay line, each context layer takes its copy before its source moves on."""

    def depth(number: int) -> int:
        units = wiring.layers[number]
        return 1 + depth(units.source) if units.role == CONTEXT else 0

    return tuple(sorted(layers, key=lambda layer: -depth(layer.number)))


def weight_slots(c: Connection) -> Ints:
    senders = np.arange(c.sender.size) * c.receiver.padded
    return (c.start + np.arange(c.receiver.size)[:, None] + senders).ravel()


def aligned_zeros(count: int, precision: str) -> NDArray[Any]:
    spare = np.zeros(count + ALIGNMENT, dtype=precision)
    skip = -spare.ctypes.data % ALIGNMENT // spare.itemsize
    return spare[skip : skip + count]
