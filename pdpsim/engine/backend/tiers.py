"""Choosing how to run a job, by which way will finish first. Every way gives the same bits.

interpreted   plain Python: slow, but with nothing to load
compiled      one kernel for all shapes of net
tailored      a kernel for this shape alone: it takes less time to compile, too

The kernel for all shapes seldom repays one job. So the time that jobs lose for want of it is
tallied, in the cache, and it is compiled once that is as long as compiling takes.
"""

import os
import time
from collections import Counter
from typing import Any

from pdpsim.base.errors import find_name
from pdpsim.engine.backend import cache
from pdpsim.engine.backend.kernels import (
    Kernel,
    can_compile,
    compiled_kernel,
    interpreted_kernel,
    loaded,
)
from pdpsim.engine.backend.variants import Variant
from pdpsim.engine.planning.plan import BIAS, HIDDEN, OUTPUT, Plan

TIERS = ("interpreted", "compiled", "tailored")

# Rough seconds, as measured for docs/performance.md. Only their proportions matter.
LLVM_SECONDS, LOAD_SECONDS, TAILORING_SECONDS, GENERAL_SECONDS = 0.03, 0.003, 1.4, 3.0
LEAST_HABITUAL_CALLS, HABIT = 3, 5
LEAST_RUNS_FOR_LANES = 4
MOST_WAITING_WEIGHTS = 16  # in so small a net, each step waits for the one before
MOST_LANE_VALUES = 500_000  # in memory, for each lane
MOST_TAILORED_CONNECTIONS = 12  # each is written out in full, and compiling slows down

presented: Counter[Plan] = Counter()  # so far in this process
calls: Counter[Plan] = Counter()


def choose_kernel(
    plan: Plan, presentations: float, runs: int, like_jobs: int
) -> tuple[Kernel, float]:
    """The quickest for so many presentations to each run; and the seconds that one will take."""
    # A script that has come back to one plan several times will probably go on doing so.
    work = presentations * runs + (
        HABIT * presented[plan] if calls[plan] >= LEAST_HABITUAL_CALLS else 0
    )
    variants = {tier: variant_for(plan, runs, tier == "tailored") for tier in TIERS[1:]}
    each = {tier: presentation_seconds(plan, tier) for tier in TIERS}
    each |= {tier: each[tier] / min(variants[tier].lanes, runs, 12) for tier in variants}
    tier = forced_tier() or ("tailored" if variants["tailored"].key in loaded else "")
    if not tier:
        seconds = {"interpreted": work * each["interpreted"]}
        # Looking in the cache takes time too, so a job too small to gain does not.
        if seconds["interpreted"] > (LOAD_SECONDS / 3 if loaded else LLVM_SECONDS / like_jobs):
            for name, variant in variants.items():
                setup = setup_seconds(variant) / (1 if variant.plan else like_jobs)
                seconds[name] = setup + work * each[name]
        tier = min(seconds, key=seconds.__getitem__)
        if tier == "tailored" and not cache.has(variants[tier]):
            cache.add_to_tally(variants["compiled"], TAILORING_SECONDS)
        if tier == "interpreted" and len(seconds) > 1:
            return tallied(interpreted_kernel(plan), variants["compiled"]), each[tier]
    if tier != "interpreted" and (kernel := compiled_kernel(plan, variants[tier])):
        return kernel, each[tier]
    return interpreted_kernel(plan), each["interpreted"]


def tallied(kernel: Kernel, wanted: Variant) -> Kernel:
    def run(*arguments: Any) -> None:
        began = time.perf_counter()
        kernel.run(*arguments)
        cache.add_to_tally(wanted, time.perf_counter() - began)

    return kernel._replace(run=run)


def forced_tier() -> str:
    if os.environ.get("NUMBA_DISABLE_JIT", "0") != "0":
        return "interpreted"
    tier = os.environ.get("PDPSIM_ENGINE", "").lower()
    return tier and find_name("engine", tier, TIERS, "PDPSIM_ENGINE")


def note_work(plan: Plan, presentations: float) -> None:
    presented[plan] += int(presentations)
    calls[plan] += 1


def has_lanes(plan: Plan) -> bool:
    return plan.width == 1 and plan.in_step and plan.size <= MOST_LANE_VALUES


def variant_for(plan: Plan, runs: int, tailored: bool) -> Variant:
    """More lanes hide the cost of loops, and the wait for each result. Fewer stay in the cache."""
    if not has_lanes(plan) or runs < LEAST_RUNS_FOR_LANES:
        return Variant(plan, 1, tailored)
    waits = plan.weight_count <= MOST_WAITING_WEIGHTS and not plan.pairs
    return Variant(plan, (1024 if tailored and not waits else 2048) // plan.bits, tailored)


def presentation_seconds(plan: Plan, tier: str) -> float:
    update = 25e-6 if tier == "interpreted" else 40e-9
    updates = plan.settling.updates * plan.at_random
    return plan.settling.cycles * (step_seconds(plan, tier) + updates * update)


def step_seconds(plan: Plan, tier: str) -> float:
    weights = plan.weight_count / plan.width
    units = sum(u.padded for u in plan.layers if u.role in (HIDDEN, OUTPUT)) / plan.width
    if tier != "interpreted":
        general = 45e-9 + 2e-9 * weights + 12e-9 * units
        return general * (1 if tier == "compiled" else 0.45 if plan.width == 1 else 0.7)
    if plan.width == 1:
        slowness = 1 if plan.bits == 64 else 3  # float32 needs NumPy's scalars
        return slowness * (10e-6 + 0.6e-6 * weights + 4e-6 * units)
    by_blas = plan.block > 1 and not (plan.fused or plan.direct or plan.competes)
    if by_blas:
        weights = sum(u.padded for u in plan.layers if u.role != BIAS) / plan.width
    return 7e-6 * weights + 50e-6 * units


def setup_seconds(variant: Variant) -> float:
    if variant.key in loaded:
        return 0.0
    if cache.has(variant) or (can_compile() and cache.tally(variant) >= GENERAL_SECONDS):
        return LOAD_SECONDS
    is_too_long = variant.plan and len(variant.plan.connections) > MOST_TAILORED_CONNECTIONS
    if is_too_long or not can_compile():
        return float("inf")
    return TAILORING_SECONDS if variant.plan else GENERAL_SECONDS
