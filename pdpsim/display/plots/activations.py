"""`plot activations`: each layer's units, by pattern; as images, where it has a shape."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import find_name
from pdpsim.display.glances import image_lines, shares, strip
from pdpsim.display.page import QUIET, STRONG, Page, Paragraph, Verbatim
from pdpsim.display.plots.images import ACROSS, draw_images
from pdpsim.display.plots.kind import Kind
from pdpsim.display.plots.places import new_figure
from pdpsim.display.plots.style import label, name_ticks
from pdpsim.engine import CONTEXT, OUTPUT
from pdpsim.spec.schema import LayerSpec, by_layer

MOST_PATTERNS, MOST_IMAGES = 60, 24


class Sheet(NamedTuple):
    title: str
    layer: LayerSpec
    units: list[str]
    patterns: list[str]
    values: Floats  # (pattern, unit)
    remark: str = ""


def sheets_of(
    run: Run,
    layer: str | None = None,
    only: Sequence[str] = (),
    inputs: Any = None,
    average: bool = False,
    held_out: bool = False,
) -> list[Sheet]:
    model = run.model
    tested = run.test(inputs=inputs, only=only, held_out=held_out)
    tested = tested.averaged() if average else tested
    count, layers = len(tested.patterns), model.spec.layers
    chosen = (
        [layers[find_name("layer", layer, layers, "--layer")]]
        if layer
        else [u for u in layers.values() if u.role != CONTEXT]
    )
    tested = tested.part(
        list(range(min(count, MOST_IMAGES if any(u.shape for u in chosen) else MOST_PATTERNS)))
    )
    shown = len(tested.patterns)
    sheets = [
        Sheet(u.name, u, model.unit_names[u.name], tested.names, tested.activations[u.name])
        for u in chosen
    ]
    outputs = model.spec.side(OUTPUT)
    if tested.has_targets and not tested.patterns.is_text:
        parts = by_layer(outputs, tested.net_targets)
        sheets += [
            Sheet(f"{u.name}: target", u, model.unit_names[u.name], tested.names, parts[u.name])
            for u in outputs
            if u in chosen
        ]
    remark = f"the first {shown} of {count:,}" * (shown < count)
    return [sheets[0]._replace(remark=remark), *sheets[1:]]


def as_text(sheets: list[Sheet], width: int) -> Page:
    page: Page = []
    for sheet in sheets:
        page.append(
            Paragraph(sheet.title + f" ({sheet.remark} patterns)" * bool(sheet.remark), STRONG)
        )
        names, flat = (
            [label(name, 14) for name in sheet.patterns],
            strip(sheet.layer, sheet.values.ravel()),
        )
        rows = [flat[k : k + sheet.layer.size] for k in range(0, len(flat), sheet.layer.size)]
        if sheet.layer.shape:
            page.append(Verbatim(image_lines(names, rows, sheet.layer.shape[1], width)))
            continue
        margin = max(map(len, names)) + 2
        starts = range(0, sheet.layer.size, max(1, width - margin))
        page.append(
            Verbatim(
                [
                    f"{'' if k else name:{margin}}{row[k : k + starts.step]}"
                    for name, row in zip(names, rows, strict=True)
                    for k in starts
                ]
            )
        )
    return [*page, Paragraph("A unit is darker as it is further up its range.", QUIET)]


def as_figure(sheets: list[Sheet]) -> Any:
    count, has_images = len(sheets[0].patterns), any(sheet.layer.shape for sheet in sheets)
    if has_images:
        heights = [
            1.1 * -(-count // ACROSS) + 0.5 if s.layer.shape else 1 + 0.15 * count for s in sheets
        ]
        figure = new_figure(9, sum(heights))
        panels = figure.subplots(len(sheets), squeeze=False, height_ratios=heights)[:, 0]
    else:
        widths = [max(8, min(40, sheet.layer.size)) for sheet in sheets]
        figure = new_figure(
            min(16, max(5, 1.5 + 0.14 * sum(widths) + 0.3 * len(sheets))),
            max(3.2, 2 + 0.15 * count),
        )
        panels = figure.subplots(1, len(sheets), squeeze=False, width_ratios=widths)[0]
    for place, (axes, sheet) in enumerate(zip(panels, sheets, strict=True)):
        levels = np.where(np.isnan(sheet.values), np.nan, shares(sheet.layer, sheet.values))
        if sheet.layer.shape:
            draw_images(
                axes, sheet.patterns, levels.reshape(-1, *sheet.layer.shape), "Greys", (0, 1)
            )
            axes.set(xlabel="an image for each pattern", ylabel="black is highest")
        else:
            axes.imshow(levels, "Greys", vmin=0, vmax=1, aspect="auto", interpolation="none")
            name_ticks(axes.xaxis, sheet.units, 34, 90)
            is_first = has_images or not place
            name_ticks(axes.yaxis, sheet.patterns if is_first else [], MOST_PATTERNS, 0)
            axes.set(xlabel="unit", ylabel="pattern (black is highest)" * is_first)
            axes.spines[:].set_visible(True)
        remark = f"\n({sheet.remark})" * bool(sheet.remark)
        axes.set_title(label(sheet.title, 20) + remark, fontsize=9)
    return figure


PLOT = Kind("each layer's activations, by pattern", sheets_of, as_text, as_figure)
