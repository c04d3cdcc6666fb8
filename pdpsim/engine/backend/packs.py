"""The values that the arithmetic works on, and the few operations on them that are not operators.

A *pack* is a number, or several that move in step: one unit in many runs (the *lanes* of a
sweep), or WIDTH neighbouring units of one large net. Read the arithmetic as if every pack were a
number. These are the plain Python definitions; vectors.py gives each its compiled twin.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdpsim.base.array_types import Flags
from pdpsim.engine.backend.rewriting import made_exact

Pack = Any
Packs = Any  # a stretch of memory that is indexed by unit or by weight, and gives packs

WIDTH = 16
ALIGNMENT = 64  # bytes: a cache line, and the widest vector register


class WidePacks:
    """Memory that is read and written WIDTH units at a time."""

    def __init__(self, array: NDArray[Any]) -> None:
        self.array = array

    def __getitem__(self, index: int) -> Pack:
        return self.array[index : index + WIDTH].copy()

    def __setitem__(self, index: int, value: Pack) -> None:
        self.array[index : index + WIDTH] = value


class Choices(tuple[Callable[..., Pack], ...]):
    """Functions for `pick` to choose among."""

    def __new__(cls, functions: Iterable[Callable[..., Pack]]) -> "Choices":
        return super().__new__(cls, map(made_exact, functions))


class Block(NamedTuple):
    """A matrix in memory, whose rows begin `stride` apart."""

    values: Packs
    rows: int
    columns: int
    stride: int


def as_packs(array: NDArray[Any], width: int) -> Packs:
    if width > 1:
        return WidePacks(array)
    # A memoryview yields Python floats, which are several times faster than NumPy's scalars.
    return array.data if array.dtype == np.float64 else array


def view(packs: Packs, start: int) -> Packs:
    return WidePacks(packs.array[start:]) if type(packs) is WidePacks else packs[start:]


def unit(packs: Packs, index: int) -> Pack:
    """One unit's value (in every lane), without its neighbours."""
    return packs.array[index] if type(packs) is WidePacks else packs[index]


def set_unit(packs: Packs, index: int, value: Pack) -> None:
    (packs.array if type(packs) is WidePacks else packs)[index] = value


def cell(packs: Packs, index: int, lane: int) -> float:
    """One unit's value in one lane."""
    return float(unit(packs, index))


def set_cell(packs: Packs, index: int, lane: int, value: float) -> None:
    set_unit(packs, index, value)


def in_lane(pack: Pack, lane: int) -> float:
    """One run's value, from a pack that has one for each lane."""
    return float(pack)


def with_lane(pack: Pack, lane: int, value: float) -> Pack:
    return like(pack, value)


def total(pack: Pack) -> Pack:
    """The sum over a pack's units, by halves, as a vector register adds them."""
    if type(pack) is not np.ndarray or pack.ndim == 0:
        return pack
    while len(pack) > 1:
        half = len(pack) // 2
        pack = pack[:half] + pack[half:]
    return pack[0]


def totals(packs: Packs) -> Pack:
    """The totals of as many packs as a pack has units, together in one pack."""
    if type(packs) is not WidePacks:
        return packs[0]
    return total(packs.array[: WIDTH * WIDTH].reshape(WIDTH, WIDTH).T)


def like(pack: Pack, number: float) -> Pack:
    """A number, in the shape and precision of a pack."""
    return float(number) if type(pack) is float else np.full_like(pack, number)


def where(condition: Pack, then: Pack, otherwise: Pack) -> Pack:
    """Choose value by value. One of the two choices must be a pack, to give the precision."""
    if condition is True:
        return then
    if condition is False:
        return otherwise
    return np.where(condition, then, otherwise)


def any_lane(condition: Pack) -> bool:
    return bool(condition)


def is_single(pack: Pack) -> bool:
    """Is this float32?"""
    return type(pack) is not float and pack.dtype == np.float32


def two_to(power: Pack, biased: Pack) -> Pack:
    """2 ** power, for a whole number within the range of exponents; else anything.

    The low bits of `biased` hold the power plus the exponent's bias, for the compiled twin to use.
    """
    if type(power) is float:
        return 2.0**power if -1075 < power < 1024 else 1.0
    return np.ldexp(np.ones_like(power), power.astype(np.int32))


def exponent_of(x: Pack) -> Pack:
    """The whole part of log2 x, for a normal number above 0; else anything."""
    if type(x) is float:
        return math.frexp(x)[1] - 1.0
    return (np.frexp(x)[1] - 1).astype(x.dtype)


def sqrt(x: Pack) -> Pack:
    if type(x) is float:
        return math.sqrt(x) if x >= 0 else math.nan
    return np.sqrt(x)


def is_set(flag: Flags) -> bool:
    """Read a flag that another thread may set at any time."""
    return bool(flag[0])


def word(number: Any) -> Any:
    """An unsigned 64-bit integer, or an array of them: the low bits of `number`."""
    return number if type(number) is np.ndarray else int(number) & 0xFFFF_FFFF_FFFF_FFFF


def pick(functions: Choices, index: int, *arguments: Any) -> Pack:
    return functions[index](*arguments)


def each(table: Sequence[Any], function: Callable[..., None], *arguments: Any) -> None:
    """A loop over layers or connections, which compiling for one shape writes out in full."""
    for row in table:
        function(row, *arguments)


def each_backwards(table: Sequence[Any], function: Callable[..., None], *arguments: Any) -> None:
    each(table[::-1], function, *arguments)


def add_product(out: Block, a: Block, transpose_a: bool, b: Block, transpose_b: bool) -> None:
    """out += a @ b, by BLAS."""
    from scipy.linalg.blas import get_blas_funcs

    # BLAS is column-major, so it is asked for the transpose of the product.
    out_t, a_t, b_t = (
        m.values.array[: m.rows * m.stride].reshape(m.rows, m.stride)[:, : m.columns].T
        for m in (out, a, b)
    )
    gemm = get_blas_funcs("gemm", (out_t,))
    out_t[:] = gemm(1.0, b_t, a_t, 1.0, out_t, trans_a=transpose_b, trans_b=transpose_a)
