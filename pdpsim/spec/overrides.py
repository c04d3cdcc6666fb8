"""Changes to a document from outside it: `--lrate 0.25`, `--set layers.hidden.size=4`.

An override is a value under a *full key*: a key that has an option of its own, such as `lrate`, or
the dotted way to any other, such as `layers.hidden.size`.
"""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pdpsim.base.errors import PdpsimError, find_name, quoted, unknown
from pdpsim.engine import OUTPUT, RULES
from pdpsim.spec.connections import read_connections
from pdpsim.spec.document import OPTION, SOURCE_KEYS, Document, Keys, Origin, copy_of, plain_key
from pdpsim.spec.each_to_each import with_single_connections
from pdpsim.spec.from_document import read_spec
from pdpsim.spec.layers import layer_mapping, read_layers
from pdpsim.spec.parsing import parse_yaml
from pdpsim.spec.schema import (
    SETTLING_KEYS,
    TOP_KEYS,
    TRAINING_KEYS,
    Columns,
    ConnectionSpec,
    LayerSpec,
    Settling,
    Training,
    keys_of,
    response_mapping,
)
from pdpsim.spec.to_yaml import connection_content, setting_text
from pdpsim.spec.training import keys_left_behind

PATTERN_KEYS = ("patterns", "test_patterns")
OPTION_KEYS = (*TRAINING_KEYS, *SETTLING_KEYS, *PATTERN_KEYS)  # each has an option of its own
REACHES = "reaches"  # it stands for that key in the response of every output layer
MAPPINGS_THAT_ARE_TYPED = ("anneal", "neighbourhood", "response")
SHORT_KEYS = {"target": "columns.targets"}
# Giving the first key removes the second, which would otherwise silently win, or clash with it.
RIVALS = {
    "ecrit": "tolerance",
    "bias": "threshold",
    "threshold": "bias",
    "reaches": "still",
    "still": "reaches",
}


# Keys and values, as they are typed


def full_key(key: str) -> str:
    """Return the one spelling of an override's key, so that `training.LRate` is `lrate`."""
    head, _, rest = key.strip().partition(".")
    head = plain_key(head)
    if not rest:
        return SHORT_KEYS.get(head, head)
    if head == "training":
        return plain_key(rest)
    if head != "settling":
        return f"{head}.{rest}"
    name = plain_key(rest)
    if name == "order":
        return "unit_order"  # as `order` by itself is that of the patterns
    return name if name in keys_of(Settling) else key


def option_for(key: str) -> str:
    """Return the option that gives a full key: `--init-range`, or `--set layers.hidden.size`."""
    if key in OPTION_KEYS or key == REACHES:
        return f"--{key.replace('_', '-')}"
    return f"--set {key}"


def short_key(key: str) -> str:
    """Shorten a key for a heading, as `layers.hidden.size` to `hidden.size`."""
    for section in ("layers.", "connections.", "phases.", "tests."):
        key = key.removeprefix(section)
    return key


def option_origin(key: str) -> Origin:
    return Origin(OPTION, option_for(key), option_key=key)


def as_texts(overrides: Mapping[str, Any]) -> dict[str, str] | None:
    """Return overrides as a command line would give them; or None if one cannot be typed."""
    texts = {}
    for given_key, value in overrides.items():
        key = full_key(given_key)
        if isinstance(value, os.PathLike):
            value = os.fspath(value)
        is_section = isinstance(value, dict) and not key.endswith(MAPPINGS_THAT_ARE_TYPED)
        if is_section or has_own_rows(key, value):
            return None
        texts[key] = setting_text(value)
    return texts


def has_own_rows(key: str, value: Any) -> bool:
    """True if a value gives patterns or conditions themselves, and not the name of their file."""
    if key == "tests" and isinstance(value, list | tuple):
        tests = [test for test in value if isinstance(test, dict)]
        return any(has_own_rows("patterns", test.get("patterns", "")) for test in tests)
    is_file_name = isinstance(value, str) and "\n" not in value
    return key.rpartition(".")[2] in (*PATTERN_KEYS, "conditions") and not is_file_name


def from_text(key: str, text: str) -> Any:
    """Return the value of a typed option. It stays text, unless it is in YAML's brackets."""
    if key == "patterns":  # the name of a file, which may begin with a bracket
        return text
    is_mapping = text.startswith("{")
    is_list = text.startswith("[") and key != "test_patterns"
    if is_mapping or is_list:
        return parse_yaml(text, f"--set {key}")
    return text


def merged(earlier: Mapping[str, Any], later: Mapping[str, Any]) -> dict[str, Any]:
    """Return two sets of overrides as one. A later key replaces itself and its rival."""
    replaced = set(later)
    for key in later:
        layer, dot, name = key.rpartition(".")
        if name in RIVALS:
            replaced.add(layer + dot + RIVALS[name])
    return {key: value for key, value in earlier.items() if key not in replaced} | dict(later)


def gives_sentences(given: Any) -> bool:
    """True if a spec's patterns are given as `{sentences: ...}`."""
    return isinstance(given, dict) and "sentences" in given


def is_named_sets(given: Any) -> bool:
    """True if a spec's test_patterns are several sets, each under a name of its own."""
    return isinstance(given, dict) and bool(given) and not given.keys() & SOURCE_KEYS


def item_name(item: dict[str, Any], index: int) -> str:
    """Return the name of a spec's phase or test, which is its number if it has no other."""
    return str(item.get("name") or index + 1).strip()


def read_optimizer(value: Any) -> str:
    """Return the optimizer that a value names. `read_spec` is left to refuse an unknown one."""
    with suppress(ValueError):
        return TRAINING_KEYS["optimizer"].metadata["read"](value)
    return Training.optimizer


def is_rule_of_maps(value: Any) -> bool:
    """True if a value names Kohonen's rule, which alone has a neighbourhood."""
    with suppress(ValueError):
        return RULES[TRAINING_KEYS["rule"].metadata["read"](value)].maps
    return False


# Writing overrides into a document


def overridden(
    document: Document, overrides: Mapping[str, Any], origins: Mapping[str, Origin] | None = None
) -> Document:
    """Return a copy of a document with the overrides written into it.

    Each counts as an option, unless `origins` says where it came from, as it does for a phase's.
    """
    origins = origins or {}
    document = with_single_connections(document)
    document = replace(document, content=copy_of(document.content), origins=dict(document.origins))
    changes = {full_key(key): value for key, value in overrides.items()}
    reaches = {REACHES: changes.pop(REACHES)} if REACHES in changes else {}
    changes = with_stars_expanded(document, changes)
    if "through_time" in changes and "update" not in changes and document.is_filled_in:
        clear_default_update(document.content["training"])
    written: set[Keys] = set()
    # The optimizer comes first, as the keys that it clears away are the document's own. The rule
    # comes next, as the connections that a spec implies depend on it.
    for key in sorted(changes, key=lambda key: (key != "optimizer", key != "rule")):
        write_value(document, key, changes[key], origins.get(key) or option_origin(key), written)
        document = with_single_connections(document)
    # This comes last, as a net with loops has no outputs until it has been given its cycles.
    for key, value in with_stars_expanded(document, reaches).items():
        write_value(document, key, value, origins.get(REACHES) or option_origin(REACHES), written)
    return replace(document, content=copy_of(document.content))


def write_value(
    document: Document, key: str, value: Any, origin: Origin, written: set[Keys]
) -> None:
    """Write one override in place, and add it to those `written`, which no rival may remove."""
    keys = locate(document, key)
    section = document.value_at(keys[:-1])
    name = str(keys[-1])
    if key == "optimizer":
        clear_old_optimizer(section, value, document.is_filled_in)
    if key == "rule" and is_rule_of_maps(section.get("rule")) and not is_rule_of_maps(value):
        section.pop("neighbourhood", None)
    if name in RIVALS and (*keys[:-1], RIVALS[name]) not in written:
        section.pop(RIVALS[name], None)
    is_file_name = isinstance(value, str | os.PathLike)
    if name in PATTERN_KEYS and is_file_name and gives_sentences(section.get(name)):
        value = section[name] | {"sentences": value}  # another file of the same kind
    section[name] = value
    written.add(keys)
    replace_origin(document, keys, origin)


def clear_old_optimizer(training: dict[str, Any], new_optimizer: Any, is_filled_in: bool) -> None:
    """Remove the keys of a training section that were there only for its present optimizer."""
    old = read_optimizer(training.get("optimizer"))
    for key in keys_left_behind(training, old, read_optimizer(new_optimizer), is_filled_in):
        training.pop(key, None)


def clear_default_update(training: dict[str, Any]) -> None:
    """Unset a trained net's `update: pattern`, as learning through time has another default."""
    if training.get("update") == "pattern":
        training["update"] = None


def replace_origin(document: Document, keys: Keys, origin: Origin) -> None:
    """Give the value at `keys` a new origin, and forget those of any keys within it."""
    for inner in list(document.origins):
        if inner[: len(keys)] == keys:
            del document.origins[inner]
    document.origins[keys] = origin


def with_stars_expanded(document: Document, changes: dict[str, Any]) -> dict[str, Any]:
    return {each: value for key, value in changes.items() for each in keys_meant(document, key)}


def keys_meant(document: Document, key: str) -> list[str]:
    """Write out a key such as `layers.*.leak`, once for each layer that can have it."""
    head, star, path = ("*.response.reaches" if key == REACHES else key).partition("*.")
    if not (star and head in ("", "layers.")):
        return [key]
    name, dot, inner = path.partition(".")
    name = find_name("key", plain_key(name), keys_of(LayerSpec), option_for(key))
    spec = read_spec(document)
    if name == "response":
        layers = spec.side(OUTPUT) or spec.responding
        lack = "this net has no outputs. Say which layer responds, as in layers.NAME.response.rule."
    else:
        layers = [layer for layer in spec.layers.values() if layer.can_have(name)]
        lack = f"no layer of this net has a {name}."
    if not layers:
        raise PdpsimError(lack, option_for(key))
    return [f"layers.{layer.name}.{name}{dot}{inner}" for layer in layers]


# Finding the place of a key


def locate(document: Document, key: str) -> Keys:
    """Return the way to a full key in a document. The mapping that is to hold it is made ready."""
    content = document.content
    where = option_for(key)
    head, _, rest = key.partition(".")
    for section, fields in (("training", TRAINING_KEYS), ("settling", SETTLING_KEYS)):
        if key in fields:
            make_section(content, section)
            return (section, fields[key].name)
    if key in TOP_KEYS:
        return (key,)
    if head == "phases":
        return locate_in_item(document, "phase", rest, where)
    if head == "tests":
        return locate_in_item(document, "test", rest, where)
    if head == "test_patterns":
        if not is_named_sets(content.get(head)):
            content[head] = {}
        return (head, rest)
    if head == "columns":
        make_section(content, head)
        return (head, plain_key(rest))
    if head == "connections":
        return locate_in_connection(document, key)
    if rest and head == "layers":
        return locate_in_layer(document, rest, where)
    if rest and head not in TOP_KEYS:  # tables shorten layers.hidden.size to hidden.size
        return locate_in_layer(document, key, where)
    raise PdpsimError(unknown_override_message(document, key), where)


def unknown_override_message(document: Document, key: str) -> str:
    """Return the message for a key that has no place. Give its full key, if it is part of one."""
    if key in keys_of(Columns):
        return f"{quoted(key)} is a key of `columns`. Write `columns.{key}`."
    if key in keys_of(ConnectionSpec):
        first = read_connections(document, read_layers(document))[0]
        return f"{quoted(key)} is a key of a connection, as in `connections.{first.name}.{key}`."
    if key in read_layers(document):
        return f"{quoted(key)} is a layer. Add one of its keys, as in `{key}.size`."
    if key in keys_of(LayerSpec):
        layers = [layer for layer in read_spec(document).layers.values() if layer.can_have(key)]
        if layers:
            return (
                f"{quoted(key)} is a key of a layer. Write `layers.{layers[0].name}.{key}` for one"
                f" layer, or `layers.*.{key}` for every layer that can have it."
            )
        message = f"{quoted(key)} is a key of a layer, but no layer of this net can have it."
        if key == "decay":
            message += " For the decay of weights, write `weight_decay`."
        return message
    return unknown("key", key, [*TRAINING_KEYS, *SETTLING_KEYS, *TOP_KEYS])


def make_section(holder: dict[str, Any], name: str) -> None:
    """Put an empty mapping under `name`, unless a mapping is there already."""
    if not isinstance(holder.get(name), dict):
        holder[name] = {}


def locate_in_item(document: Document, kind: str, path: str, where: str) -> Keys:
    """Return the way to a key of one phase or test, from a path such as `second.lrate`."""
    section = f"{kind}s"
    items = document.content.get(section)
    if not (isinstance(items, list) and all(isinstance(item, dict) for item in items)):
        remedy = "To change a trained net, give the key by itself."
        raise PdpsimError(f"there are no {section} to change here. {remedy}", where)
    name, _, key = path.partition(".")
    names = [item_name(item, index) for index, item in enumerate(items)]
    index = names.index(find_name(kind, name, names, where))
    key = full_key(key)
    if key in (*OPTION_KEYS, "lesion", "blank", "repeats"):
        return (section, index, key)
    make_section(items[index], "set")
    return (section, index, "set", key)


def locate_in_layer(document: Document, path: str, where: str) -> Keys:
    """Return the way to a layer's key, from a path such as `hidden.bias`. No key means its size."""
    layers = read_layers(document)
    name, _, key = path.rpartition(".")
    if path in layers or not name:
        name = path
        key = "size"
    layer, _, section = name.rpartition(".")
    if plain_key(section) == "response" and layer and name not in layers:
        keys = locate_in_layer(document, name, where)
        holder = document.value_at(keys[:-1])
        holder["response"] = dict(response_mapping(holder.get("response")))
        return (*keys, plain_key(key))
    if name.casefold() not in map(str.casefold, layers):
        remedy = "To add a layer, edit the spec; `pdpsim examples --copy DIR` copies the bundled."
        raise PdpsimError(f"{unknown('layer', name, layers)} {remedy}", where)
    name = find_name("layer", name, layers, where)
    section = document.content["layers"]
    section[name] = layer_mapping(section[name])
    return ("layers", name, plain_key(key))


def locate_in_connection(document: Document, key: str) -> Keys:
    """Return the way to a connection's key. The connection is given by its name or its index."""
    where = option_for(key)
    name, _, last = key.removeprefix("connections.").rpartition(".")
    if not name:
        message = f"{quoted(key)} names no key. Write it like connections.input->hidden.frozen."
        raise PdpsimError(message, where)
    connections = read_connections(document, read_layers(document))
    if not isinstance(document.content.get("connections"), list):  # they were only implied
        document.content["connections"] = list(map(connection_content, connections))
    names = [connection.name for connection in connections]
    if name in map(str, range(len(names))):
        index = int(name)
        if document.had_lists:
            raise PdpsimError(
                "this spec has lists in `from` or `to`, so a number could mean more than one"
                f" connection. Name it, as in connections.{names[index]}.{last}.",
                where,
            )
    else:
        index = names.index(find_name("connection", name, names, where))
    return ("connections", index, plain_key(last))
