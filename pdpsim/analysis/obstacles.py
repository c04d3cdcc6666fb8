"""Diagnoses that no amount of training could overcome: faults of the patterns, or of the net."""

import numpy as np

from pdpsim.analysis.evidence import Evidence, Finding
from pdpsim.analysis.separability import MOST_CELLS, cosines, least_tss, separate
from pdpsim.engine.activations import ACTIVATIONS
from pdpsim.engine.records import CONTEXT, HIDDEN
from pdpsim.engine.rules import RULES
from pdpsim.errors import listed
from pdpsim.simulation.learnable import learning_weights, nearest_reachable, unreachable_message
from pdpsim.simulation.measures import two_levels
from pdpsim.spec.schema import Training

MOST_UNITS_TRIED = 4
MOST_PATTERNS_COMPARED = 500
MOST_LEAST_SQUARES_WORK = 5e10


def unreachable_target(evidence: Evidence) -> Finding | None:
    spec, targets = evidence.model.spec, evidence.tested.targets
    if not evidence.misses(np.nan_to_num(targets - nearest_reachable(spec, targets))):
        return None
    return Finding("unreachable-target", str(unreachable_message(spec, targets)))


def contradictory_patterns(evidence: Evidence) -> Finding | None:
    tested = evidence.tested
    if evidence.model.spec.having(CONTEXT):  # the same input may then rightly give other outputs
        return None
    # Rows are grouped by one projection, as sorting whole rows is slow; the groups are checked.
    with np.errstate(all="ignore"):
        projection = np.einsum(
            "pi,i->p", tested.inputs, np.sqrt(np.pi + np.arange(tested.inputs.shape[1]))
        )
    _, firsts, group = np.unique(projection, return_index=True, return_inverse=True)
    rows = np.flatnonzero(np.bincount(group)[group] > 1)
    rows = rows[(tested.inputs[rows] == tested.inputs[firsts[group[rows]]]).all(axis=1)]
    targets, group = tested.targets[rows], group[rows]
    sums, counts = (np.zeros((len(firsts), targets.shape[1])) for _ in range(2))
    np.add.at(sums, group, np.nan_to_num(targets))
    np.add.at(counts, group, ~np.isnan(targets))
    errors = np.nan_to_num(targets - sums[group] / np.maximum(counts[group], 1))
    if not errors.any() or not evidence.misses(errors):
        return None
    worst, column = np.unravel_index(abs(errors).argmax(), errors.shape)
    opposed = np.where(group == group[worst], errors[:, column] * errors[worst, column], 0).argmin()
    first, second = (tested.patterns.name(row) for row in sorted(rows[[worst, opposed]]))
    return Finding(
        "contradictory-patterns",
        f"Patterns {first} and {second} have the same input but different targets, so tss cannot"
        f" go below {(errors**2).sum():.4g}. Mend the patterns, or add an input that tells them"
        " apart.",
    )


def not_separable(evidence: Evidence) -> Finding | None:
    failing = []
    for unit in evidence.outputs[:MOST_UNITS_TRIED] if evidence.is_one_layer else ():
        targets, kind = evidence.tested.targets[:, unit.column], unit.layer.activation
        levels, errors = two_levels(targets), evidence.errors[:, unit.column]
        if levels is None or kind in ("linear", "softmax") or not evidence.misses(errors):
            continue
        features = evidence.features(unit)
        middle = ACTIVATIONS[kind].function(0.0) if kind != "threshold" else 0.5
        has_bias = unit.layer.has_bias
        if not has_bias and not levels[0] < middle < levels[1]:
            continue
        # If some of the patterns cannot be separated, neither can all: try the hardest.
        cared = np.flatnonzero(~np.isnan(targets))
        hardest = np.argsort(-abs(errors[cared]), kind="stable")
        rows = cared[hardest[: MOST_CELLS // max(1, features.shape[1])]]
        tie = unit.layer.fires_at_tie if kind == "threshold" else None
        if separate(features[rows], targets[rows] == levels[1], tie)[0] is False:
            failing.append(unit)
    if not failing:
        return None
    cure = "Add a hidden layer to the spec, and use rule: backprop."
    cure = (
        cure
        if failing[0].layer.has_bias
        else f"It has no bias: try `bias: true`. Or: {cure.lower()}"
    )
    return Finding(
        "not-separable",
        f"The patterns are not linearly separable for output {listed(u.name for u in failing)}: no"
        f" weights put those that should turn it on and off on opposite sides. {cure}",
    )


def not_linear(evidence: Evidence) -> Finding | None:
    spec, targets = evidence.model.spec, evidence.tested.targets
    linear_throughout = all(layer.activation == "linear" for layer in spec.having(HIDDEN))
    if spec.having(CONTEXT) or not linear_throughout:
        return None
    groups: dict[bytes, list[int]] = {}  # units that can be fitted together
    units = [unit for unit in evidence.outputs if unit.layer.activation == "linear"]
    for index, unit in enumerate(units):
        links = [
            b.of(evidence.model.network.exists)[unit.row]
            for b in evidence.model.network.into(unit.layer.name)
        ]
        key = np.concatenate([*links, np.isnan(targets[:, unit.column])]).tobytes()
        groups.setdefault(unit.layer.name.encode() + key, []).append(index)
    size = evidence.tested.inputs.size * min(evidence.tested.inputs.shape)
    if not groups or size * len(groups) > MOST_LEAST_SQUARES_WORK:
        return None
    least = 0.0
    for members in groups.values():
        first, columns = units[members[0]], [units[index].column for index in members]
        everything = np.column_stack([evidence.tested.inputs, np.ones(len(targets))])
        features = evidence.features(first) if evidence.is_one_layer else everything
        cared = ~np.isnan(targets[:, first.column])
        least += least_tss(features[cared], targets[cared][:, columns]) if cared.any() else 0.0
    training = evidence.model.training
    needed = training.ecrit or Training.ecrit
    if least < (
        needed if training.tolerance is None else targets.size * training.tolerance**2 + 1e-12
    ):
        return None
    return Finding(
        "not-linear",
        "The targets are not a linear function of the inputs: the least tss that linear units can"
        f" reach is {least:.4g}. Threshold or logistic outputs will do if `pdpsim describe` finds"
        " the patterns separable; otherwise add logistic hidden units.",
    )


def interference(evidence: Evidence) -> Finding | None:
    model, tested = evidence.model, evidence.tested
    if RULES[model.training.rule].corrects_errors or not evidence.learns:
        return None
    rows = np.sort(np.argsort(-tested.pss, kind="stable")[:MOST_PATTERNS_COMPARED])
    overlaps = np.triu(cosines(tested.inputs[rows]), 1)
    overlaps[(tested.pss[rows, None] + tested.pss[rows]) < 1e-12] = 0
    order = np.argsort(-abs(overlaps), axis=None, kind="stable")[:3]
    pairs = [
        f"{tested.patterns.name(rows[a])} and {tested.patterns.name(rows[b])} (cosine"
        f" {overlaps[a, b]:.2g})"
        for a, b in zip(*np.unravel_index(order, overlaps.shape), strict=True)
        if abs(overlaps[a, b]) > 1e-9
    ]
    if pairs:
        return Finding(
            "interference",
            "The inputs are not orthogonal, so each recalls some of the others' targets:"
            f" {'; '.join(pairs)}. Use orthogonal inputs, or rule: delta.",
        )
    targets = np.nan_to_num(tested.targets)
    scale = (targets * tested.outputs).sum() / max((targets**2).sum(), 1e-300)
    if scale <= 0 or evidence.misses(np.nan_to_num(tested.targets - tested.outputs / scale)):
        return None
    return Finding(
        "wrong-scale",
        f"The outputs are {scale:.4g} times their targets: the Hebb rule adds the same in every"
        " epoch, and corrects nothing. Use one epoch, and leave lrate at its default.",
    )


def identical_hidden_units(evidence: Evidence) -> Finding | None:
    model, weights = evidence.model, evidence.progress.weights
    network, learning = model.network, learning_weights(model.spec, model.network)
    for layer in model.spec.having(HIDDEN):
        into, out_of = network.into(layer.name), network.out_of(layer.name)
        if layer.activation == "stochastic" or not any(learning[b.span].any() for b in into):
            continue
        rows = np.hstack([b.of(weights) for b in into] + [b.of(weights).T for b in out_of])
        twins: dict[bytes, list[str]] = {}
        for name, row in zip(model.unit_names[layer.name], rows.round(9) + 0.0, strict=True):
            twins.setdefault(row.tobytes(), []).append(name)
        if len(alike := max(twins.values(), key=len)) > 1:
            return Finding(
                "identical-hidden-units",
                f"Hidden units {listed(alike, most=6)} have the same weights, so they get the same"
                " changes and act as one. Start from random weights, with init_range above 0.",
            )
    return None


OBSTACLES = (not_separable, not_linear, interference, identical_hidden_units)
