"""What `train` prints: tss by epoch, the verdict, the outputs and the weights."""

import numpy as np

from pdpsim.array_types import Floats, Ints
from pdpsim.display.formats import NamedRows, Rows, pieces
from pdpsim.display.heading import heading
from pdpsim.display.page import Column, Page, Paragraph, Table, fixed_point, tss_text
from pdpsim.display.scores import details_page, score
from pdpsim.display.testing import (
    MOST_SHOWN_UNITS,
    idle_winners,
    layer_columns,
    outputs_table,
    worst,
)
from pdpsim.display.verdict import verdict
from pdpsim.display.weights import weights_page
from pdpsim.display.words import first_sentences, words_table
from pdpsim.engine import INPUT
from pdpsim.run import Run
from pdpsim.simulation.results import TestResult
from pdpsim.simulation.testing import can_be_scored
from pdpsim.simulation.words import WordsResult

USUAL_ROWS = 20
MOST_WHOLE_EPOCHS = 30
MOST_SHOWN_PATTERNS = 32
MOST_SHOWN_INPUTS = 8
MOST_DETAILED_WEIGHTS = 20_000  # a larger net gets only a summary


def series(run: Run) -> dict[str, Floats]:
    kept = {"tss": run.tss, "test_tss": run.test_tss, "gcor": run.gcor}
    return {name: values for name, values in kept.items() if values is not None}


def shown_epochs(first: int, last: int, every: int | None) -> Ints:
    """The first, the last, and round numbers between."""
    if every is None:
        count = last - first + 1
        steps = (int(m * 10**power) for power in range(19) for m in (1, 2, 2.5, 5))
        every = (
            1
            if count <= MOST_WHOLE_EPOCHS
            else next(s for s in steps if count / s <= USUAL_ROWS + 1)
        )
    between = np.arange(first + every - first % every, last, every)
    return np.concatenate([[first], between, [last] * (last > first)]).astype(np.int64)


def tss_table(run: Run, after: int, every: int | None) -> Table:
    epochs = shown_epochs(after + 1, run.epochs, every)
    columns = [Column("epoch", [str(epoch) for epoch in epochs.tolist()])]
    for name, values in series(run).items():
        chosen = values[epochs - 1]
        cells = fixed_point(chosen, 4) if name == "gcor" else list(map(tss_text, chosen.tolist()))
        # NaN stands for an epoch in which the series was not kept, unless the run ended there.
        overflowed = (epochs == run.epochs) & (run.status == "diverged")
        is_blank = np.isnan(chosen) & ~overflowed & (name != "tss")
        cells = ["" if blank else cell for cell, blank in zip(cells, is_blank, strict=True)]
        columns.append(Column(name.replace("test_", "held-out "), cells))
    return Table("", columns)


def progress_page(run: Run, after: int, every: int | None, diagnose: bool = True) -> Page:
    return [
        *([tss_table(run, after, every)] if run.epochs > after else []),
        *verdict(run, diagnose),
    ]


def results_page(run: Run) -> Page:
    page: Page = []
    if not can_be_scored(run.model):
        page.append(
            Paragraph("There are too many activations to show. `test` can take fewer patterns.")
        )
    elif run.status != "diverged":
        result = run.test()
        many = len(result.patterns) > MOST_SHOWN_PATTERNS
        page += [outputs_shown(run, result, many), *idle_winners(result)]
        if run.model.is_judged_by_fit and len(run.progress.weights) <= MOST_DETAILED_WEIGHTS:
            judged = run.test(held_out=True) if run.model.test_patterns else result
            page += details_page(judged, "" if judged is result else ", on the held-out patterns")
        if many or run.model.test_patterns:
            page.append(Paragraph(f"Training patterns: {score(result)}"))
        if run.model.test_patterns:
            page.append(Paragraph(f"Held-out patterns: {score(run.test(held_out=True))}"))
    if np.isfinite(run.progress.weights).all():
        page += weights_page(run.model, run.progress.weights, most=400)
    return page


def outputs_shown(run: Run, result: TestResult, many: bool) -> Table:
    if isinstance(result, WordsResult):
        return words_table(first_sentences(result), "The first sentences, with surprisal in bits")
    shown, title = worst(result) if many else (result, "Outputs")
    # Measurements have long headings, and would push the outputs out of sight.
    few_inputs = result.inputs.shape[1] <= MOST_SHOWN_INPUTS and not run.scaling
    inputs = layer_columns(shown, (INPUT,), MOST_SHOWN_INPUTS) if few_inputs else []
    return outputs_table(shown, title, inputs, MOST_SHOWN_UNITS // 2)


def training_page(run: Run, after: int = 0, every: int | None = None) -> Page:
    return [*heading(run.model), *progress_page(run, after, every), *results_page(run)]


def history_rows(run: Run) -> Rows:
    kept = series(run)
    yield "epoch", *kept
    for piece in pieces(run.epochs):
        epochs = range(1, run.epochs + 1)[piece]
        yield NamedRows(epochs, np.column_stack([values[piece] for values in kept.values()]))
