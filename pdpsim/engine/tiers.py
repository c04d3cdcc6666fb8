"""Choosing how to run a job, by which way will finish first. Every way gives the same bits.

interpreted   plain Python: slow, but with nothing to load
compiled      one kernel for all shapes of net
tailored      a kernel for this shape alone
"""

import gc
import logging
import os
import sys
import threading
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from pdpsim.engine import loop
from pdpsim.engine.job import Job, Kernel
from pdpsim.engine.layout import Shape
from pdpsim.engine.packs import as_packs
from pdpsim.engine.records import BIAS, HIDDEN, OUTPUT, Work
from pdpsim.errors import PdpsimError, unknown

TIERS = ("interpreted", "compiled", "tailored")

# Rough seconds, as measured for docs/performance.md. Only their proportions matter.
IMPORT_SECONDS, LOAD_SECONDS, COMPILE_SECONDS = 0.5, 0.03, 3.5
REUSE_SECONDS = 0.15  # what it is worth to have compiled a kernel that serves other shapes too
LEAST_HABITUAL_CALLS, HABIT = 3, 5
LEAST_RUNS_FOR_LANES = 4
MOST_TAILORED_CONNECTIONS = 12  # each is written out in full, and compiling slows down


class Variant(NamedTuple):
    """What a compiled kernel is good for."""

    precision: str
    width: int
    lanes: int
    shape: Shape | None  # None: any


dispatchers: dict[Variant, Any] = {}
presented: Counter[Shape] = Counter()  # so far in this process
calls: Counter[Shape] = Counter()
compiling = threading.Lock()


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
    tier = os.environ.get("PDPSIM_ENGINE", "").lower()
    if os.environ.get("NUMBA_DISABLE_JIT", "0") != "0":
        tier = "interpreted"
    if tier and tier not in TIERS:
        raise PdpsimError(unknown("engine", tier, TIERS), "PDPSIM_ENGINE")
    if not tier and variants["tailored"] in dispatchers:
        tier = "tailored"
    if not tier:
        seconds = {"interpreted": work * presentation_seconds(job, "interpreted")}
        if seconds["interpreted"] > (LOAD_SECONDS / 30 if dispatchers else IMPORT_SECONDS / shapes):
            for name, variant in variants.items():
                setup = setup_seconds(variant) / (1 if variant.shape else shapes)
                seconds[name] = setup + work * presentation_seconds(job, name) / side_by_side
        tier = min(seconds, key=seconds.__getitem__)
    epoch_seconds = job.count * presentation_seconds(job, tier)
    if tier == "interpreted":
        return Kernel(partial(interpret, shape), 1, epoch_seconds, frees_other_threads=False)
    return replace(compiled_kernel(job, variants[tier]), epoch_seconds=epoch_seconds / side_by_side)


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
        return (10e-6 + 0.6e-6 * weights + 4e-6 * units) * (
            1 if shape.precision == "float64" else 9
        )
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


def interpret(shape: Shape, memory: Any, patterns: Any, work: Work) -> None:
    memory, patterns = as_packs(memory, shape.width), as_packs(patterns, shape.width)
    with np.errstate(all="ignore"):  # overflow is divergence, and is reported as that
        loop.begin(shape.plan, shape.layers, shape.connections, memory, memory, patterns, work)


def compiled_kernel(job: Job, variant: Variant) -> Kernel:
    with compiling:
        if variant not in dispatchers:
            collecting = gc.isenabled()
            gc.disable()  # numba makes many objects and frees few: a fifth of its time goes here
            try:
                dispatchers[variant] = load_or_compile(job, variant)
            finally:
                if collecting:
                    gc.enable()
    return bind(dispatchers[variant], job, variant)


def bind(dispatcher: Any, job: Job, variant: Variant) -> Kernel:
    from pdpsim.engine.compiler import tables

    return Kernel(partial(dispatcher, tables(job.shape)), variant.lanes)


def load_or_compile(job: Job, variant: Variant) -> Any:
    from pdpsim.engine import cache

    folder = cache.folder_for(variant)
    usable = cache.make_ready(folder)
    if not (usable and cache.is_whole(folder)):
        logging.getLogger("pdpsim").info("Compiling the engine for this kind of job...")
    from pdpsim.engine.compiler import build

    def built(cached: bool) -> Any:
        tailored, place = variant.shape is not None, folder if cached else None
        dispatcher = build(job.shape, variant.lanes, tailored, folder.name, place)
        job.run(bind(dispatcher, job, variant), job.new_batch(0))
        return dispatcher

    if usable:
        try:
            dispatcher = built(cached=True)
            cache.seal(folder)
            return dispatcher
        except (OSError, EOFError, RuntimeError):
            pass  # the disk is full, or another process has just cleared the folder
    return built(cached=False)
