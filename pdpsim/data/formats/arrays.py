"""Patterns from arrays, in Python or in an .npz file; and from pandas, which is never imported."""

from dataclasses import replace
from typing import Any

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.base.notation import exact_text
from pdpsim.data.patterns import Patterns, make_patterns, no_targets
from pdpsim.data.plan import INPUTS, NAME, TARGETS, Expected, Side
from pdpsim.data.tables.cells import IGNORED
from pdpsim.data.tables.table import Column, Table, number_column, text_column
from pdpsim.data.tables.values import read_patterns

ONE_COLUMN = Side({"": 1})


def is_pandas(given: Any) -> bool:
    """A DataFrame, or a Series."""
    return hasattr(given, "iloc") and hasattr(given, "index")


def from_arrays(arrays: dict[str, Any], expected: Expected, source: str) -> Patterns:
    """`inputs`, and perhaps `targets`, `names`, `resets` and `frequencies`."""
    arrays = {str(key).lower(): value for key, value in arrays.items() if value is not None}
    if "inputs" not in arrays:
        raise PdpsimError("there is no array `inputs`. Name them `inputs` and `targets`.", source)

    def numbers(key: str, side: Side, rows: int | None = None) -> Floats:
        return checked(key, arrays[key], side, rows, source)

    if needs_plan(arrays, expected):
        sides = {role: arrays[role] for role in (INPUTS, TARGETS) if role in arrays}
        patterns = replace(read_patterns(table_of(sides, source), expected), target_columns="")
        count, kept = len(arrays[INPUTS]), patterns.numbers
    else:
        inputs = numbers(INPUTS, expected.inputs)
        count, kept = len(inputs), None
        limits.check(count * expected.size, limits.PATTERN_CELLS, "values", source)
        if TARGETS not in arrays and expected.outputs.is_auto:
            raise PdpsimError("there are no `targets`, so give the output layer a size.", source)
        has_targets = TARGETS in arrays
        targets = numbers(TARGETS, expected.outputs, count) if has_targets else None
        patterns = make_patterns(
            inputs, no_targets(count, expected) if targets is None else targets, source=source
        )
    rows = slice(None) if kept is None else kept
    names = np.ravel(arrays.get("names", [])).astype(str)
    if len(names) not in (0, count):
        raise PdpsimError(f"there are {len(names)} names for {count} patterns.", source)
    resets, frequencies = (
        numbers(key, ONE_COLUMN, count)[rows, 0] if key in arrays else getattr(patterns, key)
        for key in ("resets", "frequencies")
    )
    details: dict[str, Any] = vars(patterns) | {"resets": resets != 0, "frequencies": frequencies}
    details |= {"given_names": names[rows].tolist()} if len(names) else {}
    return make_patterns(**details)


def needs_plan(arrays: dict[str, Any], expected: Expected) -> bool:
    """Have they headings, class labels or gaps, as a table has, and not just a value per unit?"""
    if any(is_pandas(arrays.get(role)) for role in (INPUTS, TARGETS)):
        return True
    try:
        inputs, targets = (
            np.asarray(arrays.get(role, np.empty((0, 0)))) for role in (INPUTS, TARGETS)
        )
    except ValueError:
        return False
    is_column = targets.ndim in (1, 2) and targets.size == len(targets) > 0
    if inputs.ndim not in (1, 2) or (targets.size and inputs.shape[:1] != targets.shape[:1]):
        return False
    has_words = any(a.dtype.kind in "OU" and not is_numeric(a) for a in (inputs, targets))
    could_be_classes = expected.outputs.size != 1 or expected.outputs.is_auto
    could_be_classes |= bool(
        expected.plan and any(f.classes for f in expected.plan.having(TARGETS))
    )
    return has_words or (is_column and could_be_classes) or expected.columns.missing != "error"


def is_numeric(array: Any) -> bool:
    try:
        return array.dtype.kind in "biufOU" and array.astype(float) is not None
    except (TypeError, ValueError):
        return False


def checked(key: str, given: Any, side: Side, rows: int | None, source: str) -> Floats:
    try:
        given = np.asarray(given)
        limits.check(given.size, limits.PATTERN_CELLS, "values", source)
        values = np.array(given.astype(str) if given.dtype.kind == "c" else given, dtype=float)
    except (TypeError, ValueError):
        raise PdpsimError(f"{key} must be numbers, in rows of one length.", source) from None
    shape = values.shape
    if values.ndim > 2 or (values.ndim == 1 and side.takes(1)):
        values = values.reshape(len(values), int(np.prod(shape[1:])))
    values = np.atleast_2d(values)
    if len(values) != (rows or len(values) or 1) or not side.takes(values.shape[1]):
        needed = f"({rows or 'patterns'}, {'units' if side.is_auto else side.size})"
        raise PdpsimError(f"{key} has shape {shape}, but this net needs {needed}.", source)
    faulty = np.isinf(values) if key == TARGETS else ~np.isfinite(values)
    if faulty.any():
        row = np.flatnonzero(faulty.any(axis=1))[0]
        raise PdpsimError(f"{key}[{row}] is not finite. Give it numbers.", source)
    return values


def table_of(parts: dict[str, Any], source: str) -> Table:
    """Arrays or DataFrames side by side, by their role; "" is for one that holds a whole table."""
    columns: list[Column] = []
    index = next((part.index for part in parts.values() if is_pandas(part)), None)
    counts = {len(part) for part in parts.values()}
    if len(counts) > 1 or not min(counts):
        raise PdpsimError("the inputs and the targets need a row for each pattern.", source)
    count = counts.pop()
    for role, part in parts.items():
        if is_pandas(part) and not part.index.equals(index):
            remedy = "Put their rows in one order, as with targets.loc[inputs.index]."
            raise PdpsimError(f"the inputs and the targets differ in their index. {remedy}", source)
        for heading, series in each_column(part):
            limits.check(count * len(columns), limits.PATTERN_CELLS, "values", source)
            columns.append(column_of(len(columns) + 1, heading, series, role))
    if index is not None and not np.array_equal(index, np.arange(count)):
        names = [".".join(map(str, each)) if type(each) is tuple else str(each) for each in index]
        columns.insert(0, text_column(0, "", names, role=NAME))
    lines = range(count) if index is None else index
    return Table(source, columns, lines, np.zeros(count, dtype=bool), is_in_memory=True)


def each_column(part: Any) -> list[tuple[str, Any]]:
    """pandas numbers the columns that have no headings."""
    if not is_pandas(part):
        array = np.asarray(part)
        return [("", column) for column in array.reshape(len(array), -1).T]
    named = list(part.items()) if part.ndim == 2 else [(part.name, part)]
    is_numbered = [name for name, _ in named] in ([None], list(range(len(named))))
    return [("" if is_numbered else str(name), series) for name, series in named]


def column_of(place: int, heading: str, series: Any, role: str) -> Column:
    values, details = np.asarray(series), {"role": role, "nominal": hasattr(series, "cat")}
    if values.dtype.kind in "biuf" and np.isfinite(values).all():
        return number_column(place, heading, values, **details)
    gaps = np.asarray(series.isna()) if is_pandas(series) else [v is None or v != v for v in values]
    gap = IGNORED if role == TARGETS else ""  # as in any array of targets
    cells = [
        gap if missing else exact_text(value) for value, missing in zip(values, gaps, strict=True)
    ]
    return text_column(place, heading, cells, **details)
