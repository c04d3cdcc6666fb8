"""The memory for one call of a kernel, which is kept between tests of the same weights.

To lay out a large net's weights takes many times as long as one trial does. So a script that tests
a net on one pattern after another is lent the same memory each time.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary, ref

from numpy.typing import NDArray

from pdpsim.engine.planning.memory import Places, new_memory, renew_after_test
from pdpsim.engine.planning.problem import Problem, Wiring

# This has at most one entry: the last test's memory, after all that it was filled from. The entry
# goes when its net does.
kept: WeakKeyDictionary[Wiring, tuple[Any, Any, NDArray[Any]]] = WeakKeyDictionary()


@contextmanager
def lent_memory(problem: Problem, places: Places, lanes: int) -> Iterator[NDArray[Any]]:
    """Lend memory that is as `new_memory` makes it, until the `with` block ends."""
    weights = problem.shared_weights
    if weights is None or weights.flags.writeable:  # they may be others by the next test
        yield new_memory(problem, places, lanes)
        return
    # Each test has a view of its own of the weights, so they are known by where they lie.
    owner = weights if weights.base is None else weights.base
    scale = None if problem.tolerance_scale is None else problem.tolerance_scale.tolist()
    layout = (places.plan, lanes, scale, weights.ctypes.data, weights.strides)
    # The entry is taken out, so that a test in another thread does not get the same memory.
    last = kept.pop(problem.wiring, None)
    kept.clear()
    if last and last[0]() is owner and last[1] == layout:
        memory = last[2]
        renew_after_test(memory, places)
    else:
        memory = new_memory(problem, places, lanes)
    yield memory
    kept[problem.wiring] = (ref(owner), layout, memory)
