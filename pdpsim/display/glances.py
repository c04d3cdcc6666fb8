"""Activations at a glance: as bars, as a strip of shades, or by the names of those that are on."""

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.display.terminal import drawable
from pdpsim.engine import HIDDEN, OUTPUT
from pdpsim.model.model import Model
from pdpsim.spec.schema import LayerSpec

MOST_NUMBERED_UNITS = 16  # a wider layer, whose units have no names, is drawn as a strip
BAR = 8
SHADES = "·░░█"


def is_strip(model: Model, layer: LayerSpec) -> bool:
    names = model.unit_names[layer.name]
    is_numbered = layer.size > MOST_NUMBERED_UNITS and names[-1].endswith(str(layer.size))
    return is_numbered or layer.shape is not None


def shares(layer: LayerSpec, acts: Floats) -> Floats:
    """Of the way through its range, or through that of the values if it has none."""
    finite = acts[np.isfinite(acts)]
    low, high = np.clip(layer.bounds, finite.min(initial=0.0), finite.max(initial=1.0))
    low, high = np.where(np.isfinite(layer.bounds), layer.bounds, (low, high))
    return np.nan_to_num((acts - low) / (high - low)).clip(0, 1)


def strip(layer: LayerSpec, acts: Floats) -> str:
    levels = (shares(layer, acts) * len(SHADES)).astype(int).clip(max=len(SHADES) - 1)
    return "".join(SHADES[level] for level in levels.tolist())


def bars(layer: LayerSpec, acts: Floats, width: int = BAR) -> list[str]:
    """They begin at rest, so that a unit which is at or below it has none."""
    both = shares(layer, np.append(acts, layer.resting_act if layer.kind.dynamics else -np.inf))
    lengths = (both[:-1] - both[-1]) / max(1 - both[-1], 1e-9) * width
    return [drawable("█" * round(length)) for length in lengths.tolist()]


def units_on(model: Model, acts: dict[str, Floats]) -> str:
    parts = []
    for layer in model.spec.having(HIDDEN, OUTPUT):
        on = np.array(model.unit_names[layer.name])[layer.is_on(acts[layer.name])]
        parts += [drawable(strip(layer, acts[layer.name]))] if is_strip(model, layer) else list(on)
    return " ".join(parts) or "no unit is on"


def image_lines(names: list[str], rows: list[str], columns: int, width: int) -> list[str]:
    """Side by side, each below its name. A cell is two characters wide, to be about square."""
    cell = 2 if 2 * columns < width else 1
    room, lines = cell * columns + 2, list[str]()
    across = max(1, width // room)
    for first in range(0, len(rows), across):
        lines += [""] * bool(first) + [
            "".join(f"{n[: room - 1]:{room}}" for n in names[first : first + across])
        ]
        for start in range(0, len(rows[0]), columns):
            parts = (row[start : start + columns] for row in rows[first : first + across])
            lines.append("  ".join("".join(c * cell for c in part) for part in parts))
    return lines
