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
    items,
    map,
    network,
    outputs,
    pca,
    surface,
    sweep,
    weights,
)
from pdpsim.display.plots.figures import CAPTION_INCHES, Place, drawing_in, new_figure
from pdpsim.display.plots.kind import NAMES, ONE_RUN, RUNS, Kind
from pdpsim.display.plots.style import label, rendered, styled
from pdpsim.spec import values

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MODULES = (
    error,
    gcor,
    outputs,
    fit,
    activations,
    weights,
    network,
    boundary,
    hidden,
    surface,
    cycles,
    cluster,
    pca,
    map,
    activation,
    sweep,
    curves,
    items,
)
# Each kind is named after its file. `pdpsim plot --help` lists them in this order.
KINDS: dict[str, Kind] = {module.__name__.rpartition(".")[2]: module.PLOT for module in MODULES}


def options_of(kind: str) -> list[str]:
    """Return the names of the options that a kind of plot takes, as they are in Python."""
    _source, *options = signature(KINDS[kind].content).parameters
    return options


def as_options(names: Iterable[str]) -> str:
    """Return a list of options for a message, each as it is typed on the command line."""
    singular = {"inputs": "input", "weights": "weight"}  # each may be given several times
    return listed(f"--{singular.get(name, name).replace('_', '-')}" for name in names)


def check_options(kind: str, options: Iterable[str]) -> None:
    """Check that a kind of plot takes all these options."""
    accepted = options_of(kind)
    unwanted = [name for name in options if name not in accepted]
    if unwanted:
        own = as_options(name for name in accepted if name not in ("cascade", "course"))
        takes = f"It takes {own}." if own else "It takes no options of its own."
        raise PdpsimError(f"`plot {kind}` has no use for {as_options(unwanted)}. {takes}")


def content_of(kind: str, sources: Sequence[Any], options: dict[str, Any]) -> Any:
    """Check a plot's sources and options, load any runs, and work out what is to be drawn."""
    check_options(kind, options)
    plot_kind = KINDS[kind]
    takes_several = plot_kind.source in (RUNS, NAMES)
    has_too_few = not sources and plot_kind.source != NAMES
    has_too_many = len(sources) > 1 and not takes_several
    if has_too_few or has_too_many:
        raise PdpsimError(f"`plot {kind}` takes {plot_kind.source}.")
    if plot_kind.is_of_runs:
        sources = [load_trained(source) for source in sources]
    return plot_kind.content(sources if takes_several else sources[0], **options)


def plot_in_text(kind: str, sources: Sequence[Any], width: int, **options: Any) -> Page:
    """Draw a plot in characters, for a terminal that is `width` columns wide."""
    return KINDS[kind].text(content_of(kind, sources, options), width)


def format_of(path: Path) -> str:
    """Return the format that a file's name asks for, such as "png"."""
    return path.suffix.lower().removeprefix(".")


def check_figure_path(path: Path, inputs: Sequence[Path] = ()) -> None:
    """Check that a figure can be written to `path`, and would replace none of the `inputs`."""
    if format_of(path) not in FIGURE_KINDS:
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
    """Draw a plot as a matplotlib figure, and return it. Write it to `out` too, if that is given.

    Sources are runs or their paths; for "sweep" and "curves", a Sweep or its CSV; for "items",
    their file or DataFrame; for "activation", the names of activation functions. It is drawn in
    `ax`, if that is given. `at` is an epoch, or several for panels side by side. Other options are
    as for `pdpsim plot`.
    """
    kind = find_name("plot", kind, KINDS)
    if out is not None:
        check_figure_path(Path(out))
    if KINDS[kind].is_of_runs:
        load_run = load_trained if at is None else load
        sources = tuple(load_run(source) for source in sources)
    if at is None:
        sources_by_panel: list[Sequence[Any]] = [sources]
    else:
        sources_by_panel = [[run] for run in snapshots_of(kind, sources, at)]
    contents = [content_of(kind, each, options) for each in sources_by_panel]
    is_of_one_run = KINDS[kind].source == ONE_RUN
    captions = [caption_of(each[0]) if is_of_one_run else "" for each in sources_by_panel]
    with styled():
        if len(contents) > 1:
            figure = side_by_side(KINDS[kind], contents, captions, ax)
        else:
            with drawing_in(Place(ax, captions[0])):
                figure = KINDS[kind].figure(contents[0])
    if ax is not None:
        figure = ax.figure.figure  # the whole figure, even if the axes are in a subfigure
    if out is not None:
        data = rendered(figure, format_of(Path(out)))
        with replacing(Path(out)) as file:
            file.write(data)
    return figure


def snapshots_of(kind: str, sources: Sequence[Any], at: Any) -> list[Run]:
    """Return the one run in `sources` as it was in each of the epochs that `at` gives."""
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
    """Return the run's name and, if the net can learn, the epoch that its weights are from."""
    name = label(Path(run.model.name).name, 30)
    if not run.model.can_learn or (run.model.training.epochs == 0 and not run.epochs):
        return name
    if not run.epochs:
        return f"{name}, untrained"
    if run.progress.best:
        return f"{name}, epoch {run.progress.best.epoch:,}, the best"
    return f"{name}, after {counted(run.epochs, 'epoch')}"


def side_by_side(kind: Kind, contents: list[Any], captions: list[str], ax: Any) -> Any:
    """Return a figure that has a plot of each of the contents, in a row, each below its caption."""
    if ax is not None:
        raise PdpsimError("one pair of axes holds one epoch. Call plot once for each.", "ax=")
    # The first plot is drawn once by itself, only to learn the size that it needs.
    width, height = kind.figure(contents[0]).get_size_inches()
    figure = new_figure(width * len(contents), height + CAPTION_INCHES)
    subfigures = figure.subfigures(1, len(contents))
    for subfigure, content, caption in zip(subfigures, contents, captions, strict=True):
        subfigure.suptitle(caption, fontsize=10)
        with drawing_in(Place(subfigure.subplots())):
            kind.figure(content)
    return figure
