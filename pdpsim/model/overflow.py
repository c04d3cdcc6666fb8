"""Refusing to analyse or draw a net whose numbers have grown too large."""

from collections.abc import Iterable

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.model.model import Model

LARGEST_ACTIVATION = 1e100  # beyond this their squares, which analyses need, soon overflow too


def check_finite(model: Model, weights: Floats) -> None:
    if not np.isfinite(weights).all():
        raise PdpsimError("some weights have overflowed. Train with a lower lrate.", model.name)


def check_activations(model: Model, activations: Iterable[Floats]) -> None:
    if not all(abs(values).max() < LARGEST_ACTIVATION for values in activations):
        raise PdpsimError("the activations have overflowed. Train with a lower lrate.", model.name)
