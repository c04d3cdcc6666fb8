"""`plot curves`: a sweep's mean tss by epoch, for training and for each test set."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pdpsim.base.errors import PdpsimError, counted
from pdpsim.base.files import PathLike
from pdpsim.display.plots.charts import Chart, Curve, chart_figure, chart_text, thinned
from pdpsim.display.plots.kind import CURVES, Kind
from pdpsim.spec.overrides import short_key
from pdpsim.spec.to_yaml import setting_text
from pdpsim.sweeps.curves_file import read_curves
from pdpsim.sweeps.sweep import Curves, Sweep


def curves_chart(source: Sweep | PathLike, log: bool = False) -> Chart:
    """Return a chart of the mean tss by epoch, for each combination of a sweep's settings.

    Sums over sets of different sizes cannot be compared, so then each is divided by its size.
    """
    title = "Mean error by epoch"
    if isinstance(source, Sweep):
        combinations = source.all_curves
        title += f", over {counted(len(source.grid.seeds), 'seed')}"
    else:
        combinations = read_curves(Path(source))
    drawn = [curve for each in combinations for curve in curves_of(each, log) if len(curve.x)]
    if not drawn:
        remedy = "Sweep with --curves, for 1 epoch or more, and with runs that do not all diverge."
        raise PdpsimError(f"there are no curves. {remedy}")
    measure = "mean tss per pattern" if combinations[0].sizes else "mean tss"
    first, *others = map(phase_ends, combinations)
    shared_phases = first if all(other == first for other in others) else []
    return Chart(title, "epoch", measure, drawn, log, shared_phases)


def curves_of(combination: Curves, log: bool) -> Iterator[Curve]:
    """Yield one combination's curves: a solid one for training, and a dashed one for each test."""
    settings = [
        f"{short_key(key)} {setting_text(value)}" for key, value in combination.settings.items()
    ]
    for series, tss in combination.series.items():
        title_parts = list(settings)
        if len(combination.series) > 1 or not settings:
            title_parts.append(set_title(series))
        means = tss / np.maximum(1, combination.sizes.get(series, 1))
        if log:  # a logarithmic axis has no place for 0
            means = np.where(means > 0, means, np.nan)
        curve = thinned(", ".join(title_parts), means, dashed=series != "tss")
        yield curve._replace(x=combination.epochs[curve.x.astype(int) - 1])


def set_title(series: str) -> str:
    """Name the patterns behind a series, which is `tss`, `test_tss` or such as `test_tss.AB`."""
    if series == "tss":
        return "training"
    _, _, set_name = series.partition(".")
    return set_name or "held out"


def phase_ends(combination: Curves) -> list[tuple[str, float]]:
    """Return the name and the last epoch of each phase that has a name."""
    epochs = combination.epochs.astype(float).tolist()
    last_epochs = dict(zip(combination.phases, epochs, strict=True))  # a later epoch overwrites
    return [(name, epoch) for name, epoch in last_epochs.items() if name]


PLOT = Kind(
    "a sweep's mean tss by epoch; MODEL is its --curves file",
    curves_chart,
    chart_text,
    chart_figure,
    CURVES,
)
