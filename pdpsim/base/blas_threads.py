"""How many threads BLAS, the library that multiplies large matrices, is to have.

It has one, unless the user has chosen another number. Its threads wait for one another after each
product, so where other programs keep the cores busy they make a run many times slower.
"""

import os
import sys

# These are read by OpenBLAS, MKL and Apple's Accelerate, when the library is loaded.
VARIABLES = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def are_chosen() -> bool:
    """True if the environment gives BLAS a number of threads."""
    return any(os.environ.get(name) for name in VARIABLES)


def start_with_one() -> None:
    """Have BLAS start with one thread, if it is yet to be loaded and no number has been chosen.

    That is the only way to limit Accelerate, and it saves the time to start the other threads.
    """
    if "numpy" not in sys.modules and not are_chosen():
        os.environ.update(dict.fromkeys(VARIABLES, "1"))
