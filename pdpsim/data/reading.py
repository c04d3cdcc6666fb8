"""Patterns from whatever a user has: a file of any kind, rows of text, or arrays."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pdpsim import limits
from pdpsim.data.cells import SAMPLE_ROWS, cut_rows, find_separator, with_quoted_breaks_joined
from pdpsim.data.columns import read_columns
from pdpsim.data.headings import uncover_header
from pdpsim.data.patterns import Expected, Patterns, from_arrays
from pdpsim.data.table import make_table, quick_table
from pdpsim.errors import PdpsimError
from pdpsim.files import plain_spaces, read_text

WORKBOOKS = (".xlsx", ".xlsm")
LEAST_QUICK_LINES = 4 * SAMPLE_ROWS


def read_file(path: Path, expected: Expected, source: str) -> Patterns:
    kind = path.suffix.lower()
    if kind == ".npz":
        from pdpsim.archives import read_arrays

        patterns = from_arrays(read_arrays(path), expected, source)
    elif kind in WORKBOOKS:
        from pdpsim.data.workbook import read_workbook

        patterns = read_workbook(path, expected, source)
    elif kind in (".xls", ".ods", ".numbers"):
        raise PdpsimError(f"{kind} files are not read. Save the sheet as .xlsx or .csv.", source)
    elif kind == ".ex":
        from pdpsim.data.lens import read_lens

        patterns = read_lens(read_text(path), expected, source)
    else:
        patterns = read_rows(read_text(path), expected, source, tabular=kind in (".csv", ".tsv"))
    return replace(patterns, path=path)


def read_rows(
    text: str, expected: Expected, source: str, first_line: int = 1, tabular: bool = False
) -> Patterns:
    # Every value takes two characters or more, and a wrapped pattern several lines.
    most_cells = min((text.count("\n") + 1) * expected.size, len(text) // 2)
    limits.check(most_cells, limits.PATTERN_CELLS, "values", source, "Split the file.")
    lines = text.split("\n")
    check_line_lengths(lines[:LEAST_QUICK_LINES], source)
    lines = with_quoted_breaks_joined(lines) if '"' in text else lines
    separator = find_separator(lines, tabular)
    uncover_header(lines, separator, expected)
    if len(lines) >= LEAST_QUICK_LINES and "—" not in text:
        with suppress(PdpsimError):  # the careful reading below will find the line
            table = quick_table(lines, separator, expected, source, has_marks="--" in text)
            if table:
                return read_columns(table, expected)
    check_line_lengths(lines, source)
    rows = cut_rows(lines, separator, first_line)
    return read_columns(make_table(rows, separator, expected, source), expected)


def check_line_lengths(lines: list[str], source: str) -> None:
    limits.check(max(map(len, lines)), limits.LINE_LENGTH, "characters in one line", source)


def read_given(given: Any, expected: Expected, source: str, first_line: int = 1) -> Patterns:
    """Text; (inputs, targets); a mapping of arrays; or a list of rows."""
    if isinstance(given, Patterns):
        arrays = {"inputs": given.inputs, "targets": given.targets if given.has_targets else None}
        return replace(given, targets=from_arrays(arrays, expected, given.source).targets)
    if isinstance(given, str):
        return read_rows(plain_spaces(given), expected, source, first_line)
    if isinstance(given, dict):
        return from_arrays(given, expected, source)
    if not isinstance(given, list | tuple | np.ndarray) or not np.iterable(given) or not len(given):
        raise PdpsimError("patterns must be a file's name, rows of text, or arrays.", source)
    if len(given) == 2 and is_table(given[0], isinstance(given, tuple)):
        return from_arrays({"inputs": given[0], "targets": given[1]}, expected, source)
    if isinstance(given, np.ndarray) and given.ndim == 2:
        inputs, targets = np.split(given, [expected.inputs.size], axis=1)
        arrays = {"inputs": inputs, "targets": targets if targets.size else None}
        return from_arrays(arrays, expected, source)
    return read_rows("\n".join(map(row_text, given)), expected, source, first_line)


def is_table(first: Any, in_tuple: bool) -> bool:
    """Is this the inputs of an (inputs, targets) pair, and not the first of two rows?"""
    if hasattr(first, "ndim"):
        return first.ndim > 1 or in_tuple
    return (
        isinstance(first, list | tuple)
        and bool(first)
        and not np.isscalar(first[-1])
        and (in_tuple or np.ndim(first[0]) == 1)
    )


def row_text(row: Any) -> str:
    if isinstance(row, dict):
        return " ".join(row_text(row.get(key, "")) for key in ("name", "input", "target"))
    return " ".join(map(row_text, row)) if isinstance(row, list | tuple | np.ndarray) else str(row)
