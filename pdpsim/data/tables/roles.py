"""The coding of a training file: which column is an input, a target, the name, and so on.

What the spec or the file's format says comes first, then the units' names, then headings such as
`target` and `id`. The other columns go in order, in the first of a few readings that suits the net.
"""

import re
from collections.abc import Iterator
from itertools import combinations

from pdpsim.base.errors import PdpsimError
from pdpsim.data.coding import (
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
from pdpsim.data.tables.cells import class_key, is_value
from pdpsim.data.tables.claims import check_no_claim
from pdpsim.data.tables.classes import field_of, input_fields, target_fields
from pdpsim.data.tables.doubts import check_no_doubt
from pdpsim.data.tables.headings import (
    CLASS_HEADINGS,
    INDEX_HEADINGS,
    NAME_HEADINGS,
    ROLE_OF_HEADING,
    columns_headed,
    has_target_heading,
)
from pdpsim.data.tables.mismatch import mismatch_message
from pdpsim.data.tables.stated import stated_columns
from pdpsim.data.tables.table import DISTINCT_SHARE, Column, Roles, Table


def find_fields(table: Table, expected: Expected) -> list[Field]:
    """Return a field for every column, by the likeliest reading that suits the net.

    Refuse a table that no reading suits, or whose reading is in doubt.
    """
    roles = certain_roles(table, expected)
    roles_are_stated = bool(roles[INPUTS] or expected.columns.targets)
    # A file with no targets can be tested, but only if no reading gives it some.
    for reading in sorted(readings(table, roles, expected), key=lambda each: not each[TARGETS]):
        inputs = input_fields(table, reading[INPUTS], expected, roles_are_stated)
        if not inputs:
            continue
        targets = target_fields(table, reading[TARGETS], expected)
        if targets is None:
            continue
        if targets and not (roles[TARGETS] or roles[INPUTS] or expected.coding):
            check_no_claim(table, reading[INPUTS], reading[TARGETS], expected)
        fields = inputs + targets
        for role in (NAME, SEQUENCE, FREQUENCY, IGNORE):
            fields += [field_of(column, role) for column in reading[role]]
        used = {field.place for field in fields}
        fields += [field_of(column, IGNORE) for column in table.columns if column.place not in used]
        check_no_doubt(table, fields, roles, expected)
        return fields
    usable = free_columns(table.columns, roles, but_for=(INPUTS, TARGETS))
    raise PdpsimError(mismatch_message(table, roles, usable, expected), table.where())


def free_columns(
    columns: list[Column], roles: Roles, but_for: tuple[str, ...] = ()
) -> list[Column]:
    """Return the columns that have no role yet, and those whose role is in `but_for`."""
    taken = {column for role in roles if role not in but_for for column in roles[role]}
    return [column for column in columns if column not in taken]


def certain_roles(table: Table, expected: Expected) -> Roles:
    """Return the roles that the spec, the units' names, the file's format or a heading fixes."""
    roles = {role: stated_columns(table, expected, role) for role in ROLES}
    sides = {INPUTS: expected.inputs, TARGETS: expected.outputs}
    for role in ROLES:
        free = [
            column for column in free_columns(table.columns, roles) if column.role in ("", role)
        ]
        if not roles[role] and role in sides:
            roles[role] = columns_named_as_units(free, sides[role])
        if not roles[role]:
            roles[role] = [column for column in free if column.role == role]
    # An autoencoder's outputs may be named as its inputs are. But no held unit is its own target.
    if not roles[TARGETS] and set(expected.inputs.holding).isdisjoint(expected.outputs.layers):
        roles[TARGETS] = columns_named_as_units(roles[INPUTS], expected.outputs)
    free = free_columns(table.columns, roles)
    if not expected.outputs.layers and not roles[INPUTS]:  # Classes and targets are left out.
        marked = [c for c in free if c.key in CLASS_HEADINGS or has_target_heading(c, free)]
        roles[IGNORE] += [column for column in marked if column.key != "y"]
    names = [column for key in NAME_HEADINGS for column in free if column.key == key]
    first = table.columns[0]
    if table.has_header and first.key in INDEX_HEADINGS and first in free:
        names.append(first)
    if not roles[NAME]:
        roles[NAME] = names[:1]
    roles[IGNORE] += free_columns(names, roles)
    return roles


def columns_named_as_units(columns: list[Column], side: Side) -> list[Column]:
    """Return, for each unit, the column that is headed by its name; or [] if any unit has none."""
    found = list(columns_headed(columns, side.names).values())
    return found if len(set(found)) == len(side.names) else []


def readings(table: Table, roles: Roles, expected: Expected) -> Iterator[Roles]:
    """Yield the ways to give roles to the columns that have none yet, the likeliest first."""
    free = free_columns(table.columns, roles)
    for optional in optional_roles(free, roles):
        rest = free_columns(free, optional)
        for first_is_names in name_choices(table, rest, roles, expected):
            others = roles | optional
            if first_is_names:
                role = IGNORE if roles[NAME] else NAME
                others[role] = roles[role] + rest[:1]
            to_share = free_columns(rest, others)
            for targets in target_choices(table, to_share, roles, expected):
                inputs = roles[INPUTS] or free_columns(to_share, {TARGETS: targets})
                yield others | {INPUTS: inputs, TARGETS: targets}
                if expected.columns.ahead and not roles[INPUTS]:  # A series may foretell itself.
                    both = [column for column in table.columns if column in inputs + targets]
                    yield others | {INPUTS: both, TARGETS: targets}


def optional_roles(free: list[Column], roles: Roles) -> Iterator[Roles]:
    """Yield the roles that the headings `sequence` and `frequency` give: both, one, and neither.

    Such a column is an input after all, if the net needs it for one.
    """
    headed: Roles = {}
    for column in free:
        role = ROLE_OF_HEADING.get(column.key, "")
        if role == SEQUENCE or (role == FREQUENCY and not column.holds_words):
            headed.setdefault(role, [column])
    possible = [role for role in (SEQUENCE, FREQUENCY) if role in headed and not roles[role]]
    for count in (2, 1, 0):
        for kept in combinations(possible, count):
            yield {role: headed[role] for role in kept}


def name_choices(table: Table, rest: list[Column], roles: Roles, expected: Expected) -> list[bool]:
    """Return the answers worth trying, in order, to whether `rest[0]` names the patterns."""
    if not rest:
        return [False]
    first = rest[0]
    leading = free_columns(table.columns, roles, but_for=(INPUTS, TARGETS, FREQUENCY))[0]
    if first is not leading:  # Names seldom come after a column of values.
        may_be_names = first.holds_words and not expected.is_auto
    elif not first.holds_words:
        may_be_names = not expected.inputs.is_auto and numbers_are_plainly_names(first)
    elif expected.inputs.is_auto and not roles[INPUTS]:
        # Any number of inputs would suit the net, so only the words themselves can tell.
        words_differ = len(set(first.sample)) > DISTINCT_SHARE * len(first.sample)
        return [words_differ and not first.is_mostly_empty and not has_target_heading(first, rest)]
    else:
        may_be_target = has_target_heading(first, rest) or is_class_column(first, expected)
        return [False, True] if may_be_target or expected.columns.targets else [True]
    if roles[INPUTS] and not expected.outputs.layers:  # The column has no other use.
        return [may_be_names]
    return [False, True] if may_be_names else [False]


def numbers_are_plainly_names(column: Column) -> bool:
    """True if a column of mostly numbers has some words too, or has only distinct whole numbers.

    Other numbers are never taken for names, so that a file for a wider net is not misread.
    """
    sample = column.sample
    if not all(map(is_value, sample)):
        return True
    are_whole = all(re.fullmatch(r"\d+(e\d+)?", cell) for cell in sample)
    if not are_whole or set(sample) <= {"0", "1"}:
        return False
    rows = len(column.cells)
    return rows > 1 and len(column.distinct_texts) == rows


def is_class_column(column: Column, expected: Expected) -> bool:
    """True if a column is headed as classes, or has one recurring word for each of the outputs."""
    outputs = expected.outputs
    if outputs.is_auto:
        return False
    if column.key in CLASS_HEADINGS:
        return True
    if not column.holds_words or not 1 < outputs.size <= len(column.sample) // 2:
        return False
    return len(set(map(class_key, column.distinct_texts))) == outputs.size


def target_choices(
    table: Table, rest: list[Column], roles: Roles, expected: Expected
) -> list[list[Column]]:
    """Return the choices of targets from among the remaining columns, the likeliest first."""
    inputs = roles[INPUTS]
    outputs = expected.outputs
    if roles[TARGETS] or (inputs and not outputs.layers):
        return [roles[TARGETS]]
    usable = inputs + rest
    headed = [column for column in rest if has_target_heading(column, usable)]
    choices = [headed]
    if not outputs.is_auto:  # One column of classes may stand anywhere.
        classes = [column for column in rest if is_class_column(column, expected)]
        if classes and classes[-1] is rest[-1] and classes[0].key not in CLASS_HEADINGS:
            classes = rest[-1:]  # Words in an earlier column have no claim against the last's.
        choices.append(classes[:1])
        words = [column for column in rest if column.holds_words]
        if len(words) == 1 and not expected.inputs.is_auto:
            choices.append(words)
    # Where the inputs are known by the units' names, nothing says which other column is meant.
    order_counts = bool(expected.columns.inputs) or outputs.is_auto
    in_file_order = sorted(usable, key=lambda column: column.place)
    for count in [1] if outputs.is_auto else [outputs.size, 1]:
        last = rest[-count:]
        if not inputs or last == rest or (order_counts and last == in_file_order[-count:]):
            choices.append(last)
    choices = [targets for targets in choices if targets]
    if not outputs.is_auto and not (inputs and rest):
        choices.append([])  # The file may have no targets.
    # A column that is headed as a target is never an input.
    return [targets for targets in choices if set(targets).issuperset(headed)]
