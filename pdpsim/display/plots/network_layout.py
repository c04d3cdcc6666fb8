"""The layout of a diagram of a net: where its units go, and the paths of the links between them.

x runs from 0 to 1. y is a layer's level, which is a whole number and is 0 for the inputs.
"""

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base.array_types import Flags, Floats
from pdpsim.model.model import Model
from pdpsim.model.network import WeightBlock

MOST_DRAWN_LINKS = 1500
ALONG = np.linspace(0, 1, 101)[:, None]  # how far along a link each point of its path is

Positions = dict[str, Floats]  # by layer: (unit, 2), the x and the y of each unit
Link = tuple[Floats, float]  # the (x, y) points of its path, and its weight


def layer_levels(model: Model) -> dict[str, int]:
    """Return each layer's level: 0 for inputs, and otherwise one above its highest sender.

    A sender that comes later in the spec does not count, unless it is a context layer.
    """
    layers = model.spec.layers
    order = list(layers)
    levels = dict.fromkeys(layers, 0)
    for block in model.network.blocks:
        if not block.sender:
            continue
        is_earlier = order.index(block.sender) < order.index(block.receiver)
        if is_earlier or layers[block.sender].copy:
            levels[block.receiver] = max(levels[block.receiver], levels[block.sender] + 1)
    return levels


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


def strongest_links(run: Run, positions: Positions) -> list[Link]:
    """Return the links to draw. Each connection has an equal share of the most that are drawn."""
    blocks = [block for block in run.model.network.blocks if block.sender]
    links = []
    for block in blocks:
        matrix = block.of(run.progress.weights)
        is_drawable = drawable_links(run, positions, block)
        strengths = np.where(is_drawable, abs(matrix), 0.0)
        strongest_first = np.argsort(-strengths, axis=None, kind="stable")
        chosen = strongest_first[: MOST_DRAWN_LINKS // len(blocks)]
        for row, column in zip(*np.unravel_index(chosen, block.shape), strict=True):
            if is_drawable[row, column]:
                start = positions[str(block.sender)][column]
                end = positions[block.receiver][row]
                links.append((link_path(start, end), matrix[row, column]))
    return links


def drawable_links(run: Run, positions: Positions, block: WeightBlock) -> Flags:
    """Return which of a block's links get a line, as (receiver, sender).

    Where the weights are the same both ways, one line stands for the two: the line that goes up,
    or else the one that goes to the right.
    """
    exists = block.of(run.model.exists)
    if not is_symmetric(run, block):
        return exists
    if block.sender == block.receiver:
        return exists & np.tri(len(exists), dtype=bool)
    sender_x, sender_y = positions[str(block.sender)][0]
    receiver_x, receiver_y = positions[block.receiver][0]
    if (sender_y, sender_x) < (receiver_y, receiver_x):
        return exists
    return np.zeros_like(exists)


def is_symmetric(run: Run, block: WeightBlock) -> bool:
    """True if a block has a partner that goes the other way with the same weights."""
    back = run.weights.get(f"{block.receiver}->{block.sender}")
    return back is not None and np.array_equal(back.T, block.of(run.progress.weights))


def link_path(start: Floats, end: Floats) -> Floats:
    """Return the (x, y) points of a link from one unit to another.

    A link that goes up is straight, and one from a unit to itself is a loop. Any other is bowed,
    to clear the link that comes back.
    """
    (start_x, start_y), (end_x, end_y) = start, end
    if (start == end).all():
        angle = 2 * np.pi * ALONG
        return start + np.hstack([0.045 * (1 - np.cos(angle)), 0.09 * np.sin(angle)])
    straight = start + ALONG * (end - start)
    if start_y < end_y:
        return straight
    if start_y > end_y:
        bow = np.array([0.06, 0])
    else:
        height = 0.14 + 0.15 * abs(end_x - start_x)
        bow = np.array([0, height if start_x < end_x else -height])
    return straight + 4 * ALONG * (1 - ALONG) * bow  # the middle is moved by the whole of `bow`
