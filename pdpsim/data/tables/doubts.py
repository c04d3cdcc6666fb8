"""Refusing a table that suits the net, but could as well be meant in another way.

Each function whose name ends in `_doubt` returns a message for the user, or None if all is clear.
"""

import re

import numpy as np

from pdpsim.base.errors import PdpsimError, listed, quoted
from pdpsim.data.coding import FREQUENCY, INPUTS, NAME, TARGETS, Expected, Field
from pdpsim.data.tables.cells import folded
from pdpsim.data.tables.classes import whole_numbers
from pdpsim.data.tables.headings import NAME_HEADINGS, NUMBERING_HEADING, without_measure
from pdpsim.data.tables.stated import CLASSES, stated_columns
from pdpsim.data.tables.table import Column, Roles, Table
from pdpsim.spec.to_yaml import flow

FEW_VALUES = 10  # So few different whole numbers may be classes.
MOST_NAMED = 5  # A longer run of columns is given as a range.
DISTINCT_SHARE = 0.9  # If more than this share of a column's words differ, they are names.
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


def check_no_doubt(
    table: Table, fields: list[Field], expected: Expected, inputs_are_stated: bool
) -> None:
    """Refuse a table if the user may well have meant other fields than these."""
    roles = {
        role: [table.column_at[field.place] for field in fields if field.role == role]
        for role in (INPUTS, TARGETS, NAME, FREQUENCY)
    }
    doubt = (
        heading_order_doubt(fields, expected)
        or word_column_doubt(table, fields, expected)
        or classes_or_amounts_doubt(table, fields, roles[TARGETS], expected)
    )
    if not doubt and not inputs_are_stated:
        if expected.inputs.is_auto:
            doubt = (
                frequency_doubt(roles, expected)
                or many_input_words_doubt(table, fields, expected)
                or row_number_doubt(table, roles[INPUTS])
            )
        else:
            doubt = recurring_names_doubt(table, roles, expected)
    if doubt:
        raise PdpsimError(doubt, table.where())


def heading_order_doubt(fields: list[Field], expected: Expected) -> str | None:
    """Object if a column's heading mentions one unit, and its place gives it to another.

    That can happen where a header names only some of the units, or adds `(cm)` to their names.
    """
    units = unit_names(expected)
    if not any(units) or any(field.classes for field in fields if field.role == INPUTS):
        return None
    names = {name for name in units if name}
    used = [field for field in fields if field.role in (INPUTS, TARGETS)]
    for field, unit in zip(used, units, strict=False):
        is_stated = getattr(expected.columns, field.role)
        if field.classes or is_stated:
            continue
        mentioned = names_in(folded(field.heading), names)
        if mentioned and unit not in mentioned:
            return out_of_place_message(field, fields, units)
    return None


def unit_names(expected: Expected) -> list[str]:
    """Return the folded name of each input and then each output, or "" where a unit has none."""
    names: list[str] = []
    for side in (expected.inputs, expected.outputs):
        names += side.names or [""] * side.size
    return [folded(name) for name in names]


def names_in(heading: str, names: set[str]) -> set[str]:
    """Return those of the names that a heading mentions."""
    words = [heading] if heading in names else re.findall(r"\w+", heading)
    return names & {*words, without_measure(heading)}


def out_of_place_message(field: Field, fields: list[Field], units: list[str]) -> str:
    """Return the complaint that a field's heading is not at the place of the unit that it names."""
    headings = {folded(each.heading) for each in fields}
    absent = [name for name in units if name and name not in headings]
    remedy = f"Add or respell {listed(absent)}" if absent else "Name every unit in the spec"
    return (
        f"the header has {quoted(field.heading)} out of place. {remedy}; or list the"
        " columns in the order of the units, as in `columns: {inputs: [2, 1]}`."
    )


def word_column_doubt(table: Table, fields: list[Field], expected: Expected) -> str | None:
    """Object to words that are really amounts, such as `12 kg`, or too varied to be the targets.

    Under `auto` sizes any column of words would suit the net, as the names or as many classes.
    """
    if not expected.is_auto:
        return None
    stated = expected.columns
    for field in fields:
        if not field.words:
            continue
        column = table.column_at[field.place]
        name = spec_name(column)
        is_too_varied = has_too_many_classes(field, table) and not stated.classes
        if (is_too_varied or is_guessed_name(field, column, expected)) and holds_amounts_with_unit(
            column
        ):
            return (
                f"column {name} holds amounts with a unit, such as {quoted(column.sample[0])}. Move"
                " the unit to the heading; or if they name the patterns, write"
                f" {columns_line(name=name)}."
            )
        if is_too_varied and field.role == TARGETS and not stated.targets:
            return (
                f"the last column, {name}, holds {len(field.classes):,} different words, which"
                f" would each get an output. Leave it out with {columns_line(ignore=name)}, or"
                f" write {columns_line(targets=name)}."
            )
    return None


def has_too_many_classes(field: Field, table: Table) -> bool:
    return len(field.classes) > max(MANY_WORDS, len(table) // 2)


def is_guessed_name(field: Field, column: Column, expected: Expected) -> bool:
    """True if a column is taken for the names, though neither its heading nor the spec says so."""
    has_other_heading = bool(column.heading) and column.key not in NAME_HEADINGS
    return field.role == NAME and has_other_heading and not expected.columns.name


def holds_amounts_with_unit(column: Column) -> bool:
    """True if a column's cells are all numbers followed by the same unit of measurement."""
    measures = set()
    for cell in column.sample:
        match = AMOUNT_WITH_MEASURE.fullmatch(cell)
        if not match:
            return False
        measures.add(match[1])
    return len(measures) == 1


def classes_or_amounts_doubt(
    table: Table, fields: list[Field], targets: list[Column], expected: Expected
) -> str | None:
    """Object if the one target of `auto` outputs is read as amounts, but has few different ones."""
    has_classes = any(field.classes for field in fields if field.role == TARGETS)
    if not expected.outputs.is_auto or len(targets) != 1 or has_classes:
        return None
    numbers = whole_numbers(targets[0])
    if targets[0].is_numeric or not 2 < len(numbers) <= min(FEW_VALUES, len(table) // 2):
        return None
    name = spec_name(targets[0])
    return (
        f"the target column {name} holds only {listed(numbers)}, which may be classes or amounts."
        f" For a unit per class, write {columns_line(classes=name)}; for one unit that gives the"
        " amount, give the output layer a size of 1."
    )


def recurring_names_doubt(table: Table, roles: Roles, expected: Expected) -> str | None:
    """Object if a training file is left with no targets, and its supposed names recur.

    The words are then more likely to be an input.
    """
    if not roles[NAME] or roles[TARGETS] or not expected.outputs.layers or expected.coding:
        return None
    column = roles[NAME][0]
    is_surely_names = column.role or expected.columns.name or column.key == "name"
    if is_surely_names or not column.holds_words:
        return None
    return words_advice(column) if len(column.distinct_texts) < len(table) else None


def frequency_doubt(roles: Roles, expected: Expected) -> str | None:
    """Object to a column headed `frequency` that the spec does not list, as it may be an input."""
    if not roles[FREQUENCY] or expected.columns.frequency or roles[FREQUENCY][0].role:
        return None
    column = roles[FREQUENCY][0]
    as_inputs = sorted([*roles[INPUTS], column], key=lambda each: each.place)
    return (
        f"column {column.heading} may weight the patterns, or be an input. Write"
        f" {columns_line(frequency=spec_name(column))}, or"
        f" {columns_line(inputs=spec_names(as_inputs))}."
    )


def many_input_words_doubt(table: Table, fields: list[Field], expected: Expected) -> str | None:
    """Object to an input column with so many different words that they can hardly be classes."""
    for field in fields:
        nearly_all_differ = len(field.classes) > max(2, DISTINCT_SHARE * len(table))
        if field.role == INPUTS and (nearly_all_differ or has_too_many_classes(field, table)):
            column = table.column_at[field.place]
            if column.nominal or column in stated_columns(table, expected, CLASSES):
                continue
            name = spec_name(column)
            return (
                f"column {name} holds {len(field.classes):,} different words, which would each get"
                f" a unit. Write {columns_line(name=name)} if they name the patterns,"
                f" {columns_line(ignore=name)} to leave them out, or {columns_line(classes=name)}."
            )
    return None


def row_number_doubt(table: Table, inputs: list[Column]) -> str | None:
    """Object if the table's first column is taken for an input, but may only number the rows."""
    first = inputs[0]
    if first is not table.columns[0] or len(inputs) < 2 or not may_number_rows(first, len(table)):
        return None
    name = spec_name(first)
    span = f"{first.place}-{inputs[-1].place}"
    return (
        f"column {name} may number the rows, or be an input. Write {columns_line(name=name)}, or"
        f" {columns_line(inputs=span)}."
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
