"""Reading a sweep's file of curves, which may have been through a spreadsheet since."""

from pathlib import Path

import numpy as np

from pdpsim.base.errors import PdpsimError
from pdpsim.base.notation import read_number
from pdpsim.sweeps.runs_file import headed_rows
from pdpsim.sweeps.sweep import Curves


def read_curves(path: Path) -> list[Curves]:
    headings, rows = headed_rows(path, {"epoch", "mean_tss"}, "--curves")
    names = [heading.lower() for heading in headings]
    epoch = names.index("epoch")
    keys = epoch - ("phase" in names[:epoch])
    cells_of: dict[tuple[str, ...], list[list[str]]] = {}
    for number, cells in rows:
        if len(cells) <= epoch + 1 or read_number(cells[epoch]) is None:
            raise PdpsimError("this row is damaged. Mend or delete it.", f"{path}:{number}")
        cells_of.setdefault(tuple(cells[:keys]), []).append(
            (cells + [""] * len(names))[: len(names)]
        )
    found = []
    for settings, own in cells_of.items():
        epochs, *columns = np.array([list(map(read_number, r[epoch:])) for r in own], dtype=float).T
        headed = dict(zip(headings[epoch + 1 :], columns, strict=True))
        series, sizes = (
            {lowered(h[len(stem) :]): v for h, v in headed.items() if h.lower().startswith(stem)}
            for stem in ("mean_", "patterns_in_")
        )
        phases, said = (
            ["".join(row[keys:epoch]) for row in own],
            dict(zip(names, settings, strict=False)),
        )
        found.append(Curves(said, epochs.astype(int), phases, series, sizes))
    return found


def lowered(series: str) -> str:
    """But for the name of a set, which is the user's."""
    field, dot, name = series.partition(".")
    return field.lower() + dot + name
