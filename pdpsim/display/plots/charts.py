"""Curves on two axes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.display.page import QUIET, STRONG, Page, Paragraph
from pdpsim.display.plots.characters import framed, room
from pdpsim.display.plots.places import new_figure
from pdpsim.display.plots.style import add_legend, colour, label

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_CURVE_POINTS = 2000
BOUNDARY = ":"
NO_DOTS = "\u2800"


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
    phases: Sequence[tuple[str, float]] = ()  # each one's name, and where it ends


def thinned(label: str, values: Floats, dashed: bool = False) -> Curve:
    """Each stretch of a long curve keeps its least and greatest points, so no spike is lost."""
    epochs = np.flatnonzero(values < 1e300)
    if len(epochs) > MOST_CURVE_POINTS:
        parts = np.array_split(epochs, MOST_CURVE_POINTS // 2)
        extremes = [part[pick(values[part])] for part in parts for pick in (np.argmin, np.argmax)]
        epochs = np.unique([epochs[0], *extremes, epochs[-1]])
    return Curve(label, epochs.astype(float) + 1, values[epochs], dashed)


def chart_text(content: Chart, width: int, height: int = 14) -> Page:
    """Curves are of dots. Without colour to tell several apart, each carries its number."""
    from plotille import Canvas

    curves = [c._replace(y=np.log10(c.y)) if content.log else c for c in content.curves]
    x, y = (np.concatenate([curve[axis] for curve in curves]) for axis in (1, 2))
    x_ends = (x.min(), max(x.max(), x.min() + 1e-9 * max(1, abs(x.min()))))
    low = y.min() if content.log else min(0, y.min())
    y_ends = (low, y.max() if y.max() > low else low + 1)
    dots = (2 * room(width), 4 * height)  # the canvas leaves out its last row and column of them
    canvas = Canvas(room(width), height, 0, 0, *(count / (count - 1) for count in dots))
    for _, last in content.phases[:-1]:
        for level in range(height) if x_ends[0] <= last < x_ends[1] else ():
            canvas.text(
                (last - x_ends[0]) / (x_ends[1] - x_ends[0]), (level + 0.5) / height, BOUNDARY
            )
    for number, curve in enumerate(curves, 1):
        across, up = (
            (v - ends[0]) / (ends[1] - ends[0])
            for v, ends in ((curve.x, x_ends), (curve.y, y_ends))
        )
        points = list(zip(across.tolist(), up.tolist(), strict=True))
        for start, end in zip(points, points[1:] or points, strict=False):
            canvas.line(*start, *end)
        for share in (0.2, 0.5, 0.8) if len(curves) > 1 else ():
            canvas.text(
                *points[int((share + 0.03 * (number % 6)) * (len(points) - 1))], str(number)
            )
    shown = [10**end for end in y_ends] if content.log else y_ends
    labels = (content.x_label, content.y_label + " (log)" * content.log)
    page: Page = [
        Paragraph(content.title, STRONG),
        framed(
            canvas.plot("\n").replace(NO_DOTS, " ").split("\n"), np.array([x_ends, shown]), labels
        ),
    ]
    key = ", ".join(f"{number} {curve.label}" for number, curve in enumerate(curves, 1))
    page += [Paragraph(key, QUIET)] * (len(curves) > 1)
    ends = ", ".join(f"{name} to epoch {end:,.0f}" for name, end in content.phases)
    return page + [Paragraph(f"Phases ({BOUNDARY}): {ends}", QUIET)] * bool(content.phases)


def draw_chart(axes: Any, content: Chart) -> None:
    from matplotlib.ticker import FuncFormatter, NullFormatter

    for index, curve in enumerate(content.curves):
        dots = "o" if len(curve.x) <= 30 else ""
        style = f"{dots}--" if curve.dashed else f"{dots}-"
        axes.plot(
            curve.x, curve.y, style, color=colour(index), markersize=4, label=label(curve.label, 40)
        )
    axes.set(title=content.title, xlabel=label(content.x_label), ylabel=content.y_label)
    if content.log:
        axes.set_yscale("log")
        plain, (low, high) = FuncFormatter(lambda value, _: f"{value:g}"), axes.get_ylim()
        axes.yaxis.set_major_formatter(plain)
        axes.yaxis.set_minor_formatter(plain if high < 12 * low else NullFormatter())
    axes.grid(alpha=0.25)
    mark_phases(axes, content.phases)


def mark_phases(axes: Any, phases: Sequence[tuple[str, float]]) -> None:
    """A line at each boundary; and along the top, the name of each that has room for it."""
    left, right = axes.get_xlim()
    starts = [left, *(end + 0.5 for _, end in phases[:-1])]
    for (name, end), start in zip(phases, starts, strict=False):
        if start > left:
            axes.axvline(start, color="#555555", linewidth=0.8, linestyle=":")
        if (room := int(70 * (end - start) / (right - left))) >= min(len(name), 6):
            place = {"transform": axes.get_xaxis_transform(), "ha": "center", "va": "bottom"}
            axes.text((start + end) / 2, 1, label(name, room), fontsize=8, color="#555555", **place)
    if phases:
        axes.set_title(axes.get_title(), pad=16)


def chart_figure(content: Chart) -> "Figure":
    from matplotlib.ticker import MaxNLocator

    figure = new_figure(6.4, 4.2)
    axes = figure.subplots()
    draw_chart(axes, content)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    if not content.log and min(curve.y.min() for curve in content.curves) >= 0:
        axes.set_ylim(bottom=0)
    if len(content.curves) > 1:
        add_legend(figure, axes)
    return figure
