"""What `train` prints: tss by epoch, the verdict, the outputs and the weights."""

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base.array_types import Floats, Ints
from pdpsim.display.formats import NamedRows, Rows, row_slices
from pdpsim.display.heading import heading
from pdpsim.display.outputs import never_winners_notice, outputs_page
from pdpsim.display.page import Column, Page, Paragraph, Table, fixed_point, text_column, tss_text
from pdpsim.display.scores import details_page, held_out_lines, scores_line
from pdpsim.display.sentences import first_sentences, words_table
from pdpsim.display.testing import layer_columns, worst_patterns
from pdpsim.display.verdict import verdict
from pdpsim.display.weights import weights_page
from pdpsim.engine import INPUT
from pdpsim.testing.results import TestResult
from pdpsim.testing.sentences import SentencesResult
from pdpsim.testing.testing import can_be_scored

USUAL_ROWS = 20
MOST_WHOLE_EPOCHS = 30  # a run of no more than these has a row for every epoch
MOST_SHOWN_PATTERNS = 32
MOST_SHOWN_INPUTS = 8
MOST_SHOWN_OUTPUTS = 8
MOST_SHOWN_WEIGHTS = 400
MOST_DETAILED_WEIGHTS = 20_000  # a larger net gets no table of confusions or of fits


def training_page(run: Run, after: int = 0, every: int | None = None) -> Page:
    """Return the whole page of `train`, for a run that has gone on from epoch `after`."""
    return [*heading(run.model), *progress_page(run, after, every), *results_page(run)]


def progress_page(run: Run, after: int, every: int | None, diagnose: bool = True) -> Page:
    """Return the table of tss for the epochs after `after`, any phases, and the verdict."""
    page: Page = []
    if run.epochs > after:
        page.append(tss_table(run, after, every))
    return page + phases_page(run) + verdict(run, diagnose)


def kept_series(run: Run) -> dict[str, Floats]:
    """Return each series by epoch that a run has kept, under its name in CSV.

    Those are `tss`; `test_tss`, or a `test_tss.NAME` for each named set; and `gcor`.
    """
    series = {"tss": run.tss}
    test_tss = run.test_tss
    if isinstance(test_tss, dict):
        series |= {f"test_tss.{name}": values for name, values in test_tss.items()}
    elif test_tss is not None:
        series["test_tss"] = test_tss
    if run.gcor is not None:
        series["gcor"] = run.gcor
    return series


def series_heading(name: str) -> str:
    """Return a series' heading: "held-out tss" for `test_tss`, and "AB tss" for `test_tss.AB`."""
    if name.startswith("test_tss."):
        return f"{name.removeprefix('test_tss.')} tss"
    return "held-out tss" if name == "test_tss" else name


def held_out_series(run: Run) -> dict[str, Floats]:
    """Return tss by epoch on each set of held-out patterns, under its heading."""
    return {
        series_heading(name): values
        for name, values in kept_series(run).items()
        if name.startswith("test_tss")
    }


def tss_table(run: Run, after: int, every: int | None) -> Table:
    """Return a table of tss, and any other series, at some of the epochs after `after`.

    The epochs on both sides of a change of phase are always among them.
    """
    chosen = set(shown_epochs(after + 1, run.epochs, every).tolist())
    for phase in run.progress.phases:
        chosen |= {epoch for epoch in (phase.until, phase.until + 1) if after < epoch <= run.epochs}
    epochs = np.array(sorted(chosen), dtype=int)

    columns = []
    if run.progress.phases:
        columns.append(phase_column(run, epochs))
    columns.append(Column("epoch", [str(epoch) for epoch in epochs.tolist()]))
    for name, values in kept_series(run).items():
        columns.append(series_column(run, name, values[epochs - 1], epochs))
    return Table("", columns)


def shown_epochs(first: int, last: int, every: int | None) -> Ints:
    """Return the first epoch, the last, and the multiples of `every` between them."""
    if every is None:
        every = usual_interval(last - first + 1)
    first_multiple = first + every - first % every
    between = np.arange(first_multiple, last, every)
    end = [last] if last > first else []
    return np.concatenate([[first], between, end]).astype(np.int64)


def usual_interval(epoch_count: int) -> int:
    """Return the least round number of epochs from row to row that keeps the table short."""
    if epoch_count <= MOST_WHOLE_EPOCHS:
        return 1
    # Nineteen powers of ten cover any count of epochs that 64 bits can hold.
    round_numbers = (int(lead * 10**power) for power in range(19) for lead in (1, 2, 2.5, 5))
    return next(step for step in round_numbers if epoch_count / step <= USUAL_ROWS + 1)


def phase_column(run: Run, epochs: Ints) -> Column:
    """Return a column that names each phase beside the first of its epochs that is shown."""
    name_by_epoch = [""] * run.epochs  # an epoch may have been in no phase
    for phase in run.progress.phases:
        name_by_epoch[phase.until - phase.epochs : phase.until] = [phase.name] * phase.epochs
    names = np.array(name_by_epoch)[epochs - 1]
    is_new = np.append(True, names[1:] != names[:-1])
    return text_column("phase", np.where(is_new, names, ""))


def series_column(run: Run, name: str, values: Floats, epochs: Ints) -> Column:
    """Return the column of one series, given its values at these epochs."""
    if name == "gcor":
        cells = fixed_point(values, 4)
    else:
        cells = [tss_text(value) for value in values.tolist()]
    if name != "tss":
        # NaN stands for an epoch in which the series was not kept, unless the run diverged there.
        not_kept = np.isnan(values)
        if run.status == "diverged":
            not_kept &= epochs != run.epochs
        cells = ["" if is_blank else cell for cell, is_blank in zip(cells, not_kept, strict=True)]
    return Column(series_heading(name), cells)


def phases_page(run: Run) -> Page:
    """Return a table of the phases that have been run; empty if there are none."""
    phases = run.progress.phases
    if not phases:
        return []
    columns = [
        text_column("phase", (phase.name for phase in phases)),
        text_column("patterns", (phase.patterns for phase in phases)),
    ]
    if any(phase.lesions for phase in phases):
        columns.append(text_column("lesion", (", ".join(phase.lesions) for phase in phases)))
    columns += [
        Column("epochs", [f"{phase.epochs:,}" for phase in phases]),
        Column("final tss", [tss_text(phase.final_tss) for phase in phases]),
        text_column("status", (phase.status for phase in phases)),
    ]
    return [Table("Phases (the settings above are those of the last)", columns)]


def results_page(run: Run) -> Page:
    """Return what training has come to: the outputs and scores, and then the weights."""
    page: Page = []
    if not can_be_scored(run.model):
        notice = "There are too many activations to show. `test` can take fewer patterns."
        page.append(Paragraph(notice))
    elif run.status != "diverged":
        page += final_test_page(run)
    if np.isfinite(run.progress.weights).all():
        page += weights_page(run.model, run.progress.weights, most=MOST_SHOWN_WEIGHTS)
    return page


def final_test_page(run: Run) -> Page:
    """Return the outputs for the training patterns, and the scores that the verdict lacks."""
    model = run.model
    result = run.test()
    has_many_patterns = len(result.patterns) > MOST_SHOWN_PATTERNS
    page = brief_outputs_page(run, result, only_worst=has_many_patterns)
    page += never_winners_notice(result, follows_verdict=True)
    if model.is_judged_by_fit and len(run.progress.weights) <= MOST_DETAILED_WEIGHTS:
        if model.held_out:
            page += details_page(run.test(held_out=True), ", on the held-out patterns")
        else:
            page += details_page(result)
    if has_many_patterns or model.held_out:
        page.append(Paragraph(f"Training patterns: {scores_line(result)}"))
    if model.held_out:
        page += held_out_lines(run.test(held_out=True))
    return page


def brief_outputs_page(run: Run, result: TestResult, only_worst: bool) -> Page:
    """Return a table of outputs that is shorter than that of `test`, and has no hidden units."""
    if isinstance(result, SentencesResult):
        return [words_table(first_sentences(result), "The first sentences, with surprisal in bits")]
    shown, title = worst_patterns(result) if only_worst else (result, "Outputs")
    inputs = []
    # Scaled inputs are measurements, whose long headings would push the outputs out of sight.
    if result.inputs.shape[1] <= MOST_SHOWN_INPUTS and not run.scaling:
        inputs = layer_columns(shown, (INPUT,), MOST_SHOWN_INPUTS)
    return outputs_page(shown, title, inputs, MOST_SHOWN_OUTPUTS, outputs_first=only_worst)


def history_rows(run: Run) -> Rows:
    """Yield the CSV of `train`: a row for each epoch, with every series that was kept."""
    series = kept_series(run)
    yield "epoch", *series.keys()
    for rows in row_slices(run.epochs):
        epochs = range(1, run.epochs + 1)[rows]
        yield NamedRows(epochs, np.column_stack([values[rows] for values in series.values()]))
