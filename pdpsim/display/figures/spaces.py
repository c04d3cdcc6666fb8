"""Figures of patterns: as points in a plane, and as a tree."""

from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from pdpsim.analysis.representations import Clusters
from pdpsim.array_types import Floats
from pdpsim.display.figures.style import add_legend, colour, label, marker, new_figure
from pdpsim.display.subjects import Line, Space

MOST_LABELLED = 64
MOST_LABELLED_LEAVES = 120
DASHES = ("-", "--", "-.", ":")
# Where a label may go, in points from its marker, best first.
OFFSETS = [
    (reach * x, reach * y)
    for reach in (7, 18)
    for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1))
]


def draw_space(figure: Figure, axes: Any, subject: Space, first_line: int) -> None:
    bounds = subject.bounds
    if subject.shading is not None:
        low, high = subject.shading_range
        image = axes.imshow(
            subject.shading.T,
            cmap="Greys",
            vmin=low,
            vmax=high,
            alpha=0.45,
            extent=bounds.ravel(),
            origin="lower",
            aspect="auto",
            interpolation="bilinear",
        )
        figure.colorbar(image, label=label(subject.shading_label, 50))
    size = 70 if len(subject.points) <= MOST_LABELLED else 20
    for index, kind in enumerate(sorted(set(subject.classes))):
        points = subject.points[np.array(subject.classes) == kind]
        style = {
            "color": colour(index),
            "marker": marker(index),
            "edgecolors": "white",
            "linewidths": size / 100,
        }
        axes.scatter(*points.T, size, label=label(kind), zorder=3, **style)
    for index, line in enumerate(subject.lines, first_line):
        draw_line(axes, line, bounds, index)
    axes.set(xlim=bounds[0], ylim=bounds[1], title=label(subject.title, 50))
    axes.set(xlabel=label(subject.labels[0]), ylabel=label(subject.labels[1]))


def draw_line(axes: Any, line: Line, bounds: Floats, index: int) -> None:
    """With an arrow towards the side where the unit's net input is positive."""
    steep, shade = abs(line.a) > abs(line.b), colour(2 + index % 6)
    free = np.linspace(bounds[int(steep), 0], bounds[int(steep), 1], 41)
    solved = -(line.c + (line.b if steep else line.a) * free) / (line.a if steep else line.b)
    points = np.column_stack((solved, free) if steep else (free, solved))
    axes.plot(*points.T, DASHES[index % 4], color=shade, label=f"{label(line.label)}: net = 0")
    inside = points[((points > bounds[:, 0]) & (points < bounds[:, 1])).all(axis=1)]
    if len(inside):
        extent = np.ptp(bounds, axis=1)
        uphill = np.array([line.a, line.b]) / max(abs(line.a), abs(line.b)) * extent
        foot, step = inside[len(inside) // 2], 0.07 * extent * uphill / np.hypot(*uphill)
        axes.annotate("", foot + step, foot, arrowprops={"arrowstyle": "->", "color": shade})


def label_points(axes: Any, subject: Space) -> None:
    """Points that coincide share a label. A label that has no free place is left out."""
    groups: list[tuple[Any, Any, list[str]]] = []
    for point, pixel, name in zip(
        subject.points, axes.transData.transform(subject.points), subject.names, strict=True
    ):
        near = next((group for group in groups if np.hypot(*(group[1] - pixel)) < 7), None)
        near[2].append(name) if near else groups.append((point, pixel, [name]))
    taken = [Bbox([pixel - 7, pixel + 7]) for _, pixel, _ in groups]
    scale = axes.figure.dpi / 72
    for point, pixel, names in groups:
        text = label(
            ", ".join(names) if len(names) < 4 else f"{names[0]} and {len(names) - 1} more", 32
        )
        note = axes.annotate(
            text, point, (0, 0), textcoords="offset points", fontsize=9, ha="center", va="center"
        )
        half = note.get_window_extent().size / 2
        for offset in OFFSETS:
            centre = np.array(offset) * scale + np.sign(offset) * half
            box = Bbox([pixel + centre - half, pixel + centre + half])
            if not box.count_overlaps(taken) and all(
                axes.bbox.contains(*corner) for corner in box.corners()
            ):
                note.set_position(centre / scale)
                taken.append(box)
                break
        else:
            note.remove()


def spaces(subjects: list[Space]) -> Figure:
    figure = new_figure(1.6 + 4.4 * len(subjects), 5.4)
    panels = figure.subplots(1, len(subjects), squeeze=False)[0]
    for index, (axes, subject) in enumerate(zip(panels, subjects, strict=True)):
        draw_space(figure, axes, subject, sum(len(each.lines) for each in subjects[:index]))
    add_legend(figure, *panels)
    figure.draw_without_rendering()  # labels are placed in pixels, so the layout must be final
    figure.set_layout_engine("none")
    for axes, subject in zip(panels, subjects, strict=True):
        if len(subject.names) <= MOST_LABELLED:
            label_points(axes, subject)
    return figure


def space(subject: Space) -> Figure:
    return spaces([subject])


def cluster(found: Clusters) -> Figure:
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
