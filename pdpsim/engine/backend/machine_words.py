"""Laying out a record, such as a Plan, as 64-bit words, so that a kernel needs only its address.

A number takes one word, and a record within a record is laid out in place. An array is its address,
its length and two strides. A tuple of rows is a count, and the distance to where the rows follow.
A `kind` is a field's type, as the record's class annotates it.
"""

import struct
from functools import cache
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from pdpsim.base.array_types import Ints

WORD_BYTES = 8
ARRAY_WORDS = 4
ROWS_WORDS = 2


def is_record(kind: Any) -> bool:
    """True if a type is a NamedTuple."""
    return hasattr(kind, "_fields")


def is_rows(kind: Any) -> bool:
    """True if a type is a tuple of any length, such as `tuple[Layer, ...]`."""
    return get_origin(kind) is tuple


def element_of(array: Any) -> Any:
    """Return the type of the numbers in a type of array, such as np.int64 for `Ints`."""
    element = get_args(array)[-1]
    inside_dtype = get_args(element)  # NumPy may have wrapped it, as in np.dtype[np.int64]
    return inside_dtype[0] if inside_dtype else element


def size_of(kind: Any) -> int:
    """Return how many words a value of this type takes, without any rows that follow it."""
    if is_record(kind):
        return sum(size_of(field_kind) for _, field_kind in fields_of(kind).values())
    if kind in (int, bool, float):
        return 1
    return ROWS_WORDS if is_rows(kind) else ARRAY_WORDS


@cache
def fields_of(record: type) -> dict[str, tuple[int, Any]]:
    """Return (the position of its first word, its type) for each field of a record, by name."""
    fields = {}
    first = 0
    for name, kind in get_type_hints(record).items():
        fields[name] = first, kind
        first += size_of(kind)
    return fields


def as_words(record: Any) -> Ints:
    """Return a record laid out as words.

    They hold only the addresses of the record's arrays, so the record must be kept alive.
    """
    words: list[int] = []
    tables: list[tuple[int, Any, Any]] = []  # (the position of its count, its rows, their type)

    def add(value: Any, kind: Any) -> None:
        """Append a value's words. The rows of a tuple are only noted, to be added at the end."""
        if kind is int or kind is bool:
            words.append(int(value))
        elif kind is float:
            words.append(struct.unpack("q", struct.pack("d", value))[0])  # the same bits
        elif isinstance(value, np.ndarray):
            strides = [stride // value.itemsize for stride in value.strides[:-1]]
            address = value.__array_interface__["data"][0]
            words.extend([address, len(value), *strides, 0, 0][:ARRAY_WORDS])
        elif is_record(kind):
            for part, (_, part_kind) in zip(value, fields_of(kind).values(), strict=True):
                add(part, part_kind)
        else:
            tables.append((len(words), value, get_args(kind)[0]))
            words.extend([len(value), 0])  # the distance is filled in below

    add(record, type(record))
    for place, rows, kind in tables:
        words[place + 1] = len(words) - place
        for row in rows:
            add(row, kind)
    return np.array(words, dtype=np.int64)
