"""The part of a trace that is about the weights: each one's gradient, change and new value."""

from typing import Any

import numpy as np

from pdpsim.base.array_types import Floats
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
from pdpsim.display.trace.conventions import gradient_is_one_product, has_textbook_update
from pdpsim.display.weights import blocks_into, senders_and_sign
from pdpsim.engine import OPTIMIZERS
from pdpsim.model.model import Model
from pdpsim.model.network import WeightBlock
from pdpsim.training.trace import TracedStep

DIGITS = 6
MOST_SHOWN_WEIGHTS = 100
# A column whose greatest value is between these two is written with exponents, or it would be
# nearly all zeros. Anything smaller is only the error of rounding.
ROUNDING_ERROR = 1e-12
SMALLEST_PLAIN = 1e-4


def number_column(heading: str, values: Any, kind: str = "number", digits: int = DIGITS) -> Column:
    """Return a column of numbers, to at most `digits` places. None leaves a cell empty."""
    numbers = [np.nan if value is None else value for value in values]
    greatest = np.abs(np.nan_to_num(numbers)).max(initial=0)
    if ROUNDING_ERROR < greatest < SMALLEST_PLAIN:
        texts = [f"{number:.3e}" for number in numbers]
    else:
        texts = fixed_point(numbers, needed_digits(numbers, digits), missing="*")
    cells = ["" if value is None else text for value, text in zip(values, texts, strict=True)]
    return Column(heading, cells, kind=kind)


def update_page(model: Model, step: TracedStep, most_shown_units: int) -> Page:
    """Return what a step did to the weights, and a notice if the net is too large to show."""
    has_many_weights = len(step.after) > MOST_SHOWN_WEIGHTS
    page: Page = []
    has_figures = step.updated or gradient_is_one_product(model) or model.spec.contrasts
    if has_figures and not has_many_weights:
        page += changes_page(model, step)
    if step.updated and (phrases := whole_net_figures(step)):
        page.append(Paragraph(f"In this update: {', '.join(phrases)}."))
    has_wide_layer = any(layer.size > most_shown_units for layer in model.spec.layers.values())
    if has_many_weights or has_wide_layer:
        notice = "This net is too large to show whole: --format csv or json has it all."
        page.append(Paragraph(notice, QUIET))
    return page


def whole_net_figures(step: TracedStep) -> list[str]:
    """Return a phrase for each figure of an update that is one number, not one for each weight."""
    figures = {"length of the gradient": step.gradient_length} | step.memory
    return [
        f"{name.replace('_', ' ')} {value:.6g}"
        for name, value in figures.items()
        if np.ndim(value) == 0 and not np.isnan(value)
    ]


def changes_page(model: Model, step: TracedStep) -> Page:
    """Return a table with a row for each weight, from its old value to its new one.

    If the gradient G is not simply this step's delta * sender, it has a table of its own first.
    """
    names, figures = weight_figures(model, step)

    def table(title: str, headings: list[str]) -> Table:
        columns = [text_column("weight", names)]
        for heading in headings:
            values = figures[heading].tolist()
            columns.append(number_column(heading.replace("_", " "), values, "signed"))
        return Table(title, columns)

    page: Page = []
    left_out = []
    terms = [heading for heading in ("delta*sender", "plus", "minus") if heading in figures]
    if terms and "G" in figures:
        page.append(table("Gradient", [*terms, "G"]))
        left_out += [*terms, "G"]
    training = model.training
    if not step.updated:
        left_out += ["momentum", "change", "new"]
    elif not (training.momentum and OPTIMIZERS[training.optimizer].adds_momentum):
        left_out.append("momentum")
    title = "Weight changes" if step.updated else "Gathered for the next update"
    page.append(table(title, [heading for heading in figures if heading not in left_out]))
    return page


def weight_figures(model: Model, step: TracedStep) -> tuple[list[str], dict[str, Floats]]:
    """Return the names of the weights that a step works on, and their figures by heading.

    Each array of figures has a value for each name. The headings are in the order of a table.
    """
    blocks = traced_blocks(model, step)
    names, places, signs = listed_weights(model, blocks)

    def signed(values: Floats) -> Floats:
        return values * signs + 0.0  # adding 0.0 turns -0.0 into 0.0

    figures = {"old": signed(step.before[places])}
    if gradient_is_one_product(model):
        figures["delta*sender"] = signed(products(model, blocks, step.deltas, step.activations))
    if model.spec.contrasts:
        scored = step.cycles[-model.spec.answer_cycles :]
        for heading, field in (("plus", "plus"), ("minus", "activations")):
            by_cycle = [products(model, blocks, each[field], each[field]) for each in scored]
            figures[heading] = signed(np.mean(by_cycle, axis=0))
    if step.updated and not has_textbook_update(model):
        figures["G"] = signed(step.gradient[places])
        for name, values in step.memory.items():
            # What the optimizer remembers is shown as it is for the bias, even of a threshold.
            if name != "change" and values.ndim > 0:
                figures[name] = values[places]
    figures["momentum"] = signed(step.momentum_share[places])
    figures["change"] = signed(step.change[places])
    figures["new"] = signed(step.after[places])
    return names, figures


def traced_blocks(model: Model, step: TracedStep) -> list[WeightBlock]:
    """Return the blocks of weights into the layers that learn in a step, the last layer first."""
    if model.spec.competes:
        layers = [name for name, layer in model.spec.layers.items() if layer.kind.wins]
    elif model.spec.contrasts:
        layers = list(step.net)
    else:
        layers = list(step.deltas)
    return [block for layer in reversed(layers) for block in blocks_into(model, layer)]


def listed_weights(
    model: Model, blocks: list[WeightBlock]
) -> tuple[list[str], list[int], list[int]]:
    """Return three lists, with an item for each weight that exists in these blocks.

    They are its name, such as "i1->h1"; its place in the vector of all weights; and the sign by
    which it is shown, which is -1 for a threshold, since the net keeps that as minus a bias.
    """
    names = []
    places = []
    signs = []
    for block in blocks:
        senders, sign = senders_and_sign(model, block)
        receivers = model.unit_names[block.receiver]
        rows, columns = np.nonzero(block.of(model.exists))
        for row, column in zip(rows, columns, strict=True):
            names.append(f"{senders[column]}->{receivers[row]}")
        places += (block.span.start + rows * block.shape[1] + columns).tolist()
        signs += [sign] * len(rows)
    return names, places, signs


@np.errstate(all="ignore")  # the values of a diverging run may overflow
def products(
    model: Model,
    blocks: list[WeightBlock],
    of_receivers: dict[str, Floats],
    of_senders: dict[str, Floats],
) -> Floats:
    """Return a value of the receiver times one of the sender, for each weight that exists."""
    found = []
    for block in blocks:
        sent = of_senders[block.sender] if block.sender else np.ones(1)
        rows, columns = np.nonzero(block.of(model.exists))
        found += (of_receivers[block.receiver][rows] * sent[columns]).tolist()
    return np.array(found)
