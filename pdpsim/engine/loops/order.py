"""The order in which an epoch presents its patterns, and the random keys that go with it."""

from pdpsim.engine.equations.randomness import Key, branch, uniform
from pdpsim.engine.planning.plan import SAMPLED, SEQUENTIAL, Layer, Schedule
from pdpsim.engine.planning.state import State


def draw_order(state: State, lane: int, key: Key) -> None:
    """For one lane's epoch. Sequences move whole."""
    schedule = state.work.schedule
    unshuffled, sequences = schedule.unshuffled, schedule.sequences
    for k in range(len(unshuffled)):
        unshuffled[k] = k
    position = draw = 0
    while position < schedule.size:
        if state.plan.order == SAMPLED:
            chosen = draw_by_frequency(schedule, uniform(key, draw))
        else:  # one step of a Fisher-Yates shuffle
            other = draw + int(uniform(key, draw) * (len(unshuffled) - draw))
            chosen = unshuffled[other]
            unshuffled[other] = unshuffled[draw]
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


def pattern_at(state: State, learns: bool, lane: int, position: int) -> int:
    """Tests go in the file's order."""
    if state.plan.order == SEQUENTIAL or not learns:
        return position
    return int(state.work.schedule.order[lane, position])


def sequence_end(state: State, position: int, most: int) -> int:
    """In training: where the next sequence begins, or `most`. It is the same in every lane."""
    end = position + 1
    while end < most and not state.work.schedule.resets[pattern_at(state, True, 0, end)]:
        end += 1
    return end


def layer_key(layer: Layer, state: State, lane: int, position: int) -> Key:
    return branch(presentation_key(state, lane, position), layer.number)


def presentation_key(state: State, lane: int, position: int) -> Key:
    size, origins = state.work.schedule.size, state.work.schedule.origins
    within = position - size if position >= size else position  # the held-out set begins anew
    if state.plan.records and len(origins) > 0:
        within = int(origins[position])
    # Branch 0 of an epoch's key orders its patterns.
    return branch(state.work.keys[lane], 1 + within)
