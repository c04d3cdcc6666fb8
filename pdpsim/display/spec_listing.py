"""A run's spec as a report lists it: with every default filled in, and with its phases."""

from collections.abc import Sequence
from typing import Any

from pdpsim.model.curriculum import Phase
from pdpsim.model.model import Model
from pdpsim.spec.overrides import OPTION_KEYS, PATTERN_KEYS, full_key
from pdpsim.spec.to_yaml import spec_content
from pdpsim.storage.export import net_keys


def listed_content(model: Model) -> dict[str, Any]:
    content = spec_content(model.spec)
    content["training"]["lrate"] = model.lrate
    for key in PATTERN_KEYS:
        patterns = model.pattern_sets[key]
        if patterns and patterns.source != model.name:
            content[key] = {each.name: each.source for each in patterns.sets} or patterns.source
    if model.data.is_split:
        content.pop("test_patterns", None)
    return content


def phases_content(phases: Sequence[Phase]) -> list[dict[str, Any]]:
    """Each phase, with its value of every key that is not the same in them all."""
    values = [flattened(listed_content(phase.model)) for phase in phases]
    keys = dict.fromkeys(key for own in values for key in own)
    varied = [key for key in keys if any(own.get(key) != values[0].get(key) for own in values)]
    items = []
    for phase, own in zip(phases, values, strict=True):
        item: dict[str, Any] = {"name": phase.name}
        item |= {key: own.get(key, "none") for key in varied if key in OPTION_KEYS}
        if others := {key: own.get(key, "none") for key in varied if key not in OPTION_KEYS}:
            item["set"] = others
        if phase.lesions:
            item["lesion"] = list(phase.lesions)
        items.append(item)
    return items


def flattened(content: dict[str, Any]) -> dict[str, Any]:
    """A spec's values by the keys that `--set` takes."""
    found = {key: content[key] for key in PATTERN_KEYS if key in content}
    for name in ("training", "settling"):
        found |= {full_key(f"{name}.{key}"): value for key, value in content.get(name, {}).items()}
    return found | net_keys(content)
