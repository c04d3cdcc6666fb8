"""The learning rate of a spec that gives none."""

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
FEW_PATTERNS = 10
BOUNDED_STEP = 0.1  # the length of a change that is safe, before momentum
FLATTENING = 16  # of curvature, by a layer whose slope is at most 1/4
MOST_EIGENVALUE_SIZE = 1000
MOST_SAMPLED_PATTERNS = 5000


def default_lrate(spec: Spec, patterns: Examples | None) -> float:
    """For a lab problem: the rule's usual rate, unless unbounded units would blow up at it."""
    optimizer = OPTIMIZERS[spec.training.optimizer]
    usual = optimizer.defaults.get("lrate") or RULES[spec.training.rule].lrate
    if patterns is None:
        return usual or 1.0
    if usual and "lrate" in optimizer.defaults:  # which is for a few patterns
        batch = batch_of(spec.training, patterns)
        count = len(patterns.inputs)
        # A sum over many makes a large gradient; and many steps of a set size scatter the weights.
        share = (
            FEW_PATTERNS / batch
            if optimizer.is_proportional
            else (FEW_PATTERNS * batch / count) ** 0.5
        )
        usual = two_digits(usual * min(1, share))
        if not optimizer.is_proportional:
            return usual
    if usual and isinstance(patterns.inputs, OneHot):
        usual = min(usual, two_digits(SENTENCE_LRATE * (1 - spec.training.momentum)))
    if usual is None:  # Hebb: orthogonal patterns are then recalled exactly
        mean_square = float(squared_lengths(patterns.inputs).mean())
        return 1 / mean_square if 0 < mean_square < math.inf else 1.0
    if spec.competes:  # a winner may go all the way to the mean of its patterns, but no further
        return min(usual, two_digits(1 / batch_of(spec.training, patterns)))
    if spec.associates:  # each step may undo a pattern's whole error, but no more
        longest = batch_of(spec.training, patterns) * float(squared_lengths(patterns.inputs).max())
        return min(usual, two_digits(1 / max(longest, 1)))
    backpropagates = RULES[spec.training.rule].backpropagates
    learners = spec.having(HIDDEN, OUTPUT) if backpropagates else spec.having(OUTPUT)
    if not any(map(is_unbounded, learners)):
        return usual
    stable = stable_lrate(spec, patterns)
    return usual if usual <= 3 * stable else with_bound(spec.training, stable, usual)


def batch_of(training: Training, patterns: Examples) -> int:
    return training.batch(len(patterns.inputs), int(patterns.resets[1:].sum()) + 1)


def with_bound(training: Training, lrate: float, most: float) -> float:
    """A bounded gradient cannot blow up, and would hardly move the weights at a low rate."""
    bound = training.max_gradient
    return lrate if bound is None else max(lrate, two_digits(min(most, BOUNDED_STEP / bound)))


def is_unbounded(layer: LayerSpec) -> bool:
    return math.isinf(layer.kind.high)


def squared_lengths(inputs: Floats) -> Floats:
    return (
        np.ones(len(inputs))
        if isinstance(inputs, OneHot)
        else np.einsum("pi,pi->p", inputs, inputs)
    )


def stable_lrate(spec: Spec, patterns: Examples) -> float:
    """A quarter of the rate, 2 / curvature, beyond which gradient descent overshoots ever more.

    The curvature of tss is a bound for one layer of linear units, and an estimate for the rest.
    """
    training, hidden = spec.training, spec.having(HIDDEN)
    batch = batch_of(training, patterns)
    heaviest = heaviest_batch(training, patterns.frequencies)
    curvature = input_curvature(patterns, batch, training)
    if not curvature < 1e300:
        return 1e-300
    inner_units = sum(layer.size for layer in spec.having(HIDDEN, CONTEXT))
    if any(map(is_unbounded, hidden)):
        # Each layer's curvature grows with the others' weights, which grow to reach the targets.
        is_text = isinstance(patterns.targets, OneHot)
        reach = 1.0 if is_text else float(np.nan_to_num(abs(patterns.targets)).max(initial=0))
        curvature *= len(hidden) * (1 + 2 * reach + inner_units * training.init_range**2 / 3)
    else:
        roles = [(spec.layers[c.from_].role, spec.layers[c.to].role) for c in spec.connections]
        curvature /= 1 if (INPUT, OUTPUT) in roles else FLATTENING
        curvature += heaviest * batch * inner_units / 2
    if not any(map(is_unbounded, spec.having(OUTPUT))):
        curvature /= 4 if training.loss == "cross-entropy" else FLATTENING
    coldest = min(1, *(layer.temperature for layer in spec.having(HIDDEN, OUTPUT)))
    # Momentum multiplies a run of like steps; by epoch it also widens the stable range.
    damping = 1 if batch == len(patterns.inputs) else 1 - training.momentum
    return two_digits(0.5 * damping * coldest * coldest / curvature)


def input_curvature(patterns: Examples, batch: int, training: Training) -> float:
    """A bound on the largest eigenvalue of sum(input * input) over any one batch."""
    inputs, frequencies = patterns.inputs, patterns.frequencies
    extra = 1 + inputs.shape[1] * training.noise * training.noise  # the bias unit, and noise
    if frequencies is not None and training.order != "sampled":
        inputs = inputs * np.sqrt(frequencies)[:, None]
        extra *= heaviest_batch(training, frequencies)
    bound = batch * (float(squared_lengths(inputs).max()) + extra)
    small = min(inputs.shape) <= MOST_EIGENVALUE_SIZE and not isinstance(inputs, OneHot)
    if batch == 1 or not small or training.order == "sampled" or not bound < 1e300:
        return bound
    return min(bound, greatest_eigenvalue(inputs) + batch * extra)


class Moments(NamedTuple):
    """Of the training patterns, as the net has them."""

    patterns: int
    sequences: int
    length: float  # the mean of an input's squared length
    eigenvalue: float  # the greatest of mean(input * input): how far the inputs lie along one line
    target_square: float  # the mean
    frequencies: Floats | None


@np.errstate(all="ignore")
def moments_of(patterns: Patterns, scaling: Scaling, frequencies: Floats | None) -> Moments:
    sample: Any = slice(None, None, 1 + len(patterns) // MOST_SAMPLED_PATTERNS)
    if frequencies is not None:  # each pattern is taken as often as its frequency has it
        totals = np.cumsum(frequencies)
        marks = (np.arange(MOST_SAMPLED_PATTERNS) + 0.5) / MOST_SAMPLED_PATTERNS
        sample = np.searchsorted(totals, marks * totals[-1])
    inputs = scaling.inputs.to_net(patterns.inputs[sample])
    targets = np.nan_to_num(scaling.targets.to_net(patterns.targets[sample]))
    eigenvalue = length = float(squared_lengths(inputs).mean())
    if length < 1e300 and min(inputs.shape) <= MOST_EIGENVALUE_SIZE:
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
    gram = inputs.T @ inputs if len(inputs) > inputs.shape[1] else inputs @ inputs.T
    return float(np.linalg.eigvalsh(gram)[-1])


def table_lrate(spec: Spec, moments: Moments) -> float:
    """For a table of measurements, which has noise in it and many patterns.

    The rate must stay below the limit that the curvature of tss sets. And unless each update sees
    all the patterns, a lower one is needed for the weights to come to rest: the more patterns, the
    lower it can be; and with more inputs, noise is learnt sooner. The constants were fitted on
    tables of 30 to 8,000 rows.
    """
    t, count = spec.training, moments.patterns
    batch, outputs = t.batch(count, moments.sequences), spec.having(OUTPUT)
    # How far the outputs' slopes flatten the error surface.
    gain = max(layer.kind.steepest for layer in outputs)
    gain = gain if t.loss == "cross-entropy" or not RULES[t.rule].backpropagates else gain**2
    coldest = min(1, *(layer.temperature for layer in spec.having(HIDDEN, OUTPUT)))
    along = 1 + t.noise**2 + moments.length / batch + moments.eigenvalue * (1 - 1 / batch)
    curvature = batch * gain * net_curvature(spec, along, moments) / coldest**2
    if not curvature < 1e300:
        return 1e-300
    steady = 1.25 * (1 + t.momentum) if batch == count else 0.5 * (1 - t.momentum) * batch**0.5
    limit = min(steady, 2.5) / curvature / heaviest_batch(t, moments.frequencies)
    calm = 0.75 * (1 - t.momentum) / math.sqrt(gain * count)
    calm *= min(1, max(0.4, 3 / sum(layer.size for layer in spec.having(INPUT))))
    lrate = two_digits(limit if batch == count and gain == 1 else min(limit, calm))
    return with_bound(t, lrate, calm) if batch == count else lrate


def net_curvature(spec: Spec, along: float, moments: Moments) -> float:
    """For one pattern, with inputs whose squared length along one line is `along`."""
    hidden, outputs = spec.having(HIDDEN), sum(layer.size for layer in spec.having(OUTPUT))
    roles = [(spec.layers[c.from_].role, spec.layers[c.to].role) for c in spec.connections]
    curvature = along if (INPUT, OUTPUT) in roles else 1.0
    variance = spec.training.init_range**2 / 3
    for layer in hidden:
        slope = layer.kind.steepest
        # The mean square of its activations, and of its weights out once they reach the targets.
        square = variance * (1 + moments.length) / 2 if is_unbounded(layer) else min(slope, 0.5)
        outward = moments.target_square + variance * (layer.size**0.5 + outputs**0.5) ** 2
        curvature += layer.size * square + along * slope**2 * outward
    return curvature


def two_digits(rate: float) -> float:
    """So that the last bits of an eigenvalue, or of a sum, cannot change a run."""
    return float(f"{rate:.2g}")
