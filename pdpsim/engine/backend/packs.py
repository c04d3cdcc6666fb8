"""The values that the arithmetic works on, and the few operations on them that are not operators.

A *pack* is a number, or several that move in step: one unit in many runs (the *lanes* of a
sweep), or WIDTH neighbouring units of one large net. Read the arithmetic as if every pack were a
number. These are the plain Python definitions; vectors.py and calls.py give each a compiled twin.
The interpreter has only one lane, so here `lane` is always 0 and is not used.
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

WIDTH = 16  # units in a pack of a large net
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
    """A tuple of functions for `pick` to choose among."""

    def __new__(cls, functions: Iterable[Callable[..., Pack]]) -> "Choices":
        return super().__new__(cls, map(made_exact, functions))


class Block(NamedTuple):
    """A matrix in memory, whose rows begin `stride` apart."""

    values: Packs
    rows: int
    columns: int
    stride: int


def as_packs(array: NDArray[Any], width: int) -> Packs:
    """Return an array as memory that gives packs of `width` units."""
    if width > 1:
        return WidePacks(array)
    # A memoryview yields Python floats, which are several times faster than NumPy's scalars.
    return array.data if array.dtype == np.float64 else array


def view(packs: Packs, start: int) -> Packs:
    """Return the same memory from `start` onwards, without copying it."""
    return WidePacks(packs.array[start:]) if type(packs) is WidePacks else packs[start:]


def unit(packs: Packs, index: int) -> Pack:
    """Return one unit's value (in every lane), without its neighbours."""
    return packs.array[index] if type(packs) is WidePacks else packs[index]


def set_unit(packs: Packs, index: int, value: Pack) -> None:
    """Set one unit's value (in every lane), and leave its neighbours alone."""
    if type(packs) is WidePacks:
        packs.array[index] = value
    else:
        packs[index] = value


def lane_value(packs: Packs, index: int, lane: int) -> float:
    """Return one unit's value in one lane."""
    return float(unit(packs, index))


def set_lane_value(packs: Packs, index: int, lane: int, value: float) -> None:
    """Set one unit's value in one lane."""
    set_unit(packs, index, value)


def in_lane(pack: Pack, lane: int) -> float:
    """Return one run's value, from a pack that has one for each lane."""
    return float(pack)


def with_lane(pack: Pack, lane: int, value: float) -> Pack:
    """Return a copy of a pack in which one lane has another value."""
    return like(pack, value)


def total(pack: Pack) -> Pack:
    """Return the sum over a pack's units, added by halves as a vector register adds them."""
    if type(pack) is not np.ndarray or pack.ndim == 0:
        return pack
    while len(pack) > 1:
        half = len(pack) // 2
        pack = pack[:half] + pack[half:]
    return pack[0]


def totals(packs: Packs) -> Pack:
    """Return a pack of the totals of the first WIDTH packs, or of the first one if narrow."""
    if type(packs) is not WidePacks:
        return packs[0]
    return total(packs.array[: WIDTH * WIDTH].reshape(WIDTH, WIDTH).T)


def like(pack: Pack, number: float) -> Pack:
    """Return a number in the shape and precision of a pack."""
    return float(number) if type(pack) is float else np.full_like(pack, number)


def where(condition: Pack, then: Pack, otherwise: Pack) -> Pack:
    """Choose value by value. One of the two choices must be a pack, to give the precision."""
    if condition is True:
        return then
    if condition is False:
        return otherwise
    return np.where(condition, then, otherwise)


def any_lane(condition: Pack) -> bool:
    """True if the condition holds in any lane."""
    return bool(condition)


def any_unit(condition: Pack) -> bool:
    """True if the condition holds for any unit of a wide pack."""
    return bool(condition.any())


def is_single(pack: Pack) -> bool:
    """True if a pack is in single precision (float32)."""
    return type(pack) is not float and pack.dtype == np.float32


def two_to(power: Pack, biased: Pack) -> Pack:
    """Return 2 ** power, for a whole number within the range of exponents; otherwise anything.

    The low bits of `biased` hold the power plus the exponent's bias, for the compiled twin to use.
    """
    if type(power) is float:
        # A float64 holds the powers from -1074 to 1023. Above them, Python would raise an error.
        return 2.0**power if -1075 < power < 1024 else 1.0
    return np.ldexp(np.ones_like(power), power.astype(np.int32))


def exponent_of(x: Pack) -> Pack:
    """Return the whole part of log2 x, for a normal number above 0; otherwise anything."""
    if type(x) is float:
        return math.frexp(x)[1] - 1.0
    return (np.frexp(x)[1] - 1).astype(x.dtype)


def sqrt(x: Pack) -> Pack:
    """Return the square root, which is NaN for a negative number."""
    if type(x) is float:
        return math.sqrt(x) if x >= 0 else math.nan
    return np.sqrt(x)


def add_exact_product(x: Pack, a: Pack, b: Pack) -> Pack:
    """Return x + a * b, where a * b needs no rounding.

    A processor may then do both in one quicker step, which gives the same bits.
    """
    return x + a * b


def is_set(flag: Flags) -> bool:
    """Read a flag that another thread may set at any time."""
    return bool(flag[0])


def word(number: Any) -> Any:
    """Return the low 64 bits of an integer, unsigned. An array is returned as it is."""
    return number if type(number) is np.ndarray else int(number) & 0xFFFF_FFFF_FFFF_FFFF


def pick(functions: Choices, index: int, *arguments: Any) -> Pack:
    """Call the function at `index` with the arguments, and return its result."""
    return functions[index](*arguments)


def each(table: Sequence[Any], function: Callable[..., None], *arguments: Any) -> None:
    """Call `function(row, *arguments)` for each row of a table of layers or connections.

    It stands for a `for` loop, which a kernel for one shape of net then writes out in full.
    """
    for row in table:
        function(row, *arguments)


def each_backwards(table: Sequence[Any], function: Callable[..., None], *arguments: Any) -> None:
    """Call `function(row, *arguments)` for each row of a table, from the last to the first."""
    each(table[::-1], function, *arguments)


def add_product(out: Block, a: Block, transpose_a: bool, b: Block, transpose_b: bool) -> None:
    """Add the matrix product a @ b to `out`, by BLAS. Either may be transposed first."""
    from scipy.linalg.blas import get_blas_funcs

    # BLAS is column-major, so it is asked for the transpose of the product.
    out_t, a_t, b_t = as_matrix(out).T, as_matrix(a).T, as_matrix(b).T
    gemm = get_blas_funcs("gemm", (out_t,))
    out_t[:] = gemm(1.0, b_t, a_t, 1.0, out_t, trans_a=transpose_b, trans_b=transpose_a)


def as_matrix(block: Block) -> NDArray[Any]:
    """Return a block as a NumPy matrix that shares its memory."""
    padded = block.values.array[: block.rows * block.stride].reshape(block.rows, block.stride)
    return padded[:, : block.columns]
