"""The columns that a spec's `columns` refers to: by heading, by number from 1, or as a range."""

import re

from pdpsim.base.errors import PdpsimError, counted, quoted, unknown
from pdpsim.base.notation import MINUS_SIGNS
from pdpsim.data.coding import FREQUENCY, IGNORE, INPUTS, NAME, SEQUENCE, TARGETS, Expected
from pdpsim.data.tables.cells import folded
from pdpsim.data.tables.table import Column, Table

RANGE = re.compile(r"(\d{1,9})(?: ?(?:-|\.\.|:) ?(\d{1,9}))?", re.ASCII)  # 3, 3-5, 3..5 or 3:5
CLASSES = "classes"  # the one key of `columns` that lists columns and is not a role


def stated_columns(table: Table, expected: Expected, key: str) -> list[Column]:
    """Return the columns that the spec lists under one key of `columns`.

    Those that it also lists under `ignore` are left out of the inputs and the targets.
    """
    found = referred_to(table, expected, key)
    if key in (INPUTS, TARGETS):
        ignored = referred_to(table, expected, IGNORE)
        return [column for column in found if column not in ignored]
    if len(found) > 1 and key in (NAME, SEQUENCE, FREQUENCY):
        raise PdpsimError(f"{key} takes one column, not {len(found)}.", expected.columns.where)
    return found


def referred_to(table: Table, expected: Expected, key: str) -> list[Column]:
    """Return every column that one key of `columns` refers to, each once, in the spec's order."""
    found: list[Column] = []
    for entry in getattr(expected.columns, key):
        # A comma separates names, unless it is part of a heading.
        is_heading = any(column.key == folded(entry) for column in table.columns)
        names = [entry] if is_heading else entry.split(",")
        for name in names:
            try:
                found += columns_called(table, name.strip())
            except PdpsimError as error:
                if expected.coding and key != INPUTS:  # A later file needs only the inputs.
                    continue
                raise PdpsimError(f"{key}: {error.message}", expected.columns.where) from None
    return list(dict.fromkeys(found))


def columns_called(table: Table, name: str) -> list[Column]:
    """Return the columns that a number, a range or a heading means. Refuse if there is none."""
    width = table.columns[-1].place
    as_range = RANGE.fullmatch(name.translate(MINUS_SIGNS))
    if as_range:
        first, last = int(as_range[1]), int(as_range[2] or as_range[1])
        if 1 <= first <= last <= width:
            if found := [column for column in table.columns if first <= column.place <= last]:
                return found
            raise PdpsimError(f"column {name} of {table.source} is empty. Count the columns again.")
    if column := column_headed(table, name):
        return [column]
    if as_range or not table.has_header:
        fact = f"{table.source} has {counted(width, 'column')}"
        if not as_range:
            fact += " and no header"
        raise PdpsimError(f"{fact}, so there is no {quoted(name)}. Give numbers from 1 to {width}.")
    headings = [column.heading for column in table.columns if column.heading]
    raise PdpsimError(f"in {table.source}, {unknown('column', name, headings)}")


def column_headed(table: Table, name: str) -> Column | None:
    """Return the one column with this heading, or None. An exact spelling is preferred."""
    if not name:
        return None
    found = [column for column in table.columns if column.heading == name]
    if not found:
        found = [column for column in table.columns if column.key == folded(name)]
    if len(found) > 1:
        places = " or ".join(str(column.place) for column in found)
        raise PdpsimError(f"{table.source} has two columns {quoted(name)}. Write {places}.")
    return found[0] if found else None
