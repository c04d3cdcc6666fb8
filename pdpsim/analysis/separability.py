"""What one layer of weights can do with a set of patterns, whatever the rule."""

import numpy as np

from pdpsim.base.array_types import Flags, Floats

MOST_CELLS = 60_000  # of a linear program that is solved in about a second
MOST_SECONDS = 3.0


def with_bias(inputs: Floats) -> Floats:
    return np.column_stack([inputs, np.ones(len(inputs))])


def separate(
    features: Floats, on: Flags, tie: bool | None = None
) -> tuple[bool | None, Floats | None]:
    """Is there a plane through the origin with just the `on` rows above it? And its weights.

    `tie` says whether a point on the plane counts as on; None allows no point there. The answer is
    None if the solver gives none. Of the weights with a margin of 1, these are the smallest.
    """
    scale = abs(features).max(axis=0, initial=0.0)
    scale[scale == 0] = 1.0
    signed = np.where(on, -1.0, 1.0)[:, None] * features / scale
    margins = np.ones(len(on)) if tie is None else (on != tie).astype(float)
    count = features.shape[1]
    if count == 0:
        return not margins.any(), np.empty(0)
    # Each weight is the difference of two parts that are not negative.
    is_possible, parts = least_sum(np.hstack([signed, -signed]), -margins)
    return is_possible, (parts[:count] - parts[count:]) / scale + 0.0 if is_possible else None


def least_sum(matrix: Floats, bounds: Floats) -> tuple[bool | None, Floats]:
    """Is there an x >= 0 with matrix @ x <= bounds? And the one with the least sum."""
    # SciPy has the same solver, but takes longer to import than a whole lab exercise to run.
    from highspy import Highs, HighsModelStatus

    solver, (rows, count) = Highs(), matrix.shape
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("time_limit", MOST_SECONDS)
    solver.addVars(count, np.zeros(count), np.full(count, np.inf))
    solver.changeColsCost(count, np.arange(count, dtype=np.int32), np.ones(count))
    row, column = (places.astype(np.int32) for places in np.nonzero(matrix))
    starts = np.searchsorted(row, np.arange(rows)).astype(np.int32)
    entries = len(row), starts, column, matrix[row, column]
    solver.addRows(rows, np.full(rows, -np.inf), bounds, *entries)
    solver.run()
    answers = {HighsModelStatus.kOptimal: True, HighsModelStatus.kInfeasible: False}
    return answers.get(solver.getModelStatus()), np.array(solver.getSolution().col_value)


def least_tss(features: Floats, targets: Floats) -> float:
    """The least that linear units can leave, for targets (pattern, unit) with none ignored."""
    if len(features) > 20 * features.shape[1] > 2000:  # the normal equations are far quicker
        weights = np.linalg.lstsq(features.T @ features, features.T @ targets)[0]
    else:
        weights = np.linalg.lstsq(features, targets)[0]
    return float(((targets - features @ weights) ** 2).sum())


def cosines(rows: Floats) -> Floats:
    """Between every two rows; 0 where one is all 0."""
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    units = rows / np.where(lengths == 0, 1.0, lengths)
    return np.clip(units @ units.T, -1.0, 1.0) + 0.0
