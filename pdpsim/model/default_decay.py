"""The weight decay of `weight_decay: auto`, which follows the noise in the training patterns.

Without decay, a net goes on to learn the noise of a table, and does badly on new rows. With too
much, it cannot learn a curve. So the noise is estimated first, by ridge regression: each pattern's
error is found as it would be if that pattern had been left out, which takes no training. The
constants were tuned on 59 public tables of 30 to 1,400 rows.
"""

from typing import NamedTuple

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.data.patterns import Patterns
from pdpsim.data.scaling import Scaling
from pdpsim.engine import HIDDEN, OUTPUT, RULES, start_draws
from pdpsim.model.default_lrate import HUGE, two_digits
from pdpsim.spec.schema import Spec

STRENGTH = 3.6
NEGLIGIBLE = 1e-4  # so little decay in an epoch would only slow training down
MOST_SAMPLED_PATTERNS = 2000
MOST_INPUTS = 200  # of a wider table, only so many random mixtures of the inputs are used
RANDOM_UNITS = 64
RIDGE_PENALTIES = (0.003, 0.03, 0.3, 3, 30)
LEAST_NOISE = 1e-9
POOR_LINE = 0.6  # a line that misses more than this share of the variance fits poorly
LEFT_BY_CURVE = 0.2  # of what the line misses, the most that is still missed of a clean curve


class Noise(NamedTuple):
    """How much of some patterns' targets cannot be predicted, and the sizes to judge that by."""

    linear: float  # the share of the targets' variance that a weighted sum of the inputs misses
    curved: float  # the share that is missed with random hidden units too; never the greater
    input_length: float  # the typical distance of an input from the mean of them all
    target_spread: float  # the standard deviation of a target

    @property
    def is_of_curve(self) -> bool:
        """True if a line misses most of the targets' variance, and hidden units miss little."""
        return self.linear > POOR_LINE and self.curved < self.linear * LEFT_BY_CURVE


def auto_decay(spec: Spec, noise: Noise, updates_per_epoch: float) -> float:
    """Return the weight decay, for each update, that suits a net and the noise in its patterns."""
    decay = STRENGTH * noise.curved * noise.input_length * noise.target_spread
    # Where hidden units predict far better than a line, large weights are needed to bend it.
    decay *= (noise.curved / noise.linear) ** 2
    # Decay competes with the deltas, and each slope that they pass through makes them smaller.
    if RULES[spec.training.rule].backpropagates:
        if spec.training.loss == "squared":
            decay *= max(layer.kind.steepest for layer in spec.having(OUTPUT))
        for layer in spec.having(HIDDEN):
            decay *= layer.kind.steepest
    if decay < NEGLIGIBLE:
        return 0.0
    return two_digits(decay / updates_per_epoch)


@np.errstate(all="ignore")
def noise_of(patterns: Patterns, scaling: Scaling) -> Noise:
    """Estimate the noise in some patterns, from an even sample of them if they are many."""
    sample = slice(None, None, 1 + len(patterns) // MOST_SAMPLED_PATTERNS)
    inputs = scaling.inputs.to_net(patterns.inputs[sample])
    targets = scaling.targets.to_net(patterns.targets[sample])
    has_targets = ~np.isnan(targets).all(axis=1)
    inputs = centred(inputs[has_targets])
    targets = centred(targets[has_targets])
    input_length = float(np.sqrt(np.sum(inputs**2) / len(inputs)))
    target_spread = float(np.sqrt(np.sum(targets**2) / targets.size))
    if not (0 < input_length < HUGE and 0 < target_spread < HUGE):
        return Noise(1.0, 1.0, 0.0, 0.0)
    # The penalties are meant for inputs whose variance is 1.
    inputs = inputs * np.sqrt(inputs.shape[1]) / input_length
    if inputs.shape[1] > MOST_INPUTS:
        inputs = inputs @ fixed_draws(inputs.shape[1], MOST_INPUTS) / np.sqrt(MOST_INPUTS / 3)
    linear = left_out_error(inputs, targets)
    curved = left_out_error(np.hstack([inputs, centred(random_layer(inputs))]), targets)
    return Noise(linear, min(linear, curved), input_length, target_spread)


def centred(values: Floats) -> Floats:
    """Return each column less its mean, with 0 in place of a target that is ignored."""
    counts = np.maximum(1, (~np.isnan(values)).sum(axis=0))
    return np.nan_to_num(values - np.nansum(values, axis=0) / counts)


def fixed_draws(rows: int, columns: int) -> Floats:
    """Return a matrix of random numbers from -1 to 1, which are the same whatever the seed."""
    draws = start_draws(np.array([0]), np.arange(rows * columns))
    return 2 * draws.reshape(rows, columns) - 1


def random_layer(inputs: Floats) -> Floats:
    """Return the activations of tanh units with random weights, which can bend a prediction."""
    draws = fixed_draws(1 + inputs.shape[1], RANDOM_UNITS)
    length = np.sqrt(np.sum(inputs**2) / len(inputs))
    # These factors spread the net inputs over the curved part of tanh.
    return np.tanh(1.5 * draws[0] + inputs @ (2 * draws[1:] / length))


def left_out_error(inputs: Floats, targets: Floats) -> float:
    """Return ridge regression's leave-one-out error at its best penalty, as a share of variance.

    Both arrays are centred. The error that a pattern would have if it were left out is its
    residual divided by 1 - leverage, so one decomposition serves all patterns and penalties.
    """
    eigenvalues, directions = np.linalg.eigh(inputs.T @ inputs)
    components = inputs @ directions
    squares = components**2
    overlaps = components.T @ targets
    least = 1.0
    for penalty in RIDGE_PENALTIES:
        shrinkage = 1 / (eigenvalues + penalty)
        leverages = squares @ shrinkage + 1 / len(inputs)
        residuals = targets - components @ (shrinkage[:, None] * overlaps)
        errors = residuals / (1 - leverages)[:, None]
        least = min(least, float(np.sum(errors**2) / np.sum(targets**2)))
    return max(least, LEAST_NOISE)
