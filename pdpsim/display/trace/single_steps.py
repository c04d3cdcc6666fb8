"""A trace of single steps: the textbook's table for one layer, and both passes for backprop."""

from typing import Any

import numpy as np

from pdpsim.display.page import (
    STRONG,
    Column,
    Page,
    Paragraph,
    Table,
    matrix_columns,
    text_column,
)
from pdpsim.display.trace.changes import DIGITS, numbers, update_page
from pdpsim.display.weights import as_shown, blocks_into
from pdpsim.engine import CONTEXT, HIDDEN, INPUT, OUTPUT
from pdpsim.model.model import Model
from pdpsim.training.trace import TracedStep

MOST_SHOWN_UNITS = 40
UNIT_FIELDS = {
    "net": "net",
    "activations": "act",
    "targets": "target",
    "errors": "error",
    "slopes": "slope",
    "deltas": "delta",
}


def unit_table(model: Model, steps: list[TracedStep], layer: str, row: int) -> Table:
    """One output unit, a row per presentation, below a row with its start weights."""

    def columns(
        names: list[str], rows: Any, group: str = "", first: Any = None, kind: str = "number"
    ) -> list[Column]:
        found = matrix_columns(
            names, rows if first is None else [first, *rows], group, DIGITS, kind, "*"
        )
        return [column._replace(cells=[""] * (first is None) + column.cells) for column in found]

    blocks = blocks_into(model, layer)
    names = [name for block in blocks for name in as_shown(model, block)[0]]
    names = ["thr" if name == "threshold" else name for name in names]

    def into(vector: Any) -> Any:
        return np.concatenate(
            [as_shown(model, block)[1] * block.of(vector)[row] for block in blocks]
        )

    table = [
        Column("epoch", ["", *(str(s.epoch) for s in steps)]),
        text_column("pattern", ["(start)", *(s.pattern for s in steps)]),
    ]
    for sender in (block.sender for block in blocks if block.sender):
        table += columns(
            model.unit_names[sender], [step.activations[sender] for step in steps], sender
        )
    for field in ("net", "activations", "targets", "errors"):
        heading = {"errors": "err", "targets": "tgt"}.get(field, UNIT_FIELDS[field])
        table += columns([heading], [[getattr(step, field)[layer][row]] for step in steps])
    table += columns(names, [into(step.change) for step in steps], "change", kind="signed")
    if model.training.momentum:
        table += columns(
            names, [into(step.momentum_share) for step in steps], "momentum's share", kind="signed"
        )
    table += columns(
        names, [into(step.after) for step in steps], "new weights", into(steps[0].before), "signed"
    )
    return Table(f"Output unit {model.unit_names[layer][row]}", table, fixed=2)


def passes(model: Model, step: TracedStep, number: int) -> Page:
    page: Page = [
        Paragraph(""),
        Paragraph(f"Step {number}: epoch {step.epoch}, pattern {step.pattern}", STRONG),
    ]
    forward = [layer.name for layer in model.spec.having(INPUT, CONTEXT, HIDDEN, OUTPUT)]
    backward = [name for name in reversed(forward) if name in step.errors]
    page.append(
        units_table(model, step, "Forward pass", forward, ("net", "activations", "targets"))
    )
    if not model.spec.competes:
        page.append(
            units_table(model, step, "Backward pass", backward, ("errors", "slopes", "deltas"))
        )
    return page + update_page(model, step, MOST_SHOWN_UNITS)


def units_table(
    model: Model, step: TracedStep, title: str, layers: list[str], fields: tuple[str, ...]
) -> Table:
    units = [
        (name, k)
        for name in layers
        for k in range(min(model.spec.layers[name].size, MOST_SHOWN_UNITS))
    ]
    columns = [text_column("unit", (model.unit_names[name][k] for name, k in units))]
    for field in fields:
        if found := getattr(step, field):
            columns.append(
                numbers(
                    UNIT_FIELDS[field],
                    [found[name][k] if name in found else None for name, k in units],
                )
            )
    return Table(title, columns)
