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
from pdpsim.engine import CONTEXT, HIDDEN, INPUT, OPTIMIZERS, OUTPUT, RULES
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
CSV_QUANTITIES = {"delta*sender": "gradient", "momentum": "momentum_share", "new": "weight"}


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
    if t.zero_error_radius:
        lines.append(f"It is 0 if it is smaller than {t.zero_error_radius:g}.")
    if t.target_radius:
        lines.append(f"It is moved {t.target_radius:g} towards 0.")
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
    lines += update_conventions(model)
    if has_bias:
        lines.append(f"The sender of a {'threshold is -1' if by_threshold else 'bias is 1'}.")
    return Paragraph(" ".join(lines))


def is_plain(model: Model) -> bool:
    """Does each change follow from delta * sender and momentum alone, as in the textbook?"""
    return model.training.optimizer == "momentum" and model.training.max_gradient is None


def update_conventions(model: Model) -> list[str]:
    t = model.training
    gradient = "delta * sender" if t.update in ("pattern", 1) else "sum(delta * sender)"
    if is_plain(model):
        gradient = f"({gradient} - {t.weight_decay:g} * weight)" if t.weight_decay else gradient
        momentum = f" + {t.momentum:g} * previous change" if t.momentum else ""
        return [f"change = {model.lrate:g} * {gradient}{momentum}."]
    bound = f", divided by max(1, its length / {t.max_gradient:g})" if t.max_gradient else ""
    numbers = {
        key: f"{value:g}" for key, value in model.settings.items() if isinstance(value, float)
    }
    decay = [f"Decay adds -{t.weight_decay:g} * weight to the gradient."] * bool(t.weight_decay)
    return [f"G = {gradient}{bound}.", OPTIMIZERS[t.optimizer].formula.format(**numbers), *decay]


def update_values(model: Model, step: Step) -> dict[str, Any]:
    """By weight: what stands between delta * sender and the change, where that is not plain."""
    if is_plain(model) or not step.updated:
        return {}
    return {"G": step.gradient} | {k: v for k, v in step.memory.items() if k != "change" and v.ndim}


def trace_page(trace: Trace, first: int = 1) -> Page:
    model, steps = trace.model, trace.steps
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
        page += changes_page(model, step)
    figures = {"length of the gradient": step.gradient_length} | step.memory
    said = [
        f"{k.replace('_', ' ')} {v:.6g}" for k, v in figures.items() if not np.ndim(v) and v == v
    ]
    page += [Paragraph(f"In this update: {', '.join(said)}.")] * bool(said and step.updated)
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
    if 1e-12 < np.abs(np.nan_to_num(given)).max(initial=0) < 1e-4:  # or it would be all zeros
        cells = [f"{value:.3e}" for value in given]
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


def weight_values(model: Model, step: Step) -> tuple[list[str], dict[str, Any]]:
    """The names of the weights that have a delta, and by heading, a figure for each of them."""
    names, places, signs, products = list[str](), list[Any](), list[Any](), list[Any]()
    for layer in reversed(step.deltas):
        for block in blocks_into(model, layer):
            senders, sign = as_shown(model, block)
            sent = step.activations[block.sender] if block.sender else np.ones(1)
            rows, columns = np.nonzero(block.of(model.network.exists))
            receivers = model.unit_names[layer]
            names += [f"{senders[c]}->{receivers[r]}" for r, c in zip(rows, columns, strict=True)]
            places += (block.span.start + rows * block.shape[1] + columns).tolist()
            signs += [sign] * len(rows)
            with np.errstate(all="ignore"):
                products += (step.deltas[layer][rows] * sent[columns]).tolist()
    vectors = {"old": step.before, "delta*sender": None, **update_values(model, step)}
    vectors |= {"momentum": step.momentum_share, "change": step.change, "new": step.after}
    # A threshold is minus a bias. What the optimizer remembers is shown as it is, for the bias.
    found = {k: np.array(products) if v is None else v[places] for k, v in vectors.items()}
    return names, {
        k: v if k in step.memory and k != "change" else v * signs + 0.0 for k, v in found.items()
    }


def changes_page(model: Model, step: Step) -> Page:
    names, values = weight_values(model, step)
    has_momentum = model.training.momentum and OPTIMIZERS[model.training.optimizer].adds_momentum
    left_out = ["momentum"] * (not has_momentum) if step.updated else ["momentum", "change", "new"]

    def table(title: str, headings: list[str]) -> Table:
        columns = [numbers(h.replace("_", " "), values[h].tolist(), "signed") for h in headings]
        return Table(title, [text_column("weight", names), *columns])

    own = ["delta*sender", "G"] if "G" in values else []
    rest = [heading for heading in values if heading not in left_out + own]
    title = "Weight changes" if step.updated else "Gathered for the next update"
    return [*([table("Gradient", own)] if own else []), table(title, rest)]


def trace_rows(trace: Trace) -> Iterator[tuple[Any, ...]]:
    yield "step", "epoch", "pattern", "quantity", "of", "value"
    model = trace.model
    for number, step in enumerate(trace.steps, 1):
        start = (number, step.epoch, step.pattern)
        for field, quantity in UNIT_FIELDS.items():
            for layer, values in getattr(step, field).items():
                units = zip(model.unit_names[layer], values.tolist(), strict=True)
                yield from ((*start, quantity, unit, value) for unit, value in units)
        names, found = weight_values(model, step)
        columns = {CSV_QUANTITIES.get(k, k): v.tolist() for k, v in found.items() if k != "old"}
        for row, name in enumerate(names):
            yield from (
                (*start, quantity, name, values[row]) for quantity, values in columns.items()
            )
