"""Drawing any kind of plot, in the terminal or as a figure."""

from collections.abc import Sequence
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pdpsim.display.page import Page
from pdpsim.display.plots import (
    activation,
    boundary,
    cluster,
    cycles,
    error,
    fit,
    hidden,
    network,
    pca,
    surface,
    sweep,
    weights,
)
from pdpsim.display.plots.kind import NAMES, RUNS, Kind
from pdpsim.display.plots.style import rendered, styled
from pdpsim.errors import PdpsimError, find_name, listed
from pdpsim.files import PathLike
from pdpsim.loading import load_trained
from pdpsim.outputs import FIGURE, check_output, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FILE_KINDS = ("png", "svg", "pdf")
MODULES = (
    *(error, fit, weights, network, boundary, hidden),
    *(surface, cycles, cluster, pca, activation, sweep),
)
KINDS: dict[str, Kind] = {module.__name__.rpartition(".")[2]: module.PLOT for module in MODULES}


def options_of(kind: str) -> list[str]:
    return list(signature(KINDS[kind].content).parameters)[1:]


def content_of(kind: str, sources: Sequence[Any], options: dict[str, Any]) -> Any:
    row, accepted = KINDS[kind], options_of(kind)
    if strays := [name for name in options if name not in accepted]:
        takes = f"It takes {listed(accepted)}." if accepted else "It takes no options of its own."
        raise PdpsimError(f"`plot {kind}` has no use for {listed(strays)}. {takes}")
    several = row.source in (RUNS, NAMES)
    if row.source != NAMES and (not sources or (len(sources) > 1 and not several)):
        raise PdpsimError(f"`plot {kind}` takes {row.source}.")
    sources = [load_trained(source) for source in sources] if row.is_of_runs else sources
    return row.content(sources if several else sources[0], **options)


def plot_in_text(kind: str, sources: Sequence[Any], width: int, **options: Any) -> Page:
    return KINDS[kind].text(content_of(kind, sources, options), width)


def check_figure_path(path: Path, inputs: Sequence[Path] = ()) -> None:
    if path.suffix.lower()[1:] not in FILE_KINDS:
        endings = listed((f".{kind}" for kind in FILE_KINDS), "or")
        raise PdpsimError(f"a figure's name must end in {endings}.", path)
    check_output(path, FIGURE, inputs)


def plot(kind: str, *sources: Any, out: PathLike | None = None, **options: Any) -> "Figure":
    """A matplotlib figure, also written to `out` if that is given.

    Sources are runs or their paths; for "sweep", a Sweep or its CSV; for "activation", the names of
    activation functions. Options are as for `pdpsim plot`.
    """
    kind = find_name("plot", kind, KINDS)
    if out is not None:
        check_figure_path(Path(out))
    content = content_of(kind, sources, options)
    with styled():
        figure = KINDS[kind].figure(content)
    if out is not None:
        data = rendered(figure, Path(out).suffix.lower()[1:])
        with replacing(Path(out)) as file:
            file.write(data)
    return figure
