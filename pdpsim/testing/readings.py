"""Reading a wide output by the names of its units, where a row of numbers would be too long."""

from typing import NamedTuple

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.engine import OUTPUT
from pdpsim.model.model import Model
from pdpsim.spec.schema import by_layer
from pdpsim.testing.measures import two_levels
from pdpsim.testing.scores import Scorer

ROUNDING = 1e-9  # squared distances that differ by less than this count as equal


class Reading(NamedTuple):
    """One pattern's output, told by the names of its units.

    `on` has the units that are on, with their outputs, the most active first. `missed` should be on
    and are not; `extra` are on and should not be. `nearest` names the pattern whose target is most
    like the output. It is None if no target is nearer than the pattern's own.
    """

    on: dict[str, float]
    missed: list[str]
    extra: list[str]
    nearest: str | None


def read_outputs(model: Model, outputs: Floats, targets: Floats, scorer: Scorer) -> list[Reading]:
    """Return a reading of each pattern's output.

    A unit is on if it is past the middle of the targets' two values. If the targets are graded, it
    is on if it is past the middle of its own range, and no unit is missed or extra.
    """
    if model.patterns and not scorer.patterns.has_targets:
        scorer = Scorer(model, model.patterns)  # probes are compared with the training targets
    if levels := two_levels(scorer.targets):
        is_on = outputs > sum(levels) / 2
        should_be_on = targets == levels[1]
        should_be_off = ~should_be_on & ~np.isnan(targets)
    else:
        layers = model.spec.side(OUTPUT)
        outputs_by_layer = by_layer(layers, outputs)
        is_on = np.hstack([layer.is_on(outputs_by_layer[layer.name]) for layer in layers])
        should_be_on = should_be_off = np.zeros(outputs.shape, dtype=bool)
    names = np.array(model.units_having(OUTPUT))
    readings = []
    for row, nearest in enumerate(nearest_patterns(outputs, targets, scorer)):
        output, on = outputs[row], is_on[row]
        by_activity = np.flatnonzero(on)[np.argsort(-output[on], kind="stable")]
        active = dict(zip(names[by_activity].tolist(), output[by_activity].tolist(), strict=True))
        missed = names[should_be_on[row] & ~on].tolist()
        extra = names[should_be_off[row] & on].tolist()
        readings.append(Reading(active, missed, extra, nearest))
    return readings


def nearest_patterns(outputs: Floats, targets: Floats, scorer: Scorer) -> list[str | None]:
    """Name, for each output, the scorer's pattern whose target is nearest to it.

    The name is None where the output's own target is as near, or the output has overflowed. Only
    patterns that have a target for every unit are candidates.
    """
    candidate_rows = np.flatnonzero(~np.isnan(scorer.targets).any(axis=1))
    candidates = scorer.targets[candidate_rows]
    squared_lengths = (candidates**2).sum(axis=1)

    def nearest(output: Floats, target: Floats) -> str | None:
        if not candidate_rows.size or not np.isfinite(output).all():
            return None
        # This is the squared distance, less the output's squared length, which all of them share.
        best = int((squared_lengths - 2 * candidates @ output).argmin())
        distance_to_best = ((candidates[best] - output) ** 2).sum()
        distance_to_own = np.nansum((target - output) ** 2)
        if distance_to_own <= distance_to_best + ROUNDING and not np.isnan(target).all():
            return None
        return scorer.patterns.name(int(candidate_rows[best]))

    return [nearest(output, target) for output, target in zip(outputs, targets, strict=True)]
