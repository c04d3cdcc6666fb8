"""What a changed model can take over from the one before it, so that no work is done twice.

It is by this that the combinations of a sweep read their file once, and share one copy of it.
"""

from pdpsim.data.coding import Expected
from pdpsim.engine import OUTPUT
from pdpsim.model.dataset import Dataset
from pdpsim.model.experiment import SECTIONS, Experiment
from pdpsim.model.model import Model
from pdpsim.spec.document import Document
from pdpsim.spec.schema import Spec

STOPPING_KEYS = {"epochs", "ecrit", "tolerance"}


def patterns_already_read(
    old: Model | None, document: Document, expected: Expected, overridden_keys: set[str]
) -> Dataset:
    """Return the sets that `old` read, and that reading `document` would only give again."""
    if old is None or old.read_for != expected:
        return Dataset()

    def has_same_source(key: str) -> bool:
        return key not in overridden_keys and document.origin(key) == old.document.origin(key)

    if not has_same_source("patterns"):  # the held-out patterns are read as these are
        return Dataset()
    if not has_same_source("test_patterns"):
        return Dataset(old.as_read.patterns)
    return old.as_read


def holdout_still_wins(old: Model | None, spec: Spec, overridden_keys: set[str]) -> bool:
    """True if a holdout still takes the place of any `test_patterns`, which need not be read."""
    if old is None or "test_patterns" in overridden_keys:
        return False
    return old.data.is_split and bool(spec.training.holdout)


def dataset_already_prepared(old: Model | None, as_read: Dataset, spec: Spec) -> Dataset | None:
    """Return the dataset of `old`, if it was prepared from the same patterns in the same way."""
    if old is None or old.read_for is None:
        return None
    if as_read.patterns is not old.as_read.patterns or as_read.held_out is not old.as_read.held_out:
        return None
    if what_preparing_depends_on(spec) != what_preparing_depends_on(old.spec):
        return None
    return old.data


def what_preparing_depends_on(spec: Spec) -> object:
    """Return the parts of a spec that affect how its patterns are split, filled in and scaled."""
    training = spec.training
    output_units = [layer.activation for layer in spec.having(OUTPUT)]
    holdout = (training.holdout, training.holdout_seed)
    return holdout, training.scale, spec.columns.missing, output_units


def experiment_already_read(
    old: Model | None, new: Model, overridden_keys: set[str]
) -> Experiment | None:
    """Return the tests and conditions of `old`, if reading those of `new` would give them again."""
    if old is None or any(key.partition(".")[0] in SECTIONS for key in overridden_keys):
        return None
    if new.document.is_filled_in or old.expected == new.expected:
        return old.experiment
    return None


def lrate_still_valid(old: Model | None, overridden_keys: set[str]) -> float | None:
    """Return the default lrate that `old` was saved with, unless these keys could change it."""
    if old and overridden_keys <= STOPPING_KEYS:
        return old.known_lrate
    return None
