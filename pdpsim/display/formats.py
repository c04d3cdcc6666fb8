"""Results as CSV and JSON on standard output, at full precision, a piece at a time."""

import csv
import io
import json
import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

from pdpsim.notation import spreadsheet_text

Rows = Iterable[Sequence[Any]]
ROWS_AT_ONCE = 2000


def write_csv(rows: Rows, stream: IO[str] | None = None) -> None:
    """The first row is the header. What is missing or not finite is left empty."""

    def cell(value: Any) -> Any:
        if isinstance(value, float):
            return value if math.isfinite(value) else ""
        return spreadsheet_text(value) if isinstance(value, str) else value

    csv.writer(stream or sys.stdout, lineterminator="\n").writerows(map(cell, row) for row in rows)


def csv_text(rows: Rows) -> str:
    text = io.StringIO()
    write_csv(rows, text)
    return text.getvalue()


def write_json(content: dict[str, Any]) -> None:
    """A value that is an iterator of lists becomes one list, and is never all in memory."""
    for index, (key, value) in enumerate(content.items()):
        sys.stdout.write(f"{', ' if index else '{'}{json.dumps(key)}: ")
        if isinstance(value, Iterator):
            sys.stdout.write("[")
            for number, piece in enumerate(value):
                sys.stdout.write(", " * bool(number) + json.dumps(piece, allow_nan=False)[1:-1])
            sys.stdout.write("]")
        else:
            sys.stdout.write(json.dumps(value, allow_nan=False))
    sys.stdout.write("}\n")


def pieces(count: int) -> Iterator[slice]:
    return (slice(first, first + ROWS_AT_ONCE) for first in range(0, count, ROWS_AT_ONCE))
