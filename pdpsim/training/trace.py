"""The arithmetic of single presentations, as the engine's memory holds it after each."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Floats
from pdpsim.base.jsonable import jsonable
from pdpsim.base.notebook import Shown
from pdpsim.engine import CONTEXT, DIVERGED, HIDDEN, OPTIMIZERS, OUTPUT, RULES, Job
from pdpsim.model.curriculum import Phase
from pdpsim.model.learnable import check_trainable
from pdpsim.model.model import Model
from pdpsim.training.carrying import ready_for
from pdpsim.training.cohort import Cohort, cohort_of
from pdpsim.training.jobs import engine_runs
from pdpsim.training.progress import Progress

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
    cycles: list[dict[str, dict[str, Floats]]]  # in settling: the fields above, for each cycle
    ends_trial: bool  # False if error comes back to it from the next step
    updated: bool  # False within a batch
    before: Floats
    change: Floats
    momentum_share: Floats
    after: Floats
    memory: dict[str, Floats]  # what the optimizer remembers after it
    gradient: Floats  # of the whole batch, as the optimizer is given it
    gradient_length: float  # before `max_gradient` shortened it; NaN if that is not in use


@dataclass(frozen=True, eq=False, repr=False)
class Trace(Shown):
    model: Model
    steps: list[Step]

    @property
    def trials(self) -> list[list[Step]]:
        """The steps, cut where error stops going back."""
        ends = [number for number, step in enumerate(self.steps[:-1], 1) if step.ends_trial]
        return [self.steps[a:b] for a, b in pairwise([0, *ends, len(self.steps)])]

    def to_dict(self) -> dict[str, Any]:
        network = self.model.network

        def named(vector: Floats) -> dict[str, Any]:
            return {"weights": network.weights(vector), "biases": network.biases(vector)}

        steps = [
            {key: getattr(step, key) for key in ("epoch", "pattern", *UNIT_FIELDS, "updated")}
            | ({"cycles": step.cycles} if step.cycles else {})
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
def trace_net(phase: Phase, progress: Progress, steps: int | None = None) -> Trace:
    """The next presentations of training: by default one epoch, or the start of a long one."""
    model = phase.model
    patterns = model.need_patterns(with_targets=True)
    check_trainable(model.spec, model.network, model.document)
    cohort = ready_for(phase, cohort_of(progress, model), will_train=np.array([True]))
    job = Job(model.problem(patterns, traces=True, lesioned="intact" in cohort.state))
    usual = min(len(patterns), MOST_USUAL_STEPS)
    # By default the last trial is shown whole, if it is not long.
    most = steps or min(len(patterns), usual + min(job.problem.span - 1, 2 * MOST_USUAL_STEPS))
    limits.check(
        most * values_in_step(model), limits.KEPT_VALUES // 4, "values to trace", "--steps"
    )
    found = list[Step]()
    for step in traced_steps(model, job, cohort, most):
        found.append(step)
        if not steps and len(found) >= usual and step.ends_trial:
            break
    return Trace(model, found)


def values_in_step(model: Model) -> int:
    spec = model.spec
    size = 2 * len(model.network.start) + 6 * sum(layer.size for layer in spec.layers.values())
    return (size + 500) * (spec.settling.cycles if spec.settling else 1)


def traced_steps(model: Model, job: Job, cohort: Cohort, count: int) -> Iterator[Step]:
    patterns, runs = model.need_patterns(), engine_runs(job, cohort, {0: model})
    earlier, optimizer = runs.lasting(0), OPTIMIZERS[model.training.optimizer]
    momentum = model.training.momentum * optimizer.adds_momentum
    for epoch, done in enumerate(range(0, count, job.count), int(cohort.epochs[0]) + 1):
        traced = job.trace(runs, min(job.count, count - done))
        for position, pattern in enumerate(traced.patterns):
            cycles = [
                {name: values[position, cycle] for name, values in traced.pieces.items()}
                for cycle in range(traced.pieces["act"].shape[1])
            ]
            units = [unit_values(model, job, cycle) for cycle in cycles]
            updated = bool(traced.ends_batch[position])
            now = cycles[-1] if traced.ends_trial[position] else cycles[-1] | earlier
            yield Step(
                epoch=epoch,
                pattern=patterns.name(int(pattern)),
                **units[-1],
                cycles=units if model.spec.settling else [],
                ends_trial=bool(traced.ends_trial[position]),
                updated=updated,
                before=earlier["weights"],
                change=now["change"] * updated,
                momentum_share=momentum * earlier["change"] * updated,
                after=now["weights"],
                memory={name: now[name] for name in optimizer.memory},
                gradient=now["used_gradient"] * updated,
                gradient_length=float(now.get("gradient_length", np.nan)),
            )
            earlier = {name: now[name] for name in earlier}
        if runs.statuses[0] == DIVERGED:
            return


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
        if model.spec.competes:
            continue
        if layer in model.spec.side(OUTPUT):
            found["targets"][name] = target = own["target"]
            answer = (
                own["internal"] + own.get("inhibition", 0) if model.spec.associates else own["act"]
            )
            found["errors"][name] = np.where(np.isnan(target), 0.0, target - answer)
        if job.has_deltas(number):
            found["errors"][name] = own["error"]
        if job.has_deltas(number) and layer.role != CONTEXT:
            found["deltas"][name] = own["delta"]
            if RULES[model.training.rule].backpropagates and not layer.kind.is_normalised:
                found["slopes"][name] = own["slope"]
    return found
