"""The training loop in a form that can be called: interpreted, or compiled and kept."""

import gc
import threading
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from pdpsim.engine import loop
from pdpsim.engine.job import Job, Kernel
from pdpsim.engine.layout import Shape
from pdpsim.engine.packs import Packs, as_packs
from pdpsim.engine.records import Work
from pdpsim.errors import notice


class Variant(NamedTuple):
    """What a compiled kernel is good for."""

    precision: str
    width: int
    lanes: int
    shape: Shape | None  # None: any


dispatchers: dict[Variant, Any] = {}
compiling = threading.Lock()


def interpret(shape: Shape, memory: Any, patterns: Any, work: Work) -> None:
    """On Python's floats if it can, as they are several times faster than NumPy's.

    But where compiled code would give inf or NaN, they may raise. Then NumPy's begin again.
    """
    written = (memory, work.runs.values, work.runs.counters, work.runs.seats)
    is_plain = shape.width == 1 and shape.precision == "float64"
    before = [array.copy() for array in written] if is_plain else []

    def begin(memory: Packs, patterns: Packs) -> None:
        with np.errstate(all="ignore"):  # overflow is divergence, and is reported as that
            loop.begin(shape.plan, shape.layers, shape.connections, memory, memory, patterns, work)

    try:
        begin(as_packs(memory, shape.width), as_packs(patterns, shape.width))
    except ArithmeticError:
        if not is_plain:
            raise
        for array, values in zip(written, before, strict=True):
            array[:] = values
        begin(memory, patterns)


def compiled_kernel(job: Job, variant: Variant) -> Kernel:
    with compiling:
        if variant not in dispatchers:
            collecting = gc.isenabled()
            gc.disable()  # numba makes many objects and frees few: collecting only slows it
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
        notice("Compiling the engine for this kind of job...")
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
