"""Where a figure is drawn: in a new one, or in axes that the user has lent."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from pdpsim.base.errors import PdpsimError

CAPTION_INCHES = 0.3


class Place(NamedTuple):
    axes: Any = None
    caption: str = ""  # of a new figure


PLACE = ContextVar("place", default=Place())  # noqa: B039


@contextmanager
def drawing_in(place: Place) -> Iterator[None]:
    token = PLACE.set(place)
    try:
        yield
    finally:
        PLACE.reset(token)


def new_figure(width: float, height: float) -> Any:
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    axes, caption = PLACE.get()
    if axes is not None:
        return Lent(axes)
    size = width, height + CAPTION_INCHES * bool(caption)
    figure = figure_class()(figsize=size, dpi=120, layout="constrained")
    FigureCanvasAgg(figure)
    if caption:
        figure.suptitle(caption, fontsize=9, color="#555555")
    return figure


@cache
def figure_class() -> Any:
    from matplotlib.figure import Figure

    from pdpsim.display.plots.style import rendered

    class ShownFigure(Figure):
        """A notebook shows it, whether or not pyplot has been used."""

        def _repr_png_(self) -> bytes:
            return rendered(self, "png")

        def __reduce_ex__(self, protocol: Any) -> Any:
            return Figure, (), self.__getstate__()

    return ShownFigure


class Lent:
    """One pair of axes, standing in for a figure. Several panels share out its room."""

    def __init__(self, axes: Any) -> None:
        self.lent = self.last = axes

    def __getattr__(self, name: str) -> Any:
        return getattr(self.lent.figure.figure, name)

    def subplots(
        self,
        rows: int = 1,
        columns: int = 1,
        squeeze: bool = True,
        sharex: bool = False,
        **ratios: Any,
    ) -> Any:
        if rows == columns == 1:
            return self.lent if squeeze else np.array([[self.lent]])
        if (room := self.lent.get_subplotspec()) is None:
            raise PdpsimError("this plot has several panels. Give it axes from plt.subplots().")
        self.lent.set_axis_off()
        panels = room.subgridspec(rows, columns, **ratios).subplots(squeeze=squeeze, sharex=sharex)
        self.last = panels.flat[-1]
        return panels

    def legend(self, *entries: Any, **options: Any) -> None:
        handles = {"handles": options["handles"]} if "handles" in options else {}
        self.last.legend(*entries, **handles, fontsize=7, frameon=True)

    def set_layout_engine(self, engine: str) -> None:
        """The layout is its owner's."""
