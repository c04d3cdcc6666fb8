"""Which rule reads each unit: the one that its layer's `response` names, or else the default."""

import numpy as np

from pdpsim.base.array_types import Flags
from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.base.notation import shortest
from pdpsim.data.coding import TARGETS
from pdpsim.engine import OUTPUT
from pdpsim.model.model import Model
from pdpsim.spec.schema import MOST_ACTIVE, NEAREST, UNITS_ON, LayerSpec
from pdpsim.testing.measures import is_one_of_n, two_levels
from pdpsim.testing.responses import Amount, MostActive, Nearest, Readout, TwoClasses, UnitsOn
from pdpsim.testing.targets import Targets

BY_DEFAULT, BY_RULE = True, False  # the two values of a readout's `is_default`


def layer_spans(model: Model) -> dict[str, slice]:
    """Return each responding layer's place among the units of them all."""
    spans = {}
    first = 0
    for layer in model.spec.responding:
        spans[layer.name] = slice(first, first + layer.size)
        first += layer.size
    return spans


def readouts_for(targets: Targets, by_column: bool = False) -> list[Readout]:
    """Return the readouts of all a net's responding units, in order.

    With `by_column`, the units that have no rule give a response for each column of their file.
    """
    model = targets.model
    spans = layer_spans(model)
    outputs = model.spec.side(OUTPUT)
    if targets.patterns.is_sentences:
        check_words_are_chosen(model)
    readouts = []
    by_default = []
    for layer in model.spec.responding:
        span = spans[layer.name]
        has_targets = layer in outputs and (targets.typical.has_any or has_class_columns(model))
        if layer.response.rule:
            readouts.append(readout_by_rule(layer, span, targets))
        elif has_targets and not targets.patterns.is_sentences:
            by_default.append(layer)
        elif layer.winners > 1:
            readouts.append(
                UnitsOn(layer.name, span, BY_DEFAULT, model.unit_names[layer.name], 0.5)
            )
        elif has_targets or (layer.size > 1 and makes_a_choice(layer)):
            readouts.append(MostActive(layer.name, span, BY_DEFAULT, model.unit_names[layer.name]))
        else:
            for unit, name in enumerate(model.unit_names[layer.name], span.start):
                readouts.append(Amount(name, slice(unit, unit + 1), BY_DEFAULT))
    if by_default:
        readouts += default_readouts(by_default, targets.typical, by_column)
    return sorted(readouts, key=lambda readout: readout.units.start)


def has_class_columns(model: Model) -> bool:
    return any(field.classes for field in model.coding.having(TARGETS))


def check_words_are_chosen(model: Model) -> None:
    (layer,) = model.spec.side(OUTPUT)
    if layer.response.rule not in (None, MOST_ACTIVE):
        message = f"the response of {quoted(layer.name)} is the next word. Use `most-active`."
        raise PdpsimError(message, model.document.where("layers", layer.name, "response"))


def makes_a_choice(layer: LayerSpec) -> bool:
    """True if a layer with no targets is to be read by its most active unit, and not as amounts."""
    return layer.has_response or layer.kind.wins or layer.kind.is_normalised


def readout_by_rule(layer: LayerSpec, span: slice, targets: Targets) -> Readout:
    """Return the readout of a layer whose `response` has a rule."""
    names = targets.model.unit_names[layer.name]
    if layer.response.rule == NEAREST:
        nearest = nearest_target(layer.name, span, targets)
        if nearest is None:
            message = f"no pattern has a whole target for {quoted(layer.name)}, so none is nearest."
            where = targets.model.document.where("layers", layer.name, "response")
            raise PdpsimError(f"{message} Add targets, or use `most-active`.", where)
        return nearest
    if layer.response.rule == UNITS_ON:
        is_output = layer in targets.model.spec.side(OUTPUT)
        levels = two_levels(targets.typical.values[:, span]) if is_output else None
        middle = sum(levels) / 2 if levels else layer.mid_range
        return UnitsOn(layer.name, span, BY_RULE, names, middle)
    return MostActive(layer.name, span, BY_RULE, names)


def nearest_target(name: str, units: slice, targets: Targets) -> Nearest | None:
    """Return a readout that chooses among the training and the tested patterns; None if it can't.

    Patterns that share a target count as one, under the name of the first.
    """
    sets = [each for each in (targets.of_training, targets) if each]
    rows = np.vstack([each.unblanked[:, units] for each in sets])
    names = [name for each in sets for name in each.patterns.names]
    is_whole = np.flatnonzero(~np.isnan(rows).any(axis=1))
    if not is_whole.size:
        return None
    _, firsts = np.unique(rows[is_whole], axis=0, return_index=True)
    kept = is_whole[np.sort(firsts)]
    return Nearest(name, units, BY_RULE, [names[row] for row in kept.tolist()], rows[kept])


def default_readouts(layers: list[LayerSpec], targets: Targets, by_column: bool) -> list[Readout]:
    """Return the readouts of the output layers that have no rule, which their targets decide.

    Targets with one unit on in each pattern are read by the most active unit, and other targets of
    two values by the units that are on. Amounts, and a lone unit, are read a column at a time.
    """
    model = targets.model
    spans = layer_spans(model)
    names = model.units_having(OUTPUT)
    has_no_rule = np.zeros(len(names), dtype=bool)
    for layer in layers:
        has_no_rule[spans[layer.name]] = True
    units = slice(spans[layers[0].name].start, spans[layers[-1].name].stop)
    their_targets = targets.values if has_no_rule.all() else targets.values[:, has_no_rule]
    levels = None if targets.are_amounts(has_no_rule) else two_levels(their_targets)

    if levels is None or their_targets.shape[1] == 1 or (by_column and has_class_columns(model)):
        return column_readouts(targets, has_no_rule)
    if is_one_of_n(their_targets) and has_no_rule[units].all():
        return [MostActive(layers[0].name, units, BY_DEFAULT, names[units])]
    if by_column:
        return column_readouts(targets, has_no_rule)
    middle = sum(levels) / 2
    return [
        UnitsOn(layer.name, spans[layer.name], BY_DEFAULT, model.unit_names[layer.name], middle)
        for layer in layers
    ]


def column_readouts(targets: Targets, has_no_rule: Flags) -> list[Readout]:
    """Return a readout for each column of classes among these units, and for each other unit."""
    readouts: list[Readout] = []
    is_alone = has_no_rule.copy()
    first = 0
    for field in targets.model.coding.having(TARGETS):
        units = slice(first, first + field.size)
        first = units.stop
        if field.classes and has_no_rule[units].all():
            is_alone[units] = False
            if field.shared:
                readouts.append(TwoClasses(field.label, units, BY_DEFAULT, field.classes, 0.5))
            else:
                readouts.append(MostActive(field.label, units, BY_DEFAULT, field.classes))
    # Beside amounts, a unit's two values are its own. Otherwise all the units share two.
    is_graded = targets.are_amounts(has_no_rule)
    shared_levels = None if is_graded else two_levels(targets.values[:, has_no_rule])
    names = targets.model.units_having(OUTPUT)
    for unit in np.flatnonzero(is_alone).tolist():
        units = slice(unit, unit + 1)
        levels = shared_levels
        if is_graded and targets.graded_units.any() and not targets.graded_units[unit]:
            levels = two_levels(targets.values[:, units])
        if levels is None:
            readouts.append(Amount(names[unit], units, BY_DEFAULT))
        else:
            classes = class_names(levels, targets.model)
            readouts.append(TwoClasses(names[unit], units, BY_DEFAULT, classes, sum(levels) / 2))
    return readouts


def class_names(levels: tuple[float, float], model: Model) -> list[str]:
    """Return a unit's two values as the file has them, before `tmax` moved them."""
    tmax = model.training.tmax
    unmoved = {1 - tmax: 0.0, tmax: 1.0}
    return [shortest(unmoved.get(level, level)) for level in levels]
