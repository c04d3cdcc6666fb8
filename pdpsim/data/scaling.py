"""From a file's units to the net's, and back: value in the net = (value - centre) / spread."""

from typing import NamedTuple

import numpy as np

from pdpsim.engine.packs import Flags, Floats

ROWS_AT_ONCE = 4096  # so that no copy is made of a large set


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
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    centres, spreads = low, high - low
    if kind == "standard":
        # Measured within the range, where no square can overflow.
        middle, half = low / 2 + high / 2, high / 2 - low / 2
        centres = middle + half * column_means(values, middle, half, 1)
        spreads = half * np.sqrt(column_means(values, centres, half, 2))
    varies = (high > low) & np.isfinite(spreads) & (spreads > 0)
    centres = np.where(varies, centres, np.nan_to_num(low))
    return Scale(np.where(chosen, centres, 0.0), np.where(chosen & varies, spreads, 1.0))


@np.errstate(all="ignore")
def column_means(
    values: Floats, centres: Floats | float = 0.0, spreads: Floats | float = 1.0, power: int = 1
) -> Floats:
    """Of ((value - centre) / spread) ** power, passing over NaN."""
    sums, counts = np.zeros(values.shape[1]), np.zeros(values.shape[1])
    for first in range(0, len(values), ROWS_AT_ONCE):
        part = ((values[first : first + ROWS_AT_ONCE] - centres) / spreads) ** power
        gaps = np.isnan(part)
        counts += len(part) - (gaps.sum(axis=0) if gaps.any() else 0)
        part[gaps] = 0.0
        sums += part.sum(axis=0)
    return sums / np.maximum(counts, 1)
