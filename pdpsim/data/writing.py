"""Writing patterns as text that reads back with the same values."""

import re
from collections.abc import Iterator

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.files import plain_spaces
from pdpsim.base.notation import shortest, visible
from pdpsim.data.patterns import Patterns
from pdpsim.data.tables.cells import folded, is_word
from pdpsim.data.tables.summaries import TOTALS

WIDEST_PADDING = 6  # Values are lined up to this many characters, and longer ones stand out.


def as_text(patterns: Patterns, comment: str = "") -> str:
    """Return the text of a pattern file that reads back with the same values."""
    names = [writable_name(name) for name in patterns.names]
    width = max(map(len, names))
    has_frequencies = bool((patterns.frequencies != 1).any())
    # With no targets before them, the frequencies might be taken for the targets.
    with_targets = patterns.has_targets or has_frequencies
    columns = [[name.ljust(width) for name in names], value_rows(patterns.inputs)]
    headings = ["name", *column_names(patterns, with_targets)]
    if with_targets:
        columns.append(value_rows(patterns.targets))
    if has_frequencies:
        columns.append(value_rows(patterns.frequencies[:, None]))
        headings.append("frequency")
    lines = [f"# {line}" for line in comment.splitlines()]
    # With no header and no targets, names that recur would look like an input of words.
    if has_frequencies or (not with_targets and len(set(names)) < len(names)):
        lines.append(" ".join(headings))
    for reset, row in zip(patterns.resets, zip(*columns, strict=True), strict=True):
        if reset:
            lines.append("---")
        lines.append("   ".join(row))
    return "\n".join(lines) + "\n"


def value_rows(table: Floats, aligned: bool = True) -> list[str]:
    """Write each row as its values with spaces between them, and `*` for NaN."""
    distinct, places = np.unique(table, return_inverse=True)
    words = ["*" if np.isnan(value) else shortest(value) for value in distinct]
    width = min(max(map(len, words), default=0), WIDEST_PADDING) if aligned else 0
    padded = np.array([word.rjust(width) for word in words], dtype=object)
    return [" ".join(row) for row in padded[places.reshape(table.shape)].tolist()]


def as_rows(patterns: Patterns) -> Iterator[list[str]]:
    """Yield the cells of a header, and then of each pattern: its name, inputs and targets."""
    yield ["name", *column_names(patterns, patterns.has_targets)]
    for index, row in enumerate(np.hstack([patterns.inputs, patterns.targets]).tolist()):
        yield [patterns.name(index), *map(shortest, row)]


def column_names(patterns: Patterns, with_targets: bool) -> list[str]:
    """Return the headings i1, i2, ... for the inputs, and perhaps o1, o2, ... for the targets."""
    names = [f"i{k + 1}" for k in range(patterns.inputs.shape[1])]
    if with_targets:
        names += [f"o{k + 1}" for k in range(patterns.targets.shape[1])]
    return names


def writable_name(name: str) -> str:
    """Return a name that cannot be taken for a value, a gap, a total, a comment or a separator."""
    name = re.sub(r"[\s#|,;\"“”]", "_", visible(plain_spaces(name)))
    is_only_dashes = not name.strip("-—–'")
    is_total = folded(name).rstrip(":") in TOTALS
    return name if is_word(name) and not is_only_dashes and not is_total else f"p{name}"
