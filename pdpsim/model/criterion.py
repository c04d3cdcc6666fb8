"""Judging a net's errors by the criterion that stops its training: `ecrit`, or `tolerance`."""

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.engine import RULES
from pdpsim.model.model import Model
from pdpsim.spec.schema import Training


def may_stop_early(model: Model) -> bool:
    """True if training has a criterion, and so may end before its limit on epochs."""
    training = model.training
    has_criterion = training.ecrit > 0 or training.tolerance is not None
    return has_criterion and RULES[training.rule].corrects_errors


@np.errstate(all="ignore")
def misses_criterion(model: Model, errors: Floats) -> bool:
    """True if these errors, in the net's units, are too large. `ecrit: 0` counts as the default."""
    training = model.training
    if training.tolerance is None:
        return bool((errors**2).sum() >= (training.ecrit or Training.ecrit))
    sizes = abs(errors)
    if model.scaling.targets.is_used:  # a tolerance is in the file's units
        sizes = sizes * model.scaling.targets.spreads
    return bool((sizes > training.tolerance).any())
