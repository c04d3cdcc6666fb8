"""What results need in order to be shown in a notebook, or turned into a DataFrame.

Nothing here imports pandas or IPython until it is used.
"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, ClassVar

from pdpsim.base.errors import PdpsimError

PATIENCE_SECONDS = 1.0  # quicker work shows no progress bar
REFRESH_SECONDS = 0.25


class Shown:
    """A base for results. It gives a short repr, and in a notebook the command line's tables."""

    _display: ClassVar[Callable[[], Any]]  # gives the module that draws results; pdpsim sets it

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {Shown._display().summary(self)}>"

    def _repr_html_(self) -> str:
        return Shown._display().result_html(self)


def frame_of(result: Shown) -> Any:
    """Return a result as a DataFrame, with the rows that its CSV would have."""
    header, *rows = Shown._display().result_rows(result)
    return data_frame(rows, columns=list(header))


def data_frame(content: Any, **options: Any) -> Any:
    return pandas_module("to_frame()").DataFrame(content, **options)


def pandas_module(user: str) -> Any:
    """Import pandas for the method that is named, or say how to install it."""
    try:
        return import_module("pandas")
    except ImportError:
        raise PdpsimError(f"{user} needs pandas. Run: pip install pandas") from None


@contextmanager
def progress_in_notebook(
    count: Callable[[Any], tuple[int, int, str]],
) -> Iterator[Callable[[Any], None]]:
    """Give a function to call as long work goes on, which shows a progress bar in a notebook.

    From what that function is given, `count` returns how much is done, of how much, and of what.
    """
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    due = time.monotonic() + PATIENCE_SECONDS
    shown: Any = None  # the notebook's handle on the bar, once there is one

    def watch(work: Any) -> None:
        nonlocal due, shown
        if not hasattr(shell, "kernel") or time.monotonic() < due:
            return
        done, total, what = count(work)
        text = f"{done:,} of {total:,} {what}"
        bar = {
            "text/html": f'<progress value="{done}" max="{total}"></progress> {text}',
            "text/plain": text,
        }
        if shown:
            shown.update(bar, raw=True)
        else:
            shown = import_module("IPython.display").display(bar, raw=True, display_id=True)
        due = time.monotonic() + REFRESH_SECONDS

    try:
        yield watch
    finally:
        if shown:
            shown.update({"text/html": "", "text/plain": ""}, raw=True)
