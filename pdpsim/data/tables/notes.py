"""Saying how a table was read, for the line that names the patterns."""

import numpy as np

from pdpsim.base.array_types import Flags
from pdpsim.base.errors import counted, listed
from pdpsim.data.plan import FREQUENCY, IGNORE, INPUTS, NAME, SEQUENCE, TARGETS, Field, Plan
from pdpsim.data.tables.headings import INDEX_HEADINGS, NAME_HEADINGS
from pdpsim.data.tables.margins import spans
from pdpsim.data.tables.table import Table

MOST_LISTED = 5


def columns(fields: list[Field]) -> str:
    """Such as `column species`, or `columns 3-5`."""
    headed = all(field.heading for field in fields)
    names = [f.heading for f in fields] if headed else spans([field.place for field in fields])
    return f"column{'s' * (len(fields) > 1)} {listed(names, most=MOST_LISTED)}"


def target_columns(plan: Plan) -> str:
    targets = plan.having(TARGETS)
    return columns(targets) if targets else ""


def plan_notes(plan: Plan, table: Table) -> list[str]:
    """The choices that the sizes of the layers do not show."""
    notes = [f"{columns([field])} gives frequencies" for field in plan.having(FREQUENCY)]
    notes += [f"{columns([field])} marks sequences" for field in plan.having(SEQUENCE)]
    at = {column.place: column for column in table.columns}
    for field in plan.having(NAME):
        is_headed_so = table.has_header and at[field.place].key in NAME_HEADINGS + INDEX_HEADINGS
        if not (is_headed_so or at[field.place].role) and (field.heading or not field.words):
            notes.append(f"{columns([field])} names the patterns")
    if ignored := plan.having(IGNORE):
        notes.append(f"left out {columns(ignored)}")
    if worded := [field for field in plan.having(INPUTS) if field.classes and not field.shared]:
        notes.append(f"one unit per word in {columns(worded)}")
    for field in (field for field in plan.fields if field.shared):
        notes.append(f"{field.classes[1]} is 1, {field.classes[0]} is 0")
    if any(field.classes and not field.shared for field in plan.having(TARGETS)):
        notes.append("one unit per class")
    return notes


def dropped_note(table: Table, dropped: Flags) -> str:
    rows = np.flatnonzero(dropped)
    lines = [str(table.lines[row]) for row in rows[:MOST_LISTED]]
    lines += [f"{len(rows) - MOST_LISTED:,} more"] * (len(rows) > MOST_LISTED)
    kind = "index" if table.is_in_memory else "line" + "s" * (len(rows) > 1)
    where = f"{kind} {listed(lines)}"
    return f"dropped {counted(len(rows), 'row')} with missing values, at {where}"
