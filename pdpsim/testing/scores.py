"""How well a net does on each pattern: whether its response is right, and its error."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.data.patterns import Patterns
from pdpsim.engine import OUTPUT
from pdpsim.model.model import Model
from pdpsim.testing.measures import (
    all_correct,
    association,
    squared_errors,
    within_tolerance,
)
from pdpsim.testing.readouts import layer_spans, readouts_for
from pdpsim.testing.responses import Amount, Choice, MostActive, Nearest, Readout, joined
from pdpsim.testing.targets import Targets
from pdpsim.testing.timing import Moment

MOST_CLASSES = 1000
LEAST_PROBABILITY = 1e-300  # so that an output at the very wrong end still has a cross-entropy

Scores = dict[str, Floats]  # by name. The methods of `Scorer` that make them say which there are
Rows = Ints | slice  # of some patterns, among those of a test


class Responses(NamedTuple):
    """What a net said to some patterns. Each array begins with the axes (pass, pattern)."""

    codes: list[Any]  # for each readout
    is_given: Flags  # False where the net never responded, or its activations overflowed


def time_scores(times: Floats | None, has_time: str, time: str) -> Scores:
    """Turn times, some of which may be NaN, into two scores that can be averaged.

    The one that is named `has_time` is 1 or 0, and `time` is 0 where there is none.
    """
    if times is None:
        return {}
    return {has_time: np.where(np.isnan(times), 0.0, 1.0), time: np.nan_to_num(times)}


def side_by_side(arrays: list[Floats]) -> Floats:
    """Join some layers' values along their last axis. One layer's are not copied."""
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays, axis=-1)


@dataclass(frozen=True, eq=False, repr=False)
class Scorer:
    """The ways to score a net against the targets of one set of patterns."""

    targets: Targets
    needs_cross_entropy: bool = True  # it is slow, and a sweep's held-out scores do without it
    by_column: bool = False  # units that have no rule respond for each column of their file

    @property
    def model(self) -> Model:
        return self.targets.model

    @property
    def patterns(self) -> Patterns:
        return self.targets.patterns

    @cached_property
    def readouts(self) -> list[Readout]:
        return readouts_for(self.targets, self.by_column)

    @cached_property
    def class_readout(self) -> Choice | None:
        """The readout that gives each pattern's class, if each belongs to just one."""
        if len(self.readouts) != 1 or not self.targets.has_any or self.model.spec.associates:
            return None
        (readout,) = self.readouts
        if not isinstance(readout, Choice) or isinstance(readout, Nearest):
            return None
        if self.patterns.is_sentences or len(readout.names) > MOST_CLASSES:
            return None
        return readout if self.is_judged(readout) else None

    @cached_property
    def true_classes(self) -> Ints:
        """The number of each pattern's class, or NO_TARGET."""
        assert self.class_readout
        return self.class_readout.expected(self.targets.values)

    @cached_property
    def has_default_amounts(self) -> bool:
        """True if the targets of the units that have no rule are amounts."""
        is_default = np.zeros(self.targets.values.shape[1], dtype=bool)
        for readout in self.readouts:
            is_default[readout.units] = readout.is_default
        return self.targets.is_graded if is_default.all() else self.targets.are_amounts(is_default)

    def is_judged(self, readout: Readout) -> bool:
        """True if a response can be right or wrong. Among amounts, only a given rule's can."""
        return not (readout.is_default and self.has_default_amounts)

    def targets_for(self, readout: Readout, rows: Rows, whole: bool = False) -> Floats:
        """Return some patterns' targets for a readout's units. A hidden unit has NaN.

        An auto-associator with blanks is judged on those alone, so its other units have NaN too,
        unless `whole` is true. But the nearest pattern is always found from all the units.
        """
        is_whole = whole or isinstance(readout, Nearest)
        targets = (self.targets.unblanked if is_whole else self.targets.values)[rows]
        units = readout.units
        if units.start >= targets.shape[1]:
            return np.full((len(targets), units.stop - units.start), np.nan)
        return targets if self.patterns.is_sentences else targets[:, units]

    @np.errstate(all="ignore")
    def response_scores(self, moment: Moment, rows: Rows) -> tuple[Scores, Responses]:
        """Read what a net said to these patterns, and judge it.

        The scores always have "correct". Where they apply, they also have:
        - "layer_correct": the same for each output layer, if there are several
        - "class_given": a flag for each class, which is set for the one that the net gave
        - "responded" and "rt": whether the net responded in time, and in which cycle
        """
        values = self.in_file_units(moment.values)
        is_finite: Any = np.isfinite(values).all(axis=-1)
        is_given = is_finite if moment.rt is None else is_finite & ~np.isnan(moment.rt)
        tolerance = self.model.training.tolerance
        codes = []
        verdicts = []
        for readout in self.readouts:
            own, targets = values[..., readout.units], self.targets_for(readout, rows)
            if isinstance(readout, MostActive) and moment.silenced:
                can_respond = ~self.silenced_units(moment)[..., readout.units]
                code, correct = readout.read(np.where(can_respond, own, -np.inf), targets)
            else:
                code, correct = readout.read(own, targets)
            if readout.is_default and tolerance is not None:
                correct = within_tolerance(own, targets, tolerance)
            elif not self.is_judged(readout):
                correct = np.full_like(correct, np.nan)
            codes.append(code)
            verdicts.append(correct)
        # Multiplying by a flag makes a pattern wrong, but leaves NaN where it cannot be judged.
        scores = {"correct": all_correct(verdicts) * is_given}
        if len(self.model.spec.side(OUTPUT)) > 1:
            scores["layer_correct"] = self.by_layer(verdicts, moment) * is_finite[..., None]
        if self.class_readout:
            classes = np.arange(len(self.class_readout.names))
            scores["class_given"] = np.where(is_given, codes[0], -1)[..., None] == classes
        return scores | time_scores(moment.rt, "responded", "rt"), Responses(codes, is_given)

    def silenced_units(self, moment: Moment) -> Flags:
        """Flag the units of the responding layers that are silenced, all side by side."""
        flags = [
            np.broadcast_to(moment.silenced.get(name, False), moment.values[name].shape)
            for name in layer_spans(self.model)
        ]
        return np.concatenate(flags, axis=-1)

    def in_file_units(self, values: dict[str, Floats]) -> Floats:
        """Return the values of all the responding layers as one array, with any scaling undone."""
        outputs = [layer.name for layer in self.model.spec.side(OUTPUT)]
        parts = [each for name, each in values.items() if name not in outputs]
        if outputs:
            net_outputs = side_by_side([values[name] for name in outputs])
            parts.insert(0, self.model.scaling.targets.to_file(net_outputs))
        return side_by_side(parts)

    def by_layer(self, verdicts: list[Floats], moment: Moment) -> Floats:
        """Return whether each output layer is right, as (pass, pattern, layer).

        `verdicts` has that for each readout. A layer that never responded is wrong.
        """
        spans = layer_spans(self.model)
        by_layer = []
        for layer in self.model.spec.side(OUTPUT):
            span = spans[layer.name]
            own = [
                verdict
                for readout, verdict in zip(self.readouts, verdicts, strict=True)
                if readout.units.start < span.stop and span.start < readout.units.stop
            ]
            is_late = moment.never_responded.get(layer.name, np.False_)
            by_layer.append(all_correct(own) * ~is_late)
        return np.stack(by_layer, axis=-1)

    def response_texts(self, responses: Responses, chosen: Any) -> list[Any]:
        """Return the responses at an index of (pass, pattern), or None where there was none."""
        is_given = responses.is_given[chosen]
        parts = []
        for readout, codes in zip(self.readouts, responses.codes, strict=True):
            own = codes[chosen]
            parts.append(readout.texts(own.reshape(is_given.size, *own.shape[is_given.ndim :])))
        texts = joined(parts) if parts else [None] * is_given.size
        for place in np.flatnonzero(~is_given).tolist():
            texts[place] = None
        return texts

    @property
    def gives_amounts(self) -> bool:
        """True if every part of the response is a number."""
        return bool(self.readouts) and all(isinstance(each, Amount) for each in self.readouts)

    def texts_of_amounts(self, outputs: Floats) -> list[Any]:
        """Return the responses of a net that `gives_amounts`, from outputs in the file's units."""
        return joined(outputs.T.tolist())

    def expected_texts(self, rows: Ints) -> list[Any]:
        """Return the response that each of these patterns should get; None if it has no target."""
        if not (self.readouts and self.model.has_error(self.patterns)):
            return [None] * len(rows)
        parts = [
            readout.expected_texts(self.targets_for(readout, rows, whole=True))
            for readout in self.readouts
        ]
        return joined(parts)

    @np.errstate(all="ignore")
    def error_scores(self, net_outputs: Floats, rows: Rows) -> Scores:
        """Score outputs that are in the net's units, and shaped (pass, pattern, unit).

        The scores always have "pss". Where they apply, they also have:
        - "layer_pss": the same for each output layer, if there are several
        - "ndp", "nvl" and "vcor": the measures of an associator
        - "squares": the squared error of each unit whose targets are amounts
        - "cross_entropy"
        """
        spec = self.model.spec
        scale = self.model.scaling.targets
        outputs = scale.to_file(net_outputs)
        targets = self.targets.values[rows]
        net_targets = scale.to_net(targets)
        scores = {"pss": squared_errors(net_outputs, net_targets)}
        if len(spec.side(OUTPUT)) > 1 and not spec.is_unsupervised:
            spans = layer_spans(self.model)
            by_layer = [
                squared_errors(net_outputs[..., span], net_targets[:, span])
                for span in (spans[layer.name] for layer in spec.side(OUTPUT))
            ]
            scores["layer_pss"] = np.stack(by_layer, axis=-1)
        if spec.associates:  # these are its main results, so repeats must average them
            scores |= association(outputs, targets)
        if self.targets.graded_units.any():
            scores["squares"] = (targets - outputs)[..., self.targets.graded_units] ** 2
        if self.has_cross_entropy:
            scores["cross_entropy"] = self.cross_entropy(outputs, targets)
        return scores

    @cached_property
    def has_error(self) -> Any:
        """A flag for each pattern: True if it has targets, or if this net needs none."""
        if self.model.spec.is_unsupervised or self.patterns.is_sentences:
            return np.ones(len(self.patterns), dtype=bool)
        return ~np.isnan(self.targets.values).all(axis=1)

    @cached_property
    def has_cross_entropy(self) -> bool:
        """True if that is the loss, or if outputs and targets all lie from 0 to 1."""
        model = self.model
        if not self.needs_cross_entropy or model.spec.is_unsupervised or not self.targets.has_any:
            return False
        if model.training.loss == "cross-entropy":
            return True
        ends = [end for layer in model.spec.having(OUTPUT) for end in layer.bounds]
        if not self.patterns.is_sentences:
            ends += [np.nanmin(self.targets.values), np.nanmax(self.targets.values)]
        return min(ends) >= 0 and max(ends) <= 1

    def cross_entropy(self, outputs: Floats, targets: Floats) -> Floats:
        """Return each pattern's cross-entropy.

        A softmax layer makes one choice among its units. Any other unit makes a choice of its own,
        between on and off, so it has a term for being off as well.
        """
        layers = self.model.spec.having(OUTPUT)
        is_softmax = np.repeat(
            [layer.kind.is_normalised for layer in layers], [layer.size for layer in layers]
        )
        on_shares = np.nan_to_num(targets)
        off_shares = np.where(is_softmax | np.isnan(targets), 0.0, 1 - targets)
        terms = on_shares * np.log(np.maximum(outputs, LEAST_PROBABILITY))
        terms += off_shares * np.log(np.maximum(1 - outputs, LEAST_PROBABILITY))
        return -terms.sum(axis=-1) + 0.0  # adding 0.0 turns -0.0 into 0.0
