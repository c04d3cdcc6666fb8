"""Saying how well a net does: percent correct, confusions, RMSE and R squared."""

import math
from collections.abc import Sequence
from typing import Any

from pdpsim.base.errors import listed, quoted
from pdpsim.display.page import (
    Column,
    Page,
    Paragraph,
    Table,
    fixed_point,
    text_column,
    tss_text,
)
from pdpsim.testing.guessing import ClassScore, class_scores
from pdpsim.testing.responses import BETWEEN_READOUTS
from pdpsim.testing.results import TestResult
from pdpsim.testing.summaries import Confusion
from pdpsim.testing.tallies import WrongResponse

MOST_SHOWN_CLASSES = 26
MOST_SHOWN_FITS = 16
MOST_SHOWN_ERRORS = 5
LEAST_PATTERNS_TO_TALLY = 20
LEAST_PATTERNS_PER_CLASS = 3  # on average, for confusions to be worth a table
MOST_NAMED_COLUMNS = 6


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


def with_damage(result: TestResult) -> str:
    """Return words such as ", with noise 0.1" to follow a test's patterns; empty if it is clean."""
    return f", with {listed(result.labels)}" if result.labels else ""


def rt_columns(result: TestResult) -> list[Column]:
    """Return a list of one column of reaction times; or of none, if the net is not timed."""
    if result.rt is None:
        return []
    return [Column("rt", fixed_point(result.rt, 1 if result.is_mean else 0, "-"))]


def rt_text(result: TestResult) -> str:
    """Give a test's mean reaction time, and say how often there was none."""
    if result.mean_rt is None:
        return "no response in time"
    text = f"mean rt {result.mean_rt:.1f}"
    share = result.before_averaging.scores["responded"].mean()
    return text if share == 1 else f"{text} ({100 * (1 - share):.3g}% had no response)"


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
    if len(result.repeats) > 1:  # a part of a result has no totals by repeat
        sds = result.repeats.std(axis=0, ddof=1)  # of tss, and of percent correct
        parts = [f"{part} (sd {sd:.3g})" for part, sd in zip(parts, sds, strict=False)]
    if result.rt is not None:
        parts.append(rt_text(result))
    if result.cross_entropy is not None:
        parts.append(f"cross-entropy {tss_text(result.cross_entropy)}")
    if result.patterns.is_sentences:
        parts.append(surprisal_text(result))
    if result.fits:
        parts.append(f"RMSE {amount_text(result.rmse)}")
    if result.r2 is not None:
        parts.append(f"R squared {r_squared_text(result.r2)}")
    line = ", ".join(parts)
    repeats = len(result.tester.repeats)
    return f"Mean of {repeats:,} repeats: {line}" if repeats > 1 else line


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
        sentences += classes_beside_amounts(results)
    return [Paragraph(" ".join(sentences))] if sentences else []


def classes_beside_amounts(results: Sequence[TestResult]) -> list[str]:
    """Return sentences on any columns of classes, which R squared says nothing about."""
    scores_by_column: dict[str, list[ClassScore]] = {}
    for result in results:
        trained = result.as_trained.need_patterns().targets
        for score in class_scores(result.scorer, result.outputs, result.targets, trained):
            scores_by_column.setdefault(score.column, []).append(score)
    if not scores_by_column:
        return []
    sentences = ["R squared is for the amounts alone."]
    if any(result.is_mean for result in results):  # a mean of outputs has no class of its own
        return sentences
    for column, scores in list(scores_by_column.items())[:MOST_NAMED_COLUMNS]:
        by_net = listed(f"{score.percent_correct:.1f}%" for score in scores)
        by_guessing = listed(f"{score.by_guessing:.1f}%" for score in scores)
        sentences.append(f"Column {column} is {by_net} correct, where guessing gets {by_guessing}.")
    return sentences


def predicted_columns(result: TestResult) -> str:
    """Return words such as "column species"; empty if the patterns were not read from columns."""
    columns = result.predicts
    if not columns:
        return result.as_trained.need_patterns().target_columns
    noun = "columns" if len(columns) > 1 else "column"
    return f"{noun} {listed(columns, most=MOST_NAMED_COLUMNS)}"


def confusion_page(confusion: Confusion, title: str) -> Page:
    """Return a confusion matrix, with a row for each true class and a column for each answer."""
    classes, counts = confusion
    digits = 1 if counts.dtype == float else 0  # a mean over repeats need not be whole
    columns = [text_column("true class", classes)]
    for answer, answer_counts in zip(classes, counts.T.tolist(), strict=True):
        cells = [f"{count:.{digits}f}" if count else "." for count in answer_counts]
        columns.append(Column(answer, cells, "taken for"))
    return [Table(title, columns)]


def response_text(response: Any) -> str:
    """Write a response for a table, in which an empty one must be seen to be so."""
    if response is None:
        return "-"
    if isinstance(response, float):
        return amount_text(response)
    return BETWEEN_READOUTS.join(part or "(none)" for part in response.split(BETWEEN_READOUTS))


def error_text(error: WrongResponse) -> str:
    """Write the response that was wrong."""
    if error.response is None:
        return "no response"
    text = response_text(error.response)
    return f"{text} (outside the tolerance)" if error.response == error.expected else text


def errors_table(errors: list[WrongResponse], title: str) -> Table:
    """Return a table of the commonest wrong responses."""
    errors = errors[:MOST_SHOWN_ERRORS]
    columns = [
        text_column("expected", (response_text(error.expected) for error in errors)),
        text_column("response", map(error_text, errors)),
        Column("times", [f"{error.count:,}" for error in errors]),
    ]
    return Table(title, columns)


def mistakes_page(result: TestResult, title_suffix: str) -> Page:
    """Return the confusions between a few classes, or else the commonest errors.

    The page is empty if there are so few patterns that their own table shows as much.
    """
    confusion = result.confusion
    pattern_count = len(result.before_averaging.patterns)
    if confusion and len(confusion.classes) <= MOST_SHOWN_CLASSES:
        if pattern_count >= LEAST_PATTERNS_PER_CLASS * len(confusion.classes):
            return confusion_page(confusion, f"Confusions{title_suffix}")
        if not result.is_mean:
            return []
    if (result.is_mean or pattern_count >= LEAST_PATTERNS_TO_TALLY) and result.errors:
        return [errors_table(result.errors, f"Commonest errors{title_suffix}")]
    return []


def layers_page(result: TestResult, title_suffix: str) -> Page:
    """Return the scores of each of several output layers."""
    layers = result.layers
    if not (layers and result.has_targets):
        return []
    columns = [
        text_column("layer", (layer["layer"] for layer in layers)),
        Column("tss", [tss_text(layer["tss"]) for layer in layers]),
        Column("% correct", fixed_point([each["percent_correct"] for each in layers], 1, "-")),
    ]
    return [Table(f"Each output layer{title_suffix}", columns)]


def details_page(result: TestResult, title_suffix: str = "") -> Page:
    """Return what there is to say beyond the overall score: of the mistakes, layers and fits."""
    return [
        *mistakes_page(result, title_suffix),
        *layers_page(result, title_suffix),
        *fits_page(result, title_suffix),
    ]


def fits_page(result: TestResult, title_suffix: str) -> Page:
    """Return the fit of each of several graded outputs."""
    fits = result.fits
    if not 1 < len(fits) <= MOST_SHOWN_FITS:
        return []
    columns = [
        text_column("output", (fit.unit for fit in fits)),
        Column("RMSE", [amount_text(fit.rmse) for fit in fits]),
        Column("R squared", [r_squared_text(fit.r2) for fit in fits]),
    ]
    return [Table(f"Fit of each output{title_suffix}", columns)]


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
