"""How results show themselves in Python: as a short repr, as HTML, and as rows for a DataFrame."""

from collections.abc import Iterator
from typing import Any

from pdpsim.analysis.facts import Description
from pdpsim.analysis.representations import Components, Similarity
from pdpsim.api.run import Run
from pdpsim.base.errors import counted
from pdpsim.display import analysis
from pdpsim.display.description import description_page
from pdpsim.display.formats import NamedRows
from pdpsim.display.groups import group_rows, groups_of_tests, tests_page
from pdpsim.display.heading import heading, weights_heading
from pdpsim.display.markup import page_html
from pdpsim.display.page import Page, Paragraph
from pdpsim.display.predictions import short_predictions_page
from pdpsim.display.scores import scores_line
from pdpsim.display.settling import settled_page, settled_rows
from pdpsim.display.sweep import sweep_page
from pdpsim.display.testing import test_page, test_rows
from pdpsim.display.trace.cycle import cycle_page
from pdpsim.display.trace.pages import trace_page
from pdpsim.display.training import history_rows, progress_page
from pdpsim.sweeps.sweep import Sweep
from pdpsim.testing.listed_tests import TestResults
from pdpsim.testing.predictions import Predictions
from pdpsim.testing.results import TestResult
from pdpsim.testing.settle import SettleResult
from pdpsim.testing.trace_cycle import Cycle
from pdpsim.training.trace import Trace

STYLE = """
.pdpsim .text {text-align: left} .pdpsim .quiet {opacity: .7} .pdpsim .scroll {overflow-x: auto}
.pdpsim th[colspan] {text-align: center} .pdpsim caption {caption-side: top; text-align: left}
.pdpsim .strong, .pdpsim .good, .pdpsim .bad, .pdpsim caption {font-weight: bold}
"""
MOST_HTML_CHARACTERS = 300_000


def run_page(run: Run) -> Page:
    """Return a run's heading, and its progress and verdict if it has been trained."""
    page = heading(run.model)
    if run.status != "untrained" and run.model.patterns:
        return page + progress_page(run, after=0, every=None)
    _title, *below_title = weights_heading(run)
    return page + below_title


# For each kind of result, the function that makes its page, and the one that makes its rows.
PAGES: dict[type, Any] = {
    Run: run_page,
    TestResult: test_page,
    TestResults: tests_page,
    Predictions: short_predictions_page,
    SettleResult: settled_page,
    Trace: trace_page,
    Cycle: cycle_page,
    Description: description_page,
    Sweep: sweep_page,
    Similarity: analysis.similarity_page,
    Components: analysis.pca_page,
}
ROWS: dict[type, Any] = {
    Run: history_rows,
    TestResult: test_rows,
    TestResults: lambda tests: group_rows(groups_of_tests(tests, [])),
    SettleResult: settled_rows,
}


def function_for(result: Any, functions: dict[type, Any]) -> Any:
    """Return the function for a result's class or its nearest base class; None if there is none."""
    for kind in type(result).__mro__:
        if kind in functions:
            return functions[kind]
    return None


def summary(result: Any) -> str:
    """Describe any kind of result in a few words, from whichever attributes it has."""
    parts = []
    if hasattr(result, "model"):
        parts.append(result.model.name)
    if hasattr(result, "source"):
        parts.append(f"{len(result):,} from {result.source}")
    if hasattr(result, "layer"):
        parts.append(f"layer {result.layer}")
    if not hasattr(result, "source") and (size := size_text(result)):
        parts.append(size)
    if isinstance(result, TestResult) and result.model.has_error(result.patterns):
        parts.append(scores_line(result))
    return ", ".join(parts)


def size_text(result: Any) -> str:
    """Count a result's patterns, steps, updates or names, as in "4 steps"; empty if it has none."""
    nouns = {
        "patterns": "pattern",
        "results": "test",
        "steps": "step",
        "updates": "update",
        # In the analysis of a layer, the names are those of patterns.
        "names": "pattern" if hasattr(result, "layer") else "name",
    }
    for attribute, noun in nouns.items():
        if hasattr(result, attribute):
            return counted(len(getattr(result, attribute)), noun)
    return ""


def result_html(result: Any) -> str:
    """Return a result's page as HTML; or its repr, if it has no page or too long a one."""
    make_page = function_for(result, PAGES)
    html = page_html(make_page(result)) if make_page else ""
    if not html or len(html) > MOST_HTML_CHARACTERS:
        html = page_html([Paragraph(repr(result))])
    return f'<div class="pdpsim"><style>{STYLE}</style>{html}</div>'


def result_rows(result: Any) -> Iterator[Any]:
    """Yield the header of a result's CSV, and then its rows one by one."""
    make_rows = function_for(result, ROWS)
    for row in make_rows(result):
        if isinstance(row, NamedRows):
            for name, values, *after in zip(
                row.names, row.values.tolist(), *row.after, strict=True
            ):
                yield [name, *values, *after]
        else:
            yield row
