"""A short cut for inputs that are mostly 0, in a large net.

A silent sender adds nothing to any sum. Under plain momentum by pattern, its weights only coast,
and after n updates,

    weight += change * (m + m**2 + ... + m**n)        change *= m**n

so two numbers per sender, `drift` and `fade`, stand in for its whole row until it is next needed.
"""

from pdpsim.engine.backend.packs import Pack, any_lane, set_unit, unit
from pdpsim.engine.build.plan import Connection
from pdpsim.engine.build.state import State
from pdpsim.engine.equations.elementary import flushed


def is_silent(sender: Pack) -> bool:
    return any_lane(sender == 0.0)


def fall_behind(c: Connection, state: State, i: int, momentum: Pack) -> None:
    fade = flushed(unit(state.fade, c.start + i) * momentum)
    set_unit(state.fade, c.start + i, fade)
    set_unit(state.drift, c.start + i, unit(state.drift, c.start + i) + fade)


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
