"""Reading tlearn's inputs (.data), targets (.teach) and starts of sequences (.reset).

A *distributed* row has a value for every unit. A *localist* row names the units that are on.
"""

import math
from pathlib import Path
from typing import Any

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Flags, Floats
from pdpsim.importers.tlearn_cf import read_list, spaced_words
from pdpsim.importers.tokens import Words

IGNORED_TARGET = -9999
HEADER_WORDS = 2
MOST_INDEX = 2**53  # up to here, a float holds every whole number


def read_header(words: Words, width: int) -> tuple[bool, int]:
    """Read the top of a file. Return whether its rows are localist, and how many there are."""
    is_localist = words.peek() == "localist"
    words.expect("distributed", "localist")
    return is_localist, words.whole("the number of rows", 1, limits.PATTERN_VALUES // width)


def read_inputs(path: Path, size: int, notes: list[str]) -> Floats:
    """Return the inputs of a .data file, shaped (pattern, input unit)."""
    words = spaced_words(path)
    is_localist, count = read_header(words, size)
    inputs = np.zeros((count, size))
    for row in inputs:
        if is_localist:
            numbers = read_list(words, "the inputs that are on", 0, size)
            columns = [number - 1 for number in numbers if number != 0]  # 0 turns no input on
            row[columns] = 1
        else:
            row[:] = [words.number("an input") for _ in range(size)]
    if words:
        notes.append(
            f"{path.name} has more than the {count} patterns that it announces; as in tlearn, the"
            " rest are unused."
        )
    return inputs


def read_targets(path: Path, size: int, patterns: int, notes: list[str]) -> Floats:
    """Return the targets of a .teach file, shaped (pattern, output unit). NaN is ignored.

    Each row stays in force until the next takes effect. In the classic dialect, a row begins with
    a time stamp, which is the index of the pattern at which it does so.
    """
    words = Words(path)
    is_localist, count = read_header(words, size)
    limits.check(patterns * size, limits.PATTERN_VALUES, "values", path)
    is_stamped = has_time_stamps(words, count, 1 if is_localist else size)
    rows: list[Any] = []
    starts: list[int] = []  # by row: the pattern at which it takes effect
    for _ in range(count):
        start = starts[-1] + 1 if starts else 0
        if is_stamped:
            start = max(start, words.whole("a time stamp", 0, MOST_INDEX))
        starts.append(start)
        if is_localist:
            rows.append(np.arange(1, size + 1) == words.whole("the output that is on", 1))
        else:
            rows.append(np.array([read_target(words) for _ in range(size)]))
    if words:
        notes.append(
            f"{path.name} has more than the {count} rows that it announces; the rest are unused."
        )
    if not is_stamped and count < patterns:
        notes.append(
            f"{path.name} has {count} rows for {patterns} patterns; as in tlearn, the last stays"
            " in force."
        )
    # The extra first row is for the patterns that come before any row takes effect.
    table = np.vstack([np.full(size, np.nan), *rows])
    return table[np.searchsorted(starts, np.arange(patterns), side="right")]


def has_time_stamps(words: Words, count: int, width: int) -> bool:
    """True if each of a .teach file's `count` rows has a time stamp before its `width` words.

    The file does not say. It is taken to have them if it has just enough words for that; or if it
    has more, and rising whole numbers are where the stamps would be.
    """
    body = words.text.split()[HEADER_WORDS:]
    needed = count * (width + 1)
    if len(body) <= needed:
        return len(body) == needed
    stamps = body[: needed : width + 1]
    if not all(stamp.isdecimal() for stamp in stamps):
        return False
    return stamps == sorted(set(stamps), key=lambda stamp: (len(stamp), stamp))


def read_target(words: Words) -> float:
    """Read one target. It is NaN if the file marks it as one to ignore."""
    if words.peek().startswith("*"):
        words.take("*")
        return math.nan
    value = words.number("a target")
    return math.nan if value == IGNORED_TARGET else value


def read_resets(path: Path, patterns: int) -> Flags:
    """Return a flag for each pattern, which is set if the .reset file begins a sequence there."""
    words = Words(path)
    count = words.whole("the number of resets", 0, limits.PATTERN_VALUES)
    indices = [words.whole("a pattern's index", 0, MOST_INDEX) for _ in range(count)]
    return np.isin(np.arange(patterns), indices)
