"""`plot cluster`: a tree of the patterns, as a layer has them."""

from typing import TYPE_CHECKING, Any

import numpy as np

from pdpsim.analysis.representations import Clusters
from pdpsim.api.run import Run
from pdpsim.base.notation import visible
from pdpsim.display.page import STRONG, Page, Paragraph, Verbatim
from pdpsim.display.plots.characters import WIDEST
from pdpsim.display.plots.kind import Kind
from pdpsim.display.plots.places import new_figure
from pdpsim.display.plots.style import colour, label

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LEFT, RIGHT, UP, DOWN = 1, 2, 4, 8
JUNCTIONS = " ───│┘└┴│┐┌┬│┤├┼"  # by the sum of those
MOST_LEAVES = 200
MOST_LABELLED_LEAVES = 120


def clusters_of(
    run: Run, layer: str | None = None, average: bool = False, linkage: str = "average"
) -> Any:
    return run.representations(layer, average).cluster(linkage)


def tree_text(found: Clusters, width: int) -> Page:
    """A leaf per line, and each merge at its distance."""
    count, title = len(found.names), f"Clusters in layer {found.layer} ({found.linkage} linkage)"
    if count > MOST_LEAVES:
        notice = (
            f"{count:,} patterns are too many for a tree here. Use --average, --format csv or"
            " `plot cluster --out`."
        )
        return [Paragraph(title, STRONG), Paragraph(notice)]
    names = [visible(found.names[leaf])[: width // 3] for leaf in found.order]
    margin, top = max(map(len, names)), found.merges[-1, 2]
    columns = max(8, min(width, WIDEST) - margin - 3)
    grid = np.zeros((count, columns + 1), dtype=int)  # the ways in which each cell has a line
    grid[:, 0] = LEFT
    ends = {leaf: (row, 0) for row, leaf in enumerate(found.order)}
    for number, (left, right, distance, _) in enumerate(found.merges, count):
        (upper, a), (lower, b) = sorted([ends[int(left)], ends[int(right)]])
        column = max(round(distance / (top or 1) * (columns - 1)), a, b)
        for row, start in ((upper, a), (lower, b)):
            grid[row, start:column] |= RIGHT
            grid[row, start + 1 : column + 1] |= LEFT
        grid[upper:lower, column] |= DOWN
        grid[upper + 1 : lower + 1, column] |= UP
        ends[number] = ((upper + lower) // 2, column)
    rows = ("".join(JUNCTIONS[ways] for ways in row) for row in grid)
    lines = [f"{name:>{margin}} {row}" for name, row in zip(names, rows, strict=True)]
    scale = f"{'':>{margin}} 0{'distance':^{max(0, columns - 7)}}{top:>6.3g}"
    return [Paragraph(title, STRONG), Verbatim([*lines, scale])]


def as_figure(found: Clusters) -> "Figure":
    from matplotlib.collections import LineCollection

    count = len(found.names)
    labelled = count <= MOST_LABELLED_LEAVES
    figure = new_figure(6.4, max(2.6, 1.2 + 0.19 * count) if labelled else 7)
    axes = figure.subplots()
    ends = {leaf: (0.0, float(row)) for row, leaf in enumerate(found.order)}
    brackets = []
    for number, (left, right, distance, _) in enumerate(found.merges, count):
        a, b = ends[int(left)], ends[int(right)]
        brackets.append([a, (distance, a[1]), (distance, b[1]), b])
        ends[number] = (distance, (a[1] + b[1]) / 2)
    axes.add_collection(
        LineCollection(brackets, colors=colour(0), linewidths=1.4 if labelled else 0.5)
    )
    names = [label(found.names[leaf]) for leaf in found.order] if labelled else []
    axes.set_yticks(range(len(names)), names, fontsize=9)
    axes.set(xlim=(0, 1.05 * found.merges[-1, 2] or 1), ylim=(count - 0.5, -0.5))
    axes.set(
        xlabel=f"Euclidean distance ({found.linkage} linkage)",
        title=f"Clusters in layer {label(found.layer)}",
    )
    axes.set_ylabel("pattern" if labelled else f"{count:,} patterns")
    return figure


PLOT = Kind("a tree of the patterns, as a layer has them", clusters_of, tree_text, as_figure)
