"""Choosing how to run a job, by which way will finish first. Every way gives the same bits.

interpreted   plain Python: slow, but with nothing to load
compiled      one kernel for all shapes of net
tailored      a kernel for this shape alone
"""

import os
import sys
from collections import Counter
from dataclasses import replace
from functools import partial

from pdpsim.engine.job import Job, Kernel
from pdpsim.engine.kernels import Variant, compiled_kernel, dispatchers, interpret
from pdpsim.engine.layout import Shape
from pdpsim.engine.records import BIAS, HIDDEN, OUTPUT
from pdpsim.errors import find_name

TIERS = ("interpreted", "compiled", "tailored")

# Rough seconds, as measured for docs/performance.md. Only their proportions matter.
IMPORT_SECONDS, LOAD_SECONDS, COMPILE_SECONDS = 0.5, 0.03, 3.5
TRIFLE_SECONDS = 0.001
REUSE_SECONDS = 0.15  # what it is worth to have compiled a kernel that serves other shapes too
LEAST_HABITUAL_CALLS, HABIT = 3, 5
LEAST_RUNS_FOR_LANES = 4
MOST_TAILORED_CONNECTIONS = 12  # each is written out in full, and compiling slows down


presented: Counter[Shape] = Counter()  # so far in this process
calls: Counter[Shape] = Counter()


def choose_kernel(job: Job, epochs: float, runs: int = 1, shapes: int = 1) -> Kernel:
    """The quickest way to do about this many epochs of each run, for one of so many like jobs."""
    shape = job.shape
    # A script that has come back to one shape several times will probably go on doing so.
    habit = HABIT * presented[shape] if calls[shape] >= LEAST_HABITUAL_CALLS else 0
    work = epochs * runs * job.count + habit
    lanes = lanes_for(shape) if shape.width == 1 and runs >= LEAST_RUNS_FOR_LANES else 1
    side_by_side = min(lanes, runs, 12)
    general = Variant(shape.precision, shape.width, lanes, None)
    variants = {"compiled": general, "tailored": general._replace(shape=shape)}
    tier = forced_tier() or ("tailored" if variants["tailored"] in dispatchers else "")
    if not tier:
        seconds = {"interpreted": work * presentation_seconds(job, "interpreted")}
        # Looking in the cache takes time too, so a job too small to gain does not.
        if seconds["interpreted"] > (TRIFLE_SECONDS if dispatchers else IMPORT_SECONDS / shapes):
            for name, variant in variants.items():
                setup = setup_seconds(variant) / (1 if variant.shape else shapes)
                seconds[name] = setup + work * presentation_seconds(job, name) / side_by_side
        tier = min(seconds, key=seconds.__getitem__)
    epoch_seconds = job.count * presentation_seconds(job, tier)
    if tier == "interpreted":
        return Kernel(partial(interpret, shape), 1, epoch_seconds, frees_other_threads=False)
    return replace(compiled_kernel(job, variants[tier]), epoch_seconds=epoch_seconds / side_by_side)


def forced_tier() -> str:
    if os.environ.get("NUMBA_DISABLE_JIT", "0") != "0":
        return "interpreted"
    tier = os.environ.get("PDPSIM_ENGINE", "").lower()
    return tier and find_name("engine", tier, TIERS, "PDPSIM_ENGINE")


def note_work(job: Job, epochs: float) -> None:
    presented[job.shape] += int(epochs * job.count)
    calls[job.shape] += 1


def lanes_for(shape: Shape) -> int:
    return 32 if shape.precision == "float64" else 64


def presentation_seconds(job: Job, tier: str) -> float:
    shape = job.shape
    weights = shape.plan.weight_count / shape.width
    units = sum(u.padded for u in shape.layers if u.role in (HIDDEN, OUTPUT)) / shape.width
    if tier != "interpreted":
        general = 45e-9 + 2e-9 * weights + 12e-9 * units
        return general * (1 if tier == "compiled" else 0.45 if shape.width == 1 else 0.7)
    if shape.width == 1:
        slowness = 1 if shape.precision == "float64" else 3  # float32 needs NumPy's scalars
        return slowness * (10e-6 + 0.6e-6 * weights + 4e-6 * units)
    if shape.plan.block > 1 and job.problem.method.batch > 1:  # BLAS does the products
        weights = sum(u.padded for u in shape.layers if u.role != BIAS) / shape.width
    return 7e-6 * weights + 50e-6 * units


def setup_seconds(variant: Variant) -> float:
    from pdpsim.engine import cache

    if variant in dispatchers:
        return 0.0
    if variant.shape and len(variant.shape.connections) > MOST_TAILORED_CONNECTIONS:
        return float("inf")
    importing = 0.0 if "numba" in sys.modules else IMPORT_SECONDS
    if cache.is_whole(cache.folder_for(variant)):
        return importing + LOAD_SECONDS
    return importing + COMPILE_SECONDS + (REUSE_SECONDS if variant.shape else 0.0)
