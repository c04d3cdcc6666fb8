"""`plot fit`: outputs against targets, or which class is taken for which."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base import limits
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError, find_name
from pdpsim.display.page import QUIET, STRONG, Page, Paragraph
from pdpsim.display.plots.characters import blank_grid, framed, grid_columns, mark_point
from pdpsim.display.plots.figures import new_figure
from pdpsim.display.plots.kind import Kind
from pdpsim.display.plots.style import add_legend, colour, label, marker
from pdpsim.display.scores import (
    MOST_SHOWN_CLASSES,
    amount_text,
    confusion_page,
    errors_table,
    headline,
    r_squared_text,
)
from pdpsim.engine import OUTPUT
from pdpsim.model.overflow import check_activations
from pdpsim.testing.grouping import group_name, rows_by
from pdpsim.testing.procedure import one_or_more
from pdpsim.testing.results import TestResult
from pdpsim.testing.summaries import Confusion

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_POINTS = 3000
MOST_NUMBERED_CLASSES = 15  # with more, the cells of a confusion matrix do not show their counts
MOST_NAMED_CLASSES = 40
MOST_UPRIGHT_CHARACTERS = 36  # names that are longer in all are slanted, so as not to overlap
TEXT_ROWS = 19
MARKS = "ox+*#@%&"  # for the training patterns and then the held-out ones, or for each group


class Panels(NamedTuple):
    """Either confusion matrices or points, each under the title of its set of patterns."""

    confusions: dict[str, TestResult]  # the tests that have them
    points: dict[str, Floats]  # (pattern, 2): target and output, in the file's units
    unit: str = ""  # the output unit that the points are of

    @property
    def bounds(self) -> tuple[float, float]:
        """The low and the high limit of both axes, so that a perfect fit is the diagonal."""
        all_points = np.concatenate(list(self.points.values()))
        margin = 0.05 * np.ptp(all_points) or 0.5
        return all_points.min() - margin, all_points.max() + margin


def fit_of(run: Run, unit: str | None = None, by: str | Sequence[str] = ()) -> Panels:
    """Test the run on its training and held-out patterns, and return what is to be drawn.

    Targets that are classes give confusion matrices, unless a unit is named. Otherwise the points
    are of that unit, or of the first with graded targets. With `by`, each group is drawn apart.
    """
    model = run.model
    if model.need_patterns(with_targets=True).is_sentences:
        raise PdpsimError(
            "a word has no one right successor. `test` gives its surprisal.", model.name
        )
    tests = {"training": run.test()}
    if model.held_out:
        tests["held out"] = run.test(held_out=True)
    check_activations(model, [tested.outputs for tested in tests.values()])
    units = model.units_having(OUTPUT)
    fits = tests["training"].fits
    if by:
        tests = by_group(tests, by)

    confusions = {}
    for name, tested in tests.items():
        if tested.confusion:
            confusions[f"{name}: {headline(tested)}"] = tested
    if unit is None and len(confusions) == len(tests):
        return Panels(confusions, {})

    default = fits[0].unit if fits else units[0]
    unit = find_name("output unit", unit or default, units, "--unit")
    points = {}
    for name, tested in tests.items():
        points[name + fit_text(tested, unit)] = targets_and_outputs(tested, units.index(unit))
    if not any(map(len, points.values())):
        has_others = any(tested.has_targets for tested in tests.values())
        remedy = "Name another with --unit." if has_others else "Try `plot activations`."
        raise PdpsimError(f"{unit} has no targets. {remedy}", model.name)
    return Panels({}, points, unit)


def by_group(tests: dict[str, TestResult], by: str | Sequence[str]) -> dict[str, TestResult]:
    """Split each test into its groups, under titles that name both."""
    parts: dict[str, TestResult] = {}
    for name, tested in tests.items():
        groups = rows_by(tested.model, tested.patterns, one_or_more(by)).groups
        parts |= {group_name((name, *key)): tested.part(rows) for key, rows in groups.items()}
    limits.check(len(parts), len(MARKS), "groups to tell apart", "--by", "Name fewer columns.")
    return parts


def fit_text(tested: TestResult, unit: str) -> str:
    """Return a unit's R squared and RMSE to follow a title, or "" if its targets are not graded."""
    fits = (fit for fit in tested.fits if fit.unit == unit)
    return "".join(
        f": R squared {r_squared_text(fit.r2)}, RMSE {amount_text(fit.rmse)}" for fit in fits
    )


def targets_and_outputs(tested: TestResult, column: int) -> Floats:
    """Return one unit's (target, output) for the patterns that have a target, thinned if many."""
    pairs = np.column_stack([tested.targets[:, column], tested.outputs[:, column]])
    pairs = pairs[~np.isnan(pairs[:, 0])]
    step = 1 + len(pairs) // MOST_POINTS
    return pairs[::step]


def as_text(content: Panels, width: int) -> Page:
    """Draw the confusion matrices as tables, or else the points in characters."""
    if content.confusions:
        page: Page = []
        for title, tested in content.confusions.items():
            assert tested.confusion
            if len(tested.confusion.classes) <= MOST_SHOWN_CLASSES:
                page += confusion_page(tested.confusion, title)
            else:
                page.append(errors_table(tested.errors, f"{title}. Commonest errors"))
        return page
    columns = grid_columns(width)
    grid = blank_grid(columns, TEXT_ROWS)
    bounds = np.array([content.bounds, content.bounds])
    diagonal = np.linspace(bounds[:, 0], bounds[:, 1], columns)
    for point in diagonal:
        mark_point(grid, bounds, point, "·")
    keys = []
    for (name, points), mark in zip(content.points.items(), MARKS, strict=False):
        keys.append(f"{mark} {name}")
        for point in points:
            mark_point(grid, bounds, point, mark)
    return [
        Paragraph(f"Fit of {content.unit}", STRONG),
        framed(["".join(row) for row in grid], bounds, ("target", "output")),
        Paragraph(f"{'; '.join(keys)}. A perfect fit would lie on the dots.", QUIET),
    ]


def as_figure(content: Panels) -> "Figure":
    if content.confusions:
        confusions: Any = {title: each.confusion for title, each in content.confusions.items()}
        return confusions_figure(confusions)
    return points_figure(content)


def points_figure(content: Panels) -> "Figure":
    """Draw each output against its target, over the diagonal on which a perfect fit would lie."""
    figure = new_figure(5.6, 5.9)
    axes: Any = figure.subplots()
    bounds = content.bounds
    axes.plot(bounds, bounds, color="grey", linewidth=1)
    for index, (name, points) in enumerate(content.points.items()):
        targets, outputs = points.T
        area = 24 if len(points) < 300 else 9
        style = {"color": colour(index), "marker": marker(index), "linewidths": 0, "alpha": 0.7}
        axes.scatter(targets, outputs, area, label=label(name, 80), **style)
    unit = label(content.unit)
    axes.set(xlim=bounds, ylim=bounds, aspect="equal", title=f"Fit of {unit}")
    axes.set(xlabel=f"target ({unit})", ylabel=f"output ({unit})")
    axes.grid(alpha=0.25)
    add_legend(figure, axes)
    return figure


def confusions_figure(confusions: dict[str, Confusion]) -> "Figure":
    """Draw the confusion matrices side by side, each under its title."""
    figure = new_figure(0.6 + 4.6 * len(confusions), 4.8)
    panels = figure.subplots(1, len(confusions), squeeze=False)[0]
    for axes, (title, confusion) in zip(panels, confusions.items(), strict=True):
        draw_confusion(axes, title, confusion)
    return figure


def draw_confusion(axes: Any, title: str, confusion: Confusion) -> None:
    """Draw a confusion matrix, with a row for each true class.

    A cell is as dark as its share of its row, so that a rare class shows too.
    """
    classes, counts = confusion
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    names = [label(name, 16) for name in classes] if len(classes) <= MOST_NAMED_CLASSES else []
    is_crowded = sum(map(len, names)) > MOST_UPRIGHT_CHARACTERS
    slant = {"rotation": 45, "ha": "right"} if is_crowded else {}
    size = 10 if len(names) <= MOST_NUMBERED_CLASSES else 7
    axes.set_xticks(range(len(names)), names, fontsize=size, **slant)
    axes.set_yticks(range(len(names)), names, fontsize=size)
    axes.set(title=title, xlabel="taken for", ylabel="true class")
    if len(classes) <= MOST_NUMBERED_CLASSES:
        for row, column in np.argwhere(counts):
            is_dark = shares[row, column] > 0.55
            ink = "white" if is_dark else "black"
            axes.text(column, row, counts[row, column], color=ink, ha="center", va="center")


PLOT = Kind(
    "outputs against targets, or which class is taken for which", fit_of, as_text, as_figure
)
