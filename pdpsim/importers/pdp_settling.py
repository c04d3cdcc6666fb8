"""What a session of the 1988 iac, cs, aa or cl means, as a pdpsim project."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.data.patterns import Patterns, make_patterns
from pdpsim.importers.graph import Project, compact
from pdpsim.importers.pdp_net import BIAS, SIGMA, Constraint
from pdpsim.importers.pdp_script import NO_PATTERNS, OTHER_NETWORK, Session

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
LEAST_POOLED_UNITS, MOST_POOLS = 17, 12

Settings = dict[str, float]
Content = dict[str, Any]


def settling_project(session: Session, description: str) -> Project:
    settings = DEFAULTS[session.program] | session.settings
    content = CONTENTS[session.program](session, settings)
    training = content.pop("training", {})
    return Project(
        description, {}, training, patterns_of(session, settings), session.notes, content
    )


def values_of(session: Session) -> tuple[Floats, Floats, Floats]:
    """The weights, with a row per receiver; the biases; and the sigmas."""
    net = session.need_net()
    table = np.zeros((net.units, net.units + 2))  # BIAS and SIGMA index its last two columns
    for slot, letter in net.slots().items():
        table[slot] = net.constraints.get(letter.lower(), Constraint()).start
    for slot, value in session.values.items():
        table[slot] = value
    return table[:, : net.units], table[:, BIAS], table[:, SIGMA]


def units_in(session: Session, span: range) -> Content:
    names = [session.unit_names.get(number, f"u{number}") for number in span]
    if len(set(names)) < len(names):
        session.notes.append("Some units had the same name, so their numbers are added to it.")
        names = [f"{n}{k}" if names.count(n) > 1 else n for k, n in zip(span, names, strict=True)]
    return {"size": len(span)} | ({"units": names} if session.unit_names else {})


def connection(sender: str, receiver: str, weights: Floats, **keys: Any) -> Content:
    return {"from": sender, "to": receiver, "weights": compact(weights.tolist(), False), **keys}


def pools_in(weights: Floats) -> dict[str, range]:
    """Runs of units that all inhibit one another, if a large net is made of such."""
    starts = [0]
    for unit in range(1, len(weights)):
        if not (weights[unit, starts[-1] : unit] < 0).all():
            starts.append(unit)
    if len(weights) < LEAST_POOLED_UNITS or not 1 < len(starts) <= MOST_POOLS:
        return {"pool": range(len(weights))}
    spans = zip(starts, [*starts[1:], len(weights)], strict=True)
    return {f"pool{number}": range(*span) for number, span in enumerate(spans, 1)}


def iac_content(session: Session, settings: Settings) -> Content:
    weights, biases, _ = values_of(session)
    if biases.any():
        session.notes.append("The biases are left out, as iac read them but did not use them.")
    if {"decay", "rest"} & session.need_net().definitions.keys():
        session.notes.append(
            "iac missed a decay or a rest that the .net file gave; here it counts."
        )
    keys: Content = {"activation": "grossberg" if settings.get("gb") else "iac", "external": "add"}
    keys |= {
        "range": [settings["min"], settings["max"]],
        "rest": settings["rest"],
        "leak": settings["decay"],
    }
    pools = pools_in(weights)
    blocks = ((a, b, weights[np.ix_(pools[b], pools[a])]) for b in pools for a in pools)
    return {
        "layers": {name: units_in(session, span) | keys for name, span in pools.items()},
        "connections": [connection(a, b, block) for a, b, block in blocks if a == b or block.any()],
        "settling": {"cycles": int(settings["ncycles"])}
        | {k: settings[k] for k in ("estr", "alpha", "gamma")},
    }


def cs_content(session: Session, settings: Settings) -> Content:
    session.notes.append("Units are drawn at random, and pdpsim's draws are not those of cs.")
    settling: Content = {
        "cycles": int(settings["ncycles"]),
        "order": "random",
        "updates": int(settings["nupdates"]),
    }
    is_binary, is_hot = (
        settings.get("boltzmann") or settings.get("harmony"),
        any(session.annealing.values()),
    )
    activation = "schema" if not is_binary else "stochastic" if is_hot else "threshold"
    settling |= {"anneal": session.annealing} if activation == "stochastic" else {}
    if settings.get("harmony"):
        return harmony_content(session, settings, activation) | {"settling": settling}
    weights, biases, _ = values_of(session)
    settling |= {"istr": settings["istr"]} | (
        {} if settings.get("clamp") else {"estr": settings["estr"]}
    )
    if settings.get("clamp") and settings["istr"] != 1:
        session.notes.append(
            "Goodness is multiplied by istr here; with clamping, cs left that out."
        )
    if not np.array_equal(weights, weights.T):
        session.notes.append("The weights are not symmetric, so there is no goodness here.")
    keys = {"activation": activation, "external": "clamp" if settings.get("clamp") else "add"}
    pool = (
        units_in(session, range(len(weights))) | keys | {"bias": compact([biases.tolist()], True)}
    )
    return {
        "layers": {"pool": pool},
        "connections": [connection("pool", "pool", weights)],
        "settling": settling,
    }


def harmony_content(session: Session, settings: Settings, activation: str) -> Content:
    net, (weights, _, sigmas) = session.need_net(), values_of(session)
    if net.inputs == net.units or not net.sigmas:
        raise PdpsimError("harmony needs `sigmas:`, and more units than ninputs.", session.files[0])
    scales = sigmas / np.maximum(1, np.count_nonzero(weights, axis=1))
    scaled = weights * scales[:, None]
    for slot in (slot for slot in session.values if slot[1] >= 0):
        scaled[slot] = weights[slot]  # cs scaled only what the .net file gave
    rows, sigmas = scaled[net.inputs :, : net.inputs], sigmas[net.inputs :]
    features = {"activation": activation, "range": [-1, 1], "external": "clamp", "bias": False}
    biases = compact([(-settings["kappa"] * sigmas + 0.0).round(12).tolist()], True)
    atoms = {"activation": activation, "bias": biases, "output": False}
    layers = {
        "features": units_in(session, range(net.inputs)) | features,
        "atoms": units_in(session, range(net.inputs, net.units)) | atoms,
    }
    return {
        "layers": layers,
        "connections": [connection("features", "atoms", rows.round(12), symmetric=True)],
    }


def aa_content(session: Session, settings: Settings) -> Content:
    weights, is_linear = values_of(session)[0], settings.get("linear")
    keys = {
        "activation": "bsb" if is_linear else "dma",
        "external": "add",
        "leak": settings["decay"],
    }
    if is_linear and not settings.get("bsb"):
        keys["range"] = "none"
        session.notes.append("aa stopped when a linear unit passed 10; here it goes on.")
    training = {"rule": "hebb" if settings.get("hebb") else "delta"} | session.training_keys(
        settings
    )
    training |= {
        "ecrit": 0 if settings.get("hebb") else settings["ecrit"],
        "flip": settings["pflip"],
    }
    links = {} if settings.get("selfconnect") else {"links": "no-self"}
    return {
        "layers": {"pool": units_in(session, range(len(weights))) | keys},
        "connections": [connection("pool", "pool", weights, **links)],
        "settling": {
            "cycles": int(settings["ncycles"]),
            "estr": settings["estr"],
            "istr": settings["istr"],
        },
        "training": training,
    }


def cl_content(session: Session, settings: Settings) -> Content:
    net = session.need_net()
    weights = values_of(session)[0][net.inputs :, : net.inputs]
    spans = {"input": range(net.inputs), "output": range(net.inputs, net.units)}
    return {
        "layers": {name: units_in(session, span) for name, span in spans.items()},
        "connections": [connection("input", "output", weights)],
        "training": {"rule": "competitive"} | session.training_keys(settings),
    }


def patterns_of(session: Session, settings: Settings) -> Patterns | None:
    """The input that the script gave comes first, as the pattern `cue`."""
    net, program = session.need_net(), session.program
    size = net.units if program in ("iac", "cs") and not settings.get("harmony") else net.inputs
    names, given = session.patterns or ([], np.zeros((0, size)))
    if given.shape[1] > size:
        raise PdpsimError(OTHER_NETWORK, session.files[0])
    rows = np.pad(given, ((0, 0), (0, size - given.shape[1])))
    if session.cue:
        names, rows = (
            ["cue", *names],
            np.vstack([[session.cue.get(k, 0) for k in range(size)], rows]),
        )
    if program == "cs" and (settings.get("clamp") or settings.get("harmony")):
        rows = np.sign(rows)
    if program == "cl" and not np.isin(rows, (0, 1)).all():
        rows = np.trunc(rows)
        session.notes.append(
            "Inputs are cut to whole numbers, as in cl, which then counted each as 1."
        )
    if not names and program in ("aa", "cl"):
        session.notes.append(NO_PATTERNS)
    return make_patterns(rows, np.zeros((len(rows), 0)), given_names=names) if names else None


CONTENTS: dict[str, Callable[[Session, Settings], Content]] = {
    "iac": iac_content,
    "cs": cs_content,
    "aa": aa_content,
    "cl": cl_content,
}
