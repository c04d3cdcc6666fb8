"""Helpers for drawing in characters, in the terminal.

A `grid` is a list of rows of characters, top row first. `bounds` has the shape (axis, 2): the
least and the greatest x, and then the least and the greatest y.
"""

from collections.abc import Sequence

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.display.page import Verbatim

MARGIN = 10  # columns for the numbers of the y axis
WIDEST = 100  # columns for a whole plot, however wide the terminal is
WIDEST_GRID = 60  # columns for a plane, which should look about square
SHADES = " ·:░"  # from lowest to highest

Grid = list[list[str]]


def framed(rows: list[str], bounds: Floats, labels: Sequence[str]) -> Verbatim:
    """Draw an x and a y axis round the rows, with their two `labels` and the values at the ends."""
    width = len(rows[0])
    (left, right), (bottom, top) = bounds
    x_label, y_label = labels
    y_ticks = {0: tick_text(top), len(rows) - 1: tick_text(bottom)}
    lines = [y_label.rjust(MARGIN)]
    for index, row in enumerate(rows):
        edge = y_ticks[index] + "┤" if index in y_ticks else "│"
        lines.append(edge.rjust(MARGIN) + row)
    lines.append("└".rjust(MARGIN) + "─" * width)
    left_tick, right_tick = tick_text(left), tick_text(right)
    middle = x_label.center(width - len(left_tick) - len(right_tick))
    lines.append(" " * MARGIN + left_tick + middle + right_tick)
    return Verbatim(lines)


def tick_text(value: float) -> str:
    """Return a number to three digits, but write thousands and millions out in full."""
    if 1000 <= abs(value) < 1e8:
        return f"{value:.0f}"
    return f"{value + 0.0:.3g}"  # adding 0.0 turns -0.0 into 0.0


def columns_within(width: int) -> int:
    """Return how many columns are left for drawing, beside the y axis, in a terminal so wide."""
    return max(10, min(width, WIDEST) - MARGIN - 1)


def grid_columns(width: int) -> int:
    """Return how many columns to give a picture of a plane, in a terminal so wide."""
    return min(columns_within(width), WIDEST_GRID)


def blank_grid(columns: int, rows: int) -> Grid:
    return [[" "] * columns for _ in range(rows)]


def shaded_grid(values: Floats, columns: int, rows: int) -> Grid:
    """Return a grid that is darker where `values` are higher. They are (x, y), from 0 to 1."""
    x_count, y_count = values.shape
    x_indices = np.linspace(0, x_count - 1, columns).round().astype(int)
    y_indices = np.linspace(0, y_count - 1, rows).round().astype(int)
    levels = (np.nan_to_num(values, nan=1.0) * len(SHADES)).astype(int).clip(0, len(SHADES) - 1)
    return [[SHADES[level] for level in levels[x_indices, y]] for y in y_indices[::-1]]


def mark_point(grid: Grid, bounds: Floats, point: Floats, mark: str) -> tuple[int, int]:
    """Write `mark` at the place in the grid nearest to an (x, y) point. Return (row, column)."""
    low, high = bounds.T
    across, up = ((point - low) / (high - low)).clip(0, 1)
    row = round((1 - up) * (len(grid) - 1))
    column = round(across * (len(grid[0]) - 1))
    grid[row][column] = mark
    return row, column
