"""A set of patterns, in the units of the file that it came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.base.errors import PdpsimError, find_name, listed
from pdpsim.base.notebook import Shown
from pdpsim.base.one_hot import OneHot, stored
from pdpsim.data.plan import Expected, Plan

SET_COLUMN = "set"


class Named(NamedTuple):
    """One of several sets that follow one another in the same patterns."""

    name: str
    size: int
    source: str
    path: Path | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Patterns(Shown):
    inputs: Floats  # (pattern, input unit)
    targets: Floats  # (pattern, output unit); NaN is ignored
    resets: Flags  # by pattern: a sequence begins here
    frequencies: Floats
    given_names: Sequence[str] = ()
    source: str = "arrays"
    path: Path | None = None
    notes: tuple[str, ...] = ()  # choices made in reading, for the settings line
    plan: Plan = Plan()  # by which a table was read
    target_columns: str = ""  # of a table, in words
    unused: Mapping[str, Any] = field(default_factory=dict)  # its other columns, to group by
    numbers: Ints | None = None  # of these patterns in their file, from 0, if some are left out
    sets: tuple[Named, ...] = ()

    def __len__(self) -> int:
        return len(self.inputs)

    def name(self, index: int) -> str:
        given = self.given_names[index].strip() if len(self.given_names) else ""
        return given or f"p{1 + (index if self.numbers is None else self.numbers[index])}"

    @property
    def names(self) -> list[str]:
        return [self.name(index) for index in range(len(self))]

    @property
    def is_text(self) -> bool:
        """Then the inputs and the targets are each a OneHot."""
        return isinstance(self.inputs, OneHot)

    @property
    def sequence_count(self) -> int:
        return 1 + int(self.resets[1:].sum())

    @property
    def has_targets(self) -> bool:
        if self.is_text:
            return True
        return not np.isnan(self.targets[0]).all() or not np.isnan(self.targets).all()

    @cached_property
    def relative_frequencies(self) -> Floats | None:
        """Divided by their mean, which is over the sequences if there are any. None if alike."""
        if not np.ptp(self.frequencies):
            return None
        shares = self.frequencies / self.frequencies.max()  # so that no sum overflows
        if not self.resets.any():
            return shares / shares.mean()
        sequence = self.sequence_numbers
        return shares / (np.bincount(sequence, shares) / np.bincount(sequence)).mean()

    @property
    def sequence_numbers(self) -> Ints:
        """By pattern, from 0."""
        return np.cumsum(self.resets) - self.resets[0]

    @cached_property
    def digest(self) -> bytes:
        """Of all that training sees."""
        import hashlib

        arrays = (
            stored(self.inputs),
            np.nan_to_num(stored(self.targets), nan=np.inf),
            self.resets,
            self.frequencies,
        )
        names = repr([each[:2] for each in self.sets]).encode() if self.sets else b""
        digest = hashlib.sha256()
        for part in (*(array.ravel().data for array in arrays), names):  # with no copy of them
            digest.update(part)
        return digest.digest()

    def part(self, rows: Sequence[int] | Ints) -> "Patterns":
        """A sequence begins at the first of its patterns that is kept."""
        kept, names = np.asarray(rows, dtype=int), np.asarray(self.given_names, dtype=object)
        return replace(
            self,
            inputs=self.inputs[kept],
            targets=self.targets[kept],
            resets=np.diff(np.cumsum(self.resets)[kept], prepend=0) != 0,
            frequencies=self.frequencies[kept],
            given_names=names[kept].tolist() if len(names) else (),
            unused={heading: values[kept] for heading, values in self.unused.items()},
            numbers=kept if self.numbers is None else self.numbers[kept],
            sets=(),
        )

    @property
    def set_rows(self) -> dict[str, Ints]:
        ends = np.cumsum([each.size for each in self.sets], dtype=int)
        return {
            s.name: np.arange(end - s.size, end) for s, end in zip(self.sets, ends, strict=True)
        }

    def named(self, name: str) -> "Patterns":
        name = find_name("test set", name, self.set_rows)
        source = next(each.source for each in self.sets if each.name == name)
        return replace(self.part(self.set_rows[name]), source=source)

    def index(self, name: str) -> int:
        return self.names.index(find_name("pattern", name, dict.fromkeys(self.names)))


def make_patterns(
    inputs: Floats,
    targets: Floats,
    resets: Flags | None = None,
    frequencies: Floats | None = None,
    **details: Any,
) -> Patterns:
    resets = np.zeros(len(inputs), dtype=bool) if resets is None else resets
    frequencies = np.ones(len(inputs)) if frequencies is None else frequencies
    if not (np.isfinite(frequencies).all() and frequencies.min() >= 0 and frequencies.max() > 0):
        message = "frequencies must be 0 or more, and not all 0."
        raise PdpsimError(message, details.get("source"))
    return Patterns(inputs, targets, resets, frequencies, **details)


def joined(sets: Mapping[str, Patterns], has_context: bool) -> Patterns:
    """As one, in which each set still begins afresh."""
    parts = list(sets.values())
    resets = [part.resets.copy() for part in parts]
    for own in resets if has_context or any(each.any() for each in resets) else ():
        own[: 1 if has_context or own.any() else None] = True

    def stacked(side: str) -> Any:
        tables = [getattr(part, side) for part in parts]
        whole = np.concatenate([stored(table) for table in tables])
        return OneHot(whole, tables[0].units) if parts[0].is_text else whole

    shared = [heading for heading in parts[0].unused if all(heading in p.unused for p in parts)]
    unused = {
        heading: np.concatenate([part.unused[heading] for part in parts]) for heading in shared
    }
    names = np.repeat(np.array(list(sets), dtype=object), [len(part) for part in parts])
    return Patterns(
        stacked("inputs"),
        stacked("targets"),
        np.concatenate(resets),
        np.concatenate([part.frequencies for part in parts]),
        [name for part in parts for name in part.names],
        listed(dict.fromkeys(part.source for part in parts)),
        plan=parts[0].plan,
        unused=unused | {SET_COLUMN: names},
        sets=tuple(Named(name, len(part), part.source, part.path) for name, part in sets.items()),
    )


def no_targets(count: int, expected: Expected) -> Floats:
    return np.full((count, expected.outputs.size), np.nan)
