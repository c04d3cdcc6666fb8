"""A model's patterns, and how they are prepared: split, filled in, and given their scaling."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from pdpsim.base.array_types import Flags, Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.data.coding import INPUTS, Coding
from pdpsim.data.holdout import Holdout, split
from pdpsim.data.patterns import Patterns
from pdpsim.data.scaling import Scaling, column_means, scale_for
from pdpsim.engine import CONTEXT, OUTPUT
from pdpsim.model.default_decay import Noise, noise_of
from pdpsim.model.default_lrate import Moments, moments_of
from pdpsim.model.preprocessing import Preprocessing
from pdpsim.spec.schema import Spec, Training


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """The patterns to train on and those that are held out, all in their file's units.

    One that has only been read has no preprocessing, and its missing inputs are still NaN.
    """

    patterns: Patterns | None = None
    held_out: Patterns | None = None
    is_split: bool = False  # the two came from one file, by `holdout`
    preprocessing: Preprocessing = Preprocessing()
    known_moments: dict[bool, Moments] = field(init=False, default_factory=dict)

    def moments(self, training: Training) -> Moments:
        """Return the statistics that a table's lrate is chosen by. A sweep works them out once."""
        assert self.patterns
        is_weighted = training.heeds_frequencies
        if is_weighted not in self.known_moments:
            frequencies = self.patterns.relative_frequencies if is_weighted else None
            scaling = self.preprocessing.scaling
            self.known_moments[is_weighted] = moments_of(self.patterns, scaling, frequencies)
        return self.known_moments[is_weighted]

    def has_set(self, name: str) -> bool:
        """True if one of the named sets of held-out patterns has this name, in any letter case."""
        set_names = self.held_out.set_rows if self.held_out else ()
        return name.casefold() in map(str.casefold, set_names)

    @cached_property
    def noise(self) -> Noise:
        """The noise in the training patterns, which `weight_decay: auto` goes by."""
        assert self.patterns
        return noise_of(self.patterns, self.preprocessing.scaling)


def coding_of(patterns: Patterns | None) -> Coding:
    """Return the coding that files must follow, once a net has these as its training patterns."""
    if not patterns:
        return Coding()
    if patterns.coding.is_plain:  # any later file can be read afresh
        return patterns.coding._replace(fields=())
    return patterns.coding


def prepared_for_new_net(as_read: Dataset, spec: Spec, holdout: Holdout | None) -> Dataset:
    """Take any holdout, and work out the preprocessing from the training patterns that are left."""
    data = with_holdout(as_read, spec, holdout)
    preprocessing = Preprocessing(coding_of(as_read.patterns), spec.training.scale)
    data = with_gaps_filled(data, spec, preprocessing)
    if not data.patterns or spec.training.scale == "none":
        return data
    scaling = scaling_for(data.patterns, spec, data.preprocessing)
    return replace(data, preprocessing=data.preprocessing._replace(scaling=scaling))


def prepared_for_trained_net(
    as_read: Dataset, spec: Spec, holdout: Holdout | None, preprocessing: Preprocessing
) -> Dataset:
    """Take any holdout, and give the patterns the preprocessing that the net already has."""
    if holdout and as_read.patterns:
        # The rows that were trained on are known as they were then, with no gaps.
        as_read = replace(as_read, patterns=filled(as_read.patterns, preprocessing.scaling))
    return with_gaps_filled(with_holdout(as_read, spec, holdout), spec, preprocessing)


def with_holdout(data: Dataset, spec: Spec, holdout: Holdout | None) -> Dataset:
    """Return the dataset with a share of its patterns held out, if a holdout is to be taken."""
    if not holdout:
        return data
    if not data.patterns:
        return replace(data, is_split=True)
    is_in_time_order = bool(spec.having(CONTEXT) or spec.columns.ahead)
    patterns, held_out = split(data.patterns, holdout, is_in_time_order)
    return Dataset(patterns, held_out, is_split=True)


def with_gaps_filled(data: Dataset, spec: Spec, preprocessing: Preprocessing) -> Dataset:
    """Return the dataset under this preprocessing, with a mean in place of each missing input."""
    scaling = preprocessing.scaling
    if data.patterns and data.patterns.is_sentences:
        check_suits_sentences(spec, data.patterns.source)
    elif data.patterns and spec.columns.missing == "mean" and not scaling.fills.size:
        scaling = scaling._replace(fills=means_of(data.patterns))
    return Dataset(
        patterns=data.patterns and filled(data.patterns, scaling),
        held_out=data.held_out and filled(data.held_out, scaling),
        is_split=data.is_split,
        preprocessing=preprocessing._replace(scaling=scaling),
    )


def scaling_for(patterns: Patterns, spec: Spec, preprocessing: Preprocessing) -> Scaling:
    """Return the scaling of these training patterns. Units that stand for words are not scaled."""
    is_word = np.zeros(patterns.inputs.shape[1], dtype=bool)
    if columns := preprocessing.coding.having(INPUTS):
        sizes = [column.size for column in columns]
        is_word = np.repeat([bool(column.classes) for column in columns], sizes)
    kind = spec.training.scale
    inputs = scale_for(patterns.inputs, kind, ~is_word)
    targets = scale_for(patterns.targets, kind, scaled_targets(spec, patterns.targets))
    return Scaling(inputs, targets, preprocessing.scaling.fills)


def is_binary(values: Floats) -> Flags:
    """Return, for each column, whether it has no values but 0, 1 and -1."""
    return ((values == 0) | (abs(values) == 1) | np.isnan(values)).all(axis=0)


def scaled_targets(spec: Spec, targets: Floats) -> Flags:
    """Return which targets are to be scaled: the graded ones of linear output units."""
    by_unit = [layer.kind.is_linear for layer in spec.having(OUTPUT) for _ in range(layer.size)]
    # The competitive rule has outputs, but no targets.
    is_linear = np.array(by_unit[: targets.shape[1]], dtype=bool)
    if not is_linear.any():  # which spares a pass over all the targets
        return is_linear
    return is_linear & ~is_binary(targets)


def means_of(patterns: Patterns) -> Floats:
    """Return the mean of each input, over the patterns that have a value for it."""
    if np.isnan(patterns.inputs).all(axis=0).any():
        remedy = "List that column under `ignore` in `columns`."
        raise PdpsimError(f"an input has no values to take the mean of. {remedy}", patterns.source)
    return column_means(patterns.inputs)


def filled(patterns: Patterns, scaling: Scaling) -> Patterns:
    """Return the patterns with each missing input replaced by its column's mean, if one is kept."""
    if not scaling.fills.size:
        return patterns
    gaps = np.isnan(patterns.inputs)
    if not gaps.any():
        return patterns
    return replace(patterns, inputs=np.where(gaps, scaling.fills, patterns.inputs))


def check_suits_sentences(spec: Spec, source: str) -> None:
    """Refuse the keys of a spec that cannot be used when its patterns are sentences."""
    if spec.has_external:
        raise PdpsimError("words go to a plain input layer. Remove `external`.", source)
    for key, off in (("scale", "none"), ("tmax", 1)):
        if getattr(spec.training, key) != off:
            message = f"{key} is not for sentences, whose words are 0 or 1. Remove it."
            raise PdpsimError(message, source)
