"""Reading the `phases` of a spec: for each, what it changes, and perhaps a lesion."""

from typing import Any, NamedTuple

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.spec import values
from pdpsim.spec.document import Document, Keys, Origin
from pdpsim.spec.overrides import OPTION_KEYS, full_key, item_name, read_optimizer
from pdpsim.spec.schema import LEARNING_KEYS
from pdpsim.spec.sections import check_keys, read_value
from pdpsim.spec.training import optimizers_taking

PHASE_KEYS = ("name", "set", "lesion", *OPTION_KEYS)


class PhaseSpec(NamedTuple):
    """One item of a spec's `phases`."""

    name: str
    changes: dict[str, Any]  # by full key, from the phase before
    origins: dict[str, Origin]  # of each change
    lesions: tuple[str, ...]
    where: str  # its place in the spec, for errors


def read_phases(document: Document) -> list[PhaseSpec]:
    """Return a spec's phases, in order. Most specs have none."""
    phases: list[PhaseSpec] = []
    example = "{name: first, patterns: a.pat, epochs: 100}"
    for index, item in enumerate(listed_items(document, "phase", example)):
        phase = read_phase(document, index, item)
        if phases:
            phase = with_options_restored(document, phase, phases[-1])
        phases.append(phase)
    return phases


def listed_items(document: Document, kind: str, example: str) -> list[dict[str, Any]]:
    """Return the items of a spec's `phases` or `tests`, once each is known to have its own name."""
    key = f"{kind}s"
    items = document.content.get(key)
    if values.is_nothing(items):
        return []
    where = document.where(key)
    if not (isinstance(items, list) and items and all(isinstance(item, dict) for item in items)):
        raise PdpsimError(f"{key} must be a list, with each item like `- {example}`.", where)
    limits.check(len(items), limits.PHASES, key, where)
    names = [item_name(item, index) for index, item in enumerate(items)]
    for index, name in enumerate(names):
        if "." in name or name in names[:index]:
            message = f"the {kind} {quoted(name)} needs a name of its own, with no full stop."
            raise PdpsimError(message, document.where(key, index))
    return items


def read_phase(document: Document, index: int, item: dict[str, Any]) -> PhaseSpec:
    """Read one phase. An option for all phases wins over what the spec says of this one."""
    keys = ("phases", index)
    check_keys(document, keys, item, PHASE_KEYS)
    options = document.options
    changes = {}
    origins = {}
    for key, path in keys_changed_by(document, keys, item).items():
        origin = document.origin(*path)
        if key.partition(".")[0] in ("seed", "links_seed", "phases", "tests", "conditions"):
            message = f"a phase cannot change {key}. Move it out of the phase."
            raise PdpsimError(message, origin.where)
        if origin.is_option or key not in options:
            changes[key] = document.value_at(path)
            origins[key] = origin
    lesions = ()
    if not values.is_nothing(item.get("lesion")):
        lesions = read_value(document, (*keys, "lesion"), values.texts, item["lesion"])
    return PhaseSpec(item_name(item, index), changes, origins, lesions, document.where(*keys))


def keys_changed_by(document: Document, keys: Keys, item: dict[str, Any]) -> dict[str, Keys]:
    """Return, by full key, the way to each value of a phase or a test, or under its `set`."""
    under_set = item.get("set") or {}
    check_keys(document, (*keys, "set"), under_set, known=under_set)  # any key, but a mapping
    paths: dict[str, Keys] = {key: (*keys, key) for key in item if key in OPTION_KEYS}
    return paths | {full_key(key): (*keys, "set", key) for key in under_set}


def with_options_restored(document: Document, phase: PhaseSpec, before: PhaseSpec) -> PhaseSpec:
    """Give a phase again the options for all phases that it would otherwise lose.

    One is lost if the phase before had its own value, or if this one brings in new defaults.
    """
    lost = [key for key, origin in before.origins.items() if origin.option_key != key]
    if "optimizer" in phase.changes:
        optimizer = read_optimizer(phase.changes["optimizer"])
        lost += [key for key in sorted(LEARNING_KEYS) if optimizer in optimizers_taking(key)]
    if "through_time" in phase.changes:
        lost.append("update")
    options = document.options
    changes = dict(phase.changes)
    origins = dict(phase.origins)
    for key in lost:
        if key in options and key not in changes:
            changes[key] = document.value_at(options[key])
            origins[key] = document.origins[options[key]]
    return phase._replace(changes=changes, origins=origins)
