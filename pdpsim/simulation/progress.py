"""How far a model has been trained: all that is needed to go on exactly."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from pdpsim.data.patterns import Patterns
from pdpsim.engine.job import Batch, Job
from pdpsim.engine.packs import Floats
from pdpsim.engine.records import BEST_TSS, CEILING, CONTEXT, EPOCH, SEED
from pdpsim.errors import PdpsimError
from pdpsim.simulation.learnable import learning_weights
from pdpsim.simulation.model import Model

UNTRAINED, INTERRUPTED, LIMIT = "untrained", "interrupted", "limit"


class Best(NamedTuple):
    epoch: int
    test_tss: float
    latest: Floats  # the weights of the last epoch
    among: int  # it is the best of the epochs after this one
    sets: str  # the digests of the patterns that it was trained and chosen on


class Sizes(NamedTuple):
    """Of the sets of patterns that were in use until an epoch."""

    until: int
    training: int
    held_out: int


@dataclass(frozen=True, eq=False)
class Progress:
    weights: Floats
    change: Floats  # the last one, for momentum
    context: Floats
    previous_gradient: Floats  # empty unless gcor is tracked
    history: Floats  # (epoch, series): tss; then held-out tss and gcor, if either was ever kept
    snapshots: dict[int, Floats] = field(default_factory=dict)
    status: str = UNTRAINED
    ceiling: float = np.inf  # tss this high is divergence; the first epoch sets it
    final_tss: float | None = (
        None  # None until a clean pass has been made, which `status` awaits too
    )
    since: int = 0  # the epochs that were run before the present patterns came
    best: Best | None = None  # under `keep: best`, where `weights` are the best so far
    earlier_sets: tuple[Sizes, ...] = ()

    @property
    def is_as_drawn(self) -> bool:
        """Then other settings draw the weights afresh."""
        return self.status == UNTRAINED and self.weights is self.snapshots[0]

    @property
    def latest(self) -> Floats:
        """The weights that training goes on from."""
        return self.best.latest if self.best else self.weights

    @property
    def held_out_since(self) -> int:
        """The epochs that were run before both of the present sets were in use."""
        return self.earlier_sets[-1].until if self.earlier_sets else 0

    @property
    def epochs(self) -> int:
        return len(self.history)


def fresh_start(model: Model) -> Progress:
    seeds = np.array([model.training.seed])
    weights = model.network.start_weights(seeds, model.training.init_range)[0]
    context = [layer.start for layer in model.spec.having(CONTEXT) for _ in range(layer.size)]
    return Progress(
        weights,
        np.zeros_like(weights),
        np.array(context),
        np.empty(0),
        np.empty((0, 1)),
        {0: weights},
    )


def rewound(model: Model, progress: Progress, epoch: int) -> Progress:
    """Back at a snapshot, which holds only weights."""
    return replace(
        fresh_start(model),
        weights=progress.snapshots[epoch].copy(),
        history=progress.history[:epoch],
        snapshots={each: kept for each, kept in progress.snapshots.items() if each <= epoch},
        status=LIMIT if epoch else UNTRAINED,
        since=min(epoch, progress.since),
        earlier_sets=tuple(s._replace(until=min(epoch, s.until)) for s in progress.earlier_sets),
    )


def digests(model: Model) -> str:
    return " ".join(p.digest.hex() if p else "" for p in (model.patterns, model.test_patterns))


def going_on(model: Model, progress: Progress) -> Progress:
    """With the same patterns, from the last epoch. With others, from the weights that were kept."""
    if not progress.best or progress.best.sets != digests(model):
        return replace(progress, best=None)
    if model.training.keep == "best":
        return progress
    return replace(progress, weights=progress.latest, best=None)


def seated(model: Model, job: Job, progress: Progress) -> Batch:
    """A batch of this one run."""
    batch = job.new_batch(1)
    model.set_dials(batch)
    batch.counters[0, SEED] = model.training.seed
    seat(batch, 0, progress)
    return batch


def seat(batch: Batch, rows: Any, progress: Progress) -> None:
    """Have these runs of a batch go on from `progress`."""
    batch.counters[rows, EPOCH], batch.dials[rows, CEILING] = progress.epochs, progress.ceiling
    batch.weights[rows], batch.change[rows] = progress.latest, progress.change
    if progress.best and batch.best.size:
        batch.best[rows], batch.dials[rows, BEST_TSS] = progress.weights, progress.best.test_tss
    batch.context[rows] = progress.context
    if batch.previous_gradient.shape[1] == progress.previous_gradient.size:
        batch.previous_gradient[rows] = progress.previous_gradient


def same(a: Patterns | None, b: Patterns | None) -> bool:
    return a is b or (a is not None and b is not None and a.digest == b.digest)


def carried_over(progress: Progress, old: Model, new: Model) -> Progress:
    """The same weights under other settings or patterns."""
    if new is old:
        return progress
    if new.network.blocks != old.network.blocks or len(fresh_start(new).context) != len(
        progress.context
    ):
        message = "the layers and connections of a trained net cannot change."
        raise PdpsimError(f"{message} Add --restart, to train it afresh.", new.name)
    is_same_set = same(new.patterns, old.patterns)
    newly_split = (
        new.data.is_split and not is_same_set and same(new.data.given.patterns, old.patterns)
    )
    if newly_split and progress.epochs > progress.since:
        message = "this net has trained on all these patterns, so none can now be held out."
        raise PdpsimError(f"{message} Train its spec afresh, with the holdout.", new.name)
    start = new.network.start
    newly_set = ~np.isnan(start) & (start != old.network.start)
    weights = np.where(newly_set, start, progress.weights)
    tied_to = new.network.wiring.tied_to
    change = np.where(learning_weights(new.spec, new.network), progress.change, 0.0)
    alike = new.patterns is old.patterns and new.training.rule == old.training.rule
    ceiling = progress.ceiling if alike else np.inf
    stays_best = np.array_equal(weights[tied_to], progress.weights)
    earlier = progress.earlier_sets
    is_same_pair = is_same_set and same(new.test_patterns, old.test_patterns)
    if not is_same_pair and progress.epochs > progress.held_out_since:
        earlier += (Sizes(progress.epochs, len(old.patterns or ()), len(old.test_patterns or ())),)
    return replace(
        progress,
        earlier_sets=earlier,
        since=progress.since if is_same_set else progress.epochs,
        best=progress.best if stays_best else None,
        weights=weights[tied_to],
        change=change[tied_to],
        ceiling=ceiling,
        final_tss=None,
    )
