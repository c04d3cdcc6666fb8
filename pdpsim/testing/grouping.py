"""Grouping patterns by a column of their file: one that the net uses, or one that it ignores."""

from typing import Any

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Floats, Ints
from pdpsim.base.errors import find_name
from pdpsim.base.notation import shortest
from pdpsim.data.patterns import Patterns
from pdpsim.data.plan import INPUTS, NAME, TARGETS
from pdpsim.data.tables.cells import class_key, is_word, label_of, value_of
from pdpsim.data.tables.table import text_column
from pdpsim.engine import INPUT, OUTPUT
from pdpsim.model.model import Model

NO_VALUE = "(missing)"


def rows_by(model: Model, patterns: Patterns, column: str) -> dict[str, Ints]:
    """In the order of the values. Those that differ only in letter case are one."""
    columns = {NAME: lambda: patterns.names} | unit_columns(model, patterns)
    columns |= {heading: cells.tolist for heading, cells in patterns.unused.items()}
    fields = model.coding.fields
    columns |= {f.heading: columns[NAME] for f in fields if f.role == NAME and f.heading}
    by_place = {str(field.place): field.label for field in fields if field.label in columns}
    heading = find_name("column", by_place.get(column, column), columns, "--by")
    cells = [cell if isinstance(cell, str) else shortest(cell) for cell in columns[heading]()]
    texts, codes = text_column(0, "", cells).levels
    among_words = any(map(is_word, texts))
    spellings: dict[str, str] = {}
    labels = [label_of(text, among_words) or NO_VALUE for text in texts]
    labels = [spellings.setdefault(class_key(label), label) for label in labels]
    limits.check(len(spellings), limits.GROUPS, "groups", "--by", "Name a column of classes.")
    order = sorted(spellings.values(), key=lambda label: (value_of(label) or 0, label.casefold()))
    groups = np.array([order.index(label) for label in labels])[codes]
    return {label: np.flatnonzero(groups == k) for k, label in enumerate(order)}


def unit_columns(model: Model, patterns: Patterns) -> dict[str, Any]:
    """Each unit's values, and each column of classes as its words; all still to be worked out."""
    found: dict[str, Any] = {}
    for key, role, table in ((INPUTS, INPUT, patterns.inputs), (TARGETS, OUTPUT, patterns.targets)):
        found |= {
            unit: table[:, k].tolist
            for k, unit in enumerate(model.units_having(role)[: table.shape[1]])
        }
        first = 0
        for field in model.coding.having(key):
            units, first = table[:, first : first + field.size], first + field.size
            found[field.label] = lambda u=units, c=field.classes: as_words(u, c) if c else u[:, 0]
    return found


def as_words(units: Floats, classes: tuple[str, ...]) -> list[str]:
    is_on = units == 1 if units.shape[1] > 1 else np.hstack([units == 0, units == 1])
    return np.where(is_on.any(axis=1), np.array(classes)[is_on.argmax(axis=1)], "").tolist()
