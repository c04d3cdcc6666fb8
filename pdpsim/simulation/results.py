"""What a test found."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from pdpsim.data.patterns import Patterns
from pdpsim.engine.packs import Floats
from pdpsim.engine.records import OUTPUT
from pdpsim.jsonable import jsonable
from pdpsim.simulation.measures import association
from pdpsim.simulation.model import Model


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
