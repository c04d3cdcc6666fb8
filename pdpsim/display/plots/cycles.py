"""`plot cycles`: one pattern's activations as it settles, and its goodness."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base.errors import PdpsimError
from pdpsim.display.page import Page
from pdpsim.display.plots.charts import Chart, Curve, chart_text, draw_chart, thinned
from pdpsim.display.plots.kind import Kind
from pdpsim.display.plots.places import new_figure
from pdpsim.display.plots.style import add_legend, label
from pdpsim.engine import HIDDEN, OUTPUT

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_NAMED, MOST_IN_TEXT, MOST_FAINT = 8, 6, 300
MOST_LABELLED_ROWS = 30


def cycle_charts(
    run: Run, only: Sequence[str] = (), inputs: Any = None, cascade: Any = None
) -> list[Chart]:
    """The curves are in the net's order."""
    if not (only or inputs is not None) and run.model.patterns:
        only = [run.model.patterns.name(0)]
    settled = run.settle(inputs=inputs, only=only, **cascade or {})
    if len(settled.patterns) > 1 and not run.model.coding.is_text:
        raise PdpsimError("`plot cycles` draws one pattern. Give one --only, or one --input.")
    model, course = settled.model, settled.patterns[-1]
    curves = [
        thinned(name, np.where(abs(acts) < 1e300, acts, np.nan))
        for layer in model.spec.having(HIDDEN, OUTPUT)
        for name, acts in zip(
            model.unit_names[layer.name], course.activations[layer.name].T, strict=True
        )
    ]
    charts = [Chart(f"Settling on {label(course.name, 40)}", "cycle", "activation", curves)]
    if course.goodness is not None:
        charts.append(Chart("", "cycle", "goodness", [thinned("goodness", course.goodness)]))
    return charts


def highest_first(chart: Chart) -> list[Curve]:
    return sorted(chart.curves, key=lambda curve: (-curve.y[-1:].sum(), -curve.y.sum()))


def is_binary(chart: Chart) -> bool:
    """Do the units take so few values that their curves would hide one another?"""
    values = np.unique(np.hstack([curve.y for curve in chart.curves]))
    return len(values) <= 3 < len(chart.curves) and len({len(c.y) for c in chart.curves}) == 1


def draw_raster(axes: Any, chart: Chart) -> None:
    count, cycles = len(chart.curves), chart.curves[0].x[-1]
    extent = (0.5, cycles + 0.5, count - 0.5, -0.5)
    axes.imshow(
        [c.y for c in chart.curves], "Greys", aspect="auto", extent=extent, interpolation="none"
    )
    axes.set(title=chart.title, xlabel="cycle", ylabel="unit (black is on)")
    if count <= MOST_LABELLED_ROWS:
        axes.set_yticks(
            range(count), [label(curve.label, 12) for curve in chart.curves], fontsize=7
        )


def as_text(charts: list[Chart], width: int) -> Page:
    shown = (chart._replace(curves=highest_first(chart)[:MOST_IN_TEXT]) for chart in charts)
    return [
        part
        for chart, height in zip(shown, (12, 6), strict=False)
        for part in chart_text(chart, width, height)
    ]


def as_figure(charts: list[Chart]) -> "Figure":
    from matplotlib.ticker import MaxNLocator

    figure = new_figure(6.8, 2.6 + 1.6 * len(charts))
    panels = figure.subplots(
        len(charts), squeeze=False, sharex=True, height_ratios=[5, 2][: len(charts)]
    )[:, 0]
    for axes, chart in zip(panels, charts, strict=True):
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
        if is_binary(chart):
            draw_raster(axes, chart)
            continue
        curves = highest_first(chart)
        for curve in curves[MOST_NAMED:][:MOST_FAINT]:
            axes.plot(curve.x, curve.y, color="#cccccc", linewidth=0.7)
        draw_chart(axes, chart._replace(curves=curves[:MOST_NAMED]))
    if not is_binary(charts[0]):
        add_legend(figure, panels[0])
    return figure


PLOT = Kind("activations and goodness, as a pattern settles", cycle_charts, as_text, as_figure)
