"""Diagnoses of nets with no targets: auto-associators that do not recall, and competitive nets."""

import numpy as np

from pdpsim.analysis.diagnosis.evidence import Evidence
from pdpsim.analysis.diagnosis.finding import Finding
from pdpsim.analysis.diagnosis.unlearnable import MOST_PATTERNS_COMPARED, most_overlapping
from pdpsim.base.array_types import Floats
from pdpsim.engine import OUTPUT, RULES
from pdpsim.testing.results import TestResult

CAPACITY = 0.14  # a Hopfield net holds about so many unrelated patterns for each unit
NEARLY_ALL = 0.9  # a unit that wins this share of the patterns has left none for the others
ALIKE = 0.93  # patterns point the same way if their mean cosine is above this


def not_recalled(evidence: Evidence) -> Finding | None:
    """Report why an auto-associator does not give back the very patterns that it has stored."""
    percent = evidence.tested.percent_correct
    if not (evidence.model.spec.associates and evidence.was_trained) or percent in (None, 100):
        return None
    return zeros_for_off(evidence) or crosstalk(evidence)


def zeros_for_off(evidence: Evidence) -> Finding | None:
    """Report patterns of 0 and 1, where the rule or the units need -1 and 1."""
    model = evidence.model
    if not np.isin(evidence.targets, (0, 1)).all():
        return None
    layers = model.spec.side(OUTPUT)
    remedy = "Write -1 in place of each 0"
    if any(layer.bounds[0] == 0 for layer in layers):
        remedy += ", and give the units `range: [-1, 1]`"
    if not RULES[model.training.rule].corrects_errors:
        cause = "the Hebb rule makes no weight negative, and no unit can turn another off"
    elif all(layer.kind.is_step and layer.bounds[0] < 0 for layer in layers):
        cause = "these units, which are never 0, cannot match them"
    else:
        return None
    return Finding("zeros-for-off", f"The patterns are of 0 and 1, so {cause}. {remedy}.")


def crosstalk(evidence: Evidence) -> Finding | None:
    """Report stored patterns that are too alike, or too many, for the Hebb rule."""
    tested = evidence.tested
    if RULES[evidence.model.training.rule].corrects_errors or tested.correct is None:
        return None
    rows = np.sort(np.argsort(tested.correct, kind="stable")[:MOST_PATTERNS_COMPARED])
    pairs = most_overlapping(evidence, rows, is_right=tested.correct[rows] == 1)
    if not pairs:
        return None
    units = evidence.targets.shape[1]
    return Finding(
        "crosstalk",
        "The stored patterns overlap, so each pulls the net towards the others:"
        f" {'; '.join(pairs)}. Leave out one of each such pair, or make them differ in about half"
        f" of their units. Even then, {units:,} units hold only about"
        f" {max(1, int(CAPACITY * units))} by the Hebb rule.",
    )


def alike_inputs(tested: TestResult) -> Finding | None:
    """Report competitive units that are left out because all the patterns point the same way."""
    model = tested.model
    if not model.spec.shares_out_inputs or not has_idle_units(tested):
        return None
    inputs = model.scaling.inputs.to_net(tested.inputs)
    if mean_cosine(inputs) <= ALIKE:
        return None
    spans = np.ptp(inputs, axis=0)
    if not spans.any():
        return None
    rescaled = (inputs - inputs.min(axis=0)) / np.where(spans > 0, spans, 1)
    if mean_cosine(rescaled) <= ALIKE:
        remedy = "Train afresh with `scale: range`, which takes away what they all share."
    else:
        remedy = (
            "They differ mainly in size. Beside each column, add one that holds its greatest value"
            " minus the row's own, and use `scale: range`."
        )
    return Finding(
        "alike-inputs",
        "The competitive rule sees only each input's share of its pattern's sum. Those shares are"
        f" nearly the same in all these patterns, so the same units keep winning. {remedy}",
    )


def has_idle_units(tested: TestResult) -> bool:
    """True if a competitive layer has a unit that never wins, or one that nearly always does."""
    for layer in tested.model.spec.having(OUTPUT):
        shares = tested.activations[layer.name].mean(axis=0)
        if layer.size > layer.winners and (shares.min() == 0 or shares.max() >= NEARLY_ALL):
            return True
    return False


def mean_cosine(rows: Floats) -> float:
    """Return the mean cosine between two rows, leaving out those that are all 0."""
    lengths = np.linalg.norm(rows, axis=1)
    directions = rows[lengths > 0] / lengths[lengths > 0, None]
    if not len(directions):
        return 0.0
    return float((directions.mean(axis=0) ** 2).sum())
