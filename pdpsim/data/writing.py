"""Patterns as text that reads back with the same values."""

import re
from collections.abc import Iterator

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.files import plain_spaces
from pdpsim.base.notation import shortest, visible
from pdpsim.data.patterns import Patterns
from pdpsim.data.tables.cells import folded, is_word
from pdpsim.data.tables.summaries import TOTALS


def as_text(patterns: Patterns, comment: str = "") -> str:
    """A pattern file that reads back with the same values."""
    names = [writable_name(name) for name in patterns.names]
    width = max(map(len, names))
    columns = [[name.ljust(width) for name in names], value_rows(patterns.inputs)]
    lines = [f"# {line}" for line in comment.splitlines()]
    weighted = bool((patterns.frequencies != 1).any())
    if patterns.has_targets or weighted:  # else the frequencies might be taken for the targets
        columns.append(value_rows(patterns.targets))
    if weighted:
        columns.append(value_rows(patterns.frequencies[:, None]))
    is_like_a_word_input = len(columns) == 2 and len(set(names)) < len(names)
    if weighted or is_like_a_word_input:
        headings = column_names(patterns, with_targets=len(columns) > 2)
        lines.append(" ".join(["name", *headings, *["frequency"] * weighted]))
    for reset, row in zip(patterns.resets, zip(*columns, strict=True), strict=True):
        lines += ["---", "   ".join(row)] if reset else ["   ".join(row)]
    return "\n".join(lines) + "\n"


def value_rows(table: Floats, aligned: bool = True) -> list[str]:
    """Write each row as its values with spaces between them, and `*` for NaN."""
    distinct, places = np.unique(table, return_inverse=True)
    words = ["*" if np.isnan(value) else shortest(value) for value in distinct]
    width = min(max(map(len, words), default=0), 6) if aligned else 0
    padded = np.array([word.rjust(width) for word in words], dtype=object)
    return [" ".join(row) for row in padded[places.reshape(table.shape)].tolist()]


def as_rows(patterns: Patterns) -> Iterator[list[str]]:
    """A header, and each pattern's name, inputs and targets."""
    yield ["name", *column_names(patterns, patterns.has_targets)]
    for index, row in enumerate(np.hstack([patterns.inputs, patterns.targets]).tolist()):
        yield [patterns.name(index), *map(shortest, row)]


def column_names(patterns: Patterns, with_targets: bool) -> list[str]:
    sides = [("i", patterns.inputs)] + [("o", patterns.targets)] * with_targets
    return [f"{letter}{k + 1}" for letter, table in sides for k in range(table.shape[1])]


def writable_name(name: str) -> str:
    """A name that cannot be taken for a value, a gap, a total, a comment or a separator."""
    name = re.sub(r"[\s#|,;\"“”]", "_", visible(plain_spaces(name)))
    is_plain = is_word(name) and name.strip("-—–'") and folded(name).rstrip(":") not in TOTALS
    return name if is_plain else f"p{name}"
