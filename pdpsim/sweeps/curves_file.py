"""Reading a sweep's file of curves, which may have been through a spreadsheet since.

Its columns are the varied settings, then `phase` if there are phases, then `epoch`, then such
columns as `mean_tss` and `patterns_in_tss`.
"""

from pathlib import Path

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.base.notation import read_number
from pdpsim.sweeps.runs_file import headed_rows
from pdpsim.sweeps.sweep import Curves


def read_curves(path: Path) -> list[Curves]:
    """Return the curves of each combination of settings in a file from `sweep --curves`."""
    headings, numbered_rows = headed_rows(path, {"epoch", "mean_tss"}, "--curves")
    names = [heading.lower() for heading in headings]
    epoch_column = names.index("epoch")
    has_phases = "phase" in names[:epoch_column]
    setting_count = epoch_column - 1 if has_phases else epoch_column

    rows_by_settings: dict[tuple[str, ...], list[list[str]]] = {}
    for line_number, cells in numbered_rows:
        if len(cells) <= epoch_column + 1 or read_number(cells[epoch_column]) is None:
            raise PdpsimError("this row is damaged. Mend or delete it.", f"{path}:{line_number}")
        padded = cells + [""] * len(names)
        rows_by_settings.setdefault(tuple(cells[:setting_count]), []).append(padded[: len(names)])

    all_curves = []
    for setting_texts, rows in rows_by_settings.items():
        settings = dict(zip(names[:setting_count], setting_texts, strict=True))
        phases = [row[epoch_column - 1] if has_phases else "" for row in rows]
        numbers = [[read_number(cell) for cell in row[epoch_column:]] for row in rows]
        epochs, *columns = np.array(numbers, dtype=float).T
        by_heading = dict(zip(headings[epoch_column + 1 :], columns, strict=True))
        series = columns_by_series(by_heading, "mean_")
        sizes = columns_by_series(by_heading, "patterns_in_")
        all_curves.append(Curves(settings, epochs.astype(int), phases, series, sizes))
    return all_curves


def columns_by_series(by_heading: dict[str, Floats], prefix: str) -> dict[str, Floats]:
    """Return the columns whose headings have this prefix, by the name of the series after it."""
    return {
        lower_cased(heading[len(prefix) :]): column
        for heading, column in by_heading.items()
        if heading.lower().startswith(prefix)
    }


def lower_cased(series: str) -> str:
    """Lower-case the name of a series, except the test set's name after the dot."""
    field, dot, set_name = series.partition(".")
    return field.lower() + dot + set_name
