"""Activations that oscillate or blow up. A net that is only slow is no fault: that is its
reaction time."""

import numpy as np

from pdpsim.analysis.diagnosis.finding import Finding
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import counted
from pdpsim.engine import HIDDEN, OUTPUT
from pdpsim.model.model import Model
from pdpsim.testing.settle import Course, Settled

LEAST_CYCLES = 8
LASTING = 0.8  # of its size in the stretch before, for a swing not to be dying away


def unrest(settled: Settled) -> list[Finding]:
    """Stochastic units never rest, nor are they meant to."""
    model = settled.model
    if settled.repeats or model.spec.has_stochastic_units:
        return []
    moving = [course for course in settled.patterns if course.settled_at is None]
    for check, finding in ((growing_unit, blows_up), (swinging_unit, oscillates)):
        found = [(c, unit) for c in moving if (unit := check(model, acts_of(model, c))) is not None]
        if found:
            (course, unit), layers = found[0], model.spec.having(HIDDEN, OUTPUT)
            name = [name for u in layers for name in model.unit_names[u.name]][unit]
            others = f" (and {counted(len(found) - 1, 'other pattern')})" * (len(found) > 1)
            return [
                finding(
                    model, f"For {course.name}{others}, {name}", acts_of(model, course)[:, unit]
                )
            ]
    return []


def acts_of(model: Model, course: Course) -> Floats:
    return np.hstack([course.activations[u.name] for u in model.spec.having(HIDDEN, OUTPUT)])


@np.errstate(all="ignore")
def growing_unit(model: Model, acts: Floats) -> int | None:
    """One with no bound, that has overflowed, or whose steps are not getting any smaller."""
    if not np.isfinite(acts).all():
        return int(np.argwhere(~np.isfinite(acts))[0, 1])
    layers = model.spec.having(HIDDEN, OUTPUT)
    is_free = np.repeat([np.isinf(u.bounds).any() for u in layers], [u.size for u in layers])
    if len(acts) < LEAST_CYCLES or not is_free.any():
        return None
    earlier, later = (part.max(axis=0) for part in last_stretches(abs(np.diff(acts, axis=0))))
    peaks = [part.max(axis=0) for part in last_stretches(abs(acts))]
    grows = is_free & (later >= earlier) & (peaks[1] > 1.1 * peaks[0]) & (peaks[1] > 1)
    return int((peaks[1] * grows).argmax()) if grows.any() else None


def swinging_unit(model: Model, acts: Floats) -> int | None:
    settling = model.spec.settling
    assert settling
    if len(acts) < LEAST_CYCLES:
        return None
    steps = np.diff(acts[len(acts) // 2 - 1 :], axis=0)
    steps[abs(steps) <= settling.settled_within * settling.dt] = 0
    turns = np.array([np.count_nonzero(np.diff(np.sign(own[own != 0]))) for own in steps.T])
    earlier, later = (np.ptp(part, axis=0) for part in last_stretches(acts))
    swings = (turns >= 3) & (later >= LASTING * earlier) & (later > 0)
    return int((later * swings).argmax()) if swings.any() else None


def last_stretches(values: Floats) -> tuple[Floats, Floats]:
    length = max(2, len(values) // 4)
    return values[-2 * length : -length], values[-length:]


def blows_up(model: Model, which: str, acts: Floats) -> Finding:
    assert model.spec.settling
    layer = next(
        u
        for u in model.spec.having(HIDDEN, OUTPUT)
        if np.isinf(u.bounds).any() or u.name == list(model.spec.layers)[-1]
    )
    weaker = f"`istr: {model.spec.settling.strengths(layer).positive / 4:.2g}`"
    bounds = "a `range`" if layer.kind.dynamics else "bounded units, such as tanh"
    reached = f"has reached {acts[-1]:.3g}" if np.isfinite(acts[-1]) else "has overflowed"
    return Finding(
        "blows-up",
        f"{which} {reached}: its loops feed back more than it loses. Weaken them, as with"
        f" {weaker}, or use {bounds}.",
    )


def oscillates(model: Model, which: str, acts: Floats) -> Finding:
    settling, layers = model.spec.settling, model.spec.having(HIDDEN, OUTPUT)
    assert settling
    late = last_stretches(acts)[1]
    remedy = f"smaller steps, such as `dt: {settling.dt / 4:.2g}`"
    if any(layer.kind.is_step for layer in layers) and settling.order != "random":
        remedy = "`unit_order: random`, so that units do not all turn at once"
    elif settling.order == "random":
        remedy = "weights that are symmetric, with no self-links"
    return Finding(
        "does-not-settle",
        f"{which} swings between {late.min():.3g} and {late.max():.3g}, so the answer depends on"
        f" when it is read. Try {remedy}.",
    )
