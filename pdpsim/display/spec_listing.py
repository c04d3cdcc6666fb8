"""A run's spec as a report lists it: with every default filled in, and with its phases."""

from collections.abc import Sequence
from typing import Any

from pdpsim.model.curriculum import Phase
from pdpsim.model.model import Model
from pdpsim.spec.overrides import PATTERN_KEYS, full_key
from pdpsim.spec.to_yaml import spec_content
from pdpsim.storage.export import net_keys, phase_item


def listed_content(model: Model) -> dict[str, Any]:
    """Return a model's spec as plain data, with the rate in use and the patterns' files."""
    content = spec_content(model.spec)
    content["training"]["lrate"] = model.lrate
    for key in PATTERN_KEYS:
        patterns = model.pattern_sets[key]
        # Patterns that are written in the spec itself have the spec as their source.
        if patterns and patterns.source != model.name:
            named_sets = {each.name: each.source for each in patterns.sets}
            content[key] = named_sets or patterns.source
    if model.data.is_split:
        content.pop("test_patterns", None)  # they come of `holdout`, and have no file of their own
    return content


def phases_content(phases: Sequence[Phase]) -> list[dict[str, Any]]:
    """Return the items of a spec's `phases`. Each has every key that is not the same in all."""
    settings_by_phase = [settings_by_key(listed_content(phase.model)) for phase in phases]
    keys = varied_keys(settings_by_phase)
    return [
        phase_item(phase, {key: settings.get(key, "none") for key in keys})
        for phase, settings in zip(phases, settings_by_phase, strict=True)
    ]


def varied_keys(settings_by_phase: list[dict[str, Any]]) -> list[str]:
    """Return the keys whose values differ between phases, in the order that they first appear."""
    keys = dict.fromkeys(key for settings in settings_by_phase for key in settings)
    first, *later = settings_by_phase
    return [key for key in keys if any(settings.get(key) != first.get(key) for settings in later)]


def settings_by_key(content: dict[str, Any]) -> dict[str, Any]:
    """Flatten a spec's content, so that each value is under the key that `--set` takes for it."""
    settings = {key: content[key] for key in PATTERN_KEYS if key in content}
    for section in ("training", "settling"):
        for key, value in content.get(section, {}).items():
            settings[full_key(f"{section}.{key}")] = value
    return settings | net_keys(content)
