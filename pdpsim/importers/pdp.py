"""What a 1988 bp or pa session means, as a pdpsim project."""

import math
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from pdpsim.base.array_types import Flags, Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.base.files import find_file, read_text
from pdpsim.data.patterns import Patterns, make_patterns
from pdpsim.engine import CONTEXT, HIDDEN, INPUT, OUTPUT
from pdpsim.importers.graph import Link, Project, Unit, delay
from pdpsim.importers.pdp_net import BIAS, Constraint
from pdpsim.importers.pdp_script import NO_PATTERNS, OTHER_NETWORK, Session, follow

BP_ONLY = {"momentum", "tmax", "mu", "crate", "ncycles", "follow", "cascade"}
PA_ONLY = {"noise", "temp", "linear", "lt", "cs", "hebb"}
DEFAULTS = {
    "momentum": 0.9,
    "tmax": 1,
    "mu": 0.5,
    "temp": 15,
    "nepochs": 500,
    "ecrit": 0,
    "lflag": 1,
}
LRATES = {"bp": 0.5, "pa": 2.0}


def layered_project(session: Session, path: Path, program: str | None) -> Project:
    program = program or which_program(path, session)
    settings = DEFAULTS | {"lrate": LRATES[program]} | session.settings
    units = make_units(session, program, settings)
    found = read_values(session, program, units, settings["mu"], path)
    delay_backward_links(session, program, units)
    training = make_training(session, program, settings)
    return Project(
        f"Imported from the 1988 {program} program's {path.name}",
        units,
        training,
        found,
        session.notes,
        cascade_of(session, settings),
    )


def cascade_of(session: Session, settings: dict[str, float]) -> dict[str, Any]:
    if not settings.get("cascade"):
        return {}
    session.notes.append(
        "In cascade mode bp learnt from the last cycle as if it had settled. Here error goes back"
        " through every cycle; remove `settling` to train as bp nearly did."
    )
    cycles, dt = int(settings.get("ncycles", 50)), settings.get("crate", 0.05)
    return {"settling": {"cycles": cycles, "order": "layers", "dt": dt, "primed": True}}


def which_program(path: Path, session: Session) -> str:
    net, script = session.need_net(), session
    if path.suffix.lower() == ".net" and (beside := find_file(path.with_suffix(".str"))):
        with suppress(PdpsimError):
            follow(beside, script := Session(path.parent))
    said = script.settings.keys() | session.settings.keys()
    if net.units > net.inputs + net.outputs or said & BP_ONLY or script.by_epoch is not None:
        return "bp"
    if said & PA_ONLY:
        return "pa"
    if session.patterns:
        inputs = session.patterns[1][:, : net.inputs]
        if (inputs < 0).any():  # to bp, these would be the numbers of units to copy
            return "bp" if (-inputs[inputs < 0] >= net.inputs).all() else "pa"
    template = find_file(path.with_suffix(".tem"))
    shown = set(re.findall(r"\w+", read_text(template))) if template else set()
    if shown & {"ndp", "nvl", "vcor"}:
        return "pa"
    if shown & {"gcor", "delta", "activation"}:
        return "bp"
    if "wrange" in said or any(constraint.linked for constraint in net.constraints.values()):
        return "bp"
    message = "these files would suit both bp and pa, which learn differently."
    raise PdpsimError(f"{message} Say which with --program bp or --program pa.", path)


def make_units(session: Session, program: str, settings: dict[str, float]) -> dict[int, Unit]:
    net, keys = session.need_net(), dict[str, Any]()
    if program == "pa":
        if net.units > net.inputs + net.outputs:
            raise PdpsimError("pa has no hidden units. Use --program bp.", session.files[0])
        modes = {"linear": "linear", "lt": "threshold", "cs": "logistic"}
        keys["activation"] = next(
            (kind for mode, kind in modes.items() if settings.get(mode)), "stochastic"
        )
        keys |= (
            {"temperature": settings["temp"]}
            if keys["activation"] in ("logistic", "stochastic")
            else {}
        )
    units = {}
    for number in range(net.units):
        role = (
            INPUT
            if number < net.inputs
            else OUTPUT
            if number >= net.units - net.outputs
            else HIDDEN
        )
        units[number] = Unit(
            role,
            {} if role == INPUT else dict(keys),
            session.unit_names.get(number, f"u{number}" if session.unit_names else ""),
        )
    leaders: dict[str, Link] = {}
    for (receiver, sender), letter in net.slots().items():
        link = make_link(session, program, (receiver, sender), letter, settings["lrate"])
        if receiver < net.inputs or (link.frozen and link.start == 0):
            continue
        if link.tie and repr(leaders.setdefault(link.tie, link)) != repr(link):
            session.notes.append(
                f"The weights linked as '{link.tie}' differ in value or in being frozen; all are"
                " now like the first."
            )
            link = leaders[link.tie]
        if sender == BIAS:
            units[receiver].bias = link
        else:
            units[receiver].links[sender] = link
    return units


def make_link(
    session: Session, program: str, slot: tuple[int, int], letter: str, lrate: float
) -> Link:
    constraint = session.need_net().constraints.get(letter.lower(), Constraint())
    start = 0.0 if program == "pa" and session.was_reset else constraint.start
    start, rate = session.values.get(slot, start), session.rates.get(slot)
    if rate not in (None, 0, lrate):
        session.notes.append(
            "Some weights had a learning rate of their own (epsilon); here all share lrate."
        )
    if constraint.sign and math.isnan(start):
        session.notes.append(
            "Weights with a sign started within wrange of 0; here they start within half of that."
        )
    frozen = not letter.islower() if rate is None else rate == 0
    if program == "pa":
        return Link(start, frozen)
    low, high = (0.0 if constraint.sign == side else -side * math.inf for side in (1, -1))
    return Link(start, frozen, low, high, letter.lower() * constraint.linked)


def read_values(
    session: Session, program: str, units: dict[int, Unit], mu: float, path: Path
) -> Patterns | None:
    if session.patterns is None:
        session.notes.append(NO_PATTERNS)
        return None
    names, rows = session.patterns
    net = session.need_net()
    if rows.shape[1] != net.inputs + net.outputs:
        raise PdpsimError(OTHER_NETWORK, path)
    inputs, targets = np.split(rows, [net.inputs], axis=1)
    if program == "pa":
        return make_patterns(inputs, targets, given_names=names)
    pointers = (inputs < 0).any(axis=0)
    resets = make_context(inputs, np.flatnonzero(pointers).tolist(), units, mu, path)
    if resets.any() and session.training == "ptrain":
        session.notes.append("ptrain shuffled single patterns; here whole sequences are shuffled.")
    if resets.any() and not resets[0] and inputs[resets][:, pointers].any():
        session.notes.append(
            "The context began at 0 for the very first pattern; here it begins at `start`."
        )
    return make_patterns(
        inputs[:, ~pointers], np.where(targets < 0, np.nan, targets), resets, given_names=names
    )


def make_context(
    inputs: Floats, columns: list[int], units: dict[int, Unit], mu: float, path: Path
) -> Flags:
    """bp reads a negative input as the number of a unit to copy. Plain values there restart it."""
    resets = np.asarray((inputs[:, columns] >= 0).any(axis=1))
    for column in columns:
        sources, starts = (
            set(np.floor(-inputs[~resets, column])),
            set(inputs[resets, column]) or {0.0},
        )
        source = int(min(*sources, len(units))) if sources else -1
        if (
            len(sources) != 1
            or len(starts) != 1
            or min(starts) < 0
            or not column < source < len(units)
        ):
            raise PdpsimError(
                f"bp reads the negative values of input {column} as the number of a unit to copy."
                " A context layer copies one later unit, and restarts from one value, but these"
                " patterns vary. Make them alike; or if this is a pa net, use --program pa.",
                path,
            )
        units[column] = Unit(
            CONTEXT, {"decay": mu, "start": starts.pop()}, units[column].name, source=source
        )
    return resets


def delay_backward_links(session: Session, program: str, units: dict[int, Unit]) -> None:
    links = [(receiver, sender) for receiver, unit in units.items() for sender in unit.links]
    if program == "pa" and any(units[sender].role != INPUT for _, sender in links):
        raise PdpsimError(
            "pa's weights must come from input units. Use --program bp.", session.files[0]
        )
    backward = [(receiver, sender) for receiver, sender in links if sender >= receiver]
    if any(not units[receiver].links[sender].frozen for receiver, sender in backward):
        session.notes.append(
            "Links from later units go through a context layer. They act as in bp, but learn from"
            " the activation that they carried, where bp used the sender's newer one."
        )
    if any(units[sender].role == OUTPUT and sender < receiver for receiver, sender in links):
        session.notes.append(
            "Some outputs feed later units. bp passed error back into them; pdpsim does not."
        )
    delay(units, backward)


def make_training(session: Session, program: str, settings: dict[str, float]) -> dict[str, Any]:
    rule = "backprop"
    if program == "pa":
        thresholded = settings.get("lt") and not settings.get("linear")
        rule = "hebb" if settings.get("hebb") else "perceptron" if thresholded else "delta"
    training: dict[str, Any] = {
        "rule": rule,
        "update": "epoch" if session.by_epoch and program == "bp" else "pattern",
        **session.training_keys(settings),
        "momentum": settings["momentum"] if program == "bp" else 0,
        "ecrit": settings["ecrit"],
        "init_range": (1 if session.drawn_with is None else session.drawn_with) / 2,
    }
    if program == "bp" and settings["tmax"] != 1:
        training["tmax"] = settings["tmax"]
    if "seed" in settings:
        training["seed"] = abs(int(settings["seed"]))
        session.notes.append(
            "The seed is kept, but pdpsim's random numbers are not those of the 1988 programs."
        )
    if settings.get("noise"):
        training["noise"] = round(settings["noise"] / math.sqrt(3), 6)
        session.notes.append(
            "pa's noise was uniform, on inputs and targets. Here it is Gaussian with the same sd,"
            " on inputs only."
        )
    return training
