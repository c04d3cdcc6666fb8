"""What results need in order to be at home in a notebook. Nothing here imports pandas or IPython
until it is used."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, ClassVar

from pdpsim.base.errors import PdpsimError

PATIENCE_SECONDS, REFRESH_SECONDS = 1.0, 0.25


class Shown:
    """A short repr; and in a notebook, the tables that the command line would print."""

    _display: ClassVar[Callable[[], Any]]  # gives the module that draws results; pdpsim sets it

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {Shown._display().summary(self)}>"

    def _repr_html_(self) -> str:
        return Shown._display().result_html(self)


def frame_of(result: Shown) -> Any:
    header, *rows = Shown._display().result_rows(result)
    return data_frame(rows, columns=list(header))


def data_frame(content: Any, **options: Any) -> Any:
    try:
        return import_module("pandas").DataFrame(content, **options)
    except ImportError:
        raise PdpsimError("to_frame() needs pandas. Run: pip install pandas") from None


@contextmanager
def progress_in_notebook(
    count: Callable[[Any], tuple[int, int, str]],
) -> Iterator[Callable[[Any], None]]:
    """Gives a function to watch long work with. `count` says how much is done, of what."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    due, shown = time.monotonic() + PATIENCE_SECONDS, list[Any]()

    def watch(work: Any) -> None:
        nonlocal due
        if not hasattr(shell, "kernel") or time.monotonic() < due:
            return
        done, total, what = count(work)
        text = f"{done:,} of {total:,} {what}"
        bar = {
            "text/html": f'<progress value="{done}" max="{total}"></progress> {text}',
            "text/plain": text,
        }
        if shown:
            shown[0].update(bar, raw=True)
        else:
            shown.append(import_module("IPython.display").display(bar, raw=True, display_id=True))
        due = time.monotonic() + REFRESH_SECONDS

    try:
        yield watch
    finally:
        for handle in shown:
            handle.update({"text/html": "", "text/plain": ""}, raw=True)
