"""Converting what a saved run of format 2 holds to what format 3 would hold.

Format 2 kept the present model and those of the phases to come, but none from the past.
"""

from typing import Any

from pdpsim.storage.saved_models import PREFIXES
from pdpsim.training.progress import INTERRUPTED


def from_format_2(facts: dict[str, Any], arrays: dict[str, Any]) -> dict[str, Any]:
    """Return the facts of a run of format 2 as format 3 has them."""
    facts = {"set_names": [], "phases": [], "later_phases": []} | facts
    present = with_prefixes(facts, "")
    later = [
        with_prefixes(model, f"phase{number}_")
        for number, model in enumerate(facts["later_phases"], 1)
    ]
    for model in later:  # format 3 has null for a section that only the first model has
        model["spec"] = dict.fromkeys(present["spec"]) | model["spec"]
    to_come = phases_to_come([present, *later])
    phases_run = facts["phases"]
    curriculum = {
        "phases": to_come,
        "finished": 0,
        "is_under_way": bool(to_come and phases_run and was_interrupted(phases_run[-1])),
        "epochs_done": 0,  # format 2 took them off the phase's limit instead
        "has_past_phases": not phases_run,
    }
    stretches = stretches_of(facts, len(arrays["history"]), bool(to_come))
    return present | {"other_models": later, "curriculum": curriculum, "stretches": stretches}


def with_prefixes(model: dict[str, Any], stem: str) -> dict[str, Any]:
    """Return a model's facts, with each set of patterns given the prefix of its arrays' names."""
    model = dict(model)
    for key, prefix in PREFIXES.items():
        if key in model:
            model[key] = model[key] | {"prefix": stem + prefix}
    return model


def phases_to_come(models: list[dict[str, Any]]) -> list[tuple[str, int, list[str], list[str]]]:
    """Return each phase's name, the number of its model, its lesions and the keys that it sets."""
    phases = []
    for number, model in enumerate(models):
        if "phase" in model:
            name = model["phase"][0]
            lesions = model["phase"][1]
            previous = models[max(0, number - 1)]
            phases.append((name, number, lesions, changed_keys(previous, model)))
    return phases


def changed_keys(previous: dict[str, Any], model: dict[str, Any]) -> list[str]:
    """Return the training keys in which a phase's model differs from the previous one."""
    old, new = previous["spec"]["training"], model["spec"]["training"]
    return [key for key in new.keys() | old.keys() if new.get(key) != old.get(key)]


def was_interrupted(phase_run: list[Any]) -> bool:
    """True if the saved record of a phase says that it was stopped before its end."""
    _name, _epochs, status, *_ = phase_run
    return bool(status == INTERRUPTED)


def stretches_of(
    facts: dict[str, Any], epochs: int, has_phases_to_come: bool
) -> list[tuple[int, int | None]]:
    """Return the run's stretches, each as its last epoch and the number of its model.

    The epochs up to the last change of patterns or of phase had a model that was not kept, whose
    number is None. The rest had the present model, which is number 0.
    """
    changes = [until for until, _, _ in facts["earlier_sets"]]
    ends = [until for _, _, status, until, *_ in facts["phases"] if status != INTERRUPTED]
    # If no phase is to come, the model of the last one is still the present model.
    changes += ends if has_phases_to_come else ends[:-1]
    last_change = max(changes, default=0)
    return [(last_change, None), (epochs, 0)] if last_change else [(epochs, 0)]
