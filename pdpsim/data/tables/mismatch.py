"""Explaining why no reading of a table's columns suits the net.

Each function whose name ends in `_complaint` returns a message for the user, or None if the cause
that it looks for is absent.
"""

from pdpsim.base.errors import counted, listed, quoted
from pdpsim.data.coding import IGNORE, INPUTS, TARGETS, Expected
from pdpsim.data.remedies import line_with
from pdpsim.data.tables.classes import classes_of, whole_numbers
from pdpsim.data.tables.doubts import columns_line, spec_name, spec_names, words_advice
from pdpsim.data.tables.table import Column, Roles

MOST_LISTED = 6


def mismatch_message(roles: Roles, columns: list[Column], expected: Expected) -> str:
    """Return the likeliest reason why a table does not suit the net, with a remedy.

    `roles` are those that are certain, and `columns` are all that could be inputs or targets.
    """
    if len(columns) > 2 and (empty := [spec_name(each) for each in columns if holds_little(each)]):
        ignoring = line_with(expected.columns, IGNORE, *empty)
        return (
            f"column {empty[-1]} is empty, or nearly. Fill it in, or leave it out with {ignoring}."
        )
    free = [column for column in columns if column not in roles[INPUTS] + roles[TARGETS]]
    if len(free) > 1 and free[0].holds_words and len(columns) != expected.inputs.size + 1:
        names = free.pop(0)  # These words most likely name the patterns.
        columns = [column for column in columns if column is not names]
    targets = roles[TARGETS] or free[-1:]
    if len(columns) < 2 or not targets:
        return "it takes a column of inputs and a column of targets. Add what is missing."
    if all(column.is_empty for column in targets):
        ignoring = columns_line(ignore=spec_names(targets))
        return f"column {spec_name(targets[0])} is empty. Fill it in, or leave it out: {ignoring}."
    return (
        word_input_complaint(free, targets, expected)
        or unit_count_complaint(roles, expected)
        or unknown_target_complaint(roles, free)
        or classes_complaint(roles, free, len(columns), expected)
        or width_message(len(columns), targets[-1], expected)
    )


def holds_little(column: Column) -> bool:
    """True if a column is empty, but for a few remarks that do not recur."""
    is_remarks = column.is_mostly_empty and len(set(column.sample)) == len(column.sample)
    return column.is_empty or (is_remarks and column.holds_words)


def word_input_complaint(
    free: list[Column], targets: list[Column], expected: Expected
) -> str | None:
    """Complain of a column of words that would be an input to a layer of a fixed size."""
    if expected.inputs.is_auto:
        return None
    for column in free:
        if column.holds_words and column not in targets:
            return words_advice(column)
    return None


def unit_count_complaint(roles: Roles, expected: Expected) -> str | None:
    """Complain if the columns that must be inputs, or targets, make a wrong number of units."""
    sides = {INPUTS: expected.inputs}
    if len(roles[TARGETS]) > 1:  # For a lone target column, the classes are counted instead.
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


def unknown_target_complaint(roles: Roles, free: list[Column]) -> str | None:
    """Complain if the inputs are certain, and any of several other columns could be the target."""
    if not roles[INPUTS] or roles[TARGETS] or len(free) < 2:
        return None
    choices = listed(map(spec_name, free), "or", MOST_LISTED)
    example = columns_line(targets=spec_name(free[-1]))
    return f"the target may be {choices}. Say which, as in {example}."


def classes_complaint(
    roles: Roles, free: list[Column], width: int, expected: Expected
) -> str | None:
    """Complain of the target's classes, if the rest of the `width` columns could be the inputs."""
    if not (expected.inputs.is_auto or roles[INPUTS] or width == expected.inputs.size + 1):
        return None
    if roles[TARGETS]:
        return class_count_complaint(roles[TARGETS][0], expected)
    return misplaced_classes_complaint(free, expected) or class_count_complaint(free[-1], expected)


def misplaced_classes_complaint(free: list[Column], expected: Expected) -> str | None:
    """Complain if a column other than the last has a whole number for each of the net's outputs."""
    size = expected.outputs.size
    if size < 2 or free[-1].holds_words or free[-1].is_numeric:
        return None
    for column in free:
        if len(whole_numbers(column)) == size:
            name = spec_name(column)
            return (
                f"the last column does not hold {size} classes, but column {name} could. If it"
                f" does, write {columns_line(targets=name)}."
            )
    return None


def class_count_complaint(target: Column, expected: Expected) -> str | None:
    """Complain if the target column holds classes, since it is then their number that is wrong."""
    size = expected.outputs.size
    if not (target.holds_words or (size > 1 and whole_numbers(target))):
        return None
    if target.is_numeric:
        remedy = f"For a unit per value, write {columns_line(classes=spec_name(target))}."
        return f"the net has {size} outputs, but the file declares one number. {remedy}"
    classes = classes_of(target)
    names = listed(map(quoted, classes), most=MOST_LISTED)
    if len(classes) < 2:
        name = spec_name(target)
        return (
            f"the target column {name} has only one class, {names}, so there is nothing to learn."
            f" Add rows of another; or if it is not the target, write {columns_line(ignore=name)}."
        )
    return (
        f"the net has {counted(size, 'output')}, but the classes number {len(classes)} ({names})."
        " Give the output layer a unit for each, or write `auto` for its size."
    )


def width_message(width: int, target: Column, expected: Expected) -> str:
    """Return the message for a table that simply has too many columns, or too few."""
    wanted = f"{expected.size} values ({expected})" if expected.size else str(expected)
    return (
        f"expected {wanted}, but found {width}. Mend the layer sizes, or write `auto` for them; or"
        f" say which column is what, as in {columns_line(targets=spec_name(target))}."
    )
