"""How columns become units: one for a column of values, or one for each class in it."""

from collections import Counter

import numpy as np

from pdpsim.data.plan import INPUTS, TARGETS, Expected, Field, Side, size_of
from pdpsim.data.tables.cells import IGNORED, SHEET_ERROR, class_key, folded, value_of
from pdpsim.data.tables.headings import CLASS_HEADINGS
from pdpsim.data.tables.stated import CLASSES, stated_columns
from pdpsim.data.tables.table import Column, Table

MOST_CODES = 30  # whole numbers 0, 1, 2, ... beyond these are a count, not classes
LONGEST_CASED_LABEL = 2


def field_of(column: Column, role: str, classes: tuple[str, ...] = ()) -> Field:
    return Field(role, column.place, column.heading, column.holds_words, classes)


def classes_of(column: Column, count: int = 0) -> tuple[str, ...]:
    """In order. Labels that differ only in case or spacing are one, unless `count` needs both.

    Short ones such as `Aa` and `aa` are kept apart too, if each spelling recurs.
    """
    rows: Counter[str] = Counter()
    for label, times in zip(column.labels[0], np.bincount(column.labels[1]), strict=True):
        if label is not None and label != IGNORED and not SHEET_ERROR.fullmatch(label):
            rows[label] += int(times)
    meant = all(len(label) <= LONGEST_CASED_LABEL and times > 1 for label, times in rows.items())
    labels = list(rows)
    if len(labels) != count and not (meant and not count):
        labels = list({class_key(label): label for label, _ in rows.most_common()[::-1]}.values())
    return tuple(sorted(labels, key=lambda label: (value_of(label) or 0, label.casefold())))


def whole_numbers(column: Column) -> list[int]:
    """Its different values, if all are whole numbers."""
    if column.numbers is not None and (column.numbers % 1).any():
        return []
    values = [] if column.holds_words else [value_of(label) for label in classes_of(column)]
    return (
        [int(v or 0) for v in values] if all(v is not None and v % 1 == 0 for v in values) else []
    )


def is_categorical(table: Table, column: Column, expected: Expected) -> bool:
    return column.holds_words or column in stated_columns(table, expected, CLASSES)


def sharing(fields: list[Field]) -> list[Field]:
    return [field._replace(shared=len(field.classes) == 2) for field in fields]


def as_planned(columns: list[Column], expected: Expected, role: str) -> list[Field] | None:
    """With the training file's classes, if these are its columns and not a value for each unit."""
    known = expected.plan.having(role) if expected.plan else []
    if len(known) != len(columns) or not any(field.classes for field in known):
        return None
    pairs = list(zip(known, columns, strict=True))
    if any(field.size == 1 and field.words != column.holds_words for field, column in pairs):
        return None
    return [field._replace(place=column.place, heading=column.heading) for field, column in pairs]


def input_fields(
    table: Table, columns: list[Column], expected: Expected, stated: bool
) -> list[Field] | None:
    """None if they do not fit the net. Words are inputs only where the spec has asked for that."""
    if planned := as_planned(columns, expected, INPUTS):
        return planned
    side, said = expected.inputs, stated_columns(table, expected, CLASSES)
    worded = {c for c in columns if c.holds_words or c in said or (c.nominal and side.is_auto)}
    if not columns or (worded and (expected.plan or not (stated or said or side.is_auto))):
        return None
    fields = [field_of(c, INPUTS, classes_of(c) if c in worded else ()) for c in columns]
    return next((each for each in (fields, sharing(fields)) if side.takes(size_of(each))), None)


def target_fields(table: Table, columns: list[Column], expected: Expected) -> list[Field] | None:
    """None if they do not fit the net."""
    side = expected.outputs
    if all(column.is_empty for column in columns):  # none, or a heading with nothing under it
        return None if side.is_auto else []
    if planned := as_planned(columns, expected, TARGETS):
        return planned
    if len(columns) == 1 and (side.is_auto or side.size > 1):
        if not holds_classes(table, columns[0], expected):
            return [field_of(columns[0], TARGETS)] if side.takes(1) else None
        classes = in_unit_order(classes_of(columns[0], side.size), side)
        fits = side.takes(len(classes)) and len(classes) > 1
        return [field_of(columns[0], TARGETS, classes)] if fits else None
    fields = [
        field_of(c, TARGETS, classes_of(c, 2) if is_categorical(table, c, expected) else ())
        for c in columns
    ]
    if any(len(field.classes) == 1 for field in fields):
        return None
    if len(fields) == 1 and set(map(folded, side.names)) & set(map(folded, fields[0].classes[:1])):
        # A lone unit that is named for one of its two classes is on for that one.
        fields = [fields[0]._replace(classes=fields[0].classes[::-1])]
    return next((each for each in (fields, sharing(fields)) if side.takes(size_of(each))), None)


def holds_classes(table: Table, column: Column, expected: Expected) -> bool:
    """Of a lone target column, for a net that could have several outputs."""
    if is_categorical(table, column, expected) or column.is_numeric:
        return not column.is_numeric
    numbers, side = whole_numbers(column), expected.outputs
    headed = column.nominal or column.key in CLASS_HEADINGS
    if not side.is_auto:
        named = {str(number) for number in numbers} <= set(side.names)
        return headed or (bool(numbers) and (named or len(numbers) == side.size))
    if set(numbers) <= {-1, 0, 1} and len(numbers) < 3:  # one unit can stand for these as they are
        return bool(numbers) and expected.softmax
    count = len(numbers)
    are_codes = numbers[0] in (-1, 0, 1) and numbers[-1] - numbers[0] == count - 1 < MOST_CODES
    return headed or expected.softmax or (2 * count <= len(table) and (count == 2 or are_codes))


def in_unit_order(classes: tuple[str, ...], side: Side) -> tuple[str, ...]:
    """Units that are named for the classes fix their order, and need not all be in the file."""
    return side.names if set(map(folded, side.names)) & set(map(folded, classes)) else classes
