"""Holding out a share of the patterns, to be tested but not trained on."""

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
    """A request to hold out a share of the patterns."""

    share: float
    seed: int
    where: str  # the place where the share was given, for errors
    trained_rows: TrainedRows = NO_ROWS  # these cannot be held out
    held_out_before: Patterns | None = None  # if the draw must be made again, these go first


def split(patterns: Patterns, holdout: Holdout, has_context: bool) -> tuple[Patterns, Patterns]:
    """Return the training patterns and the held-out ones, each in the file's order.

    A sequence is held out whole. For a net with context, patterns with no sequences are one stream,
    and its end is held out.
    """
    has_sequences = patterns.sequence_count > 1
    # A group is what is held out whole: a sequence, or else a single pattern.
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
        is_held_out = untrained_end(patterns, wanted, holdout.trained_rows)
    else:
        is_held_out = untrained_draw(patterns, group, wanted, holdout)
    if not is_held_out.any():
        raise PdpsimError(
            "the net has been trained on all these patterns, so none can now be held out. Train"
            " its spec afresh, with the holdout from the first phase.",
            holdout.where,
        )
    if is_held_out.sum() < wanted:
        notice(
            f"The holdout is {counted(int(is_held_out.sum()), noun)}, and not {wanted:,}, as the"
            " net has been trained on the others."
        )
    by_pattern = is_held_out[group]
    held_out = replace(patterns.part(np.flatnonzero(by_pattern)), notes=(), target_columns="")
    return patterns.part(np.flatnonzero(~by_pattern)), held_out


def untrained_end(stream: Patterns, wanted: int, trained_rows: TrainedRows) -> Flags:
    """Return, for each pattern of a stream, whether it is held out.

    The last `wanted` are, or as many of them as come after everything that was trained on.
    """
    first = len(stream) - wanted
    if trained_rows.sets:
        rows = row_hashes(stream)
        is_trained = np.any([trained_in_stream(rows, old) for old in trained_rows.sets], axis=0)
        last_trained = int(np.flatnonzero(is_trained).max(initial=-1))
        first = max(first, last_trained + 1)
    return np.arange(len(stream)) >= first


def untrained_draw(patterns: Patterns, group: Ints, wanted: int, holdout: Holdout) -> Flags:
    """Return, for each group, whether it is held out, by a draw among those never trained on.

    `group` has the number of each pattern's group, which is its sequence, or else just itself.
    """
    # A sequence's class is that of its last pattern. Sentences are all of one class.
    lasts = np.flatnonzero(np.diff(group, append=group[-1] + 1))
    classes = (
        np.zeros_like(lasts) if patterns.is_sentences else class_numbers(patterns.targets[lasts])
    )
    first_draw = draw_by_class(classes, wanted, holdout.seed)
    trained_sets = holdout.trained_rows.sets
    if not trained_sets:
        return first_draw
    find = trained_sequences if patterns.sequence_count > 1 else trained_patterns
    rows = row_hashes(patterns)
    is_trained = np.any([find(rows, old, first_draw) for old in trained_sets], axis=0)
    if not (first_draw & is_trained).any():
        return first_draw
    # Draw again among the untrained groups, starting with those that were held out before.
    was_held_out = np.zeros_like(first_draw)
    if holdout.held_out_before:
        was_held_out = find(rows, row_hashes(holdout.held_out_before), is_trained)
    is_held_out = np.zeros_like(first_draw)
    for is_candidate in (was_held_out & ~is_trained, ~was_held_out & ~is_trained):
        if is_candidate.any():
            lacking = wanted - int(is_held_out.sum())
            is_held_out[is_candidate] = draw_by_class(classes[is_candidate], lacking, holdout.seed)
    return is_held_out


def class_numbers(targets: Floats) -> Ints:
    """Return the number of each pattern's class, in the order in which the classes first appear.

    Patterns with the same targets are a class. If targets seldom recur, all are of one class.
    """
    # Irrational weights turn each row of targets into one number, which no other row is likely to
    # share. That is quicker than comparing rows.
    weights = np.sqrt(np.pi + np.arange(targets.shape[1]))
    key = np.nan_to_num(targets, nan=-np.e) @ weights
    _, first_rows, classes = np.unique(key.round(9), return_index=True, return_inverse=True)
    if 2 * len(first_rows) > len(targets):
        return np.zeros(len(targets), dtype=int)
    rank_of_appearance = np.argsort(np.argsort(first_rows))
    return rank_of_appearance[classes]


def draw_by_class(classes: Ints, wanted: int, seed: int) -> Flags:
    """Choose `wanted` items at random, given the class of each, and return which are chosen.

    Each class gives its share. No class gives its last item while another has more than one left.
    """
    count = len(classes)
    draws = uniform(epoch_key(seed, HOLDOUT_EPOCH), np.arange(count, dtype=np.uint64))
    sizes = np.bincount(classes)
    order = np.lexsort((draws, classes))  # by class, and at random within each
    class_starts = np.cumsum(sizes) - sizes
    rank = np.empty(count)  # of each item within its class
    rank[order] = np.arange(count) - class_starts[classes[order]]
    # Each class spreads its items' turns evenly from 0 to 1, but its last item's comes after 1.
    turn = (rank + 0.5) / sizes[classes]
    turn[rank == sizes[classes] - 1] += 1
    is_chosen = np.zeros(count, dtype=bool)
    is_chosen[np.lexsort((draws, turn))[:wanted]] = True
    return is_chosen
