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
BATCH_VALUES = 2_000_000  # how much is recorded at once, over repeats or over runs


@dataclass(frozen=True, eq=False)
class Conditions:
    """What is done to a net and its inputs, for one test."""

    model: Model
    noise: float = 0.0
    flip: float = 0.0
    lesions: Sequence[str] = ()
    asked_repeats: int | None = None
    blanks: Sequence[str] = ()

    @cached_property
    def lesion(self) -> Lesion:
        return read_lesions(self.model, self.lesions)

    @property
    def is_clean(self) -> bool:
        return not self.words

    @property
    def is_disturbed(self) -> bool:
        return bool(self.noise or self.flip or self.lesion.is_random)

    @property
    def is_random(self) -> bool:
        return self.is_disturbed or self.model.spec.settles_at_random

    @cached_property
    def repeats(self) -> int:
        if self.asked_repeats and not self.is_random:
            warn_unused("--repeats", "only noise or a random lesion makes tests differ")
            return 1
        return self.asked_repeats or (USUAL_REPEATS if self.is_disturbed else 1)

    @property
    def words(self) -> tuple[str, ...]:
        amounts = (
            f"{key} {getattr(self, key):g}" for key in ("noise", "flip") if getattr(self, key)
        )
        blanks = (f"blank {name}" for name in self.blanks)
        return (*amounts, *(f"lesion {name}" for name in self.lesions), *blanks)


def one_or_more(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def conditions_for(
    model: Model, noise: Any, flip: Any, lesions: Any, repeats: Any, blanks: Any
) -> Conditions:
    """From a user's arguments."""
    lesions, blanks = map(one_or_more, (lesions, blanks))
    return Conditions(
        model,
        values.checked("noise", values.between(0), noise),
        values.checked("flip", values.between(0, 1), flip),
        lesions,
        repeats if repeats is None else values.checked("repeats", values.whole(1), repeats),
        blanks,
    )


class Pass(NamedTuple):
    """Each array has a row for each net that was tested."""

    tss: Floats
    cycles: dict[str, Floats]  # by layer: (net, pattern, cycle, unit); often only the last cycle
    externals: dict[str, Floats]  # the same, of external input as it was given
    settled_at: Floats | None
    pss: Floats | None  # where it does not follow from the activations
    weights: Floats

    @property
    def activations(self) -> dict[str, Floats]:
        return {name: each[:, :, -1] for name, each in self.cycles.items()}


def test_nets(
    model: Model,
    job: Job,
    weights: Floats,
    layers: Sequence[str] = (),
    repeats: Ints | None = None,
    seeds: Ints | None = None,
) -> Pass:
    """A test for each row of weights, or for each of `repeats`, which has draws of its own."""
    runs = job.new_runs(len(weights if repeats is None else repeats))
    runs.set(slice(None), {"weights": weights})
    runs.seeds[:] = model.training.seed if seeds is None else seeds
    runs.repeats[:] = 0 if repeats is None else repeats
    numbers = [1 + list(model.spec.layers).index(name) for name in layers]
    found = job.test(runs, numbers, ("act", "external"))
    acts, externals = (
        dict(zip(layers, found.pieces.get(name, ()), strict=False)) for name in ("act", "external")
    )
    return Pass(runs["final_tss"], acts, externals, found.settled_at, found.pss, weights)


def repeated_passes(
    conditions: Conditions,
    weights: Floats,
    patterns: Patterns,
    layers: Sequence[str],
    repeats: int,
    every_cycle: bool = False,
    rows: Ints | None = None,
) -> Iterator[Pass]:
    """Yield the tests, as many repeats at a time as are comfortable to hold.

    With `rows`, in rising order, they hold those patterns alone, each as it is in a test of them
    all. Their tss then counts whatever other patterns had to be presented, too.
    """
    model, lesion = conditions.model, conditions.lesion
    size = sum(model.spec.layers[name].size for name in layers)  # for one pattern
    cycles, remedy = None, "Test fewer patterns at once."
    if model.spec.settling and every_cycle:
        cycles = range(model.spec.settling.cycles)
        size *= len(cycles)
        remedy = "Choose a few patterns with --only, or give fewer --cycles."
    count = len(patterns if rows is None else rows)
    limits.check(count * size, limits.KEPT_VALUES, "activations", remedy=remedy)
    limits.check(repeats, limits.SWEEP_RUNS, "repeats")
    noises = {"noise": conditions.noise, "flip": conditions.flip}
    is_noisy = any(noises.values())
    problem = model.problem(patterns, records=True, noisy_tests=is_noisy)
    problem = replace(problem, wanted=rows, wanted_cycles=cycles)
    if not lesion.is_random:
        problem = replace(problem, shared_weights=np.where(lesion.draw(0)[0], 0.0, weights))
    job = Job(replace(problem, settings={**problem.settings, **noises}) if is_noisy else problem)
    # Batches go by all the patterns, so that a sum over repeats is rounded alike for any rows.
    own_weights = len(weights) if lesion.is_random else 0
    at_once = max(1, BATCH_VALUES // (len(patterns) * size + 50 + own_weights))
    job.expect_tests(repeats)
    for first in range(0, repeats, at_once):
        these = np.arange(first, min(first + at_once, repeats))
        damage = [lesion.draw(repeat) for repeat in (these.tolist() if lesion.is_random else [0])]
        spared = np.array([np.where(cut, 0.0, weights) for cut, _ in damage])
        tested = test_nets(model, job, spared, layers, these)
        for row, (_, dead) in enumerate(damage):
            for name in dead.keys() & tested.cycles.keys():
                tested.cycles[name][row if lesion.is_random else slice(None)][..., dead[name]] = 0.0
        yield tested
