"""Where the units go, in a net whose layers have `positions`."""

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.model.model import Model

Positions = dict[str, Floats]  # by layer: (unit, 2), the x and the y of each unit


def has_positions(model: Model) -> bool:
    return any(layer.positions is not None for layer in model.spec.layers.values())


def given_positions(model: Model) -> Positions:
    """Return each unit's position, with the longer side of the picture running from 0 to 1.

    A layer that has no positions goes in a row below those that have.
    """
    layers = model.spec.layers.values()
    given = {layer.name: layer.positions for layer in layers if layer.positions is not None}
    points = np.vstack(list(given.values()))
    corner = points.min(axis=0)
    side = np.ptp(points, axis=0).max() or 1.0
    positions = {}
    rows_below = 0
    for layer in layers:
        if layer.name in given:
            positions[layer.name] = (given[layer.name] - corner) / side
        else:
            rows_below += 1
            x = (np.arange(layer.size) + 0.5) / layer.size
            positions[layer.name] = np.column_stack([x, np.full(layer.size, -0.25 * rows_below)])
    return positions
