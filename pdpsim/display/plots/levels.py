"""The diagram of a feedforward net: each layer is a row, and the inputs are at the bottom.

x runs from 0 to 1. y is a layer's level, which is a whole number and is 0 for the inputs.
"""

from typing import TYPE_CHECKING, Any

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base.array_types import Floats
from pdpsim.display.links import bundles_of, strongest_links
from pdpsim.display.plots.diagram import (
    BAND_COLOUR,
    MOST_NUMBERED_WEIGHTS,
    Diagram,
    add_key,
    bowed,
    draw_lines,
    greys,
    layer_levels,
    left_out_notes,
    number_links,
    write_in_circle,
)
from pdpsim.display.plots.figures import new_figure
from pdpsim.display.plots.style import DARK_GREY, label, spaced_out
from pdpsim.display.positions import Positions
from pdpsim.engine import CONTEXT
from pdpsim.model.model import Model

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_LARGE_UNITS = 12  # on one level; with more, the units are too small to hold their names
MOST_NAMES_ACROSS = 50
BOWS = (0, 0.07, -0.07, 0.14, -0.14)  # how far a link may be moved sideways, best first
CLEARANCE = 0.075  # from the centre of a unit that it passes
LONGEST_NAME = 14
POINTS_PER_CHARACTER = 4  # of a name beside a unit
LARGE_UNIT_AREA = 1500  # in square points


def levels_figure(diagram: Diagram) -> "Figure":
    """Draw the net with its inputs at the bottom, and a line for each link."""
    run = diagram.run
    positions = unit_positions(run.model)
    units = np.vstack(list(positions.values()))
    levels = units[:, 1]
    top = levels.max()
    widest = int(np.bincount(levels.astype(int)).max())  # the most units on any one level
    figure = new_figure(min(10, max(6, 1.5 + 0.9 * widest)), min(12, 1.9 + 1.8 * top))
    axes = figure.subplots()
    axes.set(
        title=diagram.title,
        xlim=(-0.03, 1.03),
        ylim=(-0.3, top + 0.3),
        xticks=[],
        xlabel="each layer's units, in order",
        ylabel="activation flows upwards",
    )
    axes.spines[:].set_visible(False)

    bundles = bundles_of(run.model, run.progress.weights)
    links, incomplete = strongest_links(bundles)
    for bundle in incomplete:
        corners = [*positions[bundle.sender][[0, -1]], *positions[bundle.receiver][[-1, 0]]]
        axes.fill(*np.transpose(corners), color=BAND_COLOUR, zorder=0)
    lines = []
    for link in links:
        start, end = (positions[layer][unit] for layer, unit in (link.sender, link.receiver))
        lines.append((path_past(units, start, end), link.weight))
    draw_lines(axes, lines)
    draw_units(axes, diagram, positions, widest)
    name_levels(axes, run, positions)

    notes = diagram.unit_notes(has_numbers=widest <= MOST_LARGE_UNITS)
    if run.model.spec.having(CONTEXT):
        notes.append("A dotted arrow copies a whole layer.")
    if has_link_of_weight_0(run):
        notes.append("A weight of 0 is not drawn.")
    notes += left_out_notes(len(links), sum(each.link_count for each in bundles))
    add_key(figure, notes, has_lines=bool(lines))
    if len(lines) <= MOST_NUMBERED_WEIGHTS:
        number_links(figure, axes, lines, units)
    return figure


def path_past(units: Floats, start: Floats, end: Floats) -> Floats:
    """Return the path of a link, which bows round any units on the levels that it skips."""
    between = units[(start[1] < units[:, 1]) & (units[:, 1] < end[1])]
    for bow in BOWS:
        path = bowed(start, end, np.array([bow, 0]))
        passing_at = np.interp(between[:, 1], path[:, 1], path[:, 0])
        if (abs(passing_at - between[:, 0]) > CLEARANCE).all():
            return path
    return bowed(start, end, np.zeros(2))


def has_link_of_weight_0(run: Run) -> bool:
    """True if a link between two units exists, but has a weight of 0."""
    is_zero = run.model.exists & (run.progress.weights == 0)
    return any(is_zero[block.span].any() for block in run.model.network.blocks if block.sender)


def unit_positions(model: Model) -> Positions:
    """Spread the units of each level evenly across it, with a gap of one between layers."""
    levels = layer_levels(model)
    positions = {}
    for level in set(levels.values()):
        layers = [layer for name, layer in model.spec.layers.items() if levels[name] == level]
        slots = sum(layer.size for layer in layers) + len(layers) - 1
        first_slot = 0
        for layer in layers:
            x = (first_slot + np.arange(layer.size) + 0.5) / slots
            y = np.full(layer.size, float(level))
            positions[layer.name] = np.column_stack([x, y])
            first_slot += layer.size + 1
    return positions


def draw_units(axes: Any, diagram: Diagram, positions: Positions, widest: int) -> None:
    """Draw each unit as a named circle. `widest` is the most units that any one level has."""
    model = diagram.run.model
    are_large = widest <= MOST_LARGE_UNITS
    area = LARGE_UNIT_AREA if are_large else min(200, (450 / widest) ** 2)
    for name, layer in model.spec.layers.items():
        points = positions[name]
        darkness = diagram.darkness(layer)
        axes.scatter(*points.T, area, greys(darkness), edgecolors="black", linewidths=0.8, zorder=3)
        if are_large:
            for index, point in enumerate(points):
                write_in_circle(axes, diagram, layer, index, point)
        else:
            name_beside(axes, model.unit_names[name], points, darkness, widest)
        if layer.copy:
            draw_copy_arrow(axes, positions[layer.copy][-1], points[-1], area)


def name_beside(axes: Any, names: list[str], points: Floats, darkness: Floats, widest: int) -> None:
    """Write names beside units that are too small to hold them. If crowded, name the darkest."""
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.5, "alpha": 0.8}
    if points[0, 1] == 0:  # the names hang down, and the axis's label must clear them
        room = POINTS_PER_CHARACTER * min(LONGEST_NAME, max(map(len, names)))
        axes.xaxis.labelpad = max(axes.xaxis.labelpad, room - 20)
    for index in spaced_out(darkness, 1 + widest // MOST_NAMES_ACROSS):
        name, point = names[index], points[index]
        is_lowest = point[1] == 0
        axes.annotate(
            label(name, LONGEST_NAME),
            point,
            (0, -9 if is_lowest else 9),
            textcoords="offset points",
            rotation=90,
            ha="center",
            va="top" if is_lowest else "bottom",
            fontsize=7,
            bbox=backing,
            zorder=4,
        )


def draw_copy_arrow(axes: Any, start: Floats, end: Floats, unit_area: float) -> None:
    """Draw a dotted arrow from a layer to its copy, stopping short of the unit at each end."""
    gap = unit_area**0.5 / 2 + 2
    arrow = {
        "arrowstyle": "-|>",
        "linestyle": ":",
        "color": DARK_GREY,
        "connectionstyle": "arc3,rad=-0.5",
        "shrinkA": gap,
        "shrinkB": gap,
    }
    axes.annotate("", end, start, arrowprops=arrow)


def name_levels(axes: Any, run: Run, positions: Positions) -> None:
    """Label the y axis with the name and the size of each layer, at that layer's level."""
    captions: dict[float, list[str]] = {}
    for name, layer in run.model.spec.layers.items():
        caption = f"{label(name, 16)} ({layer.size})"
        if layer.copy:
            caption += f",\ncopy of {label(layer.copy, 12)}"
        level = positions[name][0, 1]
        captions.setdefault(level, []).append(caption)
    axes.set_yticks(list(captions), ["\n".join(texts) for texts in captions.values()])
    axes.tick_params(length=0)
