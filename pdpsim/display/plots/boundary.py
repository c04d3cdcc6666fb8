"""`plot boundary`: the output over the plane of two inputs."""

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base.errors import PdpsimError
from pdpsim.display.plots.kind import Kind
from pdpsim.display.plots.space_drawing import space_figure, space_text
from pdpsim.display.plots.spaces import Space, sampled, scale_of, space_of
from pdpsim.engine import CONTEXT, INPUT, OUTPUT
from pdpsim.model.names import find_unit

MAP_POINTS = 81


def has_boundary(run: Run) -> bool:
    spec = run.model.spec
    is_plain = spec.side(INPUT) == spec.having(INPUT) and not spec.having(CONTEXT)
    return len(run.model.units_having(INPUT)) == 2 and is_plain and bool(spec.having(OUTPUT))


def boundary(run: Run, unit: str | None = None) -> Space:
    model = run.model
    if not has_boundary(run):
        raise PdpsimError(
            "a boundary is drawn for two inputs and no context. Try `plot hidden`.", model.name
        )
    layer, index = find_unit(model, unit) if unit else (model.spec.having(OUTPUT)[0].name, 0)
    space = space_of(
        run, sampled(run), "Input space", [layer.name for layer in model.spec.having(INPUT)]
    )
    across, up = (np.linspace(low, high, MAP_POINTS) for low, high in space.bounds)
    axes = np.meshgrid(across, up, indexing="ij")
    mapped = run.test(inputs=np.column_stack([axis.ravel() for axis in axes])).in_file_units()[
        layer
    ]
    label = f"activation of {model.unit_names[layer][index]}"
    return space._replace(
        shading=mapped[:, index].reshape(MAP_POINTS, -1),
        shading_label=label,
        is_amount=scale_of(run, [layer]).is_used,
    )


PLOT = Kind("the output over the plane of two inputs", boundary, space_text, space_figure)
