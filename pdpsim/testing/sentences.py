"""Testing a net on sentences. Each row presents one word, and its target is the next word.

A value for every word in every row may not fit in memory. So the scores are found a few sentences
at a time, and a layer's activations are worked out only when they are asked for, and only for the
rows that are.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Floats, Ints
from pdpsim.base.jsonable import jsonable
from pdpsim.base.one_hot import stored
from pdpsim.engine import INPUT, OUTPUT
from pdpsim.testing.grouping import places_named
from pdpsim.testing.result_tables import response_figures, row_figures, row_texts
from pdpsim.testing.results import TestResult
from pdpsim.testing.tester import VALUES_AT_ONCE, Tester
from pdpsim.testing.word_scores import probabilities

WIDE_ARRAYS = 4  # a piece of a result needs about so many arrays with a value for every word
LIKELIEST = 3  # how many of the likeliest next words are listed
MOST_LISTED_VALUES = 2_000_000  # in a larger result, rows of data leave out the value of each word


def layer_means(tester: Tester, layer: str, rows: Ints, groups: Ints) -> Floats:
    """Return a layer's activations as (group, unit): means over a group's rows and the repeats.

    `rows` are in rising order, and `groups` has the number of a group for each.
    """
    spec = tester.model.spec.layers[layer]
    repeats = len(tester.repeats)
    group_count = int(groups.max()) + 1
    remedy = "Test fewer sentences."
    limits.check(group_count * spec.size, limits.KEPT_VALUES, "activations", remedy=remedy)
    sums = np.zeros((group_count, spec.size))
    if spec.role == INPUT:  # just the word's unit is on, in any repeat
        np.add.at(sums, (groups, stored(tester.patterns.inputs)[rows]), repeats)
    else:
        group_of_row = np.full(len(tester.patterns), -1)
        group_of_row[rows] = groups
        for part in tester.split_rows(rows, spec.size):
            for tested in tester.presentation([layer], part).passes(tester.repeats):
                np.add.at(sums, group_of_row[part], tested.activations[layer].sum(axis=0))
    return sums / (repeats * np.bincount(groups)[:, None])


class Activations(Mapping[str, Floats]):
    """Activations by layer, where each layer's are worked out when they are first asked for.

    Each array has a row for each group. `rows` are the rows of the sentences that count, and
    `groups` has the group of each. Unless the result is averaged, each group is a single row.
    """

    def __init__(self, tester: Tester, rows: Ints, groups: Ints) -> None:
        self.tester = tester
        self.rows = rows
        self.groups = groups
        self.worked_out: dict[str, Floats] = {}

    def __getitem__(self, layer: str) -> Floats:
        if layer not in self.worked_out:
            self.worked_out[layer] = layer_means(self.tester, layer, self.rows, self.groups)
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

    def part(self, rows: list[int] | Ints) -> "SentencesResult":
        """Return the result for some of the rows, counted from 0. A row is given only once."""
        distinct_rows = np.array(list(dict.fromkeys(np.asarray(rows).tolist())))
        # The activations are set aside, or taking a part of them would work them all out.
        part: Any = TestResult.part(replace(self, activations={}), distinct_rows)
        return replace(part, activations=self.activations.part(distinct_rows))

    def rows_named(self, names: Sequence[str]) -> Ints:
        """Return, in order, every row that presents one of these words."""
        words = np.array(self.names, dtype=object)
        distinct = list(dict.fromkeys(self.names))
        chosen = [distinct[place] for place in places_named("word", distinct, names)]
        return np.flatnonzero(np.isin(words, chosen))

    def groups_by_name(self) -> dict[str, Ints]:
        """Return the rows of each word, in the order of the vocabulary."""
        units = stored(self.inputs)
        names = self.names
        order = np.argsort(units, kind="stable")
        _, firsts = np.unique(units[order], return_index=True)
        return {names[rows[0]]: rows for rows in np.split(order, firsts[1:])}

    def with_means(self, groups: dict[str, Ints], group_of_row: Ints) -> "SentencesResult":
        counts = np.bincount(group_of_row)
        firsts = self.part([rows[0] for rows in groups.values()])
        by_row: Activations = self.activations
        return replace(
            firsts,
            patterns=replace(firsts.patterns, given_names=list(groups)),
            scores={
                name: np.bincount(group_of_row, weights=self.scores[name]) / counts
                for name in self.row_scores
            },
            activations=Activations(by_row.tester, by_row.rows, group_of_row[by_row.groups]),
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
        all_texts = {heading: iter(texts) for heading, texts in row_texts(self).items()}
        for piece in self.pieces():
            count = len(piece.patterns)
            texts = {heading: list(islice(rest, count)) for heading, rest in all_texts.items()}
            columns = word_columns(piece, texts, lists_every_word)
            rows = []
            for row in range(count):
                cells = {heading: values[row] for heading, values in columns.items()}
                cells["activations"] = {name: piece.activations[name][row] for name in layers}
                rows.append(cells)
            yield rows

    def totals(self) -> dict[str, Any]:
        """Return the figures that sum up the test, with the mean surprisal and the perplexity."""
        surprisal = float(self.before_averaging.scores["surprisal"].mean())
        of_words = {"surprisal": surprisal, "perplexity": np.exp2(surprisal)}
        return super().totals() | jsonable(of_words)


def word_columns(
    result: SentencesResult, texts: dict[str, list[Any]], lists_every_word: bool
) -> dict[str, Any]:
    """Return, by heading, the columns of a table with a row for each word that was presented."""
    is_averaged = result.unaveraged is not None  # a mean has no one next word, input or target
    columns: dict[str, Any] = {"name": result.names}
    if not is_averaged:
        columns["next"] = result.next_words
    columns |= row_figures(result) | response_figures(result) | texts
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
