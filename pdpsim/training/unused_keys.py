"""Warnings of keys that the user gave, as options or in a spec, but that can change nothing."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.errors import warn, warn_unused
from pdpsim.engine import OPTIMIZERS
from pdpsim.model.curriculum import heeds_seed
from pdpsim.model.model import Model
from pdpsim.spec.document import SPEC, Keys
from pdpsim.spec.schema import Columns, keys_of
from pdpsim.spec.to_yaml import ALWAYS_WRITTEN
from pdpsim.spec.training import defaults_of
from pdpsim.training.run_state import RunState
from pdpsim.training.unused_reasons import Alike, Reasons, reasons_in_settling, reasons_in_training

KEPT = "the net keeps its weights. --restart draws them afresh"
ALREADY_READ = (
    "the net has read its patterns already. Train the first spec afresh, with this setting"
)
IMPORTED = "Imported from "  # how every importer begins a spec's description


class Idle(NamedTuple):
    """A key that was given, and can change nothing."""

    name: str  # as the user would know it: the option, or the key with its line
    reason: str | Alike
    is_default: bool


def idle_keys(run: RunState) -> dict[Keys, Idle]:
    """Find the given keys that cannot change this training, in any of its phases."""
    first, *later = (reasons_in_training(phase.model) for phase in run.phases_ahead)
    reasons = {
        keys: reason
        for keys, reason in first.items()
        if all(phase.get(keys) == reason for phase in later)
    }
    for key, reason in reasons_of_start(run).items():
        reasons["training", key] = reason
    if not run.progress.is_as_drawn:
        for index in range(len(run.model.spec.connections)):
            reasons["connections", index, "init_range"] = KEPT
    if has_read_all_files(run.model):
        for key in keys_of(Columns):
            reasons["columns", key] = ALREADY_READ
    # Once a net has been trained, what its spec says has had its effect, or its warning.
    return those_given(reasons, run.model, heeds_spec=run.progress.is_as_drawn)


def has_read_all_files(model: Model) -> bool:
    """True for a trained net that no option has given a file, so that `columns` reads nothing."""
    document = model.document
    has_new_file = any(document.origin(key).is_option for key in ("patterns", "test_patterns"))
    return document.is_filled_in and not has_new_file


def reasons_of_start(run: RunState) -> dict[str, str]:
    """Return why training keys are unused, where that depends on how far the net has come."""
    reasons = {}
    is_as_drawn = run.progress.is_as_drawn
    if not is_as_drawn:
        reasons["init_range"] = KEPT
    if not heeds_seed(run.phases_ahead, is_as_drawn):
        reasons["seed"] = "nothing in it is random" if is_as_drawn else KEPT
    optimizer = run.model.training.optimizer
    if OPTIMIZERS[optimizer].lrate_only_starts and np.any(run.progress.state.get("step", 0)):
        reasons["lrate"] = f"{optimizer} has since found steps of its own"
    return reasons


def warn_of_idle_keys(idle_by_training: Sequence[dict[Keys, Idle]]) -> None:
    """Warn of each key that has no effect in any of several trainings, for the same reason.

    A key that has its default value in all of them needs no warning.
    """
    for keys, first in idle_by_training[0].items():
        in_each = [training.get(keys) for training in idle_by_training]
        is_always_idle = all(idle and idle.reason == first.reason for idle in in_each)
        if is_always_idle and not all(idle and idle.is_default for idle in in_each):
            warn_of(f"In training, {first.name}", first.reason)


def warn_of_idle_strengths(model: Model) -> None:
    """Warn of the given keys that cannot change how this net settles."""
    for idle in those_given(reasons_in_settling(model), model, heeds_spec=True).values():
        if not idle.is_default:
            warn_of(idle.name, idle.reason)


def warn_of(name: str, reason: str | Alike) -> None:
    if isinstance(reason, Alike):
        warn(f"{name} does the same for {reason.values}, as {reason.reason}.")
    else:
        warn_unused(name, reason)


def those_given(reasons: Reasons, model: Model, heeds_spec: bool) -> dict[Keys, Idle]:
    """Return those of these keys that the user gave: as options, or with `heeds_spec`, at all."""
    heeds_spec = heeds_spec and is_written_by_user(model)
    given = {}
    for keys, reason in reasons.items():
        origin = model.document.origin(*keys)
        # A training key that is written as `none` has asked for its default.
        is_in_spec = origin.kind == SPEC and (
            keys[0] != "training" or keys[1] in model.spec.given_keys
        )
        if origin.is_option or (heeds_spec and is_in_spec):
            name = origin.where
            if is_in_spec and model.document.path:
                name = f"{keys[-1]} ({origin.where})"
            given[keys] = Idle(name, reason, is_default(model, keys))
    return given


def is_written_by_user(model: Model) -> bool:
    """False for pdpsim's own specs, which spell out keys whether or not they are in use."""
    document = model.document
    spec = model.spec
    is_exported = spec.given_keys >= set(ALWAYS_WRITTEN) - {"lrate", "tolerance"}
    is_imported = spec.description.startswith(IMPORTED)
    return not (document.bundled or document.is_filled_in or is_exported or is_imported)


def is_default(model: Model, keys: Keys) -> bool:
    """True if the key has the value that it would have had anyway."""
    section = section_of(model, keys)
    name = str(keys[-1])
    value = getattr(section, name)
    default = keys_of(type(section))[name].default
    # A table is shuffled by default, but asking for no shuffling should draw no warning.
    if keys == ("training", "order") and value == "sequential":
        return True
    if keys[0] == "training":
        default = training_defaults(model).get(name, default)
    if isinstance(value, np.ndarray):  # a flag or a label for each weight
        return not value.astype(bool).any()
    return value is None or (default is not None and value == default)


def section_of(model: Model, keys: Keys) -> Any:
    """Return the part of a spec that holds a key: a layer, a connection, or a whole section."""
    section = getattr(model.spec, str(keys[0]))
    return section[keys[1]] if keys[0] in ("layers", "connections") else section


def training_defaults(model: Model) -> dict[str, Any]:
    """Return the defaults that differ from the schema's, for this rule and these patterns."""
    defaults = defaults_of(model.training.rule, model.training.optimizer)
    if model.spec.associates:
        defaults["init_range"] = 0.0
    if model.training.through_time:
        defaults.setdefault("update", "sequence")
    if model.is_of_measurements or (model.spec.map_layers and model.scaling.is_used):
        defaults["order"] = "shuffled"
    return defaults
