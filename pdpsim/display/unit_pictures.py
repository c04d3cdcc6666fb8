"""Drawing a net's units in characters, at one moment: at their positions, or pool by pool."""

import math

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.notation import visible
from pdpsim.display.glances import bars, image_lines, is_strip, strip
from pdpsim.display.links import bundles_of, strongest_links
from pdpsim.display.positions import Positions, given_positions, has_positions
from pdpsim.engine import HIDDEN, OUTPUT
from pdpsim.model.model import Model
from pdpsim.spec.schema import LayerSpec

# Widths are in characters, each of which is about twice as tall as it is wide.
LAYER_WIDTH = 10
NAME_WIDTH = 9
BAR_WIDTH = 5
PLACED_NAME_WIDTH = 5
MOST_NAMED_UNITS = 60  # at their positions
MOST_PLACED_LINKS = 60
MOST_PLACED_ROWS = 16


def units_lines(
    model: Model, weights: Floats, acts: dict[str, Floats] | None, width: int, height: int
) -> list[str]:
    """Draw the units, within about this many columns and lines. Only positions need no `acts`."""
    if has_positions(model):
        return placed_lines(model, weights, acts, width, min(height - 2, MOST_PLACED_ROWS))
    assert acts is not None
    layers = model.spec.having(HIDDEN, OUTPUT)
    drawn = {layer.name: pool_lines(model, layer, acts[layer.name], width) for layer in layers}
    # The longest pools are cut to their most active units, until all fit.
    most_lines = max(map(len, drawn.values()))
    while most_lines > 1 and sum(min(len(each), most_lines) for each in drawn.values()) > height:
        most_lines -= 1
    lines = []
    for layer in layers:
        pool = drawn[layer.name]
        if len(pool) > most_lines and not is_strip(model, layer):
            pool = pool_lines(model, layer, acts[layer.name], width, most_lines)
        margins = [layer.name[:LAYER_WIDTH], *[""] * len(pool)]
        lines += [
            f"{margin:{LAYER_WIDTH}} {line}" for margin, line in zip(margins, pool, strict=False)
        ]
    return lines


def pool_lines(
    model: Model, layer: LayerSpec, acts: Floats, width: int, most_lines: int | None = None
) -> list[str]:
    """Draw a layer as an image, as a strip of shades, or as names with bars.

    With `most_lines`, only the most active units are named, and none that ties with one left out.
    """
    room = max(1, width - LAYER_WIDTH - 1)
    if layer.shape:
        return image_lines([""], [strip(layer, acts)], layer.shape[1], room)[1:]
    if is_strip(model, layer):
        units = list(strip(layer, acts))
    else:
        names = [name[:NAME_WIDTH] for name in model.unit_names[layer.name]]
        pairs = zip(names, bars(layer, acts, BAR_WIDTH), strict=True)
        units = [f"{name:>{NAME_WIDTH}} {bar:{BAR_WIDTH}} " for name, bar in pairs]
    across = max(1, room // len(units[0]))
    if most_lines:
        too_low = np.sort(acts)[-across * most_lines]  # one place is kept for the count of the rest
        shown = [units[index] for index in np.flatnonzero(acts > too_low)]
        units = [*shown, f"{len(units) - len(shown):>{NAME_WIDTH},} more"]
    return ["".join(units[start : start + across]) for start in range(0, len(units), across)]


def placed_lines(
    model: Model, weights: Floats, acts: dict[str, Floats] | None, width: int, height: int
) -> list[str]:
    """Draw each unit at its position, as a shade and a name, with dots along the positive links."""
    positions = given_positions(model)
    points = np.vstack(list(positions.values()))
    is_named = len(points) <= MOST_NAMED_UNITS
    spans = np.ptp(points, axis=0).clip(1e-9)
    scale = min((width - PLACED_NAME_WIDTH - 4) / spans[0], 2 * (height - 1) / spans[1])
    top_left = np.array([points[:, 0].min(), points[:, 1].max()])
    places = {name: (each - top_left) * [scale, -scale / 2] for name, each in positions.items()}
    for each in places.values():  # with units in even columns, the dots between them are even too
        each[:, 0] = 2 * (each[:, 0] // 2)
    grid = np.full((math.ceil(scale * spans[1] / 2) + 1, width), " ")

    dots = dots_of_links(model, weights, places)
    for column, row in dots:
        grid[row, column] = "."
    for name, layer in model.spec.layers.items():
        shades = "o" * layer.size if acts is None else strip(layer, acts[name]).replace("·", "o")
        for shade, unit, place in zip(shades, model.unit_names[name], places[name], strict=True):
            column, row = place.round().astype(int)
            text = "o " if shade == "o" else shade * 2
            if is_named:
                text += f"{visible(unit)[:PLACED_NAME_WIDTH]} "
            text = text[: width - column]
            grid[row, column : column + len(text)] = list(text)
    lines = ["".join(row).rstrip() for row in grid]
    while not lines[-1]:
        lines.pop()
    return [*lines, "", "Dots follow the positive links."] if dots else lines


def dots_of_links(model: Model, weights: Floats, places: Positions) -> list[tuple[int, int]]:
    """Return the (column, row) of each dot along the positive links.

    There are none if those are many, or if one would pass through a unit that it does not join.
    """
    links, _ = strongest_links(bundles_of(model, weights))
    positive = [link for link in links if link.weight > 0]
    if len(positive) > MOST_PLACED_LINKS:
        return []
    dots = []
    for link in positive:
        start, end = (places[layer][unit].round() for layer, unit in (link.sender, link.receiver))
        steps = int(max(abs(end - start) * [0.5, 1]))
        dots += [(round(x), round(y)) for x, y in np.linspace(start, end, steps + 1)[1:-1]]
    units = {(round(x), round(y)) for each in places.values() for x, y in each}
    return dots if units.isdisjoint(dots) else []
