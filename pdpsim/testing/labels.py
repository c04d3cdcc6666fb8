"""The columns of labels that patterns can be grouped by: conditions, names and units."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError, counted, listed, quoted
from pdpsim.base.notation import shortest
from pdpsim.data.coding import FREQUENCY, INPUTS, NAME, TARGETS
from pdpsim.data.conditions import tidy_labels
from pdpsim.data.patterns import SET_COLUMN, Patterns
from pdpsim.engine import INPUT, OUTPUT
from pdpsim.model.model import Model
from pdpsim.testing.probes import PROBE_SOURCES

MOST_NAMED = 5  # of the patterns that lack a row

# By heading, a function that returns the column's labels. Only the chosen column is worked out.
LazyColumns = dict[str, Callable[[], list[str]]]


def labels_of(columns: LazyColumns, heading: str, count: int) -> list[str]:
    """Return a column's labels, with "" for a gap, or for every row if there is no such column."""
    return columns[heading]() if heading in columns else [""] * count


def as_labels(cells: Any) -> list[str]:
    """Return the labels of an array or a list of texts and numbers."""
    cells = cells.tolist() if isinstance(cells, np.ndarray) else cells
    return tidy_labels([cell if isinstance(cell, str) else shortest(cell) for cell in cells])


def columns_of(model: Model, patterns: Patterns) -> LazyColumns:
    """Return every column that patterns can be grouped by: a condition, a name, a unit or such."""
    columns: LazyColumns = {NAME: lambda: as_labels(patterns.names)}
    if not patterns.is_sentences:
        columns |= unit_columns(model, patterns)
    for field in model.coding.fields:
        if field.role == NAME and field.heading:
            columns[field.heading] = columns[NAME]
        if field.role == FREQUENCY:
            columns[field.label] = partial(as_labels, patterns.frequencies)
    if SET_COLUMN in patterns.unused:
        columns[SET_COLUMN] = partial(as_labels, patterns.unused[SET_COLUMN])
    return columns | condition_columns(model, patterns)


def condition_columns(model: Model, patterns: Patterns) -> LazyColumns:
    """Return the patterns' conditions: the columns of `conditions`, and their ignored columns."""
    columns: LazyColumns = {}
    if conditions := model.experiment.conditions:
        for heading in conditions.columns:
            columns[heading] = partial(stated_labels, model, patterns, heading)
    has_sets = bool(model.held_out and model.held_out.sets)
    for heading, cells in patterns.unused.items():
        if not (has_sets and heading == SET_COLUMN):
            columns.setdefault(heading, partial(as_labels, cells))
    return columns


def check_have_conditions(model: Model, patterns: Patterns) -> None:
    """Refuse patterns for which a spec's `conditions` lack a row."""
    if model.experiment.conditions:
        for heading in model.experiment.conditions.columns:
            stated_labels(model, patterns, heading)


def stated_labels(model: Model, patterns: Patterns, heading: str) -> list[str]:
    """Return each pattern's label in a column of `conditions`, or else in its own file's column."""
    conditions = model.experiment.conditions
    assert conditions
    names = patterns.names
    rows = conditions.rows_of(names)
    labels = np.array(conditions.columns[heading], dtype=object)[rows]
    is_lacking = rows < 0
    if heading in patterns.unused:
        labels[is_lacking] = np.array(as_labels(patterns.unused[heading]), object)[is_lacking]
    elif patterns.source in PROBE_SOURCES:  # a probe has no name of its own
        labels[is_lacking] = ""
    elif is_lacking.any():
        lacking = list(dict.fromkeys(names[row] for row in np.flatnonzero(is_lacking).tolist()))
        count = counted(len(lacking), "pattern")
        examples = listed(map(quoted, lacking), most=MOST_NAMED)
        message = f"there is no row for {count} of {patterns.source}: {examples}."
        remedy = "Add a row for each, with its name in the first column. Other cells may be empty."
        if conditions.path is None:  # the table may be in a saved run, which cannot be edited
            remedy += " To use another table, give --set conditions=FILE."
        raise PdpsimError(f"{message} {remedy}", conditions.source)
    return labels.tolist()


def unit_columns(model: Model, patterns: Patterns) -> LazyColumns:
    """Return a column for each input and output unit, and for each column that gave such units."""
    columns: LazyColumns = {}
    sides = ((INPUTS, INPUT, patterns.inputs), (TARGETS, OUTPUT, patterns.targets))
    for column_role, layer_role, values in sides:
        for index, unit in enumerate(model.units_having(layer_role)[: values.shape[1]]):
            columns[unit] = partial(as_labels, values[:, index])
        first = 0
        for field in model.coding.having(column_role):
            units = values[:, first : first + field.size]
            columns[field.label] = partial(decoded, units, field.classes)
            first += field.size
    return columns


def decoded(units: Floats, classes: tuple[str, ...]) -> list[str]:
    """Turn one column's units back into labels: numbers, or classes with "" where none is on."""
    if not classes:
        return as_labels(units[:, 0])
    is_on = units == 1
    if units.shape[1] == 1:  # two classes share the unit, which is on for the second
        is_on = np.hstack([units == 0, is_on])
    return np.where(is_on.any(axis=1), np.array(classes)[is_on.argmax(axis=1)], "").tolist()
