"""Rows with one unit on in each, kept as the numbers of those units."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from pdpsim.base import limits
from pdpsim.base.array_types import Floats, Ints


@dataclass(frozen=True, eq=False)
class OneHot(NDArrayOperatorsMixin):
    """A matrix with one 1 in each row, which holds only the column of each 1.

    Its shape and a choice of its rows cost nothing. For any other use, it is written out in full.
    """

    on: Ints  # by row
    units: int

    def __len__(self) -> int:
        return len(self.on)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.on), self.units

    @property
    def size(self) -> int:
        """The number of values that it really holds."""
        return len(self.on)

    def __getitem__(self, index: Any) -> Any:
        is_rows = isinstance(index, slice | list | np.ndarray)
        return OneHot(self.on[index], self.units) if is_rows else np.asarray(self)[index]

    def __array__(self, dtype: Any = None, copy: Any = None) -> Floats:
        remedy = "This needs a value for each word in each row: give fewer sentences."
        limits.check(len(self) * self.units, limits.PATTERN_VALUES, "values", remedy=remedy)
        values = np.zeros(self.shape, dtype=dtype or float)
        values[np.arange(len(self)), self.on] = 1
        return values

    def __array_ufunc__(self, function: Any, method: str, *operands: Any, **options: Any) -> Any:
        return getattr(function, method)(*map(np.asarray, operands), **options)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(np.asarray(self), name)


def stored(values: Any) -> Any:
    """Return the array that really holds these rows, which may be a OneHot."""
    return values.on if isinstance(values, OneHot) else values
