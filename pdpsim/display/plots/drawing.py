"""Drawing any kind of plot, in the terminal or as a figure."""

from collections.abc import Iterable, Sequence
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pdpsim.api.loading import load, load_trained
from pdpsim.api.run import Run
from pdpsim.base import limits
from pdpsim.base.errors import PdpsimError, counted, find_name, listed, notice
from pdpsim.base.files import PathLike
from pdpsim.base.safe_writing import FIGURE, FIGURE_KINDS, check_output, replacing
from pdpsim.display.page import Page
from pdpsim.display.plots import (
    activation,
    activations,
    boundary,
    cluster,
    curves,
    cycles,
    error,
    fit,
    gcor,
    hidden,
    network,
    outputs,
    pca,
    surface,
    sweep,
    weights,
)
from pdpsim.display.plots.kind import NAMES, ONE_RUN, RUNS, Kind
from pdpsim.display.plots.places import Place, drawing_in, new_figure
from pdpsim.display.plots.style import label, rendered, styled
from pdpsim.spec import values

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MODULES = (
    *(error, gcor, outputs, fit, activations, weights, network, boundary, hidden),
    *(surface, cycles, cluster, pca, activation, sweep, curves),
)
KINDS: dict[str, Kind] = {module.__name__.rpartition(".")[2]: module.PLOT for module in MODULES}


def options_of(kind: str) -> list[str]:
    return list(signature(KINDS[kind].content).parameters)[1:]


def as_options(names: Iterable[str]) -> str:
    singular = {"inputs": "input", "weights": "weight"}  # each may be given several times
    return listed(f"--{singular.get(name, name).replace('_', '-')}" for name in names)


def content_of(kind: str, sources: Sequence[Any], options: dict[str, Any]) -> Any:
    row, accepted = KINDS[kind], options_of(kind)
    if strays := [name for name in options if name not in accepted]:
        own = as_options(name for name in accepted if name != "cascade")
        takes = f"It takes {own}." if own else "It takes no options of its own."
        raise PdpsimError(f"`plot {kind}` has no use for {as_options(strays)}. {takes}")
    several = row.source in (RUNS, NAMES)
    if row.source != NAMES and (not sources or (len(sources) > 1 and not several)):
        raise PdpsimError(f"`plot {kind}` takes {row.source}.")
    sources = [load_trained(source) for source in sources] if row.is_of_runs else sources
    return row.content(sources if several else sources[0], **options)


def plot_in_text(kind: str, sources: Sequence[Any], width: int, **options: Any) -> Page:
    return KINDS[kind].text(content_of(kind, sources, options), width)


def check_figure_path(path: Path, inputs: Sequence[Path] = ()) -> None:
    if path.suffix.lower()[1:] not in FIGURE_KINDS:
        endings = listed((f".{kind}" for kind in FIGURE_KINDS), "or")
        raise PdpsimError(f"a figure's name must end in {endings}.", path)
    check_output(path, FIGURE, inputs)


def plot(
    kind: str,
    *sources: Any,
    out: PathLike | None = None,
    ax: Any = None,
    at: Any = None,
    **options: Any,
) -> "Figure":
    """A matplotlib figure, also written to `out` if that is given.

    Sources are runs or their paths; for "sweep" and "curves", a Sweep or its CSV; for "activation",
    the names of activation functions. It is drawn in `ax`, if that is given. `at` is an epoch, or
    several for panels side by side. Other options are as for `pdpsim plot`.
    """
    kind = find_name("plot", kind, KINDS)
    if out is not None:
        check_figure_path(Path(out))
    if KINDS[kind].is_of_runs:
        sources = tuple(
            load(source) if at is not None else load_trained(source) for source in sources
        )
    panels = [sources] if at is None else [[run] for run in snapshots_of(kind, sources, at)]
    contents = [content_of(kind, each, options) for each in panels]
    captions = [caption_of(each[0]) if KINDS[kind].source == ONE_RUN else "" for each in panels]
    with styled():
        if len(panels) > 1:
            figure = side_by_side(KINDS[kind], contents, captions, ax)
        else:
            with drawing_in(Place(ax, captions[0])):
                figure = KINDS[kind].figure(contents[0])
    figure = figure if ax is None else ax.figure.figure
    if out is not None:
        data = rendered(figure, Path(out).suffix.lower()[1:])
        with replacing(Path(out)) as file:
            file.write(data)
    return figure


def snapshots_of(kind: str, sources: Sequence[Any], at: Any) -> list[Run]:
    if len(sources) != 1 or not KINDS[kind].is_of_runs:
        raise PdpsimError("snapshots are of one run.", "--at")
    epochs = values.checked("--at", values.epochs, at)
    limits.check(len(epochs), limits.PANELS, "panels", "--at")
    run = sources[0]
    if len(epochs) > 1 and max(epochs) > run.epochs > 0:
        notice(f"The run ended in epoch {run.epochs:,}, so that stands for any later one.")
        epochs = list(dict.fromkeys(min(epoch, run.epochs) for epoch in epochs))
    return [run.at(epoch) for epoch in epochs]


def caption_of(run: Run) -> str:
    best = run.progress.best
    when = f"epoch {best.epoch:,}, the best" if best else f"after {counted(run.epochs, 'epoch')}"
    name = label(Path(run.model.name).name, 30)
    return f"{name}, {when if run.epochs else 'untrained'}" if run.model.can_learn else name


def side_by_side(kind: Kind, contents: list[Any], captions: list[str], ax: Any) -> Any:
    if ax is not None:
        raise PdpsimError("one pair of axes holds one epoch. Call plot once for each.", "ax=")
    width, height = kind.figure(contents[0]).get_size_inches()
    figure = new_figure(width * len(contents), height + 0.3)
    for part, content, caption in zip(
        figure.subfigures(1, len(contents)), contents, captions, strict=True
    ):
        part.suptitle(caption, fontsize=10)
        with drawing_in(Place(part.subplots())):
            kind.figure(content)
    return figure
