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
from pdpsim.testing.sentences import test_words
from pdpsim.testing.testing import scores_of
from pdpsim.training.cohort import Cohort
from pdpsim.training.jobs import rows_by_cell

# Some rows of a cohort, with their tss, their scores as (run, pattern, ...), and who scored them.
Scored = tuple[Ints, Floats, Scores, Scorer]


def held_out_figures(
    cohort: Cohort, model: Model, by_cell: Mapping[int, Model]
) -> dict[str, Floats]:
    """Each figure of a sweep's row, by its name. The cells' models are all like `model`."""
    patterns = model.held_out
    assert patterns is not None
    score = scored_one_by_one if patterns.is_text else scored_together
    figures: dict[str, Floats] = {}
    for rows, tss, scores, scorer in score(cohort, model, by_cell, patterns):
        own = {"test_tss": tss, "test_percent_correct": percent_correct(scores["correct"])}
        if (rmse := scorer.rmse(scores, np.arange(len(patterns)))) is not None:
            own["test_rmse"] = rmse
        for name, members in patterns.set_rows.items():
            own[f"test_tss.{name}"] = sum_over(scores["pss"], members)
            own[f"test_percent_correct.{name}"] = percent_correct(scores["correct"][:, members])
        for name, values in own.items():
            if name not in figures:
                figures[name] = np.full(len(cohort), np.nan)
            figures[name][rows] = values
    return figures


def scored_together(
    cohort: Cohort, model: Model, by_cell: Mapping[int, Model], patterns: Patterns
) -> Iterator[Scored]:
    job = Job(model.problem(patterns, records=True))
    layers = [layer.name for layer in model.spec.side(OUTPUT)]
    tested = test_nets(model, job, cohort.weights, layers, seeds=cohort.seeds)
    for cell, rows in rows_by_cell(cohort.cells).items():
        scorer = Scorer(by_cell[cell], patterns)  # cells may differ in their tolerance
        yield rows, tested.tss[rows], scores_of(part_of(tested, rows), scorer), scorer


def part_of(tested: Pass, rows: Ints) -> Pass:
    return tested._replace(
        tss=tested.tss[rows],
        cycles={name: values[rows] for name, values in tested.cycles.items()},
        settled_at=None if tested.settled_at is None else tested.settled_at[rows],
        pss=None if tested.pss is None else tested.pss[rows],
    )


def scored_one_by_one(
    cohort: Cohort, model: Model, by_cell: Mapping[int, Model], patterns: Patterns
) -> Iterator[Scored]:
    """Sentences have too many outputs to hold for all the runs at once."""
    for row, (cell, seed) in enumerate(zip(cohort.cells, cohort.seeds, strict=True)):
        own = with_settings(model, seed=int(seed), tolerance=by_cell[cell].training.tolerance)
        tested = test_words(Conditions(own), cohort.weights[row], patterns)
        scores = {name: values[None] for name, values in tested.scores.items()}
        yield np.array([row]), np.array([tested.tss]), scores, tested.scorer
