"""How well a net does, in words and tables: percent correct, confusions, RMSE and R squared."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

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
GROUP_FIGURES = ("tss", "percent_correct", "cross_entropy", "rmse", "r2")


def amount(value: float | None) -> str:
    """Four digits, whatever the units of the file."""
    if value is None or not math.isfinite(value):
        return "-" if value is None or math.isnan(value) else "overflow"
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e12 else f"{value:.4g}"


def r_squared(value: float | None) -> str:
    return fixed_point([np.nan if value is None else value], 3, "-")[0]


def surprisal_text(result: TestResult) -> str:
    return f"mean surprisal {result.before_averaging.scores['surprisal'].mean():.3f} bits"


def headline(result: TestResult) -> str:
    """The one figure to judge by; empty if there is none."""
    if result.patterns.is_sentences:
        return surprisal_text(result)
    if result.percent_correct is not None:
        return f"{result.percent_correct:.1f}% correct"
    if result.r2 is None:
        return f"RMSE {amount(result.rmse)}" if result.fits else ""
    # One RMSE for several outputs may mix their units.
    rmse = f" (RMSE {amount(result.rmse)})" * (len(result.fits) == 1)
    return f"R squared {r_squared(result.r2)}{rmse}"


def score(result: TestResult) -> str:
    parts = [f"tss {tss_text(result.tss)}"]
    if result.percent_correct is not None:
        parts.append(f"{result.percent_correct:.1f}% correct")
    if len(result.repeats) > 1:
        spreads = result.repeats.std(axis=0, ddof=1)
        parts = [f"{part} (sd {spread:.3g})" for part, spread in zip(parts, spreads, strict=False)]
    if result.cross_entropy is not None:
        parts.append(f"cross-entropy {tss_text(result.cross_entropy)}")
    parts += [surprisal_text(result)] if result.patterns.is_sentences else []
    parts += [f"RMSE {amount(result.rmse)}"] if result.fits else []
    parts += [f"R squared {r_squared(result.r2)}"] if result.r2 is not None else []
    mean_of = f"Mean of {len(result.repeats):,} repeats: " if len(result.repeats) > 1 else ""
    return mean_of + ", ".join(parts)


def confusion_page(confusion: Confusion, title: str) -> Page:
    classes, counts = confusion
    digits = int(counts.dtype == float)
    if len(classes) > MOST_SHOWN_CLASSES:
        wrong = counts * (1 - np.eye(len(classes)))
        order = np.argsort(-wrong, axis=None, kind="stable")[:MOST_NAMED_CONFUSIONS]
        pairs = [
            f"{classes[true]} for {classes[given]} ({wrong[true, given]:.{digits}f})"
            for true, given in zip(*np.unravel_index(order, wrong.shape), strict=True)
            if wrong[true, given]
        ]
        return [Paragraph(f"It most often takes {', '.join(pairs)}.")] if pairs else []
    columns = [
        Column(name, [f"{count:.{digits}f}" if count else "." for count in given], "taken for")
        for name, given in zip(classes, counts.T.tolist(), strict=True)
    ]
    return [Table(title, [text_column("true class", classes), *columns])]


def details_page(result: TestResult, of: str = "") -> Page:
    """Where there is more to say than one figure: classes with several patterns, several fits."""
    confusion, fits = result.confusion, result.fits
    if confusion and len(result.before_averaging.patterns) >= 3 * len(confusion.classes):
        return confusion_page(confusion, f"Confusions{of}")
    if not 1 < len(fits) <= MOST_SHOWN_FITS:
        return []
    columns = [
        text_column("output", (fit.unit for fit in fits)),
        Column("RMSE", [amount(fit.rmse) for fit in fits]),
        Column("R squared", [r_squared(fit.r2) for fit in fits]),
    ]
    return [Table(f"Fit of each output{of}", columns)]


def group_rows(groups: dict[str, TestResult]) -> list[dict[str, Any]]:
    return [{"value": value, "count": len(g.patterns)} | g.totals() for value, g in groups.items()]


def group_table_rows(column: str, groups: dict[str, TestResult]) -> Iterator[list[Any]]:
    rows = group_rows(groups)
    keys = [key for key in GROUP_FIGURES if any(key in row for row in rows)]
    yield [column, "count", *keys]
    yield from ([row["value"], row["count"], *map(row.get, keys)] for row in rows)


def groups_page(result: TestResult, column: str, groups: dict[str, TestResult]) -> Page:
    each = list(groups.values())
    columns = [
        text_column(column, groups),
        Column("patterns", [f"{len(group.patterns):,}" for group in each]),
        Column("mean pss", [tss_text(group.tss / len(group.patterns)) for group in each]),
    ]
    if result.percent_correct is not None:
        percents = [np.nan if g.percent_correct is None else g.percent_correct for g in each]
        columns.append(Column("% correct", fixed_point(percents, 1, "-")))
    if result.settled_at is not None:
        times, shares = (
            np.array([g.scores[k].mean() for g in each]) for k in ("settling_time", "settled")
        )
        cycles = times / np.where(shares > 0, shares, np.nan)
        columns.append(Column("settled at", fixed_point(cycles, 1, "not yet")))
        columns += [Column("% settled", fixed_point(100 * shares, 1))] * bool(shares.min() < 1)
    if result.fits:
        columns.append(Column("RMSE", [amount(group.rmse) for group in each]))
        columns.append(Column("R squared", [r_squared(group.r2) for group in each]))
    page: Page = [Table(f"Test on {tested_on(result)}, by {column}", columns)]
    return [*page, Paragraph(f"In all: {score(result)}", QUIET)]


def tested_on(result: TestResult) -> str:
    data, whole = result.model.data, result.scorer.patterns
    parts = {"training": data.patterns, "held-out": data.held_out} if data.is_split else {}
    return "".join(f"the {n} patterns of " for n, p in parts.items() if p is whole) + whole.source


def held_out_lines(result: TestResult) -> Page:
    named = {f"Test set {name}": part for name, part in result.by_set().items()}
    parts = named or {"Held-out patterns": result}
    return [Paragraph(f"{title}: {score(part)}") for title, part in parts.items()]
