"""What `sweep` prints of its tests: means over seeds, or each run's scores by group."""

from collections.abc import Iterator
from typing import Any

from pdpsim.base.errors import listed
from pdpsim.display.page import QUIET, Column, Page, Paragraph, Table, text_column, tss_text
from pdpsim.spec.overrides import short_key
from pdpsim.spec.to_yaml import setting_text
from pdpsim.sweeps.design import RUN_SCORES, Design
from pdpsim.sweeps.runs_file import first_headings
from pdpsim.sweeps.sweep import Sweep
from pdpsim.testing.items import beside

Row = dict[str, Any]


def setting_columns(settings_by_row: list[Row]) -> list[Column]:
    """Return a column for each key that a sweep varies."""
    return [
        text_column(short_key(key), (setting_text(settings[key]) for settings in settings_by_row))
        for key in settings_by_row[0]
    ]


def scores_by_group(tests: list[Row]) -> Iterator[tuple[list[str], Row]]:
    """Yield the scores of each test, or of each of its groups, after its name and their values."""
    for test in tests:
        for group in test.get("groups", [test]):
            value = group.get("value", [])
            yield [test["name"], *([value] if isinstance(value, str) else value)], group


def tests_summary_page(design: Design, summary: list[Row]) -> Page:
    """Return a table with a row for each combination of settings, test and group."""
    rows = [(row["settings"], *each) for row in summary for each in scores_by_group(row["tests"])]
    settings, names, scores = (list(each) for each in zip(*rows, strict=True))
    columns = setting_columns(settings)
    for place, heading in enumerate(["test", *design.by]):
        columns.append(text_column(heading, (each[place] for each in names)))
    fixed = len(columns)
    columns += mean_columns(scores, "percent_correct", "% correct")
    columns += mean_columns(scores, "mean_rt", "rt")
    if any(each["mean_pss"] is not None for each in scores):
        columns.append(Column("pss", [tss_text(each["mean_pss"]) for each in scores], "mean"))
    if len(columns) == fixed:
        return [
            Paragraph("The tests have no scores: there are no targets, and no timed responses.")
        ]
    title = f"Tests, by {listed(design.by)}" if design.by else "Tests"
    note = "The means are over seeds, and +- gives the 95% interval of each."
    return [Table(title, columns, fixed), Paragraph(note, QUIET)]


def mean_columns(scores: list[Row], figure: str, group: str) -> list[Column]:
    """Return a column of a figure's means and one of their margins, unless no row has it."""
    if all(each[figure] is None for each in scores):
        return []
    means = []
    margins = []
    for each in scores:
        low, high = each[f"{figure}_interval"]
        means.append("-" if each[figure] is None else f"{each[figure]:.1f}")
        margins.append("" if low is None else f"{(high - low) / 2:.1f}")
    return [Column("mean", means, group), Column("+-", margins, group)]


def rows_by_run_and_group(sweep: Sweep) -> Iterator[list[Any]]:
    """Yield the CSV of `sweep --by`: a row for each run, test and group."""
    assert sweep.grid.design
    run_headings = first_headings(sweep, with_epochs=True)
    others = [*run_headings, "test", "count", *RUN_SCORES]
    yield [*run_headings, "test", *beside(sweep.grid.design.by, others), "count", *RUN_SCORES]
    for piece in sweep.pieces():
        for run in sweep.rows(*piece):
            which = [run["seed"], run["fold"]] if sweep.grid.folds else [run["seed"]]
            which += map(setting_text, run["settings"].values())
            for names, scores in scores_by_group(run["tests"]):
                yield [*which, *names, scores["count"], *(scores[name] for name in RUN_SCORES)]
