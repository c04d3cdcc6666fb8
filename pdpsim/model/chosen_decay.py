"""Telling a decay that pdpsim chose from one that a user gave, and keeping it right afterwards."""

from pdpsim.model.default_decay import auto_decay
from pdpsim.model.defaults import auto_decay_obstacle
from pdpsim.model.model import Model
from pdpsim.spec.document import Document
from pdpsim.spec.from_document import read_spec


def updates_in_epoch(model: Model) -> float:
    patterns = model.need_patterns()
    return model.training.updates(len(patterns), patterns.sequence_count)


def has_auto_decay(model: Model) -> bool:
    """True if a table's decay is the one that `weight_decay: auto` gives for its patterns.

    This goes by the number, since a saved run does not know who chose its settings.
    """
    if not model.is_of_measurements or auto_decay_obstacle(model.spec, model.patterns):
        return False
    chosen = auto_decay(model.spec, model.data.noise, updates_in_epoch(model))
    return model.training.weight_decay == chosen


def with_decay_for_update(document: Document, keys: set[str], old: Model | None) -> Document:
    """Spread a chosen decay over the updates anew, if `keys` give a trained net another `update`.

    The decay acts at each update. One that was chosen for a single update in an epoch would wipe
    out the weights if it came after every pattern.
    """
    if "update" not in keys or "weight_decay" in keys:
        return document
    if not (old and old.document.is_filled_in and old.training.weight_decay):
        return document
    if not has_auto_decay(old):
        return document
    patterns = old.need_patterns()
    updates = read_spec(document).training.updates(len(patterns), patterns.sequence_count)
    return document.with_training(weight_decay=auto_decay(old.spec, old.data.noise, updates))
