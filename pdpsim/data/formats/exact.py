"""The rows of an exported spec, which read back exactly as they were written.

A user's table is read by guessing at its header, its names and its totals. Here nothing is guessed:
the first line names the parts of a row, bars divide them, and an unusual name is a JSON string.

    # exact: name | inputs | targets | frequency | "site"
    "great oak" | 0 1 | 1 | 2 | marsh

Headings in quotes are of columns that the net ignores. The rows of sentences are `word | next`.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Flags, Floats
from pdpsim.base.errors import PdpsimError, counted
from pdpsim.base.notation import shortest
from pdpsim.base.one_hot import OneHot, stored
from pdpsim.data.coding import FREQUENCY, INPUTS, NAME, TARGETS, Coding, Expected, Side
from pdpsim.data.formats.arrays import ONE_COLUMN, checked_values
from pdpsim.data.formats.sentences import check_takes_sentences
from pdpsim.data.formats.signs import EXACT_SIGN
from pdpsim.data.patterns import Patterns, make_patterns, no_targets
from pdpsim.data.writing import value_rows

NEW_SEQUENCE = "---"
WORD = "word"
NEXT = "next"
BARE = re.compile(r"(?!---)[\w.+=<>-]+")  # a word that needs no quotes
ESCAPED = "|“„‘"  # the divider, and the quotes that a spec's reader would straighten
VALUES_AT_ONCE = 50_000

Cells = dict[str, list[str]]  # the cells of each column, by its heading as that is written


def exact_lines(patterns: Patterns) -> Iterator[str]:
    """Yield the lines of text that hold a set of patterns exactly.

    They are made a few at a time, so that a caller can stop when they are too many.
    """
    values = stored(patterns.inputs).size + stored(patterns.targets).size
    step = max(1, VALUES_AT_ONCE * len(patterns) // values)
    aligned = len(patterns) <= step  # Padding would only take room from a large set.
    words = word_cells(patterns)
    tables = number_tables(patterns)
    first, *others = words
    headings = [first, *tables, *others]
    yield f"{EXACT_SIGN}{' | '.join(headings)}\n"
    for start in range(0, len(patterns), step):
        rows = slice(start, start + step)
        cells = {heading: column[rows] for heading, column in words.items()}
        cells |= {heading: value_rows(table[rows], aligned) for heading, table in tables.items()}
        if aligned:
            width = max(map(len, cells[first]))
            cells[first] = [word.ljust(width) for word in cells[first]]
        parts = zip(*(cells[heading] for heading in headings), strict=True)
        for reset, row in zip(patterns.resets[rows], parts, strict=True):
            if reset:
                yield f"{NEW_SEQUENCE}\n"
            yield f"{' | '.join(row)}\n"


def number_tables(patterns: Patterns) -> dict[str, Floats]:
    """Return, by heading, the parts of the rows that are numbers, each shaped (pattern, value)."""
    tables = {}
    if not patterns.is_sentences:
        tables[INPUTS] = patterns.inputs
        if patterns.has_targets:
            tables[TARGETS] = patterns.targets
    if (patterns.frequencies != 1).any():
        tables[FREQUENCY] = patterns.frequencies[:, None]
    return tables


def word_cells(patterns: Patterns) -> Cells:
    """Return the parts of the rows that are words: names and ignored columns, or a sentence's."""
    if patterns.is_sentences:
        words = [written(word) for word in patterns.coding.having(TARGETS)[0].classes]
        return {
            WORD: [words[unit] for unit in stored(patterns.inputs)],
            NEXT: [words[unit] for unit in stored(patterns.targets)],
        }
    cells = {NAME: [written(name) for name in patterns.names]}
    for heading, column in patterns.unused.items():
        cells[in_quotes(heading)] = [
            written(cell if isinstance(cell, str) else shortest(cell)) for cell in column.tolist()
        ]
    return cells


def written(word: str) -> str:
    """Return a word as it is written in a row: in quotes, if it is unusual."""
    return word if BARE.fullmatch(word) else in_quotes(word)


def in_quotes(word: str) -> str:
    """Return a word as a JSON string, with escapes for whatever would not read back as it is."""

    def escaped(character: str) -> str:
        if character in ESCAPED:
            return f"\\u{ord(character):04x}"
        return json.dumps(character, ensure_ascii=not character.isprintable())[1:-1]

    return f'"{"".join(map(escaped, word))}"'


def read_exact(text: str, expected: Expected, source: str, first_line: int = 1) -> Patterns:
    """Return the patterns of a text that `exact_lines` wrote."""
    cells, resets = cut_at_bars(text, source, first_line)
    try:
        if WORD in cells:
            return read_words(cells, resets, expected, source)
        return read_values(cells, resets, expected, source)
    except (KeyError, ValueError):
        message = "pdpsim wrote these rows, but a heading, word or number in them has been spoilt."
        raise PdpsimError(f"{message} Export the net again.", f"{source}:{first_line}") from None


def cut_at_bars(text: str, source: str, first_line: int) -> tuple[Cells, Flags]:
    """Return the cells of each column, and for each row whether a sequence begins at it."""
    header, *lines = text.split("\n")
    headings = [heading.strip() for heading in header.removeprefix(EXACT_SIGN).split("|")]
    rows: list[list[str]] = []
    starts = set()
    for number, line in enumerate(map(str.strip, lines), first_line + 1):
        if line == NEW_SEQUENCE:
            starts.add(len(rows))
        elif line and not line.startswith("#"):
            rows.append([cell.strip() for cell in line.split("|")])
            if len(rows[-1]) != len(headings):
                message = f"expected {counted(len(headings), 'part')}, but found {len(rows[-1])}."
                remedy = f"Write each row as `{' | '.join(headings)}`."
                raise PdpsimError(f"{message} {remedy}", f"{source}:{number}")
    if not rows:
        raise PdpsimError("there are no patterns below this line.", f"{source}:{first_line}")
    cells = {heading: [row[k] for row in rows] for k, heading in enumerate(headings)}
    return cells, np.isin(np.arange(len(rows)), list(starts))


def read_values(cells: Cells, resets: Flags, expected: Expected, source: str) -> Patterns:
    """Return the patterns of rows that have a name, and a value for each unit."""
    count = len(resets)
    limits.check(count * expected.size, limits.PATTERN_VALUES, "values", source)

    def values_under(heading: str, side: Side) -> Floats:
        return checked_values(heading, numbers_in(cells[heading]), side, count, source)

    inputs = values_under(INPUTS, expected.inputs)
    if TARGETS in cells:
        targets = values_under(TARGETS, expected.outputs)
    else:
        targets = no_targets(count, expected)
    frequencies = values_under(FREQUENCY, ONE_COLUMN)[:, 0] if FREQUENCY in cells else None
    unused = {
        unquoted(heading): np.array([unquoted(cell) for cell in column], dtype=object)
        for heading, column in cells.items()
        if heading.startswith('"')
    }
    return make_patterns(
        inputs,
        targets,
        resets,
        frequencies,
        given_names=[unquoted(name) for name in cells[NAME]],
        source=source,
        coding=expected.coding or Coding(measured=bool(abs(inputs).max() > 1)),
        unused=unused,
    )


def read_words(cells: Cells, resets: Flags, expected: Expected, source: str) -> Patterns:
    """Return the patterns of rows that have a word of a sentence, and the word after it."""
    coding = expected.coding or Coding()
    check_takes_sentences(coding, expected, source)
    inputs = one_hot(cells[WORD], coding.having(INPUTS)[0].classes)
    targets = one_hot(cells[NEXT], coding.having(TARGETS)[0].classes)
    names = [unquoted(cell) for cell in cells[WORD]]
    return make_patterns(inputs, targets, resets, given_names=names, source=source, coding=coding)


def one_hot(cells: list[str], vocabulary: tuple[str, ...]) -> Any:
    """Return a OneHot in which each row has the unit of its cell's word on."""
    unit_of = {word: unit for unit, word in enumerate(vocabulary)}
    return OneHot(np.array([unit_of[unquoted(cell)] for cell in cells]), len(vocabulary))


def numbers_in(cells: list[str]) -> Floats:
    """Return a row of values for each cell, such as `0 1 *`, with NaN for `*`."""
    return np.array([np.array(cell.replace("*", "nan").split(), dtype=float) for cell in cells])


def unquoted(cell: str) -> str:
    return json.loads(cell) if cell.startswith('"') else cell
