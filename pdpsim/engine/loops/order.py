"""The order in which an epoch presents its patterns, and the random keys that go with it."""

from pdpsim.engine.equations.randomness import Key, branch, uniform
from pdpsim.engine.planning.plan import SAMPLED, SEQUENTIAL, Layer, Schedule, Step
from pdpsim.engine.planning.state import State

# These are branches of a random key, beyond those of any unit, cycle or turn.
DISTORTING = 2**40
NET_NOISE = 2**41
PLUS_PHASE = 2**42


def draw_order(state: State, lane: int, key: Key) -> None:
    """Draw the order of one lane's next epoch, shuffled or sampled. Sequences move whole."""
    schedule = state.work.schedule
    unshuffled = schedule.unshuffled
    sequences = schedule.sequences
    for k in range(len(unshuffled)):
        unshuffled[k] = k
    position = 0  # in the epoch
    draw = 0  # how many sequences have been drawn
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
    """Return the sequence that lies this share of the way through the frequencies, by bisection."""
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
    """Return the pattern that a lane presents at this position. Tests go in the file's order."""
    if state.plan.order == SEQUENTIAL or not learns:
        return position
    return int(state.work.schedule.order[lane, position])


def sequence_end(state: State, position: int, limit: int) -> int:
    """Return the position in training at which the next sequence begins, but at most `limit`.

    It is the same in every lane.
    """
    end = position + 1
    while end < limit and not state.work.schedule.resets[pattern_at(state, True, 0, end)]:
        end += 1
    return end


def layer_key(layer: Layer, state: State, lane: int, position: int) -> Key:
    """Return the random key for one layer's draws at this position in the pass."""
    return branch(presentation_key(state, lane, position), layer.number)


def phase_key(state: State, step: Step, key: Key) -> Key:
    """Return a key for the units' draws in this step, so that a plus phase has draws of its own."""
    if state.plan.contrasts and step.is_plus:
        return branch(key, PLUS_PHASE)
    return key


def presentation_key(state: State, lane: int, position: int) -> Key:
    """Return the random key from which all the draws at this position in the pass branch."""
    size = state.work.schedule.size
    origins = state.work.schedule.origins
    # The held-out patterns count from 0 again.
    number = position - size if position >= size else position
    if state.plan.records and len(origins) > 0:
        # In a test of some of the patterns, each draws as it would in a test of them all.
        number = int(origins[position])
    # Branch 0 of an epoch's key orders its patterns.
    return branch(state.work.keys[lane], 1 + number)
