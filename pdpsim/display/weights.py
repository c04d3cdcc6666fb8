"""Weight tables: a row per receiver and a column per sender, as in the spec."""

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
ABSENT = "."


def as_shown(model: Model, block: WeightBlock) -> tuple[list[str], int]:
    """A block's column names, and the sign by which its values are shown."""
    if block.sender:
        return model.unit_names[block.sender], 1
    return (
        (["bias"], 1)
        if model.spec.layers[block.receiver].threshold is None
        else (["threshold"], -1)
    )


def blocks_into(model: Model, layer: str) -> list[WeightBlock]:
    return sorted(model.network.into(layer), key=lambda block: block.sender is None)


def weight_table(model: Model, vector: Floats, layer: str) -> Table:
    blocks, network = blocks_into(model, layer), model.network
    digits = needed_digits(np.concatenate([vector[block.span] for block in blocks]), 3)
    columns = [text_column("to", model.unit_names[layer])]
    for block in blocks:
        names, sign = as_shown(model, block)
        frozen = not network.wiring.free[block.span].any()
        group = " ".join(
            filter(None, [block.sender and f"from {block.sender}", "(frozen)" * frozen])
        )
        for name, values, exists in zip(
            names, block.of(vector).T, block.of(network.exists).T, strict=True
        ):
            cells = fixed_point(sign * values, digits)
            cells = cells if exists.all() else np.where(exists, cells, ABSENT).tolist()
            columns.append(Column(name, cells, group, "signed"))
    return Table(f"Weights into {layer}", columns)


def weights_page(model: Model, vector: Floats, most: float = MOST_SHOWN_WEIGHTS) -> Page:
    if len(vector) <= most:
        layers = model.spec.having(HIDDEN, OUTPUT)
        tables: Page = [weight_table(model, vector, layer.name) for layer in layers]
        return tables + scaling_page(model, max(MOST_SHOWN_UNITS, most / 25))
    blocks = [block for block in model.network.blocks if model.network.exists[block.span].any()]
    values = [vector[block.span][model.network.exists[block.span]] for block in blocks]
    with np.errstate(all="ignore"):
        figures: dict[str, Any] = {"mean": np.mean, "sd": np.std, "min": np.min, "max": np.max}
        columns = [
            Column(name, fixed_point([f(each) for each in values], 3))
            for name, f in figures.items()
        ]
    counts = Column("weights", [f"{len(each):,}" for each in values])
    return [
        Table(
            "Weights, in summary",
            [text_column("connection", (b.name for b in blocks)), counts, *columns],
        ),
        Paragraph("`pdpsim weights` lists them all, with --all or --format csv.", QUIET),
        *scaling_page(model, 0),
    ]


def weight_rows(model: Model, vector: Floats) -> Iterator[tuple[Any, ...]]:
    yield "connection", "sender", "receiver", "weight"
    for block in model.network.blocks:
        senders = model.unit_names[block.sender] if block.sender else ["bias"]
        rows = zip(block.of(vector + 0.0).tolist(), block.of(model.network.exists), strict=True)
        for receiver, (values, exists) in zip(model.unit_names[block.receiver], rows, strict=True):
            yield from (
                (block.name, senders[k], receiver, values[k]) for k in np.flatnonzero(exists)
            )
