"""`plot error`: tss by epoch, of one run or several."""

from collections.abc import Sequence

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base.errors import PdpsimError
from pdpsim.display.plots.charts import Chart, chart_figure, chart_text, thinned
from pdpsim.display.plots.kind import RUNS, Kind
from pdpsim.training.progress import Sizes


def error_chart(runs: Sequence[Run], log: bool = False) -> Chart:
    """Sums over sets of different sizes cannot be compared, so then each is divided by its size."""
    sizes = [set_sizes(run) for run in runs]
    is_mean = any(run.test_tss is not None for run in runs)
    is_mean |= len({size.training for each in sizes for size in each}) > 1
    curves = []
    for run, each in zip(runs, sizes, strict=True):
        spans = np.diff([0, *(size.until for size in each)])
        counts = np.repeat(np.maximum(1, each)[:, 1:], spans, axis=0).T if is_mean else (1, 1)
        label = run.model.name if len(runs) > 1 else "training"
        curves.append(thinned(label, run.tss / counts[0]))
        if not len(curves[-1].x):
            raise PdpsimError("it has no epochs of training to plot. Add --train.", run.model.name)
        held_out = run.model.held_out
        for name, values in run.test_tss.items() if run.progress.set_names else ():
            size = len(held_out.set_rows.get(name, ())) if held_out else 0
            title = f"{label}, {name}" if len(runs) > 1 else name
            curves += [thinned(title, values / size, True)] if size else []
        if run.test_tss is not None and not run.progress.set_names:
            curves.append(
                thinned(
                    f"{label}, held out" if len(runs) > 1 else "held out",
                    run.test_tss / counts[1],
                    True,
                )
            )
    log |= any(run.status == "diverged" for run in runs)
    if log:
        curves = [
            c._replace(y=np.maximum(c.y, min(c.y[c.y > 0], default=1e-9) / 2)) for c in curves
        ]
    measure = "tss per pattern" if is_mean else "tss"
    drawn = [curve for curve in curves if len(curve.x)]
    return Chart("Error by epoch", "epoch", measure, drawn, log, boundaries(runs))


def boundaries(runs: Sequence[Run]) -> list[tuple[str, float]]:
    """Of the phases, if all the runs have the same ones."""
    first, *others = ([(p.name, float(p.until)) for p in run.progress.phases] for run in runs)
    return first if all(other == first for other in others) else []


def set_sizes(run: Run) -> list[Sizes]:
    now = Sizes(run.epochs, len(run.model.patterns or ()), len(run.model.held_out or ()))
    is_used = run.epochs > run.progress.held_out_since or not run.epochs
    return [*run.progress.earlier_sets, *[now] * is_used]


PLOT = Kind("tss by epoch, of one run or several", error_chart, chart_text, chart_figure, RUNS)
