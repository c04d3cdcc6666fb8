"""Why a run is not solved, and what to try. The finding that explains most of tss comes first.

Each is established from the patterns, the weights or the history. A remedy is written as the line
of a spec, in backticks, and the first one is the likeliest to help.
"""

from collections.abc import Callable

import numpy as np

from pdpsim.analysis.diagnosis import problem, time, training
from pdpsim.analysis.diagnosis.evidence import Cause, Evidence
from pdpsim.analysis.diagnosis.finding import Finding
from pdpsim.engine import RULES
from pdpsim.model.model import Model
from pdpsim.testing.results import TestResult
from pdpsim.training.progress import Progress

NEAR_FLOOR = 0.05  # what is left above the least tss possible, as a share of tss
GOOD_PERCENT, GOOD_R2 = 95.0, 0.9


def diagnose(model: Model, progress: Progress, test: Callable[[], TestResult]) -> list[Finding]:
    """`test` gives the clean pass, which a run that diverged has no need of."""
    with np.errstate(all="ignore"):
        if progress.status == "diverged":
            return [training.diverged(model, progress)]
        evidence = Evidence(model, progress, test())
        if model.need_patterns().is_text:  # a value for each word in each row may not fit
            return list(
                filter(None, [training.overfitting(evidence) or training.unlearnt(evidence)])
            )
        if model.spec.is_unsupervised:
            return time.does_not_settle(evidence) + list(
                filter(None, [training.unassociated(evidence)])
            )
        is_short = progress.status != "solved" and evidence.misses(evidence.errors)
        causes = sorted(causes_of(evidence), key=lambda c: -c.explains) if is_short else []
        warnings = [training.overfitting(evidence), training.loose_criterion(evidence)]
        restless = time.does_not_settle(evidence)
    return list(filter(None, [*restless, *(Finding(c.code, c.message) for c in causes), *warnings]))


def causes_of(evidence: Evidence) -> list[Cause]:
    model, tss = evidence.model, evidence.tested.tss
    floors = problem.floors(evidence)
    left = tss - sum(cause.explains for cause in floors)
    if not RULES[model.training.rule].corrects_errors:
        return floors + list(filter(None, [problem.interference(evidence, left)]))
    if floors and left <= NEAR_FLOOR * tss:
        return floors + list(filter(None, [training.cycle(evidence, 0.0)]))
    if model.is_judged_by_fit and does_well(evidence.tested):
        return floors
    if walls := problem.walls(evidence, left):
        return floors + walls + list(filter(None, [training.cycle(evidence, 0.0)]))
    return floors + (training.hindrances(evidence, left) if evidence.learns else [])


def does_well(tested: TestResult) -> bool:
    percent, r2 = tested.percent_correct, tested.r2
    return percent >= GOOD_PERCENT if percent is not None else r2 is not None and r2 >= GOOD_R2
