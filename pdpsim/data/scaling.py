"""From a file's units to the net's, and back: value in the net = (value - centre) / spread."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from pdpsim.base.array_types import Flags, Floats

VALUES_AT_ONCE = 65_536  # so that no copy is made of a large set


class Scale(NamedTuple):
    """By unit. Both are empty where nothing is scaled."""

    centres: Floats = np.empty(0)
    spreads: Floats = np.empty(0)

    @property
    def is_used(self) -> bool:
        return bool(self.centres.size)

    def changes(self, units: int) -> Flags:
        """Which units are scaled."""
        if not self.is_used:
            return np.zeros(units, dtype=bool)
        return (self.centres != 0) | (self.spreads != 1)

    @np.errstate(all="ignore")
    def to_net(self, values: Floats) -> Floats:
        if not self.is_used:
            return values
        scaled = values - self.centres
        return np.divide(scaled, self.spreads, out=scaled)

    @np.errstate(all="ignore")
    def to_file(self, values: Floats) -> Floats:
        return values * self.spreads + self.centres if self.is_used else values


class Scaling(NamedTuple):
    """All that is fitted to the training patterns."""

    inputs: Scale = Scale()
    targets: Scale = Scale()
    fills: Floats = np.empty(0)  # by input: its mean, under `missing: mean`

    @property
    def is_used(self) -> bool:
        return self.inputs.is_used or self.targets.is_used

    def scales(self) -> dict[str, dict[str, Floats]]:
        sides = {"inputs": self.inputs, "targets": self.targets}
        return {side: scale._asdict() for side, scale in sides.items() if scale.is_used}


@np.errstate(all="ignore")
def fit_scale(values: Floats, kind: str, chosen: Flags) -> Scale:
    """Of the chosen columns: `standard` gives mean 0 and sd 1, and `range` gives 0 to 1.

    NaN is passed over. A column that never varies is only moved to 0.
    """
    if kind == "none" or not chosen.any():
        return Scale()
    ends = np.array([(np.fmin.reduce(b, 1), np.fmax.reduce(b, 1)) for b in blocks(values)])
    low, high = np.fmin.reduce(ends[:, 0]), np.fmax.reduce(ends[:, 1])
    centres, spreads = low, high - low
    if kind == "standard":
        centres, half = column_means(values), high / 2 - low / 2
        # Measured against the range, so that no square can overflow.
        squares = (np.square((b - centres[:, None]) / half[:, None]) for b in blocks(values))
        spreads = half * np.sqrt(row_means(squares))
    varies = (high > low) & np.isfinite(spreads) & (spreads > 0)
    centres = np.where(varies, centres, np.nan_to_num(low))
    return Scale(np.where(chosen, centres, 0.0), np.where(chosen & varies, spreads, 1.0))


def blocks(values: Floats) -> Iterator[Floats]:
    """A part of the table at a time, with a row for each column: NumPy is quick only along rows."""
    rows = max(64, VALUES_AT_ONCE // values.shape[1])
    return (values[first : first + rows].T.copy() for first in range(0, len(values), rows))


def column_means(values: Floats) -> Floats:
    return row_means(blocks(values))


@np.errstate(all="ignore")
def row_means(parts: Iterable[Floats]) -> Floats:
    """Passing over NaN."""
    sums = counts = np.zeros(1)
    for part in parts:
        whole = not np.isnan(summed := part.sum(axis=1)).any()
        sums = sums + (summed if whole else np.nansum(part, axis=1))
        counts = counts + (part.shape[1] if whole else (~np.isnan(part)).sum(axis=1))
    return sums / np.maximum(counts, 1)
