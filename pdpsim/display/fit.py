"""What `plot fit` shows: outputs against targets, or which class is taken for which."""

from typing import NamedTuple

import numpy as np

from pdpsim.array_types import Floats
from pdpsim.display.scores import amount, headline, r_squared
from pdpsim.engine import OUTPUT
from pdpsim.errors import PdpsimError, find_name
from pdpsim.run import Run
from pdpsim.simulation.results import TestResult
from pdpsim.simulation.scores import Confusion

MOST_POINTS = 3000


class Panels(NamedTuple):
    """For the training patterns, and for any held-out ones: one of these two, by its label."""

    confusions: dict[str, Confusion]
    points: dict[str, Floats]  # (pattern, 2): target and output, in the file's units
    unit: str = ""

    @property
    def bounds(self) -> tuple[float, float]:
        """Of both axes, so that a perfect fit is the diagonal."""
        every = np.concatenate(list(self.points.values()))
        margin = 0.05 * np.ptp(every) or 0.5
        return every.min() - margin, every.max() + margin


def fit_of(run: Run, unit: str | None = None) -> Panels:
    model = run.model
    model.need_patterns(with_targets=True)
    tests = {"training": run.test()}
    tests |= {"held out": run.test(held_out=True)} if model.test_patterns else {}
    if not all(abs(tested.outputs).max() < 1e100 for tested in tests.values()):
        raise PdpsimError("the outputs have overflowed. Train with a lower lrate.", model.name)
    found = {f"{name}: {headline(t)}": t.confusion for name, t in tests.items() if t.confusion}
    if unit is None and len(found) == len(tests):
        return Panels(found, {})
    units, fits = model.units_having(OUTPUT), tests["training"].fits
    unit = find_name("output unit", unit or (fits[0].unit if fits else units[0]), units, "--unit")
    points = {name + fit_text(t, unit): pairs(t, units.index(unit)) for name, t in tests.items()}
    if not any(map(len, points.values())):
        raise PdpsimError(f"{unit} has no targets. Name another with --unit.", model.name)
    return Panels({}, points, unit)


def fit_text(tested: TestResult, unit: str) -> str:
    fits = (fit for fit in tested.fits if fit.unit == unit)
    return "".join(f": R squared {r_squared(fit.r2)}, RMSE {amount(fit.rmse)}" for fit in fits)


def pairs(tested: TestResult, column: int) -> Floats:
    both = np.column_stack([tested.targets[:, column], tested.outputs[:, column]])
    both = both[~np.isnan(both[:, 0])]
    return both[:: 1 + len(both) // MOST_POINTS]
