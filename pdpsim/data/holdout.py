"""Setting a share of the patterns aside, to test on."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.base.errors import PdpsimError, counted, notice
from pdpsim.data.patterns import Patterns
from pdpsim.data.trained_rows import (
    NO_ROWS,
    TrainedRows,
    row_hashes,
    trained_in_stream,
    trained_patterns,
    trained_sequences,
)
from pdpsim.engine import epoch_key, uniform

HOLDOUT_EPOCH = -(2**40)  # a stream of draws that training and testing never use


class Holdout(NamedTuple):
    """What a split is asked to do."""

    share: float
    seed: int
    where: str  # the place where the share was given, for errors
    trained_rows: TrainedRows = NO_ROWS  # these cannot be held out
    held_before: Patterns | None = None  # if the rest must be chosen again, these are taken first


def split(patterns: Patterns, holdout: Holdout, has_context: bool) -> tuple[Patterns, Patterns]:
    """The training patterns and the held-out ones, each in the file's order.

    Sequences go whole. A net with context and no sequences has one stream, and loses its end.
    """
    has_sequences = patterns.sequence_count > 1
    group = patterns.sequence_numbers if has_sequences else np.arange(len(patterns))
    count = int(group[-1]) + 1
    noun = "sequence" if has_sequences else "pattern"
    wanted = int(holdout.share * count + 0.5)
    if not 0 < wanted < count:
        left = "none to train on" if wanted else "none held out"
        raise PdpsimError(
            f"a holdout of {holdout.share:g} of {counted(count, noun)} leaves {left}. Give another"
            " share, or more patterns.",
            holdout.where,
        )
    if has_context and not has_sequences:
        is_held = untrained_end(patterns, wanted, holdout.trained_rows)
    else:
        is_held = untrained_draw(patterns, group, wanted, holdout)
    if not is_held.any():
        raise PdpsimError(
            "the net has been trained on all these patterns, so none can now be held out. Train"
            " its spec afresh, with the holdout from the first phase.",
            holdout.where,
        )
    if is_held.sum() < wanted:
        notice(
            f"The holdout is {counted(int(is_held.sum()), noun)}, and not {wanted:,}, as the net"
            " has been trained on the others."
        )
    is_held = is_held[group]
    held_out = replace(patterns.part(np.flatnonzero(is_held)), notes=(), target_columns="")
    return patterns.part(np.flatnonzero(~is_held)), held_out


def untrained_end(stream: Patterns, wanted: int, trained_rows: TrainedRows) -> Flags:
    """By pattern: the last `wanted` of a stream, or as many as follow all that was trained on."""
    first = len(stream) - wanted
    if trained_rows.sets:
        rows = row_hashes(stream)
        is_trained = np.any([trained_in_stream(rows, old) for old in trained_rows.sets], axis=0)
        first = max(first, int(np.flatnonzero(is_trained).max(initial=-1)) + 1)
    return np.arange(len(stream)) >= first


def untrained_draw(patterns: Patterns, group: Ints, wanted: int, holdout: Holdout) -> Flags:
    """By pattern, or by sequence if there are any: a draw of those that were never trained on."""
    lasts = np.flatnonzero(np.diff(group, append=group[-1] + 1))
    classes = np.zeros_like(lasts) if patterns.is_text else class_numbers(patterns.targets[lasts])
    is_held = drawn(classes, wanted, holdout.seed)
    if not (trained_sets := holdout.trained_rows.sets):
        return is_held
    find = trained_sequences if patterns.sequence_count > 1 else trained_patterns
    rows = row_hashes(patterns)
    is_trained = np.any([find(rows, old, is_held) for old in trained_sets], axis=0)
    if not (is_held & is_trained).any():
        return is_held
    was_held = np.zeros_like(is_held)
    if holdout.held_before:
        was_held = find(rows, row_hashes(holdout.held_before), is_trained)
    is_held = np.zeros_like(is_held)
    for is_candidate in (was_held & ~is_trained, ~was_held & ~is_trained):
        if is_candidate.any():
            lacking = wanted - int(is_held.sum())
            is_held[is_candidate] = drawn(classes[is_candidate], lacking, holdout.seed)
    return is_held


def class_numbers(targets: Floats) -> Ints:
    """Patterns with the same targets are a class. If targets seldom recur, all are one."""
    key = np.nan_to_num(targets, nan=-np.e) @ np.sqrt(np.pi + np.arange(targets.shape[1]))
    _, firsts, classes = np.unique(key.round(9), return_index=True, return_inverse=True)
    if 2 * len(firsts) > len(targets):
        return np.zeros(len(targets), dtype=int)
    return np.argsort(np.argsort(firsts))[classes]  # numbered as they first appear


def drawn(classes: Ints, wanted: int, seed: int) -> Flags:
    """So many at random, each class giving its share; but none gives its last, if another can."""
    draws = uniform(epoch_key(seed, HOLDOUT_EPOCH), np.arange(len(classes), dtype=np.uint64))
    order, sizes = np.lexsort((draws, classes)), np.bincount(classes)
    rank = np.empty(len(classes))  # within its class, in the order drawn
    rank[order] = np.arange(len(classes)) - (np.cumsum(sizes) - sizes)[classes[order]]
    turn = (rank + 0.5) / sizes[classes] + (rank == sizes[classes] - 1)
    held = np.zeros(len(classes), dtype=bool)
    held[np.lexsort((draws, turn))[:wanted]] = True
    return held
