"""How far a model has been trained: all that is needed to go on exactly."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from pdpsim.array_types import Floats
from pdpsim.data.patterns import Patterns
from pdpsim.engine import FIRST_NAMED_SERIES, OPTIMIZERS, Job, Problem, Runs, shared_settings
from pdpsim.errors import PdpsimError
from pdpsim.simulation.learnable import learning_weights
from pdpsim.simulation.model import Model, check_same_shape

UNTRAINED, INTERRUPTED, LIMIT = "untrained", "interrupted", "limit"
HELD_ELSEWHERE = ("weights", "best_weights", "best_tss")  # in a Progress, and not in its `state`
MOST_KEPT_JOB_VALUES = 5_000_000

last_job: dict[object, Job] = {}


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


class PhaseRun(NamedTuple):
    name: str
    epochs: int  # its own
    status: str
    until: int  # the run's count of epochs at its end
    final_tss: float | None
    patterns: str  # their source
    lesions: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Progress:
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

    @property
    def named_series(self) -> dict[str, Floats]:
        return dict(zip(self.set_names, self.history.T[FIRST_NAMED_SERIES:], strict=False))

    def series(self, index: int) -> Floats | None:
        """A column of the history, if it was ever kept."""
        kept = self.history[:, index:][:, :1]
        return None if np.isnan(kept).all() else kept[:, 0]


def fresh_start(model: Model) -> Progress:
    seeds = np.array([model.training.seed])
    weights = model.network.start_weights(seeds, model.training.init_range)[0]
    return Progress(weights, {}, np.empty((0, 1)), {0: weights})


def rewound(model: Model, progress: Progress, epoch: int) -> Progress:
    """Back at a snapshot, which holds only weights. Lesions that were made by then still last."""
    weights, state = progress.snapshots[epoch].copy(), {}
    lesioned_after = min((p.until - p.epochs for p in progress.phases if p.lesions), default=0)
    if "intact" in progress.state and epoch > lesioned_after:
        state["intact"] = np.where(weights == 0, progress.state["intact"], 1.0)
    return replace(
        fresh_start(model),
        weights=weights,
        state=state,
        history=progress.history[:epoch],
        snapshots={each: kept for each, kept in progress.snapshots.items() if each <= epoch},
        status=LIMIT if epoch else UNTRAINED,
        since=min(epoch, progress.since),
        earlier_sets=tuple(s._replace(until=min(epoch, s.until)) for s in progress.earlier_sets),
        set_names=progress.set_names,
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


def set_names_of(model: Model, earlier: tuple[str, ...] = ()) -> tuple[str, ...]:
    own = (each.name for each in (model.test_patterns.sets if model.test_patterns else ()))
    return tuple(dict.fromkeys((*earlier, *own)))


def training_problem(
    model: Model, names: tuple[str, ...], lesioned: bool, **purpose: bool
) -> Problem:
    """With its held-out patterns. `names` are those of the history's named series."""
    sets = model.test_patterns.sets if model.test_patterns else ()
    series = tuple((each.size, FIRST_NAMED_SERIES + names.index(each.name)) for each in sets)
    return model.problem(
        model.need_patterns(),
        model.test_patterns,
        held_out_sets=series,
        lesioned=lesioned,
        **purpose,
    )


def training_job(model: Model, names: tuple[str, ...], lesioned: bool, gcor: bool) -> Job:
    """A script may train an epoch at a time, so the last job is kept, unless it is large."""
    shared = shared_settings(model.settings) | {"epochs": None}
    key = model.data, model.network, repr(shared), names, lesioned, gcor
    if (job := last_job.get(key)) is None:
        last_job.clear()
        job = Job(training_problem(model, names, lesioned, tracks_gcor=gcor))
        if job.patterns.size + job.plan.weight_count <= MOST_KEPT_JOB_VALUES:
            last_job[key] = job
    return job


def one_run(model: Model, job: Job, progress: Progress) -> Runs:
    runs = job.new_runs(1)
    runs.set(0, model.settings)
    runs.seeds[0] = model.training.seed
    go_on_from(progress, runs, 0)
    return runs


def go_on_from(progress: Progress, runs: Runs, rows: Any) -> None:
    runs.epochs[rows] = progress.epochs
    runs.set(rows, progress.state | {"weights": progress.latest})
    if progress.best:
        runs.set(rows, {"best_weights": progress.weights, "best_tss": progress.best.test_tss})


def state_of(runs: Runs) -> dict[str, Floats]:
    """Of the first run, less what Progress holds under other names."""
    return {name: values for name, values in runs.lasting(0).items() if name not in HELD_ELSEWHERE}


def same(a: Patterns | None, b: Patterns | None) -> bool:
    return a is b or (a is not None and b is not None and a.digest == b.digest)


def is_newly_split(old: Model, new: Model) -> bool:
    """Does the new model hold out patterns that the old one trains on?"""
    is_same_set = same(new.patterns, old.patterns)
    return new.data.is_split and not is_same_set and same(new.data.given.patterns, old.patterns)


def carried_over(progress: Progress, old: Model, new: Model) -> Progress:
    """The same weights under other settings or patterns."""
    if new is old:
        return progress
    check_same_shape(old, new, "Add --restart, to train it afresh.")
    is_same_set = same(new.patterns, old.patterns)
    if is_newly_split(old, new) and progress.epochs > progress.since:
        message = "this net has trained on all these patterns, so none can now be held out."
        raise PdpsimError(f"{message} Train its spec afresh, with the holdout.", new.name)
    weights = carried_weights(progress.weights, old, new)
    stays_best = np.array_equal(weights, progress.weights)
    earlier = progress.earlier_sets
    is_same_pair = is_same_set and same(new.test_patterns, old.test_patterns)
    if not is_same_pair and progress.epochs > progress.held_out_since:
        earlier += (Sizes(progress.epochs, len(old.patterns or ()), len(old.test_patterns or ())),)
    return replace(
        progress,
        earlier_sets=earlier,
        since=progress.since if is_same_set else progress.epochs,
        best=progress.best if stays_best else None,
        weights=weights,
        state=carried_state(progress.state, old, new),
        final_tss=None,
    )


def carried_weights(weights: Floats, old: Model, new: Model) -> Floats:
    """Of one run, or of many. Start values and ties that are new take effect."""
    start, tied_to = new.network.start, new.network.wiring.tied_to
    is_new = ~np.isnan(start) & (start != old.network.start)
    weights = np.where(is_new, start, weights)
    is_retied = is_new.any() or not np.array_equal(tied_to, old.network.wiring.tied_to)
    return weights[..., tied_to] if is_retied else weights


def carried_state(state: dict[str, Floats], old: Model, new: Model) -> dict[str, Floats]:
    """Of one run, or of many."""
    state, learns = dict(state), learning_weights(new.spec, new.network)
    if new.patterns is not old.patterns or new.training.rule != old.training.rule:
        state.pop("ceiling", None)  # tss may now be of quite another size
    for name, start in OPTIMIZERS[old.training.optimizer].memory.items():
        if new.training.optimizer != old.training.optimizer:
            state.pop(name, None)
        elif name in state and state[name].ndim == state["change"].ndim:
            # Momentum must not carry on a weight that is now frozen, nor part two that are tied.
            state[name] = np.where(learns, state[name], start)[..., new.network.wiring.tied_to]
    return state
