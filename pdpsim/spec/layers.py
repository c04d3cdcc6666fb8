"""Reading a spec's layers, and working out the role and the size of each."""

from dataclasses import replace
from math import inf, prod
from typing import Any

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, find_name, listed, quoted
from pdpsim.engine import CONTEXT, HIDDEN, INPUT, OUTPUT, RULES
from pdpsim.spec import values
from pdpsim.spec.connections import GivenLayers, receivers_in, senders_in
from pdpsim.spec.document import Document
from pdpsim.spec.schema import ConnectionSpec, LayerSpec, Response
from pdpsim.spec.sections import read_section

CONTEXT_KEYS = ("copy", "decay", "start")
SIZE_KEYS = ("size", "units", "shape")


def read_layers(document: Document) -> GivenLayers:
    """Return the keys that the spec gives each layer. `finish_layer` fills in the rest."""
    section = document.content.get("layers")
    least = 1 if "connections" in document.content else 2  # one layer may connect to itself
    if not isinstance(section, dict) or len(section) < least:
        message = "a spec needs `layers:` with two or more lines under it, such as `input: 2`."
        raise PdpsimError(message, document.where("layers"))
    limits.check(len(section), limits.LAYERS, "layers", document.where("layers"))
    layers = {}
    for name, value in section.items():
        if not name or "->" in name:
            message = "a layer needs a name without -> in it."
            raise PdpsimError(message, document.where("layers", name))
        if ":" in name and not value:
            message = f"{quoted(name)} needs a space after its colon."
            raise PdpsimError(message, document.where("layers", name))
        layer = read_section(document, ("layers", name), layer_mapping(value), LayerSpec)
        if "copy" in layer:
            where = document.where("layers", name, "copy")
            layer["copy"] = find_name("layer", layer["copy"], section, where)
        if "response" in layer:
            keys = ("layers", name, "response")
            layer["response"] = Response(
                **read_section(document, keys, layer["response"], Response)
            )
        layers[name] = layer
    return layers


def layer_mapping(value: Any) -> dict[str, Any]:
    """Write a layer in full: `hidden: 2` is short for `{size: 2}`, and a list names the units."""
    if isinstance(value, dict):
        return value
    if values.is_list(value):
        return {"units": value}
    return {"size": value}


def mark_last_as_output(layers: GivenLayers) -> None:
    """Make the last layer the output, unless the spec says which is. It is for a net of loops."""
    if any(layer.get("output") for layer in layers.values()):
        return
    last = [layer for layer in layers.values() if "copy" not in layer][-1]
    if "external" not in last:
        last.setdefault("output", True)


def finish_layer(
    document: Document,
    name: str,
    layers: GivenLayers,
    connections: tuple[ConnectionSpec, ...],
    rule_name: str,
) -> LayerSpec:
    """Return a layer with its role, its size, and the defaults that go with the learning rule."""
    given = layers[name]
    sends = name in senders_in(connections)
    receives = name in receivers_in(connections)
    is_copied = any(other.get("copy") == name for other in layers.values())
    if not (sends or receives or is_copied):
        raise layer_error(document, name, "is not connected to anything. Connect it, or remove it.")
    has_net_input = receives or "external" in given
    role = role_of(given, sends, has_net_input)
    check_keys_suit_role(document, name, given, role)
    check_units_are_names(document, name, given, role)
    size = size_of_layer(document, name, layers, role)

    defaults: dict[str, Any] = {}
    if has_net_input:
        rule = RULES[rule_name]
        defaults = {"activation": rule.activation, "bias": rule.bias}
        if "winners" in given:
            defaults["activation"] = "winner"
    layer = replace(LayerSpec(name, role, **defaults | given), size=size)
    if layer.kind.dynamics and "bias" not in given:
        return replace(layer, bias=False)
    if not layer.kind.dynamics and layer.range == (-inf, inf):
        return replace(layer, range=None)
    return layer


def layer_error(document: Document, name: str, fault: str, *keys: str) -> PdpsimError:
    """Return an error about a layer, at its line or at the line of one of its keys."""
    return PdpsimError(f"layer {quoted(name)} {fault}", document.where("layers", name, *keys))


def role_of(given: dict[str, Any], sends: bool, has_net_input: bool) -> int:
    """Return whether a layer with these keys is a context, input, output or hidden layer."""
    if "copy" in given:
        return CONTEXT
    if not has_net_input:
        return INPUT
    is_end_of_net = not sends and "external" not in given
    return OUTPUT if given.get("output", is_end_of_net) else HIDDEN


def check_keys_suit_role(document: Document, name: str, given: dict[str, Any], role: int) -> None:
    """Refuse a key that a layer of this role cannot use, or that another of its keys repeats."""
    for key, value in given.items():
        if key in CONTEXT_KEYS:
            if role != CONTEXT:
                fault = f"has `{key}`, which needs `copy: LAYER` beside it."
                raise layer_error(document, name, fault, key)
        elif key == "codes":
            if role != INPUT and "external" not in given:
                fault = "takes no input, so it has no use for `codes`. Give them to an input layer."
                raise layer_error(document, name, fault, key)
        elif key not in (*SIZE_KEYS, "positions") and role in (INPUT, CONTEXT):
            if key == "noise" and value and role == INPUT:
                fault = "has no net input. For noise on the inputs, put `noise` under `training`."
                raise layer_error(document, name, fault, key)
            is_so_anyway = value is False or (key == "activation" and value == "linear")
            if not is_so_anyway:
                fault = f"receives no connection, so `{key}` would do nothing. Remove it."
                raise layer_error(document, name, fault, key)
    if "bias" in given and "threshold" in given:
        fault = "has both `bias` and `threshold`, which is minus the bias. Keep one."
        raise layer_error(document, name, fault, "bias")


def check_units_are_names(document: Document, name: str, given: dict[str, Any], role: int) -> None:
    """Refuse `units: 8` and `hidden: [8, 4]`, which were meant as sizes.

    Inputs and outputs may still have numbers as names, such as the digits 0 to 9.
    """
    units = given.get("units", ())
    if given.get("size") or not units or not all(map(str.isdecimal, units)):
        return
    if len(units) == 1:
        fault = f"would have one unit, named {units[0]}. For a size, write `{name}: {units[0]}`."
        raise layer_error(document, name, fault)
    if role == HIDDEN and "external" not in given:
        lines = " and ".join(f"`{name}{k}: {size}`" for k, size in enumerate(units[:2], 1))
        remedy = f"For layers of these sizes, give each a line: {lines}."
        raise layer_error(document, name, f"would have units named {listed(units)}. {remedy}")


def size_of_layer(document: Document, name: str, layers: GivenLayers, role: int) -> int:
    """Return a layer's size, or AUTO, and check that all that is said of its size agrees."""
    given = layers[name]
    chain = copy_chain(document, name, layers)
    sizes = {stated_size(each) for each in chain} - {values.AUTO}
    if len(sizes) > 1:
        raise layer_error(document, name, "must be as large as the layer it copies.")
    size = sizes.pop() if sizes else values.AUTO
    says_auto = "size" in chain[-1]
    may_be_auto = role != HIDDEN or "external" in given
    if size == values.AUTO and not (says_auto and may_be_auto):
        fault = "needs a `size`."
        if "size" in given:
            fault += " Only inputs and outputs can be `auto`."
        raise layer_error(document, name, fault)
    if "units" in given and len(given["units"]) != size:
        fault = f"has size {size}, but `units` names {len(given['units'])}."
        raise layer_error(document, name, fault, "size")
    if "shape" in given and prod(given["shape"]) != size:
        fault = f"has {size} units, which do not fill its shape. Mend one."
        raise layer_error(document, name, fault, "shape")
    return size


def stated_size(given: dict[str, Any]) -> int:
    """Return the size that a layer's `size`, `units` or `shape` gives it, or else AUTO."""
    if given.get("size"):
        return given["size"]
    if given.get("units"):
        return len(given["units"])
    if "shape" in given:
        return prod(given["shape"])
    return values.AUTO


def copy_chain(document: Document, name: str, layers: GivenLayers) -> list[dict[str, Any]]:
    """Return the keys of a layer, then those of the layer that it copies, and so on."""
    chain = [layers[name]]
    while "copy" in chain[-1]:
        if len(chain) > len(layers):
            fault = "copies itself in the end. Copy a hidden or output layer."
            raise layer_error(document, name, fault, "copy")
        chain.append(layers[chain[-1]["copy"]])
    return chain
