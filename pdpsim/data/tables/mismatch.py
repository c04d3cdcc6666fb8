"""Explaining why no reading of a table's columns suits the net."""

from pdpsim.base.errors import counted, listed, quoted
from pdpsim.data.coding import IGNORE, INPUTS, TARGETS, Expected
from pdpsim.data.remedies import line_with
from pdpsim.data.tables.classes import classes_of, target_fields, whole_numbers
from pdpsim.data.tables.doubts import columns_line, spec_name, words_advice
from pdpsim.data.tables.table import Column, Roles, Table

MOST_LISTED = 6


def mismatch_message(table: Table, roles: Roles, columns: list[Column], expected: Expected) -> str:
    """Return the likeliest reason why a table does not suit the net, with a remedy.

    `roles` are those that are certain, and `columns` are all that could be inputs or targets.
    """
    if empty := [spec_name(column) for column in columns if holds_little(column)]:
        line = line_with(expected.columns, IGNORE, *empty)
        return f"column {empty[-1]} is empty, or nearly. Fill it in, or leave it out with {line}."
    free = [column for column in columns if column not in roles[INPUTS] + roles[TARGETS]]
    width = len(columns)
    if len(free) > 1 and free[0].holds_words and width != expected.inputs.size + 1:
        del free[0]  # These words most likely name the patterns.
        width -= 1
    targets = roles[TARGETS] or free[-1:]
    if width < 2 or not targets:
        return "it takes a column of inputs and a column of targets. Add what is missing."
    if message := unit_count_complaint(roles, expected):
        return message
    words = [column for column in free if column.holds_words and column not in targets]
    if words and not (expected.inputs.is_auto or roles[INPUTS]):
        return words_advice(words[0])
    inputs_suit = expected.inputs.is_auto or roles[INPUTS] or width == expected.inputs.size + 1
    if inputs_suit and (message := target_complaint(table, roles, free, expected)):
        return message
    wanted = f"{expected.size} values ({expected})" if expected.size else str(expected)
    name = spec_name(targets[-1])
    line = columns_line(targets=name) if expected.outputs.layers else columns_line(ignore=name)
    return (
        f"expected {wanted}, but found {width}. Mend the layer sizes, or write `auto` for them; or"
        f" say which column is what, as in {line}."
    )


def holds_little(column: Column) -> bool:
    """True if a column is empty, but for a few remarks that do not recur."""
    is_remarks = column.is_mostly_empty and len(set(column.sample)) == len(column.sample)
    return column.is_empty or (is_remarks and column.holds_words)


def unit_count_complaint(roles: Roles, expected: Expected) -> str | None:
    """Complain if the columns that must be inputs, or targets, make a wrong number of units."""
    sides = {INPUTS: expected.inputs}
    if len(roles[TARGETS]) > 1 and expected.outputs.layers:  # A lone one's classes are counted.
        sides[TARGETS] = expected.outputs
    for role, side in sides.items():
        units = sum(len(classes_of(column)) if column.holds_words else 1 for column in roles[role])
        if units and not side.takes(units):
            names = listed(map(spec_name, roles[role]), most=MOST_LISTED)
            return (
                f"the {role} ({names}) make {counted(units, 'unit')}, but the net has {side.size}."
                " Mend the layer's size, or write `auto` for it."
            )
    return None


def target_complaint(
    table: Table, roles: Roles, free: list[Column], expected: Expected
) -> str | None:
    """Complain of the target, in a table whose other columns could be the inputs."""
    target = (roles[TARGETS] or free)[-1]
    name = spec_name(target)
    size = expected.outputs.size
    if not expected.outputs.layers:
        line = line_with(expected.columns, IGNORE, *map(spec_name, roles[TARGETS] or [target]))
        return f"this net takes no targets, so it has no use for column {name}. Write {line}."
    if not roles[TARGETS] and (roles[INPUTS] or not target.holds_words):
        able = [spec_name(each) for each in free if target_fields(table, [each], expected)]
        if able:
            return (
                f"for the net's outputs, the target may be {listed(able, 'or', MOST_LISTED)}. Say"
                f" which column it is, as in {columns_line(targets=able[-1])}."
            )
    if not (target.holds_words or (size > 1 and whole_numbers(target))):
        return None
    if target.is_numeric:
        remedy = f"For a unit per value, write {columns_line(classes=name)}."
        return f"the net has {size} outputs, but the file declares one number. {remedy}"
    classes = classes_of(target)
    names = listed(map(quoted, classes), most=MOST_LISTED)
    if len(classes) < 2:
        return (
            f"the target column {name} has only one class, {names}, so there is nothing to learn."
            f" Add rows of another; or if it is not the target, write {columns_line(ignore=name)}."
        )
    return (
        f"the net has {counted(size, 'output')}, but the classes number {len(classes)} ({names})."
        " Give the output layer a unit for each, or write `auto` for its size."
    )
