"""The columns that a spec's `columns` refers to: by heading, by number from 1, or as a range."""

import re

from pdpsim.base.errors import PdpsimError, counted, quoted, unknown
from pdpsim.base.notation import MINUS_SIGNS
from pdpsim.data.plan import IGNORE, INPUTS, ROLES, TARGETS, Expected
from pdpsim.data.tables.cells import folded
from pdpsim.data.tables.table import Column, Table

RANGE = re.compile(r"(\d{1,9})(?: ?(?:-|\.\.|:) ?(\d{1,9}))?", re.ASCII)
CLASSES = "classes"


def stated_columns(table: Table, expected: Expected, key: str) -> list[Column]:
    """Those under one key, less any that are to be ignored."""
    found = referred_to(table, expected, key)
    if key in (INPUTS, TARGETS):
        ignored = referred_to(table, expected, IGNORE)
        return [column for column in found if column not in ignored]
    if len(found) > 1 and key in ROLES and key != IGNORE:
        raise PdpsimError(f"{key} takes one column, not {len(found)}.", expected.columns.where)
    return found


def referred_to(table: Table, expected: Expected, key: str) -> list[Column]:
    found: list[Column] = []
    for given in getattr(expected.columns, key):
        is_heading = any(column.key == folded(given) for column in table.columns)
        for part in [given] if is_heading else given.split(","):
            try:
                found += columns_called(table, part.strip())
            except PdpsimError as error:
                if expected.plan and key != INPUTS:  # a later file need not have them all
                    continue
                raise PdpsimError(f"{key}: {error.message}", expected.columns.where) from None
    return list(dict.fromkeys(found))


def columns_called(table: Table, name: str) -> list[Column]:
    match, last = RANGE.fullmatch(name.translate(MINUS_SIGNS)), table.columns[-1].place
    if match and 1 <= int(match[1]) <= int(match[2] or match[1]) <= last:
        places = range(int(match[1]), int(match[2] or match[1]) + 1)
        if found := [column for column in table.columns if column.place in places]:
            return found
        raise PdpsimError(f"column {name} of {table.source} is empty. Count the columns again.")
    for spelling in (str, folded):
        found = [c for c in table.columns if name and spelling(c.heading) == spelling(name)]
        if len(found) > 1:
            places_text = " or ".join(str(column.place) for column in found)
            raise PdpsimError(
                f"{table.source} has two columns {quoted(name)}. Write {places_text}."
            )
        if found:
            return found
    if match or not table.has_header:
        has = f"{table.source} has {counted(last, 'column')}" + " and no header" * (not match)
        raise PdpsimError(f"{has}, so there is no {quoted(name)}. Give numbers from 1 to {last}.")
    headings = [column.heading for column in table.columns if column.heading]
    raise PdpsimError(f"in {table.source}, {unknown('column', name, headings)}")
