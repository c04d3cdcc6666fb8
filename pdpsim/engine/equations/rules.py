"""The learning rules, each with a row in a table.

The Hebb, perceptron, delta and backprop rules give a weight's gradient in the same way,

    gradient = sum(delta * sender)

and they differ only in what they take for the receiver's delta. An optimizer then turns the
gradient into a change. As in the handbook, the gradient points the way that the weight should go.

Contrastive learning, competitive learning and maps find their gradients in loops of their own.
"""

from collections.abc import Callable
from typing import NamedTuple

from pdpsim.engine.backend.packs import Choices, Pack, where
from pdpsim.engine.equations.elementary import exp, sign

LEAST_PULL = 1e-17


def hebb_delta(target: Pack, act: Pack, slope: Pack) -> Pack:
    """Return the target, to which the output is clamped: a weight grows by target * sender."""
    return target


def error_delta(target: Pack, act: Pack, slope: Pack) -> Pack:
    """Return the error, which is the delta of both the perceptron rule and the delta rule.

    The two differ only in their units, which are threshold or graded.
    """
    return target - act


def backprop_delta(target: Pack, act: Pack, slope: Pack) -> Pack:
    return (target - act) * slope


def contrastive_delta(act: Pack, is_plus: bool, cycles: int) -> Pack:
    """Return a unit's delta in one of the cycles that are scored, in the plus or the minus phase.

    So the gradient is mean(receiver * sender) in the plus phase, less that in the minus phase.
    """
    return act * ((1.0 if is_plus else -1.0) / cycles)


def competitive_gap(goal: Pack, weight: Pack) -> Pack:
    """Return how far a winner's weight is from its goal, which takes the place of delta * sender.

    In competitive learning the goal is its sender's share of the input. In a map it is the sender.
    """
    return goal - weight


def neighbourhood(distance: Pack, width: Pack) -> Pack:
    """Return how hard a map's unit is pulled to the input, if it is so far from the winner.

    A pull too small to move any weight is 0. As distance**2 = rows**2 + columns**2, a caller may
    multiply the pull of a row by that of a column.
    """
    pull = exp(-0.5 * (distance * distance) / (width * width))
    return where(pull > LEAST_PULL, pull, 0.0)


def within_radii(target: Pack, act: Pack, zero_error_radius: Pack, target_radius: Pack) -> Pack:
    """Return the target that an output is to learn from.

    The target moves towards the output by `target_radius`. If the output is within either radius,
    the target moves all the way, and there is no error.
    """
    distance = abs(target - act)
    is_near = (distance < zero_error_radius) | (distance <= target_radius)
    return where(is_near, act, target - target_radius * sign(target - act))


def hidden_delta(error: Pack, slope: Pack) -> Pack:
    """Return a hidden unit's delta. `error` is sum(delta * weight) over the units it sends to."""
    return error * slope


class Rule(NamedTuple):
    """A learning rule: the delta of its output units, its defaults, and how it learns."""

    output_delta: Callable[[Pack, Pack, Pack], Pack]
    # The defaults, for a spec that does not give these:
    activation: str
    lrate: float | None  # None if it is worked out from the length of the inputs
    momentum: float = 0.0
    epochs: int = 1000
    init_range: float = 0.5
    bias: bool = True
    # How it learns:
    backpropagates: bool = False
    corrects_errors: bool = True  # if not, it neither stops early nor diverges by growing
    contrasts: bool = False  # it settles twice, and learns from the difference
    competes: bool = False  # it has no targets, and the winner's weights move towards the input
    maps: bool = False  # the unit nearest to the input wins, and its neighbours on a grid learn too

    @property
    def is_product(self) -> bool:
        """True if a weight's gradient is delta * sender, as most of the short cuts need."""
        return not self.competes


NO_DELTA = hebb_delta  # it fills the place of a delta in the rules that never ask for one

RULES = {
    "hebb": Rule(
        hebb_delta, "linear", None, epochs=1, init_range=0.0, bias=False, corrects_errors=False
    ),
    "perceptron": Rule(error_delta, "threshold", lrate=0.5),
    "delta": Rule(error_delta, "linear", lrate=0.1),
    "backprop": Rule(backprop_delta, "logistic", lrate=0.5, momentum=0.9, backpropagates=True),
    "contrastive": Rule(NO_DELTA, "logistic", lrate=0.5, contrasts=True),
    "competitive": Rule(
        NO_DELTA, "winner", 0.2, epochs=20, bias=False, corrects_errors=False, competes=True
    ),
    "kohonen": Rule(
        NO_DELTA,
        "winner",
        0.2,
        epochs=20,
        bias=False,
        corrects_errors=False,
        competes=True,
        maps=True,
    ),
}

# The loops pick from these by the rule's place in RULES.
OUTPUT_DELTAS = Choices(rule.output_delta for rule in RULES.values())
