"""Reading a wide output by the names of its units, where a row of numbers would be too long."""

from typing import NamedTuple

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.engine import OUTPUT
from pdpsim.testing.measures import two_levels
from pdpsim.testing.readouts import nearest_target
from pdpsim.testing.responses import DISTANCE_DIGITS, UnitsOn
from pdpsim.testing.targets import Targets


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


def read_outputs(outputs: Floats, own_targets: Floats, targets: Targets) -> list[Reading]:
    """Read each output by two rules at once: `units-on`, and `nearest`.

    `own_targets` has a row for each output, and `targets` are those of the whole test. If they are
    graded, a unit is on if it is past the middle of its own range, and none is missed or extra.
    """
    model = targets.model
    names = np.array(model.units_having(OUTPUT))
    layers = model.spec.side(OUTPUT)
    levels = two_levels(targets.typical.values)
    middles = np.repeat([layer.mid_range for layer in layers], [layer.size for layer in layers])
    rule = UnitsOn("", slice(None), True, names.tolist(), sum(levels) / 2 if levels else middles)
    judged = own_targets if levels else np.full_like(outputs, np.nan)
    (is_on,), _ = rule.read(outputs[None], judged)
    should_be_on = rule.expected(judged)
    should_be_off = ~should_be_on & ~np.isnan(judged)
    readings = []
    for row, nearest in enumerate(nearest_others(outputs, own_targets, targets)):
        output, on = outputs[row], is_on[row]
        by_activity = np.flatnonzero(on)[np.argsort(-output[on], kind="stable")]
        active = dict(zip(names[by_activity].tolist(), output[by_activity].tolist(), strict=True))
        missed = names[should_be_on[row] & ~on].tolist()
        extra = names[should_be_off[row] & on].tolist()
        readings.append(Reading(active, missed, extra, nearest))
    return readings


@np.errstate(all="ignore")
def nearest_others(outputs: Floats, own_targets: Floats, targets: Targets) -> list[str | None]:
    """Name the pattern whose target is nearest to each output, unless its own is as near."""
    rule = nearest_target("", slice(None), targets)
    if rule is None:
        return [None] * len(outputs)
    (codes,), _ = rule.read(outputs[None], own_targets)
    errors = (own_targets - outputs) ** 2
    distances = np.where(np.isnan(own_targets), 0.0, (rule.candidates[codes] - outputs) ** 2)
    is_nearer = distances.sum(axis=1) < np.nansum(errors, axis=1) - 10.0**-DISTANCE_DIGITS
    is_named = (is_nearer | np.isnan(own_targets).all(axis=1)) & np.isfinite(outputs).all(axis=1)
    return [
        name if named else None for name, named in zip(rule.texts(codes), is_named, strict=True)
    ]
