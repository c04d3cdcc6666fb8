"""What the engine is given: a net, its settings and its patterns, all as numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.engine.equations.activations import ACTIVATIONS
from pdpsim.engine.equations.rules import RULES
from pdpsim.engine.planning.plan import CONTEXT, OUTPUT


class Units(NamedTuple):
    """A layer. Layer 0 is always the bias unit."""

    role: int
    size: int
    activation: str = "linear"
    temperature: float = 1.0
    source: int = 0  # context only: the number of the layer that it copies
    decay: float = 0.0
    start_act: float = 0.0
    low: float = 0.0  # the two values of a binary unit
    high: float = 1.0
    # In a net that settles:
    floor: float = -inf
    ceiling: float = inf
    rest: float = 0.0
    leak: float = 0.0
    external: str | None = None
    istr: float = 1.0  # if it splits its input, the strength of the positive weights alone
    gamma: float = 1.0
    estr: float = 1.0


@dataclass(frozen=True)
class Wiring:
    """Weights are numbered connection by connection, with a row per receiver."""

    layers: tuple[Units, ...]
    connections: tuple[tuple[int, int], ...]  # (sender, receiver), in the order of the receivers
    free: Flags  # by weight: it learns
    low: Floats
    high: Floats
    tied_to: Ints  # the first weight of its tied group, or itself
    mirror: Ints  # the same link in the other direction, if it is symmetric; or itself


@dataclass(frozen=True)
class Examples:
    inputs: Floats  # (pattern, input unit). Like the targets, it may be a OneHot
    targets: Floats  # (pattern, output unit); NaN is ignored
    resets: Flags  # by pattern: it begins a sequence
    frequencies: Floats | None  # by pattern; None if all count alike


@dataclass(frozen=True)
class Problem:
    wiring: Wiring
    settings: Mapping[str, Any]  # by training key
    examples: Examples
    held_out: Examples | None = None
    tolerance_scale: Floats | None = None  # by output unit: the tolerance is multiplied by it
    settling: Mapping[str, Any] | None = None  # by that section's keys, and `temperatures`
    shared_weights: Floats | None = None  # for tests of one net: its runs then hold no weights
    held_out_sets: tuple[tuple[int, int], ...] = ()  # if it has several: each one's size and series
    lesioned: bool = False  # each run has weights that are cut for good
    # What is wanted of the job, besides training:
    tracks_gcor: bool = False
    records: bool = False  # activations are wanted from a test
    wanted: Ints | None = None  # of these patterns alone, in rising order: see parts.py
    wanted_cycles: range | None = None  # and of these cycles, from 0, in place of the last
    traces: bool = False  # all the arithmetic of training is wanted, a pattern at a time
    noisy_tests: bool = False  # tests have the input noise that otherwise only training has

    @property
    def sets(self) -> list[Examples]:
        return [self.examples, self.held_out] if self.held_out else [self.examples]

    @property
    def batch(self) -> int:
        """The most patterns between updates."""
        update, count = self.settings["update"], len(self.examples.inputs)
        if update == "sequence":
            return int(self.sequence_lengths().max())
        return min(
            count, update if isinstance(update, int) else 1 if update == "pattern" else count
        )

    def resets_of(self, examples: Examples) -> Flags:
        """By pattern: does it begin a sequence? In settling, one that is in none stands alone."""
        resets = examples.resets.copy()
        if self.settling and not resets.any() and not self.has_context:
            resets[:] = True
        return resets

    def sequence_lengths(self) -> Ints:
        resets = self.resets_of(self.examples)
        return np.diff(np.flatnonzero(resets[1:]) + 1, prepend=0, append=len(resets))

    @property
    def has_context(self) -> bool:
        return any(units.role == CONTEXT for units in self.wiring.layers)

    @property
    def has_output(self) -> bool:
        return any(units.role == OUTPUT for units in self.wiring.layers)

    @property
    def associates(self) -> bool:
        rule = RULES[self.settings["rule"]]
        return not (self.has_output or rule.backpropagates)

    @property
    def at_random(self) -> bool:
        return self.settling is not None and self.settling["order"] == "random"

    @property
    def has_dynamics(self) -> bool:
        return any(ACTIVATIONS[units.activation].dynamics for units in self.wiring.layers)

    @property
    def carries_units(self) -> bool:
        """Do settling units go on from one pattern to the next?"""
        has_sequences = (each.resets.any() and not each.resets.all() for each in self.sets)
        return bool(self.settling) and any(has_sequences)

    @property
    def is_unrolled(self) -> bool:
        """Does error go back through the steps of a trial, so that all of them must be kept?"""
        through_cycles = bool(self.settling) and RULES[self.settings["rule"]].backpropagates
        through_cycles &= self.has_output and not (self.at_random or self.has_dynamics)
        return through_cycles or self.settings["through_time"]

    @property
    def span(self) -> int:
        """The most patterns in one trial of learning."""
        is_joined = self.carries_units if self.settling else True
        return (
            min(self.batch, int(self.sequence_lengths().max()))
            if self.is_unrolled and is_joined
            else 1
        )
