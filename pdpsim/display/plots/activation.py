"""`plot activation`: activation functions and their slopes."""

from collections.abc import Sequence
from math import ceil
from typing import TYPE_CHECKING

import numpy as np

from pdpsim.base.errors import find_name
from pdpsim.display.page import Page, Paragraph
from pdpsim.display.plots.charts import Chart, Curve, chart_text, draw_chart
from pdpsim.display.plots.figures import new_figure
from pdpsim.display.plots.kind import NAMES, Kind
from pdpsim.display.plots.style import add_legend
from pdpsim.engine import ACTIVATIONS
from pdpsim.spec import values
from pdpsim.spec.schema import UNIT_TYPES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_COLUMNS = 3


def can_be_plotted(name: str) -> bool:
    """True for a step function, or a function with a slope that needs only the unit's net input."""
    activation = ACTIVATIONS[name]
    if activation.is_step:
        return True
    return activation.has_slope and not activation.is_normalised and not activation.fires


PLOTTED_UNIT_TYPES = [name for name in UNIT_TYPES if can_be_plotted(name)]


def activation_charts(names: Sequence[str], temperature: float = 1.0) -> list[Chart]:
    """Return a chart of each named function and its slope, or of all if none is named."""
    temperature = values.checked("temperature", values.between(1e-6), temperature)
    net = np.linspace(-4, 4, 401)
    charts = []
    for given in names or PLOTTED_UNIT_TYPES:
        name = find_name("activation", given, PLOTTED_UNIT_TYPES)
        act = ACTIVATIONS[name].function(net / temperature)
        slope = ACTIVATIONS[name].slope(net / temperature, act) / temperature
        title = name if temperature == 1 else f"{name}, temperature {temperature:g}"
        curves = [Curve("activation", net, act), Curve("slope", net, slope, dashed=True)]
        charts.append(Chart(title, "net input", "activation", curves))
    return charts


def as_text(charts: list[Chart], width: int) -> Page:
    """Draw the charts one below another, with a blank line between them."""
    page: Page = []
    for chart in charts:
        if page:
            page.append(Paragraph(""))
        page += chart_text(chart, width, height=8)
    return page


def as_figure(charts: list[Chart]) -> "Figure":
    """Draw the charts in a grid of panels, with one legend for all."""
    columns = min(MOST_COLUMNS, len(charts))
    rows = ceil(len(charts) / columns)
    figure = new_figure(max(4.5, 3.1 * columns), 2.6 * rows + 0.6)
    panels = figure.subplots(rows, columns, squeeze=False).ravel()
    used, spare = panels[: len(charts)], panels[len(charts) :]
    for axes in spare:
        axes.remove()
    for axes, chart in zip(used, charts, strict=True):
        draw_chart(axes, chart)
    add_legend(figure, used[-1])
    return figure


PLOT = Kind(
    "functions and slopes; name some in place of MODEL",
    activation_charts,
    as_text,
    as_figure,
    NAMES,
)
