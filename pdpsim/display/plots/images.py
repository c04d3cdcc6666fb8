"""Rows of values as little pictures, for layers that have a `shape`."""

from typing import Any

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.display.plots.style import label

ACROSS = 8


def draw_images(
    axes: Any, names: list[str], images: Floats, shades: Any, limits: tuple[float, float]
) -> Any:
    """In one pair of axes, with a margin round each for its name."""
    count, rows, columns = images.shape
    across, gap = min(count, ACROSS), max(1, round(max(rows, columns) / 3))
    sheet = np.full((-(-count // across) * (rows + gap), across * (columns + gap)), np.nan)
    for k, (name, image) in enumerate(zip(names, images, strict=True)):
        top, left = k // across * (rows + gap) + gap, k % across * (columns + gap)
        sheet[top : top + rows, left : left + columns] = image
        axes.text(
            left + columns / 2 - 0.5,
            top - 0.7,
            label(name, 10),
            ha="center",
            va="bottom",
            fontsize=7,
        )
        corners = np.array([[0, columns, columns, 0, 0], [0, 0, rows, rows, 0]]) + [
            [left - 0.5],
            [top - 0.5],
        ]
        axes.plot(*corners, color="#999999", linewidth=0.5)
    drawn = axes.imshow(sheet, shades, vmin=limits[0], vmax=limits[1], interpolation="none")
    axes.set(xticks=[], yticks=[], xlim=(-1, sheet.shape[1] - gap), ylim=(sheet.shape[0], -1))
    axes.spines[:].set_visible(False)
    return drawn
