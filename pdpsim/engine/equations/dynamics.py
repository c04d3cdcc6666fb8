"""Units that build on their last activation. A new one is a drive, and a row of ACTIVATIONS.

    act += drive - leak * (act - rest), clipped to low..high

A drive is given the net input in two parts. For most units it is all in `excitation`, whatever its
sign; only units that *split* their input have anything in `inhibition`, which is never above 0.
"""

from collections.abc import Callable
from typing import NamedTuple

from pdpsim.engine.backend.packs import Pack, where
from pdpsim.engine.equations.elementary import clip


def bounded_drive(act: Pack, excitation: Pack, inhibition: Pack, low: float, high: float) -> Pack:
    """Return the net input times the distance to the bound that it drives the unit towards."""
    net = excitation + inhibition
    return net * where(net > 0.0, high - act, act - low)


def shunting_drive(act: Pack, excitation: Pack, inhibition: Pack, low: float, high: float) -> Pack:
    """Return Grossberg's drive, in which excitation and inhibition each have their own bound."""
    return excitation * (high - act) + inhibition * (act - low)


def plain_drive(act: Pack, excitation: Pack, inhibition: Pack, low: float, high: float) -> Pack:
    return excitation + inhibition


def driven(
    act: Pack, drive: Pack, leak: float, rest: Pack, dt: float, low: float, high: float
) -> Pack:
    """Return the activation after a time dt, in which the drive pushes and the leak pulls."""
    return clip(act + dt * (drive - leak * (act - rest)), low, high)


class Dynamics(NamedTuple):
    """How a kind of unit builds on its last activation."""

    drive: Callable[[Pack, Pack, Pack, float, float], Pack]
    formula: str  # the drive in words, for a trace
    # The defaults, for a spec that does not give these:
    rest: float = 0.0  # the activation that the unit decays towards
    leak: float = 0.0  # the rate of that decay
    estr: float = 1.0  # the strength of external input
    istr: float = 1.0  # the strength of input from other units
    # A unit that splits its input takes it only from senders above 0, and scales what positive
    # weights carry by `alpha`, and what negative weights carry by `gamma`.
    splits: bool = False
