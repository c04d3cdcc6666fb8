"""A test's result as plain data: a column for each thing that a pattern has, and the totals."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.jsonable import jsonable
from pdpsim.testing.measures import MEASURES

if TYPE_CHECKING:
    from pdpsim.testing.results import TestResult

ROWS_AT_ONCE = 2000


def pattern_columns(result: "TestResult") -> dict[str, Any]:
    """Return, by heading, the arrays that make up a table with a row for each pattern."""
    vectors = {"input": result.inputs, "target": result.targets, "output": result.outputs}
    return vectors | row_figures(result) | result.measures | response_figures(result)


def row_figures(result: "TestResult") -> dict[str, Floats]:
    """Return, by heading, each pattern's error, and when the net settled."""
    names = ["pss", "correct", "surprisal", *MEASURES]
    if result.is_mean:  # otherwise `settled_at` says all, by being NaN or not
        names.insert(3, "settled")
    figures = {name: result.scores[name] for name in names if name in result.scores}
    settled_at = result.settled_at
    if settled_at is not None:
        figures["settled_at"] = settled_at
    return figures


def response_figures(result: "TestResult") -> dict[str, Floats]:
    """Return, by heading, each pattern's cross-entropy, and any reaction time."""
    nothing = np.full(len(result.patterns), np.nan)
    figures = {"cross_entropy": result.scores.get("cross_entropy", nothing)}
    rt = result.rt
    if rt is not None:
        figures["rt"] = rt
        if result.is_mean:
            figures["responded"] = result.scores["responded"]
    return figures


def row_texts(result: "TestResult") -> dict[str, list[Any]]:
    """Return, by heading, each pattern's response and the one expected. A mean has neither."""
    if result.unaveraged or not result.model.spec.responding:
        return {}
    return {"expected": result.expected, "response": result.responses}


def pattern_dicts(result: "TestResult") -> Iterator[list[dict[str, Any]]]:
    """Yield a dict of arrays and numbers for each pattern, in lists of ROWS_AT_ONCE."""
    columns = pattern_columns(result) | row_texts(result)

    def row_dict(row: int) -> dict[str, Any]:
        cells = {heading: values[row] for heading, values in columns.items()}
        activations = {name: values[row] for name, values in result.activations.items()}
        return {"name": result.patterns.name(row), **cells, "activations": activations}

    count = len(result.patterns)
    for first in range(0, count, ROWS_AT_ONCE):
        yield [row_dict(row) for row in range(first, min(first + ROWS_AT_ONCE, count))]


def totals_of(result: "TestResult") -> dict[str, Any]:
    """Return those of the totals that apply to this test, as plain numbers and lists."""
    totals: dict[str, Any] = {"tss": result.tss, "percent_correct": result.percent_correct}
    if "rt" in result.scores:
        totals["mean_rt"] = result.mean_rt
        totals["percent_responded"] = 100 * result.before_averaging.scores["responded"].mean()
    if result.layers:
        totals["layers"] = result.layers
    if result.predicts:
        totals["predicts"] = result.predicts
    if result.guessing:
        totals["guessing"] = result.guessing._asdict()
    if result.wins:
        totals["wins"] = result.wins
    if result.cross_entropy is not None:
        totals["cross_entropy"] = result.cross_entropy
    if result.confusion:
        totals["confusion"] = result.confusion._asdict()
    if result.fits:
        totals |= {"rmse": result.rmse, "r2": result.r2}
    if len(result.fits) > 1:
        totals["fits"] = [fit._asdict() for fit in result.fits]
    if result.patterns.sets:
        totals["sets"] = {name: part.totals() for name, part in result.by_set().items()}
    if len(result.repeats) > 1:
        totals["repeats"] = [
            {"tss": tss, "percent_correct": percent} for tss, percent in result.repeats.tolist()
        ]
    return jsonable(totals)
