"""Each kind of plot is a file in this folder, which defines `PLOT = Kind(...)`."""

from collections.abc import Callable
from typing import Any, NamedTuple

from pdpsim.display.page import Page

ONE_RUN, RUNS, SWEEP, NAMES = "one saved run", "saved runs", "a runs.csv", "any names"
CURVES = "a file of curves"


class Kind(NamedTuple):
    about: str
    content: Callable[..., Any]  # what is to be drawn, from the source and the plot's own options
    text: Callable[[Any, int], Page]  # draws that in characters, within a width
    figure: Callable[[Any], Any]
    source: str = ONE_RUN

    @property
    def is_of_runs(self) -> bool:
        return self.source in (ONE_RUN, RUNS)
