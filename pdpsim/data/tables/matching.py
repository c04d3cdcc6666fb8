"""Matching a later file's columns to the training file's coding: by heading, or else in order."""

import re
from contextlib import suppress

from pdpsim.base.errors import PdpsimError, listed
from pdpsim.data.coding import (
    FREQUENCY,
    IGNORE,
    INPUTS,
    NAME,
    TARGETS,
    TO_ANSWER,
    Coding,
    Expected,
    Field,
)
from pdpsim.data.remedies import lacking_columns_error, other_columns_error
from pdpsim.data.tables.cells import folded
from pdpsim.data.tables.classes import field_of, moved_to
from pdpsim.data.tables.headings import (
    INDEX_HEADINGS,
    ROLE_OF_HEADING,
    TARGET_HEADING,
    columns_headed,
    is_role_heading,
)
from pdpsim.data.tables.lines import SPACE
from pdpsim.data.tables.roles import columns_named_as_units, find_fields
from pdpsim.data.tables.stated import stated_columns
from pdpsim.data.tables.table import Column, Table
from pdpsim.spec.schema import Columns

UNNAMED_UNIT = re.compile(r"[io]\d+")  # as pdpsim itself heads the columns that it writes


def match_fields(table: Table, coding: Coding, expected: Expected) -> list[Field]:
    """Return the fields of the training file's coding, at the places that they have in this table.

    A table that matches neither by its headings nor by its order is read afresh.
    """
    inputs = coding.having(INPUTS)
    both_have_headings = table.has_header and all(field.heading for field in inputs)
    if inputs and both_have_headings and (fields := by_heading(table, coding, expected)):
        return fields
    if any(column.role in (INPUTS, TARGETS) for column in table.columns):
        # This file says for itself what its columns are, so the spec's `columns` does not apply.
        return find_fields(table, expected._replace(columns=Columns()))
    if not inputs:
        return find_fields(table, expected)
    has_role_headings = any(is_role_heading(column.key) for column in table.columns)
    if not has_role_headings and (fields := by_order(table, coding)):
        return fields
    with suppress(PdpsimError):  # Its advice would be for a training file.
        fields = find_fields(table, expected)
        pairs = [(field, table.column_at[field.place]) for field in fields]
        has_empty_target = any(field.role == TARGETS and column.is_empty for field, column in pairs)
        if not has_empty_target and all(could_be(column, field) for field, column in pairs):
            return fields
    raise other_columns_error(table, coding)


def by_heading(table: Table, coding: Coding, expected: Expected) -> list[Field] | None:
    """Return a field for each column, matched by its heading; or None if headings cannot do it."""
    inputs_first = sorted(coding.fields, key=lambda field: field.role != INPUTS)
    headed = columns_headed(table.columns, [field.heading for field in inputs_first])
    found = {inputs_first[k]: column for k, column in headed.items()}
    if absent := [field.heading for field in coding.having(INPUTS) if field not in found]:
        check_other_headings(table, coding, expected, absent)
        return None
    targets = coding.having(TARGETS)
    lacking = [field for field in targets if field not in found]
    unmatched = [column for column in table.columns if column not in found.values()]
    stand_ins = marked_targets(table, unmatched, expected)
    if len(stand_ins) == len(lacking):
        found |= dict(zip(lacking, stand_ins, strict=True))
    elif lacking and expected.purpose != TO_ANSWER:
        if len(lacking) < len(targets):
            raise lacking_columns_error(table, [field.heading for field in lacking])
        if len(stand_ins) == expected.outputs.size:  # It has a column for each class instead.
            return None
    fields = [moved_to(field, found[field]) for field in coding.fields if field in found]
    for column in unmatched:
        if column not in found.values():
            fields.append(field_of(column, role_of_extra_column(table, column, fields)))
    return fields


def marked_targets(table: Table, columns: list[Column], expected: Expected) -> list[Column]:
    """Return the columns that the file, the spec, the units' names or a heading make targets.

    If there are none, and the training file's targets had no headings, any with no role will do.
    """
    stated = stated_columns(table, expected, TARGETS)
    marked = (
        [column for column in columns if column.role == TARGETS or column in stated]
        or columns_named_as_units(columns, expected.outputs)
        or [column for column in columns if TARGET_HEADING.fullmatch(column.key)]
    )
    if marked or not expected.coding or any(f.heading for f in expected.coding.having(TARGETS)):
        return marked
    return [column for column in columns if not (role_by_heading(column) or column.is_empty)]


def role_of_extra_column(table: Table, column: Column, fields: list[Field]) -> str:
    """Return the role of a column that the training file lacks. `fields` are those found so far."""
    role = role_by_heading(column)
    if not role and column is table.columns[0] and column.holds_words:
        role = NAME
    if not role or any(field.role == role for field in fields):
        return IGNORE
    return role


def role_by_heading(column: Column) -> str:
    """Return NAME, SEQUENCE or FREQUENCY if the column's heading says so, and otherwise ""."""
    if column.role == FREQUENCY:
        return FREQUENCY
    return NAME if column.key in INDEX_HEADINGS else ROLE_OF_HEADING.get(column.key, "")


def check_other_headings(
    table: Table, coding: Coding, expected: Expected, absent: list[str]
) -> None:
    """Refuse a table that lacks the `absent` input headings, unless its columns can go in order.

    They can if either file's headings mean nothing, or if the spec lists other inputs.
    """
    later = [column.key for column in table.columns if not role_by_heading(column)]
    trained = [folded(field.heading) for field in coding.having(INPUTS)]
    is_unnamed = all(map(UNNAMED_UNIT.fullmatch, later)) or all(
        map(UNNAMED_UNIT.fullmatch, trained)
    )
    may_be_title = (table.separator == SPACE or not coding.named) and len(absent) == len(trained)
    names_units = set(map(folded, expected.inputs.names)) <= set(later)
    stated = set(map(folded, expected.columns.inputs))
    states_others = stated and stated.isdisjoint(map(folded, absent))
    if not (is_unnamed or may_be_title or names_units or states_others):
        raise lacking_columns_error(table, absent)


def by_order(table: Table, coding: Coding) -> list[Field] | None:
    """Return a field for each column, matched by its place; or None if the places cannot do it.

    The table may be laid out as the training file is. Or else it may lack the targets, the columns
    that are neither inputs nor targets, or both; but it is refused if it could be read in two ways.
    """
    by_place = {field.place: field for field in coding.fields}
    whole = [by_place[place] for place in sorted(by_place)]
    if fields := fields_in_layout(table, coding, whole, is_whole=True):
        return fields
    matches = {}
    for layout in shorter_layouts(whole, coding):
        if fields := fields_in_layout(table, coding, layout, is_whole=False):
            matches[tuple(field.label for field in layout)] = fields
    if len(matches) > 1:
        readings = listed((f"({', '.join(labels)})" for labels in matches), "or")
        message = f"its columns may be those that the training file has as {readings}."
        raise PdpsimError(f"{message} Give this file a header, or every column.", table.where())
    return next(iter(matches.values()), None)


def shorter_layouts(whole: list[Field], coding: Coding) -> list[list[Field]]:
    """Return the training file's layout without its targets, its other columns, and both."""
    input_places = {field.place for field in coding.having(INPUTS)}

    def without_targets(layout: list[Field]) -> list[Field]:
        # In an autoencoder's file, a target's column is an input too.
        return [field for field in layout if field.role != TARGETS or field.place in input_places]

    units_only = [field for field in whole if field.role in (INPUTS, TARGETS)]
    return [without_targets(whole), units_only, without_targets(units_only)]


def fields_in_layout(
    table: Table, coding: Coding, layout: list[Field], is_whole: bool
) -> list[Field] | None:
    """Return a field for each column, if the columns are those of `layout`; or else None.

    A column of names may come before them. `is_whole` is True if the layout has every column of the
    training file, and then empty columns may come after them.
    """
    columns = table.columns
    others = []
    while is_whole and len(columns) > len(layout) and columns[-1].is_empty:
        others.append(field_of(columns[-1], IGNORE))
        columns = columns[:-1]
    if len(columns) == len(layout) + 1 and columns[0].holds_words:
        others.append(field_of(columns[0], NAME))
        columns = columns[1:]
    if len(columns) != len(layout):
        return None
    pairs = list(zip(layout, columns, strict=True))
    if not all(could_be(column, field, is_whole) for field, column in pairs):
        return None
    column_for = {field.place: column for field, column in pairs}
    present = [field for field in coding.fields if field.place in column_for]
    return [moved_to(field, column_for[field.place]) for field in present] + others


def could_be(column: Column, field: Field, is_whole: bool = True) -> bool:
    """True if a column holds what a field of the training file did: words, or else numbers."""
    if not column.sample or (field.role == IGNORE and is_whole):
        return True
    if field.role == NAME and not field.words and not is_whole:
        return False  # Numbers are taken for names only if no column is left out.
    return column.holds_words == field.words
