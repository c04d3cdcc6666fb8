"""Reaching SciPy's BLAS, the library that multiplies matrices with many rows."""

import ctypes
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from typing import Any

from pdpsim.base import blas_threads

MODULE = "scipy.linalg.cython_blas"

limits: list[Any] = []  # the limit that is in force, once for each caller of one_thread
limiting = threading.Lock()


@cache
def routines() -> dict[str, Any]:
    """Load BLAS, and return its routines by name, each as a capsule: a wrapped C pointer.

    The one module is loaded by itself, as importing all of scipy.linalg takes 0.1 s more.
    """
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
    """Return the address of gemm, BLAS's matrix product, for floats of 32 or 64 bits."""
    capsule = routines()["dgemm" if bits == 64 else "sgemm"]
    # Only Python's C functions can open a capsule, and they must be given its name.
    name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)
    address_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    name = name_of(("PyCapsule_GetName", ctypes.pythonapi))(capsule)
    return address_of(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, name)


@cache
def libraries() -> Any:
    """Return threadpoolctl's handle on each BLAS that is loaded. Finding them takes some time."""
    from threadpoolctl import ThreadpoolController

    routines()  # only a library that is loaded can be found
    return ThreadpoolController().select(user_api="blas")


def usual_threads() -> AbstractContextManager[None]:
    """Limit BLAS to one thread, unless the environment gives it a number of its own."""
    with limiting:  # only one thread may load BLAS
        kinds = [library.internal_api for library in libraries().lib_controllers]
    return nullcontext() if all(map(blas_threads.is_chosen_for, kinds)) else one_thread()


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit BLAS to one thread, whatever the environment says.

    The limit holds for the whole process, so it lasts until the last caller has finished.
    """
    with limiting:  # only one thread may load BLAS
        limit = limits[0] if limits else libraries().limit(limits=1)
        limits.append(limit)
    try:
        yield
    finally:
        with limiting:
            limits.pop()
            if not limits:
                limit.restore_original_limits()
