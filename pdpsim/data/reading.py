"""Patterns from whatever a user has: a file of any kind, rows of text, arrays or a DataFrame."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pdpsim.base.errors import PdpsimError
from pdpsim.base.files import plain_spaces, read_text
from pdpsim.data.formats import arff, simulators
from pdpsim.data.formats.arrays import from_arrays, is_pandas, table_of
from pdpsim.data.formats.exact import is_exact, read_exact
from pdpsim.data.formats.sentences import check_fits
from pdpsim.data.patterns import Patterns
from pdpsim.data.plan import Expected
from pdpsim.data.tables.table import Table
from pdpsim.data.tables.text import read_table
from pdpsim.data.tables.values import read_patterns
from pdpsim.spec.schema import Columns

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
NOT_READ = {
    ".numbers": "Numbers files are not read. Export the sheet as .xlsx or .csv.",
    ".bex": "LENS's binary .bex files are not read. In LENS, save the set as a text .ex file.",
    ".zip": "a .zip archive is not read. Unpack it, and name the file of patterns in it.",
}


def kind_of(path: Path, source: object) -> str:
    """Its suffix, less any .gz. Kinds that are not read are refused."""
    kind = Path(path.name.lower().removesuffix(".gz")).suffix
    if kind in NOT_READ:
        raise PdpsimError(NOT_READ[kind], source)
    if kind != path.suffix.lower() and kind in (".npz", *WORKBOOKS):
        raise PdpsimError("only text is read from a .gz file. Unpack this one.", source)
    return kind


def read_file(path: Path, expected: Expected, source: str) -> Patterns:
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
    """Its cells, before any has a meaning. Of a workbook, the longest sheet."""
    kind, source = kind_of(path, path), path.name
    if not path.is_file():
        raise PdpsimError("there is no such file. Check its name.", path)
    if kind not in WORKBOOKS:
        return text_table(read_text(path), expected, source, kind)
    from pdpsim.data.formats.workbook import longest_sheet

    return longest_sheet(path, expected, source)


def read_any_text(text: str, expected: Expected, source: str, kind: str) -> Patterns:
    if is_exact(text):
        return read_exact(text, expected, source)
    return read_patterns(text_table(text, expected, source, kind), expected)


def text_table(text: str, expected: Expected, source: str, kind: str) -> Table:
    """These formats are known by their first lines, as they have no one ending to their names."""
    if kind == ".arff" or arff.SIGN.match(text):
        return arff.read_arff(text, source)
    if simulators.SNNS_SIGN.match(text):
        return simulators.read_snns(text, source)
    if simulators.is_fann(text, expected):
        return simulators.read_fann(text, source)
    if simulators.is_mesh(text):
        return simulators.read_mesh(text, source)
    return read_table(text, expected, source, tabular=kind in (".csv", ".tsv"))


def read_given(given: Any, expected: Expected, source: str, first_line: int = 1) -> Patterns:
    """Text; (inputs, targets); a mapping of arrays; a DataFrame; or a list of rows."""
    if isinstance(given, Patterns) and given.is_text:
        check_fits(given.plan, expected, given.source)
        return given
    if isinstance(given, Patterns):
        arrays = {"inputs": given.inputs, "targets": given.targets if given.has_targets else None}
        return replace(given, targets=from_arrays(arrays, expected.by_unit, given.source).targets)
    if isinstance(given, dict):
        return from_arrays(given, expected, source)
    if is_exact(given):
        return read_exact(given, expected, source, first_line)
    if is_pandas(given):
        return read_patterns(table_of({"": given}, source), expected)
    if not isinstance(given, str):
        if (
            not isinstance(given, list | tuple | np.ndarray)
            or not np.iterable(given)
            or not len(given)
        ):
            kinds = "a file's name, rows of text, arrays or a DataFrame"
            raise PdpsimError(f"patterns must be {kinds}.", source)
        if len(given) == 2 and is_table(given[0], isinstance(given, tuple)):
            return from_arrays({"inputs": given[0], "targets": given[1]}, expected, source)
        if isinstance(given, np.ndarray) and given.ndim == 2:
            return read_matrix(given, expected, source)
        given = "\n".join(map(row_text, given))
    return read_patterns(read_table(plain_spaces(given), expected, source, first_line), expected)


def read_matrix(given: Any, expected: Expected, source: str) -> Patterns:
    """Inputs and targets side by side."""
    if expected.is_auto or expected.columns != Columns():
        return read_patterns(table_of({"": given}, source), expected)
    inputs, targets = np.split(given, [expected.inputs.size], axis=1)
    return from_arrays(
        {"inputs": inputs, "targets": targets if targets.size else None}, expected, source
    )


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
