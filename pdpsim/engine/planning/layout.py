"""Making a problem's plan: which short cuts it may take, and where its state lies in memory."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pdpsim.base.one_hot import stored
from pdpsim.engine.backend.packs import WIDTH
from pdpsim.engine.equations.optimizers import OPTIMIZERS
from pdpsim.engine.equations.rules import RULES
from pdpsim.engine.planning import state
from pdpsim.engine.planning.plan import (
    HIDDEN,
    ORDERS,
    OUTPUT,
    Connection,
    Plan,
    SettlingPlan,
)
from pdpsim.engine.planning.problem import Problem
from pdpsim.engine.planning.state import OFF_VALUES, Piece, Uses, pieces_of
from pdpsim.engine.planning.wiring import (
    columns_of,
    in_packs,
    integrates_act,
    mark_sparse,
    place_connections,
    place_layers,
)

# These fix the order of sums, and so the last bits of a run. They depend on the problem
# alone, never on the machine or the tier.
MOST_NARROW_WEIGHTS = 256  # larger nets go WIDTH units at a time, and smaller ones in lanes
MOST_NARROW_WEIGHTS_AT_RANDOM = 1500  # single units gain nothing from their neighbours
LEAST_BLAS_WEIGHTS = 2000
MOST_BLOCK_UNITS = 2**20  # over all the rows of a block
SMALL_BLOCK = 96  # so few patterns stay in the processor's cache
LARGE_BLOCK = 384  # so many patterns repay the reading of many weights
LEAST_LARGE_BLOCK_WEIGHTS = 50_000


def make_plan(problem: Problem) -> Plan:
    """Decide how the loops will run this problem. Plan says what each field means."""
    settings = problem.settings
    rule = RULES[settings["rule"]]
    uses = Uses(*(settings[name] != off for name, off in OFF_VALUES.items()))
    tied = problem.wiring.has_ties

    # How many units, steps and patterns are worked on at once.
    width = width_for(problem)
    frames = frames_for(problem)
    block = block_for(problem, frames)
    pairs = width == 1 and can_pair(problem)

    # Where the units and the weights lie.
    layers = place_layers(problem, width, row_count(block, frames, pairs))
    connections = place_connections(problem, layers)
    if width > 1 and can_skip_silent_inputs(problem, uses):
        connections = mark_sparse(connections, layers, problem)

    route = route_of_gradient(problem, uses, connections)

    plan = Plan(
        starts=(),
        layers=layers,
        connections=connections,
        bits=np.finfo(settings["precision"]).bits,
        width=width,
        block=block,
        pairs=pairs,
        span=problem.span,
        frames=frames,
        blas=block > 1 or (is_large(problem) and problem.is_unrolled),
        columns=sum(columns_of(layer, width) for layer in layers),
        weight_count=sum(c.sender.size * c.receiver.padded for c in connections),
        rule=list(RULES).index(settings["rule"]),
        backpropagates=rule.backpropagates,
        corrects_errors=rule.corrects_errors,
        optimizer=list(OPTIMIZERS).index(settings["optimizer"]),
        cross_entropy=settings["loss"] == "cross-entropy",
        order=ORDERS.index(settings["order"]),
        uses=uses,
        **route._asdict(),
        random=problem.draws_random_numbers,
        weighted=problem.examples.frequencies is not None and settings["order"] != "sampled",
        constrained=is_constrained(connections),
        tied=tied,
        lesioned=problem.lesioned,
        has_context=problem.has_context,
        contrasts=rule.contrasts,
        competes=rule.competes,
        maps=rule.maps,
        settles=problem.settling is not None,
        in_random_order=problem.in_random_order,
        has_dynamics=problem.has_dynamics,
        has_net_noise=any(layer.is_noisy for layer in layers),
        has_external=any(layer.external for layer in layers),
        holds=any(layer.holds for layer in layers),
        holds_every_output=rule.contrasts and can_skip_held_outputs(problem),
        associates=problem.associates,
        keeps_sums=problem.associates
        or problem.in_random_order
        or problem.wanted_cycles is not None,
        keeps_turns=problem.wanted_cycles is not None or problem.traces,
        halves=(problem.associates or rule.contrasts) and tied,
        settling=settling_of(problem),
        unrolled=problem.is_unrolled,
        has_start_frames=problem.has_start_frames,
        by_sequence=settings["update"] == "sequence",
        in_step=runs_stay_in_step(problem),
        ignores=ignores_targets(problem, width),
        holds_out=problem.held_out is not None and len(problem.held_out.inputs) > 0,
        keeps_best=settings["keep"] == "best" and problem.held_out is not None,
        tracks_gcor=problem.tracks_gcor,
        records=problem.records or problem.traces,
        traces=problem.traces,
        noisy_tests=problem.noisy_tests,
    )
    return with_memory_laid_out(plan)


def width_for(problem: Problem) -> int:
    """Return the number of units in a pack: WIDTH for a net with many weights, and otherwise 1."""
    most = MOST_NARROW_WEIGHTS_AT_RANDOM if problem.in_random_order else MOST_NARROW_WEIGHTS
    return WIDTH if len(problem.wiring.free) > most else 1


def frames_for(problem: Problem) -> int:
    """Return how many steps must be in memory at once.

    A trace keeps every step of a trial, and so does learning that goes back through them. A job
    that only tests keeps one. A settling net needs one frame more, for the cycle before; and
    perhaps one more for each pattern to start from.
    """
    keeps_all = problem.traces or (problem.is_unrolled and not problem.records)
    if not problem.settling:
        return problem.span if keeps_all else 1
    if not keeps_all:
        return 2
    steps = problem.span * problem.settling["cycles"]
    if problem.settling["primed"]:
        steps += 1
    return steps + 1 + (problem.span if problem.has_start_frames else 0)


def is_large(problem: Problem) -> bool:
    """True if the net has weights enough for BLAS. A trace treats every net as a small one."""
    return len(problem.wiring.free) >= LEAST_BLAS_WEIGHTS and not problem.traces


def can_go_side_by_side(problem: Problem) -> bool:
    """True if several patterns may go through the net at once."""
    if problem.has_context or problem.carries_units:  # each pattern depends on the one before
        return False
    if RULES[problem.settings["rule"]].maps:  # its distances are not a product of matrices
        return False
    # Random order draws single units, and dynamics skip silent senders: both for one pattern.
    return not (problem.in_random_order or problem.has_dynamics)


def block_for(problem: Problem, frames: int) -> int:
    """Return the most patterns that go through the net side by side, for BLAS to work on."""
    if not (is_large(problem) and can_go_side_by_side(problem)):
        return 1
    best = SMALL_BLOCK if len(problem.wiring.free) < LEAST_LARGE_BLOCK_WEIGHTS else LARGE_BLOCK
    units_per_pattern = frames * sum(units.size for units in problem.wiring.layers)
    return max(1, min(best, MOST_BLOCK_UNITS // units_per_pattern))


def can_pair(problem: Problem) -> bool:
    """True if a small net may learn from two patterns at a time.

    It may only where every sum keeps its order, so that pairing changes no bit.
    """
    if not can_go_side_by_side(problem):
        return False
    if problem.settling or problem.is_unrolled or problem.records or problem.traces:
        return False
    if not RULES[problem.settings["rule"]].is_product or problem.settings["update"] == "sequence":
        return False
    batches_are_even = problem.batch % 2 == 0 and len(problem.examples.inputs) % 2 == 0
    roles = [units.role for units in problem.wiring.layers]
    return batches_are_even and roles.count(OUTPUT) == 1


def row_count(block: int, frames: int, pairs: bool) -> int:
    """Return how many rows of units are in memory. The second pattern of a pair has one more."""
    rows = block * frames
    return rows + 1 if pairs else rows


def can_skip_silent_inputs(problem: Problem, uses: Uses) -> bool:
    """True if inputs that are 0 in a pattern may be left out of the sums: see loops/sparse.py."""
    return RULES[problem.settings["rule"]].is_product and not (uses.noise or problem.traces)


def can_skip_held_outputs(problem: Problem) -> bool:
    """True if no target is NaN, and neither a trace nor random order needs the outputs' sums."""
    if problem.traces or problem.in_random_order:
        return False
    return not np.isnan(stored(problem.examples.targets)).any()


def is_constrained(connections: tuple[Connection, ...]) -> bool:
    """True if some connection that learns has weights that are frozen or limited."""
    return any(c.masked or c.limited for c in connections)


class Route(NamedTuple):
    """How the gradient reaches the weights. Plan says what each field means."""

    fused: bool = False
    direct: bool = False
    gathers: bool = False


def route_of_gradient(problem: Problem, uses: Uses, connections: tuple[Connection, ...]) -> Route:
    """Return the quickest route that the rule has, and that this problem allows."""
    rule = RULES[problem.settings["rule"]]
    if needs_summed_gradient(problem, uses):
        return Route(gathers=True)
    fuses = (rule.is_product or rule.maps) and can_fuse(problem, uses, connections)
    if problem.tracks_gcor or problem.traces:
        # A gradient that is to be shown must be gathered. A fused update can then work out
        # delta * sender again, but not a map's pull.
        return Route(fused=fuses and rule.is_product, gathers=True)
    if fuses:
        return Route(fused=True)
    return Route(direct=True) if rule.is_product else Route(gathers=True)


def needs_summed_gradient(problem: Problem, uses: Uses) -> bool:
    """True if the gradient must be stored before an update can use it.

    It must if it is a sum over patterns or steps, or if lesions, ties or `max_gradient` alter it.
    """
    has_many_terms = problem.batch != 1 or bool(problem.settling) or problem.is_unrolled
    is_altered = problem.lesioned or problem.wiring.has_ties or uses.max_gradient
    return has_many_terms or is_altered


def can_fuse(problem: Problem, uses: Uses, connections: tuple[Connection, ...]) -> bool:
    """True if the update is plain momentum, so that a product can go straight into a weight."""
    optimizer = OPTIMIZERS[problem.settings["optimizer"]]
    return optimizer.can_fuse and not (is_constrained(connections) or uses.weight_decay)


def runs_stay_in_step(problem: Problem) -> bool:
    """True if all runs begin their trials and batches at the same positions in an epoch."""
    by_sequence = problem.settings["update"] == "sequence"
    heeds_sequences = by_sequence or problem.span > 1 or problem.carries_units
    if problem.settings["order"] == "sequential" or not heeds_sequences:
        return True
    # Where sequences of different lengths are shuffled, each run finds them in other places.
    lengths = problem.sequence_lengths()
    return bool(lengths.min() == lengths.max())


def ignores_targets(problem: Problem, width: int) -> bool:
    """True if some targets are NaN, as those of the padding of a wide net's outputs are."""
    return width > 1 or any(np.isnan(stored(each.targets)).any() for each in problem.sets)


def settling_of(problem: Problem) -> SettlingPlan:
    """Return the plan's record of how the net settles."""
    given = problem.settling
    if not given:
        return SettlingPlan()
    computed_layers = [units for units in problem.wiring.layers if units.role in (HIDDEN, OUTPUT)]
    computed = sum(units.size for units in computed_layers)
    return SettlingPlan(
        cycles=given["cycles"],
        scored_cycles=given["scored_cycles"],
        integrates_act=any(map(integrates_act, computed_layers)),
        updates=given["updates"] or computed,
        units=computed,
        anneals=bool(given["temperatures"]),
        primed=given["primed"],
        settled_within=given["settled_within"],
    )


def values_per_pattern(problem: Problem) -> int:
    """Return how many values a pattern takes in a piece such as `act`, if every step is kept."""
    width = width_for(problem)
    padded_units = sum(in_packs(units.size, width) for units in problem.wiring.layers)
    return padded_units * settling_of(problem).cycles


def pieces_in(plan: Plan) -> dict[str, Piece]:
    """Return the pieces of state by name, with those that the plan's optimizer adds."""
    return pieces_of(list(OPTIMIZERS.values())[plan.optimizer].state)


@lru_cache(maxsize=32)  # equal plans are then one object, which is quick to look up
def with_memory_laid_out(plan: Plan) -> Plan:
    """Return the plan with the start of each piece of state, and the size of memory, filled in."""
    units = sum(layer.padded for layer in plan.layers)
    rows = row_count(plan.block, plan.frames, plan.pairs)
    counts = {
        state.RUN: 1,
        state.WEIGHT: plan.weight_count,
        state.UNIT: units,
        state.CONTEXT_UNIT: units,
        state.ROW: rows,
        state.ROW_UNIT: rows * units,
        state.PACK: 1,
        state.PACK_OF_PACKS: plan.width**2,
        state.TURN_SLOT: state.TURN_SLOTS,
    }
    starts = []
    size = lasting_size = 0
    for piece in pieces_in(plan).values():
        starts.append(size)
        if piece.needed(plan):
            size += in_packs(counts[piece.per], plan.width)
        if piece.kind == state.LASTING:  # these come first
            lasting_size = size
    return plan._replace(starts=tuple(starts), lasting_size=lasting_size, size=size)
