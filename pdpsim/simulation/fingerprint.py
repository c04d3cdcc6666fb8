"""A short name for all that could change a run, other than its seed.

Older runs.csv files hold these, so a key that came later counts only where it has an effect.
"""

import hashlib

from pdpsim.simulation.defaults import with_training
from pdpsim.simulation.model import Model
from pdpsim.spec.writing import spec_content


def fingerprint(model: Model, label: object, **settings: object) -> str:
    """`label` counts too. `settings` stand in for the model's own."""
    content = spec_content(with_training(model.spec, **settings))
    content["description"] = label
    content.pop("columns", None)  # it shows in the patterns
    training, t = content["training"], model.training
    training["seed"] = None
    if not model.scaling.is_used:
        del training["scale"]
    training.pop("use_frequencies", None)
    has_frequencies = model.patterns and model.patterns.relative_frequencies is not None
    if has_frequencies and t.heeds_frequencies != (t.order == "sampled"):
        training["use_frequencies"] = t.heeds_frequencies
    digest = hashlib.sha256(repr(content).encode())
    for patterns in (model.patterns, model.test_patterns):
        digest.update(patterns.digest if patterns else b"")
    for scale in (model.scaling.inputs, model.scaling.targets):
        digest.update(scale.centres.tobytes() + scale.spreads.tobytes())
    if phase := model.phase:
        later = phase.then and fingerprint(phase.then, None, lrate=phase.then.lrate)
        digest.update(repr((phase.name, phase.lesions, later)).encode())
    return f"x{digest.hexdigest()[:11]}"  # the letter keeps it from being read as a number
