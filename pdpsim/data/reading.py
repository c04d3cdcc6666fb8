"""Patterns from whatever a user has: a file of any kind, rows of text, arrays or a DataFrame."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pdpsim.base.errors import PdpsimError
from pdpsim.base.files import plain_spaces, read_text
from pdpsim.data.coding import Expected
from pdpsim.data.formats.arrays import from_arrays, is_pandas, table_of
from pdpsim.data.formats.sentences import check_takes_sentences
from pdpsim.data.formats.signs import is_exact, simulator_of
from pdpsim.data.patterns import Patterns
from pdpsim.data.tables.table import Table
from pdpsim.data.tables.text import read_table
from pdpsim.data.tables.to_patterns import read_patterns
from pdpsim.spec.schema import Columns

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
NOT_READ = {  # by suffix: what the user is told
    ".numbers": "Numbers files are not read. Export the sheet as .xlsx or .csv.",
    ".bex": "LENS's binary .bex files are not read. In LENS, save the set as a text .ex file.",
    ".zip": "a .zip archive is not read. Unpack it, and name the file of patterns in it.",
}


def kind_of(path: Path, source: object) -> str:
    """Return a file's suffix, less any .gz. Refuse the kinds of file that are not read."""
    kind = Path(path.name.lower().removesuffix(".gz")).suffix
    if kind in NOT_READ:
        raise PdpsimError(NOT_READ[kind], source)
    is_gzipped = kind != path.suffix.lower()
    if is_gzipped and kind in (".npz", *WORKBOOKS):
        raise PdpsimError("only text is read from a .gz file. Unpack this one.", source)
    return kind


def read_file(path: Path, expected: Expected, source: str) -> Patterns:
    """Return the patterns in a file of any kind. `source` is what messages call the file."""
    kind = kind_of(path, source)
    if kind == ".npz":
        from pdpsim.base.archives import read_arrays

        patterns = from_arrays(read_arrays(path), expected, source)
    elif kind in WORKBOOKS:
        from pdpsim.data.formats.workbook import read_workbook

        patterns = read_workbook(path, expected, source)
    elif kind == ".ex":
        from pdpsim.data.formats.lens import read_lens

        patterns = read_lens(read_text(path), expected, source)
    else:
        patterns = read_any_text(read_text(path), expected, source, kind)
    return replace(patterns, path=path)


def read_any_table(path: Path, expected: Expected) -> Table:
    """Return a file's cells, before any has a meaning. A workbook gives its longest sheet."""
    kind = kind_of(path, path)
    source = path.name
    if not path.is_file():
        raise PdpsimError("there is no such file. Check its name.", path)
    if kind not in WORKBOOKS:
        return text_table(read_text(path), expected, source, kind)
    from pdpsim.data.formats.workbook import longest_sheet

    return longest_sheet(path, expected, source)


def read_any_text(text: str, expected: Expected, source: str, kind: str) -> Patterns:
    if is_exact(text):
        return read_given(text, expected, source)
    return drawn_or_else(lambda: text_table(text, expected, source, kind), text, expected, source)


def drawn_or_else(
    plain_table: Callable[[], Table],
    text: str,
    expected: Expected,
    source: str,
    first_line: int = 1,
) -> Patterns:
    """Return the patterns that a text draws, or else those of its plain table."""
    if expected.inputs.shape and (
        drawn := read_drawn(plain_table, text, expected, source, first_line)
    ):
        return drawn
    try:
        return read_patterns(plain_table(), expected)
    except PdpsimError:
        if not expected.inputs.shape:
            from pdpsim.data.formats.drawings import check_needs_no_shape

            check_needs_no_shape(text, source)
        raise


def read_drawn(
    plain_table: Callable[[], Table], text: str, expected: Expected, source: str, first_line: int
) -> Patterns | None:
    """Return the patterns for a layer with a shape, if the text looks drawn; or else None."""
    from pdpsim.data.formats.drawings import DrawingReader

    reader = DrawingReader(text, expected, source, first_line)
    if not reader.looks_drawn() or simulator_of(text, expected):
        return None
    try:
        table = reader.table()
    except PdpsimError:
        # Named patterns may wrap in any way, and a comment may hold a picture.
        with suppress(PdpsimError):
            return read_patterns(plain_table(), expected)
        raise
    return read_patterns(table, expected)


def text_table(text: str, expected: Expected, source: str, kind: str) -> Table:
    """Return the table in a text of any format. `kind` is the suffix of the file's name."""
    simulator = simulator_of(text, expected)
    if kind == ".arff" or simulator == "Weka":
        from pdpsim.data.formats.arff import read_arff

        return read_arff(text, source)
    if simulator == "Emergent":
        from pdpsim.data.formats.emergent import read_emergent

        return read_emergent(text, expected, source)
    if simulator:
        from pdpsim.data.formats.simulators import READERS

        return READERS[simulator](text, source)
    return read_table(text, expected, source, tabular=kind in (".csv", ".tsv"))


def read_given(given: Any, expected: Expected, source: str, first_line: int = 1) -> Patterns:
    """Return the patterns in a value from Python or from a spec.

    It may be Patterns, text, (inputs, targets), a dict of arrays, a DataFrame, or a list of rows.
    """
    if isinstance(given, Patterns):
        return checked_patterns(given, expected)
    if isinstance(given, dict):
        return from_arrays(given, expected, source)
    if is_exact(given):
        from pdpsim.data.formats.exact import read_exact

        return read_exact(given, expected, source, first_line)
    if is_pandas(given):
        return read_patterns(table_of({"": given}, source), expected)
    if isinstance(given, str):
        return read_rows(given, expected, source, first_line)
    # An array of no dimensions is not iterable, and has no length.
    if not (isinstance(given, list | tuple | np.ndarray) and np.iterable(given) and len(given)):
        kinds = "a file's name, rows of text, arrays or a DataFrame"
        raise PdpsimError(f"patterns must be {kinds}.", source)
    if is_inputs_and_targets(given):
        return from_arrays({"inputs": given[0], "targets": given[1]}, expected, source)
    if isinstance(given, np.ndarray) and given.ndim == 2:
        return read_matrix(given, expected, source)
    if any(isinstance(row, dict) and "input" not in row for row in given):
        message = "a row that is a dict needs the key `input`, and may have `name` and `target`."
        remedy = "To give values by their columns' headings, use a DataFrame or a file."
        raise PdpsimError(f"{message} {remedy}", source)
    return read_rows("\n".join(map(row_text, given)), expected, source, first_line)


def checked_patterns(patterns: Patterns, expected: Expected) -> Patterns:
    """Check that patterns suit the net. If they have no targets, give them NaN for each output."""
    if patterns.is_sentences:
        check_takes_sentences(patterns.coding, expected, patterns.source)
        return patterns
    targets = patterns.targets if patterns.has_targets else None
    arrays = {"inputs": patterns.inputs, "targets": targets}
    checked = from_arrays(arrays, expected.by_unit, patterns.source)
    return replace(patterns, targets=checked.targets)


def read_rows(text: str, expected: Expected, source: str, first_line: int) -> Patterns:
    """Return the patterns in rows of text that are not a file of their own."""
    text = plain_spaces(text)
    plain_table = partial(read_table, text, expected, source, first_line)
    return drawn_or_else(plain_table, text, expected, source, first_line)


def read_matrix(given: Any, expected: Expected, source: str) -> Patterns:
    """Return the patterns in one array that has the inputs and the targets side by side."""
    if expected.is_auto or expected.columns != Columns():
        return read_patterns(table_of({"": given}, source), expected)
    inputs, targets = np.split(given, [expected.inputs.size], axis=1)
    arrays = {"inputs": inputs, "targets": targets if targets.size else None}
    return from_arrays(arrays, expected, source)


def is_inputs_and_targets(given: Any) -> bool:
    """True if a list, a tuple or an array is the pair (inputs, targets), and not two rows."""
    if len(given) != 2:
        return False
    first = given[0]
    is_tuple = isinstance(given, tuple)
    if hasattr(first, "ndim"):
        return first.ndim > 1 or is_tuple
    # A row ends in a single value, where a table of inputs ends in a row.
    if not isinstance(first, list | tuple) or not first or np.isscalar(first[-1]):
        return False
    return is_tuple or np.ndim(first[0]) == 1


def row_text(row: Any) -> str:
    """Return a line of text for a row: nested lists, or a dict of `name`, `input` and `target`."""
    if isinstance(row, dict):
        return " ".join(row_text(row.get(key, "")) for key in ("name", "input", "target"))
    if isinstance(row, list | tuple | np.ndarray):
        return " ".join(map(row_text, row))
    return str(row)
