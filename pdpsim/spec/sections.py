"""Reading one section of a spec by the schema, and saying what is wrong with an unknown key."""

from collections.abc import Collection
from typing import Any

from pdpsim.base.errors import PdpsimError, quoted, unknown
from pdpsim.spec import values
from pdpsim.spec.document import Document, Keys
from pdpsim.spec.schema import (
    TOP_KEYS,
    Columns,
    ConnectionSpec,
    LayerSpec,
    Response,
    Settling,
    Training,
    keys_of,
)

SECTIONS = {
    "training": Training,
    "a layer": LayerSpec,
    "a connection": ConnectionSpec,
    "columns": Columns,
    "settling": Settling,
    "a layer's `response`": Response,
}
# What other simulators call some of the keys.
OTHER_NAMES = {
    "learning_rate": "lrate",
    "lr": "lrate",
    "nepochs": "epochs",
    "lgrain": "update",
    "sigma": "neighbourhood",
}
# For any other key, `none` asks for the default.
KEYS_THAT_NONE_TURNS_OFF = ("bias", "threshold", "scale", "range")


def read_section(document: Document, keys: Keys, section: Any, schema: type) -> dict[str, Any]:
    """Return the values that a section gives, by the names of the schema's fields."""
    fields = keys_of(schema)
    if values.is_nothing(section):
        section = {}
    check_keys(document, keys, section, fields)
    given = {}
    for name, value in section.items():
        if name in KEYS_THAT_NONE_TURNS_OFF and values.word(value) == "none":
            value = False
        names_layer = name in ("from", "to")  # and a layer may be called `none`
        if values.is_nothing(value) and not names_layer:
            continue
        value = read_value(document, (*keys, name), fields[name].metadata["read"], value)
        if value is not None:
            given[fields[name].name] = value
    return given


def read_value(document: Document, keys: Keys, read: values.Reader, value: Any) -> Any:
    """Return what `read` makes of a value, or raise an error that says where it was given."""
    return values.checked(keys[-1], read, value, document.where(*keys))


def check_keys(document: Document, keys: Keys, section: Any, known: Collection[str]) -> None:
    """Check that the section at `keys` is a mapping, and has only keys that are known."""
    if not isinstance(section, dict):
        message = (
            f"{keys[0]} must hold lines of the form `key: value`, not {values.shown(section)}."
        )
        raise PdpsimError(message, document.where(*keys))
    for name, value in section.items():
        if name not in known:
            message = unknown_key_message(keys, name, value, known)
            raise PdpsimError(message, document.where(*keys, name))


def unknown_key_message(keys: Keys, name: str, value: Any, known: Collection[str]) -> str:
    """Return the message for a key that its section cannot have, with the likeliest cause."""
    if OTHER_NAMES.get(name) in known:
        return f"unknown key {quoted(name)}. Did you mean {quoted(OTHER_NAMES[name])}?"
    homes = [f"under {title}" for title, schema in SECTIONS.items() if name in keys_of(schema)]
    if name in TOP_KEYS:
        homes.append("at the left margin")
    if homes:
        return f"the key {quoted(name)} belongs {homes[0]}. Move it, or check its indentation."
    if name.isdecimal():  # YAML reads {lrate: 0,5} as two keys
        return f"unknown key {quoted(name)}. Within braces, write decimals with a point."
    if keys == ("columns",) and not value:  # and {ignore: a, b} too
        return f"{quoted(name)} is no key. To list several columns, write [this, that]."
    return unknown("key", name, known)
