"""The `phases` section: each is a name, some changes to the spec, and perhaps a lesion."""

from functools import reduce
from operator import getitem
from typing import Any, NamedTuple

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.spec import values
from pdpsim.spec.document import Document
from pdpsim.spec.overrides import OPTION_KEYS, full_key, option_for, phase_name, read_optimizer
from pdpsim.spec.reading import check_keys, read_value
from pdpsim.spec.schema import LEARNING_KEYS
from pdpsim.spec.training import takers_of

PHASE_KEYS = ("name", "set", "lesion", *OPTION_KEYS)


class PhaseSpec(NamedTuple):
    name: str
    changes: dict[str, Any]
    places: dict[str, str]  # by key: where it was written
    lesions: tuple[str, ...]
    where: str


def read_phases(document: Document) -> list[PhaseSpec]:
    section, where = document.content.get("phases"), document.where("phases")
    if values.word(section) in values.NOTHING:
        return []
    if not (isinstance(section, list) and section and all(isinstance(p, dict) for p in section)):
        example = "`- {name: first, patterns: a.pat, epochs: 100}`"
        raise PdpsimError(f"phases must be a list, with each item like {example}.", where)
    limits.check(len(section), limits.PHASES, "phases", where)
    phases: dict[str, PhaseSpec] = {}
    for index, item in enumerate(section):
        phase = read_phase(document, index, item)
        if phases:
            phase = with_options_restored(document, phase, [*phases.values()][-1])
        if phase.name in phases or "." in phase.name:
            message = f"the phase {quoted(phase.name)} needs a name of its own, with no full stop."
            raise PdpsimError(message, phase.where)
        phases[phase.name] = phase
    return list(phases.values())


def read_phase(document: Document, index: int, item: dict[str, Any]) -> PhaseSpec:
    """An option wins over what the phases say, unless it is for one of them."""
    keys = ("phases", index)
    check_keys(document, keys, item, PHASE_KEYS)
    check_keys(document, (*keys, "set"), own := item.get("set") or {}, own)
    written: dict[str, Any] = {key: ((*keys, key), item[key]) for key in item if key in OPTION_KEYS}
    written |= {full_key(key): ((*keys, "set", key), own[key]) for key in own}
    changes, places, options = {}, {}, set(document.places.values())
    for key, (path, value) in written.items():
        place = document.where(*path)
        if key.partition(".")[0] in ("seed", "phases"):
            raise PdpsimError(f"a phase cannot change {key}. Move it out of the phase.", place)
        if place.startswith("--") or option_for(key) not in options:
            changes[key], places[key] = value, place
    lesions = item.get("lesion")
    is_whole = values.word(lesions) in values.NOTHING
    lesions = () if is_whole else read_value(document, (*keys, "lesion"), values.texts, lesions)
    return PhaseSpec(phase_name(item, index), changes, places, lesions, document.where(*keys))


def with_options_restored(document: Document, phase: PhaseSpec, before: PhaseSpec) -> PhaseSpec:
    """Give a phase again the options for all phases that it would otherwise lose.

    One is lost if the phase before had its own value, or if this one brings in new defaults.
    """
    paths = {place: path for path, place in document.places.items()}
    lost = [key for key in before.changes if before.places[key] != option_for(key)]
    if "optimizer" in phase.changes:
        optimizer = read_optimizer(phase.changes["optimizer"])
        lost += [key for key in sorted(LEARNING_KEYS) if optimizer in takers_of(key)]
    if "through_time" in phase.changes:
        lost.append("update")
    changes, places = dict(phase.changes), dict(phase.places)
    for key in lost:
        if key not in changes and (option := option_for(key)) in paths:
            content: Any = document.content
            changes[key], places[key] = reduce(getitem, paths[option], content), option
    return phase._replace(changes=changes, places=places)
