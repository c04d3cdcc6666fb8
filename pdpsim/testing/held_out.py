"""The held-out scores of many runs at once. Each is what `test --held-out` gives for that run."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.model.changing import with_settings
from pdpsim.model.model import Model
from pdpsim.testing.measures import percent_correct, sum_over
from pdpsim.testing.passes import Nets
from pdpsim.testing.procedure import Procedure
from pdpsim.testing.scores import Scorer
from pdpsim.testing.summaries import rmse_of
from pdpsim.testing.tester import Scored, Tester, scorer_for
from pdpsim.training.cohort import Cohort


def held_out_figures(
    cohort: Cohort, model: Model, models: Mapping[int, Model]
) -> dict[str, Floats]:
    """Return the held-out columns of a sweep by name, each with a value for every run.

    `models` has the model of each combination of settings. All have the net and the held-out
    patterns of `model`, and for a test they differ in nothing but their tolerance.
    """
    assert model.held_out is not None
    by_tolerance: dict[float | None, list[int]] = {}
    for combination, each in models.items():
        by_tolerance.setdefault(each.training.tolerance, []).append(combination)
    figures: dict[str, Floats] = {}
    for tolerance, combinations in by_tolerance.items():
        rows = np.flatnonzero(np.isin(cohort.combinations, combinations))
        procedure = Procedure(with_settings(model, tolerance=tolerance))
        scorer = replace(scorer_for(procedure, model.held_out), needs_cross_entropy=False)
        nets = Nets(cohort.weights[rows], cohort.seeds[rows])
        for scored in Tester(procedure, scorer, nets, range(1)).scored():
            for name, values in named_figures(scored, scorer).items():
                figures.setdefault(name, np.full(len(cohort), np.nan))
                figures[name][rows[scored.batch.nets]] = values
    return figures


def named_figures(scored: Scored, scorer: Scorer) -> dict[str, Floats]:
    """Sum up some runs' scores, over all the held-out patterns and over each named set of them."""
    patterns = scorer.patterns
    scores = scored.scores
    figures = {"test_tss": scored.tss, "test_percent_correct": percent_correct(scores["correct"])}
    rmse = rmse_of(scorer, scores, np.arange(len(patterns)))
    if rmse is not None:
        figures["test_rmse"] = rmse
    for name, members in patterns.set_rows.items():
        figures[f"test_tss.{name}"] = sum_over(scores["pss"], members)
        figures[f"test_percent_correct.{name}"] = percent_correct(scores["correct"][:, members])
    return figures
