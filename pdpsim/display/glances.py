"""Showing activations at a glance: as bars, as a strip of shades, or by naming the units on."""

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.display.terminal import drawable
from pdpsim.engine import HIDDEN, OUTPUT
from pdpsim.model.model import Model
from pdpsim.spec.schema import LayerSpec

MOST_NUMBERED_UNITS = 16  # a wider layer, whose units have no names, is drawn as a strip
BAR_WIDTH = 8
SHADES = "·░░█"  # one for each quarter of a unit's range
IMAGE_GAP = 2  # spaces between two images


def is_strip(model: Model, layer: LayerSpec) -> bool:
    """True if a layer is shown as shades, not by name: it is an image, or is wide and unnamed."""
    if layer.shape is not None:
        return True
    is_numbered = model.unit_names[layer.name][-1].endswith(str(layer.size))
    return is_numbered and layer.size > MOST_NUMBERED_UNITS


def shares_of_range(layer: LayerSpec, acts: Floats) -> Floats:
    """Return how far each activation is through the layer's range, from 0 to 1.

    Where the range has no bound, the activations supply one, which takes in at least 0 to 1.
    """
    finite = acts[np.isfinite(acts)]
    seen_bounds = np.clip(layer.bounds, finite.min(initial=0.0), finite.max(initial=1.0))
    low, high = np.where(np.isfinite(layer.bounds), layer.bounds, seen_bounds)
    return np.nan_to_num((acts - low) / (high - low)).clip(0, 1)


def strip(layer: LayerSpec, acts: Floats) -> str:
    """Draw a layer's activations as a string, with one shaded character for each unit."""
    levels = (shares_of_range(layer, acts) * len(SHADES)).astype(int).clip(max=len(SHADES) - 1)
    return "".join(SHADES[level] for level in levels.tolist())


def bars(layer: LayerSpec, acts: Floats, width: int = BAR_WIDTH) -> list[str]:
    """Draw each activation as a bar, which is `width` long at the top of the layer's range.

    Bars begin at the resting activation, so a unit that is at or below rest has none. If the
    units have no resting activation, bars begin at the bottom of the range.
    """
    rest = layer.resting_act if layer.kind.dynamics else -np.inf
    # Rest is measured along with the activations, since they may all bear on the range.
    act_shares, rest_share = shares_of_range(layer, np.array(np.broadcast_arrays(acts, rest)))
    room_above_rest = np.maximum(1 - rest_share, 1e-9)  # never 0, as it is a divisor
    lengths = (act_shares - rest_share) / room_above_rest * width
    return [drawable("█" * round(length)) for length in lengths.tolist()]


def units_on(model: Model, acts: dict[str, Floats]) -> str:
    """Name the hidden and output units that are on. A layer that `is_strip` is drawn instead."""
    parts = []
    for layer in model.spec.having(HIDDEN, OUTPUT):
        if is_strip(model, layer):
            parts.append(drawable(strip(layer, acts[layer.name])))
        else:
            names = np.array(model.unit_names[layer.name])
            parts.extend(names[layer.is_on(acts[layer.name])])
    return " ".join(parts) or "no unit is on"


def image_lines(names: list[str], strips: list[str], columns: int, width: int) -> list[str]:
    """Fold each strip into an image of `columns` units across, and put it below its name.

    The images go side by side, as many as `width` allows, and the others go below them.
    """
    # A unit is drawn two characters wide if there is room, to be about square.
    unit_width = 2 if 2 * columns < width else 1
    image_width = unit_width * columns + IMAGE_GAP
    across = max(1, width // image_width)

    def widened(shades: str) -> str:
        return "".join(shade * unit_width for shade in shades)

    lines = []
    for first in range(0, len(strips), across):
        abreast = slice(first, first + across)
        if first > 0:
            lines.append("")
        lines.append("".join(name[: image_width - 1].ljust(image_width) for name in names[abreast]))
        for start in range(0, len(strips[0]), columns):
            parts = [widened(shades[start : start + columns]) for shades in strips[abreast]]
            lines.append((" " * IMAGE_GAP).join(parts))
    return lines
