"""From a Spec back to plain values and to YAML that a person can read."""

import math
import re
from collections.abc import Collection
from typing import Any

import numpy as np

from pdpsim.base.notation import shortest
from pdpsim.engine import CONTEXT, HIDDEN, OUTPUT
from pdpsim.spec.schema import ConnectionSpec, LayerSpec, Spec, keys_of
from pdpsim.spec.values import RANDOM, fraction

# Text that YAML reads back unchanged without quotes.
BARE_WORD = re.compile(r"(?!-$)[\w.+-][\w.+/ ,()-]*(?<! )")
CURLY_QUOTES = "“„‘"  # the reader of a spec would straighten what these open
ESCAPES = {"\n": "\\n", '"': '\\"', "\\": "\\\\"}
# The other keys are left out while they have their defaults, as those stand for "not in use".
ALWAYS_WRITTEN = [
    "rule",
    "update",
    "order",
    "lrate",
    "momentum",
    "epochs",
    "ecrit",
    "tolerance",
    "seed",
    "init_range",
    "loss",
    "tmax",
    "noise",
    "weight_decay",
    "slope_offset",
    "precision",
    "scale",
]


def spec_content(spec: Spec) -> dict[str, Any]:
    """Return content that reads back as this spec, whatever the defaults of a later version."""
    content: dict[str, Any] = {
        "description": spec.description,
        "layers": {name: layer_content(layer) for name, layer in spec.layers.items()},
        "connections": [connection_content(connection) for connection in spec.connections],
    }
    if columns := section_content(spec.columns, []):
        content["columns"] = columns
    if spec.settling:
        always = ["cycles", "dt", "integrate"] if spec.contrasts else ["cycles"]
        content["settling"] = section_content(spec.settling, always)
    content["training"] = section_content(spec.training, ALWAYS_WRITTEN)
    return content


def layer_content(layer: LayerSpec) -> dict[str, Any]:
    """Return a layer's keys, with those that matter most for its role always written."""
    if layer.role == CONTEXT:
        content = section_content(layer, ["decay", "start"])
        del content["size"]  # it follows from the layer that is copied
    elif layer.role in (HIDDEN, OUTPUT):
        content = section_content(layer, ["size", "activation", "bias"])
    else:
        content = section_content(layer, ["size"])
    if layer.threshold is not None:
        del content["bias"]
    if layer.has_response:
        content["response"] = section_content(layer.response, [])
    return content


def connection_content(
    connection: ConnectionSpec, left_out: Collection[str] = ()
) -> dict[str, Any]:
    """Return a connection's keys. A share of links is a percentage, if that is exact."""
    content = section_content(connection, [], left_out)
    if connection.share is not None:
        percentage = f"{100 * connection.share:g}%"
        is_exact = fraction(percentage) == connection.share
        content["links"] = percentage if is_exact else connection.share
    return content


def section_content(
    section: Any, always: list[str], left_out: Collection[str] = ()
) -> dict[str, Any]:
    """Return a section's keys: those in `always`, and any that differ from the schema's default."""
    content = {}
    for name, field in keys_of(type(section)).items():
        value = getattr(section, field.name)
        is_default = type(value) is type(field.default) and value == field.default
        if value is not None and name not in left_out and (name in always or not is_default):
            content[name] = plain(value)
    return content


def plain(value: Any) -> Any:
    """Return a value as lists, numbers and words, with NaN as `random` and infinity as `none`."""
    if isinstance(value, np.ndarray):
        if value.dtype == float and np.isfinite(value).all():
            return value.tolist()
        if value.dtype == bool and value.ndim:
            value = value.astype(int)  # a matrix of flags is easier to read as 0 and 1
        return plain(value.tolist())
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return RANDOM if math.isnan(value) else "none"
    return "." if value == "" else value


def value_count(value: Any) -> int:
    """Count values as the limit on a spec does: a list or a mapping is one, besides its items."""
    if isinstance(value, dict):
        return 1 + sum(map(value_count, value.values()))
    return 1 + sum(map(value_count, value)) if isinstance(value, list) else 1


def with_numbers_as_text(value: Any) -> Any:
    """Write each list or matrix of numbers as text, which a spec counts as a single value."""
    if isinstance(value, dict):
        return {key: with_numbers_as_text(item) for key, item in value.items()}
    if not isinstance(value, list):
        return value
    if len(value) > 2:  # a pair may be [min, max], which must stay a list
        if is_numbers(value):
            return " ".join(map(flow, value))
        if all(map(is_numbers, value)):
            return "".join(f"{' '.join(map(flow, row))}\n" for row in value)
    return [with_numbers_as_text(item) for item in value]


def is_numbers(row: Any) -> bool:
    """True for a list of numbers, in which `random` and `none` may stand for some."""
    return isinstance(row, list) and all(
        isinstance(item, int | float) or item in (RANDOM, "none") for item in row
    )


def as_yaml(content: dict[str, Any], comments: tuple[str, ...] = ()) -> str:
    """Return content as YAML, under any comments, with each row of a matrix on its own line.

    yaml.dump would do, but for its speed: a second for every 20,000 weights.
    """
    lines = [f"# {' '.join(comment.split())}" for comment in comments]
    lines += block({key: value for key, value in content.items() if value != ""})
    return "\n".join(lines) + "\n"


def block(content: dict[str, Any] | list[Any]) -> list[str]:
    """Return the lines of a mapping or a list in YAML's block style, which nests by indenting."""
    lines = []
    if isinstance(content, list):
        for item in content:
            first, *rest = block(item) if is_nested(item) else [flow(item)]
            lines += [f"- {first}", *indented(rest)]
        return lines
    for name, value in content.items():
        if suits_block(value):
            lines += [f"{flow(name)}: |", *indented(value.splitlines())]
        elif is_nested(value):
            lines += [f"{flow(name)}:", *indented(block(value))]
        else:
            lines.append(f"{flow(name)}: {flow(value, alone=True)}")
    return lines


def indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def suits_block(value: Any) -> bool:
    """True for lines of text that read back unchanged after a `|`. Other text goes in quotes."""
    if not isinstance(value, str) or not value.endswith("\n") or value[0].isspace():
        return False
    return all(map(is_safe, set(value) - {"\n"}))


def is_safe(character: str) -> bool:
    """True if a character reads back as itself, and so needs no escape."""
    return character.isprintable() and character not in CURLY_QUOTES


def is_nested(value: Any) -> bool:
    """True for a mapping or a list of rows, which needs lines of its own."""
    has_rows = isinstance(value, list) and any(isinstance(item, list | dict) for item in value)
    return has_rows or (isinstance(value, dict) and bool(value))


def setting_text(value: Any) -> str:
    """Return a value as it would be typed after an option."""
    return value if isinstance(value, str) else flow(plain(value))


def flow(value: Any, alone: bool = False) -> str:
    """Return a value as one line of YAML. Unless it is `alone`, text with a comma is quoted."""
    if isinstance(value, float):
        return shortest(value)
    if isinstance(value, list):
        return f"[{', '.join(map(flow, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{flow(key)}: {flow(item)}" for key, item in value.items()) + "}"
    if not isinstance(value, str):
        return str(value).lower()
    if BARE_WORD.fullmatch(value) and not value.startswith("- ") and (alone or "," not in value):
        return value
    escaped = (ESCAPES.get(c, c if is_safe(c) else f"\\U{ord(c):08x}") for c in value)
    return f'"{"".join(escaped)}"'
