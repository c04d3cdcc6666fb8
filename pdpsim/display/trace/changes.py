"""The part of a trace that is about the weights."""

from typing import Any

import numpy as np

from pdpsim.display.page import (
    QUIET,
    Column,
    Page,
    Paragraph,
    Table,
    fixed_point,
    needed_digits,
    text_column,
)
from pdpsim.display.trace.conventions import has_products, is_plain
from pdpsim.display.weights import as_shown, blocks_into
from pdpsim.engine import OPTIMIZERS
from pdpsim.model.model import Model
from pdpsim.training.trace import TracedStep

DIGITS = 6
MOST_SHOWN_WEIGHTS = 100


def numbers(heading: str, values: Any, kind: str = "number", digits: int = DIGITS) -> Column:
    """None leaves a cell empty."""
    given = [np.nan if value is None else value for value in values]
    cells = fixed_point(given, needed_digits(given, digits), "*")
    if 1e-12 < np.abs(np.nan_to_num(given)).max(initial=0) < 1e-4:  # or it would be all zeros
        cells = [f"{value:.3e}" for value in given]
    return Column(
        heading, ["" if v is None else c for v, c in zip(values, cells, strict=True)], kind=kind
    )


def update_values(model: Model, step: TracedStep) -> dict[str, Any]:
    """By weight: what stands between delta * sender and the change, where that is not plain."""
    if is_plain(model) or not step.updated:
        return {}
    return {"G": step.gradient} | {k: v for k, v in step.memory.items() if k != "change" and v.ndim}


def weight_values(model: Model, step: TracedStep) -> tuple[list[str], dict[str, Any]]:
    """The names of the weights that have a delta, and by heading, a figure for each of them."""
    names, places, signs, products = list[str](), list[Any](), list[Any](), list[Any]()
    winners = [name for name, layer in model.spec.layers.items() if layer.kind.wins]
    for layer in reversed(winners if model.spec.competes else step.deltas):
        for block in blocks_into(model, layer):
            senders, sign = as_shown(model, block)
            sent = step.activations[block.sender] if block.sender else np.ones(1)
            rows, columns = np.nonzero(block.of(model.network.exists))
            receivers = model.unit_names[layer]
            names += [f"{senders[c]}->{receivers[r]}" for r, c in zip(rows, columns, strict=True)]
            places += (block.span.start + rows * block.shape[1] + columns).tolist()
            signs += [sign] * len(rows)
            with np.errstate(all="ignore"):
                products += (
                    (step.deltas[layer][rows] * sent[columns]).tolist() if step.deltas else []
                )
    vectors = {"old": step.before, "delta*sender": None, **update_values(model, step)}
    vectors |= {"momentum": step.momentum_share, "change": step.change, "new": step.after}
    if not has_products(model):
        del vectors["delta*sender"]
    # A threshold is minus a bias. What the optimizer remembers is shown as it is, for the bias.
    found = {k: np.array(products) if v is None else v[places] for k, v in vectors.items()}
    return names, {
        k: v if k in step.memory and k != "change" else v * signs + 0.0 for k, v in found.items()
    }


def changes_page(model: Model, step: TracedStep) -> Page:
    names, values = weight_values(model, step)
    has_momentum = model.training.momentum and OPTIMIZERS[model.training.optimizer].adds_momentum
    left_out = ["momentum"] * (not has_momentum) if step.updated else ["momentum", "change", "new"]

    def table(title: str, headings: list[str]) -> Table:
        columns = [numbers(h.replace("_", " "), values[h].tolist(), "signed") for h in headings]
        return Table(title, [text_column("weight", names), *columns])

    own = ["delta*sender", "G"] if {"delta*sender", "G"} <= values.keys() else []
    rest = [heading for heading in values if heading not in left_out + own]
    title = "Weight changes" if step.updated else "Gathered for the next update"
    return [*([table("Gradient", own)] if own else []), table(title, rest)]


def update_page(model: Model, step: TracedStep, most_shown_units: int) -> Page:
    is_large = len(step.after) > MOST_SHOWN_WEIGHTS
    has_table = not is_large and (step.updated or has_products(model))
    page = changes_page(model, step) if has_table else []
    figures = {"length of the gradient": step.gradient_length} | step.memory
    said = [
        f"{k.replace('_', ' ')} {v:.6g}" for k, v in figures.items() if not np.ndim(v) and v == v
    ]
    page += [Paragraph(f"In this update: {', '.join(said)}.")] * bool(said and step.updated)
    if is_large or any(layer.size > most_shown_units for layer in model.spec.layers.values()):
        whole = "This net is too large to show whole: --format csv or json has it all."
        page.append(Paragraph(whole, QUIET))
    return page
