"""How well a net does, in the data's own terms: by class, or as a fit to graded targets."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.base.notation import shortest
from pdpsim.data.coding import TARGETS
from pdpsim.data.patterns import Patterns
from pdpsim.engine import OUTPUT
from pdpsim.model.dataset import is_binary
from pdpsim.model.defaults import LEAST_TABLE_PATTERNS, are_measurements
from pdpsim.model.model import Model
from pdpsim.testing.measures import (
    association,
    correctness,
    is_one_of_n,
    squared_errors,
    sum_over,
    two_levels,
)

MOST_CLASSES = 1000
LEAST_PROBABILITY = 1e-300  # so that an output at the very wrong end still has a cross-entropy

Scores = dict[str, Floats]  # by name; each has a row per pattern. `Scorer.scores` lists them


class Confusion(NamedTuple):
    """A confusion matrix: how often the net took each class for each other one.

    `counts` has a row for each true class, and a column for each class that the net gave, both in
    the order of `classes`. If the test was repeated, the counts are means.
    """

    classes: list[str]
    counts: Any


class Fit(NamedTuple):
    """How well one output unit fits its graded targets.

    `rmse` is the root of the mean squared error. `r2` is the share of the targets' variance that
    the net explains, or NaN if the targets are all alike.
    """

    unit: str
    rmse: float
    r2: float


class Guessing(NamedTuple):
    """How well one does by always giving the commonest class of the training patterns.

    `answer` names that class. It is None if a pattern has several targets that are not one class;
    the guess is then their commonest combination.
    """

    answer: str | None
    percent_correct: float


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


def settling_scores(settled_at: Floats | None) -> Scores:
    """Turn settling times into two scores that can be averaged even if some patterns never settle.

    `settled` is 1 or 0, and `settling_time` is 0 for a pattern that did not settle.
    """
    if settled_at is None:
        return {}
    settled = np.where(np.isnan(settled_at), 0.0, 1.0)
    return {"settled": settled, "settling_time": np.nan_to_num(settled_at)}


@dataclass(frozen=True, eq=False, repr=False)
class Scorer:
    """The targets of one set of patterns, and the ways to score a net's outputs against them."""

    model: Model
    patterns: Patterns
    blank: Flags | None = None  # by input unit: True if the test leaves it at 0

    @cached_property
    def targets(self) -> Floats:
        """The targets, in the file's units.

        An auto-associator that is given blanks is scored only on filling those in.
        """
        patterns = self.patterns
        if self.model.spec.associates and self.blank is not None and self.blank.any():
            patterns = replace(patterns, inputs=np.where(self.blank, patterns.inputs, np.nan))
        return self.model.targets_of(patterns)

    @cached_property
    def is_graded(self) -> bool:
        """True if the targets are amounts, and not just on or off.

        A few amounts may happen to take two values, so scaling and the training patterns count too.
        """
        if np.isnan(self.targets).all():
            return False
        if self.model.scaling.targets.is_used and len(self.targets) <= 2:
            return True
        trained_on = self.model.patterns
        if trained_on and trained_on is not self.patterns:
            was_trained_on_amounts = trained_on.has_targets and not two_levels(trained_on.targets)
            if was_trained_on_amounts:
                return True
        return two_levels(self.targets) is None

    @cached_property
    def graded_units(self) -> Flags:
        """A flag for each output unit: True if it has targets, and they are amounts.

        A net may have such units beside others that stand for classes.
        """
        unit_count = self.targets.shape[1]
        if not self.is_graded or self.model.spec.associates:
            return np.zeros(unit_count, dtype=bool)
        graded = ~is_binary(self.targets) | self.model.scaling.targets.scaled_units(unit_count)
        if self.model.patterns:
            graded |= ~is_binary(self.model.patterns.targets)
        if not graded.any():  # the targets are graded as a whole, though no unit's are by itself
            graded = np.ones(unit_count, dtype=bool)
        return graded & ~np.isnan(self.targets).all(axis=0)

    @cached_property
    def classes(self) -> list[str]:
        """The names of the classes, if each pattern belongs to just one; else an empty list."""
        levels = None if self.is_graded else two_levels(self.targets)
        if levels is None or self.targets.shape[1] > MOST_CLASSES or self.model.spec.associates:
            return []
        if self.targets.shape[1] > 1:
            return self.model.units_having(OUTPUT) if is_one_of_n(self.targets) else []
        # A single unit stands for two classes, named by the file's words or else by its numbers.
        fields = self.model.coding.having(TARGETS)
        if fields and fields[0].shared:
            return list(fields[0].classes)
        tmax = self.model.training.tmax
        levels_in_file = (0.0, 1.0) if levels == (1 - tmax, tmax) else levels
        return [shortest(level) for level in levels_in_file]

    def class_of(self, values: Floats, losing: Ints | None = None) -> Ints:
        """Return the number of the class that each row of outputs or targets stands for.

        It is that of the most active unit; or for a single unit, that of the nearer of its two
        levels. `losing` gives, for each pattern, a class that loses any tie.
        """
        if values.shape[-1] == 1:  # the first class wins if the midpoint is above the unit's value
            middle = sum(two_levels(self.targets) or ()) / 2
            values = np.concatenate([np.full_like(values, middle), values], axis=-1)
        is_top = values == np.fmax.reduce(values, axis=-1, keepdims=True)
        votes = 2 * is_top.astype(np.int8)
        if losing is not None:  # one vote less loses to another top unit, but beats all the rest
            votes[..., np.arange(len(losing)), losing] -= 1
        return votes.argmax(axis=-1)

    @cached_property
    def true_classes(self) -> Ints:
        """The number of each pattern's class."""
        return self.class_of(self.targets)

    def correct(self, outputs: Floats) -> Floats:
        """Return 1 or 0 for each pattern, or NaN where "correct" has no meaning."""
        tolerance = self.model.training.tolerance
        if tolerance is None and self.is_graded:
            return np.full(outputs.shape[:-1], np.nan)
        return correctness(outputs, self.targets, tolerance)

    @np.errstate(all="ignore")
    def scores(self, net_outputs: Floats) -> Scores:
        """Score outputs that are in the net's units, and shaped (repeat, pattern, unit).

        Each score keeps the first two axes. `pss` and `correct` are always there. Where they apply,
        so are `ndp`, `nvl` and `vcor`; `squares`, each graded unit's squared error; `given`, a flag
        for each class that marks the one that the net gave; and `cross_entropy`.
        """
        scale = self.model.scaling.targets
        outputs = scale.to_file(net_outputs)
        scores = {
            "pss": squared_errors(net_outputs, scale.to_net(self.targets)),
            "correct": self.correct(outputs),
        }
        if self.model.spec.associates:  # these are its main results, so repeats must average them
            scores |= association(outputs, self.targets)
        if self.graded_units.any():
            scores["squares"] = (self.targets - outputs)[..., self.graded_units] ** 2
        if self.classes:
            given = self.class_of(outputs, losing=self.true_classes)
            scores["given"] = given[..., None] == np.arange(len(self.classes))
        has_targets = not (self.model.spec.is_unsupervised or np.isnan(self.targets).all())
        if self.model.training.loss == "cross-entropy" and has_targets:
            scores["cross_entropy"] = self.cross_entropy(outputs)
        return scores

    def cross_entropy(self, outputs: Floats) -> Floats:
        """Return each pattern's cross-entropy.

        A softmax layer makes one choice among its units. Any other unit makes a choice of its own,
        between on and off, so it has a term for being off as well.
        """
        layers = self.model.spec.having(OUTPUT)
        is_softmax = np.repeat(
            [layer.kind.is_normalised for layer in layers], [layer.size for layer in layers]
        )
        off_counts = np.where(is_softmax, 0.0, 1.0)
        log_on = np.log(np.maximum(outputs, LEAST_PROBABILITY))
        log_off = np.log(np.maximum(1 - outputs, LEAST_PROBABILITY))
        terms = self.targets * log_on + off_counts * (1 - self.targets) * log_off
        total = np.where(np.isnan(self.targets), 0.0, terms).sum(axis=-1)
        return -total + 0.0  # adding 0.0 turns -0.0 into 0.0

    # The methods below sum up `scores` that hold only some of the patterns: those in `rows`.

    def mean_squares(self, squares: Floats, rows: Ints) -> dict[int, Floats]:
        """Return the mean squared error of each graded unit that has targets in these rows."""
        means = {}
        for column, unit in enumerate(np.flatnonzero(self.graded_units).tolist()):
            has_target = ~np.isnan(self.targets[rows, unit])
            if has_target.any():
                means[unit] = sum_over(squares[..., column], has_target) / has_target.sum()
        return means

    @np.errstate(all="ignore")
    def rmse(self, scores: Scores, rows: Ints) -> Floats | None:
        """Return the root mean squared error over all the graded units; None if there are none.

        Scores that have a leading axis of runs give a value for each run.
        """
        if "squares" not in scores:
            return None
        by_unit = self.mean_squares(scores["squares"], rows)
        if not by_unit:
            return None
        return np.sqrt(np.stack(list(by_unit.values()), axis=-1).mean(axis=-1))

    def confusion(self, scores: Scores, rows: Ints) -> Confusion | None:
        """Return the confusion matrix of these rows; None if the patterns have no classes."""
        if not self.classes:
            return None
        has_targets = ~np.isnan(self.targets[rows]).all(axis=1)
        true_classes = self.true_classes[rows][has_targets]
        given = scores["given"][has_targets]  # (pattern, class): the share of the repeats
        columns = [
            np.bincount(true_classes, weights=shares, minlength=len(self.classes))
            for shares in given.T
        ]
        counts = np.array(columns).T
        has_fractions = (counts % 1).any()
        return Confusion(self.classes, counts if has_fractions else counts.astype(int))

    @np.errstate(all="ignore")
    def fits(self, scores: Scores, rows: Ints) -> list[Fit]:
        """Return the fit of each graded unit that has targets in these rows."""
        if "squares" not in scores:
            return []
        names = self.model.units_having(OUTPUT)
        fits = []
        for unit, mean_square in self.mean_squares(scores["squares"], rows).items():
            targets = self.targets[rows, unit]
            targets = targets[~np.isnan(targets)]
            r2 = 1 - mean_square / targets.var() if np.ptp(targets) else np.nan
            fits.append(Fit(names[unit], float(np.sqrt(mean_square)), float(r2)))
        return fits
