"""Drawing a plane of patterns, in characters and in a figure."""

from typing import TYPE_CHECKING, Any

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.notation import visible
from pdpsim.display.page import QUIET, STRONG, Page, Paragraph
from pdpsim.display.plots.characters import (
    Grid,
    blank_grid,
    framed,
    grid_columns,
    mark_point,
    shaded_grid,
)
from pdpsim.display.plots.figures import new_figure
from pdpsim.display.plots.spaces import Line, Space
from pdpsim.display.plots.style import add_legend, colour, label, marker

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MARKS = "ox+*#@%&=~"  # one for each class
TEXT_ROWS = 17
MOST_LABELLED_IN_TEXT = 40
MOST_LABELLED = 64
MOST_NAMES_IN_A_LABEL = 3
MARKER_PIXELS = 7  # a marker's reach from its centre; points that are nearer share a label
POINTS_PER_INCH = 72
DASHES = ("-", "--", "-.", ":")
# These are the places where a label may go, in typographic points from its marker, best first.
OFFSETS = [
    (reach * x, reach * y)
    for reach in (7, 18)
    for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1))
]

Spot = tuple[int, int]  # a row and a column of a grid


def space_text(space: Space, width: int) -> Page:
    """Draw a space in characters, with a mark for each class and, if they are few, the names."""
    columns = grid_columns(width)
    notes = []
    if space.shading is None:
        grid = blank_grid(columns, TEXT_ROWS)
    else:
        low, high = space.shading_range
        grid = shaded_grid((space.shading - low) / (high - low), columns, TEXT_ROWS)
        notes.append(
            f"Shading is the {space.shading_label}: blank at {low:.3g}, darkest at {high:.3g}."
        )
    marks = dict(zip(sorted(set(space.classes)), MARKS, strict=False))
    if len(marks) > 1:
        notes.append(", ".join(f"{mark} {name}" for name, mark in marks.items()) + ".")
    names_by_spot: dict[Spot, list[str]] = {}
    for point, name, its_class in zip(space.points, space.names, space.classes, strict=True):
        spot = mark_point(grid, space.bounds, point, marks[its_class])
        names_by_spot.setdefault(spot, []).append(name)
    if len(space.names) <= MOST_LABELLED_IN_TEXT:
        left_out = write_labels(grid, names_by_spot)
        if left_out:
            notes.append(f"{left_out} labels had no room: --out draws a figure.")
    picture = framed(["".join(row) for row in grid], space.bounds, space.labels)
    return [Paragraph(space.title, STRONG), picture, *(Paragraph(note, QUIET) for note in notes)]


def write_labels(grid: Grid, names_by_spot: dict[Spot, list[str]]) -> int:
    """Write the names beside their marks, and return how many labels had no room."""
    taken = set(names_by_spot)
    left_out = 0
    for spot, names in names_by_spot.items():
        text = f" {visible(','.join(names))[:24]} "
        spots = free_spots(grid, taken, spot, len(text))
        if not spots:
            left_out += 1
            continue
        taken.update(spots)
        for (row, column), letter in zip(spots, text, strict=True):
            grid[row][column] = letter
    return left_out


def free_spots(grid: Grid, taken: set[Spot], mark: Spot, length: int) -> list[Spot]:
    """Return `length` free spots in a row beside a mark, or an empty list if there are none."""
    row, column = mark
    right = (row, column + 1)
    left = (row, column - length)
    above = (row - 1, column - 1)
    below = (row + 1, column - 1)
    for label_row, start in (right, left, above, below):
        is_inside = 0 <= label_row < len(grid) and 0 <= start <= len(grid[0]) - length
        spots = [(label_row, start + k) for k in range(length)]
        if is_inside and taken.isdisjoint(spots):
            return spots
    return []


def spaces_text(spaces: list[Space], width: int) -> Page:
    """Draw the spaces one below another, with a blank line between them."""
    page: Page = []
    for space in spaces:
        if page:
            page.append(Paragraph(""))
        page += space_text(space, width)
    return page


def draw_space(figure: "Figure", axes: Any, space: Space, lines_before: int) -> None:
    """Draw a space's shading, points and lines, but not the names of its points.

    `lines_before` counts the lines in earlier panels, so that these get other colours and dashes.
    """
    bounds = space.bounds
    if space.shading is not None:
        low, high = space.shading_range
        image = axes.imshow(
            space.shading.T,
            cmap="Greys",
            vmin=low,
            vmax=high,
            alpha=0.45,
            extent=bounds.ravel(),
            origin="lower",
            aspect="auto",
            interpolation="bilinear",
        )
        figure.colorbar(image, label=label(space.shading_label, 50))
    area = 70 if len(space.points) <= MOST_LABELLED else 20
    for index, name in enumerate(sorted(set(space.classes))):
        x, y = space.points[np.array(space.classes) == name].T
        axes.scatter(
            x,
            y,
            area,
            label=label(name),
            zorder=3,
            color=colour(index),
            marker=marker(index),
            edgecolors="white",
            linewidths=area / 100,
        )
    for index, line in enumerate(space.lines, lines_before):
        draw_line(axes, line, bounds, index)
    axes.set(xlim=bounds[0], ylim=bounds[1], title=label(space.title, 50))
    axes.set(xlabel=label(space.labels[0]), ylabel=label(space.labels[1]))


def draw_line(axes: Any, line: Line, bounds: Floats, index: int) -> None:
    """Draw a unit's line, with an arrow towards the side where its net input is positive."""
    shade = colour(2 + index % 6)  # the first two colours are left for the classes
    points = points_on(line, bounds)
    dash = DASHES[index % len(DASHES)]
    axes.plot(*points.T, dash, color=shade, label=f"{label(line.label)}: net = 0")
    low, high = bounds.T
    inside = points[((points > low) & (points < high)).all(axis=1)]
    if len(inside):
        # The axes may differ in scale, and the arrow must look square to the line on the page.
        extent = np.ptp(bounds, axis=1)
        uphill = np.array([line.a, line.b]) / max(abs(line.a), abs(line.b)) * extent
        step = 0.07 * extent * uphill / np.hypot(*uphill)
        foot = inside[len(inside) // 2]
        axes.annotate("", foot + step, foot, arrowprops={"arrowstyle": "->", "color": shade})


def points_on(line: Line, bounds: Floats) -> Floats:
    """Return (x, y) points along a line: from bottom to top if it is steep, else left to right."""
    count = 41
    (left, right), (bottom, top) = bounds
    if abs(line.a) > abs(line.b):
        y = np.linspace(bottom, top, count)
        x = -(line.c + line.b * y) / line.a
    else:
        x = np.linspace(left, right, count)
        y = -(line.c + line.a * x) / line.b
    return np.column_stack((x, y))


def coinciding_points(axes: Any, space: Space) -> list[tuple[Floats, Floats, list[str]]]:
    """Group the points that overlap. A group is its first point, that one's pixel, and names."""
    groups: list[tuple[Floats, Floats, list[str]]] = []
    pixels = axes.transData.transform(space.points)
    for point, pixel, name in zip(space.points, pixels, space.names, strict=True):
        for _, group_pixel, names in groups:
            if np.hypot(*(group_pixel - pixel)) < MARKER_PIXELS:
                names.append(name)
                break
        else:
            groups.append((point, pixel, [name]))
    return groups


def label_points(axes: Any, space: Space) -> None:
    """Name the points. Those that coincide share a label, and a label with no room is left out."""
    from matplotlib.transforms import Bbox

    groups = coinciding_points(axes, space)
    taken = [Bbox([pixel - MARKER_PIXELS, pixel + MARKER_PIXELS]) for _, pixel, _ in groups]
    pixels_per_point = axes.figure.dpi / POINTS_PER_INCH
    for point, pixel, names in groups:
        if len(names) <= MOST_NAMES_IN_A_LABEL:
            text = label(", ".join(names), 32)
        else:
            text = label(f"{names[0]} and {len(names) - 1} more", 32)
        note = axes.annotate(
            text, point, (0, 0), textcoords="offset points", fontsize=9, ha="center", va="center"
        )
        half_size = note.get_window_extent().size / 2
        for offset in OFFSETS:
            shift = np.array(offset) * pixels_per_point + np.sign(offset) * half_size
            box = Bbox([pixel + shift - half_size, pixel + shift + half_size])
            is_inside = all(axes.bbox.contains(*corner) for corner in box.corners())
            if is_inside and not box.count_overlaps(taken):
                note.set_position(shift / pixels_per_point)
                taken.append(box)
                break
        else:
            note.remove()


def spaces_figure(spaces: list[Space]) -> "Figure":
    """Draw the spaces side by side, with one legend for all."""
    figure = new_figure(1.6 + 4.4 * len(spaces), 5.4)
    panels = figure.subplots(1, len(spaces), squeeze=False)[0]
    lines_before = 0
    for axes, space in zip(panels, spaces, strict=True):
        draw_space(figure, axes, space, lines_before)
        lines_before += len(space.lines)
    add_legend(figure, *panels)
    figure.draw_without_rendering()  # labels are placed in pixels, so the layout must be final
    figure.set_layout_engine("none")
    for axes, space in zip(panels, spaces, strict=True):
        if len(space.names) <= MOST_LABELLED:
            label_points(axes, space)
    return figure


def space_figure(space: Space) -> "Figure":
    return spaces_figure([space])
