"""Running the `tests` that a spec lists; or if it has none, a test of each set of patterns."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError, find_name, quoted, unknown, warn_unused
from pdpsim.base.notebook import Shown, frame_of
from pdpsim.data.patterns import SET_COLUMN, Patterns
from pdpsim.model.changing import changed_model, check_same_shape, filled_in, with_settings
from pdpsim.model.curriculum import Curriculum
from pdpsim.model.dataset import filled
from pdpsim.model.lesions import read_lesions
from pdpsim.model.model import Model
from pdpsim.spec import values
from pdpsim.spec.schema import SETTLING_KEYS
from pdpsim.spec.tests import HELD_OUT, TRAINING, Test
from pdpsim.testing.grouping import Key, grouping_by, headings_for
from pdpsim.testing.items import ItemSet, items_frame, items_of_one_net
from pdpsim.testing.labels import check_have_conditions
from pdpsim.testing.passes import Nets, one_net
from pdpsim.testing.probes import chosen_patterns, patterns_to_settle
from pdpsim.testing.procedure import (
    Procedure,
    cascade_settings_for,
    procedure_for,
    warn_of_needless_repeats,
)
from pdpsim.testing.results import TestResult
from pdpsim.testing.scores import Scorer
from pdpsim.testing.tester import Tester, scorer_for
from pdpsim.testing.testing import result_of, warn_if_still_at_once, warn_of_odd_inputs
from pdpsim.training.carrying import with_new_starts


class ReadyTest(NamedTuple):
    """A test that has been checked against a model, and can be given to any net that has it."""

    name: str
    model: Model  # before the test's own changes
    procedure: Procedure
    scorer: Scorer

    @property
    def patterns(self) -> Patterns:
        return self.scorer.patterns

    @property
    def item_count(self) -> int:
        """How many rows of items it gives for each net."""
        return self.procedure.repeats * len(self.patterns)

    @property
    def has_random_blanks(self) -> bool:
        """True if it blanks a share of the inputs, which the net's seed chooses."""
        return read_lesions(self.procedure.model, self.procedure.blanks).is_random

    def for_seed(self, seed: int) -> "ReadyTest":
        """Return the test with the blanks that this seed chooses."""
        procedure = replace(self.procedure, model=with_settings(self.procedure.model, seed=seed))
        return self._replace(procedure=procedure, scorer=scorer_for(procedure, self.patterns))

    def tester(self, nets: Nets) -> Tester:
        weights = with_new_starts(nets.weights, nets.seeds, self.model, self.procedure.model)
        repeats = range(self.procedure.repeats)
        return Tester(self.procedure, self.scorer, Nets(weights, nets.seeds), repeats)


@dataclass(frozen=True, eq=False, repr=False)
class TestResults(Shown):
    """The result of each of a spec's tests, as in `results["mild"]`. `Run.tests` returns this."""

    __test__ = False  # for pytest, which would take it for a test

    model: Model
    results: dict[str, TestResult]

    @property
    def names(self) -> list[str]:
        return list(self.results)

    def __getitem__(self, name: str) -> TestResult:
        return self.results[find_name("test", name, self.results)]

    def __iter__(self) -> Iterator[str]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    def headings_for(self, by: Sequence[str]) -> list[str]:
        """Return the headings of the columns that these names mean."""
        return headings_for(self.model, [each.patterns for each in self.results.values()], by)

    def groups(self, headings: list[str]) -> dict[str, dict[Key, TestResult]]:
        """Return, for each test, a result for each group of its patterns."""
        by_test = {}
        for name, result in self.results.items():
            groups = grouping_by(self.model, result.patterns, headings).groups
            by_test[name] = {key: result.part(rows) for key, rows in groups.items()}
        return by_test

    def item_sets(self) -> list[ItemSet]:
        return [each for result in self.results.values() for each in result.item_sets()]

    def items(self) -> Any:
        """Return a pandas DataFrame with a row for each test, repeat and pattern."""
        return items_frame("".join(items_of_one_net(self.item_sets())))

    def to_frame(self) -> Any:
        """Return a pandas DataFrame with a row for each test."""
        return frame_of(self)

    def to_dict(self) -> dict[str, Any]:
        """Return each test's name and totals, as `pdpsim test --format json` has them."""
        return {
            "tests": [
                {"name": name, "mean_rt": None} | result.summary()
                for name, result in self.results.items()
            ]
        }


def tests_of(model: Model) -> Sequence[Test]:
    """Return the spec's tests; or else one of the training patterns, and of each held-out set."""
    if model.experiment.tests:
        return model.experiment.tests
    names = [TRAINING]
    if model.held_out:
        names += list(model.held_out.set_rows) or [HELD_OUT]
    return [Test(name, patterns=name) for name in dict.fromkeys(names)]


def tested_patterns(test: Test, model: Model) -> Patterns:
    """Return a test's own patterns, or the set of the model's that it names."""
    given = test.patterns
    if isinstance(given, Patterns):
        return filled(given, model.scaling)
    if model.data.has_set(given):
        return chosen_patterns(model, None, given)
    if given == TRAINING and model.spec.settling:
        return patterns_to_settle(model, None, held_out=False)
    if given in (TRAINING, HELD_OUT):
        return chosen_patterns(model, None, held_out=given == HELD_OUT)
    set_names = model.held_out.set_rows if model.held_out else ()
    raise PdpsimError(unknown("file or set", given, [*set_names, TRAINING, HELD_OUT]))


def model_of(test: Test, model: Model) -> Model:
    """Return the model under a test's changes. A settling key puts a plain net in cascade."""
    if not test.changes:
        return model
    changes = dict(test.changes)
    if changes.keys() & SETTLING_KEYS:
        changes = cascade_settings_for(model) | changes
    changed = changed_model(filled_in(model), changes)
    check_same_shape(model, changed, "Vary them in a sweep instead.")
    return changed


@contextmanager
def located(test: Test) -> Iterator[None]:
    """Add a spec's test to any error, by its name and its line."""
    try:
        yield
    except PdpsimError as error:
        if not test.where:
            raise
        message = f"in the test {quoted(test.name)}, {error.complaint}"
        raise PdpsimError(message, test.where) from None


def ready(
    test: Test, model: Model, trained_on: Patterns | None = None, repeats: int | None = None
) -> ReadyTest:
    """Make a test ready. `repeats` replaces its own, if it has anything random to repeat."""
    with located(test):
        procedure = procedure_for(model_of(test, model), test.damage)
        repeats = repeats or procedure.asked_repeats
        procedure = replace(procedure, asked_repeats=repeats if procedure.is_random else None)
        scorer = scorer_for(procedure, tested_patterns(test, model), trained_on)
        _ = procedure.repeats, procedure.cascade_model  # so that their faults are found now
    return ReadyTest(test.name, model, procedure, scorer)


def checked_tests(model: Model) -> list[ReadyTest]:
    """Make all of a model's tests ready, and raise anything that would stop one after training."""
    tests = [ready(test, model) for test in tests_of(model)]
    for test in tests:
        _ = test.scorer.readouts
        check_have_conditions(model, test.patterns)
    return tests


def warn_of_idle_repeats(tests: Sequence[Test], readied: Sequence[ReadyTest]) -> None:
    for test, each in zip(tests, readied, strict=True):
        if test.damage.get("repeats", 1) > 1 and not each.procedure.is_random:
            warn_unused(f"repeats ({test.where})", "nothing in that test is random")


def with_later_set(test: Test, model: Model, last_model: Model) -> Test:
    """Give a test the patterns of the set that it names, if the net has yet to reach that phase."""
    name = test.patterns
    if not isinstance(name, str) or model.data.has_set(name) or not last_model.data.has_set(name):
        return test
    patterns = chosen_patterns(last_model, None, name)
    unused = {heading: cells for heading, cells in patterns.unused.items() if heading != SET_COLUMN}
    return test._replace(patterns=replace(patterns, unused=unused))


def chosen_tests(model: Model, curriculum: Curriculum, names: Sequence[str]) -> list[Test]:
    """Return the tests that have these names, or else all of a model's."""
    by_name = {test.name: test for test in tests_of(model)}
    chosen = [by_name[find_name("test", name, by_name, "--test")] for name in names or by_name]
    return [with_later_set(test, model, curriculum.last_model(model)) for test in chosen]


def run_tests(
    model: Model, weights: Floats, trained_model: Model, chosen: Sequence[Test], repeats: Any
) -> TestResults:
    """Give one net these tests."""
    if repeats is not None:
        repeats = values.checked("repeats", values.whole(1), repeats)
    tests = [ready(test, model, trained_model.patterns, repeats) for test in chosen]
    warn_of_idle_repeats(chosen, tests)
    if repeats and not any(test.procedure.is_random for test in tests):
        warn_of_needless_repeats()
    results = {}
    for test in tests:
        tester = test.tester(one_net(model, weights))
        results[test.name] = replace(result_of(tester, trained_model), name=test.name)
        warn_of_odd_inputs(tester)
        warn_if_still_at_once(tester.model, results[test.name].rt)
    return TestResults(model, results)
