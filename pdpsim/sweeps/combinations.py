"""The combinations of a sweep's settings, each with a run that is ready to train."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError
from pdpsim.model.curriculum import Phase, epoch_limit, heeds_seed
from pdpsim.model.defaults import with_training
from pdpsim.model.model import Model
from pdpsim.spec.overrides import PATTERN_KEYS
from pdpsim.spec.schema import Fold
from pdpsim.spec.to_yaml import plain
from pdpsim.sweeps.folds import check_phases_keep_the_fold
from pdpsim.training.carrying import with_best_checked
from pdpsim.training.cohort import cohort_of
from pdpsim.training.fingerprint import MENDED, fingerprint
from pdpsim.training.readiness import check_phases
from pdpsim.training.run_state import keeping_links
from pdpsim.training.unused_keys import idle_keys, warn_of_idle_keys

DATA_KEYS = (*PATTERN_KEYS, "holdout", "holdout_seed", "scale", "columns")  # they shape patterns
MOST_PATTERN_VALUES = 2 * limits.KEPT_VALUES


@dataclass(frozen=True, eq=False)
class Combination:
    """One value for each of a sweep's varied keys, and a run that has those settings.

    In a sweep with folds, the same settings have a combination for each fold.
    """

    settings: dict[str, Any]
    run: Run  # ready to train; it is lightened, as there may be thousands
    is_random: bool  # different seeds can give different runs
    fold: Fold | None = None

    @property
    def overrides(self) -> dict[str, Any]:
        """All that sets its run apart from the one that the sweep began with."""
        return self.settings | holdout_for(self.fold)

    @property
    def fold_cell(self) -> dict[str, int]:
        """The fold's number under its heading, for a run's row. It is empty with no folds."""
        return {"fold": self.fold.number} if self.fold else {}

    @property
    def model(self) -> Model:
        return self.run.model

    @property
    def phases(self) -> list[Phase]:
        return self.run.phases_ahead

    @property
    def epoch_limit(self) -> int:
        return epoch_limit(self.phases)

    @property
    def label(self) -> object:
        """What the fingerprint must hold, besides the phases.

        Two kinds of experiment that pdpsim 0.2.0 got wrong are marked, to set its rows apart.
        """
        last = self.phases[-1].model
        if last.experiment.tests:  # their scores are in a run's row
            return self.start_label, last.experiment.digest_of_tests(last.scaling)
        settles_on_sentences = last.spec.settles_at_random and last.coding.is_sentences
        if settles_on_sentences and last.held_out:
            return self.start_label, MENDED
        if self.run.progress.best and self.phases[0].lesions:
            return self.start_label, MENDED
        return self.start_label

    @property
    def start_label(self) -> object:
        """The settings; and, if the runs go on from a trained one, its epochs and its digest."""
        if self.run.progress.is_as_drawn:
            return self.settings
        start = cohort_of(self.run.progress, self.model)
        start = with_best_checked(start, self.model, will_train=np.array([True]))
        arrays = [start.latest, start.weights]
        arrays += [start.state[name] for name in sorted(start.state)]
        digest = hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()
        return self.settings, self.run.epochs, digest

    @cached_property
    def fingerprint(self) -> str:
        """A short name that differs if anything does that could change a run, but for the seed."""
        return fingerprint(self.phases, self.label)

    @property
    def accepted_fingerprints(self) -> set[str]:
        """The fingerprint, and those that it was before the changelog's steps for upgrading.

        A rate that the spec gives may have been its default, and `settled_within` may have been
        divided by `dt`.
        """
        model = self.model
        label = self.label
        by_default = replace(model, spec=with_training(model.spec, lrate=None), known_lrate=None)
        has_default_lrate = model.training.scale == "none" and by_default.lrate == model.lrate
        old_lrate = None if has_default_lrate else model.lrate
        old_phases = [with_settled_within_per_cycle(phase) for phase in self.phases]
        return {
            self.fingerprint,
            fingerprint(self.phases, label, lrate=old_lrate),
            fingerprint(old_phases, label),
        }


def with_settled_within_per_cycle(phase: Phase) -> Phase:
    """Return a phase whose `settled_within` is multiplied by `dt`, as older specs gave it."""
    model = phase.model
    settling = model.spec.settling
    if settling is None:
        return phase
    within = float(f"{settling.settled_within * settling.dt:.12g}")  # as it would have been typed
    spec = replace(model.spec, settling=replace(settling, settled_within=within))
    return phase._replace(model=replace(model, spec=spec))


def holdout_for(fold: Fold | None) -> dict[str, str]:
    """Return the override that holds out a fold, if there is one."""
    return {"holdout": str(fold)} if fold else {}


def has_only_tests(phases: Sequence[Phase]) -> bool:
    """True if there are no epochs to train, nor any patterns that would give a final tss."""
    model = phases[0].model
    return len(phases) == 1 and not epoch_limit(phases) and not model.has_error(model.patterns)


def make_combinations(
    run: Run,
    all_settings: Iterable[dict[str, Any]],
    fold_count: int,
    folds_where: str,
    has_tests: bool,
) -> list[Combination]:
    """Change a run by each of these settings in turn, and check that each result can be trained.

    Combinations that differ in nothing that shapes their patterns share one copy of them.
    """
    run = run.changed(keeping_links(run))
    folds: list[Fold | None] = [None]
    if fold_count:
        folds = [Fold(number, fold_count) for number in range(1, fold_count + 1)]
    combinations = []
    idle = []
    bases: dict[str, Run] = {}  # by `sharing_key`: a run that has the patterns already
    pattern_sizes: dict[int, int] = {}  # by the id of each set of patterns that is in memory
    for settings, fold in product(all_settings, folds):
        with settings_named_in_errors(settings), folds_named_in_errors(folds_where):
            changed = changed_run(run, settings, fold, bases)
            ready = changed.with_holdout_taken()
            if not (has_tests and has_only_tests(ready.phases_ahead)):
                check_phases(ready.phases_ahead)
            if fold:
                check_phases_keep_the_fold(ready.phases_ahead)
        bases.setdefault(sharing_key(settings | holdout_for(fold)), ready.lightened())
        idle.append(idle_keys(changed) if epoch_limit(ready.phases_ahead) or not has_tests else {})

        sizes = sizes_by_id(ready.model)
        pattern_sizes |= sizes
        size = sum(pattern_sizes.values())
        limits.check(size, MOST_PATTERN_VALUES, "values in all the patterns", "--vary")
        if fold:  # each has its own copy of the patterns, so the first shows what all will need
            size = fold.total * sum(sizes.values())
            what = "values in the patterns of all the folds"
            limits.check(size, MOST_PATTERN_VALUES, what, folds_where, "Use fewer folds.")

        lightened = ready.lightened()
        is_random = heeds_seed(ready.phases_ahead, run.progress.is_as_drawn)
        combinations.append(Combination(shown_settings(settings), lightened, is_random, fold))
    warn_of_idle_keys(idle)
    return combinations


def sizes_by_id(model: Model) -> dict[int, int]:
    """Return how many values each of a model's sets of patterns has, by the set's id."""
    sets = [patterns for patterns in (model.patterns, model.held_out) if patterns]
    return {id(patterns): patterns.inputs.size + patterns.targets.size for patterns in sets}


def changed_run(
    run: Run, settings: dict[str, Any], fold: Fold | None, bases: dict[str, Run]
) -> Run:
    """Return a run with these settings and this fold, from one that has its patterns if any does.

    `bases` has such runs by `sharing_key`, and may gain one.
    """
    key = sharing_key(settings | holdout_for(fold))
    if key not in bases and not run.progress.is_as_drawn:
        # A trained run's base takes only the data keys. Otherwise one combination's settings could
        # alter the weights that the others start from.
        bases[key] = run.changed(data_settings(settings)).with_holdout_taken()
    if key in bases:
        return bases[key].changed(other_settings(settings))
    if fold and fold.number > 1:  # the first fold has read the file
        first_key = sharing_key(settings | holdout_for(fold._replace(number=1)))
        return bases[first_key].changed(other_settings(settings) | holdout_for(fold))
    return run.changed(settings | holdout_for(fold))


def shown_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Return settings as tables and files show them: patterns as text, others as plain values."""
    return {
        key: str(value) if key in PATTERN_KEYS else plain(value) for key, value in settings.items()
    }


def data_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Return the settings that shape the patterns."""
    return {key: value for key, value in settings.items() if key.partition(".")[0] in DATA_KEYS}


def other_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Return the settings that do not shape the patterns."""
    of_data = data_settings(settings)
    return {key: value for key, value in settings.items() if key not in of_data}


def sharing_key(settings: dict[str, Any]) -> str:
    """Return text that is equal for combinations that can be made by changing one and the same run.

    They must have the same patterns. They must have the same optimizer too, because a change of
    optimizer drops keys from the spec, which another optimizer would miss.
    """
    deciding = list(data_settings(settings).values())
    deciding += [value for key, value in settings.items() if key.endswith("optimizer")]
    # A value may be an array, whose repr leaves parts out, so most are compared by identity.
    return repr([value if isinstance(value, str | float) else id(value) for value in deciding])


@contextmanager
def folds_named_in_errors(folds_where: str) -> Iterator[None]:
    """Make an error point to where any folds were given, and not to the holdout that they set."""
    try:
        yield
    except PdpsimError as error:
        if not folds_where or error.where != "--holdout":
            raise
        raise PdpsimError(error.complaint, folds_where) from None


@contextmanager
def settings_named_in_errors(settings: dict[str, Any]) -> Iterator[None]:
    """Make an error point to these settings, as in `with momentum=1`, and not to an option."""
    try:
        yield
    except PdpsimError as error:
        if not settings:
            raise
        listing = ", ".join(f"{key}={value}" for key, value in settings.items())
        without_option = re.sub(r"^--[^:]*: ", "", error.message)
        raise PdpsimError(without_option, f"with {listing}") from None
