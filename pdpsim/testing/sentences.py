"""Testing a net on sentences. A value for every word in every row may not fit in memory.

So the scores are found a few sentences at a time, and a layer's activations are worked out only
when they are asked for, and only for the rows that are.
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
LIKELIEST = 3
MOST_LISTED_VALUES = 2_000_000  # beyond, rows of data do not hold a value for every word


@dataclass(frozen=True, eq=False)
class Reader:
    """The net under the conditions of one test, and the sentences that it is given."""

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
        """For each row, the first of the rows that must be tested together with it."""
        return stretch_starts(self.model.problem(self.patterns, records=True))

    def passes(self, rows: Ints, layer: str) -> Iterator[tuple[Ints, Pass]]:
        """Test these rows, in rising order, a part at a time. Yield each pass with its rows."""
        firsts = np.flatnonzero(np.diff(self.starts[rows], prepend=-1))
        shares = firsts * self.model.spec.layers[layer].size // VALUES_AT_ONCE
        given = (self.conditions, self.weights, self.patterns, [layer], self.repeats)
        for part in np.split(rows, firsts[1:][np.diff(shares) > 0]):
            for found in repeated_passes(*given, rows=part):
                yield part, found

    def means(self, layer: str, rows: Ints, groups: Ints) -> Floats:
        """(group, unit): over the rows in each group, and over the repeats."""
        size, count = self.model.spec.layers[layer].size, int(groups.max()) + 1
        limits.check(
            count * size, limits.KEPT_VALUES, "activations", remedy="Test fewer sentences."
        )
        sums, group_of = np.zeros((count, size)), np.full(len(self.patterns), -1)
        group_of[rows] = groups
        if self.model.spec.layers[layer].role == INPUT:
            np.add.at(sums, (groups, stored(self.patterns.inputs)[rows]), self.repeats)
        else:
            for part, found in self.passes(rows, layer):
                np.add.at(sums, group_of[part], found.activations[layer].sum(axis=0))
        return sums / (self.repeats * np.bincount(groups)[:, None])


class Activations(Mapping[str, Floats]):
    """By layer, as they are asked for."""

    def __init__(self, reader: Reader, rows: Ints, groups: Ints) -> None:
        self.reader, self.rows, self.groups, self.known = reader, rows, groups, dict[str, Floats]()

    def __getitem__(self, layer: str) -> Floats:
        if layer not in self.known:
            self.known[layer] = self.reader.means(layer, self.rows, self.groups)
        return self.known[layer]

    def __iter__(self) -> Iterator[str]:
        return iter(self.reader.model.spec.layers)

    def __len__(self) -> int:
        return len(self.reader.model.spec.layers)

    def part(self, groups: Ints) -> "Activations":
        renumbered = np.full(int(self.groups.max()) + 1, -1)
        renumbered[groups] = np.arange(len(groups))
        kept = renumbered[self.groups] >= 0
        return Activations(self.reader, self.rows[kept], renumbered[self.groups][kept])


@dataclass(frozen=True, eq=False, repr=False)
class WordsResult(TestResult):
    """A row for each word that was presented. Its `surprisal` is that of the word after it."""

    activations: Any  # an Activations

    @property
    def surprisal(self) -> Floats:
        """In bits."""
        return self.scores["surprisal"]

    @property
    def next_words(self) -> list[str]:
        words = self.model.units_having(OUTPUT)
        return [words[unit] for unit in stored(self.targets).tolist()]

    @cached_property
    def likeliest(self) -> list[list[tuple[str, float]]]:
        """By row: the next words that the net finds likeliest, with their probabilities."""
        words, shares = self.model.units_having(OUTPUT), probabilities(self.net_outputs)
        count = min(LIKELIEST, len(words))
        best = np.sort(np.argpartition(-shares, count - 1, axis=1)[:, :count], axis=1)
        pairs = (
            [(words[k], float(row[k])) for k in units]
            for row, units in zip(shares, best, strict=True)
        )
        return [sorted(each, key=lambda pair: -pair[1]) for each in pairs]

    @cached_property
    def tss_of_mean(self) -> float:
        return float(len(self.patterns) * (1 - (self.word_shares**2).sum()))

    @property
    def word_shares(self) -> Floats:
        """How often each is the next word, among those that ever are."""
        counts = np.bincount(stored(self.whole.targets))
        return counts[counts > 0] / counts.sum()

    @cached_property
    def confusion(self) -> None:
        return None

    @cached_property
    def fits(self) -> list[Any]:
        return []

    def part(self, rows: list[int] | Ints) -> "WordsResult":
        kept = np.array(list(dict.fromkeys(np.asarray(rows).tolist())))
        found: Any = TestResult.part(replace(self, activations={}), kept)
        return replace(found, activations=self.activations.part(kept))

    def only(self, names: Sequence[str]) -> "WordsResult":
        """Every row that presents one of these words."""
        known = dict.fromkeys(self.names)
        words = [find_name("word", name, known, "--only") for name in names]
        return self.part(np.flatnonzero(np.isin(np.array(self.names, dtype=object), words)))

    def by(self, column: str) -> dict[str, TestResult]:
        raise PdpsimError("sentences have no columns. --average gives a row for each word.", "--by")

    def averaged(self) -> "WordsResult":
        """A row for each word: the mean over all its occurrences."""
        if self.unaveraged:
            return self
        _, firsts, groups = np.unique(stored(self.inputs), return_index=True, return_inverse=True)
        scores = {
            k: np.bincount(groups, self.scores[k]) / np.bincount(groups) for k in self.row_scores
        }
        own: Activations = self.activations
        activations = Activations(own.reader, own.rows, groups[own.groups])
        return replace(
            self.part(firsts),
            scores=scores,
            activations=activations,
            tss=self.tss,
            repeats=self.repeats,
            unaveraged=self,
            mean_places=self.places[firsts][groups],
        )

    def pieces(self) -> Iterator["WordsResult"]:
        """Parts that are small enough to hold whole."""
        count = 1 + VALUES_AT_ONCE // (4 * self.targets.shape[1])
        for first in range(0, len(self.patterns), count):
            yield self.part(np.arange(first, min(first + count, len(self.patterns))))

    def row_pieces(self) -> Iterator[list[dict[str, Any]]]:
        is_small = len(self.patterns) * self.targets.shape[1] <= MOST_LISTED_VALUES
        layers = [
            u.name
            for u in self.model.spec.layers.values()
            if is_small or u.role not in (INPUT, OUTPUT)
        ]
        for piece in self.pieces():
            columns: dict[str, Any] = {"name": piece.names}
            columns |= {} if self.unaveraged else {"next": piece.next_words}
            columns |= piece.row_figures()
            columns["likeliest"] = [
                [{"word": w, "probability": p} for w, p in row] for row in piece.likeliest
            ]
            if is_small and not self.unaveraged:
                columns |= {"input": np.asarray(piece.inputs), "target": np.asarray(piece.targets)}
            columns |= {"output": piece.outputs} if is_small else {}
            yield [
                {key: values[k] for key, values in columns.items()}
                | {"activations": {name: piece.activations[name][k] for name in layers}}
                for k in range(len(piece.patterns))
            ]

    def totals(self) -> dict[str, Any]:
        surprisal = float(self.whole.scores["surprisal"].mean())
        return super().totals() | jsonable(
            {"surprisal": surprisal, "perplexity": np.exp2(surprisal)}
        )


def probabilities(outputs: Floats) -> Floats:
    """Outputs that are not softmax are taken as shares of their sum."""
    above = np.maximum(outputs, LEAST_PROBABILITY)
    return above / above.sum(axis=-1, keepdims=True)


@np.errstate(all="ignore")
def word_scores(model: Model, outputs: Floats, targets: Ints) -> dict[str, Any]:
    """Of outputs (repeat, row, unit), which are overwritten."""
    rows, t = np.arange(len(targets)), model.training
    own, above = outputs[:, rows, targets], np.maximum(outputs, LEAST_PROBABILITY)
    surprisal = np.log2(above.sum(axis=2)) - np.log2(above[:, rows, targets])
    found: dict[str, Any] = {"surprisal": surprisal}
    outputs[:, rows, targets] = 0
    found["pss"] = np.einsum("nru,nru->nr", outputs, outputs) + (1 - own) ** 2
    if t.loss == "cross-entropy":
        is_choice = model.spec.having(OUTPUT)[0].kind.is_normalised
        others = 0 if is_choice else np.log(np.maximum(1 - outputs, LEAST_PROBABILITY)).sum(axis=2)
        found["cross_entropy"] = -np.log(np.maximum(own, LEAST_PROBABILITY)) - others
    if t.tolerance is not None:
        return found | {
            "correct": np.maximum(abs(outputs).max(axis=2), abs(1 - own)) <= t.tolerance
        }
    outputs[:, rows, targets] = -np.inf
    return found | {"correct": own > outputs.max(axis=2)}


def test_words(conditions: Conditions, weights: Floats, patterns: Patterns) -> WordsResult:
    model, rows = conditions.model, np.arange(len(patterns))
    if conditions.blanks:
        raise PdpsimError("a word cannot be left blank. Use --lesion on its input.", "--blank")
    reader = Reader(conditions, weights, patterns)
    output, sums = model.spec.having(OUTPUT)[0].name, dict[str, Floats]()
    by_repeat, done = np.zeros((reader.repeats, 2)), 0
    for part, found in reader.passes(rows, output):
        scores = word_scores(model, found.activations[output], stored(patterns.targets)[part])
        scores |= settling_scores(found.settled_at)
        for name, values in scores.items():
            sums.setdefault(name, np.zeros(len(rows)))[part] += values.sum(axis=0)
        tss = found.tss if conditions.is_clean else scores["pss"].sum(axis=1)
        these = (done + np.arange(len(tss))) % reader.repeats
        by_repeat[these] += np.column_stack([tss, 100 * scores["correct"].sum(axis=1) / len(rows)])
        done += len(tss)
    return WordsResult(
        model=model,
        patterns=patterns,
        activations=Activations(reader, rows, rows),
        targets=patterns.targets,
        scores={name: values / reader.repeats for name, values in sums.items()},
        tss=float(by_repeat[:, 0].mean()),
        repeats=by_repeat,
        scorer=Scorer(model, patterns),
        places=rows,
        conditions=conditions.words,
    )


def test_any(conditions: Conditions, weights: Floats, patterns: Patterns) -> TestResult:
    return (test_words if patterns.is_text else test_net)(conditions, weights, patterns)
