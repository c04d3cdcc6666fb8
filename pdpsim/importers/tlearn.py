"""What a tlearn project means, as a pdpsim project."""

import math
from pathlib import Path
from statistics import fmean
from typing import Any

from pdpsim.base.errors import PdpsimError
from pdpsim.base.files import find_file
from pdpsim.data.patterns import Patterns, make_patterns
from pdpsim.engine import CONTEXT, HIDDEN, INPUT, OUTPUT
from pdpsim.importers.graph import Link, Project, Unit, delay
from pdpsim.importers.tlearn_cf import Config, Wire, read_config, read_weights
from pdpsim.importers.tlearn_data import read_inputs, read_resets, read_targets

# tlearn's bipolar unit is 2 * logistic(net) - 1, which is tanh(net / 2).
KINDS: dict[str, dict[str, Any]] = {
    "linear": {"activation": "linear"},
    "bipolar": {"activation": "tanh", "temperature": 2},
}


def read_project(path: Path, weights: Path | None, data: Path | None) -> tuple[Project, list[Path]]:
    config, notes = read_config(path), list[str]()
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
    teach, reset = (
        find_file((data or path).with_suffix(suffix)) for suffix in (".teach", ".reset")
    )
    patterns = make_set(config, data, teach, reset, notes)
    training = {
        "rule": "backprop",
        "update": "pattern",
        "lrate": 0.1,
        "momentum": 0,
        "epochs": 1000,
        "ecrit": 0,
    }
    training["init_range"] = config.weight_limit
    project = Project(
        f"Imported from tlearn's {path.name}, with tlearn's default settings",
        units,
        training,
        patterns,
        notes,
    )
    return project, [file for file in (path, weights, data, teach, reset) if file]


def make_set(
    config: Config, data: Path | None, teach: Path | None, reset: Path | None, notes: list[str]
) -> Patterns | None:
    if data is None:
        notes.append(
            "No .data file is beside the .cf file. Import it again with --patterns FILE.data."
        )
        return None
    inputs, size = read_inputs(data, config.inputs, notes), len(config.outputs)
    if teach is None:
        notes.append(f"No .teach file is beside {data.name}, so the patterns have no targets.")
    targets = (
        read_targets(teach, size, len(inputs), notes)
        if teach
        else inputs[:, :1].repeat(size, axis=1) * math.nan
    )
    if reset:
        notes.append(
            f"The resets of {reset.name} are applied, as by tlearn -X. Remove the --- lines to do"
            " without."
        )
    return make_patterns(inputs, targets, read_resets(reset, len(inputs)) if reset else None)


def make_units(config: Config, notes: list[str]) -> dict[int, Unit]:
    units = {number: Unit(INPUT) for number in range(1, config.inputs + 1)}
    outputs, kinds = (
        set(config.outputs),
        {n: keys for kind, keys in KINDS.items() for n in config.special.get(kind, ())},
    )
    for number in range(config.inputs + 1, config.inputs + config.nodes + 1):
        units[number] = Unit(OUTPUT if number in outputs else HIDDEN, dict(kinds.get(number, {})))
    for (receiver, sender), link in make_links(config, notes).items():
        if sender:
            units[receiver].links[sender] = link
        else:
            units[receiver].bias = link
    recurrent = {pair for pair, wire in config.wires.items() if wire.recurrent and pair[1]}
    if recurrent:
        notes.append(
            "`recurrent` links read the last pattern's value, but no error goes back through time"
            " (BPTT)."
        )
    fed_forward = {
        sender for receiver, sender in config.wires.keys() - recurrent if sender < receiver
    }
    for number, unit in units.items():
        if number not in fed_forward and (context := as_context(number, unit)):
            units[number] = context
    late = [
        (receiver, sender)
        for receiver, unit in units.items()
        for sender in unit.links
        if (sender >= receiver or (receiver, sender) in recurrent) and units[sender].role != CONTEXT
    ]
    if any(not units[receiver].links[sender].frozen for receiver, sender in late):
        notes.append(
            "Links from later nodes go through a context layer and learn by plain backprop."
            " Real-time recurrent learning (tlearn -L) has no equivalent."
        )
    delay(units, late)
    return units


def as_context(number: int, unit: Unit) -> Unit | None:
    """A linear node with a fixed link of 1 from an earlier node, and perhaps one from itself."""
    own = unit.links.get(number, Link(0.0, frozen=True))
    others = [(sender, link) for sender, link in unit.links.items() if sender != number]
    if unit.role != HIDDEN or unit.keys != KINDS["linear"] or unit.bias or len(others) != 1:
        return None
    source, link = others[0]
    if not (source < number and link.frozen and link.start == 1 and own.frozen) or math.isnan(
        own.start
    ):
        return None
    return Unit(CONTEXT, {"start": 0} | ({"decay": own.start} if own.start else {}), source=source)


def make_links(config: Config, notes: list[str]) -> dict[tuple[int, int], Link]:
    any_range = any(wire.bounds for wire in config.wires.values())
    groups: dict[int, list[Wire]] = {}
    for wire in config.wires.values():
        groups.setdefault(wire.group, []).append(wire)
    groups = {number: members for number, members in groups.items() if number and len(members) > 1}
    if groups:
        notes.append(
            "tlearn averaged the weights of a group. Here they are tied and sum their gradients,"
            " so a group of n weights learns n times as fast."
        )
    means = {number: fmean(wire.start for wire in members) for number, members in groups.items()}
    fixed = {
        number: all(w.fixed or w.one_to_one for w in members) for number, members in groups.items()
    }
    links = {}
    for pair, wire in config.wires.items():
        low, high = wire.bounds or (
            (0.0, 0.0) if wire.one_to_one and any_range else (-math.inf, math.inf)
        )
        start, frozen = (
            means.get(wire.group, wire.start),
            fixed.get(wire.group, wire.fixed or wire.one_to_one),
        )
        if low == high or (frozen and not math.isnan(start)):
            bounded = low if low == high else min(max(start, low), high)
            if bounded != start and not math.isnan(start):
                notes.append(
                    "Some fixed links start outside their range. tlearn clipped them at its first"
                    " update; here they start clipped."
                )
            links[pair] = Link(bounded, frozen=True)
        else:
            links[pair] = Link(start, frozen, low, high, f"g{wire.group}" * (wire.group in groups))
    return links
