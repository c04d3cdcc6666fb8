"""Lists of layers in a connection's `from` and `to`, which stand for one connection for each pair.

They are written out before anything else reads the document, so the rest sees only single ones.
"""

from dataclasses import replace
from itertools import product
from typing import Any

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.spec import values
from pdpsim.spec.connections import NEEDS_BOTH_ENDS
from pdpsim.spec.document import Document, Keys
from pdpsim.spec.sections import read_value

ENDS = ("from", "to")


def with_single_connections(document: Document) -> Document:
    """Return the document with an item of `connections` for each pair of layers that it joins."""
    items = document.content.get("connections")
    if not isinstance(items, list) or not any(map(has_lists, items)):
        return document
    singles: list[Any] = []
    origins = {keys: each for keys, each in document.origins.items() if not is_in_item(keys)}
    for index, item in enumerate(items):
        own = {keys[2:]: each for keys, each in document.origins.items() if is_in_item(keys, index)}
        for single in singles_of(document, ("connections", index), item):
            origins |= {("connections", len(singles), *keys): each for keys, each in own.items()}
            singles.append(single)
        limits.check(len(singles), limits.LAYERS**2, "connections", document.where("connections"))
    content = document.content | {"connections": singles}
    return replace(document, content=content, origins=origins, had_lists=True)


def has_lists(item: Any) -> bool:
    return isinstance(item, dict) and any(values.is_list(item.get(end)) for end in ENDS)


def is_in_item(keys: Keys, index: int | None = None) -> bool:
    """True if the keys lead into an item of `connections`: any, or the one with this index."""
    return len(keys) > 1 and keys[0] == "connections" and index in (None, keys[1])


def singles_of(document: Document, keys: Keys, item: Any) -> list[Any]:
    """Return the single connections that one item stands for, each with all the item's keys."""
    if not has_lists(item):
        return [item]
    if not all(end in item for end in ENDS):
        raise PdpsimError(NEEDS_BOTH_ENDS, document.where(*keys))
    senders, receivers = (layers_at(document, (*keys, end)) for end in ENDS)
    pairs = list(product(senders, receivers))
    if values.named_links(item.get("links")) == values.NO_SELF:
        check_no_self_is_plain(pairs, document.where(*keys, "links"))
    if values.word(item.get("symmetric")) in values.YES:  # the way back is then no new connection
        first_ways: dict[frozenset[str], tuple[str, str]] = {}
        for pair in pairs:
            first_ways.setdefault(frozenset(map(str.casefold, pair)), pair)
        pairs = list(first_ways.values())
    return [item | {"from": sender, "to": receiver} for sender, receiver in pairs]


def layers_at(document: Document, keys: Keys) -> tuple[str, ...]:
    """Read the one or more names of layers that a `from` or a `to` gives."""
    names = read_value(document, keys, values.texts, document.value_at(keys))
    if not names:
        raise PdpsimError(f"`{keys[-1]}` is an empty list. Name a layer.", document.where(*keys))
    limits.check(len(names), limits.LAYERS, "layers", document.where(*keys))
    return names


def check_no_self_is_plain(pairs: list[tuple[str, str]], where: str) -> None:
    """Refuse `no-self` where it would take the diagonal from between two layers too."""
    others = [pair for pair in pairs if pair[0].casefold() != pair[1].casefold()]
    if others and len(others) < len(pairs):
        sender, receiver = map(quoted, others[0])
        raise PdpsimError(
            f"no-self is for a layer's connection to itself, but these lists also join {sender} to"
            f" {receiver}. Give each layer's connection to itself a line of its own.",
            where,
        )
