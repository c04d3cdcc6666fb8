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
PIECES = ("before", "act", "net", "internal", "inhibition", "external")  # of engine state
VALUES_PER_UPDATE = 25  # an Update takes the memory of about so many numbers in an array


class Update(NamedTuple):
    """One unit's update: its activation `before`, its `net` input, and its activation `after`.

    `internal` is the bias plus the sum of weight * sender. For a unit that treats excitation and
    inhibition apart, it is just the positive part, and `inhibition` is the rest. `external` is the
    input from outside the net. A figure that does not apply to the unit is None.
    """

    layer: str
    unit: str
    before: float
    internal: float | None
    inhibition: float | None
    external: float | None
    net: float
    after: float


@dataclass(frozen=True, eq=False, repr=False)
class Cycle(Shown):
    """The arithmetic of one cycle of settling on one pattern. `Run.trace_cycle` returns this.

    `updates` has an `Update` for every unit. If units are updated in random order, it has one for
    each unit that was drawn, in turn.
    """

    model: Model
    pattern: str
    cycle: int
    updates: list[Update]

    def to_dict(self) -> dict[str, Any]:
        """Return the pattern's name, the cycle and its updates, as plain numbers and lists."""
        updates = [update._asdict() for update in self.updates]
        return jsonable({"pattern": self.pattern, "cycle": self.cycle, "updates": updates})


def trace_cycle(
    model: Model, weights: Floats, patterns: Patterns, only: str | None, cycle: int | None
) -> Cycle:
    """Trace a cycle, counted from 1, for the pattern that `only` names, or else for the first."""
    settling = model.spec.settling
    assert settling
    cycle = cycle or min(USUAL_CYCLE, settling.cycles)
    if cycle > settling.cycles:
        raise PdpsimError(f"there are only {settling.cycles:,} cycles. Give --cycles.", "--cycle")
    row = patterns.index(only) if only else 0
    problem = replace(model.problem(patterns, records=True), wanted=np.array([row]))
    updates_of = updates_in_turn if problem.in_random_order else updates_together
    return Cycle(model, patterns.name(row), cycle, updates_of(model, weights, problem, cycle))


def updates_together(model: Model, weights: Floats, problem: Problem, cycle: int) -> list[Update]:
    """Return the update of every unit in this cycle, in the net's order."""
    job = Job(replace(problem, wanted_cycles=range(cycle - 1, cycle)))
    numbered_layers = enumerate(model.spec.layers.values(), 1)
    numbers = [number for number, layer in numbered_layers if layer.role in (HIDDEN, OUTPUT)]
    tested = job.test(one_run(job, model, weights), numbers, PIECES)
    # Each piece has an array for each layer, shaped (net, pattern, cycle, unit).
    values = {
        name: flat_list(np.concatenate(arrays, axis=3)) for name, arrays in tested.pieces.items()
    }
    return [
        Update(
            layer=layer.name,
            unit=unit,
            before=values["before"][index],
            internal=values["internal"][index],
            inhibition=values["inhibition"][index] if layer.splits else None,
            external=values["external"][index] if layer.external else None,
            net=values["net"][index],
            after=values["act"][index],
        )
        for index, (layer, unit) in enumerate(computed_units(model))
    ]


def updates_in_turn(model: Model, weights: Floats, problem: Problem, cycle: int) -> list[Update]:
    """Return the updates of this cycle in a net that draws its units at random, in turn."""
    assert model.spec.settling
    units = computed_units(model)
    count = model.spec.settling.updates or len(units)
    most = limits.KEPT_VALUES // VALUES_PER_UPDATE
    limits.check(count, most, "updates to trace", remedy="Give fewer --updates.")
    job = Job(turn_by_turn(problem, count, cycle))
    turns = job.test_turns(one_run(job, model, weights))
    drawn = [units[number] for number in turns.drawn.ravel().tolist()]
    before = flat_list(turns.before)
    external = flat_list(turns.external)
    net = flat_list(turns.net)
    after = flat_list(turns.act)
    return [
        Update(
            layer=layer.name,
            unit=unit,
            before=before[turn],
            internal=None,
            inhibition=None,
            external=external[turn] if layer.external else None,
            net=net[turn],
            after=after[turn],
        )
        for turn, (layer, unit) in enumerate(drawn)
    ]


def turn_by_turn(problem: Problem, turns: int, cycle: int) -> Problem:
    """Return the problem with each update as a cycle of its own, so that each can be recorded.

    `turns` is the number of updates in a true cycle, and only those of `cycle` are recorded. The
    random draws stay the same, since they go by the update's number.
    """
    assert problem.settling and problem.wanted is not None
    settling = dict(problem.settling)
    (row,) = problem.wanted
    # The temperatures run on through the earlier patterns of the same sequence.
    earlier_patterns = row - stretch_starts(problem)[row]
    cycles_so_far = earlier_patterns * settling["cycles"] + cycle
    temperatures = np.repeat(settling["temperatures"][:cycles_so_far], turns).tolist()
    settling |= {"cycles": settling["cycles"] * turns, "updates": 1, "temperatures": temperatures}
    wanted = range((cycle - 1) * turns, cycle * turns)
    return replace(problem, settling=settling, wanted_cycles=wanted)


def computed_units(model: Model) -> list[tuple[LayerSpec, str]]:
    """Return the layer and the name of each hidden and output unit, in the net's order."""
    layers = model.spec.having(HIDDEN, OUTPUT)
    return [(layer, name) for layer in layers for name in model.unit_names[layer.name]]


def one_run(job: Job, model: Model, weights: Floats) -> Runs:
    """Return the engine's state for a single run, with these weights and the model's seed."""
    runs = job.new_runs(1)
    runs["weights"][:] = weights
    runs.seeds[:] = model.training.seed
    return runs


def flat_list(values: Floats) -> list[float]:
    """Return the values as a flat list, with -0.0 turned into 0.0."""
    return (values.ravel() + 0.0).tolist()
