"""`plot pca`: the patterns by the first two principal components of a layer."""

from collections.abc import Sequence

from pdpsim.analysis.representations import representations
from pdpsim.api.run import Run
from pdpsim.display.plots.kind import Kind
from pdpsim.display.plots.space_drawing import space_figure, space_text
from pdpsim.display.plots.spaces import Space, classes_of, space_of_components


def pca(
    run: Run, layer: str | None = None, average: bool = False, by: str | Sequence[str] = ()
) -> Space:
    """Return the patterns as points in the plane of a layer's first two principal components."""
    tested = run.test().averaged() if average else run.test()
    classes = classes_of(tested, by) if by or not average else None
    return space_of_components(representations(tested, layer).pca(2), classes)


PLOT = Kind("the patterns in a layer's two main directions", pca, space_text, space_figure)
