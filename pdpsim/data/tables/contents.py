"""Turning the cells of a table's columns into the values of units.

What a cell such as `-` or `1,234` means depends on what the rest of the file holds.
"""

from functools import cache

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError, quoted
from pdpsim.data.coding import (
    FREQUENCY,
    INPUTS,
    TARGETS,
    TO_ANSWER,
    Coding,
    Expected,
    Field,
    size_of,
)
from pdpsim.data.remedies import (
    explain_gap,
    new_class_remedy,
    or_ignore,
    or_not_amounts,
    warn_of_new_words,
)
from pdpsim.data.tables.cells import (
    DASH_AND_DOT,
    IGNORED,
    SHEET_ERROR,
    UNCALCULATED,
    class_key,
    is_gap,
    label_of,
    normalized,
    value_of,
)
from pdpsim.data.tables.classes import classes_of
from pdpsim.data.tables.doubts import spec_name
from pdpsim.data.tables.lines import SPACE
from pdpsim.data.tables.marks import number_marks, without_thousands
from pdpsim.data.tables.table import Column, Table

# No cell can hold an infinity, so these two are free to use as signs. NaN is a target to ignore.
MISSING = np.inf
FAULTY = -np.inf
ROWS_AT_ONCE = 4096  # so that a wide table's columns are copied within the processor's cache


class CellReader:
    """Reads a table's cells as the values of units, by a coding, and refuses faulty cells."""

    def __init__(self, table: Table, coding: Coding, expected: Expected, has_steps: bool) -> None:
        self.table = table
        self.coding = coding
        self.expected = expected
        self.is_later = expected.coding is not None
        numeric = self.numeric_columns(INPUTS, TARGETS, FREQUENCY)
        self.thousands_mark, self.has_decimal_commas = number_marks(table, numeric)
        self.has_gaps = False  # in the columns that have been read so far
        # A step of a sequence may well have no target, and so may a row that is only tested.
        self.targets_are_optional = has_steps or not expected.needs_targets
        self.lacks_target = np.zeros(len(table), dtype=bool)  # by row, where that is allowed
        # The answer is kept, since every column may ask, and it takes a look at all the others.
        self.dash_and_dot_are_values = cache(self.judge_dash_and_dot)

    def numeric_columns(self, *roles: str) -> list[Column]:
        """Return the columns with these roles that hold values, and not classes."""
        fields = self.coding.having(*roles)
        return [self.table.column_at[field.place] for field in fields if not field.classes]

    def matrix(self, role: str) -> Floats:
        """Return the values of all the units with one role, shaped (row, unit)."""
        fields = self.coding.having(role)
        values = np.empty((len(self.table), size_of(fields)))
        ends = np.cumsum([field.size for field in fields], dtype=int).tolist()
        may_be_free = self.expected.inputs.may_be_free(size_of(fields)) & (role == INPUTS)
        parts = [
            self.read_field(field, bool(may_be_free[end - field.size : end].all()))
            for field, end in zip(fields, ends, strict=True)
        ]
        for first in range(0, len(values), ROWS_AT_ONCE):
            rows = slice(first, first + ROWS_AT_ONCE)
            for part, end in zip(parts, ends, strict=True):
                values[rows, end - part.shape[1] : end] = part[rows]
        return values

    def read_field(self, field: Field, may_be_free: bool) -> Floats:
        """Return the values of one column's units, shaped (row, unit). Refuse a faulty cell.

        A gap is faulty too, unless the spec says what to do with gaps. Then it is MISSING. But if
        the units `may_be_free`, a gap has no value to hold them at, and so is the same as `*`.
        """
        column = self.table.column_at[field.place]
        if field.classes:
            values = self.read_classes(field, column)
        elif column.numbers is not None and not self.thousands_mark:
            return column.numbers[:, None]
        else:
            values = self.read_numbers(field, column)
        first_unit = values[:, 0]  # A sign such as MISSING is in all of a cell's units.
        is_missing = first_unit == MISSING
        is_faulty = first_unit == FAULTY
        if field.role == TARGETS and self.targets_are_optional:
            values[is_missing] = np.nan
            self.lacks_target |= is_missing
        elif may_be_free:
            values[is_missing] = np.nan
        elif self.expected.columns.missing == "error" or (column.is_empty and not self.is_later):
            is_faulty |= is_missing
        elif is_missing.any():
            self.has_gaps = True
        if field.role != TARGETS and not may_be_free:
            is_faulty |= np.isnan(first_unit)
        if is_faulty.any():
            raise self.cell_error(field, column, int(is_faulty.argmax()))
        return values

    def read_numbers(self, field: Field, column: Column) -> Floats:
        """Return each cell's value, or else MISSING or FAULTY, shaped (row, 1)."""
        texts, codes = column.levels
        has_dash_or_dot = any(normalized(text) in DASH_AND_DOT for text in texts if len(text) == 1)
        dash_and_dot_are_gaps = has_dash_or_dot and not self.dash_and_dot_are_values(field.role)

        def number(text: str) -> float:
            text = without_thousands(text, self.thousands_mark)
            value = None if dash_and_dot_are_gaps and is_gap(text) else value_of(text)
            if value is None:
                return MISSING if is_gap(text) and not SHEET_ERROR.fullmatch(text) else FAULTY
            return value

        return np.array(list(map(number, texts)))[codes, None]

    def read_classes(self, field: Field, column: Column) -> Floats:
        """Return 1 for the unit of each cell's class and 0 for the others, shaped (row, unit).

        All of a row is MISSING for a gap, NaN for `*`, and FAULTY for an unknown class. But in
        rows that are only to be answered, an unknown class leaves every unit at 0.
        """
        labels, codes = column.labels
        # Spelling matters only where the coding has classes that differ in nothing else.
        loose_key = class_key if field.words else code_key
        is_exact = len(set(map(loose_key, field.classes))) < len(field.classes)
        key_of = str if is_exact else loose_key
        unit_of = {key_of(name): unit for unit, name in enumerate(field.classes)}
        by_label = np.zeros((len(labels), len(unit_of)))
        unknown = []
        for k, label in enumerate(labels):
            if label is None:
                by_label[k] = MISSING
            elif label == IGNORED and label not in column.declared:
                by_label[k] = np.nan
            elif (unit := unit_of.get(key_of(label))) is None:
                unknown.append(k)
            else:
                by_label[k, unit] = 1.0
        if self.expected.purpose != TO_ANSWER:
            by_label[unknown] = FAULTY
        elif unknown:
            rows = np.flatnonzero(np.isin(codes, unknown))
            words = [str(labels[k]) for k in unknown]
            warn_of_new_words(field, words, len(rows), self.table.where(rows[0]))
        # Where two classes share one unit, only the second class's values are kept.
        return by_label[:, -field.size :][codes]

    def judge_dash_and_dot(self, role: str) -> bool:
        """True if `-` and `.` stand for -1 and 0 in the columns of a role, and are not gaps.

        They do wherever `+` is in use, and among values that do not look like measurements.
        """
        for column in self.numeric_columns(role):
            if column.numbers is None and "+" in column.distinct_texts:
                return True
        if self.expected.coding and self.expected.coding.measured:
            return False
        return not any(map(self.holds_measurements, self.numeric_columns(INPUTS, role)))

    def holds_measurements(self, column: Column) -> bool:
        """True if a column has values beyond -1 and 1; or fractions, in a spreadsheet."""
        sizes = np.nan_to_num(np.abs(column.amounts))
        # A text file is typed by hand, and may have a 0.5 among its dashes and dots.
        return bool((sizes > 1).any() or (self.table.separator != SPACE and (sizes % 1).any()))

    def cell_error(self, field: Field, column: Column, row: int) -> PdpsimError:
        """Return the error for a cell that cannot be read."""
        table = self.table
        text = column.cells[row].strip()
        if explanation := self.explain_cell(field, column, row):
            found, remedy = explanation
        else:
            found = f"{quoted(text)}, not a number"
            remedy = f"Give it a number{or_ignore(field)}"
            if table.separator == SPACE and table.lines is not None and column.place == 1:
                remedy += ". If it is the pattern's name, the row lacks a value"
            if row == 0 and table.separator not in ("", SPACE) and not table.has_header:
                remedy += ". If this row is a header, write `columns: {header: true}` in the spec"
            if not self.is_later and (table.separator != SPACE or self.expected.is_auto):
                remedy += or_not_amounts(field, spec_name(column), self.expected.columns)
        message = f"column {column.place} is {found}{table.cell_hint(row, column)}. {remedy}."
        return PdpsimError(message, table.where(row))

    def explain_cell(self, field: Field, column: Column, row: int) -> tuple[str, str] | None:
        """Return what a faulty cell is, and the remedy; or None if it is merely not a number."""
        text = column.cells[row].strip()
        if text == UNCALCULATED:
            return "a formula with no result", "Open it in a spreadsheet program, and save it"
        if SHEET_ERROR.fullmatch(text):
            return f"{quoted(text)}, a spreadsheet's error", "Mend its formula"
        if field.classes:
            labels, codes = column.labels
            if labels[codes[row]] not in (None, IGNORED):
                remedy = new_class_remedy(field, classes_of(column), self.expected)
                return f"{quoted(text)}, a new class", remedy
        if column.heading and text == column.heading:
            return "its heading again", "Delete the repeated header"
        if is_gap(text):
            return explain_gap(self.table, field, text, self.expected)
        return None


def code_key(label: str) -> str:
    """Return the spelling by which codes for one class, such as `01`, `1` and `TRUE`, are one."""
    return class_key(label_of(label, among_words=False) or label)
