"""The diagram of a net that settles, or whose units have positions. Each layer is a *pool*."""

from typing import TYPE_CHECKING, Any

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.errors import counted
from pdpsim.display.links import Bundle, Link, bundles_of, shared_weight_text, strongest_links
from pdpsim.display.plots.diagram import (
    ALONG,
    BAND_COLOUR,
    MOST_NUMBERED_WEIGHTS,
    MOST_THICK_LINKS,
    Diagram,
    Line,
    add_key,
    bowed,
    draw_lines,
    greys,
    left_out_notes,
    number_links,
    write_in_circle,
    write_in_unit,
)
from pdpsim.display.plots.figures import new_figure
from pdpsim.display.plots.pool_layout import (
    BOXES,
    CAPTION_HEIGHT,
    CELLS,
    CIRCLES,
    Pool,
    lay_out_pools,
)
from pdpsim.display.plots.style import DARK_GREY, NEGATIVE, POSITIVE, label
from pdpsim.display.positions import has_positions

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Pools = dict[str, Pool]

# Lengths are in inches.
SIDE_MARGIN = 0.55
LEAST_WIDTH = 5.5
KEY_HEIGHT = 1.5
LEAST_NAMED_RADIUS = 0.2
LOOP_RADIUS = 0.13
BOWS = (0, 0.07, -0.07, 0.14, -0.14, 0.22, -0.22)  # shares of a link's length, best first
MOST_AVOIDED_UNITS = 200

MOST_UNFADED_LINKS = 60  # among more, those of inactive units are faint
ACTIVE = 0.1
PALE, FAINT = 0.4, 0.12  # opacities
MOST_ARROWS = 150
MOST_NAMED_ACTIVE = 3  # below the name of a pool whose units are too small for their own


def pools_figure(diagram: Diagram) -> "Figure":
    """Draw each layer as a pool of units, with the links within it and between the pools."""
    run = diagram.run
    pools = lay_out_pools(run.model)
    bundles = bundles_of(run.model, run.progress.weights)
    marked = {each.sender: weight for each in bundles if (weight := each.shared_weight)}
    bundles = [each for each in bundles if not each.shared_weight]
    too_small = [each for each in bundles if CELLS in forms_of(each, pools)]
    links, incomplete = strongest_links(
        [each for each in bundles if CELLS not in forms_of(each, pools)]
    )
    lines = [(path_of(link, pools), link.weight) for link in links]

    corners = np.vstack([*(pool.corners for pool in pools.values()), *(path for path, _ in lines)])
    left, bottom = corners.min(axis=0) - [SIDE_MARGIN, 0.4]
    right, top = corners.max(axis=0) + [SIDE_MARGIN, CAPTION_HEIGHT]
    figure = new_figure(max(LEAST_WIDTH, right - left + 0.5), top - bottom + KEY_HEIGHT)
    axes = figure.subplots()
    axes.set(title=diagram.title, xlim=(left, right), ylim=(bottom, top), aspect="equal")
    axes.set_axis_off()

    for bundle in too_small + incomplete:
        draw_band(axes, bundle, pools)
    are_circles = all(pool.form == CIRCLES for pool in pools.values())
    # A link ends at the edge of a box, so one that crosses a box is seen not to belong to it.
    draw_lines(axes, lines, opacities_of(diagram, links), zorder=2 if are_circles else 5)
    one_way = [line for line, link in zip(lines, links, strict=True) if not link.is_mutual]
    if len(one_way) <= MOST_ARROWS:
        draw_arrowheads(axes, one_way)
    for name, pool in pools.items():
        draw_units(axes, diagram, pool)
        draw_caption(axes, diagram, pool, marked.get(name))

    notes = diagram.unit_notes(has_numbers=any(map(has_room_for_names, pools.values())))
    notes += direction_notes(links, pools)
    notes += left_out_notes(len(links), sum(each.link_count for each in bundles))
    add_key(figure, notes, has_lines=bool(lines))
    if len(lines) <= MOST_NUMBERED_WEIGHTS:
        number_links(figure, axes, lines, np.vstack([pool.centres for pool in pools.values()]))
    return figure


def has_room_for_names(pool: Pool) -> bool:
    return pool.form == BOXES or (pool.form == CIRCLES and pool.reach[0] >= LEAST_NAMED_RADIUS)


def forms_of(bundle: Bundle, pools: Pools) -> tuple[str, str]:
    return pools[bundle.sender].form, pools[bundle.receiver].form


def direction_notes(links: list[Link], pools: Pools) -> list[str]:
    """Return what a reader must be told of the way that the links go."""
    one_way = [link for link in links if not link.is_mutual]
    if not one_way:
        return ["Each link acts both ways."] if links else []
    if len(one_way) <= MOST_ARROWS:
        return ["A link with no arrow acts both ways."] if len(one_way) < len(links) else []
    if all(pool.form == CIRCLES for pool in pools.values()):
        return ["Many links act in only one direction."]
    return ["A straight link goes to the right, or both ways. A bowed one goes back."]


def path_of(link: Link, pools: Pools) -> Floats:
    """Return the (x, y) points of a link, from its sender to its receiver."""
    (sender, i), (receiver, j) = link.sender, link.receiver
    start, end = pools[sender].centres[i], pools[receiver].centres[j]
    across = pools[sender].reach * [1, 0]
    if (start == end).all():
        angles = np.pi * (2 * ALONG - 1)
        loop = LOOP_RADIUS * np.hstack([0.7 + np.cos(angles), 0.6 * np.sin(angles)])
        return start + across + loop
    if pools[sender].form == CIRCLES:
        return clear_path(start, end, link.is_mutual, pools)
    if np.isclose(start[0], end[0]):  # within a column: up on the left, and down on the right
        side = -1 if start[1] < end[1] and not link.is_mutual else 1
        bow = side * min(0.12 + 0.15 * abs(end[1] - start[1]), 0.5)
        return bowed(start + side * across, end + side * across, np.array([bow, 0]))
    if start[0] < end[0]:
        return bowed(start + across, end - across, np.zeros(2))
    return bowed(start - across, end + across, np.array([0, 0 if link.is_mutual else -0.25]))


def clear_path(start: Floats, end: Floats, is_mutual: bool, pools: Pools) -> Floats:
    """Return the least bowed path between two circles that passes through no other.

    A link in one direction always bows to its left, to clear any that comes back.
    """
    leftwards = np.array([start[1] - end[1], end[0] - start[0]])
    paths = [bowed(start, end, bow * leftwards) for bow in BOWS if is_mutual or bow > 0]
    centres = np.vstack([pool.centres for pool in pools.values()])
    if len(centres) > MOST_AVOIDED_UNITS:
        return paths[0]
    others = centres[(centres != start).any(axis=1) & (centres != end).any(axis=1)]
    radius = next(iter(pools.values())).reach[0]
    for path in paths:
        if (np.linalg.norm(path[:, None] - others, axis=2) > 1.2 * radius).all():
            return path
    return paths[0]


def opacities_of(diagram: Diagram, links: list[Link]) -> list[float]:
    """Return how strongly each link is drawn, so that those among the active units stand out."""
    acts = diagram.acts
    if acts is None or len(links) <= MOST_UNFADED_LINKS:
        # Where units have positions, it is the positive links that give the net its shape.
        pales_negatives = has_positions(diagram.run.model) and len(links) > MOST_NUMBERED_WEIGHTS
        return [PALE if pales_negatives and link.weight < 0 else 1.0 for link in links]
    opacities = []
    for link in links:
        are_active = [acts[layer][unit] > ACTIVE for layer, unit in (link.sender, link.receiver)]
        opacities.append(1.0 if all(are_active) else FAINT)
    return opacities


def draw_arrowheads(axes: Any, lines: list[Line]) -> None:
    """Put an arrowhead on each line, near its receiver."""
    for path, weight in lines:
        place = len(path) * 4 // 5
        arrow = {
            "arrowstyle": "-|>",
            "color": POSITIVE if weight > 0 else NEGATIVE,
            "linewidth": 0.5,
            "shrinkA": 0,
            "shrinkB": 0,
            "mutation_scale": 14 if len(lines) <= MOST_THICK_LINKS else 8,
        }
        axes.annotate("", path[place], path[place - 1], arrowprops=arrow, zorder=5)


def draw_band(axes: Any, bundle: Bundle, pools: Pools) -> None:
    """Draw one broad line for many links, with an arrow at each end that they go to."""
    sender, receiver = pools[bundle.sender], pools[bundle.receiver]
    half_widths = [np.array([np.ptp(pool.corners[:, 0]) / 2, 0]) for pool in (sender, receiver)]
    start, end = sender.middle + half_widths[0], receiver.middle + half_widths[1]
    if sender is receiver:  # a loop below the pool, which is clear of its other bands
        below = np.array([sender.middle[0], sender.corners[0, 1]])
        start, end, bend = below - [0.3, 0], below + [0.3, 0], 1.1
    elif np.isclose(sender.middle[0], receiver.middle[0]):
        bend = 0.7 / (end[1] - start[1])
    elif sender.middle[0] < receiver.middle[0]:
        end, bend = end - 2 * half_widths[1], 0
    else:
        start, end, bend = start - 2 * half_widths[0] - [0, 0.25], end - [0, 0.25], 0
    arrow = {
        "arrowstyle": "<|-|>" if bundle.is_mutual else "-|>",
        "connectionstyle": f"arc3,rad={bend}",
        "color": "#b5b5b5",
        "linewidth": 4,
        "mutation_scale": 22,
    }
    axes.annotate("", end, start, arrowprops=arrow, zorder=1)


def draw_units(axes: Any, diagram: Diagram, pool: Pool) -> None:
    """Draw a pool's units, shaded, with their names if there is room."""
    from matplotlib.collections import PatchCollection
    from matplotlib.patches import Circle, Rectangle

    darkness = diagram.darkness(pool.layer)
    if pool.form == CIRCLES:
        shapes: list[Any] = [Circle(centre, pool.reach[0]) for centre in pool.centres]
    else:
        shapes = [Rectangle(centre - pool.reach, *2 * pool.reach) for centre in pool.centres]
        corner, far_corner = pool.corners
        frame = Rectangle(corner, *(far_corner - corner), fc=BAND_COLOUR, ec="none", zorder=1)
        axes.add_patch(frame)
    edge: dict[str, Any] = {"edgecolors": "#999999", "linewidths": 0.3}
    if pool.form != CELLS:
        edge = {"edgecolors": "black", "linewidths": 0.7}
    axes.add_collection(PatchCollection(shapes, facecolors=greys(darkness), zorder=3, **edge))
    names = diagram.run.model.unit_names[pool.layer.name]
    for index, centre in enumerate(pool.centres):
        if pool.form == BOXES:
            text = f"{label(names[index], 11)}  {diagram.number_of(pool.layer, index)}".strip()
            write_in_unit(axes, centre, text, darkness[index], 7.5)
        elif has_room_for_names(pool):
            write_in_circle(axes, diagram, pool.layer, index, centre)


def draw_caption(axes: Any, diagram: Diagram, pool: Pool, shared_weight: float | None) -> None:
    """Name a pool above its frame. One mark says how all its units act on one another."""
    layer = pool.layer
    name = label(layer.name, 16)
    if pool.form == CELLS:
        name += f" ({counted(layer.size, 'unit')})"
    lines = [(name, "black", 9.0)]
    if layer.copy:
        lines.append((f"a copy of {label(layer.copy, 12)}", DARK_GREY, 7.5))
    if shared_weight:
        colour = POSITIVE if shared_weight > 0 else NEGATIVE
        lines.append((f"↻ {shared_weight_text(shared_weight)}", colour, 7.5))
    if active := most_active_text(diagram, pool):
        lines.append((active, DARK_GREY, 7.5))
    top = pool.middle[0], pool.corners[1, 1]
    for row, (text, colour, size) in enumerate(reversed(lines)):
        style = {"ha": "center", "va": "bottom", "color": colour, "fontsize": size, "zorder": 6}
        backing = {"facecolor": "white", "edgecolor": "none", "pad": 0, "alpha": 0.8}
        axes.annotate(
            text, top, (0, 2 + 10.5 * row), textcoords="offset points", bbox=backing, **style
        )


def most_active_text(diagram: Diagram, pool: Pool) -> str:
    """Name the most active units of a grid, unless one that is left out would be as active."""
    if diagram.acts is None or pool.form != CELLS or pool.layer.shape:
        return ""
    acts = diagram.acts[pool.layer.name]
    order = np.argsort(-acts, kind="stable")
    least = acts[order[MOST_NAMED_ACTIVE:]].max(initial=ACTIVE)
    names = diagram.run.model.unit_names[pool.layer.name]
    named = [f"{label(names[k], 8)} {acts[k]:.2f}" for k in order if acts[k] > least]
    return ", ".join(named)
