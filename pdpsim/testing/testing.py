"""Testing a net: its activations and its scores, as means over any repeats."""

from typing import Any

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import counted, warn
from pdpsim.data.patterns import Patterns
from pdpsim.engine import INPUT
from pdpsim.model.criterion import misses_criterion
from pdpsim.model.model import Model
from pdpsim.spec.schema import by_layer
from pdpsim.testing.guessing import predicts_table
from pdpsim.testing.measures import errors_of_mean, percent_correct
from pdpsim.testing.passes import one_net
from pdpsim.testing.procedure import Procedure
from pdpsim.testing.results import TestResult
from pdpsim.testing.sentences import Activations, SentencesResult
from pdpsim.testing.tester import Tester, tester_for

FAR_SPREADS = 100  # a scaled input that is more spreads than this from its centre is warned of


def activation_count(model: Model, patterns: Patterns) -> int:
    """Return the number of activations that a test of these patterns records."""
    units = sum(layer.size for layer in model.spec.layers.values() if layer.role != INPUT)
    return len(patterns) * units


def can_be_scored(model: Model) -> bool:
    """True if the training patterns have a tss, and there is room to test each set whole."""
    for patterns in (model.patterns, model.held_out):
        if not patterns or patterns.is_sentences:  # sentences are tested a part at a time
            continue
        if activation_count(model, patterns) > limits.KEPT_VALUES:
            return False
    return model.has_error(model.patterns)


def needs_diagnosis(model: Model, status: str) -> bool:
    """True if a diagnosis might find something to say about a run with this status.

    It is False for an ordinary solved run, which saves a test and the import of the analysis.
    """
    if status == "diverged":
        return True
    if status not in ("limit", "solved") or not can_be_scored(model):
        return False
    if status == "limit":
        return True
    if model.need_patterns().is_sentences:
        return False
    # It may have overfitted, do no better than guessing, or not settle.
    if model.is_judged_by_fit or predicts_table(model) or model.spec.settling:
        return True
    # Being solved means little if the mean of the targets would meet the criterion too.
    targets = model.scaling.targets.to_net(model.targets_of(model.need_patterns()))
    return not misses_criterion(model, errors_of_mean(targets))


def test_net(
    procedure: Procedure, weights: Floats, patterns: Patterns, trained_model: Model | None = None
) -> TestResult:
    """Test a net on patterns of any kind. `trained_model` has those that it was trained on."""
    trained_on = trained_model.patterns if trained_model else None
    tester = tester_for(procedure, one_net(procedure.model, weights), patterns, trained_on)
    result = result_of(tester, trained_model)
    warn_of_odd_inputs(tester)
    warn_if_still_at_once(procedure.model, result.rt)
    return result


def warn_if_still_at_once(model: Model, times: Any) -> None:
    """Warn if `still` gives reaction times of one cycle, before a layer has begun to move."""
    is_timed_by_stillness = any(layer.response.still for layer in model.spec.responding)
    if is_timed_by_stillness and (np.array(times, dtype=float) == 1).any():
        warn(
            "Some responses came in cycle 1, as the units had hardly begun to move. Give `still` a"
            " smaller value, or use `reaches`."
        )


def warn_of_odd_inputs(tester: Tester) -> None:
    model, patterns = tester.model, tester.patterns
    if patterns.is_sentences:
        return
    inputs = model.scaling.inputs.to_net(patterns.inputs)
    warn_of_far_inputs(model, patterns, inputs)
    if model.spec.shares_out_inputs:
        warn_of_negative_inputs(patterns, inputs)


def result_of(tester: Tester, trained_model: Model | None) -> TestResult:
    """Make the tests of one net, and return the means over their repeats."""
    model = tester.model
    patterns = tester.patterns
    rows = np.arange(len(patterns))
    layers = [name for name, layer in model.spec.layers.items() if layer.role != INPUT]
    if patterns.is_sentences:
        layers = []  # their activations are left until they are asked for
    activation_sums: dict[str, Any] = {}
    score_sums: dict[str, Any] = {}
    totals_by_batch = []
    for scored in tester.scored(layers):
        activation_sums = with_repeats_added(activation_sums, scored.activations)
        score_sums = with_repeats_added(score_sums, scored.scores)
        percents = percent_correct(scored.scores["correct"])
        totals_by_batch.append(np.column_stack([scored.tss, percents]))
    totals = np.concatenate(totals_by_batch)
    repeats = len(tester.repeats)

    activations: Any = Activations(tester, rows, rows)
    if not patterns.is_sentences:
        means = by_layer(model.spec.side(INPUT), model.scaling.inputs.to_net(patterns.inputs))
        means |= {name: sums / repeats for name, sums in activation_sums.items()}
        activations = {name: means[name] for name in model.spec.layers}
    kind = SentencesResult if patterns.is_sentences else TestResult
    return kind(
        model=model,
        patterns=patterns,
        activations=activations,
        targets=tester.scorer.targets.values,
        scores={name: sums / repeats for name, sums in score_sums.items()},
        tss=float(totals[:, 0].mean()),
        repeats=totals,
        tester=tester,
        scorer_rows=rows,
        retest=result_of,
        kept_batch=scored._replace(activations={}) if len(totals_by_batch) == 1 else None,
        trained_model=trained_model,
    )


@np.errstate(all="ignore")
def with_repeats_added(sums: dict[str, Any], by_repeat: dict[str, Floats]) -> dict[str, Any]:
    """Return the running sums, with each array of the same name added in over its first axis."""
    return {name: sums.get(name, 0.0) + values.sum(axis=0) for name, values in by_repeat.items()}


def warn_of_far_inputs(model: Model, patterns: Patterns, scaled_inputs: Floats) -> None:
    """Warn of an input that is far beyond any in training, as it is most likely in other units."""
    scale = model.scaling.inputs
    far = max(FAR_SPREADS, len(patterns) ** 0.5)  # no training pattern itself can be further
    if scale.is_used and max(scaled_inputs.max(), -scaled_inputs.min()) > far:
        row, unit = np.unravel_index(abs(scaled_inputs).argmax(), scaled_inputs.shape)
        warn(
            f"In {patterns.name(int(row))}, {model.units_having(INPUT)[unit]} is"
            f" {patterns.inputs[row, unit]:g}, far from the {scale.centres[unit]:.3g} or so of the"
            " training patterns. Check its units."
        )


def warn_of_dropped_rows(patterns: Patterns) -> None:
    """Warn if some rows of a file are not among the patterns that are tested."""
    if patterns.dropped:
        rows = counted(patterns.dropped, "row")
        warn(f"The test leaves out {rows} of {patterns.source}, for missing values.")


def warn_of_negative_inputs(patterns: Patterns, inputs: Floats) -> None:
    """Warn of the first pattern with an input below 0, which competitive learning cannot score."""
    rows = np.flatnonzero((inputs < 0).any(axis=1))
    if rows.size:
        warn(f"{patterns.name(rows[0])} has an input below 0, so its pss means little.")
