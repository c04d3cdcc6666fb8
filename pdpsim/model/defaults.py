"""What a spec leaves unsaid, chosen to suit its patterns.

A lab problem keeps the textbook's defaults. It is one that gives start weights, or has few
patterns, or has only inputs of 0 and +-1. Anything else is a table of measurements.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.data.coding import INPUTS
from pdpsim.data.patterns import Patterns
from pdpsim.engine import CONTEXT, HIDDEN, INPUT, OPTIMIZERS, OUTPUT, RULES
from pdpsim.model.dataset import Dataset, is_binary
from pdpsim.model.default_decay import auto_decay
from pdpsim.model.default_lrate import table_lrate
from pdpsim.spec.document import Document
from pdpsim.spec.from_document import check_size
from pdpsim.spec.schema import LayerSpec, Spec, by_layer

LEAST_TABLE_PATTERNS = 20
ROWS_AT_ONCE = 1000
LEAST_LOGISTIC_SPREAD = 0.1  # targets closer together than this are lost below the usual ecrit
MOST_PATTERNS_BY_EPOCH = 5000  # beyond, the many updates by pattern outweigh their scatter


def with_sizes(spec: Spec, patterns: Patterns | None, document: Document) -> Spec:
    """Return the spec with each `auto` layer given the units that the others on its side leave."""
    autos = [layer for layer in spec.layers.values() if not layer.size]
    if not autos:
        return spec
    if patterns is None:
        message = "a size of `auto` comes from the patterns. Add `patterns: FILE` to the spec."
        raise PdpsimError(message, document.where("layers", autos[0].name))
    units = {INPUT: patterns.inputs.shape[1], OUTPUT: patterns.targets.shape[1]}

    def size_of(layer: LayerSpec) -> int:
        if layer.size:
            return layer.size
        if layer.copy:
            return size_of(spec.layers[layer.copy])
        role = INPUT if layer.external else layer.role
        return units[role] - sum(other.size for other in spec.side(role))

    spec = with_layers(spec, {layer.name: {"size": size_of(layer)} for layer in autos})
    check_size(spec, document)
    return spec


def with_layers(spec: Spec, changes: dict[str, dict[str, Any]]) -> Spec:
    """Return the spec with these changes, by layer name, to the keys of its layers."""
    layers = {name: replace(spec.layers[name], **keys) for name, keys in changes.items()}
    return replace(spec, layers=spec.layers | layers)


def with_training(spec: Spec, **settings: Any) -> Spec:
    return replace(spec, training=replace(spec.training, **settings))


def are_measurements(patterns: Patterns, rows_in_file: int = 0) -> bool:
    """True if these patterns are many, and some input is a word, or a number other than 0 or +-1.

    Give `rows_in_file` if the patterns are only a part of their file.
    """
    if max(rows_in_file, len(patterns)) < LEAST_TABLE_PATTERNS or patterns.is_sentences:
        return False
    if any(field.classes for field in patterns.coding.having(INPUTS)):
        return True
    # The first block nearly always decides, so a large table is not gone through.
    for first in range(0, len(patterns), ROWS_AT_ONCE):
        if not is_binary(patterns.inputs[first : first + ROWS_AT_ONCE]).all():
            return True
    return False


def follows_data(spec: Spec, patterns: Patterns | None) -> bool:
    """True if this is a table of measurements, so that the defaults should be chosen to suit it."""
    if not (RULES[spec.training.rule].corrects_errors or spec.map_layers):
        return False  # no choice here would help the Hebb rule
    if spec.has_external:  # its inputs are activations
        return False
    return patterns is not None and not gives_start_weights(spec) and are_measurements(patterns)


def gives_start_weights(spec: Spec) -> bool:
    """True if the spec gives the start value of any weight or bias."""
    starts: list[Any] = [connection.weights for connection in spec.connections]
    for layer in spec.layers.values():
        starts += [layer.bias, layer.threshold]
    return any(isinstance(start, np.ndarray) and not np.isnan(start).all() for start in starts)


def with_defaults(spec: Spec, patterns: Patterns | None, is_table: bool) -> Spec:
    """Return the spec with the scaling, the order and the output units that suit its patterns."""
    if spec.training.scale == "auto":
        spec = with_training(spec, scale="standard" if is_table else "none")
    if patterns is None or patterns.is_sentences:
        return spec
    if not (patterns.targets.shape[1] or spec.map_layers):
        return spec
    # With context and no sequences, the patterns are one stream, whose order is its meaning.
    is_stream = spec.having(CONTEXT) and not patterns.resets[1:].any()
    if is_table and "order" not in spec.given_keys and not is_stream:
        spec = with_training(spec, order="shuffled")
    if spec.map_layers:
        return spec
    changes: dict[str, dict[str, Any]] = {}
    for name, targets in by_layer(spec.having(OUTPUT), patterns.targets).items():
        layer = spec.layers[name]
        if layer.kind.is_step and layer.range is None and are_bipolar(targets):
            changes[name] = {"range": (-1.0, 1.0)}
        elif is_table and should_be_linear(spec, layer, targets):
            changes[name] = {"activation": "linear"}
    return with_layers(spec, changes)


def are_bipolar(targets: Floats) -> bool:
    """True if every target is 1 or -1, and some are -1."""
    return bool((targets == -1).any() and (np.isnan(targets) | (abs(targets) == 1)).all())


def should_be_linear(spec: Spec, layer: LayerSpec, targets: Floats) -> bool:
    """True if an output layer is logistic only by default, and its targets do not suit that."""
    if f"{layer.name}.activation" in spec.given_keys or layer.activation != "logistic":
        return False
    if spec.training.loss != "squared":
        return False
    values = targets[~np.isnan(targets)]
    if not values.size:
        return False
    if values.min() < 0 or values.max() > 1:
        return True
    if is_binary(values) or spec.training.scale == "none":
        return False
    return bool(values.std() < LEAST_LOGISTIC_SPREAD)


def with_rate(spec: Spec, data: Dataset) -> Spec:
    """Return a table's spec with a default lrate, and the kind of update that goes with it.

    Updates by pattern keep a linear output jittering about the best fit. By epoch it comes to rest.
    But a clean curve has little noise to jitter on, and by epoch is learnt far too slowly.
    """
    training = spec.training
    if training.lrate is not None or training.rule == "perceptron" or spec.map_layers:
        return spec
    if not OPTIMIZERS[training.optimizer].is_proportional:
        return spec
    moments = data.moments(training)
    is_regression = data.preprocessing.scaling.targets.is_used and not spec.having(CONTEXT)
    may_go_by_epoch = "update" not in spec.given_keys and moments.patterns <= MOST_PATTERNS_BY_EPOCH
    if is_regression and may_go_by_epoch and not (spec.having(HIDDEN) and data.noise.is_of_curve):
        spec = with_training(spec, update="epoch")
    return with_training(spec, lrate=table_lrate(spec, moments))


def with_decay(spec: Spec, data: Dataset, is_table: bool, document: Document) -> Spec:
    """Return the spec with a number for `weight_decay: auto`, which is the default for a table."""
    training = spec.training
    if str(training.weight_decay) == "auto":
        if obstacle := auto_decay_obstacle(spec, data.patterns):
            message = f"`weight_decay: auto` goes by the noise in the targets, but {obstacle}."
            where = document.where("training", "weight_decay")
            raise PdpsimError(f"{message} Give a number, or remove it.", where)
    elif not (is_table and decays_by_default(spec, data)):
        return spec
    assert data.patterns
    updates = training.updates(len(data.patterns), data.patterns.sequence_count)
    return with_training(spec, weight_decay=auto_decay(spec, data.noise, updates))


def decays_by_default(spec: Spec, data: Dataset) -> bool:
    """True if a table's spec leaves the decay to pdpsim, and its aim is to do well on new rows.

    With a criterion of its own, the aim is to fit the training patterns. With `scale: none`, which
    every imported spec has, it is to train on them just as they are.
    """
    training = spec.training
    if "weight_decay" in spec.given_keys or training.has_own_criterion or training.scale == "none":
        return False
    return not auto_decay_obstacle(spec, data.patterns)


def auto_decay_obstacle(spec: Spec, patterns: Patterns | None) -> str | None:
    """Return why no decay can be chosen for this net and these patterns, or None if one can."""
    if spec.training.rule not in ("delta", "backprop"):
        return f"the {spec.training.rule} rule does not fit them by gradient descent"
    if patterns is None or not patterns.has_targets:
        return "there are none"
    if spec.has_memory or patterns.is_sentences:
        return "it is only for patterns that are answered one at a time, in a single pass"
    return None
