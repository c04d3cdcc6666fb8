"""The arithmetic of single presentations, as the engine's memory holds it after each."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pdpsim import limits
from pdpsim.engine.activations import SOFTMAX
from pdpsim.engine.driver import examine
from pdpsim.engine.job import Job
from pdpsim.engine.packs import Floats
from pdpsim.engine.passes import unit_slope
from pdpsim.engine.records import DIVERGED, HIDDEN, OUTPUT, PATTERN, RUNNING, STATUS
from pdpsim.jsonable import jsonable
from pdpsim.simulation.learnable import check_trainable
from pdpsim.simulation.model import Model
from pdpsim.simulation.progress import Progress, going_on, seated

MOST_USUAL_STEPS = 16
UNIT_FIELDS = ("net", "activations", "targets", "errors", "slopes", "deltas")
UNIT_REGIONS = ("net", "act", "target", "error", "delta")


@dataclass(frozen=True, eq=False)
class Step:
    """Unit values are by layer name. Weight vectors are read with `model.network`."""

    epoch: int
    pattern: str
    net: dict[str, Floats]
    activations: dict[str, Floats]
    targets: dict[str, Floats]
    errors: dict[str, Floats]
    slopes: dict[str, Floats]  # backprop only
    deltas: dict[str, Floats]
    updated: bool  # False within a batch
    before: Floats
    change: Floats
    momentum_share: Floats
    after: Floats


@dataclass(frozen=True, eq=False)
class Trace:
    model: Model
    steps: list[Step]

    def to_dict(self) -> dict[str, Any]:
        network = self.model.network

        def named(vector: Floats) -> dict[str, Any]:
            return {"weights": network.weights(vector), "biases": network.biases(vector)}

        steps = [
            {key: getattr(step, key) for key in ("epoch", "pattern", *UNIT_FIELDS, "updated")}
            | {"change": named(step.change), "momentum_share": named(step.momentum_share)}
            | named(step.after)
            for step in self.steps
        ]
        scales = self.model.scaling.scales()
        return jsonable({"steps": steps} | ({"scaling": scales} if scales else {}))


@np.errstate(all="ignore")  # a diverging run is traced as it is
def trace_net(model: Model, progress: Progress, steps: int | None = None) -> Trace:
    """The next presentations of training: by default one epoch, or the start of a long one."""
    patterns = model.need_patterns(with_targets=True)
    check_trainable(model.spec, model.network, model.document)
    steps = steps or min(len(patterns), MOST_USUAL_STEPS)
    job = Job(model.problem(patterns, stepwise=True))
    at, layout = job.shape.plan.at, job.layout
    units = layout.unit_slots(list(range(1, len(layout.layers))))[:, 0]
    parts = [np.array([at.dials + PATTERN]), *(getattr(at, name) + units for name in UNIT_REGIONS)]
    parts += [at.weights + layout.weight_slots, at.change + layout.weight_slots]
    slots = np.concatenate(parts)
    limits.check(steps * (len(slots) + 500), limits.KEPT_VALUES // 4, "values to trace", "--steps")
    progress = going_on(model, progress)
    batch, found = seated(model, job, progress), list[Step]()
    weights, change = progress.latest, progress.change
    while len(found) < steps and batch.counters[0, STATUS] != DIVERGED:
        batch.counters[0, STATUS] = RUNNING
        epoch = progress.epochs + len(found) // job.count + 1
        watched = np.column_stack([slots, np.zeros_like(slots)])
        tape = examine(job, batch, watched, min(job.count, steps - len(found)))[0]
        for position, values in enumerate(tape, 1):
            index, *regions, after, latest = np.split(
                values, np.cumsum([len(p) for p in parts[:-1]])
            )
            updated = position % job.problem.method.batch == 0 or position == job.count
            step = Step(
                epoch=epoch,
                pattern=patterns.name(int(index[0])),
                **unit_values(model, job, regions),
                updated=updated,
                before=weights,
                change=latest * updated,
                momentum_share=model.training.momentum * change * updated,
                after=after,
            )
            found.append(step)
            weights, change = after, latest
    return Trace(model, found)


def unit_values(model: Model, job: Job, regions: list[Floats]) -> dict[str, dict[str, Floats]]:
    """Each of UNIT_FIELDS, for the layers that have it."""
    ends = np.cumsum([layer.size for layer in model.spec.layers.values()])
    by_layer = zip(*(np.split(region + 0.0, ends[:-1]) for region in regions), strict=True)
    found: dict[str, dict[str, Floats]] = {field: {} for field in UNIT_FIELDS}
    plan = job.shape.plan
    for name, layer, values in zip(model.spec.layers, job.layout.layers[1:], by_layer, strict=True):
        net, act, target, error, delta = values
        found["activations"][name] = act
        if layer.role in (HIDDEN, OUTPUT):
            found["net"][name] = net
        if layer.role == OUTPUT:
            found["targets"][name] = target
            found["errors"][name] = np.where(np.isnan(target), 0.0, target - act)
        if layer.needs_delta:
            found["errors"].setdefault(name, error)
            found["deltas"][name] = delta
            if plan.backpropagates and layer.activation != SOFTMAX:
                found["slopes"][name] = unit_slope(plan, layer, net, act)
    return found
