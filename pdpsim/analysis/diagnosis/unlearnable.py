"""Diagnoses that no amount of training could overcome: faults of the patterns, or of the net."""

import numpy as np

from pdpsim.analysis.diagnosis.evidence import Cause, Evidence, OutputUnit
from pdpsim.analysis.separability import MOST_VALUES, cosines, least_tss, separate, with_bias
from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.base.errors import listed
from pdpsim.engine import HIDDEN
from pdpsim.model.frequencies import frequencies_in_use
from pdpsim.model.learnable import nearest_reachable, unreachable_message
from pdpsim.testing.measures import two_levels

LEAST_RISE = 0.01  # a floor must be this share above the one before it, to be worth a finding
NEAR_RADIUS = 1.1  # an error within so many radii of its target is blamed on the radius
MOST_UNITS_TRIED = 4
MOST_PATTERNS_COMPARED = 500
MOST_PAIRS_NAMED = 3
MOST_LEAST_SQUARES_WORK = 5e10
# Smaller values than these are only rounding.
LEAST_PSS = 1e-12
ROUNDING = 1e-9


def floors(evidence: Evidence) -> list[Cause]:
    """Return the faults that each set a floor under tss, in rising order of their floors.

    Each check gives its floor as `explains`. In the result, a cause explains only what it adds to
    the floor before it.
    """
    causes = []
    floor = 0.0
    for check in (unreachable_target, contradictory_patterns, not_linear, wide_radius):
        cause = check(evidence)
        if cause and cause.explains > floor * (1 + LEAST_RISE):
            causes.append(cause._replace(explains=cause.explains - floor))
            floor = cause.explains
    return causes


def barriers(evidence: Evidence, unexplained: float) -> list[Cause]:
    """Return the faults that bar a solution, but set no known floor under tss.

    Each is taken to account for all the tss that is unexplained.
    """
    causes = [not_separable(evidence, unexplained), identical_hidden_units(evidence, unexplained)]
    return [cause for cause in causes if cause]


def unreachable_target(evidence: Evidence) -> Cause | None:
    """Report targets that lie too far outside the range of the output units."""
    spec = evidence.model.spec
    targets = evidence.targets
    errors = np.nan_to_num(targets - nearest_reachable(spec, targets))
    if not evidence.misses_criterion(errors):
        return None
    return Cause("unreachable-target", str(unreachable_message(spec, targets)), (errors**2).sum())


def widest_radius(evidence: Evidence) -> tuple[str, float]:
    """Return the key and the value of the wider of the two radii around a target."""
    training = evidence.model.training
    if training.target_radius > training.zero_error_radius:
        return "target_radius", training.target_radius
    return "zero_error_radius", training.zero_error_radius


def errors_within_radius(evidence: Evidence) -> Floats:
    """Return the errors that a radius has told the net to leave, with 0 in place of the others."""
    _, radius = widest_radius(evidence)
    return np.where(abs(evidence.errors) <= NEAR_RADIUS * radius, evidence.errors, 0.0)


def wide_radius(evidence: Evidence) -> Cause | None:
    """Report a radius around the targets that stops learning before the criterion is met."""
    key, radius = widest_radius(evidence)
    ignored = errors_within_radius(evidence)
    if not radius or not evidence.misses_criterion(ignored):
        return None
    return Cause(
        "wide-radius",
        f"An output stops learning within {radius:g} of its target, and the errors that this leaves"
        f" are too large for the criterion. Use a smaller one, such as `{key}: {radius / 10:.1g}`,"
        f" or a criterion to match, such as `tolerance: {1.5 * radius:.2g}`.",
        float((ignored**2).sum()),
    )


def contradictory_patterns(evidence: Evidence) -> Cause | None:
    """Report patterns that the net cannot tell apart, but that have different targets."""
    patterns = evidence.tested.patterns
    inputs = evidence.inputs
    if evidence.model.spec.holds_inputs:  # a free unit is not the same as one that is held at 0
        inputs = np.hstack([inputs, np.isnan(patterns.inputs)])
    group_of_pattern = groups_by_input(inputs)
    if evidence.has_history:
        group_of_pattern = groups_by_history(group_of_pattern, patterns.resets)
    # Only the patterns that share their group matter. Their groups are numbered afresh from 0.
    rows = np.flatnonzero(np.bincount(group_of_pattern)[group_of_pattern] > 1)
    _, group = np.unique(group_of_pattern[rows], return_inverse=True)
    targets = evidence.targets[rows]
    errors = errors_of_group_means(targets, group, np.ones(len(rows)))
    if not errors.any() or not evidence.misses_criterion(errors):
        return None
    first, second = (patterns.name(row) for row in sorted(rows[most_opposed(errors, group)]))
    same = "inputs so far" if evidence.has_history else "input"
    least = float((errors**2).sum())
    floor = least
    about_frequencies = ""
    frequencies = frequencies_in_use(evidence.model.training, patterns)
    if frequencies is not None:
        floor = float((errors_of_group_means(targets, group, frequencies[rows]) ** 2).sum())
        about_frequencies = f" The net leans to the more frequent, which leaves {floor:.4g}."
    about_criterion = ", and the criterion cannot be met" if evidence.has_criterion else ""
    return Cause(
        "contradictory-patterns",
        f"Patterns {first} and {second} have the same {same} but different targets, so tss cannot"
        f" go below {least:.4g}{about_criterion}.{about_frequencies} If that is a"
        " mistake, mend the patterns, or add an input that tells them apart.",
        floor,
    )


def groups_by_input(inputs: Floats) -> Ints:
    """Return a group number for each pattern. Patterns that share one have the same input."""
    # Sorting whole rows is slow, so each row is first reduced to one weighted sum.
    projection = np.einsum("pi,i->p", inputs, np.sqrt(np.pi + np.arange(inputs.shape[1])))
    _, first_of_group, group = np.unique(projection, return_index=True, return_inverse=True)
    # A row may have the same sum as the first of its group by chance. It gets a group of its own.
    later_rows = np.flatnonzero(first_of_group[group] != np.arange(len(group)))
    differs = (inputs[later_rows] != inputs[first_of_group[group[later_rows]]]).any(axis=1)
    strays = later_rows[differs]
    group[strays] = len(first_of_group) + np.arange(len(strays))
    return group


def groups_by_history(input_groups: Ints, resets: Flags) -> Ints:
    """Return a group number for each pattern, in a net that remembers earlier patterns.

    Patterns that share a group have had the same inputs ever since their sequences began.
    """
    if not resets[1:].any():  # in a single sequence, no two patterns have the same past
        return np.arange(len(input_groups))
    no_history = -1
    numbers: dict[tuple[int, int], int] = {}  # by the history before a pattern, and its input
    history = no_history
    groups = []
    for input_group, begins_sequence in zip(input_groups.tolist(), resets.tolist(), strict=True):
        if begins_sequence:
            history = no_history
        history = numbers.setdefault((history, input_group), len(numbers))
        groups.append(history)
    return np.array(groups)


def errors_of_group_means(targets: Floats, group: Ints, frequencies: Floats) -> Floats:
    """Return the errors left if each pattern gives its group's mean target, by frequency."""
    shape = (group.max(initial=0) + 1, targets.shape[1])
    sums = np.zeros(shape)
    counts = np.zeros(shape)
    np.add.at(sums, group, np.nan_to_num(targets) * frequencies[:, None])
    np.add.at(counts, group, ~np.isnan(targets) * frequencies[:, None])
    return np.nan_to_num(targets - sums[group] / counts[group])


def most_opposed(errors: Floats, group: Ints) -> list[int]:
    """Return the row with the largest error, and the row of its group that errs most against it."""
    worst, column = np.unravel_index(abs(errors).argmax(), errors.shape)
    agreement = np.where(group == group[worst], errors[:, column] * errors[worst, column], 0)
    return [int(worst), int(agreement.argmin())]


def not_separable(evidence: Evidence, unexplained: float) -> Cause | None:
    """Report outputs of a one-layer net whose targets are not linearly separable."""
    failing = [unit for unit, separable in separations(evidence) if separable is False]
    if not failing:
        return None
    names = listed(unit.name for unit in failing)
    remedy = "Add a hidden layer to the spec, and use `rule: backprop`."
    if not failing[0].layer.has_bias:
        lack = "It has no bias, so the line must pass through 0: try `bias: true`."
        remedy = f"{lack} Or {remedy.lower()}"
    return Cause(
        "not-separable",
        f"The patterns are not linearly separable for output {names}: no straight line or plane"
        f" divides those that should turn it on from those that should turn it off. {remedy}",
        unexplained,
    )


def separations(evidence: Evidence) -> list[tuple[OutputUnit, bool | None]]:
    """Find out whether any weights could tell on from off, for the worst outputs of a net.

    Return each unit that was tried, with True, False, or None for no answer. The list is empty
    unless the net has just one layer of weights.
    """
    if not evidence.is_one_layer:
        return []
    answers = []
    for unit in evidence.output_units[:MOST_UNITS_TRIED]:
        levels = two_levels(evidence.targets[:, unit.column])
        if levels and is_worth_separating(evidence, unit, levels):
            answers.append((unit, is_separable(evidence, unit, on_level=levels[1])))
    return answers


def is_worth_separating(evidence: Evidence, unit: OutputUnit, levels: tuple[float, float]) -> bool:
    """True if a unit's errors alone miss the criterion, and separability could be the reason."""
    layer = unit.layer
    if layer.kind.is_linear or layer.kind.is_normalised:
        return False
    is_this_unit = np.arange(len(evidence.output_units)) == unit.column
    if not evidence.misses_criterion(evidence.errors * is_this_unit):
        return False
    if layer.has_bias:
        return True
    # With no bias, the plane is at a net input of 0, which must give neither on nor off.
    middle = sum(layer.bounds) / 2 if layer.kind.is_step else layer.kind.function(0.0)
    return bool(levels[0] < middle < levels[1])


def is_separable(evidence: Evidence, unit: OutputUnit, on_level: float) -> bool | None:
    """True if some weights turn a unit on for just the right patterns; None if that is unknown.

    If there are too many patterns, only those with most error are tried. That can show that the
    whole set is not separable, but not that it is.
    """
    targets = evidence.targets[:, unit.column]
    errors = evidence.errors[:, unit.column]
    features = evidence.features(unit)
    with_target = np.flatnonzero(~np.isnan(targets))
    hardest_first = with_target[np.argsort(-abs(errors[with_target]), kind="stable")]
    rows = hardest_first[: MOST_VALUES // max(1, features.shape[1])]
    tie = unit.layer.fires_at_tie if unit.layer.kind.is_step else None
    separable, _ = separate(features[rows], targets[rows] == on_level, tie)
    if separable and len(rows) < len(with_target):
        return None
    return separable


def not_linear(evidence: Evidence) -> Cause | None:
    """Report targets that a linear net cannot fit, even with the weights of least squares."""
    spec = evidence.model.spec
    if spec.has_memory or not all(layer.kind.is_linear for layer in spec.having(HIDDEN)):
        return None
    groups = linear_units_in_groups(evidence)
    work_per_group = evidence.inputs.size * min(evidence.inputs.shape)
    if not groups or work_per_group * len(groups) > MOST_LEAST_SQUARES_WORK:
        return None
    least = 0.0
    for units in groups:
        least += least_tss_of(evidence, units)
    # The fault is certain only if this much error is too much even when it is spread evenly.
    targets = evidence.targets
    even_error = np.sqrt(least / targets.size) * (1 - ROUNDING)
    if not evidence.misses_criterion(np.full(targets.shape, even_error)):
        return None
    remedy = "Add a layer of logistic hidden units, and use `rule: backprop`."
    if two_levels(targets):
        remedy = (
            "If the command `describe` says that the patterns are separable, give the outputs"
            " `activation: logistic`. If not, add logistic hidden units."
        )
    message = "The targets are not a linear function of the inputs: the least tss that linear units"
    return Cause("not-linear", f"{message} can reach is {least:.4g}. {remedy}", least)


def linear_units_in_groups(evidence: Evidence) -> list[list[OutputUnit]]:
    """Return the linear output units, in groups that one least-squares solution can serve.

    The units of a group are in one layer, have the same links, and lack the same targets.
    """
    model = evidence.model
    groups: dict[tuple[str, bytes], list[OutputUnit]] = {}
    for unit in evidence.output_units:
        if unit.layer.kind.is_linear:
            blocks = model.network.into(unit.layer.name)
            links = [block.of(model.exists)[unit.row] for block in blocks]
            lacks_target = np.isnan(evidence.targets[:, unit.column])
            key = (unit.layer.name, np.concatenate([*links, lacks_target]).tobytes())
            groups.setdefault(key, []).append(unit)
    return list(groups.values())


def least_tss_of(evidence: Evidence, units: list[OutputUnit]) -> float:
    """Return the least tss that one group of linear output units can reach."""
    has_target = ~np.isnan(evidence.targets[:, units[0].column])
    if not has_target.any():
        return 0.0
    # Linear hidden units can do no better than direct links from all the inputs.
    features = evidence.features(units[0]) if evidence.is_one_layer else with_bias(evidence.inputs)
    columns = [unit.column for unit in units]
    return least_tss(features[has_target], evidence.targets[has_target][:, columns])


def interference(evidence: Evidence, unexplained: float) -> Cause | None:
    """Report why the Hebb rule fails: its inputs overlap, or else its outputs are out of scale."""
    if not evidence.was_trained:
        return None
    if pairs := overlapping_pairs(evidence):
        return Cause(
            "interference",
            "The inputs are not orthogonal, so each recalls some of the others' targets. These"
            f" overlap: {'; '.join(pairs)}. Use `rule: delta`, or orthogonal inputs.",
            unexplained,
        )
    return wrong_scale(evidence, unexplained)


def overlapping_pairs(evidence: Evidence) -> list[str]:
    """Describe the few pairs of inputs that overlap most, among the patterns with most error."""
    tested = evidence.tested
    rows = np.sort(np.argsort(-tested.pss, kind="stable")[:MOST_PATTERNS_COMPARED])
    return most_overlapping(evidence, rows, is_right=tested.pss[rows] < LEAST_PSS)


def most_overlapping(evidence: Evidence, rows: Ints, is_right: Flags) -> list[str]:
    """Describe the few pairs of these rows whose inputs overlap most, unless both are right."""
    tested = evidence.tested
    overlaps = np.triu(cosines(evidence.inputs[rows]), 1)
    overlaps[is_right[:, None] & is_right] = 0
    largest = np.argsort(-abs(overlaps), axis=None, kind="stable")[:MOST_PAIRS_NAMED]
    pairs = []
    for first, second in zip(*np.unravel_index(largest, overlaps.shape), strict=True):
        cosine = overlaps[first, second]
        if abs(cosine) > ROUNDING:
            names = f"{tested.patterns.name(rows[first])} and {tested.patterns.name(rows[second])}"
            pairs.append(f"{names} (cosine {cosine:.2g})")
    return pairs


def wrong_scale(evidence: Evidence, unexplained: float) -> Cause | None:
    """Report outputs that would meet the criterion if they were all divided by one number."""
    targets = np.nan_to_num(evidence.targets)
    outputs = evidence.tested.net_outputs
    scale = (targets * outputs).sum() / max((targets**2).sum(), 1e-300)
    if scale <= 0 or evidence.misses_criterion(np.nan_to_num(evidence.targets - outputs / scale)):
        return None
    return Cause(
        "wrong-scale",
        f"The outputs are {scale:.4g} times their targets: the Hebb rule adds the same in every"
        " epoch, and corrects nothing. Use `epochs: 1`, and leave lrate at its default.",
        unexplained,
    )


def identical_hidden_units(evidence: Evidence, unexplained: float) -> Cause | None:
    """Report hidden units that have the same weights in and out, and so can never differ."""
    model = evidence.model
    weights = evidence.progress.weights
    if model.training.weight_decay:  # decay draws spare units together, however they began
        weights = evidence.progress.snapshots[0]
    learning = model.learning_weights & model.exists
    for layer in model.spec.having(HIDDEN):
        incoming = model.network.into(layer.name)
        outgoing = model.network.out_of(layer.name)
        # Units that fire at random can drift apart, and frozen weights are alike on purpose.
        if layer.kind.fires or not any(learning[block.span].any() for block in incoming):
            continue
        matrices = [block.of(weights) for block in incoming]
        matrices += [block.of(weights).T for block in outgoing]
        rows = np.hstack(matrices).round(9) + 0.0  # one for each unit, with -0.0 turned into 0.0
        units_by_weights: dict[bytes, list[str]] = {}
        for name, row in zip(model.unit_names[layer.name], rows, strict=True):
            units_by_weights.setdefault(row.tobytes(), []).append(name)
        alike = max(units_by_weights.values(), key=len)
        if len(alike) > 1:
            return Cause(
                "identical-hidden-units",
                f"Hidden units {listed(alike, most=6)} have the same weights, so they get the same"
                " changes and act as one. Start from random weights: give none, and use"
                " `init_range: 0.5`.",
                unexplained,
            )
    return None
