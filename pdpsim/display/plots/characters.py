"""Drawing in characters, for the terminal."""

from collections.abc import Sequence

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.display.page import Verbatim

MARGIN = 10  # for the numbers of the y axis
WIDEST = 100
SHADES = " ·:░"


def framed(rows: list[str], bounds: Floats, labels: Sequence[str]) -> Verbatim:
    def tick(value: float) -> str:
        return f"{value:.0f}" if 1000 <= abs(value) < 1e8 else f"{value + 0.0:.3g}"

    width, (x_ends, y_ends) = len(rows[0]), bounds
    ticks = {0: tick(y_ends[1]), len(rows) - 1: tick(y_ends[0])}
    lines = [
        f"{ticks.get(k, ''):>{MARGIN - 1}}{'┤' if k in ticks else '│'}{row}"
        for k, row in enumerate(rows)
    ]
    left, right = map(tick, x_ends)
    below = left + labels[0].center(width - len(left) - len(right)) + right
    return Verbatim(
        [
            labels[1].rjust(MARGIN),
            *lines,
            " " * (MARGIN - 1) + "└" + "─" * width,
            " " * MARGIN + below,
        ]
    )


def room(width: int) -> int:
    return max(10, min(width, WIDEST) - MARGIN - 1)


def shaded(values: Floats, columns: int, rows: int) -> list[list[str]]:
    """`values` are (x, y), from 0 to 1."""
    across, up = (
        np.linspace(0, n - 1, count).round().astype(int)
        for n, count in zip(values.shape, (columns, rows), strict=True)
    )
    levels = (np.nan_to_num(values, nan=1.0) * len(SHADES)).astype(int).clip(0, len(SHADES) - 1)
    return [[SHADES[level] for level in levels[across, j]] for j in up[::-1]]


def place(point: Floats, bounds: Floats, grid: list[list[str]]) -> tuple[int, int]:
    across, up = ((point - bounds[:, 0]) / (bounds[:, 1] - bounds[:, 0])).clip(0, 1)
    return round((1 - up) * (len(grid) - 1)), round(across * (len(grid[0]) - 1))
