"""`plot pca`: the patterns by the first two principal components of a layer."""

from pdpsim.api.run import Run
from pdpsim.display.plots.kind import Kind
from pdpsim.display.plots.space_drawing import space_figure, space_text
from pdpsim.display.plots.spaces import Space, classes_of, space_of_components


def pca(run: Run, layer: str | None = None, average: bool = False) -> Space:
    """Return the patterns as points in the plane of a layer's first two principal components."""
    classes = None if average else classes_of(run.test())
    return space_of_components(run.representations(layer, average).pca(2), classes)


PLOT = Kind("the patterns in a layer's two main directions", pca, space_text, space_figure)
