"""Scaling a file's values for the net, and back: value in the net = (value - centre) / spread."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from pdpsim.base.array_types import Flags, Floats

VALUES_AT_ONCE = 65_536  # so that no copy is made of a large set
LEAST_ROWS_AT_ONCE = 64


class Scale(NamedTuple):
    """The centre and the spread of each input, or each target. Both are empty if none is scaled."""

    centres: Floats = np.empty(0)
    spreads: Floats = np.empty(0)

    @property
    def is_used(self) -> bool:
        return bool(self.centres.size)

    def scaled_units(self, units: int) -> Flags:
        """Return, for each of so many units, whether its values are scaled."""
        if not self.is_used:
            return np.zeros(units, dtype=bool)
        return (self.centres != 0) | (self.spreads != 1)

    @np.errstate(all="ignore")
    def to_net(self, values: Floats) -> Floats:
        """Return a file's values as the net is to see them."""
        if not self.is_used:
            return values
        scaled = values - self.centres
        return np.divide(scaled, self.spreads, out=scaled)

    @np.errstate(all="ignore")
    def to_file(self, values: Floats) -> Floats:
        """Return the net's values as the file would have them."""
        return values * self.spreads + self.centres if self.is_used else values


class Scaling(NamedTuple):
    """How values are scaled and gaps are filled, as worked out from the training patterns."""

    inputs: Scale = Scale()
    targets: Scale = Scale()
    fills: Floats = np.empty(0)  # by input: its mean, under `missing: mean`

    @property
    def is_used(self) -> bool:
        return self.inputs.is_used or self.targets.is_used

    def scales(self) -> dict[str, dict[str, Floats]]:
        """Return the centres and the spreads of whichever of "inputs" and "targets" are scaled."""
        sides = {"inputs": self.inputs, "targets": self.targets}
        return {side: scale._asdict() for side, scale in sides.items() if scale.is_used}


@np.errstate(all="ignore")
def scale_for(values: Floats, kind: str, chosen: Flags) -> Scale:
    """Return the scale for the chosen columns of values shaped (pattern, unit).

    The kind `standard` gives a column mean 0 and sd 1, and `range` makes it go from 0 to 1. NaN is
    passed over. A column that never varies is only moved to 0.
    """
    if kind == "none" or not chosen.any():
        return Scale()
    low, high = column_ranges(values)
    if kind == "standard":
        centres = column_means(values)
        # Deviations are measured against half the range, so that no square can overflow.
        half_range = high / 2 - low / 2
        squares = (
            np.square((block - centres[:, None]) / half_range[:, None])
            for block in transposed_blocks(values)
        )
        spreads = half_range * np.sqrt(row_means(squares))
    else:
        centres = low
        spreads = high - low
    varies = (high > low) & np.isfinite(spreads) & (spreads > 0)
    centres = np.where(varies, centres, np.nan_to_num(low))
    return Scale(np.where(chosen, centres, 0.0), np.where(chosen & varies, spreads, 1.0))


def transposed_blocks(values: Floats) -> Iterator[Floats]:
    """Yield blocks of the values, shaped (unit, pattern), as NumPy is quick only along rows."""
    rows = max(LEAST_ROWS_AT_ONCE, VALUES_AT_ONCE // values.shape[1])
    return (values[first : first + rows].T.copy() for first in range(0, len(values), rows))


def column_ranges(values: Floats) -> tuple[Floats, Floats]:
    """Return the lowest and the highest value of each column, passing over NaN."""
    by_block = [
        (np.fmin.reduce(block, axis=1), np.fmax.reduce(block, axis=1))
        for block in transposed_blocks(values)
    ]
    ends: Floats = np.array(by_block)  # (block, low or high, column)
    return np.fmin.reduce(ends[:, 0]), np.fmax.reduce(ends[:, 1])


def column_means(values: Floats) -> Floats:
    """Return the mean of each column, passing over NaN."""
    return row_means(transposed_blocks(values))


@np.errstate(all="ignore")
def row_means(blocks: Iterable[Floats]) -> Floats:
    """Return the mean of each row of blocks that lie side by side, passing over NaN."""
    sums = counts = np.zeros(1)
    for block in blocks:
        block_sums = block.sum(axis=1)
        if np.isnan(block_sums).any():  # Only then is the slower way needed.
            sums = sums + np.nansum(block, axis=1)
            counts = counts + (~np.isnan(block)).sum(axis=1)
        else:
            sums = sums + block_sums
            counts = counts + block.shape[1]
    return sums / np.maximum(counts, 1)
