"""Patterns as points in a plane, which `plot boundary`, `plot hidden` and `plot pca` draw."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pdpsim.analysis.representations import Components, Representations
from pdpsim.api.run import Run
from pdpsim.base import limits
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.data.coding import TARGETS
from pdpsim.data.scaling import Scale
from pdpsim.engine import HIDDEN, INPUT, OUTPUT
from pdpsim.model.overflow import check_activations
from pdpsim.testing.grouping import group_name, rows_by
from pdpsim.testing.measures import is_one_of_n
from pdpsim.testing.procedure import one_or_more
from pdpsim.testing.results import TestResult

MOST_POINTS = 3000
MOST_CLASSES = 10
MOST_TARGETS_IN_A_LABEL = 3
MOST_LINES = 8


class Line(NamedTuple):
    """The line on which a unit's net input is 0: a x + b y + c = 0."""

    label: str
    a: float
    b: float
    c: float


class Space(NamedTuple):
    """Patterns as points in a plane, perhaps with units' lines and a shaded background."""

    title: str
    labels: Sequence[str]  # of the x axis and the y axis
    points: Floats  # (point, 2)
    names: list[str]  # by point
    classes: list[str]  # by point; all "" unless the targets fall into a few classes
    lines: Sequence[Line] = ()
    shading: Floats | None = None  # (x, y): a unit's activation on a grid that spans `bounds`
    shading_label: str = ""
    is_shading_scaled: bool = False  # it is of a scaled output, and so is in the file's units

    @property
    def bounds(self) -> Floats:
        """The low and the high limit of each axis, as (axis, 2), with a margin round the points."""
        low, high = self.points.min(axis=0), self.points.max(axis=0)
        is_spread = high - low > 1e-9 * np.maximum(1, abs(high))
        margin = np.where(is_spread, 0.25 * (high - low), np.maximum(0.5, abs(high)))
        return np.column_stack([low - margin, high + margin])

    @property
    def shading_range(self) -> tuple[float, float]:
        """The values that get the lightest and the darkest shade.

        They span at least 0 to 1, as suits a logistic unit. An output in a file's units may be
        far from those, so it spans only its own values.
        """
        assert self.shading is not None
        low, high = float(self.shading.min()), float(self.shading.max())
        if self.is_shading_scaled and low < high:
            return low, high
        return min(0, low), max(1, high)


def groups_of(tested: TestResult, by: str | Sequence[str]) -> list[str]:
    """Return the name of each pattern's group. A mean is in the group of its patterns."""
    whole = tested.before_averaging
    groups = rows_by(whole.model, whole.patterns, one_or_more(by)).groups
    limits.check(len(groups), MOST_CLASSES, "groups to tell apart", "--by", "Name fewer columns.")
    names = np.empty(len(whole.patterns), dtype=object)
    for key, rows in groups.items():
        names[rows] = group_name(key)
    if not tested.unaveraged:
        return names.tolist()
    by_mean = dict(zip(tested.row_of_mean.tolist(), names, strict=True))
    if any(by_mean[row] != name for row, name in zip(tested.row_of_mean, names, strict=True)):
        raise PdpsimError("--average would mix these groups. Leave out one of the two.", "--by")
    return [by_mean[row] for row in tested.scorer_rows.tolist()]


def classes_of(tested: TestResult, by: str | Sequence[str] = ()) -> list[str]:
    """Return each pattern's group, or else its class; or "" for each, if there are not a few."""
    if by:
        return groups_of(tested, by)
    targets = tested.targets
    no_classes = [""] * len(targets)
    if tested.patterns.is_sentences:
        return no_classes
    if is_one_of_n(targets) and targets.shape[1] <= MOST_CLASSES:
        names = tested.model.units_having(OUTPUT)
        units_on = np.nan_to_num(targets, nan=-np.inf).argmax(axis=1)
        return [names[unit] for unit in units_on]
    target_fields = tested.model.coding.having(TARGETS)
    has_two_classes_in_one_unit = any(field.shared for field in target_fields)
    if has_two_classes_in_one_unit and tested.confusion:
        return [tested.confusion.classes[k] for k in tested.scorer.true_classes[tested.scorer_rows]]
    if targets.shape[1] <= MOST_TARGETS_IN_A_LABEL and tested.patterns.has_targets:
        labels = [targets_label(row) for row in targets.tolist()]
        if len(set(labels)) <= MOST_CLASSES:
            return labels
    return no_classes


def targets_label(targets: list[float]) -> str:
    """Return a label such as "target 1 0", in which a target that is ignored is a star."""
    numbers = " ".join(f"{target:g}" for target in targets)
    return f"target {numbers}".replace("nan", "*")


def sampled(run: Run) -> TestResult:
    """Test the run, and keep no more patterns than can be drawn, evenly spaced among them all."""
    tested = run.test()
    count = len(tested.patterns)
    if count > MOST_POINTS:
        tested = tested.part(np.linspace(0, count - 1, MOST_POINTS).astype(int))
    check_activations(run.model, tested.activations.values())
    return tested


def scale_of(run: Run, layers: list[str]) -> Scale:
    """Return the scale of these layers' units. It is empty except for scaled inputs or outputs."""
    model = run.model
    for role, scale in ((INPUT, model.scaling.inputs), (OUTPUT, model.scaling.targets)):
        layer_by_unit = [layer.name for layer in model.spec.having(role) for _ in range(layer.size)]
        if scale.is_used and set(layers) <= set(layer_by_unit):
            is_chosen = np.isin(layer_by_unit, layers)
            return Scale(scale.centres[is_chosen], scale.spreads[is_chosen])
    return Scale()


def lines_over(run: Run, senders: list[str]) -> list[Line]:
    """Return the line of each unit whose only senders are these layers, or none if they are many.

    The `senders` must have two units in all, which are x and y.
    """
    lines = []
    for layer in run.model.spec.having(HIDDEN, OUTPUT):
        own_senders = {block.sender for block in run.model.network.into(layer.name) if block.sender}
        if own_senders != set(senders) or layer in run.model.spec.map_layers:
            continue
        weights = np.hstack([run.weights[f"{sender}->{layer.name}"] for sender in senders])
        biases = run.biases.get(layer.name, np.zeros(layer.size))
        scale = scale_of(run, senders)
        if scale.is_used:  # the points are in the file's units, so the lines must be too
            weights = weights / scale.spreads
            biases = biases - weights @ scale.centres
        units = run.model.unit_names[layer.name]
        for unit, (a, b), bias in zip(units, weights.tolist(), biases.tolist(), strict=True):
            if a or b:
                lines.append(Line(unit, a, b, bias))
    return lines if len(lines) <= MOST_LINES else []


def space_of(
    run: Run, tested: TestResult, title: str, layers: list[str], by: str | Sequence[str] = ()
) -> Space:
    """Return the tested patterns as points, placed by their activations in these layers.

    One or two units are the axes themselves. More are shown by two principal components.
    """
    units = [unit for layer in layers for unit in run.model.unit_names[layer]]
    points = np.hstack([tested.activations[layer] for layer in layers])
    classes = classes_of(tested, by)
    if len(units) > 2:
        components = Representations("", tested.names, points).pca(2)
        return space_of_components(components, classes)._replace(title=title)
    points = in_plane(scale_of(run, layers).to_file(points))
    if len(units) == 1:
        return Space(title, [units[0], "(one unit only)"], points, tested.names, classes, [])
    return Space(title, units, points, tested.names, classes, lines_over(run, layers))


def in_plane(points: Floats) -> Floats:
    """Return the first two coordinates of the points. If they have only one, the second is 0."""
    return np.column_stack([points, np.zeros(len(points))])[:, :2]


def space_of_components(components: Components, classes: list[str] | None = None) -> Space:
    """Return the patterns as points, placed by their first two principal components."""
    shares = [*components.explained, 0][:2]  # a layer of one unit has no second component
    labels = [f"PC{k} ({100 * share:.0f}% of variance)" for k, share in enumerate(shares, 1)]
    # These are all the rows, or else MOST_POINTS of them, evenly spaced.
    rows = np.unique(np.linspace(0, len(components.names) - 1, MOST_POINTS).astype(int))
    return Space(
        title=f"Principal components of layer {components.layer}",
        labels=labels,
        points=in_plane(components.scores[rows]),
        names=[components.names[row] for row in rows],
        classes=[classes[row] if classes else "" for row in rows],
    )
