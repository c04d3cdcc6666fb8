"""`plot cluster`: a tree that groups the patterns by their activations in a layer."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pdpsim.analysis.representations import Clusters
from pdpsim.api.run import Run
from pdpsim.base.array_types import Ints
from pdpsim.base.notation import visible
from pdpsim.display.page import STRONG, Page, Paragraph, Verbatim
from pdpsim.display.plots.characters import WIDEST
from pdpsim.display.plots.figures import new_figure
from pdpsim.display.plots.kind import Kind
from pdpsim.display.plots.style import colour, label

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Each character of a tree has lines that leave it in some of these directions.
LEFT, RIGHT, UP, DOWN = 1, 2, 4, 8
JUNCTIONS = " ───│┘└┴│┐┌┬│┤├┼"  # indexed by the sum of a character's directions
MOST_LEAVES_IN_TEXT = 200
MOST_LABELLED_LEAVES = 120


def clusters_of(
    run: Run,
    layer: str | None = None,
    average: bool = False,
    linkage: str = "average",
    by: str | Sequence[str] = (),
) -> Any:
    return run.representations(layer, average, by=by).cluster(linkage)


def tree_text(clusters: Clusters, width: int) -> Page:
    """Draw the tree in characters, with a line for each pattern and each merge at its distance."""
    count = len(clusters.names)
    title = Paragraph(f"Clusters in layer {clusters.layer} ({clusters.linkage} linkage)", STRONG)
    if count > MOST_LEAVES_IN_TEXT:
        notice = (
            f"{count:,} patterns are too many for a tree here. Use --average, --format csv or"
            " `plot cluster --out`."
        )
        return [title, Paragraph(notice)]
    names = [visible(clusters.names[leaf])[: width // 3] for leaf in clusters.order]
    margin = max(map(len, names))
    columns = max(8, min(width, WIDEST) - margin - 3)
    lines = []
    for name, row in zip(names, tree_directions(clusters, columns), strict=True):
        branches = "".join(JUNCTIONS[directions] for directions in row)
        lines.append(f"{name:>{margin}} {branches}")
    caption = f"{'distance':^{max(0, columns - 7)}}"
    lines.append(f"{'':>{margin}} 0{caption}{root_distance(clusters):>6.3g}")
    return [title, Verbatim(lines)]


def root_distance(clusters: Clusters) -> float:
    """Return the distance of the last merge, which joins all the patterns."""
    _, _, distance, _ = clusters.merges[-1]
    return distance


def tree_directions(clusters: Clusters, columns: int) -> Ints:
    """Return, by row and column of the tree, the sum of the directions in which lines leave."""
    count = len(clusters.names)
    longest = root_distance(clusters) or 1
    grid = np.zeros((count, columns + 1), dtype=int)
    grid[:, 0] = LEFT
    # Each cluster's branch ends at a (row, column). The first clusters are the patterns.
    tips = {leaf: (row, 0) for row, leaf in enumerate(clusters.order)}
    for number, (left, right, distance, _) in enumerate(clusters.merges, count):
        joined = sorted([tips[int(left)], tips[int(right)]])
        (upper_row, upper_column), (lower_row, lower_column) = joined
        column = max(round(distance / longest * (columns - 1)), upper_column, lower_column)
        for row, start in joined:
            grid[row, start:column] |= RIGHT
            grid[row, start + 1 : column + 1] |= LEFT
        grid[upper_row:lower_row, column] |= DOWN
        grid[upper_row + 1 : lower_row + 1, column] |= UP
        tips[number] = ((upper_row + lower_row) // 2, column)
    return grid


def as_figure(clusters: Clusters) -> "Figure":
    """Draw the tree with the patterns down its left side, and distance along the x axis."""
    from matplotlib.collections import LineCollection

    count = len(clusters.names)
    is_labelled = count <= MOST_LABELLED_LEAVES
    figure = new_figure(6.4, max(2.6, 1.2 + 0.19 * count) if is_labelled else 7)
    axes = figure.subplots()
    thickness = 1.4 if is_labelled else 0.5
    axes.add_collection(LineCollection(brackets(clusters), colors=colour(0), linewidths=thickness))
    names = [label(clusters.names[leaf]) for leaf in clusters.order] if is_labelled else []
    axes.set_yticks(range(len(names)), names, fontsize=9)
    axes.set(xlim=(0, 1.05 * root_distance(clusters) or 1), ylim=(count - 0.5, -0.5))
    axes.set(
        xlabel=f"Euclidean distance ({clusters.linkage} linkage)",
        ylabel="pattern" if is_labelled else f"{count:,} patterns, too many to name: try --average",
        title=f"Clusters in layer {label(clusters.layer)}",
    )
    return figure


def brackets(clusters: Clusters) -> list[list[tuple[float, float]]]:
    """Return, for each merge, the four (distance, row) corners of the line that joins its parts."""
    tips = {leaf: (0.0, float(row)) for row, leaf in enumerate(clusters.order)}
    lines = []
    for number, (left, right, distance, _) in enumerate(clusters.merges, len(clusters.names)):
        left_tip, right_tip = tips[int(left)], tips[int(right)]
        left_row, right_row = left_tip[1], right_tip[1]
        lines.append([left_tip, (distance, left_row), (distance, right_row), right_tip])
        tips[number] = (distance, (left_row + right_row) / 2)
    return lines


PLOT = Kind("a tree of the patterns, as a layer has them", clusters_of, tree_text, as_figure)
