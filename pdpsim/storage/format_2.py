"""Saved runs of format 2, as format 3 would have them.

Format 2 kept the present model and those of the phases to come, but none from the past.
"""

from typing import Any

from pdpsim.storage.saved_models import PREFIXES
from pdpsim.training.progress import INTERRUPTED


def from_format_2(facts: dict[str, Any], arrays: dict[str, Any]) -> dict[str, Any]:
    facts = {"set_names": [], "phases": [], "later_phases": []} | facts
    present, *later = every = [
        with_prefixes(each, f"phase{number}_" if number else "")
        for number, each in enumerate([facts, *facts["later_phases"]])
    ]
    for each in later:  # format 3 has null for a section that only the first model has
        each["spec"] = dict.fromkeys(present["spec"]) | each["spec"]
    to_come = [
        (each["phase"][0], number, each["phase"][1], own_keys(every, number))
        for number, each in enumerate(every)
        if "phase" in each
    ]
    was_run = facts["phases"]
    curriculum = {
        "phases": to_come,
        "finished": 0,
        "is_under_way": bool(to_come and was_run and was_run[-1][2] == INTERRUPTED),
        "epochs_done": 0,  # it took them off the phase's limit instead
        "has_past_phases": not was_run,
    }
    stretches = stretches_of(facts, len(arrays["history"]), bool(to_come))
    return present | {"other_models": later, "curriculum": curriculum, "stretches": stretches}


def with_prefixes(model: dict[str, Any], stem: str) -> dict[str, Any]:
    return model | {
        key: model[key] | {"prefix": stem + prefix}
        for key, prefix in PREFIXES.items()
        if key in model
    }


def own_keys(models: list[dict[str, Any]], number: int) -> list[str]:
    """The training keys in which a phase differs from the one before."""
    own, before = (models[each]["spec"]["training"] for each in (number, max(0, number - 1)))
    return [key for key in own.keys() | before.keys() if own.get(key) != before.get(key)]


def stretches_of(
    facts: dict[str, Any], epochs: int, has_phases_to_come: bool
) -> list[tuple[int, int | None]]:
    """The epochs that are known to have had another model, and then the rest."""
    changes = [until for until, _, _ in facts["earlier_sets"]]
    ends = [until for _, _, status, until, *_ in facts["phases"] if status != INTERRUPTED]
    changes += ends if has_phases_to_come else ends[:-1]
    known_from = max(changes, default=0)
    return [(known_from, None), (epochs, 0)] if known_from else [(epochs, 0)]
