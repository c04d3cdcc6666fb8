"""SciPy's BLAS, which does the products over many rows."""

import ctypes
import sys
from contextlib import AbstractContextManager
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from typing import Any

MODULE = "scipy.linalg.cython_blas"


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


def one_thread() -> AbstractContextManager[Any]:
    """For runs that go side by side, as BLAS's own threads would fight them for the cores.

    It takes effect at once. Leaving the context undoes it.
    """
    from threadpoolctl import threadpool_limits

    routines()  # only a library that is loaded can be limited
    return threadpool_limits(1, user_api="blas")
