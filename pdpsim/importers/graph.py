"""The old programs have numbered units and no layers. This finds the layers."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base import limits
from pdpsim.data.patterns import Patterns
from pdpsim.engine import CONTEXT, HIDDEN, INPUT, OUTPUT, ROLES
from pdpsim.spec.writing import plain

MOST_LINKS = limits.SPEC_VALUES // 2


class Link(NamedTuple):
    start: float = math.nan  # NaN: random
    frozen: bool = False
    low: float = -math.inf
    high: float = math.inf
    tie: str = ""


@dataclass
class Unit:
    role: int
    keys: dict[str, Any] = field(default_factory=dict)  # of its layer, such as `activation`
    name: str = ""
    bias: Link | None = None
    links: dict[int, Link] = field(default_factory=dict)  # by sender
    source: int | None = None  # context only


@dataclass
class Project:
    """A net, in processing order, with all that came with it."""

    description: str
    units: dict[int, Unit]
    training: dict[str, Any]
    patterns: Patterns | None
    notes: list[str]  # what could not be carried over exactly
    content: dict[str, Any] = field(default_factory=dict)  # sections of the spec that are known


def delay(units: dict[int, Unit], delayed: list[tuple[int, int]]) -> None:
    """Make each (receiver, sender) link read the last pattern's value, through a context unit."""
    offset = max(units) + 2
    for receiver, sender in sorted(delayed, key=lambda link: link[1]):
        units.setdefault(offset + sender, Unit(CONTEXT, {"start": 0}, source=sender))
        units[receiver].links[offset + sender] = units[receiver].links.pop(sender)


def find_layers(units: dict[int, Unit]) -> list[list[int]]:
    """Runs of like units with no link among them. A context layer copies exactly one other."""
    numbers, begins, first = list(units), set(), 0
    for place, number in enumerate(numbers):
        unit, before = units[number], units[numbers[place - 1]]
        unlike = (unit.role, unit.keys) != (before.role, before.keys)
        gap = unit.source is not None and unit.source - 1 != before.source
        if not place or unlike or gap or any(first <= sender < number for sender in unit.links):
            begins.add(first := number)
    while True:
        layers: list[list[int]] = []
        for number in numbers:
            layers.append([number]) if number in begins else layers[-1].append(number)
        count = len(begins)
        for layer in layers:
            if (source := units[layer[0]].source) is not None:
                begins |= {source, source + len(layer)} & units.keys()
                begins |= {number for number in layer if units[number].source in begins}
        if len(begins) == count:
            return sorted(
                layers, key=lambda layer: {INPUT: 0, CONTEXT: 1}.get(units[layer[0]].role, 2)
            )


def compact(rows: list[list[Any]], is_bias: bool) -> Any:
    """One value, where all are the same."""
    values = plain(np.array(rows))
    flat = [value for row in values for value in row]
    return flat[0] if len(set(flat)) == 1 else flat if is_bias else values


def link_keys(rows: list[list[Link | None]], is_bias: bool) -> dict[str, Any]:
    """The spec's keys for a block of links, each only if it says something."""
    present = [link for row in rows for link in row if link] or [Link()]

    def values(name: str) -> Any:
        # What an absent link has does not matter, so it has whatever keeps the block simple.
        alike = len({repr(getattr(link, name)) for link in present}) == 1
        absent = Link(0.0, frozen=True) if is_bias else present[0] if alike else Link(0.0)
        return compact([[getattr(link or absent, name) for link in row] for row in rows], is_bias)

    exists = np.array([[link is not None for link in row] for row in rows])
    keys: dict[str, Any] = {}
    if not is_bias and not exists.all():
        diagonal = np.array_equal(exists, np.eye(len(exists)))
        keys["links"] = "one-to-one" if diagonal else compact(exists.tolist(), False)
    for key, bias_key, value, usual in (
        ("weights", "bias", values("start"), "random"),
        ("frozen", "frozen_bias", values("frozen"), 0),
        ("limits", "bias_limits", [values("low"), values("high")], ["none", "none"]),
        ("tied", "bias_tied", values("tie"), "."),
    ):
        if value != usual:
            keys[bias_key if is_bias else key] = True if key == "frozen" and value == 1 else value
    return keys


def network_content(units: dict[int, Unit], bias_by_default: bool) -> dict[str, Any]:
    groups = find_layers(units)
    limits.check(
        len(groups), limits.LAYERS, "layers, once its units are grouped", remedy="Simplify the net."
    )
    roles = [units[group[0]].role for group in groups]
    names = [
        ROLES[role] + (str(roles[: k + 1].count(role)) if roles.count(role) > 1 else "")
        for k, role in enumerate(roles)
    ]
    home = {number: k for k, group in enumerate(groups) for number in group}
    heard = [
        {home[sender] for number in group for sender in units[number].links} for group in groups
    ]
    copied = {home[unit.source] for unit in units.values() if unit.source is not None}
    # A layer with no links gets an empty connection, to keep its role.
    for k, role in enumerate(roles):
        if role in (HIDDEN, OUTPUT) and not heard[k]:
            heard[k].add(0)
        if role in (INPUT, CONTEXT) and k not in copied.union(*heard):
            heard[-1].add(k)
    size = sum(
        len(groups[k]) * len(groups[sender]) for k in range(len(groups)) for sender in heard[k]
    )
    limits.check(size, MOST_LINKS, "weights to import")
    layers, connections = {}, []
    for k, (name, group) in enumerate(zip(names, groups, strict=True)):
        members = [units[number] for number in group]
        layer = layer_keys(members, any(k in senders for senders in heard), bias_by_default)
        if members[0].source is not None:
            layer = {"copy": names[home[members[0].source]]} | layer
        layers[name] = layer["size"] if list(layer) == ["size"] else layer
        for sender in sorted(heard[k]):
            rows = [[unit.links.get(number) for number in groups[sender]] for unit in members]
            connections.append({"from": names[sender], "to": name} | link_keys(rows, False))
    return {"layers": layers, "connections": connections}


def layer_keys(members: list[Unit], sends: bool, bias_by_default: bool) -> dict[str, Any]:
    role, names = members[0].role, [unit.name for unit in members]
    keys = {"size": len(members)} | members[0].keys
    if all(names) and len(set(names)) == len(names):
        keys["units"] = names
    if role in (HIDDEN, OUTPUT):
        biased = any(unit.bias for unit in members)
        keys |= {"bias": biased} if biased != bias_by_default else {}
        keys |= link_keys([[unit.bias] for unit in members], True) if biased else {}
        keys |= {"output": role == OUTPUT} if sends == (role == OUTPUT) else {}
    return keys
