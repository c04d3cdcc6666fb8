"""What `train` prints: tss by epoch, the verdict, the outputs and the weights."""

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base.array_types import Floats, Ints
from pdpsim.display.formats import NamedRows, Rows, pieces
from pdpsim.display.heading import heading
from pdpsim.display.page import Column, Page, Paragraph, Table, fixed_point, text_column, tss_text
from pdpsim.display.scores import details_page, held_out_lines, score
from pdpsim.display.sentences import first_sentences, words_table
from pdpsim.display.testing import (
    MOST_SHOWN_UNITS,
    idle_winners,
    layer_columns,
    outputs_page,
    worst,
)
from pdpsim.display.verdict import verdict
from pdpsim.display.weights import weights_page
from pdpsim.engine import INPUT
from pdpsim.testing.results import TestResult
from pdpsim.testing.sentences import SentencesResult
from pdpsim.testing.testing import can_be_scored

USUAL_ROWS = 20
MOST_WHOLE_EPOCHS = 30
MOST_SHOWN_PATTERNS = 32
MOST_SHOWN_INPUTS = 8
MOST_DETAILED_WEIGHTS = 20_000  # a larger net gets only a summary


def series(run: Run) -> dict[str, Floats]:
    tests = run.test_tss
    named = (
        {f"test_tss.{k}": v for k, v in tests.items()}
        if isinstance(tests, dict)
        else {"test_tss": tests}
    )
    kept = {"tss": run.tss, **named, "gcor": run.gcor}
    return {name: values for name, values in kept.items() if values is not None}


def heading_of(name: str) -> str:
    return f"{name.partition('.')[2]} tss" if "." in name else name.replace("test_", "held-out ")


def held_out_series(run: Run) -> dict[str, Floats]:
    return {heading_of(k): v for k, v in series(run).items() if k.startswith("test_")}


def phase_names(run: Run) -> list[str]:
    """By epoch; empty for one that was in no phase."""
    names = [""] * run.epochs
    for phase in run.progress.phases:
        names[phase.until - phase.epochs : phase.until] = [phase.name] * phase.epochs
    return names


def phases_page(run: Run) -> Page:
    phases = run.progress.phases
    columns = [
        text_column("phase", (p.name for p in phases)),
        text_column("patterns", (p.patterns for p in phases)),
    ]
    columns += [text_column("lesion", (", ".join(p.lesions) for p in phases))] * any(
        p.lesions for p in phases
    )
    columns += [
        Column("epochs", [f"{p.epochs:,}" for p in phases]),
        Column("final tss", [tss_text(p.final_tss) for p in phases]),
        text_column("status", (p.status for p in phases)),
    ]
    return [Table("Phases (the settings above are the last one's)", columns)] * bool(phases)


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
    ends = [
        e for p in run.progress.phases for e in (p.until, p.until + 1) if after < e <= run.epochs
    ]
    epochs = np.array(sorted({*epochs.tolist(), *ends}), dtype=int)
    columns = [Column("epoch", [str(epoch) for epoch in epochs.tolist()])]
    if run.progress.phases:
        names = np.array(phase_names(run))[epochs - 1]
        columns.insert(
            0, text_column("phase", np.where(np.append(True, names[1:] != names[:-1]), names, ""))
        )
    for name, values in series(run).items():
        chosen = values[epochs - 1]
        cells = fixed_point(chosen, 4) if name == "gcor" else list(map(tss_text, chosen.tolist()))
        # NaN stands for an epoch in which the series was not kept, unless the run ended there.
        overflowed = (epochs == run.epochs) & (run.status == "diverged")
        is_blank = np.isnan(chosen) & ~overflowed & (name != "tss")
        cells = ["" if blank else cell for cell, blank in zip(cells, is_blank, strict=True)]
        columns.append(Column(heading_of(name), cells))
    return Table("", columns)


def progress_page(run: Run, after: int, every: int | None, diagnose: bool = True) -> Page:
    return [
        *([tss_table(run, after, every)] if run.epochs > after else []),
        *phases_page(run),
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
        page += [*outputs_shown(run, result, many), *idle_winners(result)]
        if run.model.is_judged_by_fit and len(run.progress.weights) <= MOST_DETAILED_WEIGHTS:
            judged = run.test(held_out=True) if run.model.held_out else result
            page += details_page(judged, "" if judged is result else ", on the held-out patterns")
        if many or run.model.held_out:
            page.append(Paragraph(f"Training patterns: {score(result)}"))
        if run.model.held_out:
            page += held_out_lines(run.test(held_out=True))
    if np.isfinite(run.progress.weights).all():
        page += weights_page(run.model, run.progress.weights, most=400)
    return page


def outputs_shown(run: Run, result: TestResult, many: bool) -> Page:
    if isinstance(result, SentencesResult):
        return [words_table(first_sentences(result), "The first sentences, with surprisal in bits")]
    shown, title = worst(result) if many else (result, "Outputs")
    # Measurements have long headings, and would push the outputs out of sight.
    few_inputs = result.inputs.shape[1] <= MOST_SHOWN_INPUTS and not run.scaling
    inputs = layer_columns(shown, (INPUT,), MOST_SHOWN_INPUTS) if few_inputs else []
    return outputs_page(shown, title, inputs, MOST_SHOWN_UNITS // 2, inputs_first=not many)


def training_page(run: Run, after: int = 0, every: int | None = None) -> Page:
    return [*heading(run.model), *progress_page(run, after, every), *results_page(run)]


def history_rows(run: Run) -> Rows:
    kept = series(run)
    yield "epoch", *kept
    for piece in pieces(run.epochs):
        epochs = range(1, run.epochs + 1)[piece]
        yield NamedRows(epochs, np.column_stack([values[piece] for values in kept.values()]))
