"""Testing a net: its activations and its scores, as means over any repeats."""

from typing import Any

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import warn
from pdpsim.data.patterns import Patterns
from pdpsim.engine import INPUT, OUTPUT
from pdpsim.model.criterion import misses_criterion
from pdpsim.model.lesions import blanked_inputs, with_blanks
from pdpsim.model.model import Model
from pdpsim.spec.schema import by_layer
from pdpsim.testing.measures import errors_of_mean, percent_correct
from pdpsim.testing.passes import Conditions, Pass, repeated_passes
from pdpsim.testing.results import TestResult
from pdpsim.testing.scores import Scorer, Scores, settling_scores

FAR_SPREADS = 100


def activation_count(model: Model, patterns: Patterns) -> int:
    return len(patterns) * sum(u.size for u in model.spec.layers.values() if u.role != INPUT)


def can_be_scored(model: Model) -> bool:
    """Are there targets, and is there room to test every pattern at once?"""
    sets = [patterns for patterns in (model.patterns, model.held_out) if patterns]
    fits = all(
        activation_count(model, patterns) <= limits.KEPT_VALUES
        for patterns in sets
        if not patterns.is_text
    )
    return model.has_error(model.patterns) and fits


def needs_diagnosis(model: Model, status: str) -> bool:
    """False for an ordinary solved run, which saves a test and the import of the analysis."""
    if status == "diverged":
        return True
    if status not in ("limit", "solved") or not can_be_scored(model):
        return False
    if status == "limit":
        return True
    if model.need_patterns().is_text:
        return False
    if model.is_judged_by_fit or model.spec.settling:
        return True
    targets = model.scaling.targets.to_net(model.targets_of(model.need_patterns()))
    return not misses_criterion(model, errors_of_mean(targets))


def test_net(conditions: Conditions, weights: Floats, intact: Patterns) -> TestResult:
    model, repeats = conditions.model, conditions.repeats
    blank = blanked_inputs(model, conditions.blanks)
    patterns = with_blanks(model, intact, blank)
    scorer = Scorer(model, intact, blank)
    layers = [name for name, layer in model.spec.layers.items() if layer.role != INPUT]
    sums: dict[str, Any] = {}
    score_sums: dict[str, Any] = {}
    by_repeat = []
    for each in repeated_passes(conditions, weights, patterns, layers, repeats):
        scores = scores_of(each, scorer)
        sums, score_sums = added(sums, each.activations), added(score_sums, scores)
        # In a clean pass, tss is the engine's own, to the last bit.
        tss = each.tss if conditions.is_clean else scores["pss"].sum(axis=1)
        by_repeat.append(np.column_stack([tss, percent_correct(scores["correct"])]))
    inputs = model.scaling.inputs.to_net(patterns.inputs)
    warn_of_far_inputs(model, patterns, inputs)
    if model.spec.competes and (below := np.flatnonzero((inputs < 0).any(axis=1))).size:
        warn(f"{patterns.name(below[0])} has an input below 0, so its pss means little.")
    means = by_layer(model.spec.side(INPUT), inputs)
    means |= {name: values / repeats for name, values in sums.items()}
    totals = np.concatenate(by_repeat)
    return TestResult(
        model=model,
        patterns=patterns,
        activations={name: means[name] for name in model.spec.layers},
        targets=scorer.targets,
        scores={name: values / repeats for name, values in score_sums.items()},
        tss=float(totals[:, 0].mean()),
        repeats=totals,
        scorer=scorer,
        places=np.arange(len(patterns)),
        conditions=conditions.words,
    )


def scores_of(tested: Pass, scorer: Scorer) -> Scores:
    """The scores of a pass, each as (net, pattern, ...)."""
    nothing = np.empty((len(tested.tss), len(scorer.patterns), 0))
    outputs = [tested.activations[layer.name] for layer in scorer.model.spec.side(OUTPUT)]
    scores = scorer.scores(np.dstack([nothing, *outputs])) | settling_scores(tested.settled_at)
    return scores if tested.pss is None else scores | {"pss": tested.pss}


def warn_of_far_inputs(model: Model, patterns: Patterns, scaled: Floats) -> None:
    """A value that is far beyond any in training is most likely in other units."""
    far = max(FAR_SPREADS, len(patterns) ** 0.5)  # no training pattern itself can be further
    if model.scaling.inputs.is_used and max(scaled.max(), -scaled.min()) > far:
        row, unit = np.unravel_index(abs(scaled).argmax(), scaled.shape)
        scale = model.scaling.inputs
        warn(
            f"In {patterns.name(int(row))}, {model.units_having(INPUT)[unit]} is"
            f" {patterns.inputs[row, unit]:g}, far from the {scale.centres[unit]:.3g} or so of the"
            " training patterns. Check its units."
        )


@np.errstate(all="ignore")
def added(sums: dict[str, Any], by_repeat: dict[str, Floats]) -> dict[str, Any]:
    return {name: sums.get(name, 0.0) + values.sum(axis=0) for name, values in by_repeat.items()}
