"""The table of state: everything that the loops keep in memory, each piece declared once.

Memory, the loading of lanes, checkpoints, saved runs and traces all follow from it. An optimizer
declares its own pieces in a subclass.
"""

from collections.abc import Callable
from functools import cache
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from pdpsim.engine.backend.packs import Pack, Packs, set_unit, unit, view

if TYPE_CHECKING:
    from pdpsim.engine.planning.plan import Plan, Work

# What a piece has one value for. Each pattern that is in the net has a ROW for each of its steps
# that is in memory, and ROW_UNIT is each unit in each row.
RUN, WEIGHT, UNIT, CONTEXT_UNIT, ROW, ROW_UNIT, PACK, PACK_OF_PACKS, HELD = range(9)
HELD_UNITS = 8
DRAWN, CHANCE, ACT, INTERNAL, INHIBITION, EXTERNAL, NEW_NET, NEW_ACT = range(HELD_UNITS)  # in HELD

SETTING = "setting"  # given for each run, under the name of its training key
LASTING = "lasting"  # what a run needs in order to go on exactly; it is saved
RESULT = "result"  # given back for each run
SHARED = "shared"  # the same for every run of a job
SCRATCH = "scratch"  # of no use once an epoch has ended

ALWAYS_ON = object()


class Piece:
    """In the loops, it is an array of packs."""

    def __init__(
        self,
        per: int,
        kind: str,
        start: float = 0.0,
        needed: "Callable[[Plan], bool]" = lambda plan: True,
        traced: bool = False,
    ) -> None:
        self.traced = traced or kind == LASTING
        self.per, self.kind, self.start, self.needed = per, kind, start, needed

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name


class Number(Piece):
    """A piece with one value for a run. In the loops, it is read and set as one pack."""

    off: object = ALWAYS_ON

    def __get__(self, state: "State", owner: type) -> Pack:
        return unit(state.__dict__[self.name], 0)

    def __set__(self, state: "State", value: Pack) -> None:
        set_unit(state.__dict__[self.name], 0, value)


def piece(per: int, kind: str, **details: Any) -> Any:
    return (Number if per == RUN else Piece)(per, kind, **details)


def setting(off: object = ALWAYS_ON) -> Any:
    """With the value `off` it is not in use, as `plan.uses` tells the loops."""
    number = Number(RUN, SETTING)
    number.off = off
    return number


class State:
    lrate: Pack = setting()
    momentum: Pack = setting()
    ecrit: Pack = setting()
    tolerance: Pack = setting(off=None)
    weight_decay: Pack = setting(off=0)
    noise: Pack = setting(off=0)
    flip: Pack = setting(off=0)
    slope_offset: Pack = setting(off=0)
    max_gradient: Pack = setting(off=None)
    zero_error_radius: Pack = setting(off=0)
    target_radius: Pack = setting(off=0)

    weights: Packs = piece(WEIGHT, LASTING)
    change: Packs = piece(WEIGHT, LASTING)  # at the last update
    context: Packs = piece(CONTEXT_UNIT, LASTING)  # as the last epoch left it
    # tss this high is divergence. The first epoch sets it.
    ceiling: Pack = piece(RUN, LASTING, start=inf)
    previous_gradient: Packs = piece(WEIGHT, LASTING, needed=lambda plan: plan.tracks_gcor)
    intact: Packs = piece(WEIGHT, LASTING, start=1.0, needed=lambda plan: plan.lesioned)  # 0 if cut
    # Of the epoch with least held-out tss:
    best_weights: Packs = piece(WEIGHT, LASTING, needed=lambda plan: plan.keeps_best)
    best_tss: Pack = piece(RUN, LASTING, start=inf, needed=lambda plan: plan.keeps_best)

    final_tss: Pack = piece(RUN, RESULT)

    free: Packs = piece(WEIGHT, SHARED, needed=lambda plan: plan.constrained)  # 1 if it learns
    low: Packs = piece(WEIGHT, SHARED, needed=lambda plan: plan.constrained)
    high: Packs = piece(WEIGHT, SHARED, needed=lambda plan: plan.constrained)
    share: Packs = piece(WEIGHT, SHARED, needed=lambda plan: plan.halves)
    is_unit: Packs = piece(UNIT, SHARED, needed=lambda plan: plan.settles)  # 0 for padding
    tolerance_scale: Packs = piece(UNIT, SHARED, needed=lambda plan: plan.uses.tolerance)

    net: Packs = piece(ROW_UNIT, SCRATCH, traced=True)
    act: Packs = piece(ROW_UNIT, SCRATCH, traced=True)
    target: Packs = piece(ROW_UNIT, SCRATCH, traced=True)
    # sum(delta * weight), over the units that it sends to
    error: Packs = piece(ROW_UNIT, SCRATCH, traced=True)
    delta: Packs = piece(ROW_UNIT, SCRATCH, traced=True)
    # In settling: f(net), which act moves towards; and error that the next cycle hands back.
    asymptote: Packs = piece(ROW_UNIT, SCRATCH, needed=lambda plan: plan.settling.integrates_act)
    later_error: Packs = piece(ROW_UNIT, SCRATCH, needed=lambda plan: plan.settles)
    # Over the steady connections: the net input; and for their gradient, the deltas of all cycles.
    steady_net: Packs = piece(ROW_UNIT, SCRATCH, needed=lambda plan: plan.settles)
    summed_delta: Packs = piece(
        ROW_UNIT, SCRATCH, needed=lambda plan: plan.settles and plan.unrolled
    )
    subtotals: Packs = piece(PACK_OF_PACKS, SCRATCH)  # of the errors of a pack of senders
    external: Packs = piece(ROW_UNIT, SCRATCH, needed=lambda plan: plan.has_external)
    # bias + sum(weight * sender). If a unit splits its input, `inhibition` has a part of it.
    internal: Packs = piece(ROW_UNIT, SCRATCH, traced=True, needed=lambda plan: plan.keeps_sums)
    inhibition: Packs = piece(ROW_UNIT, SCRATCH, traced=True, needed=lambda plan: plan.has_dynamics)
    clock: Pack = piece(RUN, SCRATCH, needed=lambda plan: plan.settles)  # cycles since the start
    # In random order: the unit that each lane has drawn, and its values. See turns.py.
    held: Packs = piece(HELD, SCRATCH, needed=lambda plan: plan.at_random)
    input_sum: Packs = piece(ROW_UNIT, SCRATCH, needed=lambda plan: plan.competes)
    pss: Packs = piece(
        ROW, SCRATCH, needed=lambda plan: plan.records and (plan.associates or plan.competes)
    )
    # For an output that also sends: the part of its delta that comes from those that it sends to.
    relayed_delta: Packs = piece(ROW_UNIT, SCRATCH, needed=lambda plan: plan.unrolled)
    last_move: Packs = piece(ROW, SCRATCH, needed=lambda plan: plan.settles and plan.records)
    next_context: Packs = piece(UNIT, SCRATCH, needed=lambda plan: plan.has_context)
    frequency: Packs = piece(ROW, SCRATCH, needed=lambda plan: plan.weighted)
    gradient: Packs = piece(WEIGHT, SCRATCH, traced=True, needed=lambda plan: plan.gathers)
    # For each silent sender, what momentum has yet to do to its weights: see sparse.py.
    fade: Packs = piece(
        WEIGHT, SCRATCH, start=1.0, needed=lambda plan: plan.fused and plan.width > 1
    )
    drift: Packs = piece(WEIGHT, SCRATCH, needed=lambda plan: plan.fused and plan.width > 1)
    gcor: Pack = piece(RUN, SCRATCH)
    is_running: Pack = piece(RUN, SCRATCH)  # 0 in a lane that has no run
    gradient_length: Pack = piece(
        RUN, SCRATCH, traced=True, needed=lambda plan: plan.uses.max_gradient
    )
    # Kept only so that a trace can show them:
    slope: Packs = piece(ROW_UNIT, SCRATCH, traced=True, needed=lambda plan: plan.traces)
    before: Packs = piece(ROW_UNIT, SCRATCH, needed=lambda plan: plan.keeps_turns)
    used_gradient: Packs = piece(WEIGHT, SCRATCH, traced=True, needed=lambda plan: plan.traces)
    # Sums over a pass:
    squares: Packs = piece(PACK, SCRATCH)
    misses: Packs = piece(PACK, SCRATCH)  # outputs that are outside the tolerance

    def __init__(self, plan: "Plan", work: "Work", memory: Packs, patterns: Packs) -> None:
        """For the interpreter. In a kernel, backend/records.py gives a State the same names."""
        self.plan, self.work, self.memory, self.patterns = plan, work, memory, patterns
        self.width, self.lanes = plan.width, 1
        for name, start in zip(pieces_of(cast(Any, type(self))), plan.starts, strict=True):
            self.__dict__[name] = view(memory, start)


@cache
def pieces_of(state: Any) -> dict[str, Piece]:
    """Of State or a subclass of it. They are in the order of memory, the lasting ones first."""
    every = {name: each for owner in state.__mro__[::-1] for name, each in vars(owner).items()}
    kinds = (LASTING, SETTING, RESULT, SHARED, SCRATCH)
    found = [each for each in every.values() if isinstance(each, Piece)]
    return {each.name: each for each in sorted(found, key=lambda each: kinds.index(each.kind))}


OFF_VALUES = {
    name: each.off
    for name, each in pieces_of(State).items()
    if isinstance(each, Number) and each.off is not ALWAYS_ON
}
if TYPE_CHECKING:
    Uses = Any
else:
    Uses = NamedTuple("Uses", [(name, bool) for name in OFF_VALUES])
