"""How far one run has been trained: all that is needed to go on exactly."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.data.patterns import Patterns
from pdpsim.data.trained_rows import NO_ROWS, TrainedRows
from pdpsim.engine import FIRST_NAMED_SERIES
from pdpsim.model.model import Model

# The statuses that a run may have, besides the engine's `diverged`.
UNTRAINED = "untrained"
INTERRUPTED = "interrupted"
LIMIT = "limit"
SOLVED = "solved"


class Best(NamedTuple):
    """The epoch with the least held-out tss so far, in a run under `keep: best`."""

    epoch: int
    test_tss: float
    latest: Floats  # the weights of the last epoch
    since: int  # it is the best of the epochs after this one
    sets: str  # the digests of the patterns that it was trained and chosen on
    is_outdated: bool = False  # the settings have changed, so that it would score otherwise now


class Sizes(NamedTuple):
    """How many training and held-out patterns were in use, up to an epoch at which they changed."""

    until: int
    training: int
    held_out: int


class PhaseRun(NamedTuple):
    """The record of how one named phase went."""

    name: str
    epochs: int  # its own
    status: str
    until: int  # the run's count of epochs at its end
    final_tss: float | None
    patterns: str  # their source
    lesions: tuple[str, ...]


class Stretch(NamedTuple):
    """The model that a run was trained under, up to an epoch. Its snapshots belong with it."""

    until: int
    model: Model | None  # None if the run was saved in a format that did not keep it


@dataclass(frozen=True, eq=False, repr=False)
class Progress:
    """One run's weights, the rest of its state, and the history of its training."""

    weights: Floats
    state: dict[str, Floats]  # the engine's other lasting pieces; an absent one is at its start
    history: Floats  # (epoch, series): tss; then, if kept, held-out tss, gcor and each set's tss
    snapshots: dict[int, Floats] = field(default_factory=dict)
    status: str = UNTRAINED
    final_tss: float | None = None  # None until `judged` has made a clean pass and set `status`
    since: int = 0  # the epochs that were run before the present patterns came
    best: Best | None = None  # under `keep: best`, where `weights` are the best so far
    earlier_sets: tuple[Sizes, ...] = ()
    set_names: tuple[str, ...] = ()  # of the test sets whose tss follows gcor in the history
    phases: tuple[PhaseRun, ...] = ()
    stretches: tuple[Stretch, ...] = ()  # the last one, and those that have a snapshot
    trained_rows: TrainedRows = NO_ROWS

    def __post_init__(self) -> None:
        # The engine keeps weights laid out from one test to the next, if they cannot change.
        if not self.weights.flags.owndata:
            own = self.weights.copy()
            if self.weights is self.snapshots.get(0):  # see `is_as_drawn`
                vars(self)["snapshots"] = self.snapshots | {0: own}
            vars(self)["weights"] = own
        self.weights.flags.writeable = False

    @property
    def is_as_drawn(self) -> bool:
        """True if the weights are still the seed's, so that new settings may draw them again."""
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

    @property
    def named_series(self) -> dict[str, Floats]:
        """The tss of each named test set, by epoch."""
        return dict(zip(self.set_names, self.history.T[FIRST_NAMED_SERIES:], strict=False))

    def series(self, index: int) -> Floats | None:
        """Return a column of the history, or None if it was never kept."""
        if index >= self.history.shape[1] or np.isnan(self.history[:, index]).all():
            return None
        return self.history[:, index]


def fresh_start(model: Model) -> Progress:
    """Return the progress of an untrained run, with the weights that its seed gives."""
    seeds = np.array([model.training.seed])
    return start_at(model.network.start_weights(seeds, model.training.init_range)[0])


def start_at(weights: Floats) -> Progress:
    """Return the progress of an untrained run that has these weights."""
    return Progress(weights, {}, np.empty((0, 1)), {0: weights})


def rewound(progress: Progress, epoch: int) -> Progress:
    """Return the progress at a snapshot, which holds only weights. Lesions made by then last."""
    weights = progress.snapshots[epoch].copy()
    state = {}
    if "intact" in progress.state and epoch > epochs_before_lesion(progress):
        # A weight that was not 0 then had not been cut yet.
        state["intact"] = np.where(weights == 0, progress.state["intact"], 1.0)
    earlier_sets = tuple(each for each in progress.earlier_sets if each.until < epoch)
    since = progress.since
    if since >= epoch:  # the patterns of that time came when a set last changed before it
        since = earlier_sets[-1].until if earlier_sets else 0
    return Progress(
        weights=weights,
        state=state,
        history=progress.history[:epoch],
        snapshots={each: kept for each, kept in progress.snapshots.items() if each <= epoch},
        status=LIMIT if epoch else UNTRAINED,
        since=since,
        earlier_sets=earlier_sets,
        set_names=progress.set_names,
        phases=phases_until(progress.phases, epoch),
        stretches=stretches_until(progress.stretches, epoch),
        trained_rows=progress.trained_rows if epoch else NO_ROWS,
    )


def epochs_before_lesion(progress: Progress) -> int:
    """Return how many epochs came before the first phase with a lesion; 0 if none has one."""
    starts = [phase.until - phase.epochs for phase in progress.phases if phase.lesions]
    return min(starts, default=0)


def stretches_until(stretches: tuple[Stretch, ...], epoch: int) -> tuple[Stretch, ...]:
    """Return the stretches up to the one that holds an epoch, which is cut off there."""
    for index, stretch in enumerate(stretches):
        if stretch.until >= epoch:
            return (*stretches[:index], stretch._replace(until=epoch))
    return stretches


def phases_until(phases: tuple[PhaseRun, ...], epoch: int) -> tuple[PhaseRun, ...]:
    """Return the phases that had begun before an epoch, with the last one cut off there."""
    begun = [phase for phase in phases if phase.until - phase.epochs < epoch]
    if begun and (excess := begun[-1].until - epoch) > 0:
        epochs = begun[-1].epochs - excess
        begun[-1] = begun[-1]._replace(epochs=epochs, until=epoch, status=LIMIT, final_tss=None)
    return tuple(begun)


def with_change_noted(progress: Progress, old: Model, new: Model) -> Progress:
    """Note when the training or the held-out patterns changed, for curves and diagnoses."""
    trains_on_same = are_same_patterns(new.patterns, old.patterns)
    if trains_on_same and are_same_patterns(new.held_out, old.held_out):
        return progress
    earlier = progress.earlier_sets
    if progress.epochs > progress.held_out_since:
        earlier += (Sizes(progress.epochs, len(old.patterns or ()), len(old.held_out or ())),)
    since = progress.since if trains_on_same else progress.epochs
    return replace(progress, earlier_sets=earlier, since=since)


def are_same_patterns(a: Patterns | None, b: Patterns | None) -> bool:
    """True if two sets of patterns hold the same values, or are both absent."""
    return a is b or (a is not None and b is not None and a.digest == b.digest)
