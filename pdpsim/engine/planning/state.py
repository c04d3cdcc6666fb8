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

# A piece has one value for each of these:
RUN = 0
WEIGHT = 1
UNIT = 2
CONTEXT_UNIT = 3
ROW = 4  # each pattern that is in the net has a row for each of its steps that is in memory
ROW_UNIT = 5  # each unit in each row
PACK = 6  # each unit of one pack
PACK_OF_PACKS = 7  # each unit of as many packs as a pack has units
TURN_SLOT = 8  # each of the slots below

# In random order, the piece `turn` has these slots for the unit whose turn it is: its number; two
# draws, which fire it and give it noise; its values before the turn; and its values after. See
# loops/turns.py.
TURN_SLOTS = 11
DRAWN, CHANCE, NOISE = range(3)
ACT, INTERNAL, INHIBITION, EXTERNAL, REST, TARGET = range(3, 9)
NEW_NET, NEW_ACT = range(9, TURN_SLOTS)

# The kinds of piece:
SETTING = "setting"  # given for each run, under the name of its training key
LASTING = "lasting"  # what a run needs in order to go on exactly; it is saved
RESULT = "result"  # given back for each run
SHARED = "shared"  # the same for every run of a job
SCRATCH = "scratch"  # of no use once an epoch has ended

ALWAYS_ON = object()  # the `off` value of a setting that cannot be switched off


class Piece:
    """The declaration of a piece of state, which in the loops is an array of packs.

    It has a value `per` weight, unit or the like, and each begins as `start`. It takes memory only
    in a plan for which it is `needed`. A trace shows it if it is `traced` or lasting.
    """

    def __init__(
        self,
        per: int,
        kind: str,
        start: float = 0.0,
        needed: "Callable[[Plan], bool]" = lambda plan: True,
        traced: bool = False,
    ) -> None:
        self.traced = traced or kind == LASTING
        self.per = per
        self.kind = kind
        self.start = start
        self.needed = needed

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
    """Declare a piece of state. `details` are the other arguments of Piece."""
    if per == RUN:
        return Number(per, kind, **details)
    return Piece(per, kind, **details)


def setting(off: object = ALWAYS_ON) -> Any:
    """Declare a setting. If its value is `off`, `plan.uses` tells the loops to do without it."""
    number = Number(RUN, SETTING)
    number.off = off
    return number


def may_fall_behind(plan: "Plan") -> bool:
    """True if the updates of a silent sender's weights may be put off: see loops/sparse.py."""
    return plan.fused and plan.width > 1 and not plan.maps


class State:
    """All that the loops read and write: the pieces below, the plan, the work and the patterns."""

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
    change: Packs = piece(WEIGHT, LASTING)  # what the last update added to each weight
    context: Packs = piece(CONTEXT_UNIT, LASTING)  # as the last epoch left it
    # A tss this high counts as divergence. The first epoch sets it.
    ceiling: Pack = piece(RUN, LASTING, start=inf)
    previous_gradient: Packs = piece(WEIGHT, LASTING, needed=lambda plan: plan.tracks_gcor)
    intact: Packs = piece(WEIGHT, LASTING, start=1.0, needed=lambda plan: plan.lesioned)  # 0 if cut
    # These two are from the epoch with the least held-out tss.
    best_weights: Packs = piece(WEIGHT, LASTING, needed=lambda plan: plan.keeps_best)
    best_tss: Pack = piece(RUN, LASTING, start=inf, needed=lambda plan: plan.keeps_best)

    final_tss: Pack = piece(RUN, RESULT)

    # This is 1 for a weight that learns. Where links are drawn at random, each run has its own.
    free: Packs = piece(WEIGHT, SHARED, needed=lambda plan: plan.constrained)
    # These two are the limits of each weight.
    low: Packs = piece(WEIGHT, SHARED, needed=lambda plan: plan.constrained)
    high: Packs = piece(WEIGHT, SHARED, needed=lambda plan: plan.constrained)
    # The share of its gradient that a weight gives its tied group: 0.5 if it is symmetric, else 1.
    share: Packs = piece(WEIGHT, SHARED, needed=lambda plan: plan.halves)
    is_unit: Packs = piece(UNIT, SHARED, needed=lambda plan: plan.settles)  # 0 for padding
    rest: Packs = piece(UNIT, SHARED, needed=lambda plan: plan.settles)  # where settling starts
    tolerance_scale: Packs = piece(UNIT, SHARED, needed=lambda plan: plan.uses.tolerance)

    net: Packs = piece(ROW_UNIT, SCRATCH, traced=True)
    act: Packs = piece(ROW_UNIT, SCRATCH, traced=True)
    target: Packs = piece(ROW_UNIT, SCRATCH, traced=True)
    net_noise: Packs = piece(ROW_UNIT, SCRATCH, traced=True, needed=lambda plan: plan.has_net_noise)
    # A unit's error is sum(delta * weight), over the units that it sends to.
    error: Packs = piece(ROW_UNIT, SCRATCH, traced=True)
    delta: Packs = piece(ROW_UNIT, SCRATCH, traced=True)
    # In settling, this is f(net), which act moves towards.
    asymptote: Packs = piece(ROW_UNIT, SCRATCH, needed=lambda plan: plan.settling.integrates_act)
    # In settling, this is the error that later cycles hand back to this one.
    later_error: Packs = piece(ROW_UNIT, SCRATCH, needed=lambda plan: plan.settles)
    # This is the net input that is the same in every cycle: from biases, inputs and held outputs.
    steady_net: Packs = piece(ROW_UNIT, SCRATCH, needed=lambda plan: plan.settles)
    # The steady connections take their gradient from the deltas summed over all cycles.
    summed_delta: Packs = piece(
        ROW_UNIT, SCRATCH, needed=lambda plan: plan.contrasts or (plan.settles and plan.unrolled)
    )
    # These are partial sums of the senders' errors. A compiled kernel has its own, on the stack.
    subtotals: Packs = piece(PACK_OF_PACKS, SCRATCH)
    external: Packs = piece(ROW_UNIT, SCRATCH, needed=lambda plan: plan.has_external)
    # This is bias + sum(weight * sender). If a unit splits its input, `inhibition` has a part.
    internal: Packs = piece(ROW_UNIT, SCRATCH, traced=True, needed=lambda plan: plan.keeps_sums)
    inhibition: Packs = piece(ROW_UNIT, SCRATCH, traced=True, needed=lambda plan: plan.has_dynamics)
    clock: Pack = piece(RUN, SCRATCH, needed=lambda plan: plan.settles)  # cycles since the start
    # In random order, this holds the unit that each lane has drawn, and that unit's values.
    turn: Packs = piece(TURN_SLOT, SCRATCH, needed=lambda plan: plan.in_random_order)
    # In contrastive learning, this is an output's act, summed over the scored cycles so far.
    summed_act: Packs = piece(ROW_UNIT, SCRATCH, traced=True, needed=lambda plan: plan.contrasts)
    # In competitive learning, this is the sum of the activations that are sent to a layer.
    input_sum: Packs = piece(ROW_UNIT, SCRATCH, needed=lambda plan: plan.competes)
    # These two are for a map: this epoch's pull at each distance, and that on each column.
    pull_by_distance: Packs = piece(UNIT, SCRATCH, needed=lambda plan: plan.maps)
    column_pull: Packs = piece(UNIT, SCRATCH, needed=lambda plan: plan.maps)
    pss: Packs = piece(
        ROW, SCRATCH, needed=lambda plan: plan.records and (plan.associates or plan.competes)
    )
    # If an output also sends, this part of its delta comes back from the units that it sends to.
    relayed_delta: Packs = piece(ROW_UNIT, SCRATCH, needed=lambda plan: plan.unrolled)
    # This is the last cycle, counted from 1, in which any unit moved.
    last_move: Packs = piece(ROW, SCRATCH, needed=lambda plan: plan.settles and plan.records)
    next_context: Packs = piece(UNIT, SCRATCH, needed=lambda plan: plan.has_context)
    frequency: Packs = piece(ROW, SCRATCH, needed=lambda plan: plan.weighted)
    gradient: Packs = piece(WEIGHT, SCRATCH, traced=True, needed=lambda plan: plan.gathers)
    # These two say what momentum has yet to do to a silent sender's weights: see loops/sparse.py.
    fade: Packs = piece(WEIGHT, SCRATCH, start=1.0, needed=may_fall_behind)
    drift: Packs = piece(WEIGHT, SCRATCH, needed=may_fall_behind)
    gcor: Pack = piece(RUN, SCRATCH)
    is_running: Pack = piece(RUN, SCRATCH)  # 0 in a lane that has no run
    gradient_length: Pack = piece(
        RUN, SCRATCH, traced=True, needed=lambda plan: plan.uses.max_gradient
    )
    # These four are kept only so that a trace can show them. `before` is act before its update,
    # and `plus_act` is act in the plus phase.
    slope: Packs = piece(ROW_UNIT, SCRATCH, traced=True, needed=lambda plan: plan.traces)
    before: Packs = piece(ROW_UNIT, SCRATCH, needed=lambda plan: plan.keeps_turns)
    plus_act: Packs = piece(
        ROW_UNIT, SCRATCH, traced=True, needed=lambda plan: plan.traces and plan.contrasts
    )
    used_gradient: Packs = piece(WEIGHT, SCRATCH, traced=True, needed=lambda plan: plan.traces)
    # These two are sums over a pass.
    squares: Packs = piece(PACK, SCRATCH)  # squared errors, whose total is tss
    misses: Packs = piece(PACK, SCRATCH)  # outputs that are outside the tolerance

    def __init__(self, plan: "Plan", work: "Work", memory: Packs, patterns: Packs) -> None:
        """Give each piece its stretch of memory, for the interpreter.

        In a kernel, backend/records.py gives a State the same names.
        """
        self.plan = plan
        self.work = work
        self.memory = memory
        self.patterns = patterns
        self.width = plan.width
        self.lanes = 1
        for name, start in zip(pieces_of(cast(Any, type(self))), plan.starts, strict=True):
            self.__dict__[name] = view(memory, start)


@cache
def pieces_of(state: Any) -> dict[str, Piece]:
    """Return the pieces of State or a subclass by name, in memory's order: lasting ones first."""
    attributes: dict[str, Any] = {}
    for owner in reversed(state.__mro__):
        attributes |= vars(owner)
    pieces = [each for each in attributes.values() if isinstance(each, Piece)]
    kinds = (LASTING, SETTING, RESULT, SHARED, SCRATCH)
    pieces.sort(key=lambda each: kinds.index(each.kind))
    return {each.name: each for each in pieces}


# For each optional setting, the value that switches it off.
OFF_VALUES = {
    name: each.off
    for name, each in pieces_of(State).items()
    if isinstance(each, Number) and each.off is not ALWAYS_ON
}
# Uses has a flag for each optional setting. The type checker cannot follow fields made so.
if TYPE_CHECKING:
    Uses = Any
else:
    Uses = NamedTuple("Uses", [(name, bool) for name in OFF_VALUES])
