"""Figures of curves: error by epoch, activation functions, error surfaces and sweeps."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from pdpsim.analysis.surfaces import Surface
from pdpsim.display.figures.style import add_legend, colour, label, marker, new_figure
from pdpsim.display.subjects import Chart, Curve, Outcomes
from pdpsim.errors import listed

MOST_TICKS = 12


def draw_chart(axes: Any, subject: Chart) -> None:
    for index, curve in enumerate(subject.curves):
        dots = "o" if len(curve.x) <= 30 else ""
        style = f"{dots}--" if curve.dashed else f"{dots}-"
        axes.plot(
            curve.x, curve.y, style, color=colour(index), markersize=4, label=label(curve.label, 40)
        )
    axes.set(title=subject.title, xlabel=label(subject.x_label), ylabel=subject.y_label)
    if subject.log:
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        low, high = axes.get_ylim()
        plain = FuncFormatter(lambda value, _: f"{value:g}")
        axes.yaxis.set_minor_formatter(plain if high < 12 * low else NullFormatter())
    axes.grid(alpha=0.25)


def chart(subject: Chart) -> Figure:
    figure = new_figure(6.4, 4.2)
    axes = figure.subplots()
    draw_chart(axes, subject)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    if not subject.log:
        axes.set_ylim(bottom=0)
    if len(subject.curves) > 1:
        add_legend(figure, axes)
    return figure


def charts(subjects: list[Chart]) -> Figure:
    columns = min(3, len(subjects))
    rows = -(-len(subjects) // columns)
    figure = new_figure(max(4.5, 3.1 * columns), 2.6 * rows + 0.6)
    for place, subject in enumerate(subjects, 1):
        axes = figure.add_subplot(rows, columns, place)
        draw_chart(axes, subject)
    add_legend(figure, axes)
    return figure


def surface(subject: Surface) -> Figure:
    figure = new_figure(6.4, 5.2 if len(subject.names) == 2 else 4.2)
    axes, tss = figure.subplots(), np.ma.masked_invalid(subject.tss)
    x, y = subject.path[:, 0], subject.path[:, -1]
    if len(subject.names) == 1:
        draw_chart(axes, Chart("", subject.names[0], "tss", [Curve("tss", subject.axes[0], tss)]))
        y = np.interp(x, subject.axes[0], subject.tss)
    else:
        filled = axes.contourf(*subject.axes, tss.T, levels=24, cmap="viridis")
        axes.contour(
            *subject.axes, tss.T, levels=filled.levels, colors="white", linewidths=0.3, alpha=0.5
        )
        figure.colorbar(filled, label="tss")
        axes.set(
            xlabel=label(subject.names[0]),
            ylabel=label(subject.names[1]),
            ylim=subject.axes[1][[0, -1]],
        )
    title = "Error surface" + ("" if subject.whole else ", with the other weights held as they are")
    axes.set(xlim=subject.axes[0][[0, -1]], title=title)
    if subject.was_trained:
        style = ".-" if len(x) > 2 else ":"
        axes.plot(x, y, style, color=colour(1), linewidth=1, markersize=4, label="training")
        axes.plot(x[0], y[0], "o", color="white", markeredgecolor="black", label="start")
    axes.plot(
        x[-1], y[-1], "*", color=colour(4), markeredgecolor="black", markersize=13, label="now"
    )
    add_legend(figure, axes)
    return figure


def sweep(subject: Outcomes) -> Figure:
    figure = new_figure(9, 4.4)
    success, speed = figure.subplots(1, 2)
    for index, (name, by_tick) in enumerate(subject.series.items()):
        rows = list(by_tick.values())
        x = np.array(list(by_tick)) + 0.25 * ((index + 0.5) / len(subject.series) - 0.5)
        solved = 100 * np.array(
            [[row["solved"] / row["runs"], *row["solved_interval"]] for row in rows]
        )
        epochs = np.array(
            [[row["median_epochs"], *row["quartile_epochs"]] for row in rows], dtype=float
        )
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
    limit = listed(subject.epoch_limits, "or", 3)
    success.set(
        title=f"Solved within {limit} epochs", ylabel="% of runs, with 95% interval", ylim=(-3, 103)
    )
    speed.set(title="Epochs, among the solved", ylabel="median and quartiles")
    speed.set_ylim(bottom=0)
    every = 1 + (len(subject.ticks) - 1) // MOST_TICKS
    ticks = [label(tick) for tick in subject.ticks[::every]]
    for axes in (success, speed):
        turn = (
            {"rotation": 45, "ha": "right"} if len(ticks) * (1 + max(map(len, ticks))) > 42 else {}
        )
        axes.set_xticks(range(0, len(subject.ticks), every), ticks, **turn)
        axes.set(xlabel=label(subject.x_label), xlim=(-0.5, len(subject.ticks) - 0.5))
        axes.grid(alpha=0.25)
    add_legend(figure, success)
    return figure
