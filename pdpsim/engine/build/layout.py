"""From a problem to its plan: which short cuts it may take, and where all of it lies in memory."""

from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdpsim.engine.backend.packs import WIDTH
from pdpsim.engine.build import state
from pdpsim.engine.build.plan import CONTEXT, HIDDEN, INPUT, ORDERS, OUTPUT, Connection, Layer, Plan
from pdpsim.engine.build.problem import Problem, Wiring
from pdpsim.engine.build.state import OFF_VALUES, Piece, Uses, pieces_of
from pdpsim.engine.equations.activations import ACTIVATIONS
from pdpsim.engine.equations.optimizers import OPTIMIZERS
from pdpsim.engine.equations.rules import RULES

# These fix the order of sums, and so the last bits of a run. They depend on the problem
# alone, never on the machine or the tier.
MOST_NARROW_WEIGHTS = 256  # larger nets go WIDTH units at a time, and smaller ones in lanes
LEAST_BLAS_WEIGHTS = 2000
MOST_BLOCK_UNITS = 2**20
MOST_SPARSE_SHARE = 0.15


def make_plan(problem: Problem) -> Plan:
    wiring, settings = problem.wiring, problem.settings
    rule, optimizer = RULES[settings["rule"]], settings["optimizer"]
    uses = Uses(*(settings[name] != off for name, off in OFF_VALUES.items()))
    weight_count, unit_count = len(wiring.free), sum(units.size for units in wiring.layers)
    width = WIDTH if weight_count > MOST_NARROW_WEIGHTS else 1
    has_context = any(units.role == CONTEXT for units in wiring.layers)
    by_blas = weight_count >= LEAST_BLAS_WEIGHTS and not (has_context or problem.traces)
    block = block_size(weight_count, unit_count) if by_blas else 1

    layers = place_layers(wiring, width, block, rule.backpropagates)
    connections = place_connections(wiring, layers)
    if width > 1 and not (uses.noise or problem.traces):
        connections = mark_sparse(connections, layers, problem)
    tied = bool((wiring.tied_to != np.arange(weight_count)).any())
    constrained = any(c.masked or c.limited for c in connections)
    # Plain momentum by pattern needs no sum of gradients: each product can go straight in.
    fused = problem.batch == 1 and OPTIMIZERS[optimizer].can_fuse
    fused &= not (tied or constrained or uses.weight_decay or uses.max_gradient)
    moves = settings["order"] != "sequential"
    plan = Plan(
        starts=(),
        layers=layers,
        connections=connections,
        bits=np.finfo(settings["precision"]).bits,
        width=width,
        block=block,
        columns=sum(layer.padded for layer in layers if layer.role in (INPUT, OUTPUT)),
        weight_count=sum(c.sender.size * c.receiver.padded for c in connections),
        rule=list(RULES).index(settings["rule"]),
        backpropagates=rule.backpropagates,
        corrects_errors=rule.corrects_errors,
        optimizer=list(OPTIMIZERS).index(optimizer),
        cross_entropy=settings["loss"] == "cross-entropy",
        order=ORDERS.index(settings["order"]),
        uses=uses,
        fused=fused,
        gathers=problem.tracks_gcor or problem.traces or not fused,
        random=moves or uses.noise or any(layer.fires for layer in layers),
        weighted=problem.examples.frequencies is not None and settings["order"] != "sampled",
        constrained=constrained,
        tied=tied,
        has_context=has_context,
        # The padding of a wide net's outputs is given targets that are ignored.
        ignores=width > 1 or any(np.isnan(each.targets).any() for each in problem.sets),
        keeps_best=settings["keep"] == "best" and problem.held_out is not None,
        tracks_gcor=problem.tracks_gcor,
        records=problem.records or problem.traces,
        traces=problem.traces,
        noisy_tests=problem.noisy_tests,
    )
    return with_memory_laid_out(plan)


def block_size(weights: int, units: int) -> int:
    """Small enough to stay in the cache, or large enough to repay reading many weights."""
    return min(96 if weights < 50_000 else 384, MOST_BLOCK_UNITS // units)


def pieces_in(plan: Plan) -> dict[str, Piece]:
    return pieces_of(list(OPTIMIZERS.values())[plan.optimizer].state)


def with_memory_laid_out(plan: Plan) -> Plan:
    units = sum(layer.padded for layer in plan.layers)
    counts = {state.RUN: 1, state.PACK: 1, state.WEIGHT: plan.weight_count, state.ROW: plan.block}
    counts |= {state.UNIT: units, state.CONTEXT_UNIT: units, state.ROW_UNIT: plan.block * units}
    pieces = pieces_in(plan).values()
    sizes = [in_packs(counts[each.per], plan.width) * each.needed(plan) for each in pieces]
    own = sum(size for size, each in zip(sizes, pieces, strict=True) if each.kind == state.LASTING)
    return plan._replace(starts=(0, *accumulate(sizes[:-1])), own_size=own, size=sum(sizes))


def in_packs(count: int, width: int) -> int:
    return -(-count // width) * width


def weight_spans(wiring: Wiring) -> list[slice]:
    sizes = (wiring.layers[s].size * wiring.layers[r].size for s, r in wiring.connections)
    ends = [0, *accumulate(sizes)]
    return [slice(start, end) for start, end in zip(ends, ends[1:], strict=False)]


def place_layers(wiring: Wiring, width: int, rows: int, backpropagates: bool) -> tuple[Layer, ...]:
    needs_delta: set[int] = set()
    for (sender, receiver), span in zip(wiring.connections, weight_spans(wiring), strict=True):
        if wiring.free[span].any() or (backpropagates and sender in needs_delta):
            needs_delta.add(receiver)
    padded = [in_packs(units.size, width) for units in wiring.layers]
    places = [0, *accumulate(padded)]
    layers, column = [], 0
    for number, units in enumerate(wiring.layers):
        activation = ACTIVATIONS[units.activation]
        layers.append(
            Layer(
                number=number,
                role=units.role,
                size=units.size,
                padded=padded[number],
                place=places[number],
                start=rows * places[number],
                column=column,
                activation=list(ACTIVATIONS).index(units.activation),
                is_normalised=activation.is_normalised,
                fires=activation.fires,
                temperature=float(units.temperature),
                off=float(units.off),
                on=float(units.on),
                needs_delta=number in needs_delta and (backpropagates or units.role != HIDDEN),
                source=rows * places[units.source],
                decay=float(units.decay),
                start_act=float(units.start_act),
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
