"""From a table to patterns: its coding is made or followed, and missing values are dealt with."""

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Flags
from pdpsim.base.errors import counted
from pdpsim.data.coding import (
    FREQUENCY,
    IGNORE,
    INPUTS,
    NAME,
    SEQUENCE,
    TARGETS,
    TO_ANSWER,
    Coding,
    Expected,
    size_of,
)
from pdpsim.data.gaps import gap_notes, rows_to_drop
from pdpsim.data.patterns import Patterns, make_patterns, no_targets
from pdpsim.data.series import ahead_note, targets_ahead, too_short_error
from pdpsim.data.tables.codes import with_codes_spelt_out
from pdpsim.data.tables.contents import MISSING, CellReader
from pdpsim.data.tables.lines import SPACE
from pdpsim.data.tables.matching import match_fields
from pdpsim.data.tables.notes import coding_notes, describe_columns
from pdpsim.data.tables.roles import find_fields
from pdpsim.data.tables.table import Column, Table


def read_patterns(table: Table, expected: Expected) -> Patterns:
    """Return a table's patterns, by the training file's coding if there is one, or by a new one."""
    table = with_codes_spelt_out(table, expected.inputs)
    if expected.coding:
        fields = match_fields(table, expected.coding, expected)
    else:
        fields = find_fields(table, expected)
    if expected.purpose == TO_ANSWER:
        fields = [field for field in fields if field.role not in (TARGETS, FREQUENCY)]
    # In a text file a line of words may be only a title, so it names no unit unless that is wanted.
    wants_names = expected.is_auto or bool(expected.columns.inputs or expected.columns.targets)
    coding = Coding(tuple(fields), named=wants_names or table.separator != SPACE)
    return patterns_by(table, coding, expected)


def patterns_by(table: Table, coding: Coding, expected: Expected) -> Patterns:
    """Return the patterns that a coding makes of a table. Inputs still to be filled in are NaN."""
    size = len(table) * size_of(coding.having(INPUTS, TARGETS))
    limits.check(size, limits.PATTERN_VALUES, "values", table.source, "Use fewer rows or classes.")
    resets = sequence_starts(table, coding)
    reader = CellReader(table, coding, expected, has_steps=bool(resets.any()))
    inputs = reader.matrix(INPUTS)
    targets = reader.matrix(TARGETS)
    frequencies = reader.matrix(FREQUENCY)
    coding = coding._replace(measured=bool(max(inputs.max(), -inputs.min()) > 1))
    notes = [*table.notes, *coding_notes(coding, table)]
    if reader.has_decimal_commas:
        notes.append("decimal commas")
    if lacking := int(reader.lacks_target.sum()):
        notes.append(f"{counted(lacking, 'row')} with a missing target, which is not scored")
    is_at_end = np.zeros(len(table), dtype=bool)
    if targets.size and (ahead := expected.columns.ahead):
        starts = np.zeros_like(resets) if expected.columns.stream else resets
        targets, is_at_end = targets_ahead(targets, starts, ahead)
        notes.append(ahead_note(ahead, is_at_end))
    dropped = np.zeros(len(table), dtype=bool)
    if reader.has_gaps:
        lacks_input = (inputs == MISSING).any(axis=1)
        dropped = rows_to_drop(table, lacks_input, targets, frequencies, expected)
        notes += gap_notes(table, lacks_input, dropped, expected)
        inputs[inputs == MISSING] = np.nan
        frequencies[dropped] = 0.0
    column_at = table.column_at
    name_fields = coding.having(NAME)
    unused_fields = coding.having(IGNORE, SEQUENCE)
    patterns = make_patterns(
        inputs,
        targets if targets.size else no_targets(len(table), expected),
        resets,
        frequencies[:, 0] if frequencies.size else None,
        given_names=column_at[name_fields[0].place].cells if name_fields else (),
        source=table.source,
        notes=tuple(notes),
        dropped=int(dropped.sum()),
        coding=coding,
        target_columns=describe_columns(coding.having(TARGETS)),
        unused={field.label: column_at[field.place].values for field in unused_fields},
    )
    left_out = dropped | is_at_end if expected.needs_targets else dropped
    if left_out.all():
        raise too_short_error(expected.columns.ahead, table.where())
    return patterns.part(np.flatnonzero(~left_out)) if left_out.any() else patterns


def sequence_starts(table: Table, coding: Coding) -> Flags:
    """Return, for each row, whether a mark (---) or a sequence column begins a sequence there."""
    resets = table.resets
    for field in coding.having(SEQUENCE):
        resets = resets | label_changes(table.column_at[field.place])
    return resets


def label_changes(column: Column) -> Flags:
    """Return, for each row, whether its label differs from the one above. A blank is "as above"."""
    texts, codes = column.levels
    labels = np.array(texts)[codes]
    last_filled_row = np.maximum.accumulate(np.where(labels != "", np.arange(len(labels)), 0))
    labels = labels[last_filled_row]
    return np.append(True, labels[1:] != labels[:-1])
