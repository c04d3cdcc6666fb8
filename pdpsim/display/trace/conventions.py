"""The equations that a trace follows, in words."""

from pdpsim.base.errors import listed
from pdpsim.display.page import Paragraph
from pdpsim.display.scaling import scaling_sentence
from pdpsim.engine import HIDDEN, OPTIMIZERS, OUTPUT, RULES
from pdpsim.model.frequencies import delta_factors
from pdpsim.model.model import Model
from pdpsim.spec.schema import LayerSpec, Settling

ASSOCIATION = "The target is the external input, and error = target - internal."
TURNS = {
    "together": "Each unit reads the activations of the cycle before.",
    "layers": "Each layer in turn reads the newest activations.",
    "random": "Units are drawn one at a time, and each reads the newest activations.",
}


def conventions(model: Model) -> Paragraph:
    t, layers = model.training, model.spec.having(HIDDEN, OUTPUT)
    kinds = {layer.activation for layer in layers}
    by_threshold = any(layer.threshold is not None for layer in layers)
    has_bias = any(layer.has_bias for layer in layers)
    offset = " - threshold" if by_threshold else " + bias" if has_bias else ""
    lines = [scaling_sentence(model), "All values below are the net's."] * model.scaling.is_used
    lines += (
        settling_conventions(model)
        if model.spec.settling
        else [f"net = sum(weight * sender){offset}."]
    )
    if model.spec.competes:
        lines.append("The unit with the greatest net input wins.")
        return Paragraph(" ".join(lines + update_conventions(model)))
    if "threshold" in kinds:
        lines.append(
            "A threshold unit fires when net"
            f" {'>=' if any(u.fires_at_tie for u in layers) else '>'} 0."
        )
    if any(layer.temperature != 1 for layer in layers):
        lines.append("A unit's activation function is given net / temperature.")
    lines.append(ASSOCIATION if model.spec.associates else "error = target - act.")
    is_hebbian = model.spec.associates and not RULES[t.rule].corrects_errors
    lines += ["In learning, a sender gives its external input."] * is_hebbian
    if t.zero_error_radius:
        lines.append(f"It is 0 if it is smaller than {t.zero_error_radius:g}.")
    if t.target_radius:
        lines.append(f"It is moved {t.target_radius:g} towards 0.")
    if RULES[t.rule].backpropagates:
        lines.append(
            "A hidden unit's error is sum(delta * weight), with the weights before the change."
        )
        lines.append("delta = error * slope.")
        lines += time_conventions(model)
        lines += ["With cross-entropy, an output's slope is 1."] * (t.loss == "cross-entropy")
        lines += ["A softmax unit's delta depends on its whole layer."] * ("softmax" in kinds)
    else:
        lines.append(f"delta = {'error' if RULES[t.rule].corrects_errors else 'target'}.")
    if delta_factors(t, model.patterns) is not None:
        lines.append(
            "An output's delta is then multiplied by its pattern's frequency / the mean frequency."
        )
    lines += update_conventions(model)
    if has_bias:
        lines.append(f"The sender of a {'threshold is -1' if by_threshold else 'bias is 1'}.")
    return Paragraph(" ".join(lines))


def has_products(model: Model) -> bool:
    """Is a presentation's gradient one delta * sender?"""
    return not (model.spec.learns_in_time or model.spec.competes)


def is_plain(model: Model) -> bool:
    """Does each change follow from delta * sender and momentum alone, as in the textbook?"""
    t = model.training
    return t.optimizer == "momentum" and t.max_gradient is None and has_products(model)


def update_conventions(model: Model) -> list[str]:
    t = model.training
    gradient = "delta * sender" if t.update in ("pattern", 1) else "sum(delta * sender)"
    if not has_products(model):
        gradient = (
            "input / sum(input) - weight, for the winner"
            if model.spec.competes
            else "delta * sender"
        )
        steps = "step" if RULES[t.rule].backpropagates else "pattern"
        gradient += f", summed over every {steps} since the last update"
    if is_plain(model):
        gradient = f"({gradient} - {t.weight_decay:g} * weight)" if t.weight_decay else gradient
        momentum = f" + {t.momentum:g} * previous change" if t.momentum else ""
        return [f"change = {model.lrate:g} * {gradient}{momentum}."]
    bound = f", divided by max(1, its length / {t.max_gradient:g})" if t.max_gradient else ""
    numbers = {
        key: f"{value:g}" for key, value in model.settings.items() if isinstance(value, float)
    }
    decay = [f"Decay adds -{t.weight_decay:g} * weight to the gradient."] * bool(t.weight_decay)
    return [f"G = {gradient}{bound}.", OPTIMIZERS[t.optimizer].formula.format(**numbers), *decay]


def settling_conventions(model: Model) -> list[str]:
    settling = model.spec.settling
    assert settling
    adds = any(layer.external == "add" for layer in model.spec.layers.values())
    by_text: dict[str, list[str]] = {}
    for layer in model.spec.having(HIDDEN, OUTPUT):
        by_text.setdefault(unit_conventions(layer, settling, adds), []).append(layer.name)
    lines = [f"In {listed(names)}: " * (len(by_text) > 1) + text for text, names in by_text.items()]
    lines.append(TURNS[settling.order])
    lines += ["The temperature follows `anneal`."] * bool(settling.anneal)
    return lines + ["A pass with every input 0 comes first, and is not shown."] * settling.primed


def unit_conventions(layer: LayerSpec, settling: Settling, adds: bool) -> str:
    positive, negative, estr = settling.strengths(layer)
    bias, added = (
        " + bias" * layer.has_bias,
        f" + {estr:g} * external" * (adds and layer.external in (None, "add")),
    )
    lines = [f"internal = sum(weight * sender){bias}.", f"net = {positive:g} * internal{added}."]
    if layer.splits:
        lines = [
            "positive and negative are sum(weight * sender) over weights of that sign, and"
            " senders above 0.",
            f"net = {positive:g} * positive + {negative:g} * negative{added}.",
        ]
    if dynamics := layer.kind.dynamics:
        parts = "excitation and inhibition are its terms above and below 0."
        lines += [parts] * ("excitation" in dynamics.formula)
        leak = f"{layer.leak_in_use:g} * (act - rest)"
        change = f"{dynamics.formula} - {leak}"
        change = change if settling.dt == 1 else f"{settling.dt:g} * ({change})"
        bounds = "min {:g}, max {:g}".format(*layer.bounds)
        lines.append(f"act moves by {change}, with {bounds} and rest {layer.resting_act:g}.")
    elif settling.dt == 1:
        lines.append(f"act = {layer.activation}(net).")
    elif settling.integrate == "act":
        lines.append(f"act moves {settling.dt:g} of the way to {layer.activation}(net).")
    else:
        lines.append(
            f"net goes only {settling.dt:g} of the way there, and act = {layer.activation}(net)."
        )
    lines += ["External input other than 0 holds a unit there."] * (layer.external == "clamp")
    return " ".join(lines)


def time_conventions(model: Model) -> list[str]:
    if not (settling := model.spec.settling):
        back = "A context unit's error goes to the unit that it copied, a step before."
        return [back] * model.training.through_time
    last = f"last {settling.scored_cycles} cycles" if settling.scored_cycles > 1 else "last cycle"
    lines = [f"Only the {last} of a pattern can miss a target; error goes back from there."]
    if settling.dt != 1:
        what = "unit's error" if settling.integrate == "act" else "delta"
        lines.append(f"A cycle keeps {settling.dt:g} of a {what}, and hands the rest back.")
    return lines
