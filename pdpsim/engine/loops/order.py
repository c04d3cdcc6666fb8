"""The order in which an epoch presents its patterns."""

from pdpsim.engine.build.plan import SAMPLED, SEQUENTIAL, Schedule, Step
from pdpsim.engine.build.state import State
from pdpsim.engine.equations.randomness import Key, uniform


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


def pattern_at(state: State, step: Step, lane: int, row: int) -> int:
    """Which pattern a step has in one of its rows. Tests go in the file's order."""
    if state.plan.order == SEQUENTIAL or not step.learns:
        return step.position + row
    return int(state.work.schedule.order[lane, step.position + row])
