"""Saying how well a net does: percent correct, confusions, RMSE and R squared."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from pdpsim.base.errors import listed, quoted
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
from pdpsim.testing.results import TestResult
from pdpsim.testing.scores import Confusion

MOST_SHOWN_CLASSES = 26
MOST_SHOWN_FITS = 16
MOST_NAMED_CONFUSIONS = 5
LEAST_PATTERNS_PER_CLASS = 3  # on average, for confusions to be worth a table
MOST_NAMED_COLUMNS = 6
GROUP_FIGURES = ("tss", "percent_correct", "cross_entropy", "rmse", "r2")


def amount_text(value: float | None) -> str:
    """Write a value in the file's units, whatever their size, to four significant digits.

    One that has from five to twelve digits before the point is written out whole.
    """
    if value is None or math.isnan(value):
        return "-"
    if math.isinf(value):
        return "overflow"
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e12 else f"{value:.4g}"


def r_squared_text(value: float | None) -> str:
    """Write R squared to three decimal places, or a dash if there is none."""
    return "-" if value is None else fixed_point([value], 3, missing="-")[0]


def surprisal_text(result: TestResult) -> str:
    return f"mean surprisal {result.before_averaging.scores['surprisal'].mean():.3f} bits"


def headline(result: TestResult) -> str:
    """Return the one figure to judge a test by, such as "95.0% correct"; empty if there is none."""
    if result.patterns.is_sentences:
        return surprisal_text(result)
    if result.percent_correct is not None:
        return f"{result.percent_correct:.1f}% correct"
    if result.r2 is None:
        return f"RMSE {amount_text(result.rmse)}" if result.fits else ""
    text = f"R squared {r_squared_text(result.r2)}"
    # One RMSE for several outputs might mix their units.
    if len(result.fits) == 1:
        text += f" (RMSE {amount_text(result.rmse)})"
    return text


def scores_line(result: TestResult) -> str:
    """Return all of a test's overall scores in one line, beginning with tss."""
    parts = [f"tss {tss_text(result.tss)}"]
    if result.percent_correct is not None:
        parts.append(f"{result.percent_correct:.1f}% correct")
    is_repeated = len(result.repeats) > 1
    if is_repeated:
        sds = result.repeats.std(axis=0, ddof=1)  # of tss, and of percent correct
        parts = [f"{part} (sd {sd:.3g})" for part, sd in zip(parts, sds, strict=False)]
    if result.cross_entropy is not None:
        parts.append(f"cross-entropy {tss_text(result.cross_entropy)}")
    if result.patterns.is_sentences:
        parts.append(surprisal_text(result))
    if result.fits:
        parts.append(f"RMSE {amount_text(result.rmse)}")
    if result.r2 is not None:
        parts.append(f"R squared {r_squared_text(result.r2)}")
    line = ", ".join(parts)
    return f"Mean of {len(result.repeats):,} repeats: {line}" if is_repeated else line


def guessing_page(*results: TestResult) -> Page:
    """Say which column of a table some tests' scores are for, and what guessing would score.

    The page is empty for a lab problem.
    """
    first = results[0]
    if not first.is_of_table:
        return []
    sentences = []
    if columns := predicted_columns(first):
        sentences.append(f"The net predicts {columns}.")
    guesses = [result.guessing for result in results if result.guessing]
    if guesses:
        percents = listed(f"{guess.percent_correct:.1f}%" for guess in guesses)
        answer = guesses[0].answer
        if answer is None:
            guess = "the commonest targets"
        else:
            guess = f"{quoted(answer)}, the commonest class"
        sentences.append(f"Guessing gets {percents} correct, by always giving {guess} in training.")
    elif first.r2 is not None:
        sentences.append("Guessing the mean gets an R squared of 0.")
    return [Paragraph(" ".join(sentences))] if sentences else []


def predicted_columns(result: TestResult) -> str:
    """Return words such as "column species"; empty if the patterns were not read from columns."""
    columns = result.predicts
    if not columns:
        return result.as_trained.need_patterns().target_columns
    noun = "columns" if len(columns) > 1 else "column"
    return f"{noun} {listed(columns, most=MOST_NAMED_COLUMNS)}"


def confusion_page(confusion: Confusion, title: str) -> Page:
    """Return a confusion matrix, with a row for each true class and a column for each answer.

    If there are too many classes for a table, a sentence names the commonest confusions.
    """
    classes, counts = confusion
    digits = 1 if counts.dtype == float else 0  # a mean over repeats need not be whole
    if len(classes) > MOST_SHOWN_CLASSES:
        return commonest_confusions(confusion, digits)
    columns = [text_column("true class", classes)]
    for answer, answer_counts in zip(classes, counts.T.tolist(), strict=True):
        cells = [f"{count:.{digits}f}" if count else "." for count in answer_counts]
        columns.append(Column(answer, cells, "taken for"))
    return [Table(title, columns)]


def commonest_confusions(confusion: Confusion, digits: int) -> Page:
    """Return a sentence on which classes are most often taken for which; empty if none is."""
    classes, counts = confusion
    mistakes = counts * (1 - np.eye(len(classes)))
    commonest = np.argsort(-mistakes, axis=None, kind="stable")[:MOST_NAMED_CONFUSIONS]
    phrases = []
    for true, answer in zip(*np.unravel_index(commonest, mistakes.shape), strict=True):
        if count := mistakes[true, answer]:
            phrases.append(f"{classes[true]} for {classes[answer]} ({count:.{digits}f})")
    return [Paragraph(f"It most often takes {', '.join(phrases)}.")] if phrases else []


def details_page(result: TestResult, title_suffix: str = "") -> Page:
    """Return the confusions between classes, or the fit of each of several graded outputs.

    The page is empty if there is no more to say than the overall score.
    """
    confusion = result.confusion
    pattern_count = len(result.before_averaging.patterns)
    if confusion and pattern_count >= LEAST_PATTERNS_PER_CLASS * len(confusion.classes):
        return confusion_page(confusion, f"Confusions{title_suffix}")
    fits = result.fits
    if not 1 < len(fits) <= MOST_SHOWN_FITS:
        return []
    columns = [
        text_column("output", (fit.unit for fit in fits)),
        Column("RMSE", [amount_text(fit.rmse) for fit in fits]),
        Column("R squared", [r_squared_text(fit.r2) for fit in fits]),
    ]
    return [Table(f"Fit of each output{title_suffix}", columns)]


def group_rows(groups: dict[str, TestResult]) -> list[dict[str, Any]]:
    """Return the JSON of `test --by`: each group's value, count of patterns, and scores."""
    return [
        {"value": value, "count": len(group.patterns)} | group.totals()
        for value, group in groups.items()
    ]


def group_table_rows(column: str, groups: dict[str, TestResult]) -> Iterator[list[Any]]:
    """Yield the CSV of `test --by`: a row for each group, with the scores that any group has."""
    rows = group_rows(groups)
    keys = [key for key in GROUP_FIGURES if any(key in row for row in rows)]
    winners = [f"wins.{unit}" for unit in rows[0].get("wins", ())]
    yield [column, "count", *keys, *winners]
    for row in rows:
        wins = row.get("wins", {}).values()
        yield [row["value"], row["count"], *(row.get(key) for key in keys), *wins]


def groups_page(result: TestResult, column: str, groups: dict[str, TestResult]) -> Page:
    """Return the table of `test --by`: the scores of the patterns with each value in a column."""
    parts = list(groups.values())
    columns = [
        text_column(column, groups.keys()),
        Column("patterns", [f"{len(part.patterns):,}" for part in parts]),
        Column("mean pss", [tss_text(part.tss / len(part.patterns)) for part in parts]),
    ]
    if result.percent_correct is not None:
        percents = [
            np.nan if part.percent_correct is None else part.percent_correct for part in parts
        ]
        columns.append(Column("% correct", fixed_point(percents, 1, missing="-")))
    for unit in result.wins:
        cells = [amount_text(part.wins[unit]) if part.wins[unit] else "." for part in parts]
        columns.append(Column(unit, cells, "won by"))
    if result.settled_at is not None:
        columns += group_settling_columns(parts)
    if result.fits:
        columns.append(Column("RMSE", [amount_text(part.rmse) for part in parts]))
        columns.append(Column("R squared", [r_squared_text(part.r2) for part in parts]))
    return [
        Table(f"Test on {tested_on(result)}, by {column}", columns),
        Paragraph(f"In all: {scores_line(result)}", QUIET),
        *guessing_page(result),
    ]


def group_settling_columns(groups: list[TestResult]) -> list[Column]:
    """Return a column of the mean cycle at which each group's patterns settled, if they did.

    If some did not, a second column has the percentage that did.
    """
    times = np.array([group.scores["settling_time"].mean() for group in groups])
    shares = np.array([group.scores["settled"].mean() for group in groups])
    # A pattern that did not settle has a time of 0, so this gives the mean of the others.
    cycles = times / np.where(shares > 0, shares, np.nan)
    columns = [Column("settled at", fixed_point(cycles, 1, missing="not yet"))]
    if shares.min() < 1:
        columns.append(Column("% settled", fixed_point(100 * shares, 1)))
    return columns


def tested_on(result: TestResult) -> str:
    """Name the source of the tested patterns, and which part of it they are if it was split."""
    data = result.model.data
    tested = result.scorer.patterns
    if data.is_split and tested is data.patterns:
        return f"the training patterns of {tested.source}"
    if data.is_split and tested is data.held_out:
        return f"the held-out patterns of {tested.source}"
    return tested.source


def held_out_lines(result: TestResult) -> Page:
    """Return a line of scores for the held-out patterns, or one for each named set of them."""
    sets = result.by_set()
    if not sets:
        return [Paragraph(f"Held-out patterns: {scores_line(result)}")]
    page: Page = []
    for name, part in sets.items():
        line = f"Test set {name}: {scores_line(part)}"
        if part.guessing:
            line += f"; guessing gets {part.guessing.percent_correct:.1f}%"
        page.append(Paragraph(line))
    return page
