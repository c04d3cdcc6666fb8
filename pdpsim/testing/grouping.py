"""Choosing patterns by name, and grouping them by their conditions or by any other column."""

from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Floats, Ints
from pdpsim.base.errors import PdpsimError, counted, find_name, listed, quoted
from pdpsim.base.notation import shortest
from pdpsim.data.coding import FREQUENCY, INPUTS, NAME, TARGETS
from pdpsim.data.conditions import tidy_labels
from pdpsim.data.patterns import SET_COLUMN, Patterns
from pdpsim.data.tables.cells import value_of
from pdpsim.engine import INPUT, OUTPUT
from pdpsim.model.model import Model
from pdpsim.testing.probes import PROBE_SOURCES

NO_VALUE = "(missing)"
MOST_LISTED = 5

Key = tuple[str, ...]  # of a group: its value in each column
# By heading, a function that returns the column's labels. Only the chosen column is worked out.
LazyColumns = dict[str, Callable[[], list[str]]]


class Grouping(NamedTuple):
    """The rows that have each combination of values in some columns."""

    headings: list[str]
    groups: dict[Key, Ints]


def places_named(kind: str, known: list[str], names: Iterable[str]) -> list[int]:
    """Return the place of each of these names; or for one with * or ?, of all that it matches."""
    places = []
    for name in names:
        folded = name.casefold()
        if {"*", "?"}.isdisjoint(name) or folded in map(str.casefold, known):
            places.append(known.index(find_name(kind, name, dict.fromkeys(known), "--only")))
            continue
        wildcards = folded.replace("[", "[[]")  # a bracket is a part of the name
        matches = [k for k, each in enumerate(known) if fnmatchcase(each.casefold(), wildcards)]
        if not matches:
            examples = listed(dict.fromkeys(known), most=MOST_LISTED)
            raise PdpsimError(f"no {kind} matches {quoted(name)}. They are {examples}.", "--only")
        chosen = set(places)
        places += [place for place in matches if place not in chosen]
    return places


def group_name(key: Key) -> str:
    return ", ".join(key)


def one_or_list(texts: Sequence[str]) -> str | list[str]:
    """Return a group's values, or their headings, as JSON has them: a lone one is not in a list."""
    return texts[0] if len(texts) == 1 else list(texts)


def find_headings(typed: Sequence[str], known: Iterable[str]) -> list[str]:
    """Return the headings that are meant by some texts, each of which may list several: `a,b`."""
    headings = list(known)
    names = []
    for text in [typed] if isinstance(typed, str) else typed:
        is_one_heading = text.casefold() in map(str.casefold, headings)
        names += [text] if is_one_heading else [part.strip() for part in text.split(",")]
    return list(dict.fromkeys(find_name("column", name, headings, "--by") for name in names))


def headings_for(model: Model, sets: Iterable[Patterns], typed: Sequence[str]) -> list[str]:
    """Return the headings that `--by` means. Each must be a column of one of these sets or more."""
    sets = list(sets)
    # The conditions come first, since an error lists only so many headings.
    known = {heading: heading for each in sets for heading in condition_columns(model, each)}
    known |= {heading: heading for each in sets for heading in columns_of(model, each)}
    numbers = {str(field.place): field.label for field in model.coding.fields}
    numbers = {number: label for number, label in numbers.items() if label in known}
    try:
        found = find_headings(typed, known | numbers)
    except PdpsimError:
        found = find_headings(typed, known)  # this error lists the headings alone
    return [numbers.get(heading, heading) for heading in found]


def rows_by(model: Model, patterns: Patterns, typed: Sequence[str]) -> Grouping:
    """Group patterns by the columns that a user has named."""
    return grouping_by(model, patterns, headings_for(model, [patterns], typed))


def grouping_by(model: Model, patterns: Patterns, headings: list[str]) -> Grouping:
    """Group patterns by these columns. In one that they lack, they all have NO_VALUE."""
    columns = columns_of(model, patterns)
    values_by_column = []
    codes_by_column = []
    for heading in headings:
        labels = labels_of(columns, heading, len(patterns))
        distinct = list(dict.fromkeys(labels))
        limits.check(len(distinct), limits.GROUPS, "groups", "--by", "Name a column of classes.")
        in_order = ordered(distinct, model, heading)
        code_of = {label: code for code, label in enumerate(in_order)}
        values_by_column.append([label or NO_VALUE for label in in_order])
        codes_by_column.append(np.fromiter(map(code_of.__getitem__, labels), int, len(labels)))
    order = np.lexsort(codes_by_column[::-1])
    codes = np.column_stack(codes_by_column)[order]
    firsts = np.flatnonzero(np.diff(codes, axis=0, prepend=-1).any(axis=1))
    limits.check(len(firsts), limits.GROUPS, "groups", "--by", "Name fewer columns.")
    keys = [
        tuple(values[code] for values, code in zip(values_by_column, row, strict=True))
        for row in codes[firsts].tolist()
    ]
    return Grouping(headings, dict(zip(keys, np.split(order, firsts[1:]), strict=True)))


def labels_of(columns: LazyColumns, heading: str, count: int) -> list[str]:
    """Return a column's labels, with "" for a gap, or for every row if there is no such column."""
    return columns[heading]() if heading in columns else [""] * count


def as_labels(cells: Any) -> list[str]:
    """Return the labels of an array or a list of texts and numbers."""
    cells = cells.tolist() if isinstance(cells, np.ndarray) else cells
    return tidy_labels([cell if isinstance(cell, str) else shortest(cell) for cell in cells])


def ordered(labels: list[str], model: Model, heading: str) -> list[str]:
    """Put numbers in rising order; and words as the conditions first have them, or else A to Z."""
    conditions = model.experiment.conditions
    stated = dict.fromkeys(conditions.columns.get(heading, ()) if conditions else ())
    places = {label: place for place, label in enumerate(stated)}

    def rank(label: str) -> tuple[float, int, str]:
        return value_of(label) or 0, places.get(label, len(places)), label.casefold()

    return sorted(labels, key=rank)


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
        examples = listed(map(quoted, lacking), most=MOST_LISTED)
        message = f"there is no row for {count} of {patterns.source}: {examples}."
        remedy = "Add a row for each, with its name in the first column."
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
