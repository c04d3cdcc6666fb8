"""What each kind of plot shows, as numbers and labels. A figure or a sketch then draws it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pdpsim.analysis.representations import Components, Representations
from pdpsim.array_types import Floats
from pdpsim.data.plan import TARGETS
from pdpsim.data.scaling import Scale
from pdpsim.display.sweep import short_key
from pdpsim.engine import ACTIVATIONS, CONTEXT, HIDDEN, INPUT, OUTPUT
from pdpsim.errors import PdpsimError, find_name
from pdpsim.run import Run
from pdpsim.simulation.measures import is_one_of_n
from pdpsim.simulation.progress import Sizes
from pdpsim.simulation.results import TestResult
from pdpsim.spec.schema import UNIT_TYPES
from pdpsim.spec.writing import setting_text

MOST_CURVE_POINTS = 2000
MOST_POINTS = 3000
MOST_CLASSES = 10
MOST_LINES = 8
MAP_POINTS = 81
PLOTTED_UNIT_TYPES = [
    name for name in UNIT_TYPES if not (ACTIVATIONS[name].is_normalised or ACTIVATIONS[name].fires)
]


class Curve(NamedTuple):
    label: str
    x: Floats
    y: Floats
    dashed: bool = False


class Chart(NamedTuple):
    title: str
    x_label: str
    y_label: str
    curves: list[Curve]
    log: bool = False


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


def thinned(label: str, values: Floats, dashed: bool = False) -> Curve:
    """Each stretch of a long curve keeps its least and greatest points, so no spike is lost."""
    epochs = np.flatnonzero(values < 1e300)
    if len(epochs) > MOST_CURVE_POINTS:
        parts = np.array_split(epochs, MOST_CURVE_POINTS // 2)
        extremes = [part[pick(values[part])] for part in parts for pick in (np.argmin, np.argmax)]
        epochs = np.unique([epochs[0], *extremes, epochs[-1]])
    return Curve(label, epochs.astype(float) + 1, values[epochs], dashed)


def error(runs: Sequence[Run], log: bool = False) -> Chart:
    """Sums over sets of different sizes cannot be compared, so then each is divided by its size."""
    sizes = [set_sizes(run) for run in runs]
    is_mean = any(run.test_tss is not None for run in runs)
    is_mean |= len({size.training for each in sizes for size in each}) > 1
    curves = []
    for run, each in zip(runs, sizes, strict=True):
        spans = np.diff([0, *(size.until for size in each)])
        counts = np.repeat(np.maximum(1, each)[:, 1:], spans, axis=0).T if is_mean else (1, 1)
        label = run.model.name if len(runs) > 1 else "training"
        curves.append(thinned(label, run.tss / counts[0]))
        if not len(curves[-1].x):
            raise PdpsimError("it has no epochs of training to plot. Add --train.", run.model.name)
        if run.test_tss is not None:
            curves.append(
                thinned(
                    f"{label}, held out" if len(runs) > 1 else "held out",
                    run.test_tss / counts[1],
                    True,
                )
            )
    log |= any(run.status == "diverged" for run in runs)
    if log:
        curves = [
            c._replace(y=np.maximum(c.y, min(c.y[c.y > 0], default=1e-9) / 2)) for c in curves
        ]
    measure = "tss per pattern" if is_mean else "tss"
    return Chart("Error by epoch", "epoch", measure, [c for c in curves if len(c.x)], log)


def set_sizes(run: Run) -> list[Sizes]:
    now = Sizes(run.epochs, len(run.model.patterns or ()), len(run.model.test_patterns or ()))
    is_used = run.epochs > run.progress.held_out_since or not run.epochs
    return [*run.progress.earlier_sets, *[now] * is_used]


def activation(names: Sequence[str], temperature: float = 1.0) -> list[Chart]:
    net = np.linspace(-4, 4, 401)
    charts = []
    for name in (
        find_name("activation", name, PLOTTED_UNIT_TYPES) for name in names or PLOTTED_UNIT_TYPES
    ):
        act = ACTIVATIONS[name].function(net / temperature)
        slope = ACTIVATIONS[name].slope(net / temperature, act) / temperature
        title = name if temperature == 1 else f"{name}, temperature {temperature:g}"
        charts.append(
            Chart(
                title,
                "net input",
                "activation",
                [Curve("activation", net, act), Curve("slope", net, slope, True)],
            )
        )
    return charts


def classes_of(tested: TestResult) -> list[str]:
    targets = tested.targets
    if is_one_of_n(targets) and targets.shape[1] <= MOST_CLASSES:
        names = tested.model.units_having(OUTPUT)
        return [names[k] for k in np.nan_to_num(targets, nan=-np.inf).argmax(axis=1)]
    if (
        any(field.shared for field in tested.model.data.fitted.plan.having(TARGETS))
        and tested.confusion
    ):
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
    if not all(abs(values).max() < 1e100 for values in tested.activations.values()):
        raise PdpsimError(
            "the activations have overflowed. Train with a lower lrate.", run.model.name
        )
    count = len(tested.patterns)
    return (
        tested
        if count <= MOST_POINTS
        else tested.part(np.linspace(0, count - 1, MOST_POINTS).astype(int).tolist())
    )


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
        return pca(Representations("", tested.names, points).pca(2), classes_of(tested))._replace(
            title=title
        )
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


def pca(found: Components, classes: list[str] | None = None) -> Space:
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


def has_boundary(run: Run) -> bool:
    return len(run.model.units_having(INPUT)) == 2 and not run.model.spec.having(CONTEXT)


def boundary(run: Run, unit: str | None = None) -> Space:
    model = run.model
    if not has_boundary(run):
        raise PdpsimError(
            "a boundary is drawn for two inputs and no context. Try `plot hidden`.", model.name
        )
    layer, index = model.find_unit(unit) if unit else (model.spec.having(OUTPUT)[0].name, 0)
    space = space_of(
        run, sampled(run), "Input space", [layer.name for layer in model.spec.having(INPUT)]
    )
    across, up = (np.linspace(low, high, MAP_POINTS) for low, high in space.bounds)
    axes = np.meshgrid(across, up, indexing="ij")
    mapped = run.test(inputs=np.column_stack([axis.ravel() for axis in axes])).in_file_units()[
        layer
    ]
    label = f"activation of {model.unit_names[layer][index]}"
    return space._replace(
        shading=mapped[:, index].reshape(MAP_POINTS, -1),
        shading_label=label,
        is_amount=scale_of(run, [layer]).is_used,
    )


def hidden(run: Run, layer: str | None = None) -> list[Space]:
    spec = run.model.spec
    if not layer and not spec.having(HIDDEN):
        raise PdpsimError("this net has no hidden layer. Try `plot boundary`.", run.model.name)
    layer, tested = (
        find_name("layer", layer or spec.having(HIDDEN)[0].name, spec.layers, "--layer"),
        sampled(run),
    )
    inputs = space_of(run, tested, "Input space", [each.name for each in spec.having(INPUT)])
    return [inputs, space_of(run, tested, f"The same patterns in layer {layer}", [layer])]


class Outcomes(NamedTuple):
    """A sweep's summary: its first setting along the axis, and a series for each of the rest."""

    x_label: str
    ticks: list[str]
    series: dict[str, dict[int, dict[str, Any]]]  # by label, then by tick
    epoch_limits: list[Any]


def sweep(summary: list[dict[str, Any]]) -> Outcomes:
    keys = list(summary[0]["settings"])
    places = [setting_text(row["settings"][keys[0]]) if keys else "all runs" for row in summary]
    ticks = {place: index for index, place in enumerate(dict.fromkeys(places))}
    series: dict[str, dict[int, dict[str, Any]]] = {}
    for place, row in zip(places, summary, strict=True):
        label = ", ".join(
            f"{short_key(key)} {setting_text(row['settings'][key])}" for key in keys[1:]
        )
        series.setdefault(label, {})[ticks[place]] = row
    limits = list(dict.fromkeys(row["epoch_limit"] for row in summary))
    return Outcomes(short_key(keys[0]) if keys else "setting", list(ticks), series, limits)
