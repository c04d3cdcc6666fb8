"""What a net said: its outputs, read as the classes or the amounts that its training file has.

The rules are those by which a test counts a pattern as correct, and fills its confusion matrix.
"""

from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.notation import shortest
from pdpsim.data.coding import TARGETS
from pdpsim.engine import OUTPUT
from pdpsim.model.model import Model
from pdpsim.testing.measures import is_one_of_n, two_levels
from pdpsim.testing.scores import Scorer


class Readout(NamedTuple):
    """Some neighbouring output units that give one response together, and how they are read.

    Several units give the class of the most active one. One unit with two classes gives the second
    if it is above `middle`. One unit with no classes gives its output, which is an amount.
    """

    name: str  # of the column, or else of the unit or the layer
    units: slice  # among all the output units
    classes: tuple[str, ...] = ()
    middle: float = 0.5

    def responses(self, outputs: Floats) -> Any:
        """Return an array with the response to each row of outputs, which are in the file's units.

        Where an output is not finite there is no response: an amount is NaN, and a class is None.
        """
        own = outputs[:, self.units]
        is_answered = np.isfinite(own).all(axis=1)
        if not self.classes:
            return np.where(is_answered, own[:, 0], np.nan)
        chosen = own.argmax(axis=1) if own.shape[1] > 1 else own[:, 0] > self.middle
        choices = np.array([*self.classes, None], dtype=object)
        return choices[np.where(is_answered, chosen, len(self.classes))]


def readouts_of(model: Model) -> list[Readout]:
    """Return a readout for each response that a net gives: as a rule, one for each target column.

    They depend on the training patterns alone, so a row's response never depends on other rows.
    """
    names = model.units_having(OUTPUT)
    fields = model.coding.having(TARGETS)
    scorer = Scorer(model, model.patterns) if model.patterns else None
    if not any(field.classes for field in fields):
        if model.spec.competes or (scorer and has_unit_per_class(scorer)):
            return [Readout(model.spec.side(OUTPUT)[0].name, slice(0, len(names)), tuple(names))]
        return [unit_readout(name, unit, scorer) for unit, name in enumerate(names)]
    readouts = []
    first = 0
    for field in fields:
        if field.classes:
            readouts.append(Readout(field.label, slice(first, first + field.size), field.classes))
        else:
            readouts.append(unit_readout(names[first], first, scorer))
        first += field.size
    return readouts


def has_unit_per_class(scorer: Scorer) -> bool:
    """True if every target has just one of several units on."""
    return not scorer.model.spec.associates and is_one_of_n(scorer.targets)


def unit_readout(name: str, unit: int, scorer: Scorer | None) -> Readout:
    """Return the readout of a unit that stands alone: as one of two values, or as an amount."""
    amount = Readout(name, slice(unit, unit + 1))
    if scorer is None or scorer.graded_units[unit]:
        return amount
    # Beside amounts, a unit's two values are its own. Otherwise all the units share two.
    judged = amount.units if scorer.graded_units.any() else slice(None)
    in_file = scorer.targets if scorer.model.spec.associates else scorer.patterns.targets
    levels = two_levels(in_file[:, judged])
    if levels is None:
        return amount
    # `tmax` may have moved the targets, and the midpoint with them.
    middle = sum(two_levels(scorer.targets[:, judged]) or levels) / 2
    return amount._replace(classes=tuple(map(shortest, levels)), middle=middle)
