"""The held-out scores of many runs at once. Each is what `test --held-out` gives for that run."""

from collections.abc import Iterator, Mapping

import numpy as np

from pdpsim.base.array_types import Floats, Ints
from pdpsim.data.patterns import Patterns
from pdpsim.engine import OUTPUT, Job
from pdpsim.model.changing import with_settings
from pdpsim.model.model import Model
from pdpsim.testing.measures import percent_correct, sum_over
from pdpsim.testing.passes import Conditions, Pass, test_nets
from pdpsim.testing.scores import Scorer, Scores
from pdpsim.testing.sentences import test_sentences
from pdpsim.testing.testing import scores_of
from pdpsim.training.cohort import Cohort
from pdpsim.training.jobs import rows_by_combination

# Some rows of a cohort; their tss; their scores, shaped (run, pattern, ...); and their scorer.
Scored = tuple[Ints, Floats, Scores, Scorer]


def held_out_figures(
    cohort: Cohort, model: Model, models: Mapping[int, Model]
) -> dict[str, Floats]:
    """Return the held-out columns of a sweep by name, each with a value for every run.

    `models` has the model of each combination of settings. All have the net and the held-out
    patterns of `model`.
    """
    patterns = model.held_out
    assert patterns is not None
    score = scored_one_by_one if patterns.is_sentences else scored_together
    figures: dict[str, Floats] = {}
    for rows, tss, scores, scorer in score(cohort, model, models, patterns):
        for name, values in named_figures(tss, scores, scorer).items():
            if name not in figures:
                figures[name] = np.full(len(cohort), np.nan)
            figures[name][rows] = values
    return figures


def named_figures(tss: Floats, scores: Scores, scorer: Scorer) -> dict[str, Floats]:
    """Sum up some runs' scores, over all the held-out patterns and over each named set of them."""
    patterns = scorer.patterns
    figures = {"test_tss": tss, "test_percent_correct": percent_correct(scores["correct"])}
    rmse = scorer.rmse(scores, np.arange(len(patterns)))
    if rmse is not None:
        figures["test_rmse"] = rmse
    for name, members in patterns.set_rows.items():
        figures[f"test_tss.{name}"] = sum_over(scores["pss"], members)
        figures[f"test_percent_correct.{name}"] = percent_correct(scores["correct"][:, members])
    return figures


def scored_together(
    cohort: Cohort, model: Model, models: Mapping[int, Model], patterns: Patterns
) -> Iterator[Scored]:
    """Test all the runs in one pass, and yield the scores of each combination of settings."""
    job = Job(model.problem(patterns, records=True))
    layers = [layer.name for layer in model.spec.side(OUTPUT)]
    tested = test_nets(model, job, cohort.weights, layers, seeds=cohort.seeds)
    for combination, rows in rows_by_combination(cohort.combinations).items():
        scorer = Scorer(models[combination], patterns)  # combinations may differ in tolerance
        yield rows, tested.tss[rows], scores_of(part_of(tested, rows), scorer), scorer


def part_of(tested: Pass, rows: Ints) -> Pass:
    """Cut a pass down to some of its nets, in just the fields that scoring reads."""
    return tested._replace(
        tss=tested.tss[rows],
        cycles={name: values[rows] for name, values in tested.cycles.items()},
        settled_at=None if tested.settled_at is None else tested.settled_at[rows],
        pss=None if tested.pss is None else tested.pss[rows],
    )


def scored_one_by_one(
    cohort: Cohort, model: Model, models: Mapping[int, Model], patterns: Patterns
) -> Iterator[Scored]:
    """Test each run on sentences, and yield its scores.

    Sentences have too many outputs to keep for all the runs at once.
    """
    for row, (combination, seed) in enumerate(zip(cohort.combinations, cohort.seeds, strict=True)):
        tolerance = models[combination].training.tolerance
        run_model = with_settings(model, seed=int(seed), tolerance=tolerance)
        tested = test_sentences(Conditions(run_model), cohort.weights[row], patterns)
        scores = {name: values[None] for name, values in tested.scores.items()}
        yield np.array([row]), np.array([tested.tss]), scores, tested.scorer
