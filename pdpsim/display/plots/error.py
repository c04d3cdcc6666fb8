"""`plot error`: tss by epoch, of one run or several."""

from collections.abc import Sequence

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base.array_types import Ints
from pdpsim.base.errors import PdpsimError
from pdpsim.display.plots.charts import Chart, Curve, chart_figure, chart_text, thinned
from pdpsim.display.plots.kind import RUNS, Kind
from pdpsim.training.progress import Sizes


def error_chart(runs: Sequence[Run], log: bool = False) -> Chart:
    """Return a chart of each run's tss by epoch, for training and for any held-out patterns.

    Sums over sets of different sizes cannot be compared, so then each is divided by its size.
    If a run has diverged, the scale is logarithmic.
    """
    has_held_out = any(run.test_tss is not None for run in runs)
    training_sizes = {sizes.training for run in runs for sizes in set_sizes(run)}
    per_pattern = has_held_out or len(training_sizes) > 1
    curves = []
    for run in runs:
        curves += curves_of(run, per_pattern, is_one_of_several=len(runs) > 1)
    log |= any(run.status == "diverged" for run in runs)
    if log:
        curves = [without_zeros(curve) for curve in curves]
    measure = "tss per pattern" if per_pattern else "tss"
    drawn = [curve for curve in curves if len(curve.x)]
    return Chart("Error by epoch", "epoch", measure, drawn, log, phase_ends(runs))


def curves_of(run: Run, per_pattern: bool, is_one_of_several: bool) -> list[Curve]:
    """Return a run's curve of training, and then a dashed curve for each held-out set."""
    model = run.model
    training_counts, held_out_counts = counts_by_epoch(run) if per_pattern else (1, 1)
    training = thinned(model.name if is_one_of_several else "training", run.tss / training_counts)
    if not len(training.x):
        raise PdpsimError("it has no epochs of training to plot. Add --train.", model.name)
    curves = [training]
    prefix = f"{model.name}, " if is_one_of_several else ""
    if run.progress.set_names:
        rows_by_set = model.held_out.set_rows if model.held_out else {}
        for name, tss in run.test_tss.items():
            size = len(rows_by_set.get(name, ()))
            if size:
                curves.append(thinned(prefix + name, tss / size, dashed=True))
    elif run.test_tss is not None:
        curves.append(thinned(prefix + "held out", run.test_tss / held_out_counts, dashed=True))
    return curves


def without_zeros(curve: Curve) -> Curve:
    """Raise a curve's zeros to half its least positive value, so that a log scale can show them."""
    floor = min(curve.y[curve.y > 0], default=1e-9) / 2
    return curve._replace(y=np.maximum(curve.y, floor))


def phase_ends(runs: Sequence[Run]) -> list[tuple[str, float]]:
    """Return each phase's name and last epoch, or nothing if the runs differ in their phases."""
    first, *others = [
        [(phase.name, float(phase.until)) for phase in run.progress.phases] for run in runs
    ]
    return first if all(other == first for other in others) else []


def set_sizes(run: Run) -> list[Sizes]:
    """Return the sizes of the training and held-out sets, for each stretch of the run in turn."""
    model = run.model
    sizes = list(run.progress.earlier_sets)
    has_used_present_sets = run.epochs > run.progress.held_out_since
    if has_used_present_sets or not run.epochs:
        sizes.append(Sizes(run.epochs, len(model.patterns or ()), len(model.held_out or ())))
    return sizes


def counts_by_epoch(run: Run) -> tuple[Ints, Ints]:
    """Return the numbers of training and of held-out patterns in each epoch, each at least 1."""
    stretches = set_sizes(run)
    lengths = np.diff([0, *(sizes.until for sizes in stretches)])
    training = np.repeat([max(1, sizes.training) for sizes in stretches], lengths)
    held_out = np.repeat([max(1, sizes.held_out) for sizes in stretches], lengths)
    return training, held_out


PLOT = Kind("tss by epoch, of one run or several", error_chart, chart_text, chart_figure, RUNS)
