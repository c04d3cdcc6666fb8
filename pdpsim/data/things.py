"""A table of things and their properties, as pools of units for an interactive-activation net."""

import re
from collections import Counter
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.array_types import Flags
from pdpsim.base.errors import PdpsimError, notice, quoted
from pdpsim.base.notation import shortest
from pdpsim.data.formats.arrays import is_pandas, table_of
from pdpsim.data.plan import Expected, Side
from pdpsim.data.reading import read_any_table
from pdpsim.data.tables.cells import class_key, is_gap, value_of
from pdpsim.data.tables.table import Column, Table
from pdpsim.spec.schema import Columns

MOST_NUMBERS = 6  # a column with more different ones is cut into ranges
RANGES = ("low", "middle", "high")
YES_OR_NO = {"yes", "no", "true", "false", "y", "n"}
ANY_TABLE = Expected(Side({"": 0}), Side({"": 0}), Columns(header=True))


class Pool(NamedTuple):
    name: str
    units: list[str]
    links: Flags  # (unit, thing)


def read_things(given: Any) -> tuple[list[Pool], str]:
    """The first pool is of the things' names. Returns the table's own name too."""
    if not (is_pandas(given) or isinstance(given, str | PurePath)):
        raise PdpsimError("a memory is made from a file, or from a pandas DataFrame.", "--table")
    table = (
        table_of({"": given}, "table")
        if is_pandas(given)
        else read_any_table(Path(given), ANY_TABLE)
    )
    for note in (note for note in table.notes if note.startswith("skipped")):
        notice(f"{table.source}: {note}.")
    columns = [column for column in table.columns if not column.is_empty]
    columns = columns[1:] if len(columns) > 2 and is_row_numbers(columns[0]) else columns
    if len(columns) < 2 or len(table) < 2 or not all(c.heading for c in columns[1:]):
        shape = "a header, and then a row for each thing: its name, and a column for each property"
        raise PdpsimError(f"a memory needs {shape}.", table.at())
    columns.sort(key=lambda column: column.key != "name")
    check_names(table, columns[0])
    pools = [pool_of(column, cut=place > 0) for place, column in enumerate(columns)]
    return with_distinct_names([pool for pool in pools if pool.units]), table.source


def is_row_numbers(column: Column) -> bool:
    return [value_of(cell.strip()) for cell in column.cells[:3]] in ([0, 1, 2], [1, 2, 3])


def check_names(table: Table, column: Column) -> None:
    seen = set()
    for row, cell in enumerate(column.cells):
        if not cell.strip() or class_key(cell) in seen:
            fault = (
                f"{quoted(cell.strip())} is there twice" if cell.strip() else "this row has none"
            )
            raise PdpsimError(
                f"the first column must name each thing, but {fault}. Mend it.", table.at(row)
            )
        seen.add(class_key(cell))


def pool_of(column: Column, cut: bool) -> Pool:
    """A thing has no link where its cell is empty."""
    labels, codes = column.labels
    if not cut:
        labels, codes = list(column.levels[0]), column.levels[1]
    numbers = np.array(
        [np.nan if text is None or is_gap(text) else value_of(text) for text in labels], dtype=float
    )
    if cut and not column.holds_words and np.isfinite(numbers).sum() > MOST_NUMBERS:
        edges = np.nanquantile(numbers[codes], [1 / 3, 2 / 3], method="lower")
        labels = [None if np.isnan(n) else RANGES[int((n > edges).sum())] for n in numbers]
        first, second = map(shortest, edges)
        notice(
            f"{column.heading} is low up to {first}, middle up to {second}, and high above that."
        )
    spellings: dict[str, str] = {}
    known = [text for text in labels if text]
    if cut and not column.holds_words:  # amounts go in rising order, and words in the table's
        known.sort(key=lambda text: RANGES.index(text) if text in RANGES else value_of(text) or 0)
    for text in known:
        spellings.setdefault(class_key(text), text)
    keys = np.array([class_key(text) if text else "" for text in labels])[codes]
    links = np.array(list(spellings), dtype=str)[:, None] == keys
    return Pool(
        typeable(column.heading) or "name", [typeable(text) for text in spellings.values()], links
    )


def typeable(text: str) -> str:
    """As one word, for --input."""
    return re.sub(r"[\s,;]+|->", "_", text.strip())


def with_distinct_names(pools: list[Pool]) -> list[Pool]:
    """A value such as `yes`, `4` or `high` means little without its heading."""
    counts = Counter(unit.casefold() for pool in pools for unit in pool.units)

    def stands_alone(unit: str) -> bool:
        is_vague = unit.casefold() in (*YES_OR_NO, *RANGES) or value_of(unit) is not None
        return counts[unit.casefold()] == 1 and not is_vague

    headings = Counter(pool.name.casefold() for pool in pools)
    if twice := [name for name, count in headings.items() if count > 1]:
        raise PdpsimError(f"two columns are headed {quoted(twice[0])}. Rename one.")
    return [
        pool
        if all(map(stands_alone, pool.units))
        or (pool is pools[0] and all(value_of(u) is None for u in pool.units))
        else pool._replace(units=[f"{pool.name}={unit}" for unit in pool.units])
        for pool in pools
    ]
