"""The keys of the sections `training`, `settling` and `columns`."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.engine import (
    OPTIMIZERS,
    ORDERS,
    RULES,
)
from pdpsim.spec import values as v
from pdpsim.spec.schema.keys import key, keys_of, learning_key
from pdpsim.spec.schema.net import LayerSpec

USUAL_ALPHA = 0.1  # the default of both alpha and gamma
COLDEST = 1e-20  # stands in for a temperature of 0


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
        v.one_of(RULES, lms="delta", hebbian="hebb", backpropagation="backprop", som="kohonen"),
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
    links_seed: int | None = key(v.whole(0), None, "Draws the random links, in place of the seed.")
    init_range: float = key(v.init_range, 0.0, "Random weights start within +- this.")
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
    neighbourhood: float | dict[int, float] | None = learning_key(
        v.widths, None, "For kohonen: its width, or widths by epoch: 1:4,20:0.5."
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

    @property
    def widths(self) -> Floats | None:
        """The width of a map's neighbourhood in each epoch from 1, up to the last that is named."""
        if isinstance(self.neighbourhood, dict):
            return along(self.neighbourhood)
        return None if self.neighbourhood is None else np.array([self.neighbourhood])

    def width_in(self, epoch: int) -> float:
        """Return the width of a map's neighbourhood in an epoch. The last that is named holds."""
        widths = self.widths
        assert widths is not None
        return float(widths[min(epoch, len(widths)) - 1])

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
    dt: float = key(v.step_size, 1.0, "Share of the way that a unit goes in a cycle.")
    integrate: str = key(v.integrated, "net", "What goes that way: net, act.")
    istr: float | None = key(v.number, None, "Strength of input from other units.")
    estr: float | None = key(v.number, None, "Strength of external input.")
    alpha: float | None = key(v.between(0), None, "For iac units: strength of positive weights.")
    gamma: float | None = key(v.between(0), None, "For iac units: strength of negative weights.")
    anneal: dict[int, float] | None = key(
        v.temperatures, None, "Temperatures by cycle: 0:2,20:0.5."
    )
    primed: bool = key(v.flag, False, "Start from an ordinary pass with every input 0.")
    scored_cycles: int = key(v.whole(1), 1, "The last so many cycles have targets.")
    settled_within: float = key(
        v.between(0), 0.001, "A unit is still if a cycle moves it no more than this times dt."
    )

    def of(self, layer: LayerSpec) -> "Settling":
        """Return the settings that hold in a layer, which may have its own `dt` and `integrate`."""
        if layer.dt is None and layer.integrate is None:
            return self
        return replace(self, dt=layer.dt or self.dt, integrate=layer.integrate or self.integrate)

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
        return along(self.anneal).clip(COLDEST).tolist()


def along(schedule: dict[int, float]) -> Floats:
    """Return a schedule's value at each time from 1 to its last. Straight lines join its points."""
    times = np.arange(1, max(1, *schedule) + 1)
    return np.interp(times, list(schedule), list(schedule.values()))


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


TRAINING_KEYS = keys_of(Training)
# These are by the names of their options. `--order` is taken, for the order of the patterns.
SETTLING_KEYS = {
    name.replace("order", "unit_order"): each for name, each in keys_of(Settling).items()
}
LEARNING_KEYS = {name for name, each in TRAINING_KEYS.items() if "learning" in each.metadata}
