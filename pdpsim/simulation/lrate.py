"""The learning rate of a spec that gives none."""

import math

import numpy as np

from pdpsim.data.patterns import Patterns
from pdpsim.engine.activations import ACTIVATIONS
from pdpsim.engine.packs import Floats
from pdpsim.engine.records import CONTEXT, HIDDEN, INPUT, OUTPUT
from pdpsim.engine.rules import RULES
from pdpsim.spec.schema import LayerSpec, Spec, Training

FLATTENING = 16  # of curvature, by a layer whose slope is at most 1/4
MOST_EIGENVALUE_SIZE = 1000


def default_lrate(spec: Spec, patterns: Patterns | None) -> float:
    """The rule's usual rate, unless unbounded units would blow up at it."""
    usual = RULES[spec.training.rule].lrate
    if patterns is None:
        return usual or 1.0
    if usual is None:  # Hebb: orthogonal patterns are then recalled exactly
        mean_square = float(squared_lengths(patterns.inputs).mean())
        return 1 / mean_square if 0 < mean_square < math.inf else 1.0
    backpropagates = RULES[spec.training.rule].backpropagates
    learners = spec.having(HIDDEN, OUTPUT) if backpropagates else spec.having(OUTPUT)
    if not any(map(is_unbounded, learners)):
        return usual
    stable = stable_lrate(spec, patterns)
    return usual if usual <= 3 * stable else stable


def is_unbounded(layer: LayerSpec) -> bool:
    return math.isinf(ACTIVATIONS[layer.activation].high)


def squared_lengths(inputs: Floats) -> Floats:
    return np.einsum("pi,pi->p", inputs, inputs)


def stable_lrate(spec: Spec, patterns: Patterns) -> float:
    """A quarter of the rate, 2 / curvature, beyond which gradient descent overshoots ever more.

    The curvature of tss is a bound for one layer of linear units, and an estimate for the rest.
    The rate is rounded to two digits, so that the last bits of an eigenvalue cannot change a run.
    """
    training, hidden = spec.training, spec.having(HIDDEN)
    batch = training.batch(len(patterns))
    curvature = input_curvature(patterns.inputs, batch, training)
    if not curvature < 1e300:
        return 1e-300
    inner_units = sum(layer.size for layer in spec.having(HIDDEN, CONTEXT))
    if any(map(is_unbounded, hidden)):
        # Each layer's curvature grows with the others' weights, which grow to reach the targets.
        reach = float(np.nan_to_num(abs(patterns.targets)).max())
        curvature *= len(hidden) * (1 + 2 * reach + inner_units * training.init_range**2 / 3)
    else:
        roles = [(spec.layers[c.from_].role, spec.layers[c.to].role) for c in spec.connections]
        curvature /= 1 if (INPUT, OUTPUT) in roles else FLATTENING
        curvature += batch * inner_units / 2
    if not any(map(is_unbounded, spec.having(OUTPUT))):
        curvature /= 4 if training.loss == "cross-entropy" else FLATTENING
    coldest = min(1, *(layer.temperature for layer in spec.having(HIDDEN, OUTPUT)))
    # Momentum multiplies a run of like steps; by epoch it also widens the stable range.
    damping = 1 if batch == len(patterns) else 1 - training.momentum
    return float(f"{0.5 * damping * coldest * coldest / curvature:.2g}")


def input_curvature(inputs: Floats, batch: int, training: Training) -> float:
    """A bound on the largest eigenvalue of sum(input * input) over any one batch."""
    extra = 1 + inputs.shape[1] * training.noise * training.noise  # the bias unit, and noise
    bound = batch * (float(squared_lengths(inputs).max()) + extra)
    small = min(inputs.shape) <= MOST_EIGENVALUE_SIZE
    if batch == 1 or not small or training.order == "sampled" or not bound < 1e300:
        return bound
    gram = inputs.T @ inputs if len(inputs) > inputs.shape[1] else inputs @ inputs.T
    return min(bound, np.linalg.eigvalsh(gram)[-1] + batch * extra)
