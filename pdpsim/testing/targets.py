"""The targets of the patterns in a test, and whether they stand for classes or for amounts."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pdpsim.base.array_types import Flags, Floats
from pdpsim.data.patterns import Patterns
from pdpsim.model.dataset import is_binary
from pdpsim.model.model import Model
from pdpsim.testing.measures import two_levels

ALL_UNITS = slice(None)


@dataclass(frozen=True, eq=False, repr=False)
class Targets:
    """What a net's outputs should be for one set of patterns."""

    model: Model
    patterns: Patterns
    blank: Flags | None = None  # by input unit: True if the test leaves it at 0
    trained_on: Patterns | None = None  # if they are not the model's, as in a test of a new file

    @cached_property
    def unblanked(self) -> Floats:
        """The targets in the file's units, as (pattern, unit), with no heed to any blanks."""
        return self.model.targets_of(self.patterns)

    @cached_property
    def values(self) -> Floats:
        """The targets that are scored. An auto-associator with blanks has only to fill those in."""
        if not self.model.spec.associates or self.blank is None or not self.blank.any():
            return self.unblanked
        inputs = np.where(self.blank, self.patterns.inputs, np.nan)
        return self.model.targets_of(replace(self.patterns, inputs=inputs))

    @cached_property
    def has_any(self) -> bool:
        """True if some pattern has a target for some unit."""
        return self.patterns.is_sentences or not np.isnan(self.values).all()

    @cached_property
    def of_training(self) -> "Targets | None":
        """The targets of the training patterns, if those are not these."""
        training = self.trained_on or self.model.patterns
        if training is None or training is self.patterns:
            return None
        return Targets(self.model, training)

    @property
    def typical(self) -> "Targets":
        """The targets that show what kind of answer is wanted.

        They are these, or if these patterns have none, those of the training patterns.
        """
        return self if self.has_any else self.of_training or self

    def are_amounts(self, units: Flags | slice = ALL_UNITS) -> bool:
        """True if these units' targets are amounts, and not just on or off.

        A few amounts may happen to take two values, so scaling and the training patterns count too.
        """
        if self.patterns.is_sentences or np.isnan(self.values[:, units]).all():
            return False
        if self.model.scaling.targets.is_used and len(self.values) <= 2:
            return True
        training = self.model.patterns
        has_other_targets = training and training is not self.patterns and training.has_targets
        if training and has_other_targets and not two_levels(training.targets[:, units]):
            return True
        return two_levels(self.values[:, units]) is None

    @cached_property
    def is_graded(self) -> bool:
        """True if the targets, taken all together, are amounts."""
        return self.are_amounts()

    @cached_property
    def graded_units(self) -> Flags:
        """A flag for each output unit: True if it has targets, and they are amounts.

        A net may have such units beside others that stand for classes.
        """
        unit_count = self.values.shape[1]
        if not self.is_graded or self.model.spec.associates:
            return np.zeros(unit_count, dtype=bool)
        graded = ~is_binary(self.values) | self.model.scaling.targets.scaled_units(unit_count)
        if self.model.patterns:
            graded |= ~is_binary(self.model.patterns.targets)
        if not graded.any():  # the targets are graded as a whole, though no unit's are by itself
            graded = np.ones(unit_count, dtype=bool)
        return graded & ~np.isnan(self.values).all(axis=0)
