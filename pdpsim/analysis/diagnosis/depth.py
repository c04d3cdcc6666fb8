"""The diagnosis of a net with so many layers that error fades before it reaches the first."""

import numpy as np

from pdpsim.analysis.diagnosis.evidence import Cause, Evidence
from pdpsim.analysis.diagnosis.time import MOST_TRACED_VALUES, depth_of, length_over
from pdpsim.base.errors import quoted
from pdpsim.engine import HIDDEN, OUTPUT, RULES
from pdpsim.model.curriculum import Phase
from pdpsim.training.progress import Progress, start_at
from pdpsim.training.trace import trace_net, values_in_step

LEAST_HIDDEN_LAYERS = 3
MOST_PATTERNS_TRACED = 8
# These are ratios of the error in the first hidden layer to that in the outputs.
VANISHED = 1e-3
FAINT = 2e-2  # this is blamed only once tss has stopped falling


def too_deep(evidence: Evidence, unexplained: float, has_stalled: bool) -> Cause | None:
    """Report error that shrinks to almost nothing on its way down through the layers."""
    model = evidence.model
    spec = model.spec
    layer_count = depth_of(spec) - 1
    if layer_count < LEAST_HIDDEN_LAYERS or spec.learns_in_time:
        return None
    if not RULES[model.training.rule].backpropagates:
        return None
    # A net that has learnt something was not kept from it, unless it has since stalled. On a table
    # that is no sign either, as noise in the data makes every net stall.
    if not evidence.is_at_chance and (model.is_judged_by_fit or not has_stalled):
        return None
    now = evidence.progress
    factor = min(share_reaching_first(evidence, each) for each in (now, start_at(now.snapshots[0])))
    if not factor < (FAINT if has_stalled else VANISHED):
        return None
    first = quoted(spec.having(HIDDEN)[0].name)
    return Cause(
        "vanishing-gradient",
        f"On its way back through {layer_count} hidden layers, the error vanishes: {first} gets"
        f" {factor:.1g} of it, and so learns almost nothing. Keep only one or two hidden layers.",
        unexplained,
    )


def share_reaching_first(evidence: Evidence, progress: Progress) -> float:
    """Return the size of the first hidden layer's deltas, as a share of that of the outputs'."""
    model = evidence.model
    count = min(MOST_PATTERNS_TRACED, MOST_TRACED_VALUES // values_in_step(model))
    if not count:
        return np.inf
    steps = trace_net(Phase(model), progress, count).steps
    first = [model.spec.having(HIDDEN)[0].name]
    outputs = [layer.name for layer in model.spec.having(OUTPUT)]
    sent = sum(length_over(step.deltas, outputs) for step in steps)
    received = sum(length_over(step.deltas, first) for step in steps)
    return received / sent if sent else np.inf
