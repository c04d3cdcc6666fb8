"""The arithmetic of single presentations, as the engine's memory holds it after each."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pdpsim import limits
from pdpsim.array_types import Floats
from pdpsim.engine import DIVERGED, HIDDEN, OPTIMIZERS, OUTPUT, RULES, Job
from pdpsim.jsonable import jsonable
from pdpsim.simulation.learnable import check_trainable
from pdpsim.simulation.model import Model
from pdpsim.simulation.progress import Progress, going_on, one_run

MOST_USUAL_STEPS = 16
UNIT_FIELDS = ("net", "activations", "targets", "errors", "slopes", "deltas")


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
    memory: dict[str, Floats]  # what the optimizer remembers after it
    gradient: Floats  # of the whole batch, as the optimizer is given it
    gradient_length: float  # before `max_gradient` shortened it; NaN if that is not in use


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
            | {"gradient": named(step.gradient)}
            | {
                "memory": {
                    k: named(v) if v.ndim else v for k, v in step.memory.items() if k != "change"
                }
            }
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
    job, progress = Job(model.problem(patterns, traces=True)), going_on(model, progress)
    size = 2 * len(progress.weights) + 6 * sum(layer.size for layer in model.spec.layers.values())
    limits.check(steps * (size + 500), limits.KEPT_VALUES // 4, "values to trace", "--steps")
    runs, found = one_run(model, job, progress), list[Step]()
    earlier, optimizer = runs.lasting(0), OPTIMIZERS[model.training.optimizer]
    momentum = model.training.momentum * optimizer.adds_momentum
    while len(found) < steps and runs.statuses[0] != DIVERGED:
        epoch = progress.epochs + len(found) // job.count + 1
        presented, states = job.trace(runs, min(job.count, steps - len(found)))
        for position, pattern in enumerate(presented):
            now = {name: values[position] for name, values in states.items()}
            updated = (position + 1) % job.problem.batch == 0 or position + 1 == job.count
            step = Step(
                epoch=epoch,
                pattern=patterns.name(int(pattern)),
                **unit_values(model, job, now),
                updated=updated,
                before=earlier["weights"],
                change=now["change"] * updated,
                momentum_share=momentum * earlier["change"] * updated,
                after=now["weights"],
                memory={name: now[name] for name in optimizer.memory},
                gradient=now["used_gradient"] * updated,
                gradient_length=float(now.get("gradient_length", np.nan)),
            )
            found.append(step)
            earlier = now
    return Trace(model, found)


def unit_values(model: Model, job: Job, state: dict[str, Floats]) -> dict[str, dict[str, Floats]]:
    """Each of UNIT_FIELDS, for the layers that have it."""
    found: dict[str, dict[str, Floats]] = {field: {} for field in UNIT_FIELDS}
    first = 0
    for number, (name, layer) in enumerate(model.spec.layers.items(), 1):
        own = {
            piece: values[first : first + layer.size] + 0.0
            for piece, values in state.items()
            if values.ndim
        }
        first += layer.size
        found["activations"][name] = own["act"]
        if layer.role in (HIDDEN, OUTPUT):
            found["net"][name] = own["net"]
        if layer.role == OUTPUT:
            found["targets"][name] = target = own["target"]
            found["errors"][name] = np.where(np.isnan(target), 0.0, target - own["act"])
        if job.has_deltas(number):
            found["errors"][name] = own["error"]
            found["deltas"][name] = own["delta"]
            if RULES[model.training.rule].backpropagates and not layer.kind.is_normalised:
                found["slopes"][name] = own["slope"]
    return found
