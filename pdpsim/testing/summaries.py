"""Summing up a test's scores over its patterns: a confusion matrix, or the fit to amounts.

In each function, `scores` holds only some of the scorer's patterns: those in `rows`.
"""

from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.array_types import Floats, Ints
from pdpsim.engine import OUTPUT
from pdpsim.testing.measures import sum_over
from pdpsim.testing.responses import NO_TARGET
from pdpsim.testing.scores import Scorer, Scores


class Confusion(NamedTuple):
    """A confusion matrix: how often the net took each class for each other one.

    `counts` has a row for each true class, and a column for each class that the net gave, both in
    the order of `classes`. If the test was repeated, the counts are means.
    """

    classes: list[str]
    counts: Any


class Fit(NamedTuple):
    """How well one output unit fits its graded targets.

    `rmse` is the root of the mean squared error. `r2` is the share of the targets' variance that
    the net explains, or NaN if the targets are all alike.
    """

    unit: str
    rmse: float
    r2: float


def mean_squares(scorer: Scorer, squares: Floats, rows: Ints) -> dict[int, Floats]:
    """Return the mean squared error of each graded unit that has targets in these rows."""
    means = {}
    for column, unit in enumerate(np.flatnonzero(scorer.targets.graded_units).tolist()):
        has_target = ~np.isnan(scorer.targets.values[rows, unit])
        if has_target.any():
            means[unit] = sum_over(squares[..., column], has_target) / has_target.sum()
    return means


@np.errstate(all="ignore")
def rmse_of(scorer: Scorer, scores: Scores, rows: Ints) -> Floats | None:
    """Return the root mean squared error over all the graded units; None if there are none.

    Scores that have a leading axis of runs give a value for each run.
    """
    if "squares" not in scores:
        return None
    by_unit = mean_squares(scorer, scores["squares"], rows)
    if not by_unit:
        return None
    return np.sqrt(np.stack(list(by_unit.values()), axis=-1).mean(axis=-1))


def confusion_of(scorer: Scorer, scores: Scores, rows: Ints) -> Confusion | None:
    """Return the confusion matrix of these rows; None if the patterns have no classes."""
    if not scorer.class_readout:
        return None
    classes = list(scorer.class_readout.names)
    has_targets = scorer.true_classes[rows] != NO_TARGET
    true_classes = scorer.true_classes[rows][has_targets]
    given = scores["class_given"][has_targets]  # (pattern, class): the share of the repeats
    columns = [
        np.bincount(true_classes, weights=shares, minlength=len(classes)) for shares in given.T
    ]
    counts = np.array(columns).T
    has_fractions = (counts % 1).any()
    return Confusion(classes, counts if has_fractions else counts.astype(int))


@np.errstate(all="ignore")
def fits_of(scorer: Scorer, scores: Scores, rows: Ints) -> list[Fit]:
    """Return the fit of each graded unit that has targets in these rows."""
    if "squares" not in scores:
        return []
    names = scorer.model.units_having(OUTPUT)
    fits = []
    for unit, mean_square in mean_squares(scorer, scores["squares"], rows).items():
        targets = scorer.targets.values[rows, unit]
        targets = targets[~np.isnan(targets)]
        r2 = 1 - mean_square / targets.var() if np.ptp(targets) else np.nan
        fits.append(Fit(names[unit], float(np.sqrt(mean_square)), float(r2)))
    return fits
