"""Figures of how well a net fits: outputs against targets, and confusion matrices."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from pdpsim.display.figures.style import add_legend, colour, label, marker, new_figure
from pdpsim.display.fit import Panels
from pdpsim.simulation.scores import Confusion

MOST_NUMBERED_CLASSES, MOST_NAMED_CLASSES = 15, 40


def fit(subject: Panels) -> Figure:
    if subject.confusions:
        figure = new_figure(0.6 + 4.6 * len(subject.confusions), 4.8)
        panels = figure.subplots(1, len(subject.confusions), squeeze=False)[0]
        for panel, (title, confusion) in zip(panels, subject.confusions.items(), strict=True):
            draw_confusion(panel, title, confusion)
        return figure
    figure = new_figure(5.6, 5.9)
    axes: Any = figure.subplots()
    bounds, unit = subject.bounds, label(subject.unit)
    axes.plot(bounds, bounds, color="grey", linewidth=1)
    for index, (name, points) in enumerate(subject.points.items()):
        style = {"color": colour(index), "marker": marker(index), "linewidths": 0, "alpha": 0.7}
        axes.scatter(*points.T, 24 if len(points) < 300 else 9, label=name, **style)
    axes.set(xlim=bounds, ylim=bounds, aspect="equal", title=f"Fit of {unit}")
    axes.set(xlabel=f"target ({unit})", ylabel=f"output ({unit})")
    axes.grid(alpha=0.25)
    add_legend(figure, axes)
    return figure


def draw_confusion(axes: Any, title: str, confusion: Confusion) -> None:
    """A cell is as dark as its share of its row, so that a rare class shows too."""
    classes, counts = confusion
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    names = [label(name, 16) for name in classes] if len(classes) <= MOST_NAMED_CLASSES else []
    turn = {"rotation": 45, "ha": "right"} if sum(map(len, names)) > 36 else {}
    size = 10 if len(names) <= MOST_NUMBERED_CLASSES else 7
    axes.set_xticks(range(len(names)), names, fontsize=size, **turn)
    axes.set_yticks(range(len(names)), names, fontsize=size)
    axes.set(title=title, xlabel="taken for", ylabel="true class")
    for row, column in np.argwhere(counts) if len(classes) <= MOST_NUMBERED_CLASSES else ():
        shade = "white" if shares[row, column] > 0.55 else "black"
        axes.text(column, row, counts[row, column], color=shade, ha="center", va="center")
