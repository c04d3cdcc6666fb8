"""Standard pattern sets, made to order.

The docstring of each function in MAKERS is shown to users, as the description of its kind of set.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.data.patterns import Patterns, make_patterns
from pdpsim.engine import branch, uniform

MOST_BITS = 60  # A larger truth table is refused as one of this size, so that no count overflows.


def check_size(rows: float, columns: int) -> None:
    limits.check(rows * columns, limits.PATTERN_VALUES, "values", remedy="Ask for a smaller set.")


def binary_digits(numbers: Any, places: int) -> Floats:
    """Return a row of 0s and 1s for each whole number, with its highest digit first."""
    return ((numbers[:, None] >> np.arange(places)[::-1]) & 1).astype(float)


def truth_table(size: int, function: Callable[[Floats], Any]) -> Patterns:
    """Return all patterns of `size` bits. `function` gives the targets, from all the inputs."""
    check_size(2.0 ** min(size, MOST_BITS), size + 1)
    inputs = binary_digits(np.arange(2**size), size)
    targets = np.asarray(function(inputs), dtype=float).reshape(len(inputs), -1)
    return make_patterns(inputs, targets, given_names=[f"p{n:0{size}b}" for n in range(2**size)])


def uniform_draws(seed: int, stream: int, rows: int, columns: int) -> Floats:
    """Return random numbers from 0 to 1, shaped (rows, columns). Each stream has its own."""
    check_size(rows, 2 * columns)
    numbers = np.arange(rows * columns, dtype=np.uint64)
    return uniform(branch(seed, stream), numbers).reshape(rows, columns)


def and_(size: int = 2) -> Patterns:
    """1 when every input is on."""
    return truth_table(size, lambda bits: bits.all(axis=1))


def or_(size: int = 2) -> Patterns:
    """1 when any input is on."""
    return truth_table(size, lambda bits: bits.any(axis=1))


def nand(size: int = 2) -> Patterns:
    """0 when every input is on."""
    return truth_table(size, lambda bits: ~bits.all(axis=1))


def nor(size: int = 2) -> Patterns:
    """0 when any input is on."""
    return truth_table(size, lambda bits: ~bits.any(axis=1))


def xor(size: int = 2) -> Patterns:
    """1 when an odd number of inputs is on."""
    return parity(size)


def xnor(size: int = 2) -> Patterns:
    """1 when an even number of inputs is on."""
    return truth_table(size, lambda bits: 1 - bits.sum(axis=1) % 2)


def majority(size: int = 3) -> Patterns:
    """1 when more than half of the inputs are on."""
    return truth_table(size, lambda bits: 2 * bits.sum(axis=1) > size)


def boolean(table: str = "0110") -> Patterns:
    """Any Boolean function, given as its column of targets."""
    size = len(table).bit_length() - 1
    if size < 1 or len(table) != 2**size or set(table) - {"0", "1"}:
        raise PdpsimError("the table must be 2, 4, 8, ... digits 0 and 1, such as 0110 for XOR.")
    return truth_table(size, lambda bits: [int(digit) for digit in table])


def parity(size: int = 4) -> Patterns:
    """1 when an odd number of inputs is on."""
    return truth_table(size, lambda bits: bits.sum(axis=1) % 2)


def symmetry(size: int = 6) -> Patterns:
    """1 when the input reads the same in both directions."""
    return truth_table(size, lambda bits: (bits == bits[:, ::-1]).all(axis=1))


def addition(size: int = 2) -> Patterns:
    """Two binary numbers of this many digits each, and their sum."""

    def sums(bits: Floats) -> Floats:
        numbers = np.arange(len(bits))
        first, second = np.divmod(numbers, 2**size)
        return binary_digits(first + second, size + 1)

    return truth_table(2 * size, sums)


def encoder(size: int = 8) -> Patterns:
    """One unit on at a time, and the target is the input."""
    check_size(size, 2 * size)
    return make_patterns(np.eye(size), np.eye(size))


def orthogonal(size: int = 8, count: int = 0, outputs: int = 0, seed: int = 1) -> Patterns:
    """Orthogonal inputs of +1 and -1, with random targets."""
    count = count or size
    is_power_of_two = size & (size - 1) == 0
    if not is_power_of_two or count > size:
        raise PdpsimError("the size must be a power of 2, and the count at most the size.")
    check_size(count, 2 * size)
    # The inputs are random rows of a Hadamard matrix. Its value is -1 where the numbers of the row
    # and of the column have an odd number of bits in common.
    rows = np.argsort(uniform_draws(seed, 0, 1, size)[0], kind="stable")[:count]
    common_bits = np.bitwise_count(rows[:, None] & np.arange(size))
    inputs = np.where(common_bits % 2 == 1, -1.0, 1.0)
    targets = np.where(uniform_draws(seed, 1, count, outputs or size) < 0.5, 1.0, -1.0)
    return make_patterns(inputs, targets)


def random(
    size: int = 8, count: int = 8, outputs: int = 0, density: float = 0.5, seed: int = 1
) -> Patterns:
    """Random inputs and targets, each on with the given probability."""
    inputs = uniform_draws(seed, 0, count, size) < density
    targets = uniform_draws(seed, 1, count, outputs or size) < density
    return make_patterns(inputs.astype(float), targets.astype(float))


def prototypes(
    size: int = 16,
    count: int = 3,
    instances: int = 10,
    density: float = 0.5,
    flip: float = 0.1,
    seed: int = 1,
) -> Patterns:
    """Distorted instances of random prototypes, with no targets."""
    originals = uniform_draws(seed, 0, count, size) < density
    flips = uniform_draws(seed, 1, count * instances, size) < flip
    inputs = (np.repeat(originals, instances, axis=0) ^ flips).astype(float)
    names = [f"p{k + 1}.{j + 1}" for k in range(count) for j in range(instances)]
    return make_patterns(inputs, np.empty((len(inputs), 0)), given_names=names)


def xor_stream(count: int = 3000, seed: int = 1) -> Patterns:
    """Two random bits, then their XOR, and so on; the target is the next bit."""
    pairs = uniform_draws(seed, 0, count // 3 + 1, 2) < 0.5
    stream = np.column_stack([pairs, pairs[:, 0] ^ pairs[:, 1]]).astype(float).reshape(-1, 1)
    # Each pattern is named for what its target is.
    names = ["xor" if position % 3 == 1 else "random" for position in range(count)]
    return make_patterns(stream[:count], stream[1 : count + 1], given_names=names)


MAKERS: tuple[Callable[..., Any], ...] = (
    *(and_, or_, nand, nor, xor, xnor, majority, boolean, parity),
    *(symmetry, addition, encoder, orthogonal, random, prototypes, xor_stream),
)
