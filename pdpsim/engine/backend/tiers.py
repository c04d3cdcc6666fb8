"""Choosing how to run a job, by which way will finish first. Every way gives the same bits.

interpreted   plain Python: slow, but with nothing to load
compiled      one kernel for all shapes of net
tailored      a kernel for this shape alone
"""

import os
import sys
from collections import Counter

from pdpsim.engine.backend.kernels import (
    Kernel,
    can_compile,
    compiled_kernel,
    interpreted_kernel,
    is_cached,
    loaded,
)
from pdpsim.engine.backend.variants import Variant
from pdpsim.engine.build.plan import BIAS, HIDDEN, OUTPUT, Plan
from pdpsim.errors import find_name

TIERS = ("interpreted", "compiled", "tailored")

# Rough seconds, as measured for docs/performance.md. Only their proportions matter.
LLVM_SECONDS, BLAS_SECONDS, LOAD_SECONDS, COMPILE_SECONDS = 0.05, 0.1, 0.003, 3.5
REUSE_SECONDS = 0.15  # what it is worth to have compiled a kernel that serves other shapes too
LEAST_HABITUAL_CALLS, HABIT = 3, 5
LEAST_RUNS_FOR_LANES = 4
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
    lanes = lanes_for(plan) if has_lanes(plan) and runs >= LEAST_RUNS_FOR_LANES else 1
    each = {tier: presentation_seconds(plan, tier) for tier in TIERS}
    each |= {tier: each[tier] / min(lanes, runs, 12) for tier in TIERS[1:]}
    variants = {tier: Variant(plan, lanes, tier == "tailored") for tier in TIERS[1:]}
    tier = forced_tier() or ("tailored" if variants["tailored"].key in loaded else "")
    if not tier:
        seconds = {"interpreted": work * each["interpreted"]}
        # Looking in the cache takes time too, so a job too small to gain does not.
        if seconds["interpreted"] > (LOAD_SECONDS / 3 if loaded else LLVM_SECONDS / like_jobs):
            for name, variant in variants.items():
                setup = setup_seconds(variant) / (1 if variant.plan else like_jobs)
                seconds[name] = setup + work * each[name]
        tier = min(seconds, key=seconds.__getitem__)
    if tier != "interpreted" and (kernel := compiled_kernel(plan, variants[tier])):
        return kernel, each[tier]
    return interpreted_kernel(plan), each["interpreted"]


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


def lanes_for(plan: Plan) -> int:
    return 32 if plan.bits == 64 else 64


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
    if plan.block > 1 and not plan.fused:  # BLAS does the products
        weights = sum(u.padded for u in plan.layers if u.role != BIAS) / plan.width
    return 7e-6 * weights + 50e-6 * units


def setup_seconds(variant: Variant) -> float:
    if variant.key in loaded:
        return 0.0
    if is_cached(variant):
        needs_blas = variant.may_use_blas and "scipy.linalg" not in sys.modules
        return LOAD_SECONDS + BLAS_SECONDS * needs_blas
    is_too_long = variant.plan and len(variant.plan.connections) > MOST_TAILORED_CONNECTIONS
    if is_too_long or not can_compile():
        return float("inf")
    return COMPILE_SECONDS + (REUSE_SECONDS if variant.plan else 0.0)
