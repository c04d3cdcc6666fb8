"""Putting patterns through a net with no learning: once, or many times with noise or lesions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Floats, Ints
from pdpsim.base.errors import warn_unused
from pdpsim.data.patterns import Patterns
from pdpsim.engine import Job
from pdpsim.model.lesions import Lesion, read_lesions
from pdpsim.model.model import Model
from pdpsim.spec import values

USUAL_REPEATS = 100
BATCH_VALUES = 2_000_000  # how many values are recorded at once, over repeats or over runs
OVERHEAD_VALUES = 50  # an allowance for what each repeat keeps besides activations and weights


@dataclass(frozen=True, eq=False, repr=False)
class Conditions:
    """What is done to a net and its inputs, for one test."""

    model: Model
    noise: float = 0.0  # the standard deviation of the noise that is added to each input
    flip: float = 0.0  # the chance that an input is flipped
    lesions: Sequence[str] = ()  # as the user typed them
    asked_repeats: int | None = None
    blanks: Sequence[str] = ()  # the inputs that are left at 0, as the user typed them

    @cached_property
    def lesion(self) -> Lesion:
        """All the lesions, read as one."""
        return read_lesions(self.model, self.lesions)

    @property
    def is_clean(self) -> bool:
        """True if there is no noise, flip, lesion or blank."""
        return not self.labels

    @property
    def is_disturbed(self) -> bool:
        """True if there is noise, a flip or a lesion that each repeat draws afresh."""
        return bool(self.noise or self.flip or self.lesion.is_random)

    @property
    def is_random(self) -> bool:
        """True if repeats can differ, because of the conditions or of the way the net settles."""
        return self.is_disturbed or self.model.spec.settles_at_random

    @cached_property
    def repeats(self) -> int:
        """The number of times to test. Repeats that could not differ are dropped with a warning."""
        if not self.asked_repeats:
            return USUAL_REPEATS if self.is_disturbed else 1
        if not self.is_random:
            warn_unused("--repeats", "only noise or a random lesion makes tests differ")
            return 1
        return self.asked_repeats

    @property
    def labels(self) -> tuple[str, ...]:
        """A phrase for each condition, such as "noise 0.1" or "lesion h1"."""
        labels = []
        if self.noise:
            labels.append(f"noise {self.noise:g}")
        if self.flip:
            labels.append(f"flip {self.flip:g}")
        labels += [f"lesion {name}" for name in self.lesions]
        labels += [f"blank {name}" for name in self.blanks]
        return tuple(labels)


def one_or_more(names: str | Sequence[str]) -> Sequence[str]:
    """Return a sequence of names, where a user may have given a single one."""
    return [names] if isinstance(names, str) else names


def conditions_for(
    model: Model, noise: Any, flip: Any, lesions: Any, repeats: Any, blanks: Any
) -> Conditions:
    """Check the arguments that a user gave for a test, and return them as its conditions."""
    noise = values.checked("noise", values.between(0), noise)
    flip = values.checked("flip", values.between(0, 1), flip)
    if repeats is not None:
        repeats = values.checked("repeats", values.whole(1), repeats)
    return Conditions(model, noise, flip, one_or_more(lesions), repeats, one_or_more(blanks))


class Pass(NamedTuple):
    """What the engine recorded in one pass through the patterns, with no learning.

    Each array has a row for each net that was tested. A repeat counts as a net.
    """

    tss: Floats
    # By layer, the activations as (net, pattern, cycle, unit). Often only the last cycle is kept.
    cycles: dict[str, Floats]
    externals: dict[str, Floats]  # in the same form, the external input as it was given
    settled_at: Floats | None  # (net, pattern); NaN where units were still moving at the end
    pss: Floats | None  # (net, pattern); given only where it does not follow from the activations
    weights: Floats  # (net, weight); or a single row, if all the nets have the same weights

    @property
    def activations(self) -> dict[str, Floats]:
        """Each layer's activations in the last cycle, shaped (net, pattern, unit)."""
        return {name: acts[:, :, -1] for name, acts in self.cycles.items()}


def test_nets(
    model: Model,
    job: Job,
    weights: Floats,
    layers: Sequence[str] = (),
    repeats: Ints | None = None,
    seeds: Ints | None = None,
) -> Pass:
    """Test a net for each row of `weights`, and record the named layers.

    If `repeats` is given, there is a test for each number in it, with random draws of its own.
    """
    runs = job.new_runs(len(weights if repeats is None else repeats))
    runs.set(slice(None), {"weights": weights})
    runs.seeds[:] = model.training.seed if seeds is None else seeds
    runs.repeats[:] = 0 if repeats is None else repeats
    layer_numbers = [1 + list(model.spec.layers).index(name) for name in layers]  # 0 is the bias
    recorded = job.test(runs, layer_numbers, ("act", "external"))
    acts = dict(zip(layers, recorded.pieces.get("act", ()), strict=False))
    externals = dict(zip(layers, recorded.pieces.get("external", ()), strict=False))
    return Pass(runs["final_tss"], acts, externals, recorded.settled_at, recorded.pss, weights)


def repeated_passes(
    conditions: Conditions,
    weights: Floats,
    patterns: Patterns,
    layers: Sequence[str],
    repeats: int,
    every_cycle: bool = False,
    rows: Ints | None = None,
) -> Iterator[Pass]:
    """Test one net `repeats` times, and yield the repeats in batches that fit easily in memory.

    If `rows` is given, in rising order, only those patterns are recorded, each just as it is in a
    test of them all. The tss then also counts any other patterns that had to be presented.
    """
    model = conditions.model
    values_per_pattern = sum(model.spec.layers[name].size for name in layers)
    cycles = None
    remedy = "Test fewer patterns at once."
    if model.spec.settling and every_cycle:
        cycles = range(model.spec.settling.cycles)
        values_per_pattern *= len(cycles)
        remedy = "Choose a few patterns with --only, or give fewer --cycles."
    lesion = conditions.lesion
    count = len(patterns if rows is None else rows)
    limits.check(count * values_per_pattern, limits.KEPT_VALUES, "activations", remedy=remedy)
    limits.check(repeats, limits.SWEEP_RUNS, "repeats")
    job = job_for(conditions, weights, patterns, rows, cycles)
    # Batches go by all the patterns, so that a sum over repeats is rounded alike for any rows.
    values_per_repeat = len(patterns) * values_per_pattern + OVERHEAD_VALUES
    if lesion.is_random:  # each repeat then has weights of its own
        values_per_repeat += len(weights)
    batch_size = max(1, BATCH_VALUES // values_per_repeat)
    job.choose_tier_for_tests(repeats)
    for first in range(0, repeats, batch_size):
        batch = np.arange(first, min(first + batch_size, repeats))
        yield lesioned_pass(conditions, job, weights, layers, batch)


def job_for(
    conditions: Conditions,
    weights: Floats,
    patterns: Patterns,
    rows: Ints | None,
    cycles: range | None,
) -> Job:
    """Return the engine's job for a test under these conditions, to record some rows and cycles."""
    is_noisy = bool(conditions.noise or conditions.flip)
    problem = conditions.model.problem(patterns, records=True, noisy_tests=is_noisy)
    problem = replace(problem, wanted=rows, wanted_cycles=cycles)
    if not conditions.lesion.is_random:  # then all the repeats can share one copy of the weights
        is_cut, _ = conditions.lesion.draw(0)
        problem = replace(problem, shared_weights=np.where(is_cut, 0.0, weights))
    if is_noisy:
        settings = {**problem.settings, "noise": conditions.noise, "flip": conditions.flip}
        problem = replace(problem, settings=settings, draws_random_numbers=True)
    return Job(problem)


def lesioned_pass(
    conditions: Conditions, job: Job, weights: Floats, layers: Sequence[str], repeats: Ints
) -> Pass:
    """Test a batch of repeats with any lesion's weights cut, and show its silenced units as 0."""
    lesion = conditions.lesion
    if lesion.is_random:
        draws = [lesion.draw(repeat) for repeat in repeats.tolist()]
    else:
        draws = [lesion.draw(0)]
    spared_weights = np.array([np.where(is_cut, 0.0, weights) for is_cut, _ in draws])
    tested = test_nets(conditions.model, job, spared_weights, layers, repeats)
    for row, (_, silenced) in enumerate(draws):
        nets = row if lesion.is_random else slice(None)
        for name in silenced.keys() & tested.cycles.keys():
            tested.cycles[name][nets][..., silenced[name]] = 0.0
    return tested
