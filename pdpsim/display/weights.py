"""Tables of weights, with a row per receiver and a column per sender, as in the spec."""

from collections.abc import Iterator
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
from pdpsim.display.scaling import MOST_SHOWN_UNITS, scaling_page
from pdpsim.engine import HIDDEN, OUTPUT
from pdpsim.model.model import Model
from pdpsim.model.network import WeightBlock

MOST_SHOWN_WEIGHTS = 1000
WEIGHTS_PER_SCALED_UNIT = 25  # a page that may list more weights may list more scalings too
ABSENT = "."  # the cell of two units that are not linked


def senders_and_sign(model: Model, block: WeightBlock) -> tuple[list[str], int]:
    """Return a block's column names, and the sign by which to multiply its values to show them.

    The sign is -1 for a layer that has thresholds, since the net keeps those as minus a bias.
    """
    if block.sender:
        return model.unit_names[block.sender], 1
    if model.spec.layers[block.receiver].threshold is None:
        return ["bias"], 1
    return ["threshold"], -1


def blocks_into(model: Model, layer: str) -> list[WeightBlock]:
    """Return the blocks of weights that a layer receives, with its biases last."""
    return sorted(model.network.into(layer), key=lambda block: block.sender is None)


def weights_page(model: Model, vector: Floats, most: float = MOST_SHOWN_WEIGHTS) -> Page:
    """Return a table of the weights into each layer; or a summary, if there are more than `most`.

    `vector` has all the net's weights and biases.
    """
    if len(vector) > most:
        return [
            summary_table(model, vector),
            Paragraph("To see every weight, use `pdpsim weights` with --all.", QUIET),
            *scaling_page(model, most=0),
        ]
    layers = model.spec.having(HIDDEN, OUTPUT)
    tables: Page = [weight_table(model, vector, layer.name) for layer in layers]
    return tables + scaling_page(model, most=max(MOST_SHOWN_UNITS, most / WEIGHTS_PER_SCALED_UNIT))


def weight_table(model: Model, vector: Floats, layer: str) -> Table:
    """Return a table of all the weights into one layer, with its biases last."""
    blocks = blocks_into(model, layer)
    digits = needed_digits(np.concatenate([vector[block.span] for block in blocks]), most=3)
    columns = [text_column("to", model.unit_names[layer])]
    for block in blocks:
        senders, sign = senders_and_sign(model, block)
        group = block_heading(model, block)
        weights_by_sender = block.of(vector).T
        exists_by_sender = block.of(model.exists).T
        for sender, weights, exists in zip(
            senders, weights_by_sender, exists_by_sender, strict=True
        ):
            cells = fixed_point(sign * weights, digits)
            if not exists.all():
                cells = np.where(exists, cells, ABSENT).tolist()
            columns.append(Column(sender, cells, group, "signed"))
    return Table(f"Weights into {layer}", columns)


def block_heading(model: Model, block: WeightBlock) -> str:
    """Return the heading above a block's columns, such as "from input (frozen)"."""
    words = []
    if block.sender:
        words.append(f"from {block.sender}")
    if not model.network.wiring.free[block.span].any():
        words.append("(frozen)")
    return " ".join(words)


def summary_table(model: Model, vector: Floats) -> Table:
    """Return a table with the count, mean, sd and extremes of each connection's weights."""
    exists = model.exists
    blocks = [block for block in model.network.blocks if exists[block.span].any()]
    weights_by_block = [vector[block.span][exists[block.span]] for block in blocks]
    columns = [
        text_column("connection", (block.name for block in blocks)),
        Column("weights", [f"{len(weights):,}" for weights in weights_by_block]),
    ]
    statistics: dict[str, Any] = {"mean": np.mean, "sd": np.std, "min": np.min, "max": np.max}
    with np.errstate(all="ignore"):  # the weights of a diverged run may overflow
        for name, statistic in statistics.items():
            values = [statistic(weights) for weights in weights_by_block]
            columns.append(Column(name, fixed_point(values, 3)))
    return Table("Weights, in summary", columns)


def weight_rows(model: Model, vector: Floats) -> Iterator[tuple[Any, ...]]:
    """Yield the CSV of `weights`: a row for each weight and bias that exists."""
    yield "connection", "sender", "receiver", "weight"
    vector = vector + 0.0  # this turns -0.0 into 0.0
    for block in model.network.blocks:
        senders = model.unit_names[block.sender] if block.sender else ["bias"]
        receivers = model.unit_names[block.receiver]
        for receiver, weights, exists in zip(
            receivers, block.of(vector).tolist(), block.of(model.exists), strict=True
        ):
            for k in np.flatnonzero(exists):
                yield block.name, senders[k], receiver, weights[k]
