"""What the patterns' frequencies do: pick them under `order: sampled`, or else weight them."""

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.data.patterns import Patterns
from pdpsim.spec.schema import Training


def frequencies_in_use(training: Training, patterns: Patterns) -> Floats | None:
    """Return the frequencies that training goes by, or None if every pattern counts alike.

    Sampling needs only their proportions, so it takes the file's own.
    """
    if not training.heeds_frequencies:
        return None
    return patterns.frequencies if training.order == "sampled" else patterns.relative_frequencies


def delta_factors(training: Training, patterns: Patterns | None) -> Floats | None:
    """Return what each pattern's deltas are multiplied by, or None if they are not weighted."""
    if patterns is None or training.order == "sampled":
        return None
    return frequencies_in_use(training, patterns)


def heaviest_batch(training: Training, factors: Floats | None) -> float:
    """Return how many times as steep these factors can make the error of one batch."""
    if factors is None or training.order == "sampled":
        return 1.0
    return float(np.sort(factors)[-training.batch(len(factors)) :].mean())
