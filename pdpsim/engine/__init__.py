"""The engine, which does the arithmetic: arrays in, arrays out.

The rest of pdpsim imports only what is named here.

equations/    activations, rules and optimizers, as the textbook has them
loops/        the order in which they are applied: steps, trials, epochs and runs
planning/     from a problem to a plan and a block of memory, by the table of state
backend/      running the loops, interpreted or compiled
run_table.py  the runs of a job, with a row of settings and state for each
job.py        training, testing and tracing the runs of one problem, by all of the above
"""

from pdpsim.engine.backend import snapshot

# The rest of the engine is imported from this snapshot of its source, so it must be taken first.
snapshot.take()

# ruff: noqa: E402
from pdpsim.engine.backend.blas import one_thread as one_blas_thread
from pdpsim.engine.backend.snapshot import is_patched, package_digest
from pdpsim.engine.equations.activation_functions import ACTIVATIONS, THRESHOLD_AT_TIE, Activation
from pdpsim.engine.equations.optimizers import OPTIMIZERS
from pdpsim.engine.equations.randomness import (
    branch,
    epoch_key,
    lesion_draws,
    link_draws,
    start_draws,
    uniform,
)
from pdpsim.engine.equations.rules import RULES
from pdpsim.engine.job import Job
from pdpsim.engine.planning.layout import values_per_pattern
from pdpsim.engine.planning.parts import stretch_starts
from pdpsim.engine.planning.plan import (
    BIAS,
    CONTEXT,
    DIVERGED,
    FIRST_NAMED_SERIES,
    GCOR_SERIES,
    HELD_OUT_SERIES,
    HIDDEN,
    INPUT,
    LIMIT,
    ORDERS,
    OUTPUT,
    ROLES,
    RUNNING,
    SOLVED,
    STATUSES,
    TSS_SERIES,
)
from pdpsim.engine.planning.problem import Examples, Problem, Units, Wiring
from pdpsim.engine.run_table import Runs, lasting_shapes, shared_settings
