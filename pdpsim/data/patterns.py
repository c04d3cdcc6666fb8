"""A set of patterns, with the values of the file that it came from, before any scaling."""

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
from pdpsim.data.coding import Coding, Expected

SET_COLUMN = "set"  # the heading under which joined patterns keep the name of their set


class NamedSet(NamedTuple):
    """One of several named sets that have been joined, one after another, into one `Patterns`."""

    name: str
    size: int  # its number of patterns
    source: str
    path: Path | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Patterns(Shown):
    """A set of patterns: their inputs and targets, and how they were read."""

    inputs: Floats  # (pattern, input unit)
    targets: Floats  # (pattern, output unit); NaN is ignored
    resets: Flags  # by pattern: a sequence begins here
    frequencies: Floats  # by pattern
    given_names: Sequence[str] = ()  # by pattern, if the file has any names
    source: str = "arrays"  # what messages call the set
    path: Path | None = None
    notes: tuple[str, ...] = ()  # choices made in reading, for the settings line
    coding: Coding = Coding()  # the coding by which a table was read
    target_columns: str = ""  # a table's target columns in words, such as "column species"
    unused: Mapping[str, Any] = field(default_factory=dict)  # a table's other columns, to group by
    numbers: Ints | None = None  # each pattern's number in its file, from 0, if some are left out
    dropped: int = 0  # how many rows of the file were left out for their missing values
    sets: tuple[NamedSet, ...] = ()  # if several were joined to make this one

    def __len__(self) -> int:
        return len(self.inputs)

    def name(self, index: int) -> str:
        """Return a pattern's own name, or else one such as p7, from its number in its file."""
        given = self.given_names[index].strip() if len(self.given_names) else ""
        if given:
            return given
        number = index if self.numbers is None else self.numbers[index]
        return f"p{number + 1}"

    @property
    def names(self) -> list[str]:
        """The name of every pattern, as `name` gives it."""
        numbers = range(1, len(self) + 1) if self.numbers is None else (self.numbers + 1).tolist()
        if not len(self.given_names):
            return [f"p{number}" for number in numbers]
        pairs = zip(self.given_names, numbers, strict=True)
        return [given.strip() or f"p{number}" for given, number in pairs]

    @property
    def is_sentences(self) -> bool:
        """True for sentences, whose inputs and targets are each a OneHot."""
        return isinstance(self.inputs, OneHot)

    @property
    def sequence_count(self) -> int:
        return 1 + int(self.resets[1:].sum())

    @property
    def has_targets(self) -> bool:
        """True if any pattern has a target that is not ignored."""
        if self.is_sentences:
            return True
        # The first pattern usually gives the answer, and saves a look at them all.
        return not np.isnan(self.targets[0]).all() or not np.isnan(self.targets).all()

    @cached_property
    def relative_frequencies(self) -> Floats | None:
        """Each pattern's frequency divided by the mean frequency, or None if all are equal.

        If there are sequences, each counts once in that mean, however long it is.
        """
        if not np.ptp(self.frequencies):
            return None
        shares = self.frequencies / self.frequencies.max()  # so that no sum overflows
        if not self.resets.any():
            return shares / shares.mean()
        sequence = self.sequence_numbers
        sequence_means = np.bincount(sequence, shares) / np.bincount(sequence)
        return shares / sequence_means.mean()

    @property
    def sequence_numbers(self) -> Ints:
        """The number of each pattern's sequence, from 0."""
        begun = np.cumsum(self.resets)
        return begun - begun[0]

    @cached_property
    def digest(self) -> bytes:
        """A hash of everything about these patterns that training sees."""
        import hashlib

        arrays = (
            stored(self.inputs),
            np.nan_to_num(stored(self.targets), nan=np.inf),
            self.resets,
            self.frequencies,
        )
        digest = hashlib.sha256()
        for array in arrays:
            digest.update(array.ravel().data)  # This makes no copy of the array.
        if self.sets:
            digest.update(repr([(each.name, each.size) for each in self.sets]).encode())
        return digest.digest()

    def part(self, rows: Sequence[int] | Ints) -> "Patterns":
        """Return only the patterns at these rows. A sequence begins at the first that it keeps."""
        kept = np.asarray(rows, dtype=int)
        names = np.asarray(self.given_names, dtype=object)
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
        """The rows that each of the joined sets has, by the set's name."""
        rows = {}
        start = 0
        for each in self.sets:
            rows[each.name] = np.arange(start, start + each.size)
            start += each.size
        return rows

    def named(self, name: str) -> "Patterns":
        """Return one of the sets that were joined to make these patterns."""
        name = find_name("test set", name, self.set_rows)
        source = next(each.source for each in self.sets if each.name == name)
        return replace(self.part(self.set_rows[name]), source=source)

    def index(self, name: str) -> int:
        """Return the row of the first pattern with this name."""
        return self.names.index(find_name("pattern", name, dict.fromkeys(self.names)))


def make_patterns(
    inputs: Floats,
    targets: Floats,
    resets: Flags | None = None,
    frequencies: Floats | None = None,
    **details: Any,
) -> Patterns:
    """Make patterns, and check their frequencies. `details` are further fields of `Patterns`.

    By default there are no sequences, and every frequency is 1.
    """
    resets = np.zeros(len(inputs), dtype=bool) if resets is None else resets
    frequencies = np.ones(len(inputs)) if frequencies is None else frequencies
    if not (np.isfinite(frequencies).all() and frequencies.min() >= 0 and frequencies.max() > 0):
        message = "frequencies must be 0 or more, and not all 0."
        raise PdpsimError(message, details.get("source"))
    return Patterns(inputs, targets, resets, frequencies, **details)


def joined(sets: Mapping[str, Patterns], has_context: bool) -> Patterns:
    """Join named sets of patterns into one, in which each set still begins afresh."""
    parts = list(sets.values())

    def stacked(tables: list[Any]) -> Any:
        whole = np.concatenate([stored(table) for table in tables])
        return OneHot(whole, tables[0].units) if parts[0].is_sentences else whole

    unused = {}
    for heading in parts[0].unused:
        if all(heading in part.unused for part in parts):
            unused[heading] = np.concatenate([part.unused[heading] for part in parts])
    set_names = np.array(list(sets), dtype=object)
    unused[SET_COLUMN] = np.repeat(set_names, [len(part) for part in parts])
    return Patterns(
        inputs=stacked([part.inputs for part in parts]),
        targets=stacked([part.targets for part in parts]),
        resets=joined_resets(parts, has_context),
        frequencies=np.concatenate([part.frequencies for part in parts]),
        given_names=[name for part in parts for name in part.names],
        source=listed(dict.fromkeys(part.source for part in parts)),
        notes=tuple(f"{name}: {note}" for name, part in sets.items() for note in part.notes),
        coding=parts[0].coding,
        unused=unused,
        sets=tuple(
            NamedSet(name, len(part), part.source, part.path) for name, part in sets.items()
        ),
    )


def joined_resets(parts: list[Patterns], has_context: bool) -> Flags:
    """Return where sequences begin in sets that are joined, so that none runs on into the next."""
    resets = [part.resets.copy() for part in parts]
    any_has_sequences = any(own.any() for own in resets)
    for own in resets:
        if has_context or own.any():
            own[:1] = True
        elif any_has_sequences:
            own[:] = True  # Each pattern of this set stood alone, and must still do so.
    return np.concatenate(resets)


def no_targets(count: int, expected: Expected) -> Floats:
    """Return targets for `count` patterns that are all ignored (NaN)."""
    return np.full((count, expected.outputs.size), np.nan)
