"""Why a run is not solved, and what to try. The finding that explains most of tss comes first.

Each is established from the patterns, the weights or the history. A remedy is written as the line
of a spec, in backticks, and the first one is the likeliest to help.
"""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from pdpsim.analysis.diagnosis import (
    cautions,
    contrastive,
    settings,
    time,
    training,
    unlearnable,
    unsupervised,
)
from pdpsim.analysis.diagnosis.decay import POOR_FIT
from pdpsim.analysis.diagnosis.evidence import Cause, Evidence
from pdpsim.analysis.diagnosis.finding import Finding
from pdpsim.engine import HIDDEN, RULES
from pdpsim.model.defaults import auto_decay_obstacle
from pdpsim.model.model import Model
from pdpsim.testing.results import TestResult
from pdpsim.training.progress import Progress

NEAR_FLOOR = 0.05  # a net is near the least tss possible if no more than this share lies above it
GOOD_PERCENT = 95.0
GOOD_R2 = 0.9
LITTLE_NOISE = 0.2  # a share of the targets' variance
# These findings are to be expected of inputs that say nothing about the targets.
EXPLAIN_NO_GUESSING = ("plateau", "contradictory-patterns")

T = TypeVar("T")


def diagnose(model: Model, progress: Progress, test: Callable[..., TestResult]) -> list[Finding]:
    """Return all the findings about a run.

    `test` is the run's method of that name. It is not called if the run diverged.
    """
    with np.errstate(all="ignore"):
        if progress.status == "diverged":
            return [settings.diverged(model, progress)]
        tested = test()
        held_out = None
        if model.held_out and (tested.is_of_table or model.is_of_measurements):
            held_out = test(held_out=True)
        evidence = Evidence(model, progress, tested, held_out)
        # The other checks need a value for each word in each row, which may not fit in memory.
        if model.need_patterns().is_sentences:
            return without_none(cautions.overfitting(evidence) or training.unlearnt(evidence))
        unrest = time.does_not_settle(evidence)
        if model.spec.is_unsupervised:
            fault = unsupervised.alike_inputs(tested) or unsupervised.not_recalled(evidence)
            return unrest + without_none(fault or training.unassociated(evidence))
        findings = causes_in_order(evidence)
        if any(finding.code == "too-few-cycles" for finding in findings) and model.spec.contrasts:
            unrest = []  # the cure is to train with more cycles, and not to test with more
        findings += cautions_beside(evidence, {finding.code for finding in findings})
        return unrest + with_guessing(evidence, findings)


def cautions_beside(evidence: Evidence, codes: set[str]) -> list[Finding]:
    """Return the cautions about a run, but none that repeats or opposes these findings."""
    found = []
    if "unsuited-lrate" not in codes:
        found.append(cautions.rising_tss(evidence))
    if "strong-decay" not in codes:
        found.append(cautions.overfitting(evidence))
    return without_none(
        *found, contrastive.few_samples(evidence), cautions.loose_criterion(evidence)
    )


def causes_in_order(evidence: Evidence) -> list[Finding]:
    """Return the reasons why a run is not solved, with the one that explains most of tss first."""
    errors = evidence.errors
    if not evidence.has_criterion:  # the errors within a radius were asked for, and fail nothing
        errors = errors - unlearnable.errors_within_radius(evidence)
    if evidence.progress.status == "solved" or not evidence.misses_criterion(errors):
        return []
    causes = sorted(causes_of(evidence), key=lambda cause: -cause.explains)
    if not evidence.has_criterion:
        causes = [cause for cause in causes if cause.code != "wide-radius"]
    return [Finding(cause.code, cause.message) for cause in causes]


def with_guessing(evidence: Evidence, findings: list[Finding]) -> list[Finding]:
    """Add a finding if the net does no better than guessing.

    If no other finding explains that, it comes first, and its advice replaces that on a plateau.
    """
    fact = cautions.like_guessing(evidence)
    if fact is None:
        return findings
    if any(finding.code not in EXPLAIN_NO_GUESSING for finding in findings):
        return [*findings, Finding("like-guessing", fact)]
    is_on_plateau = any(finding.code == "plateau" for finding in findings)
    advice = advice_on_guessing(evidence, is_on_plateau)
    others = [finding for finding in findings if finding.code != "plateau"]
    return [Finding("like-guessing", f"{fact} {advice}"), *others]


def advice_on_guessing(evidence: Evidence, is_on_plateau: bool) -> str:
    """Say whether the inputs or the training may be why a net only guesses, and what to try."""
    if misses_a_curve(evidence):
        advice = training.advice_to_train_on(evidence, None)
        return f"The inputs do predict the target, by a curve that it has yet to find. {advice}"
    advice = (
        "The inputs may say too little about the target: add columns that bear on it, or more rows."
    )
    if is_on_plateau:
        advice += f" Or the net may be stuck. {training.way_off_plateau(evidence.model)}"
    return advice


def misses_a_curve(evidence: Evidence) -> bool:
    """True if a net with hidden units fits its patterns poorly, though they have little noise."""
    model = evidence.model
    if not model.spec.having(HIDDEN) or auto_decay_obstacle(model.spec, model.patterns):
        return False
    if evidence.tested.tss <= POOR_FIT * evidence.tss_of_mean:
        return False
    noise = model.data.noise
    return noise.curved < LITTLE_NOISE < noise.linear


def is_near_floor(model: Model, progress: Progress, tested: TestResult) -> bool:
    """True if nearly all of a net's tss is more than any training could remove."""
    with np.errstate(all="ignore"):
        floors = unlearnable.floors(Evidence(model, progress, tested))
    return sum(cause.explains for cause in floors) >= (1 - NEAR_FLOOR) * tested.tss


def causes_of(evidence: Evidence) -> list[Cause]:
    """Return the reasons why a net misses its criterion.

    Faults that no training could overcome are looked for first. The training itself is examined
    only if those leave much of tss unexplained.
    """
    if cause := time.one_step_sequences(evidence):
        return [cause]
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
    if evidence.was_trained and (cause := contrastive.hindrance(evidence, unexplained)):
        return [*floors, cause]
    if evidence.was_trained:
        return floors + training.hindrances(evidence, unexplained)
    return floors


def does_well(tested: TestResult) -> bool:
    """True if nearly all the patterns are correct; or for graded targets, if the fit is close."""
    if not cautions.beats_guessing(tested):
        return False
    percent = tested.percent_correct
    if percent is not None:
        return percent >= GOOD_PERCENT
    r2 = tested.r2
    return r2 is not None and r2 >= GOOD_R2


def without_none(*results: T | None) -> list[T]:
    """Return the results of those checks that found something."""
    return [result for result in results if result is not None]
