"""Reading the training section of a spec, whose defaults depend on the rule and the optimizer."""

from dataclasses import replace
from typing import Any

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, listed
from pdpsim.engine import OPTIMIZERS, RULES
from pdpsim.spec.document import Document
from pdpsim.spec.schema import LayerSpec, Training

LAST_WIDTH = 0.5  # of the neighbourhood that a map has by default


def training_from(given: dict[str, Any], document: Document) -> Training:
    """Return the given training keys, with defaults for the rest."""
    rule = given.get("rule", Training.rule)
    optimizer = given.get("optimizer", Training.optimizer)
    for key, value in given.items():
        if fault := key_fault(key, value, rule, optimizer):
            raise PdpsimError(fault, document.where("training", key))
    if isinstance(widths := given.get("neighbourhood"), dict):
        where = document.where("training", "neighbourhood")
        limits.check(max(widths), limits.CURVE_EPOCHS, "epochs", where)
    defaults = defaults_of(rule, optimizer)
    if given.get("through_time"):
        defaults.setdefault("update", "sequence")
    if "lrate" in given:  # a user's own lrate assumes plain slopes
        defaults.pop("slope_offset", None)
    return Training(**defaults | given)


def defaults_of(rule_name: str, optimizer: str) -> dict[str, Any]:
    """Return the defaults that a rule and an optimizer have in place of the schema's.

    lrate is not among them, as it depends on the patterns too.
    """
    rule = RULES[rule_name]
    optimizer_defaults = OPTIMIZERS[optimizer].defaults
    defaults: dict[str, Any] = {"epochs": rule.epochs, "init_range": rule.init_range}
    if rule.competes:
        defaults["ecrit"] = 0.0
    defaults["momentum"] = rule.momentum if "momentum" in optimizer_defaults else 0.0
    for key, value in optimizer_defaults.items():
        if value is not None and key != "lrate":
            defaults[key] = value
    if not rule.backpropagates:
        defaults.pop("slope_offset", None)
    return defaults


def optimizers_taking(key: str) -> list[str]:
    """Return the names of the optimizers that a training key goes with. Most go with them all."""
    belongs_to_some = key == "momentum" or any(key in each.settings for each in OPTIMIZERS.values())
    if not belongs_to_some:
        return list(OPTIMIZERS)
    return [name for name, each in OPTIMIZERS.items() if key in each.defaults]


def rules_taking(key: str) -> list[str]:
    """Return the names of the rules that a training key goes with. Most go with them all."""
    if key == "optimizer":
        return [name for name, rule in RULES.items() if rule.corrects_errors]
    if key in ("zero_error_radius", "target_radius"):  # these alter the error that makes a delta
        return [name for name, rule in RULES.items() if rule.corrects_errors and not rule.contrasts]
    return list(RULES)


def key_fault(key: str, value: Any, rule: str, optimizer: str) -> str | None:
    """Return why a training key cannot be used with this rule and optimizer, or None if it can."""
    if value == getattr(Training, key):  # the schema's default, which leaves the key unused
        return None
    takers = optimizers_taking(key)
    if optimizer not in takers:
        return f"{optimizer} has no {key}. Remove it, or use `optimizer: {takers[0]}`."
    if key == "neighbourhood" and not RULES[rule].maps:
        return f"the {rule} rule has no neighbourhood. Remove it, or use `rule: kohonen`."
    if key == "momentum" and RULES[rule].maps:
        return "a map's weights go straight towards each input, with no momentum. Remove it."
    if rule not in rules_taking(key):
        able = listed(rules_taking(key), "or")
        return f"the {rule} rule has no error for {key} to work on. Use the {able} rule."
    if key == "lrate" and value == 0 and OPTIMIZERS[optimizer].lrate_only_starts:
        return f"{optimizer} finds its own steps, so it would learn even so. Use `epochs: 0`."
    if key == "through_time" and not RULES[rule].backpropagates:
        return f"only backprop sends error back through time, not the {rule} rule. Remove one."
    return None


def keys_left_behind(section: dict[str, Any], old: str, new: str, is_filled_in: bool) -> list[str]:
    """Return the training keys to drop when an option puts optimizer `new` in place of `old`.

    Those are the keys that the new one does not take. A trained net has every default written in,
    and its defaults must also give way to the new optimizer's.
    """
    if old == new:
        return []
    not_taken = [key for key in section if new not in optimizers_taking(key)]
    if not is_filled_in:
        return not_taken
    old_defaults = vars(Training()) | defaults_of(section["rule"], old)
    set_by_optimizer = OPTIMIZERS[old].defaults.keys() | OPTIMIZERS[new].defaults.keys()
    at_default = [key for key in set_by_optimizer if section.get(key) == old_defaults[key]]
    return [*not_taken, "lrate", *at_default]


def for_association(training: Training, given: dict[str, Any]) -> Training:
    """Return the training with an auto-associator's defaults, for the keys that were not given.

    Its weights start at 0, and under the Hebb rule it has no tss to aim for.
    """
    if "init_range" not in given:
        training = replace(training, init_range=0.0)
    if "ecrit" not in given and not RULES[training.rule].corrects_errors:
        training = replace(training, ecrit=0.0)
    return training


def for_maps(training: Training, maps: list[LayerSpec]) -> Training:
    """Return the training with a neighbourhood, if it has none.

    That shrinks from half the longest side of the map, over the rule's usual number of epochs.
    """
    if training.neighbourhood is not None:
        return training
    first_width = max(side for layer in maps for side in layer.grid) / 2
    return replace(
        training, neighbourhood={1: first_width, RULES[training.rule].epochs: LAST_WIDTH}
    )
