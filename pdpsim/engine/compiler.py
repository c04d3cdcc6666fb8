"""Compiler machinery: turning the training loop into a kernel, with numba."""

import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, get_type_hints

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from pdpsim.engine import (
    activations,
    calls,
    chance,
    elementary,
    epochs,
    loop,
    matrix,
    passes,
    presenting,
    rules,
    softmax,
    sparse,
    update,
    vectors,
)
from pdpsim.engine.fragments import allow_calls_to
from pdpsim.engine.layout import ALIGNMENT, Shape
from pdpsim.engine.loop import begin
from pdpsim.engine.records import Connection, Layer, Plan

ARITHMETIC = (
    *(activations, chance, elementary, epochs, loop, matrix),
    *(passes, presenting, rules, softmax, sparse, update),
)
MOST_STACKED_VALUES = 10_000  # it must fit the smallest stack that a thread is given
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

for module in ARITHMETIC:
    for _, function in inspect.getmembers(module, inspect.isfunction):
        if function.__module__ == module.__name__:
            allow_calls_to(function)


@cache
def record_type(record: type) -> np.dtype[Any]:
    """Not aligned: padding would hold stray bytes, and numba's cache key is made of the bytes."""
    fields = get_type_hints(record).items()
    return np.dtype(
        [(name, record_type(kind) if issubclass(kind, tuple) else kind) for name, kind in fields]
    )


def tables(shape: Shape) -> tuple[NDArray[Any], ...]:
    return (
        np.array([shape.plan], dtype=record_type(Plan)),
        np.array(list(shape.layers), dtype=record_type(Layer)),
        np.array(list(shape.connections), dtype=record_type(Connection)),
    )


@intrinsic
def as_packs(typing: Any, array: Any, lanes: Any, width: Any) -> Any:
    if not isinstance(lanes, types.IntegerLiteral):
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.make_array(array)(context, builder, values[0]).data

    result = vectors.Packs(array.dtype.bitwidth, lanes.literal_value, width.literal_value)
    return result(array, lanes, width), emit


@intrinsic
def as_tuple(typing: Any, table: Any, count: Any) -> Any:
    if not isinstance(count, types.IntegerLiteral):
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(table)(context, builder, values[0]).data
        rows = [builder.gep(data, [cgutils.intp_t(k)]) for k in range(count.literal_value)]
        return cgutils.pack_array(builder, rows)

    return types.UniTuple(table.dtype, count.literal_value)(table, count), emit


@intrinsic
def on_stack(typing: Any, memory: Any, count: Any) -> Any:
    """A private copy, which LLVM may keep in registers; with a count of 0, the memory itself."""
    if not isinstance(count, types.IntegerLiteral):
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if not count.literal_value:
            return values[0]
        copy = cgutils.alloca_once(builder, memory.number, count.literal_value)
        copy.align = ALIGNMENT
        size = cgutils.intp_t(count.literal_value)
        cgutils.raw_memcpy(builder, copy, values[0], size, memory.bits // 8)
        return copy

    return memory(memory, count), emit


def general_entry(lanes: int, width: int) -> Callable[..., None]:
    def entry(tables: Any, memory: Any, patterns: Any, work: Any) -> None:
        plan, layers, connections = tables
        packs = as_packs(memory, lanes, width), as_packs(patterns, 1, width)
        begin(plan[0], layers, connections, packs[0], packs[0], packs[1], work)

    return entry


def tailored_entry(lanes: int, shape: Shape) -> Callable[..., None]:
    """numba freezes the arrays that a closure holds, so LLVM sees the shape as constants."""
    plan, layers, connections = tables(shape)
    width, layer_count, connection_count = shape.width, len(layers), len(connections)
    size = (shape.plan.at.misses + width) * lanes
    stacked = size if size <= MOST_STACKED_VALUES and not shape.plan.taped else 0

    def entry(tables: Any, memory: Any, patterns: Any, work: Any) -> None:
        rows = as_tuple(layers, layer_count), as_tuple(connections, connection_count)
        packs = as_packs(memory, lanes, width)
        scratch = on_stack(packs, stacked)
        begin(plan[0], rows[0], rows[1], packs, scratch, as_packs(patterns, 1, width), work)

    return entry


def build(shape: Shape, lanes: int, tailored: bool, name: str, folder: Path | None) -> Any:
    """The kernel's dispatcher. It compiles, or loads from `folder`, when it is first called."""
    if shape.width > 1:
        calls.link_blas()
    entry = tailored_entry(lanes, shape) if tailored else general_entry(lanes, shape.width)
    # numba files a kernel under its function's name: closures must not share one.
    entry.__qualname__ = name
    usual_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder or "")
    try:
        return numba.njit(nogil=True, cache=folder is not None, **OPTIONS)(entry)
    finally:
        numba.config.CACHE_DIR = usual_folder
