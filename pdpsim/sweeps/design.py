"""The design of a sweep's experiment: the tests that each run gets, and their groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pdpsim.base import limits
from pdpsim.base.array_types import Ints
from pdpsim.model.model import Model
from pdpsim.testing.grouping import Key, grouping_by, headings_for
from pdpsim.testing.items import condition_headings
from pdpsim.testing.listed_tests import ReadyTest, checked_tests, tests_of, warn_of_idle_repeats

RUN_SCORES = ("percent_correct", "tss", "mean_rt", "mean_pss")  # that a run has for each group
FIELD_PREFIX = "tests."  # of a test's columns in a run's row, as in `tests.mild.tss`
SECONDS_PER_ITEM = 1e-6  # these two are guesses, by which the work is divided
SECONDS_PER_WEIGHT = 3e-10


class TestGroup(NamedTuple):
    """Some patterns of one test, which get a score together."""

    test: str
    key: Key = ()  # their value in each column of `--by`; empty for all the test's patterns


@dataclass(frozen=True, eq=False, repr=False)
class Design:
    """The tests and the groups of patterns that a sweep's runs are scored on.

    It covers all the combinations of settings. One of them may lack some of the groups.
    """

    by: list[str]  # headings
    groups: list[TestGroup]  # each test as a whole, and then its parts
    conditions: list[str]  # the headings of the columns of conditions in the items
    pattern_counts: Ints  # (combination, group)
    item_counts: list[int]  # by combination: the rows that one run has
    has_fields: bool  # a run's row gains columns, for the spec's own tests or for reaction times
    is_random: bool  # some test differs by seed, even for the same weights
    seconds: float  # a guess at how long one run's tests take

    @cached_property
    def places(self) -> dict[TestGroup, int]:
        return {group: place for place, group in enumerate(self.groups)}

    @cached_property
    def fields(self) -> dict[str, tuple[int, int]]:
        """The columns that the tests add to a run's row, each with its group and its figure."""
        if not self.has_fields:
            return {}
        return {
            f"{FIELD_PREFIX}{group.test}.{figure}": (place, number)
            for group, place in self.places.items()
            if not group.key
            for number, figure in enumerate(RUN_SCORES)
        }

    @property
    def is_all_in_fields(self) -> bool:
        """True if a run's row holds all its figures, so that a `runs.csv` can give them back."""
        return self.has_fields and not self.by


def rows_by_group(test: ReadyTest, by: list[str]) -> dict[TestGroup, Ints]:
    """Return the rows of a whole test, and then those of each of its groups."""
    groups: dict[Key, Ints] = {(): np.arange(len(test.patterns))}
    if by:
        groups |= grouping_by(test.model, test.patterns, by).groups
    return {TestGroup(test.name, key): rows for key, rows in groups.items()}


def design_of(models: Sequence[Model], by: Sequence[str], run_count: int) -> Design:
    """Check the tests of each combination's model, and return the design of them all."""
    headings: list[str] = []
    conditions: list[str] = []
    sizes = []
    item_counts = []
    seconds = []
    is_random = False
    for number, model in enumerate(models):
        tests = checked_tests(model.lightened())  # a copy, so that its network is freed again
        if number == 0:
            warn_of_idle_repeats(tests_of(model), tests)
            headings = headings_for(model, [test.patterns for test in tests], by)
        conditions += condition_headings((model, test.patterns) for test in tests)
        by_test = [rows_by_group(test, headings) for test in tests]
        sizes.append({group: len(rows) for groups in by_test for group, rows in groups.items()})
        item_counts.append(sum(test.item_count for test in tests))
        seconds.append(sum(map(seconds_of, tests)))
        is_random |= any(test.procedure.is_random or test.has_random_blanks for test in tests)

    met = list(dict.fromkeys(group for each in sizes for group in each))
    test_names = list(dict.fromkeys(group.test for group in met))
    groups = sorted(met, key=lambda group: test_names.index(group.test))
    count = run_count * len(groups) * len(RUN_SCORES)
    limits.check(count, limits.KEPT_VALUES, "scores of tests", remedy="Use fewer seeds or groups.")
    return Design(
        by=headings,
        groups=groups,
        conditions=list(dict.fromkeys(conditions)),
        pattern_counts=np.array([[each.get(group, 0) for group in groups] for each in sizes]),
        item_counts=item_counts,
        has_fields=any(model.experiment.tests or model.spec.has_reaction_times for model in models),
        is_random=is_random,
        seconds=max(seconds),
    )


def seconds_of(test: ReadyTest) -> float:
    model = test.procedure.cascade_model or test.procedure.model
    cycles = model.spec.settling.cycles if model.spec.settling else 1
    weights = len(test.model.network.start)
    return test.item_count * cycles * (SECONDS_PER_ITEM + weights * SECONDS_PER_WEIGHT)
