"""What the engine is given: a net, its settings and its patterns, all as numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from pdpsim.array_types import Flags, Floats, Ints


class Units(NamedTuple):
    """A layer. Layer 0 is always the bias unit."""

    role: int
    size: int
    activation: str = "linear"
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


@dataclass(frozen=True)
class Examples:
    inputs: Floats  # (pattern, input unit)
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
    # What is wanted of the job, besides training:
    tracks_gcor: bool = False
    records: bool = False  # activations are wanted from a test
    traces: bool = False  # all the arithmetic of training is wanted, so no short cut is taken
    noisy_tests: bool = False  # tests have the input noise that otherwise only training has

    @property
    def sets(self) -> list[Examples]:
        return [self.examples, self.held_out] if self.held_out else [self.examples]

    @property
    def batch(self) -> int:
        """Patterns between updates."""
        update, count = self.settings["update"], len(self.examples.inputs)
        return min(
            count, update if isinstance(update, int) else 1 if update == "pattern" else count
        )
