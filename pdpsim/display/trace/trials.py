"""The trace of a trial of many steps or cycles: a row for each, forward and then back in time."""

from typing import NamedTuple

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.display.page import STRONG, Column, Page, Paragraph, Table, matrix_columns, text_column
from pdpsim.display.trace.changes import update_page
from pdpsim.engine import INPUT, OUTPUT, RULES
from pdpsim.model.model import Model
from pdpsim.training.trace import TracedStep

DIGITS = 4
MOST_SHOWN_UNITS = 8  # of one layer


class Moment(NamedTuple):
    """One row of a trial's tables: a step, or in a net that settles, one cycle of a step."""

    number: int  # of the step
    pattern: str
    cycle: int  # from 1
    values: dict[str, dict[str, Floats]]  # by field, and then by layer


def values_by_cycle(step: TracedStep) -> list[dict[str, dict[str, Floats]]]:
    """Return the units' values in each cycle of a step, by field and then by layer.

    In a net that does not settle, the step's own fields count as its one cycle.
    """
    return step.cycles or [vars(step)]


def trial_page(model: Model, steps: list[TracedStep], first: int) -> Page:
    """Return one trial's tables, forward and back, with its steps numbered from `first`."""
    moments = []
    for number, step in enumerate(steps, first):
        for cycle, values in enumerate(values_by_cycle(step), 1):
            moments.append(Moment(number, step.pattern, cycle, values))
    last = first + len(steps) - 1
    span = f"Steps {first} to {last}" if last > first else f"Step {first}"
    page: Page = [
        Paragraph(""),
        Paragraph(f"{span}: epoch {steps[0].epoch}", STRONG),
    ]
    if model.spec.contrasts:
        page += [
            forward_table(model, moments, "Plus phase", "plus"),
            forward_table(model, moments, "Minus phase"),
            answers_table(model, steps[-1]),
        ]
    else:
        page += [forward_table(model, moments, "Forward"), backward_table(model, moments)]
    if not steps[-1].ends_trial:
        page.append(Paragraph("The trial goes on, and this error has come back from its end."))
    return page + update_page(model, steps[-1], MOST_SHOWN_UNITS)


def time_columns(model: Model, moments: list[Moment]) -> list[Column]:
    """Return the columns that say which step, pattern and cycle each row is."""
    columns = [
        Column("step", [str(moment.number) for moment in moments]),
        text_column("pattern", (moment.pattern for moment in moments)),
    ]
    if model.spec.settling:
        columns.append(Column("cycle", [str(moment.cycle) for moment in moments]))
    return columns


def unit_columns(
    model: Model, moments: list[Moment], field: str, layer: str, group: str
) -> list[Column]:
    """Return a column of one field, such as "deltas", for each of a layer's first few units."""
    names = model.unit_names[layer][:MOST_SHOWN_UNITS]
    rows = [moment.values[field][layer][:MOST_SHOWN_UNITS] for moment in moments]
    kind = "signed" if field in ("errors", "deltas") else "number"
    return matrix_columns(names, rows, group, DIGITS, kind, missing="*")


def forward_table(
    model: Model, moments: list[Moment], title: str, field: str = "activations"
) -> Table:
    """Return a table of the activations and the targets at each moment."""
    columns = time_columns(model, moments)
    fixed = len(columns)
    for name, layer in model.spec.layers.items():
        # In sentences, the pattern's name is the word, which says all that the input would.
        if layer.role == INPUT and model.need_patterns().is_sentences:
            continue
        if field == "activations" and name in moments[0].values["noise"]:
            columns += unit_columns(model, moments, "noise", name, f"{name} noise")
        columns += unit_columns(model, moments, field, name, name)
    for layer in model.spec.side(OUTPUT):
        columns += unit_columns(model, moments, "targets", layer.name, "target")
    return Table(title, columns, fixed)


def answers_table(model: Model, step: TracedStep) -> Table:
    """Return a table of each output's mean in the minus phase, with its target and its error."""
    names = []
    rows = []
    for layer, answers in step.answers.items():
        names += model.unit_names[layer][:MOST_SHOWN_UNITS]
        figures = np.column_stack([answers, step.targets[layer], step.errors[layer]])
        rows += figures[:MOST_SHOWN_UNITS].tolist()
    columns = matrix_columns(["answer", "target", "error"], rows, "", DIGITS, missing="*")
    return Table("Outputs", [text_column("unit", names), *columns])


def backward_table(model: Model, moments: list[Moment]) -> Table:
    """Return a table of the deltas and errors, from the last moment back to the first.

    A rule that does not backpropagate has only the last. A column with the length of the vector
    of all the deltas shows at a glance whether error fades or grows.
    """
    goes_back = RULES[model.training.rule].backpropagates
    moments = moments[::-1] if goes_back else moments[-1:]
    columns = time_columns(model, moments)
    fixed = len(columns)
    columns.append(Column("length", [f"{delta_length(each):.1e}" for each in moments], "deltas"))
    for name in reversed(moments[0].values["errors"]):
        if name in moments[0].values["deltas"]:
            columns += unit_columns(model, moments, "deltas", name, f"{name} delta")
        if model.spec.layers[name].role != OUTPUT or model.spec.associates:
            columns += unit_columns(model, moments, "errors", name, f"{name} error")
    return Table("Back through time" if goes_back else "Last cycle", columns, fixed)


def delta_length(moment: Moment) -> float:
    """Return the Euclidean length of all the units' deltas, which is 0 if there are none."""
    return float(np.linalg.norm(np.hstack([0, *moment.values["deltas"].values()])))
