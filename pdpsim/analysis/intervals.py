"""A mean over seeds, and how sure one can be of it."""

import numpy as np

from pdpsim.base.array_types import Floats


@np.errstate(all="ignore")
def means_and_margins(by_seed: Floats) -> tuple[Floats, Floats]:
    """Return the means along the first axis, and half the width of each one's 95% interval.

    The interval is Student's. A value that is not finite is left out. With none left the mean is
    NaN, and so is the margin of a single value.
    """
    from scipy.special import stdtrit

    is_known = np.isfinite(by_seed)
    counts = is_known.sum(axis=0)
    means = np.where(is_known, by_seed, 0.0).sum(axis=0) / counts
    squares = np.where(is_known, (by_seed - means) ** 2, 0.0).sum(axis=0)
    standard_errors = np.sqrt(squares / (counts - 1) / counts)
    return means, stdtrit(counts - 1, 0.975) * standard_errors
