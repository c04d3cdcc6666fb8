"""From a problem to its plan: which short cuts it may take, and where all of it lies in memory."""

from itertools import accumulate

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
    Plan,
    Settling,
)
from pdpsim.engine.planning.problem import Problem
from pdpsim.engine.planning.state import OFF_VALUES, Piece, Uses, pieces_of
from pdpsim.engine.planning.wiring import (
    columns_of,
    in_packs,
    mark_sparse,
    place_connections,
    place_layers,
)

# These fix the order of sums, and so the last bits of a run. They depend on the problem
# alone, never on the machine or the tier.
MOST_NARROW_WEIGHTS = 256  # larger nets go WIDTH units at a time, and smaller ones in lanes
MOST_NARROW_WEIGHTS_AT_RANDOM = 1500  # single units gain nothing from their neighbours
LEAST_BLAS_WEIGHTS = 2000
MOST_BLOCK_UNITS = 2**20


def make_plan(problem: Problem) -> Plan:
    wiring, settings = problem.wiring, problem.settings
    rule, optimizer = RULES[settings["rule"]], settings["optimizer"]
    uses = Uses(*(settings[name] != off for name, off in OFF_VALUES.items()))
    weight_count, unit_count = len(wiring.free), sum(units.size for units in wiring.layers)
    width = width_for(problem)
    settling, frames = settling_of(problem), frames_for(problem)
    is_large = weight_count >= LEAST_BLAS_WEIGHTS and not problem.traces
    stand_alone = not (problem.has_context or problem.carries_units or problem.at_random)
    stand_alone &= not problem.has_dynamics  # whose products skip silent senders
    block = block_size(weight_count, unit_count * frames) if is_large and stand_alone else 1

    pairs = width == 1 and stand_alone and can_pair(problem)

    layers = place_layers(problem, width, block * frames + pairs)
    connections = place_connections(problem, layers)
    if width > 1 and not (uses.noise or problem.traces or rule.competes):
        connections = mark_sparse(connections, layers, problem)
    tied = bool((wiring.tied_to != np.arange(weight_count)).any())
    constrained = any(c.masked or c.limited for c in connections)
    # An update from a single pattern needs no sum of gradients: each product can go straight in.
    is_single = problem.batch == 1 and not (problem.lesioned or tied or uses.max_gradient)
    is_single &= not (problem.settling or problem.is_unrolled or rule.competes)
    fused = is_single and OPTIMIZERS[optimizer].can_fuse and not (constrained or uses.weight_decay)
    shows_gradient = problem.tracks_gcor or problem.traces
    moves, by_sequence = settings["order"] != "sequential", settings["update"] == "sequence"
    # Where sequences of different lengths are shuffled, each run finds them in other places.
    heeds_sequences = by_sequence or problem.span > 1 or problem.carries_units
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
        blas=block > 1 or (is_large and problem.is_unrolled),
        columns=sum(columns_of(layer, width) for layer in layers),
        weight_count=sum(c.sender.size * c.receiver.padded for c in connections),
        rule=list(RULES).index(settings["rule"]),
        backpropagates=rule.backpropagates,
        corrects_errors=rule.corrects_errors,
        optimizer=list(OPTIMIZERS).index(optimizer),
        cross_entropy=settings["loss"] == "cross-entropy",
        order=ORDERS.index(settings["order"]),
        uses=uses,
        fused=fused,
        direct=is_single and not (fused or shows_gradient),
        gathers=shows_gradient or not is_single,
        random=moves
        or uses.noise
        or uses.flip
        or problem.at_random
        or any(layer.fires for layer in layers),
        weighted=problem.examples.frequencies is not None and settings["order"] != "sampled",
        constrained=constrained,
        tied=tied,
        lesioned=problem.lesioned,
        has_context=problem.has_context,
        competes=rule.competes,
        settles=problem.settling is not None,
        at_random=problem.at_random,
        has_dynamics=problem.has_dynamics,
        has_external=any(units.external for units in wiring.layers),
        associates=problem.associates,
        keeps_sums=problem.associates or problem.at_random or problem.wanted_cycles is not None,
        keeps_turns=problem.wanted_cycles is not None or problem.traces,
        halves=problem.associates and tied,
        settling=settling,
        unrolled=problem.is_unrolled,
        by_sequence=by_sequence,
        in_step=not (moves and heeds_sequences and np.ptp(problem.sequence_lengths())),
        # The padding of a wide net's outputs is given targets that are ignored.
        ignores=width > 1 or any(np.isnan(stored(each.targets)).any() for each in problem.sets),
        holds_out=problem.held_out is not None and len(problem.held_out.inputs) > 0,
        keeps_best=settings["keep"] == "best" and problem.held_out is not None,
        tracks_gcor=problem.tracks_gcor,
        records=problem.records or problem.traces,
        traces=problem.traces,
        noisy_tests=problem.noisy_tests,
    )
    return with_memory_laid_out(plan)


def can_pair(problem: Problem) -> bool:
    """Only where every sum keeps its order, so that it changes no bit."""
    is_even = problem.batch % 2 == len(problem.examples.inputs) % 2 == 0
    is_even &= problem.settings["update"] != "sequence"
    outputs = sum(units.role == OUTPUT for units in problem.wiring.layers)
    is_plain = not (problem.settling or problem.is_unrolled or problem.records or problem.traces)
    return is_even and outputs == 1 and is_plain and not RULES[problem.settings["rule"]].competes


def settling_of(problem: Problem) -> Settling:
    if not (given := problem.settling):
        return Settling()
    known = {name: given[name] for name in Settling._fields if name in given}
    units = sum(units.size for units in problem.wiring.layers if units.role in (HIDDEN, OUTPUT))
    known |= {"units": units, "updates": given["updates"] or units}
    known["anneals"] = bool(given["temperatures"])
    known["still_move"] = given["settled_within"] * given["dt"]  # as every move shrinks with dt
    # With a dt of 1 the two kinds of integration are one, and that of net needs no division.
    return Settling(**known, integrates_act=given["integrate"] == "act" and given["dt"] != 1)


def frames_for(problem: Problem) -> int:
    """A settling net needs the cycle before, too. A job that only tests needs no more than that."""
    keeps_all = problem.traces or (problem.is_unrolled and not problem.records)
    if not (given := problem.settling):
        return problem.span if keeps_all else 1
    return 1 + (problem.span * given["cycles"] + given["primed"] if keeps_all else 1)


def width_for(problem: Problem) -> int:
    most = MOST_NARROW_WEIGHTS_AT_RANDOM if problem.at_random else MOST_NARROW_WEIGHTS
    return WIDTH if len(problem.wiring.free) > most else 1


def values_per_pattern(problem: Problem) -> int:
    """Of each kind that a unit has, in a trial that keeps all its steps."""
    units = sum(in_packs(units.size, width_for(problem)) for units in problem.wiring.layers)
    return units * settling_of(problem).cycles


def block_size(weights: int, units: int) -> int:
    """Small enough to stay in the cache, or large enough to repay reading many weights."""
    return max(1, min(96 if weights < 50_000 else 384, MOST_BLOCK_UNITS // units))


def pieces_in(plan: Plan) -> dict[str, Piece]:
    return pieces_of(list(OPTIMIZERS.values())[plan.optimizer].state)


def with_memory_laid_out(plan: Plan) -> Plan:
    units, rows = sum(layer.padded for layer in plan.layers), plan.block * plan.frames + plan.pairs
    counts = {state.RUN: 1, state.PACK: 1, state.WEIGHT: plan.weight_count, state.ROW: rows}
    counts |= {state.UNIT: units, state.CONTEXT_UNIT: units, state.ROW_UNIT: rows * units}
    counts |= {state.PACK_OF_PACKS: plan.width**2, state.HELD: state.HELD_UNITS}
    pieces = pieces_in(plan).values()
    sizes = [in_packs(counts[each.per], plan.width) * each.needed(plan) for each in pieces]
    own = sum(size for size, each in zip(sizes, pieces, strict=True) if each.kind == state.LASTING)
    return plan._replace(starts=(0, *accumulate(sizes[:-1])), own_size=own, size=sum(sizes))
