"""The equations that a trace follows, in words. Most functions here return a list of sentences."""

from collections.abc import Callable

import numpy as np

from pdpsim.base.errors import listed
from pdpsim.display.page import Paragraph
from pdpsim.display.scaling import scaling_sentence
from pdpsim.engine import HIDDEN, OPTIMIZERS, OUTPUT, RULES
from pdpsim.model.frequencies import delta_factors
from pdpsim.model.model import Model
from pdpsim.spec.schema import LayerSpec, Settling

UNIT_ORDERS = {
    "together": "Each unit reads the activations of the cycle before.",
    "layers": "Each layer in turn reads the newest activations.",
    "random": "Units are drawn one at a time, and each reads the newest activations.",
}


def conventions(model: Model) -> Paragraph:
    """Return the paragraph above a trace, which gives every equation from net input to change."""
    sentences = []
    if model.scaling.is_used:
        sentences += [scaling_sentence(model), "All values below are the net's."]
    if model.spec.settling:
        sentences += settling_conventions(model)
    else:
        sentences += net_input_conventions(model)
    for layer in model.spec.noisy_layers:
        sentences.append(f"In {layer.name}, net includes noise with an sd of {layer.noise:g}.")
    if model.spec.competes:
        sentences += winner_conventions(model)
        if model.spec.map_layers:
            sentences.append(
                "delta = exp(-d^2 / (2 * width^2)), where d is the unit's distance from the winner"
                " on the grid, and width is the neighbourhood's in that epoch."
            )
        sentences += update_conventions(model)
    else:
        sentences += activation_conventions(model)
        sentences += error_conventions(model)
        sentences += delta_conventions(model)
        sentences += update_conventions(model)
        sentences += bias_conventions(model)
    for connection in model.spec.connections:
        if connection.lrate_factor != 1:
            own = model.lrate * connection.lrate_factor
            sentences.append(f"For {connection.name}, the lrate is {own:g}, not {model.lrate:g}.")
    return Paragraph(" ".join(sentences))


def has_thresholds(model: Model) -> bool:
    return any(layer.threshold is not None for layer in model.spec.having(HIDDEN, OUTPUT))


def has_biases(model: Model) -> bool:
    return any(layer.has_bias for layer in model.spec.having(HIDDEN, OUTPUT))


def net_input_conventions(model: Model) -> list[str]:
    """Give the equation of net input, in a net that does not settle."""
    if model.spec.map_layers:
        return ["In a map, net = -sum((sender - weight)^2)."]
    if has_thresholds(model):
        return ["net = sum(weight * sender) - threshold."]
    if has_biases(model):
        return ["net = sum(weight * sender) + bias."]
    return ["net = sum(weight * sender)."]


def winner_conventions(model: Model) -> list[str]:
    """Say which units win, in each layer of winner units."""

    def of_layer(layer: LayerSpec) -> list[str]:
        if not layer.kind.wins:
            return []
        if layer.winners == 1:
            return ["The unit with the greatest net input wins."]
        return [f"The {layer.winners} units with the greatest net input win."]

    return by_layers(model, of_layer)


def activation_conventions(model: Model) -> list[str]:
    """Say when threshold units fire, and what a temperature does, if the net has those."""
    layers = model.spec.having(HIDDEN, OUTPUT)
    sentences = winner_conventions(model)
    if any(layer.activation == "threshold" for layer in layers):
        comparison = ">=" if any(layer.fires_at_tie for layer in layers) else ">"
        sentences.append(f"A threshold unit fires when net {comparison} 0.")
    if any(layer.temperature != 1 for layer in layers):
        sentences.append("A unit's activation function is given net / temperature.")
    return sentences


def error_conventions(model: Model) -> list[str]:
    """Say how an output unit's error is found."""
    training = model.training
    if model.spec.associates:
        sentences = ["The target is the external input, and error = target - internal."]
        if not RULES[training.rule].corrects_errors:
            sentences.append("In learning, a sender gives its external input.")
    elif model.spec.contrasts:
        sentences = [
            "The net settles twice from rest. In the plus phase the outputs are held at their"
            " targets, and in the minus phase they are free.",
            f"An output's answer is {over_scored_cycles(model, 'its act')} of the minus phase, and"
            " error = target - answer.",
        ]
    else:
        sentences = ["error = target - act."]
    if training.zero_error_radius:
        sentences.append(f"It is 0 if it is smaller than {training.zero_error_radius:g}.")
    if training.target_radius:
        sentences.append(f"It is moved {training.target_radius:g} towards 0.")
    return sentences


def over_scored_cycles(model: Model, quantity: str) -> str:
    """Name what contrastive learning takes of a quantity: its last value, or a mean of the last."""
    cycles = model.spec.answer_cycles
    if cycles == 1:
        return f"{quantity} in the last cycle"
    return f"the mean of {quantity} over the last {cycles} cycles"


def delta_conventions(model: Model) -> list[str]:
    """Say how the learning rule finds each unit's delta."""
    rule = RULES[model.training.rule]
    if rule.backpropagates:
        sentences = backprop_conventions(model)
    elif rule.contrasts:
        product = over_scored_cycles(model, "receiver * sender")
        sentences = [
            f"plus is {product} of the plus phase, and minus is the same for the minus phase."
        ]
    elif rule.corrects_errors:
        sentences = ["delta = error."]
    else:
        sentences = ["delta = target."]
    if delta_factors(model.training, model.patterns) is not None:
        what = "Each" if rule.contrasts else "An output's delta"
        sentences.append(
            f"{what} is then multiplied by its pattern's frequency / the mean frequency."
        )
    return sentences


def backprop_conventions(model: Model) -> list[str]:
    """Say how backpropagation finds the deltas of output and hidden units."""
    sentences = [
        "A hidden unit's error is sum(delta * weight), with the weights before the change.",
        "delta = error * slope.",
        *time_conventions(model),
    ]
    if model.training.loss == "cross-entropy":
        sentences.append("With cross-entropy, an output's slope is 1.")
    if any(layer.activation == "softmax" for layer in model.spec.having(HIDDEN, OUTPUT)):
        sentences.append("A softmax unit's delta depends on its whole layer.")
    return sentences


def time_conventions(model: Model) -> list[str]:
    """Say how error goes back through cycles or steps, if it does."""
    settling = model.spec.settling
    if not settling:
        if model.training.through_time:
            return ["A context unit's error goes to the unit that it copied, a step before."]
        return []
    last = f"last {settling.scored_cycles} cycles" if settling.scored_cycles > 1 else "last cycle"
    sentences = [f"Only the {last} of a pattern can miss a target; error goes back from there."]
    if model.spec.holds_inputs:
        sentences.append("No error goes back through the activation of a unit that is held.")
    return sentences + by_layers(model, lambda layer: handing_back(settling.of(layer)))


def handing_back(settling: Settling) -> list[str]:
    """Say how much of its error a layer that settles in this way passes to the cycle before."""
    if settling.dt == 1:
        return []
    quantity = "unit's error" if settling.integrate == "act" else "delta"
    return [f"A cycle keeps {settling.dt:g} of a {quantity}, and hands the rest back."]


def by_layers(model: Model, sentences_of: Callable[[LayerSpec], list[str]]) -> list[str]:
    """Say something of each hidden and output layer. Those with the same sentences share them."""
    layers_by_text: dict[str, list[str]] = {}
    for layer in model.spec.having(HIDDEN, OUTPUT):
        layers_by_text.setdefault(" ".join(sentences_of(layer)), []).append(layer.name)
    if len(layers_by_text) == 1:
        return [text for text in layers_by_text if text]
    return [f"In {listed(names)}: {text}" for text, names in layers_by_text.items() if text]


def gradient_is_one_product(model: Model) -> bool:
    """True if a weight's gradient for one presentation is a single delta * sender."""
    return not (model.spec.learns_in_time or model.spec.competes)


def has_textbook_update(model: Model) -> bool:
    """True if each change follows from delta * sender and momentum alone, as in the textbook."""
    training = model.training
    return (
        training.optimizer == "momentum"
        and training.max_gradient is None
        and gradient_is_one_product(model)
    )


def gradient_formula(model: Model) -> str:
    """Return the formula for the gradient that one update uses."""
    training = model.training
    if gradient_is_one_product(model):
        return "delta * sender" if training.update in ("pattern", 1) else "sum(delta * sender)"
    if model.spec.map_layers:
        term = "delta * (sender - weight)"
    elif model.spec.competes:
        term = "input / sum(input) - weight, for the winner"
    elif model.spec.contrasts:
        term = "plus - minus"
    else:
        term = "delta * sender"
    period = "step" if RULES[training.rule].backpropagates else "pattern"
    return f"{term}, summed over every {period} since the last update"


def update_conventions(model: Model) -> list[str]:
    """Say how the gradient becomes a weight's change: in one equation, or by way of G."""
    training = model.training
    gradient = gradient_formula(model)
    if has_textbook_update(model):
        if training.weight_decay:
            gradient = f"({gradient} - {training.weight_decay:g} * weight)"
        momentum = f" + {training.momentum:g} * previous change" if training.momentum else ""
        return [f"change = {model.lrate:g} * {gradient}{momentum}."]

    if training.max_gradient:
        gradient += f", divided by max(1, its length / {training.max_gradient:g})"
    numbers = {
        key: f"{value:g}" for key, value in model.settings.items() if isinstance(value, float)
    }
    sentences = [f"G = {gradient}.", OPTIMIZERS[training.optimizer].formula.format(**numbers)]
    if training.weight_decay:
        sentences.append(f"Decay adds -{training.weight_decay:g} * weight to the gradient.")
    return sentences


def bias_conventions(model: Model) -> list[str]:
    """Say what takes the place of the sender when a bias or a threshold learns."""
    if not has_biases(model):
        return []
    if has_thresholds(model):
        return ["The sender of a threshold is -1."]
    return ["The sender of a bias is 1."]


def settling_conventions(model: Model) -> list[str]:
    """Give the equations of one cycle of settling. Layers that have the same ones share them."""
    settling = model.spec.settling
    assert settling
    adds_external = any(layer.external == "add" for layer in model.spec.layers.values())

    def equations(layer: LayerSpec) -> list[str]:
        of_net = settling_net_conventions(layer, settling, adds_external)
        return of_net + settling_act_conventions(layer, settling.of(layer))

    sentences = by_layers(model, equations)
    sentences.append(UNIT_ORDERS[settling.order])
    if settling.anneal:
        sentences.append("The temperature follows `anneal`.")
    if settling.primed:
        sentences.append("A pass with every input 0 comes first, and is not shown.")
    return sentences


def settling_net_conventions(
    layer: LayerSpec, settling: Settling, adds_external: bool
) -> list[str]:
    """Give the equations of a settling layer's net input.

    `adds_external` is true if any layer of the net has external input added to its net input.
    """
    positive, negative, estr = settling.strengths(layer)
    external = ""
    if adds_external and layer.external in (None, "add"):
        external = f" + {estr:g} * external"
    if layer.splits:
        return [
            "Only senders above 0 count. positive is sum(weight * sender) over the positive"
            " weights, and negative is that over the negative ones.",
            f"net = {positive:g} * positive + {negative:g} * negative{external}.",
        ]
    bias = " + bias" if layer.has_bias else ""
    return [f"internal = sum(weight * sender){bias}.", f"net = {positive:g} * internal{external}."]


def settling_act_conventions(layer: LayerSpec, settling: Settling) -> list[str]:
    """Say how a settling layer's activations follow from its net input."""
    sentences = []
    function = f"{layer.activation}(net)"
    if dynamics := layer.kind.dynamics:
        if "excitation" in dynamics.formula:
            sentences.append("excitation and inhibition are its terms above and below 0.")
        change = f"{dynamics.formula} - {layer.leak_in_use:g} * (act - rest)"
        if settling.dt != 1:
            change = f"{settling.dt:g} * ({change})"
        low, high = layer.bounds
        if np.ndim(layer.resting_act):
            rest = "each unit's own rest"
        else:
            rest = f"rest {layer.resting_act:g}"
        sentences.append(f"act moves by {change}, with min {low:g}, max {high:g} and {rest}.")
    elif settling.dt == 1:
        sentences.append(f"act = {function}.")
    elif settling.integrate == "act":
        sentences.append(f"act moves {settling.dt:g} of the way to {function}.")
    else:
        sentences.append(f"net goes only {settling.dt:g} of the way there, and act = {function}.")
    if layer.external == "clamp":
        sentences.append("External input other than 0 holds a unit there.")
    elif layer.external == "hold":
        sentences.append("External input other than * holds a unit there.")
    return sentences
