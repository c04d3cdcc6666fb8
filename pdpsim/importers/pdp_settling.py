"""Turning a session of one of these 1988 programs into a project.

iac   interactive activation and competition
cs    constraint satisfaction: the schema model, the Boltzmann machine and harmony theory
aa    the auto-associator
cl    competitive learning
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.data.patterns import Patterns, make_patterns
from pdpsim.importers.graph import Project, compact
from pdpsim.importers.pdp_net import BIAS, SIGMA
from pdpsim.importers.pdp_session import NO_PATTERNS, OTHER_NETWORK, ScriptState

DEFAULTS: dict[str, dict[str, float]] = {
    "iac": {
        "max": 1,
        "min": -0.2,
        "rest": -0.1,
        "decay": 0.1,
        "estr": 0.1,
        "alpha": 0.1,
        "gamma": 0.1,
        "ncycles": 10,
    },
    "cs": {"istr": 1, "estr": 1, "kappa": 0, "ncycles": 10, "nupdates": 100},
    "aa": {
        "estr": 0.15,
        "istr": 0.15,
        "decay": 0.15,
        "lrate": 0.125,
        "pflip": 0,
        "ncycles": 25,
        "nepochs": 1,
        "ecrit": 0.001,
    },
    "cl": {"lrate": 0.2, "nepochs": 20},
}
# An iac net is split into a layer for each pool only within these limits.
LEAST_POOLED_UNITS = 17
MOST_POOLS = 12
DECIMALS = 12  # products are rounded to so many, to keep their rounding errors out of the spec

Settings = dict[str, float]  # the program's variables, by name
Content = dict[str, Any]  # a part of a spec


def settling_project(session: ScriptState, description: str) -> Project:
    """Return the project of an iac, cs, aa or cl session."""
    settings = DEFAULTS[session.program] | session.settings
    content = CONTENT_MAKERS[session.program](session, settings)
    training = content.pop("training", {})
    return Project(
        description=description,
        units={},
        training=training,
        patterns=patterns_of(session, settings),
        notes=session.notes,
        content=content,
    )


def start_values(session: ScriptState) -> tuple[Floats, Floats, Floats]:
    """Return the weights, with a row for each receiver; the biases; and the sigmas."""
    net = session.need_net()
    table = np.zeros((net.units, net.units + 2))  # BIAS and SIGMA index its last two columns
    for slot, letter in net.slots().items():
        table[slot] = net.constraint_of(letter).start
    for slot, value in session.weights.items():
        table[slot] = value
    return table[:, : net.units], table[:, BIAS], table[:, SIGMA]


def size_and_names(session: ScriptState, span: range) -> Content:
    """Return the `size` of a layer of these units, and its `units` if the script names any."""
    if not session.unit_names:
        return {"size": len(span)}
    names = [session.unit_names.get(number, f"u{number}") for number in span]
    if len(set(names)) < len(names):
        session.notes.append("Some units had the same name, so their numbers are added to it.")
        names = [
            f"{name}{number}" if names.count(name) > 1 else name
            for number, name in zip(span, names, strict=True)
        ]
    return {"size": len(span), "units": names}


def connection(sender: str, receiver: str, weights: Floats, **keys: Any) -> Content:
    """Return a spec's entry for a connection with these weights, and any other keys."""
    values = compact(weights.tolist(), is_bias=False)
    return {"from": sender, "to": receiver, "weights": values, **keys}


def pools_in(weights: Floats) -> dict[str, range]:
    """Return the units of each pool by its name. A pool is a run that all inhibit one another.

    A net that is small, or that is not made of a few such runs, is a single pool.
    """
    starts = [0]
    for unit in range(1, len(weights)):
        from_pool_so_far = weights[unit, starts[-1] : unit]
        if not (from_pool_so_far < 0).all():
            starts.append(unit)
    if len(weights) < LEAST_POOLED_UNITS or not 1 < len(starts) <= MOST_POOLS:
        return {"pool": range(len(weights))}
    spans = zip(starts, [*starts[1:], len(weights)], strict=True)
    return {f"pool{number}": range(*span) for number, span in enumerate(spans, 1)}


def iac_content(session: ScriptState, settings: Settings) -> Content:
    """Return the spec's sections for an iac net, with a layer for each pool."""
    weights, biases, _ = start_values(session)
    if biases.any():
        session.notes.append("The biases are left out, as iac read them but did not use them.")
    if {"decay", "rest"} & session.need_net().definitions.keys():
        session.notes.append(
            "iac missed a decay or a rest that the .net file gave; here it counts."
        )
    keys = {
        "activation": "grossberg" if settings.get("gb") else "iac",
        "external": "add",
        "range": [settings["min"], settings["max"]],
        "rest": settings["rest"],
        "leak": settings["decay"],
    }
    pools = pools_in(weights)
    connections = []
    for receiver in pools:
        for sender in pools:
            block = weights[np.ix_(pools[receiver], pools[sender])]
            if sender == receiver or block.any():
                connections.append(connection(sender, receiver, block))
    return {
        "layers": {name: size_and_names(session, span) | keys for name, span in pools.items()},
        "connections": connections,
        "settling": {
            "cycles": int(settings["ncycles"]),
            "estr": settings["estr"],
            "alpha": settings["alpha"],
            "gamma": settings["gamma"],
        },
    }


def cs_content(session: ScriptState, settings: Settings) -> Content:
    """Return the spec's sections for a cs net, in any of its modes."""
    session.notes.append("Units are drawn at random, and pdpsim's draws are not those of cs.")
    settling: Content = {
        "cycles": int(settings["ncycles"]),
        "order": "random",
        "updates": int(settings["nupdates"]),
    }
    activation = cs_activation(session, settings)
    if activation == "stochastic":
        settling["anneal"] = session.annealing
    if settings.get("harmony"):
        return harmony_content(session, settings, activation) | {"settling": settling}

    clamps = settings.get("clamp")
    settling["istr"] = settings["istr"]
    if not clamps:
        settling["estr"] = settings["estr"]
    elif settings["istr"] != 1:
        session.notes.append(
            "Goodness is multiplied by istr here; with clamping, cs left that out."
        )
    weights, biases, _ = start_values(session)
    if not np.array_equal(weights, weights.T):
        session.notes.append("The weights are not symmetric, so there is no goodness here.")
    pool = size_and_names(session, range(len(weights))) | {
        "activation": activation,
        "external": "clamp" if clamps else "add",
        "bias": compact([biases.tolist()], is_bias=True),
    }
    return {
        "layers": {"pool": pool},
        "connections": [connection("pool", "pool", weights)],
        "settling": settling,
    }


def cs_activation(session: ScriptState, settings: Settings) -> str:
    """Return the activation of cs's units. Binary units are not random at a temperature of 0."""
    if not (settings.get("boltzmann") or settings.get("harmony")):
        return "schema"
    return "stochastic" if any(session.annealing.values()) else "threshold"


def harmony_content(session: ScriptState, settings: Settings, activation: str) -> Content:
    """Return the layers and the connection of a harmony net: features, and knowledge atoms.

    An atom's sigma is shared equally among its links, and its bias is -kappa * sigma.
    """
    net = session.need_net()
    weights, _, sigmas = start_values(session)
    if net.inputs == net.units or not net.sigmas:
        raise PdpsimError("harmony needs `sigmas:`, and more units than ninputs.", session.files[0])
    scales = sigmas / np.maximum(1, np.count_nonzero(weights, axis=1))
    scaled = weights * scales[:, None]
    for receiver, sender in session.weights:
        if sender not in (BIAS, SIGMA):  # cs scaled only the weights that the .net file gave
            scaled[receiver, sender] = weights[receiver, sender]
    atom_weights = scaled[net.inputs :, : net.inputs].round(DECIMALS)
    # Adding 0.0 turns -0.0 into 0.0.
    atom_biases = (-settings["kappa"] * sigmas[net.inputs :] + 0.0).round(DECIMALS)
    features = {"activation": activation, "range": [-1, 1], "external": "clamp", "bias": False}
    atoms = {
        "activation": activation,
        "bias": compact([atom_biases.tolist()], is_bias=True),
        "output": False,
    }
    return {
        "layers": {
            "features": size_and_names(session, range(net.inputs)) | features,
            "atoms": size_and_names(session, range(net.inputs, net.units)) | atoms,
        },
        "connections": [connection("features", "atoms", atom_weights, symmetric=True)],
    }


def aa_content(session: ScriptState, settings: Settings) -> Content:
    """Return the spec's sections for an auto-associator."""
    weights, _, _ = start_values(session)
    is_linear = settings.get("linear")
    keys = {
        "activation": "bsb" if is_linear else "dma",
        "external": "add",
        "leak": settings["decay"],
    }
    if is_linear and not settings.get("bsb"):
        keys["range"] = "none"
        session.notes.append("aa stopped when a linear unit passed 10; here it goes on.")
    training = {
        "rule": "hebb" if settings.get("hebb") else "delta",
        **session.training_keys(settings),
        "ecrit": 0 if settings.get("hebb") else settings["ecrit"],
        "flip": settings["pflip"],
    }
    links = {} if settings.get("selfconnect") else {"links": "no-self"}
    return {
        "layers": {"pool": size_and_names(session, range(len(weights))) | keys},
        "connections": [connection("pool", "pool", weights, **links)],
        "settling": {
            "cycles": int(settings["ncycles"]),
            "estr": settings["estr"],
            "istr": settings["istr"],
        },
        "training": training,
    }


def cl_content(session: ScriptState, settings: Settings) -> Content:
    """Return the spec's sections for a competitive net."""
    net = session.need_net()
    weights, _, _ = start_values(session)
    return {
        "layers": {
            "input": size_and_names(session, range(net.inputs)),
            "output": size_and_names(session, range(net.inputs, net.units)),
        },
        "connections": [connection("input", "output", weights[net.inputs :, : net.inputs])],
        "training": {"rule": "competitive"} | session.training_keys(settings),
    }


def patterns_of(session: ScriptState, settings: Settings) -> Patterns | None:
    """Return the session's patterns as its program would use them, or None if it has none."""
    net = session.need_net()
    program = session.program
    any_unit_takes_input = program in ("iac", "cs") and not settings.get("harmony")
    names, rows = names_and_inputs(session, net.units if any_unit_takes_input else net.inputs)
    if not names:
        if program in ("aa", "cl"):
            session.notes.append(NO_PATTERNS)
        return None
    if program == "cs" and (settings.get("clamp") or settings.get("harmony")):
        rows = np.sign(rows)  # cs clamps a unit fully on or off
    if program == "cl" and not np.isin(rows, (0, 1)).all():
        rows = np.trunc(rows)
        session.notes.append(
            "Inputs are cut to whole numbers, as in cl, which then counted each as 1."
        )
    no_targets = np.zeros((len(rows), 0))
    return make_patterns(rows, no_targets, given_names=names)


def names_and_inputs(session: ScriptState, size: int) -> tuple[list[str], Floats]:
    """Return the patterns' names, and their inputs padded with zeros to `size` units.

    Any input that the script itself gave comes first, as the pattern `cue`.
    """
    names, rows = session.patterns or ([], np.zeros((0, size)))
    if rows.shape[1] > size:
        raise PdpsimError(OTHER_NETWORK, session.files[0])
    rows = np.pad(rows, ((0, 0), (0, size - rows.shape[1])))
    if not session.cue:
        return names, rows
    cue = [session.cue.get(unit, 0) for unit in range(size)]
    return ["cue", *names], np.vstack([cue, rows])


CONTENT_MAKERS: dict[str, Callable[[ScriptState, Settings], Content]] = {
    "iac": iac_content,
    "cs": cs_content,
    "aa": aa_content,
    "cl": cl_content,
}
