"""What the score on a table is about, and what guessing would score."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pdpsim.base.array_types import Floats, Ints
from pdpsim.data.coding import TARGETS
from pdpsim.engine import OUTPUT
from pdpsim.model.defaults import LEAST_TABLE_PATTERNS, are_measurements
from pdpsim.model.model import Model
from pdpsim.spec.schema import by_layer
from pdpsim.testing.measures import percent_correct, two_levels
from pdpsim.testing.responses import Choice
from pdpsim.testing.scores import Scorer
from pdpsim.testing.timing import Moment


class Guessing(NamedTuple):
    """How well one does by always giving the commonest class of the training patterns.

    `answer` names that class. It is None if a pattern has several targets that are not one class;
    the guess is then their commonest combination.
    """

    answer: str | None
    percent_correct: float


class ClassScore(NamedTuple):
    """How well a net, and guessing, do on one column of classes among columns of amounts."""

    column: str
    percent_correct: float
    by_guessing: float


def predicts_table(model: Model) -> bool:
    """True if a net learns the targets of a table of cases, and not a lab problem or sentences."""
    patterns = model.patterns
    if not patterns or patterns.is_sentences or model.spec.is_unsupervised:
        return False
    # It must not matter how rows were held out, as an exported spec lists them as test patterns.
    rows = len(patterns) + len(model.held_out or ())
    if model.scaling.is_used or are_measurements(patterns, rows):
        return True
    # A table of answers such as yes and no may have no input but 0 and 1.
    has_headings = any(field.heading for field in model.coding.having(TARGETS))
    return has_headings and rows >= LEAST_TABLE_PATTERNS and not model.spec.has_memory


def target_columns(model: Model) -> list[str]:
    """Return the heading or the number of each target column, as `columns.targets` would have it.

    The list is empty for plain values, of which a net keeps no record by column.
    """
    return [field.label for field in model.coding.having(TARGETS)]


def commonest_row(targets: Floats) -> Floats | None:
    """Return the commonest row of on and off targets, or the earliest of those that tie.

    Rows with a target missing do not count. The answer is None if there are no others, or if the
    targets are amounts.
    """
    whole = targets[~np.isnan(targets).any(axis=1)]
    if two_levels(whole) is None:
        return None
    # Sorting whole rows is slow, so each is first packed into a string of bits.
    bits = np.ascontiguousarray(np.packbits(whole == whole.max(), axis=1))
    keys = bits.view(f"S{bits.shape[1]}").ravel()
    _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    return whole[firsts[counts == counts.max()].min()]


def correct_if_always(guess: Floats, scorer: Scorer, rows: Ints) -> Floats:
    """Return 1 or 0 for each of these patterns, for a net whose outputs were always `guess`."""
    model = scorer.model
    by_unit = by_layer(model.spec.side(OUTPUT), model.scaling.targets.to_net(guess))
    values = {
        layer.name: np.broadcast_to(by_unit.get(layer.name, 0.0), (1, len(rows), layer.size))
        for layer in model.spec.responding
    }
    scores, _ = scorer.response_scores(Moment(values, None, {}), rows)
    return scores["correct"][0]


def class_scores(
    scorer: Scorer, outputs: Floats, targets: Floats, trained: Floats
) -> list[ClassScore]:
    """Score each column of classes by itself. `trained` holds the training patterns' targets."""
    scores = []
    for readout in replace(scorer, by_column=True).readouts:
        if not (isinstance(readout, Choice) and readout.is_default):
            continue
        own_targets = targets[:, readout.units]
        guess = commonest_row(trained[:, readout.units])
        if guess is None or np.isnan(own_targets).all():
            continue
        given = outputs[:, readout.units]
        _, correct = readout.read(
            np.stack([given, np.broadcast_to(guess, given.shape)]), own_targets
        )
        scores.append(ClassScore(readout.name, *percent_correct(correct).tolist()))
    return scores
