"""The arithmetic of single presentations, as the engine's memory holds it after each."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pdpsim import limits
from pdpsim.engine.driver import examine
from pdpsim.engine.job import Job
from pdpsim.engine.packs import Floats
from pdpsim.engine.passes import unit_slope
from pdpsim.engine.records import DIVERGED, HIDDEN, OUTPUT, PATTERN, RUNNING, STATUS
from pdpsim.jsonable import jsonable
from pdpsim.simulation.learnable import check_trainable
from pdpsim.simulation.model import Model
from pdpsim.simulation.progress import Progress, seated

MOST_USUAL_STEPS = 16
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

        shown = ("epoch", "pattern", "net", "activations", "targets", "errors", "slopes", "deltas")
        steps = [
            {key: getattr(step, key) for key in (*shown, "updated")}
            | {"change": named(step.change), "momentum_share": named(step.momentum_share)}
            | named(step.after)
            for step in self.steps
        ]
        return jsonable({"steps": steps})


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
    batch, found = seated(model, job, progress), list[Step]()
    weights, change = progress.weights, progress.change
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
            moved = (latest, model.training.momentum * change) if updated else (0 * latest,) * 2
            name = patterns.name(int(index[0]))
            found.append(
                Step(
                    epoch, name, *unit_values(model, job, regions), updated, weights, *moved, after
                )
            )  # type: ignore[call-arg]
            weights, change = after, latest
    return Trace(model, found)


def unit_values(model: Model, job: Job, regions: list[Floats]) -> tuple[dict[str, Floats], ...]:
    """net, activations, targets, errors, slopes and deltas, for the layers that have each."""
    ends = np.cumsum([layer.size for layer in model.spec.layers.values()])
    by_layer = zip(*(np.split(region + 0.0, ends[:-1]) for region in regions), strict=True)
    nets, acts, targets, errors, slopes, deltas = ({} for _ in range(6))  # type: ignore[var-annotated]
    for name, layer, values in zip(model.spec.layers, job.layout.layers[1:], by_layer, strict=True):
        net, acts[name], target, error, delta = values
        if layer.role in (HIDDEN, OUTPUT):
            nets[name] = net
        if layer.role == OUTPUT:
            targets[name] = target
            error = np.where(np.isnan(target), 0.0, target - acts[name])
        if layer.role == OUTPUT or layer.needs_delta:
            errors[name] = error
        if layer.needs_delta:
            deltas[name] = delta
            if job.shape.plan.backpropagates and model.spec.layers[name].activation != "softmax":
                with np.errstate(all="ignore"):
                    slopes[name] = unit_slope(job.shape.plan, layer, net, acts[name])
    return nets, acts, targets, errors, slopes, deltas
