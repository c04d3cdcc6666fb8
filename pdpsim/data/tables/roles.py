"""The plan of a training file: which column is an input, a target, the name, and so on.

What the spec or the file's format says comes first, then the units' names, then headings such as
`target` and `id`. The other columns go in order, in the first of a few readings that fits the net.
"""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from pdpsim.data.plan import (
    FREQUENCY,
    IGNORE,
    INPUTS,
    NAME,
    ROLES,
    SEQUENCE,
    TARGETS,
    Expected,
    Field,
    Side,
)
from pdpsim.data.tables.cells import class_key, folded, is_value
from pdpsim.data.tables.classes import field_of, input_fields, target_fields
from pdpsim.data.tables.doubts import check_no_doubt, misfit
from pdpsim.data.tables.headings import (
    CLASS_HEADINGS,
    FREQUENCY_HEADINGS,
    INDEX_HEADINGS,
    NAME_HEADINGS,
    SEQUENCE_HEADINGS,
    TARGET_HEADING,
)
from pdpsim.data.tables.stated import stated_columns
from pdpsim.data.tables.table import Column, Table

Roles = dict[str, list[Column]]
MOSTLY = 0.9  # of the words in a column differ, if they are names


class Reading(NamedTuple):
    inputs: list[Column]
    targets: list[Column]
    others: Roles


def find_fields(table: Table, expected: Expected) -> list[Field]:
    """A field for every column."""
    roles = certain_roles(table, expected)
    stated = bool(roles[INPUTS] or expected.columns.targets)
    # A file with no targets can be tested, but only if no reading gives it some.
    tried = sorted(readings(table, roles, expected), key=lambda reading: not reading.targets)
    for reading in tried:
        inputs = input_fields(table, reading.inputs, expected, stated)
        targets = target_fields(table, reading.targets, expected) if inputs else None
        if inputs and targets is not None:
            others = [field_of(c, role) for role, cs in reading.others.items() for c in cs]
            fields = inputs + targets + others
            places = {field.place for field in fields}
            fields += [field_of(c, IGNORE) for c in table.columns if c.place not in places]
            check_no_doubt(table, fields, expected, stated=bool(roles[INPUTS]))
            return fields
    raise misfit(table, roles, without(table.columns, roles, [INPUTS, TARGETS]), expected)


def without(columns: list[Column], roles: Roles, but: list[str] | None = None) -> list[Column]:
    taken = {column for role, given in roles.items() if role not in (but or ()) for column in given}
    return [column for column in columns if column not in taken]


def certain_roles(table: Table, expected: Expected) -> Roles:
    roles = {role: stated_columns(table, expected, role) for role in ROLES}
    sides = {INPUTS: expected.inputs, TARGETS: expected.outputs}
    for role in ROLES:
        free = [column for column in without(table.columns, roles) if column.role in ("", role)]
        named = by_name(free, sides[role]) if role in sides else []
        roles[role] = roles[role] or named or [column for column in free if column.role == role]
    roles[TARGETS] = roles[TARGETS] or by_name(roles[INPUTS], expected.outputs)  # an autoencoder
    if not (expected.outputs.layers or roles[INPUTS]):  # a net that has no use for targets
        free = without(table.columns, roles)
        classes = [
            c for c in free if c.key in CLASS_HEADINGS or (is_marked(c, free) and c.key != "y")
        ]
        roles[IGNORE] += classes
    first = table.columns[0]
    names = [c for key in NAME_HEADINGS for c in without(table.columns, roles) if c.key == key]
    if table.has_header and first.key in INDEX_HEADINGS and without([first], roles):
        names.append(first)
    roles[NAME] = roles[NAME] or names[:1]
    roles[IGNORE] += without(names, roles)
    return roles


def by_name(columns: list[Column], side: Side) -> list[Column]:
    """The columns that are headed as the units are named; none, unless every unit has one."""
    for spelling in (str, folded) if side.names and all(side.names) else ():
        headed = {spelling(column.heading): column for column in reversed(columns)}
        found = [headed[key] for name in side.names if (key := spelling(name)) in headed]
        if len(set(found)) == len(side.names):
            return found
    return []


def readings(table: Table, roles: Roles, expected: Expected) -> Iterator[Reading]:
    """The likeliest first."""
    free = without(table.columns, roles)
    special = {
        role: [column]
        for role, headings in ((SEQUENCE, SEQUENCE_HEADINGS), (FREQUENCY, FREQUENCY_HEADINGS))
        for column in reversed(free)
        if column.key in headings and not roles[role]
        if not (role == FREQUENCY and column.holds_words)
    }
    # A column headed `frequency` is an input after all, if the net needs it for one.
    for kept in (each for n in (2, 1, 0) for each in combinations(special, n)):
        others = {role: roles[role] for role in ROLES if role not in (INPUTS, TARGETS)}
        others |= {role: special[role] for role in kept}
        rest = without(free, others)
        for has_names in name_choices(table, rest, roles, expected):
            role = IGNORE if others[NAME] else NAME
            named = others | {role: others[role] + rest[:1]} if has_names else others
            for inputs, targets in splits(table, rest[has_names:], roles, expected):
                yield Reading(inputs, targets, named)


def name_choices(table: Table, rest: list[Column], roles: Roles, expected: Expected) -> list[bool]:
    """Is the first column one of names? Both answers are given where both are worth trying."""
    if not rest or rest[0] is not without(table.columns, roles, [INPUTS, TARGETS, FREQUENCY])[0]:
        return [False, True] if rest and rest[0].holds_words and not expected.is_auto else [False]
    first = rest[0]
    if not first.holds_words:
        return [False] if expected.inputs.is_auto or not plainly_names(first) else [False, True]
    if expected.inputs.is_auto and not roles[INPUTS]:
        differ = len(set(first.top)) > MOSTLY * len(first.top)
        return [differ and not first.is_mostly_empty and not is_marked(first, rest)]
    is_target = is_marked(first, rest) or is_class_column(first, expected)
    return [False, True] if is_target or expected.columns.targets else [True]


def plainly_names(column: Column) -> bool:
    """Numbers are names only if they plainly are: a file for a wider net must not be misread."""
    top = column.top
    if not all(map(is_value, top)):
        return True
    whole = all(re.fullmatch(r"\d+(e\d+)?", cell) for cell in top)
    return whole and not set(top) <= {"0", "1"} and len(column.levels[0]) == len(column.cells) > 1


def is_marked(column: Column, columns: list[Column]) -> bool:
    """Does its heading mark a target? Beside an x, y is a coordinate, except in just `y, x`."""
    if column.key != "y":
        return bool(TARGET_HEADING.fullmatch(column.key))
    keys = [re.sub(r" ?[(\[].*", "", each.key) for each in columns]  # less a unit, as in `x (m)`
    return "x" not in keys or keys == ["y", "x"]


def is_class_column(column: Column, expected: Expected) -> bool:
    if expected.outputs.is_auto:
        return False
    repeats = column.holds_words and 1 < expected.outputs.size <= len(column.top) // 2
    counts = repeats and len(set(map(class_key, column.levels[0]))) == expected.outputs.size
    return counts or column.key in CLASS_HEADINGS


def splits(
    table: Table, rest: list[Column], roles: Roles, expected: Expected
) -> Iterator[tuple[list[Column], list[Column]]]:
    """Ways to share the remaining columns between the inputs and the targets."""
    inputs, outputs = roles[INPUTS], expected.outputs
    if roles[TARGETS]:
        yield inputs or rest, roles[TARGETS]
        return
    every = inputs + rest
    marked, is_open = [column for column in rest if is_marked(column, every)], set(every)
    worded = [column for column in rest if column.holds_words]
    choices = [marked] if marked else []
    if not outputs.is_auto:
        choices += [[column] for column in rest if is_class_column(column, expected)][:1]
        choices += [worded] if len(worded) == 1 and not expected.inputs.is_auto else []
    for count in (1,) if outputs.is_auto else (outputs.size, 1):
        last = rest[-count:]
        # Where the inputs are known by the units' names, nothing says which other column is meant.
        ends_table = last == [c for c in table.columns if c in is_open][-count:]
        in_order = ends_table and bool(expected.columns.inputs or outputs.is_auto)
        choices += [last] if last and (not inputs or last == rest or in_order) else []
    if not outputs.is_auto and not (inputs and rest):
        choices.append([])
    for targets in choices:
        if set(marked) <= (taken := set(targets)):
            yield inputs or [column for column in rest if column not in taken], targets
