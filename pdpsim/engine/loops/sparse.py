"""A short cut for inputs that are mostly 0, in a large net.

A silent sender adds nothing to any sum, so the schedule lists the others for each pattern. Under
plain momentum m by pattern, a silent sender's weights only coast, and after n updates,

    weight += change * (m + m**2 + ... + m**n)        change *= m**n

So two numbers per sender stand in for its whole row of weights until that is next needed: `drift`
is the sum of the powers, and `fade` is m**n.
"""

from pdpsim.engine.backend.packs import Packs, set_unit, unit, view, where
from pdpsim.engine.equations.elementary import flushed
from pdpsim.engine.loops.order import pattern_at
from pdpsim.engine.planning.plan import Connection, Step
from pdpsim.engine.planning.state import State


def listed_senders(c: Connection, state: State, step: Step, row: int) -> tuple[int, int]:
    """Return (first, end): where the schedule lists the senders that are not 0 in this row."""
    pattern = pattern_at(state, step.learns, 0, step.position + row)
    first_on = state.work.schedule.first_on
    number = c.sender.input_number
    return int(first_on[number, pattern]), int(first_on[number, pattern + 1])


def sender_at(state: State, place: int) -> int:
    """Return the sender at this place in the schedule's list."""
    return int(state.work.schedule.on[place])


def fall_behind(c: Connection, state: State, sent: Packs) -> None:
    """Count one more update in the fade and drift of each silent sender, in place of making it."""
    fades = view(state.fade, c.start)
    drifts = view(state.drift, c.start)
    for i in range(0, c.sender.padded, state.width):
        is_silent = sent[i] == 0.0
        fade = flushed(fades[i] * state.momentum)
        fades[i] = where(is_silent, fade, fades[i])
        drifts[i] = where(is_silent, drifts[i] + fade, drifts[i])


def catch_up(c: Connection, state: State, i: int) -> None:
    """Make the updates that sender i's weights have missed while it was silent."""
    if not state.plan.fused:
        return
    fade = unit(state.fade, c.start + i)
    drift = unit(state.drift, c.start + i)
    first = c.start + i * c.receiver.padded
    for k in range(first, first + c.receiver.padded, state.width):
        change = state.change[k]
        state.weights[k] += change * drift
        state.change[k] = flushed(change * fade)
    set_unit(state.fade, c.start + i, 1.0)
    set_unit(state.drift, c.start + i, 0.0)


def catch_up_all(c: Connection, state: State) -> None:
    """Bring all the weights of a sparse connection up to date."""
    if c.sparse:
        for i in range(c.sender.size):
            catch_up(c, state, i)
