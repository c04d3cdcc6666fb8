"""Runs of one net that train side by side. A single run is a cohort of one."""

from dataclasses import dataclass, fields, replace

import numpy as np

from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.model.model import Model
from pdpsim.training.progress import Best, Progress


@dataclass(frozen=True, eq=False, repr=False)
class Cohort:
    """The state of some runs of one net. Every array has a row for each run."""

    first_rows: Ints  # of these runs, before any others dropped out
    combinations: Ints  # which of a sweep's combinations of settings each one has
    seeds: Ints
    epochs: Ints
    weights: Floats  # the best so far, in a run that has a best; else the same as `latest`
    latest: Floats  # the weights of the last epoch
    state: dict[str, Floats]  # the engine's other lasting pieces; an absent one is at its start
    # These are the fields of a Best. A run that has none has a `best_tss` of inf.
    best_tss: Floats
    best_epochs: Ints
    best_since: Ints
    is_outdated: Flags
    best_sets: str = ""

    def __len__(self) -> int:
        return len(self.seeds)

    @property
    def has_best(self) -> Flags:
        return np.isfinite(self.best_tss)

    def part(self, rows: Flags | Ints) -> "Cohort":
        """Return the cohort of these runs alone."""
        arrays = {name: getattr(self, name)[rows] for name in ARRAYS}
        state = {name: values[rows] for name, values in self.state.items()}
        return Cohort(**arrays, state=state, best_sets=self.best_sets)

    def forgetting_best(self, forgets: Flags, weights: Floats) -> "Cohort":
        """Return the cohort in which the chosen runs have no best, and go on from `weights`."""
        if not forgets.any():
            return self
        return replace(
            self,
            weights=np.where(forgets[:, None], weights, self.weights),
            latest=np.where(forgets[:, None], weights, self.latest),
            best_tss=np.where(forgets, np.inf, self.best_tss),
            is_outdated=self.is_outdated & ~forgets,
        )

    def best_of(self, row: int) -> Best | None:
        """Return one run's best epoch so far, or None if it has none."""
        if self.best_tss[row] == np.inf:
            return None
        return Best(
            epoch=int(self.best_epochs[row]),
            test_tss=float(self.best_tss[row]),
            latest=self.latest[row].copy(),
            since=int(self.best_since[row]),
            sets=self.best_sets,
            is_outdated=bool(self.is_outdated[row]),
        )

    def state_of(self, row: int) -> dict[str, Floats]:
        """Return a copy of one run's state."""
        return {name: np.array(values[row]) for name, values in self.state.items()}


ARRAYS = [each.name for each in fields(Cohort) if each.name not in ("state", "best_sets")]


def cohort_of(progress: Progress, model: Model, seeds: Ints | None = None) -> Cohort:
    """Return runs that all go on from this progress: one with its seed, or one for each seed."""
    own_seed = model.training.seed
    if seeds is None:
        seeds = np.array([own_seed])
    best = progress.best or Best(
        epoch=0, test_tss=np.inf, latest=progress.weights, since=0, sets=""
    )

    def repeated(values: Floats | float) -> Floats:
        return np.asarray(values)[None].repeat(len(seeds), axis=0)

    is_outdated = np.full(len(seeds), best.is_outdated)
    if progress.best and model.spec.settles_at_random:  # another seed would give it another score
        is_outdated |= seeds != own_seed
    return Cohort(
        first_rows=np.arange(len(seeds)),
        combinations=np.zeros_like(seeds),
        seeds=seeds,
        epochs=np.full(len(seeds), progress.epochs),
        weights=repeated(progress.weights),
        latest=repeated(best.latest),
        state={name: repeated(values) for name, values in progress.state.items()},
        best_tss=repeated(best.test_tss),
        best_epochs=np.full(len(seeds), best.epoch),
        best_since=np.full(len(seeds), best.since),
        is_outdated=is_outdated,
        best_sets=best.sets,
    )
