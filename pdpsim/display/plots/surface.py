"""`plot surface`: tss over one or two weights, with the path of training."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pdpsim.analysis.surfaces import Surface
from pdpsim.api.run import Run
from pdpsim.base.errors import PdpsimError, listed
from pdpsim.display.page import QUIET, STRONG, Page, Paragraph
from pdpsim.display.plots.characters import SHADES, framed, grid_columns, mark_point, shaded_grid
from pdpsim.display.plots.charts import Chart, Curve, chart_text, draw_chart
from pdpsim.display.plots.figures import new_figure
from pdpsim.display.plots.kind import Kind
from pdpsim.display.plots.style import add_legend, colour, label

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TEXT_ROWS = 21


def surface_of(
    run: Run, weights: Sequence[str] = (), points: int | None = None, span: float | None = None
) -> Surface:
    """Return the run's error surface over the named weights, unless no point of it is finite."""
    surface = run.surface(weights, points, span)
    if not np.isfinite(surface.tss).any():
        raise PdpsimError(
            "tss overflows over the whole surface. Train with a lower lrate.", run.model.name
        )
    return surface


def as_text(surface: Surface, width: int) -> Page:
    if len(surface.names) == 1:
        return one_weight_text(surface, width)
    return two_weights_text(surface, width)


def one_weight_text(surface: Surface, width: int) -> Page:
    """Draw tss against one weight in characters, and say where training took that weight."""
    is_finite = np.isfinite(surface.tss)
    curve = Curve("tss", surface.axes[0][is_finite], surface.tss[is_finite])
    chart = Chart("Error surface", surface.names[0], "tss", [curve])
    start, end = surface.path[0, 0], surface.path[-1, 0]
    if surface.was_trained:
        note = f"Training took the weight from {start:.3g} to {end:.3g}."
    else:
        note = f"The weight is at {start:.3g}."
    return [*chart_text(chart, width), Paragraph(note, QUIET)]


def two_weights_text(surface: Surface, width: int) -> Page:
    """Draw tss over two weights in shaded characters, with the path of training on top."""
    # A point is shaded by its rank, so that each shade covers an equal part of the picture.
    ranks = np.searchsorted(np.sort(surface.tss, axis=None), surface.tss) / surface.tss.size
    grid = shaded_grid(ranks, grid_columns(width), TEXT_ROWS)
    bounds = np.array([(axis[0], axis[-1]) for axis in surface.axes])
    for point in surface.path:
        mark_point(grid, bounds, point, "o")
    mark_point(grid, bounds, surface.path[0], "S")
    mark_point(grid, bounds, surface.path[-1], "E")
    picture = framed(["".join(row) for row in grid], bounds, surface.names)

    finite_tss = surface.tss[np.isfinite(surface.tss)]
    steps = np.quantile(finite_tss, np.arange(1, len(SHADES)) / len(SHADES))
    key = f"Darker is higher: the shade changes at tss {listed(f'{step:.3g}' for step in steps)}."
    key += " Training went from S to E." if surface.was_trained else " The weights are at E."
    return [Paragraph("Error surface", STRONG), picture, Paragraph(key, QUIET)]


def as_figure(surface: Surface) -> "Figure":
    """Draw tss as a curve over one weight or as contours over two, with the path of training."""
    figure = new_figure(6.4, 5.2 if len(surface.names) == 2 else 4.2)
    axes = figure.subplots()
    tss = np.ma.masked_invalid(surface.tss)
    x = surface.path[:, 0]
    if len(surface.names) == 1:
        draw_chart(axes, Chart("", surface.names[0], "tss", [Curve("tss", surface.axes[0], tss)]))
        y = np.interp(x, surface.axes[0], surface.tss)  # the path runs along the curve
    else:
        draw_contours(figure, axes, surface, tss)
        y = surface.path[:, 1]
    title = "Error surface"
    if not surface.whole:
        title += ", with the other weights held as they are"
    axes.set(xlim=surface.axes[0][[0, -1]], title=title)
    if surface.was_trained:
        style = ".-" if len(x) > 2 else ":"  # the line is dotted if only its ends are known
        axes.plot(x, y, style, color=colour(1), linewidth=1, markersize=4, label="training")
        axes.plot(x[0], y[0], "o", color="white", markeredgecolor="black", label="start")
    axes.plot(
        x[-1], y[-1], "*", color=colour(4), markeredgecolor="black", markersize=13, label="now"
    )
    add_legend(figure, axes)
    return figure


def draw_contours(figure: "Figure", axes: Any, surface: Surface, tss: Any) -> None:
    """Draw filled contours of `tss`, which is (x, y) and is masked wherever it has overflowed."""
    x, y = surface.axes
    filled = axes.contourf(x, y, tss.T, levels=24, cmap="viridis")
    axes.contour(x, y, tss.T, levels=filled.levels, colors="white", linewidths=0.3, alpha=0.5)
    figure.colorbar(filled, label="tss")
    axes.set(xlabel=label(surface.names[0]), ylabel=label(surface.names[1]), ylim=(y[0], y[-1]))


PLOT = Kind(
    "tss over one or two weights, with the path of training", surface_of, as_text, as_figure
)
