"""The arithmetic of one cycle of settling, as the engine's memory holds it."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from pdpsim import limits
from pdpsim.array_types import Floats
from pdpsim.data.patterns import Patterns
from pdpsim.engine import HIDDEN, OUTPUT, Job, Problem, Tested
from pdpsim.errors import PdpsimError
from pdpsim.jsonable import jsonable
from pdpsim.notebook import Shown
from pdpsim.simulation.model import Model

USUAL_CYCLE = 2  # the first in which units hear one another
PIECES = ("before", "act", "net", "internal", "inhibition", "external")


class Update(NamedTuple):
    """Of one unit. What does not apply to it is None."""

    layer: str
    unit: str
    before: float
    internal: float | None  # bias + sum(weight * sender); if it splits that, the positive part
    inhibition: float | None
    external: float | None
    net: float
    after: float


@dataclass(frozen=True, eq=False, repr=False)
class Cycle(Shown):
    model: Model
    pattern: str
    cycle: int
    updates: list[Update]  # every unit; or in random order, those that were drawn, in turn

    def to_dict(self) -> dict[str, Any]:
        updates = [update._asdict() for update in self.updates]
        return jsonable({"pattern": self.pattern, "cycle": self.cycle, "updates": updates})


def trace_cycle(
    model: Model, weights: Floats, patterns: Patterns, only: str | None, cycle: int | None
) -> Cycle:
    settling, layers = model.spec.settling, model.spec.having(HIDDEN, OUTPUT)
    assert settling
    cycle, row = cycle or min(USUAL_CYCLE, settling.cycles), patterns.index(only) if only else 0
    if cycle > settling.cycles:
        raise PdpsimError(f"there are only {settling.cycles:,} cycles. Give --cycles.", "--cycle")
    units = [(layer, name) for layer in layers for name in model.unit_names[layer.name]]
    at_random = settling.order == "random"
    turns = (settling.updates or len(units)) if at_random else 1
    size = (row + 1) * settling.cycles * turns * len(units) * len(PIECES)
    limits.check(size, limits.KEPT_VALUES, "values to trace", remedy="Give fewer --cycles.")
    problem = model.problem(patterns.part(np.arange(row + 1)), records=True, records_cycles=True)
    tested = recorded(model, turn_by_turn(problem, turns) if at_random else problem, weights)
    pieces = {name: np.concatenate(each, axis=3)[0, row] for name, each in tested.pieces.items()}

    def update(step: int, k: int) -> Update:
        layer, name = units[k]
        values = {piece: float(each[step, k]) + 0.0 for piece, each in pieces.items()}
        return Update(
            layer.name,
            name,
            values["before"],
            None if at_random else values["internal"],  # which has moved on since
            values["inhibition"] if layer.splits and not at_random else None,
            values["external"] if layer.external else None,
            values["net"],
            values["act"],
        )

    if tested.drawn is None:
        updates = [update(cycle - 1, k) for k in range(len(units))]
    else:
        steps = range((cycle - 1) * turns, cycle * turns)
        updates = [update(step, int(tested.drawn[0, row, step])) for step in steps]
    return Cycle(model, patterns.name(row), cycle, updates)


def turn_by_turn(problem: Problem, turns: int) -> Problem:
    """Each update as a cycle of its own. The draws are the same, as they go by its number."""
    given = dict(problem.settling or {})
    temperatures = np.repeat(given["temperatures"], turns).tolist()
    changes = {"cycles": given["cycles"] * turns, "updates": 1, "temperatures": temperatures}
    return replace(problem, settling=given | changes)


def recorded(model: Model, problem: Problem, weights: Floats) -> Tested:
    job = Job(problem)
    runs = job.new_runs(1)
    runs["weights"][:], runs.seeds[:] = weights, model.training.seed
    layers = enumerate(model.spec.layers.values(), 1)
    return job.test(runs, [number for number, u in layers if u.role in (HIDDEN, OUTPUT)], PIECES)
