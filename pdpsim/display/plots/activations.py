"""`plot activations`: each layer's activations by pattern, as images if the layer has a shape."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pdpsim.api.run import Run
from pdpsim.base.array_types import Floats
from pdpsim.base.errors import find_name
from pdpsim.display.glances import image_lines, shares_of_range, strip
from pdpsim.display.page import QUIET, STRONG, Page, Paragraph, Verbatim
from pdpsim.display.plots.figures import new_figure
from pdpsim.display.plots.images import draw_images, images_height
from pdpsim.display.plots.kind import Kind
from pdpsim.display.plots.style import label, name_ticks, spaced_out
from pdpsim.engine import CONTEXT, OUTPUT
from pdpsim.spec.schema import LayerSpec, by_layer
from pdpsim.testing.results import TestResult

MOST_PATTERNS = 60
MOST_IMAGES = 24
NAMES_PER_INCH = 9.5
COLUMNS_PER_INCH = 50
NO_VALUE = "#cfe6f5"  # the colour of a target that is ignored


class Sheet(NamedTuple):
    """The activations or the targets of one layer, for each pattern that is shown."""

    title: str
    layer: LayerSpec
    units: list[str]
    patterns: list[str]
    values: Floats  # (pattern, unit)
    remark: str = ""  # says how many patterns are shown, if some are left out


def sheets_of(
    run: Run,
    layer: str | None = None,
    only: Sequence[str] = (),
    inputs: Any = None,
    average: bool = False,
    held_out: bool = False,
) -> list[Sheet]:
    """Test the run, and return a sheet for each layer and then for each output layer's targets.

    `layer` chooses one layer. Otherwise all but the context layers are shown.
    """
    model = run.model
    tested = run.test(inputs=inputs, only=only, held_out=held_out)
    if average:
        tested = tested.averaged()
    layers = model.spec.layers
    if layer:
        chosen = [layers[find_name("layer", layer, layers, "--layer")]]
    else:
        chosen = [each for each in layers.values() if each.role != CONTEXT]
    count = len(tested.patterns)
    most = MOST_IMAGES if any(each.shape for each in chosen) else MOST_PATTERNS
    tested = tested.part(list(range(min(count, most))))

    sheets = [sheet_of(tested, each.name, each, tested.activations[each.name]) for each in chosen]
    if tested.has_targets and not tested.patterns.is_sentences:
        outputs = model.spec.side(OUTPUT)
        targets = by_layer(outputs, tested.net_targets)
        for output in outputs:
            if output in chosen:
                title = f"{output.name}: target"
                sheets.append(sheet_of(tested, title, output, targets[output.name]))
    if count > most:
        sheets[0] = sheets[0]._replace(remark=f"the first {most} of {count:,}")
    return sheets


def sheet_of(tested: TestResult, title: str, layer: LayerSpec, values: Floats) -> Sheet:
    return Sheet(title, layer, tested.model.unit_names[layer.name], tested.names, values)


def as_text(sheets: list[Sheet], width: int) -> Page:
    """Draw each sheet with a shaded character for each unit."""
    page: Page = []
    for sheet in sheets:
        title = f"{sheet.title} ({sheet.remark} patterns)" if sheet.remark else sheet.title
        page.append(Paragraph(title, STRONG))
        page.append(Verbatim(sheet_lines(sheet, width)))
    return [*page, Paragraph("A unit is darker as it is further up its range.", QUIET)]


def sheet_lines(sheet: Sheet, width: int) -> list[str]:
    """Return an image for each pattern, or else a strip of shades that wraps at `width`."""
    names = [label(name, 14) for name in sheet.patterns]
    size = sheet.layer.size
    # The patterns are shaded all at once, so that they share one scale.
    shades = strip(sheet.layer, sheet.values.ravel())
    strips = [shades[start : start + size] for start in range(0, len(shades), size)]
    if sheet.layer.shape:
        return image_lines(names, strips, sheet.layer.shape[1], width)
    margin = max(map(len, names)) + 2
    per_line = max(1, width - margin)
    lines = []
    for name, units in zip(names, strips, strict=True):
        for start in range(0, size, per_line):
            heading = name if start == 0 else ""
            lines.append(heading.ljust(margin) + units[start : start + per_line])
    return lines


def as_figure(sheets: list[Sheet]) -> Any:
    """Draw a panel for each sheet, in which the most active units are black."""
    has_images = any(sheet.layer.shape for sheet in sheets)
    figure, panels = stacked_panels(sheets) if has_images else panels_in_a_row(sheets)
    for index, (axes, sheet) in enumerate(zip(panels, sheets, strict=True)):
        levels = np.where(
            np.isnan(sheet.values), np.nan, shares_of_range(sheet.layer, sheet.values)
        )
        if sheet.layer.shape:
            images = levels.reshape(-1, *sheet.layer.shape)
            draw_images(axes, sheet.patterns, images, "Greys", (0, 1))
            axes.set(xlabel="an image for each pattern", ylabel="black is highest")
        else:
            draw_matrix(axes, sheet, levels, is_leftmost=has_images or index == 0)
        title = label(sheet.title, 20)
        if sheet.remark:
            title += f"\n({sheet.remark})"
        axes.set_title(title, fontsize=9)
    return figure


def stacked_panels(sheets: list[Sheet]) -> tuple[Any, Any]:
    """Return a new figure and its panels, one below another, each as tall as its sheet needs."""
    count = len(sheets[0].patterns)
    heights = [
        images_height(count) + 0.5 if sheet.layer.shape else 1 + 0.15 * count for sheet in sheets
    ]
    figure = new_figure(9, sum(heights))
    return figure, figure.subplots(len(sheets), squeeze=False, height_ratios=heights)[:, 0]


def panels_in_a_row(sheets: list[Sheet]) -> tuple[Any, Any]:
    """Return a new figure and its panels, side by side, each wider as its layer is larger."""
    widths = [max(8, min(40, sheet.layer.size)) for sheet in sheets]
    width = min(16, max(5, 1.5 + 0.14 * sum(widths) + 0.3 * len(sheets)))
    height = max(3.2, 2 + 0.15 * len(sheets[0].patterns))
    figure = new_figure(width, height)
    return figure, figure.subplots(1, len(sheets), squeeze=False, width_ratios=widths)[0]


def draw_matrix(axes: Any, sheet: Sheet, levels: Floats, is_leftmost: bool) -> None:
    """Draw levels from 0 to 1, with a row for each pattern and a column for each unit."""
    from matplotlib import colormaps

    count, size = levels.shape
    inches = axes.get_position().width * axes.figure.figure.get_figwidth()
    # Where units would be thinner than a pixel or two, each column has the most active of several.
    per_column = 1 + int(size / (COLUMNS_PER_INCH * inches))
    columns = np.fmax.reduceat(levels, np.arange(0, size, per_column), axis=1)
    extent = (-0.5, per_column * columns.shape[1] - 0.5, count - 0.5, -0.5)
    greys = colormaps["Greys"].with_extremes(bad=NO_VALUE)
    axes.imshow(columns, greys, vmin=0, vmax=1, aspect="auto", extent=extent, interpolation="none")
    named = spaced_out(np.nan_to_num(levels).max(axis=0), 1 + int(size / (NAMES_PER_INCH * inches)))
    axes.set_xticks(
        named, [label(sheet.units[unit], 14) for unit in named], rotation=90, fontsize=8
    )
    axes.set(xlabel="unit (blue has no value)" if np.isnan(levels).any() else "unit")
    if is_leftmost:
        name_ticks(axes.yaxis, sheet.patterns, MOST_PATTERNS, rotation=0)
        axes.set(ylabel="pattern (black is highest)")
    else:
        axes.set_yticks([])
    axes.spines[:].set_visible(True)


PLOT = Kind("each layer's activations, by pattern", sheets_of, as_text, as_figure)
