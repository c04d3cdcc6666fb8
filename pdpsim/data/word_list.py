"""Reading a list of words, each with its level: 0 for the commonest, and lower for rarer ones."""

import math
import re
from collections.abc import Mapping
from typing import Any

from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, counted, listed, notice, quoted
from pdpsim.data.font import FEATURES, LETTERS
from pdpsim.data.tables.marks import amounts_in
from pdpsim.data.tables.table import Column, Table
from pdpsim.data.things import any_table

LOWEST_LEVEL = -0.93  # that of the rarest word, if frequencies are given
USUAL_LENGTH = 4
WORD_HEADINGS = ("word", "words")
FREQUENCY_HEADINGS = ("frequency", "freq", "count")


def read_word_list(given: Any, length: int | None) -> tuple[dict[str, float], str]:
    """Return the level of each word in a file or a DataFrame, and the table's own name."""
    table = any_table(given, "--list")
    word_column = column_among(table, WORD_HEADINGS)
    if word_column is None:
        fault = "a word list needs a header, with the column `word`, and `level` or `frequency`."
        raise PdpsimError(fault, table.source)
    words = [cell.strip().lower() for cell in word_column.cells]
    rows = usable_rows(words, length, table.source)
    level_column = column_among(table, ("level",))
    frequency_column = column_among(table, FREQUENCY_HEADINGS)
    if level_column:
        levels: dict[str, float] = {}
        for row, level in numbers_in(table, level_column, rows).items():
            add_level(levels, words[row], level, table.where(row))
    elif frequency_column:
        frequencies = dict.fromkeys((words[row] for row in rows), 0.0)
        for row, frequency in numbers_in(table, frequency_column, rows).items():
            if frequency < 0:
                remedy = "If these are levels, head the column `level`."
                raise PdpsimError(f"a frequency cannot be below 0. {remedy}", table.where(row))
            frequencies[words[row]] += frequency  # A count may list Will and will apart.
        levels = levels_from(frequencies)
    else:
        notice(f"{table.source} has no column `level` or `frequency`, so every word has level 0.")
        levels = dict.fromkeys((words[row] for row in rows), 0.0)
    check_word_count(levels, table.source)
    return levels, table.source


def column_among(table: Table, headings: tuple[str, ...]) -> Column | None:
    """Return the first column that has one of these headings, or None."""
    return next((column for column in table.columns if column.key in headings), None)


def usable_rows(words: list[str], length: int | None, source: str) -> list[int]:
    """Return the rows of the words that the net can hold, and say which others are left out.

    All must have one length. Unless it is given, it is the one that they all have, or else 4.
    """
    lengths = {len(word) for word in words if is_spelt_in_font(word)}
    if length is None:
        length = lengths.pop() if len(lengths) == 1 else USUAL_LENGTH
    limits.check(length, limits.WORD_LETTERS, "letters in a word", source)
    is_usable = [len(word) == length and is_spelt_in_font(word) for word in words]
    suitable = f"{counted(length, 'letter')} from a to z"
    if not any(is_usable):
        raise PdpsimError(f"no word has {suitable}. Give their length with --size.", source)
    left_out = [word for word, usable in zip(words, is_usable, strict=True) if word and not usable]
    if left_out:
        notice(f"Left out, as they are not {suitable}: {listed(map(quoted, left_out), most=4)}.")
    return [row for row, usable in enumerate(is_usable) if usable]


def is_spelt_in_font(word: str) -> bool:
    return bool(re.fullmatch("[a-z]+", word))


def numbers_in(table: Table, column: Column, rows: list[int]) -> dict[int, float]:
    """Return the number that a column has in each of these rows. Refuse a cell that has none."""
    amounts = amounts_in(table, column).tolist()
    for row in rows:
        if not math.isfinite(amounts[row]):
            cell = quoted(column.cells[row].strip())
            fault = f"the {column.heading} must be a number, not {cell}."
            raise PdpsimError(f"{fault} Mend it, or remove the row.", table.where(row))
    return {row: amounts[row] for row in rows}


def add_level(levels: dict[str, float], word: str, level: float, where: str) -> None:
    """Add a word's level to the others, unless it is out of range or disagrees with one of them."""
    if not -4 <= level <= 0:  # a word that rested any lower would be outside its range
        fault = f"a level runs from 0, for the commonest word, down to about -1; not {level:g}."
        raise PdpsimError(f"{fault} If these are counts, head the column `frequency`.", where)
    if levels.setdefault(word, level) != level:
        raise PdpsimError(f"{quoted(word)} has another level in an earlier row. Keep one.", where)


def check_word_count(levels: Mapping[str, float], source: object) -> None:
    """Refuse a list with too few words to choose among, or too many to join each to each."""
    if len(levels) < 2:
        raise PdpsimError("a word list needs two words or more. Add some.", source)
    letters = len(LETTERS) * len(next(iter(levels)))
    weights = len(levels) * (len(levels) + 2 * letters) + letters * len(FEATURES)
    remedy = f"Each of the {len(levels):,} words inhibits every other, so keep only the commonest."
    limits.check(weights, limits.WEIGHTS, "weights", source, remedy)


def levels_from(frequencies: Mapping[str, float]) -> dict[str, float]:
    """Return levels that follow the log of the frequency. A frequency of 0 gets the lowest."""
    logs = {word: math.log(frequency) for word, frequency in frequencies.items() if frequency > 0}
    highest = max(logs.values(), default=0.0)
    spread = highest - min(logs.values(), default=0.0)
    levels = dict.fromkeys(frequencies, LOWEST_LEVEL)
    for word, log in logs.items():
        levels[word] = round(LOWEST_LEVEL * (highest - log) / spread, 4) if spread else 0.0
    return levels
