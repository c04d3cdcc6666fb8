"""`plot items`: an interaction plot, of a measure's means in each condition."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from pdpsim.base import limits
from pdpsim.display.page import QUIET, Column, Page, Paragraph, Table, fixed_point, text_column
from pdpsim.display.plots.figures import new_figure
from pdpsim.display.plots.kind import ITEMS, Kind
from pdpsim.display.plots.style import COLOURS, add_legend, colour, label, marker, name_values
from pdpsim.spec.overrides import short_key
from pdpsim.sweeps.item_means import Factor, ItemMeans, item_means

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_PANELS = 36
MOST_PANELS_ACROSS = 6
BAR_LENGTH = 24  # in characters
MEASURE_NAMES = {"correct": "% correct", "rt": "reaction time (cycles)"}


def means_of(source: Any, by: str | Sequence[str] = (), measure: str = "correct") -> ItemMeans:
    """Return the means to be drawn. Those of `correct` are percentages."""
    found = item_means(source, by, measure)
    if found.measure.lower() == "correct":
        return found._replace(means=100 * found.means, margins=100 * found.margins)
    return found


def levels_of(factors: list[Factor]) -> Iterator[tuple[tuple[int, ...], list[str]]]:
    """Yield each combination of these factors' labels, as their places and as the labels."""
    for places in product(*(range(len(factor.labels)) for factor in factors)):
        yield places, [factor.labels[k] for factor, k in zip(factors, places, strict=True)]


def title_of(factors: list[Factor], labels: list[str]) -> str:
    """Return a title such as "mild, lrate 0.5", from a label of each factor.

    The factor's heading is left out before a test's name, and before a word that stands alone.
    """
    phrases = []
    for factor, text in zip(factors, labels, strict=True):
        is_clear = factor.heading == "test" or (len(factors) == 1 and text[0].isalpha())
        phrases.append(text if is_clear else f"{short_key(factor.heading)} {text}")
    return ", ".join(phrases)


def what_is_drawn(content: ItemMeans) -> str:
    if content.seed_count == 1:
        return "Means of one seed"
    return f"Means of {content.seed_count:,} seeds, with 95% intervals"


def measure_name(content: ItemMeans) -> str:
    return MEASURE_NAMES.get(content.measure.lower(), content.measure)


def as_text(content: ItemMeans, width: int) -> Page:
    """Draw a table with a row and a bar for each group."""
    factors = content.apart + content.by
    rows = []
    for places, labels in levels_of(factors):
        index = places[len(content.apart) :] + places[: len(content.apart)]
        if not np.isnan(content.means[index]):
            rows.append((labels, content.means[index], content.margins[index]))
    names, means, margins = zip(*rows, strict=True)
    columns = [
        text_column(short_key(factor.heading), (labels[k] for labels in names))
        for k, factor in enumerate(factors)
    ]
    greatest = max(map(abs, means)) or 1
    digits = max(1, 3 - math.floor(math.log10(greatest)))
    if content.measure.lower() in MEASURE_NAMES:
        digits = 1
    columns.append(Column("mean", fixed_point(means, digits)))
    if content.seed_count > 1:
        columns.append(Column("+-", fixed_point(margins, digits, missing="")))
    columns.append(text_column("", ("#" * round(BAR_LENGTH * mean / greatest) for mean in means)))
    title = measure_name(content)
    return [Table(title, columns, len(factors)), Paragraph(f"{what_is_drawn(content)}.", QUIET)]


def as_figure(content: ItemMeans) -> "Figure":
    """Draw the first factor along the x axis, and a line for each value of the others.

    Each test and each setting that was varied has a panel of its own.
    """
    panels = list(levels_of(content.apart))
    remedy = "Name the tests or a varied key in --by, or plot a part of the file."
    limits.check(len(panels), MOST_PANELS, "panels", remedy=remedy)
    line_count = math.prod(len(factor.labels) for factor in content.by[1:])
    limits.check(
        line_count, len(COLOURS), "lines", "--by", "Put the column with most values first."
    )
    across = min(MOST_PANELS_ACROSS, len(content.apart[-1].labels) if content.apart else 1)
    down = math.ceil(len(panels) / across)
    figure = new_figure(max(5.5, 0.8 + 2.7 * across), 1.4 + 2.7 * down)
    grid = figure.subplots(down, across, squeeze=False)
    low, high = value_limits(content)
    for axes, (places, labels) in zip(grid.flat, panels, strict=False):
        draw_panel(axes, content, places)
        axes.set_ylim(low, high)
        axes.set_title(label(title_of(content.apart, labels), 34), fontsize=10)
    for axes in grid.flat[len(panels) :]:
        axes.set_axis_off()
    for axes in grid[:, 0]:
        axes.set_ylabel(label(measure_name(content)))
    if len(panels) == 1:
        grid[0, 0].set_title(what_is_drawn(content), fontsize=10)
    else:
        figure.suptitle(what_is_drawn(content), fontsize=10)
    if content.by[1:]:
        add_legend(figure, *grid.flat)
    return figure


def value_limits(content: ItemMeans) -> tuple[float, float]:
    """Return the limits of the y axis, which all the panels share so that they can be compared."""
    margins = np.nan_to_num(content.margins)
    low = float(np.nanmin(content.means - margins))
    high = float(np.nanmax(content.means + margins))
    if content.measure.lower() == "correct":
        low, high = max(low, 0), min(high, 100)
    room = 0.06 * (high - low) or 1.0
    return low - room, high + room


def draw_panel(axes: Any, content: ItemMeans, panel: tuple[int, ...]) -> None:
    along, *others = content.by
    lines = list(levels_of(others))
    for number, (places, labels) in enumerate(lines):
        index: Any = (slice(None), *places, *panel)
        # Each line is shifted a little from the ticks, so that error bars do not overlap.
        x = np.arange(len(along.labels)) + 0.12 * ((number + 0.5) / len(lines) - 0.5)
        style = {"color": colour(number), "marker": marker(number), "capsize": 3}
        name = label(title_of(others, labels), 60)
        axes.errorbar(x, content.means[index], content.margins[index], label=name, **style)
    name_values(axes, short_key(along.heading), along.labels, most_upright_characters=26)
    axes.grid(alpha=0.25)


PLOT = Kind("means by condition; MODEL is a file of items", means_of, as_text, as_figure, ITEMS)
