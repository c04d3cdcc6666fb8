"""A later file, read by the training file's plan: by its headings, or else in order."""

import re

from pdpsim.base.errors import PdpsimError, listed, quoted
from pdpsim.data.plan import (
    FREQUENCY,
    IGNORE,
    INPUTS,
    NAME,
    SEQUENCE,
    TARGETS,
    Expected,
    Field,
    Plan,
)
from pdpsim.data.tables.cells import folded
from pdpsim.data.tables.classes import field_of
from pdpsim.data.tables.headings import (
    FREQUENCY_HEADINGS,
    INDEX_HEADINGS,
    NAME_HEADINGS,
    SEQUENCE_HEADINGS,
    is_marker,
)
from pdpsim.data.tables.lines import SPACE
from pdpsim.data.tables.roles import find_fields
from pdpsim.data.tables.table import Column, Table
from pdpsim.spec.schema import Columns

UNNAMED_UNIT = re.compile(r"[io]\d+")  # as pdpsim itself heads the columns that it writes


def match_fields(table: Table, plan: Plan, expected: Expected) -> list[Field]:
    """The plan's fields, at the places that they have in this table."""
    headed = all(field.heading for field in plan.having(INPUTS)) and table.has_header
    if plan.having(INPUTS) and headed and (found := by_heading(table, plan, expected)):
        return found
    if any(column.role in (INPUTS, TARGETS) for column in table.columns):
        return find_fields(table, expected._replace(columns=Columns()))
    is_bare = not any(is_marker(column.key) for column in table.columns)
    return (plan.having(INPUTS) and is_bare and by_order(table, plan)) or find_fields(
        table, expected
    )


def placed(field: Field, column: Column) -> Field:
    return field._replace(place=column.place, heading=column.heading)


def by_heading(table: Table, plan: Plan, expected: Expected) -> list[Field] | None:
    found: dict[Field, Column] = {}
    for spelling in (str, folded):
        for fields in (plan.having(INPUTS), [f for f in plan.fields if f.role != INPUTS]):
            for field in (field for field in fields if field.heading and field not in found):
                alike = [c for c in table.columns if spelling(c.heading) == spelling(field.heading)]
                unused = [column for column in alike if column not in found.values()]
                found |= {field: (unused or alike)[0]} if alike else {}
    if absent := [field.heading for field in plan.having(INPUTS) if field not in found]:
        check_other_headings(table, plan, expected, absent)
        return None
    rest = [column for column in table.columns if column not in found.values()]
    targets = plan.having(TARGETS)
    if lacking := [field for field in targets if field not in found]:
        # Under another heading, a column is the target if it is marked as one or has its place.
        places = [field.place for field in lacking]
        others = [c for c in rest if c.place in places or (is_marker(c.key) and not role_of(c))]
        if not others and not lacking[0].heading:
            others = [column for column in rest if not role_of(column)]
        if len(others) == len(lacking):
            found |= dict(zip(lacking, others, strict=True))
        elif len(lacking) < len(targets):
            raise lacks(table, [field.heading for field in lacking])
        elif len(rest) >= expected.outputs.size > len(targets):
            return None  # perhaps a column for each class
    fields = [placed(field, found[field]) for field in plan.fields if field in found]
    if all(found[field].is_empty for field in targets if field in found):
        fields = [field for field in fields if field.role != TARGETS]
    for column in (column for column in rest if column not in found.values()):
        role = role_of(column) or (
            NAME if column is table.columns[0] and column.holds_words else ""
        )
        is_new = role and all(field.role != role for field in fields)
        fields.append(field_of(column, role if is_new else IGNORE))
    return fields


def role_of(column: Column) -> str:
    headings = {
        NAME: NAME_HEADINGS + INDEX_HEADINGS,
        SEQUENCE: SEQUENCE_HEADINGS,
        FREQUENCY: FREQUENCY_HEADINGS,
    }
    return next((role for role, keys in headings.items() if column.key in keys), "")


def check_other_headings(table: Table, plan: Plan, expected: Expected, absent: list[str]) -> None:
    """Columns under other headings are taken in order only if the headings mean nothing."""
    theirs = [column.key for column in table.columns if not role_of(column)]
    ours = [folded(field.heading) for field in plan.having(INPUTS)]
    is_unnamed = any(all(map(UNNAMED_UNIT.fullmatch, keys)) for keys in (theirs, ours))
    may_be_title = (table.separator == SPACE or not plan.named) and len(absent) == len(ours)
    names_units = set(map(folded, expected.inputs.names)) <= set(theirs)
    if not (is_unnamed or may_be_title or names_units or expected.columns.inputs):
        raise lacks(table, absent)


def lacks(table: Table, absent: list[str]) -> PdpsimError:
    headings = listed((quoted(column.heading) for column in table.columns), most=6)
    return PdpsimError(
        f"the training file has {listed(map(quoted, absent), most=6)}, but this one has only"
        f" {headings}. Head the columns alike, or delete this header to have them taken in order.",
        table.at(),
    )


def by_order(table: Table, plan: Plan) -> list[Field] | None:
    """As the training file is laid out; or without its targets, its other columns, or both."""
    whole = sorted({field.place: field for field in plan.fields}.values(), key=lambda f: f.place)
    first, fitting = table.columns[0], {}
    for kept in (whole, [field for field in whole if field.role in (INPUTS, TARGETS)]):
        inputs = {field.place for field in plan.having(INPUTS)}
        for layout in (kept, [f for f in kept if f.role != TARGETS or f.place in inputs]):
            names = [field_of(first, NAME)] * (len(table.columns) > len(layout))
            columns = table.columns[len(names) :]
            if len(columns) != len(layout) or (names and not first.holds_words):
                continue
            if all(suits(f, c, layout is whole) for f, c in zip(layout, columns, strict=True)):
                at = {f.place: c for f, c in zip(layout, columns, strict=True)}
                fields = [placed(f, at[f.place]) for f in plan.fields if f.place in at]
                if layout is whole:
                    return fields + names
                fitting[tuple(field.label for field in layout)] = fields + names
    if len(fitting) > 1:
        readings = listed((f"({', '.join(labels)})" for labels in fitting), "or")
        message = f"its columns may be those that the training file has as {readings}."
        raise PdpsimError(f"{message} Give this file a header, or every column.", table.at())
    return next(iter(fitting.values()), None)


def suits(field: Field, column: Column, whole: bool) -> bool:
    if not column.top or (field.role == IGNORE and whole):
        return True
    return column.holds_words == field.words and (field.role != NAME or field.words or whole)
