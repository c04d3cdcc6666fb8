"""What the patterns' frequencies do: pick them under `order: sampled`, or else weight them."""

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.data.patterns import Patterns
from pdpsim.spec.schema import Training


def frequencies_in_use(training: Training, patterns: Patterns) -> Floats | None:
    """None if every pattern counts alike. Draws need only proportions, so they take the file's."""
    if not training.heeds_frequencies:
        return None
    return patterns.frequencies if training.order == "sampled" else patterns.relative_frequencies


def delta_factors(training: Training, patterns: Patterns | None) -> Floats | None:
    """By pattern, what its deltas are multiplied by; None if they are not."""
    if patterns is None or training.order == "sampled":
        return None
    return frequencies_in_use(training, patterns)


def heaviest_batch(training: Training, factors: Floats | None) -> float:
    """How many times as steep the error may be in one batch, as it is with no frequencies."""
    if factors is None or training.order == "sampled":
        return 1.0
    return float(np.sort(factors)[-training.batch(len(factors)) :].mean())
