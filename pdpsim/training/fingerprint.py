"""A short name for all that could change a run, other than its seed.

Older runs.csv files hold these, so a key that came later counts only where it has an effect.
"""

import hashlib
from collections.abc import Sequence
from typing import Any

from pdpsim.engine import OPTIMIZERS
from pdpsim.model.curriculum import Phase
from pdpsim.model.defaults import with_training
from pdpsim.model.model import Model
from pdpsim.spec.to_yaml import spec_content
from pdpsim.training.carrying import digests, what_scores_depend_on

# It marks an experiment that pdpsim 0.2.0 got wrong, so that its rows are not taken for right ones.
MENDED = "mended"


def fingerprint(phases: Sequence[Phase], label: object, **settings: object) -> str:
    """Return a name for these phases and this label. `settings` replace the first phase's own."""
    return labelled(ingredients(phases, **settings), label)


def labelled(ingredients: bytes, label: object) -> str:
    """Return a fingerprint from its ingredients, which many runs may share, and a label.

    The label is hashed as if it were the spec's description, as older files have it so.
    """
    digest = hashlib.sha256(f"{{'description': {label!r}, ".encode() + ingredients)
    return f"x{digest.hexdigest()[:11]}"  # the letter keeps it from being read as a number


def ingredients(phases: Sequence[Phase], **settings: object) -> bytes:
    """Return all that could change training through these phases, but the seed, as bytes."""
    phase, *later = phases
    model = phase.model
    content = content_that_counts(model, {"epochs": phase.epoch_limit, **settings})
    parts = [repr(content).removeprefix("{").encode()]  # `labelled` gives it a beginning
    parts += [patterns.digest for patterns in (model.patterns, model.held_out) if patterns]
    for scale in (model.scaling.inputs, model.scaling.targets):
        parts += [scale.centres.tobytes(), scale.spreads.tobytes()]
    if phase.name:
        of_later = fingerprint(later, None, lrate=later[0].model.lrate) if later else None
        parts.append(repr((phase.name, phase.lesions, of_later)).encode())
    if later and was_carried_wrongly(model, later[0].model):
        parts.append(MENDED.encode())
    return b"".join(parts)


def content_that_counts(model: Model, settings: dict[str, object]) -> dict[str, Any]:
    """Return a model's spec under these settings, without the keys that cannot change its runs."""
    content = spec_content(with_training(model.spec, **settings))
    del content["description"]
    content.pop("columns", None)  # it shows in the patterns
    section = content["training"]
    section["seed"] = None
    if not model.scaling.is_used:
        del section["scale"]
    # Before there was this key, frequencies counted only in a sampled order.
    section.pop("use_frequencies", None)
    heeds_frequencies = model.training.heeds_frequencies
    has_frequencies = model.patterns and model.patterns.relative_frequencies is not None
    if has_frequencies and heeds_frequencies != (model.training.order == "sampled"):
        section["use_frequencies"] = heeds_frequencies
    return content


def was_carried_wrongly(old: Model, new: Model) -> bool:
    """True if pdpsim 0.2.0 kept something through this change of phase that it should not have."""
    was, now = old.training, new.training
    has_own_steps = was.optimizer == now.optimizer and OPTIMIZERS[now.optimizer].lrate_only_starts
    if has_own_steps and old.lrate != new.lrate:
        return True
    if was.keep == now.keep == "best" and digests(old) == digests(new):
        return what_scores_depend_on(old.lightened()) != what_scores_depend_on(new.lightened())
    return False
