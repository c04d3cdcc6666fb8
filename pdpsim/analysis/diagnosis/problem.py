"""Diagnoses that no amount of training could overcome: faults of the patterns, or of the net."""

import numpy as np

from pdpsim.analysis.diagnosis.evidence import Cause, Evidence, OutputUnit
from pdpsim.analysis.separability import MOST_CELLS, cosines, least_tss, separate, with_bias
from pdpsim.base.array_types import Floats, Ints
from pdpsim.base.errors import listed
from pdpsim.engine import HIDDEN
from pdpsim.model.frequencies import frequencies_in_use
from pdpsim.model.learnable import learning_weights, nearest_reachable, unreachable_message
from pdpsim.testing.measures import two_levels

LEAST_RISE = 0.01  # of one floor over another, to be worth a finding
MOST_UNITS_TRIED = 4
MOST_PATTERNS_COMPARED = 500
MOST_LEAST_SQUARES_WORK = 5e10


def floors(evidence: Evidence) -> list[Cause]:
    """Each sets a least tss. It explains what it adds to the floors that are listed before it."""
    found, floor = [], 0.0
    for check in (unreachable_target, contradictory_patterns, not_linear, wide_radius):
        cause = check(evidence)
        if cause and cause.explains > floor * (1 + LEAST_RISE):
            found.append(cause._replace(explains=cause.explains - floor))
            floor = cause.explains
    return found


def walls(evidence: Evidence, left: float) -> list[Cause]:
    """These set no figure, so each is taken to explain all that is left."""
    checks = (not_separable, identical_hidden_units)
    return [cause for check in checks if (cause := check(evidence, left))]


def unreachable_target(evidence: Evidence) -> Cause | None:
    spec, targets = evidence.model.spec, evidence.targets
    errors = np.nan_to_num(targets - nearest_reachable(spec, targets))
    if not evidence.misses(errors):
        return None
    return Cause("unreachable-target", str(unreachable_message(spec, targets)), (errors**2).sum())


def wide_radius(evidence: Evidence) -> Cause | None:
    t = evidence.model.training
    key = "target_radius" if t.target_radius > t.zero_error_radius else "zero_error_radius"
    radius = getattr(t, key)
    ignored = np.where(abs(evidence.errors) <= 1.1 * radius, evidence.errors, 0.0)
    if not radius or not evidence.misses(ignored):
        return None
    return Cause(
        "wide-radius",
        f"An output stops learning within {radius:g} of its target, and the errors that this leaves"
        f" are too large for the criterion. Use a smaller one, such as `{key}: {radius / 10:.1g}`,"
        f" or a criterion to match, such as `tolerance: {1.5 * radius:.2g}`.",
        float((ignored**2).sum()),
    )


def alike_inputs(evidence: Evidence) -> Ints:
    """A group for each pattern. With context, a group has had the same inputs since a restart."""
    inputs = evidence.inputs
    # Rows are grouped by one projection, as sorting whole rows is slow; the groups are checked.
    projection = np.einsum("pi,i->p", inputs, np.sqrt(np.pi + np.arange(inputs.shape[1])))
    _, firsts, group = np.unique(projection, return_index=True, return_inverse=True)
    rows = np.flatnonzero(firsts[group] != np.arange(len(group)))
    strays = rows[(inputs[rows] != inputs[firsts[group[rows]]]).any(axis=1)]
    group[strays] = len(firsts) + np.arange(len(strays))
    resets, histories, before = evidence.tested.patterns.resets, dict[tuple[int, int], int](), -1
    if not evidence.has_history:
        return group
    if not resets[1:].any():
        return np.arange(len(group))
    for row, (own, reset) in enumerate(zip(group.tolist(), resets.tolist(), strict=True)):
        group[row] = before = histories.setdefault((-1 if reset else before, own), len(histories))
    return group


def contradictory_patterns(evidence: Evidence) -> Cause | None:
    group = alike_inputs(evidence)
    rows = np.flatnonzero(np.bincount(group)[group] > 1)
    targets, group = evidence.targets[rows], np.unique(group[rows], return_inverse=True)[1]
    errors = errors_of_group_means(targets, group, np.ones(len(rows)))
    if not errors.any() or not evidence.misses(errors):
        return None
    worst, column = np.unravel_index(abs(errors).argmax(), errors.shape)
    opposed = np.where(group == group[worst], errors[:, column] * errors[worst, column], 0).argmin()
    first, second = (evidence.tested.patterns.name(row) for row in sorted(rows[[worst, opposed]]))
    same = "inputs so far" if evidence.has_history else "input"
    least = aim = float((errors**2).sum())
    drawn = ""
    frequencies = frequencies_in_use(evidence.model.training, evidence.tested.patterns)
    if frequencies is not None:
        aim = float((errors_of_group_means(targets, group, frequencies[rows]) ** 2).sum())
        drawn = f" The net leans to the more frequent, which leaves {aim:.4g}."
    return Cause(
        "contradictory-patterns",
        f"Patterns {first} and {second} have the same {same} but different targets, so tss cannot"
        f" go below {least:.4g}, and the criterion cannot be met.{drawn} If that is a mistake,"
        " mend the patterns, or add an input that tells them apart.",
        aim,
    )


def errors_of_group_means(targets: Floats, group: Ints, frequencies: Floats) -> Floats:
    sums, counts = (np.zeros((group.max(initial=0) + 1, targets.shape[1])) for _ in range(2))
    np.add.at(sums, group, np.nan_to_num(targets) * frequencies[:, None])
    np.add.at(counts, group, ~np.isnan(targets) * frequencies[:, None])
    return np.nan_to_num(targets - sums[group] / counts[group])


def separations(evidence: Evidence) -> list[tuple[OutputUnit, bool | None]]:
    """For the outputs with most error in a one-layer net: can weights tell on from off?"""
    found = []
    for unit in evidence.outputs[:MOST_UNITS_TRIED] if evidence.is_one_layer else ():
        targets, kind = evidence.targets[:, unit.column], unit.layer.kind
        levels, errors = two_levels(targets), evidence.errors[:, unit.column]
        if levels is None or kind.is_linear or kind.is_normalised:
            continue
        if not evidence.misses(evidence.errors * (np.arange(len(evidence.outputs)) == unit.column)):
            continue
        features, is_threshold = evidence.features(unit), kind.is_step
        middle = sum(unit.layer.bounds) / 2 if is_threshold else kind.function(0.0)
        if not unit.layer.has_bias and not levels[0] < middle < levels[1]:
            continue
        # If some of the patterns cannot be separated, neither can all: try the hardest.
        cared = np.flatnonzero(~np.isnan(targets))
        hardest = np.argsort(-abs(errors[cared]), kind="stable")
        rows = cared[hardest[: MOST_CELLS // max(1, features.shape[1])]]
        tie = unit.layer.fires_at_tie if is_threshold else None
        separable = separate(features[rows], targets[rows] == levels[1], tie)[0]
        found.append((unit, None if separable and len(rows) < len(cared) else separable))
    return found


def not_separable(evidence: Evidence, left: float) -> Cause | None:
    if not (failing := [unit for unit, separable in separations(evidence) if separable is False]):
        return None
    cure = "Add a hidden layer to the spec, and use `rule: backprop`."
    if not failing[0].layer.has_bias:
        cure = f"It has no bias: try `bias: true`. Or: {cure.lower()}"
    return Cause(
        "not-separable",
        f"The patterns are not linearly separable for output {listed(u.name for u in failing)}: no"
        f" weights put those that should turn it on and off on opposite sides. {cure}",
        left,
    )


def not_linear(evidence: Evidence) -> Cause | None:
    spec, targets = evidence.model.spec, evidence.targets
    linear_throughout = all(layer.kind.is_linear for layer in spec.having(HIDDEN))
    if spec.has_memory or not linear_throughout:
        return None
    groups: dict[bytes, list[int]] = {}  # units that can be fitted together
    units = [unit for unit in evidence.outputs if unit.layer.kind.is_linear]
    for index, unit in enumerate(units):
        links = [
            b.of(evidence.model.network.exists)[unit.row]
            for b in evidence.model.network.into(unit.layer.name)
        ]
        key = np.concatenate([*links, np.isnan(targets[:, unit.column])]).tobytes()
        groups.setdefault(unit.layer.name.encode() + key, []).append(index)
    size = evidence.inputs.size * min(evidence.inputs.shape)
    if not groups or size * len(groups) > MOST_LEAST_SQUARES_WORK:
        return None
    least = 0.0
    for members in groups.values():
        first, columns = units[members[0]], [units[index].column for index in members]
        features = evidence.features(first) if evidence.is_one_layer else with_bias(evidence.inputs)
        cared = ~np.isnan(targets[:, first.column])
        least += least_tss(features[cared], targets[cared][:, columns]) if cared.any() else 0.0
    # Even if it were spread evenly over the outputs, this much error would be too much.
    if not evidence.misses(np.full(targets.shape, np.sqrt(least / targets.size) * (1 - 1e-9))):
        return None
    cure = "Add a layer of logistic hidden units, and use `rule: backprop`."
    if two_levels(targets):
        cure = (
            "Give the outputs `activation: logistic`, if `pdpsim describe` finds the patterns"
            " separable; otherwise add logistic hidden units."
        )
    message = "The targets are not a linear function of the inputs: the least tss that linear units"
    return Cause("not-linear", f"{message} can reach is {least:.4g}. {cure}", least)


def interference(evidence: Evidence, left: float) -> Cause | None:
    tested = evidence.tested
    if not evidence.learns:
        return None
    rows = np.sort(np.argsort(-tested.pss, kind="stable")[:MOST_PATTERNS_COMPARED])
    overlaps = np.triu(cosines(evidence.inputs[rows]), 1)
    overlaps[(tested.pss[rows, None] + tested.pss[rows]) < 1e-12] = 0
    order = np.argsort(-abs(overlaps), axis=None, kind="stable")[:3]
    pairs = [
        f"{tested.patterns.name(rows[a])} and {tested.patterns.name(rows[b])} (cosine"
        f" {overlaps[a, b]:.2g})"
        for a, b in zip(*np.unravel_index(order, overlaps.shape), strict=True)
        if abs(overlaps[a, b]) > 1e-9
    ]
    if pairs:
        return Cause(
            "interference",
            "The inputs are not orthogonal, so each recalls some of the others' targets:"
            f" {'; '.join(pairs)}. Use `rule: delta`, or orthogonal inputs.",
            left,
        )
    targets, outputs = np.nan_to_num(evidence.targets), tested.net_outputs
    scale = (targets * outputs).sum() / max((targets**2).sum(), 1e-300)
    if scale <= 0 or evidence.misses(np.nan_to_num(evidence.targets - outputs / scale)):
        return None
    return Cause(
        "wrong-scale",
        f"The outputs are {scale:.4g} times their targets: the Hebb rule adds the same in every"
        " epoch, and corrects nothing. Use `epochs: 1`, and leave lrate at its default.",
        left,
    )


def identical_hidden_units(evidence: Evidence, left: float) -> Cause | None:
    model, weights = evidence.model, evidence.progress.weights
    network, learning = model.network, learning_weights(model.spec, model.network)
    for layer in model.spec.having(HIDDEN):
        into, out_of = network.into(layer.name), network.out_of(layer.name)
        if layer.kind.fires or not any(learning[b.span].any() for b in into):
            continue
        rows = np.hstack([b.of(weights) for b in into] + [b.of(weights).T for b in out_of])
        twins: dict[bytes, list[str]] = {}
        for name, row in zip(model.unit_names[layer.name], rows.round(9) + 0.0, strict=True):
            twins.setdefault(row.tobytes(), []).append(name)
        if len(alike := max(twins.values(), key=len)) > 1:
            return Cause(
                "identical-hidden-units",
                f"Hidden units {listed(alike, most=6)} have the same weights, so they get the same"
                " changes and act as one. Start from random weights: give none, and use"
                " `init_range: 0.5`.",
                left,
            )
    return None
