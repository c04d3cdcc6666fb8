"""tlearn's .data, .teach and .reset files."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Flags, Floats
from pdpsim.importers.tlearn_cf import number_list, spaced_words
from pdpsim.importers.tokens import Words

IGNORED = -9999


def read_top(words: Words, width: int) -> tuple[bool, int]:
    """Whether the rows are localist, and how many there are."""
    localist = words.peek() == "localist"
    words.expect("distributed", "localist")
    return localist, words.whole("the number of rows", 1, limits.PATTERN_CELLS // width)


def read_inputs(path: Path, size: int, notes: list[str]) -> Floats:
    words = spaced_words(path)
    localist, count = read_top(words, size)
    inputs = np.zeros((count, size))
    for row in inputs:
        if localist:
            row[
                [
                    number - 1
                    for number in number_list(words, "the inputs that are on", 0, size)
                    if number
                ]
            ] = 1
        else:
            row[:] = [words.number("an input") for _ in range(size)]
    if words:
        notes.append(
            f"{path.name} has more than the {count} patterns that it announces; as in tlearn, the"
            " rest are unused."
        )
    return inputs


def read_targets(path: Path, size: int, patterns: int, notes: list[str]) -> Floats:
    """Each row stays in force until the next takes effect. In the classic dialect it says when."""
    words = Words(path)
    localist, count = read_top(words, size)
    limits.check(patterns * size, limits.PATTERN_CELLS, "values", path)
    width, body = 1 if localist else size, words.text.split()[2:]
    stamps = body[:: width + 1][:count]
    rising = (
        all(map(str.isdecimal, stamps)) and sorted(set(stamps), key=lambda s: (len(s), s)) == stamps
    )
    stamped = len(body) == count * (width + 1) or (len(body) > count * (width + 1) and rising)
    rows, due = list[Any](), list[int]()
    for number in range(count):
        due.append(
            max(words.whole("a time stamp", 0, 2**53), due[-1] + 1 if due else 0)
            if stamped
            else number
        )
        if localist:
            rows.append(np.arange(1, size + 1) == words.whole("the output that is on", 1))
        else:
            rows.append(np.array([target(words) for _ in range(size)]))
    if words:
        notes.append(
            f"{path.name} has more than the {count} rows that it announces; the rest are unused."
        )
    if not stamped and count < patterns:
        notes.append(
            f"{path.name} has {count} rows for {patterns} patterns; as in tlearn, the last stays"
            " in force."
        )
    table = np.vstack([np.full(size, np.nan), *rows])
    return table[np.searchsorted(due, np.arange(patterns), side="right")]


def target(words: Words) -> float:
    if words.peek().startswith("*"):
        words.take("*")
        return math.nan
    value = words.number("a target")
    return math.nan if value == IGNORED else value


def read_resets(path: Path, patterns: int) -> Flags:
    words = Words(path)
    count = words.whole("the number of resets", 0, limits.PATTERN_CELLS)
    return np.isin(
        np.arange(patterns), [words.whole("a pattern's index", 0, 2**53) for _ in range(count)]
    )
