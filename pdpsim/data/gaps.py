"""Missing values: which rows are left out for them, and what is said of that."""

import numpy as np

from pdpsim.base.array_types import Flags, Floats
from pdpsim.base.errors import PdpsimError, counted
from pdpsim.data.coding import TO_ANSWER, Expected
from pdpsim.data.tables.contents import MISSING
from pdpsim.data.tables.notes import dropped_note
from pdpsim.data.tables.table import Table


def rows_to_drop(
    table: Table, lacks_input: Flags, targets: Floats, frequencies: Floats, expected: Expected
) -> Flags:
    """Return, for each row, whether it is left out for a missing value. Refuse to drop them all."""
    # A target or a frequency cannot be made up, so its row goes even where inputs are filled in.
    dropped = (np.hstack([targets, frequencies]) == MISSING).any(axis=1)
    if expected.columns.missing == "drop" and expected.purpose != TO_ANSWER:
        dropped |= lacks_input
    if dropped.all():
        remedy = "Fill some in."
        if not expected.coding:
            remedy = "List the emptiest columns under `ignore` in `columns`."
        raise PdpsimError(f"every row has a missing value. {remedy}", table.where())
    return dropped


def gap_notes(table: Table, lacks_input: Flags, dropped: Flags, expected: Expected) -> list[str]:
    """Return notes on the rows that are dropped, and on those whose inputs are to be filled in."""
    notes = []
    if dropped.any():
        notes.append(dropped_note(table, dropped))
    filled = int((lacks_input & ~dropped).sum())
    if filled and expected.columns.missing == "mean":
        notes.append(f"gaps in {counted(filled, 'row')} filled with the training means")
    return notes
