"""Where the pools and the units go, in the diagram of a net that settles. Lengths are in inches."""

import math
from typing import NamedTuple

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.display.glances import is_strip
from pdpsim.display.plots.diagram import layer_levels
from pdpsim.display.positions import Positions, given_positions, has_positions
from pdpsim.engine import INPUT
from pdpsim.model.model import Model
from pdpsim.spec.schema import LayerSpec

# A pool's units are drawn in one of three forms.
CIRCLES = "circles"  # at their positions, or in a ring
BOXES = "boxes"  # in a list, each with its name
CELLS = "cells"  # in a grid, too small for names or for links

BOX_WIDTH, BOX_HEIGHT = 1.15, 0.17
LEAST_ROW_STEP, MOST_ROW_STEP = 0.21, 1.1
USUAL_COLUMN_HEIGHT = 3.0  # a small net's boxes are spread over it, so that its links can be read
MOST_ROWS = 48  # of boxes, in one column
LARGEST_CELL, GRID_WIDTH = 0.22, 1.5
COLUMN_STEP = 2.9
CAPTION_HEIGHT = 0.62  # above each pool
FRAME_MARGIN = 0.06
LARGEST_RADIUS = 0.27
MOST_RING_UNITS = 36
SHORTEST_SIDE, LONGEST_SIDE = 3.0, 10.0  # of a picture of circles
MOST_SPACED_UNITS = 1000  # the distances between more are not worked out


class Pool(NamedTuple):
    """A layer, as it is drawn."""

    layer: LayerSpec
    form: str
    centres: Floats  # (unit, 2)
    reach: Floats  # from a unit's centre to its edge: across, and up

    @property
    def corners(self) -> Floats:
        """The lower left and the upper right of its frame."""
        margin = self.reach + FRAME_MARGIN
        return np.array([self.centres.min(axis=0) - margin, self.centres.max(axis=0) + margin])

    @property
    def middle(self) -> Floats:
        return self.corners.mean(axis=0)

    def moved(self, x: float, top: float) -> "Pool":
        """Return the pool with the middle of the top of its frame at this place."""
        return self._replace(centres=self.centres + [x - self.middle[0], top - self.corners[1, 1]])


def lay_out_pools(model: Model) -> dict[str, Pool]:
    """Return each layer's pool: at its positions, in a ring if it is alone, or else in a column."""
    first, *others = model.spec.layers.values()
    if has_positions(model):
        return as_circles(model, given_positions(model))
    if not others and first.shape is None and first.size <= MOST_RING_UNITS:
        angles = 2 * np.pi * np.arange(first.size) / first.size
        return as_circles(
            model, {first.name: np.column_stack([np.sin(angles), np.cos(angles)]) / 2}
        )
    pools: dict[str, Pool] = {}
    for number, column in enumerate(columns_of(model)):
        pools |= stacked(unplaced_pools(model, column), number * COLUMN_STEP)
    return pools


def as_circles(model: Model, positions: Positions) -> dict[str, Pool]:
    """Return pools at these positions, enlarged until the circles have room for their names."""
    points = np.unique(np.vstack(list(positions.values())), axis=0)
    nearest = 1 / math.sqrt(len(points))
    if 1 < len(points) <= MOST_SPACED_UNITS:
        distances = np.linalg.norm(points[:, None] - points, axis=2)
        nearest = distances[distances > 0].min(initial=1)
    scale = np.clip(3 * LARGEST_RADIUS / nearest, SHORTEST_SIDE, LONGEST_SIDE)
    radius = np.clip(0.4 * scale * nearest, 0.02, LARGEST_RADIUS)
    return {
        name: Pool(layer, CIRCLES, scale * positions[name], np.array([radius, radius]))
        for name, layer in model.spec.layers.items()
    }


def columns_of(model: Model) -> list[list[LayerSpec]]:
    """Share the layers out among columns, from left to right.

    Any inputs come first. With none, the layer that is joined to most others goes in the middle.
    """
    layers = list(model.spec.layers.values())
    if model.spec.having(INPUT):
        levels = layer_levels(model)
        return [
            [layer for layer in layers if levels[layer.name] == level]
            for level in sorted(set(levels.values()))
        ]

    def connection_count(layer: LayerSpec) -> int:
        return len(model.network.into(layer.name)) + len(model.network.out_of(layer.name))

    hub = max(reversed(layers), key=connection_count)
    sides: list[list[LayerSpec]] = [[], []]
    for layer in layers:
        if layer is not hub:
            min(sides, key=lambda side: sum(each.size + 3 for each in side)).append(layer)
    return [column for column in (sides[0], [hub], sides[1]) if column]


def unplaced_pools(model: Model, column: list[LayerSpec]) -> list[Pool]:
    """Return a column's pools. The largest become grids, until the lists of the others fit."""
    sizes = sorted(layer.size for layer in column if not is_strip(model, layer))
    while sum(sizes) > MOST_ROWS:
        sizes = [size for size in sizes if size < sizes[-1]]
    step = np.clip(USUAL_COLUMN_HEIGHT / max(sum(sizes), 1), LEAST_ROW_STEP, MOST_ROW_STEP)
    pools = []
    for layer in column:
        if layer.size in sizes and not is_strip(model, layer):
            centres: Floats = np.arange(layer.size)[:, None] * np.array([0.0, -step])
            pools.append(Pool(layer, BOXES, centres, np.array([BOX_WIDTH, BOX_HEIGHT]) / 2))
            continue
        across = layer.shape[1] if layer.shape else math.ceil(math.sqrt(2 * layer.size))
        rows, places = np.divmod(np.arange(layer.size), across)
        side = min(LARGEST_CELL, GRID_WIDTH / across, 3 * GRID_WIDTH / (rows[-1] + 1))
        centres = side * np.column_stack([places, -rows])
        pools.append(Pool(layer, CELLS, centres, np.full(2, side / 2)))
    return pools


def stacked(pools: list[Pool], x: float) -> dict[str, Pool]:
    """Put pools one below another, with room for their captions, and centred on a height of 0."""
    heights = [np.ptp(pool.corners[:, 1]) + CAPTION_HEIGHT for pool in pools]
    top = sum(heights) / 2
    placed = {}
    for pool, height in zip(pools, heights, strict=True):
        placed[pool.layer.name] = pool.moved(x, top - CAPTION_HEIGHT)
        top -= height
    return placed
