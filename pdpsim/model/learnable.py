"""What a rule can learn: which weights, and which targets."""

from collections.abc import Iterator

import numpy as np

from pdpsim.base.array_types import Flags, Floats
from pdpsim.base.errors import PdpsimError, listed, quoted
from pdpsim.engine import ACTIVATIONS, CONTEXT, HIDDEN, OUTPUT, RULES
from pdpsim.model.network import Network
from pdpsim.spec.agreement import ALL_LINKS_NEEDED
from pdpsim.spec.document import Document, Keys
from pdpsim.spec.schema import LayerSpec, Spec

USUAL_OUTPUTS = ("logistic", "tanh", "relu", "linear")  # those that are worth suggesting


def has_no_delta(layer: LayerSpec, spec: Spec) -> bool:
    """True if the spec's rule gives this layer's units no delta, so that they cannot learn."""
    if RULES[spec.training.rule].backpropagates:
        return not layer.kind.has_slope
    if spec.competes:
        return not layer.kind.wins
    return not spec.contrasts and layer not in spec.side(OUTPUT)


def learning_weights(spec: Spec, network: Network) -> Flags:
    """Return which weights learn: those that are not frozen, and that the rule can reach."""
    learns = network.wiring.free.copy()
    for block, lrate_factor in zip(network.blocks, network.wiring.lrate_factors, strict=True):
        is_winners_bias = spec.competes and not block.sender
        if is_winners_bias or not lrate_factor or has_no_delta(spec.layers[block.receiver], spec):
            learns[block.span] = False
    return learns


def settling_obstacles(spec: Spec) -> Iterator[tuple[Keys, str]]:
    """Yield each reason why a net that settles cannot be trained, with the key at fault."""
    settling = spec.settling
    assert settling
    rule = spec.training.rule
    if spec.associates and rule == "perceptron":
        yield ("training", "rule"), "an auto-associator learns by the hebb or the delta rule."
    if spec.contrasts:
        yield from contrastive_obstacles(spec)
    if not RULES[rule].backpropagates:
        return
    lead = "this net is not one to train. To run it, use `pdpsim settle` in place of `train`."
    others = "To make it learn its inputs, use `rule: hebb` or `rule: delta`."
    for layer in spec.layers.values():
        if layer.kind.dynamics:
            fault = f"Backprop, the default rule, does not work with {layer.activation} units."
            yield ("layers", layer.name), f"{lead} {fault} {others}"
    if not spec.having(OUTPUT):
        yield ("layers",), f"{lead} It has no output layer, which backprop needs. {others}"
    for layer in spec.layers.values():
        if layer.external == "clamp":
            fault = "backprop cannot train a layer with `external: clamp`."
            remedy = "Use `external: hold`, and write * for each unit that is to be free."
            yield ("layers", layer.name, "external"), f"{fault} {remedy}"
        if layer.external == "hold" and layer.kind.is_normalised:
            fault = "softmax units share out 1 among them, so backprop cannot hold some of them."
            yield ("layers", layer.name, "external"), f"{fault} Use logistic units."
    if settling.order == "random":
        fault = "backprop goes back through whole cycles, not single units. Use `order: together`."
        yield ("settling", "order"), fault
    if settling.anneal:
        yield ("settling", "anneal"), "backprop needs a fixed temperature. Remove `anneal`."


def contrastive_obstacles(spec: Spec) -> Iterator[tuple[Keys, str]]:
    if not spec.having(OUTPUT):
        fault = "contrastive learning holds the outputs at their targets, and this net has none."
        yield ("training", "rule"), f"{fault} Give a layer `output: true`."
    for layer in spec.having(CONTEXT):
        fault = "contrastive learning settles from rest for each pattern, so it has no context."
        yield ("layers", layer.name), f"{fault} Remove this layer, or use backprop."


def units_in(layer: LayerSpec) -> str:
    """Return a phrase such as "the logistic units of 'hidden'"."""
    return f"the {layer.activation} units of {quoted(layer.name)}"


def check_trainable(spec: Spec, network: Network, document: Document) -> None:
    """Raise the first reason why a spec's rule cannot train its net."""
    if spec.settling:
        for keys, fault in settling_obstacles(spec):
            raise PdpsimError(fault, document.where(*keys))
    if spec.competes:
        for index, connection in enumerate(spec.connections):
            if connection.links is not None:
                raise PdpsimError(ALL_LINKS_NEEDED, document.where("connections", index, "links"))
    check_deltas_reach_weights(spec, network, document)
    for layer in spec.having(HIDDEN, OUTPUT):
        if layer.kind.is_normalised and layer.size == 1:
            message = "a softmax layer of one unit always gives 1, as its units share 1 among them."
            remedy = "Use a logistic unit, or give it a unit for each class."
            raise PdpsimError(f"{message} {remedy}", document.where("layers", layer.name))
    if spec.training.loss == "cross-entropy":
        check_outputs_are_probabilities(spec, document)


def check_deltas_reach_weights(spec: Spec, network: Network, document: Document) -> None:
    """Refuse a layer with no delta, if its own weights or any that feed it are meant to learn."""
    backpropagates = RULES[spec.training.rule].backpropagates
    learns = learning_weights(spec, network)
    need_error: set[str] = set()  # the layers that learn, or are fed by one that does
    for block in network.blocks:
        layer = spec.layers[block.receiver]
        is_meant_to_learn = block.sender is not None and network.wiring.free[block.span].any()
        must_pass_error_back = backpropagates and block.sender in need_error
        if has_no_delta(layer, spec) and (is_meant_to_learn or must_pass_error_back):
            raise PdpsimError(no_delta_message(spec, layer), document.where("layers", layer.name))
        if learns[block.span].any() or block.sender in need_error:
            need_error.add(layer.name)


def no_delta_message(spec: Spec, layer: LayerSpec) -> str:
    """Say why the spec's rule cannot train a layer, and what would."""
    rule = spec.training.rule
    if RULES[rule].backpropagates:
        return (
            f"backprop cannot learn through {units_in(layer)}: their slope is 0, so no error"
            " passes. Use logistic units, or rule: perceptron."
        )
    return (
        f"the {rule} rule cannot train the hidden layer {quoted(layer.name)}: it needs a target for"
        " each unit that learns. Use rule: backprop, or freeze the connections into that layer."
    )


def check_outputs_are_probabilities(spec: Spec, document: Document) -> None:
    for layer in spec.having(OUTPUT):
        if not layer.kind.is_probability:
            raise PdpsimError(
                f"cross-entropy needs outputs that are probabilities, not {layer.activation} units."
                " Use logistic or softmax outputs, or loss: squared.",
                document.where("training", "loss"),
            )


def layer_of_each_output(spec: Spec) -> list[LayerSpec]:
    return [layer for layer in spec.having(OUTPUT) for _ in range(layer.size)]


def nearest_reachable(spec: Spec, targets: Floats) -> Floats:
    """Return, for each target, the nearest value that its unit can give or approach."""
    layers = layer_of_each_output(spec)
    low, high = np.array([layer.bounds for layer in layers], dtype=float).T
    nearest = np.clip(targets, low, high)
    # A threshold unit gives only the two ends of its range.
    binary = np.flatnonzero([layer.kind.is_step for layer in layers])
    middle = (low[binary] + high[binary]) / 2
    ends = np.where(nearest[:, binary] > middle, high[binary], low[binary])
    nearest[:, binary] = np.where(np.isnan(targets[:, binary]), np.nan, ends)
    return nearest


def unreachable_message(spec: Spec, targets: Floats) -> str | None:
    """Return a warning of the target that is furthest from what its unit can give, if any is."""
    least, most = targets.min(), targets.max()
    if all(covers(layer, least, most) for layer in spec.having(OUTPUT)):  # the usual, quick case
        return None
    gaps = np.nan_to_num(abs(targets - nearest_reachable(spec, targets)), copy=False)
    if not gaps.any():
        return None
    row, column = np.unravel_index(gaps.argmax(), gaps.shape)
    layer = layer_of_each_output(spec)[column]
    low, high = layer.bounds
    gives = f"only {low:g} or {high:g}" if layer.kind.is_step else f"{low:g} to {high:g}"
    least, most = np.nanmin(targets), np.nanmax(targets)
    able = [
        name
        for name in USUAL_OUTPUTS
        if ACTIVATIONS[name].low <= least and most <= ACTIVATIONS[name].high
    ]
    safest = next(name for name in able if name != "relu")  # an output that falls to 0 stays there
    return (
        f"The target {targets[row, column]:g} cannot be reached: {units_in(layer)} give {gives}."
        f" Use {listed(able, 'or')} units, as with `activation: {safest}`, or recode the targets."
    )


def covers(layer: LayerSpec, least: float, most: float) -> bool:
    """True if a layer's units can give or approach every value from `least` to `most`."""
    low, high = layer.bounds
    return not layer.kind.is_step and low <= least and most <= high
