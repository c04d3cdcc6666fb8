"""Activation functions, each beside its slope. A new one is two functions and a row of the table.

`net` is the net input divided by the temperature, and `act` is the activation that it gave. Each is
a *pack*: a number, or a vector of numbers that are treated alike. On a pack, use + - * / ** and
`abs`; `sqrt`, `log`, `exp` and `sign` from elementary.py; and `where` in place of `if`.
"""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

from pdpsim.engine.backend.packs import Choices, Pack, add_exact_product, is_single, like, where
from pdpsim.engine.equations.dynamics import Dynamics, bounded_drive, plain_drive, shunting_drive
from pdpsim.engine.equations.elementary import clip, exp_parts, exp_reach

TANH_REACH = 40.0  # where 2 * net is beyond this, tanh is 1 or -1 to the last bit


def linear(net: Pack) -> Pack:
    return net


def linear_slope(net: Pack, act: Pack) -> Pack:
    return like(net, 1.0)


def logistic(net: Pack) -> Pack:
    """Return 1 / (1 + e**-net). It is worked out as e**net / (e**net + 1), with one division."""
    reach = exp_reach(net)
    scale, even, odd = exp_parts(where(net > reach, reach, net))  # at the reach, it gives 1
    # e**net = scale * top / bottom
    top = even + odd
    bottom = even - odd
    act = scale * top / add_exact_product(bottom, scale, top)
    return where(net < -reach, 0.0, act)


def logistic_slope(net: Pack, act: Pack) -> Pack:
    return act * (1.0 - act)


def tanh(net: Pack) -> Pack:
    """Return (e**(2 net) - 1) / (e**(2 net) + 1)."""
    scale, even, odd = exp_parts(clip(net + net, -TANH_REACH, TANH_REACH))
    # e**(2 net) is a fraction, so the top and the bottom are both multiplied by its denominator.
    scale_less_1 = scale - 1.0
    scale_plus_1 = scale + 1.0
    top = scale_less_1 * even + scale_plus_1 * odd
    bottom = scale_plus_1 * even + scale_less_1 * odd
    return clip(top / bottom, -1.0, 1.0)


def tanh_slope(net: Pack, act: Pack) -> Pack:
    return 1.0 - act * act


def ramp(net: Pack) -> Pack:
    return clip(net, 0.0, 1.0)


def ramp_slope(net: Pack, act: Pack) -> Pack:
    return where((net > 0.0) & (net < 1.0), like(net, 1.0), 0.0)


def relu(net: Pack) -> Pack:
    return where(net < 0.0, 0.0, net)


def relu_slope(net: Pack, act: Pack) -> Pack:
    return where(net > 0.0, like(net, 1.0), 0.0)


def tie_margin(net: Pack) -> float:
    """Return how near to 0 a net input must be to count as a tie.

    With this margin, .1 + .2 - .3 comes out as it does on paper.
    """
    return 1e-5 if is_single(net) else 1e-9


def threshold(net: Pack) -> Pack:
    return where(net > tie_margin(net), like(net, 1.0), 0.0)


def threshold_firing_at_tie(net: Pack) -> Pack:
    return where(net >= -tie_margin(net), like(net, 1.0), 0.0)


def threshold_slope(net: Pack, act: Pack) -> Pack:
    return like(net, 0.0)


def stochastic_slope(net: Pack, act: Pack) -> Pack:
    """Return the slope of the probability of firing, since `act` itself is only 0 or 1."""
    return logistic_slope(net, logistic(net))


class Activation(NamedTuple):
    """A kind of unit: its function, its slope, and what the rest of pdpsim must know of it."""

    function: Callable[[Pack], Pack]
    slope: Callable[[Pack, Pack], Pack]
    low: float  # the range of the activation
    high: float
    steepest: float = 1.0  # the most that its slope can be
    is_linear: bool = False
    is_step: bool = False  # it has two values and no slope, so no error passes back through it
    is_probability: bool = False  # so cross-entropy applies
    # These three add a second stage after `function`, which is in loops/activating.py:
    is_normalised: bool = False  # the units of the layer share out a total of 1
    fires: bool = False  # in training it is 1 or 0, and `function` is the chance of 1
    wins: bool = False  # the units with the greatest net input are 1, and the others 0
    dynamics: Dynamics | None = None  # in place of `function`, in a net that settles

    @property
    def has_slope(self) -> bool:
        """True if backprop can pass error back through these units."""
        return not (self.is_step or self.wins or self.dynamics)


def dynamic(low: float, high: float, dynamics: Dynamics) -> Activation:
    """Return the row for units that build on their last activation, within low..high."""
    return Activation(linear, linear_slope, low, high, dynamics=dynamics)


THRESHOLD_AT_TIE = "threshold, firing at a tie"
# The formulas of two drives, as a trace shows them.
BOUNDED = "net * (max - act if net > 0, else act - min)"
SHUNTING = "excitation * (max - act) + inhibition * (act - min)"

ACTIVATIONS = {
    "linear": Activation(linear, linear_slope, -inf, inf, is_linear=True),
    "threshold": Activation(threshold, threshold_slope, 0, 1, is_step=True),
    THRESHOLD_AT_TIE: Activation(threshold_firing_at_tie, threshold_slope, 0, 1, is_step=True),
    "ramp": Activation(ramp, ramp_slope, 0, 1),
    "logistic": Activation(logistic, logistic_slope, 0, 1, 0.25, is_probability=True),
    "tanh": Activation(tanh, tanh_slope, -1, 1),
    "relu": Activation(relu, relu_slope, 0, inf),
    "softmax": Activation(linear, linear_slope, 0, 1, 0.5, is_probability=True, is_normalised=True),
    "stochastic": Activation(
        logistic, stochastic_slope, 0, 1, 0.25, is_probability=True, fires=True
    ),
    "winner": Activation(linear, linear_slope, 0, 1, wins=True),
    "iac": dynamic(
        -0.2, 1, Dynamics(bounded_drive, BOUNDED, rest=-0.1, leak=0.1, estr=0.1, splits=True)
    ),
    "grossberg": dynamic(
        -0.2, 1, Dynamics(shunting_drive, SHUNTING, rest=-0.1, leak=0.1, estr=0.1, splits=True)
    ),
    "schema": dynamic(0, 1, Dynamics(bounded_drive, BOUNDED)),
    "dma": dynamic(-1, 1, Dynamics(bounded_drive, BOUNDED, leak=0.15, estr=0.15, istr=0.15)),
    "bsb": dynamic(-1, 1, Dynamics(plain_drive, "net", leak=0.15, estr=0.15, istr=0.15)),
}

# The loops pick from these by a layer's place in ACTIVATIONS.
FUNCTIONS = Choices(activation.function for activation in ACTIVATIONS.values())
SLOPES = Choices(activation.slope for activation in ACTIVATIONS.values())
DRIVES = Choices(a.dynamics.drive if a.dynamics else plain_drive for a in ACTIVATIONS.values())
