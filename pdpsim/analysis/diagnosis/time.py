"""Diagnoses of nets that have a memory, or that settle."""

from dataclasses import replace

import numpy as np

from pdpsim.analysis.diagnosis.evidence import Cause, Evidence, Finding
from pdpsim.array_types import Floats
from pdpsim.engine import CONTEXT, HIDDEN, RULES
from pdpsim.errors import counted
from pdpsim.simulation.model import Model
from pdpsim.simulation.progress import Progress, rewound
from pdpsim.simulation.testing import test_net
from pdpsim.simulation.tracing import trace_net, values_in_step

LEAST_STEPS, MOST_STEPS = 4, 50  # of a sequence, for following its error back
MOST_TRACED_VALUES = 5_000_000
VANISHED, EXPLODED = 1e-3, 3.0  # error early in a sequence, over that at its end
PATIENCE = 10  # times the spec's cycles, before a net is said not to settle
MOST_PATTERNS_TRIED = 200


def stalls(evidence: Evidence, left: float) -> list[Cause]:
    """Why a net with a memory may have stopped learning."""
    if not RULES[evidence.model.training.rule].backpropagates:
        return []
    return list(
        filter(
            None,
            [short_memory(evidence, left), exploding(evidence, left) or vanishing(evidence, left)],
        )
    )


def short_memory(evidence: Evidence, left: float) -> Cause | None:
    model = evidence.model
    if model.learns_in_time or not model.spec.having(CONTEXT):
        return None
    return Cause(
        "short-memory",
        "Error stops at the context layer, so the net learns to keep only what it needs at once."
        " To learn across a gap, use `through_time: true`.",
        left,
    )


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
    if not (model.learns_in_time and is_one_trial and scored.size and scored[-1] >= LEAST_STEPS):
        return np.zeros(0)
    targets[: scored[-1]] = np.nan
    sequence = replace(sequence, targets=targets, resets=np.arange(count) == 0)
    training = replace(model.training, update="sequence", order="sequential", lrate=0.0)
    alone = Model(
        model.document,
        replace(model.spec, training=training),
        replace(model.data, patterns=sequence, test_patterns=None),
    )
    hidden = [layer.name for layer in model.spec.having(HIDDEN)]
    steps = trace_net(alone, progress, int(scored[-1]) + 1).steps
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
    for progress in (now, rewound(model, now, 0)) if model.training.max_gradient is None else ():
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


def does_not_settle(evidence: Evidence) -> Finding | None:
    """A pattern that is only slow is no fault: it is the net's reaction time."""
    model, tested = evidence.model, evidence.tested
    settling, settled_at = model.spec.settling, tested.settled_at
    if (
        not settling
        or settled_at is None
        or model.settles_at_random
        or tested.patterns.resets.any()
    ):
        return None
    if not (moving := np.flatnonzero(np.isnan(settled_at))[:MOST_PATTERNS_TRIED]).size:
        return None
    cycles = max(PATIENCE * settling.cycles, round(10 * PATIENCE / settling.dt))
    patient = replace(model, spec=replace(model.spec, settling=replace(settling, cycles=cycles)))
    later = test_net(patient, evidence.progress.weights, tested.patterns.part(moving))
    if not (restless := np.flatnonzero(np.isnan(later.scores["settled_at"]))).size:
        return None
    return Finding(
        "does-not-settle",
        f"The net does not settle on {counted(len(restless), 'pattern')}, such as"
        f" {later.patterns.name(restless[0])}, even in {cycles:,} cycles, so its answer depends on"
        f" when it is read. Try smaller steps, such as `dt: {settling.dt / 4:.2g}`, or more"
        " `scored_cycles`.",
    )
