"""What `predict` prints: each row's name, its response, and the outputs that it was read from."""

from typing import Any

from pdpsim.base.errors import counted
from pdpsim.display.formats import Block, Rows, row_slices
from pdpsim.display.page import (
    QUIET,
    Column,
    Page,
    Paragraph,
    Table,
    matrix_columns,
    measurement_cells,
)
from pdpsim.display.testing import MOST_SHOWN_PATTERNS, MOST_SHOWN_UNITS
from pdpsim.engine import OUTPUT
from pdpsim.testing.predictions import Predictions
from pdpsim.testing.responses import Amount, Readout


def predictions_page(result: Predictions, most_rows: int | None = None) -> Page:
    """Return a table with a line for every row, or for only the first `most_rows`."""
    outputs = result.outputs[:most_rows]
    columns = [Column("pattern", result.names[:most_rows], kind="text")]
    for readout, responses in zip(result.readouts, result.by_readout, strict=True):
        columns.append(response_column(readout, responses[:most_rows]))
    units = result.model.units_having(OUTPUT)
    is_wide = len(units) > MOST_SHOWN_UNITS
    for readout in result.readouts:
        if not (isinstance(readout, Amount) or is_wide):  # an amount is its own output
            own = outputs[:, readout.units]
            columns += matrix_columns(units[readout.units], own, "output", missing="")
    page: Page = [Table(f"Responses to {what_was_answered(result)}", columns)]
    if len(outputs) < len(result.outputs):
        page.append(Paragraph(f"These are the first {len(outputs)}: to_frame() has all.", QUIET))
    if is_wide:
        page.append(Paragraph("The outputs are too many to show: --format csv has them.", QUIET))
    return page


def short_predictions_page(result: Predictions) -> Page:
    """Return the page for a notebook, which has room for only the first rows."""
    return predictions_page(result, MOST_SHOWN_PATTERNS)


def what_was_answered(result: Predictions) -> str:
    """Say how many rows there are, where they came from, and how they were read."""
    patterns = result.patterns
    how_read = f" ({'; '.join(patterns.notes)})" if patterns.notes else ""
    return f"{counted(len(patterns), 'row')} from {patterns.source}{how_read}"


def response_column(readout: Readout, responses: Any) -> Column:
    """Return a column of classes or of amounts, with an empty cell for no response."""
    if not isinstance(readout, Amount):
        return Column(readout.name, [each or "" for each in responses], "response", "text")
    return Column(readout.name, measurement_cells(responses, missing=""), "response")


def prediction_rows(result: Predictions) -> Rows:
    """Yield the CSV of some predictions: for each row, its name, its responses and its outputs."""
    headings, columns = zip(*result.columns(), strict=True)
    yield headings
    for rows in row_slices(len(result.outputs)):
        yield Block([cells[rows] for cells in columns])
