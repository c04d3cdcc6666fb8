"""The learning rate of a spec that gives none: for a textbook problem, and for a table.

Gradient descent overshoots ever more if the rate is above 2 / curvature, where the curvature is
that of tss along its steepest direction. So most of the work here is to estimate the curvature.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.one_hot import OneHot
from pdpsim.data.patterns import Patterns
from pdpsim.data.scaling import Scaling
from pdpsim.engine import CONTEXT, HIDDEN, INPUT, OPTIMIZERS, OUTPUT, RULES, Examples
from pdpsim.model.frequencies import heaviest_batch
from pdpsim.spec.schema import LayerSpec, Spec, Training

SENTENCE_LRATE = 0.2  # with no momentum. The next word is never certain, so it must be low
FEW_PATTERNS = 10  # as many as an optimizer's own lrate is meant for
BOUNDED_STEP = 0.1  # the length of a change that is safe, before momentum
FLATTENING = 16  # of curvature, by a layer whose slope is at most 1/4
GROWN_CURVATURE = 9  # that a small net comes to, for each pattern, if its targets' squares are 1
MOST_EIGENVALUE_SIZE = 1000  # beyond this, finding an eigenvalue would be slow
HUGE = 1e300  # a curvature that is not below this has overflowed, or is about to
LEAST_LRATE = 1e-300
MOST_SAMPLED_PATTERNS = 5000


def default_lrate(spec: Spec, patterns: Examples | None) -> float:
    """Return the lrate for a lab problem: the usual one, unless the net would blow up at it."""
    training = spec.training
    optimizer = OPTIMIZERS[training.optimizer]
    usual = optimizer.defaults.get("lrate") or RULES[training.rule].lrate
    if patterns is None:
        return usual or 1.0
    if usual is None:
        return hebb_lrate(patterns)
    if "lrate" in optimizer.defaults:
        usual = for_many_patterns(usual, training, patterns)
        if not optimizer.is_proportional:
            return usual
    if isinstance(patterns.inputs, OneHot):
        usual = min(usual, two_digits(SENTENCE_LRATE * (1 - training.momentum)))
    if spec.competes:  # a winner may go all the way to the mean of its patterns, but no further
        return min(usual, two_digits(1 / batch_of(training, patterns)))
    if spec.associates:  # each step may undo a pattern's whole error, but no more
        longest = batch_of(training, patterns) * float(squared_lengths(patterns.inputs).max())
        return min(usual, two_digits(1 / max(longest, 1)))
    backpropagates = RULES[training.rule].backpropagates
    learners = spec.having(HIDDEN, OUTPUT) if backpropagates else spec.having(OUTPUT)
    if not any(map(is_unbounded, learners)):
        return usual
    stable = stable_lrate(spec, patterns)
    if usual <= 3 * stable:  # which is still below the limit
        return usual
    return raised_if_clipped(training, stable, usual)


def hebb_lrate(patterns: Examples) -> float:
    """Return the rate at which the Hebb rule recalls orthogonal patterns exactly."""
    mean_square = float(squared_lengths(patterns.inputs).mean())
    return 1 / mean_square if 0 < mean_square < math.inf else 1.0


def for_many_patterns(lrate: float, training: Training, patterns: Examples) -> float:
    """Lower an optimizer's own lrate, if there are more than the few patterns that it is for."""
    batch = batch_of(training, patterns)
    if OPTIMIZERS[training.optimizer].is_proportional:
        share = FEW_PATTERNS / batch  # a sum over many patterns makes a large gradient
    else:  # many steps of a set size scatter the weights
        share = (FEW_PATTERNS * batch / len(patterns.inputs)) ** 0.5
    return two_digits(lrate * min(1, share))


def batch_of(training: Training, patterns: Examples) -> int:
    """Return how many of these patterns come between two updates."""
    sequences = 1 + int(patterns.resets[1:].sum())
    return training.batch(len(patterns.inputs), sequences)


def raised_if_clipped(training: Training, lrate: float, most: float) -> float:
    """Return the lrate, raised as far as `most` if `max_gradient` is in use.

    A gradient of bounded length cannot blow up, and would hardly move the weights at a low rate.
    """
    if training.max_gradient is None:
        return lrate
    return max(lrate, two_digits(min(most, BOUNDED_STEP / training.max_gradient)))


def is_unbounded(layer: LayerSpec) -> bool:
    return math.isinf(layer.kind.high)


def squared_lengths(inputs: Floats) -> Floats:
    """Return the sum of each pattern's squared inputs."""
    if isinstance(inputs, OneHot):
        return np.ones(len(inputs))
    return np.einsum("pi,pi->p", inputs, inputs)


def links_input_to_output(spec: Spec) -> bool:
    """True if some connection goes straight from an input layer to an output layer."""
    return any(
        spec.layers[connection.from_].role == INPUT and spec.layers[connection.to].role == OUTPUT
        for connection in spec.connections
    )


def lowest_temperature(spec: Spec) -> float:
    """Return the lowest temperature of any layer, or 1. It gives the steepest slope."""
    return min(1, *(layer.temperature for layer in spec.having(HIDDEN, OUTPUT)))


def stable_lrate(spec: Spec, patterns: Examples) -> float:
    """Return a quarter of the rate, 2 / curvature, beyond which gradient descent blows up.

    The curvature of tss is a bound for one layer of linear units, and an estimate for the rest.
    """
    training = spec.training
    hidden = spec.having(HIDDEN)
    batch = batch_of(training, patterns)
    curvature = input_curvature(patterns, batch, training)
    if not curvature < HUGE:
        return LEAST_LRATE
    inner_units = sum(layer.size for layer in spec.having(HIDDEN, CONTEXT))
    if any(map(is_unbounded, hidden)):
        # Each layer's curvature grows with the others' weights, which grow to reach the targets.
        reach = largest_target(patterns)
        curvature *= len(hidden) * (1 + 2 * reach + inner_units * spec.widest_init_range**2 / 3)
    else:
        if not links_input_to_output(spec):
            curvature /= FLATTENING
        curvature += heaviest_batch(training, patterns.frequencies) * batch * inner_units / 2
    if not any(map(is_unbounded, spec.having(OUTPUT))):
        curvature /= 4 if training.loss == "cross-entropy" else FLATTENING
    coldest = lowest_temperature(spec)
    # Momentum multiplies a run of like steps; by epoch it also widens the stable range.
    damping = 1 if batch == len(patterns.inputs) else 1 - training.momentum
    return two_digits(0.5 * damping * coldest * coldest / curvature)


def largest_target(patterns: Examples) -> float:
    if isinstance(patterns.targets, OneHot):
        return 1.0
    return float(np.nan_to_num(abs(patterns.targets)).max(initial=0))


def input_curvature(patterns: Examples, batch: int, training: Training) -> float:
    """Return a bound on the greatest eigenvalue of sum(input * input) over any one batch."""
    inputs = patterns.inputs
    is_sampled = training.order == "sampled"
    extra = 1 + inputs.shape[1] * training.noise * training.noise  # the bias unit, and noise
    if patterns.frequencies is not None and not is_sampled:
        inputs = inputs * np.sqrt(patterns.frequencies)[:, None]
        extra *= heaviest_batch(training, patterns.frequencies)
    bound = batch * (float(squared_lengths(inputs).max()) + extra)
    is_small = min(inputs.shape) <= MOST_EIGENVALUE_SIZE and not isinstance(inputs, OneHot)
    if batch == 1 or is_sampled or not is_small or not bound < HUGE:
        return bound
    return min(bound, greatest_eigenvalue(inputs) + batch * extra)


class Moments(NamedTuple):
    """The statistics of the training patterns, in the net's units, that `table_lrate` needs."""

    patterns: int
    sequences: int
    length: float  # the mean of an input's squared length
    eigenvalue: float  # the greatest of mean(input * input): how far the inputs lie along one line
    target_square: float  # the mean of the squared targets
    frequencies: Floats | None


@np.errstate(all="ignore")
def moments_of(patterns: Patterns, scaling: Scaling, frequencies: Floats | None) -> Moments:
    """Return the moments of these patterns, from an even sample of them if they are many."""
    sample: Any = slice(None, None, 1 + len(patterns) // MOST_SAMPLED_PATTERNS)
    if frequencies is not None:  # each pattern is taken as often as its frequency has it
        totals = np.cumsum(frequencies)
        marks = (np.arange(MOST_SAMPLED_PATTERNS) + 0.5) / MOST_SAMPLED_PATTERNS
        sample = np.searchsorted(totals, marks * totals[-1])
    inputs = scaling.inputs.to_net(patterns.inputs[sample])
    targets = np.nan_to_num(scaling.targets.to_net(patterns.targets[sample]))
    length = float(squared_lengths(inputs).mean())
    eigenvalue = length  # a bound, for when the eigenvalue itself cannot be found
    if length < HUGE and min(inputs.shape) <= MOST_EIGENVALUE_SIZE:
        eigenvalue = greatest_eigenvalue(inputs) / len(inputs)
    return Moments(
        len(patterns),
        patterns.sequence_count,
        length,
        eigenvalue,
        float(np.mean(targets**2)),
        frequencies,
    )


def greatest_eigenvalue(inputs: Floats) -> float:
    """Return the greatest eigenvalue of inputs.T @ inputs, by the smaller of its two forms."""
    gram = inputs.T @ inputs if len(inputs) > inputs.shape[1] else inputs @ inputs.T
    return float(np.linalg.eigvalsh(gram)[-1])


def table_lrate(spec: Spec, moments: Moments) -> float:
    """Return the lrate for a table of measurements, which has noise in it and many patterns.

    The rate must stay below the limit that the curvature of tss sets. And unless each update sees
    all the patterns, a lower one is needed for the weights to come to rest: the more patterns, the
    lower it can be; and with more inputs, noise is learnt sooner. The constants were tuned on
    tables of 30 to 8,000 rows.
    """
    training = spec.training
    batch = training.batch(moments.patterns, moments.sequences)
    by_epoch = batch == moments.patterns
    gain = output_gain(spec)
    on_main_axis = (
        1 + training.noise**2 + moments.length / batch + moments.eigenvalue * (1 - 1 / batch)
    )
    per_pattern = net_curvature(spec, on_main_axis, moments)
    if by_epoch and gain == 1 and spec.having(HIDDEN):
        # A few hidden units need large weights to follow a curve, so tss steepens as they learn.
        per_pattern = max(per_pattern, GROWN_CURVATURE * moments.target_square)
    curvature = batch * gain * per_pattern / lowest_temperature(spec) ** 2
    if not curvature < HUGE:
        return LEAST_LRATE
    if by_epoch:
        steady = 1.25 * (1 + training.momentum)
    else:
        steady = 0.5 * (1 - training.momentum) * batch**0.5
    stable = min(steady, 2.5) / curvature / heaviest_batch(training, moments.frequencies)

    inputs = sum(layer.size for layer in spec.having(INPUT))
    resting = 0.75 * (1 - training.momentum) / math.sqrt(gain * moments.patterns)
    resting *= min(1, max(0.4, 3 / inputs))
    if not by_epoch:
        return two_digits(min(stable, resting))
    lrate = stable if gain == 1 else min(stable, resting)
    return raised_if_clipped(training, two_digits(lrate), resting)


def output_gain(spec: Spec) -> float:
    """Return the factor by which the slopes of the output units flatten the error surface."""
    steepest = max(layer.kind.steepest for layer in spec.having(OUTPUT))
    if spec.training.loss == "cross-entropy" or not RULES[spec.training.rule].backpropagates:
        return steepest  # the delta has no slope in it, so the slope counts only once
    return steepest**2


def net_curvature(spec: Spec, on_main_axis: float, moments: Moments) -> float:
    """Estimate the curvature of one pattern's error, through all the layers of a net.

    `on_main_axis` is the squared length of the inputs along the line that they most lie on.
    """
    outputs = sum(layer.size for layer in spec.having(OUTPUT))
    curvature = on_main_axis if links_input_to_output(spec) else 1.0
    variance = spec.widest_init_range**2 / 3  # of a start weight
    for layer in spec.having(HIDDEN):
        slope = layer.kind.steepest
        # The mean square of its activations, and of its weights out once they reach the targets.
        square = variance * (1 + moments.length) / 2 if is_unbounded(layer) else min(slope, 0.5)
        outward = moments.target_square + variance * (layer.size**0.5 + outputs**0.5) ** 2
        curvature += layer.size * square + on_main_axis * slope**2 * outward
    return curvature


def two_digits(rate: float) -> float:
    """Round a rate to two digits, so that the last bits of a sum cannot change a run."""
    return float(f"{rate:.2g}")
