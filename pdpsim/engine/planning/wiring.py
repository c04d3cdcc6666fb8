"""The layers and connections of a plan, made from a problem's wiring."""

from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdpsim.base.one_hot import OneHot
from pdpsim.engine.equations.activation_functions import ACTIVATIONS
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
from pdpsim.engine.planning.problem import Problem, Units

MOST_SPARSE_SHARE = 0.15  # an input layer is sparse if no more than this share of it is not 0
# A Layer copies these fields from its Units.
FLOAT_FIELDS = [name for name, kind in Units.__annotations__.items() if kind is float]


def in_packs(count: int, width: int) -> int:
    """Return the count, rounded up to a multiple of the width of a pack."""
    return (count + width - 1) // width * width


def is_scored(problem: Problem, units: Units) -> bool:
    """True if the layer has targets: it is an output, or an auto-associator's external layer."""
    return units.role == OUTPUT or (problem.associates and units.external is not None)


def integrates_act(units: Units) -> bool:
    """True if a layer's `dt` slows its activation, and not its net input.

    With a dt of 1 the two kinds of integration are one, and that of net needs no division.
    """
    return units.integrate == "act" and units.dt != 1


def layers_with_deltas(problem: Problem) -> set[int]:
    """Return the numbers of the layers whose deltas learning needs.

    They are the layers with a weight that learns and, under backprop, all that those reach.
    """
    wiring = problem.wiring
    rule = RULES[problem.settings["rule"]]
    learners = set()
    for (_, receiver), constraints in zip(wiring.connections, wiring.constraints, strict=True):
        if constraints.learns:
            learners.add(receiver)
    if rule.backpropagates:
        return layers_reached_from(learners, problem)
    if rule.competes or rule.contrasts:
        return learners
    return {number for number in learners if is_scored(problem, wiring.layers[number])}


def layers_reached_from(numbers: set[int], problem: Problem) -> set[int]:
    """Return these layers and all that they send to, directly or through others."""
    links = list(problem.wiring.connections)
    if problem.settings["through_time"]:  # error then goes back through a context's copy, too
        for number, units in enumerate(problem.wiring.layers):
            if units.role == CONTEXT:
                links.append((units.source, number))
    reached = set(numbers)
    while True:
        receivers = {receiver for sender, receiver in links if sender in reached}
        if receivers <= reached:
            return reached
        reached |= receivers


def layers_that_relay_error(problem: Problem) -> set[int]:
    """Return the numbers of the layers to which backprop could pass error back."""
    wiring = problem.wiring
    if not RULES[problem.settings["rule"]].backpropagates:
        return set()
    numbers = {number for number, units in enumerate(wiring.layers) if units.role == HIDDEN}
    if problem.is_unrolled:  # then any layer that sends, or is copied, bears on a later step
        numbers |= {sender for sender, _ in wiring.connections}
        numbers |= {units.source for units in wiring.layers}
    return numbers


def place_layers(problem: Problem, width: int, rows: int) -> tuple[Layer, ...]:
    """Return the plan's layers, for packs of this width and so many rows of units in memory."""
    wiring = problem.wiring
    with_deltas = layers_with_deltas(problem)
    with_errors = with_deltas & layers_that_relay_error(problem)
    is_one_hot = {
        INPUT: all(isinstance(each.inputs, OneHot) for each in problem.sets),
        OUTPUT: all(isinstance(each.targets, OneHot) for each in problem.sets),
    }
    padded = [in_packs(units.size, width) for units in wiring.layers]
    places = [0, *accumulate(padded)]
    layers = []
    column = 0
    for number, units in enumerate(wiring.layers):
        activation = ACTIVATIONS[units.activation]
        earlier = wiring.layers[:number]
        layer = Layer(
            number=number,
            role=units.role,
            size=units.size,
            padded=padded[number],
            place=places[number],
            start=rows * places[number],
            # In a pattern, a layer's external input comes before its targets.
            column=column + padded[number] if units.external else column,
            first_unit=sum(each.size for each in earlier if each.role in (HIDDEN, OUTPUT)),
            external=EXTERNALS.index(units.external),
            external_column=column,
            holds=problem.holds(units),
            is_scored=is_scored(problem, units),
            is_fed=any(receiver == number for _, receiver in wiring.connections),
            activation=list(ACTIVATIONS).index(units.activation),
            is_normalised=activation.is_normalised,
            fires=activation.fires,
            wins=activation.wins,
            is_dynamic=activation.dynamics is not None,
            splits=activation.dynamics is not None and activation.dynamics.splits,
            winners=units.winners,
            grid_columns=units.grid_columns,
            is_noisy=units.noise > 0,
            integrates_act=integrates_act(units),
            is_one_hot=is_one_hot.get(units.role, False),
            input_number=[each.role for each in earlier].count(INPUT),
            needs_delta=number in with_deltas,
            receives_error=number in with_errors,
            source=rows * places[units.source],
            **{name: float(getattr(units, name)) for name in FLOAT_FIELDS},
        )
        layers.append(layer)
        column += columns_of(layer, width)
    return tuple(layers)


def columns_of(layer: Layer, width: int) -> int:
    """Return how many columns of a pattern hold this layer's inputs, targets and external input."""
    one_part = width if layer.is_one_hot else layer.padded
    columns = 0
    if layer.role in (INPUT, OUTPUT):
        columns += one_part
    if layer.external != NO_EXTERNAL:
        columns += one_part
    return columns


def place_connections(problem: Problem, layers: tuple[Layer, ...]) -> tuple[Connection, ...]:
    """Return the plan's connections. None is sparse until `mark_sparse` has found it so."""
    wiring = problem.wiring
    settles = bool(problem.settling)
    # Unless the layers settle one after another, each is sent what the others had a cycle before.
    delays_all = problem.settling is not None and problem.settling["order"] != "layers"
    receivers = [receiver for _, receiver in wiring.connections]
    connections = []
    start = 0
    for index, constraints in enumerate(wiring.constraints):
        sender, receiver = (layers[number] for number in wiring.connections[index])
        sender_is_computed = sender.role in (HIDDEN, OUTPUT)
        loops = sender_is_computed and sender.number >= receiver.number
        connections.append(
            Connection(
                sender=sender,
                receiver=receiver,
                start=start,
                first=index == 0 or receivers[index - 1] != receiver.number,
                last=index == len(receivers) - 1 or receivers[index + 1] != receiver.number,
                loops=loops,
                delayed=loops or (sender_is_computed and delays_all),
                steady=settles and not sender_is_computed and not receiver.splits,
                lrate_factor=wiring.lrate_factors[index],
                sparse=False,
                **constraints._asdict(),
            )
        )
        start += sender.size * receiver.padded
    return tuple(connections)


def mark_sparse(
    connections: tuple[Connection, ...], layers: tuple[Layer, ...], problem: Problem
) -> tuple[Connection, ...]:
    """Return the connections, with those from input layers that are mostly 0 marked as sparse."""
    sparse = set()
    for layer, values in split_columns(layers, INPUT, problem.examples.inputs):
        if layer.role == INPUT and share_on(values) <= MOST_SPARSE_SHARE:
            sparse.add(layer.number)
    return tuple(c._replace(sparse=c.sender.number in sparse) for c in connections)


def share_on(values: Any) -> float:
    """Return the share of the values that are not 0."""
    if isinstance(values, OneHot):
        return 1 / values.units
    return np.count_nonzero(values) / values.size


def split_columns(
    layers: tuple[Layer, ...], role: int, table: NDArray[Any]
) -> list[tuple[Layer, NDArray[Any]]]:
    """Share a table's columns out among the layers of one role, as pairs of (layer, columns).

    Layers with external input take their share of the inputs.
    """
    takers = [
        layer
        for layer in layers
        if layer.role == role or (role == INPUT and layer.external != NO_EXTERNAL)
    ]
    if len(takers) == 1:  # a OneHot must not be split, as that would write it out in full
        return [(takers[0], table)]
    ends = list(accumulate(layer.size for layer in takers))
    return list(zip(takers, np.split(table, ends[:-1], axis=1), strict=False))
