"""Holding out a share of the patterns, or a fold of them, to be tested but not trained on."""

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
from pdpsim.spec.schema import Fold, read_fold

HOLDOUT_EPOCH = -(2**40)  # a stream of draws that training and testing never use


class Holdout(NamedTuple):
    """A request to hold out some of the patterns."""

    part: float | str  # a share, or a fold such as "fold 2 of 5"
    seed: int
    where: str  # the place where the part was given, for errors
    trained_rows: TrainedRows = NO_ROWS  # these cannot be held out
    held_out_before: Patterns | None = None  # if the draw must be made again, these go first


def split(patterns: Patterns, holdout: Holdout, has_context: bool) -> tuple[Patterns, Patterns]:
    """Return the training patterns and the held-out ones, each in the file's order.

    A sequence is held out whole. For a net with context, patterns with no sequences are one stream,
    and its end is held out. A fold of a stream is one stretch of it.
    """
    has_sequences = patterns.sequence_count > 1
    # A group is what is held out whole: a sequence, or else a single pattern.
    group = patterns.sequence_numbers if has_sequences else np.arange(len(patterns))
    is_stream = has_context and not has_sequences
    if isinstance(holdout.part, str):
        is_held_out = groups_in_fold(patterns, group, read_fold(holdout.part), holdout, is_stream)
    else:
        is_held_out = groups_in_share(patterns, group, holdout.part, holdout, is_stream)
    by_pattern = is_held_out[group]
    held_out = replace(patterns.part(np.flatnonzero(by_pattern)), notes=(), target_columns="")
    return patterns.part(np.flatnonzero(~by_pattern)), held_out


def group_noun(patterns: Patterns) -> str:
    """Return the word for what is held out whole."""
    return "sequence" if patterns.sequence_count > 1 else "pattern"


def groups_in_share(
    patterns: Patterns, group: Ints, share: float, holdout: Holdout, is_stream: bool
) -> Flags:
    """Return, for each group, whether it is among the share that is held out."""
    count = int(group[-1]) + 1
    noun = group_noun(patterns)
    wanted = int(share * count + 0.5)
    if not 0 < wanted < count:
        left = "none to train on" if wanted else "none held out"
        raise PdpsimError(
            f"a holdout of {share:g} of {counted(count, noun)} leaves {left}. Give another"
            " share, or more patterns.",
            holdout.where,
        )
    if is_stream:
        is_held_out = untrained_end(patterns, wanted, holdout.trained_rows)
    else:
        is_held_out = untrained_draw(patterns, group, wanted, holdout)
    check_some_held_out(is_held_out, holdout)
    if is_held_out.sum() < wanted:
        notice(
            f"The holdout is {counted(int(is_held_out.sum()), noun)}, and not {wanted:,}, as the"
            " net has been trained on the others."
        )
    return is_held_out


def groups_in_fold(
    patterns: Patterns, group: Ints, fold: Fold, holdout: Holdout, is_stream: bool
) -> Flags:
    """Return, for each group, whether it is in a fold. No group that was trained on is."""
    count = int(group[-1]) + 1
    if fold.total > count:
        remedy = f"Give {count:,} folds or fewer." if count > 1 else "Give more patterns."
        groups = counted(count, group_noun(patterns))
        raise PdpsimError(f"{groups} cannot fill {fold.total:,} folds. {remedy}", holdout.where)
    if is_stream:
        is_held_out = untrained_stretch(patterns, fold, holdout.trained_rows)
    else:
        is_held_out = untrained_fold(patterns, group, fold, holdout)
    check_some_held_out(is_held_out, holdout)
    return is_held_out


def check_some_held_out(is_held_out: Flags, holdout: Holdout) -> None:
    """Refuse a holdout that is empty, as it is if the net has been trained on every row."""
    if not is_held_out.any():
        raise PdpsimError(
            "the net has been trained on all these patterns, so none can now be held out. Train"
            " its spec afresh, with the holdout from the first phase.",
            holdout.where,
        )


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


def untrained_stretch(stream: Patterns, fold: Fold, trained_rows: TrainedRows) -> Flags:
    """Return, for each pattern of a stream, whether it is in a fold and was never trained on."""
    is_held_out = np.arange(len(stream)) * fold.total // len(stream) == fold.number - 1
    for old in trained_rows.sets:
        rows = row_hashes(stream)
        # An earlier phase that had this same stream was trained on all but this stretch.
        if not np.array_equal(old, row_hashes(stream.part(np.flatnonzero(~is_held_out)))):
            is_held_out &= ~trained_in_stream(rows, old)
    return is_held_out


def untrained_fold(patterns: Patterns, group: Ints, fold: Fold, holdout: Holdout) -> Flags:
    """Return, for each group, whether it is in a fold.

    After earlier training, the fold keeps the groups that it had, and only new ones are dealt.
    """
    classes = group_classes(patterns, group)
    first_deal = deal_by_class(classes, fold, holdout.seed)
    if not holdout.trained_rows.sets:
        return first_deal
    is_trained = trained_groups(patterns, holdout.trained_rows, first_deal)
    if np.array_equal(first_deal, ~is_trained):  # an earlier phase had these same patterns
        return first_deal
    is_held_out = held_out_before(patterns, holdout, is_trained) & ~is_trained
    is_new = ~is_trained & ~is_held_out
    is_held_out[is_new] = deal_by_class(classes[is_new], fold, holdout.seed)
    return is_held_out


def untrained_draw(patterns: Patterns, group: Ints, wanted: int, holdout: Holdout) -> Flags:
    """Return, for each group, whether it is held out, by a draw among those never trained on.

    `group` has the number of each pattern's group, which is its sequence, or else just itself.
    """
    classes = group_classes(patterns, group)
    first_draw = draw_by_class(classes, wanted, holdout.seed)
    if not holdout.trained_rows.sets:
        return first_draw
    is_trained = trained_groups(patterns, holdout.trained_rows, first_draw)
    if not (first_draw & is_trained).any():
        return first_draw
    # Draw again among the untrained groups, starting with those that were held out before.
    was_held_out = held_out_before(patterns, holdout, is_trained)
    is_held_out = np.zeros_like(first_draw)
    for is_candidate in (was_held_out & ~is_trained, ~was_held_out & ~is_trained):
        if is_candidate.any():
            lacking = wanted - int(is_held_out.sum())
            is_held_out[is_candidate] = draw_by_class(classes[is_candidate], lacking, holdout.seed)
    return is_held_out


def trained_groups(patterns: Patterns, trained_rows: TrainedRows, is_spared: Flags) -> Flags:
    """Return, for each group, whether it was trained on. Of equal groups, the spared count last."""
    find = trained_sequences if patterns.sequence_count > 1 else trained_patterns
    rows = row_hashes(patterns)
    return np.any([find(rows, old, is_spared) for old in trained_rows.sets], axis=0)


def held_out_before(patterns: Patterns, holdout: Holdout, is_trained: Flags) -> Flags:
    """Return, for each group, whether the net had it among its last held-out patterns."""
    if not holdout.held_out_before:
        return np.zeros_like(is_trained)
    find = trained_sequences if patterns.sequence_count > 1 else trained_patterns
    return find(row_hashes(patterns), row_hashes(holdout.held_out_before), is_trained)


def group_classes(patterns: Patterns, group: Ints) -> Ints:
    """Return each group's class, which is that of its last pattern. Sentences are of one class."""
    lasts = np.flatnonzero(np.diff(group, append=group[-1] + 1))
    if patterns.is_sentences:
        return np.zeros_like(lasts)
    return class_numbers(patterns.targets[lasts])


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


def random_draws(count: int, seed: int) -> Floats:
    """Return a number from 0 to 1 for each of so many items, by which they are put in order."""
    return uniform(epoch_key(seed, HOLDOUT_EPOCH), np.arange(count, dtype=np.uint64))


def deal_by_class(classes: Ints, fold: Fold, seed: int) -> Flags:
    """Deal items to the folds like cards, a class at a time, and return which of them a fold gets.

    So the folds differ in size by one item at most, and so do their shares of each class.
    """
    order = np.lexsort((random_draws(len(classes), seed), classes))
    is_chosen = np.zeros(len(classes), dtype=bool)
    is_chosen[order[fold.number - 1 :: fold.total]] = True
    return is_chosen


def draw_by_class(classes: Ints, wanted: int, seed: int) -> Flags:
    """Choose `wanted` items at random, given the class of each, and return which are chosen.

    Each class gives its share. No class gives its last item while another has more than one left.
    """
    count = len(classes)
    draws = random_draws(count, seed)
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
