"""A whole trace of training, as a page or as CSV."""

from collections.abc import Iterator
from typing import Any

from pdpsim.base.array_types import Floats
from pdpsim.display.page import Page
from pdpsim.display.trace.changes import MOST_SHOWN_WEIGHTS, weight_figures
from pdpsim.display.trace.conventions import has_textbook_update
from pdpsim.display.trace.single_steps import UNIT_FIELDS, output_unit_table, step_page
from pdpsim.display.trace.trials import trial_page, values_by_cycle
from pdpsim.engine import HIDDEN, OUTPUT, RULES
from pdpsim.model.model import Model
from pdpsim.training.trace import Trace, TracedStep

# The figures of a weight that have other names in CSV than they have in a table.
CSV_QUANTITIES = {"delta*sender": "gradient", "momentum": "momentum_share", "new": "weight"}


def trace_page(trace: Trace, first: int = 1) -> Page:
    """Return a trace in the layout that suits its net, with its steps numbered from `first`."""
    model = trace.model
    page: Page = []
    if model.spec.learns_in_time:
        number = first
        for trial in trace.trials:
            page += trial_page(model, trial, number)
            number += len(trial)
    elif suits_textbook_table(trace):
        for layer in model.spec.having(OUTPUT):
            for unit in range(layer.size):
                page.append(output_unit_table(model, trace.steps, layer.name, unit))
    else:
        for number, step in enumerate(trace.steps, first):
            page += step_page(model, step, number)
    return page


def suits_textbook_table(trace: Trace) -> bool:
    """True if the net is a small one of one layer, so that each step goes in one row."""
    model = trace.model
    return (
        not RULES[model.training.rule].backpropagates
        and not (model.spec.having(HIDDEN) or model.spec.noisy_layers)
        and has_textbook_update(model)
        and len(trace.steps[0].after) <= MOST_SHOWN_WEIGHTS
    )


def trace_rows(trace: Trace) -> Iterator[tuple[Any, ...]]:
    """Yield the CSV of a trace, with a row for each single value of a unit or a weight.

    In a net that settles there is a column for the cycle too, and weights go with the last cycle.
    """
    model = trace.model
    if model.spec.settling:
        yield "step", "epoch", "pattern", "cycle", "quantity", "of", "value"
    else:
        yield "step", "epoch", "pattern", "quantity", "of", "value"
    for number, step in enumerate(trace.steps, 1):
        when: tuple[Any, ...] = (number, step.epoch, step.pattern)
        for cycle, values in enumerate(values_by_cycle(step), 1):
            if step.cycles:
                when = (number, step.epoch, step.pattern, cycle)
            yield from unit_rows(model, values, when)
        yield from weight_rows(model, step, when)


def unit_rows(
    model: Model, values: dict[str, dict[str, Floats]], when: tuple[Any, ...]
) -> Iterator[tuple[Any, ...]]:
    """Yield a row that begins with `when` for each value, given by field and then by layer."""
    for field, quantity in UNIT_FIELDS.items():
        for layer, layer_values in values[field].items():
            for unit, value in zip(model.unit_names[layer], layer_values.tolist(), strict=True):
                yield (*when, quantity, unit, value)


def weight_rows(model: Model, step: TracedStep, when: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    """Yield a row that begins with `when` for each figure of each weight, but its old value."""
    names, figures = weight_figures(model, step)
    del figures["old"]
    quantities = {
        CSV_QUANTITIES.get(heading, heading): values.tolist() for heading, values in figures.items()
    }
    for index, name in enumerate(names):
        for quantity, values in quantities.items():
            yield (*when, quantity, name, values[index])
