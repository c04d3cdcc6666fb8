"""`plot outputs`: chosen units' activations for chosen patterns, by epoch."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base.errors import PdpsimError
from pdpsim.display.plots.charts import Chart, Curve, chart_figure, chart_text
from pdpsim.display.plots.error import boundaries
from pdpsim.display.plots.kind import Kind
from pdpsim.engine import OUTPUT
from pdpsim.model.names import find_unit

MOST_CURVES, MOST_POINTS = 8, 100


def outputs_chart(
    run: Run, only: Sequence[str] = (), inputs: Any = None, unit: Any = None
) -> Chart:
    """Where there would be many curves, it has those that move most and end highest."""
    model, epochs = run.model, run.snapshots
    if len(epochs) < 3:
        raise PdpsimError(
            "this needs snapshots. Train with --snapshots 10, or add --train.", model.name
        )
    epochs = [*epochs[: -1 : 1 + len(epochs) // MOST_POINTS], epochs[-1]]
    names = unit.split(",") if isinstance(unit, str) else unit or ()
    units = [find_unit(model, name.strip()) for name in names]
    units = units or [(u.name, k) for u in model.spec.side(OUTPUT) for k in range(u.size)]
    rows = []
    for epoch in epochs:
        snapshot = run.at(epoch)
        # A curve follows one pattern through every phase, so all are given the last patterns.
        on_last_patterns = replace(snapshot.model, data=model.data).with_network_of(snapshot.model)
        tested = Run(on_last_patterns, snapshot.progress).test(inputs=inputs, only=only)
        values = tested.in_file_units()
        rows.append(np.column_stack([values[layer][:, k] for layer, k in units]))
    courses = np.array(rows).reshape(len(epochs), -1)
    # Most outputs of a localist net only fall to 0, and those that come on tell more.
    interest = np.ptp(courses, axis=0) + courses[-1]
    chosen = np.sort(np.argsort(-interest, kind="stable")[:MOST_CURVES]).tolist()
    curves = []
    for row, column in (divmod(k, len(units)) for k in chosen):
        layer, k = units[column]
        title = f"{tested.patterns.name(row)}: {model.unit_names[layer][k]}"
        curves.append(
            Curve(title, np.array(epochs, dtype=float), courses[:, row * len(units) + column])
        )
    some = f": {len(curves)} of {courses.shape[1]:,}" if len(curves) < courses.shape[1] else ""
    title = f"Outputs by epoch{some}"
    return Chart(title, "epoch", "activation", curves, phases=boundaries([run]))


PLOT = Kind("chosen outputs by epoch, from snapshots", outputs_chart, chart_text, chart_figure)
