"""Results as CSV and JSON, at full precision, a piece at a time.

orjson writes numbers ten times as fast as Python does, and null for those that are not finite.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.jsonable import jsonable
from pdpsim.base.notation import csv_line

ROWS_AT_ONCE = 2000


class NamedRows(NamedTuple):
    """Many rows at once: in each, a name and then numbers."""

    names: Iterable[object]
    values: Floats


Rows = Iterable[Sequence[Any] | NamedRows]


def json_text(value: Any) -> str:
    import orjson

    try:
        text = orjson.dumps(value, default=np.ndarray.tolist, option=orjson.OPT_SERIALIZE_NUMPY)
    except orjson.JSONEncodeError:  # converting is slow, so it waits until something needs it
        text = orjson.dumps(jsonable(value))
    return text.decode()


def csv_pieces(rows: Rows) -> Iterator[str]:
    """The first row is the header."""
    for row in rows:
        if not isinstance(row, NamedRows):
            yield csv_line(row)
            continue
        numbers = json_text(np.ascontiguousarray(row.values))[2:-2].replace("null", "").split("],[")
        names = (name if isinstance(name, int) else csv_line([name])[:-1] for name in row.names)
        yield "".join(f"{name},{line}\n" for name, line in zip(names, numbers, strict=True))


def json_pieces(content: dict[str, Any]) -> Iterator[str]:
    """A value that is an iterator of lists becomes one list, and is never all in memory."""
    for index, (key, value) in enumerate(content.items()):
        yield f"{',' if index else '{'}{json_text(key)}:"
        if isinstance(value, Iterator):
            yield "["
            yield from ("," * bool(k) + json_text(piece)[1:-1] for k, piece in enumerate(value))
            yield "]"
        else:
            yield json_text(value)
    yield "}\n"


def pieces(count: int) -> Iterator[slice]:
    return (slice(first, first + ROWS_AT_ONCE) for first in range(0, count, ROWS_AT_ONCE))
