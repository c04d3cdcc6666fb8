"""A trained net as a spec that stands alone."""

from typing import Any

from pdpsim import limits
from pdpsim.array_types import Flags, Floats
from pdpsim.data.formats.sentences import as_lines
from pdpsim.data.patterns import Patterns
from pdpsim.data.writing import as_text
from pdpsim.engine import OUTPUT
from pdpsim.errors import warn
from pdpsim.simulation.fitted import plan_content
from pdpsim.simulation.model import Model
from pdpsim.simulation.network import Network
from pdpsim.spec.overrides import PATTERN_KEYS
from pdpsim.spec.writing import as_yaml, plain, spec_content

MOST_INLINE_VALUES = 200_000


def spec_with_weights(model: Model, weights: Floats, intact: Floats | None) -> str:
    model.check_finite(weights)
    remedy = "Keep a net of this size as a saved run."
    limits.check(len(weights), limits.SPEC_VALUES // 2, "weights for a spec", model.name, remedy)
    content = spec_content(model.spec)
    for layer in model.spec.having(OUTPUT):
        if layer.kind.is_step and model.patterns and (model.patterns.targets < 0).any():
            content["layers"][layer.name]["range"] = list(layer.bounds)  # else it would follow them
    matrices = model.network.weights(weights)
    for c, item in zip(model.spec.connections, content["connections"], strict=True):
        item["weights"] = matrices[c.name].tolist()
    for name, biases in model.network.biases(weights).items():
        layer = content["layers"][name]
        layer.update(
            {"threshold": (-biases).tolist()} if "threshold" in layer else {"bias": biases.tolist()}
        )
    if intact is not None:
        freeze(content, model.network, intact == 0)
    sets = {key: patterns for key in PATTERN_KEYS if (patterns := getattr(model, key))}
    is_planned = not model.data.fitted.is_trivial
    if all(each.inputs.size + each.targets.size <= MOST_INLINE_VALUES for each in sets.values()):
        # The rows hold a value for each unit, and are already split.
        for key, each in sets.items():
            named = {name: inline(each.named(name), is_planned) for name in each.set_rows}
            content[key] = named or inline(each, is_planned)
        content["training"].pop("holdout", None)
        missing = content.pop("columns", {}).get("missing")
        content |= {"columns": {"missing": missing}} if missing else {}
    else:
        for key in ["patterns"] if model.data.is_split else sets:
            content[key] = {each.name: each.source for each in sets[key].sets} or sets[key].source
            if content[key] == key:  # which is the name of those that were given as arrays
                warn(f"The {key} came from no file, and are too many to write into a spec.")
                del content[key]
    return as_yaml(content | ({"plan": plan_content(model.data.fitted)} if is_planned else {}))


def freeze(content: dict[str, Any], network: Network, cut: Flags) -> None:
    """Weights that a lesion has cut for good are frozen at 0."""
    frozen = cut | (network.exists & ~network.wiring.free)
    connections = {(item["from"], item["to"]): item for item in content["connections"]}
    for block in (block for block in network.blocks if cut[block.span].any()):
        if not block.sender:
            content["layers"][block.receiver]["frozen_bias"] = plain(frozen[block.span])
        elif item := connections.get((block.sender, block.receiver)):  # not a symmetric one's twin
            item["frozen"] = plain(block.of(frozen))


def inline(patterns: Patterns, headed: bool) -> Any:
    return (
        {"sentences": as_lines(patterns)} if patterns.is_text else as_text(patterns, headed=headed)
    )
