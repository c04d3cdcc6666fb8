"""`plot outputs`: chosen units' activations for chosen patterns, by epoch."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError
from pdpsim.display.plots.charts import Chart, Curve, chart_figure, chart_text
from pdpsim.display.plots.error import phase_ends
from pdpsim.display.plots.kind import Kind
from pdpsim.engine import OUTPUT
from pdpsim.model.model import Model
from pdpsim.model.names import find_unit

MOST_CURVES = 8
MOST_SNAPSHOTS = 100  # of a run with more, only every so many are tested


def outputs_chart(
    run: Run, only: Sequence[str] = (), inputs: Any = None, unit: Any = None
) -> Chart:
    """Return a chart with a curve for each pattern and unit, from the run's snapshots.

    Where there would be many curves, it has those that move most and end highest.
    """
    model = run.model
    snapshots = run.snapshots
    if len(snapshots) < 3:
        raise PdpsimError(
            "this needs snapshots. Train with --snapshots 10, or add --train.", model.name
        )
    step = 1 + len(snapshots) // MOST_SNAPSHOTS
    epochs = [*snapshots[:-1:step], snapshots[-1]]
    units = chosen_units(model, unit)
    by_epoch = []
    for epoch in epochs:
        tested = with_last_patterns(run, epoch).test(inputs=inputs, only=only)
        acts = tested.in_file_units()
        by_epoch.append(np.column_stack([acts[layer][:, index] for layer, index in units]))
    # Each column is one unit's activation for one pattern, and a pattern's units are adjacent.
    all_curves = np.array(by_epoch).reshape(len(epochs), -1)

    curves = []
    for column in most_telling(all_curves):
        pattern, unit_number = divmod(column, len(units))
        layer, index = units[unit_number]
        name = f"{tested.patterns.name(pattern)}: {model.unit_names[layer][index]}"
        curves.append(Curve(name, np.array(epochs, dtype=float), all_curves[:, column]))
    title = "Outputs by epoch"
    if len(curves) < all_curves.shape[1]:
        title += f": {len(curves)} of {all_curves.shape[1]:,}"
    return Chart(title, "epoch", "activation", curves, phases=phase_ends([run]))


def chosen_units(model: Model, given: Any) -> list[tuple[str, int]]:
    """Return the (layer, index) of each unit that is named, or of every output if none is.

    `given` is a list of names, or one string with commas between them.
    """
    names = given.split(",") if isinstance(given, str) else given
    if names:
        return [find_unit(model, name.strip()) for name in names]
    return [(layer.name, index) for layer in model.spec.side(OUTPUT) for index in range(layer.size)]


def with_last_patterns(run: Run, epoch: int) -> Run:
    """Return the run as it was in an epoch, but with the patterns that it had at its end.

    That lets a curve follow one pattern through every phase.
    """
    snapshot = run.at(epoch)
    model = replace(snapshot.model, data=run.model.data).with_network_of(snapshot.model)
    return Run(model, snapshot.progress)


def most_telling(curves: Floats) -> list[int]:
    """Return, in order, the columns of (epoch, curve) that move most and end highest."""
    # Most outputs of a localist net only fall to 0, and those that come on tell more.
    interest = np.ptp(curves, axis=0) + curves[-1]
    return sorted(np.argsort(-interest, kind="stable")[:MOST_CURVES].tolist())


PLOT = Kind("chosen outputs by epoch, from snapshots", outputs_chart, chart_text, chart_figure)
