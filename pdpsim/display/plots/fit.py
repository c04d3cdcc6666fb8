"""`plot fit`: outputs against targets, or which class is taken for which."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import PdpsimError, find_name
from pdpsim.display.page import QUIET, STRONG, Page, Paragraph
from pdpsim.display.plots.characters import framed, place, room
from pdpsim.display.plots.kind import Kind
from pdpsim.display.plots.places import new_figure
from pdpsim.display.plots.style import add_legend, colour, label, marker
from pdpsim.display.scores import amount, confusion_page, headline, r_squared
from pdpsim.engine import OUTPUT
from pdpsim.model.overflow import check_activations
from pdpsim.testing.results import TestResult
from pdpsim.testing.scores import Confusion

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_POINTS = 3000
MOST_NUMBERED_CLASSES, MOST_NAMED_CLASSES = 15, 40


class Panels(NamedTuple):
    """Either confusions or points, by the title of the training or the held-out set."""

    confusions: dict[str, Confusion]
    points: dict[str, Floats]  # (pattern, 2): target and output, in the file's units
    unit: str = ""

    @property
    def bounds(self) -> tuple[float, float]:
        """Of both axes, so that a perfect fit is the diagonal."""
        every = np.concatenate(list(self.points.values()))
        margin = 0.05 * np.ptp(every) or 0.5
        return every.min() - margin, every.max() + margin


def fit_of(run: Run, unit: str | None = None) -> Panels:
    model = run.model
    if model.need_patterns(with_targets=True).is_text:
        raise PdpsimError(
            "a word has no one right successor. `test` gives its surprisal.", model.name
        )
    tests = {"training": run.test()}
    tests |= {"held out": run.test(held_out=True)} if model.held_out else {}
    check_activations(model, [tested.outputs for tested in tests.values()])
    found = {f"{name}: {headline(t)}": t.confusion for name, t in tests.items() if t.confusion}
    if unit is None and len(found) == len(tests):
        return Panels(found, {})
    units, fits = model.units_having(OUTPUT), tests["training"].fits
    unit = find_name("output unit", unit or (fits[0].unit if fits else units[0]), units, "--unit")
    points = {name + fit_text(t, unit): pairs(t, units.index(unit)) for name, t in tests.items()}
    if not any(map(len, points.values())):
        raise PdpsimError(f"{unit} has no targets. Name another with --unit.", model.name)
    return Panels({}, points, unit)


def fit_text(tested: TestResult, unit: str) -> str:
    fits = (fit for fit in tested.fits if fit.unit == unit)
    return "".join(f": R squared {r_squared(fit.r2)}, RMSE {amount(fit.rmse)}" for fit in fits)


def pairs(tested: TestResult, column: int) -> Floats:
    both = np.column_stack([tested.targets[:, column], tested.outputs[:, column]])
    both = both[~np.isnan(both[:, 0])]
    return both[:: 1 + len(both) // MOST_POINTS]


def as_text(content: Panels, width: int) -> Page:
    if content.confusions:
        pages = (confusion_page(found, title) for title, found in content.confusions.items())
        return [part for page in pages for part in page]
    columns, rows, bounds = min(room(width), 60), 19, np.array([content.bounds] * 2)
    grid = [[" "] * columns for _ in range(rows)]
    diagonal = np.linspace(bounds[:, 0], bounds[:, 1], columns)
    for points, mark in zip([diagonal, *content.points.values()], "·ox", strict=False):
        for point in points:
            row, column = place(point, bounds, grid)
            grid[row][column] = mark
    key = "; ".join(f"{mark} {name}" for name, mark in zip(content.points, "ox", strict=False))
    return [
        Paragraph(f"Fit of {content.unit}", STRONG),
        framed(["".join(row) for row in grid], bounds, ("target", "output")),
        Paragraph(f"{key}. A perfect fit would lie on the dots.", QUIET),
    ]


def as_figure(content: Panels) -> "Figure":
    if content.confusions:
        figure = new_figure(0.6 + 4.6 * len(content.confusions), 4.8)
        panels = figure.subplots(1, len(content.confusions), squeeze=False)[0]
        for panel, (title, confusion) in zip(panels, content.confusions.items(), strict=True):
            draw_confusion(panel, title, confusion)
        return figure
    figure = new_figure(5.6, 5.9)
    axes: Any = figure.subplots()
    bounds, unit = content.bounds, label(content.unit)
    axes.plot(bounds, bounds, color="grey", linewidth=1)
    for index, (name, points) in enumerate(content.points.items()):
        style = {"color": colour(index), "marker": marker(index), "linewidths": 0, "alpha": 0.7}
        axes.scatter(*points.T, 24 if len(points) < 300 else 9, label=name, **style)
    axes.set(xlim=bounds, ylim=bounds, aspect="equal", title=f"Fit of {unit}")
    axes.set(xlabel=f"target ({unit})", ylabel=f"output ({unit})")
    axes.grid(alpha=0.25)
    add_legend(figure, axes)
    return figure


def draw_confusion(axes: Any, title: str, confusion: Confusion) -> None:
    """A cell is as dark as its share of its row, so that a rare class shows too."""
    classes, counts = confusion
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    names = [label(name, 16) for name in classes] if len(classes) <= MOST_NAMED_CLASSES else []
    turn = {"rotation": 45, "ha": "right"} if sum(map(len, names)) > 36 else {}
    size = 10 if len(names) <= MOST_NUMBERED_CLASSES else 7
    axes.set_xticks(range(len(names)), names, fontsize=size, **turn)
    axes.set_yticks(range(len(names)), names, fontsize=size)
    axes.set(title=title, xlabel="taken for", ylabel="true class")
    for row, column in np.argwhere(counts) if len(classes) <= MOST_NUMBERED_CLASSES else ():
        shade = "white" if shares[row, column] > 0.55 else "black"
        axes.text(column, row, counts[row, column], color=shade, ha="center", va="center")


PLOT = Kind(
    "outputs against targets, or which class is taken for which", fit_of, as_text, as_figure
)
