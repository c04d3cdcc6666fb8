"""A trace of a trial that has many steps: a row for each, forward and then back through time."""

from typing import NamedTuple

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.display.page import STRONG, Column, Page, Paragraph, Table, matrix_columns, text_column
from pdpsim.display.trace.changes import update_page
from pdpsim.engine import INPUT, OUTPUT, RULES
from pdpsim.model.model import Model
from pdpsim.training.trace import TracedStep

DIGITS = 4
MOST_SHOWN_UNITS = 8


class Moment(NamedTuple):
    number: int
    pattern: str
    cycle: int  # from 1
    values: dict[str, dict[str, Floats]]  # by field, and then by layer


def trial_page(model: Model, steps: list[TracedStep], first: int) -> Page:
    moments = [
        Moment(number, step.pattern, cycle, values)
        for number, step in enumerate(steps, first)
        for cycle, values in enumerate(step.cycles or [vars(step)], 1)
    ]
    span = f"Steps {first} to {first + len(steps) - 1}" if steps[1:] else f"Step {first}"
    page: Page = [Paragraph(""), Paragraph(f"{span}: epoch {steps[0].epoch}", STRONG)]
    page += [forward_table(model, moments), backward_table(model, moments)]
    if not steps[-1].ends_trial:
        page.append(Paragraph("The trial goes on, and this error has come back from its end."))
    return page + update_page(model, steps[-1], MOST_SHOWN_UNITS)


def times(model: Model, moments: list[Moment]) -> list[Column]:
    cycles = [Column("cycle", [str(m.cycle) for m in moments])] if model.spec.settling else []
    steps = Column("step", [str(m.number) for m in moments])
    return [steps, text_column("pattern", (m.pattern for m in moments)), *cycles]


def unit_columns(
    model: Model, moments: list[Moment], field: str, layer: str, group: str
) -> list[Column]:
    rows = [m.values[field][layer][:MOST_SHOWN_UNITS] for m in moments]
    names, kind = (
        model.unit_names[layer][:MOST_SHOWN_UNITS],
        "signed" if field in ("errors", "deltas") else "number",
    )
    return matrix_columns(names, rows, group, DIGITS, kind, "*")


def forward_table(model: Model, moments: list[Moment]) -> Table:
    columns, is_sentences = times(model, moments), model.need_patterns().is_sentences
    fixed = len(columns)
    for name, layer in model.spec.layers.items():
        if not (is_sentences and layer.role == INPUT):
            columns += unit_columns(model, moments, "activations", name, name)
    for layer in model.spec.side(OUTPUT):
        columns += unit_columns(model, moments, "targets", layer.name, "target")
    return Table("Forward", columns, fixed)


def backward_table(model: Model, moments: list[Moment]) -> Table:
    """The length of all the deltas shows at a glance whether error fades or grows."""
    goes_back = RULES[model.training.rule].backpropagates
    moments = moments[::-1] if goes_back else moments[-1:]
    columns = times(model, moments)
    fixed = len(columns)
    lengths = (np.linalg.norm(np.hstack([0, *m.values["deltas"].values()])) for m in moments)
    columns.append(Column("length", [f"{length:.1e}" for length in lengths], "deltas"))
    for name in reversed(moments[0].values["errors"]):
        if name in moments[0].values["deltas"]:
            columns += unit_columns(model, moments, "deltas", name, f"{name} delta")
        if model.spec.layers[name].role != OUTPUT or model.spec.associates:
            columns += unit_columns(model, moments, "errors", name, f"{name} error")
    return Table("Back through time" if goes_back else "Last cycle", columns, fixed)
