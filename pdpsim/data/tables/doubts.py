"""Refusing a table that suits the net, but could as well be meant in another way.

Each function whose name ends in `_doubt` returns a message for the user, or None if all is clear.
"""

import re

import numpy as np

from pdpsim.base.errors import PdpsimError, listed, quoted
from pdpsim.data.coding import FREQUENCY, INPUTS, NAME, TARGETS, Expected, Field
from pdpsim.data.tables.cells import folded
from pdpsim.data.tables.classes import whole_numbers
from pdpsim.data.tables.headings import NUMBERING_HEADING, without_measure
from pdpsim.data.tables.stated import CLASSES, stated_columns
from pdpsim.data.tables.table import DISTINCT_SHARE, Column, Roles, Table
from pdpsim.spec.to_yaml import flow

FEW_VALUES = 10  # So few different whole numbers may be classes.
MOST_NAMED = 5  # A longer run of columns is given as a range.
MANY_WORDS = 20  # More different words than this, if they hardly recur, are not classes.
LEAST_NUMBERED_ROWS = 3
LEAST_NUMBERED_ROWS_IF_HEADED = 20  # Under a heading such as `age`, a shorter count may be chance.
AMOUNT_WITH_MEASURE = re.compile(r"[-+]?[\d.,]+ ?([^\d\s.,-]\S{0,9})")  # such as `12 kg`


def columns_line(**roles: object) -> str:
    """Return a line for the user to put in the spec, such as `columns: {ignore: year}`."""
    entries = ", ".join(f"{key}: {flow(value)}" for key, value in roles.items())
    return f"`columns: {{{entries}}}`"


def spec_name(column: Column) -> str | int:
    """Return what a spec would call a column: its heading, or else its number."""
    return column.heading if column.heading and not column.heading.isdecimal() else column.place


def spec_names(columns: list[Column]) -> object:
    """Return what a spec would call some columns: one name, a list of them, or a range."""
    places = [column.place for column in columns]
    if len(columns) > MOST_NAMED and places[-1] - places[0] + 1 == len(places):
        return f"{places[0]}-{places[-1]}"
    return spec_name(columns[0]) if len(columns) == 1 else list(map(spec_name, columns))


def check_no_doubt(table: Table, fields: list[Field], certain: Roles, expected: Expected) -> None:
    """Refuse a table if the user may well have meant other fields than these.

    Only the roles that the reader chose are in doubt, and not those that are `certain`.
    """
    doubt = heading_order_doubt(fields, expected)
    certain_places = {column.place for columns in certain.values() for column in columns}
    for field in fields:
        if not doubt and field.place not in certain_places:
            doubt = role_doubt(table, field, fields, certain, expected)
    if doubt := doubt or classes_or_amounts_doubt(table, fields, expected):
        raise PdpsimError(doubt, table.where())


def role_doubt(
    table: Table, field: Field, fields: list[Field], certain: Roles, expected: Expected
) -> str | None:
    """Object to the role that was chosen for one column, if it could as well have another."""
    column = table.column_at[field.place]
    name = spec_name(column)
    if field.role == NAME and field.words and not (expected.inputs.is_auto or certain[INPUTS]):
        # Words that recur are more likely an input, if as names they leave the file no targets.
        lacks_targets = expected.outputs.layers and not columns_of(table, fields, TARGETS)
        if lacks_targets and not expected.coding and len(column.distinct_texts) < len(table):
            return words_advice(column)
    if field.words and expected.is_auto:  # Then any column of words would suit the net.
        return words_doubt(table, field, expected)
    if not expected.inputs.is_auto or certain[INPUTS]:
        return None
    if field.role == FREQUENCY:
        as_inputs = spec_names(columns_of(table, fields, INPUTS, FREQUENCY))
        return (
            f"column {name} may weight the patterns, or be an input. Write"
            f" {columns_line(frequency=name)}, or {columns_line(inputs=as_inputs)}."
        )
    if field.role == INPUTS and column is table.columns[0]:
        inputs = columns_of(table, fields, INPUTS)
        if len(inputs) > 1 and may_number_rows(column, len(table)):
            span = f"{column.place}-{inputs[-1].place}"
            return (
                f"column {name} may number the rows, or be an input. Write"
                f" {columns_line(name=name)}, or {columns_line(inputs=span)}."
            )
    return None


def columns_of(table: Table, fields: list[Field], *roles: str) -> list[Column]:
    """Return the columns whose fields have any of these roles, in the file's order."""
    places = {field.place for field in fields if field.role in roles}
    return [column for column in table.columns if column.place in places]


def heading_order_doubt(fields: list[Field], expected: Expected) -> str | None:
    """Object if a column's heading mentions one unit, and its place gives it to another.

    That can happen where a header names only some of the units, or adds `(cm)` to their names.
    """
    units: list[str] = []  # each unit's folded name, or ""
    for side in (expected.inputs, expected.outputs):
        units += map(folded, side.names or [""] * side.size)
    names = set(filter(None, units))
    if not names or any(field.classes for field in fields if field.role == INPUTS):
        return None
    used = [field for field in fields if field.role in (INPUTS, TARGETS)]
    for field, unit in zip(used, units, strict=False):
        heading = folded(field.heading)
        words = [heading] if heading in names else re.findall(r"\w+", heading)
        mentioned = names & {*words, without_measure(heading)}
        is_stated = getattr(expected.columns, field.role)
        if mentioned and unit not in mentioned and not (field.classes or is_stated):
            absent = sorted(names - {folded(each.heading) for each in fields})
            remedy = f"Add or respell {listed(absent)}" if absent else "Name every unit in the spec"
            return (
                f"the header has {quoted(field.heading)} out of place. {remedy}; or list the"
                " columns in the order of the units, as in `columns: {inputs: [2, 1]}`."
            )
    return None


def words_doubt(table: Table, field: Field, expected: Expected) -> str | None:
    """Object to words that are too varied to be classes, or are really amounts, such as `12 kg`."""
    column = table.column_at[field.place]
    if column.nominal or column in stated_columns(table, expected, CLASSES):
        return None
    name = spec_name(column)
    count = len(field.classes)
    nearly_all_differ = field.role == INPUTS and count > max(2, DISTINCT_SHARE * len(table))
    is_too_varied = nearly_all_differ or count > max(MANY_WORDS, len(table) // 2)
    is_taken_for_names = field.role == NAME and field.heading
    if (is_too_varied or is_taken_for_names) and holds_amounts_with_unit(column):
        return (
            f"column {name} holds amounts with a unit, such as {quoted(column.sample[0])}. Move the"
            f" unit to the heading; or if they name the patterns, write {columns_line(name=name)}."
        )
    if is_too_varied:
        return (
            f"column {name} holds {count:,} different words, which would each get a unit. Write"
            f" {columns_line(name=name)} if they name the patterns, {columns_line(ignore=name)} to"
            f" leave them out, or {columns_line(classes=name)}."
        )
    return None


def holds_amounts_with_unit(column: Column) -> bool:
    """True if a column's cells are all numbers followed by the same unit of measurement."""
    matches = map(AMOUNT_WITH_MEASURE.fullmatch, column.sample)
    measures = {match[1] if match else None for match in matches}
    return len(measures) == 1 and None not in measures


def classes_or_amounts_doubt(table: Table, fields: list[Field], expected: Expected) -> str | None:
    """Object if the one target of `auto` outputs is read as amounts, but has few different ones."""
    targets = [field for field in fields if field.role == TARGETS]
    if not expected.outputs.is_auto or len(targets) != 1 or targets[0].classes:
        return None
    column = table.column_at[targets[0].place]
    numbers = whole_numbers(column)
    if column.is_numeric or not 2 < len(numbers) <= min(FEW_VALUES, len(table) // 2):
        return None
    name = spec_name(column)
    return (
        f"the target column {name} holds only {listed(numbers)}, which may be classes or amounts."
        f" For a unit per class, write {columns_line(classes=name)}; for one unit that gives the"
        " amount, give the output layer a size of 1."
    )


def may_number_rows(column: Column, rows: int) -> bool:
    """True if a column counts from 0 or 1, or has distinct whole numbers under `No` or `id`."""
    has_numbering_heading = bool(NUMBERING_HEADING.fullmatch(column.heading))
    has_other_heading = column.heading and not has_numbering_heading
    if rows < (LEAST_NUMBERED_ROWS_IF_HEADED if has_other_heading else LEAST_NUMBERED_ROWS):
        return False
    if has_numbering_heading:
        return len(whole_numbers(column)) == rows
    if column.numbers is not None and np.ptp(column.numbers) != rows - 1:
        return False  # This is far quicker than listing the numbers.
    numbers = whole_numbers(column)
    return len(numbers) == rows and numbers[0] in (0, 1) and numbers[-1] - numbers[0] < rows


def words_advice(column: Column) -> str:
    """Return advice on a column of words for which the net has no units."""
    name = spec_name(column)
    return (
        f"column {name} holds words. To give each word a unit, write `auto` for the size of the"
        f" input layer. If they name the patterns, write {columns_line(name=name)}; to leave them"
        f" out, {columns_line(ignore=name)}."
    )
