"""Drawing a plane of patterns, in characters and in a figure."""

from typing import TYPE_CHECKING, Any

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.notation import visible
from pdpsim.display.page import QUIET, STRONG, Page, Paragraph
from pdpsim.display.plots.characters import framed, place, room, shaded
from pdpsim.display.plots.places import new_figure
from pdpsim.display.plots.spaces import Line, Space
from pdpsim.display.plots.style import add_legend, colour, label, marker

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MARKS = "ox+*#@%&=~"
MOST_LABELLED_IN_TEXT = 40
MOST_LABELLED = 64
DASHES = ("-", "--", "-.", ":")
# Where a label may go, in points from its marker, best first.
OFFSETS = [
    (reach * x, reach * y)
    for reach in (7, 18)
    for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1))
]


def space_text(content: Space, width: int) -> Page:
    columns, rows, notes = min(room(width), 60), 17, []
    grid = [[" "] * columns for _ in range(rows)]
    if content.shading is not None:
        low, high = content.shading_range
        grid = shaded((content.shading - low) / (high - low), columns, rows)
        notes.append(
            f"Shading is the {content.shading_label}: blank at {low:.3g}, darkest at {high:.3g}."
        )
    marks = dict(zip(sorted(set(content.classes)), MARKS, strict=False))
    names: dict[tuple[int, int], list[str]] = {}
    for point, name, kind in zip(content.points, content.names, content.classes, strict=True):
        row, column = place(point, content.bounds, grid)
        grid[row][column] = marks[kind]
        names.setdefault((row, column), []).append(name)
    taken, unplaced = set(names), 0
    for (row, column), here in names.items() if len(content.names) <= MOST_LABELLED_IN_TEXT else ():
        label = f" {visible(','.join(here))[:24]} "
        starts = [
            (row, column + 1),
            (row, column - len(label)),
            (row - 1, column - 1),
            (row + 1, column - 1),
        ]
        spans = (
            [(r, c + k) for k in range(len(label))]
            for r, c in starts
            if 0 <= r < rows and 0 <= c <= columns - len(label)
        )
        free = next((span for span in spans if taken.isdisjoint(span)), [])
        unplaced += not free
        taken.update(free)
        for (r, c), letter in zip(free, label, strict=False):
            grid[r][c] = letter
    notes += [", ".join(f"{mark} {kind}" for kind, mark in marks.items()) + "."] * (len(marks) > 1)
    notes += [f"{unplaced} labels had no room: --out draws a figure."] * bool(unplaced)
    picture = framed(["".join(row) for row in grid], content.bounds, content.labels)
    return [Paragraph(content.title, STRONG), picture, *(Paragraph(note, QUIET) for note in notes)]


def spaces_text(contents: list[Space], width: int) -> Page:
    return [part for content in contents for part in [*space_text(content, width), Paragraph("")]][
        :-1
    ]


def draw_space(figure: "Figure", axes: Any, content: Space, first_line: int) -> None:
    bounds = content.bounds
    if content.shading is not None:
        low, high = content.shading_range
        image = axes.imshow(
            content.shading.T,
            cmap="Greys",
            vmin=low,
            vmax=high,
            alpha=0.45,
            extent=bounds.ravel(),
            origin="lower",
            aspect="auto",
            interpolation="bilinear",
        )
        figure.colorbar(image, label=label(content.shading_label, 50))
    size = 70 if len(content.points) <= MOST_LABELLED else 20
    for index, kind in enumerate(sorted(set(content.classes))):
        points = content.points[np.array(content.classes) == kind]
        style = {
            "color": colour(index),
            "marker": marker(index),
            "edgecolors": "white",
            "linewidths": size / 100,
        }
        axes.scatter(*points.T, size, label=label(kind), zorder=3, **style)
    for index, line in enumerate(content.lines, first_line):
        draw_line(axes, line, bounds, index)
    axes.set(xlim=bounds[0], ylim=bounds[1], title=label(content.title, 50))
    axes.set(xlabel=label(content.labels[0]), ylabel=label(content.labels[1]))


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


def label_points(axes: Any, content: Space) -> None:
    """Points that coincide share a label. A label that has no free place is left out."""
    from matplotlib.transforms import Bbox

    groups: list[tuple[Any, Any, list[str]]] = []
    for point, pixel, name in zip(
        content.points, axes.transData.transform(content.points), content.names, strict=True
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


def spaces_figure(contents: list[Space]) -> "Figure":
    figure = new_figure(1.6 + 4.4 * len(contents), 5.4)
    panels = figure.subplots(1, len(contents), squeeze=False)[0]
    for index, (axes, content) in enumerate(zip(panels, contents, strict=True)):
        draw_space(figure, axes, content, sum(len(each.lines) for each in contents[:index]))
    add_legend(figure, *panels)
    figure.draw_without_rendering()  # labels are placed in pixels, so the layout must be final
    figure.set_layout_engine("none")
    for axes, content in zip(panels, contents, strict=True):
        if len(content.names) <= MOST_LABELLED:
            label_points(axes, content)
    return figure


def space_figure(content: Space) -> "Figure":
    return spaces_figure([content])
