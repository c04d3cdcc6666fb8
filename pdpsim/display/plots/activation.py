"""`plot activation`: functions and slopes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from pdpsim.base.errors import find_name
from pdpsim.display.page import Page, Paragraph
from pdpsim.display.plots.charts import Chart, Curve, chart_text, draw_chart
from pdpsim.display.plots.kind import NAMES, Kind
from pdpsim.display.plots.places import new_figure
from pdpsim.display.plots.style import add_legend
from pdpsim.engine import ACTIVATIONS
from pdpsim.spec import values
from pdpsim.spec.schema import UNIT_TYPES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLOTTED_UNIT_TYPES = [
    name
    for name in UNIT_TYPES
    if ACTIVATIONS[name].is_step
    or (
        ACTIVATIONS[name].has_slope
        and not (ACTIVATIONS[name].is_normalised or ACTIVATIONS[name].fires)
    )
]


def activation_charts(names: Sequence[str], temperature: float = 1.0) -> list[Chart]:
    temperature = values.checked("temperature", values.between(1e-6), temperature)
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


def as_text(contents: list[Chart], width: int) -> Page:
    return [
        part for content in contents for part in [*chart_text(content, width, 8), Paragraph("")]
    ][:-1]


def as_figure(contents: list[Chart]) -> "Figure":
    columns = min(3, len(contents))
    rows = -(-len(contents) // columns)
    figure = new_figure(max(4.5, 3.1 * columns), 2.6 * rows + 0.6)
    panels = figure.subplots(rows, columns, squeeze=False).ravel()
    for spare in panels[len(contents) :]:
        spare.remove()
    for axes, content in zip(panels, contents, strict=False):
        draw_chart(axes, content)
    add_legend(figure, axes)
    return figure


PLOT = Kind(
    "functions and slopes; name some in place of MODEL",
    activation_charts,
    as_text,
    as_figure,
    NAMES,
)
