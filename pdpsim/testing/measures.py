"""How near outputs are to their targets. Outputs may have a leading axis of runs or repeats."""

import numpy as np

from pdpsim.base.array_types import Flags, Floats, Ints


def squared_errors(outputs: Floats, targets: Floats) -> Floats:
    """pss, by pattern."""
    with np.errstate(all="ignore"):
        return (np.where(np.isnan(targets), 0.0, targets - outputs) ** 2).sum(axis=-1)


@np.errstate(all="ignore")
def errors_of_mean(targets: Floats) -> Floats:
    """What is left if each output always gives the mean of its targets."""
    means = np.nansum(targets, axis=0) / (~np.isnan(targets)).sum(axis=0)
    return np.where(np.isnan(targets), 0.0, targets - means)


def two_levels(targets: Floats) -> tuple[float, float] | None:
    """The off and on values of targets that take no others."""
    cared = targets[~np.isnan(targets)]
    if not cared.size:
        return None
    low, high = float(cared.min()), float(cared.max())
    if low == high:
        return {0.0: (0.0, 1.0), 1.0: (0.0, 1.0), -1.0: (-1.0, 1.0)}.get(low)
    return (low, high) if ((cared == low) | (cared == high)).all() else None


def is_one_of_n(targets: Floats) -> bool:
    levels = two_levels(targets)
    cared = targets[~np.isnan(targets).all(axis=1)]
    return bool(levels and targets.shape[1] > 1 and ((cared == levels[1]).sum(axis=1) == 1).all())


def correctness(outputs: Floats, targets: Floats, tolerance: float | None) -> Floats:
    """1 or 0 by pattern; NaN where it has no targets, or where "correct" has no meaning.

    With a tolerance, every output is within it. With one unit on in each target, that unit is the
    most active. With other two-valued targets, every output is on the right side of the midpoint.
    """
    ignored, levels = np.isnan(targets), two_levels(targets)
    if tolerance is not None:
        right = abs(targets - outputs) <= tolerance
    elif levels is None:
        return np.full(outputs.shape[:-1], np.nan)
    elif is_one_of_n(targets):
        on = targets == levels[1]
        right = on | (outputs < np.where(on, outputs, -np.inf).max(axis=-1, keepdims=True))
    else:
        middle = sum(levels) / 2
        right = np.where(targets > middle, outputs > middle, outputs < middle)
    return np.where(ignored.all(axis=1), np.nan, (right | ignored).all(axis=-1))


def percent_correct(correct: Floats) -> Floats:
    """For each row of (run, pattern), over the patterns that can be judged; NaN if none can."""
    judged = ~np.isnan(correct[0])
    if not judged.any():
        return np.full(len(correct), np.nan)
    return 100 * (sum_over(correct, judged) / judged.sum())


def sum_over(scores: Floats, patterns: Flags | Ints) -> Floats:
    """Sum some patterns' scores, along the last axis.

    The copy gives a run's sum the same order, and so the same bits, alone or among other runs.
    """
    return np.ascontiguousarray(scores[..., patterns]).sum(axis=-1)


def association(outputs: Floats, targets: Floats) -> dict[str, Floats]:
    cared = ~np.isnan(targets)
    cared |= ~cared.any(axis=-1, keepdims=True)  # with no targets, the length still has a meaning
    outputs, targets = np.where(cared, outputs, 0.0), np.where(cared, targets, 0.0)
    with np.errstate(all="ignore"):
        dot, count = (outputs * targets).sum(axis=-1), cared.sum(axis=-1)
        output_square, target_square = (outputs**2).sum(axis=-1), (targets**2).sum(axis=-1)
        lengths = np.sqrt(output_square * target_square)
        vcor = np.where(lengths == 0, 0.0, dot / lengths)
    return {"ndp": dot / count, "nvl": np.sqrt(output_square / count), "vcor": vcor}
