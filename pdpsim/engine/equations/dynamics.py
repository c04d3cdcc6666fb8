"""Units that build on their last activation. A new one is a drive, and a row of ACTIVATIONS.

    act += drive - leak * (act - rest), clipped to low..high

A drive is given the net input in two parts. For most units it is all in `excitation`, whatever its
sign; only those that `split` it have anything in `inhibition`, which is never above 0.
"""

from collections.abc import Callable
from typing import NamedTuple

from pdpsim.engine.backend.packs import Pack, where
from pdpsim.engine.equations.elementary import clip


def bounded_drive(act: Pack, excitation: Pack, inhibition: Pack, low: float, high: float) -> Pack:
    """The nearer a unit is to the bound that it is driven towards, the less it moves."""
    net = excitation + inhibition
    return net * where(net > 0.0, high - act, act - low)


def shunting_drive(act: Pack, excitation: Pack, inhibition: Pack, low: float, high: float) -> Pack:
    """Grossberg's: each part has its own bound."""
    return excitation * (high - act) + inhibition * (act - low)


def plain_drive(act: Pack, excitation: Pack, inhibition: Pack, low: float, high: float) -> Pack:
    return excitation + inhibition


def driven(
    act: Pack, drive: Pack, leak: float, rest: float, dt: float, low: float, high: float
) -> Pack:
    return clip(act + dt * (drive - leak * (act - rest)), low, high)


class Dynamics(NamedTuple):
    drive: Callable[[Pack, Pack, Pack, float, float], Pack]
    formula: str  # of the drive, for a trace
    # What a spec gets when it does not say:
    rest: float = 0.0
    leak: float = 0.0
    estr: float = 1.0
    istr: float = 1.0
    # It hears only senders above 0, with `alpha` on positive weights and `gamma` on negative ones.
    splits: bool = False
