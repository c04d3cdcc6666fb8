"""The arithmetic of one cycle of settling, as the engine's memory holds it."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.base.jsonable import jsonable
from pdpsim.base.notebook import Shown
from pdpsim.data.patterns import Patterns
from pdpsim.engine import HIDDEN, OUTPUT, Job, Problem, Runs, stretch_starts
from pdpsim.model.model import Model
from pdpsim.spec.schema import LayerSpec

USUAL_CYCLE = 2  # the first in which units hear one another
PIECES = ("before", "act", "net", "internal", "inhibition", "external")
VALUES_PER_UPDATE = 25  # an Update takes the memory of about so many numbers in an array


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
    settling = model.spec.settling
    assert settling
    cycle = cycle or min(USUAL_CYCLE, settling.cycles)
    if cycle > settling.cycles:
        raise PdpsimError(f"there are only {settling.cycles:,} cycles. Give --cycles.", "--cycle")
    row = patterns.index(only) if only else 0
    problem = replace(model.problem(patterns, records=True), wanted=np.array([row]))
    updates_of = updates_in_turn if problem.at_random else updates_together
    return Cycle(model, patterns.name(row), cycle, updates_of(model, weights, problem, cycle))


def updates_together(model: Model, weights: Floats, problem: Problem, cycle: int) -> list[Update]:
    """The update of every unit in this cycle, in the net's order."""
    job = Job(replace(problem, wanted_cycles=range(cycle - 1, cycle)))
    layers = enumerate(model.spec.layers.values(), 1)
    numbers = [number for number, layer in layers if layer.role in (HIDDEN, OUTPUT)]
    tested = job.test(one_run(job, model, weights), numbers, PIECES)
    values = {name: flat_list(np.concatenate(each, axis=3)) for name, each in tested.pieces.items()}
    return [
        Update(
            layer.name,
            name,
            values["before"][k],
            values["internal"][k],
            values["inhibition"][k] if layer.splits else None,
            values["external"][k] if layer.external else None,
            values["net"][k],
            values["act"][k],
        )
        for k, (layer, name) in enumerate(computed_units(model))
    ]


def updates_in_turn(model: Model, weights: Floats, problem: Problem, cycle: int) -> list[Update]:
    """The updates of this cycle in random order, as their units were drawn."""
    assert model.spec.settling
    units = computed_units(model)
    count = model.spec.settling.updates or len(units)
    most = limits.KEPT_VALUES // VALUES_PER_UPDATE
    limits.check(count, most, "updates to trace", remedy="Give fewer --updates.")
    job = Job(turn_by_turn(problem, count, cycle))
    turns = job.test_turns(one_run(job, model, weights))
    drawn = [units[k] for k in turns.drawn.ravel().tolist()]
    figures = map(flat_list, (turns.before, turns.external, turns.net, turns.act))
    return [
        Update(layer.name, name, before, None, None, given if layer.external else None, net, act)
        for (layer, name), before, given, net, act in zip(drawn, *figures, strict=True)
    ]


def turn_by_turn(problem: Problem, turns: int, cycle: int) -> Problem:
    """Make each update a cycle of its own, and want those that make up this cycle.

    The draws are the same, as they go by the update's number.
    """
    assert problem.settling and problem.wanted is not None
    given, (row,) = dict(problem.settling), problem.wanted
    reached = (row - stretch_starts(problem)[row]) * given["cycles"] + cycle
    temperatures = np.repeat(given["temperatures"][:reached], turns).tolist()
    changes = {"cycles": given["cycles"] * turns, "updates": 1, "temperatures": temperatures}
    wanted = range((cycle - 1) * turns, cycle * turns)
    return replace(problem, settling=given | changes, wanted_cycles=wanted)


def computed_units(model: Model) -> list[tuple[LayerSpec, str]]:
    layers = model.spec.having(HIDDEN, OUTPUT)
    return [(layer, name) for layer in layers for name in model.unit_names[layer.name]]


def one_run(job: Job, model: Model, weights: Floats) -> Runs:
    runs = job.new_runs(1)
    runs["weights"][:] = weights
    runs.seeds[:] = model.training.seed
    return runs


def flat_list(values: Floats) -> list[float]:
    """The values as a flat list, with -0.0 turned into 0.0."""
    return (values.ravel() + 0.0).tolist()
