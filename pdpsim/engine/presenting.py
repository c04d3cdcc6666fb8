"""What the net is shown: the order of patterns, their values, noise, and context."""

from pdpsim.engine.chance import Key, branch, gaussian, uniform
from pdpsim.engine.matrix import units_of
from pdpsim.engine.packs import Packs, cell, each, lanes_of, set_cell, view
from pdpsim.engine.passes import fill, layer_key
from pdpsim.engine.records import (
    BIAS,
    CONTEXT,
    INPUT,
    NOISE,
    OUTPUT,
    SAMPLED,
    SEQUENTIAL,
    Layer,
    Schedule,
    State,
    Turn,
)


def arrange(schedule: Schedule, order: int, lane: int, key: Key) -> None:
    """Draw one lane's order for an epoch. Sequences move whole."""
    deck, sequences = schedule.deck, schedule.sequences
    for k in range(len(deck)):
        deck[k] = k
    position = draw = 0
    while position < schedule.size:
        if order == SAMPLED:
            chosen = draw_by_frequency(schedule, uniform(key, draw))
        else:  # one step of a Fisher-Yates shuffle
            other = draw + int(uniform(key, draw) * (len(deck) - draw))
            chosen = deck[other]
            deck[other] = deck[draw]
        draw += 1
        for pattern in range(sequences[chosen], sequences[chosen + 1]):
            if position < schedule.size:  # a sampled epoch may end within a sequence
                schedule.order[lane, position] = pattern
                position += 1


def draw_by_frequency(schedule: Schedule, share: float) -> int:
    cumulative = schedule.cumulative_frequency
    low, high = 0, len(cumulative) - 1
    goal = share * cumulative[high]
    while low < high:
        middle = (low + high) // 2
        if goal < cumulative[middle]:
            high = middle
        else:
            low = middle + 1
    return low


def pattern_at(state: State, schedule: Schedule, turn: Turn, lane: int, row: int) -> int:
    if state.plan.order == SEQUENTIAL or not turn.learning:
        return turn.position + row
    return int(schedule.order[lane, turn.position + row])


def present(state: State, patterns: Packs, schedule: Schedule, turn: Turn) -> None:
    each(state.layers, load_layer, state, patterns, schedule, turn)
    if state.plan.weighted and turn.learning:
        for lane in range(lanes_of(state.act)):
            for row in range(turn.rows):
                pattern = pattern_at(state, schedule, turn, lane, row)
                set_cell(state.frequency, row, lane, schedule.frequencies[pattern])


def load_layer(layer: Layer, state: State, patterns: Packs, schedule: Schedule, turn: Turn) -> None:
    if layer.role == BIAS:
        fill(state.act, layer, state.width, turn.rows, 1.0)
    elif layer.role == CONTEXT:
        for lane in range(lanes_of(state.act)):
            if schedule.resets[pattern_at(state, schedule, turn, lane, 0)]:
                for j in range(layer.start, layer.start + layer.size):
                    set_cell(state.act, j, lane, layer.start_act)
    elif layer.role == INPUT or layer.role == OUTPUT:
        values = state.act if layer.role == INPUT else state.target
        lanes_differ = lanes_of(values) > 1 and state.plan.order != SEQUENTIAL and turn.learning
        for row in range(turn.rows):
            units = units_of(values, layer, row)
            for lane in range(lanes_of(values) if lanes_differ else 1):
                pattern = pattern_at(state, schedule, turn, lane, row)
                given = view(patterns, pattern * state.plan.columns + layer.column)
                for j in range(0, layer.padded, state.width):
                    if lanes_differ:
                        set_cell(units, j, lane, cell(given, j, 0))
                    else:
                        units[j] = given[j]
        if layer.role == INPUT and state.plan.noisy and turn.learning:
            add_noise(layer, state, turn)


def add_noise(layer: Layer, state: State, turn: Turn) -> None:
    for lane in range(lanes_of(state.act)):
        deviation = cell(state.dials, NOISE, lane)
        for row in range(turn.rows):
            key = layer_key(layer, state, lane, turn.position + row)
            units = units_of(state.act, layer, row)
            for j in range(layer.size):
                noise = deviation * gaussian(branch(key, j))
                set_cell(units, j, lane, cell(units, j, lane) + noise)


def advance_context(layer: Layer, state: State) -> None:
    if layer.role == CONTEXT:
        held, source = view(state.act, layer.start), view(state.act, layer.source)
        for j in range(0, layer.padded, state.width):
            held[j] = layer.decay * held[j] + source[j]


def copy_context(layer: Layer, width: int, source: Packs, destination: Packs) -> None:
    if layer.role == CONTEXT:
        for j in range(layer.start, layer.start + layer.padded, width):
            destination[j] = source[j]


def restart_context(layer: Layer, state: State) -> None:
    if layer.role == CONTEXT:
        fill(state.act, layer, state.width, 1, layer.start_act)
