"""The layers and connections of a plan, from a problem's wiring."""

from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdpsim.base.one_hot import OneHot
from pdpsim.engine.equations.activations import ACTIVATIONS
from pdpsim.engine.equations.rules import RULES
from pdpsim.engine.planning.plan import (
    CONTEXT,
    EXTERNALS,
    HIDDEN,
    INPUT,
    NO_EXTERNAL,
    OUTPUT,
    Connection,
    Layer,
)
from pdpsim.engine.planning.problem import Problem, Units, Wiring

MOST_SPARSE_SHARE = 0.15
NUMBERS = [name for name, kind in Units.__annotations__.items() if kind is float]


def in_packs(count: int, width: int) -> int:
    return -(-count // width) * width


def weight_spans(wiring: Wiring) -> list[slice]:
    sizes = (wiring.layers[s].size * wiring.layers[r].size for s, r in wiring.connections)
    ends = [0, *accumulate(sizes)]
    return [slice(start, end) for start, end in zip(ends, ends[1:], strict=False)]


def is_scored(problem: Problem, units: Units) -> bool:
    return units.role == OUTPUT or (problem.associates and units.external is not None)


def layers_with_deltas(problem: Problem) -> set[int]:
    """Those with a weight that learns, and under backprop, all that their activation reaches."""
    wiring = problem.wiring
    competes = RULES[problem.settings["rule"]].competes
    pairs = zip(wiring.connections, weight_spans(wiring), strict=True)
    found = {receiver for (_, receiver), span in pairs if wiring.free[span].any()}
    if not RULES[problem.settings["rule"]].backpropagates:
        return {number for number in found if is_scored(problem, wiring.layers[number]) or competes}
    links = list(wiring.connections)
    if problem.settings["through_time"]:
        links += [(u.source, number) for number, u in enumerate(wiring.layers) if u.role == CONTEXT]
    while more := {receiver for sender, receiver in links if sender in found} - found:
        found |= more
    return found


def place_layers(problem: Problem, width: int, rows: int) -> tuple[Layer, ...]:
    wiring, needs_delta = problem.wiring, layers_with_deltas(problem)
    sends = {sender for sender, _ in wiring.connections} | {units.source for units in wiring.layers}
    is_one_hot = {
        INPUT: all(isinstance(each.inputs, OneHot) for each in problem.sets),
        OUTPUT: all(isinstance(each.targets, OneHot) for each in problem.sets),
    }
    padded = [in_packs(units.size, width) for units in wiring.layers]
    places = [0, *accumulate(padded)]
    layers, column = [], 0
    for number, units in enumerate(wiring.layers):
        activation = ACTIVATIONS[units.activation]
        relays = units.role == HIDDEN or (problem.is_unrolled and number in sends)
        relays &= RULES[problem.settings["rule"]].backpropagates
        layers.append(
            Layer(
                number=number,
                role=units.role,
                size=units.size,
                padded=padded[number],
                place=places[number],
                start=rows * places[number],
                column=column + padded[number] * bool(units.external),
                ordinal=sum(u.size for u in wiring.layers[:number] if u.role in (HIDDEN, OUTPUT)),
                external=EXTERNALS.index(units.external),
                external_column=column,
                is_scored=is_scored(problem, units),
                is_fed=any(receiver == number for _, receiver in wiring.connections),
                activation=list(ACTIVATIONS).index(units.activation),
                is_normalised=activation.is_normalised,
                fires=activation.fires,
                wins=activation.wins,
                is_dynamic=activation.dynamics is not None,
                splits=bool(activation.dynamics and activation.dynamics.splits),
                is_one_hot=is_one_hot.get(units.role, False),
                listed=sum(u.role == INPUT for u in wiring.layers[:number]),
                needs_delta=number in needs_delta,
                hears_error=number in needs_delta and relays,
                source=rows * places[units.source],
                **{name: float(getattr(units, name)) for name in NUMBERS},
            )
        )
        column += columns_of(layers[-1], width)
    return tuple(layers)


def columns_of(layer: Layer, width: int) -> int:
    """The room that it takes in a pattern."""
    sides = (layer.role in (INPUT, OUTPUT)) + (layer.external != NO_EXTERNAL)
    return sides * (width if layer.is_one_hot else layer.padded)


def place_connections(problem: Problem, layers: tuple[Layer, ...]) -> tuple[Connection, ...]:
    wiring, together = problem.wiring, problem.settling and problem.settling["order"] != "layers"
    receivers = [None, *(receiver for _, receiver in wiring.connections), None]
    connections, start = [], 0
    for index, span in enumerate(weight_spans(wiring)):
        sender, receiver = wiring.connections[index]
        is_computed = layers[sender].role in (HIDDEN, OUTPUT)
        loops = is_computed and sender >= receiver
        learns = bool(wiring.free[span].any())
        limited = np.isfinite(wiring.low[span]).any() or np.isfinite(wiring.high[span]).any()
        connections.append(
            Connection(
                sender=layers[sender],
                receiver=layers[receiver],
                start=start,
                first=receivers[index] != receiver,
                last=receivers[index + 2] != receiver,
                loops=loops,
                delayed=loops or bool(is_computed and together),
                steady=bool(problem.settling) and not (is_computed or layers[receiver].splits),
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
        if layer.role == INPUT and share_on(values) <= MOST_SPARSE_SHARE
    }
    return tuple(c._replace(sparse=c.sender.number in sparse) for c in connections)


def share_on(values: Any) -> float:
    return (
        1 / values.units if isinstance(values, OneHot) else np.count_nonzero(values) / values.size
    )


def split_columns(
    layers: tuple[Layer, ...], role: int, table: NDArray[Any]
) -> list[tuple[Layer, NDArray[Any]]]:
    """Share a table's columns out among the layers of one role. External layers take inputs."""
    chosen = [u for u in layers if u.role == role or (role == INPUT and u.external != NO_EXTERNAL)]
    if len(chosen) == 1:
        return [(chosen[0], table)]
    ends = list(accumulate(layer.size for layer in chosen))
    return list(zip(chosen, np.split(table, ends[:-1], axis=1), strict=False))
