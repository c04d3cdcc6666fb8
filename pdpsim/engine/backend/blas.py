"""SciPy's BLAS, which does the products over many rows."""

import ctypes
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from typing import Any

MODULE = "scipy.linalg.cython_blas"

limits: list[Any] = []  # the one in force, once for each who has asked for it
limiting = threading.Lock()


@cache
def routines() -> dict[str, Any]:
    """Capsules, by name. The module is loaded by itself: all of scipy.linalg takes 0.1 s more."""
    import scipy

    if MODULE in sys.modules:
        return sys.modules[MODULE].__pyx_capi__
    spec = PathFinder.find_spec(MODULE, [str(Path(scipy.__path__[0], "linalg"))])
    assert spec and spec.loader
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    sys.modules.pop(MODULE, None)  # so that an ordinary import still goes the ordinary way
    return module.__pyx_capi__


@cache
def gemm_address(bits: int) -> int:
    capsule = routines()["dgemm" if bits == 64 else "sgemm"]
    name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)
    address_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    name = name_of(("PyCapsule_GetName", ctypes.pythonapi))(capsule)
    return address_of(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, name)


@contextmanager
def one_thread() -> Iterator[None]:
    """For runs that go side by side, as BLAS's own threads would fight them for the cores.

    The limit is the whole process's, so it lasts until the last who asked for it has done.
    """
    from threadpoolctl import threadpool_limits

    routines()  # only a library that is loaded can be limited
    with limiting:
        limits.append(limits[0] if limits else threadpool_limits(1, user_api="blas"))
    try:
        yield
    finally:
        with limiting:
            limit = limits.pop()
            if not limits:
                limit.restore_original_limits()
