"""Grouping patterns by a column of their file: one that the net uses, or one that it ignores."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Floats, Ints
from pdpsim.base.errors import find_name
from pdpsim.base.notation import shortest
from pdpsim.data.coding import INPUTS, NAME, TARGETS
from pdpsim.data.patterns import Patterns
from pdpsim.data.tables.cells import class_key, is_word, label_of, value_of
from pdpsim.data.tables.table import text_column
from pdpsim.engine import INPUT, OUTPUT
from pdpsim.model.model import Model

NO_VALUE = "(missing)"

# By heading, a function that returns the column's cells. Only the chosen column is worked out.
LazyColumns = dict[str, Callable[[], Any]]


def rows_by(model: Model, patterns: Patterns, column: str) -> dict[str, Ints]:
    """Return the rows that have each value in a column, with the values in rising order.

    Values that differ only in letter case count as one, under the first of their spellings.
    """
    distinct_texts, text_of_row = text_column(0, "", cells_of(model, patterns, column)).levels
    among_words = any(map(is_word, distinct_texts))
    spellings: dict[str, str] = {}
    labels = []
    for text in distinct_texts:
        label = label_of(text, among_words) or NO_VALUE
        labels.append(spellings.setdefault(class_key(label), label))
    limits.check(len(spellings), limits.GROUPS, "groups", "--by", "Name a column of classes.")
    order = sorted(spellings.values(), key=lambda label: (value_of(label) or 0, label.casefold()))
    group_of_text = np.array([order.index(label) for label in labels])
    group_of_row = group_of_text[text_of_row]
    return {label: np.flatnonzero(group_of_row == group) for group, label in enumerate(order)}


def cells_of(model: Model, patterns: Patterns, column: str) -> list[str]:
    """Return a column's cells as text. `column` is a heading, a unit, or a column's number."""
    columns: LazyColumns = {NAME: lambda: patterns.names}
    columns |= unit_columns(model, patterns)
    columns |= {heading: cells.tolist for heading, cells in patterns.unused.items()}
    fields = model.coding.fields
    for field in fields:
        if field.role == NAME and field.heading:
            columns[field.heading] = columns[NAME]
    by_place = {str(field.place): field.label for field in fields if field.label in columns}
    heading = find_name("column", by_place.get(column, column), columns, "--by")
    return [cell if isinstance(cell, str) else shortest(cell) for cell in columns[heading]()]


def unit_columns(model: Model, patterns: Patterns) -> LazyColumns:
    """Return a column for each input and output unit, and for each column that gave such units."""
    columns: LazyColumns = {}
    sides = ((INPUTS, INPUT, patterns.inputs), (TARGETS, OUTPUT, patterns.targets))
    for column_role, layer_role, values in sides:
        for index, unit in enumerate(model.units_having(layer_role)[: values.shape[1]]):
            columns[unit] = values[:, index].tolist
        first = 0
        for field in model.coding.having(column_role):
            units = values[:, first : first + field.size]
            columns[field.label] = partial(decoded, units, field.classes)
            first += field.size
    return columns


def decoded(units: Floats, classes: tuple[str, ...]) -> Floats | list[str]:
    """Turn one column's units back into its cells: numbers, or classes with "" where none is on."""
    if not classes:
        return units[:, 0]
    is_on = units == 1
    if units.shape[1] == 1:  # two classes share the unit, which is on for the second
        is_on = np.hstack([units == 0, is_on])
    return np.where(is_on.any(axis=1), np.array(classes)[is_on.argmax(axis=1)], "").tolist()
