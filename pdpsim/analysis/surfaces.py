"""tss over one or two weights. Each point of the grid is a run in the engine's lanes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.base.notebook import Shown
from pdpsim.engine import Job
from pdpsim.model.model import Model
from pdpsim.model.names import find_weight, weight_name
from pdpsim.model.overflow import check_finite
from pdpsim.spec import values
from pdpsim.testing.passes import BATCH_VALUES, one_or_more, test_nets
from pdpsim.training.progress import Progress, fresh_start
from pdpsim.training.single_run import trained_further

USUAL_POINTS = {1: 201, 2: 41}  # along each side, by the number of weights
INSTANT_WORK, USUAL_WORK = 2e6, 2e9  # weights times presentations
PATH_POINTS = 200


@dataclass(frozen=True, eq=False, repr=False)
class Surface(Shown):
    names: list[str]
    axes: list[Floats]
    tss: Floats  # indexed by the first weight, then by the second
    path: Floats  # (point, weight): where training went, from its start to its end
    whole: bool  # the net has no other weights

    @property
    def was_trained(self) -> bool:
        return bool(np.ptp(self.path, axis=0).any())


def error_surface(
    model: Model, progress: Progress, names: Sequence[str], points: int | None, span: float | None
) -> Surface:
    patterns = model.need_patterns(with_targets=True)
    check_finite(model, progress.weights)
    tied_to = model.network.wiring.tied_to
    chosen = [find_weight(model, name) for name in one_or_more(names)] or most_changed(
        model, progress
    )
    if len(chosen) > 2 or len(set(tied_to[chosen])) < len(chosen):
        raise PdpsimError("a surface takes one weight, or two different ones.", "--weight")
    points = points or usual_points(len(patterns) * len(tied_to), len(chosen))
    points = values.checked("points", values.whole(2), points)
    limits.check(points ** len(chosen), limits.SWEEP_RUNS, "points", "--points")
    path = training_path(model, progress)[:, chosen]
    if span is None:
        margins = np.maximum(1.0, np.ptp(path, axis=0) / 2)
        ends = zip(path.min(axis=0) - margins, path.max(axis=0) + margins, strict=True)
    else:
        span = values.checked("span", values.between(0, 1e100, without=0), span)
        ends = zip(path[-1] - span, path[-1] + span, strict=True)
    axes = [np.linspace(low, high, points) for low, high in ends]
    grid = np.column_stack([values.ravel() for values in np.meshgrid(*axes, indexing="ij")])
    job, found = Job(model.problem(patterns)), []
    for part in np.array_split(grid, 1 + len(grid) * len(tied_to) // BATCH_VALUES):
        weights = np.tile(progress.weights, (len(part), 1))
        for index, column in zip(chosen, part.T, strict=True):
            weights[:, tied_to == tied_to[index]] = column[:, None]
        found.append(test_nets(model, job, weights).tss)
    tss = np.concatenate(found).reshape([points] * len(chosen))
    return Surface(
        [weight_name(model, index) for index in chosen],
        axes,
        tss,
        path,
        len(chosen) == len(tied_to),
    )


def usual_points(work: int, dimensions: int) -> int:
    """Fine if that is instant, half as fine if it takes seconds, and coarser beyond."""
    finest = USUAL_POINTS[dimensions]
    if finest**dimensions * work <= INSTANT_WORK:
        return finest
    return int(np.clip((USUAL_WORK / work) ** (1 / dimensions), 5, finest // 2 + 1))


def most_changed(model: Model, progress: Progress) -> list[int]:
    network = model.network
    own = np.flatnonzero(
        network.exists & (network.wiring.tied_to == np.arange(len(network.exists)))
    )
    moved = abs(progress.weights - progress.snapshots[0])[own]
    return sorted(own[np.argsort(-moved, kind="stable")[:2]].tolist())


def training_path(model: Model, progress: Progress) -> Floats:
    """From the snapshots. With none, a small run is made again, and used if it ends the same."""
    snapshots = progress.snapshots
    work = progress.epochs * len(progress.weights) * len(model.need_patterns())
    if len(snapshots) == 1 and 0 < work < USUAL_WORK / 10:
        every = 1 + progress.epochs // PATH_POINTS
        again = trained_further(model, fresh_start(model), progress.epochs, every)
        snapshots = (
            again.snapshots if np.array_equal(again.weights, progress.weights) else snapshots
        )
    return np.array([*(snapshots[epoch] for epoch in sorted(snapshots)), progress.weights])
