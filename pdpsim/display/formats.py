"""Writing results as CSV and JSON, at full precision, a piece at a time."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.notation import csv_line
from pdpsim.base.quick_text import json_text, number_rows, text_cells

ROWS_AT_ONCE = 2000


class NamedRows(NamedTuple):
    """A block of CSV rows, each of which is a name and then numbers. It is quick to write."""

    names: Iterable[object]
    values: Floats  # (row, column)
    after: Sequence[list[Any]] = ()  # any further columns, of text


class Block(NamedTuple):
    """A block of CSV rows, given by its columns. It is quick to write.

    A column is an array of floats, or else holds text, with None for an empty cell.
    """

    columns: list[Any]


# The contents of a CSV file: the header, and then single rows or blocks of them.
Rows = Iterable[Sequence[Any] | NamedRows | Block]


def csv_pieces(rows: Rows) -> Iterator[str]:
    """Yield the text of a CSV file, a row or a block at a time. The first row is the header."""
    for row in rows:
        if isinstance(row, NamedRows):
            yield csv_block(row)
        elif isinstance(row, Block):
            lines = map(",".join, zip(*map(csv_cells, row.columns), strict=True))
            yield "\n".join(lines) + "\n"
        else:
            yield csv_line(row)


def csv_block(rows: NamedRows) -> str:
    """Return a block of rows as lines of CSV. A number that is not finite leaves its cell empty."""
    columns = [text_cells(list(rows.names)), number_rows(rows.values), *map(text_cells, rows.after)]
    return "\n".join(map(",".join, zip(*columns, strict=True))) + "\n"


def csv_cells(column: Any) -> list[str]:
    """Return the cells of one column of a block, as `csv_line` would write them."""
    if isinstance(column, np.ndarray) and column.dtype.kind == "f":
        return number_rows(column[:, None])
    return text_cells(list(column))


def json_pieces(content: dict[str, Any]) -> Iterator[str]:
    """Yield the text of a JSON object, a piece at a time.

    A value that is an iterator of lists is written as one list, and is never all in memory.
    """
    for index, (key, value) in enumerate(content.items()):
        opening = "{" if index == 0 else ","
        yield f"{opening}{json_text(key)}:"
        if isinstance(value, Iterator):
            yield from joined_list_pieces(value)
        else:
            yield json_text(value)
    yield "}\n"


def joined_list_pieces(lists: Iterator[list[Any]]) -> Iterator[str]:
    """Yield the text of one JSON list that has the items of all these lists."""
    yield "["
    for index, items in enumerate(lists):
        without_brackets = json_text(items)[1:-1]
        yield without_brackets if index == 0 else "," + without_brackets
    yield "]"


def row_slices(count: int) -> Iterator[slice]:
    """Cut `count` rows into slices that are small enough to write at once."""
    return (slice(first, first + ROWS_AT_ONCE) for first in range(0, count, ROWS_AT_ONCE))
