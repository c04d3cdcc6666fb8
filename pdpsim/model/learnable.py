"""What a rule can learn: which weights, and which targets."""

from collections.abc import Iterator

import numpy as np

from pdpsim.base.array_types import Flags, Floats
from pdpsim.base.errors import PdpsimError, listed, quoted
from pdpsim.engine import ACTIVATIONS, HIDDEN, OUTPUT, RULES
from pdpsim.model.network import Network
from pdpsim.spec.document import Document, Keys
from pdpsim.spec.schema import LayerSpec, Spec

USUAL_OUTPUTS = ("logistic", "tanh", "relu", "linear")  # those that are worth suggesting


def has_no_delta(layer: LayerSpec, spec: Spec) -> bool:
    if RULES[spec.training.rule].backpropagates:
        return not layer.kind.has_slope
    return not layer.kind.wins if spec.competes else layer not in spec.side(OUTPUT)


def learning_weights(spec: Spec, network: Network) -> Flags:
    """A hidden layer that the rule cannot reach keeps its biases along with its frozen weights."""
    free = network.wiring.free.copy()
    for block in network.blocks:
        if has_no_delta(spec.layers[block.receiver], spec) or (spec.competes and not block.sender):
            free[block.span] = False
    return free


def settling_obstacles(spec: Spec) -> Iterator[tuple[Keys, str]]:
    """Why its rule cannot train a net that settles."""
    settling, rule, layers = spec.settling, spec.training.rule, spec.layers.values()
    assert settling
    if spec.associates and rule == "perceptron":
        yield ("training", "rule"), "an auto-associator learns by the hebb or the delta rule."
    if not RULES[rule].backpropagates:
        return
    lead = "as it stands this net does not learn, so run it with `pdpsim settle`:"
    others = "The hebb and delta rules could associate its inputs."
    for layer in (layer for layer in layers if layer.kind.dynamics):
        fault = (
            f"backprop cannot learn through the {layer.activation} units of {quoted(layer.name)}"
        )
        yield ("layers", layer.name), f"{lead} {fault}, which have no slope. {others}"
    if not spec.having(OUTPUT):
        yield ("layers",), f"{lead} backprop needs targets, and it has no output layer. {others}"
    for layer in (layer for layer in layers if layer.external == "clamp"):
        fault = "no error passes through a clamped unit. Use `external: add`, or a plain input."
        yield ("layers", layer.name, "external"), fault
    if settling.order == "random":
        fault = "backprop goes back through whole cycles, not single units. Use `order: together`."
        yield ("settling", "order"), fault
    if settling.anneal:
        yield ("settling", "anneal"), "backprop needs a fixed temperature. Remove `anneal`."


def check_trainable(spec: Spec, network: Network, document: Document) -> None:
    training, reached = spec.training, set[str]()
    backpropagates = RULES[training.rule].backpropagates
    learning = learning_weights(spec, network)
    for keys, fault in settling_obstacles(spec) if spec.settling else ():
        raise PdpsimError(fault, document.where(*keys))
    for index, c in enumerate(spec.connections) if spec.competes else ():
        if c.links is not None:
            message = "a winner's weights follow its whole input, so all its links must exist."
            remedy = "For a smaller field, give it an input layer of its own."
            raise PdpsimError(f"{message} {remedy}", document.where("connections", index, "links"))
    for block in network.blocks:
        layer = spec.layers[block.receiver]
        asked = block.sender is not None and network.wiring.free[block.span].any()
        if has_no_delta(layer, spec) and (asked or (backpropagates and block.sender in reached)):
            message = (
                f"backprop cannot learn through the {layer.activation} units of"
                f" {quoted(layer.name)}: their slope is 0, so no error passes. Use logistic units,"
                " or rule: perceptron."
                if backpropagates
                else f"the {training.rule} rule cannot train the hidden layer {quoted(layer.name)}:"
                " it needs a target for each unit that learns. Use rule: backprop, or freeze the"
                " connections into that layer."
            )
            raise PdpsimError(message, document.where("layers", layer.name))
        if learning[block.span].any() or block.sender in reached:
            reached.add(layer.name)
    for layer in spec.having(HIDDEN, OUTPUT):
        if layer.kind.is_normalised and layer.size == 1:
            message = "a softmax layer of one unit always gives 1, as its units share 1 among them."
            remedy = "Use a logistic unit, or give it a unit for each class."
            raise PdpsimError(f"{message} {remedy}", document.where("layers", layer.name))
    if training.loss == "cross-entropy":
        for layer in spec.having(OUTPUT):
            if not layer.kind.is_probability:
                message = (
                    f"cross-entropy needs outputs that are probabilities, not {layer.activation}"
                )
                remedy = "units. Use logistic or softmax outputs, or loss: squared."
                raise PdpsimError(f"{message} {remedy}", document.where("training", "loss"))


def nearest_reachable(spec: Spec, targets: Floats) -> Floats:
    """For each target, the nearest value that its unit can give or approach."""
    layers = spec.having(OUTPUT)
    units = [layer for layer in layers for _ in range(layer.size)]
    low, high = np.array([layer.bounds for layer in units], dtype=float).T
    nearest = np.clip(targets, low, high)
    two = np.flatnonzero([layer.kind.is_step for layer in units])
    ends = np.where(nearest[:, two] > (low[two] + high[two]) / 2, high[two], low[two])
    nearest[:, two] = np.where(np.isnan(targets[:, two]), np.nan, ends)
    return nearest


def unreachable_message(spec: Spec, targets: Floats) -> str | None:
    least, most = targets.min(), targets.max()  # the usual case is settled quickly, by these
    outputs = spec.having(OUTPUT)
    if all(u.bounds[0] <= least and most <= u.bounds[1] and not u.kind.is_step for u in outputs):
        return None
    gaps = np.nan_to_num(abs(targets - nearest_reachable(spec, targets)), copy=False)
    if not gaps.any():
        return None
    row, column = np.unravel_index(gaps.argmax(), gaps.shape)
    layer = [layer for layer in outputs for _ in range(layer.size)][column]
    gives = ("only {:g} or {:g}" if layer.kind.is_step else "{:g} to {:g}").format(*layer.bounds)
    least, most = np.nanmin(targets), np.nanmax(targets)
    able = [
        name
        for name in USUAL_OUTPUTS
        if ACTIVATIONS[name].low <= least and most <= ACTIVATIONS[name].high
    ]
    safest = next(name for name in able if name != "relu")  # an output that falls to 0 stays there
    return (
        f"The target {targets[row, column]:g} cannot be reached: the {layer.activation} units of"
        f" {quoted(layer.name)} give {gives}. Use {listed(able, 'or')} units, as with"
        f" `activation: {safest}`, or recode the targets."
    )
