"""The trace of single steps: the textbook's table for one layer, and both passes for backprop."""

from typing import Any

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.display.page import (
    STRONG,
    Column,
    Page,
    Paragraph,
    Table,
    matrix_columns,
    text_column,
)
from pdpsim.display.trace.changes import DIGITS, number_column, update_page
from pdpsim.display.weights import blocks_into, senders_and_sign
from pdpsim.engine import CONTEXT, HIDDEN, INPUT, OUTPUT
from pdpsim.model.model import Model
from pdpsim.training.trace import TracedStep

MOST_SHOWN_UNITS = 40  # of one layer
# The fields of a TracedStep that have a value for each unit, and the heading of each.
UNIT_FIELDS = {
    "net": "net",
    "noise": "noise",
    "plus": "plus_act",
    "activations": "act",
    "targets": "target",
    "errors": "error",
    "slopes": "slope",
    "deltas": "delta",
}
# The textbook's table is wide, so it has fewer of those fields, and shorter headings.
TEXTBOOK_FIELDS = {"net": "net", "activations": "act", "targets": "tgt", "errors": "err"}


def output_unit_table(model: Model, steps: list[TracedStep], layer: str, unit: int) -> Table:
    """Return the textbook's table for one output unit: its start weights, then a row per step."""
    columns = [
        Column("epoch", ["", *(str(step.epoch) for step in steps)]),
        text_column("pattern", ["(start)", *(step.pattern for step in steps)]),
    ]
    for block in blocks_into(model, layer):
        if block.sender:
            acts = [step.activations[block.sender] for step in steps]
            columns += step_columns(model.unit_names[block.sender], acts, block.sender)
    for field, heading in TEXTBOOK_FIELDS.items():
        values = [[getattr(step, field)[layer][unit]] for step in steps]
        columns += step_columns([heading], values)
    columns += weight_columns(model, steps, layer, unit)
    return Table(f"Output unit {model.unit_names[layer][unit]}", columns, fixed=2)


def weight_columns(model: Model, steps: list[TracedStep], layer: str, unit: int) -> list[Column]:
    """Return columns for the weights into one unit: their changes, and then their new values."""
    blocks = blocks_into(model, layer)
    names = []
    signs = []
    for block in blocks:
        senders, sign = senders_and_sign(model, block)
        names += ["thr" if sender == "threshold" else sender for sender in senders]
        signs += [sign] * len(senders)

    def into_unit(vector: Floats) -> Floats:
        """Pick the values of this unit's weights from a vector that has one for every weight."""
        return np.concatenate([block.of(vector)[unit] for block in blocks]) * signs

    changes = [into_unit(step.change) for step in steps]
    columns = step_columns(names, changes, "change", "signed")
    if model.training.momentum:
        shares = [into_unit(step.momentum_share) for step in steps]
        columns += step_columns(names, shares, "momentum's share", "signed")
    weights = [into_unit(steps[0].before), *(into_unit(step.after) for step in steps)]
    return columns + matrix_columns(names, weights, "new weights", DIGITS, "signed", missing="*")


def step_columns(
    names: list[str], rows: Any, group: str = "", kind: str = "number"
) -> list[Column]:
    """Return columns that have a row for each step, below an empty cell in the row of the start."""
    columns = matrix_columns(names, rows, group, DIGITS, kind, missing="*")
    return [column._replace(cells=["", *column.cells]) for column in columns]


def step_page(model: Model, step: TracedStep, number: int) -> Page:
    """Return tables of one step's forward pass, its backward pass, and its weight changes."""
    layers = [layer.name for layer in model.spec.having(INPUT, CONTEXT, HIDDEN, OUTPUT)]
    shown: tuple[str, ...] = ("noise", "net", "activations", "targets")
    heading = f"Step {number}: epoch {step.epoch}, pattern {step.pattern}"
    if model.spec.map_layers:  # it has deltas, but no backward pass
        shown += ("deltas",)
        heading += f", width {model.training.width_in(step.epoch):.6g}"
    page: Page = [
        Paragraph(""),
        Paragraph(heading, STRONG),
        pass_table(model, step, "Forward pass", layers, shown),
    ]
    if not model.spec.competes:
        backward = [layer for layer in reversed(layers) if layer in step.errors]
        fields = ("errors", "slopes", "deltas")
        page.append(pass_table(model, step, "Backward pass", backward, fields))
    return page + update_page(model, step, MOST_SHOWN_UNITS)


def pass_table(
    model: Model, step: TracedStep, title: str, layers: list[str], fields: tuple[str, ...]
) -> Table:
    """Return a table with a row for each unit of these layers, and a column for each field.

    A field that no layer has gets no column. One that some layers lack is empty in their rows.
    """
    units = []
    for layer in layers:
        count = min(model.spec.layers[layer].size, MOST_SHOWN_UNITS)
        units += [(layer, k) for k in range(count)]
    columns = [text_column("unit", (model.unit_names[layer][k] for layer, k in units))]
    for field in fields:
        if by_layer := getattr(step, field):
            values = [by_layer[layer][k] if layer in by_layer else None for layer, k in units]
            columns.append(number_column(UNIT_FIELDS[field], values))
    return Table(title, columns)
