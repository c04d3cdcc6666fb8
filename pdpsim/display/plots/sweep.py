"""`plot sweep`: success and epochs by setting."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pdpsim.base.array_types import Floats
from pdpsim.base.errors import listed
from pdpsim.base.files import PathLike
from pdpsim.display.page import QUIET, Column, Page, Paragraph, Table, text_column
from pdpsim.display.plots.figures import new_figure
from pdpsim.display.plots.kind import SWEEP, Kind
from pdpsim.display.plots.style import add_legend, colour, label, marker, name_values
from pdpsim.display.sweep import POOLED_FIGURES, whole_number_text
from pdpsim.spec.overrides import short_key
from pdpsim.spec.to_yaml import setting_text
from pdpsim.sweeps.runs_file import read_summary
from pdpsim.sweeps.sweep import Sweep

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_HELD_OUT_PANELS = 3
MOST_UPRIGHT_CHARACTERS = 42  # ticks that are longer in all are slanted, so as not to overlap
BAR_LENGTH = 20  # in characters

Row = dict[str, Any]  # the summary of the runs of one combination of settings
Series = dict[int, Row]  # by the index of a tick


class Outcomes(NamedTuple):
    """A sweep's summary, arranged for drawing.

    The first setting goes along the x axis. Each combination of the others is a series.
    """

    x_label: str
    ticks: list[str]  # the values of the first setting
    series: dict[str, Series]  # by title
    epoch_limits: list[Any]  # each different limit that the runs had

    @property
    def rows(self) -> list[Row]:
        return [row for series in self.series.values() for row in series.values()]

    @property
    def has_folds(self) -> bool:
        return bool(POOLED_FIGURES.keys() & self.rows[0].keys())

    @property
    def held_out_statistic(self) -> str:
        """What the held-out figure of a row is: a median of runs, or a score over all folds."""
        return "all folds" if self.has_folds else "median"


def outcomes_of(source: Sweep | PathLike) -> Outcomes:
    """Arrange the summary of a sweep, or of its runs.csv, into ticks and series."""
    summary = source.summary if isinstance(source, Sweep) else read_summary(Path(source))
    keys = list(summary[0]["settings"])
    tick_indices: dict[str, int] = {}
    series: dict[str, Series] = {}
    for row in summary:
        settings = row["settings"]
        tick = setting_text(settings[keys[0]]) if keys else "all runs"
        index = tick_indices.setdefault(tick, len(tick_indices))
        title = ", ".join(f"{short_key(key)} {setting_text(settings[key])}" for key in keys[1:])
        series.setdefault(title, {})[index] = row
    x_label = short_key(keys[0]) if keys else "setting"
    epoch_limits = list(dict.fromkeys(row["epoch_limit"] for row in summary))
    return Outcomes(x_label, list(tick_indices), series, epoch_limits)


def held_out_titles(outcomes: Outcomes) -> dict[str, str]:
    """Return a title for each key of the summary that has the median tss of a held-out set.

    If the sets have names, there is a key for each. Otherwise there is at most one, for them all.
    A sweep with folds has the scores of all its folds together instead.
    """
    keys = outcomes.rows[0].keys()
    titles = {}
    if outcomes.has_folds:
        for key, (name, _) in POOLED_FIGURES.items():
            if any(row.get(key) is not None for row in outcomes.rows):
                titles[key] = "held-out % correct" if name == "correct" else f"held-out {name}"
        return titles
    for key in keys:
        if key.startswith("median_test_tss."):
            titles[key] = key.removeprefix("median_test_tss.") + " tss"
    if not titles and "median_test_tss" in keys:
        titles["median_test_tss"] = "held-out tss"
    return titles


def as_text(outcomes: Outcomes, width: int) -> Page:
    """Draw a table for each series, with bars for the share solved and for the median epochs."""
    most_epochs = max(row["median_epochs"] or 0 for row in outcomes.rows)
    page: Page = []
    for title, series in outcomes.series.items():
        page.append(Table(title, series_columns(outcomes, series, most_epochs)))
    limit = listed(outcomes.epoch_limits, "or")
    return [*page, Paragraph(f"Epochs are of the solved runs; the limit was {limit}.", QUIET)]


def series_columns(outcomes: Outcomes, series: Series, most_epochs: float) -> list[Column]:
    """Return the columns of one series' table, in which `most_epochs` gets a whole bar."""
    rows = list(series.values())
    shares = [row["solved"] / row["runs"] for row in rows]
    epochs = [row["median_epochs"] for row in rows]  # None where no run was solved
    columns = [
        text_column(outcomes.x_label, (outcomes.ticks[index] for index in series)),
        Column("solved", [f"{share:.0%}" for share in shares]),
        text_column("", (bar(share, 1).ljust(BAR_LENGTH, ".") for share in shares)),
        Column("median epochs", [whole_number_text(median) for median in epochs]),
        text_column("", (bar(median or 0, most_epochs or 1) for median in epochs)),
    ]
    for key, title in held_out_titles(outcomes).items():
        cells = ["-" if row[key] is None else f"{row[key]:.4g}" for row in rows]
        columns.append(Column(title, cells, outcomes.held_out_statistic))
    return columns


def bar(value: float, most: float) -> str:
    return "#" * round(BAR_LENGTH * value / most)


def as_figure(outcomes: Outcomes) -> "Figure":
    """Draw panels of the share solved, of the epochs taken, and of each held-out set's tss."""
    held_out = list(held_out_titles(outcomes).items())[:MOST_HELD_OUT_PANELS]
    figure = new_figure(9 + 3.5 * len(held_out), 4.4)
    panels = figure.subplots(1, 2 + len(held_out))
    success_axes, epochs_axes, *held_out_panels = panels
    for index, (name, series) in enumerate(outcomes.series.items()):
        rows = list(series.values())
        # Each series is shifted a little from the ticks, so that error bars do not overlap.
        x = np.array(list(series)) + 0.25 * ((index + 0.5) / len(outcomes.series) - 0.5)
        style = {"color": colour(index), "marker": marker(index)}
        for axes, (key, title) in zip(held_out_panels, held_out, strict=True):
            axes.plot(x, np.array([row[key] for row in rows], dtype=float), **style)
            axes.set(title=label(title), ylabel=outcomes.held_out_statistic)
        shares = [[row["solved"] / row["runs"], *row["solved_interval"]] for row in rows]
        epochs = [[row["median_epochs"], *row["quartile_epochs"]] for row in rows]
        draw_ranges(success_axes, x, 100 * np.array(shares), name, style)
        draw_ranges(epochs_axes, x, np.array(epochs, dtype=float), name, style)
    limit = listed(outcomes.epoch_limits, "or", 3)
    success_axes.set(
        title=f"Solved within {limit} epochs", ylabel="% of runs, with 95% interval", ylim=(-3, 103)
    )
    epochs_axes.set(title="Epochs, among the solved", ylabel="median and quartiles")
    epochs_axes.set_ylim(bottom=0)
    for axes in panels:
        name_values(axes, outcomes.x_label, outcomes.ticks, MOST_UPRIGHT_CHARACTERS)
        axes.grid(alpha=0.25)
    add_legend(figure, success_axes)
    return figure


def draw_ranges(axes: Any, x: Floats, ranges: Floats, name: str, style: dict[str, str]) -> None:
    """Draw a line with error bars. Each row of `ranges` is a point's middle, low and high value."""
    middle, low, high = ranges.T
    spread = abs(np.array([middle - low, high - middle]))
    axes.errorbar(x, middle, spread, capsize=3, label=label(name, 60), **style)


PLOT = Kind(
    "success and epochs by setting; MODEL is a runs.csv", outcomes_of, as_text, as_figure, SWEEP
)
