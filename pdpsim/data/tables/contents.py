"""Reading the cells of a table's columns, as the file as a whole shows that they are meant."""

from functools import cache

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError, counted, listed, quoted
from pdpsim.base.notation import doubtful_mark
from pdpsim.data.plan import FREQUENCY, INPUTS, TARGETS, Expected, Field, Plan, size_of
from pdpsim.data.tables.cells import (
    DASH_AND_DOT,
    IGNORED,
    SHEET_ERROR,
    UNCALCULATED,
    class_key,
    is_gap,
    is_word,
    plain,
    value_of,
    without_currency,
)
from pdpsim.data.tables.doubts import label, line
from pdpsim.data.tables.lines import SPACE
from pdpsim.data.tables.marks import number_marks
from pdpsim.data.tables.table import Column, Table

MISSING, FAULTY = np.inf, -np.inf  # no cell can hold these; NaN is a target to ignore
ROWS_AT_ONCE = 4096  # so that a wide table's columns are copied within the processor's cache


class CellReader:
    def __init__(self, table: Table, plan: Plan, expected: Expected) -> None:
        self.table, self.plan, self.expected = table, plan, expected
        self.at = {column.place: column for column in table.columns}
        self.thousands, self.decimal_commas = number_marks(
            table, self.numeric(INPUTS, TARGETS, FREQUENCY)
        )
        self.met_gaps = False
        self.marks_are_values = cache(self.judge_marks)  # each column asks it of all the others

    def numeric(self, *roles: str) -> list[Column]:
        return [self.at[field.place] for field in self.plan.having(*roles) if not field.classes]

    def matrix(self, role: str) -> Floats:
        """(row, unit)"""
        fields = self.plan.having(role)
        parts = [self.units(field) for field in fields]
        values = np.empty((len(self.table), size_of(fields)))
        ends = np.cumsum([field.size for field in fields], dtype=int).tolist()
        for first in range(0, len(values), ROWS_AT_ONCE):
            rows = slice(first, first + ROWS_AT_ONCE)
            for part, end in zip(parts, ends, strict=True):
                values[rows, end - part.shape[1] : end] = part[rows]
        return values

    def units(self, field: Field) -> Floats:
        column = self.at[field.place]
        if field.classes:
            values = self.classes(field, column)
        elif column.numbers is not None and not self.thousands:
            return column.numbers[:, None]
        else:
            values = self.numbers(field, column)
        first, may_lack = values[:, 0], self.expected.columns.missing != "error"
        self.met_gaps |= bool((first == MISSING).any())
        faulty = (first == FAULTY) if may_lack else np.isinf(first)
        faulty |= np.isnan(first) & (field.role != TARGETS)
        if faulty.any():
            raise self.fault(field, column, int(faulty.argmax()))
        return values

    def numbers(self, field: Field, column: Column) -> Floats:
        texts, codes = column.levels
        has_marks = any(plain(text) in DASH_AND_DOT for text in texts if len(text) == 1)
        marks_are_gaps = has_marks and not self.marks_are_values(field.role)

        def number(text: str) -> float:
            if self.thousands and doubtful_mark(without_currency(text)) == self.thousands:
                text = text.replace(self.thousands, "")
            value = None if marks_are_gaps and is_gap(text) else value_of(text)
            if value is None:
                return MISSING if is_gap(text) and not SHEET_ERROR.fullmatch(text) else FAULTY
            return value

        return np.array(list(map(number, texts)))[codes, None]

    def classes(self, field: Field, column: Column) -> Floats:
        labels, codes = column.labels
        units = {class_key(name): k for k, name in enumerate(field.classes)}
        is_cased = len(units) < len(field.classes)
        units = {name: k for k, name in enumerate(field.classes)} if is_cased else units
        found = np.zeros((len(labels), len(units)))
        for level, text in enumerate(labels):
            if text is None or text == IGNORED:
                found[level] = MISSING if text is None else np.nan
            elif (unit := units.get(text if is_cased else class_key(text))) is None:
                found[level] = FAULTY
            else:
                found[level, unit] = 1.0
        return found[:, -field.size :][codes]

    def fault(self, field: Field, column: Column, row: int) -> PdpsimError:
        table, text = self.table, column.cells[row].strip()
        ignore = ", or write * to ignore the target" * (field.role == TARGETS)
        found, remedy = f"{quoted(text)}, not a number", f"Give it a number{ignore}"
        if text == UNCALCULATED:
            found, remedy = (
                "a formula with no result",
                "Open it in a spreadsheet program, and save it",
            )
        elif SHEET_ERROR.fullmatch(text):
            found, remedy = f"{quoted(text)}, a spreadsheet's error", "Mend its formula"
        elif field.classes and column.labels[0][column.labels[1][row]] not in (None, IGNORED):
            found = f"{quoted(text)}, a new class"
            remedy = f"The net has {listed(map(quoted, field.classes), most=8)}. Respell it{ignore}"
        elif column.heading and text == column.heading:
            found, remedy = "its heading again", "Delete the repeated header"
        elif is_gap(text) and column.is_mostly_empty and len(self.table.columns) > 2:
            found = "empty, as in most rows"
            remedy = f"Fill the column in, or leave it out with {line(ignore=label(column))}"
        elif is_gap(text):
            found = f"{quoted(text)}, a missing value" if text else "empty"
            remedy = f"Fill it in{ignore}. To leave such rows out, write"
            remedy += " `columns: {missing: drop}` in the spec"
            remedy += "; `mean` fills them instead" * (field.role == INPUTS)
        elif (
            table.separator == SPACE
            and table.lines is not None
            and column.place == 1
            and is_word(text)
        ):
            size = len(table.columns)
            wanted = counted(size, "value") + f" ({self.expected})" * (size == self.expected.size)
            message = f"expected {wanted}, but found {size - 1} after the name {quoted(text)}."
            return PdpsimError(f"{message} Mend the row.", table.at(row))
        elif row == 0 and table.separator not in ("", SPACE) and not table.has_header:
            remedy += ". If this row is a header, write `columns: {header: true}` in the spec"
        message = f"column {column.place} is {found}{table.aside(row, column)}. {remedy}."
        return PdpsimError(message, table.at(row))

    def judge_marks(self, role: str) -> bool:
        """`-` and `.` are -1 and 0 in a set of such values, and wherever `+` is in use."""
        if any("+" in c.levels[0] for c in self.numeric(role) if c.numbers is None):
            return True
        if self.expected.plan and self.expected.plan.measured:
            return False
        for column in self.numeric(INPUTS, role):
            given = column.numbers
            values = [value_of(text) or 0 for text in column.levels[0]] if given is None else given
            sizes = np.nan_to_num(np.abs(values))
            # A text file is typed by hand, and may have a 0.5 among its marks.
            if (sizes > 1).any() or (self.table.separator != SPACE and (sizes % 1).any()):
                return False
        return True
