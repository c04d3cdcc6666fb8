"""What `trace` prints: the textbook's table for one layer, and both passes for backprop."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pdpsim.display.page import (
    QUIET,
    STRONG,
    Column,
    Page,
    Paragraph,
    Table,
    fixed_point,
    matrix_columns,
    needed_digits,
    text_column,
)
from pdpsim.display.scaling import scaling_sentence
from pdpsim.display.weights import as_shown, blocks_into
from pdpsim.engine import CONTEXT, HIDDEN, INPUT, OUTPUT, RULES
from pdpsim.simulation.frequencies import delta_factors
from pdpsim.simulation.model import Model
from pdpsim.simulation.tracing import Step, Trace

DIGITS = 6
MOST_SHOWN_WEIGHTS = 100
MOST_SHOWN_UNITS = 40
UNIT_FIELDS = {
    "net": "net",
    "activations": "act",
    "targets": "target",
    "errors": "error",
    "slopes": "slope",
    "deltas": "delta",
}


def conventions(model: Model) -> Paragraph:
    t, layers = model.training, model.spec.having(HIDDEN, OUTPUT)
    kinds = {layer.activation for layer in layers}
    by_threshold = any(layer.threshold is not None for layer in layers)
    has_bias = any(layer.has_bias for layer in layers)
    offset = " - threshold" if by_threshold else " + bias" if has_bias else ""
    lines = [scaling_sentence(model), "All values below are the net's."] * model.scaling.is_used
    lines.append(f"net = sum(weight * sender){offset}.")
    if "threshold" in kinds:
        lines.append(
            "A threshold unit fires when net"
            f" {'>=' if any(u.fires_at_tie for u in layers) else '>'} 0."
        )
    if any(layer.temperature != 1 for layer in layers):
        lines.append("A unit's activation function is given net / temperature.")
    lines.append("error = target - act.")
    if RULES[t.rule].backpropagates:
        lines.append(
            "A hidden unit's error is sum(delta * weight), with the weights before the change."
        )
        lines.append("delta = error * slope.")
        lines += ["With cross-entropy, an output's slope is 1."] * (t.loss == "cross-entropy")
        lines += ["A softmax unit's delta depends on its whole layer."] * ("softmax" in kinds)
    else:
        lines.append(f"delta = {'error' if RULES[t.rule].corrects_errors else 'target'}.")
    if delta_factors(t, model.patterns) is not None:
        lines.append(
            "An output's delta is then multiplied by its pattern's frequency / the mean frequency."
        )
    gradient = "delta * sender" if t.update in ("pattern", 1) else "sum(delta * sender)"
    gradient = f"({gradient} - {t.weight_decay:g} * weight)" if t.weight_decay else gradient
    momentum = f" + {t.momentum:g} * previous change" if t.momentum else ""
    lines.append(f"change = {model.lrate:g} * {gradient}{momentum}.")
    if has_bias:
        lines.append(f"The sender of a {'threshold is -1' if by_threshold else 'bias is 1'}.")
    return Paragraph(" ".join(lines))


def trace_page(trace: Trace, first: int = 1) -> Page:
    model, steps = trace.model, trace.steps
    if (
        RULES[model.training.rule].backpropagates
        or model.spec.having(HIDDEN)
        or len(steps[0].after) > MOST_SHOWN_WEIGHTS
    ):
        return [
            part for number, step in enumerate(steps, first) for part in passes(model, step, number)
        ]
    units = [(layer.name, k) for layer in model.spec.having(OUTPUT) for k in range(layer.size)]
    return [unit_table(model, steps, layer, row) for layer, row in units]


def unit_table(model: Model, steps: list[Step], layer: str, row: int) -> Table:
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


def passes(model: Model, step: Step, number: int) -> Page:
    page: Page = [
        Paragraph(""),
        Paragraph(f"Step {number}: epoch {step.epoch}, pattern {step.pattern}", STRONG),
    ]
    forward = [layer.name for layer in model.spec.having(INPUT, CONTEXT, HIDDEN, OUTPUT)]
    backward = [name for name in reversed(forward) if name in step.errors]
    page.append(
        units_table(model, step, "Forward pass", forward, ("net", "activations", "targets"))
    )
    page.append(units_table(model, step, "Backward pass", backward, ("errors", "slopes", "deltas")))
    wide = any(layer.size > MOST_SHOWN_UNITS for layer in model.spec.layers.values())
    if len(step.after) <= MOST_SHOWN_WEIGHTS:
        page.append(changes_table(model, step))
    if wide or len(step.after) > MOST_SHOWN_WEIGHTS:
        page.append(
            Paragraph(
                "This net is too large to show whole: --format csv or json has it all.", QUIET
            )
        )
    return page


def numbers(heading: str, values: Any, kind: str = "number") -> Column:
    """None leaves a cell empty."""
    given = [np.nan if value is None else value for value in values]
    cells = fixed_point(given, needed_digits(given, DIGITS), "*")
    return Column(
        heading, ["" if v is None else c for v, c in zip(values, cells, strict=True)], kind=kind
    )


def units_table(
    model: Model, step: Step, title: str, layers: list[str], fields: tuple[str, ...]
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


def weight_lines(model: Model, step: Step) -> Iterator[tuple[Any, ...]]:
    """Each weight's name, old value, delta * sender, momentum's share, change and new value."""
    for layer in reversed(step.deltas):
        for block in blocks_into(model, layer):
            senders, sign = as_shown(model, block)
            sent = step.activations[block.sender] if block.sender else np.ones(1)
            with np.errstate(all="ignore"):
                gradient = np.outer(step.deltas[layer], sent)
            parts = [
                block.of(vector)
                for vector in (step.before, step.momentum_share, step.change, step.after)
            ]
            values = (sign * np.stack([parts[0], gradient, *parts[1:]], axis=2) + 0.0).tolist()
            for row, column in np.argwhere(block.of(model.network.exists)).tolist():
                yield f"{senders[column]}->{model.unit_names[layer][row]}", *values[row][column]


def changes_table(model: Model, step: Step) -> Table:
    names, *values = list(zip(*weight_lines(model, step), strict=True)) or [()] * 6
    headings = ["old", "delta*sender", "momentum", "change", "new"]
    left_out = ["momentum"] * (not model.training.momentum) if step.updated else headings[2:]
    columns = [
        numbers(h, v, "signed") for h, v in zip(headings, values, strict=True) if h not in left_out
    ]
    title = "Weight changes" if step.updated else "Gathered for the next update"
    return Table(title, [text_column("weight", names), *columns])


def trace_rows(trace: Trace) -> Iterator[tuple[Any, ...]]:
    yield "step", "epoch", "pattern", "quantity", "of", "value"
    model = trace.model
    for number, step in enumerate(trace.steps, 1):
        start = (number, step.epoch, step.pattern)
        for field, quantity in UNIT_FIELDS.items():
            for layer, values in getattr(step, field).items():
                units = zip(model.unit_names[layer], values.tolist(), strict=True)
                yield from ((*start, quantity, unit, value) for unit, value in units)
        for name, _, *figures in weight_lines(model, step):
            named = zip(("gradient", "momentum_share", "change", "weight"), figures, strict=True)
            yield from ((*start, quantity, name, value) for quantity, value in named)
