"""Which rows a net has been trained on, so that a later holdout can leave them alone.

A row is known by a 64-bit hash of its inputs and targets, and not by its place in a file.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pdpsim.base.array_types import Flags, Ints
from pdpsim.base.one_hot import stored
from pdpsim.data.patterns import Patterns
from pdpsim.engine import branch

Hashes = NDArray[np.uint64]

VALUES_AT_ONCE = 100_000
BEGINS_SEQUENCE = np.uint64(1)  # the lowest bit of a row's hash
STREAM_WINDOW = 64  # So many successive rows tell one place in a stream from another.


@dataclass(frozen=True, eq=False, repr=False)
class TrainedRows:
    """The sets of patterns that a net has been trained on.

    Most nets never need them, so the latest set is hashed only when it is asked for.
    """

    earlier: tuple[Hashes, ...] = ()  # for each set but the latest: the hashes of its rows
    latest: Patterns | None = None

    def plus(self, patterns: Patterns | None) -> "TrainedRows":
        """Return this record with one more set of patterns in it."""
        if patterns is None or patterns is self.latest:
            return self
        return TrainedRows(self.sets, patterns)

    @cached_property
    def sets(self) -> tuple[Hashes, ...]:
        """The hashes of each set's rows, in their order."""
        if self.latest is None:
            return self.earlier
        latest = row_hashes(self.latest)
        if any(np.array_equal(latest, each) for each in self.earlier):
            return self.earlier
        return (*self.earlier, latest)


NO_ROWS = TrainedRows()


def row_hashes(patterns: Patterns) -> Hashes:
    """Return a hash of each pattern's values. Its lowest bit is 1 where a sequence begins."""
    tables = [
        stored(each).reshape(len(patterns), -1) for each in (patterns.inputs, patterns.targets)
    ]
    columns = np.arange(sum(table.shape[1] for table in tables), dtype=np.uint64)
    hashes = np.empty(len(patterns), dtype=np.uint64)
    at_once = 1 + VALUES_AT_ONCE // len(columns)
    for first in range(0, len(patterns), at_once):
        rows = slice(first, first + at_once)
        values = np.hstack([table[rows] for table in tables], dtype=float)
        # NaN and 0 each have more than one pattern of bits. Adding 0.0 turns -0.0 into 0.0.
        bits = np.ascontiguousarray(np.where(np.isnan(values), np.inf, values + 0.0))
        hashes[rows] = branch(bits.view(np.uint64), columns).sum(axis=1)
    return (hashes & ~BEGINS_SEQUENCE) | patterns.resets.astype(np.uint64)


def trained_patterns(new: Hashes, old: Hashes, match_last: Flags) -> Flags:
    """Return, for each row of `new`, whether `old` has it. Sequences are disregarded."""
    return matched(new | BEGINS_SEQUENCE, old | BEGINS_SEQUENCE, match_last)


def trained_sequences(new: Hashes, old: Hashes, match_last: Flags) -> Flags:
    """Return, for each sequence of `new`, whether `old` has the whole of it."""
    return matched(sequence_hashes(new), sequence_hashes(old), match_last)


def trained_in_stream(new: Hashes, old: Hashes) -> Flags:
    """Return, for each row of the stream `new`, whether it ends a stretch that `old` has too."""
    new = new | BEGINS_SEQUENCE
    old = old | BEGINS_SEQUENCE
    window = 1
    if len(np.unique(old)) < len(old):  # Rows recur, so one alone does not say where it is.
        window = min(STREAM_WINDOW, len(old), len(new))
    ends = window_hashes(new, window)
    is_trained = matched(ends, window_hashes(old, window), np.zeros(len(ends), dtype=bool))
    return np.concatenate([np.zeros(window - 1, dtype=bool), is_trained])


def sequence_hashes(rows: Hashes) -> Hashes:
    """Return a hash of each sequence, which depends on its rows and on their order."""
    begins = (rows & BEGINS_SEQUENCE).astype(bool)
    begins[0] = True
    starts = np.flatnonzero(begins)
    steps = np.arange(len(rows)) - starts[np.cumsum(begins) - 1]  # within the sequence
    return np.add.reduceat(branch(rows | BEGINS_SEQUENCE, steps.astype(np.uint64)), starts)


def window_hashes(rows: Hashes, window: int) -> Hashes:
    """Return a hash for each stretch of `window` rows, in the order in which they end."""
    count = len(rows) - window + 1
    hashes = np.zeros(count, dtype=np.uint64)
    for step in range(window):
        hashes += branch(rows[step : step + count], step)
    return hashes


def matched(new: Hashes, old: Hashes, match_last: Flags) -> Flags:
    """Return, for each item of `new`, whether an item of `old` matches it.

    Each old item matches one new item, so a file may have a row twice and hold one of the two
    out. Among equal items, those in `match_last` are the last to be matched.
    """
    order: Ints = np.lexsort((match_last, new))
    ranked = new[order]
    equals_before = np.arange(len(new)) - np.searchsorted(ranked, ranked)
    old = np.sort(old)
    count_in_old = np.searchsorted(old, ranked, "right") - np.searchsorted(old, ranked)
    is_matched = np.empty(len(new), dtype=bool)
    is_matched[order] = equals_before < count_in_old
    return is_matched
