"""Keys that make no sense together, each with the reason. Those that only stop a net from learning
are in model/learnable.py, as such a net can still be tested."""

from collections.abc import Iterator
from math import isinf

from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.engine import CONTEXT, HIDDEN, OUTPUT
from pdpsim.spec.document import Document, Keys
from pdpsim.spec.schema import LayerSpec, Settling, Spec
from pdpsim.spec.settling import EXAMPLE

Faults = Iterator[tuple[Keys, str]]


def check_keys_agree(spec: Spec, document: Document) -> None:
    for layer in spec.layers.values():
        for key, fault in layer_faults(layer, spec.settling):
            where = document.where("layers", layer.name, key)
            raise PdpsimError(f"layer {quoted(layer.name)} {fault}", where)
    for keys, fault in (*settling_faults(spec), *training_faults(spec)):
        raise PdpsimError(fault, document.where(*keys))


def layer_faults(layer: LayerSpec, settling: Settling | None) -> Iterator[tuple[str, str]]:
    kind, (low, high) = layer.kind, layer.bounds
    if kind.dynamics and not settling:
        yield (
            "activation",
            f"has {layer.activation} units, which build up by cycles. Add {EXAMPLE}.",
        )
    for key in ("external", "rest") if not settling else ():
        if getattr(layer, key) is not None:
            yield key, f"has `{key}`, which is for a net that settles. Remove it, or add {EXAMPLE}."
    if layer.fires_at_tie and not kind.is_step:
        yield "fires_at_tie", "has `fires_at_tie`, which needs `activation: threshold`."
    if layer.range and not (kind.is_step or kind.dynamics or (kind.fires and settling)):
        others = "; or in a net that settles, stochastic units, or such as iac"
        yield "range", f"has `range`, which needs `activation: threshold`{others}."
    if layer.range and (isinf(low) or isinf(high)) and layer.activation != "bsb":
        yield (
            "range",
            f"has {layer.activation} units, which need two bounds. Use bsb units for none.",
        )
    if layer.leak is not None and not kind.dynamics:
        yield "leak", f"has `leak`, but {layer.activation} units keep nothing to lose. Use `dt`."
    if kind.dynamics and not low <= layer.resting_act <= high:
        yield "rest", f"rests at {layer.resting_act:g}, outside its range. Give a `rest` within it."
    if layer.temperature != 1 and kind.dynamics:
        yield "temperature", f"has {layer.activation} units, which have no temperature. Remove it."
    if kind.wins and settling:
        yield "activation", "has winner units, which are chosen at once and do not settle."
    if settling and settling.order == "random" and kind.is_normalised:
        yield "activation", "has softmax units, which cannot take turns. Use `order: layers`."


def settling_faults(spec: Spec) -> Faults:
    if not (settling := spec.settling):
        return
    kinds = [layer.kind for layer in spec.having(HIDDEN, OUTPUT)]
    starts = any(layer.external == "start" for layer in spec.layers.values())
    if settling.primed and (settling.order == "random" or starts or any(k.dynamics for k in kinds)):
        fault = "priming is a pass through ordinary layers, from rest. Remove `primed`."
        yield ("settling", "primed"), fault
    has_ordinary = not all(kind.dynamics for kind in kinds)
    if (
        settling.order == "random"
        and settling.dt != 1
        and settling.integrate == "net"
        and has_ordinary
    ):
        fault = "in random order, a unit's net input is always the newest. Use `integrate: act`."
        yield ("settling", "dt"), fault
    if settling.anneal and not any(kind.has_slope for kind in kinds):
        fault = "these units have no temperature to anneal. Use `activation: stochastic`."
        yield ("settling", "anneal"), fault


def training_faults(spec: Spec) -> Faults:
    t = spec.training
    if t.through_time and spec.settling and spec.having(CONTEXT):
        remedy = "Connect the layer to itself in place of the context, or remove through_time."
        fault = f"in settling, error goes back through cycles, not context. {remedy}"
        yield ("training", "through_time"), fault
    if t.through_time and not spec.has_memory:
        remedy = "Add a layer such as `context: {copy: hidden}`, or remove through_time."
        yield (
            ("training", "through_time"),
            f"this net has no context for error to go back through. {remedy}",
        )
    if spec.associates and not spec.side(OUTPUT):
        fault = f"the {t.rule} rule needs an output layer, or an `external` one to associate."
        yield ("training", "rule"), fault
    if spec.competes and spec.settling:
        yield ("training", "rule"), "competitive learning does not settle. Remove `settling`."
    for layer in spec.having(OUTPUT) if spec.competes else ():
        if not (layer.kind.wins and layer.size):
            fault = "under the competitive rule, an output layer needs winner units, and a size."
            yield ("layers", layer.name), fault
    for key in ("tolerance", "tmax") if spec.is_unsupervised else ():
        if getattr(t, key) != getattr(type(t), key):
            yield ("training", key), f"{key} is for targets, and this net has none. Remove it."
