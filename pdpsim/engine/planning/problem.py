"""What the engine is given: a net, its settings and its patterns, all as numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.array_types import Flags, Floats, Ints
from pdpsim.engine.equations.activation_functions import ACTIVATIONS
from pdpsim.engine.equations.rules import RULES
from pdpsim.engine.planning.plan import CONTEXT, OUTPUT


class Units(NamedTuple):
    """A layer, as the engine is given it. Layer 0 is always the bias unit."""

    role: int
    size: int
    activation: str = "linear"
    temperature: float = 1.0
    noise: float = 0.0  # the standard deviation of Gaussian noise on its net input
    winners: int = 1  # of winner units, how many are on
    grid_columns: int = 1  # in a map, the units lie in rows of this length
    source: int = 0  # context only: the number of the layer that it copies
    decay: float = 0.0  # context only: the share of its own last activation that it keeps
    start_act: float = 0.0  # context only: its activation where a sequence begins
    low: float = 0.0  # the two values of a binary unit
    high: float = 1.0
    # The rest are for a net that settles.
    floor: float = -inf  # the bounds of the activation
    ceiling: float = inf
    rests: tuple[float, ...] = ()  # by unit: the activation that it starts from, and decays towards
    leak: float = 0.0  # the rate of that decay
    dt: float = 1.0  # the share of the way that a unit goes in a cycle
    integrate: str = "net"  # what goes that way: net or act
    external: str | None = None  # what it does with external input: one of EXTERNALS
    istr: float = 1.0  # the strength of input from other units; if it splits, of excitation alone
    gamma: float = 1.0  # if it splits its input, the strength of the inhibition
    estr: float = 1.0  # the strength of external input


class Constraints(NamedTuple):
    """What the constraints on a connection's weights come to, for the connection as a whole."""

    learns: bool  # some of its weights do
    masked: bool  # it learns, but some of its weights are frozen, or do not exist
    limited: bool  # it learns, and some of its weights are kept within limits


@dataclass(frozen=True, eq=False, repr=False)
class Wiring:
    """A net's layers and connections, and the constraints on each weight.

    Weights are numbered connection by connection, with a row per receiver. Facts that need a pass
    over all the weights are cached, as that may take longer than a short job does.
    """

    layers: tuple[Units, ...]
    connections: tuple[tuple[int, int], ...]  # (sender, receiver), in the order of the receivers
    lrate_factors: tuple[float, ...]  # by connection: what its weights' lrate is multiplied by
    has_drawn_links: tuple[bool, ...]  # by connection: each run has its own part of `free`
    free: Flags  # by weight: it learns
    low: Floats  # by weight: its limits
    high: Floats
    tied_to: Ints  # the first weight of its tied group, or itself
    mirror: Ints  # the same link in the other direction, if it is symmetric; or itself

    @cached_property
    def constraints(self) -> list[Constraints]:
        """The constraints of each connection."""
        found = []
        end = 0
        for index, (sender, receiver) in enumerate(self.connections):
            span = slice(end, end + self.layers[sender].size * self.layers[receiver].size)
            learns = bool(self.free[span].any())
            has_gaps = self.has_drawn_links[index] or not self.free[span].all()
            has_limits = bool(
                np.isfinite(self.low[span]).any() | np.isfinite(self.high[span]).any()
            )
            found.append(Constraints(learns, learns and has_gaps, learns and has_limits))
            end = span.stop
        return found

    @cached_property
    def has_ties(self) -> bool:
        """True if any weight is tied to another, as the two of a symmetric pair are."""
        return bool((self.tied_to != np.arange(len(self.tied_to))).any())


@dataclass(frozen=True, eq=False, repr=False)
class Examples:
    """A set of patterns, as numbers. The inputs and the targets may each be a OneHot."""

    inputs: Floats  # (pattern, input unit). It is NaN for a free unit of a layer that holds
    targets: Floats  # (pattern, output unit); NaN is ignored
    resets: Flags  # by pattern: it begins a sequence
    frequencies: Floats | None  # by pattern; None if all count alike


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    """A net, its settings and its patterns, and what is wanted of the job that runs them."""

    wiring: Wiring
    settings: Mapping[str, Any]  # by training key
    examples: Examples
    associates: bool  # it is an auto-associator, whose targets are its own inputs
    draws_random_numbers: bool  # for the order of the patterns, for noise, or for the units
    held_out: Examples | None = None
    tolerance_scale: Floats | None = None  # by output unit: the tolerance is multiplied by it
    settling: Mapping[str, Any] | None = None  # the spec's settling keys, and `temperatures`
    widths: Floats | None = None  # of a map's neighbourhood, by epoch; the last one holds
    shared_weights: Floats | None = None  # for tests of one net: its runs then hold no weights
    held_out_sets: tuple[tuple[int, int], ...] = ()  # if there are several: (size, series) of each
    lesioned: bool = False  # each run has weights that are cut for good
    # What is wanted of the job, besides training:
    tracks_gcor: bool = False
    records: bool = False  # activations are wanted from a test
    wanted: Ints | None = None  # record only these patterns, given in rising order: see parts.py
    wanted_cycles: range | None = None  # record these cycles, from 0, in place of the last
    traces: bool = False  # all the arithmetic of training is wanted, a pattern at a time
    noisy_tests: bool = False  # tests have the noise that otherwise only training has

    @property
    def sets(self) -> list[Examples]:
        """The patterns to train on, and then those that are held out, if there are any."""
        return [self.examples, self.held_out] if self.held_out else [self.examples]

    @property
    def batch(self) -> int:
        """The most patterns between updates."""
        update = self.settings["update"]
        count = len(self.examples.inputs)
        if update == "sequence":
            return int(self.sequence_lengths().max())
        if update == "pattern":
            return min(count, 1)
        if isinstance(update, int):
            return min(count, update)
        return count

    def resets_of(self, examples: Examples) -> Flags:
        """Return a flag for each pattern that begins a sequence.

        If a settling net has no context and its patterns have no sequences, each pattern is one.
        """
        resets = examples.resets.copy()
        if self.settling and not resets.any() and not self.has_context:
            resets[:] = True
        return resets

    def sequence_lengths(self) -> Ints:
        resets = self.resets_of(self.examples)
        later_starts = np.flatnonzero(resets[1:]) + 1
        return np.diff(later_starts, prepend=0, append=len(resets))

    @property
    def has_context(self) -> bool:
        return any(units.role == CONTEXT for units in self.wiring.layers)

    @property
    def has_output(self) -> bool:
        return any(units.role == OUTPUT for units in self.wiring.layers)

    @property
    def in_random_order(self) -> bool:
        """True if the net settles by updating single units, in random order."""
        return self.settling is not None and self.settling["order"] == "random"

    @property
    def has_dynamics(self) -> bool:
        """True if some units build on their last activation."""
        return any(ACTIVATIONS[units.activation].dynamics for units in self.wiring.layers)

    def holds(self, units: Units) -> bool:
        """True if some of a layer's units may be held at a value."""
        is_held_at_targets = units.role == OUTPUT and RULES[self.settings["rule"]].contrasts
        return is_held_at_targets or units.external in ("clamp", "hold")

    @property
    def has_start_frames(self) -> bool:
        """True if holding a unit would overwrite an activation that error goes back through."""
        return self.is_unrolled and any(map(self.holds, self.wiring.layers))

    @property
    def carries_units(self) -> bool:
        """True if settling units go on from where the pattern before left them."""
        has_sequences = (each.resets.any() and not each.resets.all() for each in self.sets)
        return bool(self.settling) and any(has_sequences)

    @property
    def is_unrolled(self) -> bool:
        """True if error goes back through the steps of a trial, so that all must be kept."""
        if self.settings["through_time"]:
            return True
        if not self.settling or self.in_random_order or self.has_dynamics:
            return False
        return self.has_output and RULES[self.settings["rule"]].backpropagates

    @property
    def span(self) -> int:
        """The most patterns in one trial of learning."""
        patterns_stand_alone = self.settling and not self.carries_units
        if patterns_stand_alone or not self.is_unrolled:
            return 1
        return min(self.batch, int(self.sequence_lengths().max()))
