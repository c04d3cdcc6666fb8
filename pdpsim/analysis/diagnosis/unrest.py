"""Diagnoses of activations that oscillate or blow up.

A net that is only slow to settle has no fault: that is its reaction time. The units here are the
hidden and output ones, numbered from 0 in the net's order.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from pdpsim.analysis.diagnosis.finding import Finding
from pdpsim.base.array_types import Floats, Ints
from pdpsim.base.errors import counted
from pdpsim.engine import HIDDEN, OUTPUT
from pdpsim.model.model import Model
from pdpsim.spec.schema import LayerSpec
from pdpsim.testing.settle import Course, SettleResult

LEAST_CYCLES = 8
LEAST_TURNS = 3  # a unit must change direction so many times to count as swinging
# These are ratios of a size in the last quarter of the cycles to that in the quarter before.
LASTING = 0.8  # a swing that keeps so much of its size is not dying away
GROWING = 1.1


def unrest(result: SettleResult) -> list[Finding]:
    """Return a finding about the first unit that blows up, or else that swings; or [].

    A net with stochastic units gets none, since those never rest, nor are they meant to.
    """
    model = result.model
    if result.repeats or model.spec.has_stochastic_units:
        return []
    growing = []
    swinging = []
    for course in result.patterns:
        if course.settled_at is not None:
            continue
        acts = acts_of(model, course)
        if (unit := growing_unit(model, acts)) is not None:
            growing.append((course, unit))
        elif (unit := swinging_unit(model, acts)) is not None:
            swinging.append((course, unit))
    for cases, report in ((growing, blows_up), (swinging, oscillates)):
        if cases:
            course, unit = cases[0]
            subject = subject_for(model, course, unit, other_patterns=len(cases) - 1)
            return [report(model, subject, acts_of(model, course)[:, unit])]
    return []


def subject_for(model: Model, course: Course, unit: int, other_patterns: int) -> str:
    """Return the opening of a message, such as "For p1 (and 2 other patterns), h3"."""
    layers = model.spec.having(HIDDEN, OUTPUT)
    names = [name for layer in layers for name in model.unit_names[layer.name]]
    others = f" (and {counted(other_patterns, 'other pattern')})" if other_patterns else ""
    return f"For {course.name}{others}, {names[unit]}"


def acts_of(model: Model, course: Course) -> Floats:
    """Return the activations of the hidden and output units, shaped (cycle, unit)."""
    layers = model.spec.having(HIDDEN, OUTPUT)
    return np.hstack([course.activations[layer.name] for layer in layers])


def for_each_unit(model: Model, of_layer: Callable[[LayerSpec], Any]) -> Floats:
    """Return, for each hidden and output unit, what a function gives for its layer."""
    layers = model.spec.having(HIDDEN, OUTPUT)
    return np.repeat([of_layer(layer) for layer in layers], [layer.size for layer in layers])


def is_unbounded(layer: LayerSpec) -> bool:
    return any(map(math.isinf, layer.bounds))


@np.errstate(all="ignore")
def growing_unit(model: Model, acts: Floats) -> int | None:
    """Return a unit that has overflowed, or that is growing with no bound; or None.

    A unit is growing if it is beyond 1 and getting larger, by steps that get no smaller.
    """
    if not np.isfinite(acts).all():
        _, unit = np.argwhere(~np.isfinite(acts))[0]
        return int(unit)
    has_no_bound = for_each_unit(model, is_unbounded).astype(bool)
    if len(acts) < LEAST_CYCLES or not has_no_bound.any():
        return None
    steps = abs(np.diff(acts, axis=0))
    earlier_step, later_step = (part.max(axis=0) for part in last_two_quarters(steps))
    earlier_peak, later_peak = (part.max(axis=0) for part in last_two_quarters(abs(acts)))
    is_larger = (later_peak > GROWING * earlier_peak) & (later_peak > 1)
    grows = has_no_bound & (later_step >= earlier_step) & is_larger
    return int((later_peak * grows).argmax()) if grows.any() else None


def swinging_unit(model: Model, acts: Floats) -> int | None:
    """Return the unit with the widest swing that is not dying away; or None."""
    settling = model.spec.settling
    assert settling
    if len(acts) < LEAST_CYCLES:
        return None
    earlier_swing, later_swing = (np.ptp(part, axis=0) for part in last_two_quarters(acts))
    steps = np.diff(acts[len(acts) // 2 - 1 :], axis=0)
    least_move = settling.settled_within * for_each_unit(model, lambda each: settling.of(each).dt)
    goes_both_ways = (steps.max(axis=0) > least_move) & (steps.min(axis=0) < -least_move)
    lasts = (later_swing >= LASTING * earlier_swing) & (later_swing > 0)
    suspects = np.flatnonzero(goes_both_ways & lasts)
    if not suspects.size:
        return None
    moves = np.where(abs(steps) > least_move, steps, 0.0)[:, suspects]
    swinging = suspects[count_turns(moves) >= LEAST_TURNS]
    return int(swinging[later_swing[swinging].argmax()]) if swinging.size else None


def count_turns(steps: Floats) -> Ints:
    """Return how many times each unit changes direction, from its steps, shaped (cycle, unit)."""
    directions = np.sign(steps)
    # A unit that does not move in a cycle keeps the direction of its last move.
    last_move = np.maximum.accumulate(np.arange(len(steps))[:, None] * (steps != 0), axis=0)
    directions = np.take_along_axis(directions, last_move, axis=0)
    return (directions[1:] * directions[:-1] < 0).sum(axis=0)


def last_two_quarters(values: Floats) -> tuple[Floats, Floats]:
    """Return the third and the last quarter of a time course, each with at least two cycles."""
    length = max(2, len(values) // 4)
    return values[-2 * length : -length], values[-length:]


def blows_up(model: Model, subject: str, acts: Floats) -> Finding:
    """Word the finding for a unit that grows without end. `acts` is its time course."""
    assert model.spec.settling
    # The remedy is for the first layer with no bound, or failing that, for the last layer.
    last_name = list(model.spec.layers)[-1]
    layer = next(
        layer
        for layer in model.spec.having(HIDDEN, OUTPUT)
        if is_unbounded(layer) or layer.name == last_name
    )
    weaker = f"`istr: {model.spec.settling.strengths(layer).positive / 4:.2g}`"
    bounds = "a `range`" if layer.kind.dynamics else "bounded units, such as tanh"
    reached = f"has reached {acts[-1]:.3g}" if np.isfinite(acts[-1]) else "has overflowed"
    return Finding(
        "blows-up",
        f"{subject} {reached}: its loops feed back more than it loses. Weaken them, as with"
        f" {weaker}, or use {bounds}.",
    )


def oscillates(model: Model, subject: str, acts: Floats) -> Finding:
    """Word the finding for a unit that swings to and fro. `acts` is its time course."""
    settling = model.spec.settling
    assert settling
    if settling.order == "random":
        remedy = "weights that are symmetric, with no self-links"
    elif any(layer.kind.is_step for layer in model.spec.having(HIDDEN, OUTPUT)):
        remedy = "`unit_order: random`, so that units do not all turn at once"
    else:
        fastest = max(model.spec.having(HIDDEN, OUTPUT), key=lambda layer: settling.of(layer).dt)
        key = f"layers.{fastest.name}.dt" if fastest.dt else "dt"
        remedy = f"smaller steps, such as `{key}: {settling.of(fastest).dt / 4:.2g}`"
    _, late = last_two_quarters(acts)
    return Finding(
        "does-not-settle",
        f"{subject} swings between {late.min():.3g} and {late.max():.3g}, so the answer depends on"
        f" when it is read. Try {remedy}.",
    )
