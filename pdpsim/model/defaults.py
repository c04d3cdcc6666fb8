"""What a spec leaves unsaid, chosen to suit its patterns.

A lab problem keeps the textbook's defaults. It is one that gives start weights, or has few
patterns, or has only inputs of 0 and +-1. Anything else is a table of measurements.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.data.patterns import Patterns
from pdpsim.data.plan import INPUTS
from pdpsim.engine import CONTEXT, INPUT, OPTIMIZERS, OUTPUT, RULES
from pdpsim.model.dataset import Dataset, is_binary
from pdpsim.model.default_lrate import table_lrate
from pdpsim.spec.document import Document
from pdpsim.spec.reading import check_size
from pdpsim.spec.schema import LayerSpec, Spec, by_layer

LEAST_TABLE_PATTERNS = 20
LEAST_LOGISTIC_SPREAD = 0.1  # targets closer together than this are lost below the usual ecrit
MOST_PATTERNS_BY_EPOCH = 5000  # beyond, the many updates by pattern outweigh their scatter


def with_sizes(spec: Spec, patterns: Patterns | None, document: Document) -> Spec:
    """Each `auto` layer takes the units that the others on its side leave."""
    autos = [layer for layer in spec.layers.values() if not layer.size]
    if not autos:
        return spec
    if patterns is None:
        message = "a size of `auto` comes from the patterns. Add `patterns: FILE` to the spec."
        raise PdpsimError(message, document.where("layers", autos[0].name))
    units = {INPUT: patterns.inputs.shape[1], OUTPUT: patterns.targets.shape[1]}

    def size_of(layer: LayerSpec) -> int:
        if layer.size or layer.copy:
            return layer.size or size_of(spec.layers[str(layer.copy)])
        role = INPUT if layer.external else layer.role
        return units[role] - sum(other.size for other in spec.side(role))

    spec = with_layers(spec, {layer.name: {"size": size_of(layer)} for layer in autos})
    check_size(spec, document)
    return spec


def with_layers(spec: Spec, changes: dict[str, dict[str, Any]]) -> Spec:
    layers = {name: replace(spec.layers[name], **keys) for name, keys in changes.items()}
    return replace(spec, layers=spec.layers | layers)


def with_training(spec: Spec, **settings: Any) -> Spec:
    return replace(spec, training=replace(spec.training, **settings))


def are_measurements(patterns: Patterns, count: int = 0) -> bool:
    """`count` is of the whole file, if these are a part of it."""
    if max(count, len(patterns)) < LEAST_TABLE_PATTERNS or patterns.is_text:
        return False
    has_words = any(field.classes for field in patterns.plan.having(INPUTS))
    blocks = (patterns.inputs[first : first + 1000] for first in range(0, len(patterns), 1000))
    return has_words or not all(is_binary(block).all() for block in blocks)


def follows_data(spec: Spec, patterns: Patterns | None) -> bool:
    """The Hebb rule corrects no errors, so no choice here would help it."""
    if patterns is None or not RULES[spec.training.rule].corrects_errors:
        return False
    if spec.has_external:  # its values are activations
        return False
    starts: list[Any] = [c.weights for c in spec.connections]
    starts += [given for u in spec.layers.values() for given in (u.bias, u.threshold)]
    gives_weights = any(isinstance(s, np.ndarray) and not np.isnan(s).all() for s in starts)
    return not gives_weights and are_measurements(patterns)


def with_defaults(spec: Spec, patterns: Patterns | None, is_table: bool) -> Spec:
    """The scaling, the order, and the kind of output unit."""
    if spec.training.scale == "auto":
        spec = with_training(spec, scale="standard" if is_table else "none")
    if patterns is None or patterns.is_text or not patterns.targets.shape[1]:
        return spec
    # With context and no sequences, the patterns are one stream, whose order is its meaning.
    is_stream = spec.having(CONTEXT) and not patterns.resets[1:].any()
    if is_table and "order" not in spec.said and not is_stream:
        spec = with_training(spec, order="shuffled")
    changes = {
        name: output_keys(spec, spec.layers[name], targets, is_table)
        for name, targets in by_layer(spec.having(OUTPUT), patterns.targets).items()
    }
    return with_layers(spec, {name: keys for name, keys in changes.items() if keys})


def output_keys(spec: Spec, layer: LayerSpec, targets: Floats, is_table: bool) -> dict[str, Any]:
    if layer.kind.is_step and layer.range is None:
        is_bipolar = (targets == -1).any() and (np.isnan(targets) | (abs(targets) == 1)).all()
        return {"range": (-1.0, 1.0)} if is_bipolar else {}
    t, unsaid = spec.training, f"{layer.name}.activation" not in spec.said
    if not (is_table and unsaid and layer.activation == "logistic" and t.loss == "squared"):
        return {}
    cared = targets[~np.isnan(targets)]
    if not cared.size or is_binary(cared) and cared.min() >= 0:
        return {}
    is_outside = cared.min() < 0 or cared.max() > 1
    is_narrow = not is_outside and t.scale != "none" and cared.std() < LEAST_LOGISTIC_SPREAD
    return {"activation": "linear"} if is_outside or is_narrow else {}


def with_rate(spec: Spec, data: Dataset) -> Spec:
    """The learning rate for a table. It is chosen together with the kind of update that it is for.

    Updates by pattern keep a linear output jittering about the best fit. By epoch it comes to rest.
    """
    t = spec.training
    if t.lrate is not None or t.rule == "perceptron" or not OPTIMIZERS[t.optimizer].is_proportional:
        return spec
    is_fit = data.fitted.scaling.targets.is_used and not spec.having(CONTEXT)
    if is_fit and "update" not in spec.said and data.moments(t).patterns <= MOST_PATTERNS_BY_EPOCH:
        spec = with_training(spec, update="epoch")
    return with_training(spec, lrate=table_lrate(spec, data.moments(t)))
