"""Giving a sweep's trained nets their tests, for a score in each group and for items."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pdpsim.base.array_types import Floats, Ints
from pdpsim.model.model import Model
from pdpsim.sweeps.design import RUN_SCORES, Design, rows_by_group
from pdpsim.testing.items import ItemWriter
from pdpsim.testing.listed_tests import ReadyTest, ready, tests_of
from pdpsim.testing.measures import mean_time, percent_correct, sum_over
from pdpsim.testing.passes import BATCH_VALUES, Nets

SUMMED = ("correct", "pss", "rt", "responded")  # the scores that the figures are made from
ITEMS_AT_ONCE = 100_000


class Sums:
    """Some nets' scores on each pattern of one test, summed over the repeats so far."""

    def __init__(self, test: ReadyTest, net_count: int) -> None:
        self.test = test
        self.sums = {name: np.zeros((net_count, len(test.patterns))) for name in SUMMED}

    @np.errstate(all="ignore")
    def add(self, nets: Ints, scores: Mapping[str, Floats]) -> None:
        """Add some passes. They are added one by one, so no sum depends on the size of a batch."""
        for name in self.sums.keys() & scores.keys():
            np.add.at(self.sums[name], nets, scores[name])

    @np.errstate(all="ignore")
    def figures(self, rows: Ints) -> Floats:
        """Return each net's RUN_SCORES over these patterns."""
        repeats = self.test.procedure.repeats
        correct, pss, rt, responded = (self.sums[name][:, rows] / repeats for name in SUMMED)
        has_error = self.test.scorer.has_error[rows]
        tss = sum_over(pss, has_error) if has_error.any() else np.full(len(pss), np.nan)
        mean_pss = tss / has_error.sum()
        return np.column_stack([percent_correct(correct), tss, mean_time(rt, responded), mean_pss])


@dataclass(frozen=True, eq=False, repr=False)
class Examiner:
    """The tests of one combination of settings, ready for any of its nets."""

    model: Model
    design: Design

    @cached_property
    def tests(self) -> list[ReadyTest]:
        return [ready(test, self.model) for test in tests_of(self.model)]

    @cached_property
    def rows_by_place(self) -> list[dict[int, Ints]]:
        """For each test, the rows of each of its groups, by that group's place in the design."""
        by_test = [rows_by_group(test, self.design.by) for test in self.tests]
        return [{self.design.places[key]: rows for key, rows in each.items()} for each in by_test]

    @cached_property
    def writers(self) -> list[ItemWriter]:
        return [self.writer_for(test) for test in self.tests]

    def writer_for(self, test: ReadyTest) -> ItemWriter:
        rows = np.arange(len(test.patterns))
        return ItemWriter(test.name, test.scorer, rows, self.design.conditions)

    def no_figures(self, net_count: int) -> Floats:
        """Return an array to be filled, as (net, group, figure)."""
        return np.full((net_count, len(self.design.groups), len(RUN_SCORES)), np.nan)

    def fill_in(self, number: int, sums: Sums, figures: Floats) -> None:
        """Fill in the figures of the test with this number."""
        for place, rows in self.rows_by_place[number].items():
            figures[:, place] = sums.figures(rows)

    def figures_of(self, nets: Nets) -> Floats:
        """Test some nets, and return their figures."""
        figures = self.no_figures(len(nets.seeds))
        for _ in self.examine(nets, figures, run_cells=None):
            pass
        return figures

    def examine(
        self, nets: Nets, figures: Floats, run_cells: Sequence[str] | None
    ) -> Iterator[tuple[int, str]]:
        """Test some nets, and fill in their `figures`.

        If items are wanted, `run_cells` has the cells that begin each net's lines. This then yields
        pairs of a net's number and some of its lines: all of one net's before any of the next's.
        """
        step = self.nets_at_once(makes_items=bool(run_cells))
        for first in range(0, len(nets.seeds), step):
            rows = slice(first, first + step)
            own_cells = run_cells[rows] if run_cells else None
            pieces: Iterable[tuple[int, str]]
            pieces = self.examine_together(nets.part(rows), figures[rows], own_cells)
            if step > 1:  # the lines of several nets come test by test
                pieces = sorted(pieces, key=lambda piece: piece[0])
            for net, lines in pieces:
                yield first + net, lines

    def nets_at_once(self, makes_items: bool) -> int:
        """Return how many nets to test side by side, so that their scores fit easily in memory."""
        if any(test.has_random_blanks for test in self.tests):
            return 1  # each seed blanks other inputs
        if makes_items:
            return max(1, ITEMS_AT_ONCE // sum(test.item_count for test in self.tests))
        most_patterns = max(len(test.patterns) for test in self.tests)
        return max(1, BATCH_VALUES // most_patterns // len(SUMMED))

    def examine_together(
        self, nets: Nets, figures: Floats, run_cells: Sequence[str] | None
    ) -> Iterator[tuple[int, str]]:
        """Give some nets each test in turn, and fill in their `figures`. Yield any lines of items.

        The lines come in the order of the tests, each piece with the number of its net.
        """
        for number, test in enumerate(self.tests):
            writer = self.writers[number]
            if test.has_random_blanks:
                test = test.for_seed(int(nets.seeds[0]))
                writer = self.writer_for(test)
            sums = Sums(test, len(nets.seeds))
            for scored in test.tester(nets).scored():
                sums.add(scored.batch.nets, scored.scores)
                if run_cells:
                    yield from writer.lines_by_net(scored, run_cells)
            self.fill_in(number, sums, figures)


class Examiners:
    """An examiner for each combination. Only the last is kept, as a combination's runs adjoin."""

    def __init__(self, models: Mapping[int, Model], design: Design) -> None:
        self.models = models
        self.design = design
        self.last: tuple[int, Examiner] | None = None

    def __getitem__(self, index: int) -> Examiner:
        last = self.last  # another thread may replace it
        if last is None or last[0] != index:
            last = index, Examiner(self.models[index].lightened(), self.design)
            self.last = last
        return last[1]
