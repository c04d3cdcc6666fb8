"""Every kind of plot: what it is of, and which figure and sketch draw it."""

from collections.abc import Callable, Sequence
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pdpsim.display import sketches, subjects
from pdpsim.display.fit import fit_of
from pdpsim.display.page import Page
from pdpsim.errors import PdpsimError, find_name, listed
from pdpsim.files import PathLike
from pdpsim.loading import load_trained
from pdpsim.outputs import FIGURE, check_output, replacing
from pdpsim.run import Run
from pdpsim.spec import values
from pdpsim.sweeps.results import Sweep
from pdpsim.sweeps.runs_file import read_summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FILE_KINDS = ("png", "svg", "pdf")


class Kind(NamedTuple):
    subject: Callable[..., Any]  # from the source and the options
    drawing: str  # its module among the figures, and its name there and among the sketches


def whole_net(run: Run) -> Run:
    run.model.check_finite(run.progress.weights)
    return run


def activations(names: Sequence[str], temperature: float = 1.0) -> Any:
    return subjects.activation(
        names, values.checked("temperature", values.between(1e-6), temperature)
    )


def surface(
    run: Run, weights: Sequence[str] = (), points: int | None = None, span: float | None = None
) -> Any:
    found = run.surface(weights, points, span)
    if not np.isfinite(found.tss).any():
        raise PdpsimError(
            "tss overflows over the whole surface. Train with a lower lrate.", run.model.name
        )
    return found


def cluster(
    run: Run, layer: str | None = None, average: bool = False, linkage: str = "average"
) -> Any:
    return run.representations(layer, average).cluster(linkage)


def pca(run: Run, layer: str | None = None, average: bool = False) -> Any:
    classes = None if average else subjects.classes_of(run.test())
    return subjects.pca(run.representations(layer, average).pca(2), classes)


def sweep(source: Sweep | PathLike) -> Any:
    return subjects.sweep(
        source.summary if isinstance(source, Sweep) else read_summary(Path(source))
    )


KINDS = {
    "error": Kind(subjects.error, "curves.chart"),
    "fit": Kind(fit_of, "fits.fit"),
    "weights": Kind(whole_net, "nets.weights"),
    "network": Kind(whole_net, "nets.network"),
    "boundary": Kind(subjects.boundary, "spaces.space"),
    "hidden": Kind(subjects.hidden, "spaces.spaces"),
    "surface": Kind(surface, "curves.surface"),
    "activation": Kind(activations, "curves.charts"),
    "cluster": Kind(cluster, "spaces.cluster"),
    "pca": Kind(pca, "spaces.space"),
    "sweep": Kind(sweep, "curves.sweep"),
}


def subject_of(kind: str, sources: Sequence[Any], options: dict[str, Any]) -> Any:
    find = KINDS[kind].subject
    accepted = list(signature(find).parameters)[1:]
    if strays := [name for name in options if name not in accepted]:
        takes = f"It takes {listed(accepted)}." if accepted else "It takes no options of its own."
        raise PdpsimError(f"`plot {kind}` has no use for {listed(strays)}. {takes}")
    several = kind in ("error", "activation")
    if kind != "activation" and (not sources or (len(sources) > 1 and not several)):
        raise PdpsimError(
            f"`plot {kind}` takes {'a runs.csv' if kind == 'sweep' else 'one saved run'}."
        )
    if kind not in ("activation", "sweep"):
        sources = [load_trained(source) for source in sources]
    return find(sources if several else sources[0], **options)


def sketch(kind: str, sources: Sequence[Any], width: int, **options: Any) -> Page:
    draw = getattr(sketches, KINDS[kind].drawing.partition(".")[2])
    return draw(subject_of(kind, sources, options), width)


def check_figure_path(path: Path, inputs: Sequence[Path] = ()) -> None:
    if path.suffix.lower()[1:] not in FILE_KINDS:
        raise PdpsimError(
            f"a figure's name must end in {listed((f'.{k}' for k in FILE_KINDS), 'or')}.", path
        )
    check_output(path, FIGURE, inputs)


def plot(kind: str, *sources: Any, out: PathLike | None = None, **options: Any) -> "Figure":
    """A matplotlib figure, also written to `out` if that is given.

    Sources are runs or their paths; for "sweep", a Sweep or its CSV; for "activation", the names of
    activation functions. Options are as for `pdpsim plot`.
    """
    kind = find_name("plot", kind, KINDS)
    if out is not None:
        check_figure_path(Path(out))
    subject = subject_of(kind, sources, options)
    from pdpsim.display.figures.style import rendered, styled

    module, _, name = KINDS[kind].drawing.partition(".")
    with styled():
        figure = getattr(import_module(f"pdpsim.display.figures.{module}"), name)(subject)
    if out is not None:
        data = rendered(figure, Path(out).suffix.lower()[1:])
        with replacing(Path(out)) as file:
            file.write(data)
    return figure
