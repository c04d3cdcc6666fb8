"""`plot hidden`: input space beside hidden space."""

from collections.abc import Sequence

from pdpsim.api.run import Run
from pdpsim.base.errors import PdpsimError, find_name
from pdpsim.display.plots.kind import Kind
from pdpsim.display.plots.space_drawing import spaces_figure, spaces_text
from pdpsim.display.plots.spaces import Space, sampled, space_of
from pdpsim.engine import HIDDEN, INPUT


def hidden(run: Run, layer: str | None = None, by: str | Sequence[str] = ()) -> list[Space]:
    """Return the patterns in input space, and then in a layer: the first hidden one, by default."""
    spec = run.model.spec
    if not spec.having(INPUT) or spec.side(INPUT) != spec.having(INPUT):
        raise PdpsimError(
            "this net has no plain input layer to compare. Try `plot pca`.", run.model.name
        )
    if not layer and not spec.having(HIDDEN):
        raise PdpsimError("this net has no hidden layer. Try `plot activations`.", run.model.name)
    layer = find_name("layer", layer or spec.having(HIDDEN)[0].name, spec.layers, "--layer")
    tested = sampled(run)
    input_layers = [each.name for each in spec.having(INPUT)]
    return [
        space_of(run, tested, "Input space", input_layers, by),
        space_of(run, tested, f"The same patterns in layer {layer}", [layer], by),
    ]


PLOT = Kind("input space beside hidden space", hidden, spaces_text, spaces_figure)
