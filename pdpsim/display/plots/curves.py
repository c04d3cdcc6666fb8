"""`plot curves`: a sweep's mean tss by epoch, for training and for each test set."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pdpsim.base.errors import PdpsimError, counted
from pdpsim.base.files import PathLike
from pdpsim.display.plots.charts import Chart, Curve, chart_figure, chart_text, thinned
from pdpsim.display.plots.kind import CURVES, Kind
from pdpsim.display.sweep import short_key
from pdpsim.spec.writing import setting_text
from pdpsim.sweeps.curves_file import read_curves
from pdpsim.sweeps.results import Curves, Sweep


def curves_chart(source: Sweep | PathLike, log: bool = False) -> Chart:
    """Sums over sets of different sizes cannot be compared, so then each is divided by its size."""
    every = source.all_curves if isinstance(source, Sweep) else read_curves(Path(source))
    drawn = [curve for curves in every for curve in curves_of(curves, log) if len(curve.x)]
    if not drawn:
        remedy = "Sweep with --curves, for 1 epoch or more, and with runs that do not all diverge."
        raise PdpsimError(f"there are no curves. {remedy}")
    first, *others = map(boundaries_of, every)
    seeds = f", over {counted(len(source.grid.seeds), 'seed')}" if isinstance(source, Sweep) else ""
    measure = "mean tss" + " per pattern" * bool(every[0].sizes)
    phases = first if all(other == first for other in others) else []
    return Chart(f"Mean error by epoch{seeds}", "epoch", measure, drawn, log, phases)


def curves_of(curves: Curves, log: bool) -> Iterator[Curve]:
    settings = [f"{short_key(key)} {setting_text(value)}" for key, value in curves.settings.items()]
    for name, values in curves.series.items():
        own = "training" if name == "tss" else name.partition(".")[2] or "held out"
        title = ", ".join(settings + [own] * (len(curves.series) > 1 or not settings))
        means = values / np.maximum(1, curves.sizes.get(name, 1))
        curve = thinned(title, np.where(means > 0, means, np.nan) if log else means, name != "tss")
        yield curve._replace(x=curve.x + curves.epochs[:1].sum() - 1)


def boundaries_of(curves: Curves) -> list[tuple[str, float]]:
    ends = dict(zip(curves.phases, curves.epochs.astype(float).tolist(), strict=True))
    return [(name, end) for name, end in ends.items() if name]


PLOT = Kind(
    "a sweep's mean tss by epoch; MODEL is its --curves file",
    curves_chart,
    chart_text,
    chart_figure,
    CURVES,
)
