"""From a document to a Spec: every value read, every default filled in, the layers joined up."""

from collections.abc import Collection
from dataclasses import replace
from math import inf, prod
from typing import Any

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, find_name, listed, quoted, unknown
from pdpsim.engine import CONTEXT, HIDDEN, INPUT, OUTPUT, RULES
from pdpsim.spec import values
from pdpsim.spec.agreement import check_keys_agree
from pdpsim.spec.document import Document, Keys
from pdpsim.spec.schema import (
    TOP_KEYS,
    Columns,
    ConnectionSpec,
    LayerSpec,
    Settling,
    Spec,
    Training,
    keys_of,
)
from pdpsim.spec.settling import EXAMPLE, settling_from
from pdpsim.spec.training import for_association, with_defaults

HOMES = {
    "training": Training,
    "a layer": LayerSpec,
    "a connection": ConnectionSpec,
    "columns": Columns,
    "settling": Settling,
}
OTHER_NAMES = {"learning_rate": "lrate", "lr": "lrate", "nepochs": "epochs", "lgrain": "update"}
CONTEXT_KEYS = {"copy", "decay", "start"}


def read_spec(document: Document) -> Spec:
    """A layer whose size is `auto` has a size of 0, until the patterns have been read."""
    check_keys(document, (), document.content, TOP_KEYS)
    settings = read_section(document, ("training",), document.content.get("training"), Training)
    training = with_defaults(settings, document)
    section = read_section(document, ("settling",), document.content.get("settling"), Settling)
    settling, given = settling_from(section, document), read_layers(document)
    connections = read_connections(document, given)
    if settling and all(name in ends_of(connections)[0] for name in given):
        mark_last_as_output(given)
    layers = {name: finish_layer(document, name, given, connections, training) for name in given}
    if not (settling or {INPUT, OUTPUT} <= {layer.role for layer in layers.values()}):
        raise PdpsimError("a net needs an input and an output layer.", document.where("layers"))
    description = document.content.get("description") or ""
    description = read_value(document, ("description",), values.text, description)
    said = read_section(document, ("columns",), document.content.get("columns"), Columns)
    spec = Spec(
        " ".join(description.split()),
        layers,
        connections,
        settling,
        training,
        Columns(**said, where=document.where("columns")),
        frozenset([*settings, *(f"{name}.{key}" for name in given for key in given[name])]),
    )
    check_size(spec, document)
    check_keys_agree(spec, document)
    return replace(spec, training=for_association(training, settings)) if spec.associates else spec


def mark_last_as_output(layers: dict[str, dict[str, Any]]) -> None:
    """For a net in which every layer sends, unless the spec says which is the output."""
    if not any(layer.get("output") for layer in layers.values()):
        last = [layer for layer in layers.values() if "copy" not in layer][-1]
        last |= {} if "external" in last or "output" in last else {"output": True}


def check_size(spec: Spec, document: Document) -> None:
    for role in (INPUT, OUTPUT):
        if len(autos := [layer.name for layer in spec.side(role) if not layer.size]) > 1:
            message = "only one input layer and one output layer can be `auto`. Give this a size."
            raise PdpsimError(message, document.where("layers", autos[1]))
    size = {name: layer.size for name, layer in spec.layers.items()}
    limits.check(sum(size.values()), limits.UNITS, "units", document.where("layers"))
    weight_count = sum(size[a] * size[b] for c in spec.connections for a, b in c.pathways)
    limits.check(weight_count, limits.WEIGHTS, "weights", document.where("layers"))


def check_keys(document: Document, keys: Keys, section: Any, known: Collection[str]) -> None:
    if not isinstance(section, dict):
        message = (
            f"{keys[0]} must hold lines of the form `key: value`, not {values.shown(section)}."
        )
        raise PdpsimError(message, document.where(*keys))
    for name in section:
        if name in known:
            continue
        message = unknown("key", name, known)
        homes = [home for home, kind in HOMES.items() if name in keys_of(kind)]
        if OTHER_NAMES.get(name) in known:
            message = f"unknown key {quoted(name)}. Did you mean {quoted(OTHER_NAMES[name])}?"
        elif homes or name in TOP_KEYS:
            home = f"under {homes[0]}" if homes else "at the left margin"
            message = f"the key {quoted(name)} belongs {home}. Move it, or check its indentation."
        elif name.isdecimal():
            message = f"unknown key {quoted(name)}. Within braces, write decimals with a point."
        elif keys == ("columns",) and not section[name]:
            message = f"{quoted(name)} is no key. To list several columns, write [this, that]."
        raise PdpsimError(message, document.where(*keys, name))


def read_value(document: Document, keys: Keys, read: values.Reader, value: Any) -> Any:
    return values.checked(keys[-1], read, value, document.where(*keys))


def read_section(document: Document, keys: Keys, section: Any, kind: type) -> dict[str, Any]:
    """The values that the user gave, by field name."""
    known = keys_of(kind)
    section = {} if values.word(section) in values.NOTHING else section
    check_keys(document, keys, section, known)
    given = {}
    for name, value in section.items():
        if values.word(value) == "none" and name in ("bias", "threshold", "scale", "range"):
            value = False
        if values.word(value) not in values.NOTHING or name in ("from", "to"):
            read = known[name].metadata["read"]
            given[known[name].name] = read_value(document, (*keys, name), read, value)
    return {name: value for name, value in given.items() if value is not None}


def read_layers(document: Document) -> dict[str, dict[str, Any]]:
    section = document.content.get("layers")
    if not isinstance(section, dict) or len(section) < (
        1 if "connections" in document.content else 2
    ):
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
        layers[name] = layer
    return layers


def layer_mapping(value: Any) -> dict[str, Any]:
    """`hidden: 2` is short for `hidden: {size: 2}`, and a list names the units."""
    return (
        value if isinstance(value, dict) else {"units" if values.is_list(value) else "size": value}
    )


def read_connections(
    document: Document, layers: dict[str, dict[str, Any]]
) -> tuple[ConnectionSpec, ...]:
    section = document.content.get("connections")
    if values.word(section) in values.NOTHING:
        return implied_connections(document, layers)
    if not isinstance(section, list) or not section:
        message = "connections must be a list, each item like `- {from: input, to: hidden}`."
        raise PdpsimError(message, document.where("connections"))
    order, connections = list(layers), dict[str, ConnectionSpec]()
    for index, item in enumerate(section):
        keys = ("connections", index)
        c = ConnectionSpec(**read_section(document, keys, item, ConnectionSpec))
        if not (c.from_ and c.to):
            raise PdpsimError("a connection needs both `from` and `to`.", document.where(*keys))
        sender = find_name("layer", c.from_, layers, document.where(*keys, "from"))
        c = replace(
            c, from_=sender, to=find_name("layer", c.to, layers, document.where(*keys, "to"))
        )
        fault = None
        if any(way in other.pathways for other in connections.values() for way in c.pathways):
            fault = "is given twice, or is one way of a symmetric one. Remove one."
        elif any("copy" in layers[receiver] for _, receiver in c.pathways):
            fault = "goes into a context layer, which only copies. Remove it."
        elif (
            (order.index(sender) >= order.index(c.to) or c.symmetric)
            and "copy" not in layers[sender]
            and "settling" not in document.content
        ):
            fault = (
                "does not go forward. List the layers in processing order. For a loop, let the net"
                f" settle, with {EXAMPLE}; or add a context layer with `copy: {sender}`, and"
                " connect that."
            )
        if fault:
            raise PdpsimError(f"the connection {c.name} {fault}", document.where(*keys))
        connections[c.name] = c
    return tuple(connections.values())


def implied_connections(
    document: Document, layers: dict[str, dict[str, Any]]
) -> tuple[ConnectionSpec, ...]:
    """Each layer feeds the next. A context layer feeds the hidden layer that it copies, if any."""
    order = list(layers)
    chain = [name for name in order if "copy" not in layers[name]]
    if len(chain) < 2:
        raise PdpsimError("a net needs an input and an output layer.", document.where("layers"))
    pairs = list(zip(chain, chain[1:], strict=False))
    for name in (name for name in order if name not in chain):
        source = layers[name]["copy"]
        later = [each for each in chain[1:] if order.index(each) > order.index(name)]
        if source in chain[1:-1]:
            pairs.append((name, source))
        else:
            pairs.append((name, later[0] if later and later[0] != chain[-1] else chain[1]))
    pairs.sort(key=lambda pair: order.index(pair[1]))
    return tuple(ConnectionSpec(sender, receiver) for sender, receiver in pairs)


def finish_layer(
    document: Document,
    name: str,
    layers: dict[str, dict[str, Any]],
    connections: tuple[ConnectionSpec, ...],
    training: Training,
) -> LayerSpec:
    given = layers[name]

    def refuse(message: str, *keys: str) -> PdpsimError:
        return PdpsimError(f"layer {quoted(name)} {message}", document.where("layers", name, *keys))

    sends, receives = (any(name == end for end in ends) for ends in ends_of(connections))
    if not sends and not receives and not any(each.get("copy") == name for each in layers.values()):
        raise refuse("is not connected to anything. Connect it, or remove it.")
    computed = OUTPUT if given.get("output", not sends and "external" not in given) else HIDDEN
    receives |= "external" in given
    role = CONTEXT if "copy" in given else computed if receives else INPUT
    for key in (key for key in given if key not in ("size", "units", "shape")):
        harmless = given[key] is False or (key == "activation" and given[key] == "linear")
        if key in CONTEXT_KEYS and role != CONTEXT:
            raise refuse(f"has `{key}`, which needs `copy: LAYER` beside it.", key)
        if key not in CONTEXT_KEYS and role in (INPUT, CONTEXT) and not harmless:
            raise refuse(f"receives no connection, so `{key}` would do nothing. Remove it.", key)
    if "bias" in given and "threshold" in given:
        raise refuse("has both `bias` and `threshold`, which is minus the bias. Keep one.", "bias")

    check_units_are_names(given, role, name, refuse)
    chain = copy_chain(layers, name, refuse)
    sizes, is_auto = {layer_size(each) for each in chain} - {0}, layer_size(chain[-1]) == 0
    if (
        is_auto
        and ("size" not in chain[-1] or (role == HIDDEN and "external" not in given))
        and not sizes
    ):
        raise refuse(
            "needs a `size`." + " Only inputs and outputs can be `auto`." * ("size" in given)
        )
    if len(sizes) > 1:
        raise refuse("must be as large as the layer it copies.")
    size = sizes.pop() if sizes else values.AUTO
    if len(given.get("units", range(size))) != size:
        raise refuse(f"has size {size}, but `units` names {len(given['units'])}.", "size")
    if prod(given.get("shape", [size])) != size:
        raise refuse(f"has {size} units, which do not fill its shape. Mend one.", "shape")
    rule = RULES[training.rule]
    by_rule: dict[str, Any] = {"activation": rule.activation, "bias": rule.bias} if receives else {}
    layer = replace(LayerSpec(name, role, **by_rule | given), size=size)
    if layer.kind.dynamics:
        return layer if "bias" in given else replace(layer, bias=False)
    return replace(layer, range=None) if layer.range == (-inf, inf) else layer


def check_units_are_names(given: dict[str, Any], role: int, name: str, refuse: Any) -> None:
    """Outputs may be named 0 to 9. But `units: 8` means a size, and `hidden: [8, 4]` two layers."""
    units = given.get("units", ())
    if given.get("size") or not units or not all(map(str.isdecimal, units)):
        return
    if len(units) == 1:
        raise refuse(
            f"would have one unit, named {units[0]}. For a size, write `{name}: {units[0]}`."
        )
    if role == HIDDEN and "external" not in given:
        lines = " and ".join(f"`{name}{k}: {size}`" for k, size in enumerate(units[:2], 1))
        remedy = f"For layers of these sizes, give each a line: {lines}."
        raise refuse(f"would have units named {listed(units)}. {remedy}")


def ends_of(connections: tuple[ConnectionSpec, ...]) -> tuple[list[str], list[str]]:
    ways = [way for c in connections for way in c.pathways]
    return [sender for sender, _ in ways], [receiver for _, receiver in ways]


def layer_size(given: dict[str, Any]) -> int:
    return given.get("size") or len(given.get("units", ())) or prod(given.get("shape", [0]))


def copy_chain(layers: dict[str, dict[str, Any]], name: str, refuse: Any) -> list[dict[str, Any]]:
    """A layer, the layer that it copies, and so on."""
    chain = [layers[name]]
    while "copy" in chain[-1]:
        if len(chain) > len(layers):
            raise refuse("copies itself in the end. Copy a hidden or output layer.", "copy")
        chain.append(layers[chain[-1]["copy"]])
    return chain
