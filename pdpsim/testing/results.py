"""What a test found."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from pdpsim.base.array_types import Floats, Ints
from pdpsim.base.jsonable import jsonable
from pdpsim.base.notebook import Shown, frame_of
from pdpsim.data.patterns import Patterns
from pdpsim.engine import INPUT, OUTPUT
from pdpsim.model.model import Model
from pdpsim.spec.schema import by_layer
from pdpsim.testing.grouping import rows_by
from pdpsim.testing.measures import association, errors_of_mean, percent_correct, sum_over
from pdpsim.testing.readings import Reading, read_outputs
from pdpsim.testing.scores import Confusion, Fit, Scorer, Scores

ROWS_AT_ONCE = 2000
MEASURES = ("ndp", "nvl", "vcor")


@dataclass(frozen=True, eq=False, repr=False)
class TestResult(Shown):
    """Arrays have a row per pattern. With several repeats, each figure is their mean.

    `inputs`, `outputs`, `targets` and `rmse` are in the file's units. `activations`, `pss` and
    `tss` are in the net's, which differ from those where the patterns are scaled.
    """

    __test__ = False  # for pytest, which would take it for a test

    model: Model
    patterns: Patterns
    activations: dict[str, Floats]
    targets: Floats
    scores: Scores
    tss: float
    repeats: Floats  # (repeat, 2): each one's tss and percent correct
    scorer: Scorer  # of all the patterns that were tested
    places: Ints  # of these among them
    conditions: tuple[str, ...] = ()
    unaveraged: "TestResult | None" = None  # where each row is the mean of several patterns
    # For each unaveraged pattern, the place of the row that holds its mean.
    mean_places: Ints = field(default_factory=lambda: np.zeros(0, int))

    @property
    def names(self) -> list[str]:
        return self.patterns.names

    @property
    def inputs(self) -> Floats:
        return self.patterns.inputs

    @cached_property
    def net_outputs(self) -> Floats:
        return np.hstack(
            [self.targets[:, :0], *(self.activations[u.name] for u in self.model.spec.side(OUTPUT))]
        )

    @cached_property
    def net_targets(self) -> Floats:
        return self.model.scaling.targets.to_net(self.targets)

    @cached_property
    def outputs(self) -> Floats:
        return self.model.scaling.targets.to_file(self.net_outputs)

    def in_file_units(self) -> dict[str, Floats]:
        """`activations`, with the inputs and the outputs as the file would have them."""
        found = dict(self.activations)
        for role, values in ((INPUT, self.inputs), (OUTPUT, self.outputs)):
            parts = by_layer(self.model.spec.side(role), values)
            found |= {layer.name: parts[layer.name] for layer in self.model.spec.having(role)}
        return found

    @property
    def has_targets(self) -> bool:
        return self.patterns.has_targets or self.model.spec.associates

    @property
    def pss(self) -> Floats:
        return self.scores["pss"]

    @property
    def correct(self) -> Floats | None:
        """None where the targets are graded and there is no tolerance."""
        return None if np.isnan(self.scores["correct"]).all() else self.scores["correct"]

    @property
    def settled_at(self) -> Floats | None:
        """In a net that settles: the cycle after which no unit moves; NaN where they still do.

        A mean is over the times that it did settle.
        """
        if "settled" not in self.scores:
            return None
        with np.errstate(invalid="ignore"):
            return self.scores["settling_time"] / self.scores["settled"]

    @cached_property
    def tss_of_mean(self) -> float:
        """What a net would leave that had learnt nothing but the mean of the targets."""
        return float((errors_of_mean(self.net_targets) ** 2).sum())

    @property
    def whole(self) -> "TestResult":
        """The totals are of the patterns themselves, not of their averages."""
        return self.unaveraged or self

    @property
    def percent_correct(self) -> float | None:
        correct = self.whole.correct
        return None if correct is None else float(percent_correct(correct[None])[0])

    @property
    def cross_entropy(self) -> float | None:
        """Summed over the patterns, as tss is; None unless the net trains on it."""
        each = self.whole.scores.get("cross_entropy")
        return None if each is None else float(each.sum())

    @cached_property
    def confusion(self) -> Confusion | None:
        return self.scorer.confusion(self.whole.scores, self.whole.places)

    @cached_property
    def fits(self) -> list[Fit]:
        """For each output with graded targets."""
        return self.scorer.fits(self.whole.scores, self.whole.places)

    @property
    def rmse(self) -> float | None:
        rmse = self.scorer.rmse(self.whole.scores, self.whole.places)
        return None if rmse is None else float(rmse)

    @property
    def r2(self) -> float | None:
        """The mean over the outputs, so that their units do not matter."""
        each = [fit.r2 for fit in self.fits if not np.isnan(fit.r2)]
        return float(np.mean(each)) if each else None

    @property
    def is_mean(self) -> bool:
        return len(self.repeats) > 1 or self.unaveraged is not None

    @cached_property
    def measures(self) -> dict[str, Floats]:
        """ndp, nvl and vcor: normalised dot product, normalised length, vector correlation."""
        scored = {name: self.scores[name] for name in MEASURES if name in self.scores}
        return scored or association(self.outputs, self.targets)

    def part(self, rows: list[int] | Ints) -> "TestResult":
        """Some of the patterns, each still in the context that it had among all of them."""
        found = replace(
            self,
            patterns=self.patterns.part(rows),
            activations={name: values[rows] for name, values in self.activations.items()},
            targets=self.targets[rows],
            scores={name: values[rows] for name, values in self.scores.items()},
            tss=float(sum_over(self.pss, np.asarray(rows))),
            repeats=self.repeats[:0],
            places=self.places[rows],
        )
        if not self.unaveraged:
            return found
        # The totals must be of the patterns behind just these means.
        behind = np.flatnonzero(np.isin(self.mean_places, found.places))
        whole = self.unaveraged.part(behind)
        return replace(found, tss=whole.tss, unaveraged=whole, mean_places=self.mean_places[behind])

    def only(self, names: Sequence[str]) -> "TestResult":
        return self.part([self.patterns.index(name) for name in names])

    @cached_property
    def readings(self) -> list[Reading]:
        """By pattern: the outputs that are `on`, `missed` and `extra`, and the `nearest` target."""
        return read_outputs(self.model, self.outputs, self.targets, self.scorer)

    def by_set(self) -> "dict[str, TestResult]":
        """Of held-out patterns that are in named sets; else it is empty."""
        return {name: self.part(rows) for name, rows in self.patterns.set_rows.items()}

    def by(self, column: str) -> "dict[str, TestResult]":
        """The patterns that have each value in a column of their file."""
        return {
            value: self.part(rows)
            for value, rows in rows_by(self.model, self.patterns, column).items()
        }

    def averaged(self) -> "TestResult":
        """Patterns whose names agree up to the first full stop become one row, their mean."""
        if self.unaveraged:
            return self
        groups: dict[str, list[int]] = {}
        for row, name in enumerate(self.names):
            groups.setdefault(name.partition(".")[0], []).append(row)

        def means(values: Floats) -> Floats:
            return np.array([values[rows].mean(axis=0) for rows in groups.values()])

        firsts = self.part([rows[0] for rows in groups.values()])
        mean_places = np.empty_like(self.places)
        for place, rows in zip(firsts.places, groups.values(), strict=True):
            mean_places[rows] = place
        return replace(
            self,
            patterns=replace(firsts.patterns, inputs=means(self.inputs), given_names=list(groups)),
            activations={name: means(values) for name, values in self.activations.items()},
            targets=means(self.targets),
            scores={name: means(self.scores[name]) for name in self.row_scores},
            places=firsts.places,
            unaveraged=self,
            mean_places=mean_places,
        )

    def columns(self) -> dict[str, Any]:
        found = {"input": self.inputs, "target": self.targets, "output": self.outputs}
        return found | self.row_figures() | self.measures

    def row_figures(self) -> dict[str, Floats]:
        hidden = ("settling_time", *["settled"] * (not self.is_mean))
        found = {name: self.scores[name] for name in self.row_scores if name not in hidden}
        return found | ({} if self.settled_at is None else {"settled_at": self.settled_at})

    @property
    def row_scores(self) -> list[str]:
        names = ("pss", "correct", "surprisal", "settled", "settling_time", *MEASURES)
        return [name for name in names if name in self.scores]

    def row_pieces(self) -> Iterator[list[dict[str, Any]]]:
        """A row per pattern, of arrays and numbers; a few thousand at a time."""
        columns, rows = self.columns(), range(len(self.patterns))
        for first in rows[::ROWS_AT_ONCE]:
            yield [
                {"name": self.patterns.name(k)}
                | {key: values[k] for key, values in columns.items()}
                | {"activations": {name: values[k] for name, values in self.activations.items()}}
                for k in rows[first : first + ROWS_AT_ONCE]
            ]

    def totals(self) -> dict[str, Any]:
        totals: dict[str, Any] = {"tss": self.tss, "percent_correct": self.percent_correct}
        if self.cross_entropy is not None:
            totals["cross_entropy"] = self.cross_entropy
        if self.confusion:
            totals["confusion"] = self.confusion._asdict()
        if self.fits:
            totals |= {"rmse": self.rmse, "r2": self.r2}
        if len(self.fits) > 1:
            totals["fits"] = [fit._asdict() for fit in self.fits]
        if self.patterns.sets:
            totals["sets"] = {name: part.totals() for name, part in self.by_set().items()}
        if len(self.repeats) > 1:
            totals["repeats"] = [{"tss": t, "percent_correct": p} for t, p in self.repeats.tolist()]
        return jsonable(totals)

    def to_frame(self) -> Any:
        """A pandas DataFrame with the columns of `pdpsim test --format csv`."""
        return frame_of(self)

    def to_dict(self) -> dict[str, Any]:
        return self.totals() | {
            "patterns": jsonable([row for rows in self.row_pieces() for row in rows])
        }
