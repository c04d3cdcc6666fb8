"""How many threads BLAS, the library that multiplies large matrices, is to have.

It has one, unless the user has chosen another number. Its threads wait for one another after each
product, so where other programs keep the cores busy they make a run many times slower.
"""

import os
import sys

# Each kind of BLAS reads its own variable, as it is loaded.
VARIABLES = {
    "openblas": "OPENBLAS_NUM_THREADS",
    "mkl": "MKL_NUM_THREADS",
    "accelerate": "VECLIB_MAXIMUM_THREADS",
}


def is_chosen_for(kind: str) -> bool:
    """True if the environment gives this kind of BLAS a number of threads."""
    return kind in VARIABLES and bool(os.environ.get(VARIABLES[kind]))


def start_with_one() -> None:
    """Have each kind of BLAS start with one thread, unless it is loaded or has been given a number.

    That is the only way to limit Accelerate, and it saves the time to start the other threads.
    """
    if "numpy" not in sys.modules:
        os.environ.update(
            {name: "1" for kind, name in VARIABLES.items() if not is_chosen_for(kind)}
        )
