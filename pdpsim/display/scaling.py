"""Showing how a file's values become the net's, wherever weights or arithmetic are shown."""

from pdpsim.display.page import QUIET, Column, Page, Paragraph, Table, text_column
from pdpsim.engine import INPUT, OUTPUT
from pdpsim.model.model import Model

MOST_SHOWN_UNITS = 16


def scaling_sentence(model: Model) -> str:
    """Empty if nothing is scaled."""
    scales = {"inputs": model.scaling.inputs, "targets": model.scaling.targets}
    sides = " and ".join(side for side, scale in scales.items() if scale.is_used)
    return f"The net has its {sides} scaled, as (value - centre) / spread." if sides else ""


def scaling_page(model: Model, most: float = MOST_SHOWN_UNITS) -> Page:
    rows = [
        (unit, centre, spread)
        for role, scale in ((INPUT, model.scaling.inputs), (OUTPUT, model.scaling.targets))
        for unit, centre, spread in zip(model.units_having(role), *scale, strict=False)
        if (centre, spread) != (0, 1)
    ]
    sentence = scaling_sentence(model)
    if not rows:
        return []
    if len(rows) > most:
        return [Paragraph(f"{sentence} `pdpsim weights --all` lists them.", QUIET)]
    units, centres, spreads = zip(*rows, strict=True)
    columns = [
        text_column("unit", units),
        Column("centre", [f"{value:.6g}" for value in centres]),
        Column("spread", [f"{value:.6g}" for value in spreads]),
    ]
    return [Table(sentence.removesuffix("."), columns)]
