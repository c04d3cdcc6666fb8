"""Choosing the *tier*, or way to run a job, that will finish first. All give the same bits.

interpreted   plain Python: slow, but with nothing to load
compiled      the *general* kernel, which serves all shapes of net
tailored      a kernel for this shape alone: it is faster, and takes less time to compile too

Compiling the general kernel is seldom worth while for one job. So the cache adds up the time that
jobs lose without it, and it is compiled once that total reaches the time that compiling takes.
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

# The times in this file are rough seconds, as measured for docs/performance.md. Only their
# proportions matter.
LLVM_SECONDS = 0.03  # to import LLVM, which loading the first kernel needs
LOAD_SECONDS = 0.003  # to load a kernel from the cache
LOOKING_SECONDS = LOAD_SECONDS / 3  # to look for one there, once LLVM is imported
TAILORING_SECONDS = 1.4  # to compile a tailored kernel
GENERAL_SECONDS = 3.0  # to compile the general kernel

# A script that has come back to one plan several times will probably go on doing so.
LEAST_HABITUAL_CALLS = 3
HABIT = 5  # it is expected to do so many times the work that it has done already

LEAST_RUNS_FOR_LANES = 4
MOST_GAIN_FROM_LANES = 12  # times as fast as one run at a time
# A pack of all the lanes takes two of AVX2's 16 registers, or four of Arm's 32 narrower ones.
USUAL_PACK_BITS = 512
AVX512_PACK_BITS = 1024  # two of its 32 registers
MOST_WAITING_WEIGHTS = 16  # in so small a net, each step waits for the one before
MOST_LANE_VALUES = 500_000  # in memory, for each lane
MOST_TAILORED_CONNECTIONS = 12  # each is written out in full, and compiling slows down

# These count the presentations of patterns and the calls, for each plan, in this process.
presented: Counter[Plan] = Counter()
calls: Counter[Plan] = Counter()


def choose_kernel(
    plan: Plan, presentations: float, runs: int, similar_jobs: int
) -> tuple[Kernel, float]:
    """Return the kernel that will finish a job first, and its seconds for one presentation.

    The job has so many `runs`, each with so many `presentations` of patterns. `similar_jobs` is the
    number of jobs that could share one general kernel, and so share the cost of setting it up.
    """
    pace = {tier: presentation_seconds(plan, tier) for tier in TIERS}
    work = expected_presentations(plan, presentations * runs)
    tier = forced_tier()
    # A job that is too small to repay a look in the cache can use only what is loaded already.
    looking = LOOKING_SECONDS if loaded else LLVM_SECONDS / similar_jobs
    is_tiny = not tier and work * pace["interpreted"] <= looking
    if loaded and not tier and variant_for(plan, runs, tailored=True).key in loaded:
        tier = "tailored"
    elif is_tiny or tier == "interpreted":
        return interpreted_kernel(plan), pace["interpreted"]

    variants = {
        "compiled": variant_for(plan, runs, tailored=False),
        "tailored": variant_for(plan, runs, tailored=True),
    }
    for name, variant in variants.items():
        pace[name] /= min(variant.lanes, runs, MOST_GAIN_FROM_LANES)
    if not tier:
        seconds = job_seconds(work, pace, variants, similar_jobs)
        tier = min(seconds, key=seconds.__getitem__)
        # Time that the general kernel would have saved goes on its tally.
        if tier == "tailored" and not cache.has(variants["tailored"]):
            cache.add_to_tally(variants["compiled"], TAILORING_SECONDS)
        if tier == "interpreted":
            return tallied(interpreted_kernel(plan), variants["compiled"]), pace[tier]
    if kernel := compiled_kernel(plan, variants[tier]):
        return kernel, pace[tier]
    return interpreted_kernel(plan), pace["interpreted"]


def expected_presentations(plan: Plan, asked_for: float) -> float:
    """Return the presentations that are asked for, and those that a script is likely to add."""
    if calls[plan] >= LEAST_HABITUAL_CALLS:
        return asked_for + HABIT * presented[plan]
    return asked_for


def job_seconds(
    presentations: float, pace: dict[str, float], variants: dict[str, Variant], similar_jobs: int
) -> dict[str, float]:
    """Return the time for a whole job in each tier. `pace` has the time for one presentation."""
    seconds = {"interpreted": presentations * pace["interpreted"]}
    for tier, variant in variants.items():
        sharers = similar_jobs if tier == "compiled" else 1
        seconds[tier] = setup_seconds(variant) / sharers + presentations * pace[tier]
    return seconds


def tallied(kernel: Kernel, wanted: Variant) -> Kernel:
    """Return a kernel that also adds the time that it takes to the tally of a `wanted` one."""

    def run(*arguments: Any) -> None:
        began = time.perf_counter()
        kernel.run(*arguments)
        cache.add_to_tally(wanted, time.perf_counter() - began)

    return kernel._replace(run=run)


def forced_tier() -> str:
    """Return the tier that the environment asks for, or "" if it asks for none."""
    if os.environ.get("NUMBA_DISABLE_JIT", "0") != "0":
        return "interpreted"
    tier = os.environ.get("PDPSIM_ENGINE", "").lower()
    return find_name("engine", tier, TIERS, "PDPSIM_ENGINE") if tier else ""


def note_work(plan: Plan, presentations: float) -> None:
    """Count a call and its presentations, so that a plan in habitual use can be recognised."""
    presented[plan] += int(presentations)
    calls[plan] += 1


def has_lanes(plan: Plan) -> bool:
    """True if several runs of this plan can be trained side by side, in the lanes of a kernel."""
    return plan.width == 1 and plan.in_step and plan.size <= MOST_LANE_VALUES


def variant_for(plan: Plan, runs: int, tailored: bool) -> Variant:
    """Return the variant of kernel for so many runs: how many it trains at once, each in a lane.

    More lanes share the cost of the loops, and keep the processor busy while each step of a tiny
    net waits for the one before. With fewer, the values stay in the processor's registers.
    """
    if not has_lanes(plan) or runs < LEAST_RUNS_FOR_LANES:
        return Variant(plan, 1, tailored)
    steps_wait = plan.weight_count <= MOST_WAITING_WEIGHTS and not plan.pairs
    pack_bits = fitting_pack_bits()
    if steps_wait or not tailored:
        pack_bits *= 2
    return Variant(plan, pack_bits // plan.bits, tailored)


def fitting_pack_bits() -> int:
    """Return the size of a pack of which the processor's registers hold several at once."""
    try:
        from pdpsim.engine.backend.processors import wanted_processor
    except Exception:  # LLVM does not load. That is reported later, if a kernel is needed.
        return USUAL_PACK_BITS
    return AVX512_PACK_BITS if "+avx512f" in wanted_processor().features else USUAL_PACK_BITS


def presentation_seconds(plan: Plan, tier: str) -> float:
    """Estimate the time to present one pattern to one run, through all its cycles."""
    cycle_seconds = step_seconds(plan, tier)
    if plan.in_random_order:
        update_seconds = 25e-6 if tier == "interpreted" else 40e-9  # to update one unit
        cycle_seconds += plan.settling.updates * update_seconds
    return plan.settling.cycles * cycle_seconds


def step_seconds(plan: Plan, tier: str) -> float:
    """Estimate the time for one step, from measured costs for each pack of weights and of units."""
    weights = plan.weight_count / plan.width
    computed = sum(layer.padded for layer in plan.layers if layer.role in (HIDDEN, OUTPUT))
    units = computed / plan.width
    if tier != "interpreted":
        general = 45e-9 + 2e-9 * weights + 12e-9 * units
        if tier == "compiled":
            return general
        tailored_share = 0.45 if plan.width == 1 else 0.7
        return general * tailored_share
    if plan.width == 1:
        slowness = 1 if plan.bits == 64 else 3  # float32 needs NumPy's scalars
        return slowness * (10e-6 + 0.6e-6 * weights + 4e-6 * units)
    by_blas = plan.block > 1 and not (plan.fused or plan.direct or plan.competes)
    if by_blas:  # the interpreter's share of the products then grows only with the units
        weights = sum(layer.padded for layer in plan.layers if layer.role != BIAS) / plan.width
    return 7e-6 * weights + 50e-6 * units


def setup_seconds(variant: Variant) -> float:
    """Estimate the time to get a kernel ready, which is infinite if it should not be compiled.

    A kernel whose tally has paid for compiling it is priced as if it were in the cache.
    """
    if variant.key in loaded:
        return 0.0
    if cache.has(variant) or (can_compile() and cache.tally(variant) >= GENERAL_SECONDS):
        return LOAD_SECONDS
    is_too_large = variant.plan and len(variant.plan.connections) > MOST_TAILORED_CONNECTIONS
    if is_too_large or not can_compile():
        return float("inf")
    return TAILORING_SECONDS if variant.plan else GENERAL_SECONDS
