"""Refusing keys that make no sense together, each with the reason.

Keys that only stop a net from learning are refused in model/learnable.py, as such a net can still
be tested.
"""

from collections.abc import Iterator
from math import isinf

import numpy as np

from pdpsim.base.errors import PdpsimError, counted, quoted
from pdpsim.engine import CONTEXT, HIDDEN, INPUT, OUTPUT
from pdpsim.spec.document import Document, Keys
from pdpsim.spec.schema import MOST_ACTIVE, NEAREST, LayerSpec, Settling, Spec, Training
from pdpsim.spec.settling import SETTLING_EXAMPLE

Faults = Iterator[tuple[Keys, str]]  # the way to each key that is at fault, and the message
LayerFaults = Iterator[tuple[str, str]]  # a layer's key, and the message after the layer's name

ALL_LINKS_NEEDED = (
    "a winner's weights follow its whole input, so all its links must exist. For a smaller field,"
    " give it an input layer of its own."
)


def check_keys_agree(spec: Spec, document: Document) -> None:
    """Raise the first of the faults that come of one key clashing with another."""
    for keys, fault in all_faults(spec):
        raise PdpsimError(fault, document.where(*keys))


def all_faults(spec: Spec) -> Faults:
    """Yield every clash of keys: those of the layers, of settling, and then of training."""
    for layer in spec.layers.values():
        for key, fault in layer_faults(layer, spec.settling):
            yield ("layers", layer.name, *key.split(".")), f"layer {quoted(layer.name)} {fault}"
        if layer.response.rule == NEAREST and (layer not in spec.side(OUTPUT) or spec.competes):
            fault = f"layer {quoted(layer.name)} has no targets to be near. Use `most-active`."
            yield ("layers", layer.name, "response"), fault
    yield from code_faults(spec.side(INPUT))
    for index, connection in enumerate(spec.connections):
        if connection.share is not None and connection.tied is not None:
            fault = "links that are drawn at random cannot be tied. Give `links` as 1s and 0s."
            yield ("connections", index, "tied"), fault
    if spec.holds_inputs and spec.columns.missing == "mean":
        fault = "under `external: hold`, a missing value leaves its unit free."
        yield ("columns", "missing"), f"{fault} Remove `missing: mean`."
    if spec.settling:
        yield from settling_faults(spec, spec.settling)
    if spec.training.through_time:
        yield from through_time_faults(spec)
    if spec.is_unsupervised:
        yield from unsupervised_faults(spec)


def code_faults(input_layers: list[LayerSpec]) -> Faults:
    """Yield the reasons why a name for each of these layers would not make a whole input."""
    if not any(layer.codes for layer in input_layers):
        return
    for layer in input_layers:
        named = f"layer {quoted(layer.name)}"
        if not layer.codes:
            fault = f"{named} has no `codes`, as other input layers have. Give it some."
            yield ("layers", layer.name), fault
        elif not layer.size:
            fault = f"{named} has `codes`, so its size cannot be `auto`. Give a number."
            yield ("layers", layer.name, "size"), fault
        for name, values in (layer.codes or {}).items():
            if values.shape != (layer.size,):
                fault = f"the code {quoted(name)} needs {counted(layer.size, 'value')} in one row"
                yield (
                    ("layers", layer.name, "codes", name),
                    f"{fault}, one for each unit of {named}.",
                )


def layer_faults(layer: LayerSpec, settling: Settling | None) -> LayerFaults:
    """Yield each key of a layer that does not suit its kind of unit, or its kind of net."""
    if not settling:
        yield from faults_without_settling(layer)
    yield from response_faults(layer)
    if layer.fires_at_tie and not layer.kind.is_step:
        yield "fires_at_tie", "has `fires_at_tie`, which needs `activation: threshold`."
    if layer.external and layer.role == OUTPUT and not layer.size:
        yield "size", "takes both inputs and targets, so its size cannot be `auto`. Give a number."
    if layer.winners > 1 and not layer.kind.wins:
        yield (
            "winners",
            f"has {layer.activation} units, which do not win. Use `activation: winner`.",
        )
    if layer.winners > layer.size > 0:
        yield "winners", f"has only {counted(layer.size, 'unit')}. Give it fewer `winners`."
    if layer.range:
        yield from range_faults(layer, settles=settling is not None)
    if layer.kind.dynamics:
        yield from dynamics_faults(layer)
    elif layer.leak is not None:
        yield "leak", f"has `leak`, but {layer.activation} units keep nothing to lose. Use `dt`."
    if settling and layer.kind.wins:
        yield "activation", "has winner units, which are chosen at once and do not settle."
    if settling and settling.order == "random" and layer.kind.is_normalised:
        yield "activation", "has softmax units, which cannot take turns. Use `order: layers`."


def faults_without_settling(layer: LayerSpec) -> LayerFaults:
    """Yield each key of a layer that only a net that settles can have."""
    if layer.kind.dynamics:
        fault = f"has {layer.activation} units, which build up by cycles."
        yield "activation", f"{fault} Add {SETTLING_EXAMPLE}."
    for key in ("external", "rest", "dt", "integrate"):
        if getattr(layer, key) is not None:
            fault = f"has `{key}`, which is for a net that settles."
            yield key, f"{fault} Remove it, or add {SETTLING_EXAMPLE}."


def response_faults(layer: LayerSpec) -> LayerFaults:
    """Yield the reasons why a layer cannot respond as its `response` says."""
    response = layer.response
    if response.reaches is not None and response.still is not None:
        yield "response", "has both `reaches` and `still`, which each time its response. Keep one."
    if response.rule == MOST_ACTIVE and layer.size == 1:
        yield "response", "has one unit, which is always the most active. Use `units-on`."
    if response.is_timed and layer.kind.wins:
        yield "response", "has winner units, which are chosen at once, so it has no reaction time."
    low, high = layer.bounds
    if response.reaches is not None and not low < response.reaches <= high:
        fault = f"has units that run from {low:g} to {high:g}."
        yield "response.reaches", f"{fault} Give `reaches` a value between them."


def range_faults(layer: LayerSpec, settles: bool) -> LayerFaults:
    """Yield the reasons why a layer cannot have the `range` that it was given."""
    kind = layer.kind
    if not (kind.is_step or kind.dynamics or (kind.fires and settles)):
        others = "or in a net that settles, stochastic units, or such as iac"
        yield "range", f"has `range`, which needs `activation: threshold`; {others}."
    low, high = layer.bounds
    if (isinf(low) or isinf(high)) and layer.activation != "bsb":
        fault = f"has {layer.activation} units, which need two bounds."
        yield "range", f"{fault} Use bsb units for none."


def dynamics_faults(layer: LayerSpec) -> LayerFaults:
    """Yield the faults of a layer whose units build on their last activation, as iac units do."""
    low, high = layer.bounds
    for rest in np.ravel(layer.resting_act).tolist():
        if not low <= rest <= high:
            yield "rest", f"rests at {rest:g}, outside its range. Give a `rest` within it."
    if layer.integrate:
        fault = f"has {layer.activation} units, which have their own way of building up."
        yield "integrate", f"{fault} Remove `integrate`."
    if layer.temperature != 1:
        yield "temperature", f"has {layer.activation} units, which have no temperature. Remove it."


def settling_faults(spec: Spec, settling: Settling) -> Faults:
    """Yield each settling key that does not suit the net's units, or another settling key."""
    kinds = [layer.kind for layer in spec.having(HIDDEN, OUTPUT)]
    is_random = settling.order == "random"
    if settling.primed:
        starts_from_input = any(layer.external == "start" for layer in spec.layers.values())
        if is_random or starts_from_input or any(kind.dynamics for kind in kinds):
            fault = "priming is a pass through ordinary layers, from rest. Remove `primed`."
            yield ("settling", "primed"), fault
    for layer in spec.having(HIDDEN, OUTPUT):
        own = settling.of(layer)
        if is_random and own.dt != 1 and own.integrate == "net" and not layer.kind.dynamics:
            fault = "in random order, a unit's net input is always the newest."
            key = "integrate" if layer.integrate else "dt"
            section = ("layers", layer.name) if getattr(layer, key) else ("settling",)
            yield (*section, key), f"{fault} Use `integrate: act`."
    if settling.anneal and not any(kind.has_slope for kind in kinds):
        fault = "these units have no temperature to anneal. Use `activation: stochastic`."
        yield ("settling", "anneal"), fault


def through_time_faults(spec: Spec) -> Faults:
    """Yield the reasons why error cannot go back through time in this net."""
    if spec.settling and spec.having(CONTEXT):
        fault = "in settling, error goes back through cycles, not context."
        remedy = "Connect the layer to itself in place of the context, or remove through_time."
        yield ("training", "through_time"), f"{fault} {remedy}"
    if not spec.has_memory:
        fault = "this net has no context for error to go back through."
        remedy = "Add a layer such as `context: {copy: hidden}`, or remove through_time."
        yield ("training", "through_time"), f"{fault} {remedy}"


def unsupervised_faults(spec: Spec) -> Faults:
    """Yield the faults of an auto-associator or a competitive net, which have no targets."""
    training = spec.training
    if spec.associates and not spec.side(OUTPUT):
        needs = "an output layer, or an `external` one to associate"
        yield ("training", "rule"), f"the {training.rule} rule needs {needs}."
    if spec.competes:
        yield from competition_faults(spec)
    for key in ("tolerance", "tmax"):
        if getattr(training, key) != getattr(Training, key):
            yield ("training", key), f"{key} is for targets, and this net has none. Remove it."


def competition_faults(spec: Spec) -> Faults:
    """Yield the faults of a net under the competitive rule, or under Kohonen's."""
    rule = spec.training.rule
    if spec.settling:
        yield ("training", "rule"), f"{rule} learning does not settle. Remove `settling`."
    for layer in spec.having(OUTPUT):
        if not (layer.kind.wins and layer.size):
            needs = "an output layer needs winner units, and a size"
            yield ("layers", layer.name), f"under the {rule} rule, {needs}."
    for index, connection in enumerate(spec.connections):
        is_into_winners = spec.layers[connection.to].kind.wins
        if connection.init_range is not None and is_into_winners and spec.shares_out_inputs:
            fault = "a winner's random weights always sum to 1. Remove `init_range`."
            yield ("connections", index, "init_range"), fault
        # A competitive net with a matrix of links can still be tested: learnable.py refuses that.
        is_drawn = isinstance(connection.links, float)
        if is_into_winners and connection.links is not None and (is_drawn or spec.map_layers):
            yield ("connections", index, "links"), ALL_LINKS_NEEDED
    for layer in spec.map_layers:
        if layer.winners > 1:
            fault = "a map has one winner, whose `neighbourhood` learns with it. Remove `winners`."
            yield ("layers", layer.name, "winners"), fault
        if layer.has_bias:
            fault = "the unit of a map that wins is the nearest to the input, so none has a bias."
            key = "bias" if layer.threshold is None else "threshold"
            yield ("layers", layer.name, key), f"{fault} Remove `{key}`."
