"""A short cut for inputs that are mostly 0, in a large net.

A silent sender adds nothing to any sum, so the schedule lists the others for each pattern. Under
plain momentum by pattern, a silent sender's weights only coast, and after n updates,

    weight += change * (m + m**2 + ... + m**n)        change *= m**n

so two numbers per sender, `drift` and `fade`, stand in for its whole row until it is next needed.
"""

from pdpsim.engine.backend.packs import Packs, set_unit, unit, view, where
from pdpsim.engine.equations.elementary import flushed
from pdpsim.engine.loops.order import pattern_at
from pdpsim.engine.planning.plan import Connection, Step
from pdpsim.engine.planning.state import State


def senders_on(c: Connection, state: State, step: Step, row: int) -> tuple[int, int]:
    """Where the list of them begins and ends."""
    pattern = pattern_at(state, step.learns, 0, step.position + row)
    firsts = state.work.schedule.first_on
    return int(firsts[c.sender.listed, pattern]), int(firsts[c.sender.listed, pattern + 1])


def sender_at(state: State, place: int) -> int:
    return int(state.work.schedule.on[place])


def fall_behind(c: Connection, state: State, sent: Packs) -> None:
    fades, drifts = view(state.fade, c.start), view(state.drift, c.start)
    for i in range(0, c.sender.padded, state.width):
        is_silent, fade = sent[i] == 0.0, flushed(fades[i] * state.momentum)
        fades[i] = where(is_silent, fade, fades[i])
        drifts[i] = where(is_silent, drifts[i] + fade, drifts[i])


def catch_up(c: Connection, state: State, i: int) -> None:
    if not state.plan.fused:
        return
    fade, drift = unit(state.fade, c.start + i), unit(state.drift, c.start + i)
    row = c.start + i * c.receiver.padded
    for k in range(row, row + c.receiver.padded, state.width):
        change = state.change[k]
        state.weights[k] += change * drift
        state.change[k] = flushed(change * fade)
    set_unit(state.fade, c.start + i, 1.0)
    set_unit(state.drift, c.start + i, 0.0)


def catch_up_all(c: Connection, state: State) -> None:
    if c.sparse:
        for i in range(c.sender.size):
            catch_up(c, state, i)
