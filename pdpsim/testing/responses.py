"""What a net said: the rules by which some units' activations are read as a response.

A *readout* is one rule, applied to some neighbouring units. It is given `values`, shaped (pass,
pattern, unit), and `targets`, shaped (pattern, unit), both in the file's units. It gives a compact
*code* for each response, which is turned into text only if it is wanted.

A tie always goes against the net, so a response that is only tied with the right one is wrong.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.base.one_hot import OneHot

NO_TARGET = -1  # as the code of what is expected
NO_TARGET_TEXT = "*"
NO_UNIT_TEXT = "(none)"
BETWEEN_READOUTS = " | "
EVIDENCE_AT_ONCE = 4_000_000
DISTANCE_DIGITS = 9  # squared distances that agree to so many decimal places count as equal


@dataclass(frozen=True, eq=False, repr=False)
class Readout:
    """Some units that give one response together. Each rule is a subclass."""

    name: str  # of the column, or else of the unit or the layer
    units: slice  # among the units of all the layers that respond
    is_default: bool  # the spec gives these units no rule

    def read(self, values: Floats, targets: Floats) -> tuple[Any, Floats]:
        """Return each response's code, and 1 or 0 for whether it is right (NaN if none is)."""
        raise NotImplementedError

    def expected(self, targets: Floats) -> Any:
        """Return the code of the response that each target asks for."""
        raise NotImplementedError

    def responses(self, codes: Any) -> Any:
        """Return an array of the response that each code stands for. `codes` has a row for each."""
        raise NotImplementedError

    def texts(self, codes: Any) -> list[Any]:
        return self.responses(codes).tolist()

    def expected_texts(self, targets: Floats) -> list[Any]:
        """Return the response that each target asks for, or None where it asks for none."""
        texts = self.texts(self.expected(targets))
        for row in np.flatnonzero(self.lacks_target(targets)).tolist():
            texts[row] = None
        return texts

    def lacks_target(self, targets: Floats) -> Any:
        return np.isnan(targets).all(axis=1)


class Amount(Readout):
    """One unit, whose response is its own value."""

    def read(self, values: Floats, targets: Floats) -> tuple[Floats, Floats]:
        return values[..., 0], np.full(values.shape[:-1], np.nan)

    def expected(self, targets: Floats) -> Floats:
        return targets[:, 0]

    def responses(self, codes: Floats) -> Floats:
        return codes


@dataclass(frozen=True, eq=False, repr=False)
class UnitsOn(Readout):
    """The response is the names of the units that are above `middle`."""

    names: Sequence[str]
    middle: float | Floats

    def read(self, values: Floats, targets: Floats) -> tuple[Flags, Floats]:
        should_be_on = targets > self.middle
        should_be_off = targets <= self.middle
        is_on = (values > self.middle) | (should_be_off & (values == self.middle))
        is_wrong = (should_be_on & ~is_on) | (should_be_off & is_on)
        return is_on, np.where(self.lacks_target(targets), np.nan, ~is_wrong.any(axis=-1))

    def expected(self, targets: Floats) -> Flags:
        return targets > self.middle

    def responses(self, codes: Flags) -> Any:
        # All the rows are joined as one text and then cut apart, as a join for each would be slow.
        ends = np.ones((len(codes), 1), dtype=bool)
        _, columns = np.nonzero(np.hstack([codes, ends]))
        words = np.array([f"{name} " for name in self.names] + ["\0"], dtype=object)
        text = "".join(words[columns].tolist()).replace(" \0", "\0")
        return np.array(text.split("\0")[:-1], dtype=object)


@dataclass(frozen=True, eq=False, repr=False)
class Choice(Readout):
    """The response is the one of `names` for which the activations give the most evidence."""

    names: Sequence[str]

    def evidence(self, values: Floats, targets: Floats) -> Floats:
        """Return a new array, with the last axis of `values` replaced by one for `names`."""
        raise NotImplementedError

    def not_rivals(self, targets: Floats, expected: Ints) -> Flags | None:
        """Flag, as (pattern, name), any other choices that the right one need not beat."""
        return None

    def read(self, values: Floats, targets: Floats) -> tuple[Ints, Floats]:
        given: Any = np.empty(values.shape[:-1], dtype=np.int32)
        correct: Any = np.empty(values.shape[:-1])
        for rows in self.slices(len(targets), len(values)):
            given[:, rows], correct[:, rows] = self.read_some(values[:, rows], targets[rows])
        return given, correct

    def slices(self, count: int, passes: int = 1) -> list[slice]:
        """Cut so many patterns into slices, each of whose evidence fits easily in memory."""
        step = max(1, EVIDENCE_AT_ONCE // (passes * len(self.names)))
        return [slice(first, first + step) for first in range(0, count, step)]

    def read_some(self, values: Floats, targets: Floats) -> tuple[Ints, Floats]:
        evidence = self.evidence(values, targets)
        expected = self.expected(targets)
        if (expected == NO_TARGET).all():
            return evidence.argmax(axis=-1), np.full(values.shape[:-1], np.nan)
        # Where nothing is expected, the code picks out the last choice, which then loses any tie.
        patterns = np.arange(len(expected))
        for_expected = evidence[:, patterns, expected]
        evidence[:, patterns, expected] = -np.inf
        rival = evidence.argmax(axis=-1)
        for_rival = np.take_along_axis(evidence, rival[..., None], axis=-1)[..., 0]
        # The remainder turns NO_TARGET into the number of that last choice.
        given = np.where(for_expected > for_rival, expected % len(self.names), rival)
        not_rivals = self.not_rivals(targets, expected)
        if not_rivals is not None:
            for_rival = np.where(not_rivals, -np.inf, evidence).max(axis=-1)
        return given, np.where(expected == NO_TARGET, np.nan, for_expected > for_rival)

    def responses(self, codes: Ints) -> Any:
        return np.array(self.names, dtype=object)[codes]

    def lacks_target(self, targets: Floats) -> Flags:
        return self.expected(targets) == NO_TARGET


class MostActive(Choice):
    """The response is the name of the most active unit, or of the class that it stands for.

    A silenced unit is given as -inf. If all are, the response is NO_UNIT_TEXT.
    """

    def read_some(self, values: Floats, targets: Floats) -> tuple[Ints, Floats]:
        given, correct = super().read_some(values, targets)
        if np.isneginf(values[..., 0]).any():
            given[np.isneginf(values).all(axis=-1)] = len(self.names)
        return given, correct

    def responses(self, codes: Ints) -> Any:
        return np.array([*self.names, NO_UNIT_TEXT], dtype=object)[codes]

    def evidence(self, values: Floats, targets: Floats) -> Floats:
        return values.copy()

    def expected(self, targets: Floats) -> Ints:
        """Return the first unit with the greatest target. If all are alike, none is expected."""
        if isinstance(targets, OneHot):
            return targets.on
        known = np.where(np.isnan(targets), -np.inf, targets)
        expected = known.argmax(axis=1)
        are_alike = (known == known[:, :1]).all(axis=1)
        return np.where(are_alike, NO_TARGET, expected)

    def not_rivals(self, targets: Floats, expected: Ints) -> Flags | None:
        if isinstance(targets, OneHot):
            return None
        is_ignored = np.isnan(targets) & (expected != NO_TARGET)[:, None]
        return is_ignored if is_ignored.any() else None


@dataclass(frozen=True, eq=False, repr=False)
class TwoClasses(Choice):
    """One unit that stands for two classes. It gives the second if it is above `middle`."""

    middle: float

    def evidence(self, values: Floats, targets: Floats) -> Floats:
        return np.concatenate([np.full_like(values, self.middle), values], axis=-1)

    def expected(self, targets: Floats) -> Ints:
        return np.where(np.isnan(targets[:, 0]), NO_TARGET, targets[:, 0] > self.middle)


@dataclass(frozen=True, eq=False, repr=False)
class Nearest(Choice):
    """The response is the name of the pattern whose target is nearest to the activations.

    A unit with no target counts in no distance, unless the pattern has no targets at all.
    """

    candidates: Floats  # (name, unit): each different target, once

    @cached_property
    def squares(self) -> Floats:
        return self.candidates**2

    def evidence(self, values: Floats, targets: Floats) -> Floats:
        """Return minus each squared distance, but for a part that all the candidates share."""
        is_counted = ~np.isnan(targets)
        is_counted[~is_counted.any(axis=1)] = True
        evidence = np.where(is_counted, 2 * values, 0.0) @ self.candidates.T
        evidence -= self.squares.sum(axis=1) if is_counted.all() else is_counted @ self.squares.T
        return evidence.round(DISTANCE_DIGITS, out=evidence)

    def expected(self, targets: Floats) -> Ints:
        nearest = [
            self.evidence(np.nan_to_num(targets[rows]), targets[rows]).argmax(axis=-1)
            for rows in self.slices(len(targets))
        ]
        return np.where(np.isnan(targets).all(axis=1), NO_TARGET, np.concatenate(nearest))

    def read_some(self, values: Floats, targets: Floats) -> tuple[Ints, Floats]:
        """Read as any choice is, but name a right response as it is expected.

        Where a target has gaps, several candidates may be the same answer.
        """
        given, correct = super().read_some(values, targets)
        if np.isnan(targets).any():
            given = np.where(correct == 1, self.expected(targets), given)
        return given, correct

    def not_rivals(self, targets: Floats, expected: Ints) -> Flags | None:
        """Flag the candidates that differ from the right one only where there is no target."""
        if not np.isnan(targets[expected != NO_TARGET]).any():
            return None
        evidence = self.evidence(np.nan_to_num(targets), targets)
        return evidence == evidence.max(axis=-1, keepdims=True)


def joined(texts_by_readout: list[list[Any]]) -> list[Any]:
    """Return each pattern's whole response, from its part for each readout.

    A part may be None, for no target. The whole is None if all its parts are.
    """
    if len(texts_by_readout) == 1:
        return texts_by_readout[0]
    columns = [as_text(texts) for texts in texts_by_readout]
    nothing = BETWEEN_READOUTS.join([NO_TARGET_TEXT] * len(columns))
    wholes = map(BETWEEN_READOUTS.join, zip(*columns, strict=True))
    return [None if whole == nothing else whole for whole in wholes]


def as_text(parts: list[Any]) -> list[str]:
    """Return parts of responses as text, with amounts to six digits."""
    if set(map(type, parts)) == {str}:
        return parts
    texts = [f"{part:.6g}" if isinstance(part, float) else part for part in parts]
    return [NO_TARGET_TEXT if text is None else text for text in texts]
