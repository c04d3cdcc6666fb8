"""Showing how a file's values become the net's, wherever weights or arithmetic are shown."""

from pdpsim.display.page import QUIET, Column, Page, Paragraph, Table, text_column
from pdpsim.engine import INPUT, OUTPUT
from pdpsim.model.model import Model

MOST_SHOWN_UNITS = 16


def scaling_sentence(model: Model) -> str:
    """Say whether the inputs, the targets or both are scaled; empty if nothing is."""
    scales = {"inputs": model.scaling.inputs, "targets": model.scaling.targets}
    sides = " and ".join(side for side, scale in scales.items() if scale.is_used)
    return f"The net has its {sides} scaled, as (value - centre) / spread." if sides else ""


def scaling_page(model: Model, most: float = MOST_SHOWN_UNITS) -> Page:
    """Return a table of each scaled unit's centre and spread, or a notice if more than `most` are.

    The page is empty if nothing is scaled.
    """
    rows = scaled_units(model)
    if not rows:
        return []
    sentence = scaling_sentence(model)
    if len(rows) > most:
        return [Paragraph(f"{sentence} `pdpsim weights --all` lists them.", QUIET)]
    units, centres, spreads = zip(*rows, strict=True)
    columns = [
        text_column("unit", units),
        Column("centre", [f"{value:.6g}" for value in centres]),
        Column("spread", [f"{value:.6g}" for value in spreads]),
    ]
    return [Table(sentence.removesuffix("."), columns)]


def scaled_units(model: Model) -> list[tuple[str, float, float]]:
    """Return (name, centre, spread) for each input and output unit whose values scaling changes."""
    rows = []
    for role, scale in ((INPUT, model.scaling.inputs), (OUTPUT, model.scaling.targets)):
        centres, spreads = scale
        for unit, centre, spread in zip(model.units_having(role), centres, spreads, strict=False):
            if centre != 0 or spread != 1:
                rows.append((unit, centre, spread))
    return rows
