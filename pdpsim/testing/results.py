"""The result of a test: each pattern's outputs and scores, and the totals over the patterns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from pdpsim.base.array_types import Floats, Ints
from pdpsim.base.errors import PdpsimError, warn_unused
from pdpsim.base.jsonable import jsonable
from pdpsim.base.notebook import Shown, frame_of
from pdpsim.data.patterns import Patterns
from pdpsim.engine import INPUT, OUTPUT
from pdpsim.model.model import Model
from pdpsim.spec.schema import by_layer
from pdpsim.spec.values import checked, whole
from pdpsim.testing.grouping import group_name, places_named, rows_by
from pdpsim.testing.guessing import (
    Guessing,
    commonest_row,
    correct_if_always,
    predicts_table,
    target_columns,
)
from pdpsim.testing.measures import (
    MEASURES,
    association,
    errors_of_mean,
    mean_time,
    percent_correct,
    sum_over,
)
from pdpsim.testing.readings import Reading, read_outputs
from pdpsim.testing.result_tables import pattern_dicts, totals_of
from pdpsim.testing.scores import Scorer, Scores
from pdpsim.testing.summaries import Confusion, Fit, confusion_of, fits_of, rmse_of
from pdpsim.testing.tallies import WrongResponse, commonest_errors, commonest_responses
from pdpsim.testing.tester import Scored, Tester

if TYPE_CHECKING:
    from pdpsim.testing.items import ItemSet

NOTHING_TO_AVERAGE = (
    "it averages patterns whose names match before a full stop, such as pine.isa and pine.has, and"
    " no names here do. Rename them, or group them with --by"
)


@dataclass(frozen=True, eq=False, repr=False)
class TestResult(Shown):
    """What a net gave for each pattern of a test, and how well it did. `Run.test` returns this.

    `tss` (the total sum of squared errors) and `percent_correct` sum up the whole test. `inputs`,
    `outputs`, `targets` and `pss` are arrays with a row for each pattern, in the order of `names`.
    `activations` has such an array for each layer, as in `activations["hidden"]`. If the test was
    repeated, each figure is the mean over the repeats.

    If the patterns are scaled, the net sees other numbers than the pattern file has. `inputs`,
    `outputs`, `targets` and `rmse` are then in the file's units, while `activations`, `pss` and
    `tss` are in the net's.
    """

    __test__ = False  # for pytest, which would take it for a test

    model: Model
    patterns: Patterns
    activations: dict[str, Floats]
    targets: Floats
    scores: Scores
    tss: float
    repeats: Floats  # (repeat, 2): each one's tss and percent correct
    # A part of a result keeps the tester of the whole, and its own patterns' rows in that.
    tester: Tester
    scorer_rows: Ints
    # The function that made this result. `repeat` calls it again, with a tester of one repeat.
    retest: Callable[[Tester, Model | None], "TestResult"]
    kept_batch: Scored | None  # each repeat's own scores, if all the repeats fitted in one batch
    unaveraged: "TestResult | None" = None  # if each row is a mean, the result that was averaged
    # For each row of `unaveraged`, which of these rows is its mean, as a value of `scorer_rows`.
    row_of_mean: Ints = field(default_factory=lambda: np.zeros(0, int))
    trained_model: Model | None = None  # as it was last trained, perhaps on other patterns
    name: str = ""  # if it is one of a spec's tests

    @property
    def scorer(self) -> Scorer:
        """The scorer of all the patterns that were tested."""
        return self.tester.scorer

    @property
    def labels(self) -> tuple[str, ...]:
        """A phrase for each thing that was done in the test, such as "noise 0.1"."""
        return self.tester.procedure.labels

    def batches(self) -> Iterator[Scored]:
        """Yield each repeat's scores, for all the tested patterns. Many repeats are made again."""
        return iter([self.kept_batch]) if self.kept_batch else self.tester.scored()

    @property
    def names(self) -> list[str]:
        """The name of each pattern."""
        return self.patterns.names

    @property
    def inputs(self) -> Floats:
        """The inputs, with a row for each pattern and a column for each input unit."""
        return self.patterns.inputs

    @cached_property
    def outputs(self) -> Floats:
        """The net's answers, with a row for each pattern and a column for each output unit."""
        return self.model.scaling.targets.to_file(self.net_outputs)

    @cached_property
    def net_outputs(self) -> Floats:
        """The outputs in the net's units, before any scaling is undone."""
        no_units = self.targets[:, :0]  # a net may have no outputs
        layers = self.model.spec.side(OUTPUT)
        return np.hstack([no_units, *(self.activations[layer.name] for layer in layers)])

    @cached_property
    def net_targets(self) -> Floats:
        """The targets in the net's units, after any scaling."""
        return self.model.scaling.targets.to_net(self.targets)

    def in_file_units(self) -> dict[str, Floats]:
        """Return `activations`, with any scaling of the input and output layers undone."""
        activations = dict(self.activations)
        for role, values in ((INPUT, self.inputs), (OUTPUT, self.outputs)):
            values_by_layer = by_layer(self.model.spec.side(role), values)
            for layer in self.model.spec.having(role):
                activations[layer.name] = values_by_layer[layer.name]
        return activations

    @property
    def has_targets(self) -> bool:
        """True if there are targets. Those of an auto-associator are its own inputs."""
        return self.patterns.has_targets or self.model.spec.associates

    @property
    def pss(self) -> Floats:
        """Each pattern's sum of squared errors. They add up to `tss`."""
        return self.scores["pss"]

    @property
    def correct(self) -> Floats | None:
        """1 for each pattern that the net got right, 0 if wrong, and NaN if it has no targets.

        This is None if no pattern can be judged, as with graded targets and no `tolerance`.
        """
        correct = self.scores["correct"]
        return None if np.isnan(correct).all() else correct

    @cached_property
    def responses(self) -> list[Any]:
        """What the net said to each pattern: a name, names, or an amount. None if it said nothing.

        Over repeats it is the commonest response, or the mean amount.
        """
        self.check_not_averaged()
        if len(self.tester.repeats) > 1 and self.scorer.gives_amounts:
            return self.scorer.texts_of_amounts(self.outputs)
        responses = (scored.responses for scored in self.batches())
        return commonest_responses(self.scorer, responses, self.scorer_rows)

    @property
    def expected(self) -> list[Any]:
        """The response that each pattern's target asks for; None if it has no target."""
        self.check_not_averaged()
        return self.scorer.expected_texts(self.scorer_rows)

    def check_not_averaged(self) -> None:
        if self.unaveraged:
            raise PdpsimError("a mean over patterns has no response. Leave out --average.")

    @property
    def mean_pss(self) -> float | None:
        """The mean pss of the patterns that have targets; None if none has any."""
        count = self.scorer.has_error[self.before_averaging.scorer_rows].sum()
        return self.tss / int(count) if count else None

    @cached_property
    def errors(self) -> list[WrongResponse]:
        """The commonest wrong responses, each with what was `expected`, and its `count`."""
        if self.percent_correct in (None, 100) or self.scorer.gives_amounts:
            return []
        return commonest_errors(self.scorer, self.batches(), self.before_averaging.scorer_rows)

    @property
    def rt(self) -> Floats | None:
        """The cycle in which the net responded to each pattern; NaN if it never did.

        A mean counts only the times that it did. It is None unless a layer's `response` is timed.
        """
        if "rt" not in self.scores:
            return None
        with np.errstate(invalid="ignore"):
            return self.scores["rt"] / self.scores["responded"]

    @property
    def mean_rt(self) -> float | None:
        """The mean of all the reaction times that there are; None if there are none."""
        scores = self.before_averaging.scores
        if "rt" not in scores or not scores["responded"].any():
            return None
        return float(mean_time(scores["rt"], scores["responded"]))

    @property
    def layers(self) -> list[dict[str, Any]]:
        """The "percent_correct" and the "tss" of each "layer", if there are several outputs."""
        scores = self.before_averaging.scores
        if "layer_pss" not in scores:
            return []
        return [
            {
                "layer": layer.name,
                "percent_correct": percent_correct(scores["layer_correct"][None, :, number])[0],
                "tss": scores["layer_pss"][:, number].sum(),
            }
            for number, layer in enumerate(self.model.spec.side(OUTPUT))
        ]

    @property
    def settled_at(self) -> Floats | None:
        """The cycle after which no unit moved, for each pattern; NaN if some were still moving.

        A mean counts only the times that the net did settle. It is None for other kinds of net.
        """
        if "settled" not in self.scores:
            return None
        with np.errstate(invalid="ignore"):
            return self.scores["settling_time"] / self.scores["settled"]

    @cached_property
    def tss_of_mean(self) -> float:
        """The tss of a net that had learnt nothing but the mean of the targets."""
        return float((errors_of_mean(self.net_targets) ** 2).sum())

    @property
    def before_averaging(self) -> "TestResult":
        """The result before any averaging by name. Totals are always worked out from that."""
        return self.unaveraged or self

    @property
    def percent_correct(self) -> float | None:
        """The percentage of the patterns that the net got right; None if none can be judged."""
        correct = self.before_averaging.correct
        return None if correct is None else float(percent_correct(correct[None])[0])

    @property
    def as_trained(self) -> Model:
        """The model that has the training patterns. `model` lacks them in a test of a new file."""
        return self.trained_model or self.model

    @cached_property
    def is_of_table(self) -> bool:
        """True if the net has learnt a table of cases, and these patterns have targets."""
        return self.has_targets and predicts_table(self.as_trained)

    @property
    def predicts(self) -> list[str]:
        """The columns of a table that the scores are for; empty for a lab problem."""
        return target_columns(self.model) if self.is_of_table else []

    @cached_property
    def guess(self) -> Floats | None:
        """The outputs of a net that always gave the commonest class of its training patterns.

        It is None unless the patterns are a table's, and have classes as their targets.
        """
        if not self.is_of_table or self.scorer.targets.is_graded:
            return None
        return commonest_row(self.model.targets_of(self.as_trained.need_patterns()))

    @cached_property
    def correct_by_guessing(self) -> Floats | None:
        """What `correct` would be, before any averaging, if the net always gave `guess`."""
        if self.guess is None:
            return None
        return correct_if_always(self.guess, self.scorer, self.before_averaging.scorer_rows)

    @property
    def guessing(self) -> Guessing | None:
        """The `answer` and the `percent_correct` of always giving the commonest training class.

        It is None for a lab problem. It is None for amounts too, as `r2` is already 0 for a guess.
        """
        correct = self.correct_by_guessing
        if self.guess is None or correct is None or self.percent_correct is None:
            return None
        answer = None
        if readout := self.scorer.class_readout:
            (answer,) = readout.expected_texts(self.guess[None])
        return Guessing(answer, float(percent_correct(correct[None])[0]))

    @property
    def cross_entropy(self) -> float | None:
        """The cross-entropy, summed over the patterns; None unless the net trains on that loss."""
        by_pattern = self.before_averaging.scores.get("cross_entropy")
        if by_pattern is None or self.model.training.loss != "cross-entropy":
            return None
        return float(by_pattern.sum())

    @cached_property
    def confusion(self) -> Confusion | None:
        """How often each class was taken for each other one; None if there are no classes."""
        result = self.before_averaging
        return confusion_of(self.scorer, result.scores, result.scorer_rows)

    @cached_property
    def fits(self) -> list[Fit]:
        """The `rmse` and `r2` of each output unit whose targets are graded (not just on or off)."""
        result = self.before_averaging
        return fits_of(self.scorer, result.scores, result.scorer_rows)

    @property
    def rmse(self) -> float | None:
        """The root mean squared error of the outputs with graded targets; None if none has any."""
        result = self.before_averaging
        rmse = rmse_of(self.scorer, result.scores, result.scorer_rows)
        return None if rmse is None else float(rmse)

    @property
    def r2(self) -> float | None:
        """The share of the variance of graded targets that the net explains; None without any.

        It is the mean of each output's own share, so that their units of measure do not matter.
        """
        by_unit = [fit.r2 for fit in self.fits if not np.isnan(fit.r2)]
        return float(np.mean(by_unit)) if by_unit else None

    @property
    def wins(self) -> dict[str, float]:
        """How many of the patterns each output unit wins; empty unless the net is competitive."""
        if not self.model.spec.competes:
            return {}
        counts = self.before_averaging.net_outputs.sum(axis=0)
        if not (counts % 1).any():  # a mean over repeats need not be whole
            counts = counts.astype(int)
        return dict(zip(self.model.units_having(OUTPUT), counts.tolist(), strict=True))

    @property
    def is_mean(self) -> bool:
        """True if each row is a mean, over repeats or over several patterns."""
        return len(self.tester.repeats) > 1 or self.unaveraged is not None

    @cached_property
    def measures(self) -> dict[str, Floats]:
        """Three measures of each pattern's output, by name.

        "ndp" is its normalised dot product with the target, "nvl" is its normalised length, and
        "vcor" is its vector correlation with the target.
        """
        already_scored = {name: self.scores[name] for name in MEASURES if name in self.scores}
        return already_scored or association(self.outputs, self.targets)

    @cached_property
    def readings(self) -> list[Reading]:
        """Each pattern's output, told by the names of its units.

        A reading has the units that are `on`, `missed` and `extra`, and the `nearest` target.
        """
        if self.patterns.is_sentences:
            raise PdpsimError("a test of sentences has no readings. Use `likeliest`.")
        if not self.model.spec.side(OUTPUT):
            raise PdpsimError("this net has no outputs to read. Use `activations`.")
        return read_outputs(self.outputs, self.targets, self.scorer.targets)

    def part(self, rows: list[int] | Ints) -> "TestResult":
        """Return the result for some of the rows, counted from 0.

        They are not tested again, so each keeps the context that it had among all the patterns.
        """
        rows = np.asarray(rows, dtype=int)
        found = replace(
            self,
            patterns=self.patterns.part(rows),
            activations={name: acts[rows] for name, acts in self.activations.items()},
            targets=self.targets[rows],
            scores={name: by_row[rows] for name, by_row in self.scores.items()},
            tss=float(sum_over(self.pss, rows)),
            repeats=self.repeats[:0],
            scorer_rows=self.scorer_rows[rows],
        )
        if not self.unaveraged:
            return found
        # The totals must be of the patterns behind just these means.
        behind = np.flatnonzero(np.isin(self.row_of_mean, found.scorer_rows))
        members = self.unaveraged.part(behind)
        return replace(
            found, tss=members.tss, unaveraged=members, row_of_mean=self.row_of_mean[behind]
        )

    def only(self, names: Sequence[str]) -> "TestResult":
        """Return the result for the patterns with these names, which may have wildcards."""
        return self.part(self.rows_named(names))

    def rows_named(self, names: Sequence[str]) -> Ints:
        return np.array(places_named("pattern", self.names, names))

    def repeat(self, number: int) -> "TestResult":
        """Return the result of one repeat alone, counted from 1, for the same patterns."""
        repeats = self.tester.repeats
        number = checked("repeat", whole(1), number)
        if number - 1 not in repeats:
            held = f"{repeats.start + 1} to {repeats.stop}" if len(repeats) > 1 else repeats.stop
            raise PdpsimError(f"there is no repeat {number} in this result, which has {held}.")
        tester = replace(self.tester, repeats=range(number - 1, number))
        alone = replace(self.retest(tester, self.trained_model), name=self.name)
        return alone.part(self.before_averaging.scorer_rows)

    def by_set(self) -> "dict[str, TestResult]":
        """Return a result for each named set of held-out patterns; or {} if there are no sets."""
        return {name: self.part(rows) for name, rows in self.patterns.set_rows.items()}

    def by(self, *columns: str) -> "dict[Any, TestResult]":
        """Group the patterns by their conditions, and return a result for each group.

        A group's key is its value; or for several columns, a tuple of its values.
        """
        groups = rows_by(self.model, self.patterns, columns).groups
        return {key if len(key) > 1 else key[0]: self.part(rows) for key, rows in groups.items()}

    def averaged(self, by: Sequence[str] = ()) -> "TestResult":
        """Return a result with one row, their mean, for patterns that share a name or conditions.

        Only the part of a name before its first full stop counts, so "dog.1" and "dog.2" become
        "dog". With `by`, those columns make the groups. Totals such as `tss` stay as they were.
        """
        if self.unaveraged:
            return self
        if by:
            by_key = rows_by(self.model, self.patterns, by).groups
            groups = {group_name(key): rows for key, rows in by_key.items()}
        else:
            groups = self.groups_by_name()
            if len(groups) == len(self.scorer_rows) > 1:
                warn_unused("--average", NOTHING_TO_AVERAGE)
        group_of_row = np.empty_like(self.scorer_rows)
        for number, rows in enumerate(groups.values()):
            group_of_row[rows] = number
        means = self.with_means(groups, group_of_row)
        return replace(
            means,
            tss=self.tss,
            repeats=self.repeats,
            unaveraged=self,
            row_of_mean=means.scorer_rows[group_of_row],
        )

    def groups_by_name(self) -> dict[str, Ints]:
        groups: dict[str, list[int]] = {}
        for row, name in enumerate(self.names):
            groups.setdefault(name.partition(".")[0], []).append(row)
        return {name: np.array(rows) for name, rows in groups.items()}

    def with_means(self, groups: dict[str, Ints], group_of_row: Ints) -> "TestResult":
        """Return the part that has each group's first pattern, but with the group's means."""

        def means(by_row: Floats) -> Floats:
            return np.array([by_row[rows].mean(axis=0) for rows in groups.values()])

        firsts = self.part([rows[0] for rows in groups.values()])
        return replace(
            firsts,
            patterns=replace(firsts.patterns, inputs=means(self.inputs), given_names=list(groups)),
            activations={name: means(acts) for name, acts in self.activations.items()},
            targets=means(self.targets),
            scores={name: means(self.scores[name]) for name in self.row_scores},
        )

    @property
    def row_scores(self) -> list[str]:
        """The names of the scores that have one number for each pattern."""
        return [name for name, by_row in self.scores.items() if by_row.ndim == 1]

    def row_pieces(self) -> Iterator[list[dict[str, Any]]]:
        """Yield a dict of arrays and numbers for each pattern, in lists of a few thousand."""
        return pattern_dicts(self)

    def totals(self) -> dict[str, Any]:
        """Return the figures that sum up the test, such as "tss", as plain numbers and lists."""
        return totals_of(self)

    def summary(self) -> dict[str, Any]:
        """Return the totals, and the commonest errors if responses can be wrong."""
        if self.percent_correct is None:
            return self.totals()
        return self.totals() | {"errors": jsonable([error._asdict() for error in self.errors])}

    def item_sets(self) -> "list[ItemSet]":
        """Return what the items are made from: one listed test, or else one for each named set."""
        from pdpsim.testing.items import ItemSet, rows_by_test

        rows = self.before_averaging.scorer_rows
        by_test = {self.name: rows}
        if not self.name:
            by_test = rows_by_test(self.scorer, self.as_trained, rows)
        return [ItemSet(test, self.tester, own, self.batches) for test, own in by_test.items()]

    def items(self) -> Any:
        """Return a pandas DataFrame with a row for each repeat and pattern, as `--items` has it."""
        from pdpsim.testing.items import items_frame, items_of_one_net

        return items_frame("".join(items_of_one_net(self.item_sets())))

    def to_frame(self) -> Any:
        """Return a pandas DataFrame with the columns of `pdpsim test --format csv`."""
        return frame_of(self)

    def to_dict(self) -> dict[str, Any]:
        """Return the totals and every pattern's row, as `pdpsim test --format json` has them."""
        totals = self.summary()
        rows = [row for piece in self.row_pieces() for row in piece]
        return totals | {"patterns": jsonable(rows)}
