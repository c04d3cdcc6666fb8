"""The table of a net's outputs by pattern, which `test` and `train` both print.

An output that is too wide for a column per unit is shown in some shorter way.
"""

import numpy as np

from pdpsim.base.errors import listed
from pdpsim.base.notation import visible
from pdpsim.display.glances import strip
from pdpsim.display.page import (
    STRONG,
    Column,
    Page,
    Paragraph,
    Table,
    fixed_point,
    matrix_columns,
    text_column,
)
from pdpsim.display.scores import response_text, rt_columns
from pdpsim.display.terminal import drawable
from pdpsim.engine import OUTPUT
from pdpsim.model.model import Model
from pdpsim.testing.measures import is_one_of_n
from pdpsim.testing.readings import Reading
from pdpsim.testing.results import TestResult

MOST_NAMED_UNITS = 12
MOST_NAME_WIDTH = 24
DEAD_UNITS_IN_MAP = (
    "At a width of 0, only a winner learns. To bring every unit near the data first, train afresh"
    " with `neighbourhood: {1: 1, 10: 0}`."
)


def outputs_page(
    result: TestResult,
    title: str,
    other_columns: list[Column],
    most_units: float,
    outputs_first: bool = False,
) -> Page:
    """Return a table with a row for each pattern: `other_columns`, the outputs, and the scores.

    `other_columns` are those of the inputs and the hidden units. If the output is too wide for
    columns of any kind, a line for each pattern names the units that are on.
    """
    outputs = output_columns(result, most_units)
    if outputs or shows_responses(result) or not result.model.spec.side(OUTPUT):
        return [outputs_table(result, title, outputs, other_columns, outputs_first)]

    page: Page = [Paragraph(""), Paragraph(title, STRONG)]
    needs_table = bool(other_columns) or result.settled_at is not None or result.is_mean
    page += reading_lines(result, with_pss=not needs_table)
    if needs_table:
        page.append(outputs_table(result, "", [], other_columns, outputs_first))
    return page


def outputs_table(
    result: TestResult,
    title: str,
    outputs: list[Column],
    other_columns: list[Column],
    outputs_first: bool,
) -> Table:
    """Put the columns in order. The outputs and the scores stay in one block if they can."""
    if shows_responses(result):  # these say more than the outputs do
        ordered = response_columns(result) + score_columns(result) + other_columns + outputs
    else:
        answers = [
            column._replace(together="outputs and targets")
            for column in outputs + response_columns(result) + score_columns(result)
        ]
        ordered = answers + other_columns if outputs_first else other_columns + answers
    return Table(title, [text_column("pattern", result.names), *ordered])


def shows_responses(result: TestResult) -> bool:
    """True if the spec says how some layer responds, and each row is of one pattern."""
    return result.model.spec.has_responses and result.unaveraged is None


def response_columns(result: TestResult) -> list[Column]:
    """Return columns of what the net said, what it should have said, and when it responded."""
    columns = []
    if shows_responses(result):
        heading = "commonest response" if result.is_mean else "response"
        columns.append(text_column(heading, map(response_text, result.responses)))
        if result.has_targets:
            columns.append(text_column("expected", map(response_text, result.expected)))
    return columns + rt_columns(result)


def score_columns(result: TestResult) -> list[Column]:
    """Return columns of each pattern's pss, settling time and so on, where it has them."""
    columns = []
    if result.model.has_error(result.patterns):
        columns.append(Column("pss", fixed_point(result.pss, 4)))
    if result.settled_at is not None:
        digits = 1 if result.is_mean else 0
        cycles = fixed_point(result.settled_at, digits, missing="not yet")
        columns.append(Column("settled at", cycles))
        shares = result.scores["settled"]
        if result.is_mean and shares.min() < 1:
            columns.append(Column("% settled", fixed_point(100 * shares, 1)))
    if result.correct is not None and result.is_mean:
        columns.append(Column("% correct", fixed_point(100 * result.correct, 1, missing="-")))
    return columns


def output_columns(result: TestResult, most_units: float) -> list[Column]:
    """Return the columns that show the outputs, in the way that suits the net and their number.

    There are none if the net has no outputs, or has more than `most_units` and no shorter way.
    """
    model = result.model
    output_count = len(model.units_having(OUTPUT))
    if model.spec.competes:
        return winner_columns(result)
    if output_count == 0:
        return []
    if output_count <= most_units:
        return unit_columns(result)
    if shows_responses(result):
        return []
    if model.spec.associates:
        return recall_columns(result)
    # A probe has no targets, so the training patterns tell what kind of output this is.
    if model.patterns and not result.has_targets:
        targets = model.patterns.targets
    else:
        targets = result.scorer.targets.values
    return most_active_columns(result) if is_one_of_n(targets) else []


def unit_columns(result: TestResult) -> list[Column]:
    """Return a column for each output unit, and then one for each target if there are any."""
    names = result.model.units_having(OUTPUT)
    is_scaled = result.model.scaling.targets.is_used
    columns = matrix_columns(names, result.outputs, "output", measured=is_scaled)
    if result.has_targets:
        columns += matrix_columns(names, result.targets, "target", missing="*", measured=is_scaled)
    return columns


def recall_columns(result: TestResult) -> list[Column]:
    """Return a column for each layer of an auto-associator, with what it recalled as a strip."""
    columns = []
    for layer in result.model.spec.side(OUTPUT):
        strips = (drawable(strip(layer, acts)) for acts in result.activations[layer.name])
        columns.append(text_column(layer.name, strips, "recalled"))
    return columns


def most_active_columns(result: TestResult) -> list[Column]:
    """Return columns of the most active output unit, and of the one unit that should be on."""
    names = result.model.units_having(OUTPUT)
    group = "most active output"
    columns = [
        text_column("unit", (names[k] for k in result.outputs.argmax(axis=1)), group),
        Column("act", fixed_point(result.outputs.max(axis=1), 3), group),
    ]
    if result.has_targets:
        wanted = (
            "*" if np.isnan(row).all() else names[int(np.nanargmax(row))] for row in result.targets
        )
        columns.append(text_column("target", wanted))
    return columns


def winner_columns(result: TestResult) -> list[Column]:
    """Return a column for each competitive layer, which names the winners for each pattern.

    In a row that is a mean, they are the units that win most often.
    """
    columns = []
    for layer in result.model.spec.having(OUTPUT):
        names = result.model.unit_names[layer.name]
        cells = []
        for acts in result.activations[layer.name]:
            most_active = np.sort(np.argsort(-acts, kind="stable")[: layer.winners])
            cells.append(" ".join(names[unit] for unit in most_active if acts[unit]) or "none")
        columns.append(text_column(layer.name, cells, "winner"))
    return columns


def is_without_neighbours(model: Model) -> bool:
    """True if only a map's winner learns. In any other, a unit that never wins is no fault."""
    return not np.any(model.training.widths)


def never_winners_notice(result: TestResult, follows_verdict: bool = False) -> Page:
    """Name any competitive units that never win, if this is a clean test of the training set.

    The reason is given too, unless a verdict above has given it.
    """
    model = result.model
    if (
        not model.spec.competes
        or result.labels
        or result.before_averaging.patterns is not model.patterns
    ):
        return []
    losers = np.array(model.units_having(OUTPUT))[~result.outputs.any(axis=0)]
    if len(losers) == 0:
        return []
    text = f"Never the winner: {listed(losers)}."
    if model.spec.map_layers:
        return [Paragraph(f"{text} {DEAD_UNITS_IN_MAP}")] if is_without_neighbours(model) else []
    from pdpsim.analysis.diagnosis.unsupervised import alike_inputs

    finding = alike_inputs(result.before_averaging)
    if finding is None:
        text += " Only a winner learns, so a unit that starts far from every pattern stays there."
    elif not follows_verdict:
        text += f" {finding.message}"
    return [Paragraph(text)]


def reading_lines(result: TestResult, with_pss: bool) -> Page:
    """Return a line for each pattern, which reads its outputs by the names of the units."""
    name_width = min(MOST_NAME_WIDTH, max(map(len, result.names)))
    lines: Page = []
    for name, pss, reading in zip(result.names, result.pss, result.readings, strict=True):
        text = reading_text(reading)
        if with_pss and result.has_targets:
            text += f"; pss {pss:.4f}"
        label = f"{visible(name)}:".ljust(name_width + 1)
        lines.append(Paragraph(text, hanging=f"{label} "))
    return lines


def reading_text(reading: Reading) -> str:
    """Say which outputs are on and which are wrong, as in "o3 .80, o8 .80; missed: o2"."""
    on = [f"{unit} {act:.2f}".replace(" 0.", " .") for unit, act in reading.on.items()]
    parts = [first_few(on) if on else "none is on"]
    if reading.missed:
        parts.append(f"missed: {first_few(reading.missed)}")
    if reading.extra:
        parts.append(f"extra: {first_few(reading.extra)}")
    if reading.nearest:
        parts.append(f"nearest target: {reading.nearest}")
    return "; ".join(parts)


def first_few(units: list[str]) -> str:
    """List the first few units, and say how many more there are."""
    text = ", ".join(units[:MOST_NAMED_UNITS])
    if len(units) > MOST_NAMED_UNITS:
        text += f" and {len(units) - MOST_NAMED_UNITS} more"
    return text
