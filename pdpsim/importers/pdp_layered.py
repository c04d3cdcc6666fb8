"""Turning a session of the 1988 bp (backpropagation) or pa (pattern associator) into a project."""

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
from pdpsim.importers.graph import Link, Project, Unit, delay_links
from pdpsim.importers.pdp_net import BIAS, Net
from pdpsim.importers.pdp_script import follow
from pdpsim.importers.pdp_session import NO_PATTERNS, OTHER_NETWORK, ScriptState

# These are the variables that only one of the two programs has.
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
DEFAULT_LRATES = {"bp": 0.5, "pa": 2.0}
DEFAULT_WRANGE = 1  # the width of the range that random weights are drawn from


def layered_project(session: ScriptState, path: Path, program: str | None) -> Project:
    """Return the project of a bp or pa session. With no `program`, the files must show which."""
    program = program or which_program(path, session)
    settings = DEFAULTS | {"lrate": DEFAULT_LRATES[program]} | session.settings
    units = make_units(session, program, settings)
    patterns = convert_patterns(session, program, units, settings["mu"], path)
    delay_backward_links(session, program, units)
    return Project(
        description=f"Imported from the 1988 {program} program's {path.name}",
        units=units,
        training=make_training(session, program, settings),
        patterns=patterns,
        notes=session.notes,
        content=cascade_content(session, settings),
    )


def cascade_content(session: ScriptState, settings: dict[str, float]) -> dict[str, Any]:
    """Return the spec's `settling` section if bp is in cascade mode, and otherwise no section."""
    if not settings.get("cascade"):
        return {}
    session.notes.append(
        "In cascade mode bp learnt from the last cycle as if it had settled. Here error goes back"
        " through every cycle; remove `settling` to train as bp nearly did."
    )
    cycles = int(settings.get("ncycles", 50))
    dt = settings.get("crate", 0.05)
    return {"settling": {"cycles": cycles, "order": "layers", "dt": dt, "primed": True}}


def which_program(path: Path, session: ScriptState) -> str:
    """Return "bp" or "pa", by the first clue in the files that tells the two apart."""
    net = session.need_net()
    scripted = session_of_script(path, session)
    variables = scripted.settings.keys() | session.settings.keys()
    if net.has_hidden_units or variables & BP_ONLY or scripted.by_epoch is not None:
        return "bp"
    if variables & PA_ONLY:
        return "pa"
    program = program_by_inputs(session, net) or program_by_template(path)
    if program:
        return program
    if "wrange" in variables or any(constraint.linked for constraint in net.constraints.values()):
        return "bp"
    message = "these files would suit both bp and pa, which learn differently."
    raise PdpsimError(f"{message} Say which with --program bp or --program pa.", path)


def session_of_script(path: Path, session: ScriptState) -> ScriptState:
    """Return the session of the script beside a .net file, as far as it can be followed.

    If `path` is no .net file, or has no script beside it, return the session that is given.
    """
    if path.suffix.lower() != ".net":
        return session
    script = find_file(path.with_suffix(".str"))
    if script is None:
        return session
    scripted = ScriptState(path.parent)
    with suppress(PdpsimError):
        follow(script, scripted)
    return scripted


def program_by_inputs(session: ScriptState, net: Net) -> str | None:
    """Return the program that the patterns' negative inputs suit, or None if there are none.

    To bp, a negative input is the number of a unit to copy, which would not be an input unit.
    """
    if not session.patterns:
        return None
    _, rows = session.patterns
    inputs = rows[:, : net.inputs]
    sources = -inputs[inputs < 0]
    if len(sources) == 0:
        return None
    return "bp" if (sources >= net.inputs).all() else "pa"


def program_by_template(path: Path) -> str | None:
    """Return the program whose variables the .tem file (the screen's layout) shows, if any."""
    template = find_file(path.with_suffix(".tem"))
    if template is None:
        return None
    shown = set(re.findall(r"\w+", read_text(template)))
    if shown & {"ndp", "nvl", "vcor"}:
        return "pa"
    if shown & {"gcor", "delta", "activation"}:
        return "bp"
    return None


def make_units(session: ScriptState, program: str, settings: dict[str, float]) -> dict[int, Unit]:
    """Return the net's units by number, each with its links and its bias."""
    net = session.need_net()
    if program == "pa" and net.has_hidden_units:
        raise PdpsimError("pa has no hidden units. Use --program bp.", session.files[0])
    keys = pa_output_keys(settings) if program == "pa" else {}
    units = {}
    for number in range(net.units):
        name = session.unit_names.get(number, f"u{number}") if session.unit_names else ""
        if number < net.inputs:
            units[number] = Unit(INPUT, {}, name)
        elif number < net.units - net.outputs:
            units[number] = Unit(HIDDEN, dict(keys), name)
        else:
            units[number] = Unit(OUTPUT, dict(keys), name)
    add_links(units, session, program, settings["lrate"])
    return units


def pa_output_keys(settings: dict[str, float]) -> dict[str, Any]:
    """Return the keys of the output layer that pa's modes call for."""
    if settings.get("linear"):
        return {"activation": "linear"}
    if settings.get("lt"):  # linear threshold
        return {"activation": "threshold"}
    if settings.get("cs"):  # continuous sigmoid
        return {"activation": "logistic", "temperature": settings["temp"]}
    return {"activation": "stochastic", "temperature": settings["temp"]}


def add_links(units: dict[int, Unit], session: ScriptState, program: str, lrate: float) -> None:
    """Give the units their links and biases, but for those that can have no effect."""
    net = session.need_net()
    first_of_tie: dict[str, Link] = {}
    for (receiver, sender), letter in net.slots().items():
        link = make_link(session, program, (receiver, sender), letter, lrate)
        if receiver < net.inputs or (link.frozen and link.start == 0):
            continue
        if link.tie:
            first = first_of_tie.setdefault(link.tie, link)
            if repr(link) != repr(first):  # as text, because NaN does not equal itself
                session.notes.append(
                    f"The weights linked as '{link.tie}' differ in value or in being frozen; all"
                    " are now like the first."
                )
                link = first
        if sender == BIAS:
            units[receiver].bias = link
        else:
            units[receiver].links[sender] = link


def make_link(
    session: ScriptState, program: str, slot: tuple[int, int], letter: str, lrate: float
) -> Link:
    """Return the link in a (receiver, sender) slot, from its letter and what the script set."""
    constraint = session.need_net().constraint_of(letter)
    if slot in session.weights:
        start = session.weights[slot]
    elif program == "pa" and session.was_reset:
        start = 0.0
    else:
        start = constraint.start
    rate = session.rates.get(slot)
    if rate not in (None, 0, lrate):
        session.notes.append(
            "Some weights had a learning rate of their own (epsilon); here all share lrate."
        )
    if constraint.sign and math.isnan(start):
        session.notes.append(
            "Weights with a sign started within wrange of 0; here they start within half of that."
        )
    # Only a weight with a small letter learns, unless the script has given it a rate of its own.
    frozen = (not letter.islower()) if rate is None else (rate == 0)
    if program == "pa":
        return Link(start, frozen)
    low = 0.0 if constraint.sign > 0 else -math.inf
    high = 0.0 if constraint.sign < 0 else math.inf
    tie = letter.lower() if constraint.linked else ""
    return Link(start, frozen, low, high, tie)


def convert_patterns(
    session: ScriptState, program: str, units: dict[int, Unit], mu: float, path: Path
) -> Patterns | None:
    """Return the session's patterns as pdpsim has them, or None if it has none.

    In bp, a negative input names a unit to copy. Such inputs become context units with a decay of
    `mu`, which changes `units`, and their columns are removed from the patterns.
    """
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
    is_context = (inputs < 0).any(axis=0)
    resets = make_context(inputs, np.flatnonzero(is_context).tolist(), units, mu, path)
    if resets.any() and session.final_command == "ptrain":
        session.notes.append("ptrain shuffled single patterns; here whole sequences are shuffled.")
    if resets.any() and not resets[0] and inputs[resets][:, is_context].any():
        session.notes.append(
            "The context began at 0 for the very first pattern; here it begins at `start`."
        )
    targets = np.where(targets < 0, np.nan, targets)  # bp ignores a negative target
    return make_patterns(inputs[:, ~is_context], targets, resets, given_names=names)


def make_context(
    inputs: Floats, columns: list[int], units: dict[int, Unit], mu: float, path: Path
) -> Flags:
    """Turn the input units in `columns` into context units. Return which patterns restart them.

    bp reads a negative input as the number of a unit to copy, and any other as a value to take.
    """
    resets = np.asarray((inputs[:, columns] >= 0).any(axis=1))
    for column in columns:
        sources = set(np.floor(-inputs[~resets, column]))
        starts = set(inputs[resets, column]) or {0.0}
        copies_one_later_unit = len(sources) == 1 and column < min(sources) < len(units)
        restarts_from_one_value = len(starts) == 1 and min(starts) >= 0
        if not (copies_one_later_unit and restarts_from_one_value):
            raise PdpsimError(
                f"bp reads the negative values of input {column} as the number of a unit to copy."
                " A context layer copies one later unit, and restarts from one value, but these"
                " patterns vary. Make them alike; or if this is a pa net, use --program pa.",
                path,
            )
        keys = {"decay": mu, "start": starts.pop()}
        units[column] = Unit(CONTEXT, keys, units[column].name, source=int(sources.pop()))
    return resets


def delay_backward_links(session: ScriptState, program: str, units: dict[int, Unit]) -> None:
    """Send each link from the same or a later unit through a context unit. pa may have none."""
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
    delay_links(units, backward)


def learning_rule(program: str, settings: dict[str, float]) -> str:
    """Return pdpsim's name for the rule that the program learns by, in these modes."""
    if program == "bp":
        return "backprop"
    if settings.get("hebb"):
        return "hebb"
    if pa_output_keys(settings)["activation"] == "threshold":
        return "perceptron"
    return "delta"


def make_training(session: ScriptState, program: str, settings: dict[str, float]) -> dict[str, Any]:
    """Return the spec's `training` section."""
    wrange = DEFAULT_WRANGE if session.drawn_wrange is None else session.drawn_wrange
    training: dict[str, Any] = {
        "rule": learning_rule(program, settings),
        "update": "epoch" if session.by_epoch and program == "bp" else "pattern",
        **session.training_keys(settings),
        "momentum": settings["momentum"] if program == "bp" else 0,
        "ecrit": settings["ecrit"],
        "init_range": wrange / 2,
    }
    if program == "bp" and settings["tmax"] != 1:
        training["tmax"] = settings["tmax"]
    if "seed" in settings:
        training["seed"] = abs(int(settings["seed"]))
        session.notes.append(
            "The seed is kept, but pdpsim's random numbers are not those of the 1988 programs."
        )
    if settings.get("noise"):
        # Noise that is uniform from -r to r has a standard deviation of r / sqrt(3).
        training["noise"] = round(settings["noise"] / math.sqrt(3), 6)
        session.notes.append(
            "pa's noise was uniform, on inputs and targets. Here it is Gaussian with the same sd,"
            " on inputs only."
        )
    return training
