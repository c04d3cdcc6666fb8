"""A row of scores for each group of patterns that `--by` makes, and for each of a spec's tests."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.errors import listed
from pdpsim.display.page import (
    QUIET,
    Column,
    Page,
    Paragraph,
    Table,
    fixed_point,
    text_column,
    tss_text,
)
from pdpsim.display.scores import (
    amount_text,
    error_text,
    guessing_page,
    r_squared_text,
    response_text,
    scores_line,
    tested_on,
    with_damage,
)
from pdpsim.testing.grouping import Key, one_or_list, rows_by
from pdpsim.testing.items import beside
from pdpsim.testing.listed_tests import TestResults
from pdpsim.testing.measures import mean_time
from pdpsim.testing.results import TestResult

GROUP_SCORES = (
    "tss",
    "percent_correct",
    "cross_entropy",
    "rmse",
    "r2",
    "mean_rt",
    "percent_responded",
)


class Groups(NamedTuple):
    """Parts of one or more tests, each under its value in some columns."""

    headings: list[str]
    parts: dict[Key, TestResult]
    is_of_tests: bool = False  # the first column is the name of a test


def groups_of(result: TestResult, by: Sequence[str]) -> Groups:
    headings, groups = rows_by(result.model, result.patterns, by)
    return Groups(headings, {key: result.part(rows) for key, rows in groups.items()})


def groups_of_tests(tests: TestResults, by: Sequence[str]) -> Groups:
    """Return each test as a part; or with `by`, each group of each. The test's name comes first."""
    if not by:
        return Groups(["test"], {(name,): tests[name] for name in tests}, is_of_tests=True)
    headings = tests.headings_for(by)
    by_test = tests.groups(headings)
    parts = {(name, *key): part for name in by_test for key, part in by_test[name].items()}
    return Groups(["test", *headings], parts, is_of_tests=True)


def group_content(key: Key, part: TestResult) -> dict[str, Any]:
    return {"value": one_or_list(key), "count": len(part.patterns)} | part.totals()


def groups_content(result: TestResult, groups: Groups) -> dict[str, Any]:
    """Return the JSON of `test --by`: the totals, and each group's value, count and scores."""
    rows = [group_content(key, part) for key, part in groups.parts.items()]
    return result.summary() | {"by": one_or_list(groups.headings), "groups": rows}


def tests_content(tests: TestResults, groups: Groups) -> dict[str, Any]:
    """Return the JSON of a spec's tests. With `--by`, each has its groups."""
    content = tests.to_dict()
    if len(groups.headings) == 1:
        return content
    by_name = {row["name"]: row for row in content["tests"]}
    for (name, *key), part in groups.parts.items():
        by_name[name].setdefault("groups", []).append(group_content(tuple(key), part))
    return content | {"by": one_or_list(groups.headings[1:])}


def group_rows(groups: Groups) -> Iterator[list[Any]]:
    """Yield a CSV row for each group, with the scores that any group has."""
    totals = [part.totals() for part in groups.parts.values()]
    figures = [name for name in GROUP_SCORES if any(name in each for each in totals)]
    winners = [f"wins.{unit}" for unit in totals[0].get("wins", ())]
    scores = ["count", *figures, *winners]
    test = groups.headings[:1] if groups.is_of_tests else []
    yield [*test, *beside(groups.headings[len(test) :], [*test, *scores]), *scores]
    for (key, part), each in zip(groups.parts.items(), totals, strict=True):
        yield [*key, len(part.patterns), *map(each.get, figures), *each.get("wins", {}).values()]


def groups_page(result: TestResult, groups: Groups) -> Page:
    """Return the page of `--by`: the scores of the patterns with each value in some columns."""
    title = f"Test on {tested_on(result)}{with_damage(result)}, by {listed(groups.headings)}"
    page: Page = [groups_table(title, groups)]
    if result.model.has_error(result.patterns):
        page.append(Paragraph(f"In all: {scores_line(result)}", QUIET))
    return page + guessing_page(result)


def tests_page(tests: TestResults, groups: Groups | None = None) -> Page:
    """Return the page of a spec's tests: their scores, and what each did and most got wrong."""
    groups = groups or groups_of_tests(tests, [])
    title = f"Tests, by {listed(groups.headings[1:])}" if groups.headings[1:] else "Tests"
    page: Page = [groups_table(title, groups)]
    for name, result in tests.results.items():
        page.append(Paragraph(account_of(result), QUIET, hanging=f"{name}: "))
    page.append(Paragraph("--test NAME shows one of them pattern by pattern.", QUIET))
    return page


def account_of(result: TestResult) -> str:
    """Say what a test was given, and what its commonest error was."""
    text = tested_on(result) + with_damage(result)
    if len(result.tester.repeats) > 1:
        text += f", {len(result.tester.repeats):,} times"
    if not result.errors:
        return f"{text}."
    error = result.errors[0]
    wanted = response_text(error.expected)
    return f"{text}. Commonest error: {error_text(error)} for {wanted} ({error.count:,})."


def groups_table(title: str, groups: Groups) -> Table:
    """Return a table with a row for each group, and a column for each score that any has."""
    parts = list(groups.parts.values())
    columns = key_columns(groups.headings, list(groups.parts))
    columns.append(Column("patterns", [f"{len(part.patterns):,}" for part in parts]))
    if any(part.mean_pss is not None for part in parts):
        columns.append(Column("mean pss", [tss_text(part.mean_pss) for part in parts]))
    columns += column_if_any("% correct", [part.percent_correct for part in parts])
    for number, layer in enumerate(parts[0].layers):
        percents = [part.layers[number]["percent_correct"] for part in parts]
        columns += column_if_any(layer["layer"], percents, "% correct, by layer")
    for unit in parts[0].wins:
        cells = [amount_text(part.wins[unit]) if part.wins[unit] else "." for part in parts]
        columns.append(Column(unit, cells, "won by"))
    if any(part.rt is not None for part in parts):
        means, percents = mean_times(parts, "rt", "responded")
        columns.append(Column("mean", fixed_point(means, 1, "-"), "rt"))
        if np.nanmin(percents) < 100:
            columns.append(Column("% given", fixed_point(percents, 1, "-"), "rt"))
    elif any(part.settled_at is not None for part in parts):
        means, percents = mean_times(parts, "settling_time", "settled")
        columns.append(Column("settled at", fixed_point(means, 1, "not yet")))
        if np.nanmin(percents) < 100:
            columns.append(Column("% settled", fixed_point(percents, 1, "-")))
    if any(part.fits for part in parts):
        columns.append(Column("RMSE", [amount_text(part.rmse) for part in parts]))
        columns.append(Column("R squared", [r_squared_text(part.r2) for part in parts]))
    return Table(title, columns, fixed=len(groups.headings))


def key_columns(headings: list[str], keys: list[Key]) -> list[Column]:
    return [text_column(heading, (key[k] for key in keys)) for k, heading in enumerate(headings)]


def column_if_any(heading: str, figures: list[float | None], group: str = "") -> list[Column]:
    """Return a list of one column of figures to one decimal place; or of none, if all lack one."""
    values = np.array(figures, dtype=float)
    return [] if np.isnan(values).all() else [Column(heading, fixed_point(values, 1, "-"), group)]


def mean_times(parts: list[TestResult], time: str, has_time: str) -> tuple[list[Any], list[Any]]:
    """Return each group's mean time, and the percentage of its patterns that have one.

    `time` and `has_time` name the two scores of a time.
    """
    means = []
    percents = []
    for part in parts:
        is_timed = time in part.scores
        means.append(mean_time(part.scores[time], part.scores[has_time]) if is_timed else np.nan)
        percents.append(100 * part.scores[has_time].mean() if is_timed else np.nan)
    return means, percents
