"""`plot surface`: tss over one or two weights, with the path of training."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pdpsim.analysis.surfaces import Surface
from pdpsim.api.run import Run
from pdpsim.base.errors import PdpsimError, listed
from pdpsim.display.page import QUIET, STRONG, Page, Paragraph
from pdpsim.display.plots.characters import SHADES, framed, place, room, shaded
from pdpsim.display.plots.charts import Chart, Curve, chart_text, draw_chart
from pdpsim.display.plots.kind import Kind
from pdpsim.display.plots.places import new_figure
from pdpsim.display.plots.style import add_legend, colour, label

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def surface_of(
    run: Run, weights: Sequence[str] = (), points: int | None = None, span: float | None = None
) -> Any:
    found = run.surface(weights, points, span)
    if not np.isfinite(found.tss).any():
        raise PdpsimError(
            "tss overflows over the whole surface. Train with a lower lrate.", run.model.name
        )
    return found


def as_text(content: Surface, width: int) -> Page:
    finite = np.isfinite(content.tss)
    if len(content.names) == 1:
        curve = Curve("tss", content.axes[0][finite], content.tss[finite])
        ends = (
            f"Training took the weight from {content.path[0, 0]:.3g} to {content.path[-1, 0]:.3g}."
        )
        ends = ends if content.was_trained else f"The weight is at {content.path[0, 0]:.3g}."
        return [
            *chart_text(Chart("Error surface", content.names[0], "tss", [curve]), width),
            Paragraph(ends, QUIET),
        ]
    ranks = np.searchsorted(np.sort(content.tss, axis=None), content.tss) / content.tss.size
    grid, bounds = (
        shaded(ranks, min(room(width), 60), 21),
        np.array([axis[[0, -1]] for axis in content.axes]),
    )
    for point, mark in [
        *((point, "o") for point in content.path),
        (content.path[0], "S"),
        (content.path[-1], "E"),
    ]:
        row, column = place(point, bounds, grid)
        grid[row][column] = mark
    steps = np.quantile(content.tss[finite], np.arange(1, len(SHADES)) / len(SHADES))
    key = (
        f"Darker is higher: the shade changes at tss {listed(f'{step:.3g}' for step in steps)}."
        + (" Training went from S to E." if content.was_trained else " The weights are at E.")
    )
    picture = framed(["".join(row) for row in grid], bounds, content.names)
    return [Paragraph("Error surface", STRONG), picture, Paragraph(key, QUIET)]


def as_figure(content: Surface) -> "Figure":
    figure = new_figure(6.4, 5.2 if len(content.names) == 2 else 4.2)
    axes, tss = figure.subplots(), np.ma.masked_invalid(content.tss)
    x, y = content.path[:, 0], content.path[:, -1]
    if len(content.names) == 1:
        draw_chart(axes, Chart("", content.names[0], "tss", [Curve("tss", content.axes[0], tss)]))
        y = np.interp(x, content.axes[0], content.tss)
    else:
        filled = axes.contourf(*content.axes, tss.T, levels=24, cmap="viridis")
        axes.contour(
            *content.axes, tss.T, levels=filled.levels, colors="white", linewidths=0.3, alpha=0.5
        )
        figure.colorbar(filled, label="tss")
        axes.set(
            xlabel=label(content.names[0]),
            ylabel=label(content.names[1]),
            ylim=content.axes[1][[0, -1]],
        )
    title = "Error surface" + ("" if content.whole else ", with the other weights held as they are")
    axes.set(xlim=content.axes[0][[0, -1]], title=title)
    if content.was_trained:
        style = ".-" if len(x) > 2 else ":"
        axes.plot(x, y, style, color=colour(1), linewidth=1, markersize=4, label="training")
        axes.plot(x[0], y[0], "o", color="white", markeredgecolor="black", label="start")
    axes.plot(
        x[-1], y[-1], "*", color=colour(4), markeredgecolor="black", markersize=13, label="now"
    )
    add_legend(figure, axes)
    return figure


PLOT = Kind(
    "tss over one or two weights, with the path of training", surface_of, as_text, as_figure
)
