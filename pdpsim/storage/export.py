"""Exporting a trained net as a spec that stands alone.

Throughout, `cut` is True for each weight that a lesion has cut, and a `content` is a spec, or a
part of one, as the plain dicts and lists that are written as YAML.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Flags, Floats
from pdpsim.base.errors import PdpsimError, warn
from pdpsim.base.notation import typed_word
from pdpsim.engine import OUTPUT
from pdpsim.model.changing import holdout_to_take, with_settings
from pdpsim.model.curriculum import Phase
from pdpsim.model.model import Model
from pdpsim.model.overflow import check_finite
from pdpsim.model.phase_models import from_spec
from pdpsim.model.preprocessing import short_preprocessing_content
from pdpsim.spec.document import Document
from pdpsim.spec.overrides import OPTION_KEYS, PATTERN_KEYS, full_key
from pdpsim.spec.parsing import parse_yaml
from pdpsim.spec.to_yaml import (
    as_yaml,
    setting_text,
    spec_content,
    value_count,
    with_numbers_as_text,
)
from pdpsim.storage.export_patterns import (
    TooLargeError,
    Writer,
    as_file_if_large,
    as_rows,
    as_rows_if_small,
    experiment_content,
    has_same_patterns,
    patterns_content,
)
from pdpsim.storage.export_weights import is_parted, write_constraints, write_starts

REMEDY = "Keep a net of this size as a saved run."
UNSET = "null"  # as a value in a phase, it takes back what an earlier phase set
FAR_REACHING_KEYS = {"optimizer", "through_time", "ecrit"}  # a change to one resets other keys
SEEDS = ("seed", "links_seed")  # no phase may change these
START_KEYS = (".weights", ".bias", ".threshold")  # the endings of keys that give start values

Content = dict[str, Any]


def spec_with_weights(
    phases: Sequence[Phase], weights: Floats, intact: Floats | None, epochs: int
) -> str:
    """Return the text of a spec that starts from these weights, and has the phases still to run.

    `intact` is 0 for each weight that is cut, or is None if there has been no lesion. The weights
    have had so many `epochs`. Patterns are written out if there is room. Otherwise the spec names
    their files, or else it leaves them out.
    """
    phases = [with_widths_after(phase, epochs) for phase in phases]
    model = phases[0].model
    check_finite(model, weights)
    limits.check(len(weights), limits.SPEC_VALUES // 2, "weights for a spec", model.name, REMEDY)
    cut = np.zeros(len(weights), dtype=bool) if intact is None else intact == 0
    if is_parted(model.network, weights, cut).any():
        warn("Some tied or symmetric weights differ, so in the spec they learn separately.")
    if model.patterns and holdout_to_take(model):
        share = typed_word(setting_text(model.training.holdout))
        warn(f"The spec holds out none of its new patterns. Train it with --holdout {share}.")

    with suppress(TooLargeError):
        text = spec_text(phases, weights, cut, as_rows)
        if len(text.encode()) <= limits.SPEC_BYTES:
            return text
    text = spec_text(phases, weights, cut, as_file_if_large)
    if loads_same_patterns(text, phases):
        warn("The patterns are too many to write into a spec, so it names their files. Keep those.")
    else:
        text = spec_text(phases, weights, cut, as_rows_if_small)
        warn(
            "The patterns are too many to write into a spec, and no file gives the same ones, so"
            " it lacks the large sets. Give it --patterns, or keep the net as a saved run."
        )
    limits.check(len(text.encode()), limits.SPEC_BYTES, "bytes for a spec", model.name, REMEDY)
    return text


def with_widths_after(phase: Phase, epochs: int) -> Phase:
    """Return a phase whose neighbourhood, if it has one, is what is left after so many epochs."""
    training = phase.model.training
    if not isinstance(training.neighbourhood, dict) or not epochs:
        return phase
    next_width = training.width_in(epochs + 1)
    later = {
        epoch - epochs: width
        for epoch, width in training.neighbourhood.items()
        if epoch > epochs + 1
    }
    left = {1: next_width} | later if later else next_width
    return phase._replace(model=with_settings(phase.model, neighbourhood=left))


def loads_same_patterns(text: str, phases: Sequence[Phase]) -> bool:
    """True if the spec in `text` loads, and gives each phase the patterns that it has in the run.

    It may not if a file has changed, or if `holdout` would not split it as the run has it.
    """
    try:
        document = Document(parse_yaml(text, phases[0].model.name, {}))
        model, curriculum = from_spec(document, {})
    except PdpsimError:
        return False
    pairs = zip(phases, curriculum.ahead(model), strict=True)
    return all(has_same_patterns(ours.model, loaded.model) for ours, loaded in pairs)


def spec_text(phases: Sequence[Phase], weights: Floats, cut: Flags, write: Writer) -> str:
    """Return the spec as YAML, with each set of patterns as `write` gives it."""
    model = phases[0].model
    contents = [phase_content(phase, weights, cut, write) for phase in phases]
    items = phase_items(phases, contents)
    content = contents[0]
    write_starts(content, model.network, weights)
    if items:
        content["phases"] = items
    content |= experiment_content(model, write)
    if not model.data.preprocessing.is_trivial:
        content["plan"] = short_preprocessing_content(model.data.preprocessing)
    if value_count(content) > limits.SPEC_VALUES:
        content = with_numbers_as_text(content)
    limits.check(value_count(content), limits.SPEC_VALUES, "values for a spec", model.name, REMEDY)
    return as_yaml(content)


def phase_content(phase: Phase, weights: Floats, cut: Flags, write: Writer) -> Content:
    """Return the whole spec of one phase, except for the present weights and the coding."""
    model = phase.model
    content = spec_content(model.spec)
    content["training"]["epochs"] = phase.epoch_limit
    if model.spec.links_follow_seed:  # the weights suit these links, under any seed
        content["training"]["links_seed"] = model.training.seed
    for layer in model.spec.having(OUTPUT):
        if layer.kind.is_step and model.patterns and (model.patterns.targets < 0).any():
            # Unless the spec gives the range, negative targets would decide it.
            content["layers"][layer.name]["range"] = list(layer.bounds)
    write_constraints(content, model, weights, cut)
    content |= patterns_content(model, write)
    if "test_patterns" in content or not model.data.is_split:
        content["training"].pop("holdout", None)  # it would split what is already split
    # A default rate follows from the patterns. So the rate is written if those are left out, or if
    # the run was saved by a version that had another default.
    lacks_patterns = model.patterns and "patterns" not in content
    if lacks_patterns or model.lrate != replace(model, known_lrate=None).lrate:
        content["training"]["lrate"] = model.lrate
    return content


def phase_items(phases: Sequence[Phase], contents: list[Content]) -> list[Content]:
    """Return the items of a spec's `phases`, each with its changes from the one before.

    `contents` has the whole spec of each phase. A phase with no name gets no item.
    """
    models = [phase.model for phase in phases]
    changes: list[Content] = [{}]
    for (old, before), (new, after) in pairwise(zip(models, contents, strict=True)):
        changes.append(setting_changes(before, after) | net_changes(old, before, new, after))
    pairs = zip(phases, changes, strict=True)
    return [phase_item(phase, changed) for phase, changed in pairs if phase.name]


def phase_item(phase: Phase, changes: Content) -> Content:
    """Return one item of `phases`. A change that has no option of its own goes under `set`."""
    item: Content = {"name": phase.name}
    item |= {key: value for key, value in changes.items() if key in OPTION_KEYS}
    others = {key: value for key, value in changes.items() if key not in OPTION_KEYS}
    if others:
        item["set"] = others
    if phase.lesions:
        item["lesion"] = list(phase.lesions)
    return item


def setting_changes(before: Content, after: Content) -> Content:
    """Return the changes of patterns and of settings from one phase's spec to the next one's."""
    old_patterns = {key: before.get(key) for key in PATTERN_KEYS}
    new_patterns = {key: after.get(key) for key in PATTERN_KEYS}
    changes = differences(old_patterns, new_patterns)
    for section in ("training", "settling", "columns"):
        changed = differences(before.get(section, {}), after.get(section, {}))
        if changed.keys() & FAR_REACHING_KEYS:  # the keys that would be reset must be given again
            changed |= {key: value for key, value in after[section].items() if key not in SEEDS}
        changes |= {full_key(f"{section}.{key}"): value for key, value in changed.items()}
    return changes


def net_changes(old: Model, before: Content, new: Model, after: Content) -> Content:
    """Return the changes of layers and connections from one phase to the next.

    `before` is the spec of the `old` model, and `after` is that of the `new` one.
    """
    if not differences(net_keys(before), net_keys(after)):
        return {}
    # A phase sets only the weights whose start values are new, so the others are written as
    # `random`, for which NaN stands.
    starts = np.where(new.network.start != old.network.start, new.network.start, np.nan)
    net = {
        "layers": {name: dict(layer) for name, layer in after["layers"].items()},
        "connections": [dict(item) for item in after["connections"]],
    }
    write_starts(net, new.network, starts)
    keys = net_keys(net)
    start_values = {key: value for key, value in keys.items() if key.endswith(START_KEYS)}
    return differences(net_keys(before), keys) | start_values


def net_keys(content: Content) -> Content:
    """Return all that a spec says of its layers and connections, by the keys that `set` takes."""
    parts = {f"layers.{name}": layer for name, layer in content["layers"].items()}
    parts |= {f"connections.{k}": item for k, item in enumerate(content["connections"])}
    return {f"{path}.{key}": value for path, part in parts.items() for key, value in part.items()}


def differences(before: Content, after: Content) -> Content:
    """Return each key whose value has changed, with its new value, or UNSET if it has none."""
    changes = {}
    for key in before | after:
        value = after.get(key)
        if value != before.get(key):
            changes[key] = UNSET if value is None else value
    return changes
