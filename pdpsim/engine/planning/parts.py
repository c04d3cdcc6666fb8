"""The part of a problem's patterns that a test must present, when only some of them are wanted.

A wanted pattern gives the bits that it gives in a test of them all. So the plan is made from all
the patterns, those that bear on it are presented with it, and each keeps the random draws of its
position among them all.
"""

from dataclasses import replace

import numpy as np

from pdpsim.base.array_types import Ints
from pdpsim.engine.planning.layout import make_plan
from pdpsim.engine.planning.plan import Plan
from pdpsim.engine.planning.problem import Examples, Problem


def stretch_starts(problem: Problem, plan: Plan | None = None) -> Ints:
    """Return, for each pattern, the number of the first pattern of its *stretch*.

    A stretch is the patterns that must be tested together. It is a sequence, if the net carries
    anything through one. In a large net that does not, it is a block, since BLAS may round a row by
    its place in the block. Otherwise it is a single pattern.
    """
    block = (plan or make_plan(problem)).block
    numbers = np.arange(len(problem.examples.inputs))
    if problem.has_context or problem.carries_units:
        return np.maximum.accumulate(np.where(problem.examples.resets, numbers, 0))
    return numbers - numbers % block


def presented_patterns(problem: Problem, plan: Plan) -> Ints:
    """Return the numbers of the wanted patterns and of those that bear on them, in order."""
    wanted = problem.wanted
    assert wanted is not None
    starts = stretch_starts(problem, plan)[wanted]
    if plan.block > 1:  # a block goes through the net whole
        ends = np.minimum(starts + plan.block, len(problem.examples.inputs))
    else:  # nothing later in a sequence bears on a pattern
        ends = wanted + 1
    # Each stretch is presented once, as far as the last of its wanted patterns needs.
    is_last = np.append(np.diff(starts) > 0, True)
    firsts = starts[is_last]
    lengths = (ends - starts)[is_last]
    # This joins range(first, first + length) for all the stretches, without a loop.
    presented_before = np.cumsum(lengths) - lengths
    return np.arange(lengths.sum()) + np.repeat(firsts - presented_before, lengths)


def with_only(problem: Problem, presented: Ints) -> Problem:
    """Return the problem with just these patterns, which are to be tested and not learnt."""
    whole = problem.examples
    resets = whole.resets[presented]
    resets[0] = whole.resets.any()  # a file's first sequence need not be marked as one
    part = Examples(whole.inputs[presented], whole.targets[presented], resets, None)
    return replace(problem, examples=part, wanted=None)
