"""A wide output, read by the names of its units."""

from typing import NamedTuple

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.engine import OUTPUT
from pdpsim.model.model import Model
from pdpsim.spec.schema import by_layer
from pdpsim.testing.measures import two_levels
from pdpsim.testing.scores import Scorer


class Reading(NamedTuple):
    on: dict[str, float]  # the most active first
    missed: list[str]  # should be on, and are not
    extra: list[str]  # are on, and should not be
    nearest: str | None  # the pattern whose target is nearest; None if none is nearer than its own


def read_outputs(model: Model, outputs: Floats, targets: Floats, scorer: Scorer) -> list[Reading]:
    """A unit is on if it is past the middle of the targets' two values, or else of its range."""
    names, layers = np.array(model.units_having(OUTPUT)), model.spec.side(OUTPUT)
    known = (
        scorer
        if scorer.patterns.has_targets or not model.patterns
        else Scorer(model, model.patterns)
    )
    if levels := two_levels(known.targets):
        is_on, should = (
            outputs > sum(levels) / 2,
            np.where(np.isnan(targets), np.nan, targets == levels[1]),
        )
    else:
        parts = by_layer(layers, outputs)
        is_on = np.hstack([layer.is_on(parts[layer.name]) for layer in layers])
        should = np.full_like(outputs, np.nan)
    whole = np.flatnonzero(~np.isnan(known.targets).any(axis=1))
    candidates = known.targets[whole]
    lengths, found = (candidates**2).sum(axis=1), []
    for output, target, on, wanted in zip(outputs, targets, is_on, should, strict=True):
        order = np.flatnonzero(on)[np.argsort(-output[on], kind="stable")]
        nearest = None
        if whole.size and np.isfinite(output).all():
            best = int((lengths - 2 * candidates @ output).argmin())
            is_own = (
                np.nansum((target - output) ** 2) <= ((candidates[best] - output) ** 2).sum() + 1e-9
            )
            nearest = (
                None
                if is_own and not np.isnan(target).all()
                else known.patterns.name(int(whole[best]))
            )
        found.append(
            Reading(
                dict(zip(names[order].tolist(), output[order].tolist(), strict=True)),
                names[(wanted == 1) & ~on].tolist(),
                names[(wanted == 0) & on].tolist(),
                nearest,
            )
        )
    return found
