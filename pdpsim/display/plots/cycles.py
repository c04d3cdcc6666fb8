"""`plot cycles`: one pattern's activations as it settles, and its goodness."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base.errors import PdpsimError
from pdpsim.display.page import Page
from pdpsim.display.plots.charts import TOO_LARGE, Chart, Curve, chart_text, draw_chart, thinned
from pdpsim.display.plots.figures import new_figure
from pdpsim.display.plots.kind import Kind
from pdpsim.display.plots.style import add_legend, label, use_whole_ticks
from pdpsim.engine import HIDDEN, OUTPUT

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_NAMED_CURVES = 8
MOST_FAINT_CURVES = 300  # these are drawn in grey behind the named ones
MOST_CURVES_IN_TEXT = 6
MOST_LABELLED_ROWS = 30
MOST_RASTER_LEVELS = 3
# Each of these has the height of the activations, and then that of the goodness.
TEXT_HEIGHTS = (12, 6)
PANEL_HEIGHTS = (5, 2)


def cycle_charts(
    run: Run, only: Sequence[str] = (), inputs: Any = None, cascade: Any = None
) -> list[Chart]:
    """Return a chart of the units' time courses, and one of goodness if the net has that.

    The pattern is the first, unless another is given. The curves are in the order of the units.
    """
    if not only and inputs is None and run.model.patterns:
        only = [run.model.patterns.name(0)]
    result = run.settle(inputs=inputs, only=only, **(cascade or {}))
    if len(result.patterns) > 1 and not run.model.coding.is_sentences:
        raise PdpsimError("`plot cycles` draws one pattern. Give one --only, or one --input.")
    model = result.model
    course = result.patterns[-1]  # a sentence has one for each word, and the last is drawn
    curves = []
    for layer in model.spec.having(HIDDEN, OUTPUT):
        by_unit = course.activations[layer.name].T
        for name, acts in zip(model.unit_names[layer.name], by_unit, strict=True):
            curves.append(thinned(name, np.where(abs(acts) < TOO_LARGE, acts, np.nan)))
    charts = [Chart(f"Settling on {label(course.name, 40)}", "cycle", "activation", curves)]
    if course.goodness is not None:
        charts.append(Chart("", "cycle", "goodness", [thinned("goodness", course.goodness)]))
    return charts


def highest_first(chart: Chart) -> list[Curve]:
    """Return the curves in falling order of their last values, and then of their sums."""

    def height(curve: Curve) -> tuple[float, float]:
        last = curve.y[-1] if len(curve.y) else 0.0
        return last, curve.y.sum()

    return sorted(chart.curves, key=height, reverse=True)


def needs_raster(chart: Chart) -> bool:
    """True if many units share so few values that their curves would hide one another."""
    levels = np.unique(np.hstack([curve.y for curve in chart.curves]))
    lengths = {len(curve.y) for curve in chart.curves}
    has_many_units = len(chart.curves) > MOST_RASTER_LEVELS
    # With a single value, nothing would say which shade is on.
    return 1 < len(levels) <= MOST_RASTER_LEVELS and has_many_units and len(lengths) == 1


def draw_raster(axes: Any, chart: Chart) -> None:
    """Draw a row for each unit and a column for each cycle, in black where the unit is on."""
    count = len(chart.curves)
    cycles = chart.curves[0].x[-1]
    extent = (0.5, cycles + 0.5, count - 0.5, -0.5)  # left, right, bottom, top
    rows = [curve.y for curve in chart.curves]
    axes.imshow(rows, "Greys", aspect="auto", extent=extent, interpolation="none")
    axes.set(title=chart.title, xlabel="cycle", ylabel="unit (black is on)")
    if count <= MOST_LABELLED_ROWS:
        names = [label(curve.label, 12) for curve in chart.curves]
        axes.set_yticks(range(count), names, fontsize=7)


def draw_curves(axes: Any, chart: Chart) -> None:
    """Draw the curves that end highest in colour, and the others in faint grey."""
    curves = highest_first(chart)
    named, others = curves[:MOST_NAMED_CURVES], curves[MOST_NAMED_CURVES:]
    for curve in others[:MOST_FAINT_CURVES]:
        axes.plot(curve.x, curve.y, color="#cccccc", linewidth=0.7)
    draw_chart(axes, chart._replace(curves=named))


def as_text(charts: list[Chart], width: int) -> Page:
    """Draw the few units that end highest, and then the goodness, in characters."""
    page: Page = []
    for chart, height in zip(charts, TEXT_HEIGHTS, strict=False):
        curves = highest_first(chart)[:MOST_CURVES_IN_TEXT]
        page += chart_text(chart._replace(curves=curves), width, height)
    return page


def as_figure(charts: list[Chart]) -> "Figure":
    """Draw the activations above the goodness, against the same cycles."""
    figure = new_figure(6.8, 2.6 + 1.6 * len(charts))
    heights = PANEL_HEIGHTS[: len(charts)]
    panels = figure.subplots(len(charts), squeeze=False, sharex=True, height_ratios=heights)[:, 0]
    for axes, chart in zip(panels, charts, strict=True):
        use_whole_ticks(axes.xaxis)
        if needs_raster(chart):
            draw_raster(axes, chart)
        else:
            draw_curves(axes, chart)
    if not needs_raster(charts[0]):
        add_legend(figure, panels[0])
    return figure


PLOT = Kind("activations and goodness, as a pattern settles", cycle_charts, as_text, as_figure)
