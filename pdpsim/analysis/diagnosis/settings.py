"""Diagnoses of settings that do not suit the problem, such as the lrate, scaling or order."""

from dataclasses import replace

import numpy as np

from pdpsim.analysis.diagnosis.evidence import Cause, Evidence
from pdpsim.analysis.diagnosis.finding import Finding
from pdpsim.base.array_types import Flags
from pdpsim.base.errors import counted, listed, quoted
from pdpsim.engine import (
    ACTIVATIONS,
    HIDDEN,
    INPUT,
    OPTIMIZERS,
    OUTPUT,
    RULES,
    TSS_SERIES,
    Examples,
)
from pdpsim.model.default_lrate import stable_lrate, table_lrate
from pdpsim.model.defaults import LEAST_TABLE_PATTERNS
from pdpsim.model.model import Model
from pdpsim.spec.schema import LayerSpec
from pdpsim.training.progress import Progress

# Inputs need scaling if one's root mean square is large, or if the range of every one is small.
LARGE_INPUT = 8.0
LARGE_MEASUREMENT = 3.0  # this takes its place for a table that the net does badly on
SMALL_RANGE = 0.02

FAR_OFF_RATE = 8  # an lrate is unsuited if it is so many times the table's own, or so many less
LOOSE_BOUND = 0.1  # a `max_gradient` of this or more is never blamed

SORTED = 0.3  # sorted targets differ from their neighbours by less than this share of the usual
FLATTERED = 1.2  # sorting is blamed only if a test's tss is so many times that in training

FLAT_SLOPE = 0.02  # an output is stuck if its slope is below this, and its error above the next
WRONG_END = 0.5
MANY_STUCK = 0.2  # in a table, there must be more stuck outputs than this for each pattern
DEAD_SLOPE = 1e-3  # a hidden layer is dead if its slopes are below this in the next share of cases
NEARLY_ALL = 0.95
WIDE_INIT_RANGE = 2


def diverged(model: Model, progress: Progress) -> Finding:
    """Word the finding for a run that has diverged, with the remedies that suit its net."""
    training = model.training
    patterns = model.need_patterns()
    examples = model.examples(patterns)
    examples = replace(examples, inputs=model.with_free_inputs_as_zero(examples.inputs))
    lower = safer_lrate(model, examples)
    remedies = [f"a lower lrate than {model.lrate:g}, such as `lrate: {lower:.2g}`"]
    if training.momentum:
        remedies.append("less momentum")
    if model.spec.associates:
        if any(np.isinf(layer.bounds).any() for layer in model.spec.side(OUTPUT)):
            remedies.append("bounded units, as these can feed on themselves without end")
    elif model.spec.learns_in_time and training.max_gradient is None:
        remedies.append("`max_gradient: 1`, as error can grow on its way back in time")
    is_unscaled = training.scale == "none" and not patterns.is_sentences
    if training.weight_decay * model.lrate > 1:  # decay alone then takes a weight past 0
        remedies.insert(0, f"less decay, such as `weight_decay: {0.001 / model.lrate:.1g}`")
    elif is_unscaled and abs(examples.inputs).max() > LARGE_INPUT:
        remedies.append("`scale: standard`, as the inputs are large")
    tss = progress.history[:, TSS_SERIES]
    grew = f"grew to {tss[-1]:.3g}" if len(tss) and np.isfinite(tss[-1]) else "overflowed"
    message = f"tss {grew}: each change overshoots by more than the last."
    return Finding("diverged", f"{message} Try {listed(remedies, 'or')}.")


def safer_lrate(model: Model, examples: Examples) -> float:
    """Return an lrate to suggest for a run that has diverged: half of its own, or less."""
    if not OPTIMIZERS[model.training.optimizer].is_proportional:
        return model.lrate / 10
    if model.is_of_measurements:
        return min(table_lrate(model.spec, model.data.moments(model.training)), model.lrate / 2)
    if model.spec.is_unsupervised:
        return model.lrate / 5
    return min(3 * stable_lrate(model.spec, examples), model.lrate / 2)


def tight_bound(evidence: Evidence, unexplained: float) -> Cause | None:
    """Report a `max_gradient` so small that the whole run could not move the weights by 1."""
    model = evidence.model
    training = model.training
    if training.max_gradient is None or training.optimizer != "momentum" or not model.lrate:
        return None
    count = len(evidence.targets)
    batch = training.batch(count, evidence.tested.patterns.sequence_count)
    updates = evidence.progress.epochs * count / batch
    reach = updates * model.lrate * training.max_gradient / (1 - training.momentum)
    if reach >= 1 or training.max_gradient >= LOOSE_BOUND:
        return None
    message = f"With so short a gradient, the weights cannot have moved by more than {reach:.1g}."
    return Cause("tight-bound", f"{message} Use `max_gradient: 1`.", unexplained)


def unscaled_inputs(evidence: Evidence, unexplained: float) -> Cause | None:
    """Report inputs that are not scaled, and are far too large or vary far too little."""
    model = evidence.model
    if model.training.scale != "none":
        return None
    inputs = evidence.inputs
    root_mean_squares = np.sqrt(np.einsum("pi,pi->i", inputs, inputs) / len(inputs))
    ranges = np.ptp(inputs, axis=0)
    large = LARGE_MEASUREMENT if model.is_judged_by_fit else LARGE_INPUT
    if root_mean_squares.max() > large:
        example = int(root_mean_squares.argmax())
    elif 0 < ranges.max() < SMALL_RANGE:
        example = int(ranges.argmax())
    else:
        return None
    unit = model.units_having(INPUT)[example]
    low, high = inputs[:, example].min(), inputs[:, example].max()
    return Cause(
        "unscaled-inputs",
        f"The inputs need scaling: {unit} runs from {low:g} to {high:g}, and a net learns best from"
        " inputs that vary by about 1 around 0. Train afresh with `scale: standard`.",
        unexplained,
    )


def sorted_patterns(evidence: Evidence, unexplained: float) -> Cause | None:
    """Report patterns that are presented in the order of their targets.

    Each class in turn then overwrites the last, so the tss of an epoch flatters the net.
    """
    training = evidence.model.training
    targets = np.nan_to_num(evidence.targets)
    count = len(targets)
    updates_once = training.batch(count) == count
    if training.order != "sequential" or updates_once or count < LEAST_TABLE_PATTERNS:
        return None
    # If the patterns were in no order, this would be about as large as tss_of_mean.
    between_neighbours = (np.diff(targets, axis=0) ** 2).sum() / 2
    is_sorted = between_neighbours < SORTED * evidence.tss_of_mean and not evidence.has_history
    in_training = evidence.progress.history[-1, TSS_SERIES]
    if not (is_sorted and evidence.tested.tss > FLATTERED * in_training):
        return None
    return Cause(
        "sorted-patterns",
        "The patterns are sorted by their targets, so the net ends each epoch fitted to the last"
        f" of them: tss is {in_training:.4g} as it trains, but {evidence.tested.tss:.4g} on a test."
        " Use `order: shuffled`.",
        unexplained,
    )


def unsuited_lrate(evidence: Evidence, unexplained: float) -> Cause | None:
    """Report an lrate that is far from the one that would be chosen for a table of measurements."""
    model = evidence.model
    training = model.training
    if not model.is_judged_by_fit:
        return None
    # The suitable rate is known only for plain gradient descent, with or without momentum.
    if training.rule == "perceptron" or training.optimizer != "momentum" or training.max_gradient:
        return None
    suited = table_lrate(model.spec, model.data.moments(training))
    if suited / FAR_OFF_RATE < model.lrate < suited * FAR_OFF_RATE:
        return None
    if model.lrate > suited:
        fault = "too high for these patterns: the weights never come to rest"
    else:
        fault = "too low for these patterns: the weights hardly move"
    message = f"An lrate of {model.lrate:g} is {fault}. Train afresh with `lrate: {suited:g}`."
    return Cause("unsuited-lrate", message, unexplained)


def saturated(evidence: Evidence, unexplained: float) -> Cause | None:
    """Report units whose slope is so near 0 that backprop can pass no error through them."""
    training = evidence.model.training
    if not RULES[training.rule].backpropagates or training.slope_offset:
        return None
    return stuck_outputs(evidence, unexplained) or dead_hidden_layers(evidence, unexplained)


def is_flat(evidence: Evidence, layer: LayerSpec, below: float) -> Flags:
    """Return, by pattern and unit, whether a layer's slope is below a limit."""
    # A softmax unit's slope with respect to its own net input is that of a logistic unit.
    kind = ACTIVATIONS["logistic"] if layer.kind.is_normalised else layer.kind
    acts = evidence.tested.activations[layer.name]
    return kind.slope(evidence.net_inputs(layer), acts) < below


def stuck_outputs(evidence: Evidence, unexplained: float) -> Cause | None:
    """Report outputs that are at the wrong end of their range, where their slope is near 0."""
    model = evidence.model
    if model.training.loss != "squared":  # under cross-entropy, an output's slope drops out
        return None
    layers = model.spec.having(OUTPUT)
    has_no_slope = np.hstack([is_flat(evidence, layer, FLAT_SLOPE) for layer in layers])
    stuck = has_no_slope & (abs(evidence.errors) > WRONG_END)
    # In a table of measurements, a few patterns are bound to be among the wrong class.
    allowed = MANY_STUCK * len(stuck) if model.is_judged_by_fit else 0
    stuck_errors = evidence.errors * stuck
    if stuck.sum() <= allowed or not evidence.misses_criterion(stuck_errors):
        return None
    tested = evidence.tested
    row, column = np.argwhere(stuck)[0]
    unit = model.units_having(OUTPUT)[column]
    has_softmax = any(layer.kind.is_normalised for layer in layers)
    remedy = "`loss: cross-entropy`" if has_softmax else "`slope_offset: 0.1`"
    stuck_tss = float((stuck_errors**2).sum())
    return Cause(
        "saturated",
        f"{counted(int(stuck.sum()), 'output')} stuck at the wrong end, where the slope is near 0:"
        f" for {tested.patterns.name(row)}, {unit} gives {tested.outputs[row, column]:.3f} and"
        f" should give {tested.targets[row, column]:g}. Try {remedy}, a lower lrate, or less"
        " momentum.",
        # If they make most of the error, they are taken to be behind the rest too.
        unexplained if stuck_tss > unexplained / 2 else stuck_tss,
    )


def dead_hidden_layers(evidence: Evidence, unexplained: float) -> Cause | None:
    """Report hidden layers whose units have a slope near 0 for nearly every pattern."""
    dead = flat_hidden_layers(evidence)
    if not dead:
        return None
    return Cause(
        "saturated",
        f"The units of {listed(map(quoted, dead))} have a slope near 0 for nearly every pattern,"
        f" so no error passes back. Train afresh with {way_out_of_saturation(evidence.model)}, or"
        " scale the inputs to about 1.",
        unexplained,
    )


def flat_hidden_layers(evidence: Evidence) -> list[str]:
    """Return the names of the hidden layers whose slopes are nearly all near 0."""
    return [
        layer.name
        for layer in evidence.model.spec.having(HIDDEN)
        if not layer.kind.is_step and is_flat(evidence, layer, DEAD_SLOPE).mean() > NEARLY_ALL
    ]


def way_out_of_saturation(model: Model) -> str:
    """Return the line of a spec that would keep a net's weights smaller."""
    for connection in model.spec.connections:
        if (connection.init_range or 0) > WIDE_INIT_RANGE:
            return f"`connections.{connection.name}.init_range: 0.5`"
    if model.training.init_range > WIDE_INIT_RANGE:
        return "`init_range: 0.5`"
    return f"`lrate: {model.lrate / 10:g}`"
