"""Setting a share of the patterns aside, to test on."""

from dataclasses import replace

import numpy as np

from pdpsim.array_types import Flags, Floats, Ints
from pdpsim.data.patterns import Patterns
from pdpsim.engine import epoch_key, uniform
from pdpsim.errors import PdpsimError, counted

HOLDOUT_EPOCH = -(2**40)  # a stream of draws that training and testing never use


def split(
    patterns: Patterns, share: float, seed: int, is_stream: bool, where: str
) -> tuple[Patterns, Patterns]:
    """The training patterns and the held-out ones, each in the file's order.

    Sequences go whole. A net with context and no sequences has one stream, and loses its end.
    """
    sequence = patterns.sequence_numbers
    has_sequences = bool(sequence[-1])
    group = sequence if has_sequences else np.arange(len(patterns))
    count = int(group[-1]) + 1
    wanted = int(share * count + 0.5)
    if not 0 < wanted < count:
        whole = counted(count, "sequence" if has_sequences else "pattern")
        left = "none to train on" if wanted else "none held out"
        remedy = "Give another share, or more patterns."
        raise PdpsimError(f"a holdout of {share:g} of {whole} leaves {left}. {remedy}", where)
    if is_stream and not has_sequences:
        held = group >= count - wanted
    else:
        lasts = np.flatnonzero(np.diff(group, append=count))
        classes = 0 * lasts if patterns.is_text else class_numbers(patterns.targets[lasts])
        held = drawn(classes, wanted, seed)[group]
    held_out = replace(patterns.part(np.flatnonzero(held)), notes=(), target_columns="")
    return patterns.part(np.flatnonzero(~held)), held_out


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
