"""Every key of a spec, with how it is read and what it means.

Plain dataclasses, since importing a validation library takes longer than training XOR does.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.array_types import Flags, Floats
from pdpsim.engine import (
    ACTIVATIONS,
    CONTEXT,
    HIDDEN,
    INPUT,
    OPTIMIZERS,
    ORDERS,
    OUTPUT,
    RULES,
    THRESHOLD_AT_TIE,
    Activation,
)
from pdpsim.spec import values as v

TOP_KEYS = (
    "description",
    "layers",
    "connections",
    "patterns",
    "test_patterns",
    "columns",
    "plan",
    "settling",
    "training",
    "phases",
    "sweep",
)
USUAL_ALPHA = 0.1
COLDEST = 1e-20  # stands in for a temperature of 0
UNIT_TYPES = [name for name in ACTIVATIONS if name != THRESHOLD_AT_TIE]

start_values, flags, labels = (
    v.array_of(v.start_value),
    v.array_of(v.flag, bool),
    v.array_of(v.label, object),
)


def key(read: Callable[[Any], Any], default: Any = None, about: str = "") -> Any:
    return field(default=default, metadata={"read": read, "about": about})


def learning_key(read: Callable[[Any], Any], default: Any, about: str) -> Any:
    """One that says nothing of a net as it stands, but only of how it would go on learning."""
    return field(default=default, metadata={"read": read, "about": about, "learning": True})


@dataclass(frozen=True, eq=False)
class LayerSpec:
    name: str
    role: int = HIDDEN
    size: int = key(v.size, 0)
    units: tuple[str, ...] = key(v.names, ())
    shape: tuple[int, int] | None = key(v.shape)
    activation: str = key(v.one_of(UNIT_TYPES, sigmoid="logistic"), "linear")
    temperature: float = key(v.between(0, without=0), 1.0)
    bias: bool | Floats = key(v.bias, False)
    threshold: bool | Floats | None = key(v.bias)
    frozen_bias: Flags | None = key(flags)
    bias_limits: tuple[Floats, Floats] | None = key(v.bounds)
    bias_tied: Any = key(labels)
    fires_at_tie: bool = key(v.flag, False)
    range: tuple[float, float] | None = key(v.two_values)
    rest: float | None = key(v.number)
    leak: float | None = key(v.between(0))
    external: str | None = key(v.one_of(("add", "clamp", "start")))
    output: bool | None = key(v.flag)
    copy: str | None = key(v.text)
    decay: float = key(v.number, 0.0)
    start: float = key(v.number, 0.5)

    @property
    def has_bias(self) -> bool:
        return (self.bias if self.threshold is None else self.threshold) is not False

    @property
    def kind(self) -> Activation:
        return ACTIVATIONS[self.activation]

    @property
    def resting_act(self) -> float:
        """Where its units start, in a net that settles."""
        if self.rest is None and self.kind.dynamics:
            return self.kind.dynamics.rest
        if self.rest is not None or self.kind.is_step or self.kind.fires:
            return self.rest or 0.0
        return 1 / self.size if self.kind.is_normalised else float(self.kind.function(0.0))

    @property
    def leak_in_use(self) -> float:
        return (
            self.kind.dynamics.leak
            if self.kind.dynamics and self.leak is None
            else self.leak or 0.0
        )

    @property
    def splits(self) -> bool:
        return bool(self.kind.dynamics and self.kind.dynamics.splits)

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and the most that its units give."""
        return self.range or (self.kind.low, self.kind.high)

    def can_have(self, name: str) -> bool:
        kind, is_computed = self.kind, self.role in (HIDDEN, OUTPUT)
        return {
            "size": self.role == HIDDEN,
            "leak": kind.dynamics is not None,
            "range": bool(kind.dynamics or kind.is_step or kind.fires),
            "temperature": is_computed and not kind.dynamics,
            "fires_at_tie": kind.is_step,
            "external": self.external is not None,
            **dict.fromkeys(("copy", "decay", "start"), self.role == CONTEXT),
        }.get(name, is_computed)

    def is_on(self, acts: Floats) -> Flags:
        """Past the middle of its range; or above 0, if that has no middle."""
        middle = sum(self.bounds) / 2
        return acts > (middle if np.isfinite(middle) else 0)


def by_layer(layers: list[LayerSpec], values: Floats) -> dict[str, Floats]:
    """The last axis has these layers' units, one layer after another."""
    parts = np.split(values, np.cumsum([layer.size for layer in layers], dtype=int), axis=-1)
    return {layer.name: part for layer, part in zip(layers, parts, strict=False)}


@dataclass(frozen=True, eq=False)
class ConnectionSpec:
    from_: str = key(v.text, "")
    to: str = key(v.text, "")
    weights: Floats | None = key(start_values)
    frozen: Flags | None = key(flags)
    links: str | Flags | None = key(v.links)
    limits: tuple[Floats, Floats] | None = key(v.bounds)
    tied: Any = key(labels)
    symmetric: bool = key(v.flag, False)

    @property
    def name(self) -> str:
        return f"{self.from_}->{self.to}"

    @property
    def pathways(self) -> list[tuple[str, str]]:
        """(sender, receiver), for each way that it acts."""
        ways = [(self.from_, self.to), *[(self.to, self.from_)] * self.symmetric]
        return list(dict.fromkeys(ways))


@dataclass(frozen=True)
class Training:
    """Each is an option too. The rule and the optimizer give some of them other defaults."""

    rule: str = key(
        v.one_of(RULES, lms="delta", hebbian="hebb", backpropagation="backprop"),
        "backprop",
        f"{', '.join(RULES)}.",
    )
    optimizer: str = learning_key(
        v.one_of(OPTIMIZERS, dbd="delta-bar-delta"), "momentum", f"{', '.join(OPTIMIZERS)}."
    )
    update: str | int = learning_key(
        v.update, "pattern", "Change weights by pattern, sequence or epoch, or every N."
    )
    order: str = learning_key(v.one_of(ORDERS), "sequential", f"{', '.join(ORDERS)}.")
    lrate: float | None = learning_key(v.between(0), None, "Learning rate.")
    momentum: float = learning_key(
        v.between(0, 1, without=1), 0.0, "Share of the last change to repeat."
    )
    epochs: int = learning_key(v.whole(0), 0, "Most epochs to run.")
    ecrit: float = key(v.between(0), 0.04, "Stop when tss is below this; 0 never stops.")
    tolerance: float | None = key(
        v.off_or(v.between(0)), None, "Stop instead when every output is this near its target."
    )
    seed: int = key(v.whole(0), 1, "Fixes the start weights, the order and the noise.")
    init_range: float = key(v.between(0, 1e30), 0.0, "Random weights start within +- this.")
    loss: str = key(v.one_of(("squared", "cross-entropy")), "squared", "squared, cross-entropy.")
    tmax: float = key(
        v.off_or(v.between(0.5, 1, without=0.5)), 1.0, "Targets 1 and 0 become tmax and 1 - tmax."
    )
    noise: float = learning_key(
        v.off_or(v.between(0)), 0.0, "Standard deviation of noise on the inputs."
    )
    flip: float = learning_key(v.off_or(v.chance), 0.0, "Chance that an input is negated.")
    weight_decay: float = learning_key(
        v.off_or(v.between(0)), 0.0, "Pull of each weight towards 0."
    )
    slope_offset: float = learning_key(
        v.off_or(v.between(0)), 0.0, "Added to every slope, in backprop."
    )
    through_time: bool = learning_key(v.flag, False, "Send error back through context layers.")
    max_gradient: float | None = learning_key(
        v.off_or(v.between(0, without=0)), None, "Shorten each gradient to this length."
    )
    rate_increment: float | None = learning_key(
        v.between(0), None, "For delta-bar-delta: what a weight's rate gains."
    )
    rate_decrement: float | None = learning_key(
        v.between(0, 1), None, "For delta-bar-delta: what it is multiplied by."
    )
    zero_error_radius: float = learning_key(
        v.off_or(v.between(0)), 0.0, "An output this near its target has no error."
    )
    target_radius: float = learning_key(
        v.off_or(v.between(0)), 0.0, "Shrink each error by this much."
    )
    use_frequencies: bool | str = learning_key(
        v.flag_or("sampled"), True, "Let frequencies count: true, false, or only if sampled."
    )
    precision: str = key(v.one_of(("float64", "float32")), "float64", "float64, float32.")
    scale: str = key(v.scale, "auto", "Scale the inputs: auto, none, standard, range.")
    holdout: float = key(v.off_or(v.share), 0.0, "Share of the patterns to hold out, such as 0.3.")
    holdout_seed: int = key(v.whole(0), 1, "Fixes which patterns are held out.")
    keep: str = learning_key(
        v.one_of(("last", "best")), "last", "End with the last weights, or the best on held-out."
    )

    @property
    def heeds_frequencies(self) -> bool:
        return self.use_frequencies in (True, self.order)

    def batch(self, patterns: int, sequences: int = 1) -> int:
        """Presentations between updates; by sequence, their mean."""
        sizes = {"pattern": 1, "sequence": round(patterns / max(1, sequences)), "epoch": patterns}
        return min(patterns, self.update if isinstance(self.update, int) else sizes[self.update])


class Strengths(NamedTuple):
    """Of what a layer hears through positive and through negative weights, and from outside."""

    positive: float
    negative: float
    external: float


@dataclass(frozen=True)
class Settling:
    """Each is an option too."""

    cycles: int = key(v.whole(1), 0, "Cycles of settling for each pattern.")
    order: str = key(
        v.one_of(("together", "layers", "random")),
        "together",
        "How units take turns: together, layers, random.",
    )
    updates: int | None = key(v.whole(1), None, "Of single units, in a cycle in random order.")
    dt: float = key(
        v.between(0, 1, without=0), 1.0, "Share of the way that a unit goes in a cycle."
    )
    integrate: str = key(v.one_of(("net", "act")), "net", "What goes that way: net, act.")
    istr: float | None = key(v.number, None, "Strength of input from other units.")
    estr: float | None = key(v.number, None, "Strength of external input.")
    alpha: float | None = key(v.between(0), None, "For iac units: strength of positive weights.")
    gamma: float | None = key(v.between(0), None, "For iac units: strength of negative weights.")
    anneal: dict[int, float] | None = key(v.schedule, None, "Temperatures by cycle: 0:2,20:0.5.")
    primed: bool = key(v.flag, False, "Start from an ordinary pass with every input 0.")
    scored_cycles: int = key(v.whole(1), 1, "The last so many cycles have targets.")
    settled_within: float = key(
        v.between(0), 0.001, "A unit is still if a cycle moves it no more than this times dt."
    )

    def strengths(self, layer: LayerSpec) -> Strengths:
        """Those that are not given depend on the kind of unit."""
        usual = layer.kind.dynamics
        istr, estr = (usual.istr, usual.estr) if usual else (1.0, 1.0)
        given = (self.alpha, self.gamma) if layer.splits else (self.istr, self.istr)
        usual_strength = USUAL_ALPHA if layer.splits else istr
        positive, negative = (usual_strength if each is None else each for each in given)
        return Strengths(positive, negative, estr if self.estr is None else self.estr)

    @property
    def temperatures(self) -> list[float]:
        """By cycle from 1, as far as they change."""
        if not self.anneal:
            return []
        cycles = np.arange(1, max(1, *self.anneal) + 1)
        return (
            np.interp(cycles, list(self.anneal), list(self.anneal.values())).clip(COLDEST).tolist()
        )


@dataclass(frozen=True)
class Columns:
    """What the spec says of a table's columns. Each is a heading, a number from 1, or a range."""

    inputs: tuple[str, ...] = key(v.texts, ())
    targets: tuple[str, ...] = key(v.texts, ())
    name: tuple[str, ...] = key(v.texts, ())
    ignore: tuple[str, ...] = key(v.texts, ())
    sequence: tuple[str, ...] = key(v.texts, ())
    frequency: tuple[str, ...] = key(v.texts, ())
    classes: tuple[str, ...] = key(v.texts, ())
    header: bool | None = key(v.flag)
    missing: str = key(v.one_of(("error", "drop", "mean")), "error")
    where: str = field(default="columns", compare=False)


@dataclass(frozen=True, eq=False)
class Spec:
    description: str
    layers: dict[str, LayerSpec]
    connections: tuple[ConnectionSpec, ...]
    settling: Settling | None
    training: Training
    columns: Columns
    said: frozenset[str]  # the training keys that the user gave, and such as `output.activation`

    @property
    def has_memory(self) -> bool:
        """Can what a pattern gives depend on the patterns before it?"""
        return self.settling is not None or bool(self.having(CONTEXT))

    @property
    def has_external(self) -> bool:
        return any(layer.external for layer in self.layers.values())

    @property
    def has_stochastic_units(self) -> bool:
        return any(layer.kind.fires for layer in self.layers.values())

    @property
    def associates(self) -> bool:
        """Is it an auto-associator, whose targets are its own inputs?"""
        return not (self.having(OUTPUT) or RULES[self.training.rule].backpropagates)

    @property
    def competes(self) -> bool:
        return RULES[self.training.rule].competes

    @property
    def is_unsupervised(self) -> bool:
        """Then it has an error, though its patterns have no targets."""
        return self.associates or self.competes

    def side(self, role: int) -> list[LayerSpec]:
        """The layers that take the inputs, or that give the answers. External ones may do both."""
        counts_external = role == INPUT or (role == OUTPUT and self.associates)
        layers = self.layers.values()
        return [u for u in layers if u.role == role or (counts_external and u.external)]

    def having(self, *roles: int) -> list[LayerSpec]:
        return [layer for layer in self.layers.values() if layer.role in roles]


def keys_of(section: type) -> dict[str, Any]:
    """The fields that a user may write, under the names that they write."""
    return {each.name.rstrip("_"): each for each in fields(section) if each.metadata}


TRAINING_KEYS = keys_of(Training)
# As options, they go by their own names; but `order` is the patterns'.
SETTLING_KEYS = {
    name.replace("order", "unit_order"): each for name, each in keys_of(Settling).items()
}
LEARNING_KEYS = {name for name, each in TRAINING_KEYS.items() if "learning" in each.metadata}
