"""A whole trace, as a page or as rows."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from pdpsim.display.page import Page
from pdpsim.display.trace.changes import MOST_SHOWN_WEIGHTS, weight_values
from pdpsim.display.trace.conventions import is_plain
from pdpsim.display.trace.single_steps import UNIT_FIELDS, passes, unit_table
from pdpsim.display.trace.trials import trial_page
from pdpsim.engine import HIDDEN, OUTPUT, RULES
from pdpsim.training.trace import Trace

CSV_QUANTITIES = {"delta*sender": "gradient", "momentum": "momentum_share", "new": "weight"}


def trace_page(trace: Trace, first: int = 1) -> Page:
    model, steps = trace.model, trace.steps
    if model.spec.learns_in_time:
        firsts = accumulate(map(len, trace.trials), initial=first)
        return [
            part
            for each in zip(trace.trials, firsts, strict=False)
            for part in trial_page(model, *each)
        ]
    if (
        RULES[model.training.rule].backpropagates
        or model.spec.having(HIDDEN)
        or not is_plain(model)
        or len(steps[0].after) > MOST_SHOWN_WEIGHTS
    ):
        return [
            part for number, step in enumerate(steps, first) for part in passes(model, step, number)
        ]
    units = [(layer.name, k) for layer in model.spec.having(OUTPUT) for k in range(layer.size)]
    return [unit_table(model, steps, layer, row) for layer, row in units]


def trace_rows(trace: Trace) -> Iterator[tuple[Any, ...]]:
    """In a net that settles, there is a column for the cycle too."""
    model = trace.model
    yield (
        "step",
        "epoch",
        "pattern",
        *["cycle"] * bool(model.spec.settling),
        "quantity",
        "of",
        "value",
    )
    for number, step in enumerate(trace.steps, 1):
        for cycle, fields in enumerate(step.cycles or [vars(step)], 1):
            start = (number, step.epoch, step.pattern, *[cycle] * bool(step.cycles))
            for field, quantity in UNIT_FIELDS.items():
                for layer, values in fields[field].items():
                    units = zip(model.unit_names[layer], values.tolist(), strict=True)
                    yield from ((*start, quantity, unit, value) for unit, value in units)
        names, found = weight_values(model, step)
        columns = {CSV_QUANTITIES.get(k, k): v.tolist() for k, v in found.items() if k != "old"}
        for row, name in enumerate(names):
            yield from (
                (*start, quantity, name, values[row]) for quantity, values in columns.items()
            )
