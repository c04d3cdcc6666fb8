"""What one layer of weights can do with a set of patterns, whatever the rule."""

import numpy as np

from pdpsim.base.array_types import Flags, Floats

MOST_VALUES = 60_000  # a linear program with so many is solved in about a second
MOST_SECONDS = 3.0
# With more features than this, and so many patterns for each, the normal equations are far quicker.
MANY_FEATURES = 100
MANY_PATTERNS_PER_FEATURE = 20


def with_bias(inputs: Floats) -> Floats:
    """Return the inputs with a last column of ones, for the bias unit."""
    return np.column_stack([inputs, np.ones(len(inputs))])


def separate(
    features: Floats, on: Flags, tie: bool | None = None
) -> tuple[bool | None, Floats | None]:
    """Look for a plane through the origin that has just the `on` rows of `features` above it.

    Return whether there is one (None if the solver gives no answer), and its weights if so. Of the
    weights that leave a margin of 1, these are the smallest. `tie` says whether a point on the
    plane counts as on; None allows no point there.
    """
    scale = abs(features).max(axis=0, initial=0.0)
    scale[scale == 0] = 1.0
    # With the `on` rows negated, every row must have: signed @ weights <= -margin.
    signed = np.where(on, -1.0, 1.0)[:, None] * features / scale
    margins = np.ones(len(on))
    if tie is not None:  # the rows that a tie would get right need no margin
        margins[on == tie] = 0.0
    count = features.shape[1]
    if count == 0:
        return not margins.any(), np.empty(0)
    # Each weight is the difference of two parts that are not negative.
    is_possible, parts = least_sum(np.hstack([signed, -signed]), -margins)
    if not is_possible:
        return is_possible, None
    return True, (parts[:count] - parts[count:]) / scale + 0.0  # adding 0.0 turns -0.0 into 0.0


def least_sum(matrix: Floats, bounds: Floats) -> tuple[bool | None, Floats]:
    """Solve a linear program: find the x >= 0 with the least sum for which matrix @ x <= bounds.

    Return whether there is such an x (None if the solver gives no answer), and x.
    """
    # SciPy has the same solver, but takes longer to import than a whole lab exercise to run.
    from highspy import Highs, HighsModelStatus

    rows, count = matrix.shape
    solver = Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("time_limit", MOST_SECONDS)
    solver.addVars(count, np.zeros(count), np.full(count, np.inf))
    solver.changeColsCost(count, np.arange(count, dtype=np.int32), np.ones(count))
    # The solver takes the entries that are not 0, row by row, with the index where each row starts.
    row, column = (places.astype(np.int32) for places in np.nonzero(matrix))
    starts = np.searchsorted(row, np.arange(rows)).astype(np.int32)
    entries = matrix[row, column]
    solver.addRows(rows, np.full(rows, -np.inf), bounds, len(entries), starts, column, entries)
    solver.run()
    answers = {HighsModelStatus.kOptimal: True, HighsModelStatus.kInfeasible: False}
    return answers.get(solver.getModelStatus()), np.array(solver.getSolution().col_value)


def least_tss(features: Floats, targets: Floats) -> float:
    """Return the least tss that linear units can reach. No target (pattern, unit) may be NaN."""
    patterns, count = features.shape
    if count > MANY_FEATURES and patterns > MANY_PATTERNS_PER_FEATURE * count:
        weights = np.linalg.lstsq(features.T @ features, features.T @ targets)[0]
    else:
        weights = np.linalg.lstsq(features, targets)[0]
    return float(((targets - features @ weights) ** 2).sum())


def cosines(rows: Floats) -> Floats:
    """Return the matrix of cosines between every two rows. It has 0 where a row is all 0."""
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    unit_vectors = rows / np.where(lengths == 0, 1.0, lengths)
    return np.clip(unit_vectors @ unit_vectors.T, -1.0, 1.0) + 0.0
