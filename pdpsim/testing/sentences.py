"""Testing a net on sentences. Each row presents one word, and its target is the next word.

A value for every word in every row may not fit in memory. So the scores are found a few sentences
at a time, and a layer's activations are worked out only when they are asked for, and only for the
rows that are.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Floats, Ints
from pdpsim.base.errors import PdpsimError, find_name
from pdpsim.base.jsonable import jsonable
from pdpsim.base.one_hot import stored
from pdpsim.data.patterns import Patterns
from pdpsim.engine import INPUT, OUTPUT, stretch_starts
from pdpsim.model.model import Model
from pdpsim.testing.passes import Conditions, Pass, repeated_passes
from pdpsim.testing.results import TestResult
from pdpsim.testing.scores import LEAST_PROBABILITY, Scorer, settling_scores
from pdpsim.testing.testing import test_net

VALUES_AT_ONCE = 5_000_000
WIDE_ARRAYS = 4  # a piece of a result needs about so many arrays with a value for every word
LIKELIEST = 3  # how many of the likeliest next words are listed
MOST_LISTED_VALUES = 2_000_000  # in a larger result, rows of data leave out the value of each word


@dataclass(frozen=True, eq=False, repr=False)
class SentenceTester:
    """A net and its sentences, any part of which can be tested under one set of conditions."""

    conditions: Conditions
    weights: Floats
    patterns: Patterns

    @property
    def model(self) -> Model:
        return self.conditions.model

    @property
    def repeats(self) -> int:
        return self.conditions.repeats

    @cached_property
    def starts(self) -> Ints:
        """The start of each row's stretch: the rows that must be tested together with it."""
        return stretch_starts(self.model.problem(self.patterns, records=True))

    def parts(self, rows: Ints, layer: str) -> list[Ints]:
        """Split rows between stretches, into parts with about VALUES_AT_ONCE values of a layer."""
        first_of_stretch = np.flatnonzero(np.diff(self.starts[rows], prepend=-1))
        part_of_stretch = first_of_stretch * self.model.spec.layers[layer].size // VALUES_AT_ONCE
        begins_a_part = np.diff(part_of_stretch) > 0
        return np.split(rows, first_of_stretch[1:][begins_a_part])

    def passes(self, rows: Ints, layer: str) -> Iterator[tuple[Ints, Pass]]:
        """Test these rows, given in rising order, a part at a time, and record one layer.

        Yield a part's rows and its pass, for each batch of the repeats of each part.
        """
        for part in self.parts(rows, layer):
            for tested in repeated_passes(
                self.conditions, self.weights, self.patterns, [layer], self.repeats, rows=part
            ):
                yield part, tested

    def means(self, layer: str, rows: Ints, groups: Ints) -> Floats:
        """Return a layer's activations as (group, unit): means over a group's rows and the repeats.

        `groups` has the number of a group for each of `rows`.
        """
        size = self.model.spec.layers[layer].size
        group_count = int(groups.max()) + 1
        remedy = "Test fewer sentences."
        limits.check(group_count * size, limits.KEPT_VALUES, "activations", remedy=remedy)
        sums = np.zeros((group_count, size))
        if self.model.spec.layers[layer].role == INPUT:  # just the word's unit is on, in any repeat
            np.add.at(sums, (groups, stored(self.patterns.inputs)[rows]), self.repeats)
        else:
            group_of_row = np.full(len(self.patterns), -1)
            group_of_row[rows] = groups
            for part, tested in self.passes(rows, layer):
                np.add.at(sums, group_of_row[part], tested.activations[layer].sum(axis=0))
        return sums / (self.repeats * np.bincount(groups)[:, None])


class Activations(Mapping[str, Floats]):
    """Activations by layer, where each layer's are worked out when they are first asked for.

    Each array has a row for each group. `rows` are the rows of the sentences that count, and
    `groups` has the group of each. Unless the result is averaged, each group is a single row.
    """

    def __init__(self, tester: SentenceTester, rows: Ints, groups: Ints) -> None:
        self.tester = tester
        self.rows = rows
        self.groups = groups
        self.worked_out: dict[str, Floats] = {}

    def __getitem__(self, layer: str) -> Floats:
        if layer not in self.worked_out:
            self.worked_out[layer] = self.tester.means(layer, self.rows, self.groups)
        return self.worked_out[layer]

    def __iter__(self) -> Iterator[str]:
        return iter(self.tester.model.spec.layers)

    def __len__(self) -> int:
        return len(self.tester.model.spec.layers)

    def part(self, groups: Ints) -> "Activations":
        """Return the activations of just these groups, numbered from 0 in the order given."""
        new_numbers = np.full(int(self.groups.max()) + 1, -1)
        new_numbers[groups] = np.arange(len(groups))
        new_groups = new_numbers[self.groups]
        is_kept = new_groups >= 0
        return Activations(self.tester, self.rows[is_kept], new_groups[is_kept])


@dataclass(frozen=True, eq=False, repr=False)
class SentencesResult(TestResult):
    """The result of a test on sentences, with a row for each word that was presented.

    It has all that any `TestResult` has. `next_words`, `surprisal` and `likeliest` tell how well
    the net predicted the word that came next.
    """

    activations: Any  # an Activations

    @property
    def surprisal(self) -> Floats:
        """The net's surprise at the next word, for each row: -log2(probability), in bits."""
        return self.scores["surprisal"]

    @property
    def next_words(self) -> list[str]:
        """The word that really came next, for each row."""
        words = self.model.units_having(OUTPUT)
        return [words[unit] for unit in stored(self.targets).tolist()]

    @cached_property
    def likeliest(self) -> list[list[tuple[str, float]]]:
        """The three next words that the net finds likeliest for each row, the best first.

        Each is given as (word, probability).
        """
        words = self.model.units_having(OUTPUT)
        chances = probabilities(self.net_outputs)
        count = min(LIKELIEST, len(words))
        best_units = np.sort(np.argpartition(-chances, count - 1, axis=1)[:, :count], axis=1)
        likeliest = []
        for row, units in zip(chances, best_units, strict=True):
            pairs = [(words[unit], float(row[unit])) for unit in units]
            likeliest.append(sorted(pairs, key=lambda pair: -pair[1]))
        return likeliest

    @cached_property
    def tss_of_mean(self) -> float:
        """The tss of a net that had learnt nothing but how common each word is."""
        return float(len(self.patterns) * (1 - (self.word_shares**2).sum()))

    @property
    def word_shares(self) -> Floats:
        """The share of the rows in which each word comes next, for the words that ever do."""
        counts = np.bincount(stored(self.before_averaging.targets))
        return counts[counts > 0] / counts.sum()

    @cached_property
    def confusion(self) -> None:
        """None, since sentences have too many words for a confusion matrix."""
        return None

    @cached_property
    def fits(self) -> list[Any]:
        """An empty list, since words are not graded targets."""
        return []

    def part(self, rows: list[int] | Ints) -> "SentencesResult":
        """Return the result for some of the rows, counted from 0. A row is given only once."""
        distinct_rows = np.array(list(dict.fromkeys(np.asarray(rows).tolist())))
        # The activations are set aside, or taking a part of them would work them all out.
        part: Any = TestResult.part(replace(self, activations={}), distinct_rows)
        return replace(part, activations=self.activations.part(distinct_rows))

    def only(self, names: Sequence[str]) -> "SentencesResult":
        """Return the result for every row that presents one of these words."""
        known = dict.fromkeys(self.names)
        words = [find_name("word", name, known, "--only") for name in names]
        return self.part(np.flatnonzero(np.isin(np.array(self.names, dtype=object), words)))

    def by(self, column: str) -> dict[str, TestResult]:
        """Raise an error, since sentences have no columns to group by. Use `averaged`."""
        raise PdpsimError("sentences have no columns. --average gives a row for each word.", "--by")

    def averaged(self) -> "SentencesResult":
        """Return a result with one row for each word: the mean over all its occurrences."""
        if self.unaveraged:
            return self
        # There is a group for each word, and `firsts` has the first row of each.
        _, firsts, groups = np.unique(stored(self.inputs), return_index=True, return_inverse=True)
        counts = np.bincount(groups)
        scores = {
            name: np.bincount(groups, weights=self.scores[name]) / counts
            for name in self.row_scores
        }
        by_row: Activations = self.activations
        return replace(
            self.part(firsts),
            scores=scores,
            activations=Activations(by_row.tester, by_row.rows, groups[by_row.groups]),
            tss=self.tss,
            repeats=self.repeats,
            unaveraged=self,
            row_of_mean=self.scorer_rows[firsts][groups],
        )

    def pieces(self) -> Iterator["SentencesResult"]:
        """Yield the result in parts, each small enough to have a value for every word in memory."""
        count = 1 + VALUES_AT_ONCE // (WIDE_ARRAYS * self.targets.shape[1])
        for first in range(0, len(self.patterns), count):
            yield self.part(np.arange(first, min(first + count, len(self.patterns))))

    def row_pieces(self) -> Iterator[list[dict[str, Any]]]:
        """Yield a dict of arrays and numbers for each row, in a list for each of `pieces`."""
        lists_every_word = len(self.patterns) * self.targets.shape[1] <= MOST_LISTED_VALUES
        layers = [
            layer.name
            for layer in self.model.spec.layers.values()
            if lists_every_word or layer.role not in (INPUT, OUTPUT)
        ]
        for piece in self.pieces():
            columns = word_columns(piece, lists_every_word)
            rows = []
            for row in range(len(piece.patterns)):
                cells = {heading: values[row] for heading, values in columns.items()}
                cells["activations"] = {name: piece.activations[name][row] for name in layers}
                rows.append(cells)
            yield rows

    def totals(self) -> dict[str, Any]:
        """Return the figures that sum up the test, with the mean surprisal and the perplexity."""
        surprisal = float(self.before_averaging.scores["surprisal"].mean())
        of_words = {"surprisal": surprisal, "perplexity": np.exp2(surprisal)}
        return super().totals() | jsonable(of_words)


def word_columns(result: SentencesResult, lists_every_word: bool) -> dict[str, Any]:
    """Return, by heading, the columns of a table with a row for each word that was presented."""
    is_averaged = result.unaveraged is not None  # a mean has no one next word, input or target
    columns: dict[str, Any] = {"name": result.names}
    if not is_averaged:
        columns["next"] = result.next_words
    columns |= result.row_figures()
    columns["likeliest"] = [
        [{"word": word, "probability": probability} for word, probability in pairs]
        for pairs in result.likeliest
    ]
    if lists_every_word:
        if not is_averaged:
            columns["input"] = np.asarray(result.inputs)
            columns["target"] = np.asarray(result.targets)
        columns["output"] = result.outputs
    return columns


def probabilities(outputs: Floats) -> Floats:
    """Return each output's share of their sum, so that any outputs can be read as probabilities."""
    positive = np.maximum(outputs, LEAST_PROBABILITY)
    return positive / positive.sum(axis=-1, keepdims=True)


@np.errstate(all="ignore")
def word_scores(model: Model, outputs: Floats, next_words: Ints) -> dict[str, Any]:
    """Score outputs, shaped (repeat, row, unit), against the unit of each row's next word.

    Each score is shaped (repeat, row). `outputs` is overwritten, to save a copy.
    """
    training = model.training
    rows = np.arange(len(next_words))
    right_output = outputs[:, rows, next_words]
    positive = np.maximum(outputs, LEAST_PROBABILITY)
    surprisal = np.log2(positive.sum(axis=2)) - np.log2(positive[:, rows, next_words])
    scores: dict[str, Any] = {"surprisal": surprisal}

    outputs[:, rows, next_words] = 0  # this leaves the other words' outputs, whose targets are 0
    scores["pss"] = np.einsum("nru,nru->nr", outputs, outputs) + (1 - right_output) ** 2
    if training.loss == "cross-entropy":
        cross_entropy = -np.log(np.maximum(right_output, LEAST_PROBABILITY))
        if not model.spec.having(OUTPUT)[0].kind.is_normalised:  # each other unit counts too
            cross_entropy -= np.log(np.maximum(1 - outputs, LEAST_PROBABILITY)).sum(axis=2)
        scores["cross_entropy"] = cross_entropy

    if training.tolerance is None:
        outputs[:, rows, next_words] = -np.inf
        scores["correct"] = right_output > outputs.max(axis=2)
    else:
        largest_error = np.maximum(abs(outputs).max(axis=2), abs(1 - right_output))
        scores["correct"] = largest_error <= training.tolerance
    return scores


def test_sentences(conditions: Conditions, weights: Floats, patterns: Patterns) -> SentencesResult:
    """Test a net on sentences, and keep its scores. Its activations are left until asked for."""
    if conditions.blanks:
        raise PdpsimError("a word cannot be left blank. Use --lesion on its input.", "--blank")
    model = conditions.model
    tester = SentenceTester(conditions, weights, patterns)
    rows = np.arange(len(patterns))
    output = model.spec.having(OUTPUT)[0].name
    score_sums: dict[str, Floats] = {}
    totals = np.zeros((tester.repeats, 2))  # each repeat's tss and percent correct
    tests_done = 0
    for part, tested in tester.passes(rows, output):
        scores = word_scores(model, tested.activations[output], stored(patterns.targets)[part])
        scores |= settling_scores(tested.settled_at)
        for name, values in scores.items():
            score_sums.setdefault(name, np.zeros(len(rows)))[part] += values.sum(axis=0)
        tss = tested.tss if conditions.is_clean else scores["pss"].sum(axis=1)
        percent = 100 * scores["correct"].sum(axis=1) / len(rows)
        # Each part goes through all the repeats, a batch at a time, before the next part begins.
        repeat_numbers = (tests_done + np.arange(len(tss))) % tester.repeats
        totals[repeat_numbers] += np.column_stack([tss, percent])
        tests_done += len(tss)
    return SentencesResult(
        model=model,
        patterns=patterns,
        activations=Activations(tester, rows, rows),
        targets=patterns.targets,
        scores={name: sums / tester.repeats for name, sums in score_sums.items()},
        tss=float(totals[:, 0].mean()),
        repeats=totals,
        scorer=Scorer(model, patterns),
        scorer_rows=rows,
        conditions=conditions.labels,
    )


def test_any(conditions: Conditions, weights: Floats, patterns: Patterns) -> TestResult:
    """Test a net on patterns of any kind, sentences or not."""
    if patterns.is_sentences:
        return test_sentences(conditions, weights, patterns)
    return test_net(conditions, weights, patterns)
