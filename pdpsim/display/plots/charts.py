"""Charts of curves, drawn in characters or in a figure. Several kinds of plot are such charts."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.display.page import QUIET, STRONG, Page, Paragraph
from pdpsim.display.plots.characters import columns_within, framed
from pdpsim.display.plots.figures import new_figure
from pdpsim.display.plots.style import DARK_GREY, add_legend, colour, label, use_whole_ticks

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_CURVE_POINTS = 2000
MOST_MARKED_POINTS = 30  # a curve with more is a bare line
TOO_LARGE = 1e300  # to be drawn: an axis that reached so far would overflow
CHARACTERS_ACROSS = 70  # how many characters of the phases' names go along the top of a figure
PHASE_MARK = ":"
BLANK_BRAILLE = "\u2800"
DOTS_ACROSS, DOTS_DOWN = 2, 4  # in one Braille character

Limits = tuple[float, float]  # the least and the greatest value on an axis


class Curve(NamedTuple):
    label: str
    x: Floats
    y: Floats
    dashed: bool = False


class Chart(NamedTuple):
    """Some curves that share a pair of axes."""

    title: str
    x_label: str
    y_label: str
    curves: list[Curve]
    log: bool = False  # the y axis is logarithmic
    phases: Sequence[tuple[str, float]] = ()  # each one's name, and the epoch in which it ends


def thinned(label: str, values: Floats, dashed: bool = False) -> Curve:
    """Return a curve of the values against 1, 2, 3 and so on, without any that are NaN or huge.

    Each stretch of a long curve keeps only its least and greatest points, so no spike is lost.
    """
    kept = np.flatnonzero(values < TOO_LARGE)
    if len(kept) > MOST_CURVE_POINTS:
        extremes = [kept[0], kept[-1]]
        for stretch in np.array_split(kept, MOST_CURVE_POINTS // 2):
            extremes.append(stretch[np.argmin(values[stretch])])
            extremes.append(stretch[np.argmax(values[stretch])])
        kept = np.unique(extremes)
    return Curve(label, kept.astype(float) + 1, values[kept], dashed)


def chart_text(chart: Chart, width: int, height: int = 14) -> Page:
    """Draw a chart in Braille dots. Several curves are told apart by numbers, not by colour."""
    curves = chart.curves
    if chart.log:
        curves = [curve._replace(y=np.log10(curve.y)) for curve in curves]
    x_limits, y_limits = limits_of(curves, include_zero=not chart.log)
    canvas = unit_canvas(columns_within(width), height)
    for _, end in chart.phases[:-1]:
        if x_limits[0] <= end < x_limits[1]:
            for row in range(height):
                canvas.text(share_of(end, x_limits), (row + 0.5) / height, PHASE_MARK)
    for number, curve in enumerate(curves, 1):
        across = share_of(curve.x, x_limits).tolist()
        up = share_of(curve.y, y_limits).tolist()
        points = list(zip(across, up, strict=True))
        join_points(canvas, points)
        if len(curves) > 1:
            number_curve(canvas, points, number)
    rows = canvas.plot("\n").replace(BLANK_BRAILLE, " ").split("\n")

    y_label = chart.y_label
    if chart.log:
        y_label += " (log)"
        y_limits = (10 ** y_limits[0], 10 ** y_limits[1])
    picture = framed(rows, np.array([x_limits, y_limits]), (chart.x_label, y_label))
    return [Paragraph(chart.title, STRONG), picture, *key_page(chart)]


def limits_of(curves: list[Curve], include_zero: bool) -> tuple[Limits, Limits]:
    """Return the limits of x and of y that take in all the curves. Neither range is empty."""
    x = np.concatenate([curve.x for curve in curves])
    y = np.concatenate([curve.y for curve in curves])
    left = x.min()
    right = max(x.max(), left + 1e-9 * max(1, abs(left)))
    bottom = min(0, y.min()) if include_zero else y.min()
    top = y.max() if y.max() > bottom else bottom + 1
    return (left, right), (bottom, top)


def share_of(values: Any, limits: Limits) -> Any:
    """Return how far along an axis the values lie, from 0 to 1."""
    low, high = limits
    return (values - low) / (high - low)


def unit_canvas(columns: int, rows: int) -> Any:
    """Return a canvas of Braille dots on which x and y run from 0 to 1."""
    from plotille import Canvas

    # A canvas leaves out points on its upper limits, so those are set one dot beyond 1.
    across, down = DOTS_ACROSS * columns, DOTS_DOWN * rows
    return Canvas(columns, rows, 0, 0, across / (across - 1), down / (down - 1))


def join_points(canvas: Any, points: list[tuple[float, float]]) -> None:
    """Draw a line from each point to the next, or a dot if there is only one point."""
    if len(points) == 1:
        canvas.line(*points[0], *points[0])
    for start, end in pairwise(points):
        canvas.line(*start, *end)


def number_curve(canvas: Any, points: list[tuple[float, float]], number: int) -> None:
    """Write a curve's number at three places along it."""
    stagger = 0.03 * (number % 6)  # so that curves which coincide do not hide each other's number
    for share in (0.2, 0.5, 0.8):
        index = int((share + stagger) * (len(points) - 1))
        canvas.text(*points[index], str(number))


def key_page(chart: Chart) -> Page:
    """Return the lines below a chart in characters, which name its curves and its phases."""
    page: Page = []
    if len(chart.curves) > 1:
        key = ", ".join(f"{number} {curve.label}" for number, curve in enumerate(chart.curves, 1))
        page.append(Paragraph(key, QUIET))
    if chart.phases:
        ends = ", ".join(f"{name} to epoch {end:,.0f}" for name, end in chart.phases)
        page.append(Paragraph(f"Phases ({PHASE_MARK}): {ends}", QUIET))
    return page


def draw_chart(axes: Any, chart: Chart) -> None:
    """Draw a chart's curves, labels and phases in matplotlib axes."""
    for index, curve in enumerate(chart.curves):
        dots = "o" if len(curve.x) <= MOST_MARKED_POINTS else ""
        style = f"{dots}--" if curve.dashed else f"{dots}-"
        axes.plot(
            curve.x, curve.y, style, color=colour(index), markersize=4, label=label(curve.label, 40)
        )
    axes.set(title=chart.title, xlabel=label(chart.x_label), ylabel=chart.y_label)
    if chart.log:
        use_log_scale(axes)
    axes.grid(alpha=0.25)
    mark_phases(axes, chart.phases)


def use_log_scale(axes: Any) -> None:
    """Make the y axis logarithmic, with plain numbers in place of powers of ten."""
    from matplotlib.ticker import FuncFormatter, NullFormatter

    axes.set_yscale("log")
    plain = FuncFormatter(lambda value, _: f"{value:g}")
    axes.yaxis.set_major_formatter(plain)
    # An axis of about one power of ten has too few major ticks to be read by those alone.
    low, high = axes.get_ylim()
    axes.yaxis.set_minor_formatter(plain if high < 12 * low else NullFormatter())


def mark_phases(axes: Any, phases: Sequence[tuple[str, float]]) -> None:
    """Draw a line between each phase and the next, and name those that have room along the top."""
    left, right = axes.get_xlim()
    start = left
    for name, end in phases:
        if start > left:
            axes.axvline(start, color=DARK_GREY, linewidth=0.8, linestyle=":")
        characters = int(CHARACTERS_ACROSS * (end - start) / (right - left))
        if characters >= min(len(name), 6):
            axes.text(
                (start + end) / 2,
                1,
                label(name, characters),
                fontsize=8,
                color=DARK_GREY,
                transform=axes.get_xaxis_transform(),  # x is in epochs, and y = 1 is the top
                ha="center",
                va="bottom",
            )
        start = end + 0.5
    if phases:
        axes.set_title(axes.get_title(), pad=16)


def chart_figure(chart: Chart) -> "Figure":
    """Draw a chart by epoch as a whole figure, with a legend if it has several curves."""
    figure = new_figure(6.4, 4.2)
    axes = figure.subplots()
    draw_chart(axes, chart)
    use_whole_ticks(axes.xaxis)
    if not chart.log and min(curve.y.min() for curve in chart.curves) >= 0:
        axes.set_ylim(bottom=0)
    if len(chart.curves) > 1:
        add_legend(figure, axes)
    return figure
