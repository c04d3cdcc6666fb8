"""The scores of a sweep's tests as lists of dicts: for one run, and summed up over seeds."""

from typing import Any

import numpy as np

from pdpsim.analysis.intervals import means_and_margins
from pdpsim.base.array_types import Floats
from pdpsim.base.jsonable import jsonable
from pdpsim.sweeps.design import RUN_SCORES, Design
from pdpsim.testing.grouping import one_or_list

TSS = RUN_SCORES.index("tss")


def tests_of_run(design: Design, index: int, figures: Floats) -> list[dict[str, Any]]:
    """Return the tests of a run of the combination at `index`, from its (group, figure) array."""
    scores = [dict(zip(RUN_SCORES, row, strict=True)) for row in jsonable(figures)]
    return nested(design, design.pattern_counts[index].tolist(), scores)


@np.errstate(all="ignore")
def tests_over_seeds(design: Design, indexes: slice, figures: Floats) -> list[dict[str, Any]]:
    """Return each test's mean scores over seeds, each with its 95% interval.

    `figures` is (fold, seed, group, figure), and has NaN for runs that do not count. A seed's folds
    are first made into one score, in which a percentage or a time counts by its fold's patterns.
    """
    counts = design.pattern_counts[indexes]
    by_seed = figures[0]
    if len(figures) > 1:
        weights = np.isfinite(figures) * counts[:, None, :, None]
        weights[..., TSS] = weights[..., TSS] > 0
        by_seed = (np.nan_to_num(figures) * weights).sum(axis=0) / weights.sum(axis=0)
    means, margins = means_and_margins(by_seed)
    intervals = np.stack([means - margins, means + margins], axis=-1)
    scores = []
    for own_means, own_intervals in zip(jsonable(means), jsonable(intervals), strict=True):
        row = dict(zip(RUN_SCORES, own_means, strict=True))
        pairs = zip(RUN_SCORES, own_intervals, strict=True)
        scores.append(row | {f"{figure}_interval": interval for figure, interval in pairs})
    mean_counts = counts.sum(axis=0) / np.maximum(1, (counts > 0).sum(axis=0))
    return nested(design, (mean_counts if len(counts) > 1 else counts[0]).tolist(), scores)


def nested(design: Design, counts: list[float], scores: list[dict[str, Any]]) -> list[Any]:
    """Return a dict for each test, which lists any `groups` that have patterns."""
    tests: list[dict[str, Any]] = []
    for group, count, own in zip(design.groups, counts, scores, strict=True):
        if count and not group.key:
            tests.append({"name": group.test, "count": count} | own)
        elif count:
            row = {"value": one_or_list(group.key), "count": count} | own
            tests[-1].setdefault("groups", []).append(row)
    return tests
