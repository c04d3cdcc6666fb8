"""Grouping units into a spec's layers and connections. The old programs only number their units."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base import limits
from pdpsim.data.patterns import Patterns
from pdpsim.engine import CONTEXT, HIDDEN, INPUT, OUTPUT, ROLES
from pdpsim.spec.to_yaml import plain

MOST_LINKS = limits.SPEC_VALUES // 2


class Link(NamedTuple):
    """One weight or bias."""

    start: float = math.nan  # NaN means that it starts at random
    frozen: bool = False
    low: float = -math.inf  # the limits that learning keeps it within
    high: float = math.inf
    tie: str = ""  # links with the same label here share one value


@dataclass
class Unit:
    """One unit, with the links that come into it."""

    role: int  # INPUT, CONTEXT, HIDDEN or OUTPUT
    keys: dict[str, Any] = field(default_factory=dict)  # its layer's keys, such as `activation`
    name: str = ""
    bias: Link | None = None
    links: dict[int, Link] = field(default_factory=dict)  # by the sender's number
    source: int | None = None  # the unit that a context unit copies


@dataclass
class Project:
    """A net that has been read from another simulator's files, with all that came with it."""

    description: str
    units: dict[int, Unit]  # by number, in processing order; empty if `content` has the layers
    training: dict[str, Any]  # the spec's `training` section
    patterns: Patterns | None
    notes: list[str]  # what could not be carried over exactly
    content: dict[str, Any] = field(default_factory=dict)  # other sections of the spec, ready made


def delay_links(units: dict[int, Unit], delayed: list[tuple[int, int]]) -> None:
    """Make each (receiver, sender) link read the last pattern's value, through a context unit."""
    offset = max(units) + 2  # the gap keeps the new units from seeming to continue the last layer
    for receiver, sender in sorted(delayed, key=lambda link: link[1]):
        context = offset + sender
        units.setdefault(context, Unit(CONTEXT, {"start": 0}, source=sender))
        units[receiver].links[context] = units[receiver].links.pop(sender)


def find_layers(units: dict[int, Unit]) -> list[list[int]]:
    """Return the numbers of each layer's units: input layers, then context layers, then the rest.

    A layer is a run of like units with no link among them. A context layer copies exactly one
    other layer, so splitting either of the two splits the other, until no more need be split.
    """
    firsts = first_units(units)
    while True:
        layers = split_at(firsts, units)
        count = len(firsts)
        for layer in layers:
            source = units[layer[0]].source
            if source is not None:
                firsts |= {source, source + len(layer)} & units.keys()
                firsts |= {number for number in layer if units[number].source in firsts}
        if len(firsts) == count:
            break
    ranks = {INPUT: 0, CONTEXT: 1, HIDDEN: 2, OUTPUT: 2}
    return sorted(layers, key=lambda layer: ranks[units[layer[0]].role])


def first_units(units: dict[int, Unit]) -> set[int]:
    """Return the numbers of the units that cannot be in one layer with the unit before them."""
    firsts: list[int] = []
    previous = None
    for number, unit in units.items():
        if (
            previous is None
            or not can_follow(unit, previous)
            or any(firsts[-1] <= sender < number for sender in unit.links)
        ):
            firsts.append(number)
        previous = unit
    return set(firsts)


def can_follow(unit: Unit, previous: Unit) -> bool:
    """True if two units are alike and, if they are context units, copy neighbouring units."""
    if (unit.role, unit.keys) != (previous.role, previous.keys):
        return False
    return unit.source is None or unit.source - 1 == previous.source


def split_at(firsts: set[int], units: dict[int, Unit]) -> list[list[int]]:
    """Return the units' numbers in runs, each of which begins with one of `firsts`."""
    layers: list[list[int]] = []
    for number in units:
        if number in firsts:
            layers.append([])
        layers[-1].append(number)
    return layers


def compact(rows: list[list[Any]], is_bias: bool) -> Any:
    """Return a matrix as a spec has it: one value if all are equal, and a flat list for biases."""
    values = plain(np.array(rows))
    flat = [value for row in values for value in row]
    if len(set(flat)) == 1:
        return flat[0]
    return flat if is_bias else values


def field_of_links(rows: list[list[Link | None]], name: str, is_bias: bool) -> Any:
    """Return one field of every link in a block, such as `start`, in compact form."""
    present = [link for row in rows for link in row if link] or [Link()]
    # An absent bias is frozen at 0. What an absent weight has does not matter, so it has whatever
    # keeps the block simple. Values are compared as text because NaN does not equal itself.
    if is_bias:
        absent = Link(0.0, frozen=True)
    elif len({repr(getattr(link, name)) for link in present}) == 1:
        absent = present[0]
    else:
        absent = Link(0.0)
    return compact([[getattr(link or absent, name) for link in row] for row in rows], is_bias)


def link_keys(rows: list[list[Link | None]], is_bias: bool) -> dict[str, Any]:
    """Return the spec's keys for a block of links, leaving out those that have their defaults.

    There is a row for each receiver, and None where there is no link.
    """
    keys: dict[str, Any] = {}
    exists = np.array([[link is not None for link in row] for row in rows])
    if not is_bias and not exists.all():
        is_diagonal = np.array_equal(exists, np.eye(len(exists)))
        keys["links"] = "one-to-one" if is_diagonal else compact(exists.tolist(), is_bias=False)
    starts = field_of_links(rows, "start", is_bias)
    if starts != "random":
        keys["bias" if is_bias else "weights"] = starts
    frozen = field_of_links(rows, "frozen", is_bias)
    if frozen != 0:
        keys["frozen_bias" if is_bias else "frozen"] = True if frozen == 1 else frozen
    bounds = [field_of_links(rows, "low", is_bias), field_of_links(rows, "high", is_bias)]
    if bounds != ["none", "none"]:
        keys["bias_limits" if is_bias else "limits"] = bounds
    ties = field_of_links(rows, "tie", is_bias)
    if ties != ".":
        keys["bias_tied" if is_bias else "tied"] = ties
    return keys


def network_content(units: dict[int, Unit], bias_by_default: bool) -> dict[str, Any]:
    """Return the `layers` and `connections` sections of a spec for these units."""
    groups = find_layers(units)
    limits.check(
        len(groups), limits.LAYERS, "layers, once its units are grouped", remedy="Simplify the net."
    )
    roles = [units[group[0]].role for group in groups]
    names = layer_names(roles)
    layer_of = {number: k for k, group in enumerate(groups) for number in group}
    senders = sending_layers(units, roles, layer_of)
    weight_count = 0
    for k, group in enumerate(groups):
        weight_count += len(group) * sum(len(groups[sender]) for sender in senders[k])
    limits.check(weight_count, MOST_LINKS, "weights to import")

    layers = {}
    connections = []
    for k, (name, group) in enumerate(zip(names, groups, strict=True)):
        members = [units[number] for number in group]
        sends = any(k in others for others in senders)
        layer = layer_keys(members, sends, bias_by_default)
        if members[0].source is not None:
            layer = {"copy": names[layer_of[members[0].source]]} | layer
        layers[name] = layer["size"] if list(layer) == ["size"] else layer
        for sender in sorted(senders[k]):
            rows = [[unit.links.get(number) for number in groups[sender]] for unit in members]
            connections.append({"from": names[sender], "to": name} | link_keys(rows, is_bias=False))
    return {"layers": layers, "connections": connections}


def layer_names(roles: list[int]) -> list[str]:
    """Name each layer for its role, with a number if several have that role: `hidden2`."""
    names = []
    for k, role in enumerate(roles):
        name = ROLES[role]
        if roles.count(role) > 1:
            name += str(roles[: k + 1].count(role))
        names.append(name)
    return names


def sending_layers(
    units: dict[int, Unit], roles: list[int], layer_of: dict[int, int]
) -> list[set[int]]:
    """Return, for each layer, the positions of the layers that have a connection into it.

    `roles` has each layer's role, and `layer_of` has the position of each unit's layer.
    """
    senders: list[set[int]] = [set() for _ in roles]
    for number, unit in units.items():
        senders[layer_of[number]].update(layer_of[sender] for sender in unit.links)
    copied = {layer_of[unit.source] for unit in units.values() if unit.source is not None}
    # A spec takes roles from connections, so a layer with no links gets an empty connection:
    # from the first layer, or to the last.
    for k, role in enumerate(roles):
        if role in (HIDDEN, OUTPUT) and not senders[k]:
            senders[k].add(0)
        if role in (INPUT, CONTEXT) and k not in copied.union(*senders):
            senders[-1].add(k)
    return senders


def layer_keys(members: list[Unit], sends: bool, bias_by_default: bool) -> dict[str, Any]:
    """Return the spec's keys for a layer of these units. `sends` says if it feeds any layer."""
    role = members[0].role
    keys = {"size": len(members)} | members[0].keys
    names = [unit.name for unit in members]
    if all(names) and len(set(names)) == len(names):
        keys["units"] = names
    if role not in (HIDDEN, OUTPUT):
        return keys
    has_bias = any(unit.bias for unit in members)
    if has_bias != bias_by_default:
        keys["bias"] = has_bias
    if has_bias:
        keys |= link_keys([[unit.bias] for unit in members], is_bias=True)
    # Unless it is told otherwise, a spec takes the layers that send nothing to be the outputs.
    if role == OUTPUT and sends:
        keys["output"] = True
    elif role == HIDDEN and not sends:
        keys["output"] = False
    return keys
