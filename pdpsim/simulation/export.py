"""A trained net as a spec that stands alone."""

from pdpsim import limits
from pdpsim.data.patterns import as_text
from pdpsim.engine.packs import Floats
from pdpsim.simulation.model import Model
from pdpsim.spec.overrides import PATTERN_KEYS
from pdpsim.spec.writing import as_yaml, spec_content

MOST_INLINE_VALUES = 200_000


def spec_with_weights(model: Model, weights: Floats) -> str:
    model.check_finite(weights)
    remedy = "Keep a net of this size as a saved run."
    limits.check(len(weights), limits.SPEC_VALUES // 2, "weights for a spec", model.name, remedy)
    content = spec_content(model.spec)
    matrices = model.network.weights(weights)
    for c, item in zip(model.spec.connections, content["connections"], strict=True):
        item["weights"] = matrices[c.name].tolist()
    for name, biases in model.network.biases(weights).items():
        layer = content["layers"][name]
        layer.update(
            {"threshold": (-biases).tolist()} if "threshold" in layer else {"bias": biases.tolist()}
        )
    for key in PATTERN_KEYS:
        if (patterns := getattr(model, key)) is not None:
            small = patterns.inputs.size + patterns.targets.size <= MOST_INLINE_VALUES
            content[key] = as_text(patterns) if small else patterns.source
    return as_yaml(content)
