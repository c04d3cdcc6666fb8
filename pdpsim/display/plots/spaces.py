"""Patterns as points in a plane."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pdpsim.analysis.representations import Components, Representations
from pdpsim.api.run import Run
from pdpsim.base.array_types import Floats
from pdpsim.data.plan import TARGETS
from pdpsim.data.scaling import Scale
from pdpsim.engine import HIDDEN, INPUT, OUTPUT
from pdpsim.model.overflow import check_activations
from pdpsim.testing.measures import is_one_of_n
from pdpsim.testing.results import TestResult

MOST_POINTS = 3000
MOST_CLASSES = 10
MOST_LINES = 8


class Line(NamedTuple):
    """Where a unit's net input is 0: a x + b y + c = 0."""

    label: str
    a: float
    b: float
    c: float


class Space(NamedTuple):
    """Patterns as points in a plane."""

    title: str
    labels: Sequence[str]  # of the axes
    points: Floats
    names: list[str]
    classes: list[str]  # by point; all alike where the targets fall into no few classes
    lines: Sequence[Line] = ()
    shading: Floats | None = None  # (x, y): an output, over `bounds`
    shading_label: str = ""
    is_amount: bool = False  # the shading is of a scaled output

    @property
    def bounds(self) -> Floats:
        """(axis, 2)"""
        low, high = self.points.min(axis=0), self.points.max(axis=0)
        margin = np.where(
            high - low > 1e-9 * np.maximum(1, abs(high)),
            0.25 * (high - low),
            np.maximum(0.5, abs(high)),
        )
        return np.column_stack([low - margin, high + margin])

    @property
    def shading_range(self) -> tuple[float, float]:
        """0 to 1 for a logistic unit; but an amount in a file's units may be far from those."""
        assert self.shading is not None
        low, high = float(self.shading.min()), float(self.shading.max())
        return (low, high) if self.is_amount and low < high else (min(0, low), max(1, high))


def classes_of(tested: TestResult) -> list[str]:
    targets = tested.targets
    if tested.patterns.is_text:
        return [""] * len(targets)
    if is_one_of_n(targets) and targets.shape[1] <= MOST_CLASSES:
        names = tested.model.units_having(OUTPUT)
        return [names[k] for k in np.nan_to_num(targets, nan=-np.inf).argmax(axis=1)]
    if any(field.shared for field in tested.model.coding.having(TARGETS)) and tested.confusion:
        return [tested.confusion.classes[k] for k in tested.scorer.true_classes[tested.places]]
    if targets.shape[1] <= 3 and tested.patterns.has_targets:
        labels = [
            f"target {' '.join(f'{t:g}' for t in row)}".replace("nan", "*")
            for row in targets.tolist()
        ]
        if len(set(labels)) <= MOST_CLASSES:
            return labels
    return [""] * len(targets)


def sampled(run: Run) -> TestResult:
    tested = run.test()
    if (count := len(tested.patterns)) > MOST_POINTS:
        tested = tested.part(np.linspace(0, count - 1, MOST_POINTS).astype(int))
    check_activations(run.model, tested.activations.values())
    return tested


def scale_of(run: Run, layers: list[str]) -> Scale:
    """Of these layers' units, if they are the inputs or the outputs."""
    for role, scale in ((INPUT, run.model.scaling.inputs), (OUTPUT, run.model.scaling.targets)):
        owners = [layer.name for layer in run.model.spec.having(role) for _ in range(layer.size)]
        if scale.is_used and set(layers) <= set(owners):
            return Scale(*(values[np.isin(owners, layers)] for values in scale))
    return Scale()


def lines_over(run: Run, senders: list[str]) -> list[Line]:
    """Of the units that hear from these layers alone, which have two units between them."""
    lines = []
    for layer in run.model.spec.having(HIDDEN, OUTPUT):
        if {block.sender for block in run.model.network.into(layer.name)} - {None} == set(senders):
            weights = np.hstack([run.weights[f"{sender}->{layer.name}"] for sender in senders])
            biases = run.biases.get(layer.name, np.zeros(layer.size))
            if (scale := scale_of(run, senders)).is_used:  # the same lines, in the file's units
                weights = weights / scale.spreads
                biases = biases - weights @ scale.centres
            units = zip(
                run.model.unit_names[layer.name], weights.tolist(), biases.tolist(), strict=True
            )
            lines += [Line(unit, a, b, bias) for unit, (a, b), bias in units if a or b]
    return lines if len(lines) <= MOST_LINES else []


def space_of(run: Run, tested: TestResult, title: str, layers: list[str]) -> Space:
    """Two units are the axes themselves; more are shown by their first two components."""
    units = [unit for layer in layers for unit in run.model.unit_names[layer]]
    points = np.hstack([tested.activations[layer] for layer in layers])
    if len(units) > 2:
        return space_of_components(
            Representations("", tested.names, points).pca(2), classes_of(tested)
        )._replace(title=title)
    points = scale_of(run, layers).to_file(points)
    lines = lines_over(run, layers) if len(units) == 2 else []
    return Space(
        title,
        [*units, "(one unit only)"][:2],
        in_plane(points),
        tested.names,
        classes_of(tested),
        lines,
    )


def in_plane(points: Floats) -> Floats:
    return np.column_stack([points, np.zeros(len(points))])[:, :2]


def space_of_components(found: Components, classes: list[str] | None = None) -> Space:
    labels = [
        f"PC{k + 1} ({100 * share:.0f}% of variance)"
        for k, share in enumerate([*found.explained, 0][:2])
    ]
    rows = np.unique(np.linspace(0, len(found.names) - 1, MOST_POINTS).astype(int))
    names, kinds = [found.names[k] for k in rows], [classes[k] if classes else "" for k in rows]
    return Space(
        f"Principal components of layer {found.layer}",
        labels,
        in_plane(found.scores[rows]),
        names,
        kinds,
    )
