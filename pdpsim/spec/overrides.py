"""Changes to a document from outside it: `--lrate 0.25`, `--set layers.hidden.size=4`."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pdpsim.base.errors import PdpsimError, find_name, quoted, unknown
from pdpsim.spec.document import SOURCE_KEYS, Document, Keys, from_mapping, parse_yaml, plain_key
from pdpsim.spec.reading import layer_mapping, read_connections, read_layers, read_spec
from pdpsim.spec.schema import (
    SETTLING_KEYS,
    TOP_KEYS,
    TRAINING_KEYS,
    LayerSpec,
    Settling,
    Training,
    keys_of,
)
from pdpsim.spec.training import keys_left_behind
from pdpsim.spec.writing import setting_text

PATTERN_KEYS = ("patterns", "test_patterns")
OPTION_KEYS = (*TRAINING_KEYS, *SETTLING_KEYS, *PATTERN_KEYS)  # each has an option of its own
RIVALS = {"ecrit": "tolerance", "bias": "threshold", "threshold": "bias"}


def full_key(key: str) -> str:
    """One spelling for each key: `training.LRate` is `lrate`."""
    head, _, rest = key.strip().partition(".")
    head = plain_key(head)
    if head == "training" and rest:
        return plain_key(rest)
    if head == "settling" and rest:
        return (
            plain_key(rest).replace("order", "unit_order")
            if plain_key(rest) in keys_of(Settling)
            else key
        )
    return f"{head}.{rest}" if rest else head


def option_for(key: str) -> str:
    has_own = key in OPTION_KEYS
    return f"--{key.replace('_', '-')}" if has_own else f"--set {key}"


def as_texts(overrides: Mapping[str, Any]) -> dict[str, str] | None:
    """The same changes as a command line would give them; None if one is an array or a table."""
    texts = {}
    for key, value in overrides.items():
        value = os.fspath(value) if isinstance(value, os.PathLike) else value
        is_file_name = isinstance(value, str) and "\n" not in value
        is_section = isinstance(value, dict) and full_key(key) != "anneal"
        if is_section or (full_key(key) in PATTERN_KEYS and not is_file_name):
            return None
        texts[full_key(key)] = setting_text(value)
    return texts


def from_text(key: str, text: str) -> Any:
    """Lists and mappings are in YAML's brackets; all else is text, for the schema to read."""
    bracketed = text.startswith("{" if key == "test_patterns" else ("[", "{")) and key != "patterns"
    return parse_yaml(text, f"--set {key}") if bracketed else text


def merged(earlier: Mapping[str, Any], later: Mapping[str, Any]) -> dict[str, Any]:
    """As one set of options, in which the later still win over their rivals."""
    beaten = set(later)
    for key in later:
        layer, dot, name = key.rpartition(".")
        beaten.add(layer + dot + RIVALS.get(name, name))
    return {key: text for key, text in earlier.items() if key not in beaten} | dict(later)


def overridden(
    document: Document, overrides: Mapping[str, Any], places: Mapping[str, str] | None = None
) -> Document:
    """`places` says, by key, where a change was written. By default it is an option."""
    document = replace(
        document, content=from_mapping(document.content).content, places=dict(document.places)
    )
    changes = {full_key(key): value for key, value in overrides.items()}
    changes = with_stars_expanded(document, changes)
    set_here: set[Keys] = set()
    # The optimizer comes first, as the keys that it clears away are the document's own.
    for key, value in sorted(changes.items(), key=lambda change: change[0] != "optimizer"):
        keys, section = locate(document, key)
        name = str(keys[-1])
        if keys == ("training", "optimizer"):
            old, new = read_optimizer(section.get(name)), read_optimizer(value)
            for stray in keys_left_behind(section, old, new, document.is_filled_in):
                section.pop(stray, None)
        if name in RIVALS and (*keys[:-1], RIVALS[name]) not in set_here:
            section.pop(RIVALS[name], None)  # else the spec's would silently win
        if name == "through_time" and document.is_filled_in and "update" not in changes:
            # `pattern` was only the default, and through time there is another.
            section["update"] = None if section["update"] == "pattern" else section["update"]
        if (
            name in PATTERN_KEYS
            and is_sentences(section.get(name))
            and isinstance(value, str | os.PathLike)
        ):
            value = {"sentences": value}  # another file of the same kind
        section[name] = value
        set_here.add(keys)
        for place in [place for place in document.places if place[: len(keys)] == keys]:
            del document.places[place]
        document.places[keys] = (places or {}).get(key, option_for(key))
    return replace(document, content=from_mapping(document.content).content)


def is_sentences(given: Any) -> bool:
    return isinstance(given, dict) and "sentences" in given


def is_named_sets(given: Any) -> bool:
    return isinstance(given, dict) and bool(given) and not given.keys() & SOURCE_KEYS


def with_stars_expanded(document: Document, changes: dict[str, Any]) -> dict[str, Any]:
    """`layers.*.leak` stands for that key in each layer that can have it."""
    found = {}
    for key, value in changes.items():
        head, star, name = key.partition("*.")
        if not (star and head in ("", "layers.")):
            found[key] = value
            continue
        name = find_name("key", plain_key(name), keys_of(LayerSpec), option_for(key))
        layers = [u.name for u in read_spec(document).layers.values() if u.can_have(name)]
        if not layers:
            raise PdpsimError(f"no layer of this net has a {name}.", option_for(key))
        found |= {f"layers.{layer}.{name}": value for layer in layers}
    return found


def locate_in_phase(document: Document, rest: str, where: str) -> tuple[Keys, dict[str, Any]]:
    phases = document.content.get("phases")
    if not (isinstance(phases, list) and all(isinstance(phase, dict) for phase in phases)):
        remedy = "To change a trained net, give the key by itself."
        raise PdpsimError(f"there are no phases to change here. {remedy}", where)
    name, _, key = rest.partition(".")
    names = [phase_name(phase, index) for index, phase in enumerate(phases)]
    index = names.index(find_name("phase", name, names, where))
    key = full_key(key)
    if key in (*OPTION_KEYS, "lesion"):
        return ("phases", index, key), phases[index]
    if not isinstance(phases[index].get("set"), dict):
        phases[index]["set"] = {}
    return ("phases", index, "set", key), phases[index]["set"]


def phase_name(phase: dict[str, Any], index: int) -> str:
    return str(phase.get("name") or index + 1).strip()


def read_optimizer(value: Any) -> str:
    """A name that is unknown is left for the reader of the whole spec to refuse."""
    with suppress(ValueError):
        return TRAINING_KEYS["optimizer"].metadata["read"](value)
    return Training.optimizer


def locate(document: Document, key: str) -> tuple[Keys, dict[str, Any]]:
    """The way to a key, and the mapping that holds it."""
    content, where = document.content, option_for(key)
    head, _, rest = key.partition(".")
    for section, known in (("training", TRAINING_KEYS), ("settling", SETTLING_KEYS)):
        if key in known:
            if not isinstance(content.get(section), dict):
                content[section] = {}
            return (section, known[key].name), content[section]
    if key in TOP_KEYS:
        return (key,), content
    if head == "phases":
        return locate_in_phase(document, rest, where)
    if head == "test_patterns":
        if not is_named_sets(content.get(head)):
            content[head] = {}
        return (head, rest), content[head]
    if head == "columns":
        if not isinstance(content.get(head), dict):
            content[head] = {}
        return (head, plain_key(rest)), content[head]
    if rest and head not in TOP_KEYS:  # tables shorten layers.hidden.size to hidden.size
        head, rest = "layers", key
    name, _, last = rest.rpartition(".")
    if head == "layers" and rest:
        layers = read_layers(document)
        name, last = (rest, "size") if rest in layers or not name else (name, plain_key(last))
        if name.casefold() not in map(str.casefold, layers):
            remedy = (
                "To add a layer, edit the spec; `pdpsim examples --copy DIR` copies the bundled."
            )
            raise PdpsimError(f"{unknown('layer', name, layers)} {remedy}", where)
        name = find_name("layer", name, layers, where)
        content["layers"][name] = layer_mapping(content["layers"][name])
        return ("layers", name, last), content["layers"][name]
    if head == "connections" and name:
        connections = read_connections(document, read_layers(document))
        if not isinstance(content.get("connections"), list):
            content["connections"] = [{"from": c.from_, "to": c.to} for c in connections]
        names = [c.name for c in connections]
        indices = {str(index): index for index in range(len(names))}
        index = (
            indices[name]
            if name in indices
            else names.index(find_name("connection", name, names, where))
        )
        return ("connections", index, plain_key(last)), content["connections"][index]
    if head == "connections":
        message = f"{quoted(key)} names no key. Write it like connections.input->hidden.frozen."
        raise PdpsimError(message, where)
    raise PdpsimError(unknown("key", key, [*TRAINING_KEYS, *SETTLING_KEYS, *TOP_KEYS]), where)
