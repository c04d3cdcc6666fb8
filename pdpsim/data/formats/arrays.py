"""Patterns from arrays, in Python or in an .npz file; and from pandas, which is never imported."""

from dataclasses import replace
from typing import Any

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.base.notation import exact_text
from pdpsim.data.coding import INPUTS, NAME, TARGETS, Expected, Side
from pdpsim.data.patterns import Patterns, make_patterns, no_targets
from pdpsim.data.tables.cells import IGNORED
from pdpsim.data.tables.table import Column, Table, number_column, text_column
from pdpsim.data.tables.to_patterns import read_patterns

ONE_COLUMN = Side({"": 1})  # stands for a side of the net, in checking one value for each pattern


def is_pandas(given: Any) -> bool:
    """True for a DataFrame or a Series."""
    return hasattr(given, "iloc") and hasattr(given, "index")


def from_arrays(arrays: dict[str, Any], expected: Expected, source: str) -> Patterns:
    """Make patterns from `inputs`, and any of `targets`, `names`, `resets` and `frequencies`."""
    arrays = {str(key).lower(): value for key, value in arrays.items() if value is not None}
    if INPUTS not in arrays:
        raise PdpsimError("there is no array `inputs`. Name them `inputs` and `targets`.", source)
    if needs_coding(arrays, expected):
        sides = {role: arrays[role] for role in (INPUTS, TARGETS) if role in arrays}
        table = table_of(sides, source)
        count = len(table)
        if "resets" in arrays:  # No target is taken from across them, under `ahead`.
            resets = checked_values("resets", arrays["resets"], ONE_COLUMN, count, source)
            table = replace(table, resets=resets[:, 0] != 0)
        patterns = replace(read_patterns(table, expected), target_columns="")
    else:
        patterns = from_unit_values(arrays, expected, source)
        count = len(patterns)
    return with_details(patterns, arrays, count, source)


def from_unit_values(arrays: dict[str, Any], expected: Expected, source: str) -> Patterns:
    """Make patterns from inputs, and perhaps targets, that have a value for each unit."""
    inputs = checked_values(INPUTS, arrays[INPUTS], expected.inputs, None, source)
    count = len(inputs)
    limits.check(count * expected.size, limits.PATTERN_VALUES, "values", source)
    if TARGETS in arrays:
        targets = checked_values(TARGETS, arrays[TARGETS], expected.outputs, count, source)
    elif expected.outputs.is_auto:
        raise PdpsimError("there are no `targets`, so give the output layer a size.", source)
    else:
        targets = no_targets(count, expected)
    return make_patterns(inputs, targets, source=source)


def with_details(patterns: Patterns, arrays: dict[str, Any], count: int, source: str) -> Patterns:
    """Return the patterns with any `names`, `resets` and `frequencies` that are among the arrays.

    The arrays have `count` rows, some of which the patterns may lack for their missing values.
    """
    kept = slice(None) if patterns.numbers is None else patterns.numbers

    def by_pattern(key: str) -> Floats:
        return checked_values(key, arrays[key], ONE_COLUMN, count, source)[kept, 0]

    details = dict(vars(patterns))
    names = np.ravel(arrays.get("names", [])).astype(str)
    if len(names) not in (0, count):
        raise PdpsimError(f"there are {len(names)} names for {count} patterns.", source)
    if len(names):
        details["given_names"] = names[kept].tolist()
    if "resets" in arrays:
        details["resets"] = by_pattern("resets") != 0
    if "frequencies" in arrays:
        details["frequencies"] = by_pattern("frequencies")
    return make_patterns(**details)


def needs_coding(arrays: dict[str, Any], expected: Expected) -> bool:
    """True if the arrays must be read as a table, since they may have headings, classes or gaps."""
    if is_pandas(arrays[INPUTS]) or is_pandas(arrays.get(TARGETS)):
        return True
    # Arrays of a wrong shape are left to `checked_values`, which says what is wrong with them.
    try:
        inputs = np.asarray(arrays[INPUTS])
        targets = np.asarray(arrays.get(TARGETS, np.empty((0, 0))))
    except ValueError:
        return False
    if inputs.ndim not in (1, 2) or (targets.size and inputs.shape[:1] != targets.shape[:1]):
        return False
    if has_words(inputs) or has_words(targets) or expected.columns.missing != "error":
        return True
    if expected.columns.ahead and targets.size:
        return True
    is_one_column = targets.ndim in (1, 2) and len(targets) > 0 and targets.size == len(targets)
    return is_one_column and may_take_classes(expected)


def has_words(array: Any) -> bool:
    """True if an array holds text or objects that cannot all be read as numbers."""
    if array.dtype.kind not in "OU":
        return False
    try:
        array.astype(float)
    except (TypeError, ValueError):
        return True
    return False


def may_take_classes(expected: Expected) -> bool:
    """True if one column of targets could be classes for this net, and not one unit's values."""
    if expected.outputs.is_auto or expected.outputs.size != 1:
        return True
    trained = expected.coding.having(TARGETS) if expected.coding else []
    return any(field.classes for field in trained)


def checked_values(key: str, given: Any, side: Side, rows: int | None, source: str) -> Floats:
    """Return an array as floats, shaped (pattern, unit). Refuse one that does not suit `side`.

    `key` is the array's name. `rows` is how many patterns it must have, or None for any number.
    Only targets may be NaN, and the inputs of units that may be free.
    """
    try:
        given = np.asarray(given)
        limits.check(given.size, limits.PATTERN_VALUES, "values", source)
        if given.dtype.kind == "c":
            # As text, complex numbers are refused. NumPy would drop their imaginary parts.
            given = given.astype(str)
        values = np.array(given, dtype=float)
    except (TypeError, ValueError):
        raise PdpsimError(f"{key} must be numbers, in rows of one length.", source) from None
    shape = values.shape
    # An image becomes one row. A flat array is a column if one unit will do, and else one pattern.
    if values.ndim > 2 or (values.ndim == 1 and side.takes(1)):
        values = values.reshape(len(values), int(np.prod(shape[1:])))
    values = np.atleast_2d(values)
    has_right_length = len(values) == rows if rows else len(values) > 0
    if not has_right_length or not side.takes(values.shape[1]):
        needed = f"({rows or 'patterns'}, {'units' if side.is_auto else side.size})"
        raise PdpsimError(f"{key} has shape {shape}, but this net needs {needed}.", source)
    faulty = np.isinf(values) if key == TARGETS else ~np.isfinite(values)
    if side.holding:
        faulty &= ~(np.isnan(values) & side.may_be_free(values.shape[1]))
    if faulty.any():
        row = np.flatnonzero(faulty.any(axis=1))[0]
        raise PdpsimError(f"{key}[{row}] is not finite. Give it numbers.", source)
    return values


def table_of(parts: dict[str, Any], source: str) -> Table:
    """Put arrays or DataFrames side by side, as one table.

    Each part's key is the role of its columns, or "" for a part that holds a whole table.
    """
    counts = {len(part) for part in parts.values()}
    if len(counts) > 1 or 0 in counts:
        raise PdpsimError("the inputs and the targets need a row for each pattern.", source)
    count = counts.pop()
    index = next((part.index for part in parts.values() if is_pandas(part)), None)
    columns: list[Column] = []
    for role, part in parts.items():
        if is_pandas(part) and not part.index.equals(index):
            remedy = "Put their rows in one order, as with targets.loc[inputs.index]."
            raise PdpsimError(f"the inputs and the targets differ in their index. {remedy}", source)
        for heading, series in columns_in(part):
            limits.check(count * len(columns), limits.PATTERN_VALUES, "values", source)
            columns.append(column_of(len(columns) + 1, heading, series, role))
    if index is not None and not np.array_equal(index, np.arange(count)):
        columns.insert(0, text_column(0, "", index_names(index), role=NAME))
    lines = range(count) if index is None else index
    return Table(source, columns, lines, np.zeros(count, dtype=bool), is_in_memory=True)


def index_names(index: Any) -> list[str]:
    """Return a name for each row of a pandas index. Dots join the levels of a MultiIndex."""
    return [".".join(map(str, each)) if type(each) is tuple else str(each) for each in index]


def columns_in(part: Any) -> list[tuple[str, Any]]:
    """Return the heading (or "") and the values of each column of an array, DataFrame or Series."""
    if not is_pandas(part):
        array = np.asarray(part)
        return [("", column) for column in array.reshape(len(array), -1).T]
    named = list(part.items()) if part.ndim == 2 else [(part.name, part)]
    names = [name for name, _ in named]
    # pandas numbers the columns that have no headings.
    if names == [None] or names == list(range(len(names))):
        return [("", series) for _, series in named]
    return [(str(name), series) for name, series in named]


def column_of(place: int, heading: str, series: Any, role: str) -> Column:
    """Make a table's column from a Series or a flat array."""
    values = np.asarray(series)
    nominal = hasattr(series, "cat")  # Only a categorical Series has this.
    if values.dtype.kind in "biuf" and np.isfinite(values).all():
        return number_column(place, heading, values, role=role, nominal=nominal)
    if is_pandas(series):
        gaps = np.asarray(series.isna()).tolist()
    else:
        gaps = [
            value is None or value != value for value in values
        ]  # Only NaN differs from itself.
    gap_text = IGNORED if role == TARGETS else ""  # NaN is ignored in any array of targets.
    cells = [
        gap_text if is_gap else exact_text(value)
        for value, is_gap in zip(values, gaps, strict=True)
    ]
    return text_column(place, heading, cells, role=role, nominal=nominal)
