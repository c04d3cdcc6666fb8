"""`plot gcor`: the correlation of each epoch's gradient with the one before."""

from pdpsim.api.run import Run
from pdpsim.base.errors import PdpsimError
from pdpsim.display.plots.charts import Chart, chart_figure, chart_text, thinned
from pdpsim.display.plots.error import phase_ends
from pdpsim.display.plots.kind import Kind


def gcor_chart(run: Run) -> Chart:
    if run.gcor is None:
        raise PdpsimError("this run did not keep gcor. Train it with --gcor.", run.model.name)
    title = "Correlation of successive gradients"
    return Chart(title, "epoch", "gcor", [thinned("gcor", run.gcor)], phases=phase_ends([run]))


PLOT = Kind(
    "the correlation of successive gradients, by epoch", gcor_chart, chart_text, chart_figure
)
