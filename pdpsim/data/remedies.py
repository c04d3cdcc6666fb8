"""What users are told to do about a table's cells or columns that do not suit the net."""

from pdpsim.base.errors import PdpsimError, counted, listed, quoted, warn
from pdpsim.data.coding import IGNORE, INPUTS, TARGETS, Coding, Expected, Field
from pdpsim.data.tables.doubts import spec_name
from pdpsim.data.tables.table import Table
from pdpsim.spec.schema import Columns
from pdpsim.spec.to_yaml import flow

MOST_LISTED = 8


def line_with(columns: Columns, key: str, *names: str | int) -> str:
    """Return the line of a spec that adds some columns to those that one key already lists."""
    already = [int(name) if name.isdecimal() else name for name in getattr(columns, key)]
    entries = [*already, *names]
    return f"`columns: {{{key}: {flow(entries if len(entries) > 1 else entries[0])}}}`"


def or_ignore(field: Field) -> str:
    """Return the further remedy that a faulty target has, or "" for any other column."""
    return ", or write * to ignore the target" if field.role == TARGETS else ""


def or_not_amounts(field: Field, name: str | int, columns: Columns) -> str:
    """Return the further remedies for a word among the numbers of a training file's column."""
    if field.role not in (INPUTS, TARGETS):
        return ""
    remedy = f". If the column holds classes, write {line_with(columns, 'classes', name)}"
    if field.role == INPUTS:
        remedy += f"; to leave it out, {line_with(columns, IGNORE, name)}"
    return remedy


def explain_gap(table: Table, field: Field, text: str, expected: Expected) -> tuple[str, str]:
    """Return words for a cell whose value is missing, and the remedy."""
    column = table.column_at[field.place]
    can_be_left_out = not expected.coding and len(table.columns) > 2
    if can_be_left_out and (column.is_empty or column.is_mostly_empty):
        ignoring = line_with(expected.columns, IGNORE, spec_name(column))
        return "empty, as in most rows", f"Fill the column in, or leave it out with {ignoring}"
    found = f"{quoted(text)}, a missing value" if text else "empty"
    remedy = (
        f"Fill it in{or_ignore(field)}. To leave such rows out, write"
        " `columns: {missing: drop}` in the spec"
    )
    if field.role == INPUTS:
        remedy += "; `mean` fills them instead"
    return found, remedy


def new_class_remedy(field: Field, in_file: tuple[str, ...], expected: Expected) -> str:
    """Return the remedies for a class that the net lacks. `in_file` are the column's classes."""
    known = listed(map(quoted, field.classes), most=MOST_LISTED)
    remedy = f"The net has {known}. Respell it{or_ignore(field)}"
    targets = expected.coding.having(TARGETS) if expected.coding else []
    is_only_target = field.role == TARGETS and len(targets) == 1
    if not is_only_target or len(expected.outputs.layers) > 1:
        return remedy
    spellings = {name.casefold() for name in field.classes}
    units = [*field.classes, *(name for name in in_file if name.casefold() not in spellings)]
    (layer,) = expected.outputs.layers
    return (
        f"{remedy}. To give it a unit, name the output's units in place of its size, as in"
        f" `{layer}: {{units: {flow(units)}}}`, and train afresh"
    )


def lacking_columns_error(table: Table, absent: list[str]) -> PdpsimError:
    """Return the error for a later file that lacks some of the training file's headings."""
    wanted = listed(map(quoted, absent), most=MOST_LISTED)
    present = listed((quoted(column.heading) for column in table.columns), most=MOST_LISTED)
    return PdpsimError(
        f"the training file has {wanted}, but this one has only {present}. Head the columns alike,"
        " or delete this header to have them taken in order.",
        table.where(),
    )


def other_columns_error(table: Table, coding: Coding) -> PdpsimError:
    """Return the error for a later file whose columns cannot be matched to the training file's."""
    by_place = {field.place: field for field in coding.fields}
    kinds = [
        f"{field.label} ({'words' if field.words else 'numbers'})"
        for _, field in sorted(by_place.items())
    ]
    width = counted(len(table.columns), "column")
    remedy = "Delete any others, such as a column of row numbers"
    if all(field.heading for field in coding.having(INPUTS)):
        remedy += "; or give it a header, so that they are passed over"
    return PdpsimError(
        f"it has {width}, and these are not the training file's columns, which"
        f" are {listed(kinds, most=MOST_LISTED)}. Give it the same. {remedy}.",
        table.where(),
    )


def warn_of_new_words(field: Field, words: list[str], rows: int, where: str) -> None:
    """Warn that so many rows, the first of them at `where`, have words that the net lacks."""
    warn(
        f"{where}: in {counted(rows, 'row')}, column {field.label} has a word that the net was not"
        f" trained on ({listed(map(quoted, words), most=MOST_LISTED)}). Such a word turns on none"
        " of the column's units."
    )
