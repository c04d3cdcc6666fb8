"""Making kernels, which are the loops in a form that can be called: interpreted or compiled."""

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
    """The loops, ready to be called."""

    run: Callable[[Work, NDArray[Any], NDArray[Any]], None]  # (work, memory, patterns)
    lanes: int = 1  # how many runs it trains side by side
    is_compiled: bool = False


loaded: dict[Any, Callable[..., None]] = {}  # this process's machine code, by its variant's key
failures: set[str] = set()  # the ways of compiling that have failed: "private", or "any" for all
may_use_cache = True  # until this process compiles arithmetic that a script has patched
compiling = threading.Lock()
words_of = lru_cache(maxsize=32)(as_words)


def interpreted_kernel(plan: Plan) -> Kernel:
    """Return a kernel that runs the loops as plain Python.

    It works on Python's floats if it can, as they are several times faster than NumPy's. But they
    may raise an exception where compiled code would give inf or NaN. The call is then undone, and
    made again with NumPy's floats.
    """
    new_state = list(OPTIMIZERS.values())[plan.optimizer].state
    uses_python_floats = plan.width == 1 and plan.bits == 64

    def train(work: Work, memory: Packs, patterns: Packs) -> None:
        with np.errstate(all="ignore"):  # overflow is divergence, and is reported as that
            train_runs(new_state(plan, work, memory, patterns))

    def run(work: Work, memory: NDArray[Any], patterns: NDArray[Any]) -> None:
        """Run the loops, and run them again on NumPy's floats if Python's raise an exception."""
        packs = as_packs(memory, plan.width), as_packs(patterns, plan.width)
        if not uses_python_floats:
            train(work, *packs)
            return
        written = [memory, work.queue.values, work.queue.epochs, work.queue.in_lane]
        before = [array.copy() for array in written]
        try:
            train(work, *packs)
        except ArithmeticError:
            for array, values in zip(written, before, strict=True):
                array[:] = values
            train(work, memory, patterns)

    return Kernel(run)


def compiled_kernel(plan: Plan, variant: Variant) -> Kernel | None:
    """Return a kernel of machine code for this plan, or None if no compiler works here."""
    with compiling:
        if variant.key not in loaded and can_compile():
            try:
                loaded[variant.key] = load_or_compile(variant)
            except Exception as error:
                failures.add("any")
                warn_of_failure(error, "interpreting it, which is slow")
    if variant.key not in loaded:
        return None
    call = loaded[variant.key]
    plan_words = words_of(plan)

    def run(work: Work, memory: NDArray[Any], patterns: NDArray[Any]) -> None:
        arrays = (plan_words, as_words(work), memory, patterns)
        addresses = [array.__array_interface__["data"][0] for array in arrays]
        call(*addresses)

    return Kernel(run, variant.lanes, is_compiled=True)


def can_compile() -> bool:
    """True unless compiling has failed altogether in this process."""
    return "any" not in failures


def load_or_compile(variant: Variant) -> Callable[..., None]:
    """Return a kernel's machine code as a function: from the cache, or else newly compiled."""
    from pdpsim.engine.backend import machine

    if variant.may_use_blas:
        machine.link_blas()
    # The cache's key is made from the source, so it misses what a script has patched in memory.
    global may_use_cache
    if snapshot.is_patched():
        may_use_cache = False
    if may_use_cache and (code := cache.read(variant)):
        return machine.load(code)
    notice("Compiling the engine for this kind of job...")
    was_collecting = gc.isenabled()
    gc.disable()  # numba makes many objects and frees few: collecting only slows it
    try:
        code = compile_code(variant)
    finally:
        if was_collecting:
            gc.enable()
    if may_use_cache:
        cache.write(variant, code)
    return machine.load(code)


def compile_code(variant: Variant) -> bytes:
    """Compile a kernel in the quick way, or else in the slow way, and return its machine code.

    The quick way builds on numba's private classes, which a newer numba may have changed.
    """
    from pdpsim.engine.backend import compiler, translations

    if not may_use_cache:  # what was translated before a patch, or under one, may now be wrong
        translations.kept.clear()
    if "private" in failures:
        return compiler.machine_code(variant, translations.translate_publicly)
    try:
        return compiler.machine_code(variant, translations.translate_privately)
    except Exception as error:
        failures.add("private")
        code = compile_code(variant)  # if this fails too, that is all that needs saying
        warn_of_failure(error, "compiling it in a slower way")
        return code


def warn_of_failure(error: Exception, instead: str) -> None:
    """Warn in one line that compiling failed, and say what pdpsim is doing `instead`."""
    reason = str(error).strip().partition("\n")[0][:80]
    warn(f"The engine did not compile ({type(error).__name__}: {reason}), so pdpsim is {instead}.")
