"""Opening the files that a sweep writes as it goes, and from which it goes on after a stop."""

import io
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pdpsim.base.errors import PdpsimError
from pdpsim.base.files import PathLike, is_stream
from pdpsim.base.safe_writing import is_same_file
from pdpsim.sweeps import items_file, runs_file
from pdpsim.sweeps.sweep import Sweep


class Files(NamedTuple):
    runs: runs_file.RunsFile | None
    items: items_file.ItemsFile | None


def items_reader(items: PathLike | bool | None, buffer: io.BytesIO) -> Callable[[], str] | None:
    """Return a function that will give the text of a sweep's items; None if it keeps none."""
    if isinstance(items, bool) or items is None:
        return partial(text_in, buffer) if items else None
    return partial(Path(items).resolve().read_text, encoding="utf-8")


def text_in(buffer: io.BytesIO) -> str:
    return buffer.getvalue().decode()


@contextmanager
def sweep_files(
    sweep: Sweep,
    out: PathLike | None,
    items: PathLike | bool | None,
    buffer: io.BytesIO,
    is_measured: bool,
) -> Iterator[Files]:
    """Open a sweep's runs.csv and its items, and enter in the sweep what they have already.

    Items do not say how training went. So without `out`, the runs' rows are kept in a hidden file
    beside them until the sweep has ended, or else a stop would cost all the training.
    """
    with ExitStack() as stack:
        open_items = open_runs = None
        if items is True:
            open_items = items_file.in_memory(buffer, sweep)
        elif items:
            path = Path(items)
            if out and is_same_file(path, Path(out)):
                raise PdpsimError("--out and --items need a file each. Rename one.", path)
            open_items = stack.enter_context(items_file.continuing(path, sweep))
            if not (out or is_stream(path)):
                open_runs = stack.enter_context(hidden_runs(path, open_items, is_measured))
        if out:
            open_runs = stack.enter_context(runs_file.continuing(Path(out), sweep, is_measured))
        yield Files(open_runs, open_items)


@contextmanager
def hidden_runs(
    items_path: Path, items: items_file.ItemsFile, is_measured: bool
) -> Iterator[runs_file.RunsFile]:
    """Open the hidden runs.csv of some items. It is kept only if the sweep stops part-way."""
    path = items_path.with_name(f".{items_path.name[:100]}.runs")
    sweep = items.sweep
    if not items.is_begun.any():
        path.unlink(missing_ok=True)
    with ExitStack() as stack:
        try:
            file = stack.enter_context(runs_file.continuing(path, sweep, is_measured))
        except PdpsimError:
            raise items_file.refusal(items_file.OTHER_EXPERIMENT, items_path) from None
        try:
            yield file
        finally:
            stack.close()  # Windows cannot delete a file that is open
            if sweep.done in (0, sweep.outcomes.size):
                path.unlink(missing_ok=True)
