"""Measures of how near outputs are to their targets.

Targets are shaped (pattern, unit), and one that is NaN is ignored. Outputs have the same shape, and
may have a leading axis of runs or repeats.
"""

from functools import reduce

import numpy as np

from pdpsim.base.array_types import Flags, Floats, Ints

# The off and on values to assume where every target has one and the same value.
LEVELS_BY_ONLY_VALUE = {0.0: (0.0, 1.0), 1.0: (0.0, 1.0), -1.0: (-1.0, 1.0)}

MEASURES = ("ndp", "nvl", "vcor")  # those that `association` gives


def squared_errors(outputs: Floats, targets: Floats) -> Floats:
    """Return each pattern's pss: the sum of its squared errors."""
    with np.errstate(all="ignore"):
        return (np.where(np.isnan(targets), 0.0, targets - outputs) ** 2).sum(axis=-1)


@np.errstate(all="ignore")
def errors_of_mean(targets: Floats) -> Floats:
    """Return the errors that are left if each output always gives the mean of its targets."""
    means = np.nansum(targets, axis=0) / (~np.isnan(targets)).sum(axis=0)
    return np.where(np.isnan(targets), 0.0, targets - means)


def two_levels(targets: Floats) -> tuple[float, float] | None:
    """Return the off and on values of targets that take no other values; otherwise None."""
    given = targets[~np.isnan(targets)]
    if not given.size:
        return None
    low, high = float(given.min()), float(given.max())
    if low == high:
        return LEVELS_BY_ONLY_VALUE.get(low)
    return (low, high) if ((given == low) | (given == high)).all() else None


def is_one_of_n(targets: Floats) -> bool:
    """True if there are several units, and exactly one is on in each pattern that has targets."""
    levels = two_levels(targets)
    if levels is None or targets.shape[1] < 2:
        return False
    rows_with_targets = targets[~np.isnan(targets).all(axis=1)]
    is_on = rows_with_targets == levels[1]
    return bool((is_on.sum(axis=1) == 1).all())


def within_tolerance(outputs: Floats, targets: Floats, tolerance: float) -> Floats:
    """Return 1 for each pattern whose outputs are all this near, 0 if not; NaN with no targets."""
    is_ignored = np.isnan(targets)
    is_right = (abs(targets - outputs) <= tolerance) | is_ignored
    return np.where(is_ignored.all(axis=1), np.nan, is_right.all(axis=-1))


def all_correct(parts: list[Floats]) -> Floats:
    """Return 1 where every part that can be judged is right, 0 if one is not; NaN if none can."""
    return reduce(np.fmin, parts)


def percent_correct(correct: Floats) -> Floats:
    """Return each run's percent correct, from a 1 or a 0 for each (run, pattern).

    Only the patterns that can be judged count. The answer is NaN if there are none.
    """
    is_judged = ~np.isnan(correct[0])
    if not is_judged.any():
        return np.full(len(correct), np.nan)
    return 100 * (sum_over(correct, is_judged) / is_judged.sum())


def sum_over(scores: Floats, patterns: Flags | Ints | slice) -> Floats:
    """Sum some patterns' scores, along the last axis.

    The copy gives a run's sum the same order, and so the same bits, alone or among other runs.
    """
    return np.ascontiguousarray(scores[..., patterns]).sum(axis=-1)


def association(outputs: Floats, targets: Floats) -> dict[str, Floats]:
    """Return the handbook's three measures of an associator, each with a value for every pattern.

    They are ndp, the normalised dot product of output and target; nvl, the normalised length of
    the output; and vcor, the vector correlation of output and target.
    """
    is_counted = ~np.isnan(targets)
    # In a pattern with no targets every unit counts, since the length still has a meaning.
    is_counted |= ~is_counted.any(axis=-1, keepdims=True)
    outputs = np.where(is_counted, outputs, 0.0)
    targets = np.where(is_counted, targets, 0.0)
    count = is_counted.sum(axis=-1)
    with np.errstate(all="ignore"):
        dot = (outputs * targets).sum(axis=-1)
        output_square = (outputs**2).sum(axis=-1)
        target_square = (targets**2).sum(axis=-1)
        product_of_lengths = np.sqrt(output_square * target_square)
        vcor = np.where(product_of_lengths == 0, 0.0, dot / product_of_lengths)
        return {"ndp": dot / count, "nvl": np.sqrt(output_square / count), "vcor": vcor}


@np.errstate(invalid="ignore")
def mean_time(times: Floats, has_time: Floats) -> Floats:
    """Return the mean of the times that there are, along the last axis; NaN if there are none.

    `times` is 0 where `has_time` is. Both may be means over repeats.
    """
    return sum_over(times, slice(None)) / sum_over(has_time, slice(None))
