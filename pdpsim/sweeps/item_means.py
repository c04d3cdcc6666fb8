"""The means of a file of items, by condition: first for each seed, and then over the seeds."""

import math
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pdpsim.analysis.intervals import means_and_margins
from pdpsim.base import limits
from pdpsim.base.array_types import Floats, Ints
from pdpsim.base.errors import PdpsimError, find_name, quoted
from pdpsim.base.notation import without_guard
from pdpsim.data.conditions import ANY_TABLE, tidy_labels
from pdpsim.data.formats.arrays import is_pandas, table_of
from pdpsim.data.reading import read_any_table
from pdpsim.data.tables.cells import is_gap, is_value, value_of
from pdpsim.data.tables.table import Column, Table
from pdpsim.spec.overrides import short_key
from pdpsim.testing.grouping import NO_VALUE, find_headings
from pdpsim.testing.items import ITEM_SCORES


class Factor(NamedTuple):
    """A column that sorts the items into groups."""

    heading: str
    labels: list[str]  # in the order in which they are shown
    codes: Ints  # by item: the place of its label


class ItemMeans(NamedTuple):
    """The mean of one measure in each group. Arrays have an axis for each of `by`, then `apart`."""

    measure: str
    by: list[Factor]  # those that were asked for
    apart: list[Factor]  # the tests and the varied settings, over which no mean is ever taken
    means: Floats  # NaN for a group that has no values
    margins: Floats  # half the width of the 95% interval over seeds; NaN for a single seed
    seed_count: int


def items_table(source: Any) -> Table:
    """Return the items of a file, of a DataFrame, or of a result that has `items()`."""
    if isinstance(source, str | PathLike):
        table = read_any_table(Path(source), ANY_TABLE)
    else:
        table = table_of({"": source if is_pandas(source) else source.items()}, "items")
    if not {"seed", "test"} <= {column.key for column in table.columns}:
        message = "this is not a file of items, which has the columns seed and test."
        raise PdpsimError(f"{message} Write one with --items.", table.source)
    return table


def factor_of(column: Column) -> Factor:
    """Return a column's labels: numbers in rising order, and words as the file first has them."""
    texts, codes = column.levels
    by_text = [label or NO_VALUE for label in tidy_labels(list(map(without_guard, texts)))]
    labels = list(dict.fromkeys(by_text))
    if all(map(is_value, labels)):
        labels.sort(key=lambda label: value_of(label) or 0)
    places = {label: place for place, label in enumerate(labels)}
    return Factor(column.heading, labels, np.array([places[label] for label in by_text])[codes])


def measure_values(table: Table, column: Column) -> Floats:
    """Return a column's numbers, with NaN for each empty cell."""
    if column.numbers is None:
        texts, codes = column.levels
        for code, text in enumerate(texts):
            if not is_gap(text) and value_of(text) is None:
                message = f"{quoted(text)} (under {column.heading}) is not a number. Mend it."
                raise PdpsimError(message, table.where(int((codes == code).argmax())))
    return column.amounts


def item_means(source: Any, by: Any, measure: str) -> ItemMeans:
    """Return a measure's means in each group of these columns, or else in each test."""
    table = items_table(source)
    columns = {column.heading: column for column in table.columns if column.heading}
    by_key = {column.key: column for column in table.columns}
    for heading, column in list(columns.items()):
        columns.setdefault(short_key(heading), column)  # as in the tables of a sweep
    measure = find_name("measure", measure, measures_in(table), "--measure")
    values = measure_values(table, columns[measure])
    if np.isnan(values).all():
        remedy = "Give --reaches to time the responses." if measure == "rt" else "Try pss."
        raise PdpsimError(f"no item has a value for {measure}. {remedy}", table.source)

    chosen = [columns[heading] for heading in find_headings(by, columns)] or [by_key["test"]]
    others = [
        factor_of(column) for column in setting_and_test_columns(table) if column not in chosen
    ]
    apart = [factor for factor in others if len(factor.labels) > 1]
    factors = [factor_of(by_key["seed"]), *map(factor_of, chosen), *apart]

    shape = [len(factor.labels) for factor in factors]
    limits.check(math.prod(shape[1:]), limits.GROUPS, "groups", "--by", "Name columns of classes.")
    limits.check(math.prod(shape), limits.KEPT_VALUES, "means", "--by", "Name fewer columns.")
    groups = np.ravel_multi_index([factor.codes for factor in factors], shape)
    has_value = np.isfinite(values)
    sums = np.bincount(groups[has_value], values[has_value], math.prod(shape))
    counts = np.bincount(groups[has_value], minlength=math.prod(shape))
    with np.errstate(invalid="ignore"):
        means, margins = means_and_margins((sums / counts).reshape(shape))
    return ItemMeans(measure, factors[1 : 1 + len(chosen)], apart, means, margins, shape[0])


def setting_and_test_columns(table: Table) -> list[Column]:
    """Return the columns of the varied keys, which lie between `seed` and `test`, and `test`."""
    keys = [column.key for column in table.columns]
    between = table.columns[keys.index("seed") + 1 : keys.index("test") + 1]
    return [column for column in between if column.key != "fold"]


def measures_in(table: Table) -> list[str]:
    """Return the headings of the scores, and of any other columns of numbers."""
    return [
        column.heading
        for column in table.columns
        if column.heading.lower() in ITEM_SCORES or (column.sample and not column.holds_words)
        if column.key not in ("seed", "repeat")
    ]
