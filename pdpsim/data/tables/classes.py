"""How columns become units: one for a column of values, or one for each class in it."""

from collections import Counter

import numpy as np

from pdpsim.data.coding import INPUTS, TARGETS, Expected, Field, Side, size_of
from pdpsim.data.tables.cells import IGNORED, SHEET_ERROR, class_key, folded, value_of
from pdpsim.data.tables.headings import CLASS_HEADINGS
from pdpsim.data.tables.stated import CLASSES, stated_columns
from pdpsim.data.tables.table import Column, Table

MOST_CODES = 30  # More whole numbers 0, 1, 2, ... than this are a count, and not classes.
LONGEST_CASED_LABEL = 2  # In labels as short as `Aa` and `aa`, letter case may be meant.


def field_of(column: Column, role: str, classes: tuple[str, ...] = ()) -> Field:
    return Field(role, column.place, column.heading, column.holds_words, classes)


def moved_to(field: Field, column: Column) -> Field:
    """Return a field of the training file, at the place and heading of a later file's column."""
    return field._replace(place=column.place, heading=column.heading)


def classes_of(column: Column, count: int = 0) -> tuple[str, ...]:
    """Return the classes in a column, in numerical and then alphabetical order.

    Labels that differ only in case or spacing are one class, under its commonest spelling. They are
    kept apart if that gives the `count` classes that are wanted. With no `count`, they are kept
    apart if all labels are short, as `Aa` and `aa` are, and each recurs. Labels that the file
    declares are always kept apart, and are classes even if no row has them, unless `count` says no.
    """
    rows_with = label_counts(column)
    if column.declared:
        keep_apart = True
        if len(rows_with) != count or not count:
            rows_with.update(column.declared)
    elif count:
        keep_apart = len(rows_with) == count
    else:
        keep_apart = all(
            len(label) <= LONGEST_CASED_LABEL and rows > 1 for label, rows in rows_with.items()
        )
    labels = list(rows_with)
    if not keep_apart:
        # The commonest spelling comes last, and so replaces the others.
        spellings = {class_key(label): label for label, _ in reversed(rows_with.most_common())}
        labels = list(spellings.values())
    return tuple(sorted(labels, key=lambda label: (value_of(label) or 0, label.casefold())))


def label_counts(column: Column) -> Counter[str]:
    """Return how many rows have each label. Gaps, `*` and a spreadsheet's errors are no labels."""
    labels, codes = column.labels
    counts: Counter[str] = Counter()
    for label, rows in zip(labels, np.bincount(codes), strict=True):
        if label is not None and label != IGNORED and not SHEET_ERROR.fullmatch(label):
            counts[label] += int(rows)
    return counts


def whole_numbers(column: Column) -> list[int]:
    """Return a column's different values in rising order, if all are whole numbers; or else []."""
    if column.holds_words or (column.numbers is not None and (column.numbers % 1).any()):
        return []
    numbers = []
    for label in classes_of(column):
        value = value_of(label)
        if value is None or value % 1 != 0:
            return []
        numbers.append(int(value))
    return numbers


def is_categorical(table: Table, column: Column, expected: Expected) -> bool:
    """True if a column holds words, or the spec lists it under `classes`."""
    return column.holds_words or column in stated_columns(table, expected, CLASSES)


def sized_for(side: Side, fields: list[Field]) -> list[Field] | None:
    """Return the fields so that they make as many units as a side of the net has; or else None.

    If a unit for each class is too many, each column of two classes gets one unit for both.
    """
    if side.takes(size_of(fields)):
        return fields
    sharing = [field._replace(shared=len(field.classes) == 2) for field in fields]
    return sharing if side.takes(size_of(sharing)) else None


def as_in_training(columns: list[Column], expected: Expected, role: str) -> list[Field] | None:
    """Return fields with the training file's classes, if a later file's columns are like its own.

    Return None if they are not, as when the later file has a value for each unit.
    """
    known = expected.coding.having(role) if expected.coding else []
    if len(known) != len(columns) or not any(field.classes for field in known):
        return None
    pairs = list(zip(known, columns, strict=True))
    if any(field.size == 1 and field.words != column.holds_words for field, column in pairs):
        return None
    return [moved_to(field, column) for field, column in pairs]


def input_fields(
    table: Table, columns: list[Column], expected: Expected, roles_are_stated: bool
) -> list[Field] | None:
    """Return the fields that make these columns the inputs; or None if they do not suit the net.

    Words are inputs only where the spec has asked for that: by an `auto` size, by listing
    `classes`, or by stating which columns are the inputs or the targets (`roles_are_stated`).
    """
    if known := as_in_training(columns, expected, INPUTS):
        return known
    side = expected.inputs
    stated_classes = stated_columns(table, expected, CLASSES)
    categorical = {
        column
        for column in columns
        if column.holds_words or column in stated_classes or (column.nominal and side.is_auto)
    }
    # A later file cannot bring classes of its own.
    allows_classes = not expected.coding and (roles_are_stated or stated_classes or side.is_auto)
    if not columns or (categorical and not allows_classes):
        return None
    fields = []
    for column in columns:
        classes = classes_of(column) if column in categorical else ()
        fields.append(field_of(column, INPUTS, classes))
    return sized_for(side, fields)


def target_fields(table: Table, columns: list[Column], expected: Expected) -> list[Field] | None:
    """Return the fields that make these columns the targets; None if they do not suit the net."""
    side = expected.outputs
    if all(column.is_empty for column in columns):  # There are none, or they have only headings.
        return None if side.is_auto else []
    if known := as_in_training(columns, expected, TARGETS):
        return known
    if len(columns) == 1 and (side.is_auto or side.size > 1):
        return lone_target_fields(table, columns[0], expected)
    fields = []
    for column in columns:
        classes = classes_of(column, 2) if is_categorical(table, column, expected) else ()
        fields.append(field_of(column, TARGETS, classes))
    if any(len(field.classes) == 1 for field in fields):
        return None
    if len(fields) == 1 and has_unit_named(side, fields[0].classes[:1]):
        # A shared unit is on for the second class, which should be the one that it is named for.
        fields = [fields[0]._replace(classes=fields[0].classes[::-1])]
    return sized_for(side, fields)


def lone_target_fields(table: Table, column: Column, expected: Expected) -> list[Field] | None:
    """Do what `target_fields` does, for one column and a net that may have several outputs."""
    side = expected.outputs
    if not holds_classes(table, column, expected):
        return [field_of(column, TARGETS)] if side.takes(1) else None
    classes = classes_of(column, side.size)
    if has_unit_named(side, classes):
        # Units that are named for the classes fix their order, and need not all be in the file.
        classes = side.names
    if len(classes) > 1 and side.takes(len(classes)):
        return [field_of(column, TARGETS, classes)]
    return None


def holds_classes(table: Table, column: Column, expected: Expected) -> bool:
    """True if the only target column holds classes, each to get an output, and not amounts."""
    if is_categorical(table, column, expected):
        return True
    if column.is_numeric:
        return False
    side = expected.outputs
    numbers = whole_numbers(column)
    is_declared = column.nominal or column.key in CLASS_HEADINGS
    if not side.is_auto:
        name_units = {str(number) for number in numbers} <= set(side.names)
        return is_declared or (bool(numbers) and (name_units or len(numbers) == side.size))
    if set(numbers) <= {-1, 0, 1} and len(numbers) < 3:  # One unit can take these as they are.
        return expected.softmax if numbers else bool(column.declared)
    return is_declared or expected.softmax or look_like_codes(numbers, len(table))


def look_like_codes(numbers: list[int], rows: int) -> bool:
    """True if different whole numbers, in rising order, look like codes for classes.

    They must recur, and be either just two, or a short unbroken run from -1, 0 or 1.
    """
    count = len(numbers)
    is_run = numbers[0] in (-1, 0, 1) and numbers[-1] - numbers[0] == count - 1
    return 2 * count <= rows and (count == 2 or (is_run and count <= MOST_CODES))


def has_unit_named(side: Side, classes: tuple[str, ...]) -> bool:
    """True if a unit on this side of the net is named for one of the classes."""
    return bool(set(map(folded, side.names)) & set(map(folded, classes)))
