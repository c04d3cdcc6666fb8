"""Where the units go, in a net whose layers have `positions`."""

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.model.model import Model

ROW_GAP = 0.3

Positions = dict[str, Floats]  # by layer: (unit, 2), the x and the y of each unit


def has_positions(model: Model) -> bool:
    return any(layer.positions is not None for layer in model.spec.layers.values())


def given_positions(model: Model) -> Positions:
    """Return each unit's position, with the longer side of the picture running from 0 to 1.

    A layer that has none is a row: below the others if it comes before them all, and else above.
    """
    layers = list(model.spec.layers.values())
    given = {layer.name: layer.positions for layer in layers if layer.positions is not None}
    points = np.vstack(list(given.values()))
    if len(np.unique(points, axis=0)) < len(points):
        message = "two units have the same place in `positions`, so one would hide the other."
        raise PdpsimError(f"{message} Move one of them.", model.name)
    side = np.ptp(points, axis=0).max() or 1.0
    width, height = np.ptp(points, axis=0) / side
    first_given = min(number for number, layer in enumerate(layers) if layer.name in given)
    positions = {}
    for number, layer in enumerate(layers):
        if layer.name in given:
            positions[layer.name] = (given[layer.name] - points.min(axis=0)) / side
            continue
        if number < first_given:
            y = ROW_GAP * (number - first_given)
        else:
            height += ROW_GAP
            y = height
        x = width / 2 + (np.arange(layer.size) + 0.5) / layer.size - 0.5
        positions[layer.name] = np.column_stack([x, np.full(layer.size, y)])
    return positions
