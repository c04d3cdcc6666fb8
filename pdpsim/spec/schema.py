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
    "conditions",
    "tests",
    "sweep",
)
USUAL_ALPHA = 0.1  # the default of both alpha and gamma
COLDEST = 1e-20  # stands in for a temperature of 0
MOST_ACTIVE = "most-active"
UNITS_ON = "units-on"
NEAREST = "nearest"
UNIT_TYPES = [name for name in ACTIVATIONS if name != THRESHOLD_AT_TIE]

start_values = v.array_of(v.start_value)
flags = v.array_of(v.flag, bool)
labels = v.array_of(v.label, object)


def key(read: Callable[[Any], Any], default: Any = None, about: str = "") -> Any:
    """Declare a key of a section: its reader, its default, and its line in `--help`."""
    return field(default=default, metadata={"read": read, "about": about})


def learning_key(read: Callable[[Any], Any], default: Any, about: str) -> Any:
    """Declare a training key that affects only further learning, and so no test of a net."""
    return field(default=default, metadata={"read": read, "about": about, "learning": True})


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
    response: Response = key(response_mapping, Response())

    @property
    def has_bias(self) -> bool:
        return (self.bias if self.threshold is None else self.threshold) is not False

    @property
    def kind(self) -> Activation:
        """The row of ACTIVATIONS for its kind of unit."""
        return ACTIVATIONS[self.activation]

    @property
    def resting_act(self) -> float:
        """The activation that its units start from, in a net that settles."""
        if self.rest is not None:
            return self.rest + 0.0  # adding 0 turns -0 into 0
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

    def can_have(self, key: str) -> bool:
        """True if a key means something for this layer, so that `layers.*.KEY` should set it."""
        kind = self.kind
        is_computed = self.role in (HIDDEN, OUTPUT)
        if key in ("copy", "decay", "start"):
            return self.role == CONTEXT
        answers = {
            "size": self.role == HIDDEN,
            "leak": kind.dynamics is not None,
            "range": bool(kind.dynamics or kind.is_step or kind.fires),
            "temperature": is_computed and not kind.dynamics,
            "fires_at_tie": kind.is_step,
            "external": self.external is not None,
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
    parts = np.split(values, np.cumsum([layer.size for layer in layers], dtype=int), axis=-1)
    return {layer.name: part for layer, part in zip(layers, parts, strict=False)}


@dataclass(frozen=True, eq=False)
class ConnectionSpec:
    """One connection. Its fields are the keys of a connection in a spec."""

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
        """The (sender, receiver) of each way that it acts. A symmetric one may act both ways."""
        if self.symmetric and self.from_ != self.to:
            return [(self.from_, self.to), (self.to, self.from_)]
        return [(self.from_, self.to)]


class Fold(NamedTuple):
    """One of the equal parts into which patterns are dealt. A spec's `holdout` has it as text."""

    number: int  # from 1
    total: int

    def __str__(self) -> str:
        return f"fold {self.number} of {self.total}"


def read_fold(text: str) -> Fold:
    """Read text such as `fold 2 of 5`."""
    match text.lower().split():
        case ["fold", number, "of", total] if number.isdecimal() and total.isdecimal():
            fold = Fold(int(number), int(total))
            if fold.total >= 2 and 1 <= fold.number <= fold.total:
                return fold
    raise ValueError(
        f"must name one of two or more folds, such as 'fold 2 of 5', not {v.shown(text)}"
    )


def share_or_fold(value: Any) -> float | str:
    """Read what is held out: a share of the patterns, or a fold."""
    if isinstance(value, str) and ("fold" in value.lower() or " of " in value):
        return str(read_fold(value))
    return v.share(value)


@dataclass(frozen=True)
class Training:
    """The keys of the training section. Each is an option too.

    The rule and the optimizer give some of them other defaults than these.
    """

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
    # `auto` is replaced by a number once the patterns are known.
    weight_decay: float = learning_key(
        v.auto_or(v.off_or(v.between(0))), 0.0, "Pull of each weight towards 0, or auto."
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
    holdout: float | str = key(
        v.off_or(share_or_fold), 0.0, "Share of the patterns to hold out: 0.3, or 'fold 2 of 5'."
    )
    holdout_seed: int = key(v.whole(0), 1, "Fixes which patterns are held out.")
    keep: str = learning_key(
        v.one_of(("last", "best")), "last", "End with the last weights, or the best on held-out."
    )

    @property
    def heeds_frequencies(self) -> bool:
        """True if the patterns' frequencies count. With `sampled`, they do only in that order."""
        return self.use_frequencies in (True, self.order)

    @property
    def has_own_criterion(self) -> bool:
        """True if training is to stop at a `tolerance`, or at an `ecrit` that is not the usual."""
        return self.tolerance is not None or self.ecrit not in (0, Training.ecrit)

    def batch(self, patterns: int, sequences: int = 1) -> int:
        """Return how many patterns come between two updates. By sequence, that is a mean."""
        if isinstance(self.update, int):
            return min(patterns, self.update)
        if self.update == "sequence":
            return round(patterns / max(1, sequences))
        if self.update == "epoch":
            return patterns
        return min(patterns, 1)

    def updates(self, patterns: int, sequences: int = 1) -> float:
        """Return how many updates an epoch has. One for a short last batch counts as a fraction."""
        return patterns / self.batch(patterns, sequences)


class Strengths(NamedTuple):
    """What a settling layer's inputs are multiplied by."""

    positive: float  # for input through positive weights
    negative: float
    external: float


@dataclass(frozen=True)
class Settling:
    """The keys of the settling section. Each is an option too."""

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
        """Return a layer's strengths. Those that were not given depend on its kind of unit."""
        dynamics = layer.kind.dynamics
        external = given_or(self.estr, dynamics.estr if dynamics else 1.0)
        if layer.splits:
            alpha = given_or(self.alpha, USUAL_ALPHA)
            gamma = given_or(self.gamma, USUAL_ALPHA)
            return Strengths(alpha, gamma, external)
        internal = given_or(self.istr, dynamics.istr if dynamics else 1.0)
        return Strengths(internal, internal, external)

    @property
    def temperatures(self) -> list[float]:
        """The temperature in each cycle from 1, up to the last cycle that `anneal` names."""
        if not self.anneal:
            return []
        cycles = np.arange(1, max(1, *self.anneal) + 1)
        temperatures = np.interp(cycles, list(self.anneal), list(self.anneal.values()))
        return temperatures.clip(COLDEST).tolist()


def given_or(given: float | None, default: float) -> float:
    return default if given is None else given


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
    sheet: str | None = key(v.text)  # of a workbook
    ahead: int = key(v.whole(0), 0)  # the targets are those of the row so many later
    stream: bool = key(v.flag, False)  # the patterns are one sequence, whatever the file marks
    where: str = field(default="columns", compare=False)


@dataclass(frozen=True, eq=False)
class Spec:
    """A whole spec, with every value read and checked."""

    description: str
    layers: dict[str, LayerSpec]
    connections: tuple[ConnectionSpec, ...]
    settling: Settling | None
    training: Training
    columns: Columns
    given_keys: frozenset[str]  # the training keys that were given, and such as `output.activation`

    @property
    def has_memory(self) -> bool:
        """True if the answer to a pattern can depend on the patterns before it."""
        return self.settling is not None or bool(self.having(CONTEXT))

    @property
    def has_external(self) -> bool:
        return any(layer.external for layer in self.layers.values())

    @property
    def has_stochastic_units(self) -> bool:
        return any(layer.kind.fires for layer in self.layers.values())

    @property
    def learns_in_time(self) -> bool:
        """True if a trial of learning has more than one step."""
        return self.training.through_time or self.settling is not None

    @property
    def settles_at_random(self) -> bool:
        """True if settling draws random numbers, so that even a test differs between repeats."""
        if self.settling is None:
            return False
        return self.has_stochastic_units or self.settling.order == "random"

    @property
    def draws_within_trial(self) -> bool:
        """True if training draws random numbers while it presents a pattern."""
        has_noisy_inputs = self.training.noise > 0 or self.training.flip > 0
        return has_noisy_inputs or self.has_stochastic_units or self.settles_at_random

    @property
    def draws_while_training(self) -> bool:
        """True if training draws any random numbers, once it has its start weights."""
        return self.draws_within_trial or self.training.order != "sequential"

    @property
    def associates(self) -> bool:
        """True for an auto-associator, whose targets are its own inputs."""
        return not (self.having(OUTPUT) or RULES[self.training.rule].backpropagates)

    @property
    def competes(self) -> bool:
        return RULES[self.training.rule].competes

    @property
    def is_unsupervised(self) -> bool:
        """True for auto-associators and competitive nets, which have a tss without targets."""
        return self.associates or self.competes

    @property
    def responding(self) -> list[LayerSpec]:
        """The layers that respond: those that give the answers, then any others with `response`."""
        outputs = self.side(OUTPUT)
        others = [layer for layer in self.layers.values() if layer not in outputs]
        return outputs + [layer for layer in others if layer.has_response]

    @property
    def has_responses(self) -> bool:
        """True if some layer has a `response`."""
        return any(layer.has_response for layer in self.layers.values())

    @property
    def has_reaction_times(self) -> bool:
        """True if some layer's `response` has `reaches` or `still`."""
        return any(layer.response.is_timed for layer in self.layers.values())

    def side(self, role: int) -> list[LayerSpec]:
        """Return the layers that take the inputs (for INPUT), or give the answers (for OUTPUT).

        An `external` layer takes inputs. In an auto-associator it gives the answers too.
        """
        counts_external = role == INPUT or (role == OUTPUT and self.associates)
        return [
            layer
            for layer in self.layers.values()
            if layer.role == role or (counts_external and layer.external)
        ]

    def having(self, *roles: int) -> list[LayerSpec]:
        """Return the layers that have any of these roles, in order."""
        return [layer for layer in self.layers.values() if layer.role in roles]


def keys_of(section: type) -> dict[str, Any]:
    """Return the fields of a section that a user may write, by the names that they write."""
    return {each.name.rstrip("_"): each for each in fields(section) if each.metadata}


TRAINING_KEYS = keys_of(Training)
# These are by the names of their options. `--order` is taken, for the order of the patterns.
SETTLING_KEYS = {
    name.replace("order", "unit_order"): each for name, each in keys_of(Settling).items()
}
LEARNING_KEYS = {name for name, each in TRAINING_KEYS.items() if "learning" in each.metadata}
