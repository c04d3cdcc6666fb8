"""Error surfaces: tss over a grid of values for one or two weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.base.notebook import Shown
from pdpsim.data.patterns import Patterns
from pdpsim.engine import Job
from pdpsim.model.model import Model
from pdpsim.model.names import find_weight, weight_name
from pdpsim.model.overflow import check_finite
from pdpsim.spec import values
from pdpsim.testing.passes import BATCH_VALUES, record_pass
from pdpsim.testing.procedure import one_or_more
from pdpsim.training.progress import Progress, fresh_start
from pdpsim.training.single_run import trained_further

USUAL_POINTS = {1: 201, 2: 41}  # along each side of the grid, by the number of weights
LEAST_POINTS = 5
PATH_POINTS = 200
# Work is counted as weights times presentations.
INSTANT_WORK = 2e6
USUAL_WORK = 2e9  # this takes a few seconds
MOST_RETRAINING_WORK = USUAL_WORK / 10


@dataclass(frozen=True, eq=False, repr=False)
class Surface(Shown):
    """An error surface: the tss at many values of one or two weights. `Run.surface` returns this.

    `names` names the weights, and `axes` has the values that were tried for each. `tss` is indexed
    by the first weight, and then by the second. `path` shows where training took the weights from
    its start to its end, with a row for each point and a column for each weight.
    """

    names: list[str]
    axes: list[Floats]
    tss: Floats
    path: Floats
    whole: bool  # the net has no other weights

    @property
    def was_trained(self) -> bool:
        """True if the path goes anywhere."""
        return bool(np.ptp(self.path, axis=0).any())


def error_surface(
    model: Model, progress: Progress, names: Sequence[str], points: int | None, span: float | None
) -> Surface:
    """Return the surface over the named weights, or else over the two that have changed most.

    The grid has `points` along each side, and reaches `span` either side of the present weights.
    """
    patterns = model.need_patterns(with_targets=True)
    check_finite(model, progress.weights)
    tied_to = model.network.wiring.tied_to
    weight_count = len(tied_to)
    chosen = [find_weight(model, name) for name in one_or_more(names)]
    if not chosen:
        chosen = most_changed(model, progress)
    if len(chosen) > 2 or len(set(tied_to[chosen])) < len(chosen):
        raise PdpsimError("a surface takes one weight, or two different ones.", "--weight")
    points = points or usual_points(len(patterns) * weight_count, len(chosen))
    points = values.checked("points", values.whole(2), points)
    limits.check(points ** len(chosen), limits.SWEEP_RUNS, "points", "--points")
    path = training_path(model, progress)[:, chosen]
    axes = axes_around(path, points, span)
    tss = tss_over_grid(model, patterns, progress.weights, chosen, axes)
    chosen_names = [weight_name(model, index) for index in chosen]
    return Surface(chosen_names, axes, tss, path, whole=len(chosen) == weight_count)


def axes_around(path: Floats, points: int, span: float | None) -> list[Floats]:
    """Return each weight's values: within `span` of the path's end, or else all round the path."""
    if span is None:
        margins = np.maximum(1.0, np.ptp(path, axis=0) / 2)
        lows, highs = path.min(axis=0) - margins, path.max(axis=0) + margins
    else:
        span = values.checked("span", values.between(0, 1e100, without=0), span)
        lows, highs = path[-1] - span, path[-1] + span
    return [np.linspace(low, high, points) for low, high in zip(lows, highs, strict=True)]


def tss_over_grid(
    model: Model, patterns: Patterns, weights: Floats, chosen: list[int], axes: list[Floats]
) -> Floats:
    """Return the tss at each point of the grid, with an axis for each of the chosen weights.

    Each point is tested as a net of its own, and the engine takes many of those at once. Weights
    that are tied to a chosen one move with it.
    """
    tied_to = model.network.wiring.tied_to
    grid = np.column_stack([each.ravel() for each in np.meshgrid(*axes, indexing="ij")])
    job = Job(model.problem(patterns))
    batch_count = 1 + len(grid) * len(tied_to) // BATCH_VALUES
    tss_by_batch = []
    for batch in np.array_split(grid, batch_count):
        nets = np.tile(weights, (len(batch), 1))
        for index, column in zip(chosen, batch.T, strict=True):
            nets[:, tied_to == tied_to[index]] = column[:, None]
        tss_by_batch.append(record_pass(model, job, nets).tss)
    return np.concatenate(tss_by_batch).reshape([len(axis) for axis in axes])


def usual_points(work_per_point: int, dimensions: int) -> int:
    """Choose how many points to have along each side of the grid.

    The grid is fine if that is instant, half as fine if that takes seconds, and otherwise coarser.
    """
    finest = USUAL_POINTS[dimensions]
    if finest**dimensions * work_per_point <= INSTANT_WORK:
        return finest
    affordable = (USUAL_WORK / work_per_point) ** (1 / dimensions)
    return int(np.clip(affordable, LEAST_POINTS, finest // 2 + 1))


def most_changed(model: Model, progress: Progress) -> list[int]:
    """Return the indexes, in order, of the two weights that have moved furthest from their start.

    A group of tied weights counts as one.
    """
    network = model.network
    stands_for_itself = network.wiring.tied_to == np.arange(len(network.start))
    candidates = np.flatnonzero(model.exists & stands_for_itself)
    moved = abs(progress.weights - progress.snapshots[0])[candidates]
    return sorted(candidates[np.argsort(-moved, kind="stable")[:2]].tolist())


def training_path(model: Model, progress: Progress) -> Floats:
    """Return the weights at each snapshot and at the end, shaped (point, weight).

    A small run that has kept only its start is trained again to get snapshots. Those are used if
    it ends with the same weights.
    """
    snapshots = progress.snapshots
    work = progress.epochs * len(progress.weights) * len(model.need_patterns())
    if len(snapshots) == 1 and 0 < work < MOST_RETRAINING_WORK:
        every = 1 + progress.epochs // PATH_POINTS
        again = trained_further(model, fresh_start(model), progress.epochs, every)
        if np.array_equal(again.weights, progress.weights):
            snapshots = again.snapshots
    return np.array([*(snapshots[epoch] for epoch in sorted(snapshots)), progress.weights])
