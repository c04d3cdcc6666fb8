"""Testing a net: a clean pass, or repeated passes with noise or lesions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from pdpsim import limits
from pdpsim.data.patterns import Patterns
from pdpsim.engine.activations import CODES, STOCHASTIC
from pdpsim.engine.driver import examine
from pdpsim.engine.job import Job
from pdpsim.engine.packs import Floats
from pdpsim.engine.records import EPOCH, FINAL_TSS, INPUT, NOISE, OUTPUT, SEED
from pdpsim.jsonable import jsonable
from pdpsim.simulation.lesions import Lesion, read_lesions
from pdpsim.simulation.measures import association, correctness, squared_errors
from pdpsim.simulation.model import Model

USUAL_REPEATS = 100
BATCH_VALUES = 2_000_000  # how much is recorded at once, over repeats or over runs


@dataclass(frozen=True, eq=False)
class TestResult:
    """Arrays have a row per pattern. With several repeats, each figure is their mean."""

    __test__ = False  # for pytest, which would take it for a test

    model: Model
    patterns: Patterns
    activations: dict[str, Floats]
    targets: Floats
    pss: Floats
    correct: Floats | None  # None where the targets are graded and there is no tolerance
    tss: float
    repeats: Floats  # (repeat, 2): each one's tss and percent correct
    conditions: tuple[str, ...] = ()
    groups: tuple[int, ...] = ()  # how many patterns each row is the mean of, once averaged

    @property
    def names(self) -> list[str]:
        return self.patterns.names

    @property
    def inputs(self) -> Floats:
        return self.patterns.inputs

    @cached_property
    def outputs(self) -> Floats:
        return np.hstack([self.activations[u.name] for u in self.model.spec.having(OUTPUT)])

    @property
    def percent_correct(self) -> float | None:
        if self.correct is None:
            return None
        return 100 * float(np.nanmean(np.repeat(self.correct, self.groups or 1)))

    @property
    def is_mean(self) -> bool:
        return len(self.repeats) > 1 or bool(self.groups)

    @cached_property
    def measures(self) -> dict[str, Floats]:
        """ndp, nvl and vcor: normalised dot product, normalised length, vector correlation."""
        return association(self.outputs, self.targets)

    def part(self, rows: list[int]) -> "TestResult":
        """Some of the patterns, each still in the context that it had among all of them."""
        pss, correct = self.pss[rows], None if self.correct is None else self.correct[rows]
        return replace(
            self,
            patterns=self.patterns.part(rows),
            activations={name: values[rows] for name, values in self.activations.items()},
            targets=self.targets[rows],
            pss=pss,
            correct=None if correct is None or np.isnan(correct).all() else correct,
            tss=float(pss.sum()),
            repeats=self.repeats[:0],
            groups=tuple(self.groups[row] for row in rows if self.groups),
        )

    def averaged(self) -> "TestResult":
        """Patterns whose names agree up to the first full stop become one row, their mean."""
        groups: dict[str, list[int]] = {}
        for row, name in enumerate(self.names):
            groups.setdefault(name.partition(".")[0], []).append(row)

        def means(values: Floats) -> Floats:
            return np.array([values[rows].mean(axis=0) for rows in groups.values()])

        firsts = self.patterns.part([rows[0] for rows in groups.values()])
        return replace(
            self,
            patterns=replace(firsts, inputs=means(self.inputs), given_names=list(groups)),
            activations={name: means(values) for name, values in self.activations.items()},
            targets=means(self.targets),
            pss=means(self.pss),
            correct=None if self.correct is None else means(self.correct),
            groups=tuple(map(len, groups.values())),
        )

    def columns(self) -> dict[str, Any]:
        found = {"input": self.inputs, "target": self.targets, "output": self.outputs}
        correct = np.full(len(self.pss), np.nan) if self.correct is None else self.correct
        return found | {"pss": self.pss, "correct": correct} | self.measures

    def rows(self, chosen: slice = slice(None)) -> list[dict[str, Any]]:
        """A row per pattern, of arrays and numbers."""
        columns = {key: values[chosen] for key, values in self.columns().items()}
        layers = {name: values[chosen] for name, values in self.activations.items()}
        return [
            {"name": self.patterns.name(index)}
            | {key: values[k] for key, values in columns.items()}
            | {"activations": {name: values[k] for name, values in layers.items()}}
            for k, index in enumerate(range(len(self.patterns))[chosen])
        ]

    def totals(self) -> dict[str, Any]:
        totals: dict[str, Any] = {"tss": self.tss, "percent_correct": self.percent_correct}
        if len(self.repeats) > 1:
            totals["repeats"] = [{"tss": t, "percent_correct": p} for t, p in self.repeats.tolist()]
        return jsonable(totals)

    def to_dict(self) -> dict[str, Any]:
        return self.totals() | {"patterns": jsonable(self.rows())}


def clean_passes(
    model: Model,
    job: Job,
    weights: Floats,
    layers: Sequence[str] = (),
    noise: float = 0.0,
    first: int = 0,
) -> tuple[Floats, dict[str, Floats]]:
    """For each row of weights: tss, and these layers' activations as (row, pattern, unit).

    With noise, the rows are repeats, numbered from `first`, and tss is not found.
    """
    batch = job.new_batch(len(weights))
    batch.weights[:], batch.dials[:, NOISE] = weights, noise
    batch.counters[:, SEED] = model.training.seed
    batch.counters[:, EPOCH] = (
        -2 - first - np.arange(len(weights))
    )  # draws that training never makes
    numbers = [1 + list(model.spec.layers).index(name) for name in layers]
    watched = job.layout.unit_slots(numbers)
    watched[:, 0] += job.shape.plan.at.act
    tape = examine(job, batch, watched if layers else None, job.count if noise else 0)
    ends = np.cumsum([model.spec.layers[name].size for name in layers], dtype=int)
    return batch.dials[:, FINAL_TSS], dict(zip(layers, np.split(tape, ends, axis=2), strict=False))


def noisy_job(model: Model, patterns: Patterns) -> Job:
    """Noise belongs to training passes, so this is one in which nothing learns or is drawn."""
    problem = model.problem(
        patterns, order="sequential", noisy=True, taped=True, batch=len(patterns)
    )
    layers = tuple(
        units._replace(activation=CODES["logistic"]) if units.activation == STOCHASTIC else units
        for units in problem.wiring.layers
    )
    wiring = replace(problem.wiring, layers=layers, free=np.zeros_like(problem.wiring.free))
    return Job(replace(problem, wiring=wiring))


def test_net(
    model: Model,
    weights: Floats,
    patterns: Patterns,
    noise: float = 0.0,
    lesions: Sequence[str] = (),
    repeats: int | None = None,
) -> TestResult:
    lesion = read_lesions(model, lesions)
    repeats = (repeats or USUAL_REPEATS) if noise or lesion.is_random else 1
    job = noisy_job(model, patterns) if noise else Job(model.problem(patterns, taped=True))
    targets, count = model.targets_of(patterns), len(patterns)
    recorded = [name for name, layer in model.spec.layers.items() if layer.role != INPUT]
    size = count * sum(model.spec.layers[name].size for name in recorded)
    limits.check(size, limits.KEPT_VALUES, "activations", remedy="Test fewer patterns at once.")
    limits.check(repeats, limits.SWEEP_RUNS, "repeats")
    sums: dict[Any, Any] = {}
    scores = []
    at_once = max(1, BATCH_VALUES // (size + len(weights)))
    for first in range(0, repeats, at_once):
        numbers = range(first, min(first + at_once, repeats))
        tss, found = damaged_passes(model, job, weights, recorded, noise, lesion, numbers)
        outputs = np.concatenate([found[u.name] for u in model.spec.having(OUTPUT)], axis=2)
        pss = squared_errors(outputs, targets)
        correct = correctness(outputs, targets, model.training.tolerance)
        for key, values in (
            *found.items(),
            (0, pss),
            (1, correct),
        ):  # no layer is named by a number
            sums[key] = sums.get(key, 0.0) + values.sum(axis=0)
        judged = ~np.isnan(correct[0])
        percents = 100 * correct[:, judged].mean(axis=1) if judged.any() else np.nan * tss
        scores.append(np.column_stack([pss.sum(axis=1) if noise or lesions else tss, percents]))
    means = {key: values / repeats for key, values in sums.items()}
    inputs = np.split(
        patterns.inputs, np.cumsum([u.size for u in model.spec.having(INPUT)]), axis=1
    )
    means |= dict(zip((layer.name for layer in model.spec.having(INPUT)), inputs, strict=False))
    each = np.concatenate(scores)
    return TestResult(
        model,
        patterns,
        {name: means[name] for name in model.spec.layers},
        targets,
        means[0],
        means[1] if judged.any() else None,
        float(each[:, 0].mean()),
        each,
        tuple([f"noise {noise:g}"] * bool(noise) + [f"lesion {name}" for name in lesions]),
    )


def damaged_passes(
    model: Model,
    job: Job,
    weights: Floats,
    layers: list[str],
    noise: float,
    lesion: Lesion,
    repeats: range,
) -> tuple[Floats, dict[str, Floats]]:
    damage = [lesion.draw(repeat) for repeat in repeats]
    spared = np.array([np.where(cut, 0.0, weights) for cut, _ in damage])
    tss, found = clean_passes(model, job, spared, layers, noise, repeats[0])
    for row, (_, dead) in enumerate(damage):
        for name in dead.keys() & found.keys():
            found[name][row][:, dead[name]] = 0.0
    return tss, found
