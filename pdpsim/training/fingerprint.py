"""A short name for all that could change a run, other than its seed.

Older runs.csv files hold these, so a key that came later counts only where it has an effect.
"""

import hashlib
from collections.abc import Sequence

from pdpsim.engine import OPTIMIZERS
from pdpsim.model.curriculum import Phase
from pdpsim.model.defaults import with_training
from pdpsim.model.model import Model
from pdpsim.spec.writing import spec_content
from pdpsim.training.carrying import digests, what_scores_depend_on

# It marks an experiment that pdpsim 0.2.0 got wrong, so that its rows are not taken for right ones.
MENDED = "mended"


def fingerprint(phases: Sequence[Phase], label: object, **settings: object) -> str:
    """A name for these phases and this label. `settings` stand in for the first phase's own."""
    return labelled(ingredients(phases, **settings), label)


def labelled(ingredients: bytes, label: object) -> str:
    """A fingerprint from its ingredients, which many runs may share. The label heads the spec."""
    digest = hashlib.sha256(f"{{'description': {label!r}, ".encode() + ingredients)
    return f"x{digest.hexdigest()[:11]}"  # the letter keeps it from being read as a number


def ingredients(phases: Sequence[Phase], **settings: object) -> bytes:
    phase, model = phases[0], phases[0].model
    settings = {"epochs": phase.epoch_limit, **settings}
    content = spec_content(with_training(model.spec, **settings))
    del content["description"]
    content.pop("columns", None)  # it shows in the patterns
    training, t = content["training"], model.training
    training["seed"] = None
    if not model.scaling.is_used:
        del training["scale"]
    training.pop("use_frequencies", None)
    has_frequencies = model.patterns and model.patterns.relative_frequencies is not None
    if has_frequencies and t.heeds_frequencies != (t.order == "sampled"):
        training["use_frequencies"] = t.heeds_frequencies
    parts = [repr(content).removeprefix("{").encode()]
    parts += [patterns.digest for patterns in (model.patterns, model.test_patterns) if patterns]
    for scale in (model.scaling.inputs, model.scaling.targets):
        parts += [scale.centres.tobytes(), scale.spreads.tobytes()]
    if phase.name:
        later = None
        if phases[1:]:
            later = fingerprint(phases[1:], None, lrate=phases[1].model.lrate)
        parts.append(repr((phase.name, phase.lesions, later)).encode())
    if phases[1:] and was_carried_wrongly(model, phases[1].model):
        parts.append(MENDED.encode())
    return b"".join(parts)


def was_carried_wrongly(old: Model, new: Model) -> bool:
    """Did pdpsim 0.2.0 keep something through this change of phase that it should have dropped?"""
    was, now = old.training, new.training
    has_own_steps = was.optimizer == now.optimizer and OPTIMIZERS[now.optimizer].lrate_only_starts
    if has_own_steps and old.lrate != new.lrate:
        return True
    if was.keep == now.keep == "best" and digests(old) == digests(new):
        return what_scores_depend_on(old.lightened()) != what_scores_depend_on(new.lightened())
    return False
