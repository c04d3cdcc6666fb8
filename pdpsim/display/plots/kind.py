"""Each kind of plot is a file in this folder, which defines `PLOT = Kind(...)`."""

from collections.abc import Callable
from typing import Any, NamedTuple

from pdpsim.display.page import Page

# What a plot may be drawn from. The values are worded for an error: "`plot fit` takes ...".
ONE_RUN = "one saved run"
RUNS = "saved runs"
SWEEP = "a runs.csv"
NAMES = "any names"
ITEMS = "a file of items"
CURVES = "a file of curves"


class Kind(NamedTuple):
    """A kind of plot: how to work out what it shows, and the two ways of drawing that."""

    about: str  # its line in `pdpsim plot --help`
    # This works out what is to be drawn. Its first parameter is the source, and the names of the
    # others are the plot's options.
    content: Callable[..., Any]
    text: Callable[[Any, int], Page]  # draws the content in characters, within a width
    figure: Callable[[Any], Any]  # draws the content as a matplotlib figure
    source: str = ONE_RUN

    @property
    def is_of_runs(self) -> bool:
        """True if the plot is drawn from one or more runs, and not from a sweep or from names."""
        return self.source in (ONE_RUN, RUNS)
