"""Reading a spec's connections, or making those that the order of its layers implies."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import Any

from pdpsim.base.errors import PdpsimError, find_name
from pdpsim.engine import RULES
from pdpsim.spec import values
from pdpsim.spec.document import Document, Keys
from pdpsim.spec.schema import ConnectionSpec, Training
from pdpsim.spec.sections import read_section
from pdpsim.spec.settling import SETTLING_EXAMPLE

NEEDS_BOTH_ENDS = "a connection needs both `from` and `to`."
GivenLayers = dict[str, dict[str, Any]]  # by layer name, the keys that the spec gives it


def read_connections(document: Document, layers: GivenLayers) -> tuple[ConnectionSpec, ...]:
    """Return the connections that the spec lists, or the implied ones if it lists none."""
    section = document.content.get("connections")
    if values.is_nothing(section):
        return implied_connections(document, layers)
    if not isinstance(section, list) or not section:
        message = "connections must be a list, each item like `- {from: input, to: hidden}`."
        raise PdpsimError(message, document.where("connections"))
    settles = "settling" in document.content
    connections: list[ConnectionSpec] = []
    for index, item in enumerate(section):
        keys = ("connections", index)
        connection = read_connection(document, keys, item, layers)
        if fault := connection_fault(connection, connections, layers, settles):
            raise PdpsimError(f"the connection {connection.name} {fault}", document.where(*keys))
        connections.append(connection)
    return tuple(connections)


def read_connection(
    document: Document, keys: Keys, item: Any, layers: GivenLayers
) -> ConnectionSpec:
    """Read one item of `connections`, with its two ends spelt as the layers are."""
    connection = ConnectionSpec(**read_section(document, keys, item, ConnectionSpec))
    if not (connection.from_ and connection.to):
        raise PdpsimError(NEEDS_BOTH_ENDS, document.where(*keys))
    sender = find_name("layer", connection.from_, layers, document.where(*keys, "from"))
    receiver = find_name("layer", connection.to, layers, document.where(*keys, "to"))
    return replace(connection, from_=sender, to=receiver)


def connection_fault(
    connection: ConnectionSpec, earlier: list[ConnectionSpec], layers: GivenLayers, settles: bool
) -> str | None:
    """Return why a connection cannot be added to the earlier ones, or None if it can."""
    if any(way in other.pathways for other in earlier for way in connection.pathways):
        return "is given twice, or is one way of a symmetric one. Remove one."
    if any("copy" in layers[receiver] for _, receiver in connection.pathways):
        return "goes into a context layer, which only copies. Remove it."
    order = list(layers)
    sender = connection.from_
    goes_forward = order.index(sender) < order.index(connection.to) and not connection.symmetric
    if goes_forward or settles or "copy" in layers[sender]:
        return None
    return (
        "does not go forward. List the layers in processing order. For a loop, let the net"
        f" settle, with {SETTLING_EXAMPLE}; or add a context layer with `copy: {sender}`, and"
        " connect that."
    )


def implied_connections(document: Document, layers: GivenLayers) -> tuple[ConnectionSpec, ...]:
    """Connect each layer to the next, and each context layer to the layer that it is for.

    Under the contrastive rule, the layers above the input are joined both ways.
    """
    order = list(layers)
    chain = [name for name in order if "copy" not in layers[name]]
    if len(chain) < 2:
        raise PdpsimError("a net needs an input and an output layer.", document.where("layers"))
    pairs = list(pairwise(chain))
    for name in order:
        if name not in chain:
            pairs.append((name, receiver_of_context(name, layers, chain)))
    pairs.sort(key=lambda pair: order.index(pair[1]))
    training = read_section(document, ("training",), document.content.get("training"), Training)
    both_ways = chain[1:] if RULES[training.get("rule", Training.rule)].contrasts else []
    if both_ways and "external" in layers[chain[0]]:
        both_ways = chain
    return tuple(ConnectionSpec(a, b, symmetric=a in both_ways) for a, b in pairs)


def receiver_of_context(context: str, layers: GivenLayers, chain: list[str]) -> str:
    """Return the layer that a context layer feeds. `chain` has the other layers, in order.

    That is the hidden layer that it copies; or else the next hidden layer in the spec; or else the
    layer after the input.
    """
    hidden = chain[1:-1]
    if layers[context]["copy"] in hidden:
        return layers[context]["copy"]
    order = list(layers)
    for name in order[order.index(context) :]:
        if name in hidden:
            return name
    return chain[1]


def senders_in(connections: Iterable[ConnectionSpec]) -> set[str]:
    return {sender for each in connections for sender, _ in each.pathways}


def receivers_in(connections: Iterable[ConnectionSpec]) -> set[str]:
    return {receiver for each in connections for _, receiver in each.pathways}
