"""`plot network`: a diagram of the units, weights and biases, or each unit's equation."""

from typing import TYPE_CHECKING, Any

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base.array_types import Floats
from pdpsim.display.page import QUIET, Page, Paragraph
from pdpsim.display.plots.figures import new_figure
from pdpsim.display.plots.kind import Kind
from pdpsim.display.plots.network_layout import (
    Link,
    Positions,
    drawable_links,
    is_symmetric,
    strongest_links,
    unit_positions,
)
from pdpsim.display.plots.style import DARK_GREY, NEGATIVE, POSITIVE, label
from pdpsim.display.plots.weights import hinton_text, with_finite_weights
from pdpsim.display.scaling import scaling_page
from pdpsim.display.weights import blocks_into, senders_and_sign
from pdpsim.engine import CONTEXT, HIDDEN, OUTPUT
from pdpsim.spec.schema import LayerSpec

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_EQUATION_WEIGHTS = 300
MOST_NUMBERED_WEIGHTS = 20
MOST_LARGE_UNITS = 12  # on one level; with more, the units are too small to hold their names
MOST_NAMES_ACROSS = 50
MOST_THICK_LINKS = 100
LARGE_UNIT_AREA = 1500  # in square points
LARGE_UNIT_PIXELS = 34  # how far such a unit reaches from its centre
# A weight's number may go at these shares of the way along its link, best first. The last is taken
# even if another link crosses it.
NUMBER_PLACES = (0.33, 0.67, 0.45, 0.25, 0.75, 0.55, 0.2, 0.8, 0.38, 0.62, 0.29)
BOWED_NOTE = "Bowed links go down; or across, from the left if they are above."


def as_text(run: Run, width: int) -> Page:
    """Write each unit's equation, or draw a Hinton diagram if the net has too many weights."""
    model = run.model
    if len(run.progress.weights) > MOST_EQUATION_WEIGHTS:
        return hinton_text(run, width)
    page: Page = []
    for layer in model.spec.having(HIDDEN, OUTPUT):
        for row, unit in enumerate(model.unit_names[layer.name]):
            if layer in model.spec.map_layers:
                place = place_text(run, layer.name, row)
                page.append(
                    Paragraph(f"{unit} is at {place}, and wins if it is nearest to the input")
                )
                continue
            net = net_input_text(run, layer.name, row)
            if layer.temperature != 1:
                net = f"({net}) / {layer.temperature:g}"
            page.append(Paragraph(f"{unit} = {layer.activation}({net})"))
    return [*page, *scaling_page(model), Paragraph("Add --out FILE.png for a diagram.", QUIET)]


def net_input_text(run: Run, layer: str, row: int) -> str:
    """Return the net input of one of a layer's units as a sum, such as "2 i1 - 0.5 i2 + 1"."""
    terms = []
    for block in blocks_into(run.model, layer):
        senders, _ = senders_and_sign(run.model, block)
        weights = block.of(run.progress.weights)[row]
        links_exist = block.of(run.model.exists)[row]
        for sender, weight, exists in zip(senders, weights, links_exist, strict=True):
            if exists:
                term = f"{'-' if weight < 0 else '+'} {abs(weight):.3g}"
                terms.append(f"{term} {sender}" if block.sender else term)
    return " ".join(terms).removeprefix("+ ") or "0"


def place_text(run: Run, layer: str, row: int) -> str:
    """Return where a unit of a map is among the inputs, such as "(4, 2)"."""
    weights = [block.of(run.progress.weights)[row] for block in run.model.network.into(layer)]
    return f"({', '.join(f'{weight:.3g}' for weight in np.hstack(weights))})"


def as_figure(run: Run) -> "Figure":
    """Draw the net with its inputs at the bottom, and a line for each link."""
    positions = unit_positions(run.model)
    units = np.vstack(list(positions.values()))
    levels = units[:, 1]
    top = levels.max()
    widest = int(np.bincount(levels.astype(int)).max())  # the most units on any one level
    figure = new_figure(min(10, max(6, 1.5 + 0.75 * widest)), min(12, 1.9 + 1.8 * top))
    axes = figure.subplots()
    axes.set(
        xlim=(-0.03, 1.03),
        ylim=(-0.3, top + 0.3),
        xticks=[],
        xlabel="each layer's units, in order",
        ylabel="activation flows upwards",
    )
    axes.spines[:].set_visible(False)
    links = strongest_links(run, positions)
    draw_links(axes, links)
    draw_units(axes, run, positions, widest)
    name_levels(axes, run, positions)
    add_key(figure, notes_on(run, positions, len(links), widest))
    if len(links) <= MOST_NUMBERED_WEIGHTS:
        number_links(figure, axes, links, units)
    return figure


def notes_on(run: Run, positions: Positions, links_drawn: int, widest: int) -> list[str]:
    """Return the sentences that a reader needs for this diagram."""
    model = run.model
    blocks = [block for block in model.network.blocks if block.sender]
    notes = []
    if widest <= MOST_LARGE_UNITS:
        notes.append("A unit shows its bias, or threshold θ.")
    if model.spec.having(CONTEXT):
        notes.append("A dotted arrow copies a whole layer.")
    if model.spec.settling:
        has_symmetry = any(is_symmetric(run, block) for block in blocks)
        notes.append("A symmetric link is drawn once." if has_symmetry else BOWED_NOTE)
    total = sum(int(drawable_links(run, positions, block).sum()) for block in blocks)
    if links_drawn < total:
        notes.append(f"The strongest {links_drawn:,} of {total:,} links.")
    return notes


def add_key(figure: "Figure", notes: list[str]) -> None:
    """Add a legend for the signs of the weights, with the notes above it."""
    from matplotlib.lines import Line2D

    keys = [
        Line2D([], [], color=POSITIVE, label="positive weight"),
        Line2D([], [], color=NEGATIVE, ls="--", label="negative weight"),
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=2, title="\n".join(notes) or None)


def draw_links(axes: Any, links: list[Link]) -> None:
    """Draw positive links solid and negative ones dashed, each thicker as its weight is larger."""
    from matplotlib.collections import LineCollection

    largest = max((abs(weight) for _, weight in links), default=0) or 1.0
    thickest = 4.0 if len(links) <= MOST_THICK_LINKS else 1.2
    positive = [(path, weight) for path, weight in links if weight >= 0]
    negative = [(path, weight) for path, weight in links if weight < 0]
    for chosen, shade, dash in ((positive, POSITIVE, "-"), (negative, NEGATIVE, "--")):
        paths = [path for path, _ in chosen]
        widths = [0.15 + thickest * abs(weight) / largest for _, weight in chosen]
        axes.add_collection(LineCollection(paths, colors=shade, linewidths=widths, linestyles=dash))


def draw_units(axes: Any, run: Run, positions: Positions, widest: int) -> None:
    """Draw each unit as a named circle. `widest` is the most units that any one level has."""
    are_large = widest <= MOST_LARGE_UNITS
    area = LARGE_UNIT_AREA if are_large else min(200, (450 / widest) ** 2)
    for name, layer in run.model.spec.layers.items():
        points = positions[name]
        face = "#e8e8e8" if layer.role == CONTEXT else "white"
        axes.scatter(*points.T, area, face, edgecolors="black", linewidths=0.8, zorder=3)
        if are_large:
            for index, (x, y) in enumerate(points):
                text = unit_text(run, layer, index)
                axes.text(x, y, text, ha="center", va="center", fontsize=8, zorder=4)
        else:
            name_beside(axes, run.model.unit_names[name], points, widest)
        if layer.copy:
            draw_copy_arrow(axes, positions[layer.copy][-1], points[-1], area)


def unit_text(run: Run, layer: LayerSpec, index: int) -> str:
    """Return a unit's name, with its bias or its threshold on a second line if it has one."""
    name = label(run.model.unit_names[layer.name][index], 7)
    if not layer.has_bias:
        return name
    bias = run.biases[layer.name][index]
    if layer.threshold is None:
        return f"{name}\n{bias:z.3g}"
    return f"{name}\nθ {-bias:z.3g}"


def name_beside(axes: Any, names: list[str], points: Floats, widest: int) -> None:
    """Write names beside units that are too small to hold them; if crowded, only every so many."""
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.5, "alpha": 0.8}
    step = 1 + widest // MOST_NAMES_ACROSS
    for name, point in zip(names[::step], points[::step], strict=True):
        is_lowest = point[1] == 0
        axes.annotate(
            label(name, 9),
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


def number_links(figure: "Figure", axes: Any, links: list[Link], units: Floats) -> None:
    """Write each weight at the first free place along its link, or not at all if none is free."""
    from matplotlib.path import Path
    from matplotlib.transforms import Bbox

    figure.draw_without_rendering()  # numbers are placed in pixels, so the layout must be final
    figure.set_layout_engine("none")
    to_pixels = axes.transData.transform
    taken = [
        Bbox([pixel - LARGE_UNIT_PIXELS, pixel + LARGE_UNIT_PIXELS]) for pixel in to_pixels(units)
    ]
    lines = [Path(to_pixels(path)) for path, _ in links]
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    style = {"ha": "center", "va": "center", "fontsize": 9, "bbox": backing, "zorder": 5}
    for index, (path, weight) in enumerate(links):
        other_lines = lines[:index] + lines[index + 1 :]
        text = axes.text(*path[0], f"{weight:z.3g}", **style)
        for share in NUMBER_PLACES:
            text.set_position(path[round(share * (len(path) - 1))])
            box = text.get_window_extent().padded(3)
            if box.count_overlaps(taken):
                continue
            is_crossed = any(line.intersects_bbox(box, filled=False) for line in other_lines)
            if not is_crossed or share == NUMBER_PLACES[-1]:
                taken.append(box)
                break
        else:
            text.remove()


PLOT = Kind("units, weights and biases", with_finite_weights, as_text, as_figure)
