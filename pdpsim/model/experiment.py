"""What a spec says of the experiment on its trained net: the `tests`, and the `conditions`."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pdpsim.base.errors import PdpsimError
from pdpsim.data.coding import TO_TEST, Expected
from pdpsim.data.patterns import Patterns
from pdpsim.data.scaling import Scaling
from pdpsim.model.dataset import Dataset, filled
from pdpsim.model.sources import as_stream_if_asked, find_patterns, is_rows, open_set, place_of_rows
from pdpsim.spec import values
from pdpsim.spec.document import Document
from pdpsim.spec.tests import HELD_OUT, TRAINING, Test, read_tests

if TYPE_CHECKING:
    from pdpsim.data.conditions import Conditions

SECTIONS = ("conditions", "tests")
OWN_SETS = {
    TRAINING: TRAINING,
    "patterns": TRAINING,
    HELD_OUT: HELD_OUT,
    "holdout": HELD_OUT,
    "test-patterns": HELD_OUT,
}


@dataclass(frozen=True, eq=False, repr=False)
class Experiment:
    """A spec's tests and conditions, with their files read. Most specs have neither."""

    tests: tuple[Test, ...] = ()  # each has its own Patterns, or else the name of a set
    conditions: "Conditions | None" = None

    @property
    def pattern_sets(self) -> list[Patterns]:
        """The patterns of the tests that have their own."""
        return [test.patterns for test in self.tests if isinstance(test.patterns, Patterns)]

    @property
    def paths(self) -> list[Path | None]:
        """The file of each part that has one."""
        paths = [patterns.path for patterns in self.pattern_sets]
        return [*paths, self.conditions.path] if self.conditions else paths

    def content(self, scaling: Scaling) -> dict[str, Any]:
        """Return the sections of a spec that give this experiment, and need no files.

        A test's own patterns are there as Patterns, with any gaps filled as `scaling` says.
        """
        content: dict[str, Any] = {}
        if self.conditions:
            content["conditions"] = self.conditions.content()
        for test in self.tests:
            if isinstance(test.patterns, Patterns):
                test = test._replace(patterns=filled(test.patterns, scaling))
            content.setdefault("tests", []).append(test.content())
        return content

    def digest_of_tests(self, scaling: Scaling) -> str:
        """Return a text that differs if anything does that could change a test's scores."""
        tests = self.content(scaling)["tests"]
        for test in tests:
            if isinstance(own := test["patterns"], Patterns):
                test["patterns"] = own.digest.hex()
        return repr(tests)


def read_experiment(document: Document, expected: Expected, data: Dataset) -> Experiment:
    """Read a spec's tests and conditions. `expected` is what its net expects of a later file."""
    expected = expected._replace(purpose=TO_TEST)
    tests = [
        test._replace(patterns=patterns_of(test, index, document, expected, data))
        for index, test in enumerate(read_tests(document))
    ]
    return Experiment(tuple(tests), open_conditions(document))


def patterns_of(
    test: Test, index: int, document: Document, expected: Expected, data: Dataset
) -> Patterns | str:
    """Return a test's own patterns, or else the name of the set that it asks for."""
    given = test.patterns
    keys = ("tests", index, "patterns")
    if isinstance(given, str) and not is_rows(given):
        if data.has_set(given):
            return given
        own_set = OWN_SETS.get(given.lower().replace(" ", "-").replace("_", "-"))
        if own_set:
            return own_set
        if "." not in given and not is_pattern_file(given, document, keys):
            return given  # a later phase may have a set of this name
    return as_stream_if_asked(open_set(document, keys, expected, data.patterns), expected)


def is_pattern_file(name: str, document: Document, keys: tuple[Any, ...]) -> bool:
    try:
        find_patterns(name, document, document.origin(*keys))
    except PdpsimError:
        return False
    return True


def open_conditions(document: Document) -> "Conditions | None":
    """Read a spec's conditions, which it gives as a file, rows, lists or a DataFrame."""
    given: Any = document.content.get("conditions")
    if values.is_nothing(given):
        return None
    from pdpsim.data.conditions import ANY_TABLE, conditions_in, table_of_lists
    from pdpsim.data.formats.arrays import is_pandas, table_of
    from pdpsim.data.reading import read_any_table
    from pdpsim.data.tables.text import read_table

    origin = document.origin("conditions")
    if isinstance(given, dict):
        return replace(conditions_in(table_of_lists(given, origin.where)), source="conditions")
    if is_pandas(given):
        return conditions_in(table_of({"": given}, "conditions"))
    if is_rows(given):
        source, first_line = place_of_rows(document, "conditions", origin)
        table = read_table(given, ANY_TABLE, source, first_line)
        return replace(conditions_in(table), source="conditions")
    if not isinstance(given, str | os.PathLike):
        raise PdpsimError("conditions must be a file's name, or rows after a |.", origin.where)
    path = find_patterns(os.fspath(given), document, origin)
    return conditions_in(read_any_table(path, ANY_TABLE), path)
