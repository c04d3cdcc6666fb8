"""What the engine is given: a net, a way of training it, and patterns, all as numbers."""

from dataclasses import dataclass
from typing import NamedTuple

from pdpsim.engine.packs import Flags, Floats, Ints


class Units(NamedTuple):
    """A layer. Layer 0 is always the bias unit."""

    role: int
    size: int
    activation: int = 0
    temperature: float = 1.0
    source: int = 0  # context only: the number of the layer that it copies
    decay: float = 0.0
    start_act: float = 0.0
    off: float = 0.0  # threshold units only: their two values
    on: float = 1.0


@dataclass(frozen=True)
class Wiring:
    """Weights are numbered connection by connection, with a row per receiver."""

    layers: tuple[Units, ...]
    connections: tuple[tuple[int, int], ...]  # (sender, receiver), in the order of the receivers
    free: Flags  # by weight: it learns
    low: Floats
    high: Floats
    tied_to: Ints  # the first weight of its tied group, or itself


class Method(NamedTuple):
    """The settings that all runs of one job share."""

    rule: str
    batch: int  # patterns between updates
    order: str
    precision: str
    cross_entropy: bool = False
    slope_offset: float = 0.0
    noisy: bool = False
    decays: bool = False
    has_tolerance: bool = False
    tracks_gcor: bool = False
    keeps_best: bool = False
    taped: bool = False  # values are recorded as patterns are presented
    stepwise: bool = False  # every presentation is to be seen whole, so take no short cut


@dataclass(frozen=True)
class Examples:
    inputs: Floats  # (pattern, input unit)
    targets: Floats  # (pattern, output unit); NaN is ignored
    resets: Flags  # by pattern: it begins a sequence
    frequencies: Floats | None  # by pattern; None if all count alike


@dataclass(frozen=True)
class Problem:
    wiring: Wiring
    method: Method
    examples: Examples
    held_out: Examples | None = None
    leeway: Floats | None = None  # by output unit: the tolerance is multiplied by it

    @property
    def sets(self) -> list[Examples]:
        return [self.examples, self.held_out] if self.held_out else [self.examples]
