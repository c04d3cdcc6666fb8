"""The keys of a layer, of its response, and of a connection."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pdpsim.base.array_types import Flags, Floats
from pdpsim.engine import (
    ACTIVATIONS,
    CONTEXT,
    HIDDEN,
    INPUT,
    OUTPUT,
    THRESHOLD_AT_TIE,
    Activation,
)
from pdpsim.spec import values as v
from pdpsim.spec.schema.keys import key

MOST_ACTIVE = "most-active"
UNITS_ON = "units-on"
NEAREST = "nearest"
UNIT_TYPES = [name for name in ACTIVATIONS if name != THRESHOLD_AT_TIE]

start_values = v.array_of(v.start_value)
flags = v.array_of(v.flag, bool)
labels = v.array_of(v.label, object)


@dataclass(frozen=True)
class Response:
    """How a layer's activations are read as an answer. Its fields are the keys of a `response`."""

    rule: str | None = key(v.one_of((MOST_ACTIVE, UNITS_ON, NEAREST)))
    reaches: float | None = key(v.number)
    still: float | None = key(v.between(0, without=0))
    rate: float = key(v.between(0, 1, without=0), 1.0)
    scale: float | None = key(v.off_or(v.number))

    @property
    def is_timed(self) -> bool:
        """True if the layer responds in a cycle of its own, which gives a reaction time."""
        return self.reaches is not None or self.still is not None


def response_mapping(value: Any) -> dict[str, Any]:
    """Write a response in full: a word alone is short for `{rule: WORD}`."""
    return value if isinstance(value, dict) else {"rule": value}


@dataclass(frozen=True, eq=False)
class LayerSpec:
    """One layer. Its fields after `role` are the keys of a layer in a spec."""

    name: str
    role: int = HIDDEN
    size: int = key(v.size, 0)
    units: tuple[str, ...] = key(v.names, ())
    shape: tuple[int, int] | None = key(v.shape)
    positions: Floats | None = key(v.positions)
    codes: dict[str, Floats] | None = key(v.codes)
    activation: str = key(v.one_of(UNIT_TYPES, sigmoid="logistic"), "linear")
    temperature: float = key(v.between(0, without=0), 1.0)
    noise: float = key(v.off_or(v.between(0)), 0.0)
    bias: bool | Floats = key(v.bias, False)
    threshold: bool | Floats | None = key(v.bias)
    frozen_bias: Flags | None = key(flags)
    bias_limits: tuple[Floats, Floats] | None = key(v.bounds)
    bias_tied: Any = key(labels)
    winners: int = key(v.whole(1), 1)
    fires_at_tie: bool = key(v.flag, False)
    range: tuple[float, float] | None = key(v.two_values)
    rest: Floats | None = key(v.array_of(v.number))
    leak: float | None = key(v.between(0))
    dt: float | None = key(v.step_size)
    integrate: str | None = key(v.integrated)
    external: str | None = key(v.one_of(("add", "clamp", "hold", "start")))
    output: bool | None = key(v.flag)
    copy: str | None = key(v.text)
    decay: float = key(v.number, 0.0)
    start: float = key(v.number, 0.5)
    response: Response = key(response_mapping, Response())

    @property
    def has_bias(self) -> bool:
        return (self.bias if self.threshold is None else self.threshold) is not False

    @property
    def takes_input(self) -> bool:
        """True if it has columns among a pattern's inputs."""
        return self.role == INPUT or self.external is not None

    @property
    def kind(self) -> Activation:
        """The row of ACTIVATIONS for its kind of unit."""
        return ACTIVATIONS[self.activation]

    @property
    def resting_act(self) -> float | Floats:
        """The activation that its units start from in settling: one for all, or one for each."""
        if self.rest is not None:
            rest = np.ravel(self.rest) if np.ndim(self.rest) else self.rest  # it may be a grid
            return rest + 0.0  # adding 0 turns -0 into 0
        if self.kind.dynamics:
            return self.kind.dynamics.rest
        if self.kind.is_step or self.kind.fires:
            return 0.0
        if self.kind.is_normalised:
            return 1 / self.size
        return float(self.kind.function(0.0))

    @property
    def leak_in_use(self) -> float:
        """The `leak` that was given, or else the usual one for its kind of unit."""
        if self.leak is None and self.kind.dynamics:
            return self.kind.dynamics.leak
        return self.leak or 0.0

    @property
    def splits(self) -> bool:
        """True if its units take excitation and inhibition apart, as iac units do."""
        return bool(self.kind.dynamics and self.kind.dynamics.splits)

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and the most activation that its units can have."""
        return self.range or (self.kind.low, self.kind.high)

    @property
    def grid(self) -> tuple[int, int]:
        """The rows and the columns in which its units lie. With no `shape`, they form a chain."""
        return self.shape or (1, self.size)

    def can_have(self, key: str) -> bool:
        """True if a key means something for this layer, so that `layers.*.KEY` should set it."""
        kind = self.kind
        is_computed = self.role in (HIDDEN, OUTPUT)
        if key in ("copy", "decay", "start"):
            return self.role == CONTEXT
        answers = {
            "size": self.role == HIDDEN,
            "leak": kind.dynamics is not None,
            "integrate": is_computed and not kind.dynamics,
            "range": bool(kind.dynamics or kind.is_step or kind.fires),
            "temperature": is_computed and not kind.dynamics,
            "fires_at_tie": kind.is_step,
            "winners": kind.wins,
            "external": self.external is not None,
            "codes": self.takes_input,
        }
        return answers.get(key, is_computed)

    @property
    def has_response(self) -> bool:
        """True if the spec says anything of how this layer responds."""
        return self.response != Response()

    @property
    def mid_range(self) -> float:
        """The middle of its units' range, or 0 if the range has no end."""
        middle = sum(self.bounds) / 2
        return middle if np.isfinite(middle) else 0.0

    def is_on(self, acts: Floats) -> Flags:
        """Return which activations are past the middle of the range."""
        return acts > self.mid_range


def by_layer(layers: list[LayerSpec], values: Floats) -> dict[str, Floats]:
    """Split an array by layer name. Its last axis has these layers' units, in order."""
    parts = {}
    first = 0
    for layer in layers:
        parts[layer.name] = values[..., first : first + layer.size]
        first += layer.size
    return parts


@dataclass(frozen=True, eq=False)
class ConnectionSpec:
    """One connection. Its fields are the keys of a connection in a spec."""

    from_: str = key(v.text, "")
    to: str = key(v.text, "")
    weights: Floats | None = key(start_values)
    frozen: Flags | None = key(flags)
    links: str | float | Flags | None = key(v.links)
    limits: tuple[Floats, Floats] | None = key(v.bounds)
    tied: Any = key(labels)
    symmetric: bool = key(v.flag, False)
    lrate_factor: float = key(v.between(0), 1.0)
    init_range: float | None = key(v.init_range)

    @property
    def name(self) -> str:
        return f"{self.from_}->{self.to}"

    @property
    def share(self) -> float | None:
        """The share of its links that exist, if those are drawn from the seed."""
        return self.links if isinstance(self.links, float) else None

    @property
    def pathways(self) -> list[tuple[str, str]]:
        """The (sender, receiver) of each way that it acts. A symmetric one may act both ways."""
        if self.symmetric and self.from_ != self.to:
            return [(self.from_, self.to), (self.to, self.from_)]
        return [(self.from_, self.to)]
