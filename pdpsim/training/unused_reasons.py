"""When a key can change nothing, and why.

A false warning is worse than none, so a case that is in doubt has no reason here.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pdpsim.engine import CONTEXT, HIDDEN, OUTPUT, RULES
from pdpsim.model.default_lrate import is_unbounded
from pdpsim.model.model import Model
from pdpsim.spec.document import Keys
from pdpsim.spec.schema import ConnectionSpec, LayerSpec, Spec


class Alike(NamedTuple):
    """Two values of a key that do the same here, though the key's other values may not."""

    values: str
    reason: str


Reasons = dict[Keys, str | Alike]
Found = Iterator[tuple[str, str | Alike]]  # a key of one section, and its reason

BIAS_KEYS = ("frozen_bias", "bias_limits", "bias_tied")
WEIGHT_KEYS = ("frozen", "limits", "tied")
ALL_AT_ONCE = "with a dt of 1 a unit goes all the way at once"


def reasons_in_training(model: Model) -> Reasons:
    """Return why each key that cannot change this model's training is unused."""
    reasons: Reasons = {}
    for find in (of_start_weights, of_errors, of_presenting, of_sequences, of_targets):
        reasons |= {("training", key): reason for key, reason in find(model)}
    heeds_cycles = RULES[model.training.rule].backpropagates or model.spec.contrasts
    if model.spec.settling and not heeds_cycles:
        reason = f"the {model.training.rule} rule learns from the last cycle alone"
        reasons["settling", "scored_cycles"] = reason
    return reasons | reasons_in_net(model) | reasons_in_weights(model, learns=True)


def reasons_in_settling(model: Model) -> Reasons:
    """Return why each key that cannot change how this net settles is unused.

    Keys of learning are left for training to judge, unless this net cannot be trained.
    """
    reasons = reasons_in_net(model)
    if not model.can_learn:
        if not model.spec.contrasts:
            reasons["settling", "scored_cycles"] = "this net does not learn"
        reasons |= reasons_in_weights(model, learns=False)
    return reasons


def reasons_in_net(model: Model) -> Reasons:
    """Return why keys of the layers and of settling are unused, in training and tests alike."""
    reasons: Reasons = {}
    if model.spec.settling:
        for find in (of_strengths, of_cycles):
            reasons |= {("settling", key): reason for key, reason in find(model.spec)}
    for layer in model.spec.having(HIDDEN, OUTPUT):
        reasons |= {("layers", layer.name, key): why for key, why in of_units(model, layer)}
    return reasons


# Training


def of_start_weights(model: Model) -> Found:
    """Yield `links_seed` and `init_range`, if no start weight depends on them."""
    network = model.network
    spec = model.spec
    if not network.drawn:
        yield "links_seed", "no connection has a share of `links`"
    drawn = [block for block in network.blocks if np.isnan(network.start[block.span]).any()]
    if "lrate" not in spec.given_keys and any(map(is_unbounded, spec.having(HIDDEN))):
        return  # the default lrate may go by init_range
    if not drawn:
        yield "init_range", "the spec gives every weight"
    elif all(network.init_ranges[network.blocks.index(block)] is not None for block in drawn):
        yield "init_range", "each connection with random weights has its own"
    elif all(block.sender and block.receiver in network.competitors for block in drawn):
        yield "init_range", "a winner's random weights always sum to 1"


def of_errors(model: Model) -> Found:
    """Yield the unused keys among those of the criterion, the loss and the gradient."""
    training = model.training
    spec = model.spec
    if training.tolerance is not None:
        yield "ecrit", "tolerance takes its place"
    if training.optimizer == "rprop" and not training.weight_decay:
        yield "max_gradient", "rprop uses only the gradient's signs"
    if not RULES[training.rule].backpropagates:
        for key in ("slope_offset", "loss"):
            yield key, f"the {training.rule} rule uses no slopes"
        return
    sloped = [layer for layer in spec.having(HIDDEN, OUTPUT) if not layer.kind.is_normalised]
    if not sloped:
        yield "slope_offset", "softmax units take no offset"
    elif training.loss == "cross-entropy" and not (
        spec.having(HIDDEN) or model.spec.learns_in_time
    ):
        yield "slope_offset", "cross-entropy cancels the outputs' slopes, and none is hidden"


def of_presenting(model: Model) -> Found:
    """Yield the unused keys among those that say which patterns are presented, and when."""
    training = model.training
    patterns = model.need_patterns()
    if not training.holdout:
        yield "holdout_seed", "there is no holdout"
    if patterns.relative_frequencies is None:
        yield "use_frequencies", "the patterns are all as frequent"
    elif training.order == "sampled" and training.use_frequencies == "sampled":
        yield "use_frequencies", Alike("true and sampled", "the order is sampled")
    if training.order != "sampled" and is_order_lost(model):
        reason = "each update sums over all the patterns. Only its rounding can differ"
        yield "order", Alike("sequential and shuffled", reason)


def of_sequences(model: Model) -> Found:
    """Yield the unused keys among those that matter only if there are sequences."""
    training = model.training
    spec = model.spec
    resets = model.need_patterns().resets
    only_settles = spec.settling is not None and not spec.having(CONTEXT)
    stand_alone = resets.all() or (only_settles and not resets.any())
    if training.update == "sequence" and stand_alone:
        yield "update", Alike("sequence and pattern", "each pattern is a sequence by itself")
    elif training.update == "sequence" and not resets[1:].any():
        yield "update", Alike("sequence and epoch", "the patterns are not divided into sequences")
    # Where there are sequences, through_time still changes the default update.
    if only_settles and (stand_alone or "update" in spec.given_keys):
        yield "through_time", "in a net that settles, error goes back through the cycles anyway"


def is_order_lost(model: Model) -> bool:
    """True if one update takes all the patterns, and none depends on its place among them."""
    training = model.training
    spec = model.spec
    patterns = model.need_patterns()
    update = training.update
    is_whole = update == "epoch" or (isinstance(update, int) and update >= len(patterns))
    is_stream = spec.having(CONTEXT) and not patterns.resets[0]
    return is_whole and not spec.draws_within_trial and not is_stream


def of_targets(model: Model) -> Found:
    """Yield `tmax` and `zero_error_radius`, if no target is affected by them.

    That takes a pass over all the targets, so it is done only for a key that is in use.
    """
    training = model.training
    spec = model.spec
    patterns = model.need_patterns()
    if patterns.is_sentences:
        return
    if training.tmax != 1:
        sets = filter(None, (patterns, model.held_out))
        if all(np.array_equal(model.targets_of(p), p.targets, equal_nan=True) for p in sets):
            yield "tmax", "it moves only targets of 0 and 1 that are not scaled, and there are none"
    outputs = spec.having(OUTPUT)
    if (
        training.zero_error_radius
        and not spec.settling
        and all(layer.kind.is_step for layer in outputs)
    ):
        values = np.array([layer.bounds for layer in outputs for _ in range(layer.size)])
        errors = abs(np.asarray(model.examples(patterns).targets)[..., None] - values)
        if not ((errors > 0) & (errors < training.zero_error_radius)).any():
            yield "zero_error_radius", "a threshold unit that is wrong is never as near as that"


# Settling


def of_strengths(spec: Spec) -> Found:
    """Yield the strengths in `settling` that none of this net's units has."""
    layers = spec.having(HIDDEN, OUTPUT)
    if not any(layer.splits for layer in layers):
        for key in ("alpha", "gamma"):
            yield key, "there are no iac or grossberg units; istr is the strength"
    if all(layer.splits for layer in layers):
        yield "istr", "these units have alpha and gamma in its place"
    if not any(layer.external == "add" for layer in layers):
        yield "estr", "no layer has `external: add`"


def of_cycles(spec: Spec) -> Found:
    """Yield the unused keys among those that say how a cycle of settling goes."""
    settling = spec.settling
    assert settling
    layers = spec.having(HIDDEN, OUTPUT)
    if settling.order != "random":
        yield "updates", "the units are not in random order"
    if all(layer.dt for layer in layers):
        yield "dt", "every layer has its own"
    ordinary = [layer for layer in layers if not layer.kind.dynamics]
    heeding = [layer for layer in ordinary if not layer.integrate]
    if not ordinary:
        yield "integrate", "these units have their own way of building up"
    elif not heeding:
        yield "integrate", "every layer has its own"
    elif all(settling.of(layer).dt == 1 for layer in heeding):
        yield "integrate", ALL_AT_ONCE
    # A net with no loop may be in cascade, whose order and priming are not the user's own.
    if not any(c.from_ == c.to for c in spec.connections):
        return
    if settling.order == "layers" and len(layers) == 1:
        yield "order", Alike("together and layers", "only one layer settles")
    if not spec.having(CONTEXT) and all(map(stays_at_zero, layers)):
        yield "primed", "with no biases and no input, these units stay at 0"


def stays_at_zero(layer: LayerSpec) -> bool:
    """True if a layer's units start at 0, and stay there while they get no input."""
    kind = layer.kind
    if layer.has_bias or not kind.has_slope or kind.is_normalised:
        return False
    return not np.any(layer.resting_act) and kind.function(0.0) == 0


# Layers and connections


def of_units(model: Model, layer: LayerSpec) -> Found:
    """Yield a layer's `temperature`, `integrate` and `rest`, if they can change nothing."""
    spec = model.spec
    settling = spec.settling
    if not may_set_lrate(model):
        if layer.kind.is_step or layer.kind.wins:
            yield "temperature", f"{layer.activation} units have no slope for it to flatten"
        elif settling and settling.anneal:
            yield "temperature", "anneal takes its place"
    if settling and settling.of(layer).dt == 1:
        yield "integrate", ALL_AT_ONCE
    if layer.external == "start" and not layer.leak_in_use:
        yield "rest", "these units start from their input, and do not leak"
    elif settling and not hears_start(spec, layer):
        yield "rest", "these units begin from their net input, and none hears where they start"


def may_set_lrate(model: Model) -> bool:
    """True if lrate is a default that may allow for the units' temperature."""
    spec = model.spec
    if "lrate" in spec.given_keys or spec.associates:
        return False
    return model.is_of_measurements or any(map(is_unbounded, spec.having(HIDDEN, OUTPUT)))


def hears_start(spec: Spec, layer: LayerSpec) -> bool:
    """True if a unit's activation before the first cycle may reach any after it."""
    settling = spec.settling
    assert settling
    if layer.kind.dynamics or settling.order == "random" or settling.of(layer).integrate == "act":
        return True
    return any(sender == layer.name for c in spec.connections for sender, _ in c.pathways)


def reasons_in_weights(model: Model, learns: bool) -> Reasons:
    """Return why the keys of weights and biases are unused, such as frozen, limits and tied."""
    spec = model.spec
    reasons: Reasons = {}
    for layer in spec.having(HIDDEN, OUTPUT):
        place: Keys = ("layers", layer.name)
        if not layer.has_bias:
            reasons |= {(*place, key): "this layer has no bias" for key in BIAS_KEYS}
        elif any(getattr(layer, key) is not None for key in BIAS_KEYS):
            found = of_block(model, [(None, layer.name)], BIAS_KEYS, learns)
            reasons |= {(*place, key): reason for key, reason in found}
            if learns and spec.competes:
                reasons[(*place, "frozen_bias")] = "the competitive rule changes no bias"
    for index, connection in enumerate(spec.connections):
        if any(getattr(connection, key) is not None for key in WEIGHT_KEYS):
            found = of_block(model, [*connection.pathways], WEIGHT_KEYS, learns)
            reasons |= {("connections", index, key): reason for key, reason in found}
        if connection.lrate_factor != 1 or connection.init_range is not None:
            found = of_connection(model, connection, learns)
            reasons |= {("connections", index, key): reason for key, reason in found}
    return reasons


def of_connection(model: Model, connection: ConnectionSpec, learns: bool) -> Found:
    """Yield a connection's `init_range` and `lrate_factor`, if they can change nothing."""
    network = model.network
    (span,) = (block.span for block in network.blocks if block.name == connection.name)
    if not (np.isnan(network.start[span]).any() or may_set_lrate(model)):
        yield "init_range", "the spec gives these weights"
    if not learns:
        yield "lrate_factor", "this net does not learn"
    elif not network.wiring.free[span].any():
        yield "lrate_factor", "these weights are frozen"


def of_block(
    model: Model, pathways: list[tuple[str | None, str]], keys: tuple[str, str, str], learns: bool
) -> Found:
    """Yield the unused keys of one connection's weights, or of one layer's biases.

    `keys` are what that section calls frozen, limits and tied.
    """
    network = model.network
    frozen, limits, tied = keys
    is_own = np.zeros(len(network.start), dtype=bool)
    for block in network.blocks:
        is_own[block.span] = (block.sender, block.receiver) in pathways
    tied_to = network.wiring.tied_to
    is_linked = np.isin(tied_to, tied_to[is_own])  # these weights, and all that are tied to them
    group_sizes = np.bincount(tied_to)[tied_to]
    is_mirrored = network.wiring.mirror != np.arange(len(tied_to))
    size_if_untied = np.where(is_mirrored, 2, 1)
    if (group_sizes <= size_if_untied)[is_own].all():
        yield tied, "no two weights have the same label"
    changes = learns and model.learning_weights[is_linked].any()
    if not (changes or np.isnan(network.start[is_linked]).any()):
        yield limits, "these weights are given, and do not learn"
    if not learns:
        yield frozen, "this net does not learn"
