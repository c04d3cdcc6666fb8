"""A table of things and their properties, as pools of units for an interactive-activation net."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.base.errors import PdpsimError, notice, quoted
from pdpsim.base.notation import shortest
from pdpsim.data.conditions import ANY_TABLE
from pdpsim.data.formats.arrays import is_pandas, table_of
from pdpsim.data.reading import read_any_table
from pdpsim.data.tables.cells import class_key, is_value, value_of
from pdpsim.data.tables.marks import amounts_in
from pdpsim.data.tables.table import Column, Table

MOST_NUMBERS = 6  # A column with more different numbers than this is cut into ranges.
RANGES = ("low", "middle", "high")
YES_OR_NO = {"yes", "no", "true", "false", "y", "n"}


class Pool(NamedTuple):
    """The units that one column gives: one for each different value in it."""

    name: str
    units: list[str]  # their names
    links: Flags  # (unit, thing): the thing has this value


def read_things(given: Any) -> tuple[list[Pool], str]:
    """Return a pool for each column of a file or a DataFrame, and the table's own name.

    The first pool is that of the things' names.
    """
    table = any_table(given, "--table")
    names, *properties = columns_of_things(table)
    check_names(table, names)
    pools = [pool_of(names, *names.levels), *(property_pool(table, each) for each in properties)]
    return with_distinct_names([pool for pool in pools if pool.units]), table.source


def any_table(given: Any, option: str) -> Table:
    """Return the table in a file or a DataFrame, and say if any of its lines were skipped."""
    if is_pandas(given):
        table = table_of({"": given}, "table")
    elif isinstance(given, str | PurePath):
        table = read_any_table(Path(given), ANY_TABLE)
    else:
        raise PdpsimError("this must be a file, or a pandas DataFrame.", option)
    for note in table.notes:
        if note.startswith("skipped"):
            notice(f"{table.source}: {note}.")
    return table


def columns_of_things(table: Table) -> list[Column]:
    """Return the column of names, and then those of properties. Row numbers are left out."""
    columns = [column for column in table.columns if not column.is_empty]
    if len(columns) > 2 and is_row_numbers(columns[0]):
        columns = columns[1:]
    if len(columns) < 2 or len(table) < 2 or not all(column.heading for column in columns[1:]):
        shape = "a header, and then a row for each thing: its name, and a column for each property"
        raise PdpsimError(f"a memory needs {shape}.", table.where())
    # The names are in the column that is headed `name`, or else in the first.
    return sorted(columns, key=lambda column: column.key != "name")


def is_row_numbers(column: Column) -> bool:
    return [value_of(cell.strip()) for cell in column.cells[:3]] in ([0, 1, 2], [1, 2, 3])


def check_names(table: Table, column: Column) -> None:
    """Check that every thing has a name, and that no two have the same."""
    seen = set()
    for row, cell in enumerate(column.cells):
        name = cell.strip()
        if not name or class_key(cell) in seen:
            fault = f"{quoted(name)} is there twice" if name else "this row has none"
            raise PdpsimError(
                f"the first column must name each thing, but {fault}. Mend it.", table.where(row)
            )
        seen.add(class_key(cell))


def property_pool(table: Table, column: Column) -> Pool:
    """Return one property's pool. Words go in the table's order, and amounts in rising order."""
    labels, codes = column.labels
    if column.holds_words:
        return pool_of(column, labels, codes)
    amounts = np.full(len(labels), np.nan)
    amounts[codes] = amounts_in(table, column)
    if np.isfinite(amounts).sum() > MOST_NUMBERS:
        labels = range_labels(amounts, codes, column.heading)
    return pool_of(column, labels, codes, order=amount_order)


def range_labels(amounts: Floats, codes: Ints, heading: str) -> list[str | None]:
    """Label each amount low, middle or high, so that each range has about a third of the things.

    `amounts` are a column's different ones, and `codes` has, for each thing, an index into them.
    """
    edges = np.nanquantile(amounts[codes], [1 / 3, 2 / 3], method="lower")
    first, second = map(shortest, edges)
    notice(f"{heading} is low up to {first}, middle up to {second}, and high above that.")
    return [None if np.isnan(amount) else RANGES[int((amount > edges).sum())] for amount in amounts]


def amount_order(label: str) -> float:
    """Return a key that sorts amounts, or the names of their ranges, into rising order."""
    if label in RANGES:
        return RANGES.index(label)
    return value_of(label) or 0


def pool_of(
    column: Column,
    labels: Sequence[str | None],
    codes: Ints,
    order: Callable[[str], float] | None = None,
) -> Pool:
    """Return a column's pool, with a unit for each label. A thing with no label has no link.

    `codes` has, for each thing, an index into `labels`. `order` is a key to sort the units by.
    """
    known = [label for label in labels if label]
    if order:
        known.sort(key=order)
    spellings: dict[str, str] = {}
    for label in known:
        spellings.setdefault(class_key(label), label)
    key_of_thing = np.array([class_key(label) if label else "" for label in labels])[codes]
    links = np.array(list(spellings), dtype=str)[:, None] == key_of_thing
    units = [typeable(label) for label in spellings.values()]
    return Pool(typeable(column.heading) or "name", units, links)


def typeable(text: str) -> str:
    """Return the text as one word, which can be typed after --input."""
    return re.sub(r"[\s,;]+|->", "_", text.strip())


def with_distinct_names(pools: list[Pool]) -> list[Pool]:
    """Return the pools with their units named as in `legs=4`, wherever a value alone is unclear.

    A value is unclear if two pools have it, or if it means little alone, as `yes` and `high` do.
    """
    headings = Counter(pool.name.casefold() for pool in pools)
    if twice := [name for name, count in headings.items() if count > 1]:
        raise PdpsimError(f"two columns are headed {quoted(twice[0])}. Rename one.")
    counts = Counter(unit.casefold() for pool in pools for unit in pool.units)

    def is_clear(unit: str) -> bool:
        is_vague = unit.casefold() in (*YES_OR_NO, *RANGES) or is_value(unit)
        return counts[unit.casefold()] == 1 and not is_vague

    renamed = []
    for pool in pools:
        # The things' own names are kept as they are, unless they are numbers.
        is_of_names = pool is pools[0] and not any(map(is_value, pool.units))
        if is_of_names or all(map(is_clear, pool.units)):
            renamed.append(pool)
        else:
            renamed.append(pool._replace(units=[f"{pool.name}={unit}" for unit in pool.units]))
    return renamed
