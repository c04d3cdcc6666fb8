"""The place where a plot is drawn: a new figure, or axes that the user has lent."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.errors import PdpsimError
from pdpsim.display.plots.style import DARK_GREY, rendered

CAPTION_INCHES = 0.3


class Place(NamedTuple):
    """The place where the next plot is to be drawn."""

    axes: Any = None  # the user's own, or None for a new figure
    caption: str = ""  # goes above a new figure


PLACE = ContextVar("place", default=Place())  # noqa: B039


@contextmanager
def drawing_in(place: Place) -> Iterator[None]:
    """Make `new_figure` use this place within a `with` block."""
    token = PLACE.set(place)
    try:
        yield
    finally:
        PLACE.reset(token)


def new_figure(width: float, height: float) -> Any:
    """Return an empty figure of this size in inches, or a stand-in for one if axes were lent."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    axes, caption = PLACE.get()
    if axes is not None:
        return LentAxes(axes)
    if caption:
        height += CAPTION_INCHES
    figure = figure_class()(figsize=(width, height), dpi=120, layout="constrained")
    FigureCanvasAgg(figure)
    if caption:
        figure.suptitle(caption, fontsize=9, color=DARK_GREY)
    return figure


@cache
def figure_class() -> Any:
    """Return the class of our figures. It is defined here to put off importing matplotlib."""
    from matplotlib.figure import Figure

    class ShownFigure(Figure):
        """A figure that a notebook shows, whether or not pyplot has been used."""

        def _repr_png_(self) -> bytes:
            return rendered(self, "png")

        def __reduce_ex__(self, protocol: Any) -> Any:
            """Pickle it as a plain Figure, since pickle cannot find a class inside a function."""
            return Figure, (), self.__getstate__()

    return ShownFigure


class LentAxes:
    """The user's axes, standing in for a figure. A plot with several panels divides their area."""

    def __init__(self, axes: Any) -> None:
        self.axes_lent = axes
        self.legend_axes = axes  # the last panel, if there are several

    def __getattr__(self, name: str) -> Any:
        # The first `.figure` may be a subfigure. The second is always the whole figure.
        return getattr(self.axes_lent.figure.figure, name)

    def subplots(
        self,
        rows: int = 1,
        columns: int = 1,
        squeeze: bool = True,
        sharex: bool = False,
        **ratios: Any,
    ) -> Any:
        """Return the lent axes, or a grid of panels in their place, as Figure.subplots would."""
        if rows == columns == 1:
            return self.axes_lent if squeeze else np.array([[self.axes_lent]])
        area = self.axes_lent.get_subplotspec()
        if area is None:
            raise PdpsimError("this plot has several panels. Give it axes from plt.subplots().")
        self.axes_lent.set_axis_off()
        panels = area.subgridspec(rows, columns, **ratios).subplots(squeeze=squeeze, sharex=sharex)
        self.legend_axes = panels.flat[-1]
        return panels

    def legend(self, *entries: Any, **options: Any) -> None:
        """Put a small legend inside the axes, ignoring options that would place it outside."""
        handles = {"handles": options["handles"]} if "handles" in options else {}
        self.legend_axes.legend(*entries, **handles, fontsize=7, frameon=True)

    def suptitle(self, *title: Any, **options: Any) -> None:
        """Do nothing, since the title of the figure is for the user to choose."""

    def set_layout_engine(self, engine: str) -> None:
        """Do nothing, since the layout of the figure is for the user to choose."""
