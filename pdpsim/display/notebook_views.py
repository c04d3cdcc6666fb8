"""Each kind of result in a few words, and as a notebook shows it."""

from collections.abc import Iterator
from typing import Any

from pdpsim.analysis.facts import Description
from pdpsim.analysis.representations import Components, Similarity
from pdpsim.api.run import Run
from pdpsim.base.errors import counted
from pdpsim.display import analysis
from pdpsim.display.description import description_page
from pdpsim.display.formats import NamedRows
from pdpsim.display.heading import heading, state
from pdpsim.display.markup import page_html
from pdpsim.display.page import Page, Paragraph
from pdpsim.display.scores import score
from pdpsim.display.settling import settled_page, settled_rows
from pdpsim.display.sweep import sweep_page
from pdpsim.display.testing import test_page, test_rows
from pdpsim.display.trace.cycle import cycle_page
from pdpsim.display.trace.pages import trace_page
from pdpsim.display.training import history_rows, progress_page
from pdpsim.sweeps.sweep import Sweep
from pdpsim.testing.results import TestResult
from pdpsim.testing.settle import SettleResult
from pdpsim.testing.trace_cycle import Cycle
from pdpsim.training.trace import Trace

STYLE = """
.pdpsim .text {text-align: left} .pdpsim .quiet {opacity: .7} .pdpsim .scroll {overflow-x: auto}
.pdpsim th[colspan] {text-align: center} .pdpsim caption {caption-side: top; text-align: left}
.pdpsim .strong, .pdpsim .good, .pdpsim .bad, .pdpsim caption {font-weight: bold}
"""
MOST_CHARACTERS = 300_000


def run_page(run: Run) -> Page:
    is_trained = run.status != "untrained" and run.model.patterns
    return [*heading(run.model), *(progress_page(run, 0, None) if is_trained else state(run)[1:])]


PAGES: dict[type, Any] = {
    Run: run_page,
    TestResult: test_page,
    SettleResult: settled_page,
    Trace: trace_page,
    Cycle: cycle_page,
    Description: description_page,
    Sweep: sweep_page,
    Similarity: analysis.similarity_page,
    Components: analysis.pca_page,
}
ROWS: dict[type, Any] = {Run: history_rows, TestResult: test_rows, SettleResult: settled_rows}


def summary(result: Any) -> str:
    parts = [result.model.name] if hasattr(result, "model") else []
    parts += [f"{len(result):,} from {result.source}"] if hasattr(result, "source") else []
    parts += [f"layer {result.layer}"] if hasattr(result, "layer") else []
    for name in ("patterns", "steps", "updates", "names"):
        if hasattr(result, name) and not hasattr(result, "source"):
            noun = "pattern" if name == "names" and hasattr(result, "layer") else name[:-1]
            parts.append(counted(len(getattr(result, name)), noun))
            break
    if isinstance(result, TestResult) and result.model.has_error(result.patterns):
        parts.append(score(result))
    return ", ".join(parts)


def result_html(result: Any) -> str:
    """One that has no table, or too long a one, gives its repr."""
    make = next((PAGES[kind] for kind in type(result).__mro__ if kind in PAGES), None)
    html = page_html(make(result)) if make else ""
    html = html if 0 < len(html) <= MOST_CHARACTERS else page_html([Paragraph(repr(result))])
    return f'<div class="pdpsim"><style>{STYLE}</style>{html}</div>'


def result_rows(result: Any) -> Iterator[Any]:
    """The header, and then each row."""
    make = next(ROWS[kind] for kind in type(result).__mro__ if kind in ROWS)
    for row in make(result):
        if isinstance(row, NamedRows):
            yield from (
                [name, *values] for name, values in zip(row[0], row[1].tolist(), strict=True)
            )
        else:
            yield row
