"""Reading the `phases` of a spec: for each, what it changes, and perhaps a lesion."""

from typing import Any, NamedTuple

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.spec import values
from pdpsim.spec.document import Document, Keys, Origin
from pdpsim.spec.overrides import OPTION_KEYS, full_key, phase_name, read_optimizer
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
    section = document.content.get("phases")
    if values.is_nothing(section):
        return []
    where = document.where("phases")
    if not (isinstance(section, list) and section and all(isinstance(p, dict) for p in section)):
        example = "`- {name: first, patterns: a.pat, epochs: 100}`"
        raise PdpsimError(f"phases must be a list, with each item like {example}.", where)
    limits.check(len(section), limits.PHASES, "phases", where)
    phases: list[PhaseSpec] = []
    for index, item in enumerate(section):
        phase = read_phase(document, index, item)
        if phases:
            phase = with_options_restored(document, phase, phases[-1])
        if "." in phase.name or any(phase.name == earlier.name for earlier in phases):
            message = f"the phase {quoted(phase.name)} needs a name of its own, with no full stop."
            raise PdpsimError(message, phase.where)
        phases.append(phase)
    return phases


def read_phase(document: Document, index: int, item: dict[str, Any]) -> PhaseSpec:
    """Read one phase. An option for all phases wins over what the spec says of this one."""
    keys = ("phases", index)
    options = document.options
    changes = {}
    origins = {}
    for key, path in keys_changed_by(document, index, item).items():
        origin = document.origin(*path)
        if key.partition(".")[0] in ("seed", "phases"):
            message = f"a phase cannot change {key}. Move it out of the phase."
            raise PdpsimError(message, origin.where)
        if origin.is_option or key not in options:
            changes[key] = document.value_at(path)
            origins[key] = origin
    lesions = ()
    if not values.is_nothing(item.get("lesion")):
        lesions = read_value(document, (*keys, "lesion"), values.texts, item["lesion"])
    return PhaseSpec(phase_name(item, index), changes, origins, lesions, document.where(*keys))


def keys_changed_by(document: Document, index: int, item: dict[str, Any]) -> dict[str, Keys]:
    """Return the way to each value that a phase gives, directly or under `set`, by full key."""
    keys = ("phases", index)
    check_keys(document, keys, item, PHASE_KEYS)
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
