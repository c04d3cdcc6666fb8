"""Diagnoses of nets that have a memory, or that settle."""

import math
from dataclasses import replace

import numpy as np

from pdpsim.analysis.diagnosis.evidence import Cause, Evidence
from pdpsim.analysis.diagnosis.finding import Finding
from pdpsim.analysis.diagnosis.unrest import unrest
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import counted
from pdpsim.engine import CONTEXT, HIDDEN, INPUT, OUTPUT, RULES
from pdpsim.model.curriculum import Phase
from pdpsim.model.model import Model
from pdpsim.testing.passes import Conditions
from pdpsim.testing.settle import settle_net
from pdpsim.training.progress import Progress, rewound
from pdpsim.training.trace import trace_net, values_in_step

LEAST_STEPS, MOST_STEPS = 4, 50  # of a sequence, for following its error back
MOST_TRACED_VALUES = 5_000_000
VANISHED, EXPLODED = 1e-3, 3.0  # error early in a sequence, over that at its end
PATIENCE, MOST_CYCLES = 40, 1000  # cycles times dt, before a net is said not to settle
MOST_PATTERNS_TRIED = 20


def stalls(evidence: Evidence, left: float) -> list[Cause]:
    """Why a net with a memory may have stopped learning."""
    if not RULES[evidence.model.training.rule].backpropagates:
        return []
    found = too_few_cycles(evidence, left) or short_memory(evidence, left)
    return list(filter(None, [found or exploding(evidence, left) or vanishing(evidence, left)]))


def too_few_cycles(evidence: Evidence, left: float) -> Cause | None:
    spec = evidence.model.spec
    if not (settling := spec.settling):
        return None
    reached, depth = {layer.name for layer in spec.side(INPUT) + spec.having(CONTEXT)}, 0
    while any(u.name not in reached for u in spec.having(OUTPUT)) and depth < len(spec.layers):
        reached, depth = reached | {c.to for c in spec.connections if c.from_ in reached}, depth + 1
    needed = math.ceil((depth if settling.order == "together" else 1) / settling.dt)
    if settling.cycles >= needed:
        return None
    return Cause(
        "too-few-cycles",
        f"The input needs about {counted(needed, 'cycle')} to reach the output, and has"
        f" {settling.cycles}. Use `cycles: {2 * needed}`.",
        left,
    )


def short_memory(evidence: Evidence, left: float) -> Cause | None:
    model, patterns = evidence.model, evidence.tested.patterns
    t = model.training
    if model.spec.settling or not model.spec.having(CONTEXT):
        return None
    message = (
        "Error stops at the context layer, so the net learns to keep only what it needs at once."
        " To learn across a gap, use `through_time: true`."
    )
    if t.through_time:
        span = t.batch(len(patterns))
        if t.update == "sequence" or span >= min(
            MOST_STEPS, len(patterns) / patterns.sequence_count
        ):
            return None
        longer = "sequence" if patterns.resets[1:].any() else MOST_STEPS
        message = f"Error stops at each update, after {counted(span, 'step')} at most."
        message += f" To learn across a longer gap, use `update: {longer}`."
    return Cause("short-memory", message, left)


def errors_back_in_time(evidence: Evidence, progress: Progress) -> Floats:
    """By step: the length of the hidden deltas, if only a sequence's last target counted."""
    model, patterns = evidence.model, evidence.tested.patterns
    starts = np.flatnonzero(np.append(True, patterns.resets[1:]))
    lengths = np.diff(starts, append=len(patterns))
    count = min(lengths.max(), MOST_STEPS, MOST_TRACED_VALUES // values_in_step(model))
    if isinstance(model.training.update, int) or model.training.update == "pattern":
        count = min(count, model.training.batch(len(patterns)))
    sequence = patterns.part(starts[lengths.argmax()] + lengths.max() - count + np.arange(count))
    targets = np.array(sequence.targets)
    scored = np.flatnonzero(~np.isnan(targets).all(axis=1))
    is_one_trial = model.training.through_time or patterns.resets.any()
    if not (
        model.spec.learns_in_time and is_one_trial and scored.size and scored[-1] >= LEAST_STEPS
    ):
        return np.zeros(0)
    targets[: scored[-1]] = np.nan
    sequence = replace(sequence, targets=targets, resets=np.arange(count) == 0)
    training = replace(model.training, update="sequence", order="sequential", lrate=0.0)
    alone = Model(
        model.document,
        replace(model.spec, training=training),
        replace(model.data, patterns=sequence, held_out=None),
    )
    hidden = [layer.name for layer in model.spec.having(HIDDEN)]
    steps = trace_net(Phase(alone), progress, int(scored[-1]) + 1).steps
    return np.array(
        [
            max(
                np.linalg.norm(np.hstack([0, *(c["deltas"].get(name, 0) for name in hidden)]))
                for c in step.cycles or [vars(step)]
            )
            for step in steps
        ]
    )


def exploding(evidence: Evidence, left: float) -> Cause | None:
    """The start weights count too: one huge update saturates the units, and error then fades."""
    model, now = evidence.model, evidence.progress
    for progress in (now, rewound(now, 0)) if model.training.max_gradient is None else ():
        lengths = errors_back_in_time(evidence, progress)
        if lengths.size and lengths.max() > EXPLODED * lengths[-1] > 0:
            return Cause(
                "exploding-gradient",
                f"With the weights of epoch {progress.epochs:,}, error grows"
                f" {lengths.max() / lengths[-1]:,.0f} times on its way back in time, so one update"
                " can undo many. Train afresh with `max_gradient: 1`, or a lower `init_range`.",
                left,
            )
    return None


def vanishing(evidence: Evidence, left: float) -> Cause | None:
    lengths, t = errors_back_in_time(evidence, evidence.progress), evidence.model.training
    if not lengths.size or not (factor := lengths[0] / lengths[-1]) < VANISHED:
        return None
    layers = [u.name for u in evidence.model.spec.having(HIDDEN) if u.kind.steepest < 1]
    remedies = [f"steeper units, as with `layers.{name}.activation: tanh`" for name in layers[:1]]
    if not layers and t.max_gradient is None:  # steep units are flat only where weights are large
        remedies.append("training afresh with `max_gradient: 1`, which keeps units from saturating")
    remedies += ["`optimizer: adam`"] * (t.optimizer != "adam")
    remedies.append("shorter sequences to begin with")
    return Cause(
        "vanishing-gradient",
        f"On its way back through {len(lengths)} steps, error shrinks to {factor:.1g} of its size,"
        f" so the early steps teach almost nothing. Try {'; or '.join(remedies)}.",
        left,
    )


def does_not_settle(evidence: Evidence) -> list[Finding]:
    """The patterns that are still moving are given longer, to show how they move."""
    model, tested = evidence.model, evidence.tested
    settling, settled_at = model.spec.settling, tested.settled_at
    if not settling or settled_at is None or tested.patterns.resets.any():
        return []
    if not (moving := np.flatnonzero(np.isnan(settled_at))[:MOST_PATTERNS_TRIED]).size:
        return []
    cycles = max(2 * settling.cycles, min(MOST_CYCLES, round(PATIENCE / settling.dt)))
    patient = replace(model, spec=replace(model.spec, settling=replace(settling, cycles=cycles)))
    patterns = tested.patterns.part(moving)
    return unrest(settle_net(Conditions(patient), evidence.progress.weights, patterns))
