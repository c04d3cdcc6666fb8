"""Turning what tlearn's files say into a pdpsim project."""

import math
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from pdpsim.base.errors import PdpsimError
from pdpsim.base.files import find_file
from pdpsim.data.patterns import Patterns, make_patterns
from pdpsim.engine import CONTEXT, HIDDEN, INPUT, OUTPUT
from pdpsim.importers.graph import Link, Project, Unit, delay_links
from pdpsim.importers.tlearn_cf import BIAS, Config, Wire, read_config, read_weights
from pdpsim.importers.tlearn_data import read_inputs, read_resets, read_targets

# The layer's keys for each kind of special node. tlearn's bipolar node is 2 * logistic(net) - 1,
# which is tanh(net / 2).
NODE_KEYS: dict[str, dict[str, Any]] = {
    "linear": {"activation": "linear"},
    "bipolar": {"activation": "tanh", "temperature": 2},
}
DEFAULT_TRAINING = {
    "rule": "backprop",
    "update": "pattern",
    "lrate": 0.1,
    "momentum": 0,
    "epochs": 1000,
    "ecrit": 0,
}


def read_project(path: Path, weights: Path | None, data: Path | None) -> tuple[Project, list[Path]]:
    """Read a .cf file and those that go with it. Return the project and the files it came from."""
    config = read_config(path)
    notes: list[str] = []
    if weights:
        read_weights(weights, config)
    if "binary" in config.special:
        raise PdpsimError(
            "tlearn's binary nodes (+1 or -1) have no equivalent. Make them bipolar.", path
        )
    if "delayed" in config.special:
        notes.append(
            "`delayed` nodes belong to real-time recurrent learning (RTRL), which has no"
            " equivalent. They are ordinary nodes here."
        )
    units = make_units(config, notes)
    data = data or find_file(path.with_suffix(".data"))
    teach = find_file((data or path).with_suffix(".teach"))
    reset = find_file((data or path).with_suffix(".reset"))
    project = Project(
        description=f"Imported from tlearn's {path.name}, with tlearn's default settings",
        units=units,
        training=DEFAULT_TRAINING | {"init_range": config.weight_limit},
        patterns=read_patterns(config, data, teach, reset, notes),
        notes=notes,
    )
    return project, [file for file in (path, weights, data, teach, reset) if file]


def read_patterns(
    config: Config, data: Path | None, teach: Path | None, reset: Path | None, notes: list[str]
) -> Patterns | None:
    """Return the patterns of the .data, .teach and .reset files, or None with no .data file."""
    if data is None:
        notes.append(
            "No .data file is beside the .cf file. Import it again with --patterns FILE.data."
        )
        return None
    inputs = read_inputs(data, config.inputs, notes)
    if teach:
        targets = read_targets(teach, len(config.outputs), len(inputs), notes)
    else:
        notes.append(f"No .teach file is beside {data.name}, so the patterns have no targets.")
        targets = np.full((len(inputs), len(config.outputs)), math.nan)
    resets = None
    if reset:
        notes.append(
            f"The resets of {reset.name} are applied, as by tlearn -X. Remove the --- lines to do"
            " without."
        )
        resets = read_resets(reset, len(inputs))
    return make_patterns(inputs, targets, resets)


def make_units(config: Config, notes: list[str]) -> dict[int, Unit]:
    """Return the net's units by number, with their links and the context units that those need."""
    units = unlinked_units(config)
    for (receiver, sender), link in make_links(config, notes).items():
        if sender == BIAS:
            units[receiver].bias = link
        else:
            units[receiver].links[sender] = link
    recurrent = {
        (receiver, sender)
        for (receiver, sender), wire in config.wires.items()
        if wire.recurrent and sender != BIAS
    }
    if recurrent:
        notes.append(
            "`recurrent` links read the last pattern's value, but no error goes back through time"
            " (BPTT)."
        )
    # A node whose new value is read within the same pattern cannot be a context unit.
    read_at_once = {
        sender for receiver, sender in config.wires.keys() - recurrent if sender < receiver
    }
    for number, unit in units.items():
        if number not in read_at_once:
            units[number] = as_context(number, unit) or unit
    delay_backward_links(units, recurrent, notes)
    return units


def unlinked_units(config: Config) -> dict[int, Unit]:
    """Return the inputs and the nodes by number, each with its role and its activation."""
    special_keys = {}
    for kind, keys in NODE_KEYS.items():
        for number in config.special.get(kind, ()):
            special_keys[number] = keys
    outputs = set(config.outputs)
    units = {number: Unit(INPUT) for number in range(1, config.inputs + 1)}
    for number in range(config.inputs + 1, config.inputs + config.nodes + 1):
        role = OUTPUT if number in outputs else HIDDEN
        units[number] = Unit(role, dict(special_keys.get(number, {})))
    return units


def as_context(number: int, unit: Unit) -> Unit | None:
    """Return the context unit that does a node's job, or None if the node is not a mere copy.

    A copy is a linear hidden node with no bias and a fixed link of 1 from an earlier node. It may
    also have a fixed link from itself, which becomes its decay.
    """
    senders = [sender for sender in unit.links if sender != number]
    if unit.role != HIDDEN or unit.keys != NODE_KEYS["linear"] or unit.bias or len(senders) != 1:
        return None
    (source,) = senders
    link = unit.links[source]
    if source > number or not link.frozen or link.start != 1:
        return None
    self_link = unit.links.get(number, Link(0.0, frozen=True))
    if not self_link.frozen or math.isnan(self_link.start):
        return None
    keys: dict[str, Any] = {"start": 0}
    if self_link.start:
        keys["decay"] = self_link.start
    return Unit(CONTEXT, keys, source=source)


def delay_backward_links(
    units: dict[int, Unit], recurrent: set[tuple[int, int]], notes: list[str]
) -> None:
    """Send through context units the links that read the last pattern's value.

    Those are the links from the same or a later node, and the (receiver, sender) of `recurrent`.
    """
    backward = []
    for receiver, unit in units.items():
        for sender in unit.links:
            reads_last_value = sender >= receiver or (receiver, sender) in recurrent
            if reads_last_value and units[sender].role != CONTEXT:
                backward.append((receiver, sender))
    if any(not units[receiver].links[sender].frozen for receiver, sender in backward):
        notes.append(
            "Links from later nodes go through a context layer and learn by plain backprop."
            " Real-time recurrent learning (tlearn -L) has no equivalent."
        )
    delay_links(units, backward)


def make_links(config: Config, notes: list[str]) -> dict[tuple[int, int], Link]:
    """Return the link for each wire, by (receiver, sender)."""
    groups = tied_groups(config)
    if groups:
        notes.append(
            "tlearn averaged the weights of a group. Here they are tied and sum their gradients,"
            " so a group of n weights learns n times as fast."
        )
    group_links = {
        number: Link(
            start=fmean(wire.start for wire in members),
            frozen=all(wire.is_frozen for wire in members),
            tie=f"g{number}",
        )
        for number, members in groups.items()
    }
    any_has_bounds = any(wire.bounds for wire in config.wires.values())
    links = {}
    for pair, wire in config.wires.items():
        link = group_links.get(wire.group, Link(wire.start, wire.is_frozen))
        if wire.bounds:
            low, high = wire.bounds
        elif wire.one_to_one and any_has_bounds:
            low = high = 0.0  # once any link has a range, tlearn gives these the range 0 & 0
        else:
            low, high = -math.inf, math.inf
        links[pair] = with_limits(link, low, high, notes)
    return links


def tied_groups(config: Config) -> dict[int, list[Wire]]:
    """Return the wires of each group that has more than one, by the group's number."""
    groups: dict[int, list[Wire]] = {}
    for wire in config.wires.values():
        if wire.group:
            groups.setdefault(wire.group, []).append(wire)
    return {number: members for number, members in groups.items() if len(members) > 1}


def with_limits(link: Link, low: float, high: float, notes: list[str]) -> Link:
    """Return a link with these limits. If it can have only one value, it is frozen at that."""
    has_start = not math.isnan(link.start)
    if low == high:
        value = low
    elif link.frozen and has_start:
        value = min(max(link.start, low), high)
    else:
        return link._replace(low=low, high=high)
    if has_start and value != link.start:
        notes.append(
            "Some fixed links start outside their range. tlearn clipped them at its first"
            " update; here they start clipped."
        )
    return Link(value, frozen=True)
