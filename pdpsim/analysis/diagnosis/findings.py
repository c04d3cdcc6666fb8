"""Why a run is not solved, and what to try. The finding that explains most of tss comes first.

Each is established from the patterns, the weights or the history. A remedy is written as the line
of a spec, in backticks, and the first one is the likeliest to help.
"""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from pdpsim.analysis.diagnosis import cautions, settings, time, training, unlearnable
from pdpsim.analysis.diagnosis.evidence import Cause, Evidence
from pdpsim.analysis.diagnosis.finding import Finding
from pdpsim.engine import RULES
from pdpsim.model.model import Model
from pdpsim.testing.results import TestResult
from pdpsim.training.progress import Progress

NEAR_FLOOR = 0.05  # a net is near the least tss possible if no more than this share lies above it
GOOD_PERCENT = 95.0
GOOD_R2 = 0.9

T = TypeVar("T")


def diagnose(model: Model, progress: Progress, test: Callable[[], TestResult]) -> list[Finding]:
    """Return all the findings about a run.

    `test` gives a clean pass through the training patterns. It is not called if the run diverged.
    """
    with np.errstate(all="ignore"):
        if progress.status == "diverged":
            return [settings.diverged(model, progress)]
        evidence = Evidence(model, progress, test())
        # The other checks need a value for each word in each row, which may not fit in memory.
        if model.need_patterns().is_sentences:
            return without_none(cautions.overfitting(evidence) or training.unlearnt(evidence))
        if model.spec.is_unsupervised:
            return time.does_not_settle(evidence) + without_none(training.unassociated(evidence))
        causes = []
        if progress.status != "solved" and evidence.misses_criterion(evidence.errors):
            causes = sorted(causes_of(evidence), key=lambda cause: -cause.explains)
        warnings = without_none(cautions.overfitting(evidence), cautions.loose_criterion(evidence))
        unrest = time.does_not_settle(evidence)
    return unrest + [Finding(cause.code, cause.message) for cause in causes] + warnings


def causes_of(evidence: Evidence) -> list[Cause]:
    """Return the reasons why a net misses its criterion.

    Faults that no training could overcome are looked for first. The training itself is examined
    only if those leave much of tss unexplained.
    """
    model = evidence.model
    tss = evidence.tested.tss
    floors = unlearnable.floors(evidence)
    unexplained = tss - sum(cause.explains for cause in floors)
    if not RULES[model.training.rule].corrects_errors:
        return floors + without_none(unlearnable.interference(evidence, unexplained))
    # A cycle of the weights only follows from the causes before it, so it explains no tss itself.
    if floors and unexplained <= NEAR_FLOOR * tss:
        return floors + without_none(training.cycle(evidence, 0.0))
    if model.is_judged_by_fit and does_well(evidence.tested):
        return floors
    if barriers := unlearnable.barriers(evidence, unexplained):
        return floors + barriers + without_none(training.cycle(evidence, 0.0))
    if evidence.was_trained:
        return floors + training.hindrances(evidence, unexplained)
    return floors


def does_well(tested: TestResult) -> bool:
    """True if nearly all the patterns are correct; or for graded targets, if the fit is close."""
    percent = tested.percent_correct
    if percent is not None:
        return percent >= GOOD_PERCENT
    r2 = tested.r2
    return r2 is not None and r2 >= GOOD_R2


def without_none(*results: T | None) -> list[T]:
    """Return the results of those checks that found something."""
    return [result for result in results if result is not None]
