"""`plot sweep`: success and epochs by setting."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pdpsim.base.errors import listed
from pdpsim.base.files import PathLike
from pdpsim.display.page import QUIET, Column, Page, Paragraph, Table, text_column
from pdpsim.display.plots.kind import SWEEP, Kind
from pdpsim.display.plots.places import new_figure
from pdpsim.display.plots.style import add_legend, colour, label, marker
from pdpsim.display.sweep import short_key, whole
from pdpsim.spec.writing import setting_text
from pdpsim.sweeps.results import Sweep
from pdpsim.sweeps.runs_file import read_summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_TICKS, MOST_SETS = 12, 3


class Outcomes(NamedTuple):
    """A sweep's summary: its first setting along the axis, and a series for each of the rest."""

    x_label: str
    ticks: list[str]
    series: dict[str, dict[int, dict[str, Any]]]  # by title, then by tick
    epoch_limits: list[Any]


def outcomes_of(source: Sweep | PathLike) -> Outcomes:
    summary = source.summary if isinstance(source, Sweep) else read_summary(Path(source))
    keys = list(summary[0]["settings"])
    places = [setting_text(row["settings"][keys[0]]) if keys else "all runs" for row in summary]
    ticks = {place: index for index, place in enumerate(dict.fromkeys(places))}
    series: dict[str, dict[int, dict[str, Any]]] = {}
    for place, row in zip(places, summary, strict=True):
        title = ", ".join(
            f"{short_key(key)} {setting_text(row['settings'][key])}" for key in keys[1:]
        )
        series.setdefault(title, {})[ticks[place]] = row
    limits = list(dict.fromkeys(row["epoch_limit"] for row in summary))
    return Outcomes(short_key(keys[0]) if keys else "setting", list(ticks), series, limits)


def held_out_keys(content: Outcomes) -> dict[str, str]:
    """Of the summary, with their titles: tss on each named set, or else on all the held-out."""
    keys = next(iter(next(iter(content.series.values())).values()))
    named = {
        key: f"{key.partition('.')[2]} tss" for key in keys if key.startswith("median_test_tss.")
    }
    return named or ({"median_test_tss": "held-out tss"} if "median_test_tss" in keys else {})


def as_text(content: Outcomes, width: int) -> Page:
    page = Page()
    slowest = max(
        row["median_epochs"] or 0 for rows in content.series.values() for row in rows.values()
    )
    for title, by_tick in content.series.items():
        rows = list(by_tick.values())
        shares, epochs = (
            [row["solved"] / row["runs"] for row in rows],
            [row["median_epochs"] for row in rows],
        )
        columns = [
            text_column(content.x_label, (content.ticks[tick] for tick in by_tick)),
            Column("solved", [f"{share:.0%}" for share in shares]),
            text_column("", (("#" * round(20 * share)).ljust(20, ".") for share in shares)),
            Column("median epochs", [whole(median) for median in epochs]),
            text_column(
                "", ("#" * round(20 * (median or 0) / (slowest or 1)) for median in epochs)
            ),
        ]
        columns += [
            Column(name, ["-" if row[key] is None else f"{row[key]:.4g}" for row in rows], "median")
            for key, name in held_out_keys(content).items()
        ]
        page.append(Table(title, columns))
    return [
        *page,
        Paragraph(
            f"Epochs are of the solved runs; the limit was {listed(content.epoch_limits, 'or')}.",
            QUIET,
        ),
    ]


def as_figure(content: Outcomes) -> "Figure":
    held_out = dict(list(held_out_keys(content).items())[:MOST_SETS])
    figure = new_figure(9 + 3.5 * len(held_out), 4.4)
    success, speed, *tests = figure.subplots(1, 2 + len(held_out))
    for index, (name, by_tick) in enumerate(content.series.items()):
        rows = list(by_tick.values())
        x = np.array(list(by_tick)) + 0.25 * ((index + 0.5) / len(content.series) - 0.5)
        solved = 100 * np.array(
            [[row["solved"] / row["runs"], *row["solved_interval"]] for row in rows]
        )
        epochs = np.array(
            [[row["median_epochs"], *row["quartile_epochs"]] for row in rows], dtype=float
        )
        for axes, (key, title) in zip(tests, held_out.items(), strict=True):
            medians = np.array([row[key] for row in rows], dtype=float)
            axes.plot(x, medians, color=colour(index), marker=marker(index))
            axes.set(title=label(title), ylabel="median")
        for axes, (middle, low, high) in ((success, solved.T), (speed, epochs.T)):
            spread = abs(np.array([middle - low, high - middle]))
            axes.errorbar(
                x,
                middle,
                spread,
                color=colour(index),
                marker=marker(index),
                capsize=3,
                label=label(name, 60),
            )
    limit = listed(content.epoch_limits, "or", 3)
    success.set(
        title=f"Solved within {limit} epochs", ylabel="% of runs, with 95% interval", ylim=(-3, 103)
    )
    speed.set(title="Epochs, among the solved", ylabel="median and quartiles")
    speed.set_ylim(bottom=0)
    every = 1 + (len(content.ticks) - 1) // MOST_TICKS
    ticks = [label(tick) for tick in content.ticks[::every]]
    for axes in (success, speed, *tests):
        turn = (
            {"rotation": 45, "ha": "right"} if len(ticks) * (1 + max(map(len, ticks))) > 42 else {}
        )
        axes.set_xticks(range(0, len(content.ticks), every), ticks, **turn)
        axes.set(xlabel=label(content.x_label), xlim=(-0.5, len(content.ticks) - 0.5))
        axes.grid(alpha=0.25)
    add_legend(figure, success)
    return figure


PLOT = Kind(
    "success and epochs by setting; MODEL is a runs.csv", outcomes_of, as_text, as_figure, SWEEP
)
