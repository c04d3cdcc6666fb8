"""The training section: the defaults that follow the rule and the optimizer, and what they take."""

from dataclasses import replace
from typing import Any

from pdpsim.base.errors import PdpsimError, listed
from pdpsim.engine import OPTIMIZERS, RULES
from pdpsim.spec.document import Document
from pdpsim.spec.schema import Training

RADII = ("zero_error_radius", "target_radius")


def with_defaults(given: dict[str, Any], document: Document) -> Training:
    check_keys_apply(given, document)
    rule, optimizer = given.get("rule", Training.rule), given.get("optimizer", Training.optimizer)
    defaults = defaults_of(rule, optimizer)
    if given.get("through_time") and "update" not in defaults:
        defaults["update"] = "sequence"
    if "lrate" in given:  # a user's own lrate assumes plain slopes
        defaults.pop("slope_offset", None)
    return Training(**defaults | given)


def defaults_of(rule_name: str, optimizer: str) -> dict[str, Any]:
    """lrate is not among them, as it depends on the patterns too."""
    rule, own = RULES[rule_name], OPTIMIZERS[optimizer].defaults
    defaults: dict[str, Any] = {"epochs": rule.epochs, "init_range": rule.init_range}
    defaults |= {"ecrit": 0.0} if rule.competes else {}
    defaults["momentum"] = rule.momentum if "momentum" in own else 0.0
    unused = ("lrate",) if rule.backpropagates else ("lrate", "slope_offset")
    return defaults | {
        key: value for key, value in own.items() if value is not None and key not in unused
    }


def takers_of(key: str) -> list[str]:
    """The optimizers that take a key. Most keys go with them all."""
    is_own = key == "momentum" or any(key in each.settings for each in OPTIMIZERS.values())
    return [name for name, each in OPTIMIZERS.items() if key in each.defaults or not is_own]


def check_keys_apply(given: dict[str, Any], document: Document) -> None:
    name, rule = given.get("optimizer", Training.optimizer), given.get("rule", Training.rule)
    for key, value in given.items():
        fault = None
        if value == getattr(Training, key):
            continue
        if name not in (takers := takers_of(key)):
            fault = f"{name} has no {key}. Remove it, or use `optimizer: {takers[0]}`."
        elif key in ("optimizer", *RADII) and not RULES[rule].corrects_errors:
            able = listed((each for each, row in RULES.items() if row.corrects_errors), "or")
            fault = f"the {rule} rule has no error for {key} to work on. Use the {able} rule."
        elif key == "lrate" and value == 0 and OPTIMIZERS[name].lrate_only_starts:
            fault = f"{name} finds its own steps, so it would learn even so. Use `epochs: 0`."
        elif key == "through_time" and not RULES[rule].backpropagates:
            fault = f"only backprop sends error back through time, not the {rule} rule. Remove one."
        if fault:
            raise PdpsimError(fault, document.where("training", key))


def keys_left_behind(section: dict[str, Any], old: str, new: str, is_filled_in: bool) -> list[str]:
    """When an option changes the optimizer: the keys that were there only for the old one.

    A trained net has every default written in, and those must give way to the new optimizer's.
    """
    if old == new:
        return []
    strays = [key for key in section if new not in takers_of(key)]
    if not is_filled_in:
        return strays
    usual = vars(Training()) | defaults_of(section["rule"], old)
    chosen = OPTIMIZERS[old].defaults.keys() | OPTIMIZERS[new].defaults.keys()
    return [*strays, "lrate", *(k for k in chosen if section.get(k) == usual[k])]


def for_association(training: Training, given: dict[str, Any]) -> Training:
    """An auto-associator starts from nothing. Under the Hebb rule it has no tss to aim for."""
    usual: dict[str, Any] = {"init_range": 0.0}
    usual |= {} if RULES[training.rule].corrects_errors else {"ecrit": 0.0}
    return replace(training, **{key: value for key, value in usual.items() if key not in given})
