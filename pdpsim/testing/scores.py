"""How well a net does, in the data's own terms: by class, or as a fit to graded targets."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.base.notation import shortest
from pdpsim.data.patterns import Patterns
from pdpsim.data.plan import TARGETS
from pdpsim.engine import OUTPUT
from pdpsim.model.dataset import is_binary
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

Scores = dict[str, Floats]  # each has a row per pattern


class Confusion(NamedTuple):
    classes: list[str]
    counts: Any  # a row per true class, a column per class given; means, if tests were repeated


class Fit(NamedTuple):
    unit: str
    rmse: float
    r2: float  # NaN if its targets are all alike


def settling_scores(settled_at: Floats | None) -> Scores:
    """In a form that can be averaged, though some patterns did not settle."""
    if settled_at is None:
        return {}
    return {"settled": 1.0 - np.isnan(settled_at), "settling_time": np.nan_to_num(settled_at)}


@dataclass(frozen=True, eq=False)
class Scorer:
    """For one set of patterns. Its targets are in the file's units."""

    model: Model
    patterns: Patterns
    blank: Flags | None = None  # by input. An auto-associator is scored on filling these in

    @cached_property
    def targets(self) -> Floats:
        patterns = self.patterns
        if self.model.spec.associates and self.blank is not None and self.blank.any():
            patterns = replace(patterns, inputs=np.where(self.blank, patterns.inputs, np.nan))
        return self.model.targets_of(patterns)

    @cached_property
    def is_graded(self) -> bool:
        """Two held-out amounts are not two classes, so the training patterns have a say."""
        model, targets = self.model, self.targets
        if np.isnan(targets).all():
            return False
        known = (
            model.patterns and model.patterns is not self.patterns and model.patterns.has_targets
        )
        is_few = model.scaling.targets.is_used and len(targets) <= 2
        trained_so = bool(known) and two_levels(model.need_patterns().targets) is None
        return is_few or trained_so or two_levels(targets) is None

    @cached_property
    def graded_units(self) -> Flags:
        """Among graded targets, some may yet stand for classes."""
        if not self.is_graded or self.model.spec.associates:
            return np.zeros(self.targets.shape[1], dtype=bool)
        patterns = self.model.patterns
        graded = ~is_binary(self.targets) | self.model.scaling.targets.changes(
            self.targets.shape[1]
        )
        graded |= ~is_binary(patterns.targets) if patterns else False
        return (graded if graded.any() else ~graded) & ~np.isnan(self.targets).all(axis=0)

    @cached_property
    def classes(self) -> list[str]:
        """Empty, unless each pattern has one class."""
        levels = None if self.is_graded else two_levels(self.targets)
        if levels is None or self.targets.shape[1] > MOST_CLASSES or self.model.spec.associates:
            return []
        if self.targets.shape[1] > 1:
            return self.model.units_having(OUTPUT) if is_one_of_n(self.targets) else []
        fields, tmax = self.model.coding.having(TARGETS), self.model.training.tmax
        as_given = (0.0, 1.0) if levels == (1 - tmax, tmax) else levels
        return list(fields[0].classes if fields and fields[0].shared else map(shortest, as_given))

    def class_of(self, values: Floats, losing: Ints | None = None) -> Ints:
        """The most active unit's, or the nearer of two. In a tie, the class `losing` loses."""
        if values.shape[-1] == 1:
            middle = sum(two_levels(self.targets) or ()) / 2
            values = np.concatenate([np.full_like(values, middle), values], axis=-1)
        is_top = values == np.fmax.reduce(values, axis=-1, keepdims=True)
        loses = False if losing is None else np.arange(values.shape[-1]) == losing[:, None]
        return (2 * is_top.astype(np.int8) - loses).argmax(axis=-1)

    @cached_property
    def true_classes(self) -> Ints:
        return self.class_of(self.targets)

    def correct(self, outputs: Floats) -> Floats:
        tolerance = self.model.training.tolerance
        if tolerance is None and self.is_graded:
            return np.full(outputs.shape[:-1], np.nan)
        return correctness(outputs, self.targets, tolerance)

    @np.errstate(all="ignore")
    def scores(self, net_outputs: Floats) -> Scores:
        """Of outputs (repeat, pattern, unit); each score has the same two leading axes."""
        scale = self.model.scaling.targets
        outputs = scale.to_file(net_outputs)
        found = {"pss": squared_errors(net_outputs, scale.to_net(self.targets))}
        found["correct"] = self.correct(outputs)
        if self.model.spec.associates:  # its results are these, so they are averaged as scores are
            found |= association(outputs, self.targets)
        if self.graded_units.any():
            found["squares"] = (self.targets - outputs)[..., self.graded_units] ** 2
        if self.classes:
            given = self.class_of(outputs, losing=self.true_classes)
            found["given"] = given[..., None] == np.arange(len(self.classes))
        has_targets = not (self.model.spec.is_unsupervised or np.isnan(self.targets).all())
        if self.model.training.loss == "cross-entropy" and has_targets:
            found["cross_entropy"] = self.cross_entropy(outputs)
        return found

    def mean_squares(self, squares: Floats, rows: Ints) -> dict[int, Floats]:
        """By graded unit that has targets in these rows: the mean of its `squares` score."""
        found = {}
        for column, unit in enumerate(np.flatnonzero(self.graded_units).tolist()):
            cared = ~np.isnan(self.targets[rows, unit])
            if cared.any():
                found[unit] = sum_over(squares[..., column], cared) / cared.sum()
        return found

    @np.errstate(all="ignore")
    def rmse(self, scores: Scores, rows: Ints) -> Floats | None:
        """Over all the graded units. Scores that have a leading axis of runs give one for each."""
        if "squares" not in scores or not (each := self.mean_squares(scores["squares"], rows)):
            return None
        return np.sqrt(np.stack(list(each.values()), axis=-1).mean(axis=-1))

    def cross_entropy(self, outputs: Floats) -> Floats:
        """A softmax layer is one choice among its units; any other unit is a choice of its own."""
        layers = self.model.spec.having(OUTPUT)
        is_alone = np.array([not u.kind.is_normalised for u in layers for _ in range(u.size)])
        on, off = (np.log(np.maximum(p, LEAST_PROBABILITY)) for p in (outputs, 1 - outputs))
        terms = self.targets * on + is_alone * (1 - self.targets) * off
        return -np.where(np.isnan(self.targets), 0.0, terms).sum(axis=-1) + 0.0

    def confusion(self, scores: Scores, rows: Ints) -> Confusion | None:
        """`scores` are of these rows."""
        if not self.classes:
            return None
        cared = ~np.isnan(self.targets[rows]).all(axis=1)
        truth, given = self.true_classes[rows][cared], scores["given"][cared]
        counts = np.array([np.bincount(truth, each, len(self.classes)) for each in given.T]).T
        return Confusion(self.classes, counts if (counts % 1).any() else counts.astype(int))

    @np.errstate(all="ignore")
    def fits(self, scores: Scores, rows: Ints) -> list[Fit]:
        if "squares" not in scores:
            return []
        names, found = self.model.units_having(OUTPUT), []
        for unit, mean_square in self.mean_squares(scores["squares"], rows).items():
            targets = self.targets[rows, unit]
            targets = targets[~np.isnan(targets)]
            r2 = 1 - mean_square / targets.var() if np.ptp(targets) else np.nan
            found.append(Fit(names[unit], float(np.sqrt(mean_square)), float(r2)))
        return found
