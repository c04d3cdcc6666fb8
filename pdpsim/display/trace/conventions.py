"""The equations that a trace follows, in words."""

from pdpsim.display.page import Paragraph
from pdpsim.display.scaling import scaling_sentence
from pdpsim.engine import HIDDEN, OPTIMIZERS, OUTPUT, RULES
from pdpsim.simulation.frequencies import delta_factors
from pdpsim.simulation.model import Model
from pdpsim.spec.schema import Settling


def conventions(model: Model) -> Paragraph:
    t, layers = model.training, model.spec.having(HIDDEN, OUTPUT)
    kinds = {layer.activation for layer in layers}
    by_threshold = any(layer.threshold is not None for layer in layers)
    has_bias = any(layer.has_bias for layer in layers)
    offset = " - threshold" if by_threshold else " + bias" if has_bias else ""
    lines = [scaling_sentence(model), "All values below are the net's."] * model.scaling.is_used
    lines.append(f"net = sum(weight * sender){offset}.")
    lines += settling_conventions(model.spec.settling) if model.spec.settling else []
    if "threshold" in kinds:
        lines.append(
            "A threshold unit fires when net"
            f" {'>=' if any(u.fires_at_tie for u in layers) else '>'} 0."
        )
    if any(layer.temperature != 1 for layer in layers):
        lines.append("A unit's activation function is given net / temperature.")
    lines.append("error = target - act.")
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


def is_plain(model: Model) -> bool:
    """Does each change follow from delta * sender and momentum alone, as in the textbook?"""
    t = model.training
    return t.optimizer == "momentum" and t.max_gradient is None and not model.learns_in_time


def update_conventions(model: Model) -> list[str]:
    t = model.training
    gradient = "delta * sender" if t.update in ("pattern", 1) else "sum(delta * sender)"
    if model.learns_in_time:
        gradient = "sum(delta * sender) over every step since the last update"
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


def settling_conventions(settling: Settling) -> list[str]:
    lines = [f"That is multiplied by {settling.istr:g}."] * (settling.istr != 1)
    if settling.order == "together":
        lines.append("Each unit reads the activations of the cycle before.")
    else:
        lines.append("Each layer in turn reads the newest activations.")
    if settling.dt != 1:
        moves = (
            "act moves towards f(net)" if settling.integrate == "act" else "net moves towards that"
        )
        lines.append(f"In a cycle, {moves} by {settling.dt:g} of the way.")
    return lines + ["A pass with every input 0 comes first, and is not shown."] * settling.primed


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
