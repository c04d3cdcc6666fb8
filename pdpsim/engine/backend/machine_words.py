"""Records as a kernel is given them: a run of 64-bit words, whose address is all that it needs.

A number takes one word, and a record within a record is laid out in place. An array is its address,
its length and two strides. A tuple of rows is a count, and the distance to where the rows follow.
"""

import struct
from functools import cache
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from pdpsim.base.array_types import Ints

ARRAY_WORDS, ROWS_WORDS = 4, 2


def is_record(kind: Any) -> bool:
    return hasattr(kind, "_fields")


def is_rows(kind: Any) -> bool:
    return get_origin(kind) is tuple


def element_of(array: Any) -> Any:
    """The type of the numbers in an array that is annotated so."""
    inner = get_args(array)[-1]
    return (get_args(inner) or [inner])[0]


def size_of(kind: Any) -> int:
    if is_record(kind):
        return sum(size_of(each) for _, each in fields_of(kind).values())
    return 1 if kind in (int, bool, float) else ROWS_WORDS if is_rows(kind) else ARRAY_WORDS


@cache
def fields_of(record: type) -> dict[str, tuple[int, Any]]:
    """By name: the first word of each field, and its type."""
    fields, first = {}, 0
    for name, kind in get_type_hints(record).items():
        fields[name] = first, kind
        first += size_of(kind)
    return fields


def as_words(record: Any) -> Ints:
    """It holds only the addresses of the record's arrays, so the record must be kept alive."""
    words: list[int] = []
    tables: list[tuple[int, Any]] = []

    def add(value: Any, kind: Any) -> None:
        if kind is int or kind is bool:
            words.append(int(value))
        elif kind is float:
            words.append(struct.unpack("q", struct.pack("d", value))[0])
        elif isinstance(value, np.ndarray):
            strides = [stride // value.itemsize for stride in value.strides[:-1]]
            words.extend(
                [value.__array_interface__["data"][0], len(value), *strides, 0, 0][:ARRAY_WORDS]
            )
        elif is_record(kind):
            for part, (_, each) in zip(value, fields_of(kind).values(), strict=True):
                add(part, each)
        else:
            tables.append((len(words), (value, get_args(kind)[0])))
            words.extend([len(value), 0])

    add(record, type(record))
    for place, (rows, kind) in tables:
        words[place + 1] = len(words) - place
        for row in rows:
            add(row, kind)
    return np.array(words, dtype=np.int64)
