"""Diagnoses of nets that have a memory, or that settle."""

import math
from dataclasses import replace

import numpy as np

from pdpsim.analysis.diagnosis.evidence import Cause, Evidence
from pdpsim.analysis.diagnosis.finding import Finding
from pdpsim.analysis.diagnosis.unrest import unrest
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import counted
from pdpsim.data.patterns import Patterns
from pdpsim.engine import CONTEXT, HIDDEN, INPUT, OUTPUT, RULES
from pdpsim.model.curriculum import Phase
from pdpsim.model.model import Model
from pdpsim.spec.schema import Spec
from pdpsim.testing.procedure import Procedure
from pdpsim.testing.settle import settle_net
from pdpsim.training.progress import Progress, rewound
from pdpsim.training.trace import trace_net, values_in_step

LEAST_STEPS, MOST_STEPS = 4, 50  # error is followed back through so many steps of a sequence
MOST_TRACED_VALUES = 5_000_000
# These are ratios of the error early in a sequence to the error at its end.
VANISHED = 1e-3
EXPLODED = 3.0
PATIENCE = 40  # a net is given so long, in cycles times dt, before it is said not to settle
MOST_CYCLES = 1000
MOST_PATTERNS_TRIED = 20


def one_step_sequences(evidence: Evidence) -> Cause | None:
    """Report a net whose context starts afresh for every pattern, and so never holds anything."""
    patterns = evidence.tested.patterns
    if not evidence.model.spec.having(CONTEXT) or not 1 < len(patterns) == patterns.sequence_count:
        return None
    return Cause(
        "one-step-sequences",
        "Every sequence has only one step, so the context starts afresh for each pattern and"
        " remembers nothing. If the patterns follow one another in time, train afresh with"
        " `columns: {stream: true}`, which makes them one sequence.",
        evidence.tested.tss,
    )


def stalls(evidence: Evidence, unexplained: float) -> list[Cause]:
    """Return the first reason found why a net with a memory has stopped learning; or []."""
    if not RULES[evidence.model.training.rule].backpropagates:
        return []
    for check in (too_few_cycles, short_memory, exploding, vanishing):
        if cause := check(evidence, unexplained):
            return [cause]
    return []


def too_few_cycles(evidence: Evidence, unexplained: float) -> Cause | None:
    """Report a net that stops settling before its input has had time to reach its output."""
    spec = evidence.model.spec
    settling = spec.settling
    if not settling:
        return None
    # If all the units are updated together, activation crosses only one connection in each cycle.
    crossings = depth_of(spec) if settling.order == "together" else 1
    needed = math.ceil(crossings / spec.least_dt)
    if settling.cycles >= needed:
        return None
    return Cause(
        "too-few-cycles",
        f"The input needs about {counted(needed, 'cycle')} to reach the output, and has"
        f" {settling.cycles}. Use `cycles: {2 * needed}`.",
        unexplained,
    )


def depth_of(spec: Spec) -> int:
    """Return the number of connections that the input must cross to reach every output layer."""
    outputs = {layer.name for layer in spec.having(OUTPUT)}
    reached = {layer.name for layer in spec.side(INPUT) + spec.having(CONTEXT)}
    depth = 0
    while not outputs <= reached and depth < len(spec.layers):
        reached |= {each.to for each in spec.connections if each.from_ in reached}
        depth += 1
    return depth


def short_memory(evidence: Evidence, unexplained: float) -> Cause | None:
    """Report a net with a context layer whose error goes back too few steps in time, or none."""
    model = evidence.model
    if model.spec.settling or not model.spec.having(CONTEXT):
        return None
    if not model.training.through_time:
        return Cause(
            "short-memory",
            "Error stops at the context layer, so the net learns to keep only what it needs at"
            " once. To learn across a gap, use `through_time: true`.",
            unexplained,
        )
    patterns = evidence.tested.patterns
    steps_per_update = model.training.batch(len(patterns))
    mean_length = len(patterns) / patterns.sequence_count
    if model.training.update == "sequence" or steps_per_update >= min(MOST_STEPS, mean_length):
        return None
    longer = "sequence" if patterns.resets[1:].any() else MOST_STEPS
    return Cause(
        "short-memory",
        f"Error stops at each update, after {counted(steps_per_update, 'step')} at most."
        f" To learn across a longer gap, use `update: {longer}`.",
        unexplained,
    )


def exploding(evidence: Evidence, unexplained: float) -> Cause | None:
    """Report error that grows on its way back in time, where no `max_gradient` holds it in.

    The start weights are tried too, as one huge update saturates the units, and error then fades.
    """
    if evidence.model.training.max_gradient is not None:
        return None
    for progress in (evidence.progress, rewound(evidence.progress, 0)):
        sizes = errors_back_in_time(evidence, progress)
        if sizes.size and sizes.max() > EXPLODED * sizes[-1] > 0:
            return Cause(
                "exploding-gradient",
                f"With the weights of epoch {progress.epochs:,}, error grows"
                f" {sizes.max() / sizes[-1]:,.0f} times on its way back in time, so one update"
                " can undo many. Train afresh with `max_gradient: 1`, or a lower `init_range`.",
                unexplained,
            )
    return None


def vanishing(evidence: Evidence, unexplained: float) -> Cause | None:
    """Report error that shrinks to almost nothing on its way back in time."""
    sizes = errors_back_in_time(evidence, evidence.progress)
    if not sizes.size:
        return None
    factor = sizes[0] / sizes[-1]
    if np.isnan(factor) or factor >= VANISHED:
        return None
    training = evidence.model.training
    hidden = evidence.model.spec.having(HIDDEN)
    shallow = [layer.name for layer in hidden if layer.kind.steepest < 1]
    remedies = []
    if shallow:
        remedies.append(f"steeper units, as with `layers.{shallow[0]}.activation: tanh`")
    elif training.max_gradient is None:  # steep units are flat only where weights are large
        remedies.append("training afresh with `max_gradient: 1`, which keeps units from saturating")
    if training.optimizer != "adam":
        remedies.append("`optimizer: adam`")
    remedies.append("shorter sequences to begin with")
    return Cause(
        "vanishing-gradient",
        f"On its way back through {len(sizes)} steps, error shrinks to {factor:.1g} of its size,"
        f" so the early steps teach almost nothing. Try {'; or '.join(remedies)}.",
        unexplained,
    )


def errors_back_in_time(evidence: Evidence, progress: Progress) -> Floats:
    """Follow the error of one late target back through the longest sequence.

    Return its size at each step, from the first: the length of the vector of hidden deltas. The
    array is empty if error does not go back in time, or has too few steps to go through.
    """
    model = evidence.model
    patterns = evidence.tested.patterns
    is_one_trial = model.training.through_time or patterns.resets.any()
    if not (model.spec.learns_in_time and is_one_trial):
        return np.zeros(0)
    sequence = end_of_longest_sequence(model, patterns)
    targets = np.array(sequence.targets)
    steps_with_targets = np.flatnonzero(~np.isnan(targets).all(axis=1))
    if not steps_with_targets.size or steps_with_targets[-1] < LEAST_STEPS:
        return np.zeros(0)
    last = int(steps_with_targets[-1])
    targets[:last] = np.nan
    sequence = replace(sequence, targets=targets, resets=np.arange(len(sequence)) == 0)
    training = replace(model.training, update="sequence", order="sequential", lrate=0.0)
    model_of_sequence = Model(
        model.document,
        replace(model.spec, training=training),
        replace(model.data, patterns=sequence, held_out=None),
    )
    hidden = [layer.name for layer in model.spec.having(HIDDEN)]
    sizes = []
    for step in trace_net(Phase(model_of_sequence), progress, last + 1).steps:
        # A net that settles has deltas in each cycle of a step, and the largest of them count.
        all_deltas = [cycle["deltas"] for cycle in step.cycles] if step.cycles else [step.deltas]
        sizes.append(max(length_over(deltas, hidden) for deltas in all_deltas))
    return np.array(sizes)


def end_of_longest_sequence(model: Model, patterns: Patterns) -> Patterns:
    """Return the last steps of the longest sequence: no more than one update or one trace takes."""
    starts = np.flatnonzero(np.append(True, patterns.resets[1:]))
    lengths = np.diff(starts, append=len(patterns))
    count = min(lengths.max(), MOST_STEPS, MOST_TRACED_VALUES // values_in_step(model))
    if isinstance(model.training.update, int) or model.training.update == "pattern":
        count = min(count, model.training.batch(len(patterns)))
    end = starts[lengths.argmax()] + lengths.max()
    return patterns.part(np.arange(end - count, end))


def length_over(deltas: dict[str, Floats], layers: list[str]) -> float:
    """Return the length of these layers' deltas, taken as one vector; 0 if they have none."""
    return float(np.linalg.norm(np.hstack([0, *(deltas.get(name, 0) for name in layers)])))


def does_not_settle(evidence: Evidence) -> list[Finding]:
    """Report activations that swing or blow up.

    The patterns that were still moving at the end of the test get more cycles, to show how.
    """
    model = evidence.model
    tested = evidence.tested
    settling = model.spec.settling
    settled_at = tested.settled_at
    if not settling or settled_at is None or tested.patterns.resets.any():
        return []
    moving = np.flatnonzero(np.isnan(settled_at))[:MOST_PATTERNS_TRIED]
    if not moving.size:
        return []
    cycles = max(2 * settling.cycles, min(MOST_CYCLES, round(PATIENCE / model.spec.least_dt)))
    longer = replace(model, spec=replace(model.spec, settling=replace(settling, cycles=cycles)))
    patterns = tested.patterns.part(moving)
    return unrest(settle_net(Procedure(longer), evidence.progress.weights, patterns))
