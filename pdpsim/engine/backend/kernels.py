"""The loops in a form that can be called: interpreted, or compiled and kept."""

import gc
import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdpsim.base.errors import notice, warn
from pdpsim.engine.backend import cache, snapshot
from pdpsim.engine.backend.machine_words import as_words
from pdpsim.engine.backend.packs import Packs, as_packs
from pdpsim.engine.backend.variants import Variant
from pdpsim.engine.equations.optimizers import OPTIMIZERS
from pdpsim.engine.loops.runs import train_runs
from pdpsim.engine.planning.plan import Plan, Work


class Kernel(NamedTuple):
    run: Callable[[Work, NDArray[Any], NDArray[Any]], None]  # (work, memory, patterns)
    lanes: int = 1
    is_compiled: bool = False


loaded: dict[Any, Callable[..., None]] = {}  # by the variant's key
failures: set[str] = set()  # ways of compiling that have failed in this process
may_use_cache = True  # until this process compiles arithmetic that a script has patched
compiling = threading.Lock()
words_of = lru_cache(maxsize=32)(as_words)


def interpreted_kernel(plan: Plan) -> Kernel:
    """On Python's floats if it can, as they are several times faster than NumPy's.

    But where compiled code would give inf or NaN, they may raise. Then NumPy's begin again.
    """
    new_state = list(OPTIMIZERS.values())[plan.optimizer].state
    is_plain = plan.width == 1 and plan.bits == 64

    def begin(work: Work, memory: Packs, patterns: Packs) -> None:
        with np.errstate(all="ignore"):  # overflow is divergence, and is reported as that
            train_runs(new_state(plan, work, memory, patterns))

    def run(work: Work, memory: NDArray[Any], patterns: NDArray[Any]) -> None:
        written = [memory, work.queue.values, work.queue.epochs, work.queue.in_lane] * is_plain
        before = [array.copy() for array in written]
        try:
            begin(work, as_packs(memory, plan.width), as_packs(patterns, plan.width))
        except ArithmeticError:
            if not is_plain:
                raise
            for array, values in zip(written, before, strict=True):
                array[:] = values
            begin(work, memory, patterns)

    return Kernel(run)


def compiled_kernel(plan: Plan, variant: Variant) -> Kernel | None:
    """None if no compiler works here."""
    with compiling:
        if variant.key not in loaded and can_compile():
            try:
                loaded[variant.key] = load_or_compile(variant)
            except Exception as error:
                failures.add("any")
                warn_of_failure(error, "interpreting it, which is slow")
    if variant.key not in loaded:
        return None
    call, plan_words = loaded[variant.key], words_of(plan)

    def run(work: Work, memory: NDArray[Any], patterns: NDArray[Any]) -> None:
        arrays = (plan_words, as_words(work), memory, patterns)
        call(*(array.__array_interface__["data"][0] for array in arrays))

    return Kernel(run, variant.lanes, is_compiled=True)


def can_compile() -> bool:
    return "any" not in failures


def load_or_compile(variant: Variant) -> Callable[..., None]:
    from pdpsim.engine.backend import machine

    if variant.may_use_blas:
        machine.link_blas()
    # The cache's key tells nothing of a patch. Even one that has been undone may live on in the
    # functions that the compiler has already translated.
    global may_use_cache
    if snapshot.is_patched():
        may_use_cache = False
    if may_use_cache and (code := cache.read(variant)):
        return machine.load(code)
    notice("Compiling the engine for this kind of job...")
    was_collecting = gc.isenabled()
    gc.disable()  # numba makes many objects and frees few: collecting only slows it
    try:
        code = compiled(variant)
    finally:
        if was_collecting:
            gc.enable()
    if may_use_cache:
        cache.write(variant, code)
    return machine.load(code)


def compiled(variant: Variant) -> bytes:
    """The quick way builds on numba's private classes, which a newer numba may have changed."""
    from pdpsim.engine.backend import compiler

    if "private" in failures:
        return compiler.machine_code(variant, compiler.translate_publicly)
    try:
        return compiler.machine_code(variant, compiler.translate_privately)
    except Exception as error:
        failures.add("private")
        code = compiled(variant)  # if this fails too, that is all that needs saying
        warn_of_failure(error, "compiling it in a slower way")
        return code


def warn_of_failure(error: Exception, instead: str) -> None:
    reason = str(error).strip().partition("\n")[0][:80]
    warn(f"The engine did not compile ({type(error).__name__}: {reason}), so pdpsim is {instead}.")
