"""Drawing values as little images, for layers that have a `shape`."""

from math import ceil
from typing import Any

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.display.plots.style import label

IMAGES_PER_ROW = 8
INCHES_PER_ROW = 1.1


def images_height(count: int) -> float:
    """Return the height in inches that so many images need."""
    return INCHES_PER_ROW * ceil(count / IMAGES_PER_ROW)


def draw_images(
    axes: Any, names: list[str], images: Floats, colour_map: Any, limits: tuple[float, float]
) -> Any:
    """Draw the images in rows, each below its name. Return the artist that a colour bar needs.

    `images` are (image, row, column). `limits` are the values at the ends of the colour map.
    """
    count, height, width = images.shape
    across = min(count, IMAGES_PER_ROW)
    down = ceil(count / across)
    gap = max(1, round(max(height, width) / 3))
    # All the images go into one mosaic, whose gaps are NaN and so are left blank.
    mosaic = np.full((down * (height + gap), across * (width + gap)), np.nan)
    for index, (name, image) in enumerate(zip(names, images, strict=True)):
        row, column = divmod(index, across)
        top = row * (height + gap) + gap
        left = column * (width + gap)
        mosaic[top : top + height, left : left + width] = image
        # A pixel is centred on its index, so an image's edges are half a pixel before those.
        centre = left + width / 2 - 0.5
        axes.text(centre, top - 0.7, label(name, 10), ha="center", va="bottom", fontsize=7)
        frame_x = np.array([0, width, width, 0, 0]) + (left - 0.5)
        frame_y = np.array([0, 0, height, height, 0]) + (top - 0.5)
        axes.plot(frame_x, frame_y, color="#999999", linewidth=0.5)
    low, high = limits
    artist = axes.imshow(mosaic, colour_map, vmin=low, vmax=high, interpolation="none")
    axes.set(xticks=[], yticks=[], xlim=(-1, mosaic.shape[1] - gap), ylim=(mosaic.shape[0], -1))
    axes.spines[:].set_visible(False)
    return artist
