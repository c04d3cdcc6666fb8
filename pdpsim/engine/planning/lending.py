"""The memory for one call of a kernel, which is kept between tests of the same weights.

To lay out a large net's weights takes many times as long as one trial does. So a script that tests
a net on one pattern after another is lent the same memory each time.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, ref

import numpy as np
from numpy.typing import NDArray

from pdpsim.engine.planning.memory import Places, new_memory, renew_after_test
from pdpsim.engine.planning.problem import Problem, Wiring


class LastTest(NamedTuple):
    """The memory of the last test, and what it was made from, besides the wiring."""

    owner: "ref[Any]"  # the array that holds its weights
    layout: tuple[Any, ...]
    memory: NDArray[Any]


kept: WeakKeyDictionary[Wiring, LastTest] = WeakKeyDictionary()  # one entry, until its net has gone


@contextmanager
def lent_memory(problem: Problem, places: Places, lanes: int) -> Iterator[NDArray[Any]]:
    """Lend memory that is as `new_memory` makes it, until the `with` block ends."""
    weights = problem.shared_weights
    # Each test has a view of its own of the weights, so they are known by the array behind it.
    owner = None if weights is None else weights.base
    if weights is None or not is_fixed(owner):
        yield new_memory(problem, places, lanes)
        return
    scale = None if problem.tolerance_scale is None else problem.tolerance_scale.tolist()
    layout = (places.plan, lanes, scale, weights.ctypes.data, weights.strides)
    # The entry is taken out, so that a test in another thread does not get the same memory.
    last = kept.pop(problem.wiring, None)
    kept.clear()
    if last and last.owner() is owner and last.layout == layout:
        memory = last.memory
        renew_after_test(memory, places)
    else:
        del last  # or its memory would be held beside the new
        memory = new_memory(problem, places, lanes)
    yield memory
    kept[problem.wiring] = LastTest(ref(owner), layout, memory)


def is_fixed(owner: Any) -> bool:
    """True for an array whose values cannot be changed before the next test."""
    return isinstance(owner, np.ndarray) and owner.flags.owndata and not owner.flags.writeable
