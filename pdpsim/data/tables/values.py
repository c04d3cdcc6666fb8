"""A table as patterns: its plan made or followed, and rows with missing values dealt with."""

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Flags
from pdpsim.base.errors import PdpsimError, counted
from pdpsim.data.patterns import Patterns, make_patterns, no_targets
from pdpsim.data.plan import (
    FREQUENCY,
    IGNORE,
    INPUTS,
    NAME,
    SEQUENCE,
    TARGETS,
    Expected,
    Plan,
    size_of,
)
from pdpsim.data.tables.contents import MISSING, CellReader
from pdpsim.data.tables.lines import SPACE
from pdpsim.data.tables.matching import match_fields
from pdpsim.data.tables.notes import dropped_note, plan_notes, target_columns
from pdpsim.data.tables.roles import find_fields
from pdpsim.data.tables.table import Column, Table


def read_patterns(table: Table, expected: Expected) -> Patterns:
    known = expected.plan
    fields = match_fields(table, known, expected) if known else find_fields(table, expected)
    # In a text file a line of words may be only a title, so it names no unit unless that is wanted.
    wanted = expected.is_auto or bool(expected.columns.inputs or expected.columns.targets)
    return patterns_by(table, Plan(tuple(fields), wanted or table.separator != SPACE), expected)


def patterns_by(table: Table, plan: Plan, expected: Expected) -> Patterns:
    """Inputs that are to be filled in are NaN."""
    size = len(table) * size_of(plan.having(INPUTS, TARGETS))
    limits.check(size, limits.PATTERN_CELLS, "values", table.source, "Use fewer rows or classes.")
    reader, at = CellReader(table, plan, expected), {c.place: c for c in table.columns}
    inputs, targets, frequencies = map(reader.matrix, (INPUTS, TARGETS, FREQUENCY))
    plan = plan._replace(measured=bool(max(inputs.max(), -inputs.min()) > 1))
    notes = [*table.notes, *plan_notes(plan, table), *["decimal commas"] * reader.decimal_commas]
    dropped = np.zeros(len(table), dtype=bool)
    if reader.met_gaps:
        unfilled = (inputs == MISSING).any(axis=1)
        # A target or a frequency cannot be made up.
        dropped = (np.hstack([targets, frequencies]) == MISSING).any(axis=1)
        dropped |= unfilled & (expected.columns.missing == "drop")
        if dropped.all():
            remedy = "List the emptiest columns under `ignore` in `columns`."
            raise PdpsimError(f"every row has a missing value. {remedy}", table.at())
        notes += [dropped_note(table, dropped)] if dropped.any() else []
        if filled := int((unfilled & ~dropped).sum()):
            notes.append(f"gaps in {counted(filled, 'row')} filled with the training means")
        inputs[inputs == MISSING], frequencies[dropped] = np.nan, 0.0
    resets = table.resets
    for field in plan.having(SEQUENCE):
        resets = resets | changes(at[field.place])
    patterns = make_patterns(
        inputs,
        targets if targets.size else no_targets(len(table), expected),
        resets,
        frequencies[:, 0] if frequencies.size else None,
        given_names=next((at[field.place].cells for field in plan.having(NAME)), ()),
        source=table.source,
        notes=tuple(notes),
        plan=plan,
        target_columns=target_columns(plan),
        unused={field.label: at[field.place].values for field in plan.having(IGNORE, SEQUENCE)},
    )
    return patterns.part(np.flatnonzero(~dropped)) if dropped.any() else patterns


def changes(column: Column) -> Flags:
    """Where a label differs from the one above. A blank means "as above"."""
    texts, codes = column.levels
    given = np.array(texts)[codes]
    filled = given[np.maximum.accumulate(np.arange(len(given)) * (given != ""))]
    return np.append(True, filled[1:] != filled[:-1])
