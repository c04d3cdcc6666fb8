"""What `train` prints: tss by epoch, the verdict, the outputs and the weights."""

import numpy as np

from pdpsim.display.formats import NamedRows, Rows, pieces
from pdpsim.display.heading import criterion, heading
from pdpsim.display.page import BAD, GOOD, Column, Page, Paragraph, Table, fixed_point, tss_text
from pdpsim.display.testing import MOST_SHOWN_UNITS, layer_columns, outputs_table, score, worst
from pdpsim.display.weights import weights_page
from pdpsim.engine.packs import Floats, Ints
from pdpsim.engine.records import INPUT
from pdpsim.errors import counted
from pdpsim.run import Run

USUAL_ROWS = 20
MOST_WHOLE_EPOCHS = 30
MOST_SHOWN_PATTERNS = 32
MOST_SHOWN_INPUTS = 8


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
        cells = (
            fixed_point(chosen, 4, "-") if name == "gcor" else list(map(tss_text, chosen.tolist()))
        )
        columns.append(Column(name.replace("test_", "held-out "), cells))
    return Table("", columns)


def verdict(run: Run, diagnose: bool = True) -> Page:
    training = run.model.training
    after, tss = f"after {counted(run.epochs, 'epoch')}", f"final tss {tss_text(run.final_tss)}"
    if run.status == "solved":
        below = "below" if training.tolerance is None else "with every output within"
        when = f"in epoch {run.epochs:,}" if run.epochs else "with no training"
        line = Paragraph(f"Solved {when}: {tss}, {below} {criterion(training)}.", GOOD)
    elif run.status == "diverged":
        line = Paragraph(f"Diverged in epoch {run.epochs:,}.", BAD)
    elif run.status != "limit":
        line = Paragraph(f"{run.status.capitalize()} {after}: {tss}.", BAD)
    elif training.tolerance is None and training.ecrit == 0:
        line = Paragraph(f"Finished {after}: {tss}. With ecrit 0, no run counts as solved.")
    else:
        short = "not below" if training.tolerance is None else "with some outputs outside"
        line = Paragraph(f"Not solved {after}: {tss}, {short} {criterion(training)}.", BAD)
    findings = run.diagnosis if diagnose or run.status == "diverged" else []
    return [line, *(Paragraph(f"{finding.message} [{finding.code}]") for finding in findings)]


def progress_page(run: Run, after: int, every: int | None, diagnose: bool = True) -> Page:
    return [
        *([tss_table(run, after, every)] if run.epochs > after else []),
        *verdict(run, diagnose),
    ]


def results_page(run: Run) -> Page:
    page: Page = []
    if run.status != "diverged":
        result = run.test()
        many = len(result.patterns) > MOST_SHOWN_PATTERNS
        shown, title = worst(result) if many else (result, "Outputs")
        inputs = layer_columns(
            shown, (INPUT,), MOST_SHOWN_INPUTS * (result.inputs.shape[1] <= MOST_SHOWN_INPUTS)
        )
        page.append(outputs_table(shown, title, inputs, MOST_SHOWN_UNITS // 2))
        if many or run.model.test_patterns:
            page.append(Paragraph(f"Training patterns: {score(result)}"))
        if run.model.test_patterns:
            page.append(Paragraph(f"Held-out patterns: {score(run.test(held_out=True))}"))
    if np.isfinite(run.progress.weights).all():
        page += weights_page(run.model, run.progress.weights, most=400)
    return page


def training_page(run: Run, after: int = 0, every: int | None = None) -> Page:
    return [*heading(run.model), *progress_page(run, after, every), *results_page(run)]


def history_rows(run: Run) -> Rows:
    kept = series(run)
    yield "epoch", *kept
    for piece in pieces(run.epochs):
        epochs = range(1, run.epochs + 1)[piece]
        yield NamedRows(epochs, np.column_stack([values[piece] for values in kept.values()]))
