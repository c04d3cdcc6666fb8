"""`plot boundary`: the output over the plane of two inputs."""

from collections.abc import Sequence

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base.errors import PdpsimError
from pdpsim.display.plots.kind import Kind
from pdpsim.display.plots.space_drawing import space_figure, space_text
from pdpsim.display.plots.spaces import Space, sampled, scale_of, space_of
from pdpsim.engine import CONTEXT, INPUT, OUTPUT
from pdpsim.model.names import find_unit

MAP_POINTS = 81  # along each side of the grid on which the output is worked out


def has_boundary(run: Run) -> bool:
    """True if the net has outputs that depend on just two input units, with no context."""
    spec = run.model.spec
    has_plain_inputs = spec.side(INPUT) == spec.having(INPUT) and not spec.having(CONTEXT)
    has_two_inputs = len(run.model.units_having(INPUT)) == 2
    return has_plain_inputs and has_two_inputs and bool(spec.having(OUTPUT))


def boundary(run: Run, unit: str | None = None, by: str | Sequence[str] = ()) -> Space:
    """Return the input space, shaded by one unit's activation: the first output's, by default."""
    model = run.model
    if not has_boundary(run):
        raise PdpsimError(
            "a boundary is drawn for two inputs and no context. Try `plot hidden`.", model.name
        )
    if unit:
        layer, index = find_unit(model, unit)
    else:
        layer = model.spec.having(OUTPUT)[0].name
        index = 0
    input_layers = [each.name for each in model.spec.having(INPUT)]
    space = space_of(run, sampled(run), "Input space", input_layers, by)
    across, up = (np.linspace(low, high, MAP_POINTS) for low, high in space.bounds)
    x, y = np.meshgrid(across, up, indexing="ij")
    tested = run.test(inputs=np.column_stack([x.ravel(), y.ravel()]))
    acts = tested.in_file_units()[layer][:, index]
    return space._replace(
        shading=acts.reshape(x.shape),
        shading_label=f"activation of {model.unit_names[layer][index]}",
        is_shading_scaled=scale_of(run, [layer]).is_used,
    )


PLOT = Kind("the output over the plane of two inputs", boundary, space_text, space_figure)
