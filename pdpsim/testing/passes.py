"""Putting patterns through a net with no learning: once, or many times with noise or lesions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.data.patterns import Patterns, make_patterns
from pdpsim.engine import Job
from pdpsim.model.lesions import blanked_inputs, with_blanks
from pdpsim.model.model import Model
from pdpsim.testing.procedure import Procedure
from pdpsim.testing.timing import running_means

BATCH_VALUES = 2_000_000  # how many values are recorded at once, over repeats or over runs
OVERHEAD_VALUES = 50  # an allowance for what each pass keeps besides activations and weights


class Nets(NamedTuple):
    """Some nets that have one model, but their own weights and seeds."""

    weights: Floats  # (net, weight)
    seeds: Ints

    def part(self, rows: slice | Ints) -> "Nets":
        return Nets(self.weights[rows], self.seeds[rows])


def one_net(model: Model, weights: Floats) -> Nets:
    return Nets(weights[None], np.array([model.training.seed]))


class Batch(NamedTuple):
    """Some passes through the patterns that are made together. Each array has a value for each."""

    nets: Ints  # the row of its net
    repeats: Ints  # the number of its repeat, from 0


def batches(net_count: int, repeats: range, values_per_pass: int) -> Iterator[Batch]:
    """Yield each net's repeats in turn, in batches that fit easily in memory."""
    size = max(1, BATCH_VALUES // values_per_pass)
    count = net_count * len(repeats)
    for first in range(0, count, size):
        nets, places = np.divmod(np.arange(first, min(first + size, count)), len(repeats))
        yield Batch(nets, places + repeats.start)


class Pass(NamedTuple):
    """What the engine recorded in one pass through the patterns, with no learning.

    Each array has a row for each pass of a batch.
    """

    tss: Floats
    # By layer, the activations as (pass, pattern, cycle, unit). Often only the last cycle is kept.
    cycles: dict[str, Floats]
    externals: dict[str, Floats]  # in the same form, the external input as it was given
    settled_at: Floats | None  # (pass, pattern); NaN where units were still moving at the end
    pss: Floats | None  # (pass, pattern); given only where it does not follow from the activations
    weights: Floats  # (pass, weight); or a single row, if all the passes have the same weights
    silenced: dict[str, Flags] = {}  # by layer, as (pass, 1, unit): a lesion has silenced it
    means: dict[str, Floats] = {}  # if every cycle is kept: the running means that responses read

    @property
    def activations(self) -> dict[str, Floats]:
        """Each layer's activations in the last cycle, shaped (pass, pattern, unit)."""
        return {name: acts[:, :, -1] for name, acts in self.cycles.items()}


def record_pass(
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


@dataclass(frozen=True, eq=False, repr=False)
class Presentation:
    """Some nets, and the patterns that are put through them while some layers are recorded.

    If `rows` is given, in rising order, only those patterns are recorded, each just as it is in a
    test of them all. The tss then also counts any other patterns that had to be presented.
    """

    procedure: Procedure
    nets: Nets
    patterns: Patterns
    layers: Sequence[str]
    every_cycle: bool = False
    rows: Ints | None = None

    @property
    def cycles(self) -> int:
        """How many cycles are recorded of each pattern."""
        settling = self.procedure.model.spec.settling
        is_whole_course = self.every_cycle or self.procedure.later_inputs
        return settling.cycles if settling and is_whole_course else 1

    @property
    def values_per_pattern(self) -> int:
        return self.cycles * sum(
            self.procedure.model.spec.layers[name].size for name in self.layers
        )

    @property
    def shares_weights(self) -> bool:
        """True if every pass has the same weights, so that they can share one copy."""
        return len(self.nets.seeds) == 1 and not self.procedure.lesion.is_random

    @property
    def values_per_pass(self) -> int:
        """About how many values a pass takes.

        It goes by all the patterns, so that a sum over repeats is rounded alike for any rows.
        """
        count = len(self.patterns) * self.values_per_pattern + OVERHEAD_VALUES
        return count if self.shares_weights else count + self.nets.weights.shape[1]

    @cached_property
    def job(self) -> Job:
        """The engine's job, which is made only once there is known to be room for its results."""
        procedure = self.procedure
        remedy = "Test fewer patterns at once."
        if self.cycles > 1:
            remedy = "Choose a few patterns with --only, or give fewer --cycles."
        count = len(self.patterns if self.rows is None else self.rows) * self.values_per_pattern
        limits.check(count, limits.KEPT_VALUES, "activations", remedy=remedy)

        model, patterns, rows = procedure.model, self.patterns, self.rows
        cycles = range(self.cycles) if self.cycles > 1 else None
        if procedure.later_inputs:
            model, patterns, rows = cycle_by_cycle(procedure, patterns, rows)
            cycles = None
        is_noisy = bool(procedure.noise or procedure.flip or procedure.layers_with_noise_on)
        problem = model.problem(patterns, records=True, noisy_tests=is_noisy)
        problem = replace(problem, wanted=rows, wanted_cycles=cycles)
        if self.shares_weights:
            weights = self.nets.weights[0]
            if procedure.lesion.sites:
                is_cut, silenced = procedure.lesion.draw(0, int(self.nets.seeds[0]))
                weights = np.where(is_cut, procedure.lesion.cut_values(silenced), weights)
            problem = replace(problem, shared_weights=weights)
        if is_noisy:
            settings = {**problem.settings, "noise": procedure.noise, "flip": procedure.flip}
            problem = replace(problem, settings=settings, draws_random_numbers=True)
            if not procedure.layers_with_noise_on:
                quiet = tuple(units._replace(noise=0.0) for units in problem.wiring.layers)
                problem = replace(problem, wiring=replace(problem.wiring, layers=quiet))
        return Job(problem)

    def damaged(self, batch: Batch) -> tuple[Floats, dict[str, Flags]]:
        """Return a batch's weights with any lesion's cut; and by layer, the silenced units."""
        lesion = self.procedure.lesion
        weights = self.nets.weights if self.shares_weights else self.nets.weights[batch.nets]
        if not lesion.sites:
            return weights, {}
        if lesion.follows_seed:
            seeds = self.nets.seeds[batch.nets]
            draws = list(map(lesion.draw, batch.repeats.tolist(), seeds.tolist()))
        else:
            draws = [lesion.draw(0)]
        cut_values = np.vstack([lesion.cut_values(silenced) for _, silenced in draws])
        silenced = {
            name: np.array([units[name] for _, units in draws])[:, None]
            for name in draws[0][1].keys() & self.layers
        }
        return np.where([is_cut for is_cut, _ in draws], cut_values, weights), silenced

    def run(self, batch: Batch) -> Pass:
        """Make some passes with any lesion's weights cut, and show its silenced units as 0."""
        weights, silenced = self.damaged(batch)
        seeds = self.nets.seeds[batch.nets]
        tested = record_pass(
            self.procedure.model, self.job, weights, self.layers, batch.repeats, seeds
        )
        for name, is_silenced in silenced.items():
            np.copyto(tested.cycles[name], 0.0, where=is_silenced[:, :, None])
        tested = tested._replace(silenced=silenced)
        if self.procedure.later_inputs:
            tested = with_cycles_joined(tested, self.cycles)
        if not self.every_cycle:
            return tested
        responding = self.procedure.model.spec.responding
        recorded = [layer for layer in responding if layer.name in self.layers]
        return tested._replace(means=running_means(recorded, tested.cycles, silenced))

    def passes(self, repeats: range) -> Iterator[Pass]:
        """Make every net's repeats, and yield them in batches."""
        self.job.choose_tier_for_tests(len(self.nets.seeds) * len(repeats))
        for batch in batches(len(self.nets.seeds), repeats, self.values_per_pass):
            yield self.run(batch)


def cycle_by_cycle(
    procedure: Procedure, patterns: Patterns, rows: Ints | None
) -> tuple[Model, Patterns, Ints | None]:
    """Return a model, patterns and rows in which each cycle is a pattern of its own.

    The engine changes its input only between patterns, but units carry on through a sequence.
    """
    model = procedure.model
    assert model.spec.settling
    cycles = model.spec.settling.cycles
    remedy = "Give fewer patterns, or fewer --cycles."
    width = patterns.inputs.shape[1] + patterns.targets.shape[1]
    count = len(patterns) * cycles * width
    limits.check(count, limits.PATTERN_VALUES, "values to present", "--then", remedy)

    inputs = np.repeat(patterns.inputs[:, None], cycles, axis=1)
    for later in procedure.later_inputs:
        inputs[:, later.cycle - 1 :] = later.values
    resets = np.zeros((len(patterns), cycles), dtype=bool)
    resets[:, 0] = patterns.resets if patterns.resets.any() else True
    steps = make_patterns(
        np.concatenate(inputs), np.repeat(patterns.targets, cycles, axis=0), resets.ravel()
    )
    if procedure.blanks:
        steps = with_blanks(model, steps, blanked_inputs(model, procedure.blanks))
    if rows is not None:
        rows = (rows[:, None] * cycles + np.arange(cycles)).ravel()
    return model.with_cycles(1), steps, rows


def with_cycles_joined(tested: Pass, cycles: int) -> Pass:
    """Undo `cycle_by_cycle`: make each run of so many patterns into the cycles of one."""

    def joined(values: Floats) -> Floats:
        return values.reshape(len(values), -1, cycles, *values.shape[3:])

    assert tested.settled_at is not None
    is_moving = np.isnan(joined(tested.settled_at))
    last_move = (is_moving * np.arange(1, cycles + 1)).max(axis=-1)
    return tested._replace(
        cycles={name: joined(acts) for name, acts in tested.cycles.items()},
        externals={name: joined(values) for name, values in tested.externals.items()},
        settled_at=np.where(last_move < cycles, last_move, np.nan),
        pss=None if tested.pss is None else joined(tested.pss)[..., -1],
    )
