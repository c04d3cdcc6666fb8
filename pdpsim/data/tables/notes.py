"""Notes on how a table was read, for the line of output that names the patterns."""

from collections.abc import Sequence

import numpy as np

from pdpsim.base.array_types import Flags
from pdpsim.base.errors import counted, listed, quoted
from pdpsim.data.coding import FREQUENCY, IGNORE, INPUTS, NAME, SEQUENCE, TARGETS, Coding, Field
from pdpsim.data.tables.headings import INDEX_HEADINGS, NAME_HEADINGS
from pdpsim.data.tables.table import Row, Table

MOST_LISTED = 5  # columns, or rows that were dropped
MOST_QUOTED = 3  # lines that were skipped
LONGEST_QUOTE = 30  # characters


def describe_columns(fields: list[Field]) -> str:
    """Return words for some columns, such as `column species` or `columns 3-5`; "" for none."""
    if not fields:
        return ""
    if all(field.heading for field in fields):
        names = [field.heading for field in fields]
    else:
        names = spans([field.place for field in fields])
    noun = "columns" if len(fields) > 1 else "column"
    return f"{noun} {listed(names, most=MOST_LISTED)}"


def coding_notes(coding: Coding, table: Table) -> list[str]:
    """Return a note for each choice in a coding that the sizes of the layers do not show."""
    notes = []
    for field in coding.having(FREQUENCY):
        notes.append(f"{describe_columns([field])} gives frequencies")
    for field in coding.having(SEQUENCE):
        notes.append(f"{describe_columns([field])} marks sequences")
    for field in coding.having(NAME):
        if not is_obvious_name(field, table):
            notes.append(f"{describe_columns([field])} names the patterns")
    # A column of codes is not left out: it has become a column for each input unit.
    ignored = [each for each in coding.having(IGNORE) if not table.column_at[each.place].has_codes]
    if ignored:
        notes.append(f"left out {describe_columns(ignored)}")
    apart = [field for field in coding.fields if field.classes and not field.shared]
    if word_inputs := [field for field in apart if field.role == INPUTS]:
        notes.append(f"one unit per word in {describe_columns(word_inputs)}")
    for field in coding.fields:
        if field.shared:
            notes.append(f"{field.classes[1]} is 1, {field.classes[0]} is 0")
    if any(field.role == TARGETS for field in apart):
        notes.append("one unit per class")
    return notes


def is_obvious_name(field: Field, table: Table) -> bool:
    """True if a column names the patterns so plainly that no note is needed."""
    column = table.column_at[field.place]
    has_name_heading = table.has_header and column.key in NAME_HEADINGS + INDEX_HEADINGS
    return has_name_heading or bool(column.role) or (field.words and not field.heading)


def dropped_note(table: Table, dropped: Flags) -> str:
    """Return the note that says which rows were dropped for their missing values."""
    rows = np.flatnonzero(dropped)
    lines = listed((table.lines[row] for row in rows), most=MOST_LISTED + 1)
    noun = "lines" if len(rows) > 1 else "line"
    if table.is_in_memory:
        noun = "index"
    return f"dropped {counted(len(rows), 'row')} with missing values, at {noun} {lines}"


def skipped_note(rows: list[Row]) -> str:
    """Return the note that says which lines were skipped, and quotes them if they are few."""
    if len(rows) > MOST_QUOTED:
        lines = spans([row.line for row in rows])
    else:
        lines = [f"{row.line} ({quoted(beginning_of(row))})" for row in rows]
    noun = "lines" if len(rows) > 1 else "line"
    return f"skipped {noun} {listed(lines)}"


def beginning_of(row: Row) -> str:
    """Return the text of a row, cut short if it is long."""
    text = " ".join(filter(None, row.unbarred))
    if len(text) <= LONGEST_QUOTE:
        return text
    return text[: LONGEST_QUOTE - len("...")] + "..."


def spans(numbers: Sequence[int]) -> list[str]:
    """Write whole numbers as ranges: 1, 2, 3, 7 give `1-3` and `7`."""
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) != 1) + 1)
    return [f"{run[0]}-{run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs]
