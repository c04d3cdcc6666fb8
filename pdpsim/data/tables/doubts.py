"""Refusals: of a table that fits the net in no way, and of one that could be read in two."""

import re

import numpy as np

from pdpsim.base.errors import PdpsimError, counted, listed, quoted
from pdpsim.data.plan import FREQUENCY, INPUTS, NAME, TARGETS, Expected, Field
from pdpsim.data.tables.cells import folded
from pdpsim.data.tables.classes import classes_of, whole_numbers
from pdpsim.data.tables.headings import NAME_HEADINGS, NUMBERING_HEADING
from pdpsim.data.tables.table import Column, Table
from pdpsim.spec.writing import flow

FEW_VALUES = 10  # so few whole numbers may be classes
MANY_WORDS = 20  # and so many words, if they hardly recur, are no classes
LEAST_NUMBERED_ROWS = 20  # under a heading of its own, a shorter count may be chance
WITH_UNIT = re.compile(r"[-+]?[\d.,]+ ?([^\d\s.,-]\S{0,9})")


def line(**roles: object) -> str:
    """The line of a spec that settles a doubt."""
    return f"`columns: {{{', '.join(f'{key}: {flow(value)}' for key, value in roles.items())}}}`"


def label(column: Column) -> str | int:
    return column.heading if column.heading and not column.heading.isdecimal() else column.place


def check_no_doubt(table: Table, fields: list[Field], expected: Expected, stated: bool) -> None:
    """`stated`: the spec has said which columns are the inputs."""
    at = {column.place: column for column in table.columns}
    by_role = {
        role: [at[field.place] for field in fields if field.role == role]
        for role in (INPUTS, TARGETS, NAME, FREQUENCY)
    }
    doubt = (
        out_of_place(fields, expected)
        or two_targets(by_role[TARGETS], expected)
        or amounts_as_words(table, fields, expected)
        or classes_or_amounts(table, fields, by_role[TARGETS], expected)
        or (None if stated else input_or_not(table, fields, by_role, expected))
    )
    if doubt:
        raise PdpsimError(doubt, table.at())


def out_of_place(fields: list[Field], expected: Expected) -> str | None:
    """A header that names the units only in part, or with `(cm)` added, must not swap them."""
    used = [field for field in fields if field.role in (INPUTS, TARGETS)]
    sides = (expected.inputs, expected.outputs)
    units = [folded(name) for side in sides for name in side.names or [""] * side.size]
    if any(field.classes for field in used if field.role == INPUTS) or not any(units):
        return None
    names = {name for name in units if name}
    for field, unit in zip(used, units, strict=False):
        heading = folded(field.heading)
        meant = names & ({heading} if heading in names else {*re.findall(r"\w+", heading)})
        meant |= names & {re.sub(r" ?[(\[].*", "", heading)}
        is_said = expected.columns.inputs if field.role == INPUTS else expected.columns.targets
        if meant and unit not in meant and not field.classes and not is_said:
            headings = {folded(each.heading) for each in fields}
            absent = [name for name in units if name and name not in headings]
            remedy = f"Add or respell {listed(absent)}" if absent else "Name every unit in the spec"
            return (
                f"the header has {quoted(field.heading)} out of place. {remedy}; or list the"
                " columns in the order of the units, as in `columns: {inputs: [2, 1]}`."
            )
    return None


def two_targets(targets: list[Column], expected: Expected) -> str | None:
    kinds = {re.sub(r"[\d ]", "", column.key) for column in targets}
    if len(kinds) < 2 or not expected.outputs.is_auto or expected.columns.targets:
        return None
    choices = [line(targets=label(column)) for column in targets]
    headings = listed(quoted(column.heading) for column in targets)
    return f"{headings} each look like the target. Write {listed(choices, 'or')} in the spec."


def amounts_as_words(table: Table, fields: list[Field], expected: Expected) -> str | None:
    """Under `auto` sizes any column of words would fit: as the names, or as many classes."""
    at, said = {column.place: column for column in table.columns}, expected.columns
    for field in (field for field in fields if field.words and expected.is_auto):
        column = at[field.place]
        is_guessed_name = field.role == NAME and not (said.name or column.key in NAME_HEADINGS)
        is_many = len(field.classes) > max(MANY_WORDS, len(table) // 2) and not said.classes
        if not (is_many or (is_guessed_name and table.has_header and column.heading)):
            continue
        units = {match and match[1] for match in map(WITH_UNIT.fullmatch, column.top)}
        if len(units) == 1 and None not in units:
            return (
                f"column {label(column)} holds amounts with a unit, such as"
                f" {quoted(column.top[0])}. Move the unit to the heading; or if they name the"
                f" patterns, write {line(name=label(column))}."
            )
        if is_many and field.role == TARGETS and not said.targets:
            return (
                f"the last column, {label(column)}, holds {len(field.classes):,} different words,"
                f" which would each get an output. Leave it out with {line(ignore=label(column))},"
                f" or write {line(targets=label(column))}."
            )
    return None


def classes_or_amounts(
    table: Table, fields: list[Field], targets: list[Column], expected: Expected
) -> str | None:
    as_amounts = not any(field.classes for field in fields if field.role == TARGETS)
    if not (expected.outputs.is_auto and len(targets) == 1 and as_amounts):
        return None
    numbers = whole_numbers(targets[0])
    if not 2 < len(numbers) <= min(FEW_VALUES, len(table) // 2):
        return None
    return (
        f"the target column {label(targets[0])} holds only {listed(numbers)}, which may be classes"
        f" or amounts. For a unit per class, write {line(classes=label(targets[0]))}; for one unit"
        " that gives the amount, give the output layer a size of 1."
    )


def input_or_not(
    table: Table, fields: list[Field], by_role: dict[str, list[Column]], expected: Expected
) -> str | None:
    inputs, name = by_role[INPUTS], by_role[NAME]
    if not expected.inputs.is_auto:
        could_be_input = name and not name[0].role and name[0].holds_words and not by_role[TARGETS]
        could_be_input = could_be_input and bool(expected.outputs.layers)
        if could_be_input and not (expected.plan or expected.columns.name or name[0].key == "name"):
            recurs = len(name[0].levels[0]) < len(table)
            return words_advice(name[0]) if recurs else None
        return None
    if by_role[FREQUENCY] and not expected.columns.frequency:
        column = by_role[FREQUENCY][0]
        every = [label(c) for c in sorted([*inputs, column], key=lambda c: c.place)]
        return (
            f"column {column.heading} may weight the patterns, or be an input. Write"
            f" {line(frequency=label(column))}, or {line(inputs=every)}."
        )
    for column, field in zip(inputs, fields, strict=False):
        if len(field.classes) > max(MANY_WORDS, len(table) // 2):
            return (
                f"column {label(column)} holds {len(field.classes):,} different words, which would"
                f" each get a unit. Leave it out with {line(ignore=label(column))}, or list it"
                " under `inputs` there."
            )
    first = inputs[0]
    if first is table.columns[0] and len(inputs) > 1 and may_number_rows(first, len(table)):
        span = f"{first.place}-{inputs[-1].place}"
        return (
            f"column {label(first)} may number the rows, or be an input. Write"
            f" {line(name=label(first))}, or {line(inputs=span)}."
        )
    return None


def may_number_rows(column: Column, count: int) -> bool:
    """It counts from 0 or 1; or its whole numbers all differ, under a heading such as `No`."""
    is_headed_so = bool(NUMBERING_HEADING.fullmatch(column.heading))
    if count < (LEAST_NUMBERED_ROWS if column.heading and not is_headed_so else 3):
        return False
    if column.numbers is not None and not is_headed_so and np.ptp(column.numbers) != count - 1:
        return False
    numbers = whole_numbers(column)
    counts = len(numbers) == count and numbers[0] in (0, 1) and numbers[-1] - numbers[0] < count
    return counts or (is_headed_so and len(numbers) == count)


def words_advice(column: Column) -> str:
    return (
        f"column {label(column)} holds words. To give each word a unit, write `auto` for the size"
        f" of the input layer. If they name the patterns, write {line(name=label(column))}; to"
        f" leave them out, {line(ignore=label(column))}."
    )


def misfit(
    table: Table, roles: dict[str, list[Column]], columns: list[Column], expected: Expected
) -> PdpsimError:
    """`columns` are those that could be inputs or targets."""
    return PdpsimError(misfit_message(table, roles, columns, expected), table.at())


def misfit_message(
    table: Table, roles: dict[str, list[Column]], columns: list[Column], expected: Expected
) -> str:
    inputs, outputs = expected.inputs, expected.outputs
    free = [column for column in columns if column not in roles[INPUTS] + roles[TARGETS]]
    if len(free) > 1 and free[0].holds_words and len(columns) != inputs.size + 1:
        free, columns = free[1:], [column for column in columns if column is not free[0]]
    targets = roles[TARGETS] or free[-1:]
    if len(columns) < 2 or not targets or all(column.is_empty for column in targets):
        return "it takes a column of inputs and a column of targets. Add what is missing."
    planned = expected.plan.having(INPUTS, TARGETS) if expected.plan else []
    if any(field.classes for field in planned if field.role == INPUTS):
        names = listed((field.label for field in planned), most=6)
        return f"these are not the training file's columns, which are {names}. Give it the same."
    if worded := [c for c in free if c.holds_words and c not in targets and not inputs.is_auto]:
        return words_advice(worded[0])
    for role, side in ((INPUTS, inputs), (TARGETS, outputs)):
        units = sum(len(classes_of(c)) if c.holds_words else 1 for c in roles[role])
        if units and not side.takes(units) and (role == INPUTS or len(roles[role]) > 1):
            names = listed(map(label, roles[role]), most=6)
            return (
                f"the {role} ({names}) make {counted(units, 'unit')}, but the net has {side.size}."
                " Mend the layer's size, or write `auto` for it."
            )
    if roles[INPUTS] and len(free) > 1 and not roles[TARGETS]:
        choices = listed(map(label, free), "or", 6)
        return f"the target may be {choices}. Say which, as in {line(targets=label(free[-1]))}."
    if inputs.is_auto or roles[INPUTS] or len(columns) == inputs.size + 1:
        suited = [c for c in free if outputs.size > 1 and len(whole_numbers(c)) == outputs.size]
        if suited and not roles[TARGETS] and not targets[0].holds_words:
            return (
                f"the last column does not hold {outputs.size} classes, but column"
                f" {label(suited[0])} could. If it does, write {line(targets=label(suited[0]))}."
            )
        if targets[0].holds_words or (outputs.size > 1 and whole_numbers(targets[0])):
            classes = classes_of(targets[0])
            found = f"{len(classes)} ({listed(map(quoted, classes), most=6)})"
            remedy = "Give the output layer a unit for each, or write `auto` for its size."
            if len(classes) < 2:
                return f"the target column has only one class, {found[3:-1]}. Add another."
            return (
                f"the net has {counted(outputs.size, 'output')}, but the classes number {found}."
                f" {remedy}"
            )
    wanted = f"{expected.size} values ({expected})" if expected.size else str(expected)
    return (
        f"expected {wanted}, but found {len(columns)}. Mend the layer sizes, or write `auto` for"
        f" them; or say which column is what, as in {line(targets=label(targets[-1]))}."
    )
