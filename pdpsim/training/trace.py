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
from pdpsim.spec.schema import LayerSpec
from pdpsim.training.carrying import ready_for
from pdpsim.training.cohort import Cohort, cohort_of
from pdpsim.training.jobs import engine_runs
from pdpsim.training.progress import Progress

MOST_USUAL_STEPS = 16
UNIT_FIELDS = (
    *("net", "noise", "plus", "activations", "answers"),
    *("targets", "errors", "slopes", "deltas"),
)


@dataclass(frozen=True, eq=False, repr=False)
class TracedStep:
    """The arithmetic of one pattern's presentation in training.

    The values of units are by layer name. Vectors of weights are read with `model.network`.
    """

    epoch: int
    pattern: str
    net: dict[str, Floats]
    noise: dict[str, Floats]  # on the net input, for the layers that have it
    plus: dict[str, Floats]  # contrastive only: act in the plus phase. The rest are of the minus
    activations: dict[str, Floats]
    answers: dict[str, Floats]  # contrastive only: the outputs' means over the scored cycles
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
    """The arithmetic of some presentations in a row, as `pdpsim trace` shows it."""

    model: Model
    steps: list[TracedStep]

    @property
    def trials(self) -> list[list[TracedStep]]:
        """The steps, cut where error stops going back."""
        ends = [number for number, step in enumerate(self.steps[:-1], 1) if step.ends_trial]
        return [self.steps[a:b] for a, b in pairwise([0, *ends, len(self.steps)])]

    def to_dict(self) -> dict[str, Any]:
        """Return the trace as plain values, as `--format json` prints it."""
        content: dict[str, Any] = {"steps": [step_content(self.model, step) for step in self.steps]}
        if scales := self.model.scaling.scales():
            content["scaling"] = scales
        return jsonable(content)


def step_content(model: Model, step: TracedStep) -> dict[str, Any]:
    """Return one step as a mapping, with each vector of weights split up by connection."""

    def by_name(vector: Floats) -> dict[str, Any]:
        return {"weights": model.network.weights(vector), "biases": model.network.biases(vector)}

    content = {key: getattr(step, key) for key in ("epoch", "pattern", *UNIT_FIELDS, "updated")}
    if step.cycles:
        content["cycles"] = step.cycles
    for key in ("change", "momentum_share", "gradient"):
        content[key] = by_name(getattr(step, key))
    content["memory"] = {
        name: by_name(values) if values.ndim else values
        for name, values in step.memory.items()
        if name != "change"
    }
    return content | by_name(step.after)


@np.errstate(all="ignore")  # a diverging run is traced as it is
def trace_net(phase: Phase, progress: Progress, steps: int | None = None) -> Trace:
    """Trace the next `steps` presentations: by default one epoch, or the start of a long one."""
    model = phase.model
    patterns = model.need_patterns(with_targets=True)
    check_trainable(model.spec, model.network, model.document)
    cohort = ready_for(phase, cohort_of(progress, model), will_train=np.array([True]))
    job = Job(model.problem(patterns, traces=True, lesioned="intact" in cohort.state))
    usual = min(len(patterns), MOST_USUAL_STEPS)
    # By default the last trial is shown whole, if it is not long.
    rest_of_trial = min(job.problem.span - 1, 2 * MOST_USUAL_STEPS)
    most = steps or min(len(patterns), usual + rest_of_trial)
    values = most * values_in_step(model)
    limits.check(values, limits.KEPT_VALUES // 4, "values to trace", "--steps")
    traced = []
    for step in traced_steps(model, job, cohort, most):
        traced.append(step)
        if not steps and len(traced) >= usual and step.ends_trial:
            break
    return Trace(model, traced)


def values_in_step(model: Model) -> int:
    """Estimate how many values the trace of one presentation holds."""
    spec = model.spec
    size = 2 * len(model.network.start) + 6 * sum(layer.size for layer in spec.layers.values())
    return (size + 500) * (spec.settling.cycles if spec.settling else 1)


def traced_steps(model: Model, job: Job, cohort: Cohort, count: int) -> Iterator[TracedStep]:
    """Train a cohort of one for `count` presentations, and yield the arithmetic of each."""
    patterns = model.need_patterns()
    runs = engine_runs(job, model, cohort, {0: model})
    optimizer = OPTIMIZERS[model.training.optimizer]
    momentum = model.training.momentum if optimizer.adds_momentum else 0.0
    earlier = runs.lasting(0)
    epoch = int(cohort.epochs[0])
    for done in range(0, count, job.count):
        epoch += 1
        traced = job.trace(runs, min(job.count, count - done))
        for position, pattern in enumerate(traced.patterns):
            cycles = [
                {name: values[position, cycle] for name, values in traced.pieces.items()}
                for cycle in range(traced.pieces["act"].shape[1])
            ]
            units = [unit_values(model, job, cycle) for cycle in cycles]
            if model.spec.contrasts:  # an answer is a mean, so only the last cycle has one
                units = [*(each | {"answers": {}, "errors": {}} for each in units[:-1]), units[-1]]
            ends_trial = bool(traced.ends_trial[position])
            updated = bool(traced.ends_batch[position])
            # Within a trial, the weights and the optimizer's memory are still as they were.
            now = cycles[-1] if ends_trial else cycles[-1] | earlier
            # Between updates, the engine's memory still holds the changes of the last one.
            share_applied = 1.0 if updated else 0.0
            yield TracedStep(
                epoch=epoch,
                pattern=patterns.name(int(pattern)),
                **units[-1],
                cycles=units if model.spec.settling else [],
                ends_trial=ends_trial,
                updated=updated,
                before=earlier["weights"],
                change=now["change"] * share_applied,
                momentum_share=momentum * earlier["change"] * share_applied,
                after=now["weights"],
                memory={name: now[name] for name in optimizer.memory},
                gradient=now["used_gradient"] * share_applied,
                gradient_length=float(now.get("gradient_length", np.nan)),
            )
            earlier = {name: now[name] for name in earlier}
        if runs.statuses[0] == DIVERGED:
            return


def unit_values(model: Model, job: Job, state: dict[str, Floats]) -> dict[str, dict[str, Floats]]:
    """Return each of UNIT_FIELDS by layer name, from the engine's state in one cycle."""
    by_field: dict[str, dict[str, Floats]] = {field: {} for field in UNIT_FIELDS}
    first = 0
    for number, layer in enumerate(model.spec.layers.values(), 1):
        units = slice(first, first + layer.size)
        own = {piece: values[units] + 0.0 for piece, values in state.items() if values.ndim}
        for field, values in layer_values(model, layer, own, job.has_deltas(number)).items():
            by_field[field][layer.name] = values
        first = units.stop
    return by_field


def layer_values(
    model: Model, layer: LayerSpec, state: dict[str, Floats], has_deltas: bool
) -> dict[str, Floats]:
    """Return those of UNIT_FIELDS that one layer has, from its part of the engine's state."""
    spec = model.spec
    fields = {"activations": state["act"]}
    if layer.role in (HIDDEN, OUTPUT):
        fields["net"] = state["net"]
    if layer.noise and not (spec.settling and spec.settling.order == "random"):
        fields["noise"] = state["net_noise"]  # in random order, each turn has noise of its own
    if layer in spec.map_layers:
        fields["deltas"] = state["delta"]
    if spec.competes:
        return fields
    if layer in spec.side(OUTPUT):
        answer = state["act"]
        if spec.associates:  # it is scored by the input that it gets from the other units
            answer = state["internal"] + state.get("inhibition", 0)
        if spec.contrasts:
            answer = fields["answers"] = state["summed_act"] / spec.answer_cycles
        fields["targets"] = state["target"]
        fields["errors"] = np.where(np.isnan(state["target"]), 0.0, state["target"] - answer)
    if spec.contrasts:  # it has no deltas that last beyond a cycle
        return fields | {"plus": state["plus_act"]}
    if has_deltas:
        fields["errors"] = state["error"]
    if has_deltas and layer.role != CONTEXT:
        fields["deltas"] = state["delta"]
        if RULES[model.training.rule].backpropagates and not layer.kind.is_normalised:
            fields["slopes"] = state["slope"]
    return fields
