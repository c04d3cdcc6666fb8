"""A model's patterns: read, set apart for testing, filled in, and with their scaling fitted."""

from dataclasses import dataclass, field, replace

import numpy as np

from pdpsim.base.array_types import Flags, Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.data.holdout import Holdout, split
from pdpsim.data.patterns import Patterns
from pdpsim.data.plan import INPUTS, TARGETS, Expected, Plan, Side
from pdpsim.data.reading import read_given
from pdpsim.data.scaling import Scaling, column_means, fit_scale
from pdpsim.engine import CONTEXT, INPUT, OUTPUT
from pdpsim.model.default_lrate import Moments, moments_of
from pdpsim.model.preprocessing import Fitted
from pdpsim.model.sources import open_patterns
from pdpsim.spec.document import Document
from pdpsim.spec.schema import Spec, Training


@dataclass(frozen=True, eq=False)
class Sets:
    """As they were read. Inputs that are missing are NaN."""

    patterns: Patterns | None = None
    test_patterns: Patterns | None = None
    is_split: bool = False  # the two came from one file, by `holdout`
    expected: Expected | None = None  # what they were read for


@dataclass(frozen=True, eq=False)
class Dataset:
    given: Sets
    patterns: Patterns | None  # to train on; like the next, in the file's units
    test_patterns: Patterns | None
    is_split: bool
    fitted: Fitted
    made_with: tuple[object, ...] = ()  # the settings that these follow from
    known_moments: dict[bool, Moments] = field(init=False, default_factory=dict)

    def moments(self, training: Training) -> Moments:
        """They are worked out once, for all the cells of a sweep."""
        assert self.patterns
        if (used := training.heeds_frequencies) not in self.known_moments:
            frequencies = self.patterns.relative_frequencies if used else None
            self.known_moments[used] = moments_of(self.patterns, self.fitted.scaling, frequencies)
        return self.known_moments[used]


def expected_by(spec: Spec, plan: Plan | None = None) -> Expected:
    """Units that the spec does not name take their names from the plan."""
    sides = []
    for role, key in ((INPUT, INPUTS), (OUTPUT, TARGETS)):
        layers = [] if role == OUTPUT and spec.is_unsupervised else spec.side(role)
        side = Side({layer.name: layer.size for layer in layers})
        names = [
            tuple(unit for u in layers for unit in u.units),
            plan.unit_names(key) if plan else (),
        ]
        fitting = [each for each in names if len(each) == side.size and not side.is_auto]
        sides.append(side._replace(names=fitting[0]) if fitting else side)
    softmax = all(layer.kind.is_normalised for layer in spec.having(OUTPUT))
    return Expected(
        sides[0], sides[1], spec.columns, plan, spec.has_memory, softmax, bool(spec.having(CONTEXT))
    )


def plan_of(patterns: Patterns | None) -> Plan:
    plan = patterns.plan if patterns else Plan()
    return plan._replace(fields=()) if plan.is_plain else plan


def reread(
    document: Document, key: str, expected: Expected, kept: Patterns | None
) -> Patterns | None:
    """From the file or rows that the spec gives; a saved run has only the patterns themselves."""
    if kept is not None and key not in document.content:
        return read_given(kept, expected, kept.source)
    return open_patterns(document, key, expected)


def prepared(given: Sets, spec: Spec, fixed: Fitted | None, holdout: Holdout | None) -> Dataset:
    """`fixed` is what a trained net has already. A `holdout` is given if it is to be taken now."""
    patterns, held_out, t = given.patterns, given.test_patterns, spec.training
    if holdout and patterns:
        if fixed:  # rows that were trained on are known as they were then, with no gaps
            patterns = filled(patterns, fixed.scaling)
        patterns, held_out = split(patterns, holdout, bool(spec.having(CONTEXT)))
    if patterns and patterns.is_text:
        check_suits_sentences(spec, patterns.source)
    fitted = fixed or Fitted(plan_of(given.patterns), t.scale)
    if (
        patterns
        and spec.columns.missing == "mean"
        and not patterns.is_text
        and not fitted.scaling.fills.size
    ):
        fitted = fitted._replace(scaling=fitted.scaling._replace(fills=means_of(patterns)))
    patterns, held_out = (each and filled(each, fitted.scaling) for each in (patterns, held_out))
    if patterns and not fixed and t.scale != "none":
        words = np.zeros(patterns.inputs.shape[1], dtype=bool)
        if fields := fitted.plan.having(INPUTS):
            words = np.repeat([bool(f.classes) for f in fields], [f.size for f in fields])
        inputs = fit_scale(patterns.inputs, t.scale, ~words)
        targets = fit_scale(patterns.targets, t.scale, scaled_targets(spec, patterns.targets))
        fitted = fitted._replace(scaling=Scaling(inputs, targets, fitted.scaling.fills))
    return Dataset(given, patterns, held_out, bool(holdout) or given.is_split, fitted)


def is_binary(values: Floats) -> Flags:
    """By column: has it only 0, 1 and -1?"""
    return ((values == 0) | (abs(values) == 1) | np.isnan(values)).all(axis=0)


def scaled_targets(spec: Spec, targets: Floats) -> Flags:
    linear = [u.kind.is_linear for u in spec.having(OUTPUT) for _ in range(u.size)]
    linear = linear[: targets.shape[1]]  # the competitive rule has outputs, but no targets
    return np.array(linear) & ~is_binary(targets) if any(linear) else np.array(linear, dtype=bool)


def means_of(patterns: Patterns) -> Floats:
    if np.isnan(patterns.inputs).all(axis=0).any():
        remedy = "List that column under `ignore` in `columns`."
        raise PdpsimError(f"an input has no values to take the mean of. {remedy}", patterns.source)
    return column_means(patterns.inputs)


def filled(patterns: Patterns, scaling: Scaling) -> Patterns:
    if not scaling.fills.size or not (gaps := np.isnan(patterns.inputs)).any():
        return patterns
    return replace(patterns, inputs=np.where(gaps, scaling.fills, patterns.inputs))


def check_suits_sentences(spec: Spec, source: str) -> None:
    if spec.has_external:
        raise PdpsimError("words go to a plain input layer. Remove `external`.", source)
    for key in ("scale", "tmax"):
        if getattr(spec.training, key) not in ("none", 1):
            message = f"{key} is not for sentences, whose words are 0 or 1. Remove it."
            raise PdpsimError(message, source)
