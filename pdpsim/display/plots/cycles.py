"""`plot cycles`: one pattern's activations as it settles, and its goodness."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base import limits
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import counted
from pdpsim.display.glances import SHADES
from pdpsim.display.page import QUIET, STRONG, Page, Paragraph, Verbatim
from pdpsim.display.plots.charts import TOO_LARGE, Chart, chart_text, draw_chart, thinned
from pdpsim.display.plots.chosen_pattern import course_for
from pdpsim.display.plots.figures import new_figure
from pdpsim.display.plots.kind import Kind
from pdpsim.display.plots.style import add_legend, label, name_ticks, use_whole_ticks
from pdpsim.engine import HIDDEN, OUTPUT
from pdpsim.model.names import find_unit
from pdpsim.testing.settle import Course

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_NAMED_CURVES = 8
MOST_CURVES_IN_TEXT = 6
MOST_ROWS = 45  # of a raster whose rows are named
MOST_NAMES_ON_CURVE = 3
LEAST_MOVE = 0.15  # of the greatest move, for a unit to have a curve or a row among many
ALIKE = 0.02  # of the greatest move: two curves that are never further apart are drawn as one
MOST_RASTER_LEVELS = 3
NAME_WIDTH = 10
HOW_TO_SEE_MORE = f"Name up to {MOST_CURVES_IN_TEXT} with --unit, or add --out FILE.png."
TEXT_HEIGHTS = (12, 6)  # of the activations, and of the goodness


class Courses(NamedTuple):
    """Some units' activations, cycle by cycle."""

    title: str
    names: list[str]
    acts: Floats  # (unit, cycle), with NaN for any that is too large to draw
    goodness: Floats | None
    note: str = ""  # says which units have been left out

    @property
    def moves(self) -> Floats:
        """How far each unit moves, or stands out from the middle one if that is further."""
        acts = np.nan_to_num(self.acts)
        return np.maximum(np.ptp(acts, axis=1), abs(acts[:, -1] - np.median(acts[:, -1])))

    def of(self, units: Any) -> "Courses":
        return self._replace(names=[self.names[unit] for unit in units], acts=self.acts[units])

    def moving_most(self, most: int) -> "Courses":
        """Return no more than so many units, in order. Of units that tie, all or none are kept."""
        if len(self.names) <= most:
            return self
        moves = self.moves
        too_little = max(np.sort(moves)[-most - 1], LEAST_MOVE * moves.max())
        kept = np.flatnonzero(moves > too_little)
        if not len(kept):
            return self
        others = counted(len(self.names) - len(kept), "unit")
        return self.of(kept)._replace(
            note=f"Left out: {others} with less movement. To choose units, use --unit."
        )

    def merged(self) -> "Courses":
        """Return the courses with each set of units whose curves would coincide as one."""
        acts = np.nan_to_num(self.acts)
        tolerance = ALIKE * self.moves.max()
        alike: dict[int, list[str]] = {}  # by the first unit of each set
        for unit, name in enumerate(self.names):
            firsts = (each for each in alike if abs(acts[each] - acts[unit]).max() <= tolerance)
            alike.setdefault(next(firsts, unit), []).append(name)
        return self.of(list(alike))._replace(names=list(map(shared_name, alike.values())))

    def charts(self) -> list[Chart]:
        """Return a chart of the activations, and one of goodness if the net has that."""
        curves = list(map(thinned, self.names, self.acts))
        charts = [Chart(self.title, "cycle", "activation", curves)]
        if self.goodness is not None:
            charts.append(Chart("", "cycle", "goodness", [thinned("goodness", self.goodness)]))
        return charts


def shared_name(names: list[str]) -> str:
    """Return the label of one curve that stands for these units."""
    if len(names) > MOST_NAMES_ON_CURVE:
        return f"{label(names[0], 12)} & {len(names) - 1} like it"
    return " & ".join(names)


def courses_of(
    run: Run,
    only: Sequence[str] = (),
    inputs: Any = None,
    unit: str | Sequence[str] = (),
    cascade: Any = None,
    course: Course | None = None,
) -> Courses:
    """Return the courses of the named units, or of all, on the first pattern or on another."""
    model = run.model
    course = course or course_for(run, "cycles", only, inputs, cascade)
    layers = model.spec.having(HIDDEN, OUTPUT)
    units = [(layer.name, index) for layer in layers for index in range(layer.size)]
    if unit:
        named = unit.split(",") if isinstance(unit, str) else unit
        units = list(dict.fromkeys(find_unit(model, name.strip()) for name in named))
        limits.check(len(units), MOST_ROWS, "units", "--unit")
    acts = np.array([course.activations[layer][:, index] for layer, index in units])
    return Courses(
        f"Settling on {label(course.name, 40)}",
        [model.unit_names[layer][index] for layer, index in units],
        np.where(abs(acts) < TOO_LARGE, acts, np.nan),
        course.goodness,
    )


def as_text(courses: Courses, width: int) -> Page:
    """Draw the few units that move most, and then the goodness, in characters."""
    curves = courses.moving_most(MOST_ROWS).merged()
    shown = curves.moving_most(MOST_CURVES_IN_TEXT)
    if len(shown.names) > MOST_CURVES_IN_TEXT:
        return strips_page(courses.moving_most(MOST_ROWS), width)
    page: Page = []
    for chart, height in zip(shown.charts(), TEXT_HEIGHTS, strict=False):
        page += chart_text(chart, width, height)
    if len(shown.names) < len(curves.names) or curves.note:
        page.append(Paragraph(f"Units that move less are left out. {HOW_TO_SEE_MORE}", QUIET))
    return page


def strips_page(courses: Courses, width: int) -> Page:
    """Draw a row of shades for each unit, where too many curves would be needed."""
    count = courses.acts.shape[1]
    room = max(1, width - NAME_WIDTH - 1)
    cycles = np.linspace(0, count - 1, min(count, room)).round().astype(int)
    acts = np.nan_to_num(courses.acts[:MOST_ROWS, cycles])
    levels = ((acts - acts.min()) / (np.ptp(acts) or 1) * (len(SHADES) - 1)).round().astype(int)
    lines = [
        f"{label(name, NAME_WIDTH):{NAME_WIDTH}} {''.join(SHADES[level] for level in row)}"
        for name, row in zip(courses.names, levels, strict=False)
    ]
    key = f"Cycles 1 to {count:,} go from left to right, and darker is more active."
    if len(lines) < len(courses.names):
        key += f" These are the first {len(lines)} of {len(courses.names):,} units."
    page: Page = [Paragraph(courses.title, STRONG), Verbatim(lines), Paragraph(key, QUIET)]
    for chart in courses.charts()[1:]:
        page += chart_text(chart, width, TEXT_HEIGHTS[1])
    return page


def needs_raster(courses: Courses) -> bool:
    """True if the units' curves would hide one another, being many or having only a few values."""
    levels = np.unique(np.nan_to_num(courses.acts))
    has_few_levels = 1 < len(levels) <= MOST_RASTER_LEVELS < len(courses.names)
    if has_few_levels or len(courses.names) > MOST_ROWS:
        return True
    return len(courses.merged().names) > MOST_NAMED_CURVES


def draw_raster(axes: Any, courses: Courses) -> None:
    """Draw a row for each unit and a column for each cycle, darker for more activation."""
    count, cycles = courses.acts.shape
    extent = (0.5, cycles + 0.5, count - 0.5, -0.5)  # left, right, bottom, top
    image = axes.imshow(courses.acts, "Greys", aspect="auto", extent=extent, interpolation="none")
    axes.figure.colorbar(image, ax=axes, label="activation")
    axes.set(title=courses.title, xlabel="cycle", ylabel="unit")
    name_ticks(axes.yaxis, courses.names, MOST_ROWS, rotation=0)


def as_figure(courses: Courses) -> "Figure":
    """Draw the activations above the goodness, against the same cycles."""
    courses = courses.moving_most(MOST_ROWS)
    is_raster = needs_raster(courses)
    if not is_raster:
        courses = courses.merged()
    charts = courses.charts()
    rows = min(len(courses.names), MOST_ROWS)
    heights = [max(3.2, 0.15 * rows) if is_raster else 3.2, 1.3][: len(charts)]  # in inches
    figure = new_figure(6.8, 1.1 + sum(heights))
    panels = figure.subplots(len(charts), squeeze=False, sharex=True, height_ratios=heights)[:, 0]
    if is_raster:
        draw_raster(panels[0], courses)
    else:
        draw_chart(panels[0], charts[0])
        add_legend(figure, panels[0])
    if len(charts) > 1:
        draw_chart(panels[1], charts[1])
    use_whole_ticks(panels[0].xaxis)
    panels[-1].set_xlabel(f"cycle\n{courses.note}".strip())
    return figure


PLOT = Kind("activations and goodness, as a pattern settles", courses_of, as_text, as_figure)
